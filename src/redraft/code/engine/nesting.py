"""The functions within a function, such as a factory's views. They run long after it has returned."""

import ast
from collections.abc import Iterable, Iterator

from redraft.text.python.source import FunctionNode, walk
from redraft.text.python.statements import Tokens, tokens
from redraft.text.python.tree import Place


def inner(place: Place) -> list[FunctionNode]:
    """Lists the functions within a place, at any depth."""
    outer = place.part.functions
    return [
        each for node in outer for each in walk(node) if isinstance(each, FunctionNode) and each is not node
    ]


def starts(place: Place, other: Place | None) -> list[FunctionNode]:
    """Lists the functions whose being entered shows that a call had to do with the edit from `other`.

    Where only what a factory hands out has changed, neither the factory nor its other views count.
    """
    edited = _edited(place, other)
    if other and edited and _outline(place) == _outline(other):
        return [*edited, *([] if all(_escapes(each, place) for each in edited) else place.part.functions)]
    return [*place.part.functions, *inner(place)]


def handed_out(place: Place, other: Place) -> list[FunctionNode]:
    """Lists the edited inner functions that only outsiders call, and that take what they took before."""
    signatures = {(each.name, tokens(each.args)) for each in inner(other) if _escapes(each, other)}
    is_outline_kept = _outline(place) == _outline(other)
    names = [each.name for each in inner(place)]
    return [
        each
        for each in (_edited(place, other) if is_outline_kept else inner(place))
        if _escapes(each, place)
        and (each.name, tokens(each.args)) in signatures
        and names.count(each.name) == 1
        # A decorator's wrapper answers for whatever it wraps, which may be private.
        and not each.args.vararg
    ]


def _edited(place: Place, other: Place | None) -> list[FunctionNode]:
    """Lists the functions within a place that its other version does not have as they are."""
    kept = {tokens(each) for each in inner(other)} if other else set()
    return [each for each in inner(place) if tokens(each) not in kept]


def _escapes(function: FunctionNode, place: Place) -> bool:
    """Says whether it is registered by a decorator or returned, and used in no other way."""
    nodes = [each for node in place.part.functions for each in walk(node)]
    returned = {each.value for each in nodes if isinstance(each, ast.Return)}
    uses = [each for each in nodes if isinstance(each, ast.Name) and each.id == function.name]
    return bool(uses or function.decorator_list) and returned.issuperset(uses)


def _outline(place: Place) -> list[Tokens]:
    """Returns what the function itself runs: all but the bodies of those within it."""
    functions = place.part.functions
    own = [each for function in functions for each in _own_statements(function.body)]
    return [tokens(each, blocks=False) for each in (*functions, *own)]


def _own_statements(body: Iterable[ast.AST]) -> Iterator[ast.AST]:
    """Yields the statements of a body at any depth, but not those inside its functions."""
    for node in body:
        yield node
        if not isinstance(node, FunctionNode):
            for name in ("body", "orelse", "finalbody", "handlers", "cases"):
                yield from _own_statements(getattr(node, name, ()))
