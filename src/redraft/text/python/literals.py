"""Reads literal values and calls out of a syntax tree. Nothing here runs any code."""

import ast
from dataclasses import dataclass
from typing import Any

from redraft.text.python.source import dotted, parse, walk
from redraft.text.python.values import call_text

_MOST_BITS = 14_000
"""Python refuses to print an integer much longer than this."""
_WORDS = {"true": True, "false": False, "null": None, "none": None, "nil": None}


@dataclass(frozen=True)
class Arguments:
    args: tuple[Any, ...] = ()
    kwargs: tuple[tuple[str, Any], ...] = ()

    def call(self, callee: str) -> str:
        """Returns the source of a call to the callee with these arguments."""
        return call_text(callee, self.args, self.kwargs)


class NotLiteral(ValueError):
    pass


def expression(text: str) -> ast.expr | None:
    """Parses text that is one expression, or returns None for anything else."""
    tree = parse(text.strip())
    only = tree.body[0] if tree and len(tree.body) == 1 else None
    return only.value if isinstance(only, ast.Expr) else None


def value_of(node: ast.expr | None) -> Any:
    """Returns what `ast.literal_eval` would, and also reads JSON's words, `float("inf")` and small powers.

    Raises NotLiteral for any other expression.
    """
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
    """Returns the arguments of a call if they are all literals, and otherwise raises NotLiteral."""
    if not isinstance(node, ast.Call) or not all(keyword.arg for keyword in node.keywords):
        raise NotLiteral
    named = tuple((keyword.arg or "", value_of(keyword.value)) for keyword in node.keywords)
    return Arguments(tuple(map(value_of, node.args)), named)


def literal_calls(node: ast.AST) -> list[tuple[str, Arguments]]:
    """Returns every call in a node whose arguments are all literals, with the last part of the
    name called.
    """
    found = []
    for part in walk(node):
        if isinstance(part, ast.Call):
            name = part.func.attr if isinstance(part.func, ast.Attribute) else dotted(part.func)
            try:
                found.append((name, arguments_of(part)))
            except NotLiteral:
                continue
    return found
