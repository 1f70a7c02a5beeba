"""The sentences of two versions, and the edits that put one of the original's back."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import TypeVar

from redraft.checks.sentences.alignment import Link, align
from redraft.checks.sentences.wording import Wording
from redraft.core.effects import Edit
from redraft.core.record import Span
from redraft.document.counting import sentence_spans
from redraft.document.parse import parse

_Item = TypeVar("_Item")
_ONLY_MARKS = re.compile(r"(?:[\s>#*+•-]|\d{1,3}[.)]|\[[ xX]\])*+")


class Sentences:
    """Those of one region of a text."""

    def __init__(self, text: str, region: Span | None) -> None:
        self.text = text
        self.start, self.end = region or (0, len(text))
        found = sentence_spans(text[self.start : self.end])
        self.spans = [(self.start + start, self.start + end) for start, end in found]
        headings = {b.start for b in parse(text[self.start : self.end]).blocks if b.kind == "heading"}
        self.each = [
            Wording(text[start:end], is_heading=start - self.start in headings) for start, end in self.spans
        ]

    def joined(self, numbers: list[int]) -> Wording:
        if len(numbers) == 1:
            return self.each[numbers[0]]
        return Wording(" ".join(self.each[number].text for number in numbers))

    def line_start(self, at: int) -> int:
        """Where the marks of a heading or an item begin, if nothing else stands before this place."""
        start = max(self.text.rfind("\n", max(0, at - 40), at) + 1, self.start, at - 40)
        return start if _ONLY_MARKS.fullmatch(self.text, start, at) and self._opens_line(start) else at

    def is_marked(self, number: int) -> bool:
        return self.line_start(self.spans[number][0]) < self.spans[number][0]

    def gap_before(self, number: int) -> str:
        """What parts a sentence from the one before. A code block there is not copied."""
        start, end = self.spans[number - 1][1], self.spans[number][0]
        if _ONLY_MARKS.fullmatch(self.text, start, end):
            return self.text[start:end]
        return "\n\n" + self.text[self.line_start(end) : end]

    def _opens_line(self, at: int) -> bool:
        return at == self.start or self.text[at - 1] == "\n"


class Versions:
    def __init__(self, old: Sentences, new: Sentences) -> None:
        self.old, self.new = old, new
        self.links = align(old.each, new.each)
        self._became = {number: link.new for link in self.links if link.new for number in link.old}
        self._kept = sorted(self._became)

    def holding(
        self, items: Iterable[_Item], key: Callable[[_Item], int], *, in_old: bool = False
    ) -> list[tuple[Link, list[_Item]]]:
        """The links whose sentences hold the items, which lie at `key` in one of the versions."""
        spans = (self.old if in_old else self.new).spans
        links = {number: link for link in self.links for number in (link.old if in_old else link.new)}
        held: dict[int, tuple[Link, list[_Item]]] = {}
        for item in items if spans else ():
            link = links[max(bisect_right(spans, key(item), key=lambda span: span[0]) - 1, 0)]
            held.setdefault(id(link), (link, []))[1].append(item)
        return list(held.values())

    def undo(self, link: Link) -> Edit:
        if not link.new:
            return self._put_back(link.old[0])
        if not link.old:
            return self._take_out(link.new[0])
        first, *rest = link.old
        text = self.old.each[first].text
        # Items that were run together into a paragraph go back without their marks.
        run_on = self.old.is_marked(first) and not self.new.is_marked(link.new[0])
        for earlier, number in zip(link.old, rest, strict=False):
            if number == earlier + 1 and not run_on:
                text += self.old.gap_before(number)
            else:
                text += ". " if text[-1].isalnum() else " "
            text += self.old.each[number].text
        if run_on and text[-1].isalnum() and self.new.each[link.new[-1]].text.endswith("."):
            text += "."
        return Edit(start=self.new.spans[link.new[0]][0], end=self.new.spans[link.new[-1]][1], text=text)

    def _put_back(self, number: int) -> Edit:
        """Beside the neighbour that it stood closest to."""
        old, at = self.old, bisect_left(self._kept, number)
        earlier = self._kept[at - 1] if at else None
        later = self._kept[at] if at < len(self._kept) else None
        if earlier is not None and (
            later is None or old.gap_before(earlier + 1).count("\n") <= old.gap_before(later).count("\n")
        ):
            place = self.new.spans[self._became[earlier][-1]][1]
            return Edit(start=place, end=place, text=old.gap_before(number) + old.each[number].text)
        start, end = old.spans[number]
        gap = old.gap_before(number + 1) if number + 1 < len(old.spans) else "\n\n"
        text = old.text[old.line_start(start) : end] + (gap[: gap.rfind("\n") + 1] or gap)
        if later is None:
            return Edit(start=self.new.start, end=self.new.start, text=text)
        place, was = self.new.spans[self._became[later][0]][0], old.spans[later][0]
        if "\n" in old.gap_before(later):
            place = self.new.line_start(place)
        elif "\n" not in old.text[end:was] and self.new.line_start(place) < place:
            # The item's mark is still there, before the sentence that followed.
            text = old.text[start:end] + gap
        return Edit(start=place, end=place, text=text)

    def _take_out(self, number: int) -> Edit:
        new = self.new
        start, end = new.spans[number]
        following = new.spans[number + 1][0] if number + 1 < len(new.spans) else None
        opens = not number or "\n" in new.gap_before(number)
        if opens and following is not None and "\n" not in new.text[end:following]:
            return Edit(start=start, end=following, text="")
        start = new.line_start(start)
        if number:
            earlier = new.spans[number - 1][1]
            return Edit(start=earlier + len(new.text[earlier:start].rstrip()), end=end, text="")
        return Edit(start=start, end=new.end - len(new.text[end : new.end].lstrip()), text="")


@lru_cache(maxsize=4)
def versions_of(old: str, new: str) -> Versions:
    return Versions(Sentences(old, None), Sentences(new, None))
