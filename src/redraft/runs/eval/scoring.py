"""Scoring a task's results by checks that the loop never saw."""

from collections.abc import Awaitable, Callable
from typing import Any

from redraft.core.errors import UsageError
from redraft.core.protocols import Checker, Subject
from redraft.core.record import Run
from redraft.core.task import Task
from redraft.core.versions import Version
from redraft.loop import recipes
from redraft.runs.batch.scheduler import Scheduler
from redraft.runs.batch.setup import Setup
from redraft.runs.batch.task_file import HIDDEN
from redraft.runs.batch.task_list import TaskRow
from redraft.runs.checks.registry import Checks
from redraft.runs.tasks import task_from

Scorer = Callable[[TaskRow, str], Awaitable[list[str]]]
"""This is a benchmark's own scoring: from a task and a text to what the text gets wrong."""

_FAULTS_KEPT = 5


def is_hidden(row: TaskRow) -> bool:
    return any(name in row.fields for name in HIDDEN)


def scoring_task(row: TaskRow, shared: Setup) -> Task:
    """Returns the task that scores a row: its hidden checks, or failing those its own."""
    if not is_hidden(row):
        task = shared.task(row)
        return task._with(recipe=task.recipe._with(measure=()))
    tests = row.fields.get("hidden_tests")
    options = {name: shared.options.get(name) for name in ("python", "unconfined")}
    options |= {"tests": tests, "require": row.fields.get("hidden_require"), "infer": False}
    task = task_from("Write it in Python." if tests else "Write it.", options)
    return task._with(recipe=recipes.load("code" if tests else "text")._with(measure=(), require=()))


def vet(row: TaskRow, shared: Setup) -> None:
    """Raises UsageError if a row's hidden checks cannot be used."""
    if is_hidden(row):
        try:
            Checks(scoring_task(row, shared))
        except UsageError as error:
            raise UsageError(f"in its hidden checks: {error}") from None


class TaskScorer:
    """Scores the runs of one task. A text that several arms share is checked once."""

    def __init__(self, row: TaskRow, shared: Setup, scheduler: Scheduler, scorer: Scorer | None) -> None:
        self._row, self._scheduler, self._scorer = row, scheduler, scorer
        self._task = scoring_task(row, shared)
        self._checker: Checker = shared.executor.checker(
            self._task, () if is_hidden(row) else shared.functions
        )
        self._faults: dict[str, list[str]] = {}

    async def open(self) -> None:
        async with self._scheduler.sandbox(self._task):
            await self._checker.open()

    async def score(self, run: Run) -> dict[str, Any]:
        """Returns whether the run's draft and its result pass, with the result's first few faults."""
        draft = result = ["there is no draft"]
        if run.best is not None:
            draft, result = (
                await self._faults_of(run.versions[0]),
                await self._faults_of(run.versions[run.best]),
            )
        hidden = is_hidden(self._row) or self._scorer is not None
        return {"draft": not draft, "result": not result, "faults": result[:_FAULTS_KEPT], "hidden": hidden}

    async def _faults_of(self, version: Version) -> list[str]:
        if version.unusable:
            return [f"unusable: {version.unusable}"]
        if version.text not in self._faults:
            self._faults[version.text] = await self._check(version.text)
        return self._faults[version.text]

    async def _check(self, text: str) -> list[str]:
        """Returns the required checks that a text misses. Raises UsageError if none of those could be run."""
        if self._scorer:
            return await self._scorer(self._row, text)
        async with self._scheduler.sandbox(self._task):
            report = await self._checker.check(Subject(text, own=True))
        missed = [f for f in report.findings if f.tier == "required" and f.status != "pass"]
        if missed and all(finding.status == "unknown" for finding in missed):
            raise UsageError(f"It cannot be scored. {missed[0].check}: {missed[0].detail}")
        return [f"{finding.check}: {finding.detail}".removesuffix(": ") for finding in missed]
