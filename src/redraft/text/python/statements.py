"""Finds which statements an edit adds, and what must be seen of them before they count as having run."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Literal

from redraft.text.python.source import FunctionNode, walk

Tokens = tuple[object, ...]
Sight = Literal["began", "done", "evaluated", "true", "false", "boundary", "empty"]

_BLOCKS = ("body", "orelse", "finalbody", "handlers", "cases")
_IDLE_FIELDS = {"annotation", "returns", "type_comment", "kind", "ctx"}
_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE)


@dataclass(frozen=True)
class Need:
    """This is something that a run must show of a node: that it began or finished, say, or was true."""

    node: ast.stmt | ast.expr
    sight: Sight
    only_raises: bool = False
    """It is a branch that does nothing but raise."""


def is_inert(node: object) -> bool:
    """Tells whether a node does nothing: a docstring, `pass`, `...` or a bare annotation."""
    return (
        isinstance(node, ast.Pass)
        or (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        or (isinstance(node, ast.AnnAssign) and node.value is None)
    )


def tokens(node: ast.AST, *, blocks: bool = True, local: frozenset[str] = frozenset()) -> Tokens:
    """Flattens a node into what it does, without docstrings or annotations, so that two can be compared.

    Without `blocks`, nested statements are left out. The `local` names are known only by their order.
    """
    found: list[object] = []
    numbers: dict[str, int] = {}
    pending: list[object] = [node]
    while pending:
        part = pending.pop()
        if isinstance(part, ast.AnnAssign) and part.value:
            part = ast.Assign([part.target], part.value)
        if isinstance(part, ast.Name) and part.id in local:
            found.append(("local", numbers.setdefault(part.id, len(numbers))))
        elif isinstance(part, ast.AST):
            found.append(type(part))
            for name, value in ast.iter_fields(part):
                if name not in _IDLE_FIELDS and (blocks or name not in _BLOCKS or type(value) is not list):
                    pending.append(value)
        elif isinstance(part, list):
            items = [item for item in part if not is_inert(item)]
            found.append(len(items))
            pending += items
        else:
            found.append((type(part), part))
    return tuple(found)


def renames_only(old: FunctionNode, new: FunctionNode) -> bool:
    """Tells whether two functions differ in nothing but the names of their local variables."""
    return tokens(old, local=_renamable(old)) == tokens(new, local=_renamable(new))


def _renamable(function: FunctionNode) -> frozenset[str]:
    """Returns the local variables of a function that can be renamed with no change in what it does.

    A comprehension's variable may hide a global that is read outside it, so such a name is left out.
    """
    nodes = list(walk(function))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    if any(name.id in ("locals", "vars", "eval", "exec") for name in names):
        return frozenset()
    scopes = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp, FunctionNode, ast.ClassDef)
    inner = {part for node in nodes[1:] if isinstance(node, scopes) for part in walk(node)}
    stored = {name.id for name in names if isinstance(name.ctx, ast.Store)}
    own = {name.id for name in names if isinstance(name.ctx, ast.Store) and name not in inner}
    borrowed = {name.id for name in names if name not in inner} - own
    fixed = {name for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for name in node.names}
    fixed |= {
        text for node in nodes for key in ("arg", "name", "asname") if (text := getattr(node, key, None))
    }
    return frozenset(stored - borrowed - fixed)


def statements_in(nodes: Sequence[ast.AST], path: Tokens = ()) -> Iterator[tuple[Tokens, ast.AST]]:
    """Yields each statement, handler and case, after the kinds of block that it lies in."""
    for node in nodes:
        if not is_inert(node):
            yield path, node
            for name in _BLOCKS:
                yield from statements_in(getattr(node, name, ()), (*path, type(node), name))


def needs(own: Sequence[ast.stmt], other: Sequence[ast.stmt]) -> list[Need]:
    """Returns what a run must show of the statements that one version has and the other lacks."""
    mine, theirs = list(statements_in(own)), list(statements_in(other))
    added, removed = _unmatched(mine, theirs)
    # A condition is familiar only if it has moved here, and not because it also stands somewhere else.
    familiar = {(tokens(need.node), need.sight) for node in removed for need in _within(node)}
    bounds = {bound for node in removed for bound, _ in _bounds(node)}
    by_truth = _truth_tests(removed) - _truth_tests([node for _, node in mine])
    found = []
    for node in added:
        found += _of_statement(node)
        found += [need for need in _within(node) if (tokens(need.node), need.sight) not in familiar]
        found += [Need(at, "boundary") for bound, at in _bounds(node) if _has_moved(bound, bounds)]
        found += [Need(value, "empty") for value in tested_for_none(node) if tokens(value) in by_truth]
    return found


def _unmatched(
    mine: list[tuple[Tokens, ast.AST]], theirs: list[tuple[Tokens, ast.AST]]
) -> tuple[list[ast.AST], list[ast.AST]]:
    """Diffs two lists from `statements_in`, and returns the statements that each has and the other lacks."""
    my_keys = [(path, tokens(node, blocks=False)) for path, node in mine]
    their_keys = [(path, tokens(node, blocks=False)) for path, node in theirs]
    matcher = SequenceMatcher(None, my_keys, their_keys, autojunk=False)
    only_mine, only_theirs = [], []
    for kind, start, end, their_start, their_end in matcher.get_opcodes():
        if kind != "equal":
            only_mine += [node for _, node in mine[start:end]]
            only_theirs += [node for _, node in theirs[their_start:their_end]]
    return only_mine, only_theirs


def _truth_tests(nodes: list[ast.AST]) -> set[Tokens]:
    """Returns the tokens of each value that these statements test for its truth."""
    return {tokens(value) for node in nodes for value in _tested_for_truth(node)}


def _tested_for_truth(node: ast.AST) -> Iterator[ast.expr]:
    """Yields each expression that a statement uses as a condition, or with `and`, `or` or `not`."""
    for part in _head(node):
        yield from conditions(part)
        if isinstance(part, ast.BoolOp):
            yield from part.values
        elif isinstance(part, ast.UnaryOp) and isinstance(part.op, ast.Not):
            yield part.operand


def tested_for_none(node: ast.AST) -> Iterator[ast.expr]:
    """Yields each expression that a statement compares with None.

    Only an empty value can tell such a test from one of its truth.
    """
    for part in _head(node):
        match part:
            case ast.Compare(value, [ast.Is() | ast.IsNot()], [ast.Constant(None)]):
                yield value


def readers(nodes: Sequence[ast.stmt], name: str) -> list[Need]:
    """Returns what a run must show of the statements that use a name, when what it stands for has changed."""
    return [
        need
        for _, node in statements_in(nodes)
        if any(isinstance(part, ast.Name) and part.id == name for part in _head(node))
        for need in _of_statement(node)
    ]


def _of_statement(node: ast.AST) -> list[Need]:
    """Returns what a run must show of a statement itself: that it finished, or that it or its block began."""
    if isinstance(node, ast.Global | ast.Nonlocal):
        return []
    if isinstance(
        node, ast.For | ast.AsyncFor | ast.With | ast.AsyncWith | ast.ExceptHandler | ast.match_case
    ):
        return [Need(node.body[0], "began", isinstance(node, ast.ExceptHandler) and _only_raises(node.body))]
    assert isinstance(node, ast.stmt)
    completes = isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Expr | ast.Delete)
    returns = isinstance(node, ast.Return) and node.value is not None
    return [Need(node, "done" if completes or returns else "began", isinstance(node, ast.Raise))]


def _only_raises(block: list[ast.stmt]) -> bool:
    return len(block) == 1 and isinstance(block[0], ast.Raise)


def _head(node: ast.AST) -> Iterator[ast.AST]:
    """Yields a statement and the nodes of its own expressions, without those of its blocks."""
    pending = [node]
    while pending:
        part = pending.pop()
        yield part
        for name, value in ast.iter_fields(part):
            if name not in _IDLE_FIELDS and not (name in _BLOCKS and isinstance(value, list)):
                items = value if isinstance(value, list) else [value]
                pending += [item for item in items if isinstance(item, ast.AST)]


def _within(node: ast.AST) -> list[Need]:
    """Returns what a run must show inside a statement: each arm evaluated, and each condition both ways."""
    if isinstance(node, ast.Raise | ast.Assert | FunctionNode):
        return []
    # The nodes of an f-string have no sure place.
    quoted = {each for part in _head(node) if isinstance(part, ast.JoinedStr) for each in walk(part)}
    found = []
    for part in _head(node):
        if part in quoted:
            continue
        found += [Need(arm, "evaluated") for arm in arms(part)]
        for test in conditions(part):
            if not isinstance(test, ast.Constant):
                found.append(Need(test, "true", isinstance(part, ast.If) and _only_raises(part.body)))
                found.append(Need(test, "false", isinstance(part, ast.If) and _only_raises(part.orelse)))
    if isinstance(node, ast.Return | ast.Assign) and isinstance(node.value, ast.Compare):
        found += [Need(node.value, "true"), Need(node.value, "false")]
    return found


def arms(node: ast.AST) -> list[ast.expr]:
    """Returns the parts of an expression that may be skipped when it is evaluated."""
    match node:
        case ast.BoolOp(values=values):
            return values[1:]
        case ast.IfExp(body=one, orelse=other) | ast.DictComp(key=one, value=other):
            return [one, other]
        case ast.ListComp(elt=one) | ast.SetComp(elt=one) | ast.GeneratorExp(elt=one) | ast.Lambda(body=one):
            return [one]
    return []


def conditions(node: ast.AST) -> list[ast.expr]:
    """Returns the tests of an `if`, a `while`, a conditional expression or a comprehension's clause."""
    if isinstance(node, ast.comprehension):
        return node.ifs
    return [node.test] if isinstance(node, ast.If | ast.While | ast.IfExp) else []


def _bounds(node: ast.AST) -> Iterator[tuple[tuple[Tokens, Tokens], ast.expr]]:
    """Yields each ordering in a statement as (a, b), with its right operand.

    The pair is the same whether it is spelt `a < b`, `b > a`, or as the opposite of one of those.
    """
    for part in _head(node):
        if isinstance(part, ast.Compare):
            for left, sign, right in zip(
                [part.left, *part.comparators], part.ops, part.comparators, strict=False
            ):
                if isinstance(sign, _ORDERINGS):
                    a, b = tokens(left), tokens(right)
                    yield (a, b) if isinstance(sign, ast.Lt | ast.GtE) else (b, a), right


def _has_moved(bound: tuple[Tokens, Tokens], others: set[tuple[Tokens, Tokens]]) -> bool:
    """Tells whether an ordering is one of the others with only its edge moved.

    `<` for `<=`, or another number: only an input right on the line can tell those apart.
    """
    if bound in others:
        return False
    rests = ({*bound} ^ {*other} for other in others if {*bound} & {*other})
    return any(all(side[0] is ast.Constant for side in rest) for rest in rests)
