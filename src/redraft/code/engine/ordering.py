"""Reads from the earlier code whether it means the order of the items that it returns."""

import ast
import re
from functools import lru_cache

from redraft.code.engine.differences import Order
from redraft.text.python.definitions import Part
from redraft.text.python.source import calls_in, dotted, walk

_SORTS = re.compile(r"(?:sorted|\.sort|most_common|OrderedDict)$")


def order_of(parts: list[Part]) -> Order:
    """Says in which collections order counts, for a result that these definitions made together."""
    orders = list(map(_order_of_part, parts))
    return Order(all(each.of_lists for each in orders), any(each.of_dicts for each in orders))


@lru_cache(maxsize=256)
def _order_of_part(part: Part) -> Order:
    """A definition that sorts means every order. One that loops over a set means none."""
    if any(_SORTS.search(call) for node in part.nodes for call in calls_in(node)):
        return Order(of_dicts=True)
    nodes = [inner for node in part.nodes for inner in walk(node)]
    assignments = [node for node in nodes if isinstance(node, ast.Assign)]
    set_variables = {dotted(node.targets[0]) for node in assignments if _is_set(node.value, set())}
    return Order(of_lists=not any(_is_set(_iterated_by(node), set_variables) for node in nodes))


def _iterated_by(node: ast.AST) -> ast.expr | None:
    """Returns the expression whose items the node reads one after another, if there is one."""
    match node:
        case ast.For(iter=whole) | ast.AsyncFor(iter=whole) | ast.comprehension(iter=whole):
            return whole
        case ast.Starred(whole):
            return whole
        case ast.Call(function, [whole, *_]) if ast.unparse(function).endswith(("list", "tuple", "join")):
            return whole
    return None


def _is_set(node: ast.AST | None, set_variables: set[str]) -> bool:
    """Says whether an expression plainly gives a set."""
    match node:
        case ast.Set() | ast.SetComp() | ast.Call(ast.Name("set" | "frozenset")):
            return True
        case ast.Call(ast.Attribute(_, method)):
            return any(word in method for word in ("union", "intersection", "difference"))
        case ast.BinOp(left, _, right):
            return _is_set(left, set_variables) or _is_set(right, set_variables)
        case ast.Name(name):
            return name in set_variables
    return False
