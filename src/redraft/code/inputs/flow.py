"""Follows a parameter to wherever its value goes: into an attribute, or on to another function."""

import ast
from collections.abc import Iterator
from typing import NamedTuple

from redraft.code.inputs import classes
from redraft.code.inputs.mentions import Mention
from redraft.code.inputs.usage import ValueUsage
from redraft.text.python.outline import describe
from redraft.text.python.source import FunctionNode, dotted
from redraft.text.python.tree import Place, PythonTree


class ValueScope(NamedTuple):
    """Holds a function that uses the value, and its name there, such as `items` or `self._items`."""

    name: str
    function: FunctionNode
    place: Place


def scopes_of(tree: PythonTree, scope: ValueScope, depth: int = 2) -> Iterator[ValueScope]:
    """Yields a scope, and those that its value reaches within `depth` calls."""
    yield scope
    if depth == 0:
        return
    place = scope.place
    owner = tree.find(place.path, place.part.owner) if place.part.owner else None
    members = tree.members(owner) if owner else {}
    for mention in ValueUsage.of(scope.name, scope.function).mentions:
        if attribute := _stored_as(mention):
            yield from (
                ValueScope(attribute, node, each) for each in members.values() for node in each.part.functions
            )
        elif mention.callee:
            callee = members.get(mention.callee.removeprefix("self.")) or tree.find(
                place.path, mention.callee
            )
            if callee and (inner := _receiving_scope(tree, callee, mention)):
                yield from scopes_of(tree, inner, depth - 1)


def usage_in(scopes: list[ValueScope]) -> ValueUsage:
    """Gathers the mentions of a value in all of its scopes."""
    return ValueUsage(
        mention for scope in scopes for mention in ValueUsage.of(scope.name, scope.function).mentions
    )


def _stored_as(mention: Mention) -> str:
    """Names the attribute of `self` to which this mention is assigned, and is empty if there is none."""
    match mention.parent:
        case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, value) if value is mention.node:
            return dotted(target) if dotted(target).startswith("self.") else ""
    return ""


def _receiving_scope(tree: PythonTree, callee: Place, argument: Mention) -> ValueScope | None:
    """Finds the parameter of a function or a constructor of the project's that takes this argument."""
    if callee.part.kind == "class":
        callee, _ = classes.constructor(tree, callee)
    if not callee.part.functions or not isinstance(argument.parent, ast.Call):
        return None
    function = describe(callee.part.functions[-1], method=bool(callee.part.owner))
    for name, passed in zip(function.names, argument.parent.args, strict=False):
        if passed is argument.node:
            return ValueScope(name, function.node, callee)
    return None
