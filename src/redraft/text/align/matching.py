"""Pairs each passage with the one that is most like it, if there is one. This is the first step
of aligning.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redraft.text.align.lookup import Lookup
from redraft.text.align.passage import Passage
from redraft.text.align.similarity import ALIKE_ANYWHERE, ALIKE_NEARBY, similarity

_NEARBY = 6
# Of two partners that are about as alike, the one in the expected place or section wins.
_IN_PLACE = 0.08


class _Candidate(NamedTuple):
    score: float
    distance: int
    old: int
    new: int


def match(old: Sequence[Passage], new: Sequence[Passage]) -> dict[int, int]:
    """Maps the number of each new passage that has a partner to that of the old one, which is
    used only once.
    """
    matching = _Matching(old, new)
    matching.pair_the_unique()
    matching.pair_their_neighbours()
    matching.pair_the_repeated()
    matching.pair_the_alike(ALIKE_ANYWHERE, reach=len(old))
    matching.pair_the_alike(ALIKE_NEARBY, reach=_NEARBY)
    return matching.was


class _Matching:
    def __init__(self, old: Sequence[Passage], new: Sequence[Passage]) -> None:
        self._old, self._new = old, new
        self.was: dict[int, int] = {}
        self._taken: set[int] = set()

    def pair_the_unique(self) -> None:
        """Pairs what stands once, word for word, in each text."""
        old_counts = Counter(passage.flat for passage in self._old)
        new_counts = Counter(passage.flat for passage in self._new)
        places = {passage.flat: number for number, passage in enumerate(self._old)}
        for number, passage in enumerate(self._new):
            if old_counts[passage.flat] == new_counts[passage.flat] == 1:
                self._pair(places[passage.flat], number)

    def pair_their_neighbours(self) -> None:
        """Tells a repeated passage from its twins by what stands before it, or else after it."""
        for step, edge in ((1, -1), (-1, len(self._old))):
            beside: int | None = edge
            for number in range(len(self._new))[::step]:
                if number not in self.was and beside is not None and self._is_twin(beside + step, number):
                    self._pair(beside + step, number)
                beside = self.was.get(number)

    def pair_the_repeated(self) -> None:
        """Pairs in order the twins of which neither text has more left than the other."""
        places: dict[str, deque[int]] = defaultdict(deque)
        for number, passage in enumerate(self._old):
            if number not in self._taken:
                places[passage.flat].append(number)
        left = [number for number in range(len(self._new)) if number not in self.was]
        counts = Counter(self._new[number].flat for number in left)
        for number in left:
            text = self._new[number].flat
            if len(places[text]) == counts[text]:
                self._pair(places[text].popleft(), number)
                counts[text] -= 1

    def pair_the_alike(self, least: float, reach: int) -> None:
        """Pairs the likeliest first, no further than `reach` from where each is expected."""
        found = self._candidates(least, reach)
        for candidate in sorted(found, key=lambda one: (-one.score, one.distance, one.old, one.new)):
            if candidate.old not in self._taken and candidate.new not in self.was:
                self._pair(candidate.old, candidate.new)

    def _candidates(self, least: float, reach: int) -> Iterator[_Candidate]:
        """Yields each pair of unpaired passages that scores at least `least` and lies within `reach`."""
        if len(self.was) in (len(self._old), len(self._new)):
            return
        lookup = Lookup(() if number in self._taken else one.roots for number, one in enumerate(self._old))
        forward, backward = self._expected(1), self._expected(-1)
        for number, place in forward.items():
            passage = self._new[number]
            others = {*lookup.near(passage.roots, place), place, backward[number]}
            for other in filter(self._is_free, others):
                distance = _distance(other, place, backward[number])
                score = similarity(self._old[other], passage) if distance <= reach else 0.0
                if score < least:
                    continue
                if other in (place, backward[number]):
                    score += _IN_PLACE
                if self._old[other].headings == passage.headings:
                    score += _IN_PLACE
                yield _Candidate(score, abs(other - place), other, number)

    def _expected(self, step: int) -> dict[int, int]:
        """Returns where each unpaired new passage would have stood, counting from the last pair in one
        direction.
        """
        places = {}
        place = -1 if step == 1 else len(self._old)
        for number in range(len(self._new))[::step]:
            place = self.was.get(number, place + step)
            if number not in self.was:
                places[number] = place
        return places

    def _is_free(self, old: int) -> bool:
        return 0 <= old < len(self._old) and old not in self._taken

    def _is_twin(self, old: int, new: int) -> bool:
        """Tells whether an old passage is still unpaired, and has the same text as a new one."""
        return self._is_free(old) and self._old[old].flat == self._new[new].flat

    def _pair(self, old: int, new: int) -> None:
        self.was[new] = old
        self._taken.add(old)


def _distance(number: int, one: int, other: int) -> int:
    """Returns how far a number lies outside the stretch between two others."""
    return max(0, min(one, other) - number, number - max(one, other))
