"""A batch: every task of a list through the loop, once."""

import os
import tempfile
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any, Unpack, overload

from pydantic import BaseModel

from redraft.core.blocking import wait_for
from redraft.core.errors import UsageError
from redraft.core.record import Run
from redraft.files.writing.result_file import is_text
from redraft.runs.batch.executors import executor_at
from redraft.runs.batch.mistakes import likely_mistakes
from redraft.runs.batch.result_formats import Csv, JsonLines, ResultSummary
from redraft.runs.batch.results_file import Echo, Results, opened_results
from redraft.runs.batch.scheduler import Limits, Scheduler
from redraft.runs.batch.setup import Setup, model_names
from redraft.runs.batch.status import BatchStatus
from redraft.runs.batch.task_file import ASKED
from redraft.runs.batch.task_list import TaskList, TaskRow, Tasks
from redraft.runs.options import BudgetOptions, EvidenceOptions, LoopOptions, ModelOptions, known_only


class BatchOptions(EvidenceOptions, ModelOptions, BudgetOptions, LoopOptions, total=False):
    output: str | os.PathLike[str] | None
    jobs: int | None
    sandbox_jobs: int | None
    ray: str | None


def batch(tasks: Tasks, **options: Unpack[BatchOptions]) -> Sequence[Run]:
    """Run many tasks, from a JSON Lines, CSV or XLSX file or dicts. Returns a run for each, in order.

    With `output`, results are written as they finish, and the same call again does only what is missing.
    A task that fails has its run's `error` set; a bad key or spent credit raises `ModelError`.
    """
    known_only(options, BatchOptions)
    runs = _RunsOnDisk(options.get("schema"))
    status = BatchStatus(lambda _: None, cache(lambda reason: warnings.warn(reason, stacklevel=1)))
    wait_for(run_batch(tasks, options, status, keep=runs.add))
    for notice in status.notices:
        warnings.warn(notice, stacklevel=2)
    return runs


async def run_batch(
    source: Tasks,
    options: Mapping[str, Any],
    status: BatchStatus,
    *,
    echo: Echo | None = None,
    keep: Callable[[Run], None] | None = None,
) -> None:
    """`echo` gets each result as it is written, and `keep` gets every task's run at the end."""
    limits, output = limits_from(options), output_from(options)
    with executor_at(options.get("ray")) as executor:
        setup = Setup(options, executor)
        with TaskList(source, ASKED, setup.vet, options.get("encoding")) as tasks:
            form = Csv(tasks.columns) if output and output.suffix.lower() == ".csv" else JsonLines()
            with opened_results(output, form, echo) as results:
                setup.keep_earlier_model({entry.settings for entry in results.entries.values()})
                status.models = model_names([setup])
                results.keeps_runs = isinstance(form, Csv) and keep is not None
                if isinstance(form, Csv) and form.left_out:
                    status.notice(
                        f"{results.name} has no column for {', '.join(form.left_out)}, so it is left out."
                    )
                status.notice(*tasks.notices, *likely_mistakes(tasks))
                _take_stock(tasks, setup, results, status)
                carry_anew(tasks, results, [""])
                scheduler = Scheduler([setup], results, limits, executor.cores, status)

                async def work(row: TaskRow) -> None:
                    if result := await scheduler.attempt(row, setup, setup.session(row)):
                        scheduler.record(result)

                if status.left:
                    await scheduler.each((row for row in tasks if not _done(row, setup, results)), work)
                for run in _in_order(tasks, setup, results) if keep else ():
                    keep(run)  # type: ignore[misc]


def limits_from(options: Mapping[str, Any]) -> Limits:
    return Limits(options.get("jobs"), options.get("sandbox_jobs"), options.get("budget_usd"))


def output_from(options: Mapping[str, Any]) -> Path | None:
    output = options.get("output")
    if not isinstance(output, str | os.PathLike | None):
        raise UsageError(f"output must be a path, not {type(output).__name__}.")
    if output is None:
        return None
    if (suffix := Path(output).suffix.lower()) == ".tsv" or not is_text(Path(output)):
        raise UsageError(
            f"Results cannot be written as {suffix}. Give -o a .jsonl file, or .csv for a batch."
        )
    return Path(output)


def refuse_changed(row: TaskRow, entry: ResultSummary, tasks: TaskList, results: Results) -> None:
    if entry.task != row.fingerprint:
        raise UsageError(
            f"{tasks.name}, {row.place}: task '{row.id}' has changed since its result was written to "
            f"{results.name}. Give it a new id, delete that result, or use another -o."
        )


def carry_anew(tasks: TaskList, results: Results, arms: Sequence[str]) -> None:
    """Bring the carried columns of earlier results up to date."""
    for row in tasks if results.entries and tasks.columns else ():
        for key in ((row.id, arm) for arm in arms):
            if key in results.entries:
                results.carry(key, row.carried, tasks.columns)


def _done(row: TaskRow, setup: Setup, results: Results) -> ResultSummary | None:
    entry = results.entries.get((row.id, ""))
    if not (entry and entry.finished):
        return None
    remedied = entry.failed and (entry.task, entry.settings) != (row.fingerprint, setup.fingerprint)
    return None if remedied else entry


def _take_stock(tasks: TaskList, setup: Setup, results: Results, status: BatchStatus) -> None:
    if any(arm for _, arm in results.entries):
        raise UsageError(f"{results.name} holds the results of an eval. Use another -o.")
    other_settings, strays = 0, len(results.entries)
    for row in tasks if results.entries else ():
        strays -= (row.id, "") in results.entries
        if entry := _done(row, setup, results):
            refuse_changed(row, entry, tasks, results)
            if results.keeps_runs and not results.run((row.id, ""), entry.task, entry.settings):
                raise UsageError(
                    f"{results.name} has a row for '{row.id}', but a row cannot be read back as a run. "
                    "Go on with `redraft batch`, or use another output."
                )
            other_settings += entry.settings != setup.fingerprint
            status.count(entry, earlier=True)
    if other_settings:
        status.notice(
            f"Results in {results.name} that were made with other options are kept: {other_settings:,}."
        )
    if strays:
        status.notice(f"Results in {results.name} for tasks that are no longer listed are kept: {strays:,}.")
    status.total = len(tasks)


def _in_order(tasks: Iterable[TaskRow], setup: Setup, results: Results) -> Iterator[Run]:
    for row in tasks:
        entry = results.entries.get((row.id, ""))
        run = entry and results.run((row.id, ""), row.fingerprint, entry.settings)
        yield run or setup.session(row).run._with(stop_reason="budget")


class _RunsOnDisk(Sequence[Run]):
    """A list of runs that lives in a temporary file, so that a large batch does not fill the memory."""

    def __init__(self, reply_class: type[BaseModel] | None) -> None:
        self._reply_class = reply_class
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._starts: list[int] = []
        weakref.finalize(self, self._file.close)

    def add(self, run: Run) -> None:
        self._starts.append(self._file.seek(0, os.SEEK_END))
        self._file.write(run.model_dump_json(exclude_computed_fields=True).encode() + b"\n")

    def __len__(self) -> int:
        return len(self._starts)

    @overload
    def __getitem__(self, index: int) -> Run: ...

    @overload
    def __getitem__(self, index: slice) -> list[Run]: ...

    def __getitem__(self, index: int | slice) -> Run | list[Run]:
        if isinstance(index, slice):
            return [self[place] for place in range(len(self))[index]]
        self._file.seek(self._starts[index])
        run = Run.model_validate_json(self._file.readline())
        return run._with(task=run.task._with(reply_class=self._reply_class))

    def __repr__(self) -> str:
        return f"<{len(self):,} runs>"
