"""Saving, finding and deleting runs."""

from __future__ import annotations

import json
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, TypedDict

from redraft.core.errors import UsageError
from redraft.files.home import default_folder
from redraft.runs.journal.database import Database, JournalError
from redraft.runs.journal.locks import RunLock

if TYPE_CHECKING:
    from redraft.core.record import Run
    from redraft.runs.journal.rows import UsageTotal

FILE_NAME = "journal.sqlite3"

_SEE_LIST = "See the saved runs with: redraft runs list"
_MOST_ROWS = 2**63 - 1
# Longer than `list` holds a claim's file to see whether it is taken.
_CLAIM_PATIENCE = 0.25


class RunSummary(TypedDict):
    """This is one run in a listing."""

    id: str
    created: str
    recipe: str
    request: str
    model: str | None
    verdict: str | None
    passed: bool | None
    stop_reason: str | None
    usage: dict[str, Any]
    seconds: float
    parent: str | None
    running: bool


class Journal:
    """Nothing is created until a run is saved. Threads and processes may share one journal."""

    def __init__(self, folder: Path | None = None, *, patience: float = 5.0) -> None:
        self.folder = (folder or default_folder()).absolute()
        self.path = self.folder / FILE_NAME
        self.database = Database(self.path, patience)

    @cached_property
    def _bill(self) -> UsageTotal:
        from redraft.runs.journal.rows import UsageTotal

        return UsageTotal()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self.database.close()

    def save(self, run: Run, *, since: Run | None = None) -> None:
        """Store the run, all or nothing. Given the state last saved, write only what has changed."""
        from redraft.runs.journal import rows

        head, summary = rows.head(run), rows.summary(run, self._bill.usage(run))
        with self.database.transaction(write=True) as db:
            if known := db.execute("SELECT number FROM runs WHERE id = ?", (run.id,)).fetchone():
                (number,) = known
                db.execute("UPDATE runs SET summary = ?, head = ? WHERE number = ?", (summary, head, number))
            else:
                number = db.execute(
                    "INSERT INTO runs (id, created, summary, head) VALUES (?, ?, ?, ?)",
                    (run.id, run.created, summary, head),
                ).lastrowid
            db.executemany(
                "INSERT INTO parts VALUES (?, ?, ?, ?)"
                " ON CONFLICT (run, field, position) DO UPDATE SET data = excluded.data",
                ((number, *part) for part in rows.changed_parts(run, since if known else None)),
            )
            db.executemany(
                "DELETE FROM parts WHERE run = ? AND field = ? AND position >= ?",
                ((number, field, len(getattr(run, field))) for field in rows.MANY),
            )

    def load(self, prefix: str) -> Run:
        """Returns the run as last saved. A call that is still pending in it may never have been answered."""
        from redraft.runs.journal import rows

        with self._row(prefix) as (db, number, run_id):
            (head,) = db.execute("SELECT head FROM runs WHERE number = ?", (number,)).fetchone()
            parts = db.execute(
                "SELECT field, data FROM parts WHERE run = ? ORDER BY field, position", (number,)
            ).fetchall()
        with self._decoding(run_id):
            return rows.assemble(head, parts)

    def find(self, prefix: str) -> str:
        """Returns the id of the one run that starts with this prefix."""
        with self._row(prefix) as (_, _, run_id):
            return run_id

    def list(self, limit: int | None = None) -> tuple[RunSummary, ...]:
        """Returns the summaries of the saved runs, newest first."""
        if not self.database.exists():
            return ()
        with self.database.transaction() as db:
            found = db.execute(
                "SELECT id, summary FROM runs ORDER BY created DESC, number DESC LIMIT ?",
                (_MOST_ROWS if limit is None else min(limit, _MOST_ROWS),),
            ).fetchall()
        return tuple(self._summary(run_id, text) for run_id, text in found)

    def delete(self, *prefixes: str) -> tuple[str, ...]:
        """Erase these runs, or none if one is unknown or still running. Returns their ids."""
        run_ids = tuple(dict.fromkeys(self.find(prefix) for prefix in prefixes))
        for run_id in run_ids:
            # Taking the claim also clears away the one that a killed process left.
            with self.claim(run_id):
                pass
        with self.database.transaction(write=True) as db:
            db.executemany("DELETE FROM runs WHERE id = ?", ((run_id,) for run_id in run_ids))
        try:
            self.database.scrub()
        except JournalError as error:
            raise UsageError(
                f"Deleted, but traces of the text may stay until the next delete. {error}"
            ) from None
        return run_ids

    @contextmanager
    def claim(self, prefix: str) -> Iterator[str]:
        """Keep others from resuming a run; refused if it is live. Yields its id. Load it only after this."""
        run_id = self.find(prefix)
        claim = RunLock(self.folder, run_id)
        with self.database.explained():
            if not claim.take(_CLAIM_PATIENCE):
                raise UsageError(f"Run {run_id} is still running in another process. Let it end, or stop it.")
        try:
            yield run_id
        finally:
            claim.release()

    @contextmanager
    def _row(self, prefix: str) -> Iterator[tuple[sqlite3.Connection, int, str]]:
        """Gives the connection, and the row number and id of the one run that starts with this prefix."""
        prefix = prefix.strip()
        missing = UsageError(f"There is no run {prefix[:60]!r} in {self.path}. {_SEE_LIST}")
        if not (prefix and prefix.isprintable() and self.database.exists()):
            raise missing
        with self.database.transaction() as db:
            found = db.execute(
                "SELECT number, id FROM runs WHERE id >= ? AND id < ? ORDER BY id LIMIT 3",
                (prefix, prefix + "\U0010ffff"),
            ).fetchall()
            if not found:
                raise missing
            if len(found) > 1 and found[0][1] != prefix:
                some = ", ".join(run_id for _, run_id in found)
                raise UsageError(f"Several runs start with {prefix!r}, such as {some}. Give more of the id.")
            number, run_id = found[0]
            yield db, number, run_id

    def _summary(self, run_id: str, text: str) -> RunSummary:
        """Reads a stored summary, and adds whether its run is live now."""
        with self._decoding(run_id):
            summary: RunSummary = json.loads(text)
            summary.setdefault("parent", None)
            summary["running"] = summary["stop_reason"] is None and RunLock(self.folder, run_id).is_held()
        return summary

    @contextmanager
    def _decoding(self, run_id: str) -> Iterator[None]:
        """Turns a failure to read a run's stored JSON into an error that says how to remove it."""
        try:
            yield
        except (ValueError, TypeError, LookupError):
            trouble = f"holds a damaged record of run {run_id}. Remove it with: redraft runs delete {run_id}"
            raise JournalError(self.path, trouble) from None
