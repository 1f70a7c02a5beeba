"""Runs probes on both trees, hands the sound ones to the engine as tests, and says what each showed."""

import asyncio
import re
from collections.abc import Collection
from typing import Any

from redraft.code.engine import planning
from redraft.code.engine.comparison import TreeComparison
from redraft.code.engine.results import Examination
from redraft.code.engine.watched_runs import RunTests, Watched
from redraft.code.examine.lab import ChangeIntent, Clock, Lab
from redraft.code.examine.probes import outputs, regression_tests
from redraft.code.examine.probes.cases import ProbeCase
from redraft.code.examine.probes.placement import PlacedProbe, calls_as_it_loads
from redraft.code.examine.probes.runner import ProbeRun, ProbeRunner, ProbeSetting
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.core.gains import listed
from redraft.core.probes import Probe, Probed
from redraft.files.secrets.masking import mask
from redraft.files.trees.tree import Tree
from redraft.text.suffixes import is_program

_GRAVEST_FIRST = ("crashes", "differs", "mended", "agrees", "nothing")
_MOST_TESTS = 3


class ProbeComparison:
    """Runs an examination's probes on both trees, and keeps how each case ended."""

    def __init__(
        self, sides: Sides, intent: ChangeIntent, lab: Lab, clock: Clock, comparison: TreeComparison
    ) -> None:
        self._sides, self._intent, self._lab, self._clock = sides, intent, lab, clock
        self._comparison = comparison
        self.cases: list[ProbeCase] = []
        self._first = ProbeRun(), ProbeRun()
        self._runner: ProbeRunner | None = None
        self._example = ""

    async def run(self, example: str) -> None:
        """Runs and judges every probe. They lie beside the project's `example` test, if there is one."""
        if not self._intent.probes:
            return
        self._example = example.partition("::")[0]
        runner = self._runner = self._runner_for(self._intent.probes)
        plans = [self._comparison.plan(side) for side in (OLD, NEW)]
        self._first = await self._on_both(runner, plans)
        self.cases = [case for placed in runner.placed for case in self._cases_of(placed)]
        again = ProbeRun(), ProbeRun()
        if any(case.needs_another_run for case in self.cases):
            passing = [key for key, result in self._first[OLD].results.items() if result.status == "pass"]
            plans = [planning.replaying(plan, {}, seed=1) for plan in plans]
            again = await self._on_both(runner, plans, passing, again=1)
        self._note_reach()
        for case in self.cases:
            case.judge((again[OLD].results.get(case.key), again[NEW].results.get(case.key)))
            self._dismiss_if_internal(case)

    def beside(self, tests: tuple[Watched, Watched]) -> tuple[Watched, Watched]:
        """Adds the first runs of the sound probes to those of the tests."""
        old, new = (_joined(tests[side], self._watched(self._first[side])) for side in (OLD, NEW))
        return old, new

    def with_tests(self, run_tests: RunTests) -> RunTests:
        """Lets the engine run a probe again, as it does a test."""

        async def run(
            side: int, plan: Any, only: Collection[str] | None = None, *, again: int = 0
        ) -> Watched:
            own = [key for key in self._sound if only is None or key in only]
            tests = await run_tests(side, plan, only and [key for key in only if key not in own], again=again)
            if not (own and self._runner):
                return tests
            return _joined(tests, self._watched(await self._runner.run(self._tree(side), plan, own, again)))

        return run

    async def results(self, seen: Examination) -> list[Probed]:
        """Says what each probe showed. The first few that tell come with a test."""
        found, tests = [], 0
        for placed in self._runner.placed if self._runner else ():
            cases = [case for case in self.cases if case.placed is placed]
            cases.sort(key=lambda case: _GRAVEST_FIRST.index(case.outcome))
            probed = _summed(placed, cases, seen)
            is_worth = cases and (cases[0].parted or (placed.probe.of_a_bug and cases[0].outcome == "mended"))
            if is_worth and not placed.probe.command and tests < _MOST_TESTS:
                probed, tests = probed._with(test=await self._test_of(cases[0])), tests + 1
            found.append(probed)
        return found

    @property
    def _sound(self) -> list[str]:
        return [case.key for case in self.cases if case.is_sound and not case.placed.probe.command]

    def _tree(self, side: int) -> Tree:
        """Gives one side's code with the base's tests, so that both have the same fixtures."""
        return self._sides.trees[OLD] if side == OLD else self._sides.base_tests_on_new_code

    def _runner_for(self, probes: Collection[Probe]) -> ProbeRunner:
        sides = self._sides
        project = sides.trees[NEW].project_of(next(iter([*sides.code, *self._intent.paths]), ""))
        home = self._example.rpartition("/")[0] if self._example else project
        setting = ProbeSetting(home, tuple(sides.code), sides.roots)
        return ProbeRunner(list(probes), sides.trees[OLD], setting, self._intent, self._lab, self._clock)

    async def _on_both(
        self, runner: ProbeRunner, plans: list[Any], only: list[str] | None = None, again: int = 0
    ) -> tuple[ProbeRun, ProbeRun]:
        old, new = await asyncio.gather(
            *(runner.run(self._tree(side), plans[side], only, again) for side in (OLD, NEW))
        )
        return old, new

    def _cases_of(self, placed: PlacedProbe) -> list[ProbeCase]:
        old, new = (ran.results for ran in self._first)
        assert self._runner
        keys = [key for key in old if self._runner.owner(key) is placed] or list(placed.tests)
        # A file that no longer loads has one result for all the cases of a test.
        return [
            ProbeCase(key, placed, (old.get(key), new.get(key) or new.get(key.partition("[")[0])))
            for key in keys
        ]

    def _note_reach(self) -> None:
        for side, ran in enumerate(self._first):
            watched = Watched([self._without_mere_reading(record) for record in ran.records])
            definitions, opened = self._comparison.ran(side, watched), self._comparison.opened(watched)
            for case in self.cases:
                case.reached |= definitions.get(case.key, set())
                case.reached |= {f"{path}:" for path, keys in opened.items() if case.key in keys}

    def _dismiss_if_internal(self, case: ProbeCase) -> None:
        """Dismisses a difference in a probe that uses a private name which changed with its callers."""
        named = self._comparison.internal_names().intersection(re.findall(r"\w+", case.placed.probe.source))
        if case.parted and named and not case.placed.probe.command:
            case.dismiss(f"it uses {min(named)}, which is private and changed together with its callers")

    def _watched(self, ran: ProbeRun) -> Watched:
        """Leaves out all that an unsound probe ran, so that it clears nothing."""
        sound = set(self._sound)
        if not (sound and self._runner):
            return Watched()
        trusts_loading = not any(map(calls_as_it_loads, self._runner.placed))
        records = [
            self._without_mere_reading(record)
            for record in ran.records
            if isinstance(record, dict)
            if str(record.get("test")) in sound or ("outside" in record and trusts_loading)
        ]
        passed = {key for key, result in ran.results.items() if key in sound and result.status == "pass"}
        return Watched(records, frozenset(passed), frozenset(sound & ran.results.keys() - passed))

    def _without_mere_reading(self, record: Any) -> Any:
        """Strikes from a record the changed files that were opened by no call of the project's code."""
        if not isinstance(record, dict):
            return record
        if "outside" in record:
            return {"outside": self._without_mere_reading(record["outside"])}
        others = self._sides.others
        unused = [path for path in others if is_program(path) or not record.get("calls")]
        opened = record.get("opened")
        return {**record, "opened": [each for each in opened if each not in unused] if opened else []}

    async def _test_of(self, case: ProbeCase) -> str:
        """Writes a test from a probe, if it can be seen to pass on one version and to fail on the other."""
        probe = case.placed.probe
        right, wrong = (NEW, OLD) if probe.of_a_bug else (OLD, NEW)
        seen, other = case.results[right], case.results[wrong]
        if not (seen and other and seen.status == "pass") or (other.fault and other.fault.hung):
            return ""
        example = self._sides.trees[OLD].text(self._example) or ""
        drafts = regression_tests.drafts_of_a_test(case.placed, case.key, seen, other, example)
        runner = self._runner_for([probe._with(source=each) for each in drafts if mask(each) == each])
        ran = await self._on_both(runner, [None, None])
        for placed in runner.placed:
            ends = [
                {r.status for key, r in each.results.items() if runner.owner(key) is placed} for each in ran
            ]
            if ends[right] == {"pass"} and "fail" in ends[wrong]:
                return placed.probe.source
        return ""


def _summed(placed: PlacedProbe, cases: list[ProbeCase], seen: Examination) -> Probed:
    """Sums up a probe's cases. The gravest, which comes first, speaks for it."""
    if not cases:
        return Probed(probe=placed.probe, outcome="nothing", detail=placed.flaw)
    reached = sorted({_name(key) for case in cases if case.is_sound for key in case.reached})
    first = cases[0]
    outcome, detail = first.outcome, first.detail
    keys = {case.key for case in cases}
    witnesses = (each for change in seen.changes for each in (change.crash, change.difference, *change.also))
    lent = next((each for each in witnesses if each and each.lender in keys), None)
    if first.parted:
        detail = f"it {first.parted.before} in the earlier version and {first.parted.after} in the new one"
    elif lent:
        outcome, detail = "differs", str(lent)
    elif outcome == "agrees" and placed.probe.command:
        detail = "it prints the same on both, which in another language clears nothing"
    elif outcome == "agrees" and not reached:
        outcome, detail = "nothing", "it runs none of the changed lines"
    elif outcome == "agrees":
        detail = f"it prints the same on both, and runs changed lines of {listed(reached)}"
    before, after = (_transcript(cases, side) for side in (OLD, NEW))
    return Probed(
        probe=placed.probe, outcome=outcome, detail=detail, before=before, after=after, reached=tuple(reached)
    )


def _transcript(cases: list[ProbeCase], side: int) -> str:
    shown = [outputs.shown(case.results[side], case.results[1 - side]) for case in cases[:6]]
    if len(cases) == 1:
        return shown[0]
    names = (case.key.rpartition("::")[2] for case in cases)
    return "\n".join(f"[{name}]\n{text}" for name, text in zip(names, shown, strict=False))


def _name(key: str) -> str:
    path, _, name = key.rpartition(":")
    return name or path


def _joined(one: Watched, other: Watched) -> Watched:
    return Watched([*one.records, *other.records], one.passed | other.passed, one.failed | other.failed)
