"""Finds the keys that code counts on in a dict. A made-up record that lacks one is no fair input."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from redraft.code.inputs.mentions import loop_variables
from redraft.text.python.source import FunctionNode, walk

_ASKING = ("get", "pop", "setdefault")


@lru_cache(maxsize=64)
def required_keys(code: ast.AST) -> list[frozenset[str]]:
    """Lists the sets of keys that the functions in the code read from a variable without asking first."""
    functions = (node for node in walk(code) if isinstance(node, FunctionNode))
    return [keys for function in functions for keys in keys_by_holder(function).values()]


@lru_cache(maxsize=1024)
def keys_by_holder(function: FunctionNode) -> dict[str, frozenset[str]]:
    """Returns for each variable the keys that are read from it and never asked about."""
    nodes = list(walk(function))
    if any(isinstance(node, ast.ExceptHandler) and _may_catch_a_miss(node) for node in nodes):
        return {}
    optional = set(_optional_keys(nodes))
    read: dict[str, frozenset[str]] = {}
    for node in nodes:
        match node:
            case ast.Subscript(ast.Name(holder), ast.Constant(str(key)), ast.Load()) if key not in optional:
                read[holder] = read.get(holder, frozenset()) | {key}
    return read


def own_keys(name: str, function: FunctionNode) -> frozenset[str]:
    """Returns the keys that are read from a parameter, or from its items in a loop."""
    read = keys_by_holder(function)
    return frozenset().union(*(read.get(holder, ()) for holder in (name, *loop_variables(name, function))))


def lacks_required_keys(value: Any, own: frozenset[str], required: list[frozenset[str]]) -> bool:
    """Says whether an argument holds a dict that lacks a key which the code counts on.

    `own` are the keys of the parameter that takes the value, and `required` all those of its module.
    """
    records = [
        each for each in (value if isinstance(value, list | tuple) else [value]) if isinstance(each, dict)
    ]
    return any(not own <= each.keys() for each in records) or _lacks_a_key(value, required)


def _may_catch_a_miss(handler: ast.ExceptHandler) -> bool:
    """Says whether an `except` clause would catch a KeyError."""
    names = {node.id for node in walk(handler.type) if isinstance(node, ast.Name)} if handler.type else None
    return names is None or bool(names & {"KeyError", "LookupError", "Exception"})


def _optional_keys(nodes: Iterable[ast.AST]) -> Iterator[str]:
    """Yields the keys that the code asks about, gives a default for, or sets."""
    for node in nodes:
        match node:
            case ast.Compare(ast.Constant(str(key)), [ast.In() | ast.NotIn()]):
                yield key
            case ast.Call(ast.Attribute(_, method), [ast.Constant(str(key)), *_]) if method in _ASKING:
                yield key
            case ast.Subscript(_, ast.Constant(str(key)), ast.Store()):
                yield key


def _lacks_a_key(value: Any, required: list[frozenset[str]], *, listed: bool = False) -> bool:
    """Says whether it holds a dict with only some of a record's keys, or a listed one with none."""
    if isinstance(value, list | tuple):
        return any(_lacks_a_key(each, required, listed=True) for each in value)
    if not isinstance(value, dict):
        return False
    begun = [keys for keys in required if keys & value.keys() or (listed and not value)]
    if begun and not any(keys <= value.keys() for keys in begun):
        return True
    return any(_lacks_a_key(each, required) for each in value.values())
