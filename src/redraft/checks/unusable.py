"""Recognises prose that is no answer at all, whatever checks it would pass."""

from redraft.core.protocols import Subject
from redraft.core.task import Brief, Task


def unusable_prose(task: Task, brief: Brief, subject: Subject) -> str | None:
    """Why the version is unusable, or None."""
    return None if subject.text.strip() else "it is empty"
