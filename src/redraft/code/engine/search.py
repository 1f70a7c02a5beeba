"""Looks for an input that tells two trees apart, among calls that are written as source."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress

from redraft.code.engine import gaps, reporting, seed_cases
from redraft.code.engine.jobs import Effort, Files, Jobs
from redraft.code.engine.judging import Judge, Trial
from redraft.code.engine.live import LiveComparison
from redraft.code.engine.reach import OLD, SIDES, Reach
from redraft.code.engine.results import ChangedDefinition, Gap
from redraft.code.engine.seeder import SearchOptions, Seeder
from redraft.code.engine.trials import Trials
from redraft.code.engine.watch_list import WatchList
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, Case
from redraft.sandbox import Sandbox

_SLOW_IMPORT_SECONDS = 0.35
"""Every job imports the modules again, so beyond this only the jobs that may change the verdict are run."""
_MANY_PATHS = 8
_MOST_SHRINKING_ROUNDS = 4


class Search:
    """Searches some of the edits. All are watched, so that none is blamed for what another did."""

    def __init__(
        self,
        watch: WatchList,
        reaches: list[Reach],
        paths: list[str],
        live: LiveComparison,
        sandbox: Sandbox,
        options: SearchOptions,
        beside: tuple[Files, Files],
    ) -> None:
        """`paths` are changed modules that must be imported, whether or not anything in them is called."""
        self._watch, self._reaches, self._live, self._options = watch, reaches, live, options
        homes = [place.path for reach in reaches for place in (reach.edit.old, reach.edit.new) if place]
        importers = [other for path in homes for other in watch.trees[OLD].importers(path)]
        self._paths = list(dict.fromkeys([*homes, *paths, *importers, *_named_by_tests(watch, live)]))
        self.jobs = Jobs(watch, sandbox, self._paths, live.sightings, beside=beside)
        self._seeder = Seeder(watch, reaches, self.jobs, options)
        self._trials = Trials(self.jobs, Judge(self._seeder.calls[OLD], watch.part_in_base), watch.reaches)
        self.ran = [live.covered(side) for side in SIDES]
        """Each tree ran these marks outside the trials."""
        self.doubts: dict[Reach, list[Gap]] = {}
        self.witnesses: dict[str, dict[Reach, Trial]] = {}
        """For each outcome, this has the trial that shows it for each edit."""
        self.large: list[Trial] = []

    @property
    def trials(self) -> list[Trial]:
        return self._trials.all

    @property
    def broken(self) -> list[ChangedDefinition]:
        """Lists the modules that the change has stopped from being imported."""
        return reporting.of_imports(self._watch.trees, self._paths, self.jobs.imports)

    @property
    def import_failure(self) -> str | None:
        """Says why a module could not be imported in either tree, if one could not."""
        if self.broken:
            return "the change breaks an import"
        return reporting.import_failure(self._watch.trees, self._paths, self.jobs.imports)

    async def run(self, deadline: float) -> None:
        """Searches, and confirms what it found. Optional steps stop early, to leave time for confirming."""
        in_time = deadline - (deadline - time.monotonic()) / 5
        if not self._reaches:
            for side in SIDES:
                await self.jobs.run(side, [])
            return
        recorded = await self._seeder.recorded(self._paths, self._live.sightings)
        count = len(self._reaches)
        # The effort grows with the number of edits, from about a third of a second for one.
        effort = Effort(patience=100 + 20 * count, most=200 + 100 * count, seconds=0.25 + 0.15 * count)
        await self._trials.search(await self._seeder.all_cases(recorded), effort, self._reaches)
        for side in SIDES:
            self.ran[side] |= self.jobs.on_import[side]
        if not self.broken:
            with suppress(TimeoutError):
                async with asyncio.timeout(in_time - time.monotonic()):
                    await self._search_longer()
                    await self._call_directly(recorded)
            if self._options.at_scale:
                self.large = await self._try_long_lists()
        for reach, found in reporting.set_aside_tables(self.trials, self._reaches).items():
            self.doubts.setdefault(reach, []).extend(found)
        for outcome in ("crashes", "differs", "mended"):
            self.witnesses[outcome] = await self._trials.witnesses(outcome)
        gravest = self.witnesses["crashes"] or self.witnesses["differs"]
        await self._trials.shrink(gravest, self._shrinking_rounds(), in_time)

    def _shrinking_rounds(self) -> int:
        """Allows as many rounds as take about one slow import in all, since each imports both trees."""
        if self.jobs.import_seconds > _SLOW_IMPORT_SECONDS:
            return 0
        affordable = int(_SLOW_IMPORT_SECONDS / (2 * self.jobs.import_seconds + 0.001))
        return max(1, min(affordable, _MOST_SHRINKING_ROUNDS))

    def _of(self, reach: Reach) -> list[Trial]:
        return [trial for trial in self.trials if reach in trial.touched]

    def _has_gaps(self, reach: Reach) -> bool:
        return any(gaps.gaps(reach, [*self._of(reach), *self._live.of(reach)], self.ran))

    def _is_open(self, reach: Reach) -> bool:
        """Says whether an edit shows no difference yet, and is worth the cost of further jobs."""
        trials = self._of(reach)
        if _any_differs(trials):
            return False
        if self.jobs.import_seconds > _SLOW_IMPORT_SECONDS:
            return any(trial.outcome == "agrees" for trial in trials) and self._has_gaps(reach)
        return not self._live.has_said_enough(reach) or self._has_gaps(reach)

    async def _search_longer(self) -> None:
        """Mutates the cases that reached something new, for the open edits with gaps or many paths."""
        still_open = list(filter(self._is_open, self._reaches))
        with_gaps = list(filter(self._has_gaps, still_open))
        branching = [
            reach for reach in still_open if len({t.old.marks for t in self._of(reach)}) > _MANY_PATHS
        ]
        left = list(dict.fromkeys([*with_gaps, *branching]))
        users = {key for reach in left for key in reach.users}
        novel = [t.case for t in self.trials if t.old.record.get("novel") or t.new.record.get("novel")]
        if cases := [case for case in novel if case.entry in users]:
            effort = Effort(patience=500, most=600, seconds=0.5 + 0.2 * len(left), seed=1)
            await self._trials.search(cases, effort, left)

    def _stands_alone(self, reach: Reach) -> bool:
        """Says whether a private function's own results matter, since its callers are as they were."""
        is_edited = reach.edit.old and reach.edit.new and not reach.edit.only_renames
        return bool(is_edited) and self._options.thorough and self._watch.stands_alone(reach)

    async def _call_directly(self, recorded: list[Case]) -> None:
        """Calls the open private functions themselves. That can clear an edit, or raise a doubt about it."""
        left = [reach for reach in filter(self._is_open, self._reaches) if _is_hidden_function(reach)]
        left = [reach for reach in left if self._stands_alone(reach) or self._has_gaps(reach)]
        hidden = {reach.edit.old.key: reach.edit.old for reach in left if reach.edit.old}
        if not hidden:
            return
        known = [case for case in recorded if case.entry in hidden]
        cases = [*known, *await self._seeder.generated(OLD, list(hidden.values()), known)]
        cases = [
            case._replace(origin="called directly", standing=max(case.standing, DOUBTFUL)) for case in cases
        ]
        count = len(self.trials)
        await self._trials.search(cases, Effort(patience=150, most=250, seconds=0.4), left)
        direct = self.trials[count:]
        # No caller was shown to pass these inputs, so a difference on them condemns nothing.
        if _any_differs(direct):
            for reach in filter(self._stands_alone, left):
                self.doubts[reach] = reporting.direct_difference(reach, direct, self.jobs.names)
            del self.trials[count:]

    async def _try_long_lists(self) -> list[Trial]:
        """Returns trials of some agreeing cases whose lists were made long, unless any case differs."""
        count = len(self.trials)
        if not _any_differs(self.trials):
            worked = (t.case for t in self.trials if t.is_workload and t.case.standing == ALLOWED)
            if cases := seed_cases.enlarged(worked):
                await self._trials.search(cases, Effort(), self._reaches)
        return self.trials[count:]


def _named_by_tests(watch: WatchList, live: LiveComparison) -> list[str]:
    """Lists the modules that the tests' recorded calls need, since importing one would outlast a case."""
    tree = watch.trees[OLD]
    modules = {at[0] for sightings in live.sightings for at in sightings.names.values()}
    return [path for path in tree.files if path.endswith(".py") and tree.name(path) in modules]


def _any_differs(trials: Sequence[Trial]) -> bool:
    return any(trial.outcome in ("differs", "crashes") for trial in trials)


def _is_hidden_function(reach: Reach) -> bool:
    """Says whether the edit is to a function that cases have so far reached only through its callers."""
    old = reach.edit.old
    return bool(old and reach.edit.new and old.part.kind == "function" and old not in reach.entries)
