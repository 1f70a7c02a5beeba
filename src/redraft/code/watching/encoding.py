"""Turns a value into JSON without asking it: a subclass that lies about equality gets no say."""

from __future__ import annotations

import io
import re
from collections import deque
from collections.abc import Callable, ItemsView, Iterator, KeysView, ValuesView
from contextlib import suppress
from functools import cached_property
from itertools import islice
from operator import attrgetter
from types import AsyncGeneratorType, FunctionType, MemberDescriptorType, MethodType
from typing import Any, NamedTuple

from . import library_objects
from .limits import awaited

MOST_PARTS = 200_000
MOST_YIELDED = 3000
DEEPEST = 60
PARTLY = "partly"
"""This marks a row, whose attributes are compared only where both versions have loaded them."""

# Each job has a folder of its own, as each object has an address.
_ADDRESS = re.compile(r" (?:at|@) (?:0x[0-9a-fA-F]+|\d{12,})|redraft-sandbox-\w+| id='\d+'")
_BASES = (int, str, float, complex, bytes, dict, list, tuple, set, frozenset)
_TRIAL_ARGUMENTS = ((), (2,), (-1,), (7, 2), ("Ab c",), ([3, 1, 2],))


class TooLarge(BaseException):
    """A value has more parts than there is room for."""


def steady(text: str) -> str:
    """Removes from a text what differs between processes: addresses, and the name of the scratch folder."""
    return (
        _ADDRESS.sub("", text) if "redraft-sandbox-" in text or " at 0x" in text or "Mock " in text else text
    )


def unseen(name: str) -> Any:
    """Returns the encoding of a value of which only the name of its type is known."""
    return ["object", [name, f"<{name} object>", None]]


def encode(value: Any) -> Any:
    """Turns a value into JSON. Strings, bools, None and small ints stay; all else is `[tag, content]`."""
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
        """Turns a value into JSON. Raises `TooLarge` once the parts of all values exceed the room."""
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
        """Encodes a value as the built-in type `base`, by that type's own methods."""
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
        """Encodes a value that is not exactly of a built-in type."""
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
        """Names a class. A private one of the project's is just an object, since its name may change."""
        if self._is_own(kind):
            return "object" if kind.__name__.startswith("_") else kind.__name__
        return kind.__name__ if kind.__module__ == "builtins" else f"{kind.__module__}.{kind.__name__}"

    def _known(self, known: library_objects.LibraryView, depth: int) -> Any:
        """Encodes what `library_objects` made of a library's value."""
        if known.fields is not None:
            fields = [[f".{name}", self.encode(each, depth)] for name, each in sorted(known.fields.items())]
            partly = [] if known.is_whole else [PARTLY]
            return ["object", [known.name, f"<{known.name} object>", ["dict", fields], *partly]]
        if known.content is None:
            return unseen(known.name)
        return ["typed", [known.name, self.encode(known.content, depth), None]]

    def _items(self, values: Any, depth: int) -> Any:
        """Encodes the items of an iterable. If there may be more, they are tagged as its "start"."""
        items = [self.encode(item, depth) for item in islice(values, self._yielded)]
        return ["start" if len(items) == self._yielded else "list", items]

    def _object(self, value: Any, name: str, own: bool, depth: int) -> Any:
        """Encodes an object by its text and by what a caller can see of it."""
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
        """Encodes what a caller can see of an object. Its private attributes are left out."""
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
        """Encodes what a function of the project's gives for a few fixed arguments, if it takes any."""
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
        """Encodes the result of a call, or the class of its exception."""
        try:
            return self.encode(awaited(function(*args)), depth)
        except (Exception, SystemExit) as error:
            return ["raised", type(error).__name__]


def _fresh(args: tuple[Any, ...]) -> tuple[Any, ...]:
    """Copies the lists among the arguments, which the call may change."""
    return tuple(list(each) if isinstance(each, list) else each for each in args)


async def _drained(values: Any, most: int) -> list[Any]:
    """Reads up to `most` items of an asynchronous generator."""
    items = []
    async for item in values:
        items.append(item)
        if len(items) == most:
            break
    return items


class _Reading(NamedTuple):
    label: str
    read: Callable[[Any], Any]
    is_cheap: bool
    """It is made even of an object within another."""


_known: dict[type, list[_Reading]] = {}


def _members(kind: type, is_own: Callable[[Any], bool]) -> dict[str, Any]:
    """Returns what the project's own classes among its bases define."""
    return {k: v for base in reversed(kind.__mro__) if is_own(base) for k, v in vars(base).items()}


def _readings(kind: type, is_own: Callable[[Any], bool]) -> list[_Reading]:
    """Lists what can be read of an object of the project's besides its attributes, such as properties."""
    if kind not in _known:
        _known[kind] = list(_find_readings(kind, is_own))
    return _known[kind]


def _find_readings(kind: type, is_own: Callable[[Any], bool]) -> Iterator[_Reading]:
    """Yields a class's public properties and slots, and the special methods that its own code defines."""
    members = _members(kind, is_own)
    for name, member in members.items():
        if name[0] != "_" and isinstance(member, (property, cached_property, MemberDescriptorType)):
            yield _Reading(f".{name}", attrgetter(name), is_cheap=isinstance(member, MemberDescriptorType))
    # The `repr` that a dataclass is given would show its private fields.
    written = {name for name, member in members.items() if is_own(member)}
    if "__repr__" in written:
        yield _Reading("repr", lambda it: _ADDRESS.sub("", repr(it)), is_cheap=True)
    if "__str__" in written:
        yield _Reading("str", lambda it: _ADDRESS.sub("", str(it)), is_cheap=True)
    if "__len__" in written:
        yield _Reading("len", len, is_cheap=False)
    if "__iter__" in written and "__next__" not in members:
        yield _Reading("iter", iter, is_cheap=False)
    if hasattr(kind, "__members__"):
        yield _Reading(".name", attrgetter("name"), is_cheap=True)


def _plain_methods(kind: type, is_own: Callable[[Any], bool]) -> list[tuple[str, Any]]:
    """Lists the public methods that take no argument, each with its label."""
    return [
        (f".{name}()", member)
        for name, member in sorted(_members(kind, is_own).items())
        if name[0] != "_" and isinstance(member, FunctionType) and member.__code__.co_argcount == 1
    ]
