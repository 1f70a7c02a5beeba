"""Grows pairs into groups, where sentences were merged, split or listed. This is the second
step of aligning.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from redraft.text.align.links import Link
from redraft.text.align.lookup import Lookup
from redraft.text.align.passage import Passage
from redraft.text.align.similarity import weight

_MOST_SENTENCES = 6
# One sentence can become a long list.
_MOST_ENTRIES = 30
_ENTRIES = ("item", "row")
# A sentence joins a group whose other side holds this share of the terms that it would bring.
_EXPLAINED = 1 / 4
# So many terms that pass from a sentence to its neighbour are a clause, and no coincidence.
_CLAUSE = 3


@dataclass(eq=False)
class _Group:
    old: list[int]
    new: list[int]


def grouped(old: Sequence[Passage], new: Sequence[Passage], was: dict[int, int]) -> list[Link]:
    """Returns a link for each pair of passages, with the unpaired ones that belong to it.

    `was` gives the old partner of each new passage that has one.
    """
    groups = _Groups(old, new, was)
    groups.join_the_merged()
    groups.join_the_split()
    groups.join_the_openers()
    groups.join_the_redivided()
    return [Link(tuple(group.old), tuple(group.new)) for group in dict.fromkeys(groups.of_old.values())]


class _Groups:
    def __init__(self, old: Sequence[Passage], new: Sequence[Passage], was: dict[int, int]) -> None:
        self._old, self._new = old, new
        self.of_new = {number: _Group([other], [number]) for number, other in was.items()}
        self.of_old = {group.old[0]: group for group in self.of_new.values()}

    def join_the_merged(self) -> None:
        """Adds each unpaired old sentence to the group, anywhere, whose new side has gained its terms."""
        changed = {number for number, group in self.of_new.items() if self._is_changed(group)}
        lookup = Lookup(one.roots if number in changed else () for number, one in enumerate(self._new))
        place = 0
        for number, passage in enumerate(self._old):
            if number in self.of_old:
                place = self.of_old[number].new[0]
                continue
            for other in lookup.near(passage.roots, place):
                group = self.of_new[other]
                before, after = self._sides(group)
                if _belongs(passage, own_side=before, other_side=after):
                    group.old = sorted([*group.old, number])
                    self.of_old[number] = group
                    break

    def join_the_split(self) -> None:
        """Adds each unpaired new sentence to the group beside it, if that group's old side had its terms."""
        for step in (1, -1):
            for number in range(len(self._new))[::step]:
                group = self.of_new.get(number - step)
                if group is None or number in self.of_new:
                    continue
                before, after = self._sides(group)
                if _belongs(self._new[number], own_side=after, other_side=before):
                    group.new = sorted([*group.new, number])
                    self.of_new[number] = group

    def join_the_openers(self) -> None:
        """Adds its header or lead-in to a list or table that was made of sentences, or the reverse."""
        for group in dict.fromkeys(self.of_new.values()):
            before, after = self._sides(group)
            if before[0].kind == after[0].kind:
                continue
            for numbers, passages, linked in (
                (group.old, self._old, self.of_old),
                (group.new, self._new, self.of_new),
            ):
                while numbers[0] - 1 not in linked and _is_opened(passages, numbers[0]):
                    numbers.insert(0, numbers[0] - 1)
                    linked[numbers[0]] = group

    def join_the_redivided(self) -> None:
        """Merges two groups in a row if a clause has passed from one to the other."""
        for number in range(1, len(self._new)):
            first, second = self.of_new.get(number - 1), self.of_new.get(number)
            if first is None or second is None or first.old[-1] + 1 != second.old[0]:
                continue
            if len(first.old + second.old) > _MOST_SENTENCES or not self._pass_a_clause(first, second):
                continue
            first.old += second.old
            first.new += second.new
            self.of_old.update(dict.fromkeys(second.old, first))
            self.of_new.update(dict.fromkeys(second.new, first))

    def _pass_a_clause(self, first: _Group, second: _Group) -> bool:
        """Tells whether a clause's worth of terms has passed from one group to the other, in one direction.

        Terms that pass both ways have changed places, which a reader must see in each sentence.
        """
        if not (self._is_changed(first) and self._is_changed(second)):
            return False
        sides = [*self._sides(first), *self._sides(second)]
        if any(passage.is_heading for side in sides for passage in side):
            return False
        first_old, first_new, second_old, second_new = map(_roots, sides)
        forward = weight((first_old - first_new) & (second_new - second_old))
        backward = weight((second_old - second_new) & (first_new - first_old))
        return max(forward, backward) >= _CLAUSE and min(forward, backward) < 1

    def _sides(self, group: _Group) -> tuple[list[Passage], list[Passage]]:
        return [self._old[number] for number in group.old], [self._new[number] for number in group.new]

    def _is_changed(self, group: _Group) -> bool:
        return self._old[group.old[0]].flat != self._new[group.new[0]].flat


def _belongs(passage: Passage, own_side: list[Passage], other_side: list[Passage]) -> bool:
    """Tells whether the other side has enough of the terms that this passage would bring to its own."""
    most = _MOST_ENTRIES if passage.kind in _ENTRIES else _MOST_SENTENCES
    if len(own_side) >= most or any(one.is_heading for one in (passage, *own_side, *other_side)):
        return False
    brought = passage.roots - _roots(own_side)
    explained = weight(brought & _roots(other_side))
    return explained >= max(1, _EXPLAINED * weight(brought))


def _is_opened(passages: Sequence[Passage], number: int) -> bool:
    """Tells whether the passage before this entry is its table's header, or a line that leads into it."""
    if number == 0 or passages[number].kind not in _ENTRIES:
        return False
    before = passages[number - 1]
    if before.block == passages[number].block:
        return before.kind == "row" and (number == 1 or passages[number - 2].block != before.block)
    return before.kind == "text" and before.text.endswith((":", "："))


def _roots(passages: Iterable[Passage]) -> frozenset[str]:
    """Returns the roots of all these passages' terms."""
    return frozenset().union(*(passage.roots for passage in passages))
