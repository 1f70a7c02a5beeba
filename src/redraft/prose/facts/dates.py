"""Dates and times of day, in the common formats."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from redraft.prose.facts.numbers import any_of
from redraft.text.document.numerals import ORDINALS


class Day(NamedTuple):
    """0 stands for a part that is not given."""

    year: int
    month: int
    day: int


class Date(NamedTuple):
    start: int
    end: int
    readings: tuple[tuple[Day, ...], ...]
    """03/04/2024 has two readings; "3-5 March" has one, of two days."""


class Time(NamedTuple):
    start: int
    end: int
    minutes: tuple[int, ...]
    """Since midnight. Two, when it could be morning or evening."""


MONTHS = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_SPELLED_DAYS = {word: day for word, day in ORDINALS.items() if day <= 31} | {
    f"{tens}-{word}": base + day
    for tens, base in (("twenty", 20), ("thirty", 30))
    for word, day in ORDINALS.items()
    if day < 10 and base + day <= 31
}
_YEAR = r"(?:1[0-9]|2[01])\d\d"
_TIME = (
    r"(?i)(?<![\w:.,])(?:(?P<hour>[01]?\d|2[0-3])(?:(?:[:.](?P<minute>[0-5]\d))?\s?"
    r"(?:(?P<half>[ap])(?:m\b|\.m\b\.?)|o['’]clock)|:(?P<exact>[0-5]\d)(?::[0-5]\d)?(?!\d))"
    r"|(?P<named>noon|midday|midnight)\b)"
)


@cache
def _pattern() -> re.Pattern[str]:
    names = [*MONTHS, *_MONTH_NUMBERS, "sept"]
    # In lower case, "may" and "march" are more often verbs.
    spellings = [*map(str.title, names), *map(str.upper, names), *set(MONTHS) - {"may", "march"}]
    month = rf"{any_of(spellings)}(?![A-Za-z])(?:(?<=\b\w{{3}})\.|(?<=Sept)\.)?"
    day = rf"(?:(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?|{any_of(_SPELLED_DAYS)})(?!\w|[.,:]\d|\s?%)"
    days = rf"{day}(?:(?:\s?[-–]\s?|\s(?:to|and|or)\s){day})?"
    return re.compile(
        rf"(?<![A-Za-z\d])(?:(?P<iso>{_YEAR}[-/.年]\d\d?[-/.月]\d\d?)(?:T(?=\d))?"
        rf"|(?P<numeric>\d\d?(?:[-.]\d\d?[-.]{_YEAR}|/\d\d?/(?:{_YEAR}|\d\d)))(?!\d)"
        rf"|(?:(?P<days>{days})(?:\sof\s|\s{{1,2}}|-)(?P<month>{month})|(?P<first>{month})(?:\s(?:the\s)?(?P<then>{days}))?)"
        rf"(?:(?:,?\s{{1,2}}|\sof\s|-)(?P<year>{_YEAR})(?!\d))?)"
    )


def find_dates(text: str) -> Iterator[Date]:
    """A month on its own is not among them: it is checked as a name."""
    for found in _pattern().finditer(text):
        if readings := _figures(found) if found["iso"] or found["numeric"] else _words(found):
            yield Date(found.start(), found.start() + len(found[0].rstrip(".")), readings)


def find_times(text: str) -> Iterator[Time]:
    for found in re.finditer(_TIME, text):
        if found["named"]:
            hours = [0 if found["named"].lower() == "midnight" else 12]
        elif found["half"]:
            hours = [int(found["hour"]) % 12 + 12 * (found["half"] in "pP")]
        else:
            hour = int(found["hour"])
            hours = [hour, hour + 12] if hour < 12 and found["hour"][0] != "0" else [hour]
        minute = int(found["minute"] or found["exact"] or 0)
        yield Time(*found.span(), tuple(hour * 60 + minute for hour in hours))


def _figures(found: re.Match[str]) -> tuple[tuple[Day, ...], ...]:
    a, b, c = map(int, re.findall(r"\d+", found[0]))
    years = [c] if c > 99 else [2000 + c, 1900 + c]
    days = [Day(a, b, c)] if found["iso"] else [Day(y, *rest) for y in years for rest in ((b, a), (a, b))]
    return tuple((day,) for day in days if 1 <= day.month <= 12 and 1 <= day.day <= 31)


def _words(found: re.Match[str]) -> tuple[tuple[Day, ...], ...]:
    year, month = int(found["year"] or 0), _MONTH_NUMBERS[(found["month"] or found["first"])[:3].lower()]
    written = re.findall(r"\d+|[a-z]+(?:-[a-z]+)?", found["days"] or found["then"] or "")
    days = [int(day) if day.isdecimal() else _SPELLED_DAYS.get(day, 0) for day in written]
    if not year and not any(days):
        return ()
    return (tuple(Day(year, month, day) for day in list(filter(None, days)) or [0]),)
