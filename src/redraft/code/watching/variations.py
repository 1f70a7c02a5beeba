"""Lists the steps by which a live call can be varied, led by what the changed code reads and compares."""

from __future__ import annotations

import inspect
import json
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, zip_longest
from pathlib import PurePath
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlsplit

from . import databases, showing
from .altering import DROP, ROWS, ZONE, Step
from .calling import Call
from .glancing import attributes
from .loading import Tree
from .spelling import ALLOWED, DOUBTFUL, WILD, ZONES
from .substitutes import Substitutes
from .unpatched import kind_of, real

_DEEPEST, _MOST_SLOTS, _MOST_KEYS = 4, 80, 12
_CONTENTS = (
    "''",
    "old.rstrip('\\n')",
    "old + '\\n\\n'",
    "old + old",
    "old.replace('\\n', '\\r\\n')",
    "old + 'é'",
)
_FIELDS_OF_A_REQUEST = ("data", "json", "params", "query_string", "query_params")
_FRAMEWORK_TABLES = re.compile(r"django_|auth_permission|alembic_")
_OPEN_TO_ANY_VALUE = {"types.SimpleNamespace", "argparse.Namespace", "pydantic.BaseModel"}


class Slot(NamedTuple):
    """A place in a call that holds a value."""

    path: list[Any]
    name: str
    value: Any
    kind: str = ""
    """Its declared type, where that is known."""
    may_be_none: bool = False
    may_go: bool = False
    options: tuple[str, ...] | None = None
    """All that is to be tried in it, if that does not follow from its value."""
    standing: int = ALLOWED


class Survey:
    """Runs in a fork, so it may read whatever it likes."""

    def __init__(self, call: Call, tree: Tree, hints: dict[str, Any], compared: list[list[Any]]) -> None:
        self._call, self._tree, self._hints = call, tree, hints
        self._substitutes = Substitutes(hints, compared)
        self._reads, self._stakes = set(hints["reads"]), set(hints["stakes"])
        self._visited: set[int] = set()
        self._held_rows: set[tuple[str, Any]] = set()

    def steps(self) -> list[Step]:
        """Takes the slots in turn, so that a short list still tries each. Those at stake get more turns."""
        slots = list(
            islice(self._of_request() if self._call.is_request else self._of_arguments(), _MOST_SLOTS)
        )
        beside = [slot.value for slot in slots]
        slots += islice(self._of_databases(), _MOST_SLOTS)
        if self._hints["minds_time"]:
            slots.insert(0, Slot([ZONE], "", None, options=ZONES))
        ranked = []
        for order, slot in enumerate(slots):
            pace = 1 if slot.name.lstrip("_") in self._stakes or not slot.name else 2.5
            for turn, step in enumerate(self._steps_of(slot, beside)):
                ranked.append(((turn + 1) * pace, order, step))
        return [step for *_, step in sorted(ranked, key=lambda each: each[:2])]

    def _steps_of(self, slot: Slot, beside: list[Any]) -> Iterator[Step]:
        standing, values = slot.standing, list(slot.options or ())
        if slot.options is None:
            with suppress(Exception):
                values += self._substitutes.of(slot.value, beside)
        if slot.value is None and slot.options is None:
            values = list(self._substitutes.of_kind(slot.kind))
            if not values and slot.name in self._hints["nullable"]:
                # Nothing says what it takes, so these can reach a line and cannot show a fault.
                standing, values = WILD, ["0", "''", "1", "'a'"]
        elif slot.may_be_none:
            values.insert(0, "None")
        if slot.may_go:
            values.insert(0, DROP)
        for value in dict.fromkeys(values):
            if type(slot.value) not in (int, float, str, bool) or value != repr(slot.value):
                is_odd = value == DROP or value.startswith("-") or isinstance(slot.value, (str, bytes))
                least = DOUBTFUL if is_odd and slot.options is None else ALLOWED
                yield {"path": slot.path, "value": value, "standing": max(standing, least)}

    def _of_arguments(self) -> Iterator[Slot]:
        declared = self._hints["parameters"].get(self._call.entry, {})
        found = []
        for name, value in self._call.arguments.items():
            kind = declared.get(name, "")
            may_be_none = bool(re.search(r"\bNone\b|Optional", kind)) or name in self._hints["nullable"]
            found.append(self._within(Slot([name], name, value, kind, may_be_none and name != "self")))
        return _in_turn(found)

    def _within(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slot, and those of its parts."""
        if _names_a_file(slot.value):
            yield Slot([*slot.path, ["contents"]], slot.name, None, options=_CONTENTS, standing=DOUBTFUL)
            return
        if type(slot.value) is str and slot.value.startswith("/") and kind_of(slot.value) == "folder":
            return
        yield slot
        if len(slot.path) <= _DEEPEST and id(slot.value) not in self._visited:
            self._visited.add(id(slot.value))
            with suppress(Exception):
                yield from _in_turn([self._within(part) for part in self._parts(slot)])

    def _parts(self, slot: Slot) -> Iterator[Slot]:
        value, path = slot.value, slot.path
        kinds = showing.lineage(type(value))
        if kinds & {"pandas.DataFrame", "pandas.Series"}:
            yield from self._cells(slot)
        elif isinstance(value, Mapping) and hasattr(value, "copy"):
            yield from self._items(slot)
        elif type(value) in (list, tuple):
            for at in sorted({0, len(value) - 1, len(value) // 2} if value else ()):
                yield Slot([*path, ["item", at]], slot.name, value[at], standing=slot.standing)
        elif type(value) is str and value[:1] in "{[" and len(value) > 2:
            yield from self._parts(Slot([*path, ["json"]], slot.name, json.loads(value)))
        elif "django.Model" in kinds:
            yield from self._of_django_row(slot)
        elif type(value).__module__ != "builtins":
            yield from self._attributes(slot)

    def _items(self, slot: Slot) -> Iterator[Slot]:
        keys = [key for key in islice(slot.value, 200) if type(key) in (str, int)]
        keys.sort(key=lambda key: (key not in self._stakes, key not in self._reads))
        for key in keys[:_MOST_KEYS]:
            path, may_be_none = [*slot.path, ["item", key]], key in self._hints["nullable"]
            value = slot.value[key]
            yield Slot(path, str(key), value, "", may_be_none and not self._call.is_request, may_go=True)
        if slot.name in ("GET", "POST") or (self._call.is_request and slot.name in _FIELDS_OF_A_REQUEST):
            yield from self._added(slot.path, "item", keys)

    def _added(self, path: list[Any], way: str, present: list[Any]) -> Iterator[Slot]:
        """Yields a slot for each key that the code looks up and that the request lacks."""
        texts = [each for each in self._hints["texts"] if each not in self._hints["keys"]]
        options = tuple(map(repr, ["1", "", *texts[:3], "a", "0", *map(str, self._hints["numbers"][:2])]))
        for key in [each for each in self._hints["keys"] if each not in present][:5]:
            yield Slot([*path, [way, key]], key, None, options=options, standing=DOUBTFUL)

    def _cells(self, slot: Slot) -> Iterator[Slot]:
        frame = slot.value
        columns = [None] if frame.ndim == 1 else [each for each in frame.columns if type(each) in (str, int)]
        columns.sort(key=lambda name: (name not in self._stakes, name not in self._reads))
        for column in columns[:5] if len(frame) else ():
            cells = (frame if column is None else frame[column]).tolist()
            for row in sorted({0, len(cells) // 2, len(cells) - 1}):
                path, name = [*slot.path, ["cell", row, column]], slot.name if column is None else str(column)
                alike = [
                    repr(each) for each in cells[max(row - 1, 0) :][:2] if type(each) in (int, float, str)
                ]
                signs = ["0", "-old"] if type(cells[row]) in (int, float) else []
                others = islice(self._substitutes.of(cells[row], []), 3 if row == 0 else 0)
                options = ("None", *signs[:1], *alike, *signs[1:], *others)
                yield Slot(path, name, cells[row], options=options, standing=DOUBTFUL)

    def _of_django_row(self, slot: Slot) -> Iterator[Slot]:
        row = slot.value
        self._held_rows.add((row._meta.db_table, row.pk))
        for field in row._meta.concrete_fields:
            if {field.name, field.attname} & self._reads and not field.primary_key:
                path, value = [*slot.path, ["attribute", field.name]], getattr(row, field.name)
                kind = "" if field.is_relation else field.get_internal_type()
                yield Slot(path, field.name, value, kind, field.null, options=_choices(field))

    def _attributes(self, slot: Slot) -> Iterator[Slot]:
        """Only what a caller could have set is varied: any other attribute may be bound up with the rest."""
        holder, kinds = slot.value, showing.lineage(type(slot.value))
        if {each.partition(".")[2] for each in kinds} & set(self._hints["rebuilt"]):
            return
        if "django.HttpRequest" in kinds:
            for name in sorted({"GET", "POST", "user"} & self._reads):
                user = getattr(holder, name, None)
                yield Slot(
                    [*slot.path, ["attribute", name]], name, getattr(user, "_wrapped", user), options=()
                )
            return
        columns = getattr(getattr(type(holder), "__table__", None), "columns", {})
        if columns:
            self._held_rows.add((type(holder).__table__.name, getattr(holder, "id", None)))
        settable, declared = _settable(holder), _annotations(type(holder))
        held = holder._asdict() if "builtins.tuple" in kinds else attributes(holder)
        for name in sorted({*held, *columns.keys()}):
            if name.lstrip("_") not in self._reads or getattr(columns.get(name), "primary_key", False):
                continue
            path, value = [*slot.path, ["attribute", name]], getattr(holder, name)
            kind = str(columns[name].type) if name in columns else declared.get(name.lstrip("_"), "")
            may_be_none = (
                columns[name].nullable if name in columns else bool(re.search("None|Optional", kind))
            )
            if settable is None or name.lstrip("_") in settable or name in columns:
                yield Slot(path, name, value, kind, may_be_none)
            elif self._tree.is_own(type(value)) or showing.is_row(value):
                yield Slot(path, name, value, options=())

    def _of_request(self) -> Iterator[Slot]:
        given = {
            name: each for name, each in self._call.arguments.items() if name not in ("client", "program")
        }
        found = [self._of_url(str(given.pop("url")), given)] if "url" in given else []
        for name, value in given.items():
            if name in (*_FIELDS_OF_A_REQUEST, "headers", "args", "input") and value is not None:
                found.append(self._within(Slot([name], name, value)))
        if type(given.get("args")) is list:
            flags = [each for each in self._hints["texts"] if re.fullmatch(r"--[\w-]+", each)]
            found.append(
                iter([Slot(["args"], "", None, options=tuple(f"old + [{each!r}]" for each in flags))])
            )
        # Without its cookies, a client is no longer signed in.
        if getattr(self._call.arguments["client"], "cookies", None):
            path = ["client", ["attribute", "cookies"]]
            found.append(iter([Slot(path, "", None, options=("type(old)()",))]))
        return _in_turn(found)

    def _of_url(self, url: str, given: dict[str, Any]) -> Iterator[Slot]:
        parts = urlsplit(url)
        fields = dict(parse_qsl(parts.query, keep_blank_values=True))
        for name, value in fields.items():
            yield Slot(["url", ["field", name]], name, value, may_go=True)
        for at, segment in enumerate(parts.path.split("/")):
            if segment.isdecimal():
                yield Slot(["url", ["segment", at]], "", None, options=("old + 1", "old + 1000", "old - 1"))
        if self._call.entry == "client:get" and not any(given.get(name) for name in _FIELDS_OF_A_REQUEST):
            yield from self._added(["url"], "field", list(fields))

    def _of_databases(self) -> Iterator[Slot]:
        """Code that loads its own rows can be reached only through the database."""
        found = []
        for connection in databases.connections()[:2]:
            for table, (names, rows) in databases.tables(connection).items():
                if rows and not _FRAMEWORK_TABLES.match(table):
                    columns = databases.columns(connection, table)
                    read = [each for each in columns if each[0].removesuffix("_id") in self._reads]
                    found += [self._of_column(table, each, rows, names.index(each[0])) for each in read]
        return _in_turn(found)

    def _of_column(self, table: str, column: tuple[str, str, bool], rows: Any, at: int) -> Iterator[Slot]:
        name, kind, may_be_none = column
        present = [repr(each) for each in dict.fromkeys(row[at] for row in rows.values())][:3]
        for row in sorted({min(rows), max(rows)}):
            value = rows[row][at]
            options = _choices(_django_field(table, name)) or self._of_stored(value, kind, present)
            if (table, row) not in self._held_rows:
                options = tuple(each for each in options if each != repr(value))
                yield Slot([ROWS, table, row, name], name, value, kind, may_be_none, options=options)

    def _of_stored(self, value: Any, kind: str, present: list[str]) -> tuple[str, ...]:
        """SQLite stores truth as a number, and dates as text."""
        if "bool" in kind:
            return "0", "1"
        if "date" in kind and value is None:
            return ("'2024-06-15 12:00:00'" if "time" in kind else "'2024-06-15'",)
        if "date" in kind:
            return tuple(f"days_later(old, {days})" for days in (-400, 400, 1, -1))
        if kind == "key" or (type(value) is str and value[:1] in ("{", "[")):
            return tuple(each for each in present if each != "None")
        others = self._substitutes.of_kind(kind) if value is None else self._substitutes.of(value, [])
        return tuple(each for each in islice(others, 8) if "Decimal" not in each)


def _in_turn(sources: list[Iterator[Slot]]) -> Iterator[Slot]:
    return (slot for turn in zip_longest(*sources) for slot in turn if slot)


def _names_a_file(value: Any) -> bool:
    if not (isinstance(value, PurePath) or (type(value) is str and 0 < len(value) < 300)):
        return False
    return kind_of(str(value)) == "file" and real.stat(value).st_size < 100_000


def _settable(holder: Any) -> set[str] | None:
    """Names the parameters of its constructor. None means that it is a plain record of its attributes."""
    kinds = showing.lineage(type(holder))
    if kinds & _OPEN_TO_ANY_VALUE or "unittest.NonCallableMock" in kinds or isinstance(holder, tuple):
        return None
    return {name for base in type(holder).__mro__ for name in _parameters(base)}


def _parameters(kind: type) -> Mapping[str, Any]:
    constructor = vars(kind).get("__init__")
    return inspect.signature(constructor).parameters if inspect.isfunction(constructor) else {}


def _annotations(kind: type) -> dict[str, str]:
    """Returns the declared types as text. A default of None counts as a part of the type."""
    found = {}
    for base in reversed(kind.__mro__):
        for name, each in _parameters(base).items():
            found[name] = f"{'' if each.annotation is each.empty else each.annotation}"
            found[name] += " | None" if each.default is None else ""
        with suppress(Exception):
            found.update({name: str(each) for name, each in getattr(base, "__annotations__", {}).items()})
    return found


def _django_field(table: str, column: str) -> Any:
    apps = getattr(sys.modules.get("django.apps"), "apps", None)
    models = (
        [each for each in apps.get_models() if each._meta.db_table == table] if apps and apps.ready else []
    )
    return next((f for model in models for f in model._meta.concrete_fields if f.column == column), None)


def _choices(field: Any) -> tuple[str, ...] | None:
    keys = [getattr(key, "value", key) for key, _ in getattr(field, "flatchoices", ())]
    return tuple(repr(key) for key in keys[:6] if type(key) in (int, str)) or None
