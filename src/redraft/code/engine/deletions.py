"""Statements that a change only takes away, and the state that such statements write.

That two versions agree shows little of a deleted call or assignment, since its work may be out of sight.
"""

import ast
from collections.abc import Iterable, Iterator, Sequence

from redraft.code.engine.reach import NEW, OLD, Reach, constants_in
from redraft.code.engine.side_effects import LOG_METHODS
from redraft.code.watching.passive_encoding import AS_IF_PUBLIC, IF_SCALAR, WITH_ITS_PARTS
from redraft.text.python.definitions import Part
from redraft.text.python.source import dotted, walk
from redraft.text.python.statements import Need, Tokens, statements_in, tokens
from redraft.text.python.tree import PythonTree

_PLAIN_TO_SEE = (*LOG_METHODS, "print")


def dropped_effects(reach: Reach, reaches: Sequence[Reach]) -> list[ast.stmt]:
    """Lists the statements with an effect that an edit deleted from a function, with nothing in their place.

    One that has moved to another function is left out, unless it went from a public function to its caller.
    """
    edit = reach.edit
    if not (edit.old and edit.new and edit.old.part.functions) or reach.goals[NEW]:
        return []
    homes = [each for each in reaches if not (edit.public and each.keys & reach.users)]
    moved = {tokens(node) for each in homes for node in _changed_statements(each, NEW)}
    function = edit.old.part.functions[-1]
    deleted = [node for node in _changed_statements(reach, OLD) if tokens(node) not in moved]
    return [node for node in deleted if _may_work_unseen(node, function)]


def _changed_statements(reach: Reach, side: int) -> list[ast.stmt]:
    """Lists the statements of one version of an edit that the other version lacks."""
    return [need.node for need in reach.goals[side].values() if isinstance(need.node, ast.stmt)]


def _may_work_unseen(node: ast.stmt, function: ast.FunctionDef | ast.AsyncFunctionDef) -> bool:
    """Says whether the statement may have run and agreed without its purpose showing."""
    parameters = {each.arg for each in walk(function.args) if isinstance(each, ast.arg)}
    match node:
        case ast.Expr(ast.Call(callee) | ast.Await(ast.Call(callee))):
            receiver, _, method = dotted(callee).rpartition(".")
            return method not in _PLAIN_TO_SEE and receiver not in _local_containers(function)
        case ast.Assign([ast.Attribute(attr=name)]):
            return name.startswith("_")
        case ast.Assign([ast.Name(name)], ast.Constant()):
            # The parameter may have had that very value whenever the line ran.
            return name in parameters
    return False


def _local_containers(function: ast.AST) -> set[str]:
    """Names the lists, dicts and sets that the function makes for itself."""
    displays = (ast.List, ast.Dict, ast.Set, ast.ListComp, ast.DictComp, ast.SetComp)
    assignments = (node for node in walk(function) if isinstance(node, ast.Assign))
    return {dotted(node.targets[0]) for node in assignments if isinstance(node.value, displays)}


def places_of_deletion(reach: Reach) -> list[ast.stmt]:
    """Lists the new version's statements that stand next to where an edit only deleted some.

    A call that runs one of them is a call that would have run the deleted lines.
    """
    old, new = reach.edit.old, reach.edit.new
    if not (old and new) or reach.goals[NEW]:
        return []
    deleted = _changed_statements(reach, OLD)
    neighbours: set[Tokens] = set()
    for holder in (node for each in old.part.functions for node in walk(each)):
        for block in (getattr(holder, name, None) for name in ("body", "orelse", "finalbody")):
            if isinstance(block, list) and any(node in deleted for node in block):
                first = next(at for at, node in enumerate(block) if node in deleted)
                kept = [node for node in (*block[first:], *block[:first][::-1]) if node not in deleted]
                neighbours.update(tokens(node, blocks=False) for node in kept[:1])
    statements = [node for _, node in statements_in(new.part.nodes) if isinstance(node, ast.stmt)]
    return [node for node in statements if tokens(node, blocks=False) in neighbours]


def without_skipped_ways(needs: list[Need], part: Part) -> list[Need]:
    """Drops the need to see a deleted `if` not entered, since the base then does as the new version."""
    nodes = (node for each in part.nodes for node in walk(each))
    without_else = {node.test for node in nodes if isinstance(node, ast.If) and not node.orelse}
    return [need for need in needs if not (need.sight == "false" and need.node in without_else)]


def written_attributes(reaches: Sequence[Reach], base: PythonTree) -> dict[str, str]:
    """Names the attributes that the base's changed statements write, each with how far the watcher shows it.

    A private one is a definition's own business, unless code that has not changed reads it. A library's
    object is not looked into if the new version builds it anew, since that can be done in many ways.
    """
    found = {}
    for reach in reaches:
        added = _changed_statements(reach, NEW)
        still_named, assigned = _attribute_names(added), _attribute_names(added, ast.Store)
        for name in {name for node in _changed_statements(reach, OLD) for name in _written_by(node)}:
            if not name.startswith("_"):
                found[name] = AS_IF_PUBLIC if name in assigned else WITH_ITS_PARTS
            elif _has_unchanged_reader(name, reach, reaches, base):
                found[name] = IF_SCALAR if name in still_named else AS_IF_PUBLIC
    return dict(sorted(found.items()))


def _written_by(node: ast.stmt) -> Iterator[str]:
    """Yields `a` and `b` of `x.a.b = 1`, of `x.a.b[0] += 1` and of `x.a.b.add(1)`."""
    match node:
        case ast.Assign([target, *_]) | ast.AugAssign(target) | ast.AnnAssign(target):
            pass
        case ast.Expr(ast.Call(ast.Attribute(target, method))) if method not in LOG_METHODS:
            pass
        case _:
            return
    while isinstance(target, ast.Attribute | ast.Subscript):
        if isinstance(target, ast.Attribute):
            yield target.attr
        target = target.value


def _attribute_names(
    nodes: Iterable[ast.AST], context: type[ast.expr_context] = ast.expr_context
) -> set[str]:
    """Returns the names of the attributes in that code, or only of those in that context."""
    parts = (part for node in nodes for part in walk(node))
    return {part.attr for part in parts if isinstance(part, ast.Attribute) and isinstance(part.ctx, context)}


def _has_unchanged_reader(name: str, reach: Reach, reaches: Sequence[Reach], base: PythonTree) -> bool:
    """Says whether some function reads the attribute, and no other edit has to do with reading it."""
    others = [each for each in reaches if each is not reach]
    changed = [node for each in others for side in (OLD, NEW) for node in _changed_statements(each, side)]
    if name in _attribute_names(changed, ast.Load):
        return False
    edited = {key for each in reaches for key in each.keys}
    for path in base.files:
        module = base.module(path) if path.endswith(".py") and name in (base.text(path) or "") else None
        for part in module.parts.values() if module else ():
            # `getattr` reads it by its name in a text.
            read = {*_attribute_names(part.functions, ast.Load), *constants_in(part.functions)}
            if name in read and f"{path}:{part.name}" not in edited:
                return True
    return False
