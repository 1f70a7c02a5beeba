"""The journal's file: where it is, how it is opened and migrated, and what can go wrong with it."""

import os
import sqlite3
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakSet

from redraft.core.errors import UsageError
from redraft.runs.journal.forks import before_forks, no_fork

APPLICATION_ID = int.from_bytes(b"RDFT")

# A file's format version is the number of these that it has been through. Append; never edit.
MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        f"PRAGMA application_id = {APPLICATION_ID}",
        """CREATE TABLE runs (
            number INTEGER PRIMARY KEY,
            id TEXT NOT NULL UNIQUE,
            created TEXT NOT NULL,
            summary TEXT NOT NULL,
            head TEXT NOT NULL
        )""",
        "CREATE INDEX runs_by_time ON runs (created)",
        """CREATE TABLE parts (
            run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
            field TEXT NOT NULL,
            position INTEGER NOT NULL,
            data TEXT NOT NULL,
            UNIQUE (run, field, position)
        )""",
    ),
    # No table changes, but a version may be stored as one passage, which format 1's readers would misread.
    (),
)

# Reading every page of a larger file would delay each run; there, damage shows when a page is used.
_VERIFIED_BYTES = 8_000_000

_creating = threading.Lock()
_connected: "WeakSet[Database]" = WeakSet()


class JournalError(UsageError):
    """The journal cannot be read or written."""

    def __init__(self, path: Path, trouble: str, *, lasting: bool = False) -> None:
        super().__init__(f"The journal {path} {trouble}")
        self.lasting = lasting
        """Trying again could only do harm: the file is damaged, or not this version's to write."""


def connect_privately(path: Path, patience: float) -> sqlite3.Connection:
    """Open a SQLite file, creating it for the user's eyes only. Its side files inherit the mode."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    # Closing any descriptor of a file drops the process's locks on it. So only a new file is opened
    # here, and no other thread connects meanwhile.
    with no_fork(), _creating:
        with suppress(FileExistsError):
            os.close(os.open(path, os.O_CREAT | os.O_EXCL | os.O_WRONLY, 0o600))
        return sqlite3.connect(path, timeout=patience, isolation_level=None, check_same_thread=False)


def is_busy(error: Exception) -> bool:
    return _code(error) in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED, sqlite3.SQLITE_PROTOCOL)


def _code(error: Exception) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


class Database:
    """This is one connection, opened on first use and shared by threads. Every failure is a JournalError."""

    def __init__(self, path: Path, patience: float) -> None:
        self.path = path
        self.patience = patience
        """This is how many seconds to wait for another process's lock."""
        self._connection: sqlite3.Connection | None = None
        self._writable = False
        self._turn = threading.RLock()

    def exists(self) -> bool:
        with self.explained():
            return self.path.exists()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[sqlite3.Connection]:
        """Gives the connection inside a transaction, which commits unless the block raises."""
        with no_fork(), self._turn, self.explained():
            connection = self._open()
            if write and not self._writable:
                self._prepare_to_write(connection)
            with connection:
                connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
                # A newer redraft may have migrated the file since it was opened.
                self._version(connection)
                yield connection

    def scrub(self) -> None:
        """Leave no trace of deleted rows, in the file or in its write-ahead log."""
        with no_fork(), self._turn, self.explained():
            connection = self._open()
            # secure_delete misses the stale copies that SQLite leaves when it moves rows between pages.
            connection.execute("VACUUM")
            blocked, _, _ = connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
        if blocked:
            raise JournalError(self.path, "is being read by another process. Close that program.")

    def close(self) -> None:
        with no_fork(), self._turn:
            if self._connection is not None:
                self._connection.close()
            self._connection, self._writable = None, False

    @contextmanager
    def explained(self) -> Iterator[None]:
        """Turns any error of SQLite or the disk into a JournalError that names the remedy."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self._explain(error) from error

    def _open(self) -> sqlite3.Connection:
        """Returns the connection, opening and migrating the file on first use."""
        if self._connection is None:
            connection = connect_privately(self.path, self.patience)
            try:
                self._set_up(connection)
            except BaseException:
                connection.close()
                raise
            self._connection = connection
            _connected.add(self)
        self._connection.execute(f"PRAGMA busy_timeout = {round(self.patience * 1000)}")
        return self._connection

    def _set_up(self, connection: sqlite3.Connection) -> None:
        """Sets a new connection's pragmas, and migrates the file to the newest format."""
        # With a write-ahead log, NORMAL survives any crash of the process without an fsync a step.
        for pragma in ("synchronous = NORMAL", "secure_delete = ON", "foreign_keys = ON"):
            connection.execute(f"PRAGMA {pragma}")
        if self._version(connection) == len(MIGRATIONS):
            return
        self._prepare_to_write(connection)
        with connection:
            connection.execute("BEGIN IMMEDIATE")
            # Read again under the lock: another process may have got here first.
            for migration in MIGRATIONS[self._version(connection) :]:
                for statement in migration:
                    connection.execute(statement)
            connection.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self, connection: sqlite3.Connection) -> int:
        """Returns the file's format version. Raises JournalError if it is another program's, or too new."""
        owner, version, tables = connection.execute(
            "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
            " FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if owner != APPLICATION_ID and (owner or version or tables):
            raise self._untouchable("is another program's database", "Move it away")
        if version > len(MIGRATIONS):
            raise self._untouchable(f"is from a newer redraft (format {version})", "Upgrade redraft")
        return int(version)

    def _prepare_to_write(self, connection: sqlite3.Connection) -> None:
        """Checks a small file for damage, makes it private, and turns on the write-ahead log."""
        status = self.path.stat()
        verify = status.st_size <= _VERIFIED_BYTES
        if verify and connection.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
            raise self._damaged()
        # SQLite takes a file of one byte for an empty database.
        if status.st_size == 1:
            raise self._damaged()
        if status.st_mode & 0o077:
            self._make_private()
        self._use_write_ahead_log(connection)
        self._writable = True

    def _make_private(self) -> None:
        """Takes away others' access, which a journal that was copied or restored may have gained."""
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                file = Path(f"{self.path}{suffix}")
                file.chmod(file.stat().st_mode & 0o700)

    def _use_write_ahead_log(self, connection: sqlite3.Connection) -> None:
        # SQLite does not wait for the lock that this switch needs, and first runs may start together.
        deadline = time.monotonic() + self.patience
        while True:
            try:
                connection.execute("PRAGMA journal_mode = WAL")
            except sqlite3.OperationalError as error:
                if not is_busy(error) or time.monotonic() > deadline:
                    raise
                time.sleep(0.01)
            else:
                return

    def _explain(self, error: Exception) -> JournalError:
        """Makes the JournalError that tells the user what a failure of SQLite or the disk means."""
        if is_busy(error):
            return JournalError(self.path, "is locked by another process. Close that program or try later.")
        if _code(error) in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            return self._damaged()
        cause = getattr(error, "strerror", None) or error
        remedy = "Check its folder's free space and permissions, or set REDRAFT_HOME to another folder."
        return JournalError(self.path, f"cannot be used ({cause}). {remedy}")

    def _damaged(self) -> JournalError:
        return self._untouchable("is damaged", "Move it away")

    def _untouchable(self, trouble: str, remedy: str) -> JournalError:
        """Makes the error for a journal that must be left as it is."""
        message = f"{trouble} and was left as it is. {remedy}, or set REDRAFT_HOME to another folder."
        return JournalError(self.path, message, lasting=True)


def _disconnect() -> None:
    """Closes idle connections before a fork, or the child would think that it held their locks."""
    for database in list(_connected):
        if database._connection and not database._connection.in_transaction:
            database.close()


before_forks(_disconnect)
