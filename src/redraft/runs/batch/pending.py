"""The runs that are under way, in a file beside the results. Holding it is the right to write them."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.core.record import Run
from redraft.files.reading.document import shown
from redraft.files.secrets.masking import redact
from redraft.runs.batch.result_formats import Key
from redraft.runs.journal.database import is_busy

# SQLite's lock ends with its process, however that dies, and works on every platform.
_SETUP = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = OFF;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS runs (id TEXT, arm TEXT, stamp TEXT, spent REAL, run TEXT, PRIMARY KEY (id, arm));
COMMIT;
"""


class Pending:
    def __init__(self, results: Path) -> None:
        self._results = results
        self._path = results.with_name(f"{results.name}.pending")
        with self._explained_errors():
            self._db = sqlite3.connect(self._path, timeout=0, isolation_level=None)
            try:
                self._db.executescript(_SETUP)
            except sqlite3.Error:
                self._db.close()
                raise
        self._held = set(self.spending())

    def spending(self) -> dict[Key, float]:
        """Returns what each run under way has cost so far."""
        return {(task, arm): spent for task, arm, spent in self._execute("SELECT id, arm, spent FROM runs")}

    def get(self, key: Key, stamp: str) -> Run | None:
        """Returns the saved run of a task, if it was made under the same task and settings, which `stamp`
        names.
        """
        found = self._execute("SELECT run FROM runs WHERE id = ? AND arm = ? AND stamp = ?", *key, stamp)
        return Run.model_validate_json(found[0][0]) if found else None

    def put(self, key: Key, stamp: str, spent: float, run: Run) -> None:
        """Saves a task's run so far, with its fingerprints and what it has cost."""
        record = redact(run.model_dump_json(exclude_computed_fields=True))
        self._execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?)", *key, stamp, spent, record)
        self._held.add(key)

    def drop(self, key: Key) -> None:
        if key in self._held:
            self._execute("DELETE FROM runs WHERE id = ? AND arm = ?", *key)
            self._held.remove(key)

    def clear(self) -> None:
        self._execute("DELETE FROM runs")
        self._held.clear()

    def close(self) -> None:
        """Closes the file, and deletes it if no run is under way."""
        empty = False
        with suppress(sqlite3.Error):
            empty = not self._db.execute("SELECT 1 FROM runs LIMIT 1").fetchall()
        self._db.close()
        if empty:
            with suppress(OSError):
                self._path.unlink()

    def _execute(self, statement: str, *values: object) -> list[sqlite3.Row]:
        with self._explained_errors():
            return self._db.execute(statement, values).fetchall()

    @contextmanager
    def _explained_errors(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            if is_busy(error):
                raise UsageError(
                    f"Another redraft is writing {shown(self._results)}. Wait for it, or use another -o."
                ) from None
            raise UsageError(
                f"{shown(self._path)} cannot be used: {error}. Free some space, or move that file away."
            ) from None
