"""Finds literal values and arguments in running text."""

import re
from typing import Any

from redraft.text.python.literals import Arguments, NotLiteral, expression, value_of

LONGEST = 4000
"""No literal is looked for beyond this many characters, which keeps scanning linear."""

_STRING = r"""(?:"(?:[^"\\\n]|\\.){0,4000}"|'(?:[^'\\\n]|\\.){0,4000}')"""
_ATOM = (
    rf"[rb]?{_STRING}|-?0[xob][0-9a-f_]+"
    r"|[-+]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?|(?:true|false|null|none|nil)\b"
    r"""|set\(\)|float\(["'][-a-z]+["']\)"""
)
_PIECE = rf"{_STRING}|[][(){{}}]"


def bracket_end(text: str, start: int) -> int | None:
    """Returns the index just past the bracket that closes the one at `start`, if there is one."""
    depth = 0
    for piece in re.compile(_PIECE).finditer(text, start, start + LONGEST):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth == 0:
            return piece.end()
        if depth > 50:
            break
    return None


def literal_at(text: str, start: int) -> tuple[Any, int]:
    """Returns the literal that begins at `start`, and where it ends."""
    if text.startswith(("(", "[", "{"), start):
        end = bracket_end(text, start)
        return value_of(expression(text[start : end or start])), end or start
    atom = re.compile(_ATOM, re.IGNORECASE).match(text, start)
    if not atom:
        raise NotLiteral
    return value_of(expression(atom[0])), atom.end()


def answer_at(text: str, start: int) -> tuple[Any, int]:
    """Returns the literal at `start` and its end, where only one value can stand, so `6,765` is a number."""
    if grouped := re.compile(r"-?[1-9]\d{0,2}(?:,\d{3}){1,20}(?!,?\d|\.\d)").match(text, start):
        return int(grouped[0].replace(",", "")), grouped.end()
    return literal_at(text, start)


def arguments_at(text: str, start: int) -> tuple[Arguments, int]:
    """Reads a run of values such as `xs = [1, 2], k = 3` or `"a" and "b"`, and where it ends."""
    name = re.compile(r"[`*]*([A-Za-z_]\w{0,40})`? ?(?:=|:| is ) ?")
    separator = re.compile(r"`?(?:,? and |[,;]\s{0,20}|[ \t]*\n[ \t]*(?=\w+ ?=))`?")
    args: list[Any] = []
    kwargs: list[tuple[str, Any]] = []
    position = end = start
    while len(args) + len(kwargs) < 12:
        named = name.match(text, position)
        if named and named[1].lower() in ("output", "result", "expected", "answer", "returns"):
            break
        try:
            value, end = literal_at(text, named.end() if named else position)
        except NotLiteral:
            break
        if named:
            kwargs.append((named[1], value))
        elif kwargs:
            raise NotLiteral
        else:
            args.append(value)
        if not (gap := separator.match(text, end)):
            break
        position = gap.end()
    if end == start:
        raise NotLiteral
    return Arguments(tuple(args), tuple(kwargs)), end
