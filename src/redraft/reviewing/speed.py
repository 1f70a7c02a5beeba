"""Whether a definition that gives the same values does so faster or slower."""

import re
from dataclasses import dataclass, replace
from typing import cast

from redraft.checks.code.project import Project
from redraft.code.engine.results import Examination
from redraft.code.measure import Measurements
from redraft.code.runner import Runner
from redraft.code.speed.speed import Paired
from redraft.core.gains import gain
from redraft.core.protocols import Pair
from redraft.core.review import Change
from redraft.core.task import Task
from redraft.languages.python.tree import Tree
from redraft.reviewing.trees import Trees
from redraft.sandbox import Sandbox

MOST_TIMED = 3


@dataclass(frozen=True)
class _InTree:
    """What a `Runner` needs of a project: either version of one module, among the others."""

    tree: Tree
    file: str
    module: str
    path: tuple[str, ...]

    def files(self, code: str) -> dict[str, str | bytes]:
        return {**self.tree.files, self.file: code}


async def timed(
    change: Change, trees: Trees, found: Examination, task: Task, sandbox: Sandbox
) -> tuple[Change, list[Paired]]:
    """The entry with what was measured, and the measurements that moved."""
    old, new = trees.old.text(change.path), trees.new.text(change.path)
    if not (old and new):
        return change, []
    project = _InTree(trees.new, change.path, trees.new.name(change.path), trees.new.roots)
    measure = Measurements(task._with(function=change.name), Runner(cast(Project, project), sandbox, None))
    called = re.compile(rf"\b{re.escape(change.name.rpartition('.')[2])}\b")
    calls = replace(found, workloads=tuple(filter(called.search, found.workloads)))
    moved = [pair for pair in await measure.race(Pair(old, new), calls) if gain(*pair)]
    if not moved:
        return change, []
    told = "; ".join(f"{after.check} was {before.detail}, and is {after.detail}" for before, after in moved)
    outcome = "faster" if all(gain(*pair) > 0 for pair in moved) else "slower"
    named = [
        (a._with(check=f"{a.check} of {change.name}"), b._with(check=f"{b.check} of {change.name}"))
        for a, b in moved
    ]
    return change._with(outcome=outcome, detail=f"{change.detail}; {told}"), named
