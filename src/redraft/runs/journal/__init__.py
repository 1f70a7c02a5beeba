"""The journal: every run, saved step by step in SQLite. Listing it does not import the records."""

from redraft.runs.journal.database import JournalError
from redraft.runs.journal.recorder import Recorder
from redraft.runs.journal.store import Journal, RunSummary

__all__ = ["Journal", "JournalError", "Recorder", "RunSummary"]
