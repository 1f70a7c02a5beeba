"""`batch`: many tasks at once, from Python."""

import os
import tempfile
import warnings
import weakref
from collections.abc import Sequence
from functools import cache
from typing import Unpack, overload

from pydantic import BaseModel

from redraft.core.blocking import wait_for
from redraft.core.record import Run
from redraft.runs.batch.run import run_batch
from redraft.runs.batch.status import BatchStatus
from redraft.runs.batch.task_list import Tasks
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


class _RunsOnDisk(Sequence[Run]):
    """This list of runs lives in a temporary file, so that a large batch does not fill the memory."""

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
