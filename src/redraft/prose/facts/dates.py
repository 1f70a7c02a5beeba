"""Finds dates and times of day in English text, in the common formats."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from redraft.prose.facts.numbers import any_of
from redraft.text.document.numerals import ORDINALS
from redraft.text.document.vocabulary import digit_runs


class Day(NamedTuple):
    """This is a day of the calendar, in which 0 stands for a part that is not given."""

    year: int
    month: int
    day: int


class Date(NamedTuple):
    start: int
    end: int
    readings: tuple[tuple[Day, ...], ...]
    """"03/04/2024" has two readings, and "3-5 March" has one reading of two days."""


class Time(NamedTuple):
    start: int
    end: int
    minutes: tuple[int, ...]
    """These count from midnight. There are two when the time could be morning or evening."""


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
    """Compiles the pattern for a date, whether it is in figures or names its month."""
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
    """Yields each date of the text. A month on its own is left out, since it is checked as a name."""
    for found in _pattern().finditer(text):
        is_in_figures = found["iso"] or found["numeric"]
        readings = _read_numeric_date(found) if is_in_figures else _read_worded_date(found)
        if readings:
            yield Date(found.start(), found.start() + len(found[0].rstrip(".")), readings)


def possible_days(text: str) -> list[Day]:
    """Returns every day that any reading of the text's dates gives."""
    return [day for date in find_dates(text) for reading in date.readings for day in reading]


def hour_of_24(hour: int, half: str) -> int:
    """Turns an hour of the clock into one of 24. `half` is the "a" of "am" or the "p" of "pm"."""
    return hour % 12 + 12 if half.lower() == "p" else hour % 12


def find_times(text: str) -> Iterator[Time]:
    """Yields each time of day in the text, such as "3pm", "15:00" or "noon"."""
    for found in re.finditer(_TIME, text):
        if found["named"]:
            hours = [0 if found["named"].lower() == "midnight" else 12]
        elif found["half"]:
            hours = [hour_of_24(int(found["hour"]), found["half"])]
        else:
            hour = int(found["hour"])
            hours = [hour, hour + 12] if hour < 12 and found["hour"][0] != "0" else [hour]
        minute = int(found["minute"] or found["exact"] or 0)
        yield Time(*found.span(), tuple(hour * 60 + minute for hour in hours))


def _read_numeric_date(found: re.Match[str]) -> tuple[tuple[Day, ...], ...]:
    """Returns the readings of a date in figures, whose day may stand before or after its month."""
    first, second, third = map(int, digit_runs(found[0]))
    if found["iso"]:
        days = [Day(first, second, third)]
    else:
        years = [third] if third > 99 else [2000 + third, 1900 + third]
        days = [day for year in years for day in (Day(year, second, first), Day(year, first, second))]
    return tuple((day,) for day in days if 1 <= day.month <= 12 and 1 <= day.day <= 31)


def _read_worded_date(found: re.Match[str]) -> tuple[tuple[Day, ...], ...]:
    """Returns the one reading of a date that names its month, or none if it has no day and no year."""
    year = int(found["year"] or 0)
    month = _MONTH_NUMBERS[(found["month"] or found["first"])[:3].lower()]
    written = re.findall(r"\d+|[a-z]+(?:-[a-z]+)?", found["days"] or found["then"] or "")
    numbers = (int(day) if day.isdecimal() else _SPELLED_DAYS.get(day, 0) for day in written)
    days = [number for number in numbers if number]
    if not year and not days:
        return ()
    return (tuple(Day(year, month, day) for day in days or [0]),)
