"""Python values: comparing them, and showing them as source."""

import cmath
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any


@dataclass(frozen=True)
class Opaque:
    """An object that is not of a built-in type, so that none of its own methods judge it."""

    kind: str
    text: str
    state: Any = field(default=None, hash=False)
    """Its attributes or its number, where it has them; otherwise only the text can be compared."""


class IteratorPrefix(list[Any]):
    """The first items of an iterator, which may be endless."""


def same(a: Any, b: Any, *, relative: float = 1e-9, absolute: float = 1e-12) -> bool:
    """Equality with room for rounding. NaN equals NaN; a bool is no number, nor a list a tuple."""

    def alike(x: Any, y: Any) -> bool:
        if isinstance(x, Opaque) and isinstance(y, Opaque):
            return x.text == y.text if x.state is None else x.kind == y.kind and alike(x.state, y.state)
        if type(x) in (int, float, complex) and type(y) in (int, float, complex):
            return _close(x, y, relative, absolute)
        if isinstance(x, Opaque) or isinstance(y, Opaque):
            held, plain = (x, y) if isinstance(x, Opaque) else (y, x)
            return isinstance(held.state, float) and alike(held.state, plain)
        if isinstance(x, set | frozenset) and isinstance(y, set | frozenset):
            return x == y
        if isinstance(x, list) and isinstance(y, list) and IteratorPrefix in (type(x), type(y)):
            ended = [len(side) for side in (x, y) if type(side) is list]
            return all(length >= max(len(x), len(y)) for length in ended) and all(map(alike, x, y))
        if type(x) is not type(y):
            return False
        if isinstance(x, dict):
            return x.keys() == y.keys() and all(alike(x[key], y[key]) for key in x)
        if isinstance(x, list | tuple):
            return len(x) == len(y) and all(map(alike, x, y))
        return bool(x == y)

    return alike(a, b)


def _close(a: complex, b: complex, relative: float, absolute: float) -> bool:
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
    """The value with its lists in one fixed order, for answers that may come in any order."""
    if isinstance(value, list | tuple):
        return type(value)(sorted(map(unordered, value), key=lambda item: show(item, 1000)))
    return value


def clip(text: str, width: int = 80) -> str:
    # A lone surrogate, from an error message for one, could not be saved or sent to a model.
    text = text.encode(errors="backslashreplace").decode()
    return text if len(text) <= width else f"{text[: width - 16]} ... {text[-11:]}"


def show(value: Any, width: int = 80) -> str:
    """Like `repr`, but short, and safe for integers too long to print."""
    return clip(_text(value, width), width)


def _text(value: Any, width: int) -> str:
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
        return f"({listed(items)}{',' * (len(value) == 1)})"
    return "{" + listed(sorted(items)) + "}" if value else "set()"


def call_text(callee: str, args: Sequence[Any], kwargs: Iterable[tuple[str, Any]] = ()) -> str:
    """A call as source code, from literal values."""
    return f"{callee}({', '.join([*map(repr, args), *(f'{k}={v!r}' for k, v in kwargs)])})"
