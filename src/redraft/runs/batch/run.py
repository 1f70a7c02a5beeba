"""A batch: every task of a list through the loop, once."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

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


async def run_batch(
    source: Tasks,
    options: Mapping[str, Any],
    status: BatchStatus,
    *,
    echo: Echo | None = None,
    keep: Callable[[Run], None] | None = None,
) -> None:
    """Runs every task that has no result yet, and writes each result as it finishes.

    `echo` gets each result as it is written, and `keep` gets every task's run at the end.
    """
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
                update_carried_columns(tasks, results, [""])
                scheduler = Scheduler([setup], results, limits, executor.cores, status)

                async def work(row: TaskRow) -> None:
                    if result := await scheduler.attempt(row, setup, setup.session(row)):
                        scheduler.record(result)

                if status.left:
                    await scheduler.each(
                        (row for row in tasks if not _standing_result(row, setup, results)), work
                    )
                if keep:
                    for run in _in_order(tasks, setup, results):
                        keep(run)


def limits_from(options: Mapping[str, Any]) -> Limits:
    return Limits(options.get("jobs"), options.get("sandbox_jobs"), options.get("budget_usd"))


def output_from(options: Mapping[str, Any]) -> Path | None:
    """Returns the path for the results, if one is given. Raises UsageError if it cannot take them."""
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
    """Raises UsageError if a task is no longer the one that its earlier result was made for."""
    if entry.task != row.fingerprint:
        raise UsageError(
            f"{tasks.name}, {row.place}: task '{row.id}' has changed since its result was written to "
            f"{results.name}. Give it a new id, delete that result, or use another -o."
        )


def update_carried_columns(tasks: TaskList, results: Results, arms: Sequence[str]) -> None:
    """Bring the carried columns of earlier results up to date."""
    if not (results.entries and tasks.columns):
        return
    for row in tasks:
        for key in ((row.id, arm) for arm in arms):
            if key in results.entries:
                results.carry(key, row.carried, tasks.columns)


def _standing_result(row: TaskRow, setup: Setup, results: Results) -> ResultSummary | None:
    """Returns a task's earlier result, unless it is unfinished, or failed and may now be remedied."""
    entry = results.entries.get((row.id, ""))
    if not (entry and entry.finished):
        return None
    remedied = entry.failed and (entry.task, entry.settings) != (row.fingerprint, setup.fingerprint)
    return None if remedied else entry


def _take_stock(tasks: TaskList, setup: Setup, results: Results, status: BatchStatus) -> None:
    """Counts the earlier results into the status, and refuses or mentions any that do not fit."""
    if any(arm for _, arm in results.entries):
        raise UsageError(f"{results.name} holds the results of an eval. Use another -o.")
    other_settings, strays = 0, len(results.entries)
    for row in tasks if results.entries else ():
        strays -= (row.id, "") in results.entries
        if entry := _standing_result(row, setup, results):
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
    """Yields each task's run in the list's order. A task that was never started ends on `budget`."""
    for row in tasks:
        entry = results.entries.get((row.id, ""))
        run = entry and results.run((row.id, ""), row.fingerprint, entry.settings)
        yield run or setup.session(row).run._with(stop_reason="budget")
