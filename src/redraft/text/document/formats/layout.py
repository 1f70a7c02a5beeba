"""Describes where the words lie in a text that is mostly something else."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

from redraft.core.versions import Span

MarkKind = Literal["command", "maths", "escape", "comment", "tag", "placeholder", "link", "code", "joint"]


class Mark(NamedTuple):
    """This is a piece of markup among the words. A joint is where a string goes on in the next line."""

    start: int
    end: int
    kind: MarkKind
    reads: str = ""
    """This is what a reader makes of it: "%" for "\\%", and nothing for a tag."""
    breaks: bool = False
    """It stands between paragraphs, and not within one."""


class TextSlot(NamedTuple):
    """This is a stretch of words: a cue's, a translation, or a paragraph."""

    span: Span
    kind: Literal["text", "heading", "bullet"] = "text"
    level: int = 0
    opening: int = 0
    """Its own markup starts this far before its words, which may be the length of "\\section{"."""


class FormatEntry(NamedTuple):
    """This is a cue, a message of a catalogue, or anything else that stands between them."""

    name: str
    """This is what a receipt calls it."""
    frame: str
    """This is all of it but its words, in a form that ignores wrapping."""
    head: Span
    """This is where the frame is written, up to the first words."""
    slots: tuple[Span, ...] = ()
    """A message with plural forms has several. One may be empty."""
    originals: tuple[Span, ...] = ()
    """These spans hold what a message is a translation of."""


class FormatLayout(NamedTuple):
    slots: Sequence[TextSlot]
    marks: Sequence[Mark]
    """These are in order, and do not overlap."""
    entries: Sequence[FormatEntry] = ()
    faults: Sequence[str] = ()
    """Each says in a clause what the format's own tools would refuse or misread."""

    def marks_in(self, span: Span) -> Sequence[Mark]:
        first, last = (bisect_left(self.marks, edge, key=lambda mark: mark.start) for edge in span)
        return self.marks[first:last]

    def words(self, text: str, span: Span) -> str:
        """Returns a stretch of the text with each mark replaced by what it reads as."""
        pieces, at = [], span[0]
        for mark in self.marks_in(span):
            pieces += [text[at : mark.start], mark.reads]
            at = mark.end
        return "".join(pieces) + text[at : span[1]]


def filled_lines(text: str) -> Iterator[re.Match[str]]:
    """Finds each line that is not blank, without the space at its ends."""
    return re.finditer(r"[^\s\ufeff](?:[^\r\n]*\S)?", text)
