"""Finds the calls that someone has written down: in the request, the tests, a docstring or a reply."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

from redraft.brief.request.code.examples import Example, read_examples
from redraft.brief.request.code.literals import LONGEST
from redraft.text.python.literals import Arguments, NotLiteral, expression, literal_calls, value_of
from redraft.text.python.outline import Function
from redraft.text.python.source import Definition, FunctionNode, calls_in, dotted, parse, walk

_MOST_SEEDS = 40

Seed = tuple[str, Arguments]
"""It has the function's name, which is empty for the main one, and the arguments."""


def from_examples(examples: Iterable[Example]) -> list[Seed]:
    """Lists the calls with literal arguments in the examples, but for those that are meant to raise."""
    seeds: list[Seed] = []
    for example in examples:
        if example.kind == "raises":
            continue
        if example.arguments:
            seeds.append((example.name, example.arguments))
        elif node := expression(example.source):
            seeds += literal_calls(node)
    return seeds


def from_docstring(function: Function) -> list[Seed]:
    """Lists the calls with literal arguments in the examples of a function's docstring."""
    return from_examples(read_examples(ast.get_docstring(function.node) or "", [function.name]))


def from_proposals(proposals: Iterable[str]) -> list[Seed]:
    """Lists the calls with literal arguments in expressions that a model proposed."""
    nodes = [expression(text) for text in proposals if len(text) <= LONGEST]
    return [seed for node in nodes if node for seed in literal_calls(node)]


def from_demo(code: str) -> list[Seed]:
    """Lists the calls with literal arguments that a module makes outside its definitions."""
    tree = parse(code) or ast.Module([], [])
    return [seed for node in tree.body if not isinstance(node, Definition) for seed in _outside_raises(node)]


def from_tests(text: str) -> list[Seed]:
    """Lists the calls with literal arguments in the source of a file of tests."""
    tree = parse(text) or ast.Module([], [])
    tests = [node for node in walk(tree) if isinstance(node, FunctionNode)]
    return [*_outside_raises(tree), *(seed for test in tests for seed in _parametrized(test))]


def _expects_error(node: ast.AST) -> bool:
    return any(name.lower().endswith(("raises", "raisesregex")) for name in calls_in(node))


def _outside_raises(node: ast.AST) -> Iterator[Seed]:
    """Yields the literal calls within a node, except those that are expected to fail."""
    if isinstance(node, ast.Try) or (isinstance(node, ast.With | ast.Expr) and _expects_error(node)):
        return
    if isinstance(node, ast.expr):
        yield from literal_calls(node)
        return
    for child in ast.iter_child_nodes(node):
        yield from _outside_raises(child)


def _parametrized(test: FunctionNode) -> Iterator[Seed]:
    """Yields the calls that a parametrized test makes, with each row of its table filled in."""
    if _expects_error(test):
        return
    calls = [node for node in walk(test) if isinstance(node, ast.Call) and node.args and not node.keywords]
    for values in _parameter_rows(test):
        for call in calls:
            with suppress(NotLiteral):
                args = [
                    values[dotted(each)] if dotted(each) in values else value_of(each) for each in call.args
                ]
                yield dotted(call.func).rpartition(".")[2] or "?", Arguments(tuple(args))


def _parameter_rows(test: FunctionNode) -> Iterator[dict[str, Any]]:
    """Yields the first rows of each literal table in a test's `parametrize` marks, as values by name."""
    for mark in test.decorator_list:
        if isinstance(mark, ast.Call) and dotted(mark.func).endswith("parametrize"):
            with suppress(ValueError, TypeError):
                names, rows = map(value_of, mark.args[:2])
                names = names.replace(",", " ").split() if isinstance(names, str) else names
                for row in rows[:50]:
                    yield dict(zip(names, row if len(names) > 1 else [row], strict=True))


def fitted(arguments: Arguments, function: Function) -> Arguments:
    """Rearranges arguments that were typed without a call into the way that this function takes them."""
    names = [*function.names, *(parameter.arg for parameter in function.node.args.kwonlyargs)]
    if any(name not in names for name, _ in arguments.kwargs):
        arguments = Arguments((*arguments.args, *(value for _, value in arguments.kwargs)))
    args = arguments.args
    if len(args) == 1 and isinstance(args[0], tuple) and 1 < function.required == len(args[0]):
        return Arguments(args[0], arguments.kwargs)
    if len(args) > 1 == len(function.parameters) and not function.node.args.vararg:
        return Arguments((list(args),))
    return arguments


def positional(arguments: Arguments, function: Function) -> tuple[Any, ...] | None:
    """Returns the values of the required parameters in order, or None if the call does not fit."""
    values = dict(zip(function.names, arguments.args, strict=False)) | dict(arguments.kwargs)
    required = function.names[: function.required]
    too_many = len(arguments.args) > len(function.parameters) and not function.node.args.vararg
    return None if too_many or not values.keys() >= set(required) else tuple(values[n] for n in required)


def calls_of(found: Iterable[Seed], function: Function, main: bool) -> list[Arguments]:
    """Picks the calls that fit the function. Those that name none are of the `main` one."""
    fitting = [
        arguments if name else fitted(arguments, function)
        for name, arguments in found
        if name == function.name or (main and len(name) <= 1)
    ]
    return [each for each in fitting if positional(each, function) is not None][:_MOST_SEEDS]
