"""Reads the source of both trees' tests: what each uses and expects, and which have only moved."""

import ast
import re
from functools import cached_property

from redraft.code.examine.project_tests.pairings import PairedRuns
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.text.python.testcases import TestFile


class SuiteSources:
    """Answers questions about a test from its source in either tree."""

    def __init__(self, sides: Sides, pairs: PairedRuns) -> None:
        self._sides, self._pairs = sides, pairs

    def static(self, side: int, function: str) -> tuple[TestFile, str] | None:
        """Finds a test's parsed file and its name there, or returns None if the source does not show it."""
        path, _, name = function.partition("::")
        file = self._sides.test_file(side, path) if path else None
        return (file, name) if file and name in file.tests else None

    def body(self, side: int, function: str) -> object:
        found = self.static(side, function)
        return found[0].body(found[1]) if found else None

    def uses(self, side: int, function: str) -> set[str]:
        found = self.static(side, function)
        return found[0].uses(found[1]) if found else set()

    def constants(self, side: int, function: str) -> set[object]:
        found = self.static(side, function)
        if found:
            return found[0].constants(found[1])
        suite = next(
            (
                each.asserts
                for each in self._pairs.selections
                if each.asserts and function in each.asserts.asserts
            ),
            None,
        )
        nodes = ast.walk(suite.steps[int(function.rpartition(":")[2])]) if suite else ()
        return {node.value for node in nodes if isinstance(node, ast.Constant)}

    def expects_the_same(self, function: str, successor: str) -> bool:
        """Tells whether an edited test has kept every value that it expected.

        A dotted path, such as one that is patched, is a name and no expectation.
        """
        lost = self.constants(OLD, function) - self.constants(NEW, successor)
        gone = {edit.old.part.short for edit in self._sides.edits if edit.old}
        return all(each in gone or re.fullmatch(r"\w+(?:\.[^\W\d]\w*)+", str(each)) for each in lost)

    def is_covered(self, function: str) -> bool:
        """Tells whether its cases were merged into edited tests, or another test is its double."""
        passing = [each for each in self._pairs.new.functions if self._pairs.new[each].status == "pass"]
        edited = [each for each in passing if each in self._pairs.touched]
        constants = set().union(*(self.constants(NEW, each) for each in edited))
        uses = set().union(*(self.uses(NEW, each) for each in edited))
        if edited and self.constants(OLD, function) <= constants and self.uses(OLD, function) & uses:
            return True
        path = function.partition("::")[0]
        return any(
            self.body(OLD, function) == self.body(NEW, each) for each in passing if each.startswith(path)
        )

    @cached_property
    def added(self) -> list[str]:
        pairs = self._pairs
        return [each for each in pairs.new.functions if pairs.base[each].status == "absent"]

    @cached_property
    def moves(self) -> dict[str, str]:
        """Pairs each test that is gone with a new one of the same body, or else of the same name."""
        pairs, found, left = self._pairs, {}, list(self.added)
        gone = [each for each in pairs.base.functions if pairs.new[each].status == "absent"]
        for likeness in (self.body, lambda _, function: function.rpartition("::")[2]):
            for function in (each for each in gone if each not in found):
                wanted = likeness(OLD, function)
                twin = next((each for each in left if wanted and likeness(NEW, each) == wanted), None)
                if twin and pairs.new[twin].status != "skip":
                    found[function] = twin
                    left.remove(twin)
        return found
