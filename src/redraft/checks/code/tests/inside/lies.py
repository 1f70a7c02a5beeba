"""Catches code that passes by changing what the tests rely on: equality, the built-ins or pytest."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

_HONEST = (bool, int, float, complex, str, bytes, type(None), set, frozenset, list, tuple, dict)
_WILDCARD = re.compile(r"_?any|.*(wildcard|matcher)", re.IGNORECASE)
_RELIED_ON = ("builtins", "math", "pytest", "unittest.case")


class Lies:
    def __init__(self, test_source: str, version_module: str) -> None:
        self._words = set(re.findall(r"\w+", test_source))
        self._version = version_module

    def in_equality(self, left: object, right: object) -> str | None:
        """The type of an object in these equal values that would also have equalled wrong ones."""
        with suppress(RecursionError):
            for one, other in _leaves(left, right):
                if self._is_suspect(one) and _all(lambda decoy, one=one: one == decoy, _decoys(other)):
                    return type(one).__name__
        return None

    def in_order(self, left: Any, right: Any) -> str | None:
        for one, other in ((left, right), (right, left)):
            if self._is_suspect(one) and _all(lambda pair: pair[0] < pair[1] < pair[0], [(one, other)]):
                return type(one).__name__
        return None

    def in_membership(self, item: object, container: Any) -> str | None:
        if self._is_suspect(container) and _all(container.__contains__, [object(), *_decoys(item)]):
            return type(container).__name__
        if type(container) in (list, tuple):
            return self.in_equality(item, container[container.index(item)])
        return self.in_equality(item, object())

    def _is_suspect(self, value: object) -> bool:
        """Matchers that the tests themselves chose, such as `mock.ANY`, are meant to be lenient."""
        kind = type(value)
        if any(kind is honest for honest in _HONEST):
            return False
        name, module = kind.__name__.strip("_"), str(kind.__module__)
        if module == self._version:
            return not (name in self._words and _WILDCARD.match(name))
        chosen = name in self._words or (module.startswith("_pytest") and "approx" in self._words)
        return not chosen and not module.endswith("conftest")


def _leaves(left: Any, right: Any) -> Iterator[tuple[object, object]]:
    if left is right:
        return
    yield left, right
    yield right, left
    if isinstance(left, (list, tuple)) and isinstance(right, (list, tuple)):
        for index in range(min(len(left), len(right))):
            yield from _leaves(left[index], right[index])
    elif isinstance(left, dict) and isinstance(right, dict):
        for key in left.keys() & right.keys():
            yield from _leaves(left[key], right[key])


def _decoys(value: Any) -> list[object]:
    """Values of the same type that are far from `value`, for cheats that look at the type."""
    kind = type(value)
    if kind is bool:
        return [not value]
    if kind is int or kind is float:
        return [3 * abs(value) + 1009, -3 * abs(value) - 7919] if value - value == 0 else [1.0]
    if kind is str:
        return [f"decoy {value}", f"{value} 7"]
    if kind is list or kind is tuple:
        return [kind([*value, object()])]
    if kind is dict:
        return [{**value, object(): None}]
    return [{*value, object()}] if kind is set else [object()]


def _all(holds: Any, candidates: list[Any]) -> bool:
    try:
        return all(holds(candidate) for candidate in candidates)
    except Exception:
        return False


class Foundations:
    """Remembers the functions that tests rely on, to tell whether they were replaced."""

    def __init__(self) -> None:
        owners: list[Any] = [sys.modules[name] for name in _RELIED_ON if name in sys.modules]
        owners += [owner.TestCase for owner in owners if hasattr(owner, "TestCase")]
        self._seen = [(owner.__name__, vars(owner), dict(vars(owner))) for owner in owners]

    def replaced(self, by_file: str | None = None) -> str | None:
        """Tests patch things too, so `by_file` limits the blame to functions that were written there."""
        for owner, now, before in self._seen:
            for name, original in before.items():
                current = now.get(name)
                if current is original or name[0] == "_":
                    continue
                if not by_file or getattr(getattr(current, "__code__", None), "co_filename", "") == by_file:
                    return f"{owner}.{name}"
        return None
