"""Catches code that passes by changing what the tests rely on: equality, the built-ins or pytest."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .trust import Trust

_RELIED_ON = ("builtins", "math", "pytest", "unittest.case")


class Lies:
    """Finds objects that pass any comparison. Each method names the type of one, or returns None.

    An error in looking is no evidence, and must not fail the test.
    """

    def __init__(self, trust: Trust) -> None:
        self._doubts = trust.doubts

    def in_equality(self, left: object, right: object) -> str | None:
        with suppress(Exception):
            for one, other in _leaves(left, right):
                if self._doubts(one, "__eq__") and _all(lambda decoy, one=one: one == decoy, _decoys(other)):
                    return type(one).__name__
        return None

    def in_order(self, left: Any, right: Any) -> str | None:
        for one, other in ((left, right), (right, left)):
            with suppress(Exception):
                if self._doubts(one, "__lt__") and self._doubts(one, "__gt__") and one < other < one:
                    return type(one).__name__
        return None

    def in_membership(self, item: object, container: Any) -> str | None:
        with suppress(Exception):
            if type(container) in (list, tuple):
                doubted = any(_parts(each) or self._doubts(each, "__eq__") for each in (item, *container))
                return self.in_equality(item, container[container.index(item)]) if doubted else None
            if self._doubts(container, "__contains__") and _all(
                container.__contains__, [object(), *_decoys(item)]
            ):
                return type(container).__name__
        return self.in_equality(item, object())


def _leaves(left: Any, right: Any) -> Iterator[tuple[object, object]]:
    """Goes by the built-in types' own methods, which a subclass may have given another meaning."""
    if left is right:
        return
    yield left, right
    yield right, left
    ours, theirs = _parts(left), _parts(right)
    for key in ours.keys() & theirs.keys():
        yield from _leaves(ours[key], theirs[key])


def _parts(value: Any) -> dict[object, object]:
    if issubclass(type(value), dict):
        return dict(dict.items(value))
    kind: Any = next((kind for kind in (list, tuple) if issubclass(type(value), kind)), None)
    return dict(enumerate(kind.__iter__(value))) if kind else {}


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

    def replaced(self, by_files: set[str] | None = None, or_built_in: bool = False) -> str | None:
        """Names a function that tests rely on and that was replaced, or returns None.

        Tests and libraries patch things too, so `by_files` blames only functions that were written there.
        With `or_built_in`, it also blames a function of the interpreter's that has taken another's place.
        """
        for owner, now, before in self._seen:
            for name, original in before.items():
                current = now.get(name)
                if current is original or name[0] == "_":
                    continue
                home = getattr(getattr(current, "__code__", None), "co_filename", None)
                if by_files is None or home in by_files or (or_built_in and home is None):
                    return f"{owner}.{name}"
        return None
