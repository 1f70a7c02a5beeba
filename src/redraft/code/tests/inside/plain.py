"""Shows and compares values and statements, in the same way on both sides of the sandbox."""

from __future__ import annotations

import ast
import re
import reprlib
from contextlib import suppress
from typing import Any

LONGEST = 100_000
WIDTH = 300


class _NotPlain(Exception):
    pass


def canonical(value: object) -> str | None:
    """Returns a text that is the same for two values if and only if they are equal.

    None unless the value is of exact built-in types throughout, whose `==` cannot lie.
    """
    try:
        return _text(value)[:LONGEST]
    except (_NotPlain, RecursionError):
        return None


def _text(value: Any) -> str:
    kind = type(value)
    if kind is complex and value.imag:
        return f"{_text(value.real)}+{_text(value.imag)}j"
    if kind is bool or kind is int or kind is float or kind is complex:
        number = value.real
        return hex(int(number)) if type(number) is int or number.is_integer() else repr(number)
    if kind is str or kind is bytes or value is None:
        return ascii(value)
    if kind is list or kind is tuple:
        return f"{kind.__name__}({','.join(map(_text, value))})"
    if kind is set or kind is frozenset:
        return f"set({','.join(sorted(map(_text, value)))})"
    if kind is dict:
        return f"dict({','.join(sorted(map(_text, value.items())))})"
    raise _NotPlain


def show(value: object) -> str:
    """Returns a short `repr` that cannot raise, and is the same from run to run."""
    short = reprlib.Repr()
    short.maxlist = short.maxtuple = short.maxset = short.maxfrozenset = short.maxdict = short.maxdeque = 40
    short.maxstring = short.maxother = short.maxlong = WIDTH
    with suppress(Exception):
        return clip(re.sub(r" at 0x[0-9a-f]+>", ">", short.repr(value)), WIDTH)
    return f"<a value of type {type(value).__name__} that cannot be shown>"


def clip(text: str, width: int) -> str:
    return text if len(text) <= width else text[: width - 3] + "..."


def statements(tree: ast.Module) -> list[ast.stmt]:
    """Lists the top-level statements, with those under `if __name__ == "__main__"` among them."""
    found: list[ast.stmt] = []
    for node in tree.body:
        guard = isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"
        found += node.body if guard and isinstance(node, ast.If) else [node]
    return found
