"""Runs small files of tests that redraft or a model has written, on both trees."""

import asyncio
import posixpath
from collections.abc import Sequence

from redraft.code.examine.lab import Lab
from redraft.code.examine.project_tests.tally import FunctionResult, Tally
from redraft.code.examine.results import Examined
from redraft.code.tests.driver import Selection
from redraft.code.tests.settings import runner_for
from redraft.files.trees.tree import Tree


async def try_on_both(
    trees: tuple[Tree, Tree], sources: Sequence[str], found: Examined, lab: Lab, seconds: float
) -> list[tuple[FunctionResult, FunctionResult]]:
    """Runs each source as a file of tests on both trees, and says how it ended on each.

    Each source counts as one test, which fails if any in it does. It lies in the code's project.
    """
    if not sources:
        return []
    folder = trees[1].project_of(found.code[0]) if found.code else ""
    files = {posixpath.join(folder, f"test_redraft_{number}.py"): each for number, each in enumerate(sources)}

    async def run(side: Tree) -> list[FunctionResult]:
        tree, tally = side.with_changes(files), Tally()
        selection = Selection(runner_for(tree, next(iter(files))), tuple(files), roots=found.roots)
        tally.add(selection, await lab.driver.run(tree, selection, seconds), tree)
        return [_as_one(tally, path) for path in files]

    old, new = await asyncio.gather(*map(run, trees))
    return list(zip(old, new, strict=True))


def _as_one(tally: Tally, path: str) -> FunctionResult:
    own = [tally[function] for function in tally.functions if function.startswith(f"{path}::")]
    return next((ran for ran in own if ran.status == "fail"), own[0] if own else tally[f"{path}::"])
