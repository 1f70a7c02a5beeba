"""Builds the edit that puts a group of the original's sentences back into a revision."""

import re

from redraft.core.effects import Edit
from redraft.text.align import Alignment, Link, Sentence

_ONLY_MARKS = re.compile(r"(?:[\s>#*+•-]|\d{1,3}[.)]|\[[ xX]\])*+")
_LONGEST_MARKS = 40


def undo(alignment: Alignment, link: Link) -> Edit:
    """Returns the edit to the new text that reverses one link: a rewording, a drop or an addition."""
    old = _Layout(alignment.old_text, alignment.old)
    new = _Layout(alignment.new_text, alignment.new)
    if not link.new:
        return _put_back(alignment, old, new, link.old[0])
    if not link.old:
        return _take_out(new, link.new[0])
    return _restore(old, new, link)


def move_back(alignment: Alignment, link: Link) -> tuple[Edit, Edit]:
    """Returns the edits that take a sentence from where it has moved to, and put it where it stood."""
    return undo(alignment, Link((), link.new)), undo(alignment, Link(link.old, ()))


class _Layout:
    """Knows where the sentences of a text lie, and what stands between them."""

    def __init__(self, text: str, sentences: tuple[Sentence, ...]) -> None:
        self.text, self.sentences = text, sentences

    def start(self, number: int) -> int:
        return self.sentences[number].span[0]

    def end(self, number: int) -> int:
        return self.sentences[number].span[1]

    def line_start(self, at: int) -> int:
        """Returns where the marks of a heading or an item begin, if only those stand before this offset."""
        earliest = max(0, at - _LONGEST_MARKS)
        start = max(self.text.rfind("\n", earliest, at) + 1, earliest)
        opens_line = start == 0 or self.text[start - 1] == "\n"
        return start if opens_line and _ONLY_MARKS.fullmatch(self.text, start, at) else at

    def is_marked(self, number: int) -> bool:
        """Tells whether a sentence has the marks of a heading, an item or a quotation before it."""
        return self.line_start(self.start(number)) < self.start(number)

    def gap_before(self, number: int) -> str:
        """Returns what parts a sentence from the one before. A code block there is not copied."""
        start, end = self.end(number - 1), self.start(number)
        if _ONLY_MARKS.fullmatch(self.text, start, end):
            return self.text[start:end]
        return "\n\n" + self.text[self.line_start(end) : end]


def _restore(old: _Layout, new: _Layout, link: Link) -> Edit:
    """Returns the edit that puts a link's old sentences in the place of its new ones."""
    first, *rest = link.old
    text = old.sentences[first].text
    # Items that were run together into a paragraph go back without their marks.
    run_on = old.is_marked(first) and not new.is_marked(link.new[0])
    for earlier, number in zip(link.old, rest, strict=False):
        if number == earlier + 1 and not run_on:
            text += old.gap_before(number)
        else:
            text += ". " if text[-1].isalnum() else " "
        text += old.sentences[number].text
    if run_on and text[-1].isalnum() and new.sentences[link.new[-1]].text.endswith("."):
        text += "."
    return Edit(start=new.start(link.new[0]), end=new.end(link.new[-1]), text=text)


def _put_back(alignment: Alignment, old: _Layout, new: _Layout, number: int) -> Edit:
    """Returns the edit that puts a dropped sentence beside the surviving neighbour that it
    stood closest to.
    """
    earlier, later = alignment.surviving_neighbours(number)
    if earlier is not None and (
        later is None or old.gap_before(earlier + 1).count("\n") <= old.gap_before(later).count("\n")
    ):
        place = new.end(alignment.of_old[earlier].new[-1])
        return Edit(start=place, end=place, text=old.gap_before(number) + old.sentences[number].text)
    start, end = old.sentences[number].span
    gap = old.gap_before(number + 1) if number + 1 < len(old.sentences) else "\n\n"
    text = old.text[old.line_start(start) : end] + (gap[: gap.rfind("\n") + 1] or gap)
    if later is None:
        return Edit(start=0, end=0, text=text)
    place = new.start(alignment.of_old[later].new[0])
    if "\n" in old.gap_before(later):
        place = new.line_start(place)
    elif "\n" not in old.text[end : old.start(later)] and new.line_start(place) < place:
        # The item's mark is still there, before the sentence that followed.
        text = old.text[start:end] + gap
    return Edit(start=place, end=place, text=text)


def _take_out(new: _Layout, number: int) -> Edit:
    """Returns the edit that removes an added sentence, with the space or the marks that came with it."""
    start, end = new.sentences[number].span
    following = new.start(number + 1) if number + 1 < len(new.sentences) else None
    opens = not number or "\n" in new.gap_before(number)
    if opens and following is not None and "\n" not in new.text[end:following]:
        return Edit(start=start, end=following, text="")
    start = new.line_start(start)
    if number and opens and following is not None:
        # The first item of a list goes with the break after it, and leaves the blank line above the list.
        next_line = new.line_start(following)
        if new.gap_before(number).count("\n") > 1 and new.text[end:next_line] == "\n":
            return Edit(start=start, end=next_line, text="")
    if number:
        earlier = new.end(number - 1)
        return Edit(start=earlier + len(new.text[earlier:start].rstrip()), end=end, text="")
    return Edit(start=start, end=len(new.text) - len(new.text[end:].lstrip()), text="")
