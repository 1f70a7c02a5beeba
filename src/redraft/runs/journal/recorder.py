"""The listener that saves runs as they go."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from redraft.runs.journal.database import JournalError
from redraft.runs.journal.locks import RunLock
from redraft.runs.journal.store import Journal

if TYPE_CHECKING:
    from redraft.core.protocols import Event
    from redraft.core.record import Run

_SAVED_EVENTS = ("start", "call", "update", "done")
# Once a save has failed, a run is not held up again at each step.
_HURRIED = 0.02
# Finished runs kept in memory for another try; a server must not hoard them for ever.
_MOST_WAITING = 100


@dataclass(slots=True)
class _UnfinishedSave:
    latest: Run
    claim: RunLock
    saved: Run | None = None


class Recorder:
    """Saves any number of concurrent runs. It never raises: see `problem`.

    A save that fails is made good by the next one that works, or by `close`.
    """

    def __init__(self, folder: Path | None = None, *, patience: float = 2.0) -> None:
        self._journal = Journal(folder, patience=patience)
        self._patience = patience
        self._live: dict[str, _UnfinishedSave] = {}
        self._waiting: list[_UnfinishedSave] = []
        self._lost = False
        self._error: Exception | None = None
        self._turn = threading.RLock()

    @property
    def problem(self) -> str | None:
        """Says in one line why the journal lacks something that it was given. It is None if nothing lacks."""
        with self._turn:
            if not (self._lost or self._is_behind()):
                return None
            known = isinstance(self._error, JournalError)
            cause = str(self._error) if known else f"It met an unexpected {type(self._error).__name__}."
            return f"The run was not saved. {cause}"

    def __call__(self, event: Event) -> None:
        if event.kind in _SAVED_EVENTS:
            self.save(event.run, over=event.kind == "done")

    def save(self, run: Run, *, over: bool = True) -> None:
        """Saves a run, and then any whose saves failed earlier.

        With `over`, it is no longer marked as live.
        """
        with self._turn:
            entry = self._live.get(run.id) or self._begin(run)
            entry.latest = run
            if self._save(entry):
                self._catch_up()
            if over:
                self._end(entry)

    def close(self) -> None:
        """Ends every live run, tries the failed saves once more, and closes the journal."""
        with self._turn:
            for entry in list(self._live.values()):
                self._end(entry)
            self._journal.database.patience = self._patience
            self._catch_up()
            self._journal.close()

    def _is_behind(self) -> bool:
        return any(entry.saved is not entry.latest for entry in (*self._live.values(), *self._waiting))

    def _begin(self, run: Run) -> _UnfinishedSave:
        """Starts to follow a run, and takes the lock that marks it as live."""
        entry = self._live[run.id] = _UnfinishedSave(run, RunLock(self._journal.folder, run.id))
        try:
            with self._journal.database.explained():
                self._journal.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
                # If it is taken, that is by whoever is resuming this run through us.
                entry.claim.take()
        except JournalError as error:
            self._error = error
        return entry

    def _end(self, entry: _UnfinishedSave) -> None:
        """Releases a finished run's lock, and keeps the run for another try if its last save failed."""
        del self._live[entry.latest.id]
        entry.claim.release()
        if entry.saved is entry.latest:
            return
        if len(self._waiting) < _MOST_WAITING:
            self._waiting.append(entry)
        else:
            self._lost = True

    def _catch_up(self) -> None:
        while self._waiting and self._save(self._waiting[0]):
            del self._waiting[0]

    def _save(self, entry: _UnfinishedSave) -> bool:
        """Saves what has changed in a run, and says whether the journal now has all of it."""
        if entry.saved is entry.latest:
            return True
        if isinstance(self._error, JournalError) and self._error.lasting:
            return False
        try:
            self._journal.save(entry.latest, since=entry.saved)
        except Exception as error:  # Whatever it is, it must not cost the user the result.
            self._error = error
            self._journal.database.patience = min(_HURRIED, self._patience)
            return False
        entry.saved = entry.latest
        self._journal.database.patience = self._patience
        return True
