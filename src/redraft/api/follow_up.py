"""A follow-up: a new request, on the result of an earlier run and under what that run was held to."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from redraft.api.running import finish
from redraft.brief.request.requirements import Requirements
from redraft.brief.rules.conflicts import replaces
from redraft.brief.rules.parsing import parse_rule
from redraft.core import history
from redraft.core.blocking import wait_for
from redraft.core.calls import total
from redraft.core.errors import UsageError
from redraft.core.record import Run, progressed, warn
from redraft.core.task import Document, Settings, Task
from redraft.files.editing.drafts import revised
from redraft.loop import strategies
from redraft.runs.checks.custom import CheckFunction
from redraft.runs.journal import Journal
from redraft.runs.options import RunOptions, known_only, settings_from
from redraft.runs.session import Session, models_from
from redraft.runs.tasks import check_functions, task_from


def follow_up(run: Run | str, request: str, **options: Unpack[RunOptions]) -> Run:
    """Ask for more of a run, or of the saved run with that id. Its result becomes the draft.

    Its sources, tests, requirements, models and settings carry over, unless the request or a keyword of
    `redraft.run` replaces them.
    """
    if isinstance(run, str):
        with Journal() as journal:
            run = journal.load(run)
    if not isinstance(run, Run):
        raise UsageError(f"follow_up takes a Run or a saved run's id, not {type(run).__name__}.")
    return wait_for(finish(session_after(run, request, options), save=bool(options.get("save"))))


def session_after(parent: Run, request: object, options: Mapping[str, Any]) -> Session:
    """Sets up a follow-up to `parent`, with its models and settings unless the options replace them."""
    known_only(options, RunOptions)
    task, functions = task_after(parent, request, options), _checks_given_again(parent, options)
    settings = settings_from(options, _settings_that_revise(parent))
    models = models_from({**options, "base_url": settings.base_url}, named=parent.settings.models)
    session = Session.of(task, settings, models, functions)
    return replace(session, run=linked(session.run, parent))


def task_after(parent: Run, request: object, options: Mapping[str, Any], *, files: bool = True) -> Task:
    """Makes a follow-up's task: the parent's result as the draft, with its evidence and
    rules carried over.
    """
    refuse_without_result(parent)
    if options.get("draft") is not None:
        raise UsageError("A follow-up's draft is the earlier run's result. Leave the draft out.")
    if isinstance(request, str | None) and not (request or "").strip():
        raise UsageError('The follow-up is empty. Say what to change, as in "Now make it warmer."')
    if was_not_carried_out(parent):
        parent = _without_its_request(parent)
    old = parent.task
    carried = {
        **{name: getattr(old, name) for name in ("recipe", "guide", "function", "tests", "bench", "python")},
        "source": old.sources,
        "check_command": old.check_commands,
        "unconfined": old.unconfined,
        "test_command": old.test_commands,
        "test_timeout": old.test_timeout,
        "infer": old.infer,
        "schema": old.reply_class,
        # Under its file's name, so that it is still run as a part of its project.
        "draft": revised(old, history.incumbent(parent).text) if old.draft else Document(text=parent.text),
    }
    given = {name: value for name, value in options.items() if value not in (None, [], ())}
    task = task_from(request, carried | given, files=files)
    new = Requirements(task).asked
    still = (rule for rule in old.require if not any(replaces(top, parse_rule(rule)) for top in new))
    return task.after(old._with(readings=parent.progress.readings or ()))._with(
        require=tuple(dict.fromkeys((*still, *task.require))),
        folders=old.folders,
        reply_schema=task.reply_schema or old.reply_schema,
        # Python is what a task falls back on, where neither a file's name nor the request tells.
        language=old.language or task.language if task.language == "python" else task.language,
    )


def was_not_carried_out(run: Run) -> bool:
    """Says whether the run was cut short before its request had changed the text that it was given."""
    cut_short = run.stop_reason in (None, "error", "interrupted", "budget")
    return cut_short and run.task.draft is not None and not run.best


def _without_its_request(run: Run) -> Run:
    """Returns the run as if nothing had been asked, so that a failed request binds no later one."""
    task = run.task
    rules = task.earlier[-1].require if task.earlier else task.require
    return progressed(run._with(task=task._with(request="", require=rules)), readings=())


def linked(run: Run, parent: Run) -> Run:
    """Returns the run with its parent's id, and what was spent before it."""
    spent = total(filter(None, (parent.earlier_usage, parent.usage)))
    run = run._with(parent=parent.id, earlier_usage=spent)
    if parent.stop_reason in (None, "error", "interrupted"):
        return warn(run, f"Run {parent.id} had not finished, so this starts from its best version so far.")
    return run


def refuse_without_result(run: Run) -> None:
    """Raises UsageError if the run ended with no text that could be worked on further."""
    if run.best is None:
        cause = f" ({run.error.rstrip('.')})" if run.error else ""
        raise UsageError(
            f"Run {run.id} has no result to work on: it ended before there was a draft{cause}. "
            f"Run it again, or take it up with: redraft runs resume {run.id}"
        )
    if not history.incumbent(run).text.strip():
        cause = history.incumbent(run).unusable or "it is empty"
        raise UsageError(f"Run {run.id} has no result to work on: {cause}. Run its request again.")


def _checks_given_again(parent: Run, options: Mapping[str, Any]) -> list[CheckFunction]:
    """Returns the Python checks in the options.

    Raises UsageError if the parent had some and none are given.
    """
    if parent.task.check_functions and options.get("checks") is None:
        raise UsageError(
            f"A record cannot hold this run's Python checks, {list(parent.task.check_functions)}. "
            "Follow it up from Python, passing checks= again, or checks=[] to do without them."
        )
    return check_functions(options)


def _settings_that_revise(parent: Run) -> Settings:
    """Returns the parent's settings, except those under which the draft would come back untouched."""
    old, usual = parent.settings, Settings()
    strategy = old.strategy if strategies.of(parent).revises else usual.strategy
    return old._with(strategy=strategy, rounds=old.rounds or usual.rounds, stop_on_pass=False)
