"""A run's record joined to its live parts: the models, the checks and the listeners."""

import os
from collections.abc import AsyncIterator, Callable, Iterable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, Self

from redraft.core.errors import ModelError, UsageError
from redraft.core.profile import profile_of, weakest
from redraft.core.protocols import Checker, Context, Listener, Model
from redraft.core.record import Progress, Run, progressed, warn
from redraft.core.retry import RetryPolicy
from redraft.core.task import ROLES, Document, Role, Settings, Task
from redraft.core.versions import Version
from redraft.files.secrets.masking import redact
from redraft.loop import regions
from redraft.loop.actions import ACTIONS
from redraft.loop.actions.read import with_readings
from redraft.loop.advance import Plan, drive
from redraft.loop.plan import next_step, reopened
from redraft.models import keys
from redraft.models.money import dollars
from redraft.runs import tracing
from redraft.runs.checks.custom import CheckFunction
from redraft.runs.checks.registry import Checks
from redraft.runs.checks.schema import json_schema_of
from redraft.runs.options import RunOptions, known_only, settings_from
from redraft.runs.tasks import check_functions, task_from
from redraft.text.document import counting

Models = Mapping[Role, Model]
NoSandbox = Callable[[str], None] | None

# A request of this many words may hold the text itself, pasted or piped in.
_FEWEST_TO_SUMMARISE = 40
_NOTHING_TO_SUMMARISE = (
    "There is no source, and little in the request to summarise, so the result may be invented. "
    "Give the text with --source."
)


@dataclass(frozen=True, slots=True)
class Session:
    run: Run
    models: Models
    checker: Checker
    tracer: Listener | None = None
    """This is for a trace that outlasts one `finish`. Otherwise each gets its own, if tracing is on."""
    no_sandbox: NoSandbox = None
    """This is told, before any call, why code cannot be run here. It may raise; otherwise the run goes on."""

    @classmethod
    def new(cls, request: object, options: Mapping[str, Any]) -> Self:
        """Sets up a run from the keywords of `redraft.run`. Raises UsageError for whatever cannot be used."""
        known_only(options, RunOptions)
        task, settings = task_from(request, options), settings_from(options)
        # A mistake in the task is reported before one in the choice of model.
        functions = check_functions(options)
        checker = Checks(task, functions)
        return cls.of(task, settings, models_from(options), functions, checker=checker)

    @classmethod
    def of(
        cls,
        task: Task,
        settings: Settings,
        models: Models,
        functions: Sequence[CheckFunction] = (),
        *,
        checker: Checker | None = None,
    ) -> Self:
        """Sets up a new run of a task, with any API keys taken out of its texts."""
        given, task = task, _without_keys(task)
        if checker is None or task is not given:
            checker = Checks(task, functions)
        # Each part is a valid record already, and building the validator of a whole run is slow.
        run = Run.model_construct(
            id=os.urandom(6).hex(),
            created=datetime.now(UTC).isoformat(timespec="milliseconds"),
            task=task,
            settings=_settings_to_store(settings, models),
            brief=checker.brief,
            progress=Progress(),
        )
        if _has_nothing_to_summarise(task):
            run = warn(run, _NOTHING_TO_SUMMARISE)
        return cls(_with_own_draft(run), models, checker)

    @classmethod
    def resume(cls, run: Run, options: Mapping[str, Any]) -> Self:
        """Take up a record again. Options override its models and settings."""
        functions = check_functions(options)
        if len(functions) != len(run.task.check_functions):
            raise UsageError(
                f"A record cannot hold this run's Python checks, {list(run.task.check_functions)}. "
                "Go on with it from Python, passing the same checks=."
            )
        if schema := options.get("schema"):
            run = run._with(task=run.task._with(reply_schema=json_schema_of(schema), reply_class=schema))
        settings = settings_from(options, run.settings)
        models = models_from({**options, "base_url": settings.base_url}, named=run.settings.models)
        return cls(
            reopened(run)._with(settings=_settings_to_store(settings, models)),
            models,
            Checks(run.task, functions),
        )

    @asynccontextmanager
    async def opened(
        self, listeners: Iterable[Listener] = (), *, stream: bool = False, shared: bool = False
    ) -> AsyncIterator[tuple[Run, Context]]:
        """Get the checks and models ready. `shared` models are opened and closed by whoever shares them."""
        await self.checker.open()
        if self.models and self.checker.brief.cannot_run and self.no_sandbox:
            self.no_sandbox(self.checker.brief.cannot_run)
        with keys.dotenv_found_once():
            tracer, retry = self.tracer or tracing.listener(), retry_policy()
        told = (*listeners, tracer) if tracer else tuple(listeners)
        async with opened_models({} if shared else self.models):
            yield self._fitted(), Context(self.models, self.checker, ACTIONS, told, stream, retry)

    async def finish(
        self,
        listeners: Iterable[Listener] = (),
        *,
        stream: bool = False,
        shared: bool = False,
        plan: Plan = next_step,
    ) -> Run:
        """Drive the run to its end. Raises ModelError if that comes before there is a draft."""
        async with self.opened(listeners, stream=stream, shared=shared) as (run, context):
            return require_draft(await drive(run, context, plan))

    def _fitted(self) -> Run:
        """Returns the run with what the opened checks and models tell: its brief, window and profile."""
        run = self.run._with(
            brief=self.checker.brief, settings=_settings_to_store(self.run.settings, self.models)
        )
        run = with_readings(run, run.progress.readings)
        if self.models and (reason := run.brief.cannot_run):
            remarks = tuple(remark for remark in run.brief.remarks if remark != reason)
            run = warn(run._with(brief=run.brief._with(remarks=remarks)), reason)
        windows = [size for size in (run.progress.window, *(m.window for m in self.models.values())) if size]
        window, profile = min(windows, default=None), weakest(map(profile_of, self.models.values()))
        if (window, profile) == (run.progress.window, run.progress.profile):
            return run
        run = progressed(run, window=window, profile=profile)
        untouched = len(run.versions) == 1 and not run.versions[0].checked
        return _with_own_draft(run) if untouched else run


def require_draft(run: Run) -> Run:
    """Returns the run if it has a draft. Otherwise raises its error as a ModelError, with what it cost."""
    if run.versions or not run.error:
        return run
    usage = run.usage
    tokens = (usage.input_tokens or 0) + (usage.output_tokens or 0)
    cost = f", {dollars(usage.cost)}" if usage.cost else ""
    bill = f" Spent so far: {tokens:,} tokens{cost}." if tokens or cost else ""
    error = ModelError(
        run.error + bill, "rejected" if run.error_kind in (None, "internal") else run.error_kind
    )
    error.run = run
    raise error


def models_from(options: Mapping[str, Any], named: Mapping[Role, str] | None = None) -> Models:
    """Returns each role's model: its own option, else `model`, else the one that a record `named` for it."""
    from redraft.models.resolve import resolve_models

    if named and options.get("base_url") is None and options.get("client") is None:
        from redraft.models.local.known import FORMER

        named = {role: FORMER.name if name == "local" else name for role, name in named.items()}

    def choice(role: Role) -> object:
        choices = (options.get(f"{role}_model"), options.get("model"), (named or {}).get(role))
        return next((choice for choice in choices if choice is not None), None)

    roles = ROLES if named is None else [role for role in ROLES if choice(role) is not None]
    choices = {role: choice(role) for role in roles}
    return resolve_models(choices, base_url=options.get("base_url"), client=options.get("client"))


@asynccontextmanager
async def opened_models(models: Models) -> AsyncIterator[None]:
    """Opens each distinct model, and closes them all afterwards."""
    async with AsyncExitStack() as stack:
        for model in {id(model): model for model in models.values()}.values():
            await model.open()
            stack.push_async_callback(model.close)
        yield


def retry_policy() -> RetryPolicy:
    """Returns the retry policy, as the environment changes it."""
    changes: dict[str, Any] = {}
    variables = {
        "retries": "REDRAFT_RETRIES",
        "first_delay": "REDRAFT_RETRY_DELAY",
        "deadline": "REDRAFT_RETRY_SECONDS",
    }
    for field, variable in variables.items():
        if value := keys.setting(variable):
            if not (value.isascii() and value.replace(".", "", 1).isdigit()):
                raise UsageError(f"{variable} is '{value}'. Set it to a number, or unset it.")
            changes[field] = float(value)
    return RetryPolicy(**changes)


def _settings_to_store(settings: Settings, models: Models) -> Settings:
    """Returns the settings with the models' names, and with no key in the base URL."""
    names = {role: model.name for role, model in models.items()}
    return settings._with(models=names, base_url=settings.base_url and redact(settings.base_url))


def _without_keys(task: Task) -> Task:
    """Returns the task with API keys masked in its texts, or the very same task if it has none.

    Raises UsageError for a key in what must stay verbatim: the draft, a test or an option.
    """
    verbatim = {"The draft": task.draft and [task.draft.text], "A test": [test.text for test in task.tests]}
    commands = (*task.check_commands, *task.test_commands)
    verbatim["An option"] = [*task.require, *commands, *task.bench, *task.recipe.prompts.values()]
    for what, texts in verbatim.items():
        if any(redact(text) != text for text in texts or ()):
            raise UsageError(f"{what} holds one of your API keys. Take it out: it would be sent and saved.")

    def clean(document: Document) -> Document:
        return document._with(text=redact(document.text))

    cleaned = task._with(
        request=redact(task.request),
        conversation=redact(task.conversation),
        guide=task.guide and clean(task.guide),
        sources=tuple(map(clean, task.sources)),
    )
    return task if cleaned == task else cleaned


def _has_nothing_to_summarise(task: Task) -> bool:
    if "coverage" not in task.recipe.measure or task.sources or task.draft:
        return False
    opening = f"{task.request} {task.conversation}"[: 100 * _FEWEST_TO_SUMMARISE]
    return len(counting.split_words(opening)) < _FEWEST_TO_SUMMARISE


def _with_own_draft(run: Run) -> Run:
    """Returns the run with the user's draft, if there is one, as its first version."""
    task = run.task
    if task.draft is None:
        return run
    text = task.draft.text
    spans = regions.spans(run, text, own=True)
    return run._with(
        versions=(Version(text=text, origin="user", passages=spans, words=counting.words(text)),), best=0
    )
