"""Finds the edited tests that have stopped noticing wrong results, by running both versions on some."""

import ast
from collections.abc import Mapping

from redraft.code.examine.project_tests.pairings import PairedRuns
from redraft.code.examine.project_tests.sources import SuiteSources
from redraft.code.examine.project_tests.tally import FunctionResult
from redraft.code.examine.sides import NEW, OLD, Sides

_RESERVE = 0.15


async def find_hollowed(sides: Sides, pairs: PairedRuns) -> dict[str, str]:
    """Returns each passing test that an edit has hollowed out, with what the runs showed of it."""
    earlier = _rewritten_tests(SuiteSources(sides, pairs), pairs)
    selections = pairs.selections
    new = await pairs.runs.run(sides.trees[NEW], selections, only=earlier, spoils=True, reserve=_RESERVE)
    doubtful = {test: was for test, was in earlier.items() if _may_be_hollow(new[test])}
    old = await pairs.runs.run(
        sides.base_tests_on_new_code, selections, only=doubtful.values(), spoils=True, reserve=_RESERVE
    )
    losses = {test: _loss(old[was], new[test]) for test, was in doubtful.items()}
    return {test: loss for test, loss in losses.items() if loss}


def _rewritten_tests(read: SuiteSources, pairs: PairedRuns) -> Mapping[str, str]:
    """Gives the earlier name of each test that has lost a statement, if both its versions pass."""
    successors = {test: read.moves.get(test, test) for test in pairs.base.functions}
    return {
        test: was
        for was, test in successors.items()
        if test in pairs.touched and pairs.crossed[was].status == pairs.new[test].status == "pass"
        if not _statements(read, OLD, was) <= _statements(read, NEW, test)
    }


def _statements(read: SuiteSources, side: int, test: str) -> set[str]:
    """Gives the statements without a body in a test, its fixtures and its helpers."""
    found = read.static(side, test)
    parts = found[0].needs(found[1]) if found else []
    nodes = (each for part in parts for node in part.functions for each in ast.walk(node))
    return {ast.dump(node) for node in nodes if isinstance(node, ast.stmt) and not hasattr(node, "body")}


def _checks(ran: FunctionResult) -> tuple[int, int]:
    """Counts the checks that noticed a wrong value, and those that missed it."""
    return sum(each.noticed for each in ran.cases.values()), sum(each.missed for each in ran.cases.values())


def _may_be_hollow(new: FunctionResult) -> bool:
    """Tells whether a test got through on wrong values with some check, or every check, silent."""
    noticed, missed = _checks(new)
    return new.status == "pass" and (missed > 0 or noticed == 0)


def _loss(old: FunctionResult, new: FunctionResult) -> str:
    """Says what the new version of a test lets through. Checks that were only merged are no loss."""
    (noticed_before, missed_before), (noticed, missed) = _checks(old), _checks(new)
    if noticed_before and not noticed:
        return "it now passes when the code's results are made wrong, and did not before"
    if 0 < noticed_before - noticed <= missed - missed_before:
        lost = noticed_before - noticed
        return f"{lost} of its checks now let wrong results through, and did not before"
    return ""
