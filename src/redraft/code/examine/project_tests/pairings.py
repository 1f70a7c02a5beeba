"""Runs the tests of a change: the base's on both trees' code, and any edited ones on both as well."""

import asyncio
import re
from collections.abc import Collection
from dataclasses import replace
from functools import cached_property
from typing import Any

from redraft.code.engine.comparison import TreeComparison
from redraft.code.engine.watched_runs import Sightings, Watched
from redraft.code.examine.lab import ChangeIntent, Clock, Lab
from redraft.code.examine.project_tests.cached_runs import CachedRuns
from redraft.code.examine.project_tests.ranking import ChosenFiles, FileRanking
from redraft.code.examine.project_tests.tally import COMMAND, Tally
from redraft.code.examine.project_tests.unaffected import has_entered
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.commands import runs_only_python
from redraft.code.tests.driver import Selection
from redraft.code.tests.records import CaseResult, function_of
from redraft.code.tests.settings import Runner

EDITED = "edited:"
"""The watcher knows a test of the new tree by this and its id, which the base's version may share."""

# The nearest tests leave so much of the budget for confirming what they found, and more if the base waits.
_AFTER_NEAR, _AFTER_NEW = 0.15, 0.35
_LARGE_BYTES = 4_000
_BEARS_ON_ALL = re.compile(rb"autouse|pytestmark|skip|__test__|\bdel |(?i:set_?up)")


class PairedRuns:
    """Keeps four tallies: of the base's tests and the new tree's, each on the base's code and the new."""

    def __init__(
        self, sides: Sides, intent: ChangeIntent, lab: Lab, clock: Clock, comparison: TreeComparison
    ) -> None:
        self._sides, self._intent, self._comparison = sides, intent, comparison
        self.runs = CachedRuns(sides.has_base_code, intent, lab, clock)
        self.ranking = FileRanking(sides, intent)
        self.base, self.crossed, self.new, self.reversed = Tally(), Tally(), Tally(), Tally()
        self.selections: list[Selection] = []
        self.chosen = ChosenFiles()
        self._is_watching = bool(sides.edits or sides.others)

    def has_work(self) -> bool:
        """Tells whether any test would be run, where no Python code has changed."""
        if self._intent.drafts:
            return False
        return any(vars(self.ranking.chosen).values())

    async def run_nearest(self) -> None:
        """Runs the test commands, and then the given tests or those nearest to the change."""
        intent = self._intent
        roots, code = self._sides.roots, tuple(self._sides.code)
        runner = Runner("command", intent.folder)
        await self._run(
            [
                Selection(runner, command=each, follows=True, code=code, roots=roots)
                for each in intent.commands
            ]
        )
        if intent.drafts:
            given = intent.drafts.tests.files if intent.drafts.tests else []
            await self._run([file.selection() for file in given])
        elif intent.tests or not (self.base.collected or self.new.collected):
            self.chosen = self.ranking.chosen
            await self._run(self.ranking.selections(self.chosen.near))

    def add(self, base: Tally, far: Tally) -> None:
        """Takes on the results of further tests, which no edit has touched, on the base and the new tree."""
        self.base.absorb(base)
        self.crossed.absorb(far)
        self.new.absorb(replace(far, records=[]))
        vars(self).pop("ran", None)

    @cached_property
    def touched(self) -> set[str]:
        """Gives the tests that are new, or whose own code was edited, with their fixtures and tables."""
        found = set()
        for path in (path for path in self._sides.of_tests if path in self._sides.test_files):
            old, new = (self._sides.test_file(side, path) for side in (OLD, NEW))
            for name in new.tests if new else ():
                if new and not (old and name in old.tests and old.code(name) == new.code(name)):
                    found.add(f"{path}::{name}")
        return found

    @cached_property
    def support_changed(self) -> bool:
        """Tells whether something that any test may rest on was edited: a conftest, data or settings."""
        return any(path not in self._sides.test_files for path in self._sides.of_tests)

    @cached_property
    def ran(self) -> dict[str, set[str]]:
        """Gives the changed definitions whose changed lines each test ran on the new code."""
        return dict(self._comparison.ran(NEW, self.watched()[NEW]))

    def watched(self) -> tuple[Watched, Watched]:
        old = [self.base.watched(), self.reversed.watched(EDITED)]
        new = [self.crossed.watched(), self.new.watched(EDITED)]
        return _joined(old), _joined(new)

    async def __call__(
        self, side: int, plan: Any, only: Collection[str] | None = None, *, again: int = 0
    ) -> Watched:
        """Runs the same tests for the engine on either side's code."""
        sides = self._sides
        keys = sorted(self.watched()[OLD].passed if only is None else only)
        own = [key for key in keys if not key.startswith(EDITED)]
        edited = [key.removeprefix(EDITED) for key in keys if key.startswith(EDITED)]
        with_own = sides.trees[OLD] if side == OLD else sides.base_tests_on_new_code
        tally = await self.runs.run(with_own, self.selections, only=own, again=again, plan=plan)
        found = [tally.watched()]
        if edited:
            tree = sides.new_tests_on_base_code if side == OLD else sides.trees[NEW]
            tally = await self.runs.run(
                tree, self.selections, only=edited, again=again, plan=plan, label=EDITED
            )
            found.append(tally.watched(EDITED))
        return _joined(found)

    def plan(self, side: int) -> Any:
        """Returns the watcher's plan for a first run on that side, or None if there is nothing to watch."""
        return self._comparison.plan(side) if self._is_watching else None

    async def _run(self, selections: list[Selection]) -> None:
        """Runs these selections in each pairing of tests and code that can tell something."""
        if not selections:
            return
        sides, run = self._sides, self.runs.run
        self.selections += selections
        # A command that has no Python in it has nothing to watch.
        is_watched = sides.code or all(
            not each.command or runs_only_python(each.command) for each in selections
        )
        old_plan, new_plan = (self.plan(side) if is_watched else None for side in (OLD, NEW))
        is_code_the_same = sides.differing == sides.of_tests
        on_new_code = () if is_code_the_same else selections
        waits = self._can_spare_the_base(selections)
        crossed, new, base = await asyncio.gather(
            run(
                sides.base_tests_on_new_code,
                on_new_code,
                plan=new_plan,
                reserve=_AFTER_NEW if waits else _AFTER_NEAR,
            ),
            self._run_edited(selections, new_plan),
            run(sides.trees[OLD], () if waits else selections, plan=old_plan, reserve=_AFTER_NEAR),
        )
        if waits:
            base = await self._run_affected(selections, crossed, new, old_plan)
        if is_code_the_same:
            crossed = replace(base, records=[])
        else:
            await self._run_reversed(selections, base, crossed, new, old_plan)
        self.base.absorb(base)
        self.crossed.absorb(crossed)
        self.crossed.seconds += crossed.seconds
        self.new.absorb(self._completed(new, crossed))

    def _can_spare_the_base(self, selections: list[Selection]) -> bool:
        """Tells whether the base should wait, and run only the tests that enter the change.

        Most tests in a file never enter an edited function. A small file is run at once, beside the new tree.
        """
        sides, files = self._sides, [file for each in selections for file in each.files]
        is_large = sum(len(sides.test_files.get(file, b"")) for file in files) > _LARGE_BYTES
        has_steps = any(each.asserts for each in selections)
        is_seen_on_entry = sides.edits_only_functions and self._comparison.acts_only_when_entered()
        return is_large and is_seen_on_entry and not (self.support_changed or has_steps)

    async def _run_affected(
        self, selections: list[Selection], crossed: Tally, new: Tally, plan: Any
    ) -> Tally:
        """Runs the base's tests on the base. One that the change cannot affect is taken to pass there too."""
        unaffected = self._unaffected(crossed, new)
        only = crossed.functions.keys() - unaffected.keys() if unaffected else None
        base = await self.runs.run(
            self._sides.trees[OLD], selections, only=only, plan=plan, reserve=_AFTER_NEAR
        )
        if unaffected and base.unloaded:
            return await self.runs.run(self._sides.trees[OLD], selections, plan=plan, reserve=_AFTER_NEAR)
        if unaffected:
            base.absorb(Tally(unaffected, crossed.collected, crossed.loaded))
        return base

    def _unaffected(self, crossed: Tally, new: Tally) -> dict[str, dict[str, CaseResult]]:
        """Gives the tests that pass on the new code without entering the change, and were not edited."""
        seen = Sightings.of(crossed.watched())
        if crossed.unloaded or crossed.remarks or has_entered(seen.marks_outside):
            return {}
        if any(
            has_entered(marks)
            for test, marks in seen.marks.items()
            if function_of(test) not in crossed.functions
        ):
            return {}
        # One test of each file is always run, to show that the file loads on the base.
        witnesses = {test.partition("::")[0]: test for test in crossed.functions}.values()
        return {
            test: cases
            for test, cases in crossed.functions.items()
            if test not in witnesses
            if all(each.status == "pass" and seen.marks.get(key) == set() for key, each in cases.items())
            if test not in self.touched and new[test].status in ("pass", "unrun")
        }

    async def _run_edited(self, selections: list[Selection], plan: Any) -> Tally:
        """Runs the new tree's tests where they are not the base's."""
        sides = self._sides
        if not sides.of_tests:
            return Tally()
        if self.support_changed:
            return await self.runs.run(
                sides.trees[NEW], selections, plan=plan, label=EDITED, reserve=_AFTER_NEAR
            )
        edited = [
            replace(each, files=files, only=self._enough_of(files))
            for each in selections
            if (files := tuple(file for file in each.files if file in sides.of_tests)) or each.command
        ]
        watched = tuple(sorted(self.touched))
        return await self.runs.run(
            sides.trees[NEW], edited, plan=plan, label=EDITED, watched=watched, reserve=_AFTER_NEAR
        )

    def _enough_of(self, files: tuple[str, ...]) -> tuple[str, ...] | None:
        """Gives the only tests of these files to run again if others were merely added to, or else None."""
        for path in files:
            old, new = ((tree.get(path) or b"").splitlines() for tree in self._sides.trees)
            remaining, known = iter(new), set(old)
            is_kept = bool(old) and all(line in remaining for line in old)
            added = [line for line in new if line not in known]
            if not is_kept or any(_BEARS_ON_ALL.search(line) or line.startswith(b"class ") for line in added):
                return None
        return tuple(sorted(self.touched)) if files and self.touched else None

    async def _run_reversed(
        self, selections: list[Selection], base: Tally, crossed: Tally, new: Tally, plan: Any
    ) -> None:
        """Learns which of the new tree's tests the base's code would fail."""
        hopes = [
            function
            for function in new.functions
            if new[function].status == "pass"
            and (
                function in self.touched
                or crossed[function].status != "pass"
                or _has_new_cases(function, base, new)
            )
        ]
        if hopes:
            tree = self._sides.new_tests_on_base_code
            self.reversed.absorb(await self.runs.run(tree, selections, only=hopes, plan=plan, label=EDITED))

    def _completed(self, new: Tally, crossed: Tally) -> Tally:
        """Adds to the new tree's tally the unedited tests, which end there as the base's versions do."""
        if self.support_changed:
            return new
        edited = set(self._sides.of_tests)

        def stands(function: str) -> bool:
            is_passed_over = new[function].status == "unrun" and function not in self.touched
            return function.partition("::")[0] not in edited or (is_passed_over and function in new.collected)

        rest = Tally(
            {key: cases for key, cases in crossed.functions.items() if stands(key)},
            {key: count for key, count in crossed.collected.items() if stands(key)},
            crossed.loaded - edited,
            {file: fault for file, fault in crossed.unloaded.items() if file not in edited},
            crossed.commands,
            out_of_time=crossed.out_of_time,
        )
        if new.commands:
            rest.functions = {
                key: cases for key, cases in rest.functions.items() if not key.startswith(COMMAND)
            }
        new.absorb(rest)
        return new


def _has_new_cases(function: str, base: Tally, new: Tally) -> bool:
    return not new[function].cases.keys() <= base[function].cases.keys()


def _joined(parts: list[Watched]) -> Watched:
    return Watched(
        [record for part in parts for record in part.records],
        frozenset().union(*(part.passed for part in parts)),
        frozenset().union(*(part.failed for part in parts)),
    )
