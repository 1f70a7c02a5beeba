"""Other values to try in the place of a live one. Each is source, in which `old` is the value itself."""

from __future__ import annotations

import datetime
import decimal
import enum
import math
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from . import library_objects
from .cases import NEW_YEAR

_DAYS = (31, -31, 1, -1, 400, -400, 3)
"""Moves of a date, across the end of a month, a day, a year and a week."""
MOVED_DATES = (
    *(f"days_later(old, {days})" for days in _DAYS[:2]),
    "at_time(old, '23:30')",
    f"{NEW_YEAR.isoformat()!r} + old[10:]",
    *(f"days_later(old, {days})" for days in _DAYS[2:]),
    "at_time(old, '00:30')",
)
"""Other values for a date or a moment that is held as text."""

_NUMBERS = (int, float, decimal.Decimal)
_CONVERTIBLE = (("list", "tuple", "set", "frozenset"), ("int", "float", "bool", "str"))
_SAMPLES = {
    "bool": ("True", "False"),
    "int": ("0", "1"),
    "float": ("0.0", "1.5"),
    "decimal": ("Decimal('0')", "Decimal('1.50')"),
    "str": ("''", "'a'"),
    "char": ("''", "'a'"),
    "text": ("''", "'a'"),
    "list": ("[]",),
    "dict": ("{}",),
}


class Substitutes:
    """Chooses other values for a live one, led by the constants and comparisons of the changed code."""

    def __init__(self, hints: dict[str, Any], compared: list[list[Any]]) -> None:
        """`compared` has the pairs of numbers or texts that the changed code compared in the real call."""
        self._numbers, self._texts, self._compared = hints["numbers"], hints["texts"], compared
        self._rounds, self._types, self._minds_dtypes = hints["rounds"], hints["types"], hints["minds_dtypes"]
        self._minds_sign = hints["minds_sign"]

    def of(self, value: Any, beside: list[Any]) -> Iterator[str]:
        """Yields the likeliest to tell first. `beside` are the other values of the call."""
        if isinstance(value, enum.Enum):
            yield from (f"type(old).{each.name}" for each in list(type(value))[:6] if each is not value)
        elif isinstance(value, bool):
            yield repr(not value)
        elif isinstance(value, _NUMBERS):
            yield from self._of_number(value, beside)
        elif isinstance(value, str):
            yield from self._of_text(value, beside)
        elif isinstance(value, bytes):
            yield from ("b''", "old + b'\\xff'", "old + b'\\n'")
        elif isinstance(value, datetime.date):
            yield from self._of_date(value, beside)
        elif isinstance(value, datetime.timedelta):
            yield from ("timedelta(0)", "old + timedelta(days=1)", "old + timedelta(milliseconds=500)")
        elif type(value) in (list, tuple):
            yield from self._of_sequence(value)
        elif type(value) in (set, frozenset, dict) and value:
            yield "type(old)()"
        else:
            yield from _of_table(value)

    def of_other_types(self, value: Any) -> Iterator[str]:
        """Yields the value converted to each type that the changed code asks about."""
        if is_table(value) and self._minds_dtypes:
            yield from ("old.astype(bool)", "old.astype(int)", "old.astype(float)", "old.astype(object)")
        for family in _CONVERTIBLE:
            if type(value).__name__ in family and type(value) is not str:
                others = (name for name in family if name in self._types and name != type(value).__name__)
                yield from (f"{name}(old)" for name in others)
        if type(value) is str and "bytes" in self._types:
            yield "old.encode()"

    def _of_sequence(self, value: Any) -> Iterator[str]:
        """Tries first the lengths that the code compares this one's with. A short tuple is else a record."""
        pairs = (each for pair in self._compared for each in (pair, pair[::-1]))
        bounds = [want for have, want in pairs if have == len(value) and type(want) is int and want < 40]
        filler = "old" if value else "type(old)('a')"
        for length in dict.fromkeys(bound + step for step in (0, 1, -1) for bound in bounds[:3]):
            if 0 <= length != len(value):
                yield f"({filler} * {length})[:{length}]"
        if value and (type(value) is list or len(value) > 3):
            yield from ("old[:0]", "old + old[:1]", "old[::-1]", "old[:1]", "old[1:]")

    def _of_number(self, value: Any, beside: list[Any]) -> Iterator[str]:
        """Yields numbers to try: what the code compares this one with, its neighbours, zero and halves."""
        if not math.isfinite(value):
            return
        met, moved = self._closing_the_gaps(value)
        others = [each for each in beside if type(each) in _NUMBERS and math.isfinite(each)]
        bounds = [*met, *self._numbers[:5]]
        near = [each + step for each in bounds for step in (0, 1, -1)]
        fractions = [] if isinstance(value, int) else [float(value) + 0.5, float(value) + 0.005]
        halves = _halves(value) if self._rounds else ()
        options = [
            *met,
            0,
            *halves[:2],
            *near[:3],
            *halves[2:],
            *near[3:],
            *moved[:4],
            *others[:3],
            value + 1,
            1,
            *fractions,
            value * 10 + 7,
        ]
        # Most numbers count something, so one is made negative only where the code looks for that.
        is_signed = value < 0 or any(each <= 0 for each in met)
        if self._minds_sign:
            yield _spelt(-value, value)
        for number in options:
            if number >= 0 or is_signed:
                yield _spelt(number, value)

    def _closing_the_gaps(self, value: Any) -> tuple[list[Any], list[float]]:
        """Returns what the code compared a number with, and that number moved by each other gap."""
        gaps = [(a, b) for pair in self._compared for a, b in (pair, pair[::-1]) if type(a) in (int, float)]
        met = [want for have, want in gaps if have == value]
        return met, [float(value) + want - have for have, want in gaps if have != value]

    def _of_text(self, value: str, beside: list[Any]) -> Iterator[str]:
        """Yields texts to try: what the code compares this one with, the empty one, and edits of it."""
        met = [b for pair in self._compared for a, b in (pair, pair[::-1]) if a == value]
        yield from map(repr, [*met[:6], ""])
        texts = [each for each in beside[:12] if type(each) is str and len(each) < 40]
        if re.match(r"\d{4}-\d\d-\d\d", value):
            yield from MOVED_DATES
            yield from (repr(each) for each in texts if each[:4] == value[:4])
            return
        if re.fullmatch(r"-?\d{1,12}(?:\.\d+)?", value):
            number = float(value) if "." in value else int(value)
            yield from map(repr, islice(self._of_number(number, []), 8))
        yield from self._edited_text(list(filter(str.isalpha, texts)))

    def _edited_text(self, beside: list[str]) -> Iterator[str]:
        """Works in the signs and words that the code looks for, and what real text often holds."""
        words = [each for each in self._texts if each[:1].isalnum() or len(each) > 2]
        for sign in [each for each in self._texts if each not in words][:3]:
            yield from (f"old + {sign!r} + old", f"old + {sign!r}", f"{sign!r} + old")
        yield from ("old.swapcase()", "' ' + old + ' '", *map(repr, words[:4]), "old + ' é<b>&\"'")
        yield from map(repr, beside)
        yield from (f"old + ' ' + {word!r}" for word in words[:2])
        for length in [each for each in self._numbers if type(each) is int and 3 < each < 2000][:1]:
            yield from (f"((old or 'a') * {length + 1})[:{each}]" for each in (length, length + 1))

    def _of_date(self, value: datetime.date, beside: list[Any]) -> Iterator[str]:
        """Yields dates to try: long ago, far ahead, today, and across the ends of months and years."""
        has_time = isinstance(value, datetime.datetime)
        today = "datetime.now(old.tzinfo)" if has_time else "date.today()"
        yield from (f"{today} - timedelta(days=400)", f"{today} + timedelta(days=400)")
        for other in beside:
            # One that was read from the clock would be another moment in the next run.
            if type(other) is type(value) and not getattr(other, "microsecond", 0) and other != value:
                yield f"old.replace{other.timetuple()[: 6 if has_time else 3]}"
        yield f"old.replace{NEW_YEAR.timetuple()[:3]}"
        yield from (today, *(f"old + timedelta(days={days})" for days in _DAYS))
        days = [each for each in self._numbers if type(each) is int and 1 < each < 400][:2]
        yield from (f"{today} - timedelta(days={each})" for each in days)
        yield from ("old.replace(month=12, day=31)", "old.replace(year=2024, month=2, day=29)")
        if has_time:
            yield "old.replace(hour=23, minute=30)"
            if value.tzinfo:  # type: ignore[attr-defined]
                yield "old.astimezone(timezone(timedelta(hours=-10)))"

    def of_kind(self, kind: str) -> Iterator[str]:
        """Yields values for what is now None, going by the name of its declared type."""
        kind = kind.lower()
        if "date" in kind:
            # Only Django's own fields are known to hold a time zone.
            now = "datetime.now(timezone.utc)" if "field" in kind else "datetime.now()"
            today = now if re.search(r"datetime(?!\.)", kind) else "date.today()"
            yield from (f"{today} + timedelta(days=400)", f"{today} - timedelta(days=400)", today)
            return
        found = [(kind.index(name), values) for name, values in _SAMPLES.items() if name in kind]
        values = min(found)[1] if found else ()
        yield from values
        if "'a'" in values:
            yield from map(repr, self._texts[:2])
        elif "1" in values:
            yield from (repr(int(each)) for each in self._numbers[:2])


def _halves(value: Any) -> tuple[float, ...]:
    """Returns amounts that ways of rounding disagree on. A fraction of one stays one."""
    if isinstance(value, int):
        return value + 1, 5, 25, 50, 1005
    return (0.125, 0.5, 0.005) if 0 < value < 1 else (2.5, 10.125, 2.675, 1234.999)


def _spelt(number: Any, like: Any) -> str:
    """Writes a number as source, in the type of the value that it replaces."""
    if isinstance(like, decimal.Decimal):
        return f"Decimal('{round(number, 6)}')"
    return repr(int(number) if isinstance(like, int) else round(float(number), 9))


def is_table(value: Any) -> bool:
    """Says whether the value is a frame or a series of pandas, or an array of numpy."""
    kinds = library_objects.lineage(type(value))
    return bool(kinds & {"pandas.DataFrame", "pandas.Series", "numpy.ndarray"} and value.ndim)


def _of_table(value: Any) -> Iterator[str]:
    """Yields variants of a frame or an array: with uneven numbers, one row, reversed and empty."""
    if is_table(value) and hasattr(value, "iloc"):
        yield from ("uneven(old)", "old.iloc[:1]", "old.iloc[::-1]", "old.iloc[:0]")
    elif is_table(value):
        yield from ("uneven(old)", "old[:1]", "old[::-1]", "old * 0", "old[:0]")
