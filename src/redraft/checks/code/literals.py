"""Literal values and calls, read out of running text. Nothing here runs any code."""

import ast
import re
from dataclasses import dataclass
from typing import Any

from redraft.checks.code.source import dotted, parse
from redraft.checks.code.values import call_text

LONGEST = 4000
"""No literal is looked for beyond this many characters, which keeps scanning linear."""

_MOST_BITS = 14_000
"""Python refuses to print an integer much longer than this."""
_WORDS = {"true": True, "false": False, "null": None, "none": None, "nil": None}
_STRING = r"""(?:"(?:[^"\\\n]|\\.){0,4000}"|'(?:[^'\\\n]|\\.){0,4000}')"""
_ATOM = (
    rf"[rb]?{_STRING}|-?0[xob][0-9a-f_]+"
    r"|[-+]?(?:\d[\d_]*(?:\.\d+)?|\.\d+)(?:e[-+]?\d+)?|(?:true|false|null|none|nil)\b"
    r"""|set\(\)|float\(["'][-a-z]+["']\)"""
)
_PIECE = rf"{_STRING}|[][(){{}}]"


@dataclass(frozen=True)
class Arguments:
    args: tuple[Any, ...] = ()
    kwargs: tuple[tuple[str, Any], ...] = ()

    def call(self, callee: str) -> str:
        return call_text(callee, self.args, self.kwargs)


class NotLiteral(ValueError):
    pass


def expression(text: str) -> ast.expr | None:
    tree = parse(text.strip())
    only = tree.body[0] if tree and len(tree.body) == 1 else None
    return only.value if isinstance(only, ast.Expr) else None


def value_of(node: ast.expr | None) -> Any:
    """What `ast.literal_eval` reads, and also JSON's words, `float("inf")` and small powers."""
    match node:
        case ast.Name(id=word) if word.lower() in _WORDS:
            return _WORDS[word.lower()]
        case ast.Constant(int(number)) if number.bit_length() > _MOST_BITS:
            raise NotLiteral
        case ast.Constant(value=value) if value is not Ellipsis:
            return value
        case ast.List(elts=items):
            return [value_of(item) for item in items]
        case ast.Tuple(elts=items):
            return tuple(map(value_of, items))
        case ast.BinOp(ast.Constant(int(base)), ast.Pow(), ast.Constant(int(power))) if power < 999:
            if base.bit_length() * power > _MOST_BITS:
                raise NotLiteral
            return base**power
    try:
        match node:
            case ast.Set(elts=items):
                return set(map(value_of, items))
            case ast.Dict(keys=keys, values=values):
                return dict(zip(map(value_of, keys), map(value_of, values), strict=True))
            case ast.Call(ast.Name("float"), [ast.Constant(str(word))]):
                return float(word)
            case ast.UnaryOp(ast.USub(), operand):
                return -value_of(operand)
            case ast.UnaryOp() | ast.BinOp() | ast.Call():
                return ast.literal_eval(node)
    except (TypeError, ValueError, RecursionError) as error:
        raise NotLiteral from error
    raise NotLiteral


def arguments_of(node: ast.expr | None) -> Arguments:
    if not isinstance(node, ast.Call) or not all(keyword.arg for keyword in node.keywords):
        raise NotLiteral
    named = tuple((keyword.arg or "", value_of(keyword.value)) for keyword in node.keywords)
    return Arguments(tuple(map(value_of, node.args)), named)


def literal_calls(node: ast.AST) -> list[tuple[str, Arguments]]:
    """Every call in it whose arguments are all literals, with the last part of the name called."""
    found = []
    for part in ast.walk(node):
        if isinstance(part, ast.Call):
            name = part.func.attr if isinstance(part.func, ast.Attribute) else dotted(part.func)
            try:
                found.append((name, arguments_of(part)))
            except NotLiteral:
                continue
    return found


def bracket_end(text: str, start: int) -> int | None:
    """Where the bracket that opens at `start` closes, plus one."""
    depth = 0
    for piece in re.compile(_PIECE).finditer(text, start, start + LONGEST):
        depth += (piece[0] in "([{") - (piece[0] in ")]}")
        if depth == 0:
            return piece.end()
        if depth > 50:
            break
    return None


def literal_at(text: str, start: int) -> tuple[Any, int]:
    """The literal that begins at `start`, and where it ends."""
    if text.startswith(("(", "[", "{"), start):
        end = bracket_end(text, start)
        return value_of(expression(text[start : end or start])), end or start
    atom = re.compile(_ATOM, re.IGNORECASE).match(text, start)
    if not atom:
        raise NotLiteral
    return value_of(expression(atom[0])), atom.end()


def answer_at(text: str, start: int) -> tuple[Any, int]:
    """The same where only one value can stand, so that `6,765` is a number."""
    if grouped := re.compile(r"-?[1-9]\d{0,2}(?:,\d{3}){1,20}(?!,?\d|\.\d)").match(text, start):
        return int(grouped[0].replace(",", "")), grouped.end()
    return literal_at(text, start)


def arguments_at(text: str, start: int) -> tuple[Arguments, int]:
    """A run of values such as `xs = [1, 2], k = 3` or `"a" and "b"`, and where it ends."""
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
