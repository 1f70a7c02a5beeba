"""`redraft batch`, and what it shares with `redraft eval`."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext, redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redraft.core.errors import ModelError, UsageError
from redraft.frontends.cli import output, params, process

if TYPE_CHECKING:
    from redraft.runs.batch.status import BatchStatus

_MANY = params.group(
    "Batch",
    output=(
        Path,
        "FILE",
        "Write results here, as JSON Lines or .csv. The same command again does what is missing.",
    ),
    jobs=(int, "N", "Model calls at once (default 8; 1 for the embedded model)."),
    sandbox_jobs=(int, "N", "Versions of code being checked at once (default: one a core)."),
    ray=(str, "ADDRESS", "Make the calls and run the checks on a Ray cluster: HOST:PORT, or auto."),
)
_BUDGET = params.group(
    "Budget",
    budget_usd=(float, "X", "The most to spend on all tasks together, earlier results included."),
    budget_tokens=(int, "N", "The most tokens for each task."),
    budget_seconds=(float, "S", "The most seconds for each task."),
)
KEYWORDS = (
    _MANY,
    params.RECIPE,
    params.only(params.START, "guide"),
    params.EVIDENCE,
    params.LOOP,
    params.ROLES,
    params.CALLS,
    _BUDGET,
)
TASKS = params.argument("tasks", "TASKS", "A JSON Lines, CSV or XLSX file. - reads stdin.", type=Path)


@params.command("batch", TASKS, *KEYWORDS, params.only(params.OUTPUT, "quiet"))
def batch(tasks: Path, **flags: Any) -> int:
    """Run every task in a file, writing a line of JSON or a CSV row for each."""
    from redraft.core.blocking import wait_for
    from redraft.runs.batch.run import run_batch

    options = options_from(tasks, flags)
    stdout = sys.stdout.buffer

    def echo(record: bytes) -> None:
        stdout.write(record)
        stdout.flush()
        if process.stdout_lost():
            raise process.StdoutLost

    with watched(options, flags, "task") as status:
        wait_for(run_batch(tasks, options, status, echo=None if options["output"] else echo))
    if status.bad_input:
        return output.BAD_USAGE
    if status.errors:
        return output.MODEL_FAILED
    return output.CHECK_FAILED if status.failing or status.left else 0


def options_from(tasks: Path, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Returns a batch's keywords from its flags, once its output is known to be safe to write."""
    files = params.input_files(flags, tasks)
    if flags["output"] and flags["output"].resolve() == tasks.resolve():
        raise UsageError(f"-o would overwrite the tasks in {tasks}. Name another file.")
    output.check_destinations(flags, files)
    target = None if str(flags["output"]) in ("-", "/dev/stdout") else flags["output"]
    return {**params.keywords(flags, *KEYWORDS), "output": target}


@contextmanager
def watched(options: Mapping[str, Any], flags: Mapping[str, Any], noun: str) -> Iterator[BatchStatus]:
    """Shows progress, and afterwards says how to go on if work is left."""
    from redraft.report.progress.batch import BatchProgress
    from redraft.runs.batch.status import BatchStatus

    status = BatchStatus(output.complain, output.refuse)
    again = "The same command goes on from here." if options["output"] else "With -o FILE it could go on."
    try:
        progress = nullcontext() if flags["quiet"] else BatchProgress(output.console(), status, noun)
        # Ray prints its own news to stdout, which is for results alone.
        with progress, redirect_stdout(sys.stderr):
            yield status
    except KeyboardInterrupt:
        output.tell(f"Interrupted. {again}")
        raise
    except ModelError as error:
        raise ModelError(f"{error} {again}" if status.total else str(error), error.kind) from None
    if status.interrupted:
        output.tell(f"Interrupted. {again}")
    elif status.out_of_budget:
        output.complain(f"--budget-usd is spent, with {status.left:,} to do. Raise it and run this again.")
    elif status.left:
        output.complain(f"{status.left:,} could not be finished. {again}")
