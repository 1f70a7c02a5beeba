"""Finds which sentences of one text became which of another, through merges, splits, moves and new layouts.

It works in three steps: pair the alike, grow the pairs into groups, and pair what is left by its place. Each
looks at a bounded number of partners for a passage, so the time is close to linear.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import TypeVar

from redraft.text.align.by_position import by_place
from redraft.text.align.grouping import grouped
from redraft.text.align.links import Link, in_order
from redraft.text.align.lookup import Lookup
from redraft.text.align.matching import match
from redraft.text.align.passage import Passage, terms
from redraft.text.align.sentences import Sentence, sentences

__all__ = [
    "Alignment",
    "Link",
    "Lookup",
    "Passage",
    "Sentence",
    "align",
    "in_order",
    "pair",
    "sentences",
    "terms",
]

_Item = TypeVar("_Item")


@lru_cache(maxsize=4)
def align(old: str, new: str) -> "Alignment":
    """Returns the alignment of two texts' sentences, which is shared by all who ask for it."""
    return Alignment(old, new)


def pair(old: Sequence[Passage], new: Sequence[Passage], *, joins: bool = True) -> list[Link]:
    """Puts every passage in exactly one link: in the old order, and then those that were added.

    Without `joins`, no link has more than one passage on a side.
    """
    was = match(old, new)
    links = grouped(old, new, was) if joins else [Link((other,), (number,)) for number, other in was.items()]
    links = [*links, *by_place(old, new, links, joins=joins)]
    return sorted(links, key=lambda link: (not link.old, link))


class Alignment:
    """Links the sentences of two texts. `of_old` and `of_new` give the link of a sentence by its number."""

    def __init__(self, old_text: str, new_text: str) -> None:
        self.old_text, self.new_text = old_text, new_text
        self.old, self.new = sentences(old_text), sentences(new_text)
        self.links = tuple(pair(self.old, self.new))
        self.of_old = {number: link for link in self.links for number in link.old}
        self.of_new = {number: link for link in self.links for number in link.new}

    @cached_property
    def changed(self) -> tuple[Link, ...]:
        """Returns the links whose two sides differ in more than spacing."""
        return tuple(
            link
            for link in self.links
            if [self.old[number].flat for number in link.old]
            != [self.new[number].flat for number in link.new]
        )

    def texts(self, link: Link) -> tuple[str, str]:
        """Returns both sides of a link as they are written."""
        return (
            " ".join(self.old[number].text for number in link.old),
            " ".join(self.new[number].text for number in link.new),
        )

    def statements(self, link: Link) -> tuple[str, str]:
        """Returns both sides of a link as plain sentences, for a model to read."""
        return _stated([self.old[n] for n in link.old]), _stated([self.new[n] for n in link.new])

    def other_heading(self, link: Link) -> tuple[str, str] | None:
        """Returns the titles that a group stood under and stands under, if it has left or entered a section.

        A heading that was only reworded, added or removed is no such move.
        """
        if not link.new:
            return None
        now = self.new[link.new[0]]
        for was in (self.old[number] for number in link.old):
            left = [
                title
                for title, number in zip(was.headings, was.above, strict=True)
                if title not in now.headings and _lies_outside(self.of_old[number].new, now.above)
            ]
            entered = [
                title
                for title, number in zip(now.headings, now.above, strict=True)
                if title not in was.headings and _lies_outside(self.of_new[number].old, was.above)
            ]
            if left or entered:
                return _first(left, was.headings[::-1]), _first(entered, now.headings[::-1])
        return None

    def is_sentence_for_sentence(self, link: Link) -> bool:
        """Tells whether the paragraph of this link pairs one to one, in order, with a single other paragraph.

        A sentence that simply went or came does not disturb the order of the others.
        """
        old_blocks = {self.old[number].block for number in link.old}
        new_blocks = {self.new[number].block for number in link.new}
        return old_blocks.isdisjoint(self._recast[0]) and new_blocks.isdisjoint(self._recast[1])

    def holding(
        self, items: Iterable[_Item], key: Callable[[_Item], int], *, in_old: bool = False
    ) -> list[tuple[Link, list[_Item]]]:
        """Groups items by the link whose sentences hold them. `key` gives an item's offset in its text."""
        side, links = (self.old, self.of_old) if in_old else (self.new, self.of_new)
        if not side:
            return []
        held: dict[Link, list[_Item]] = defaultdict(list)
        for item in items:
            held[links[_number_at(side, key(item))]].append(item)
        return list(held.items())

    def link_at(self, offset: int) -> Link:
        """Returns the link of the new sentence at this offset, or an empty link if there are no sentences."""
        return self.of_new[_number_at(self.new, offset)] if self.new else Link((), ())

    def sentence_at(self, offset: int, *, in_old: bool = False) -> Sentence:
        """Returns the sentence that holds this offset of one of the texts, or else the one before it."""
        side = self.old if in_old else self.new
        return side[_number_at(side, offset)] if side else Sentence("")

    def surviving_neighbours(self, number: int) -> tuple[int | None, int | None]:
        """Returns the nearest old sentences, before and after this one, that have a counterpart."""
        before, after = bisect_left(self._surviving, number), bisect_right(self._surviving, number)
        earlier = self._surviving[before - 1] if before else None
        later = self._surviving[after] if after < len(self._surviving) else None
        return earlier, later

    @cached_property
    def _surviving(self) -> list[int]:
        return sorted(number for number, link in self.of_old.items() if link.new)

    @cached_property
    def _recast(self) -> tuple[set[int], set[int]]:
        """Returns the old blocks and the new whose sentences were regrouped, reordered or dealt out to
        others.
        """
        pairs = [(old, new) for link in self.links for old in link.old for new in link.new]
        old_blocks = _disordered(pairs, self.old, self.new)
        new_blocks = _disordered([(new, old) for old, new in pairs], self.new, self.old)
        blocks = [(self.old[old].block, self.new[new].block) for old, new in pairs]
        spoiled = [(old, new) for old, new in blocks if old in old_blocks or new in new_blocks]
        return {old for old, _ in spoiled}, {new for _, new in spoiled}


def _disordered(pairs: list[tuple[int, int]], own: Sequence[Sentence], other: Sequence[Sentence]) -> set[int]:
    """Returns the blocks in which a sentence has two partners, or the partners are out of order or apart."""
    found = set()
    for (first, its), (second, next_one) in pairwise(sorted(pairs)):
        if own[first].block != own[second].block:
            continue
        if first == second or next_one <= its or other[its].block != other[next_one].block:
            found.add(own[first].block)
    return found


def _lies_outside(partners: Sequence[int], headings: Sequence[int]) -> bool:
    """Tells whether a heading has counterparts, none of which is among these headings."""
    return bool(partners) and set(partners).isdisjoint(headings)


def _first(*choices: Sequence[str]) -> str:
    """Returns the first title of the first list that has any, or nothing."""
    return next((titles[0] for titles in choices if titles), "")


def _stated(group: list[Sentence]) -> str:
    """Joins a group of sentences into plain prose.

    A header is left out before rows, which name their columns. An item ends as a sentence does.
    """
    said = [one.statement for one in group if not (one.is_header and group[-1].header)]
    return " ".join([*(text + "." if text[-1:].isalnum() else text for text in said[:-1]), *said[-1:]])


def _number_at(side: Sequence[Sentence], offset: int) -> int:
    """Returns the index of the last sentence that starts at or before the offset, or else 0."""
    following = bisect_right(side, offset, key=lambda sentence: sentence.span[0])
    return max(following - 1, 0)
