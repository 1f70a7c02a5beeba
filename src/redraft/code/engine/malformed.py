"""Recognises made-up records that the earlier code could not have handled either, had it read them."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from redraft.code.inputs.mentions import loop_variables
from redraft.code.inputs.records import keys_by_holder
from redraft.text.python.source import FunctionNode, walk

Helpers = Callable[[str], FunctionNode | None]
_ASKING = {"isinstance", "hasattr", "getattr", "type"}
_MOST_DEPTH = 3


def is_malformed(
    arguments: Mapping[str, Any],
    failure: Mapping[str, Any],
    old: FunctionNode,
    new: Sequence[ast.AST],
    helpers: Helpers,
) -> bool:
    """Says whether the new code failed on a flaw in a record that the old code reads with no guard.

    `new` holds the new versions of what was edited, and `helpers` finds a function of the old code by name.
    """
    kept = set(_conditions(new, failure["at"][1]))
    for name, value in arguments.items():
        if isinstance(value, list | tuple):
            holders, records = loop_variables(name, old), list(value)
        elif isinstance(value, dict):
            holders, records = {name}, [value]
        else:
            continue
        for holder, record in product(holders, records):
            lines = _failing_lines(holder, record, old, failure, helpers)
            # If the new code has dropped a condition that led there, the failure is its own doing.
            if any(set(_conditions([old], line, holders)) <= kept for line in lines):
                return True
    return False


def _failing_lines(
    source: str,
    value: Any,
    function: FunctionNode,
    failure: Mapping[str, Any],
    helpers: Helpers,
    depth: int = 0,
) -> Iterator[int]:
    """Yields each line on which the expression `source`, with that value, would fail as the new code did."""
    nodes = list(walk(function))
    if depth > _MOST_DEPTH or any(_asks_about(source, value, node) for node in nodes):
        return
    required = keys_by_holder(function).get(source, frozenset())
    if isinstance(value, dict):
        for key in required & value.keys():
            yield from _failing_lines(f"{source}[{key!r}]", value[key], function, failure, helpers, depth + 1)
    for node in nodes:
        if isinstance(node, ast.expr) and _fails(node, source, value, required, failure):
            yield node.lineno
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            passed = [ast.unparse(each) for each in node.args]
            helper = helpers(node.func.id) if source in passed else None
            if helper and passed.index(source) < len(helper.args.args):
                parameter = helper.args.args[passed.index(source)].arg
                lines = _failing_lines(parameter, value, helper, failure, helpers, depth + 1)
                yield from (node.lineno for _ in lines)


def _fails(
    node: ast.expr, source: str, value: Any, required: frozenset[str], failure: Mapping[str, Any]
) -> bool:
    """Says whether the node would raise that very failure, if the expression `source` had that value."""
    kind, message = failure["raised"][0], failure["message"]
    is_blamed = kind == "TypeError" and bool(re.search(rf"\b{type(value).__name__}\b", message))
    match node:
        case ast.Subscript(holder, ast.Constant(str(key))) if (
            ast.unparse(holder) == source and key in required
        ):
            if isinstance(value, dict):
                return kind == "KeyError" and message == repr(key) and key not in value
            return is_blamed
        case ast.Attribute(holder, name) if ast.unparse(holder) == source and not hasattr(value, name):
            return bool(message == f"'{type(value).__name__}' object has no attribute '{name}'")
        case ast.BinOp(left, _, right) | ast.Compare(
            left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]
        ):
            return is_blamed and value is None and source in (ast.unparse(left), ast.unparse(right))
    return False


def _asks_about(source: str, value: Any, node: ast.AST) -> bool:
    """Says whether the node provides for such a value: it catches errors, or tests its type or its truth."""
    match node:
        case ast.ExceptHandler():
            return True
        case ast.Call(ast.Name(name), [first, *_]) if name in _ASKING:
            return ast.unparse(first) == source
        case ast.Compare(left, _, [ast.Constant(None)]):
            return value is None and ast.unparse(left) == source
    return not value and any(ast.unparse(test) == source for test in _tests(node))


def _tests(node: ast.AST) -> list[ast.expr]:
    """Lists the expressions whose truth the node tests."""
    match node:
        case ast.If(test) | ast.IfExp(test) | ast.While(test) | ast.UnaryOp(ast.Not(), test):
            return [test]
        case ast.comprehension(ifs=tests) | ast.BoolOp(values=tests):
            return list(tests)
    return []


def _conditions(code: Iterable[ast.AST], line: int, holders: set[str] | None = None) -> Iterator[str]:
    """Yields the strings by which tests up to that line tell one sort of record from another."""
    for test in (test for each in code for node in walk(each) for test in _tests(node)):
        if test.lineno > line or isinstance(test, ast.BoolOp):
            continue
        nodes = list(walk(test))
        records = {ast.unparse(node.value) for node in nodes if isinstance(node, ast.Subscript)}
        # To compare two records is to match them, and guards neither.
        if holders is None or records <= holders:
            yield from (n.value for n in nodes if isinstance(n, ast.Constant) and isinstance(n.value, str))
