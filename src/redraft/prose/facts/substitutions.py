"""Replacements that no look-up in the draft can show, since only their place gives them away.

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
from redraft.prose.facts.entities import Entity, each_unsupported
from redraft.prose.facts.index import Index
from redraft.prose.facts.markup import prose
from redraft.prose.facts.names import dictionary_kind
from redraft.prose.facts.numbers import COUNTED, find_numbers
from redraft.text.align import Link, Passage, Sentence, align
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
    claim: Entity
    replaced: str


@lru_cache(maxsize=4)
def substitutions(old: str, new: str) -> tuple[Substitution, ...]:
    edit = _Edit(old, new)
    found = (edit.borrowed(), edit.counts(), edit.names(), edit.calendar(), edit.sections(), edit.in_code())
    return tuple({each.claim.start: each for kind in found for each in kind}.values())


class _Edit:
    def __init__(self, old: str, new: str) -> None:
        self._old, self._new = old, new
        self._versions = align(old, new)
        self._old_index, self._new_index = Index([old]), Index([new])
        self._language = language_of(old)

    def borrowed(self) -> Iterator[Substitution]:
        """Yields each figure or date that was copied from an unrelated sentence over one that belonged."""
        before, after = (Counter(map(_identity, items)) for items in (self._old_items, self._new_items))
        fewer = [item for item in self._old_items if after[_identity(item)] < before[_identity(item)]]
        homes = defaultdict(list)
        for item in self._old_items:
            homes[_identity(item)].append(item)
        for item in self._new_items if fewer else ():
            identity = _identity(item)
            if item.kind not in ("number", "date") or not 0 < before[identity] < after[identity]:
                continue
            sentence = self._new_sentence(item.start)
            own = (self._old_sentence(home.start) for home in homes[identity][:_MOST_COMPARED])
            if any(_subject(sentence) & _subject(home) for home in own):
                continue
            replaced = (other for other in fewer[:_MOST_COMPARED] if self._fills_place(item, other))
            if other := next(replaced, None):
                yield Substitution(item, other.written)

    def _fills_place(self, item: Entity, other: Entity) -> bool:
        if item.kind != other.kind or _measure(item) != _measure(other):
            return False
        now, was = self._new_sentence(item.start), self._old_sentence(other.start)
        follows_the_same = _word_before(self._new, item.start) == _word_before(self._old, other.start)
        shared = len(_subject(now) & _subject(was))
        if not (shared > 1 if now.kind == "row" else shared and follows_the_same):
            return False
        group = self._versions.texts(self._link(item.start))[1]
        lacked = each_unsupported(was.text, Index([group]), rounding=False)
        return any(each.written == other.written for each in lacked)

    def counts(self) -> Iterator[Substitution]:
        """Yields a number word that is all that changed in its sentence, even where it reads as an idiom."""
        for link in self._versions.changed:
            was, now = (re.split(r"(\w+)", text) for text in self._versions.texts(link))
            if len(link.new) != 1 or len(was) != len(now):
                continue
            changed = [at for at in range(len(was)) if was[at].lower() != now[at].lower()]
            if len(changed) == 1 and {was[changed[0]].lower(), now[changed[0]].lower()} <= CARDINALS.keys():
                start = self._versions.new[link.new[0]].span[0] + len("".join(now[: changed[0]]))
                yield Substitution(Entity(start, "number", now[changed[0]]), was[changed[0]])

    def names(self) -> Iterator[Substitution]:
        """Yields a new word that opens a sentence or a cell, where a name stood that is now gone."""
        gone = [
            word
            for item in self._old_items
            if item.kind == "name"
            for word in _CAPITALISED.finditer(self._old, item.start, item.start + len(item.written))
            if not self._new_index.has_phrase(" ".join(tokens(word[0])))
        ]
        for word in _CAPITALISED.finditer(prose(self._new)) if gone else ():
            key = "".join(tokens(word[0]))
            if key in FUNCTION_WORDS or self._old_index.has_stem(key):
                continue
            replaced = (other for other in gone[:_MOST_COMPARED] if self._is_named_instead(word, other))
            if other := next(replaced, None):
                yield Substitution(Entity(word.start(), "name", word[0]), other[0])

    def _is_named_instead(self, word: re.Match[str], other: re.Match[str]) -> bool:
        from rapidfuzz.distance import OSA

        following, followed = (
            each.string[each.end() : each.end() + 40].split()[:1] for each in (word, other)
        )
        is_followed_alike = bool(following) and tokens(following[0]) == tokens("".join(followed)) != []
        if is_followed_alike and len(word[0]) > 3 and OSA.distance(word[0], other[0]) < 2:
            return True
        if self._language != "en" or dictionary_kind("".join(tokens(word[0]))) == "word":
            return False
        sentence = self._new_sentence(word.start())
        if self._old_sentence(other.start()) not in (
            self._versions.old[n] for n in self._link(word.start()).old
        ):
            return False
        is_a_cell = sentence.header and word[0] in map(str.strip, sentence.text.split("|"))
        return is_followed_alike or bool(is_a_cell)

    def calendar(self) -> Iterator[Substitution]:
        """Yields a month or a weekday, in the text's own language, that has taken the place of another."""
        before = calendar_names(self._old, self._language)
        after = calendar_names(prose(self._new), self._language) if before else []
        had, has = (Counter(name.meaning for name in names) for names in (before, after))
        for name in after:
            if has[name.meaning] <= had[name.meaning] or (not had[name.meaning] and self._is_implied(name)):
                continue
            link = self._link(name.start)
            alike = [other for other in before if other.is_month == name.is_month]
            if had[name.meaning]:
                was, now = (calendar_names(text, self._language) for text in self._versions.texts(link))
                in_old, in_new = ({each.meaning for each in names} for names in (was, now))
                went = set() if name.meaning in in_old else in_old - in_new
                alike = [
                    each for each in alike if each.meaning in went and has[each.meaning] < had[each.meaning]
                ]
            elif self._language == "en" and self._new_sentence(name.start).kind != "row":
                # Outside a table it is a claim of its own.
                continue
            if alike:
                other = min(alike, key=lambda each: has[each.meaning] - had[each.meaning])
                yield Substitution(Entity(name.start, "date", name.written), other.written)

    def _is_implied(self, name: CalendarName) -> bool:
        """Whether the draft has it abbreviated, inflected, or in a date in figures."""
        if name.is_month and self._old_index.has_day(Day(0, name.number, 0)):
            return True
        key = "".join(tokens(name.written))
        return self._old_index.has_stem(key) or any(key[:size] in self._old_index.words for size in (3, 4))

    def sections(self) -> Iterator[Substitution]:
        """Yields a section's new number that breaks the order which the draft's numbers were in."""
        before, after = (list(_SECTION_NUMBER.finditer(text)) for text in (self._old, self._new))
        if len(before) != len(after) or not _are_in_order(before) or _are_in_order(after):
            return
        known = {found[1] for found in before}
        for was, now in zip(before, after, strict=True):
            is_doubled = now[1] != was[1] and sum(found[1] == now[1] for found in after) > 1
            if is_doubled or now[1] not in known:
                yield Substitution(Entity(now.start(1), "number", now[1]), was[1])

    def in_code(self) -> Iterator[Substitution]:
        """Yields a figure that changed in a line of code, while the prose still gives the old one.

        Any other change to code is for a reader to allow, since a request to mend it need name no figure.
        """
        before = {_FIGURE.sub("0", line): line for _, line in _lines_of_code(self._old)}
        in_prose = set(_FIGURE.findall(prose(self._new))) if before else set()
        known = in_prose | set(_FIGURE.findall(self._old))
        for start, line in _lines_of_code(self._new) if before else ():
            earlier = before.get(_FIGURE.sub("0", line), line)
            if earlier in self._new:
                continue
            for was, now in zip(_FIGURE.finditer(earlier), _FIGURE.finditer(line), strict=True):
                if len(was[0]) > 1 and was[0] in in_prose and now[0] not in known:
                    yield Substitution(Entity(start + now.start(), "number", now[0]), was[0])

    @cached_property
    def _old_items(self) -> list[Entity]:
        return each_unsupported(self._old, Index([]), rounding=False)

    @cached_property
    def _new_items(self) -> list[Entity]:
        return each_unsupported(self._new, Index([]), rounding=False)

    def _link(self, at: int) -> Link:
        held = self._versions.holding([at], key=int)
        return held[0][0] if held else Link((), ())

    def _old_sentence(self, at: int) -> Sentence:
        return self._versions.sentence_at(at, in_old=True)

    def _new_sentence(self, at: int) -> Sentence:
        return self._versions.sentence_at(at)


def _identity(item: Entity) -> object:
    number = next(find_numbers(item.written), None) if item.kind == "number" else None
    return number.amounts[0].value if number else item.key


def _measure(item: Entity) -> str:
    number = next(find_numbers(item.written), None) if item.kind == "number" else None
    return number.amounts[0].unit if number and not number.amounts[0].unit.startswith(COUNTED) else ""


def _subject(sentence: Sentence) -> frozenset[str]:
    """Returns the roots of the words that say what it is about, which its figures and dates do not."""
    dates = " ".join(name.written for name in calendar_names(sentence.text, "en"))
    roots = Passage(sentence.statement).roots - Passage(dates).roots
    return frozenset(root for root in roots if root.isalpha() and root not in CARDINALS)


def _word_before(text: str, at: int) -> list[str]:
    return tokens(text[max(0, at - 30) : at])[-1:]


def _are_in_order(headings: list[re.Match[str]]) -> bool:
    numbers = [tuple(map(int, found[1].split("."))) for found in headings]
    return all(_follows(one, other) for one, other in pairwise(numbers))


def _follows(one: tuple[int, ...], other: tuple[int, ...]) -> bool:
    """Whether the other is its first subsection, or the next section at some level."""
    starts = [(*one, 1), *((*one[:level], one[level] + 1) for level in range(len(one)))]
    return any(other[: len(start)] == start and set(other[len(start) :]) <= {0, 1} for start in starts)


def _lines_of_code(text: str) -> Iterator[tuple[int, str]]:
    for part in protected_parts(text, None) if "`" in text or "~~~" in text else ():
        if part.kind in ("code", "code block"):
            for line in re.compile(r"[^\s`][^\n`]*").finditer(text, *part.span):
                yield line.start(), line[0].rstrip()
