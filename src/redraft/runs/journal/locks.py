"""Which runs are live. A claim is a file lock, so it ends with its process, however that dies.

The lock is SQLite's, on an empty file: that works on every platform, and between threads too.
"""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path
from urllib.parse import quote

from redraft.runs.journal.database import connect_privately, is_busy
from redraft.runs.journal.forks import no_fork


class RunLock:
    def __init__(self, folder: Path, run_id: str) -> None:
        self._path = folder / "live" / f"{quote(run_id, safe='')}.lock"
        self._lock: sqlite3.Connection | None = None

    @no_fork()
    def take(self, patience: float = 0.0) -> bool:
        """Takes the lock, and returns False if someone else holds it."""
        lock = connect_privately(self._path, patience)
        try:
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            lock.close()
            if is_busy(error):
                return False
            raise
        self._lock = lock
        return True

    @no_fork()
    def release(self) -> None:
        if self._lock is None:
            return
        # Removed while still held, lest it be the next holder's by then. Windows refuses that.
        with suppress(OSError):
            self._path.unlink()
        self._lock.close()
        self._lock = None

    @no_fork()
    def is_held(self) -> bool:
        """Says whether any process or thread holds the lock, without taking it."""
        try:
            with closing(sqlite3.connect(f"{self._path.as_uri()}?mode=ro", uri=True, timeout=0)) as probe:
                probe.execute("PRAGMA user_version")
        except sqlite3.Error as error:
            return is_busy(error)
        return False
