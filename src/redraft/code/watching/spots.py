"""Finds the pieces of a case's lines that can be replaced: literals, containers, arguments and calls."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from .cases import ALLOWED, DOUBTFUL, WILD

NUMBERS = ("int", "float")
TEXTS = ("str", "bytes")
CONTAINERS = ("List", "Set", "Tuple", "Dict")


class Spot(NamedTuple):
    """A piece of a line that can be replaced. `start` and `end` count bytes."""

    start: int
    end: int
    kind: str
    """It is the name of a literal's type, one of `CONTAINERS`, "argument", "keyword" or "call"."""
    value: Any = None
    """A literal has its value here, and a container the source of each item.

    An argument has the callee's name and its own position or keyword. A call has the callee's name, the
    number of its positional arguments, and its keywords.
    """
    standing: int = ALLOWED
    """A case in which it is changed has this standing: a row of a table, for one, should keep its length."""


@lru_cache(maxsize=4096)
def spots(line: str) -> list[Spot]:
    """Lists what can be replaced in a line. A line that runs a program or sets the time zone has nothing."""
    if "\n" in line or line.startswith("run_module(") or line.endswith(".tzset()"):
        return []
    try:
        return list(_spots_in(ast.parse(line), line.encode()))
    except (SyntaxError, ValueError, RecursionError):
        return []


def _spots_in(node: Any, source: bytes, *, is_row: bool = False, is_key: bool = False) -> Iterator[Spot]:
    """Yields the spots of a node and of all within it. A row is an item of a list or a tuple."""
    if isinstance(node, (ast.Lambda, ast.JoinedStr)):
        return
    if _is_literal(node):
        value = node.value if isinstance(node, ast.Constant) else ast.literal_eval(node)
        yield _spot(node, type(value).__name__, value, DOUBTFUL if is_key else ALLOWED)
        return
    if isinstance(node, ast.Call):
        yield from _spots_of_call(node)
    else:
        yield from _spot_of_container(node, source, is_row)
    keys = node.keys if isinstance(node, ast.Dict) else ()
    holds_rows = isinstance(node, (ast.List, ast.Tuple))
    for child in ast.iter_child_nodes(node):
        yield from _spots_in(child, source, is_row=holds_rows, is_key=child in keys)


def _is_literal(node: ast.AST) -> bool:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
        node = node.operand
    return isinstance(node, ast.Constant)


def _spot(node: Any, kind: str, value: Any = None, standing: int = ALLOWED) -> Spot:
    return Spot(node.col_offset, node.end_col_offset, kind, value, standing)


def _spots_of_call(call: ast.Call) -> Iterator[Spot]:
    """Yields a spot for each argument's value, for each whole keyword argument, and for the call itself."""
    name = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
    for position, argument in enumerate(call.args):
        yield _spot(argument, "argument", (name, position))
    for keyword in call.keywords:
        yield _spot(keyword.value, "argument", (name, keyword.arg))
    for keyword in call.keywords:
        yield _spot(keyword, "keyword")
    yield _spot(call, "call", (name, len(call.args), [keyword.arg for keyword in call.keywords]))


def _spot_of_container(node: Any, source: bytes, is_row: bool) -> Iterator[Spot]:
    """Yields the node's own spot, if it is a list, set, tuple or dict that is written out in brackets."""

    def text(first: Any, last: Any) -> str:
        return source[first.col_offset : last.end_col_offset].decode()

    if isinstance(node, ast.Dict) and None not in node.keys:
        yield _spot(node, "Dict", list(map(text, node.keys, node.values)), DOUBTFUL)
    elif isinstance(node, (ast.List, ast.Set, ast.Tuple)) and source[node.col_offset] in b"[{(":
        has_fixed_length = is_row or (isinstance(node, ast.Tuple) and len(node.elts) in (2, 3))
        items = [text(item, item) for item in node.elts]
        yield _spot(node, type(node).__name__, items, WILD if has_fixed_length else ALLOWED)


def replaced(line: str, spot: Spot, text: str) -> str:
    """Returns the line with `text` in the spot's place."""
    source = line.encode()
    return source[: spot.start].decode() + text + source[spot.end :].decode()


def text_of(line: str, spot: Spot) -> str:
    """Returns the source that stands in the spot."""
    return line.encode()[spot.start : spot.end].decode()


def container_source(kind: str, items: list[str]) -> str:
    """Writes one of the `CONTAINERS`, given the source of each item."""
    inner = ", ".join(items)
    if kind == "List":
        return f"[{inner}]"
    if kind == "Tuple":
        return f"({inner},)" if len(items) == 1 else f"({inner})"
    return "set()" if kind == "Set" and not items else f"{{{inner}}}"


def with_number(word: str, number: int) -> str | None:
    """Returns a command line's word with another number, if it is one like "3", "-n3" or "--top=3"."""
    found = re.fullmatch(r"(--[\w-]+=|-[A-Za-z])?[0-9]+(?:\.[0-9]+)?", word)
    return f"{found[1] or ''}{number}" if found else None


def size(lines: tuple[str, ...]) -> float:
    """Returns a case's largest number or longest collection, which is what its work may grow with."""
    return max((_size_of(spot) for line in lines for spot in spots(line)), default=0)


def _size_of(spot: Spot) -> float:
    if spot.kind in NUMBERS:
        return float(min(abs(spot.value), 10**30))
    if spot.kind in TEXTS:
        return len(spot.value) / 4
    return len(spot.value) if spot.kind in CONTAINERS else 0
