"""The results of every task under every arm: which are missing, and reading back those that are not."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from redraft.core.errors import UsageError
from redraft.core.record import Run
from redraft.runs.batch.mistakes import likely_mistakes
from redraft.runs.batch.result_formats import JsonLines
from redraft.runs.batch.results_file import Results, opened_results
from redraft.runs.batch.run import limits_from, output_from, refuse_changed, update_carried_columns
from redraft.runs.batch.scheduler import Limits, Scheduler
from redraft.runs.batch.setup import Setup, model_names
from redraft.runs.batch.status import BatchStatus
from redraft.runs.batch.task_list import TaskList, TaskRow
from redraft.runs.eval.arms import Arm

Scored = tuple[Run, dict[str, Any]]


@dataclass(frozen=True, slots=True)
class Outcomes:
    tasks: TaskList
    arms: Sequence[Arm]
    setups: Mapping[str, Setup]
    results: Results
    limits: Limits
    status: BatchStatus

    def has(self, row: TaskRow, arm: Arm) -> bool:
        entry = self.results.entries.get((row.id, arm.name))
        return entry is not None and entry.finished

    def run(self, row: TaskRow, arm: Arm) -> Run:
        return self._scored(row, arm)[0]

    def __iter__(self) -> Iterator[tuple[TaskRow, list[Scored]]]:
        """Yields the tasks that every arm has finished, each with a scored run for each arm."""
        for row in filter(self._is_complete, self.tasks):
            yield row, [self._scored(row, arm) for arm in self.arms]

    async def complete(self, work: Callable[[TaskRow, Scheduler], Awaitable[None]]) -> None:
        """Does the work for each task that lacks a result. Ctrl-C only marks the status as interrupted."""
        setups = list(self.setups.values())
        scheduler = Scheduler(setups, self.results, self.limits, setups[0].executor.cores, self.status)
        if self.status.left:
            missing = (row for row in self.tasks if not self._is_complete(row))
            try:
                await scheduler.each(missing, lambda row: work(row, scheduler))
            except asyncio.CancelledError:
                self.status.interrupted = True

    def _is_complete(self, row: TaskRow) -> bool:
        return all(self.has(row, arm) for arm in self.arms)

    def _scored(self, row: TaskRow, arm: Arm) -> Scored:
        data = self.results.data((row.id, arm.name))
        return Run.model_validate(data), data["score"]


@contextmanager
def opened_outcomes(
    tasks: TaskList,
    arms: Sequence[Arm],
    setups: Mapping[str, Setup],
    options: Mapping[str, Any],
    status: BatchStatus,
) -> Iterator[Outcomes]:
    """Opens an eval's results, and refuses earlier ones that could not fairly be set beside new ones."""
    output = output_from(options)
    if output and output.suffix.lower() in (".csv", ".html"):
        raise UsageError(
            "An eval keeps whole runs. Give -o a .jsonl file; --json and --html give the report."
        )
    for arm in arms:
        setups[arm.name].rival = setups.get(arm.match or "")
    with opened_results(output, JsonLines()) as results:
        if any(not arm for _, arm in results.entries):
            raise UsageError(f"{results.name} holds the results of a batch. Use another -o.")
        for setup in sorted(setups.values(), key=lambda setup: setup.rival is not None):
            setup.keep_earlier_model({entry.settings for entry in results.entries.values()})
        outcomes = Outcomes(tasks, arms, setups, results, limits_from(options), status)
        for row in tasks:
            for arm in (arm for arm in arms if outcomes.has(row, arm)):
                entry = results.entries[row.id, arm.name]
                refuse_changed(row, entry, tasks, results)
                if entry.settings != setups[arm.name].fingerprint:
                    raise UsageError(
                        f"{results.name} holds results of the arm '{arm.name}' with other options, "
                        "prompts or models. Give the arm a new name=, or use another -o."
                    )
                status.count(entry, earlier=True)
        update_carried_columns(tasks, results, [arm.name for arm in arms])
        status.notice(*tasks.notices, *likely_mistakes(tasks))
        status.total = len(tasks) * len(arms)
        status.models = model_names(setups.values())
        yield outcomes
