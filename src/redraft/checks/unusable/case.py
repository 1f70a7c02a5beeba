"""A version, with all that is needed to tell whether it is an answer."""

import re
from dataclasses import dataclass
from functools import cached_property

from redraft.core.protocols import Subject
from redraft.core.task import Brief, Task
from redraft.document import counting
from redraft.request.brief.pasted import own_words


@dataclass(frozen=True)
class Case:
    task: Task
    brief: Brief
    subject: Subject
    text: str
    """The version, or its one rewritten passage."""
    earlier: str
    """What that text replaces; empty for a first draft."""

    @classmethod
    def of(cls, task: Task, brief: Brief, subject: Subject) -> "Case":
        first = subject.draft or subject.incumbent or (task.draft.text if task.draft else "")
        earlier, text = subject.passage or (first, subject.text)
        return cls(task, brief, subject, text.strip(), earlier.strip())

    @cached_property
    def words(self) -> list[str]:
        return plain_words(self.text)

    @cached_property
    def is_verse(self) -> bool:
        """It is laid out in short lines, as a poem, a list or a table is."""
        lines = [line for line in self.text.splitlines() if line.strip()]
        return len(lines) > 1 and len(self.words) <= 12 * len(lines)

    @cached_property
    def request(self) -> str:
        """The request in lower case, without pasted material."""
        return own_words(self.task.request)[0].lower()

    def asks(self, pattern: str) -> bool:
        return bool(re.search(rf"\b(?:{pattern})", self.request))

    def was_given(self, words: str) -> bool:
        """The user supplied these words, so they are not the model's failing."""
        task = self.task
        given = (task.request, self.earlier, *task.require, *(source.text for source in task.sources))
        return any(straight(words) in straight(text) for text in given)


def straight(text: str) -> str:
    return text.lower().replace("’", "'")


def plain_words(text: str) -> list[str]:
    return [word.rstrip(".,;:!?\"'”)]*_") for word in counting.split_words(straight(text))]
