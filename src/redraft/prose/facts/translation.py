"""What is left to check of a text in another language than its source's: its figures and times, by value."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from decimal import Decimal

from redraft.prose.facts.dates import find_dates, find_times
from redraft.prose.facts.entities import Entity
from redraft.prose.facts.figures import READS_SCALES, READS_WORDS, Figure, find_figures
from redraft.prose.facts.markup import prose
from redraft.prose.facts.numbers import COUNTED, IMPLIED, find_numbers
from redraft.prose.facts.units import equivalents
from redraft.text.document.inline import blank
from redraft.text.document.language import language_of
from redraft.text.document.spelling import chunks, tokens

# Below this, a number word is as often an article or a part of an idiom.
_LEAST_SPELLED = 3
_IDIOMS = ("50%", "100%")


class FigureIndex:
    """The figures and times of some texts, whatever their languages."""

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
        """The figures of a text that have no equal here."""
        reads_scales = self._reads_scales and language in READS_SCALES
        figures = find_figures(prose(text), language)
        return [
            figure
            for figure in figures
            if not (self._has(figure) or (not reads_scales and self._has_at_another_scale(figure)))
        ]

    def _add(self, text: str, language: str) -> None:
        for figure in find_figures(text, language):
            self._minutes |= figure.minutes
            for value in figure.values:
                self._units[value].add(figure.unit)
        # "FY2024" may be written out, and "the 1990s" cut short.
        for digits in re.findall(r"(?<=[A-Za-z])\d{1,4}\b|(?<=\b19|\b20)\d0(?=s|er)", text):
            self._units[Decimal(digits)].add("")
        if language != "en":
            return
        # What English says in words, another language may say in figures.
        implied = [IMPLIED[word].value for word in IMPLIED.keys() & set(tokens(text))]
        days = [day for date in find_dates(text) for reading in date.readings for day in reading]
        for value in (*implied, *(Decimal(day.month) for day in days)):
            self._units[value].add("")
        times = list(find_times(text))
        self._minutes.update(minutes for time in times for minutes in time.minutes)
        numbers = find_numbers(blank(text, ((time.start, time.end) for time in times)))
        for value, unit in (amount for number in numbers for amount in number.amounts):
            self._units.setdefault(value, {"" if unit.startswith(COUNTED) else unit})
            if value < 1:
                # "Half an hour" is 30 minutes.
                self._units[value * 60].add("minute")

    def _has(self, figure: Figure) -> bool:
        if figure.minutes & self._minutes or any(self._has_amount(v, figure.unit) for v in figure.values):
            return True
        # A whole hour may be a bare number on either side: "at 6", "a las 6", "18 Uhr".
        if figure.minutes:
            hours = {minutes // 60 for minutes in figure.minutes if minutes % 60 == 0}
            return any("" in self._units.get(Decimal(hour % 12 or 12), ()) for hour in hours)
        hours = {int(value) for value in figure.values if not figure.unit and value in range(25)}
        return any((hour + later) * 60 in self._minutes for hour in hours for later in (0, 12))

    def _has_amount(self, value: Decimal, unit: str) -> bool:
        units = self._units.get(value)
        if units and (not unit or unit in units or "" in units):
            return True
        return any(
            bisect_left(self._by_unit[other], low) < bisect_right(self._by_unit[other], high)
            for low, high, other in equivalents(value, unit)
        )

    def _has_at_another_scale(self, figure: Figure) -> bool:
        """Where the word for a million is not known, only the digits before it can be compared."""
        return any(
            _significant(value) in (self._digits if value >= 1000 else self._large) for value in figure.values
        )


def mistranslated(old: str, new: str, known: FigureIndex, language: str = "") -> list[Entity]:
    """The figures and times of a translation that are not among those known from its original."""
    lacked = known.lacked(new, language or language_of(new))
    if any(figure.spelled for figure in lacked):
        # A number word may be another word, as "neuf" is, so it counts only where a figure has gone.
        has_gone = any(map(_is_plain, FigureIndex([new]).lacked(old, language_of(old))))
        lacked = [figure for figure in lacked if not figure.spelled or (has_gone and _is_plain(figure))]
    return [_claim(figure, new) for figure in lacked]


def left_out(old: str, new: str) -> list[Entity]:
    """The figures in digits that a translation lacks, where it could not have them in unknown words."""
    if not any(map(str.isdigit, old)) or language_of(new) not in READS_WORDS:
        return []
    lacked = FigureIndex([new]).lacked(old, language_of(old))
    return [_claim(figure, old) for figure in lacked if _must_stay(figure, old)]


def _must_stay(figure: Figure, text: str) -> bool:
    """A month, a decade, "24/7" and "100%" may well become words that are no numbers."""
    written, around = text[figure.start : figure.end], text[max(0, figure.start - 1) : figure.end + 1]
    if figure.spelled or figure.is_ordinal or written in _IDIOMS:
        return False
    if "/" in around or text.startswith(("月", "월", "s"), figure.end):
        return False
    return bool(figure.minutes) or max(figure.values) >= _LEAST_SPELLED


def exchanged(old: str, new: str) -> Iterator[Entity]:
    """The figures that have passed from one sentence to another, and taken the place of its own.

    Sentences are paired by their order, since figures are all that two languages have to be aligned by.
    """
    from redraft.text.align import sentences

    before, after = sentences(old), sentences(new)
    if [one.block for one in before] != [one.block for one in after]:
        return
    old_language, new_language = language_of(old), language_of(new)
    for was, now in zip(before, after, strict=True):
        if not all(any(map(str.isdigit, one.text)) for one in (was, now)):
            continue
        came = FigureIndex([was.text], old_language).lacked(now.text, new_language)
        came = [figure for figure in came if not figure.spelled]
        went = FigureIndex([now.text], new_language).lacked(was.text, old_language) if came else []
        if any(not figure.spelled for figure in went):
            claims = (_claim(figure, now.text) for figure in came)
            yield from (claim._replace(start=claim.start + now.span[0]) for claim in claims)


def still_unsupported(claims: list[Entity], text: str, sources: FigureIndex) -> list[Entity]:
    """Of the claims that were read as English, those that hold a figure which the sources lack by value."""
    lacked = [figure for figure in sources.lacked(text, language_of(text)) if not figure.spelled]
    held = {at for figure in lacked for at in range(figure.start, figure.end)}
    return [
        claim
        for claim in claims
        if not claim.is_wording and not held.isdisjoint(range(claim.start, claim.start + len(claim.written)))
    ]


def _is_plain(figure: Figure) -> bool:
    if figure.is_ordinal:
        return False
    return not figure.spelled or max(figure.values) >= _LEAST_SPELLED


def _claim(figure: Figure, text: str) -> Entity:
    is_time = figure.minutes and not figure.values
    return Entity(figure.start, "date" if is_time else "number", text[figure.start : figure.end])


def _significant(value: Decimal) -> tuple[int, ...]:
    return value.normalize().as_tuple().digits
