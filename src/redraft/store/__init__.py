"""The journal: every run, saved step by step in SQLite. Listing it does not import the records."""

from redraft.store.database import JournalError
from redraft.store.journal import Journal, Summary
from redraft.store.recorder import Recorder

__all__ = ["Journal", "JournalError", "Recorder", "Summary"]
