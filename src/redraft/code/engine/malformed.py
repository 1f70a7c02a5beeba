"""Made-up records that the earlier code could not have handled either, had it got as far as reading them."""

import ast
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any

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
    """Whether the new code failed on a flaw in a record that the old code reads with no guard.

    `new` holds the new versions of what was edited, and `helpers` finds a function of the old code by name.
    """
    kept = set(_conditions(new, failure["at"][1]))
    for name, value in arguments.items():
        is_listed = isinstance(value, list | tuple)
        holders = _loop_variables(name, old) if is_listed else {name}
        for record in value if is_listed else [value]:
            if is_listed or isinstance(record, dict):
                reads = (line for each in holders for line in _failing(each, record, old, failure, helpers))
                if any(set(_conditions([old], line, holders)) <= kept for line in reads):
                    return True
    return False


def _loop_variables(name: str, function: FunctionNode) -> set[str]:
    loops = (node for node in walk(function) if isinstance(node, ast.For | ast.comprehension))
    return {each for loop in loops for each in _bound(name, loop.target, loop.iter)}


def _bound(name: str, target: ast.expr, looped: ast.expr) -> Iterator[str]:
    match target, looped:
        case ast.Name(variable), ast.Name(other) if other == name:
            yield variable
        case ast.Tuple([_, item]), ast.Call(ast.Name("enumerate"), [inner, *_]):
            yield from _bound(name, item, inner)
        case ast.Tuple(items), ast.Call(ast.Name("zip"), inners):
            for item, inner in zip(items, inners, strict=False):
                yield from _bound(name, item, inner)
        case _, ast.Call(ast.Name("sorted" | "reversed" | "list"), [inner]) | ast.Subscript(
            inner, ast.Slice()
        ):
            yield from _bound(name, target, inner)


def _failing(
    spelt: str,
    value: Any,
    function: FunctionNode,
    failure: Mapping[str, Any],
    helpers: Helpers,
    depth: int = 0,
) -> Iterator[int]:
    """Yields each line on which the expression `spelt`, with that value, would fail as the new code did."""
    nodes = list(walk(function))
    if depth > _MOST_DEPTH or any(_asks_about(spelt, value, node) for node in nodes):
        return
    required = keys_by_holder(function).get(spelt, frozenset())
    if isinstance(value, dict):
        for key in required & value.keys():
            yield from _failing(f"{spelt}[{key!r}]", value[key], function, failure, helpers, depth + 1)
    for node in nodes:
        if isinstance(node, ast.expr) and _fails(node, spelt, value, required, failure):
            yield node.lineno
        elif isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
            passed = [ast.unparse(each) for each in node.args]
            helper = helpers(node.func.id) if spelt in passed else None
            if helper and passed.index(spelt) < len(helper.args.args):
                parameter = helper.args.args[passed.index(spelt)].arg
                lines = _failing(parameter, value, helper, failure, helpers, depth + 1)
                yield from (node.lineno for _ in lines)


def _fails(
    node: ast.expr, spelt: str, value: Any, required: frozenset[str], failure: Mapping[str, Any]
) -> bool:
    kind, message = failure["raised"][0], failure["message"]
    is_blamed = kind == "TypeError" and bool(re.search(rf"\b{type(value).__name__}\b", message))
    match node:
        case ast.Subscript(holder, ast.Constant(str(key))) if (
            ast.unparse(holder) == spelt and key in required
        ):
            if isinstance(value, dict):
                return kind == "KeyError" and message == repr(key) and key not in value
            return is_blamed
        case ast.Attribute(holder, name) if ast.unparse(holder) == spelt and not hasattr(value, name):
            return bool(message == f"'{type(value).__name__}' object has no attribute '{name}'")
        case ast.BinOp(left, _, right) | ast.Compare(
            left, [ast.Lt() | ast.LtE() | ast.Gt() | ast.GtE()], [right]
        ):
            return is_blamed and value is None and spelt in (ast.unparse(left), ast.unparse(right))
    return False


def _asks_about(spelt: str, value: Any, node: ast.AST) -> bool:
    """Whether the code provides for such a value: it catches errors, or tests its type or its truth."""
    match node:
        case ast.ExceptHandler():
            return True
        case ast.Call(ast.Name(name), [first, *_]) if name in _ASKING:
            return ast.unparse(first) == spelt
        case ast.Compare(left, _, [ast.Constant(None)]):
            return value is None and ast.unparse(left) == spelt
    return not value and any(ast.unparse(test) == spelt for test in _tests(node))


def _tests(node: ast.AST) -> list[ast.expr]:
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
