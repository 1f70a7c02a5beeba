"""Changes one thing about a live call: a part of an argument, a stored cell or row, or the time zone.

A step is JSON, so that the other tree can take the very same one. Its `path` starts with a parameter, a name
among the call's surroundings, `ROWS`, `ZONE`, `ENVIRONMENT` or `TEST_INPUT`. Its `value` is source, in which
`old` stands for what was there. It may be marked `is_new`, if only the new version takes what it sets,
`is_invalid`, if it counts only where the base refuses it, or `is_guess`, if only where the base has a route.
"""

from __future__ import annotations

import copy
import datetime
import decimal
import json
import math
import os
import re
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode, urlsplit

from . import library_objects, row_edits
from .live_calls import Arguments, LiveCall

Step = dict[str, Any]
Undo = list[Callable[[], object]]

ROWS, ZONE, ENVIRONMENT, TEST_INPUT = "#rows", "#zone", "#environment", "#test"
DROP, COPY = "DROP", "COPY"
AGAIN: Step = {"path": ["#again"], "value": "", "standing": 0}
"""Makes the call as it is first, so that the varied one meets what it left behind."""
_DROPPED = object()
_NAMES = {
    DROP: _DROPPED,
    "Decimal": decimal.Decimal,
    "date": datetime.date,
    "datetime": datetime.datetime,
    "timedelta": datetime.timedelta,
    "timezone": datetime.timezone,
    "nan": float("nan"),
}


def apply(call: LiveCall, step: Step, undo: Undo) -> None:
    """Rebinds the call's parameter. Containers are copied, and what is changed in place joins `undo`."""
    first, *path = step["path"]

    compute = partial(_evaluated, step["value"], call.space)
    if first == ZONE:
        earlier = os.environ.get("TZ")
        undo.append(lambda: set_zone(earlier))
        set_zone(compute(None))
    elif first == ENVIRONMENT:
        was = os.environ.get(path[0], _DROPPED)
        undo.append(lambda: _set_variable(path[0], was))
        _set_variable(path[0], compute(was))
    elif first == TEST_INPUT:
        # The test takes the step itself, when it comes to that input.
        call.arguments[first] = [*call.arguments.get(first, ()), step]
    elif first == ROWS:
        with _seen_by_sessions(call.arguments):
            undo.append(_edit_rows(path, step["value"], compute))
    elif first in call.surroundings and first not in call.arguments:
        _assigned(call.surroundings[first], path, compute, undo)
    else:
        call.arguments[first] = _assigned(call.arguments.get(first), path, compute, undo)


def applied_to(value: Any, path: list[Any], source: str) -> Any:
    """Returns the value with its part at that path set to what the source gives."""
    return _assigned(value, path, partial(_evaluated, source, {}), [])


def _evaluated(source: str, module_globals: dict[str, Any], old: Any) -> Any:
    """Evaluates a step's source, with `old` standing for the value that it replaces."""
    helpers = {"days_later": _days_later, "at_time": _at_time, "uneven": _uneven}
    return eval(source, {**module_globals, **_NAMES, **helpers, "old": old})


def _uneven(table: Any) -> Any:
    """Adds a different small number to each numeric cell of a frame, a series or an array.

    Tests like to fill these with one value, or symmetrically, which hides a wrong row, column or axis.
    """
    import numpy

    def offsets(shape: tuple[int, ...]) -> Any:
        cells = numpy.arange(math.prod(shape)).reshape(shape)
        return (cells * cells + 3 * cells) % 11 + 1

    if not hasattr(table, "columns"):
        return table + offsets(table.shape)
    changed, numbers = table.copy(), table.select_dtypes("number")
    changed[numbers.columns] = numbers + offsets(numbers.shape)
    return changed


def _set_variable(name: str, value: Any) -> None:
    """Sets an environment variable, or removes it if the value is the marker for dropping."""
    if value is _DROPPED:
        del os.environ[name]
    else:
        os.environ[name] = value


def set_zone(zone: str | None) -> None:
    """Sets this process's time zone to a value of TZ, or with None to the system's own."""
    if zone is None:
        os.environ.pop("TZ", None)
    else:
        os.environ["TZ"] = zone
    time.tzset()


def _days_later(text: str, days: int) -> str:
    """Moves a date that the database holds as text."""
    return str(datetime.date.fromisoformat(text[:10]) + datetime.timedelta(days=days)) + text[10:]


def _at_time(text: str, clock: str) -> str:
    """Sets the hour and the minute of a moment that is held as text. A date has neither."""
    if len(text) < 16:
        raise ValueError(f"{text} has no time of day")
    return text[:11] + clock + text[16:]


def _edit_rows(path: list[Any], source: str, compute: Callable[[Any], Any]) -> row_edits.Undoing:
    """Changes the cell at that path or, if it names no column, copies or deletes the row."""
    table, row, *column = path
    if column:
        return row_edits.set_cell(table, row, column[0], compute)
    return row_edits.copy_row(table, row) if source == COPY else row_edits.delete_row(table, row)


@contextmanager
def _seen_by_sessions(arguments: Arguments) -> Iterator[None]:
    """Has any SQLAlchemy session among the arguments see the rows that are changed behind its back."""
    sessions = library_objects.flush_sessions(arguments.values())
    yield
    for session in sessions:
        session.expire_all()


def _assigned(holder: Any, path: list[Any], compute: Callable[[Any], Any], undo: Undo) -> Any:
    """Returns the holder, or a copy of it, with the new value at the end of the path."""
    if not path:
        return compute(holder)
    kind, *key = path[0]
    read, write = _WAYS[kind]
    old = read(holder, *key)
    new = _assigned(old, path[1:], compute, undo)
    if new is old:
        return holder
    changed = write(holder, *key, new)
    if changed is holder:
        undo.append(lambda: write(holder, *key, old))
    return changed


def _set_attribute(holder: Any, name: str, value: Any) -> Any:
    """Sets an attribute, of a frozen record too, and saves it if the holder is a stored Django row."""
    if isinstance(holder, tuple):
        return holder._replace(**{name: value})  # type: ignore[attr-defined]
    # Setting a field also marks it as given, which could not be undone.
    if hasattr(type(holder), "model_copy") and name in type(holder).model_fields:
        return holder.model_copy(update={name: value})
    try:
        setattr(holder, name, value)
    except (AttributeError, ValueError):
        if not hasattr(holder, "__dataclass_fields__"):
            raise
        object.__setattr__(holder, name, value)
    # The code may read the attribute, or may ask the database.
    is_stored = "django.Model" in library_objects.lineage(type(holder)) and not holder._state.adding
    if is_stored and name in {field.name for field in holder._meta.concrete_fields}:
        type(holder)._base_manager.filter(pk=holder.pk).update(**{name: value})
    return holder


def _item(holder: Any, key: Any) -> Any:
    """Returns an item of a sequence or a mapping, or the marker for dropping if a key is missing."""
    return holder[key] if isinstance(holder, (list, tuple)) else (holder or {}).get(key, _DROPPED)


def _set_item(holder: Any, key: Any, value: Any) -> Any:
    """Returns a copy of a list, a tuple or a mapping, with one item replaced or dropped."""
    if isinstance(holder, tuple):
        items = (*holder[:key], value, *holder[key:][1:])
        return items if type(holder) is tuple else type(holder)(*items)
    changed = {} if holder is None else holder.copy() if hasattr(holder, "copy") else copy.copy(holder)
    if value is _DROPPED:
        del changed[key]
    else:
        changed[key] = value
    return changed


def _cell(frame: Any, row: int, column: Any = None) -> Any:
    """Returns the cell of a pandas frame, or of a series if there is no column, by its row's position."""
    return (frame if column is None else frame[column]).iloc[row]


def _set_frame_cell(frame: Any, row: int, column: Any, value: Any) -> Any:
    """Returns a copy of a pandas frame or series with one cell replaced. None makes it missing."""
    series = frame if column is None else frame[column]
    changed = series.where([at != row for at in range(len(series))], *([] if value is None else [value]))
    if column is None:
        return changed
    frame = frame.copy()
    frame[column] = changed
    return frame


def _field(url: str, name: str) -> Any:
    """Returns a field of a URL's query, or the marker for dropping if it has none of that name."""
    return dict(parse_qsl(urlsplit(str(url)).query, keep_blank_values=True)).get(name, _DROPPED)


def _set_field(url: str, name: str, value: Any) -> str:
    """Returns the URL with one field of its query set or dropped. A list repeats the field."""
    parts = urlsplit(str(url))
    fields = [pair for pair in parse_qsl(parts.query, keep_blank_values=True) if pair[0] != name]
    added = [] if value is _DROPPED else [(name, value)]
    return parts._replace(query=urlencode([*fields, *added], doseq=True)).geturl()


def _set_segment(url: str, at: int, value: Any) -> str:
    """Returns the URL with one segment of its path replaced."""
    parts = urlsplit(str(url))
    segments = parts.path.split("/")
    segments[at] = str(value)
    return parts._replace(path="/".join(segments)).geturl()


def _contents(path: Any) -> str:
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def _set_contents(path: Any, text: str) -> Any:
    with open(path, "w", encoding="utf-8", newline="") as file:
        file.write(text)
    return path


def _set_entry(folder: Any, name: str, model: Any) -> Any:
    """Adds a copy of the folder's file `model` under that name, or takes the copy away again."""
    added = Path(folder, name)
    is_nested = "/" in name
    if model is _DROPPED:
        added.unlink()
        if is_nested:
            added.parent.rmdir()
        return folder
    if is_nested:
        added.parent.mkdir()
    with added.open("xb") as file:
        file.write(Path(folder, model).read_bytes())
    return folder


_WAYS: dict[str, tuple[Any, Any]] = {
    "attribute": (getattr, _set_attribute),
    "item": (_item, _set_item),
    "cell": (_cell, _set_frame_cell),
    "field": (_field, _set_field),
    "segment": (lambda url, at: int(urlsplit(str(url)).path.split("/")[at]), _set_segment),
    "json": (json.loads, lambda _, value: json.dumps(value)),
    "contents": (_contents, _set_contents),
    "entry": (lambda folder, name: _DROPPED, _set_entry),
}
_FORMS = {
    "attribute": "{0}.{1}",
    "item": "{0}[{1!r}]",
    "field": "{0}.query[{1!r}]",
    "segment": "{0}.path[{1}]",
    "json": "{0}",
    "contents": "contents({0})",
}


def told(step: Step) -> str:
    """Writes a step as an assignment, for a person to read."""
    target, *path = step["path"]
    if step == AGAIN:
        return "after the test's own call"
    if target == ZONE:
        return f"TZ = {step['value']}"
    if target == TEST_INPUT:
        line, _, source = path[0].split(":", 2)
        if not source.isidentifier() or source in ("True", "False"):
            return f"with {step['value'].replace('old', source, 1)} for {source} in line {line} of the test"
        return f"{told({**step, 'path': [source, *path[1:]]})} after line {line} of the test"
    target = target.lstrip("@")
    if target == ENVIRONMENT:
        target, path = f"os.environ[{path[0]!r}]", []
    if step["value"] == COPY:
        return f"with a second row like {path[0]}[{path[1]}]"
    if target == ROWS:
        target, path = ".".join([f"{path[0]}[{path[1]}]", *path[2:]]), []
    for kind, *key in path:
        if kind == "entry":
            return f"with a copy of {step['value']} as {key[0]!r} in {target}"
        if kind == "cell":
            target += f".iloc[{key[0]}]" if key[1] is None else f"[{key[1]!r}].iloc[{key[0]}]"
        else:
            target = _FORMS[kind].format(target, *key)
    if step["value"] == DROP:
        return f"del {target}"
    value = re.sub(r"(?<!['\"])\bold\b(?!['\"])", lambda _: target, step["value"])
    return f"{target} = {value}"
