"""The journal: every run, saved step by step in SQLite. Listing it does not import the records."""

from redraft.runs.journal.database import JournalError
from redraft.runs.journal.journal import Journal, Summary
from redraft.runs.journal.recorder import Recorder

__all__ = ["Journal", "JournalError", "Recorder", "Summary"]
