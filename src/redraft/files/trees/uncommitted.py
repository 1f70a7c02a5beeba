"""Finds modules that a change starts to import, and that git does not have. No other clone could run it."""

import ast
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from redraft.files.names import folders_above
from redraft.files.secrets.policy import may_be_private
from redraft.files.trees.imports import Imports
from redraft.files.trees.tree import Tree
from redraft.text.python.mentions import Import
from redraft.text.python.source import parse


class Uncommitted(NamedTuple):
    path: str
    importer: str

    def __str__(self) -> str:
        return f"{self.importer} imports {self.path}, which git does not have; check .gitignore, and add it"


def newly_imported(old: Tree, new: Tree, changed: Sequence[str], *, committed: bool) -> list[Uncommitted]:
    """Finds the modules that the changed files start to import, and that git does not have.

    A file that is named as private is expected to be out of git, until a commit depends on it.
    """
    submodules = {path for path, entry in new.entries.items() if entry.kind == "submodule"}
    suspects = {
        path
        for path in new.lent
        if path.endswith(".py") and submodules.isdisjoint(folders_above(path))
        if committed or not may_be_private(path)
    }
    modules = [path for path in changed if path.endswith(".py") and path in new.entries]
    if dropped := suspects.intersection(old.entries):
        modules += Imports(new, dropped).importers(dropped)
    if not suspects or not modules:
        return []
    imports, found = Imports(new, modules), {}
    for importer in modules:
        for wanted in _required(new.text(importer) or ""):
            for path in suspects.intersection(imports.locate(importer, wanted)):
                found[path] = Uncommitted(path, importer)
    # What the base imported already is made by a build, unless the change took it out of git.
    before = Imports(old, modules)
    return [
        each for path, each in sorted(found.items()) if path in old.entries or not before.importers([path])
    ]


def _required(code: str) -> Iterator[Import]:
    """Gives the imports that the code cannot do without: those that no `except ImportError` guards."""
    module = parse(code)
    pending: list[ast.AST] = [module] if module else []
    for node in pending:
        if isinstance(node, ast.Import):
            yield from (Import(alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield Import(node.module or "", node.level, tuple(alias.name for alias in node.names))
        elif isinstance(node, ast.Try) and any(_forgives(handler.type) for handler in node.handlers):
            pending += [*node.handlers, *node.orelse, *node.finalbody]
        elif not (isinstance(node, ast.With) and any(_forgives(item.context_expr) for item in node.items)):
            pending += ast.iter_child_nodes(node)


def _forgives(caught: ast.expr | None) -> bool:
    """Says whether an `except` or `suppress` of this expression would catch an ImportError."""
    names = {"ImportError", "ModuleNotFoundError", "Exception"}
    return caught is None or any(isinstance(each, ast.Name) and each.id in names for each in ast.walk(caught))
