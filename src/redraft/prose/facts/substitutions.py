"""Finds replaced entities that no look-up in the draft can show, since only their place gives them away.

The new item may stand elsewhere in the draft, or be of a sort that is not read as a claim on its own.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import NamedTuple

from redraft.prose.facts.calendars import CalendarName, calendar_names
from redraft.prose.facts.dates import Day
from redraft.prose.facts.entities import Entity, entities_in, entities_only_in
from redraft.prose.facts.index import Index
from redraft.prose.facts.markup import without_markup
from redraft.prose.facts.names import dictionary_kind
from redraft.prose.facts.numbers import first_amount
from redraft.prose.facts.within_sentence import swaps_within_sentences
from redraft.text.align import Passage, Sentence, align
from redraft.text.document.language import language_of
from redraft.text.document.numerals import CARDINALS
from redraft.text.document.protected import protected_parts
from redraft.text.document.spelling import tokens
from redraft.text.document.words import FUNCTION_WORDS

_SECTION_NUMBER = re.compile(r"(?m)^#+ (\d{1,2}(?:\.\d{1,2})+)")
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W\d_]+")
_FIGURE = re.compile(r"\d+(?:[.,:]\d+)*")
_MOST_COMPARED = 50


class Substitution(NamedTuple):
    entity: Entity
    replaced: str


@lru_cache(maxsize=4)
def substitutions(old: str, new: str) -> tuple[Substitution, ...]:
    """Returns each entity of the new text that has taken another's place, with what it replaced."""
    edit = _Edit(old, new)
    found = (
        *edit.borrowed_figures(),
        *edit.number_words(),
        *edit.opening_names(),
        *edit.months_and_weekdays(),
        *edit.within_sentences(),
        *edit.section_numbers(),
        *edit.figures_in_code(),
    )
    return tuple({each.entity.start: each for each in found}.values())


class _Edit:
    """Each public method finds one sort of substitution between an old text and a new one."""

    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new
        self._alignment = align(old, new)
        self._old_index, self._new_index = Index([old]), Index([new])
        self._language = language_of(old)

    def borrowed_figures(self) -> Iterator[Substitution]:
        """Yields each figure or date that was copied from an unrelated sentence over one that belonged."""
        before = Counter(map(_identity, self._old_entities))
        after = Counter(map(_identity, self._new_entities))
        fewer = [
            entity for entity in self._old_entities if after[_identity(entity)] < before[_identity(entity)]
        ]
        if not fewer:
            return
        homes = defaultdict(list)
        for entity in self._old_entities:
            homes[_identity(entity)].append(entity)
        for entity in self._new_entities:
            identity = _identity(entity)
            if entity.kind not in ("number", "date") or not 0 < before[identity] < after[identity]:
                continue
            sentence = self._new_sentence(entity.start)
            own = (self._old_sentence(home.start) for home in homes[identity][:_MOST_COMPARED])
            if any(_subject(sentence) & _subject(home) for home in own):
                continue
            replaced = (other for other in fewer[:_MOST_COMPARED] if self._fills_place(entity, other))
            if other := next(replaced, None):
                yield Substitution(entity, other.written)

    def _fills_place(self, entity: Entity, other: Entity) -> bool:
        """Tells whether a new entity stands where an old one of its kind and unit stood, which
        is now gone.
        """
        if entity.kind != other.kind or _measure(entity) != _measure(other):
            return False
        now, was = self._new_sentence(entity.start), self._old_sentence(other.start)
        follows_the_same = _word_before(self._new, entity.start) == _word_before(self._old, other.start)
        shared = len(_subject(now) & _subject(was))
        if not (shared > 1 if now.kind == "row" else shared and follows_the_same):
            return False
        group = self._alignment.texts(self._alignment.link_at(entity.start))[1]
        lacked = entities_only_in(was.text, group)
        return any(each.written == other.written for each in lacked)

    def number_words(self) -> Iterator[Substitution]:
        """Yields a number word that is all that changed in its sentence, even where it reads as an idiom."""
        for link in self._alignment.changed:
            was, now = (re.split(r"(\w+)", text) for text in self._alignment.texts(link))
            if len(link.new) != 1 or len(was) != len(now):
                continue
            changed = [at for at in range(len(was)) if was[at].lower() != now[at].lower()]
            if len(changed) == 1 and {was[changed[0]].lower(), now[changed[0]].lower()} <= CARDINALS.keys():
                start = self._alignment.new[link.new[0]].span[0] + len("".join(now[: changed[0]]))
                yield Substitution(Entity(start, "number", now[changed[0]]), was[changed[0]])

    def opening_names(self) -> Iterator[Substitution]:
        """Yields a new word that opens a sentence or a cell, where a name stood that is now gone."""
        gone = [
            word
            for entity in self._old_entities
            if entity.kind == "name"
            for word in _CAPITALISED.finditer(self._old, entity.start, entity.end)
            if not self._new_index.has_phrase(" ".join(tokens(word[0])))
        ]
        if not gone:
            return
        for word in _CAPITALISED.finditer(without_markup(self._new)):
            key = "".join(tokens(word[0]))
            if key in FUNCTION_WORDS or self._old_index.has_stem(key):
                continue
            replaced = (other for other in gone[:_MOST_COMPARED] if self._is_named_instead(word, other))
            if other := next(replaced, None):
                yield Substitution(Entity(word.start(), "name", word[0]), other[0])

    def _is_named_instead(self, word: re.Match[str], name: re.Match[str]) -> bool:
        """Tells whether a new capitalised word stands where a name of the old text stood."""
        from rapidfuzz.distance import OSA

        is_followed_alike = bool(_word_after(word)) and _word_after(word) == _word_after(name)
        if is_followed_alike and len(word[0]) > 3 and OSA.distance(word[0], name[0]) < 2:
            return True
        if self._language != "en" or dictionary_kind("".join(tokens(word[0]))) == "word":
            return False
        counterparts = [self._alignment.old[number] for number in self._alignment.link_at(word.start()).old]
        if self._old_sentence(name.start()) not in counterparts:
            return False
        sentence = self._new_sentence(word.start())
        is_a_cell = sentence.header and word[0] in map(str.strip, sentence.text.split("|"))
        return is_followed_alike or bool(is_a_cell)

    def months_and_weekdays(self) -> Iterator[Substitution]:
        """Yields a month or a weekday, in the text's own language, that has taken the place of another."""
        before = calendar_names(self._old, self._language)
        if not before:
            return
        after = calendar_names(without_markup(self._new), self._language)
        had = Counter(name.meaning for name in before)
        gain = Counter(name.meaning for name in after)
        gain.subtract(had)
        for name in after:
            if gain[name.meaning] <= 0:
                continue
            others = [other for other in before if other.is_month == name.is_month]
            if had[name.meaning]:
                went = self._gone_from_sentence(name)
                others = [other for other in others if other.meaning in went and gain[other.meaning] < 0]
            elif self._is_implied(name) or self._is_read_as_an_entity(name):
                continue
            if others:
                other = min(others, key=lambda each: gain[each.meaning])
                yield Substitution(Entity(name.start, "date", name.written), other.written)

    def _gone_from_sentence(self, name: CalendarName) -> set[tuple[bool, int]]:
        """Returns the months and weekdays that left the sentence which this one has newly entered."""
        was, now = self._alignment.texts(self._alignment.link_at(name.start))
        in_old = {each.meaning for each in calendar_names(was, self._language)}
        in_new = {each.meaning for each in calendar_names(now, self._language)}
        return set() if name.meaning in in_old else in_old - in_new

    def _is_read_as_an_entity(self, name: CalendarName) -> bool:
        """Tells whether the ordinary look-up finds this month or weekday, as it does in English prose."""
        return self._language == "en" and self._new_sentence(name.start).kind != "row"

    def _is_implied(self, name: CalendarName) -> bool:
        """Tells whether the old text has this month or weekday abbreviated, inflected, or in a date in
        figures.
        """
        if name.is_month and self._old_index.has_day(Day(0, name.number, 0)):
            return True
        key = "".join(tokens(name.written))
        return self._old_index.has_stem(key) or any(key[:size] in self._old_index.words for size in (3, 4))

    def within_sentences(self) -> Iterator[Substitution]:
        """Yields a date or a name that stands where another one from the same sentence stood."""
        swaps = swaps_within_sentences(
            self._alignment, self._old_entities, self._new_entities, self._language
        )
        return (Substitution(entity, replaced.written) for entity, replaced in swaps)

    def section_numbers(self) -> Iterator[Substitution]:
        """Yields a section's new number that breaks the order which the draft's numbers were in."""
        before, after = (list(_SECTION_NUMBER.finditer(text)) for text in (self._old, self._new))
        if len(before) != len(after) or not _are_in_order(before) or _are_in_order(after):
            return
        known = {found[1] for found in before}
        for was, now in zip(before, after, strict=True):
            is_doubled = now[1] != was[1] and sum(found[1] == now[1] for found in after) > 1
            if is_doubled or now[1] not in known:
                yield Substitution(Entity(now.start(1), "number", now[1]), was[1])

    def figures_in_code(self) -> Iterator[Substitution]:
        """Yields a figure that changed in a line of code, while the prose still gives the old one.

        Any other change to code is for a reader to allow, since a request to mend it need name no figure.
        """
        before = {_FIGURE.sub("0", line): line for _, line in _lines_of_code(self._old)}
        if not before:
            return
        in_prose = set(_FIGURE.findall(without_markup(self._new)))
        known = in_prose | set(_FIGURE.findall(self._old))
        for start, line in _lines_of_code(self._new):
            earlier = before.get(_FIGURE.sub("0", line), line)
            if earlier in self._new:
                continue
            for was, now in zip(_FIGURE.finditer(earlier), _FIGURE.finditer(line), strict=True):
                if len(was[0]) > 1 and was[0] in in_prose and now[0] not in known:
                    yield Substitution(Entity(start + now.start(), "number", now[0]), was[0])

    @cached_property
    def _old_entities(self) -> list[Entity]:
        return entities_in(self._old)

    @cached_property
    def _new_entities(self) -> list[Entity]:
        return entities_in(self._new)

    def _old_sentence(self, at: int) -> Sentence:
        return self._alignment.sentence_at(at, in_old=True)

    def _new_sentence(self, at: int) -> Sentence:
        return self._alignment.sentence_at(at)


def _identity(entity: Entity) -> object:
    """Returns what two mentions of an entity share: a number's value, or else the words."""
    amount = first_amount(entity.written) if entity.kind == "number" else None
    return amount.value if amount else entity.key


def _measure(entity: Entity) -> str:
    """Returns the unit of a number, or nothing for a count or any other entity."""
    amount = first_amount(entity.written) if entity.kind == "number" else None
    return amount.measure if amount else ""


def _word_after(found: re.Match[str]) -> list[str]:
    """Returns the tokens of the word that follows a match in its text."""
    following = found.string[found.end() : found.end() + 40].split()[:1]
    return tokens("".join(following))


def _subject(sentence: Sentence) -> frozenset[str]:
    """Returns the roots of the words that say what a sentence is about, which its figures and
    dates do not.
    """
    dates = " ".join(name.written for name in calendar_names(sentence.text, "en"))
    roots = Passage(sentence.statement).roots - Passage(dates).roots
    return frozenset(root for root in roots if root.isalpha() and root not in CARDINALS)


def _word_before(text: str, at: int) -> list[str]:
    return tokens(text[max(0, at - 30) : at])[-1:]


def _are_in_order(headings: list[re.Match[str]]) -> bool:
    """Tells whether each numbered heading follows on from the one before it."""
    numbers = [tuple(map(int, found[1].split("."))) for found in headings]
    return all(_follows(one, other) for one, other in pairwise(numbers))


def _follows(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Tells whether the second section number is the first one's first subsection, or its successor at some
    level.
    """
    starts = [(*one, 1), *((*one[:level], one[level] + 1) for level in range(len(one)))]
    return any(other[: len(start)] == start and set(other[len(start) :]) <= {0, 1} for start in starts)


def _lines_of_code(text: str) -> Iterator[tuple[int, str]]:
    """Yields each line of a Markdown text's code, inline or fenced, with its offset."""
    if "`" not in text and "~~~" not in text:
        return
    for part in protected_parts(text, None):
        if part.kind in ("code", "code block"):
            for line in re.compile(r"[^\s`][^\n`]*").finditer(text, *part.span):
                yield line.start(), line[0].rstrip()
