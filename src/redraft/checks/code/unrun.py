"""Dropping an unused import must not carry a change elsewhere that nothing has run."""

import ast
from collections.abc import Iterable

from redraft.checks.code.lint import lint
from redraft.checks.code.outline import outline
from redraft.checks.code.source import Definition, fingerprint, names_bound
from redraft.checks.code.speed import Paired, unknown
from redraft.core.gate import gain
from redraft.core.task import Task


async def void_lint(task: Task, incumbent: str, candidate: str, ran: Iterable[str]) -> list[Paired]:
    """Findings to stand in for a gain in lint, unless every change was run or is where ruff pointed."""
    if task.tests or task.bench or "lint" not in task.recipe.measure:
        return []
    old, new = await lint(incumbent), await lint(candidate)
    if gain(old, new) <= 0:
        return []
    lines = incumbent.split("\n")
    for node in _unrun(incumbent, candidate, ran):
        if {line.strip() for line in lines[node.lineno - 1 : node.end_lineno]}.isdisjoint(old.quotes):
            void = unknown(old.check, f"not compared: the change at line {node.lineno} could not be run")
            return [(void, void)]
    return []


def _unrun(incumbent: str, candidate: str, ran: Iterable[str]) -> list[ast.stmt]:
    before, after = outline(incumbent), outline(candidate)
    kept, covered = set(map(fingerprint, after.tree.body)), before.used_by(ran)
    return [
        node
        for node in before.tree.body
        if not isinstance(node, ast.Import | ast.ImportFrom)
        and not (isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant))
        and not (isinstance(node, Definition) and node.name not in after.bound)
        and fingerprint(node) not in kept
        and covered.isdisjoint(names_bound(node))
    ]
