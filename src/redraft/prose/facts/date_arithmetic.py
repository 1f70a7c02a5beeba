"""Recomputes times and dates from others, as in "8:15 - 10 min", "3 May + 2 weeks" and "17:30 - 8:15"."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from itertools import islice, product
from typing import NamedTuple

from redraft.core.flags import Fact
from redraft.prose.facts.calendars import calendar_names
from redraft.prose.facts.dates import Day, find_times, possible_days
from redraft.prose.facts.figures import find_figures
from redraft.prose.facts.shorthand import days_in, times_in, units_of
from redraft.text.arithmetic import sides_of

Term = datetime | timedelta
"""A time of day stands on the day `_ANY_DAY`, and a weekday in the week from `_ANY_MONDAY`."""

_ANY_DAY, _ANY_MONDAY = datetime(100, 6, 15), datetime(200, 6, 15)
# A date with no year stands in a year with no leap day.
_ANY_YEAR = 302
_MINUTE, _HOUR, _DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
_LENGTHS = {"minute": _MINUTE, "hour": _HOUR, "day": _DAY, "week": 7 * _DAY}
_PHRASES = {
    r"half an hour": 30 * _MINUTE,
    r"quarter of an hour": 15 * _MINUTE,
    r"(?<!half )(?<!of )\ban hour": _HOUR,
    r"\b(?:a|next|following) day|day (?:before|after)": _DAY,
    r"\b(?:a|next|following) week|week (?:before|after)": 7 * _DAY,
    r"fortnight": 14 * _DAY,
}
_OPERATOR = r"(\+|(?<=\s)[-−–](?=\s)|(?<=:\d\d)[-−–])"
_MOST_TERMS, _MOST_READINGS, _LARGEST = 6, 200, 10_000


class DateArithmetic:
    def __init__(self, texts: Sequence[str], language: str) -> None:
        """Every term of a formula must stand in one of the `texts`."""
        self._texts, self._language = texts, language

    def recomputes(self, fact: Fact, formula: str) -> bool:
        """Tells whether a formula of times, dates and durations that the texts have comes to the fact."""
        last_step = formula.rpartition(";")[2]
        sides = sides_of(last_step.replace("(", "").replace(")", ""))
        pieces = max((re.split(_OPERATOR, side) for side in sides), key=len)
        if not 1 < len(pieces) < 2 * _MOST_TERMS or not self._moments(pieces[0]):
            return False
        signs = [1 if operator == "+" else -1 for operator in pieces[1::2]]
        readings = product(*(self._known_terms(piece.strip()) for piece in pieces[::2]))
        results = (_worked_out(terms, signs) for terms in islice(readings, _MOST_READINGS))
        return any(self._states(fact, result) for result in results if result is not None)

    def follows_from(self, fact: Fact, quotation: str) -> bool:
        """Tells whether the fact lies the quotation's one duration before or after a time or date in it."""
        lengths = set(self._durations(quotation))
        if len(lengths) != 1:
            return False
        terms = product(self._moments(quotation), lengths)
        results = (_worked_out(pair, [sign]) for pair in terms for sign in (1, -1))
        return any(self._states(fact, result) for result in results if result is not None)

    def _known_terms(self, piece: str) -> list[Term]:
        """Returns the moments and durations that one term of a formula may mean, and that the texts have."""
        if piece == "1":
            # A count of days may include both ends.
            return [_DAY]
        terms: set[Term] = {*self._moments(piece), *self._durations(piece)}
        if piece.isdecimal() and len(piece) <= 4:
            terms = {int(piece) * _MINUTE, int(piece) * _DAY}
        elif clock := re.fullmatch(r"(\d\d?):(\d\d)", piece):
            terms.add(int(clock[1]) * _HOUR + int(clock[2]) * _MINUTE)
        return [term for term in terms if self._is_known(term)]

    def _is_known(self, term: Term) -> bool:
        """Tells whether the texts have this moment or duration."""
        if isinstance(term, timedelta):
            return term in self._known
        return any(isinstance(other, datetime) and _is_the_same(term, other) for other in self._known)

    @cached_property
    def _known(self) -> set[Term]:
        """Returns all the moments and durations of the texts."""
        known: set[Term] = set()
        for text in self._texts:
            known.update(self._moments(text), self._durations(text))
        return known

    def _states(self, fact: Fact, result: Term) -> bool:
        """Tells whether the fact, as it is written, gives this moment or duration."""
        text = fact.written + fact.trail
        if isinstance(result, timedelta):
            # It may be either part of "9 hours 15 minutes".
            lead = re.search(r"\S+ ?[^\W\d]+,? (?:[^\W\d]{1,3} )?\Z", fact.lead)
            texts = [text, lead[0] + text] if lead else [text]
            return fact.kind == "number" and any(
                result in self._durations(each, at_start=True) for each in texts
            )
        # In another language, only the day of a date is read as a figure.
        days = [dated.day for dated in days_in(text, self._language) if dated.start == 0]
        moments = [*self._moments(fact.written), *_dates(days)]
        return any(_is_the_same(result, moment) for moment in moments)

    def _moments(self, text: str) -> list[datetime]:
        """Returns each time of day, date and weekday that a text may give, as a datetime."""
        times = times_in(text, self._language) | {each for time in find_times(text) for each in time.minutes}
        days = possible_days(text)
        days += [dated.day for dated in days_in(text, self._language)]
        weekdays = [name.number for name in calendar_names(text, self._language) if not name.is_month]
        return [
            *(_ANY_DAY + minutes * _MINUTE for minutes in times),
            *_dates(days),
            *(_ANY_MONDAY + number * _DAY for number in weekdays),
        ]

    def _durations(self, text: str, *, at_start: bool = False) -> Iterator[timedelta]:
        """Yields each duration in a text, or with `at_start` only one that opens it."""
        for duration in _durations_in_figures(text, self._language):
            if duration.start == 0 or not at_start:
                yield duration.length
        for phrase, length in _PHRASES.items():
            found = re.search(phrase, text.lower())
            if found and (found.start() == 0 or not at_start):
                yield length


class _Duration(NamedTuple):
    start: int
    end: int
    length: timedelta


def _durations_in_figures(text: str, language: str) -> list[_Duration]:
    """Returns each figure that has a unit of time. "1 hour 20 minutes" counts as one duration."""
    found: list[_Duration] = []
    for figure in find_figures(text, language):
        written = re.match(r"(\d[\d.,]*[ -]?|\w+[ -])([^\W\d]+)", text[figure.start : figure.end + 20])
        if not (written and figure.values and max(figure.values) < _LARGEST):
            continue
        unit = _unit_of_time(written[2].lower())
        if not unit:
            continue
        start, length = figure.start, float(max(figure.values)) * _LENGTHS[unit]
        is_smaller = bool(found) and length < found[-1].length
        if is_smaller and re.fullmatch(r",? ?(?:\w{1,3} )?", text[found[-1].end : start]):
            first_part = found.pop()
            start, length = first_part.start, first_part.length + length
        found.append(_Duration(start, figure.start + written.end(), length))
    return found


def _unit_of_time(word: str) -> str:
    """Returns the unit from a minute to a week that a lower-case word may stand for, or nothing."""
    if word.startswith("night"):
        return "day"
    if word.startswith("minut"):
        return "minute"
    return min(units_of(word) & _LENGTHS.keys(), default="")


def _dates(days: list[Day]) -> Iterator[datetime]:
    """Yields the days that exist in the calendar, as datetimes."""
    for day in days:
        with suppress(ValueError):
            yield datetime(day.year or _ANY_YEAR, day.month, day.day)


def _sort_of(moment: datetime) -> str:
    """Tells a time of day, a weekday and a date apart, by the made-up year that each is given."""
    if moment.year < 150:
        return "time"
    return "weekday" if moment.year < 250 else "date"


def _is_the_same(one: datetime, other: datetime) -> bool:
    """Tells whether two moments agree in all that both of them give."""
    if _sort_of(one) != _sort_of(other) or one.time() != other.time():
        return False
    if _sort_of(one) == "weekday":
        return one.weekday() == other.weekday()
    if min(one.year, other.year) >= 1000:
        return one == other
    return _sort_of(one) == "time" or (one.month, one.day) == (other.month, other.day)


def _worked_out(terms: Sequence[Term], signs: Sequence[int]) -> Term | None:
    """Adds and subtracts the terms. Returns None where they do not go together, as with a time and weeks."""
    result = terms[0]
    for term, sign in zip(terms[1:], signs, strict=True):
        if isinstance(term, timedelta):
            if isinstance(result, datetime) and (_sort_of(result) == "time") != (term < _DAY):
                return None
            try:
                result += sign * term
            except OverflowError:
                return None
        elif isinstance(result, datetime) and sign < 0 and _sort_of(result) == _sort_of(term):
            result = _between(term, result)
        else:
            return None
    return result


def _between(start: datetime, end: datetime) -> timedelta:
    """Returns the time from one moment to another of its sort.

    An end that comes before its start is on the next day, or in the next week or year.
    """
    if min(start.year, end.year) >= 1000:
        return abs(end - start)
    if _sort_of(end) == "date":
        days = end.timetuple().tm_yday - start.timetuple().tm_yday
        return days % 365 * _DAY
    return (end - start) % (_DAY if _sort_of(end) == "time" else 7 * _DAY)
