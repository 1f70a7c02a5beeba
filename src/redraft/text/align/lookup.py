"""Indexes passages by the terms that they hold."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable

# A term is looked up in only so many passages, the nearest, which keeps the time linear.
_NEAREST = 8
_CANDIDATES = 4


class Lookup:
    def __init__(self, passages: Iterable[Collection[str]]) -> None:
        """Each passage is given by its terms, and is known by its number."""
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number, terms in enumerate(passages):
            for term in terms:
                self._holders[term].append(number)

    def near(self, terms: Collection[str], place: int = 0) -> list[int]:
        """Returns the few passages that share most with these terms, best first. A rare term
        counts for more.
        """
        shared: dict[int, float] = defaultdict(float)
        for term in sorted(terms):
            holders = self._holders.get(term, [])
            first = bisect_left(holders, place) - _NEAREST // 2
            first = max(0, min(first, len(holders) - _NEAREST))
            for number in holders[first : first + _NEAREST]:
                shared[number] += 1 + 1 / len(holders)
        return sorted(shared, key=lambda number: (-shared[number], abs(number - place), number))[:_CANDIDATES]
