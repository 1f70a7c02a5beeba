"""Turns a value into JSON without asking it: a subclass that lies about equality gets no say."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import ItemsView, Iterator, KeysView, ValuesView
from itertools import islice
from typing import Any

MOST_PARTS = 200_000
MOST_YIELDED = 3000
DEEPEST = 60


class TooLarge(Exception):
    pass


def encode(value: Any) -> Any:
    """Strings, bools, None and small numbers stand for themselves; all else is `[kind, content]`."""
    return _Encoder().encode(value, 0)


class _Encoder:
    def __init__(self) -> None:
        self._room = MOST_PARTS
        self._open: set[int] = set()

    def encode(self, value: Any, depth: int) -> Any:
        kind = type(value)
        self._room -= 1 + (str.__len__(value) // 20 if issubclass(kind, str) else 0)
        if self._room < 0:
            raise TooLarge
        if value is None or kind is bool:
            return value
        if issubclass(kind, int):
            number = int.__add__(value, 0)
            self._room -= number.bit_length() // 80
            return number if number.bit_length() < 53 else ["int", hex(number)]
        if issubclass(kind, str):
            return str.__str__(value)
        if issubclass(kind, float):
            return ["float", float.__repr__(value)]
        if kind is complex:
            return ["complex", repr(value)]
        if kind in (bytes, bytearray):
            return ["bytes", value.hex()]
        if depth > DEEPEST or id(value) in self._open:
            return ["object", ["...", "...", None]]
        self._open.add(id(value))
        try:
            return self._compound(value, depth + 1)
        finally:
            self._open.discard(id(value))

    def _compound(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if issubclass(kind, dict):
            return ["dict", [[self.encode(k, depth), self.encode(v, depth)] for k, v in dict.items(value)]]
        for name, base in (("list", list), ("tuple", tuple), ("set", set), ("set", frozenset)):
            if issubclass(kind, base):
                return [name, [self.encode(item, depth) for item in base.__iter__(value)]]
        if isinstance(value, (deque, KeysView, ValuesView, ItemsView)):
            return ["list", [self.encode(item, depth) for item in value]]
        if isinstance(value, (Iterator, range)):
            items = [self.encode(item, depth) for item in islice(value, MOST_YIELDED)]
            return ["start" if len(items) == MOST_YIELDED else "list", items]
        if kind.__module__ == "numpy" and hasattr(value, "tolist"):
            return self.encode(value.tolist(), depth)
        text = re.sub(r" at 0x[0-9a-fA-F]+", "", repr(value)[:2000])
        return ["object", [kind.__name__, text, self._state(value, depth)]]

    def _state(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind.__module__ in ("decimal", "fractions"):
            return self.encode(float(value), depth)
        # Private attributes are how an object works, which a revision is free to change.
        public = {k: v for k, v in getattr(value, "__dict__", {}).items() if not k.startswith("_")}
        return self.encode(public, depth) if public and not callable(value) else None
