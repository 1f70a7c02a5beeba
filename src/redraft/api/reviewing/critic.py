"""Calls the model of a review, at most three times. The review outlives its failure."""

from collections.abc import AsyncIterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import replace
from typing import Any, Generic, TypeVar

from redraft.api.reviewing.diff import Diff
from redraft.core import window
from redraft.core.calls import Reply, Usage, total
from redraft.core.errors import ModelError, RedraftError
from redraft.core.frozen import Frozen
from redraft.core.protocols import Context, Step
from redraft.core.record import Run
from redraft.core.task import Task
from redraft.loop.actions.ask import Ask, Question
from redraft.loop.actions.schema import Schema
from redraft.loop.advance import drive
from redraft.loop.replies import read_json
from redraft.models import keys
from redraft.runs.options import settings_from
from redraft.runs.session import Session, models_from

Answer = TypeVar("Answer", bound=Frozen)

MOST_CALLS = 3
_LONGEST_PROMPT = 70_000


class _Asking(Ask, Generic[Answer]):
    def __init__(self, prompt: str, schema: Schema, shape: type[Answer]) -> None:
        self._prompt, self._schema, self._shape = prompt, schema, shape
        self.answer: Answer | None = None

    def question(self, run: Run, step: Step) -> Question:
        return Question("critic", self._prompt, self._read, self._schema, expected_tokens=1200, code=True)

    def _read(self, run: Run, reply: Reply) -> Run:
        self.answer = read_json(reply.text, self._shape)
        return run


class Critic:
    """Puts a review's questions to the model, and keeps count of its usage and errors."""

    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._run: Run | None = None
        self._context: Context | None = None
        self._longest = _LONGEST_PROMPT
        self.error: str | None = None

    @asynccontextmanager
    async def opened(self, task: Task) -> AsyncIterator[None]:
        """Raises UsageError if the option names a model that cannot be used. The variable only warns."""
        diff = self._diff
        async with AsyncExitStack() as stack:
            # A .env that came with the repository could send the user's key anywhere.
            stack.enter_context(keys.dotenv_found_once(trusted=not diff.repository.tracks(".env")))
            keys.notice_keys()
            try:
                with diff.clock_stopped():
                    session = _session(task, {**diff.options, "critic_model": diff.critic_model})
                    self._run, self._context = await stack.enter_async_context(session.opened())
            except RedraftError as error:
                if diff.options.get("critic_model") is not None and not isinstance(error, ModelError):
                    raise
                self.error = str(error)
            yield

    @property
    def calls_left(self) -> int:
        """Counts the calls that may still be made. One that the service turned away is not used up."""
        if self.error or not self._run:
            return 0
        return MOST_CALLS - _answered(self._run)

    @property
    def room(self) -> int:
        """Says how many characters a prompt may have."""
        assert self._run
        return min(self._longest, int(window.size(self._run) * window.PART_SHARE * window.BYTES_PER_TOKEN))

    @property
    def is_capable(self) -> bool:
        return bool(self._run and not self._run.progress.profile.small)

    @property
    def usage(self) -> Usage:
        return self._run.usage if self._run else total(())

    @property
    def warnings(self) -> tuple[str, ...]:
        return self._run.warnings if self._run else ()

    async def ask(self, step: str, prompt: str, schema: Schema, shape: type[Answer]) -> Answer | None:
        """Gives None if it failed. If the prompt was too long, `room` has shrunk for another try."""
        if not (self.calls_left and self._run and self._context):
            return None
        action = _Asking(prompt, schema, shape)

        def plan(run: Run) -> Step | None:
            goes_on = action.answer is None and not run.stop_reason and _answered(run) < MOST_CALLS
            return Step(step, 0) if goes_on else None

        with self._diff.clock_stopped():
            run = await drive(self._run, replace(self._context, actions={step: action}), plan)
        self._run = run._with(stop_reason=None, error=None, error_kind=None)
        if run.error_kind == "overflow" and self._longest == _LONGEST_PROMPT:
            self._longest = len(prompt) // 3
        elif action.answer is None:
            self.error = run.error or f"Its replies could not be read in the {MOST_CALLS} calls of a review."
        return action.answer


def _session(task: Task, options: Mapping[str, Any]) -> Session:
    settings = settings_from({**options, "strategy": "single", "budget_seconds": None})
    return Session.of(task, settings, {"critic": models_from(options, named={})["critic"]})


def _answered(run: Run) -> int:
    return sum(call.fault is None or call.fault.kind == "unreadable" for call in run.calls)
