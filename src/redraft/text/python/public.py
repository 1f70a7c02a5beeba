"""Lists the names that a module offers to other modules."""

import ast

from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import outline
from redraft.text.python.source import (
    Definition,
    FunctionNode,
    defined_names,
    names_bound,
    names_read,
    parse,
)


def offered(code: str) -> list[str]:
    """Returns the public names of the code's functions, classes, methods, constants and exports."""
    tree = outline(code).tree
    names = [] if parse(code) else defined_names(code)
    used = set().union(*map(names_read, tree.body))
    for node in tree.body:
        if isinstance(node, Definition):
            names.append(node.name)
        if isinstance(node, ast.ClassDef):
            names += [f"{node.name}.{m.name}" for m in node.body if isinstance(m, FunctionNode)]
        if isinstance(node, ast.Assign | ast.AnnAssign) and not is_script_state(tree):
            # A lower-case variable that the module itself reads, such as a memo, is its own business.
            names += sorted(name for name in names_bound(node) if name.isupper() or name not in used)
    public = [name for name in names if not any(part.startswith("_") for part in name.split("."))]
    return list(dict.fromkeys(public + exports(tree)))


def is_script_state(tree: ast.Module) -> bool:
    """Tells whether a module's variables are the workings of a script, since something runs at
    its top level.
    """
    return not any(isinstance(node, Definition) for node in tree.body) and any(
        isinstance(node, ast.For | ast.While | ast.With) or isinstance(getattr(node, "value", 0), ast.Call)
        for node in tree.body
    )


def exports(tree: ast.Module) -> list[str]:
    """Returns the names in a module's `__all__` that it really binds."""
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and "__all__" in names_bound(node):
            try:
                return [name for name in value_of(node.value) if name in _module_names(tree)]
            except (NotLiteral, TypeError):
                break
    return []


def _module_names(tree: ast.Module) -> set[str]:
    return set().union(*map(names_bound, tree.body))


def missing_from(code: str, names: list[str]) -> list[str]:
    """Returns those of the names, such as "Cart.total", that the code no longer defines or inherits."""
    tree = parse(code) or ast.Module([], [])
    present = _module_names(tree)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}

    def survives(name: str) -> bool:
        owner, _, member = name.partition(".")
        if not member or owner not in classes:
            return owner in present
        bases = [base for base in names_read(classes[owner]) if base in classes]
        return any(member in names_bound(node) for c in (owner, *bases) for node in classes[c].body)

    return [name for name in names if not survives(name)]
