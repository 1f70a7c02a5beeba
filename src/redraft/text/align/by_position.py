"""Pairs passages with no words in common by their place, kind and length. This is the last step
of aligning.
"""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from redraft.text.align.links import Link
from redraft.text.align.passage import Passage

_MOST_JOINED = 6
# With so many times the passages on one side, a stretch was cut or written, and not reworded.
_LOPSIDED = 4
# How far from the diagonal a partner is looked for, which keeps a long translation linear.
_REACH = 12
# The cost of taking so many passages from each side in one step, as in Gale and Church's method.
_ONE_TO_ONE = {(1, 1): 0.0, (1, 0): 2.0, (0, 1): 2.0}
_JOINING = {**_ONE_TO_ONE, (2, 1): 1.0, (1, 2): 1.0}
_ACROSS_PARAGRAPHS = 1.0


class _Step(NamedTuple):
    """This step links so many old passages with so many new ones."""

    total_cost: float
    old: int
    new: int


def by_place(
    old: Sequence[Passage], new: Sequence[Passage], links: Sequence[Link], *, joins: bool
) -> Iterator[Link]:
    """Yields a link for each passage that is in none yet."""
    became = {number: link.new for link in links for number in link.old}
    came = _runs(len(new), {number for link in links for number in link.new})
    follows = {run.start - 1: run for run in came}
    precedes = {run.stop: run for run in came}
    taken: set[range] = set()
    for run in _runs(len(old), became):
        before = became[run.start - 1][-1] if run.start else -1
        after = became[run.stop][0] if run.stop < len(old) else len(new)
        beside = [
            other for other in (follows.get(before), precedes.get(after)) if other and other not in taken
        ]
        if beside:
            taken.add(beside[0])
            yield from _Gap(old, new, joins=joins).links(run, beside[0])
        else:
            yield from _unpaired(run, ())
    for run in came:
        if run not in taken:
            yield from _unpaired((), run)


class _Gap:
    """Pairs what is left on both sides between the same two links."""

    def __init__(self, old: Sequence[Passage], new: Sequence[Passage], *, joins: bool) -> None:
        self._old, self._new, self._joins = old, new, joins

    def links(self, went: range, came: range) -> Iterator[Link]:
        """Yields links for two stretches of unpaired passages, by the simplest rule that fits them."""
        old_blocks, new_blocks = _blocks(self._old, went), _blocks(self._new, came)
        old_kinds = [self._old[block.start].kind for block in old_blocks]
        new_kinds = [self._new[block.start].kind for block in new_blocks]
        fewer, more = sorted((len(went), len(came)))
        if old_kinds == new_kinds and len(old_blocks) > 1:
            for old_block, new_block in zip(old_blocks, new_blocks, strict=True):
                yield from self.links(old_block, new_block)
        elif fewer == more and all(map(self._can_pair, went, came)):
            yield from (Link((old,), (new,), loose=True) for old, new in zip(went, came, strict=True))
        elif self._joins and more <= _MOST_JOINED and "heading" not in old_kinds + new_kinds:
            yield Link(tuple(went), tuple(came), loose=True)
        elif more > max(_LOPSIDED * fewer, _MOST_JOINED):
            yield from _unpaired(went, came)
        else:
            yield from self._by_length(went, came)

    def _by_length(self, went: range, came: range) -> Iterator[Link]:
        """Yields the links that best match two stretches by their lengths, from the last to the first."""
        steps = self._cheapest_steps(went, came)
        old_end, new_end = len(went), len(came)
        while old_end or new_end:
            step = steps[old_end, new_end]
            old, new = went[old_end - step.old : old_end], came[new_end - step.new : new_end]
            yield Link(tuple(old), tuple(new), loose=bool(old and new))
            old_end -= step.old
            new_end -= step.new

    def _cheapest_steps(self, went: range, came: range) -> dict[tuple[int, int], _Step]:
        """Finds the last step of the cheapest way to use up so many old and new passages, for each count."""
        ratio = _length(self._new, came) / _length(self._old, went)
        moves = _JOINING if self._joins else _ONE_TO_ONE
        best = {(0, 0): _Step(0.0, 0, 0)}
        for old_end in range(len(went) + 1):
            middle = old_end * len(came) // len(went)
            for new_end in range(max(0, middle - _REACH), min(len(came), middle + _REACH) + 1):
                ways = []
                for (old, new), cost in moves.items():
                    if earlier := best.get((old_end - old, new_end - new)):
                        mismatch = self._cost(
                            went[old_end - old : old_end], came[new_end - new : new_end], ratio
                        )
                        ways.append(_Step(earlier.total_cost + cost + mismatch, old, new))
                if ways:
                    best[old_end, new_end] = min(ways)
        return best

    def _cost(self, went: range, came: range, ratio: float) -> float:
        """Returns the cost of linking these passages, where `ratio` is how much longer the new text runs."""
        if not (went and came):
            return 0.0
        if not all(self._can_pair(old, new) for old in went for new in came):
            return math.inf
        if self._old[went[0]].is_heading and len(went) != len(came):
            return math.inf
        cost = 2 * abs(math.log(ratio * _length(self._old, went) / _length(self._new, came)))
        if _opens_block(self._old, went.start) != _opens_block(self._new, came.start):
            cost += _ACROSS_PARAGRAPHS
        if _opens_block(self._old, went.stop) != _opens_block(self._new, came.stop):
            cost += _ACROSS_PARAGRAPHS
        return cost

    def _can_pair(self, old: int, new: int) -> bool:
        """Tells whether an old passage and a new one are of kinds that may pair by their place alone."""
        if self._joins:
            return self._old[old].is_heading == self._new[new].is_heading
        return self._old[old].kind == self._new[new].kind


def _unpaired(went: Sequence[int], came: Sequence[int]) -> list[Link]:
    return [*(Link((old,), ()) for old in went), *(Link((), (new,)) for new in came)]


def _length(passages: Sequence[Passage], numbers: range) -> int:
    """Returns the length of these passages, with ten more for each so that short ones never
    differ by much.
    """
    return sum(len(passages[number].text) + 10 for number in numbers)


def _opens_block(passages: Sequence[Passage], number: int) -> bool:
    """Tells whether a passage is the first of its block, or the number lies at an end of the text."""
    return number in (0, len(passages)) or passages[number - 1].block != passages[number].block


def _blocks(passages: Sequence[Passage], numbers: range) -> list[range]:
    """Splits a stretch of passages at the edges of their blocks."""
    groups = (list(group) for _, group in groupby(numbers, key=lambda number: passages[number].block))
    return [range(group[0], group[-1] + 1) for group in groups]


def _runs(count: int, linked: Collection[int]) -> list[range]:
    """Returns the stretches of numbers that are in no link."""
    groups = (list(group) for is_in, group in groupby(range(count), key=linked.__contains__) if not is_in)
    return [range(group[0], group[-1] + 1) for group in groups]
