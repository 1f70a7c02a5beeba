"""The results file: added to as tasks finish, mended after a crash, and never a stranger's."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from redraft.core.errors import UsageError
from redraft.core.record import Run
from redraft.files.reading.document import shown
from redraft.files.writing.durable import compact
from redraft.files.writing.outputs import check_writable
from redraft.runs.batch.pending import Pending
from redraft.runs.batch.result_formats import JsonLines, Key, ResultFormat, ResultSummary, TaskResult

Echo = Callable[[bytes], object]


@contextmanager
def opened_results(path: Path | None, form: ResultFormat, echo: Echo | None = None) -> Iterator["Results"]:
    """Opens and locks the results file. Without a path, the results last only as long as this context."""
    with ExitStack() as stack:
        path = path or Path(stack.enter_context(TemporaryDirectory(prefix="redraft-")), "results")
        check_writable(path)
        if path.exists() and not path.is_file():
            raise UsageError(f"{shown(path)} is not a regular file. Name one, or use -o - for stdout.")
        pending = Pending(Path(os.path.realpath(path)))
        stack.callback(pending.close)
        results = Results(path, form, pending, echo)
        stack.callback(results.close)
        yield results


class Results:
    """A task that is done again is added again, and the earlier result goes when the file is closed."""

    def __init__(self, path: Path, form: ResultFormat, pending: Pending, echo: Echo | None) -> None:
        self.name, self.pending = shown(path), pending
        self.entries: dict[Key, ResultSummary] = {}
        self.keeps_runs = False
        """Whole runs stay in the pending file, for a format that cannot hold them."""
        self._path, self._form, self._echo = Path(os.path.realpath(path)), form, echo
        self._header, self._superseded = b"", False
        if not self._path.exists():
            pending.clear()  # Deleting the results is how a batch is started afresh.
        with self._explained_errors():
            self._end = self._scan() if self._path.exists() else 0
            self._file = self._path.open("a+b", buffering=0)
            self._mend()
        self._earlier = pending.spending()

    def spent(self, key: Key) -> float:
        """Returns what all earlier tries at a task have cost."""
        entry = self.entries.get(key)
        return max(entry.spent if entry else 0.0, self._earlier.get(key, 0.0))

    def spending(self) -> list[float]:
        return list(map(self.spent, self.entries.keys() | self._earlier.keys()))

    def data(self, key: Key) -> dict[str, Any]:
        """Returns a whole result of a JSON Lines file."""
        data: dict[str, Any] = json.loads(self._record(self.entries[key]))
        return data

    def run(self, key: Key, task: str, settings: str) -> Run | None:
        """Returns the latest saved run of a task, if it has these fingerprints of the task
        and its settings.
        """
        entry = self.entries.get(key)
        whole = (
            entry and (entry.task, entry.settings) == (task, settings) and isinstance(self._form, JsonLines)
        )
        stale = (whole and entry and entry.finished) or key not in self._earlier
        kept = None if stale and not self.keeps_runs else self.pending.get(key, task + settings)
        return kept or (Run.model_validate(self.data(key)) if whole else None)

    def add(self, result: TaskResult) -> ResultSummary:
        """Appends a result to the file, and keeps its run as pending only if that is still needed."""
        run, record = result.run, self._form.write(result)
        key = run.id, result.arm
        marks = result.task, sys.intern(result.settings), result.finished, result.spent
        entry = ResultSummary(*marks, run.verdict, bool(run.passed), bool(run.error), self._end, len(record))
        if self.keeps_runs or not result.finished:
            self.pending.put(key, result.task + result.settings, result.spent, run)
        with self._explained_errors():
            self._append(record)
        self._remember(key, entry)
        if result.finished and not self.keeps_runs:
            self.pending.drop(key)
        if self._echo:
            self._echo(record)
        return entry

    def carry(self, key: Key, carried: Mapping[str, Any], columns: Collection[str]) -> None:
        """Give an earlier result these values in these carried columns."""
        entry = self.entries[key]
        with self._explained_errors():
            if record := self._form.carrying(self._record(entry), carried, columns):
                entry = replace(entry, start=self._end, size=len(record))
                self._append(record)
                self._remember(key, entry)

    def close(self) -> None:
        """Flushes the file, and rewrites it without any results that were superseded."""
        with self._explained_errors(), self._file:
            os.fsync(self._file.fileno())
            if self._superseded:
                compact(self._path, self._last_reading())

    def _last_reading(self) -> Iterator[bytes]:
        """Yields what is still wanted, and closes the file, since Windows cannot replace an open one."""
        yield self._header
        yield from map(self._record, self.entries.values())
        self._file.close()

    def _scan(self) -> int:
        """Read what is there. Returns where the last whole record ends."""
        end, line = 0, 1
        with self._path.open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            for record in self._form.split(file):
                try:
                    self._note(record, end)
                except ValueError:
                    if end + len(record) == size and self._form.is_torn(record.rstrip(b"\0"), first=not end):
                        break
                    raise UsageError(
                        f"{self.name}, line {line}: this is not a result of redraft's, so the file is left "
                        "as it is. Use another -o."
                    ) from None
                end, line = end + len(record), line + record.count(b"\n")
        return end

    def _note(self, record: bytes, start: int) -> None:
        """Remembers the result or the header that was read at this offset."""
        if not record.strip():
            return
        if found := self._form.read(record):
            key, entry = found
            entry.start, entry.size = start, len(record)
            self._remember(key, entry)
        else:
            self._header = record

    def _mend(self) -> None:
        """Cuts off a torn last record, and makes sure that the file has its header and ends
        with a line end.
        """
        self._file.truncate(self._end)
        self._file.seek(max(self._end - 1, 0))
        if self._file.read(1) not in (b"", b"\n"):
            self._append(b"\n")
        if not self._header and not self.entries:
            self._header = self._form.header()
            self._append(self._header)

    def _remember(self, key: Key, entry: ResultSummary) -> None:
        self._superseded |= key in self.entries
        self.entries[key] = entry

    def _append(self, record: bytes) -> None:
        rest = memoryview(record)
        while rest:
            rest = rest[self._file.write(rest) :]
        self._end += len(record)

    def _record(self, entry: ResultSummary) -> bytes:
        self._file.seek(entry.start)
        return self._file.read(entry.size).removesuffix(b"\n") + b"\n"

    @contextmanager
    def _explained_errors(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise UsageError(
                f"{self.name} cannot be written: {error.strerror}. Put that right and run the command again."
            ) from None
