"""Finds the mutable objects that a case's arguments and results share."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from types import FunctionType
from typing import Any

ATOMS = (type(None), bool, int, float, str, bytes, FunctionType, type)
MUTABLE = (list, dict, set, bytearray)

IsOwn = Callable[[Any], bool]


def is_mutable(value: Any, is_own: IsOwn) -> bool:
    """Says whether it is a container that can change, or an object of the project's that is no mere value."""
    kind: Any = type(value)
    if isinstance(value, MUTABLE) or kind.__name__ in ("ndarray", "deque"):
        return True
    return kind.__hash__ in (None, object.__hash__) and is_own(kind)


def aliases(values: dict[str, Any], is_own: IsOwn) -> list[str]:
    """Names each part of a result that is the same mutable object as a part of an earlier one of `values`."""
    first_paths: dict[int, str] = {}
    found = []
    for name, whole in values.items():
        for path, part in _mutable_parts(name, whole, is_own, depth=3):
            is_view = type(part).__name__ == "ndarray" and part.base is not None
            first = first_paths.setdefault(id(part.base if is_view else part), path)
            if first != path and not name.startswith("argument"):
                found.append(f"{path} is the same object as {first}")
    return found[:40]


def _mutable_parts(path: str, value: Any, is_own: IsOwn, depth: int) -> Iterator[tuple[str, Any]]:
    """Yields the value, if it is mutable, and what is mutable within it, each with the path to it."""
    if isinstance(value, ATOMS):
        return
    mutable = is_mutable(value, is_own)
    if mutable:
        yield path, value
    if depth and (mutable or type(value) is tuple):
        for step, part in _first_parts(value):
            yield from _mutable_parts(path + step, part, is_own, depth - 1)


def _first_parts(value: Any) -> list[tuple[str, Any]]:
    """Lists the first items or the public attributes of a value, each with the source that selects it."""
    if type(value) in (list, tuple):
        return [(f"[{index}]", item) for index, item in enumerate(value[:6]) if not isinstance(item, ATOMS)]
    if isinstance(value, dict):
        pairs = list(dict.items(value))[:30]
        return [(f"[{key!r}]", item) for key, item in pairs if type(key) in (str, int)]
    attributes = getattr(value, "__dict__", {})
    return [(f".{name}", item) for name, item in attributes.items() if not name.startswith("_")]
