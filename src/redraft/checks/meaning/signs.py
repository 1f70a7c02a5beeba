"""What was gained or lost, between a sentence and its new wording, that may change what it claims."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from rapidfuzz.distance import OSA, Indel

from redraft.checks.meaning import english
from redraft.checks.meaning.english import Family, Kind
from redraft.checks.sentences.wording import Wording

# Markers are compared each with each, so a "sentence" with more of them than this is no sentence.
_MOST_MARKERS = 60
_POINTS_BACK = ("it", "this", "that", "so")
_NEGATION = next(family for family in english.FAMILIES if family.kind == "negation")


class Sign(NamedTuple):
    kind: Kind
    lost: str
    gained: str
    vague: bool = False
    """It is a matter of hedging."""
    with_its_clause: bool = False
    """All that it governs went or came with it."""


class Marker(NamedTuple):
    family: Family
    words: str
    at: int
    governs: frozenset[str]
    clause: frozenset[str]
    """The terms that stand in its clause and in no other."""


class _Side:
    def __init__(self, wording: Wording, other: Wording) -> None:
        self.wording, self.other = wording, other
        self._line = _pattern(english.IDIOMS).sub(lambda found: "_" * len(found[0]), " ".join(wording.words))
        starts = accumulate((len(word) + 1 for word in wording.words), initial=0)
        self._places = {start: at for at, start in enumerate(starts)}
        found = list({marker.at: marker for marker in (*self._prefixed(), *self._of_families())}.values())
        found += [marker for family in english.SCALES for marker in self.find(family, family.firm)]
        self.markers = found[: 2 * _MOST_MARKERS]

    def find(self, family: Family, words: str) -> list[Marker]:
        found = islice(_pattern(words).finditer(self._line), _MOST_MARKERS)
        return [self._marker(family, match[0], self._places[match.start()]) for match in found]

    def _of_families(self) -> Iterator[Marker]:
        negated = -9
        firm = _pattern("|".join(f"({family.firm})" for family in english.FAMILIES))
        for found in islice(firm.finditer(self._line), _MOST_MARKERS):
            family, at = english.FAMILIES[(found.lastindex or 1) - 1], self._places[found.start()]
            if family is _NEGATION:
                # "No, we do not" and "do not have no" deny once.
                echoes = at - negated <= 2 and found[0] not in ("not", "without", "unable")
                negated = at
                if echoes or (found[0] == "no" and self.wording.words[at + 1 : at + 2] == [","]):
                    continue
            yield self._marker(family, found[0], at)

    def _prefixed(self) -> Iterator[Marker]:
        """ "Unsafe" is a negation where the other version has "safe"."""
        others = set(self.other.words)
        for at, word in enumerate(self.wording.words):
            found = re.fullmatch(english.NEGATING_PREFIX, word)
            if found and found[1] in others and word not in others and found[1] not in self.wording.words:
                yield self._marker(_NEGATION, word, at)

    def _marker(self, family: Family, words: str, at: int) -> Marker:
        terms_in, clause = self.wording.terms_in, self.wording.clauses[at + words.count(" ")]
        following = terms_in(range(at + 1 + words.count(" "), clause.stop))
        elsewhere = terms_in(range(clause.start)) | terms_in(range(clause.stop, len(self.wording.words)))
        return Marker(family, words, at, following or terms_in(clause), terms_in(clause) - elsewhere)


def signs(old: Wording, new: Wording) -> list[Sign]:
    before, after = _Side(old, new), _Side(new, old)
    lost, gained = _unmatched(before, after)
    lost, gained = _but_for_double_negations(lost, old, new), _but_for_double_negations(gained, new, old)
    found = []
    for marker in [marker for marker in lost if marker.family.scale]:
        if other := next((other for other in gained if _replaces(marker, other, old, new)), None):
            lost.remove(marker)
            gained.remove(other)
            # "Not high" for "low" turns twice, as does "do not take more than" for "take at most".
            turned = [
                (side, near)
                for side, own in ((lost, marker), (gained, other))
                for near in side
                if marker.family.kind in ("opposite", "bound")
                and not (marker.family.vague or other.family.vague)
                and near.family is _NEGATION
                and abs(near.at - own.at) <= 4
            ]
            if len(turned) == 1:
                turned[0][0].remove(turned[0][1])
            elif marker.family.kind == "hedge":
                found.append(
                    Sign("hedge", marker.words * marker.family.vague, other.words * other.family.vague, True)
                )
            else:
                found.append(Sign(marker.family.kind, marker.words, other.words))
    alone = [
        *(
            Sign(m.family.kind, m.words, "", m.family.vague, _went_whole(m, old, new))
            for m in _not_made_up_for(lost, "lost", before, after)
        ),
        *(
            Sign(m.family.kind, "", m.words, m.family.vague, _went_whole(m, new, old))
            for m in _not_made_up_for(gained, "gained", after, before)
        ),
    ]
    return found + alone


def qualifies(sentence: Wording) -> bool:
    """Whether it denies, limits or demands something."""
    markers = _Side(sentence, sentence).markers
    return any(marker.family.kind in ("negation", "bound", "condition") for marker in markers) or (
        "must" in sentence.words
    )


def _unmatched(before: _Side, after: _Side) -> tuple[list[Marker], list[Marker]]:
    lost, gained = list(before.markers), list(after.markers)
    pairs = [
        (-len(old.governs & new.governs), first, second)
        for first, old in enumerate(lost)
        for second, new in enumerate(gained)
        if old.family is new.family
        and not _apart(old, new, before.wording, after.wording)
        and (old.family.kind != "opposite" or _in_one_place(old, new, before.wording, after.wording))
    ]
    for _, first, second in sorted(pairs):
        if before.markers[first] in lost and after.markers[second] in gained:
            lost.remove(before.markers[first])
            gained.remove(after.markers[second])
    return lost, gained


def _but_for_double_negations(markers: list[Marker], side: Wording, other: Wording) -> list[Marker]:
    """ "Cannot grow without light" denies nothing that "needs light" does not."""
    for first, second in pairwise(marker for marker in markers if marker.family is _NEGATION):
        is_double = second.words == "without" and first.at in side.clauses[second.at]
        if is_double and second.governs & other.terms:
            return [marker for marker in markers if marker not in (first, second)]
    return markers


def _apart(one: Marker, other: Marker, ones: Wording, others: Wording) -> bool:
    """Whether they stand in different clauses, both of which are in both versions."""
    shared = ones.terms & others.terms
    mine, theirs = one.clause & shared, other.clause & shared
    return bool(mine and theirs) and len(mine & theirs) < min(len(mine), len(theirs)) / 2


def _replaces(marker: Marker, other: Marker, old: Wording, new: Wording) -> bool:
    on_one_scale = marker.family.scale and marker.family.scale == other.family.scale
    if not on_one_scale or marker.family is other.family or _apart(marker, other, old, new):
        return False
    # A word on a scale is an everyday word, so the other must stand in its very place.
    return bool(marker.family.alone) or _in_one_place(marker, other, old, new)


def _in_one_place(marker: Marker, counterpart: Marker, old: Wording, new: Wording) -> bool:
    # "Before the meeting" may stand at either end of its sentence.
    if marker.family.scale == "order" and marker.governs & counterpart.governs:
        return True
    at, other = marker.at, counterpart.at
    return other in _gap(at, old, new)[1] or any(
        old.words[at + way : at + way + 1] == new.words[other + way : other + way + 1] != []
        for way in (-1, 1)
    )


def _not_made_up_for(markers: Sequence[Marker], way: str, side: _Side, other: _Side) -> Iterator[Marker]:
    used: set[int] = set()
    for marker in markers:
        family = marker.family
        if way not in family.alone or _is_respelled(marker, side.wording, other.wording):
            continue
        if family is not _NEGATION and _stands_unmarked(marker, side, other):
            continue
        # Two hedges on one claim say no more than one does.
        stand_ins = [m for m in other.markers if m.family is family and family.kind != "negation"]
        if family.kind == "condition":
            stand_ins = [m for m in stand_ins if m.governs & marker.governs]
        known = Counter(m.words for m in side.find(family, family.weak))
        weak = other.find(family, family.weak)
        counts = Counter(m.words for m in weak)
        stand_ins += [
            m
            for m in weak
            if counts[m.words] > known[m.words]
            and m.at not in used
            and _can_stand_in(m, marker, side.wording, other.wording)
        ]
        stand_ins = [m for m in stand_ins if not _apart(marker, m, side.wording, other.wording)]
        if not stand_ins:
            yield marker
        elif family.kind == "negation":
            used.add(stand_ins[0].at)


def _stands_unmarked(marker: Marker, side: _Side, other: _Side) -> bool:
    """Whether the word is still in its place, and only its neighbours make it read otherwise."""
    marked = {found.at for found in other.markers if found.family.alone}
    place = _gap(marker.at, side.wording, other.wording)[1]
    return any(other.wording.words[at] == marker.words and at not in marked for at in place)


def _can_stand_in(weak: Marker, marker: Marker, side: Wording, other: Wording) -> bool:
    if marker.family.kind == "condition":
        # What the condition was must still be said.
        return not {term[:5] for term in marker.governs}.isdisjoint(term[:5] for term in other.terms)
    if weak.words in ("unless", "nor", "only", "yet", "?") or weak.family.kind == "hedge":
        return True
    return weak.at in _gap(marker.at, side, other)[1] or (
        weak.words != "or" and not marker.governs <= other.terms
    )


def _is_respelled(marker: Marker, side: Wording, other: Wording) -> bool:
    """Whether the other version has this word with a typo: "nto" is one, and "now" is not."""
    near = [
        word
        for word in (other.words[at] for at in _gap(marker.at, side, other)[1])
        if word.isalpha() and 0 < OSA.distance(word, marker.words) <= 1 + (len(word) > 6)
    ]
    if not near:
        return False
    from simplemma import is_known

    return not all(is_known(word, "en") for word in near)


def _went_whole(marker: Marker, side: Wording, other: Wording) -> bool:
    gap, in_its_place = _gap(marker.at, side, other)
    clause = side.clauses[marker.at]
    own = marker.governs & marker.clause
    # "But we cannot guarantee it" and "in some people" are about what remains.
    leans = side.words[clause.stop - 1] in _POINTS_BACK or (
        marker.family.kind == "quantifier" and side.words[marker.at - 1] in ("in", "for")
    )
    if leans or not own or len(own & other.terms) > len(own) / 4:
        return False
    if len(other.terms_in(in_its_place) - side.terms) > len(side.terms_in(gap) - {side.stems[marker.at]}) / 2:
        return False
    if marker.family.kind != "condition" or marker.words == "only":
        return True
    # A condition goes harmlessly only with the clause that hangs on it.
    if side.words[marker.at - 1 : marker.at] in (["and"], [";"]) and clause.stop >= gap.stop:
        return True
    beside = [side.clauses[at] for at in (clause.start - 1, clause.stop) if at in gap]
    return any(side.terms_in(near) and side.terms_in(near).isdisjoint(other.terms) for near in beside)


def _gap(at: int, side: Wording, other: Wording) -> tuple[range, range]:
    """The words between the nearest shared terms on either side of a place, in both versions."""
    shared = _shared(side, other)
    before, after = shared[bisect_left(shared, (at, 0)) - 1], shared[bisect_left(shared, (at + 1, 0))]
    return range(before[0] + 1, after[0]), range(before[1] + 1, after[1])


@lru_cache(maxsize=2)
def _shared(side: Wording, other: Wording) -> list[tuple[int, int]]:
    """The places of the terms that both have in the same order, between those of the two ends."""
    # Words without content get a different blank on each side, so that they never match.
    blocks = Indel.editops([stem or " " for stem in side.stems], other.stems).as_matching_blocks()
    places = [(block.a + n, block.b + n) for block in blocks for n in range(block.size)]
    return [(-1, -1), *places, (len(side.words), len(other.words))]


@cache
def _pattern(words: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\S)(?:{words})(?!\S)")
