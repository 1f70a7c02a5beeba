"""Runs the tests that lie further from a change, and finds those that reach what the nearest ones missed."""

import asyncio
from collections.abc import Collection
from dataclasses import replace

from redraft.code.engine.comparison import TreeComparison
from redraft.code.engine.watched_runs import Sightings
from redraft.code.examine.lab import Lab
from redraft.code.examine.project_tests.pairings import PairedRuns
from redraft.code.examine.project_tests.ranking import ChosenFiles
from redraft.code.examine.project_tests.tally import Tally
from redraft.code.examine.project_tests.unaffected import UnaffectedFiles
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.driver import Selection, SpareTime

# This share of the budget is left for the engine.
_RESERVE = 0.35
# These are seconds of processor time for the spare tests, by what is being looked for among them.
_WITH_NOTHING_SOUGHT, _FOR_A_BRANCH, _FOR_A_FUNCTION = 1.0, 4.0, 20.0
_FOR_A_LIBRARYS_FUNCTION, _FOR_ANY_USE = 2.0, 5.0
_MOST_RUN_AGAIN, _MOST_REPLAYED = 12, 30


class FarTests:
    """Adds the results of the further tests to a `PairedRuns` whose nearest tests have run."""

    def __init__(self, sides: Sides, pairs: PairedRuns, comparison: TreeComparison, lab: Lab) -> None:
        self._sides, self._pairs, self._comparison, self._lab = sides, pairs, comparison, lab
        self.not_run = 0
        """So many files of tests were left out, for want of time."""

    @property
    def _chosen(self) -> ChosenFiles:
        return self._pairs.chosen

    async def run(self, excused: Collection[str]) -> None:
        """Runs the further tests on the new tree.

        Nothing is looked for in the `excused` definitions, which a test has shown to be meant.
        """
        if not (self._chosen.named or self._chosen.spare):
            return
        if self._sides.code and (self._chosen.near or self._sides.edits_only_functions):
            await self._run_marked(excused)
        else:
            await self._run_watched()

    async def _run_watched(self) -> None:
        """Runs the further tests with their calls compared, since no near test can show the change."""
        pairs = self._pairs
        far, selections = await self._run_on_new(self._chosen.spare, SpareTime(_FOR_ANY_USE), pairs.plan(NEW))
        ran = self._comparison.ran(NEW, far.watched())
        reaching = [test for test, places in ran.items() if places and test][:_MOST_REPLAYED]
        base = await pairs.runs.run(self._sides.trees[OLD], selections, only=reaching, plan=pairs.plan(OLD))
        pairs.add(base, far)

    async def _run_marked(self, excused: Collection[str]) -> None:
        """Notes which lines each further test runs, and watches the few that run new ones in both trees."""
        pairs = self._pairs
        unmet = [self._comparison.unmet(side, pairs.watched()[side], excused) for side in (OLD, NEW)]
        unentered = self._comparison.unentered(pairs.watched()[NEW], excused)
        allowance = self._allowance(unmet[NEW], unentered, any(unmet))
        unaffected = UnaffectedFiles(self._sides, self._lab, self._chosen.spare, allowance)
        plan = self._comparison.marking()
        far, selections = await self._run_on_new(unaffected.worth_running(), allowance, plan)
        unaffected.remember(far)
        useful = self._most_useful(far, unmet, unentered)
        base, new = await asyncio.gather(
            *(
                pairs.runs.run(tree, selections, only=useful, plan=pairs.plan(side), reserve=_RESERVE / 2)
                for side, tree in enumerate(self._sides.trees)
            )
        )
        pairs.add(replace(base, out_of_time=False), replace(far, records=new.records))

    def _allowance(self, unmet: set[str], unentered: set[str], has_gaps: bool) -> SpareTime:
        """Says how long the spare tests may run.

        A library's lines are reached sooner by generated calls, and an application's only by its tests.
        """
        if not self._comparison.is_application():
            return SpareTime(_WITH_NOTHING_SOUGHT, ((_FOR_A_LIBRARYS_FUNCTION, tuple(sorted(unentered))),))
        seconds = _FOR_A_BRANCH if has_gaps and not unmet else _WITH_NOTHING_SOUGHT
        searches = (_FOR_A_BRANCH, tuple(sorted(unmet))), (_FOR_A_FUNCTION, tuple(sorted(unentered)))
        return SpareTime(seconds, searches)

    async def _run_on_new(
        self, spare: list[str], allowance: SpareTime, plan: object
    ) -> tuple[Tally, list[Selection]]:
        pairs, named = self._pairs, self._chosen.named
        selections = pairs.ranking.selections([*named, *spare])
        far = await pairs.runs.run(
            self._sides.trees[NEW],
            selections,
            reserve=_RESERVE,
            spare=tuple(spare),
            allowance=allowance,
            plan=plan,
        )
        pairs.selections += selections
        begun = {test.partition("::")[0] for test in far.functions} | far.unloaded.keys()
        self.not_run = len({*named, *self._chosen.spare} - begun)
        far.out_of_time &= not begun.issuperset(named)
        return far, selections

    def _most_useful(self, far: Tally, unmet: list[set[str]], unentered: set[str]) -> list[str]:
        """Chooses a few passing tests that between them run most of what the near ones did not."""
        passed = far.watched().passed
        marks = {test: own for test, own in Sightings.of(far.watched()).marks.items() if test in passed}
        wanted = unmet[NEW] | unentered
        if unmet[OLD]:
            # The base's lines cannot be seen from here, but a new way through the function may lead to them.
            known = Sightings.of(self._pairs.watched()[NEW])
            wanted |= set().union(*marks.values()).difference(known.marks_outside, *known.marks.values())
        chosen = _covering(marks, wanted)
        chosen += [test for test, own in marks.items() if own & unentered and test not in chosen]
        return chosen[:_MOST_RUN_AGAIN]


def _covering(marks: dict[str, set[str]], wanted: set[str]) -> list[str]:
    """Takes, again and again, the test that has most of the wanted marks that are left."""
    chosen: list[str] = []
    left = set(wanted)
    while marks and len(chosen) < _MOST_RUN_AGAIN:
        best = max(marks, key=lambda test: len(marks[test] & left))
        if left.isdisjoint(marks[best]):
            break
        chosen.append(best)
        left -= marks[best]
    return chosen
