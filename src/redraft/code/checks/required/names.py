"""Finds the public names of the user's draft, which a revision must keep."""

import ast
import re
from itertools import islice

from redraft.brief.request.intent import intent_of
from redraft.core.evidence import Finding
from redraft.core.task import Task
from redraft.files.trees.tree import located
from redraft.text.python.outline import outline
from redraft.text.python.public import exports, missing_from, offered
from redraft.text.python.source import (
    FunctionNode,
    names_bound,
    names_read,
    reachable,
)

CHECK = "public names"
_MOST_NEIGHBOURS = 200


def public_names(draft: str, dropped: frozenset[str]) -> list[str]:
    """Lists a draft's functions, classes, methods, constants and exports, less those to be dropped."""
    return [name for name in offered(draft) if dropped.isdisjoint(name.split("."))]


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
    return (serving & {*uses, *tables}) - named - set(exports(tree))


def _may_be_imported(task: Task) -> bool:
    """Tells whether the draft is in a package, or a file beside it other than the tests imports it."""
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


def check_names(names: list[str], code: str) -> Finding:
    missing = missing_from(code, names)
    if not missing:
        return Finding(check=CHECK, status="pass")
    detail = f"no longer defined: {listing(missing)}; callers may need them"
    return Finding(check=CHECK, status="fail", shortfall=len(missing) / len(names), detail=detail)


def listing(names: list[str]) -> str:
    return ", ".join(names[:12]) + (f" and {len(names) - 12} more" if len(names) > 12 else "")
