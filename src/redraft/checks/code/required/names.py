"""The public names of the user's draft, which a revision must keep."""

import ast
import re
from itertools import islice

from redraft.checks.code.project.places import located
from redraft.core.evidence import Finding
from redraft.core.task import Task
from redraft.languages.python.literals import NotLiteral, value_of
from redraft.languages.python.outline import outline
from redraft.languages.python.source import (
    Definition,
    FunctionNode,
    names_bound,
    names_read,
    parse,
    reachable,
)
from redraft.request.intent import intent_of

CHECK = "public names"
_MOST_NEIGHBOURS = 200


def public_names(draft: str, dropped: frozenset[str]) -> list[str]:
    """Its functions, classes, methods, constants and exports, but for those that the request drops."""
    if parse(draft) is None:
        names = re.findall(r"(?m)^(?:async def|def|class) +([A-Za-z]\w*)", draft)
    else:
        names = _offered(outline(draft).tree)
    return [name for name in dict.fromkeys(names) if dropped.isdisjoint(name.split("."))]


def helpers(task: Task) -> set[str]:
    """Functions and tables that serve the functions that the tests or the request name, in a lone file."""
    if task.draft is None or _may_be_imported(task):
        return set()
    tree = outline(task.draft.text).tree
    named = intent_of(task).code.words.union(*(re.findall(r"\w+", test.text) for test in task.tests))
    uses = {node.name: names_read(node) for node in tree.body if isinstance(node, FunctionNode)}
    tables = {
        name: names_read(node)
        for node in tree.body
        # A plain number or text is a setting that the user may want to change.
        if isinstance(node, ast.Assign | ast.AnnAssign) and not isinstance(node.value, ast.Constant)
        for name in names_bound(node)
    }
    serving = reachable(named & uses.keys(), tables | uses)
    return (serving & {*uses, *tables}) - named - set(_exports(tree))


def _may_be_imported(task: Task) -> bool:
    """Whether the draft is in a package, or a file beside it other than the tests imports it."""
    if task.draft is None or task.draft.path is None:
        return False
    path, tests = located(task.draft.path), {located(test.path) for test in task.tests if test.path}
    imports = re.compile(rf"(?m)^[ \t]*(?:from|import) .*\b{re.escape(path.stem)}\b".encode(errors="replace"))
    try:
        beside = [file for file in islice(path.parent.glob("*.py"), _MOST_NEIGHBOURS) if file.is_file()]
        return len(beside) == _MOST_NEIGHBOURS or any(
            file.name == "__init__.py" or imports.search(file.read_bytes())
            for file in beside
            if file not in tests
        )
    except OSError:
        return True


def _offered(tree: ast.Module) -> list[str]:
    names, used = [], set().union(*map(names_read, tree.body))
    for node in tree.body:
        if isinstance(node, Definition):
            names.append(node.name)
        if isinstance(node, ast.ClassDef):
            names += [f"{node.name}.{m.name}" for m in node.body if isinstance(m, FunctionNode)]
        if isinstance(node, ast.Assign | ast.AnnAssign) and not _is_script_state(tree):
            # A lower-case variable that the module itself reads, such as a memo, is its own business.
            names += sorted(name for name in names_bound(node) if name.isupper() or name not in used)
    return [name for name in names if not re.search(r"(?:^|\.)_", name)] + _exports(tree)


def _is_script_state(tree: ast.Module) -> bool:
    """Whether its variables are the workings of a script, since something runs at the top level."""
    return not any(isinstance(node, Definition) for node in tree.body) and any(
        isinstance(node, ast.For | ast.While | ast.With) or isinstance(getattr(node, "value", 0), ast.Call)
        for node in tree.body
    )


def _exports(tree: ast.Module) -> list[str]:
    for node in tree.body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and "__all__" in names_bound(node):
            try:
                return [name for name in value_of(node.value) if name in _module_names(tree)]
            except (NotLiteral, TypeError):
                break
    return []


def _module_names(tree: ast.Module) -> set[str]:
    return set().union(*map(names_bound, tree.body))


def check_names(names: list[str], code: str) -> Finding:
    tree = parse(code) or ast.Module([], [])
    present = _module_names(tree)
    classes = {node.name: node for node in tree.body if isinstance(node, ast.ClassDef)}

    def survives(name: str) -> bool:
        owner, _, member = name.partition(".")
        if not member or owner not in classes:
            return owner in present
        bases = [base for base in names_read(classes[owner]) if base in classes]
        return any(member in names_bound(node) for c in (owner, *bases) for node in classes[c].body)

    missing = [name for name in names if not survives(name)]
    if not missing:
        return Finding(check=CHECK, status="pass")
    detail = f"no longer defined: {listing(missing)}; callers may need them"
    return Finding(check=CHECK, status="fail", shortfall=len(missing) / len(names), detail=detail)


def listing(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
