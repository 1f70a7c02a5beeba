"""Tells whether a new figure, date or name was only added, or stands where another one stood.

In a restructured text the sentences may not pair, so an entity that is gone from the whole text counts too.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property, lru_cache

from redraft.core.flags import Fact
from redraft.prose.facts.aliases import WEEKDAYS
from redraft.prose.facts.dates import MONTHS
from redraft.prose.facts.entities import Entity, entities_in, entities_only_in
from redraft.prose.facts.numbers import find_numbers, first_amount
from redraft.prose.facts.units import UNITS
from redraft.text.align import Alignment, Sentence, align, terms
from redraft.text.document.spelling import tokens
from redraft.text.document.vocabulary import digits_of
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
        """Returns the entities of the old text that stand nowhere in the new one."""
        if not self._old or self._old == self._new:
            return []
        return entities_only_in(self._old, self._new)

    def fact(self, entity: Entity, detail: str) -> Fact:
        """Returns the flag for an entity of the new text, with the words around it and what it may have
        replaced.
        """
        fact = Fact(kind=entity.kind, written=entity.written, detail=detail, lead=self._lead(entity))
        if entity.kind == "number":
            fact = fact._with(trail=self._new[entity.end : entity.end + _LEAD].partition("\n")[0])
        if not self._old or entity.kind == "quotation":
            return fact
        was, now = self._sentences(entity)
        fact = fact._with(counterpart=was if entity.kind == "number" else "")
        if in_its_sentence := _gone_from(was, now, entity):
            # Sentences that have only their place in common do not show what it replaced.
            is_sure = not self._alignment.link_at(entity.start).loose
            return fact._with(replaces=tuple(in_its_sentence[:_MOST_REPLACED]), was=was if is_sure else "")
        elsewhere = dict.fromkeys(other.written for other in self.gone if self._may_replace(entity, other))
        elsewhere |= dict.fromkeys(self._labels_gone(entity))
        return fact._with(replaces=tuple(elsewhere or self._restated(entity))[:_MOST_REPLACED])

    def _labels_gone(self, entity: Entity) -> list[str]:
        """Returns the labels like "Q4" that are gone. In lower case they are not read as names."""
        label = re.fullmatch(r"([A-Za-z]{1,3})\d+", entity.written)
        if label is None:
            return []
        old, new = (
            re.findall(rf"\b{label[1].lower()}\d+\b", text.lower()) for text in (self._old, self._new)
        )
        return [each for each in old if each not in new]

    def swapped(self, entity: Entity, detail: str) -> Fact:
        """Returns the flag for one of the old text's own entities, which has taken the place of another."""
        was, now = self._sentences(entity)
        replaced = _gone_from(was, now, entity) or [was]
        link = self._alignment.link_at(entity.start)
        # Where sentences were merged, the item may have come along with a sentence of its own.
        is_sure = len(link.old) == len(link.new) == 1 or entity in self.in_other_units
        return self.fact(entity, detail)._with(replaces=tuple(replaced), was=was if is_sure else "")

    @cached_property
    def in_other_units(self) -> list[Entity]:
        """Returns the figures whose digits the old text has, but never with this unit.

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
        """Tells whether an old value and unit that left a sentence were replaced by this value and unit."""
        if old[0] == value:
            return True
        in_old, in_new = self._all_measures
        return old[1] == unit and old not in in_new and (value, unit) not in in_old

    @cached_property
    def _all_measures(self) -> list[set[tuple[Decimal, str]]]:
        """Returns each value with its unit: one set for the old text, and one for the new."""
        return [{measure[:2] for measure in _measures(text)} for text in (self._old, self._new)]

    def is_gone(self, item: Entity) -> bool:
        """Tells whether an entity of the old text stands nowhere in the new one."""
        return any(other.key == item.key for other in self.gone)

    def _restated(self, entity: Entity) -> dict[str, None]:
        """Returns the old figures or dates that a summary line, a subject or a table may be giving again."""
        if entity.kind == "name":
            return self._named_elsewhere(entity)
        if entity.kind == "number" and _is_a_count(entity):
            return {}
        if entity.kind == "date" and entity.written.isalpha():
            return dict.fromkeys(sorted(calendar_words(self._old)))
        words = {term for term in terms(_sentence_at(self._alignment.new, entity)) if term.isalpha()}
        words -= terms(entity.written)
        says_nothing_new = len(words & self._old_terms) >= _RESTATED * len(words)
        return dict.fromkeys(
            other.written
            for other in self._old_entities
            if other.kind == entity.kind and (says_nothing_new or _is_a_near_miss(entity, other))
        )

    def _named_elsewhere(self, entity: Entity) -> dict[str, None]:
        """Returns the names in old sentences that say the same as this entity's sentence, but of another
        name.
        """
        sentence = self._alignment.sentence_at(entity.start)
        words = {term for term in terms(sentence.text) - terms(entity.written) if term.isalpha()}
        is_a_label = self._new.startswith(":", entity.end)
        if not words or is_a_label or sentence.is_heading or sentence.is_header:
            return {}
        return dict.fromkeys(
            other.written
            for other in self._old_entities
            if other.kind == "name"
            and other.written.isupper() == entity.written.isupper()
            and other.written not in sentence.text
            and len(words & self._alignment.sentence_at(other.start, in_old=True).terms) >= len(words) / 2
        )

    @cached_property
    def _old_entities(self) -> list[Entity]:
        """Returns the old text's entities, with those in its code, which a revision may spell
        out in words.
        """
        return entities_in(self._old.replace("`", " "))

    @cached_property
    def _old_terms(self) -> frozenset[str]:
        return terms(self._old)

    def _lead(self, entity: Entity) -> str:
        """Returns the few whole words that stand before an entity on its line."""
        start = max(0, entity.start - _LEAD)
        line = self._new[start : entity.start].rpartition("\n")[2]
        starts_in_a_word = start > 0 and len(line) == _LEAD
        return line.partition(" ")[2] if starts_in_a_word and " " in line else line

    def _sentences(self, entity: Entity) -> tuple[str, str]:
        """Returns the old and the new wording of the sentence that holds an entity."""
        return self._alignment.texts(self._alignment.link_at(entity.start))

    def _may_replace(self, entity: Entity, other: Entity) -> bool:
        """Tells whether a new entity could stand for an old one that is gone from elsewhere in the text."""
        if entity.kind != other.kind:
            # A year or a time of day may be read as a number in one text and as a date in the other.
            kinds = {entity.kind, other.kind}
            return kinds == {"number", "date"} and self._shares_a_term(entity, other)
        if entity.kind == "name":
            return self._shares_a_term(entity, other)
        if entity.kind == "number" and _is_a_count(entity) != _is_a_count(other):
            return self._shares_a_term(entity, other)
        return True

    def _shares_a_term(self, entity: Entity, other: Entity) -> bool:
        """Tells whether a new entity and an old one stand in sentences that are about the same thing."""
        new, old = _sentence_at(self._alignment.new, entity), _sentence_at(self._alignment.old, other)
        return bool(terms(new) & terms(old))

    @cached_property
    def _alignment(self) -> Alignment:
        return align(self._old, self._new)


@lru_cache(maxsize=4)
def entity_diff(old: str, new: str) -> EntityDiff:
    """Returns the comparison of two texts' entities, which is shared by all who ask for it."""
    return EntityDiff(old, new)


def calendar_words(text: str) -> set[str]:
    """Returns the weekdays and months that a text names, in full or as notes abbreviate them."""
    words = {word for word in tokens(text) if len(word) > 2}
    return {name for name in (*WEEKDAYS, *MONTHS) if any(name.startswith(word) for word in words)}


def _gone_from(was: str, now: str, entity: Entity) -> list[str]:
    """Returns the entities like this one that its earlier sentence had, and its new one lacks."""
    kinds = {"name"} if entity.kind == "name" else {"number", "date"}
    gone = [other.written for other in entities_only_in(was, now) if other.kind in kinds]
    if entity.kind == "date":
        gone += sorted(calendar_words(was) - calendar_words(now))
    if entity.kind == "name":
        # A name that opens a sentence is known only by the place in which the new one stands.
        gone += _in_the_place_of(entity.written, was, now)
    return list(dict.fromkeys(gone))


def _in_the_place_of(name: str, was: str, now: str) -> list[str]:
    """Returns the capitalised words that left a sentence from beside the words which the name now has."""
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


def _is_a_near_miss(entity: Entity, other: Entity) -> bool:
    """Tells whether two dates or figures are so alike that one may be a slip for the other."""
    from rapidfuzz.distance import OSA

    if entity.kind == "date":
        return not set(tokens(entity.written)).isdisjoint(tokens(other.written))
    digits, others = digits_of(entity.written), digits_of(other.written)
    return len(others) > 2 and OSA.distance(digits, others) < 2


def _measures(text: str) -> Iterator[tuple[Decimal, str, int, int]]:
    """Yields each figure that has a unit, even one word or a bracket further on, with the span of both."""
    for number in find_numbers(text):
        value, unit = number.amounts[0]
        if number.amounts[0].measure:
            yield value, unit, number.start, number.end
        elif found := _FOLLOWING.match(text, number.end):
            last = 1 if _unit(found[1]) or found[1] in FUNCTION_WORDS or not found[2] else 2
            if _unit(found[last]):
                yield value, _unit(found[last]), number.start, found.end(last)


def _unit(word: str) -> str:
    """Returns the unit that a word of three letters or more names, or nothing."""
    return UNITS.get(word.lower().removesuffix("s"), "") if len(word) > 2 else ""


def _is_a_count(entity: Entity) -> bool:
    """Tells whether an entity is a small number with no unit, such as a text uses to count its steps."""
    amount = first_amount(entity.written)
    return amount is not None and amount.value <= _LARGEST_COUNT and not amount.measure


def _sentence_at(sentences: tuple[Sentence, ...], entity: Entity) -> str:
    """Returns the plain words of the first sentence that ends after the entity starts."""
    return next((each.statement for each in sentences if entity.start < each.span[1]), "")
