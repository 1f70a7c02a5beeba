"""Whether a new figure, date or name was only added, or stands where another one stood.

In a restructured text the sentences may not pair, so an item that is gone from the whole text counts too.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache

from redraft.core.flags import Fact
from redraft.prose.facts.aliases import WEEKDAYS
from redraft.prose.facts.dates import MONTHS
from redraft.prose.facts.entities import Entity, each_unsupported
from redraft.prose.facts.index import Index
from redraft.prose.facts.numbers import COUNTED, find_numbers
from redraft.prose.facts.units import UNITS
from redraft.text.align import Alignment, Link, Sentence, align, terms
from redraft.text.document.spelling import tokens
from redraft.text.document.words import FUNCTION_WORDS

_FOLLOWING = re.compile(r"(?:\)| \(\d+\))? ([^\W\d]+)(?: ([^\W\d]+))?")
_LEAD = 40
_LARGEST_COUNT = 12
_MOST_REPLACED = 8
# A sentence only says again what the old text says if this share of its words is from there.
_RESTATED = 0.6


class EntityDiff:
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new

    @cached_property
    def gone(self) -> list[Entity]:
        """The items of the old text that stand nowhere in the new one."""
        if not self._old or self._old == self._new:
            return []
        return each_unsupported(self._old, Index([self._new]), rounding=False)

    def fact(self, claim: Entity, detail: str) -> Fact:
        fact = Fact(kind=claim.kind, written=claim.written, detail=detail, lead=self._lead(claim))
        if claim.kind == "number":
            end = claim.start + len(claim.written)
            fact = fact._with(trail=self._new[end : end + _LEAD].partition("\n")[0])
        if not self._old or claim.kind == "quotation":
            return fact
        was, now = self._sentences(claim)
        fact = fact._with(counterpart=was if claim.kind == "number" else "")
        if in_its_sentence := _gone_from(was, now, claim):
            # Sentences that have only their place in common do not show what it replaced.
            is_sure = not self._link(claim).loose
            return fact._with(replaces=tuple(in_its_sentence[:_MOST_REPLACED]), was=was if is_sure else "")
        elsewhere = dict.fromkeys(other.written for other in self.gone if self._may_replace(claim, other))
        elsewhere |= dict.fromkeys(self._labels_gone(claim))
        return fact._with(replaces=tuple(elsewhere or self._restated(claim))[:_MOST_REPLACED])

    def _labels_gone(self, claim: Entity) -> list[str]:
        """Returns the labels like "Q4" that are gone. In lower case they are not read as names."""
        label = re.fullmatch(r"([A-Za-z]{1,3})\d+", claim.written)
        if label is None:
            return []
        old, new = (
            re.findall(rf"\b{label[1].lower()}\d+\b", text.lower()) for text in (self._old, self._new)
        )
        return [each for each in old if each not in new]

    def swapped(self, claim: Entity, detail: str) -> Fact:
        """Returns the flag for one of the old text's own items, which has taken the place of another."""
        was, now = self._sentences(claim)
        replaced = _gone_from(was, now, claim) or [was]
        link = self._link(claim)
        # Where sentences were merged, the item may have come along with a sentence of its own.
        is_sure = len(link.old) == len(link.new) == 1 or claim in self.in_other_units
        return self.fact(claim, detail)._with(replaces=tuple(replaced), was=was if is_sure else "")

    @cached_property
    def in_other_units(self) -> list[Entity]:
        """The figures whose digits the old text has, but never with this unit.

        Either the unit changed, as in "30 working weeks", or a figure with that unit is gone.
        """
        found = []
        for link in self._alignment.changed:
            was, now = self._alignment.texts(link)
            before, after = ({measure[:2] for measure in _measures(text)} for text in (was, now))
            lost = before - after
            for sentence in (self._alignment.new[number] for number in link.new if lost):
                found += [
                    Entity(sentence.span[0] + start, "number", sentence.text[start:end])
                    for value, unit, start, end in _measures(sentence.text)
                    if (value, unit) not in before and any(self._gave_way(old, value, unit) for old in lost)
                ]
        return found

    def _gave_way(self, old: tuple[Decimal, str], value: Decimal, unit: str) -> bool:
        if old[0] == value:
            return True
        in_old, in_new = self._all_measures
        return old[1] == unit and old not in in_new and (value, unit) not in in_old

    @cached_property
    def _all_measures(self) -> list[set[tuple[Decimal, str]]]:
        return [{measure[:2] for measure in _measures(text)} for text in (self._old, self._new)]

    def is_gone(self, item: Entity) -> bool:
        return any(other.key == item.key for other in self.gone)

    def _restated(self, claim: Entity) -> dict[str, None]:
        """Returns the old figures or dates that a summary line, a subject or a table may be giving again."""
        if claim.kind == "name":
            return self._named_elsewhere(claim)
        if claim.kind == "number" and _is_a_count(claim):
            return {}
        if claim.kind == "date" and claim.written.isalpha():
            return dict.fromkeys(sorted(calendar_words(self._old)))
        words = {term for term in terms(_sentence_at(self._alignment.new, claim)) if term.isalpha()}
        words -= terms(claim.written)
        says_nothing_new = len(words & self._old_terms) >= _RESTATED * len(words)
        return dict.fromkeys(
            other.written
            for other in self._old_items
            if other.kind == claim.kind and (says_nothing_new or _is_a_near_miss(claim, other))
        )

    def _named_elsewhere(self, claim: Entity) -> dict[str, None]:
        """Returns the names of old sentences that say the same as this one, but of another name."""
        sentence = self._alignment.sentence_at(claim.start)
        words = {term for term in terms(sentence.text) - terms(claim.written) if term.isalpha()}
        is_a_label = self._new.startswith(":", claim.start + len(claim.written))
        if not words or is_a_label or sentence.is_heading or sentence.is_header:
            return {}
        return dict.fromkeys(
            other.written
            for other in self._old_items
            if other.kind == "name"
            and other.written.isupper() == claim.written.isupper()
            and other.written not in sentence.text
            and len(words & self._alignment.sentence_at(other.start, in_old=True).terms) >= len(words) / 2
        )

    @cached_property
    def _old_items(self) -> list[Entity]:
        """The items of the old text, with those in its code, which a revision may spell out in words."""
        return each_unsupported(self._old.replace("`", " "), Index([]), rounding=False)

    @cached_property
    def _old_terms(self) -> frozenset[str]:
        return terms(self._old)

    def _lead(self, claim: Entity) -> str:
        start = max(0, claim.start - _LEAD)
        line = self._new[start : claim.start].rpartition("\n")[2]
        starts_in_a_word = start > 0 and len(line) == _LEAD
        return line.partition(" ")[2] if starts_in_a_word and " " in line else line

    def _sentences(self, claim: Entity) -> tuple[str, str]:
        return self._alignment.texts(self._link(claim))

    def _link(self, claim: Entity) -> Link:
        held = self._alignment.holding([claim], key=lambda each: each.start)
        return held[0][0] if held else Link((), ())

    def _may_replace(self, claim: Entity, other: Entity) -> bool:
        if claim.kind != other.kind:
            # A year or a time of day may be read as a number in one text and as a date in the other.
            kinds = {claim.kind, other.kind}
            return kinds == {"number", "date"} and self._shares_a_term(claim, other)
        if claim.kind == "name":
            return self._shares_a_term(claim, other)
        if claim.kind == "number" and _is_a_count(claim) != _is_a_count(other):
            return self._shares_a_term(claim, other)
        return True

    def _shares_a_term(self, claim: Entity, other: Entity) -> bool:
        """Whether the two stand in sentences that are about the same thing."""
        new, old = _sentence_at(self._alignment.new, claim), _sentence_at(self._alignment.old, other)
        return bool(terms(new) & terms(old))

    @cached_property
    def _alignment(self) -> Alignment:
        return align(self._old, self._new)


@lru_cache(maxsize=4)
def entity_diff(old: str, new: str) -> EntityDiff:
    return EntityDiff(old, new)


def calendar_words(text: str) -> set[str]:
    """Returns the weekdays and months that a text names, in full or as notes abbreviate them."""
    words = {word for word in tokens(text) if len(word) > 2}
    return {name for name in (*WEEKDAYS, *MONTHS) if any(name.startswith(word) for word in words)}


def _gone_from(was: str, now: str, claim: Entity) -> list[str]:
    """Returns the items like the claim that its earlier sentence had, and its new one lacks."""
    kinds = {"name"} if claim.kind == "name" else {"number", "date"}
    gone = [
        other.written for other in each_unsupported(was, Index([now]), rounding=False) if other.kind in kinds
    ]
    if claim.kind == "date":
        gone += sorted(calendar_words(was) - calendar_words(now))
    if claim.kind == "name":
        # A name that opens a sentence is known only by the place in which the new one stands.
        gone += _in_the_place_of(claim.written, was, now)
    return list(dict.fromkeys(gone))


def _in_the_place_of(name: str, was: str, now: str) -> list[str]:
    before, _, after = now.partition(name)
    neighbours = {*tokens(before)[-1:], *tokens(after)[:2]}
    kept = set(tokens(now))
    return [
        word[0]
        for word in re.finditer(r"\b[^\W\d_]{2,}", was)
        if word[0][0].isupper()
        and kept.isdisjoint(tokens(word[0]))
        and neighbours & {*tokens(was[: word.start()])[-1:], *tokens(was[word.end() :])[:1]}
    ]


def _is_a_near_miss(claim: Entity, other: Entity) -> bool:
    """Whether the two are so alike that one is a slip for the other."""
    from rapidfuzz.distance import OSA

    if claim.kind == "date":
        return not set(tokens(claim.written)).isdisjoint(tokens(other.written))
    digits, others = (re.sub(r"\D", "", each.written) for each in (claim, other))
    return len(others) > 2 and OSA.distance(digits, others) < 2


def _measures(text: str) -> Iterator[tuple[Decimal, str, int, int]]:
    """Yields each figure that has a unit, even one word or a bracket further on, with the span of both."""
    for number in find_numbers(text):
        value, unit = number.amounts[0]
        if unit and not unit.startswith(COUNTED):
            yield value, unit, number.start, number.end
        elif found := _FOLLOWING.match(text, number.end):
            last = 1 if _unit(found[1]) or found[1] in FUNCTION_WORDS or not found[2] else 2
            if _unit(found[last]):
                yield value, _unit(found[last]), number.start, found.end(last)


def _unit(word: str) -> str:
    return UNITS.get(word.lower().removesuffix("s"), "") if len(word) > 2 else ""


def _is_a_count(claim: Entity) -> bool:
    """Whether it is a small number with no measure, such as a text uses to count its own steps."""
    number = next(find_numbers(claim.written), None)
    if number is None:
        return False
    value, unit = number.amounts[0]
    return value <= _LARGEST_COUNT and (not unit or unit.startswith(COUNTED))


def _sentence_at(sentences: tuple[Sentence, ...], claim: Entity) -> str:
    return next((each.statement for each in sentences if claim.start < each.span[1]), "")
