"""Sets two trees of files side by side, and says of each changed definition what was seen of it."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from redraft.code.engine import gaps, openings, reporting
from redraft.code.engine.edits import Edited, changed_files, edits_between
from redraft.code.engine.jobs import Effort, Jobs, Step, Tests
from redraft.code.engine.judging import Judge, Trial
from redraft.code.engine.reach import NEW, OLD, SIDES, Reach, Watch, uses_floats
from redraft.code.engine.results import Change, Examination, Gap
from redraft.code.engine.trials import Trials
from redraft.code.inputs import crossing
from redraft.code.inputs.calls import Calls
from redraft.code.inputs.first_cases import FirstCases
from redraft.code.watching.spelling import DOUBTFUL, Case
from redraft.languages.python.definitions import Part
from redraft.languages.python.literals import expression
from redraft.languages.python.tree import Place, Tree
from redraft.request.code.inputs import AllowedInputs
from redraft.request.code.literals import LONGEST
from redraft.sandbox import NO_SANDBOX, Sandbox, Unavailable

_MOST_AT_ONCE = 12
_DIRECTLY = "called directly"


@dataclass(frozen=True)
class Evidence:
    """Where inputs come from, and how long to look."""

    tests: Tests = field(default_factory=Tests)
    allowed: AllowedInputs = field(default_factory=lambda: AllowedInputs(""))
    proposals: tuple[str, ...] = ()
    """Calls that a model suggested. Only their literal arguments are used."""
    workloads: tuple[str, ...] = ()
    """The user's own statements, which are compared as they stand."""
    is_entry: Callable[[Place], bool] = lambda _: True
    """Which of the public definitions have callers to answer to."""
    both_tests: bool = False
    """Run the tests on the new tree too: for new tests, and to learn what the newly passing ones call."""
    at_scale: bool = False
    """Try some cases with long lists too, so that methods and functions of objects can be timed."""
    thorough: bool = False
    """Look on even where all of a change has run and agreed, as a library's wide inputs call for."""
    seconds: float = 120
    """By the clock. What has not been examined by then is reported as not run."""
    out_of_time: str = "the time ran out"


async def examine(
    old: Tree, new: Tree, sandbox: Sandbox | None, evidence: Evidence | None = None, paths: Sequence[str] = ()
) -> Examination:
    """Only `paths` are looked at, if given. With no sandbox, nothing is run."""
    evidence, trees = evidence or Evidence(), (old, new)
    deadline = time.monotonic() + evidence.seconds
    changed = list(paths) or changed_files(old, new)
    edits = edits_between(old, new, changed)
    changes = [*reporting.of_modules(trees, changed), *(reporting.unrun(e) for e in edits if e.does_the_same)]
    edits = [edit for edit in edits if not edit.does_the_same]
    parts: list[Examination] = []
    watch = Watch(trees, edits, evidence.is_entry)
    for start in range(0, len(edits), _MOST_AT_ONCE):
        inquiry = _Inquiry(trees, watch, edits[start : start + _MOST_AT_ONCE], evidence, deadline)
        parts.append(await inquiry.within_its_time(sandbox))
    return reporting.merged(changes, parts)


class _Inquiry:
    """Into some of the edits. All are watched, so that none is blamed for what another did."""

    def __init__(
        self,
        trees: tuple[Tree, Tree],
        watch: Watch,
        own: list[Edited],
        evidence: Evidence,
        deadline: float,
    ) -> None:
        self._trees, self._evidence, self._deadline = trees, evidence, deadline
        self._watch = watch
        self._reaches = [reach for reach in self._watch.reaches if reach.edit in own]
        self._doubts: dict[Reach, list[Gap]] = {}
        self._ran: list[set[str]] = [set(), set()]
        self._steps: list[list[Step]] = [[], []]

    async def within_its_time(self, sandbox: Sandbox | None) -> Examination:
        if not sandbox or await sandbox.unavailable():
            return self.not_run(NO_SANDBOX if sandbox else "the recipe does not measure it")
        try:
            if time.monotonic() < self._deadline:
                async with asyncio.timeout(self._deadline - time.monotonic()):
                    return await self.run(sandbox)
        except Unavailable as error:
            return self.not_run(str(error))
        except TimeoutError:
            pass
        return self.not_run(self._evidence.out_of_time)

    def not_run(self, reason: str) -> Examination:
        return Examination(tuple(reporting.unrun(r.edit, gaps.whole(r, reason)) for r in self._reaches))

    async def run(self, sandbox: Sandbox) -> Examination:
        old, new = self._trees
        self._confined = sandbox.confined
        homes = [place.path for reach in self._reaches for place in (reach.edit.old, reach.edit.new) if place]
        paths = list(dict.fromkeys([*homes, *(other for path in homes for other in old.importers(path))]))
        self._jobs = jobs = Jobs(self._trees, self._watch, sandbox, paths)
        for edit in (reach.edit for reach in self._watch.reaches):
            if edit.old and edit.new and edit.old.key != edit.new.key and not edit.old.part.owner:
                jobs.renamed[old.name(edit.old.path), edit.old.part.name] = [
                    new.name(edit.new.path),
                    edit.new.part.name,
                ]
        self._calls = [
            Calls(tree, jobs.names, self._evidence.allowed, confined=sandbox.confined) for tree in self._trees
        ]
        # What can be done without gives way in time, so that what has been found is still reported.
        in_time = self._deadline - (self._deadline - time.monotonic()) / 5
        self._trials = Trials(jobs, Judge(self._calls[OLD], self._part), self._watch.reaches, in_time)
        recorded: list[Case] = []
        with suppress(TimeoutError):
            async with asyncio.timeout((in_time - time.monotonic()) / 2):
                recorded = await self._record(paths)
        cases = await self._first_cases(recorded)
        count = len(self._reaches)
        await self._trials.search(cases, Effort(100 + 20 * count, 150 + 80 * count, 0.2 + 0.15 * count))
        broken = reporting.of_imports(self._trees, paths, jobs.imports)
        for side in SIDES:
            self._ran[side] |= jobs.on_import[side]
        if not broken and (left := self._unfinished()):
            with suppress(TimeoutError):
                async with asyncio.timeout(in_time - time.monotonic()):
                    await self._search_harder(left, recorded)
        large = await self._enlarged() if self._evidence.at_scale and not broken else []
        found = await self._report(broken, paths)
        return replace(found, large_workloads=reporting.workloads(large, jobs.names))

    async def _enlarged(self) -> list[Trial]:
        trials = self._trials.all
        count = len(trials)
        if not any(trial.outcome in ("differs", "crashes") for trial in trials):
            worked = (t.case for t in trials if t.is_workload and not t.case.standing)
            if cases := openings.enlarged(worked):
                await self._trials.search(cases, Effort())
        return trials[count:]

    def _part(self, key: str) -> Part | None:
        path, _, name = key.rpartition(":")
        module = self._trees[OLD].module(path)
        return module.parts.get(name) if module else None

    async def _record(self, paths: list[str]) -> list[Case]:
        evidence, users = self._evidence, {key for reach in self._reaches for key in reach.users}
        scripts = (*evidence.tests.scripts, *openings.doctests(self._trees[OLD], paths, users))
        if not (scripts or evidence.tests.files):
            return []
        tests, seconds = replace(evidence.tests, scripts=scripts), min(evidence.seconds / 6, 2.5)
        entries = [place.key for reach in self._reaches for place in reach.entries]
        for side in SIDES[: 1 + evidence.both_tests]:
            self._steps[side] = await self._jobs.record(side, tests, entries, seconds)
        self._recording = tests, entries, seconds
        found = {case.lines: case for steps in self._steps[::-1] for step in steps for case in step.cases}
        return [case._replace(new_only=self._part(case.entry) is None) for case in found.values()]

    async def _first_cases(self, recorded: list[Case]) -> list[Case]:
        old, names = self._trees[OLD], self._jobs.names
        entries = {place.key: place for reach in self._reaches if not reach.is_new for place in reach.entries}
        entries |= {place.key: place for reach in self._reaches for place in reach.displaced}
        proposals = [
            node for text in self._evidence.proposals if len(text) <= LONGEST and (node := expression(text))
        ]
        known = [case for case in recorded if self._is_outward(case, entries)]
        known += [
            case for place in entries.values() for case in openings.written(old, names, place, proposals)
        ]
        cases = [*known, *await self._generated(OLD, list(entries.values()), known)]
        stakes = {name for reach in self._reaches for name in openings.names_at_stake(reach)}
        cases += crossing.with_other_arguments(self._calls[OLD], known, stakes)
        cases += crossing.with_iterators(self._calls[OLD], known) if self._evidence.thorough else []
        heirs = [r.edit.old for r in self._reaches if r.edit.old and openings.minds_its_class(r.edit)]
        for name in {names.of(old.name(place.path), place.part.owner) for place in heirs}:
            cases += list(crossing.with_a_subclass([c for c in cases if c.entry in entries], name))
        for reach in self._reaches:
            cases += (
                openings.without_calls(old, names, reach.edit.old)
                if openings.is_table(reach) and reach.edit.old
                else []
            )
        fresh = [
            r.edit.place for r in self._reaches if r.entries and (r.is_new or openings.takes_more(r.edit))
        ]
        fresh = [place for place in fresh if place.part.kind in ("function", "program")]
        cases += [case._replace(new_only=True) for case in await self._generated(NEW, fresh, known)]
        home = self._reaches[0].edit.place.key
        cases += [
            Case((each,), home, "your workload", given=True, seconds=5) for each in self._evidence.workloads
        ]
        return list({case.lines: case for case in reversed(cases)}.values())[::-1]

    def _is_outward(self, case: Case, entries: dict[str, Place]) -> bool:
        """A private function answers only to its callers, which may have changed with it."""
        part = self._part(case.entry)
        if part is None or case.entry in entries:
            return True
        place = Place(case.entry.rpartition(":")[0], part)
        return self._trees[OLD].is_public(place) and self._evidence.is_entry(place)

    async def _generated(self, side: int, entries: list[Place], known: list[Case]) -> list[Case]:
        async def misfits(cases: list[Case]) -> list[float]:
            return [reporting.misfit(seen.record) for _, seen in await self._jobs.run(side, cases)]

        calls, edits = self._calls[side], {key: r.edit for r in self._reaches for key in r.keys}
        await calls.prepare([each for each in entries if each.part.kind != "program"], known, misfits)
        self._jobs.methods = calls.methods | self._jobs.methods
        floats = any(uses_floats(edit.old) != uses_floats(edit.new) for edit in edits.values())
        found = []
        for rank, place in enumerate(entries):
            # A `__main__` block may do anything, so it is given made-up arguments only when confined.
            module = self._trees[side].module(place.path)
            if place.part.kind != "program" or self._confined or (module and module.is_script):
                found += openings.without_calls(self._trees[side], self._jobs.names, place)
            if place.part.kind in ("function", "class") or place.part.owner:
                found += FirstCases(calls).of(
                    place, thorough=place.key in edits or rank < 2, floats_differ=floats
                )
        return found

    def _of(self, reach: Reach) -> list[Trial]:
        return [trial for trial in self._trials.all if reach in trial.touched]

    def _gaps(self, reach: Reach) -> list[Gap]:
        return list(gaps.gaps(reach, self._of(reach), self._ran))

    def _unfinished(self) -> list[Reach]:
        """Those that show no difference yet, and either have gaps or many ways through them."""
        calm = [r for r in self._reaches if not any(t.outcome in ("differs", "crashes") for t in self._of(r))]
        if self._evidence.thorough:
            return [
                r for r in calm if self._gaps(r) or (r.edit.old and r.edit.new and not r.edit.only_renames)
            ]
        return [r for r in calm if self._gaps(r) or len({t.old.marks for t in self._of(r)}) > 8]

    def _stands_alone(self, reach: Reach) -> bool:
        """Its callers are as they were, so they count on it as they did."""
        others = {key for each in self._watch.reaches if each is not reach for key in each.keys}
        return self._evidence.thorough and reach.edit.keeps_signature and others.isdisjoint(reach.users)

    async def _search_harder(self, left: list[Reach], recorded: list[Case]) -> None:
        wanted = {key for reach in left for key in reach.users}
        novel = [t.case for t in self._trials.all if t.old.record.get("novel") or t.new.record.get("novel")]
        cases = [case for case in novel if case.entry in wanted]
        if cases:
            await self._trials.search(cases, Effort(500, 600, 0.5 + 0.2 * len(left), seed=1))
        left = [reach for reach in self._unfinished() if self._gaps(reach) or self._stands_alone(reach)]
        hidden = [r.edit.old for r in left if r.edit.old and r.edit.new and r.edit.old not in r.entries]
        hidden = [place for place in hidden if place.part.kind == "function"]
        if hidden:
            known = [case for case in recorded if case.entry in {place.key for place in hidden}]
            cases = [*known, *await self._generated(OLD, hidden, known)]
            count = len(self._trials.all)
            await self._trials.search(
                [c._replace(origin=_DIRECTLY, standing=max(c.standing, DOUBTFUL)) for c in cases],
                Effort(300, 400, 0.6),
            )
            # No caller was shown to pass these, so they can clear an edit and cannot condemn it.
            direct = self._trials.all[count:]
            if any(trial.outcome in ("differs", "crashes") for trial in direct):
                for reach in filter(self._stands_alone, left):
                    self._doubts[reach] = reporting.direct_difference(reach, direct, self._jobs.names)
                del self._trials.all[count:]
        if any(map(self._gaps, left)) and any(step.test and step.passed for step in self._steps[OLD]):
            self._steps[NEW] = self._steps[NEW] or await self._jobs.record(NEW, *self._recording)
        passed = [{step.test for step in steps if step.test and step.passed} for steps in self._steps]
        for side in SIDES:
            self._ran[side].update(
                *(step.marks for step in self._steps[side] if step.test in passed[OLD] & passed[NEW])
            )

    async def _report(self, broken: list[Change], paths: list[str]) -> Examination:
        tables = reporting.set_aside_tables(self._trials.all, self._reaches)
        crashes = await self._trials.witnesses("crashes", self._watch.reaches, shrink=True)
        differences = await self._trials.witnesses("differs", self._watch.reaches, shrink=not crashes)
        found = (
            crashes,
            differences,
            await self._trials.witnesses("mended", self._watch.reaches, shrink=False),
        )
        failure = reporting.import_failure(self._trees, paths, self._jobs.imports)
        failure = "the change breaks an import" if broken else failure
        changes = list(broken)
        for reach in self._reaches:
            witnesses = [reporting.witness(each.get(reach), self._jobs.names) for each in found]
            missing = self._gaps(reach) + tables.get(reach, []) + self._doubts.get(reach, [])
            missing += gaps.unshowable(reach)
            if missing and failure and not any(t.outcome == "agrees" for t in self._of(reach)):
                missing = [gaps.whole(reach, failure)]
            agreed = sum(trial.outcome == "agrees" for trial in self._of(reach))
            if not (missing or self._evidence.thorough):
                missing += gaps.only_tested(reach, self._of(reach), self._steps[OLD])
            change = reporting.unrun(reach.edit, *([] if any(witnesses[:2]) or reach.edit.facts else missing))
            changes.append(
                replace(
                    change, agreed=agreed, crash=witnesses[0], difference=witnesses[1], mended=witnesses[2]
                )
            )
        passed = {step.test for step in self._steps[OLD] if step.passed}
        gained = [
            step.marks for step in self._steps[NEW] if step.test and step.passed and step.test not in passed
        ]
        called = {r.edit.place.key for r in self._reaches if any(r.triggers[NEW] & marks for marks in gained)}
        summary = reporting.summary(self._trials.all, self._jobs.names)
        return replace(summary, changes=tuple(changes), called_by_gains=frozenset(called))
