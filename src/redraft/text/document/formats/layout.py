"""Where the words lie in a text that is mostly something else."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from redraft.core.versions import Span

MarkKind = Literal["command", "maths", "escape", "comment", "tag", "placeholder", "link", "code", "joint"]


class Mark(NamedTuple):
    """Markup among the words. A joint is where a string goes on in the next line."""

    start: int
    end: int
    kind: MarkKind
    reads: str = ""
    """What a reader makes of it: "%" for "\\%", and nothing for a tag."""
    breaks: bool = False
    """It stands between paragraphs, and not within one."""


class TextSlot(NamedTuple):
    """A stretch of words: a cue's, a translation, or a paragraph."""

    span: Span
    kind: Literal["text", "heading", "bullet"] = "text"
    level: int = 0
    opening: int = 0
    """How far before its words its own markup starts: the length of "\\section{"."""


class FormatEntry(NamedTuple):
    """A cue, a message of a catalogue, or anything else that stands between them."""

    name: str
    """What a receipt calls it."""
    frame: str
    """All of it but its words, in a form that ignores wrapping."""
    head: Span
    """Where that is written, up to its first words."""
    slots: tuple[Span, ...] = ()
    """A message with plural forms has several. One may be empty."""
    originals: tuple[Span, ...] = ()
    """What a message is a translation of."""


class FormatLayout(NamedTuple):
    slots: Sequence[TextSlot]
    marks: Sequence[Mark]
    """In order, with no overlap."""
    entries: Sequence[FormatEntry] = ()
    faults: Sequence[str] = ()
    """What the format's own tools would refuse or misread, each as a clause."""

    def marks_in(self, span: Span) -> Sequence[Mark]:
        first, last = (bisect_left(self.marks, edge, key=lambda mark: mark.start) for edge in span)
        return self.marks[first:last]

    def words(self, text: str, span: Span) -> str:
        """A stretch of the text as it is read."""
        pieces, at = [], span[0]
        for mark in self.marks_in(span):
            pieces += [text[at : mark.start], mark.reads]
            at = mark.end
        return "".join(pieces) + text[at : span[1]]


def filled_lines(text: str) -> Iterator[re.Match[str]]:
    """Finds each line that is not blank, without the space at its ends."""
    return re.finditer(r"[^\s\ufeff](?:[^\r\n]*\S)?", text)
