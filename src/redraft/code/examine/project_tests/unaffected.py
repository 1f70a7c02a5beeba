"""Remembers which spare files of tests never entered a change, so that one more edit need not run them."""

import ast
from collections.abc import Iterator

from redraft.code.engine.watched_runs import Sightings
from redraft.code.examine.lab import Lab
from redraft.code.examine.project_tests.tally import Tally
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.driver import Selection, SpareTime
from redraft.code.tests.records import SuiteRun
from redraft.code.tests.settings import Runner


class UnaffectedFiles:
    """Remembers which spare files of tests entered the change.

    A test that entered no edited function cannot enter one after only their bodies are edited again.
    """

    def __init__(self, sides: Sides, lab: Lab, spare: list[str], allowance: SpareTime) -> None:
        self._spare = spare
        self._memory = lab.cache if sides.edits_only_functions and spare else None
        self._key, self._earlier = "", None
        if self._memory:
            trees = ascii((sides.trees[OLD].digest, allowance.longest, list(_outside_the_bodies(sides))))
            self._key = lab.key(trees, Selection(Runner("pytest", ""), tuple(spare)), 0)
            self._earlier = self._memory.get(self._key)

    def worth_running(self) -> list[str]:
        """Lists the spare files that entered the change or failed before, or all if nothing is known."""
        if self._earlier is None:
            return self._spare
        return [file for file in self._spare if file in (self._earlier.collected or ())]

    def remember(self, far: Tally) -> None:
        """Takes the run of the further tests, in which the edited functions were watched."""
        seen = Sightings.of(far.watched())
        is_whole = seen.marks.keys() >= {*far.cases("pass")} and not (far.out_of_time or far.remarks)
        if not self._memory or self._earlier or not is_whole or has_entered(seen.marks_outside):
            return
        entering = [test for test, marks in seen.marks.items() if has_entered(marks)]
        concerned = {key.partition("::")[0] for key in (*entering, *far.cases("fail"), *far.unloaded)}
        self._memory.put(self._key, SuiteRun(collected=tuple(sorted(concerned))))


def has_entered(marks: set[str]) -> bool:
    """Tells whether the marks show a function entered, and not merely defined on import."""
    return any(mark.endswith(":entered") for mark in marks)


def _outside_the_bodies(sides: Sides) -> Iterator[object]:
    """Yields all that the change consists of, but for what its edited functions do once entered."""
    places = [edit.new for edit in sides.edits if edit.new]
    for path in sides.differing:
        lines = (sides.trees[NEW].get(path) or b"").splitlines()
        functions = [node for place in places if place.path == path for node in place.part.functions]
        hidden: set[int] = set()
        for node in functions:
            start = node.body[0]
            shares_a_line = bool(lines[start.lineno - 1][: start.col_offset].strip())
            # Calling a generator does not enter it.
            generates = any(isinstance(each, ast.Yield | ast.YieldFrom) for each in ast.walk(node))
            if not (shares_a_line or generates):
                hidden.update(range(start.lineno, (node.end_lineno or 0) + 1))
        yield path, [line for number, line in enumerate(lines, 1) if number not in hidden]
