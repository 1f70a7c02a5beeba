"""Gathers a version with all that is needed to tell whether it is an answer."""

from redraft.brief.request import intent_of
from redraft.brief.required import Requirements
from redraft.core.protocols import Subject
from redraft.core.task import Task
from redraft.text.document.words import plain_words, straight


class Submission:
    """`text` is the version, or its one rewritten passage; `earlier` is what that replaces, if anything."""

    def __init__(self, task: Task, required: Requirements, subject: Subject) -> None:
        self.task = task
        self.required = required
        self.subject = subject
        self.intent = intent_of(task)
        first = subject.draft or subject.incumbent or (task.draft.text if task.draft else "")
        self.earlier, self.text = map(str.strip, subject.passage or (first, subject.text))
        self.words = plain_words(self.text)

    @property
    def is_verse(self) -> bool:
        """Tells whether the text is laid out in short lines, as a poem, a list or a table is."""
        lines = [line for line in self.text.splitlines() if line.strip()]
        return len(lines) > 1 and len(self.words) <= 12 * len(lines)

    def was_given(self, words: str) -> bool:
        """Tells whether the user supplied these words, so that they are not the model's failing."""
        task = self.task
        given = (self.intent.facts, self.earlier, *task.require, *(source.text for source in task.sources))
        return any(straight(words) in straight(text) for text in given)
