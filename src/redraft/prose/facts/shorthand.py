"""Reads what the shorthand of notes may stand for, as in "12 aug", "12/8", "1500h", "3 wks" and "tues".

These readings are generous, so they raise no flag and hide none. They only bear out a reader's quotation.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from redraft.core.flags import Fact
from redraft.prose.facts.calendars import calendar_names, names_in
from redraft.prose.facts.dates import MONTHS, Day, find_dates, hour_of_24
from redraft.prose.facts.entities import each_unsupported
from redraft.prose.facts.figures import find_figures
from redraft.prose.facts.index import Index
from redraft.prose.facts.names import dictionary_kind
from redraft.prose.facts.numbers import find_numbers, is_year
from redraft.prose.facts.units import PER_PERIOD, PERIODS, UNITS
from redraft.text.document.spelling import tokens
from redraft.text.document.vocabulary import bare_words, digit_runs, letter_runs
from redraft.text.document.words import FUNCTION_WORDS

_WORD = r"[^\W\d_]+"
_DAY = r"(?:3[01]|[12]\d|0?[1-9])(?:st|nd|rd|th|er)?"
_DAYS = rf"(?<![\d:]){_DAY}(?: ?[-–/&+] ?{_DAY})?(?!\d|:\d| ?[ap]m\b)"
_IN_FIGURES = r"(?<![\d/.:£$€])(\d\d?)([/.-])(\d\d?)(?:\2(\d{4}|\d\d))?(?![\w%/])"
_CLOCK = r"(?i)(?<![\d.,:£$€])(2[0-3]|[01]?\d)(?:[:.h]?([0-5]\d))?(?![\d%]|[.,:]\d)"
_MEASURE = (
    rf"(?<![\d.,])([£$€¥₹]?\d+(?:[.,]\d+)*)(?: ?[-–] ?(\d+(?:[.,]\d+)*))? ?({_WORD})?"
    rf"(?: ?/ ?({_WORD})| p/?([hdwma])\b)?"
)
_SCALES = {"k": "thousand", "grand": "thousand", "bn": "billion", "b": "billion"}
_SCALES |= dict.fromkeys(("m", "mm", "mn", "mil", "mio"), "million")


class DayMention(NamedTuple):
    start: int
    day: Day


def is_written_out(fact: Fact, notes: str, language: str) -> bool:
    """Tells whether the fact is the full form of something that the notes abbreviate."""
    if fact.kind == "name":
        # A weekday or a month beside a date is read as a name, and must be the one that it replaced.
        replaced = " ".join(fact.replaces) or notes
        return _has_name(fact.written, notes) or _has_calendar_names(fact.written, replaced, language)
    if fact.kind == "number":
        return _has_measure(fact, notes) or _has_time(fact.written, notes, language)
    if fact.kind != "date":
        return False
    if _has_calendar_names(fact.written, notes, language):
        return True
    return _has_days(fact.written, notes, language) or _has_time(fact.written, notes, language)


def abbreviates(short: str, word: str) -> bool:
    """Tells whether `short` is the start of the word, or its first letter and some of its consonants."""
    short, word = ("".join(tokens(each)) for each in (short, word))
    if not short or word.startswith(short.removesuffix("s") if len(short) > 2 else short):
        return bool(short)
    return set(short[1:]).isdisjoint("aeiou") and bool(re.match(".*".join(short), f"{word}s"))


def days_in(text: str, language: str) -> Iterator[DayMention]:
    """Yields each day that the text may give, with its month abbreviated or in figures."""
    yield from _days_beside_a_month(text, language)
    for found in re.finditer(_IN_FIGURES, text):
        first, second = int(found[1]), int(found[3])
        for day, month in ((first, second), (second, first)):
            if 1 <= month <= 12 and 1 <= day <= 31:
                yield DayMention(found.start(), Day(_year(found[4]), month, day))


def _days_beside_a_month(text: str, language: str) -> Iterator[DayMention]:
    """Yields each day that has the name of a month, or its abbreviation, after it or else before it."""
    read_up_to = 0
    for found in re.finditer(_DAYS, text):
        after = re.match(rf"(?: (?:of|de) |\.? ?|-)({_WORD})\b", text[found.end() : found.end() + 20])
        if after and (months := _months(after[1], language)):
            read_up_to = found.end() + after.end()
        else:
            start = max(read_up_to, found.start() - 20)
            before = re.search(rf"({_WORD})(?:\.? ?|-)\Z", text[start : found.start()])
            months = _months(before[1], language) if before else set()
            read_up_to = found.end()
        year = re.match(r"(?:,? | de )((?:19|20)\d\d)\b| ?['’](\d\d)\b", text[read_up_to : read_up_to + 10])
        for month in months:
            for day in digit_runs(found[0]):
                yield DayMention(found.start(), Day(_year(year and (year[1] or year[2])), month, int(day)))


def times_in(text: str, language: str) -> set[int]:
    """Returns the minutes since midnight of each time that a text may give: "1500h", "930", "3p", "2-4pm"."""
    times = {minutes for figure in find_figures(text, language) for minutes in figure.minutes}
    for found in re.finditer(_CLOCK, text):
        hour, following = int(found[1]), text[found.end() : found.end() + 12].lower()
        half = re.match(r" ?([ap])(?:\.?m)?\b", following)
        if half:
            hours = [hour_of_24(hour, half[1])]
        elif found[2] or re.match(r" ?[-–] ?\d[\d:.]* ?(?:[ap]m?|h|uhr)\b|ish\b", following):
            hours = [hour] if hour >= 12 or found[1][0] == "0" else [hour, hour + 12]
        else:
            continue
        times |= {each * 60 + int(found[2] or 0) for each in hours}
    return times


def units_of(short: str) -> set[str]:
    """Returns the units that an abbreviation may stand for. A unit that is known stands for no other."""
    short = short.lower()
    if known := UNITS.get(short) or UNITS.get(short.removesuffix("s")):
        return {known}
    if len(short) > 1 and short in FUNCTION_WORDS:
        return set()
    return {unit for spelling, unit in UNITS.items() if spelling.isalpha() and abbreviates(short, spelling)}


def _year(written: str | None) -> int:
    """Returns a year of two or four digits in full, or 0 if none is written."""
    if not written:
        return 0
    return 2000 + int(written) if len(written) == 2 else int(written)


def _meanings(short: str, language: str) -> set[tuple[bool, int]]:
    """Returns the months and weekdays that an abbreviation may stand for, in English or this language."""
    if len(short) < 2 or (short.lower() in FUNCTION_WORDS and len(short) < 3 and language == "en"):
        return set()
    names = names_in("en") | names_in(language)
    return {meaning for name, meaning in names.items() if abbreviates(short, name)}


def _months(short: str, language: str) -> set[int]:
    """Returns the numbers of the months that an abbreviation of three letters or more may stand for."""
    return {number for is_month, number in _meanings(short, language) if is_month and len(short) > 2}


def _calendar_meanings(notes: str, language: str) -> set[tuple[bool, int]]:
    """Returns every month and weekday that a word or a date of the notes may stand for."""
    meanings = {(True, dated.day.month) for dated in days_in(notes, language)}
    return meanings.union(*(_meanings(word, language) for word in letter_runs(notes)))


def _has_calendar_names(written: str, notes: str, language: str) -> bool:
    """Tells whether the written words are all weekdays and months that the notes abbreviate."""
    named = calendar_names(f"on {written}", language)
    if not named or len(named) != len(written.split()):
        return False
    return all(name.meaning in _calendar_meanings(notes, language) for name in named)


def _has_days(written: str, notes: str, language: str) -> bool:
    """Tells whether the notes give the written date in some short form."""
    days = [dated.day for dated in days_in(notes, language)]
    spelled = [f"{day.day} {MONTHS[day.month - 1].title()} {day.year or ''}" for day in days]
    index = Index([*spelled, *filter(is_year, bare_words(notes))])
    readings = [reading for date in find_dates(written) for reading in date.readings]
    return any(all(map(index.has_day, reading)) for reading in readings)


def _has_time(written: str, notes: str, language: str) -> bool:
    """Tells whether the notes give the written time of day in some short form."""
    times = {minutes for figure in find_figures(written, language) for minutes in figure.minutes}
    return not times.isdisjoint(times_in(notes, language))


def _has_measure(fact: Fact, notes: str) -> bool:
    """Tells whether the notes give the flagged figure with its unit, scale or period abbreviated.

    The figure is read with the words after it, which may give it another period.
    """
    text = fact.written + fact.trail
    number = next(find_numbers(text), None)
    if number and number.per and Index([notes]).has_rate(number) is False:
        return False

    def is_supported(index: Index) -> bool:
        return all(
            entity.start >= len(fact.written) for entity in each_unsupported(text, index, rounding=False)
        )

    return not is_supported(Index([])) and any(is_supported(Index([each])) for each in _measures(notes))


def _measures(notes: str) -> Iterator[str]:
    """Yields in full each figure whose unit, scale or period is abbreviated."""
    for found in re.finditer(_MEASURE, notes):
        short, per = (found[3] or "").lower(), (found[4] or found[5] or "").lower()
        if not per and short in PER_PERIOD:
            short, per = "", PER_PERIOD[short]
        periods = [f" a {each}" for each in PERIODS if abbreviates("y" if per == "a" else per, each)]
        units = units_of(short) if short else {""}
        units |= {_SCALES[short]} if short in _SCALES else set()
        if not periods and (not short or short.removesuffix("s") in units):
            continue
        for figure in filter(None, (found[1], found[2])):
            yield from (f"{figure} {unit}".strip() + period for unit in units for period in periods or [""])


def _has_name(name: str, notes: str) -> bool:
    """Tells whether the notes have a name's initials, or each of its words in full or abbreviated.

    A word with just its first letter a capital is a name of its own, and no abbreviation.
    """
    words = tokens(name)
    initials = "".join(word[0] for word in words if word not in FUNCTION_WORDS)
    shorts = [
        short.lower()
        for short in letter_runs(notes)
        if len(short) > 1 and not short.istitle() and short.lower() not in FUNCTION_WORDS
    ]
    if initials in shorts:
        return True
    shorts = [short for short in shorts if len(short) > 2 and dictionary_kind(short) != "word"]
    known = set(tokens(notes))
    return all(word in known or any(abbreviates(short, word) for short in shorts) for word in words)
