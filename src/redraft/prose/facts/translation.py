"""Checks a text in another language than its source's, in which only figures and times can be compared."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from redraft.prose.facts.dates import find_times, possible_days
from redraft.prose.facts.entities import Entity
from redraft.prose.facts.figures import READS_SCALES, READS_WORDS, Figure, find_figures
from redraft.prose.facts.markup import without_markup
from redraft.prose.facts.numbers import IMPLIED, find_numbers
from redraft.prose.facts.units import equivalents
from redraft.text.document.inline import blank
from redraft.text.document.language import language_of
from redraft.text.document.spelling import chunks, tokens
from redraft.text.document.vocabulary import has_digit

# Below this, a number word is as often an article or a part of an idiom.
_LEAST_SPELLED = 3
_IDIOMS = ("50%", "100%")


class FigureIndex:
    """Holds the figures and times of some texts by value, whatever their languages."""

    def __init__(self, texts: Iterable[str], language: str = "") -> None:
        """`language` is for texts that are too short to show their own."""
        self._units: dict[Decimal, set[str]] = defaultdict(set)
        self._minutes: set[int] = set()
        self._reads_scales = True
        for text in filter(None, texts):
            own = language or language_of(text)
            self._reads_scales &= own in READS_SCALES
            for chunk in chunks(text):
                self._add(chunk, own)
        self._by_unit: dict[str, list[Decimal]] = defaultdict(list)
        for value in sorted(self._units):
            for unit in self._units[value]:
                self._by_unit[unit].append(value)
        self._digits = {_significant(value) for value in self._units}
        self._large = {_significant(value) for value in self._units if value >= 1000}

    def lacked(self, text: str, language: str) -> list[Figure]:
        """Returns the figures of a text that have no equal in this index."""
        reads_scales = self._reads_scales and language in READS_SCALES
        figures = find_figures(without_markup(text), language)
        return [
            figure
            for figure in figures
            if not (self._has(figure) or (not reads_scales and self._has_at_another_scale(figure)))
        ]

    def _add(self, text: str, language: str) -> None:
        """Adds the figures and times of a text to the index."""
        for figure in find_figures(text, language):
            self._minutes |= figure.minutes
            for value in figure.values:
                self._units[value].add(figure.unit)
        # "FY2024" may be written out, and "the 1990s" cut short.
        for digits in re.findall(r"(?<=[A-Za-z])\d{1,4}\b|(?<=\b19|\b20)\d0(?=s|er)", text):
            self._units[Decimal(digits)].add("")
        if language == "en":
            self._add_english_words(text)

    def _add_english_words(self, text: str) -> None:
        """Adds what English says in words and another language may say in figures, such as a month."""
        implied = [IMPLIED[word].value for word in IMPLIED.keys() & set(tokens(text))]
        days = possible_days(text)
        for value in (*implied, *(Decimal(day.month) for day in days)):
            self._units[value].add("")
        times = list(find_times(text))
        self._minutes.update(minutes for time in times for minutes in time.minutes)
        numbers = find_numbers(blank(text, ((time.start, time.end) for time in times)))
        for amount in (amount for number in numbers for amount in number.amounts):
            self._units.setdefault(amount.value, {amount.measure})
            if amount.value < 1:
                # "Half an hour" is 30 minutes.
                self._units[amount.value * 60].add("minute")

    def _has(self, figure: Figure) -> bool:
        """Tells whether the index has a figure, as an amount or as a time of day."""
        if figure.minutes & self._minutes or any(self._has_amount(v, figure.unit) for v in figure.values):
            return True
        # A whole hour may be a bare number on either side: "at 6", "a las 6", "18 Uhr".
        if figure.minutes:
            hours = {minutes // 60 for minutes in figure.minutes if minutes % 60 == 0}
            return any("" in self._units.get(Decimal(hour % 12 or 12), ()) for hour in hours)
        hours = {int(value) for value in figure.values if not figure.unit and value in range(25)}
        return any((hour + later) * 60 in self._minutes for hour in hours for later in (0, 12))

    def _has_amount(self, value: Decimal, unit: str) -> bool:
        """Tells whether the index has this value in a unit that agrees, or the same quantity in
        another unit.
        """
        units = self._units.get(value)
        if units and (not unit or unit in units or "" in units):
            return True
        return any(
            bisect_left(self._by_unit[other], low) < bisect_right(self._by_unit[other], high)
            for low, high, other in equivalents(value, unit)
        )

    def _has_at_another_scale(self, figure: Figure) -> bool:
        """Tells whether the index has a figure's digits at another scale.

        Where the word for a million is not known, only the digits before it can be compared.
        """
        return any(
            _significant(value) in (self._digits if value >= 1000 else self._large) for value in figure.values
        )


def mistranslated(old: str, new: str, known: FigureIndex, language: str = "") -> list[Entity]:
    """Returns the figures and times of a translation that are not among those known from its original."""
    lacked = known.lacked(new, language or language_of(new))
    if any(figure.spelled for figure in lacked):
        # A number word may be another word, as "neuf" is, so it counts only where a figure has gone.
        has_gone = any(map(_is_plain, FigureIndex([new]).lacked(old, language_of(old))))
        lacked = [figure for figure in lacked if not figure.spelled or (has_gone and _is_plain(figure))]
    return [_as_entity(figure, new) for figure in lacked]


def left_out(old: str, new: str) -> list[Entity]:
    """Returns the figures in digits that a translation lacks, where it could not have them in
    unknown words.
    """
    if not has_digit(old) or language_of(new) not in READS_WORDS:
        return []
    lacked = FigureIndex([new]).lacked(old, language_of(old))
    return [_as_entity(figure, old) for figure in lacked if _must_stay(figure, old)]


def _must_stay(figure: Figure, text: str) -> bool:
    """Tells whether a translation has to keep this figure as a number.

    A month, a decade, "24/7" and "100%" may well become words that are no numbers.
    """
    written, around = text[figure.start : figure.end], text[max(0, figure.start - 1) : figure.end + 1]
    if figure.spelled or figure.is_ordinal or written in _IDIOMS:
        return False
    if "/" in around or text.startswith(("月", "월", "s"), figure.end):
        return False
    return bool(figure.minutes) or max(figure.values) >= _LEAST_SPELLED


def exchanged(old: str, new: str) -> Iterator[Entity]:
    """Yields the figures that have passed from one sentence to another, and taken the place of its own.

    Sentences are paired by their order, since figures are all that two languages have to be aligned by.
    """
    from redraft.text.align import sentences

    before, after = sentences(old), sentences(new)
    if [one.block for one in before] != [one.block for one in after]:
        return
    old_language, new_language = language_of(old), language_of(new)
    for was, now in zip(before, after, strict=True):
        if not (has_digit(was.text) and has_digit(now.text)):
            continue
        came = FigureIndex([was.text], old_language).lacked(now.text, new_language)
        came = [figure for figure in came if not figure.spelled]
        went = FigureIndex([now.text], new_language).lacked(was.text, old_language) if came else []
        if any(not figure.spelled for figure in went):
            yield from (_as_entity(figure, now.text).shifted(now.span[0]) for figure in came)


def still_unsupported(entities: list[Entity], text: str, sources: FigureIndex) -> list[Entity]:
    """Returns those of the entities, which were read as English, that hold a figure which the
    sources lack.
    """
    lacked = [figure for figure in sources.lacked(text, language_of(text)) if not figure.spelled]
    held = {at for figure in lacked for at in range(figure.start, figure.end)}
    return [
        entity
        for entity in entities
        if not entity.is_wording and not held.isdisjoint(range(entity.start, entity.end))
    ]


def _is_plain(figure: Figure) -> bool:
    """Tells whether a figure is surely a count or an amount, and no ordinal, article or part of an idiom."""
    if figure.is_ordinal:
        return False
    return not figure.spelled or max(figure.values) >= _LEAST_SPELLED


def _as_entity(figure: Figure, text: str) -> Entity:
    is_time = figure.minutes and not figure.values
    return Entity(figure.start, "date" if is_time else "number", text[figure.start : figure.end])


def _significant(value: Decimal) -> tuple[int, ...]:
    """Returns a value's digits without the zeros at either end."""
    return value.normalize().as_tuple().digits
