"""Compares Python values, and shows them as source."""

import cmath
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from typing import Any

_NUMBERS = (int, float, complex)


@dataclass(frozen=True)
class Opaque:
    """This stands for an object that is not of a built-in type, so that none of its own methods judge it."""

    kind: str
    text: str
    state: Any = field(default=None, hash=False)
    """This holds its attributes or its number, where it has them. Otherwise only the text can be compared."""


class IteratorPrefix(list[Any]):
    """This holds the first items of an iterator, which may be endless."""


def same(a: Any, b: Any, *, relative: float = 1e-9, absolute: float = 1e-12) -> bool:
    """Tells whether two values are equal, with room for rounding at any depth.

    NaN equals NaN. A bool is no number, and a list is no tuple.
    """
    if type(a) in _NUMBERS and type(b) in _NUMBERS:
        return _close(a, b, relative, absolute)
    equal = partial(same, relative=relative, absolute=absolute)
    if isinstance(a, Opaque):
        return _opaque_equals(a, b, equal)
    if isinstance(b, Opaque):
        return _opaque_equals(b, a, equal)
    if isinstance(a, set | frozenset) and isinstance(b, set | frozenset):
        return a == b
    if isinstance(a, list) and isinstance(b, list) and IteratorPrefix in (type(a), type(b)):
        return _may_have_one_length(a, b) and all(map(equal, a, b))
    if type(a) is not type(b):
        return False
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(equal(a[key], b[key]) for key in a)
    if isinstance(a, list | tuple):
        return len(a) == len(b) and all(map(equal, a, b))
    return bool(a == b)


def _opaque_equals(opaque: Opaque, other: Any, equal: Callable[[Any, Any], bool]) -> bool:
    """Compares an opaque object by its state, or else by its text. Only a number can equal a plain value."""
    if not isinstance(other, Opaque):
        return isinstance(opaque.state, float) and equal(opaque.state, other)
    if opaque.state is None:
        return opaque.text == other.text
    return opaque.kind == other.kind and equal(opaque.state, other.state)


def _may_have_one_length(a: list[Any], b: list[Any]) -> bool:
    """Tells whether no whole list among the two ends before the other, which may be only a prefix."""
    return all(len(side) >= max(len(a), len(b)) for side in (a, b) if type(side) is list)


def _close(a: complex, b: complex, relative: float, absolute: float) -> bool:
    """Tells whether two numbers are equal within a tolerance. Two integers must be exactly equal."""
    if a == b:
        return True
    integers = [number for number in (a, b) if isinstance(number, int)]
    # A float that stands in for a large integer has lost digits, however close it is.
    if len(integers) == 2 or any(abs(number) >= 0.1 / relative for number in integers):
        return False
    if cmath.isnan(a) and cmath.isnan(b):
        return True
    return cmath.isclose(a, b, rel_tol=relative, abs_tol=absolute)


def unordered(value: Any) -> Any:
    """Returns the value with its lists in one fixed order, for answers that may come in any order."""
    if isinstance(value, list | tuple):
        return type(value)(sorted(map(unordered, value), key=lambda item: show(item, 1000)))
    return value


def clip(text: str, width: int = 80) -> str:
    """Shortens text to the width by leaving out its middle, and escapes what cannot be encoded."""
    # A lone surrogate, from an error message for one, could not be saved or sent to a model.
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= width else f"{text[: width - 16]} ... {text[-11:]}"


def show(value: Any, width: int = 80) -> str:
    """Returns a value as `repr` would, but clipped to the width, and safe for integers too long to print."""
    return clip(_text(value, width), width)


def _text(value: Any, width: int) -> str:
    """Returns a value as source, with at most `width` items of each container, and sets in sorted order."""

    def listed(items: Iterable[str]) -> str:
        parts = list(islice(items, width + 1))
        return ", ".join([*parts[:width], "..."] if len(parts) > width else parts)

    if isinstance(value, Opaque):
        return value.text
    if isinstance(value, int) and value.bit_length() > 10_000:
        return f"<an integer of {value.bit_length():,} bits>"
    if isinstance(value, dict):
        return "{" + listed(f"{_text(k, width)}: {_text(v, width)}" for k, v in value.items()) + "}"
    if not isinstance(value, list | tuple | set | frozenset):
        return repr(value)
    items = (_text(item, width) for item in value)
    if isinstance(value, list):
        return f"[{listed(items)}]"
    if isinstance(value, tuple):
        return f"({listed(items)},)" if len(value) == 1 else f"({listed(items)})"
    return "{" + listed(sorted(items)) + "}" if value else "set()"


def call_text(callee: str, args: Sequence[Any], kwargs: Iterable[tuple[str, Any]] = ()) -> str:
    """Returns a call as source code, from literal values."""
    return f"{callee}({', '.join([*map(repr, args), *(f'{k}={v!r}' for k, v in kwargs)])})"
