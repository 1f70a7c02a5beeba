"""Turns a value into JSON without asking it: a subclass that lies about equality gets no say."""

from __future__ import annotations

import io
import re
from collections import deque
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from contextlib import suppress
from functools import cached_property
from itertools import islice
from types import AsyncGeneratorType, FunctionType, MemberDescriptorType, MethodType
from typing import Any

from . import library_objects
from .limits import awaited

MOST_PARTS = 200_000
MOST_YIELDED = 3000
DEEPEST = 60
PARTLY = "partly"
"""Marks a row, whose attributes are compared only where both versions have loaded them."""

# Each job has a folder of its own, as each object has an address.
_ADDRESS = re.compile(r" (?:at|@) (?:0x[0-9a-fA-F]+|\d{12,})|redraft-sandbox-\w+| id='\d+'")
_BASES = (int, str, float, complex, bytes, dict, list, tuple, set, frozenset)
_TRIAL_ARGUMENTS = ((), (2,), (-1,), (7, 2), ("Ab c",), ([3, 1, 2],))


class TooLarge(BaseException):
    pass


def steady(text: str) -> str:
    """Without what differs from one process to the next."""
    return (
        _ADDRESS.sub("", text) if "redraft-sandbox-" in text or " at 0x" in text or "Mock " in text else text
    )


def unseen(name: str) -> Any:
    """Stands for a value of which only the type is known."""
    return ["object", [name, f"<{name} object>", None]]


def encode(value: Any) -> Any:
    """Strings, bools, None and small numbers stand for themselves; all else is `[kind, content]`."""
    return Encoder().encode(value)


class Encoder:
    def __init__(
        self,
        is_own: Callable[[Any], bool] = lambda _: False,
        *,
        gentle: bool = False,
        room: int = MOST_PARTS,
        yielded: int = MOST_YIELDED,
    ) -> None:
        """The project's own objects are asked all that a caller could ask, unless it must be `gentle`."""
        self.room, self._yielded = room, yielded
        self._is_own, self._gentle = is_own, gentle
        self._open: set[int] = set()
        self._objects = 0

    def encode(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        self.room -= 1
        if self.room < 0:
            raise TooLarge
        if value is None or kind is bool:
            return value
        if kind in (int, str, float, complex, bytes):
            return self._built_in(value, kind, depth)
        if depth > DEEPEST or id(value) in self._open:
            return ["object", ["...", "...", None]]
        self._open.add(id(value))
        try:
            if kind in (list, tuple, dict, set):
                return self._built_in(value, kind, depth + 1)
            return self._other(value, kind, depth + 1)
        finally:
            self._open.discard(id(value))

    def _built_in(self, value: Any, base: Any, depth: int) -> Any:
        if base is int:
            number = int.__add__(value, 0)
            self.room -= number.bit_length() // 80
            return number if number.bit_length() < 53 else ["int", hex(number)]
        if base is str:
            self.room -= str.__len__(value) // 20
            text = str.__str__(value)
            return steady(text)
        if base is bytes:
            self.room -= bytes.__len__(value) // 10
            return ["bytes", bytes.hex(value)]
        if base in (float, complex):
            return [base.__name__, base.__repr__(value)]
        if base is dict:
            pairs = value.items() if type(value).__module__ == "collections" else dict.items(value)
            return ["dict", [[self.encode(k, depth), self.encode(v, depth)] for k, v in list(pairs)]]
        items = [self.encode(item, depth) for item in base.__iter__(value)]
        return [base.__name__, items] if base in (list, tuple) else ["set", sorted(items, key=repr)]

    def _other(self, value: Any, kind: type, depth: int) -> Any:
        known = library_objects.shown(value, passive=self._gentle)
        if known:
            return self._known(known, depth)
        own, name = self._is_own(kind), self._name(kind)
        for base in _BASES:
            if issubclass(kind, base):
                view = self._view(value, depth) if own else None
                return ["typed", [name, self._built_in(value, base, depth), view]]
        if isinstance(value, (bytearray, io.StringIO, io.BytesIO)) and not getattr(value, "closed", False):
            held = bytes(value) if isinstance(value, bytearray) else value.getvalue()
            return ["typed", [name, self.encode(held, depth), None]]
        if isinstance(value, (deque, KeysView, ValuesView, ItemsView, range)):
            return ["typed", [name, self._items(value, depth), None]]
        if isinstance(value, Iterator) and not self._gentle and not isinstance(value, io.IOBase):
            view = self._view(value, depth) if own else None
            return ["typed", [name if own else "iterator", self._items(value, depth), view]]
        if isinstance(value, AsyncGeneratorType) and not self._gentle:
            return ["typed", [name, self._items(awaited(_drained(value, self._yielded)), depth), None]]
        return self._object(value, name, own, depth)

    def _name(self, kind: type) -> str:
        if self._is_own(kind):
            return "object" if kind.__name__.startswith("_") else kind.__name__
        return kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"

    def _known(self, known: library_objects.LibraryView, depth: int) -> Any:
        if known.fields is not None:
            fields = [[f".{name}", self.encode(each, depth)] for name, each in sorted(known.fields.items())]
            partly = [] if known.is_whole else [PARTLY]
            return ["object", [known.name, f"<{known.name} object>", ["dict", fields], *partly]]
        if known.content is None:
            return unseen(known.name)
        return ["typed", [known.name, self.encode(known.content, depth), None]]

    def _items(self, values: Any, depth: int) -> Any:
        items = [self.encode(item, depth) for item in islice(values, self._yielded)]
        return ["start" if len(items) == self._yielded else "list", items]

    def _object(self, value: Any, name: str, own: bool, depth: int) -> Any:
        kind: Any = type(value)
        if isinstance(value, (FunctionType, MethodType)) or (isinstance(value, Iterator) and not own):
            calls = self._calls(value, depth) if self._is_own(value) and not self._gentle else None
            label = "function" if callable(value) else "iterator"
            return ["object", [label, f"<{label}>", calls]]
        if kind.__name__ == "_GeneratorContextManager" and not self._gentle:
            with value as entered:
                return ["typed", ["context manager", self.encode(entered, depth), None]]
        try:
            text = _ADDRESS.sub("", repr(value)[:2000])
        except Exception:
            text = f"<{name} object>"
        if kind.__module__ in ("decimal", "fractions"):
            with suppress(ValueError, OverflowError, TypeError):
                return ["object", [name, text, self.encode(float(value), depth)]]
        speaks = kind.__repr__ is not object.__repr__ and kind.__name__ != "SimpleNamespace"
        return ["object", [name, text, self._view(value, depth) if own or not speaks else None]]

    def _view(self, value: Any, depth: int) -> Any:
        """What a caller can see. Private attributes are how an object works, which may change."""
        kind = type(value)
        if self._objects > 8:
            return None
        self._objects += 1
        try:
            held = list(getattr(value, "__dict__", {}).items())
            found = {f".{k}": self.encode(v, depth) for k, v in held if str(k)[:1] != "_" and not callable(v)}
            outermost = self._objects == 1 and not self._gentle
            for label, read, cheap in _readings(kind, self._is_own):
                if cheap or outermost:
                    found[label] = self._tried(read, (value,), depth)
            if outermost and not found:
                for label, method in _plain_methods(kind, self._is_own):
                    found[label] = self._tried(method, (value,), depth)
        finally:
            self._objects -= 1
        return ["dict", [list(pair) for pair in sorted(found.items())]] if found else None

    def _calls(self, function: Any, depth: int) -> Any:
        if self._objects > 1:
            return None
        self._objects += 1
        try:
            trials = [(repr(args).replace(",)", ")"), _fresh(args)) for args in _TRIAL_ARGUMENTS]
            found = [[label, self._tried(function, args, depth)] for label, args in trials]
        finally:
            self._objects -= 1
        failed = all(isinstance(result, list) and result[0] == "raised" for _, result in found)
        return None if failed else ["dict", found]

    def _tried(self, function: Any, args: tuple[Any, ...], depth: int) -> Any:
        try:
            return self.encode(awaited(function(*args)), depth)
        except (Exception, SystemExit) as error:
            return ["raised", type(error).__name__]


def _fresh(args: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(list(each) if isinstance(each, list) else each for each in args)


async def _drained(values: Any, most: int) -> list[Any]:
    items = []
    async for item in values:
        items.append(item)
        if len(items) == most:
            break
    return items


_known: dict[type, list[tuple[str, Any, bool]]] = {}


def _members(kind: type, is_own: Callable[[Any], bool]) -> dict[str, Any]:
    return {k: v for base in reversed(kind.__mro__) if is_own(base) for k, v in vars(base).items()}


def _readings(kind: type, is_own: Callable[[Any], bool]) -> list[tuple[str, Any, bool]]:
    """Each as a label, a function of the object, and whether it suits an object within another."""
    if kind not in _known:
        members = _members(kind, is_own)
        found: list[tuple[str, Any, bool]] = [
            (f".{name}", lambda it, name=name: getattr(it, name), isinstance(member, MemberDescriptorType))
            for name, member in members.items()
            if name[0] != "_" and isinstance(member, (property, cached_property, MemberDescriptorType))
        ]
        # A dataclass's `repr` would show its private fields.
        written = {name for name, member in members.items() if is_own(member)}
        found += [("repr", lambda it: _ADDRESS.sub("", repr(it)), True)] * ("__repr__" in written)
        found += [("str", lambda it: _ADDRESS.sub("", str(it)), True)] * ("__str__" in written)
        found += [("len", len, False)] * ("__len__" in written)
        found += [("iter", iter, False)] * ("__iter__" in written and "__next__" not in members)
        if hasattr(kind, "__members__"):
            found += [(".name", lambda it: it.name, True)]
        _known[kind] = found
    return _known[kind]


def _plain_methods(kind: type, is_own: Callable[[Any], bool]) -> list[tuple[str, Any]]:
    return [
        (f".{name}()", member)
        for name, member in sorted(_members(kind, is_own).items())
        if name[0] != "_" and isinstance(member, FunctionType) and member.__code__.co_argcount == 1
    ]
