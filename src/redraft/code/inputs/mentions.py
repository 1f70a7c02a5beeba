"""Finds where a function mentions a value, and says what each mention does with it."""

import ast
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from redraft.text.python.source import FunctionNode, dotted, walk

_REORDERS = ("sorted", "reversed", "list", "tuple", "set", "frozenset", "iter", "deque")
_READS_ITEMS = (*_REORDERS, "len", "sum", "any", "all", "enumerate", "zip", "Counter", "islice", "chain")
_TAKES_NUMBERS = ("range", "abs", "bin", "hex", "chr", "round", "divmod", "pow")


class Mention(NamedTuple):
    """Holds an expression that stands for the value, and the function that it is in."""

    node: ast.AST
    function: FunctionNode

    @property
    def parent(self) -> ast.AST:
        return _parents(self.function)[self.node]

    def outward(self) -> "Mention":
        return Mention(self.parent, self.function)

    def whole_sum(self) -> "Mention":
        """Returns the largest arithmetic expression of which this one is a part."""
        mention = self
        while isinstance(mention.parent, ast.BinOp | ast.UnaryOp):
            mention = mention.outward()
        return mention

    @property
    def callee(self) -> str:
        """Names what the expression is passed to by position, and is empty if it is not passed."""
        call = self.parent
        return dotted(call.func) if isinstance(call, ast.Call) and self.node in call.args else ""


@lru_cache(maxsize=256)
def _parents(function: FunctionNode) -> dict[ast.AST, ast.AST]:
    return {function: function} | {
        child: node for node in walk(function) for child in ast.iter_child_nodes(node)
    }


@lru_cache(maxsize=256)
def mentions_in(function: FunctionNode) -> dict[str, list[Mention]]:
    """Groups the variables and dotted names in a function by their text."""
    found: dict[str, list[Mention]] = {}
    for node in walk(function):
        if isinstance(node, ast.Name | ast.Attribute) and (name := dotted(node)):
            found.setdefault(name, []).append(Mention(node, function))
    return found


def bound_to(target: ast.expr, function: FunctionNode) -> list[Mention]:
    """Returns the mentions of a loop's or an assignment's target. A tuple has only itself."""
    if isinstance(target, ast.Name):
        return mentions_in(function)[target.id]
    return [Mention(target, function)]


def items_of(collection: Mention) -> Iterator[Mention]:
    """Yields the expressions that stand for an item of the collection at this mention of it."""
    parent, function = collection.parent, collection.function
    for target in loop_targets(collection):
        yield from bound_to(target, function)
    if isinstance(parent, ast.Subscript) and parent.value is collection.node:
        if isinstance(parent.slice, ast.Slice):
            yield from items_of(collection.outward())
        elif not isinstance(getattr(parent.slice, "value", None), str):
            yield collection.outward()
            yield from _assigned_to(collection.outward())


def _assigned_to(value: Mention) -> list[Mention]:
    """Returns the mentions of the variable to which this expression is assigned, if it is."""
    match value.parent:
        case ast.Assign([ast.Name() as target], assigned) if assigned is value.node:
            return bound_to(target, value.function)
    return []


def loop_targets(collection: Mention) -> Iterator[ast.expr]:
    """Yields what a loop binds to the collection's items, even through `enumerate`, `zip` and `sorted`."""
    parent, outer = collection.parent, collection.outward()
    match parent:
        case ast.For(target, looped) | ast.AsyncFor(target, looped) | ast.comprehension(target, looped):
            if looped is collection.node:
                yield target
        case ast.Call(ast.Name("enumerate"), [looped, *_]) if looped is collection.node:
            yield from _parts_at(1, loop_targets(outer))
        case ast.Call(ast.Name("zip"), arguments) if collection.node in arguments:
            yield from _parts_at(arguments.index(collection.node), loop_targets(outer))
        case ast.Call(ast.Name(name), [looped]) if name in _REORDERS and looped is collection.node:
            yield from loop_targets(outer)
        case ast.Subscript(looped, ast.Slice()) if looped is collection.node:
            yield from loop_targets(outer)


def _parts_at(index: int, targets: Iterable[ast.expr]) -> list[ast.expr]:
    """Picks the element with that index from each target that is a tuple."""
    return [each.elts[index] for each in targets if isinstance(each, ast.Tuple) and index < len(each.elts)]


def loop_variables(name: str, function: FunctionNode) -> set[str]:
    """Names the variables that the function's loops bind to the items of the variable `name`."""
    targets = (target for each in mentions_in(function).get(name, ()) for target in loop_targets(each))
    return {target.id for target in targets if isinstance(target, ast.Name)}


def is_read_as_collection(mention: Mention) -> bool:
    """Says whether the expression is looped over, indexed, measured or searched."""
    match mention.parent:
        case ast.For(iter=whole) | ast.comprehension(iter=whole) | ast.Subscript(value=whole):
            return whole is mention.node
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[whole]) | ast.Starred(whole):
            return whole is mention.node
        case ast.Call(ast.Name("max" | "min") | ast.Attribute(_, "join" | "extend"), [whole]):
            return whole is mention.node
        case ast.Call(ast.Name("map" | "filter"), [_, *collections]):
            return mention.node in collections
        case ast.Call(ast.Name("enumerate" | "islice" | "sum"), [whole, *_]):
            return whole is mention.node
        case ast.YieldFrom():
            return True
    return mention.callee.rpartition(".")[2] in _READS_ITEMS


def is_used_as_number(mention: Mention) -> bool:
    """Says whether the expression is used in a way that only a number allows."""
    match mention.parent:
        case ast.Compare(comparators=[ast.Constant(int() | float())]):
            return True
        case ast.BinOp(_, ast.Add(), ast.Constant(int() | float())) | ast.UnaryOp(ast.USub()) | ast.Slice():
            return True
        case ast.BinOp(ast.Constant(str()), ast.Mod()):
            return False
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            return not isinstance(operator, ast.Add | ast.Mult)
    return mention.callee in _TAKES_NUMBERS or mention.callee.startswith("math.")


def literals_beside(mention: Mention) -> list[object]:
    """Lists the literals that this mention is compared with, matched against, or added to."""
    others: list[ast.AST] = []
    match mention.parent:
        case ast.Compare(left, [ast.In() | ast.NotIn()], [ast.Constant(str(letters))]) if (
            left is mention.node
        ):
            return list(letters)
        case ast.Compare(left, _, comparators) if left is mention.node:
            others = [each for other in comparators for each in getattr(other, "elts", [other])]
        case ast.Compare(left, [ast.Eq() | ast.NotEq()]):
            others = [left]
        case ast.BinOp(left, ast.Add(), right):
            others = [left, right]
        case ast.Match(_, cases):
            others = [part for case in cases for part in walk(case.pattern)]
    return [each.value for each in others if isinstance(each, ast.Constant)]


def is_in_a_while_test(mention: Mention) -> bool:
    """Says whether the mention is in the test of a `while`, other than beside an item that it is held to."""
    while isinstance(mention.parent, ast.expr):
        mention = mention.outward()
    is_in_test = isinstance(mention.parent, ast.While)
    return is_in_test and not any(isinstance(node, ast.Subscript) for node in walk(mention.node))


def is_index(mention: Mention) -> bool:
    """Says whether the expression is the end of a slice, or an index into anything but one of its dicts."""
    match mention.parent:
        case ast.Slice():
            return True
        case ast.Subscript(holder, index) if index is mention.node:
            return not _is_a_dict(dotted(holder), mention.function)
    return False


def _is_a_dict(name: str, function: FunctionNode) -> bool:
    """Says whether the function makes the variable as a dict, searches it, or calls a dict's method on it."""
    for each in mentions_in(function).get(name, ()):
        match each.parent:
            case ast.Assign(value=made) | ast.AnnAssign(value=ast.expr() as made):
                maker = dotted(made.func) if isinstance(made, ast.Call) else type(made).__name__
                if maker.lower().endswith(("dict", "dictcomp", "counter")):
                    return True
            case ast.Compare(_, [ast.In() | ast.NotIn()]):
                return True
            case ast.Attribute(_, "get" | "items" | "keys" | "values" | "setdefault"):
                return True
    return False


def divides(mention: Mention) -> bool:
    """Says whether the expression is the divisor of a `%` or a `//`."""
    match mention.parent:
        case ast.BinOp(_, ast.Mod() | ast.FloorDiv(), divisor) | ast.AugAssign(
            _, ast.Mod() | ast.FloorDiv(), divisor
        ):
            return divisor is mention.node
    return False


def literal_index(mention: Mention) -> object:
    """Returns the literal by which the mention is indexed, or None."""
    match mention.parent:
        case ast.Subscript(holder, ast.Constant(index)) if holder is mention.node:
            return index
    return None
