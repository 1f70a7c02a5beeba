"""Where the side effects of two calls part, in words."""

import logging
from collections.abc import Iterator
from typing import Any

from redraft.code.engine.differences import Difference, Order, describe_difference, first_difference, shown
from redraft.code.engine.watched_runs import Record

_NOTHING = ["dict", []]
_TEXTS = {"out": "prints", "err": "writes to stderr"}
_VALUES = {
    "files": ("leaves the files", _NOTHING),
    "processes": ("starts", ["list", []]),
    "mail": ("sends the mail", ["list", []]),
    "slept": ("sleeps for", ["float", "0.0"]),
    "timers": ("leaves timers set for", ["list", []]),
}
# A session is signed with the time, and shows in what later requests are allowed.
_IDLE_TABLES = {"django_session"}
LOG_METHODS = ("debug", "info", "warning", "warn", "error", "exception", "critical", "log")


def of_effects(old: Record, new: Record, line: str = "") -> Difference | None:
    """Returns the first difference between two calls' side effects.

    `line` is the source of the call, where a test can be written for it.
    """
    found = next(filter(None, _differences(old, new)), None) if old != new else None
    return found and found._replace(check=(line, *found.check) if line and found.check else ())


def _differences(old: Record, new: Record) -> Iterator[Difference | None]:
    """Yields the difference, or None, for each kind of side effect in turn."""
    yield _of_rows(old, new)
    for kind, verb in _TEXTS.items():
        yield describe_difference(old.get(kind, ""), new.get(kind, ""), Order(), verb, "")
    for kind, (verb, nothing) in _VALUES.items():
        yield describe_difference(old.get(kind, nothing), new.get(kind, nothing), Order(), verb, "")
    yield _of_mocks(old.get("mocks", []), new.get("mocks", []))
    yield _of_logs(old.get("logs", []), new.get("logs", []))
    yield _of_warnings(old.get("warnings", []), new.get("warnings", []))


def _items(encoded: Any) -> dict[Any, Any]:
    """Returns an encoded dict as a dict, and anything else as an empty one."""
    return dict(encoded[1]) if isinstance(encoded, list) and encoded[0] == "dict" else {}


def _of_rows(old: Record, new: Record) -> Difference | None:
    """Returns how the rows that two calls wrote differ. A column that is new does not count."""
    tables = [_items(each.get("rows")) for each in (old, new)]
    columns = {table: names[1] for table, names in _items(old.get("columns")).items()}
    for table in sorted({*tables[0], *tables[1]} - _IDLE_TABLES):
        rows = [_items(each.get(table)) for each in tables]
        for row in sorted({*rows[0], *rows[1]}):
            was, now = (each.get(row, _NOTHING) for each in rows)
            if isinstance(now, list) and table in columns:
                now = ["dict", [cell for cell in now[1] if cell[0] in columns[table]]]
            if first_difference(was, now, Order()):
                return Difference(_of_row(table, row, was, now), _of_row(table, row, now, was))
    if new.get("uncommitted") and tables[0] and not old.get("uncommitted"):
        return Difference("commits its rows", "leaves them uncommitted")
    return None


def _of_row(table: str, row: int, cells: Any, others: Any) -> str:
    """Says in words what one version did to a row, naming the cells in which the other's differ."""
    if cells is None or cells == _NOTHING:
        return f"deletes row {row} of {table}" if cells is None else f"leaves row {row} of {table} alone"
    theirs = _items(others)
    unlike = [cell for cell in _items(cells).items() if cell[0] not in theirs or theirs[cell[0]] != cell[1]]
    listed = unlike or list(_items(cells).items())
    written = ", ".join(f"{name}={shown(value, 60)}" for name, value in listed[:3])
    return f"writes {'' if unlike else 'only '}{written} in row {row} of {table}"


def _of_mocks(old: list[Any], new: list[Any]) -> Difference | None:
    """Returns a call of a mock that only one version makes. How often and in which order is free."""
    old, new = ([call for call in calls if not call[0].endswith(LOG_METHODS)] for calls in (old, new))
    lost = next((call for call in old if not any(_is_one_call(call, each) for each in new)), None)
    # What else is done to a container of the project's own is its own business.
    outward = [call for call in new if not call[2] or (lost and call[0] == lost[0])]
    added = next((call for call in outward if not any(_is_one_call(each, call) for each in old)), None)
    if lost and added and lost[0] == added[0]:
        return describe_difference(lost[1], added[1], Order(), f"calls the mock {lost[0]} with", "")
    if lost:
        return Difference(f"calls the mock {lost[0]} with {shown(lost[1])}", "does not")
    return (
        Difference(f"does not call the mock {added[0]}", f"calls it with {shown(added[1])}")
        if added
        else None
    )


def _is_one_call(old: list[Any], new: list[Any]) -> bool:
    """Says whether two calls of mocks have the same name and the same arguments."""
    return bool(old[0] == new[0] and not first_difference(old[1], new[1], Order()))


def _of_logs(old: list[Any], new: list[Any]) -> Difference | None:
    """Returns a difference if a log message is lost or fails to format. Wording and additions are free."""
    if all(formats for _, formats in old) and not all(formats for _, formats in new):
        return Difference("logs a message" if old else "logs nothing", "logs one that fails to format")
    gravest = [max((level for level, _ in each), default=0) for each in (old, new)]
    counts = [sum(level >= logging.WARNING for level, _ in each) for each in (old, new)]
    if (old and not new) or counts[1] < counts[0]:
        check = (f"assert len(caplog.records) >= {counts[0]}",) if counts[0] else ()
        levels = [", ".join(logging.getLevelName(level) for level, _ in each[:4]) for each in (old, new)]
        return Difference(
            f"logs at {levels[0]}", f"logs only at {levels[1]}" if gravest[1] else "logs nothing", check
        )
    return None


def _of_warnings(old: list[Any], new: list[Any]) -> Difference | None:
    """Returns a difference if a warning is new, or if one of the project's own has gone."""
    kinds = [{kind for kind, _ in each} for each in (old, new)]
    own = {kind for kind, is_own in old if is_own}
    if own <= kinds[1] and kinds[1] <= kinds[0]:
        return None
    words = [f"warns with {', '.join(sorted(each))}" if each else "warns of nothing" for each in kinds]
    check = f"assert sorted({{each.category.__name__ for each in recwarn}}) == {sorted(kinds[0])}"
    return Difference(words[0], words[1], (check,))
