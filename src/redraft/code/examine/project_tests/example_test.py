"""Finds the test that best shows how the changed code is set up and called."""

from redraft.code.examine.lab import ChangeIntent
from redraft.code.examine.project_tests.pairings import PairedRuns
from redraft.code.examine.sides import OLD, Sides


def example_test(sides: Sides, intent: ChangeIntent, pairs: PairedRuns) -> str:
    """Gives the id of a test of the base, or only its file. Probes lie beside it, and share its fixtures."""
    base, tree = pairs.base, sides.trees[OLD]
    passing = [key for key in base.cases("pass") if key.partition("::")[0] in sides.test_files]
    if intent.drafts:
        # A test that was given as text lies nowhere in the project.
        passing = passing if any(test.path for test in intent.task.tests) else []
    passing.sort(key=lambda key: -len(pairs.ran.get(key, ())))
    if passing or intent.drafts:
        return next(iter(passing), "")
    if base.unloaded:
        return ""
    projects = {tree.project_of(path) for path in sides.code}
    return next((path for path in sides.test_files if path in tree and tree.project_of(path) in projects), "")
