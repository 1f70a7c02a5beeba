"""Which sentences of one version became which of another, through merges, splits and moves."""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz

from redraft.checks.sentences.wording import Wording

# A term is looked up in only so many sentences, the nearest, which keeps the time linear.
_NEAREST, _CANDIDATES = 8, 4
_ALIKE, _ALIKE_IN_LETTERS, _MOST_JOINED = 0.3, 70, 6


@dataclass
class Link:
    """Sentences by their numbers. One side is empty for a sentence that went or came."""

    old: list[int]
    new: list[int]
    loose: bool = False
    """They have only their place in common."""


class Lookup:
    """Finds the sentences that share most terms with another."""

    def __init__(self, sentences: Sequence[Wording], among: Sequence[int]) -> None:
        self._holders: dict[str, list[int]] = defaultdict(list)
        for number in among:
            for term in sentences[number].terms:
                self._holders[term].append(number)

    def near(self, sentence: Wording, place: int = 0) -> list[int]:
        shared = Counter[int]()
        for term in sentence.terms:
            holders = self._holders.get(term, [])
            first = max(0, min(bisect_left(holders, place) - _NEAREST // 2, len(holders) - _NEAREST))
            shared.update(holders[first : first + _NEAREST])
        return sorted(shared, key=lambda number: (-shared[number], abs(number - place), number))[:_CANDIDATES]


def align(old: Sequence[Wording], new: Sequence[Wording]) -> list[Link]:
    """Every sentence is in exactly one link. A heading pairs only with a heading."""
    links = _Links(old, new)
    links.pair_the_unchanged()
    links.pair_the_alike()
    links.join_the_rest()
    return [*{id(link): link for link in links.of_old.values()}.values(), *links.by_place()]


class _Links:
    def __init__(self, old: Sequence[Wording], new: Sequence[Wording]) -> None:
        self.old, self.new = old, new
        self.of_old: dict[int, Link] = {}
        self.of_new: dict[int, Link] = {}

    def pair_the_unchanged(self) -> None:
        places: dict[str, deque[int]] = defaultdict(deque)
        for number, sentence in enumerate(self.old):
            places[sentence.text].append(number)
        # A sentence that stands twice, and changed once, is told from its twin by its neighbours.
        counts = Counter(sentence.text for sentence in self.new)
        for number, sentence in enumerate(self.new):
            if len(places[sentence.text]) == counts[sentence.text]:
                self._link(places[sentence.text].popleft(), number)
                counts[sentence.text] -= 1

    def pair_the_alike(self) -> None:
        lookup = Lookup(self.old, [number for number in range(len(self.old)) if number not in self.of_old])
        scored, place = [], -1
        for number, sentence in enumerate(self.new):
            place = self.of_new[number].old[0] if number in self.of_new else place + 1
            if number not in self.of_new:
                others = {*lookup.near(sentence, place), *range(len(self.old))[place : place + 1]}
                scored += [
                    (-_likeness(self.old[other], sentence), abs(other - place), other, number)
                    for other in others
                ]
        for score, _, other, number in sorted(scored):
            if -score >= _ALIKE and other not in self.of_old and number not in self.of_new:
                self._link(other, number)

    def join_the_rest(self) -> None:
        """A sentence joins a link whose other side has gained its terms."""
        changed = [number for number, link in self.of_new.items() if self._is_changed(link)]
        lookup = Lookup(self.new, sorted(changed))
        place = 0
        for number, sentence in enumerate(self.old):
            if number in self.of_old:
                place = self.of_old[number].new[0]
                continue
            for link in (self.of_new[other] for other in lookup.near(sentence, place)):
                if _explains(sentence, [self.new[n] for n in link.new], [self.old[n] for n in link.old]):
                    link.old = sorted([*link.old, number])
                    self.of_old[number] = link
                    break
        # The parts of a split sentence stand together, so that it can be put back in their place.
        for step in (1, -1):
            for number in range(len(self.new))[::step]:
                beside = None if number in self.of_new else self.of_new.get(number - step)
                if beside and _explains(
                    self.new[number], [self.old[n] for n in beside.old], [self.new[n] for n in beside.new]
                ):
                    beside.new = sorted([*beside.new, number])
                    self.of_new[number] = beside

    def by_place(self) -> Iterator[Link]:
        """What is left on both sides next to the same link was reworded wholly. The rest went or came."""
        went, came = _runs(len(self.old), self.of_old), _runs(len(self.new), self.of_new)
        follows = {run[0] - 1: run for run in came}
        precedes = {run[-1] + 1: run for run in came}
        taken: set[int] = set()
        for run in went:
            before = self.of_old[run[0] - 1].new[-1] if run[0] else -1
            after = self.of_old[run[-1] + 1].new[0] if run[-1] + 1 < len(self.old) else len(self.new)
            found = (follows.get(before), precedes.get(after))
            other = next((other for other in found if other and other[0] not in taken), [])
            headings = [self.old[n].is_heading for n in run], [self.new[n].is_heading for n in other]
            if headings[0] == headings[1]:
                yield from (Link([old], [new], loose=True) for old, new in zip(run, other, strict=True))
            elif other and max(len(run), len(other)) <= _MOST_JOINED and not any(map(any, headings)):
                yield Link(run, other, loose=True)
            else:
                yield from (Link([old], []) for old in run)
                continue
            taken.update(other)
        yield from (Link([], [new]) for run in came for new in run if new not in taken)

    def _link(self, old: int, new: int) -> None:
        self.of_old[old] = self.of_new[new] = Link([old], [new])

    def _is_changed(self, link: Link) -> bool:
        return self.old[link.old[0]].text != self.new[link.new[0]].text


def _likeness(old: Wording, new: Wording) -> float:
    if old.text == new.text:
        return 2.0
    if old.is_heading != new.is_heading:
        return 0.0
    shared, sizes = len(old.terms & new.terms), (len(old.terms), len(new.terms))
    # A sentence that was cut hard has few terms, and nearly all of them are shared.
    in_terms = shared and (2 * shared / sum(sizes) + (shared > 1) * shared / min(sizes)) / (1 + (shared > 1))
    # Letters find a sentence that is full of typos, or that has no terms.
    in_letters = fuzz.ratio(old.text[:500], new.text[:500], score_cutoff=_ALIKE_IN_LETTERS) / 100
    return max(in_terms, in_letters / 2) + in_letters / 10


def _explains(sentence: Wording, other_side: list[Wording], own_side: list[Wording]) -> bool:
    if any(part.is_heading for part in (sentence, *other_side, *own_side)):
        return False
    known = frozenset().union(*(part.terms for part in own_side))
    own = sentence.terms - known
    found = own & frozenset().union(*(part.terms for part in other_side))
    return len(own_side) < _MOST_JOINED and bool(found) and len(found) >= len(own) / 4


def _runs(count: int, linked: dict[int, Link]) -> list[list[int]]:
    runs: list[list[int]] = []
    for number in range(count):
        if number not in linked:
            if not runs or runs[-1][-1] != number - 1:
                runs.append([])
            runs[-1].append(number)
    return runs
