"""Calls one version on generated inputs, and says which of its failures count as crashes."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.code.engine.jobs import CaseRun
from redraft.code.engine.judging import SMALL, WITHHELD, Judge, Trial
from redraft.code.engine.reach import OLD
from redraft.code.engine.runner import CallResult, ModuleRunner, result_of, statements
from redraft.code.inputs import seeds
from redraft.code.inputs.calls import Calls, Misfit
from redraft.code.inputs.first_cases import first_cases
from redraft.code.inputs.scaling import GrowthPlan, plan_for
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, WILD, Case
from redraft.core.evidence import Finding
from redraft.text.plurals import plural
from redraft.text.python.outline import Function
from redraft.text.python.tree import Place
from redraft.text.python.values import clip

CHECK = "crashes"
_HANG_SECONDS, _WORKLOAD_SECONDS, _QUICK = 0.5, 5.0, 2e-3


@dataclass(frozen=True)
class FailedCall:
    call: str
    result: CallResult

    def __str__(self) -> str:
        return f"{clip(self.call)} {self.result.told()}"


@dataclass
class CrashReport:
    """Says what came of calling one function."""

    count: int = 0
    """It answered, refused or crashed on this many fair inputs. That is 0 if the inputs did not suit it."""
    crashes: list[FailedCall] = field(default_factory=list)
    blocked: FailedCall | None = None
    """This call reached for a file, the network or the keyboard, none of which the sandbox has."""


class Caller:
    """Calls one function of one version, on the same generated inputs as a comparison would."""

    def __init__(self, runner: ModuleRunner, code: str, function: Function, allowed: AllowedInputs) -> None:
        self._jobs, self._function = runner.jobs(code), function
        tree = self._jobs.trees[OLD]
        module = tree.module(runner.file)
        assert module
        self._parts = module.parts
        name = function.callee.replace("().", ".")
        self._place = Place(runner.file, module.parts[name]) if name in module.parts else None
        self._calls = Calls(tree, self._jobs.names, allowed, confined=self._jobs.sandbox.confined)
        self._written: list[Case] = []

    async def prepare(
        self, known: Sequence[seeds.Seed], offered: Sequence[seeds.Seed], *, main: bool
    ) -> None:
        """Finds out what it takes. `known` calls are the user's; those `offered` teach only if they work."""
        function = self._function
        given = self._cases([*known, *seeds.from_docstring(function)], main, ALLOWED)
        others = self._cases(offered, False, DOUBTFUL)
        models = given
        if others and not given:
            ran = await self._jobs.run(OLD, others)
            models = [case._replace(standing=ALLOWED) for case, run in ran if result_of(run.record).returned]
        self._written = [*given, *others]
        await self._calls.prepare([self._place] if self._place else [], models, self._misfits)

    def _cases(self, found: Sequence[seeds.Seed], main: bool, standing: int) -> list[Case]:
        """Makes cases of those seeds that fit the function.

        With `main`, so do those that name no function.
        """
        function, key = self._function, self._place.key if self._place else ""
        lines = (arguments.call(function.callee) for arguments in seeds.calls_of(found, function, main))
        return [
            Case((line,), key, "given", standing, given=standing == ALLOWED) for line in dict.fromkeys(lines)
        ]

    async def _misfits(self, cases: list[Case]) -> list[Misfit]:
        return [Misfit(run.misfit) for _, run in await self._jobs.run(OLD, cases)]

    def plan(self) -> GrowthPlan:
        """Says how the function's inputs can be grown, for timing."""
        for callee in [each for each in self._calls.callees.values() if each.place == self._place][:1]:
            for shapes in callee.fits[:3]:
                if (plan := plan_for(callee, self._calls.domain(callee, shapes))).slots:
                    return plan
        return GrowthPlan()

    async def look_for_crashes(self) -> CrashReport:
        """Calls the function on generated and written inputs, and reports how it failed, if it did."""
        judge = Judge(self._calls, lambda key: self._parts.get(key.rpartition(":")[2]))
        trials = await self._fair_trials(judge)
        crashed = [trial for trial in trials if trial.outcome == "shared" or _ends_the_process(trial)]
        crashed.sort(key=lambda trial: (trial.size, len(trial.case.lines[-1])))
        crashes = [
            *(_failed_call(trial.case, trial.old) for trial in crashed),
            *await self._hangs(trials, judge),
        ]
        blocked = next((_failed_call(trial.case, trial.old) for trial in trials if _is_blocked(trial)), None)
        answered = sum(trial.outcome in ("agrees", "varies") for trial in trials)
        count = answered + len(crashes) if crashes or self._suited_it(trials) else 0
        return CrashReport(count, crashes, blocked)

    async def _fair_trials(self, judge: Judge) -> list[Trial]:
        """Runs and judges the cases that a caller might pass.

        Each trial has the one version on both sides.
        """
        made = first_cases(self._calls, self._place, thorough=True) if self._place else []
        cases = list({case.lines: case for case in (*made, *self._written)}.values())
        trials = [Trial(case, run, run, []) for case, run in await self._jobs.run(OLD, cases)]
        trials = [t for t in trials if "steps" in t.old.record and judge.standing(t.case) != WILD]
        for trial in trials:
            judge.judge(trial)
        return trials

    def _suited_it(self, trials: list[Trial]) -> bool:
        """Says whether the function returned on a written case, or on over a quarter of all cases."""
        returned = [trial for trial in trials if result_of(trial.old.record).returned]
        return 4 * len(returned) > len(trials) or any(trial.case in self._written for trial in returned)

    async def _hangs(self, trials: list[Trial], judge: Judge) -> list[FailedCall]:
        """Finds a small input on which it runs on and on, where the ones before took no time."""
        for trial in trials:
            last = trial.old.last_step
            if "timeout" not in last and trial.old.record["seconds"] > _QUICK:
                break
            if "timeout" in last and trial.size <= SMALL and judge.is_own_fault(trial, last):
                patient = trial.case._replace(seconds=_HANG_SECONDS)
                [(case, run)] = await self._jobs.run(OLD, [patient], patient=True)
                return [_failed_call(case, run)] if result_of(run.record).status == "timeout" else []
        return []


def _is_blocked(trial: Trial) -> bool:
    """Says whether a call failed for want of a file, the network or the keyboard."""
    last = trial.old.last_step
    return bool(WITHHELD.intersection(last.get("raised", ()))) and last["how"] != "meant"


def _ends_the_process(trial: Trial) -> bool:
    """Says whether a small, allowed input ended the process."""
    return "died" in trial.old.last_step and trial.size <= SMALL and not trial.case.standing


def _failed_call(case: Case, run: CaseRun) -> FailedCall:
    return FailedCall("; ".join(case.lines), result_of(run.record))


async def of_workloads(runner: ModuleRunner, code: str, workloads: Sequence[str]) -> list[FailedCall]:
    """Runs the user's own statements, and returns those that crash."""
    if not workloads:
        return []
    cases = [Case(statements(each), "", "", given=True, seconds=_WORKLOAD_SECONDS) for each in workloads]
    found = []
    for source, (_, run) in zip(workloads, await runner.jobs(code).run(OLD, cases), strict=True):
        result = result_of(run.record)
        is_excused = WITHHELD & set(result.kinds) or run.last_step.get("how") == "meant"
        if result.status in ("raised", "died") and not is_excused:
            found.append(FailedCall(source, result))
    return found


def crash_finding(found: Sequence[FailedCall], tried: int) -> Finding:
    """Sums up the crashes that were `found` on so many inputs, and shows up to three distinct ones."""
    if found:
        distinct = {(item.result.kinds, item.result.line): item for item in reversed(found)}
        shown = [item for item in found if item in distinct.values()][:3]
        shortfall = min(1, len(found) / max(tried, 1))
        detail = "; ".join(map(str, shown))
        return Finding(check=CHECK, tier="measured", status="fail", shortfall=shortfall, detail=detail)
    if not tried:
        detail = "not tried: there is no function for which inputs could be made"
        return Finding(check=CHECK, tier="measured", status="unknown", detail=detail)
    detail = f"none on {plural(tried, 'input')}"
    return Finding(check=CHECK, tier="measured", status="pass", detail=detail)
