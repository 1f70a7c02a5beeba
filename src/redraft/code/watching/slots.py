"""The places in a live call that hold a value: its arguments, and their items, cells and attributes."""

from __future__ import annotations

import inspect
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any, NamedTuple

from . import disk_edits, library_objects
from .cases import ALLOWED, DOUBTFUL, WILD
from .loading import LoadedTree
from .passive_encoding import attributes
from .spots import with_number
from .substitutes import Substitutes

FIELDS_OF_A_REQUEST = ("data", "json", "params", "query_string", "query_params")

_DEEPEST, _MOST_KEYS = 7, 12
_OPEN_TO_ANY_VALUE = {"types.SimpleNamespace", "argparse.Namespace", "pydantic.BaseModel", "builtins.tuple"}


class Slot(NamedTuple):
    """One place in a call that holds a value, and what is known of the values that it may take."""

    path: list[Any]
    name: str
    value: Any = None
    kind: str = ""
    """Its declared type, where that is known."""
    may_be_none: bool = False
    may_go: bool = False
    options: tuple[str, ...] | None = None
    """All that is to be tried in it, if that does not follow from its value."""
    standing: int = ALLOWED

    def part(self, step: list[Any], name: str, value: Any = None, **about: Any) -> Slot:
        """Returns the slot of a part of this one's value, which that step leads to."""
        return Slot([*self.path, step], name, value, **about)


def in_turn(sources: Iterable[Iterable[Slot]]) -> Iterator[Slot]:
    """Yields the first slot of each source, then the second of each, and so on."""
    return (slot for turn in zip_longest(*sources) for slot in turn if slot)


def admits_none(kind: str) -> bool:
    """Says whether an annotation, given as text, allows None."""
    return bool(re.search(r"\bNone\b|Optional", kind))


def repeated(value: Any) -> tuple[str, ...]:
    """Lists, for a field of a query, its value before and after another one, as in `?tag=a&tag=aa`."""
    other = str(value) + str(value)[-1:]
    return repr([value, other]), repr([other, value])


def choices(field: Any) -> tuple[str, ...] | None:
    """Lists what a Django field may hold, if it says so."""
    keys = [getattr(key, "value", key) for key, _ in getattr(field, "flatchoices", ())]
    return tuple(repr(key) for key in keys[:6] if type(key) in (int, str)) or None


class Slots:
    """Goes only where the changed code, or code near it, reads. In its fork it may load anything."""

    def __init__(
        self,
        tree: LoadedTree,
        hints: dict[str, Any],
        substitutes: Substitutes,
        stakes: set[str],
        *,
        is_request: bool,
    ) -> None:
        self._tree, self._hints, self._substitutes, self._is_request = tree, hints, substitutes, is_request
        self._reads, self._stakes = set(hints["reads"]), stakes
        self._visited: dict[int, Any] = {}
        self.held_rows: set[tuple[str, Any]] = set()
        """The table and the key of each row that was met."""

    def within(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slot, and those of its parts."""
        if disk_edits.on_disk(slot.value):
            for step, options in disk_edits.edits(slot.value, self._tree.folder):
                yield slot.part(step, slot.name, options=options, standing=DOUBTFUL)
            absent = "type(old)(str(old) + '.absent')"
            yield slot._replace(options=(absent,), may_be_none=False, may_go=False, standing=DOUBTFUL)
            return
        yield slot
        if len(slot.path) <= _DEEPEST and id(slot.value) not in self._visited:
            self._visited[id(slot.value)] = slot.value
            parts = []
            with suppress(Exception):
                for part in self._parts(slot):
                    parts.append(part)
            yield from in_turn(map(self.within, parts))

    def _parts(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots directly within a value, in the way that suits its type."""
        value, kinds = slot.value, library_objects.lineage(type(slot.value))
        if _is_mock(value):
            yield from self._of_mock(slot)
        elif kinds & {"pandas.DataFrame", "pandas.Series"}:
            yield from self._cells(slot)
        elif self._is_plain_mapping(value):
            yield from self._items(slot)
        elif type(value) is list and slot.name in ("args", "argv") and all(type(v) is str for v in value):
            yield from self._words(slot, 0)
        elif type(value) in (list, tuple):
            for at in sorted({0, len(value) - 1, len(value) // 2} if value else ()):
                yield slot.part(["item", at], slot.name, value[at])
        elif type(value) is str and value[:1] in "{[" and len(value) > 2:
            yield from self._parts(slot.part(["json"], slot.name, json.loads(value)))
        elif "django.Model" in kinds:
            yield from self._of_django_row(slot)
        elif "django.HttpRequest" in kinds:
            for name in sorted({"GET", "POST", "user"} & self._reads & vars(value).keys() | {"GET"}):
                held = getattr(value, name)
                yield slot.part(["attribute", name], name, getattr(held, "_wrapped", held), options=())
        elif type(value).__module__ != "builtins" or (isinstance(value, type) and self._tree.is_own(value)):
            yield from self._attributes(slot)

    def _is_plain_mapping(self, value: Any) -> bool:
        """Says whether a copy of a mapping can stand in for it. That of a subclass may be a dict."""
        if not (isinstance(value, Mapping) and hasattr(value, "copy")):
            return False
        return not self._tree.is_own(type(value)) or type(value.copy()) is type(value)

    def of_command(self, slot: Slot, first: int) -> Iterator[Slot]:
        """Yields the slots of a command line's words from `first` on, with those of their parts."""
        return in_turn(map(self.within, self._words(slot, first)))

    def _words(self, slot: Slot, first: int) -> Iterator[Slot]:
        """Yields the values of a command line from `first` on, and the options that it lacks."""
        words = list(map(str, slot.value))
        for at in range(first, min(len(words), first + _MOST_KEYS)):
            if with_number(words[at], 0):
                edges = tuple(repr(with_number(words[at], number)) for number in (0, 1))
                yield slot.part(["item", at], "", options=edges, standing=DOUBTFUL)
            if not words[at].startswith("-"):
                flag = words[at - 1] if at and words[at - 1].startswith("--") else slot.name
                yield slot.part(["item", at], _option_name(flag), slot.value[at])
        lacking = [flag for flag in self._hints["flags"] if flag not in words]
        for flag in sorted(lacking, key=lambda flag: _option_name(flag) not in self._stakes)[:5]:
            options = tuple(f"[*old, {flag!r}{value}]" for value in ("", ", '0'", ", '1'", ", '2'"))
            yield Slot(slot.path, _option_name(flag), options=options, standing=DOUBTFUL)

    def _nearest_first(self, names: Iterable[Any]) -> list[Any]:
        """Sorts keys or columns so that those which the changed code names come first."""
        plain = [name for name in islice(names, 200) if type(name) in (str, int)]
        return sorted(plain, key=lambda name: (name not in self._stakes, name not in self._reads))

    def _items(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots of a mapping's items and, for a form, of the fields that it lacks."""
        keys = self._nearest_first(slot.value)
        is_form = slot.name in ("GET", "POST") or (self._is_request and slot.name in FIELDS_OF_A_REQUEST)
        for key in keys[:_MOST_KEYS]:
            may_be_none = key in self._hints["nullable"] and (not is_form or slot.name == "json")
            may_go = is_form or self._is_request or key not in self._hints["required"]
            yield slot.part(["item", key], str(key), slot.value[key], may_be_none=may_be_none, may_go=may_go)
            if self._is_request and is_form and slot.name != "json" and type(slot.value[key]) is str:
                yield slot.part(["item", key], str(key), options=repeated(slot.value[key]), standing=DOUBTFUL)
        if is_form:
            yield from self.added(slot, "item", keys)

    def added(self, slot: Slot, way: str, present: list[Any]) -> Iterator[Slot]:
        """Yields a slot for each key that the code looks up and that a request lacks."""
        texts = [each for each in self._hints["texts"] if each not in self._hints["keys"]]
        options = tuple(map(repr, ["1", "", *texts[:3], "a", "0", *map(str, self._hints["numbers"][:2])]))
        for key in [each for each in self._hints["keys"] if each not in present][:5]:
            yield slot.part([way, key], key, options=options, standing=DOUBTFUL)

    def _cells(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots of a frame's cells in its first, middle and last rows."""
        frame = slot.value
        columns = [None] if frame.ndim == 1 else self._nearest_first(frame.columns)
        for column in columns[:5] if len(frame) else ():
            cells = (frame if column is None else frame[column]).tolist()
            for row in sorted({0, len(cells) // 2, len(cells) - 1}):
                beside = [each for each in cells[max(row - 1, 0) :][:2] if type(each) in (int, float, str)]
                signs = ["0", "-old"] if type(cells[row]) in (int, float) else []
                others = islice(self._substitutes.of(cells[row], []), 6 if row == 0 else 0)
                options = ("None", *signs[:1], *map(repr, beside), *signs[1:], *others)
                name = slot.name if column is None else str(column)
                yield slot.part(["cell", row, column], name, cells[row], options=options, standing=DOUBTFUL)

    def _of_mock(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots of a mock: its children, what it returns, and what it may raise."""
        mock = slot.value
        held = {**mock._mock_children, **{k: v for k, v in vars(mock).items() if not k.startswith("_")}}
        for name in sorted(held.keys() & self._reads):
            yield slot.part(["attribute", name], name, held[name])
        if callable(mock) and mock.side_effect is None:
            if type(mock._mock_return_value).__name__ != "_SentinelObject":
                yield slot.part(
                    ["attribute", "return_value"], slot.name, mock.return_value, standing=DOUBTFUL
                )
            elif slot.name in self._stakes:
                # Nothing says what it gives, so these can reach a line and cannot show a fault.
                options = ("None", "0", "[]")
                yield slot.part(["attribute", "return_value"], slot.name, options=options, standing=WILD)
            if slot.name in self._hints["tried"]:
                caught = tuple(self._hints["caught"])
                yield slot.part(["attribute", "side_effect"], slot.name, options=caught, standing=DOUBTFUL)

    def _of_django_row(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots of the fields of a Django row that the changed code reads."""
        row = slot.value
        self.held_rows.add((row._meta.db_table, row.pk))
        for field in row._meta.concrete_fields:
            if {field.name, field.attname} & self._reads and not field.primary_key:
                yield slot.part(
                    ["attribute", field.name],
                    field.name,
                    getattr(row, field.name),
                    kind="" if field.is_relation else field.get_internal_type(),
                    may_be_none=field.null,
                    options=choices(field),
                )

    def _of_sqlalchemy_row(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots of a SQLAlchemy row's columns and relationships that the code reads."""
        row = slot.value
        mapper = type(row)._sa_class_manager.mapper
        self.held_rows.add((mapper.local_table.name, mapper.primary_key_from_instance(row)[0]))
        for name, column in mapper.columns.items():
            if name in self._reads and not column.primary_key:
                about = {"kind": str(column.type), "may_be_none": column.nullable}
                yield slot.part(["attribute", name], name, getattr(row, name), **about)
        for name in sorted(self._reads.intersection(mapper.relationships.keys())):
            yield slot.part(["attribute", name], name, getattr(row, name), options=())

    def _attributes(self, slot: Slot) -> Iterator[Slot]:
        """Yields the slots of an object's attributes that the code reads.

        Only what a caller could have set is varied: any other attribute may be bound up with the rest.
        """
        holder, kinds = slot.value, library_objects.lineage(type(slot.value))
        if library_objects.is_row(holder):
            yield from self._of_sqlalchemy_row(slot)
            return
        is_rebuilt = any(base.__name__ in self._hints["rebuilt"] for base in type(holder).__mro__)
        parameters, declared = self._constructor(type(holder))
        held = holder._asdict() if isinstance(holder, tuple) else attributes(holder)  # type: ignore[attr-defined]
        classes = filter(self._tree.is_own, (holder if isinstance(holder, type) else type(holder)).__mro__)
        held = {name: each for base in classes for name, each in vars(base).items() if _is_mock(each)} | held
        yield from self._class_options(slot, held)
        # Code that names none of a record's fields handles them all, as in copying or merging it.
        is_used_whole = library_objects.is_record(holder) and self._reads.isdisjoint(held)
        for name, value in sorted(held.items(), key=lambda pair: pair[0]):
            plain = name.lstrip("_")
            if plain not in self._reads and not is_used_whole:
                continue
            if not is_rebuilt and (plain in parameters or kinds & _OPEN_TO_ANY_VALUE):
                kind = declared.get(plain, "")
                may_be_none = admits_none(kind) or (not kind and name in self._hints["unguarded"])
                yield slot.part(["attribute", name], name, value, kind=kind, may_be_none=may_be_none)
            elif name in self._hints["unguarded"] and not self._tree.is_own(type(holder)):
                yield slot.part(["attribute", name], name, value, options=("None",), standing=DOUBTFUL)
            elif self._leads_on(value, is_rebuilt):
                yield slot.part(["attribute", name], name, value, options=())

    def _class_options(self, slot: Slot, held: dict[str, Any]) -> Iterator[Slot]:
        """Yields the public class attributes that both versions read, which a subclass may set."""
        classes = filter(self._tree.is_own, reversed(type(slot.value).__mro__))
        options = {name: each for base in classes for name, each in vars(base).items()}
        for name in self._hints["read_by_both"]:
            is_option = name in options and name not in held and name.islower() and name[0] != "_"
            if is_option and type(options[name]) in (bool, int, float, list):
                yield slot.part(["attribute", name], name, options[name], standing=DOUBTFUL)

    def _leads_on(self, value: Any, is_rebuilt: bool) -> bool:
        """Says whether an attribute that stays as it is may have parts to vary."""
        if _is_mock(value) or "django.HttpRequest" in library_objects.lineage(type(value)):
            return True
        return not is_rebuilt and (self._tree.is_own(type(value)) or library_objects.is_row(value))

    def _constructor(self, kind: type) -> tuple[set[str], dict[str, str]]:
        """Returns the parameters of the project's own constructors, and the declared types as text."""
        parameters, declared = set(), {}
        for base in filter(self._tree.is_own, reversed(kind.__mro__)):
            constructor = vars(base).get("__init__")
            listed = inspect.signature(constructor).parameters if inspect.isfunction(constructor) else {}
            for name, each in listed.items():
                if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
                    parameters.add(name)
                    annotation = "" if each.annotation is each.empty else str(each.annotation)
                    declared[name] = f"{annotation} | None" if each.default is None else annotation
            declared.update({name: str(each) for name, each in getattr(base, "__annotations__", {}).items()})
        return parameters, declared


def _option_name(flag: str) -> str:
    """Returns the name under which argparse stores an option, as "dry_run" for "--dry-run"."""
    return flag.lstrip("-").replace("-", "_")


def _is_mock(value: Any) -> bool:
    return "unittest.NonCallableMock" in library_objects.lineage(type(value))
