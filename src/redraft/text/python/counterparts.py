"""Finds which statements of a reply and of a module stand for each other, and whether the reply
is all of it.
"""

import ast
from collections.abc import Iterator
from difflib import SequenceMatcher

from redraft.text.python.source import (
    Definition,
    FunctionNode,
    calls_in,
    dotted,
    fingerprint,
    is_main_guard,
    names_bound,
    names_read,
    parse,
)

Import = ast.Import | ast.ImportFrom
ALIKE = 0.6


def defined(code: str) -> set[str]:
    """Returns the bare names of the code's functions, methods, classes and variables."""
    parts = _parts(statements(code))
    return {name.rpartition(".")[2] for name, node in parts.items() if not isinstance(node, Import)}


def is_whole(module: str, reply: str, may_drop: frozenset[str], *, small: bool) -> bool:
    """Tells whether a reply is the whole new module, and not just the definitions that change.

    An edit holds only what changes. A whole file repeats at least as much as it leaves out unexplained.
    """
    old, new = _parts(statements(module)), _parts(statements(reply))
    gone = {name for name in old if name not in new}
    if gone & {name for node in statements(reply) for name in names_read(node)}:
        return False
    added = [node for name, node in new.items() if name not in old]
    imports = any(isinstance(node, Import) for node in new.values())
    unexplained = [
        name
        for name in gone
        if may_drop.isdisjoint(name.split("."))
        and not (imports and isinstance(old[name], Import))
        and not (small and any(similarity(old[name], node) > ALIKE for node in added))
    ]
    repeated = [
        name
        for name, node in new.items()
        if name in old and not isinstance(node, Import) and fingerprint(node) == fingerprint(old[name])
    ]
    lost_heading = module.startswith("#") and not reply.startswith("#")
    return len(repeated) >= len(unexplained) + lost_heading


def statements(code: str) -> list[ast.stmt]:
    """Returns the top-level statements of some code, or none if it does not parse."""
    tree = parse(code)
    return tree.body if tree else []


def _parts(body: list[ast.stmt], prefix: str = "") -> dict[str, ast.stmt]:
    """Maps the dotted name of everything that a block and its classes bind to its statement."""
    found: dict[str, ast.stmt] = {}
    for node in body:
        names = names_bound(node) if label(node) != "__main__" else set()
        found |= {prefix + name: node for name in names or [label(node) or ast.unparse(node)[:40]]}
        if isinstance(node, ast.ClassDef):
            found |= _parts([each for each in node.body if not is_aside(each)], f"{prefix}{node.name}.")
    return found


def label(node: ast.stmt) -> str:
    """Returns a label that a statement shares with the one that it replaces. It is empty for one with no
    name.
    """
    if isinstance(node, Definition):
        roles = (dotted(mark).rpartition(".")[2] for mark in node.decorator_list)
        return " ".join([node.name, *(role for role in roles if role in ("setter", "deleter", "overload"))])
    if isinstance(node, ast.Assign | ast.AnnAssign):
        return " ".join(sorted(names_bound(node)))
    if is_main_guard(node):
        return "__main__"
    return "__doc__" if is_bare_string(node) else ""


def definitions(body: list[ast.stmt]) -> Iterator[Definition]:
    """Yields the functions and classes of a block, with those under an `if` or a `try`."""
    for node in body:
        if isinstance(node, Definition):
            yield node
        elif isinstance(node, ast.If | ast.Try):
            handlers = [each for handler in getattr(node, "handlers", ()) for each in handler.body]
            yield from definitions([*node.body, *handlers, *node.orelse])


def members(node: ast.stmt) -> list[str]:
    """Returns the names of a class's methods and inner classes, or none for any other statement."""
    return [each.name for each in definitions(node.body)] if isinstance(node, ast.ClassDef) else []


def is_bare_string(node: ast.stmt) -> bool:
    """Tells whether a statement is a string alone, as a docstring is."""
    return isinstance(node, ast.Expr) and isinstance(getattr(node.value, "value", None), str)


def is_aside(node: ast.stmt) -> bool:
    """Tells whether a statement is filler or a demonstration, and so no part of an edit."""
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
        return True
    shows = not isinstance(node, Definition) and "print" in calls_in(node)
    return shows or isinstance(node, ast.Pass | ast.Assert) or label(node) == "__main__"


def is_method(node: Definition) -> bool:
    return isinstance(node, FunctionNode) and [each.arg for each in node.args.args[:1]] in (["self"], ["cls"])


def source_of(node: ast.stmt) -> str:
    """Returns the module of a `from` import with its leading dots, or nothing for any other statement."""
    return "." * node.level + (node.module or "") if isinstance(node, ast.ImportFrom) else ""


def similarity(one: ast.stmt, other: ast.stmt) -> float:
    """Scores two statements from 0 to 1 by the words that their code shares in order."""
    first, second = (ast.unparse(node).replace("(", " ").split()[:2_000] for node in (one, other))
    return SequenceMatcher(None, first, second, autojunk=False).ratio()
