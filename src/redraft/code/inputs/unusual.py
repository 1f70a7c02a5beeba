"""Unusual inputs that a function shows it provides for, and that a rewrite easily forgets."""

import ast
import re
from collections.abc import Iterator
from typing import Any

from redraft.code.inputs.domain import Domain
from redraft.code.inputs.generate import ordinary_input
from redraft.code.inputs.shapes import INTS
from redraft.text.python.outline import Function

_NESTED: tuple[list[Any], ...] = ([[]], [1, [2]], [[1, [2]], 3], [1, [2, [3, [4]]]])
_OBLONG = ([[1, 2]], [[1], [2]], [[1, 0, 1], [0, 1, 1]], [[1, 0], [1, 1], [0, 1]])


def unusual_inputs(function: Function, domain: Domain) -> Iterator[tuple[Any, ...]]:
    """Lists within lists, and tables that are not square."""
    ordinary, code = ordinary_input(domain), _text(function.node)
    for index, (parameter, shape) in enumerate(zip(function.parameters, domain.shapes, strict=False)):
        values: list[Any] = []
        name = parameter.arg
        if shape == INTS and re.search(rf"isinstance\((?!{name},)\w+, \(?(?:list|Iterable)", code):
            values += _NESTED
        if shape.kind == "matrix" and shape.items == INTS.items and f"len({name}[0])" in code:
            values += _OBLONG
        for value in values:
            yield (*ordinary[:index], value, *ordinary[index + 1 :])


def _text(node: ast.AST) -> str:
    try:
        return ast.unparse(node)
    except (RecursionError, ValueError):
        return ""
