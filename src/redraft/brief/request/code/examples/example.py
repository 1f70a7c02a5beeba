"""One example: a call, and what must come of it."""

import ast
import builtins
import re
from dataclasses import dataclass
from typing import Any, Literal

from redraft.text.document.vocabulary import bare_words
from redraft.text.python.literals import Arguments, NotLiteral, arguments_of
from redraft.text.python.source import dotted

Kind = Literal["value", "truth", "text", "word", "raises"]


@dataclass(frozen=True)
class Example:
    origin: str
    kind: Kind
    expected: Any
    source: str = ""
    """This is the expression to run. It is empty when the example gives arguments and names no function."""
    name: str = ""
    """This is the function called, when the expression is one call with literal arguments."""
    arguments: Arguments | None = None
    setup: str = ""
    typed: bool = False
    """It was written as prose, where numbers are rounded and names are loose, rather than as code."""

    @property
    def rounded_to(self) -> int | None:
        """Returns the decimal places of an expected number that was probably rounded for typing."""
        places = len(repr(self.expected).partition(".")[2]) if isinstance(self.expected, float) else 0
        roughly = places and re.search(r"≈|~|\b(?:about|approximately|roughly)\b", self.origin)
        return places if self.typed and (roughly or places >= 2) and "==" not in self.origin else None


class UnbracketedValues(tuple[Any, ...]):
    """These values were typed with commas and no brackets, which may mean a list or a tuple."""


Found = tuple[int, int, Example]
"""This is an example, after its start and end in the request."""


def example_of(node: ast.expr, kind: Kind, expected: Any, *, typed: bool = False) -> Example:
    """Makes an example of an expression, noting its function and arguments if it is one call on literals."""
    if (
        isinstance(node, ast.Call)
        and dotted(node.func) == "print"
        and len(node.args) == 1
        and kind in ("value", "word")
    ):
        node = node.args[0]
    try:
        arguments = arguments_of(node)
    except NotLiteral:
        arguments = None
    name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else ""
    if arguments is None or not name:
        return Example("", kind, expected, ast.unparse(node), typed=typed)
    return Example("", kind, expected, arguments.call(name), name, arguments, typed=typed)


def is_closed(node: ast.expr, setup: str = "") -> bool:
    """Says whether an expression needs no variable from outside, unlike the property `f(x) == f(-x)`."""
    parts = list(ast.walk(node))
    known = {id(part.func) for part in parts if isinstance(part, ast.Call)}
    names = [part for part in parts if isinstance(part, ast.Name)]
    given = {name.id for name in names if isinstance(name.ctx, ast.Store)} | set(bare_words(setup))
    given |= {part.arg for part in parts if isinstance(part, ast.arg)} | {"math", "true", "false", "null"}
    return all(id(name) in known or name.id in given or hasattr(builtins, name.id) for name in names)
