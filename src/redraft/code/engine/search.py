"""Looks for an input that tells two trees apart, among calls that are written as source."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.brief.request.code.literals import LONGEST
from redraft.code.engine import gaps, reporting, seed_cases
from redraft.code.engine.jobs import Effort, Files, Jobs, Script, Step
from redraft.code.engine.judging import Judge, Trial
from redraft.code.engine.live import LiveComparison
from redraft.code.engine.reach import NEW, OLD, SIDES, Reach, uses_floats
from redraft.code.engine.results import Change, Gap
from redraft.code.engine.trials import Trials
from redraft.code.engine.watch_list import WatchList
from redraft.code.inputs import variants
from redraft.code.inputs.calls import Calls
from redraft.code.inputs.first_cases import FirstCases
from redraft.code.watching.cases import DOUBTFUL, Case
from redraft.sandbox import Sandbox
from redraft.text.python.literals import expression
from redraft.text.python.tree import Place

_DIRECTLY = "called directly"
_SLOW_IMPORT_SECONDS = 0.35


@dataclass(frozen=True)
class SearchOptions:
    """Where inputs come from besides the tests, and how long to look."""

    scripts: tuple[Script, ...] = ()
    """The request's examples."""
    allowed: AllowedInputs = field(default_factory=lambda: AllowedInputs(""))
    proposals: tuple[str, ...] = ()
    """Calls that a model suggested. Only their literal arguments are used."""
    workloads: tuple[str, ...] = ()
    """The user's own statements, which are compared as they stand."""
    at_scale: bool = False
    """Try some cases with long lists too, so that methods and functions of objects can be timed."""
    thorough: bool = False
    """Look on even where all of a change has run and agreed, as a library's wide inputs call for."""
    seconds: float = 120
    """By the clock. What has not been examined by then is reported as not run."""
    out_of_time: str = "the time ran out"


class Search:
    """Searches some of the edits. All are watched, so that none is blamed for what another did."""

    def __init__(
        self,
        watch: WatchList,
        reaches: list[Reach],
        paths: list[str],
        live: LiveComparison,
        sandbox: Sandbox,
        evidence: SearchOptions,
        beside: tuple[Files, Files],
    ) -> None:
        """`paths` are changed modules that must be imported, whether or not anything in them is called."""
        self._watch, self._reaches, self._live, self._evidence = watch, reaches, live, evidence
        self._trees, self._confined = watch.trees, sandbox.confined
        homes = [place.path for reach in reaches for place in (reach.edit.old, reach.edit.new) if place]
        importers = [other for path in homes for other in self._trees[OLD].importers(path)]
        self._paths = list(dict.fromkeys([*homes, *paths, *importers]))
        self.jobs = Jobs(watch, sandbox, self._paths, live.sightings, beside=beside)
        self._calls = [
            Calls(tree, self.jobs.names, evidence.allowed, confined=sandbox.confined) for tree in self._trees
        ]
        self._trials = Trials(self.jobs, Judge(self._calls[OLD], watch.part_in_base), watch.reaches)
        self._steps: list[Step] = []
        self.ran = [live.covered(side) for side in SIDES]
        """What each tree ran outside the trials."""
        self.doubts: dict[Reach, list[Gap]] = {}
        self.witnesses: dict[str, dict[Reach, Trial]] = {}
        """By outcome."""
        self.large: list[Trial] = []

    @property
    def trials(self) -> list[Trial]:
        return self._trials.all

    @property
    def broken(self) -> list[Change]:
        return reporting.of_imports(self._trees, self._paths, self.jobs.imports)

    @property
    def import_failure(self) -> str | None:
        if self.broken:
            return "the change breaks an import"
        return reporting.import_failure(self._trees, self._paths, self.jobs.imports)

    async def run(self, deadline: float) -> None:
        """What can be done without gives way before the deadline, so that what was found can be confirmed."""
        in_time = deadline - (deadline - time.monotonic()) / 5
        if not self._reaches:
            await asyncio.gather(*(self.jobs.run(side, []) for side in SIDES))
            return
        recorded = await self._recorded()
        count = len(self._reaches)
        # The effort grows with the number of edits, from about a third of a second for one.
        effort = Effort(patience=100 + 20 * count, most=150 + 80 * count, seconds=0.2 + 0.15 * count)
        await self._trials.search(await self._first_cases(recorded), effort)
        for side in SIDES:
            self.ran[side] |= self.jobs.on_import[side]
        if not self.broken and (left := self._unfinished()):
            with suppress(TimeoutError):
                async with asyncio.timeout(in_time - time.monotonic()):
                    await self._search_harder(left, recorded)
        if self._evidence.at_scale and not self.broken:
            self.large = await self._enlarged()
        for reach, found in reporting.set_aside_tables(self.trials, self._reaches).items():
            self.doubts.setdefault(reach, []).extend(found)
        for outcome in ("crashes", "differs", "mended"):
            shrinks = outcome != "mended" and not any(self.witnesses.values())
            shrinks = shrinks and self.jobs.import_seconds < _SLOW_IMPORT_SECONDS
            self.witnesses[outcome] = await self._trials.witnesses(outcome, in_time if shrinks else 0)

    async def _enlarged(self) -> list[Trial]:
        count = len(self.trials)
        if not any(trial.outcome in ("differs", "crashes") for trial in self.trials):
            worked = (t.case for t in self.trials if t.is_workload and not t.case.standing)
            if cases := seed_cases.enlarged(worked):
                await self._trials.search(cases, Effort())
        return self.trials[count:]

    async def _recorded(self) -> list[Case]:
        """Gathers the calls that tests, doctests and examples make, as far as source can make them again."""
        users = {key for reach in self._reaches for key in reach.users}
        scripts = (*self._evidence.scripts, *seed_cases.doctests(self._trees[OLD], self._paths, users))
        entries = [place.key for reach in self._reaches for place in reach.entries]
        self._steps = await self.jobs.record(scripts, entries) if scripts else []
        cases = [case for sightings in self._live.sightings[::-1] for case in sightings.cases]
        cases += [case for step in self._steps for case in step.cases]
        found = {case.lines: case for case in cases}
        return [case._replace(new_only=not self._watch.part_in_base(case.entry)) for case in found.values()]

    async def _first_cases(self, recorded: list[Case]) -> list[Case]:
        old, names = self._trees[OLD], self.jobs.names
        entries = {place.key: place for reach in self._reaches if not reach.is_new for place in reach.entries}
        entries |= {place.key: place for reach in self._reaches for place in reach.displaced}
        texts = [text for text in self._evidence.proposals if len(text) <= LONGEST]
        proposals = list(filter(None, map(expression, texts)))
        known = [case for case in recorded if case.entry in entries or self._watch.is_public(case.entry)]
        known += [
            case for place in entries.values() for case in seed_cases.written(old, names, place, proposals)
        ]
        cases = [*known, *await self._generated(OLD, list(entries.values()), known)]
        cases += self._crossed(known, [case for case in cases if case.entry in entries])
        for reach in filter(seed_cases.is_table, self._reaches):
            cases += seed_cases.without_calls(old, names, reach.edit.old) if reach.edit.old else []
        cases += [case._replace(new_only=True) for case in await self._generated(NEW, self._fresh(), known)]
        home = self._reaches[0].edit.place.key
        for workload in self._evidence.workloads:
            cases.append(Case((workload,), home, "your workload", given=True, seconds=5))
        return list({case.lines: case for case in reversed(cases)}.values())[::-1]

    def _crossed(self, known: list[Case], cases: list[Case]) -> list[Case]:
        """Makes cases with one thing otherwise: an argument, the class of an object, or the time zone."""
        old, names, calls = self._trees[OLD], self.jobs.names, self._calls[OLD]
        stakes = {name for reach in self._reaches for name in seed_cases.names_at_stake(reach)}
        found = variants.with_other_arguments(calls, known, stakes)
        if self._evidence.thorough:
            found += variants.with_iterators(calls, known)
        heirs = [r.edit.old for r in self._reaches if r.edit.old and seed_cases.minds_its_class(r.edit)]
        for name in {names.of(old.name(place.path), place.part.owner) for place in heirs}:
            found += variants.with_a_subclass(cases, name)
        if any(reach.minds_time for reach in self._reaches):
            found += variants.in_other_zones(cases, names)
        return found

    def _fresh(self) -> list[Place]:
        """Lists what can be called in a way that only the new tree allows."""
        fresh = [r for r in self._reaches if r.entries and (r.is_new or seed_cases.takes_more(r.edit))]
        return [reach.edit.place for reach in fresh if reach.edit.place.part.kind in ("function", "program")]

    async def _generated(self, side: int, entries: list[Place], known: list[Case]) -> list[Case]:
        async def misfits(cases: list[Case]) -> list[float]:
            return [reporting.misfit(seen.record) for _, seen in await self.jobs.run(side, cases)]

        calls, edits = self._calls[side], {key: r.edit for r in self._reaches for key in r.keys}
        await calls.prepare([each for each in entries if each.part.kind != "program"], known, misfits)
        self.jobs.methods = calls.methods | self.jobs.methods
        floats = any(uses_floats(edit.old) != uses_floats(edit.new) for edit in edits.values())
        found = []
        for rank, place in enumerate(entries):
            # A `__main__` block may do anything, so it is given made-up arguments only when confined.
            module = self._trees[side].module(place.path)
            if place.part.kind != "program" or self._confined or (module and module.is_script):
                found += seed_cases.without_calls(self._trees[side], self.jobs.names, place)
            if place.part.kind in ("function", "class") or place.part.owner:
                thorough = place.key in edits or rank < 2
                found += FirstCases(calls).of(place, thorough=thorough, floats_differ=floats)
        return found

    def _of(self, reach: Reach) -> list[Trial]:
        return [trial for trial in self.trials if reach in trial.touched]

    def _has_gaps(self, reach: Reach) -> bool:
        return any(gaps.gaps(reach, [*self._of(reach), *self._live.of(reach)], self.ran))

    def _unfinished(self) -> list[Reach]:
        """Lists those that show no difference yet, and either have gaps or many ways through them."""
        calm = [r for r in self._reaches if not any(t.outcome in ("differs", "crashes") for t in self._of(r))]
        calm = [reach for reach in calm if not self._live.has_said_enough(reach) or self._has_gaps(reach)]
        if self.jobs.import_seconds > _SLOW_IMPORT_SECONDS:
            worked = [reach for reach in calm if any(t.outcome == "agrees" for t in self._of(reach))]
            return list(filter(self._has_gaps, worked))
        if self._evidence.thorough:
            return [
                r
                for r in calm
                if self._has_gaps(r) or (r.edit.old and r.edit.new and not r.edit.only_renames)
            ]
        return [r for r in calm if self._has_gaps(r) or len({t.old.marks for t in self._of(r)}) > 8]

    def _stands_alone(self, reach: Reach) -> bool:
        return self._evidence.thorough and self._watch.stands_alone(reach)

    async def _search_harder(self, left: list[Reach], recorded: list[Case]) -> None:
        wanted = {key for reach in left for key in reach.users}
        novel = [t.case for t in self.trials if t.old.record.get("novel") or t.new.record.get("novel")]
        if cases := [case for case in novel if case.entry in wanted]:
            effort = Effort(patience=500, most=600, seconds=0.5 + 0.2 * len(left), seed=1)
            await self._trials.search(cases, effort)
        left = [reach for reach in self._unfinished() if self._has_gaps(reach) or self._stands_alone(reach)]
        hidden = [r.edit.old for r in left if r.edit.old and r.edit.new and r.edit.old not in r.entries]
        if hidden := [place for place in hidden if place.part.kind == "function"]:
            await self._call_directly(hidden, left, recorded)

    async def _call_directly(self, hidden: Sequence[Place], left: list[Reach], recorded: list[Case]) -> None:
        """No caller was shown to pass these inputs, so they can clear an edit and cannot condemn it."""
        known = [case for case in recorded if case.entry in {place.key for place in hidden}]
        cases = [*known, *await self._generated(OLD, list(hidden), known)]
        cases = [case._replace(origin=_DIRECTLY, standing=max(case.standing, DOUBTFUL)) for case in cases]
        count = len(self.trials)
        await self._trials.search(cases, Effort(patience=300, most=400, seconds=0.6))
        direct = self.trials[count:]
        if any(trial.outcome in ("differs", "crashes") for trial in direct):
            for reach in filter(self._stands_alone, left):
                self.doubts[reach] = reporting.direct_difference(reach, direct, self.jobs.names)
            del self.trials[count:]
