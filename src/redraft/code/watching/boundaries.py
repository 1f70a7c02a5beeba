"""Puts a call's values right on the lines that its data draws: at a stored value, or at the end of a list."""

from __future__ import annotations

import datetime
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

from . import databases
from .cases import DOUBTFUL
from .slots import Slot
from .variation_steps import Step

_MOST_BOUNDS, _MOST_PAIRS = 4, 2
_DATE = re.compile(r"\d{4}-\d\d-\d\d")


class Boundaries:
    """Makes variations that put a call's numbers and dates right on the edges of its data."""

    def __init__(self, slots: list[Slot], stakes: set[str], lengths: list[int]) -> None:
        """`slots` are the call's own. `lengths` are those of the lists that the changed code sliced."""
        self._slots = [slot for slot in slots if slot.options is None and _measure(slot.value) is not None]
        self._slots.sort(key=lambda slot: slot.name not in stakes)
        self._stakes, self._counts = stakes, list(lengths)
        self._texts = [slot for slot in slots if slot.options is None and type(slot.value) is str]
        self._stored: list[Any] = []
        self._columns: list[list[Any]] = []
        for connection in databases.connections()[:2]:
            for names, rows in databases.tables(connection).values():
                columns = [at for at, name in enumerate(names) if name in stakes and not name.endswith("id")]
                self._stored += [row[at] for row in islice(rows.values(), 2) for at in columns]
                self._columns += [[row[at] for row in rows.values()] for at in columns]
                self._counts += [len(rows)] if columns and rows else []

    def at_the_data(self) -> Iterator[list[Step]]:
        """Yields variations that meet what the rows and the lists hold now."""
        for low, high in self._spans():
            for bound in self._bounds(low):
                yield from _moved(low, high, start=bound)
                yield from _moved(low, high, end=bound)
        for slot in self._slots[:4]:
            for bound in self._bounds(slot):
                yield [_step(slot, bound)]

    def at_other_rows(self) -> Iterator[list[Step]]:
        """Yields variations that replace a text with others from the column in which it is stored."""
        for slot in self._texts[:4]:
            column = next((each for each in self._columns if slot.value in each), [])
            others = [each for each in dict.fromkeys(column) if type(each) is str and each != slot.value]
            for other in others[:_MOST_BOUNDS]:
                yield [{"path": slot.path, "value": repr(other), "standing": max(slot.standing, DOUBTFUL)}]

    def at_the_count(self) -> Iterator[list[Step]]:
        """Yields variations that just use up a list: one page of all, and the last of pages of one."""
        whole = [slot for slot in self._slots if type(_measure(slot.value)) is int][:3]
        for count in list(dict.fromkeys(self._counts))[:2]:
            for slot in whole:
                yield [_step(slot, count)]
                for other in whole:
                    if other is not slot:
                        yield [_step(slot, count), _step(other, 1)]

    def next_to_itself(self) -> Iterator[list[Step]]:
        """Yields the spans that touch the call's own, for a second call to ask for."""
        for low, high in self._spans():
            yield from _moved(low, high, start=_measure(high.value))
            yield from _moved(low, high, end=_measure(low.value))

    def around_itself(self) -> Iterator[list[Step]]:
        """Yields each span that the changed code names with both ends moved: wider, narrower and shifted."""
        for low, high in self._spans():
            if {low.name, high.name} <= self._stakes and low.name != high.name:
                with suppress(OverflowError):
                    for start, end in _overlapping(_measure(low.value), _measure(high.value)):
                        yield [_step(low, start), _step(high, end)]

    def _spans(self) -> list[tuple[Slot, Slot]]:
        """Lists pairs of slots that may be a start and an end, the lower first."""
        found = []
        for one, other in combinations(self._slots[:6], 2):
            with suppress(TypeError):
                first, second = _measure(one.value), _measure(other.value)
                if type(first) is type(second) and one.path[1:-1] == other.path[1:-1] and first != second:
                    found.append((one, other) if first < second else (other, one))
        return found[:_MOST_PAIRS]

    def _bounds(self, slot: Slot) -> list[Any]:
        """Lists the values in the database that are of the same type as the slot's."""
        own = _measure(slot.value)
        alike = [each for each in map(_measure, self._stored) if type(each) is type(own)]
        if isinstance(own, datetime.datetime):
            # One that was read from the clock would be another moment in the next run.
            alike = [each.replace(tzinfo=own.tzinfo) for each in alike if not each.microsecond]
        return list(dict.fromkeys(alike))[:_MOST_BOUNDS]


def _measure(value: Any) -> Any:
    """Returns the number or the moment that a value is or spells, or else None."""
    if type(value) in (int, float, datetime.date, datetime.datetime):
        return value if value == value and value not in (float("inf"), float("-inf")) else None
    if type(value) is str and re.fullmatch(r"[0-9]{1,12}", value):
        return int(value)
    if type(value) is str and _DATE.match(value):
        with suppress(ValueError):
            return (datetime.date if len(value) == 10 else datetime.datetime).fromisoformat(value)
    return None


def _overlapping(start: Any, end: Any) -> Iterator[tuple[Any, Any]]:
    """Yields spans that surround this one, lie within it and cross each end. None is empty or negative."""
    if type(start) is int:
        margin: Any = 1
    elif type(start) is datetime.date:
        margin = datetime.timedelta(days=1)
    else:
        margin = (end - start) / 4
    for start_move, end_move in ((-1, 1), (1, -1), (1, 1), (-1, -1)):
        first, last = start + start_move * margin, end + end_move * margin
        if first < last and (isinstance(first, datetime.date) or first >= 0):
            yield first, last


def _moved(low: Slot, high: Slot, *, start: Any = None, end: Any = None) -> Iterator[list[Step]]:
    """Yields the span with its length kept, unless that takes it below zero."""
    length = _measure(high.value) - _measure(low.value)
    with suppress(OverflowError):
        start = end - length if start is None else start
        if isinstance(start, datetime.date) or start >= 0:
            yield [_step(low, start), _step(high, start + length)]


def _step(slot: Slot, measure: Any) -> Step:
    """Writes the measure in the form that the slot's value has."""
    if type(slot.value) is not str:
        value = repr(measure)
        if isinstance(measure, datetime.date):
            has_time = isinstance(measure, datetime.datetime)
            fields = (*measure.timetuple()[:6], getattr(measure, "microsecond", 0))
            value = f"old.replace{fields if has_time else fields[:3]}"
    elif isinstance(measure, datetime.datetime):
        precision = "minutes" if slot.value[16:17] != ":" else "auto"
        value = repr(measure.isoformat(slot.value[10], precision))
    else:
        value = repr(str(measure))
    return {"path": slot.path, "value": value, "standing": max(slot.standing, DOUBTFUL)}
