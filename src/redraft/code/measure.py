"""Chooses which functions are run and timed, alone or against their earlier selves."""

from redraft.brief.request.intent import intent_of
from redraft.code.engine import crashes
from redraft.code.engine.results import Examination
from redraft.code.engine.runner import ModuleRunner
from redraft.code.inputs.scaling import GrowthPlan
from redraft.code.inputs.seeds import from_demo, from_examples, from_proposals, from_tests
from redraft.code.speed.speed import MEASURES, Entrant, Measure, Paired, Speed
from redraft.core.evidence import Finding
from redraft.core.protocols import Pair, Report
from redraft.core.task import Task
from redraft.text.python.outline import Function, outline

MOST_RUN = 12
MOST_TIMED = 4
LONG = 1000
"""Every job loads the whole module, so fewer functions are tried in one of more lines than this."""


class Measurements:
    def __init__(self, task: Task, runner: ModuleRunner) -> None:
        self._task, self._runner, self._intent = task, runner, intent_of(task).code
        self.preferred = (task.function,) if task.function else self._intent.functions
        self._known = from_examples(self._intent.examples)
        self._known += [seed for test in task.tests for seed in from_tests(test.text)]
        self._callers: dict[object, crashes.Caller] = {}
        self._speed = Speed(runner, self._intent.goals, task.bench)
        self._behaviour = "behaviour" in task.recipe.measure
        self._timed = "speed" in task.recipe.measure or bool(task.bench)
        self._sound: dict[object, tuple[GrowthPlan, crashes.CrashReport]] = {}

    def main(self, code: str) -> Function | None:
        """Returns the function that an example speaks of when it names none."""
        module = outline(code)
        entries = module.entries(self.preferred)
        named = any(function.name in self.preferred for function in entries)
        return entries[0 if named else -1] if entries else None

    def skipped(self, reason: str) -> list[Finding]:
        """Returns an unknown finding with that reason for each measure that the task asks for."""
        measures = [Measure(crashes.CHECK)] if self._behaviour else []
        if self._timed:
            measures += MEASURES
        return [measure.unknown(reason) for measure in measures]

    async def _caller(self, code: str, function: Function, inputs: tuple[str, ...]) -> crashes.Caller:
        """Returns the caller for a function of that code, which has found out what the function takes."""
        key = code, function.callee, inputs
        if key not in self._callers:
            caller = crashes.Caller(self._runner, code, function, self._intent.inputs)
            offered = [*from_proposals(inputs), *from_demo(code)]
            await caller.prepare(self._known, offered, main=function == self.main(code))
            self._callers[key] = caller
        return self._callers[key]

    async def _tried(
        self, code: str, function: Function, inputs: tuple[str, ...]
    ) -> tuple[GrowthPlan, crashes.CrashReport]:
        """Plans a function's growth and looks for its crashes.

        A sound one is not tried again until it changes.
        """
        key = function.callee, function.closure, inputs
        if key in self._sound:
            return self._sound[key]
        caller = await self._caller(code, function, inputs)
        plan, tried = caller.plan(), await caller.look_for_crashes()
        if not (tried.crashes or tried.blocked):
            self._sound[key] = plan, tried
        return plan, tried

    async def check(self, code: str, inputs: tuple[str, ...], *, timed: bool) -> Report:
        """Looks for crashes in the code's main functions, and if `timed` measures how they grow."""
        if not (self._behaviour or self._timed):
            return Report()
        found: list[crashes.FailedCall] = []
        usable, untried, remarks, count = [], [], [], 0
        module, only, workloads = outline(code), self._task.function, self._task.bench
        functions = module.named(only) if only else module.entries(self.preferred)[: _most(code, MOST_RUN)]
        for function in functions:
            plan, tried = await self._tried(code, function, inputs)
            if tried.count:
                found += tried.crashes
                count += tried.count
                usable.append((function, plan))
            elif tried.blocked:
                remarks.append(f"{function.name} needs what the sandbox withholds: {tried.blocked}.")
            else:
                untried.append(function.name)
        found += await crashes.of_workloads(self._runner, code, workloads)
        findings = [crashes.crash_finding(found, count + len(workloads))] if self._behaviour else []
        if self._timed and timed:
            findings += await self._speed.alone(code, usable[: _most(code, MOST_TIMED)])
        elif self._timed:
            findings += [measure.unknown("not measured while an example fails") for measure in MEASURES]
        if untried and not workloads:
            remarks.append(_untried_remark(untried))
        return Report(tuple(findings), None, tuple(remarks), bool(untried) and not inputs)

    async def race(self, pair: Pair, found: Examination | None) -> list[Paired]:
        """Times the functions that were `found` to agree. With nothing found, no measurement may decide."""
        if not self._timed:
            return []
        if found is None:
            return [(each.unknown("not compared: something else decides"),) * 2 for each in MEASURES]
        planned: list[tuple[Entrant, Entrant, GrowthPlan]] = []
        edited = {change.name for change in found.changes}
        changed = sorted(
            self._changed(pair.incumbent, pair.candidate), key=lambda two: two[1].name not in edited
        )
        for old, new in changed[: _most(pair.incumbent, MOST_RUN)]:
            if len(planned) == _most(pair.incumbent, MOST_TIMED):
                break
            if (plan := (await self._caller(pair.incumbent, old, pair.inputs)).plan()).slots:
                planned.append((Entrant(pair.incumbent, old), Entrant(pair.candidate, new), plan))
        codes = pair.incumbent, pair.candidate
        return await self._speed.paired(codes, planned, found.workloads[:20], found.large_workloads[:6])

    def _changed(self, incumbent: str, candidate: str) -> list[tuple[Function, Function]]:
        """Pairs the functions that differ between two versions, and a renamed one with its successor."""
        before, after = outline(incumbent), outline(candidate)
        old = before.entries(self.preferred)
        if self._task.draft and not self._task.function:
            old += before.others(self.preferred)
        pairs = [(f, after.functions[f.name]) for f in old if f.name in after.functions]
        gone = [f for f in before.entries(self.preferred) if f.name not in after.functions]
        added = [f for f in after.entries(self.preferred) if f.name not in before.functions]
        if len(gone) == 1:
            pairs += [(gone[0], f) for f in added if f.required == gone[0].required][-1:]
        return [(a, b) for a, b in pairs if a.closure != b.closure]


def _most(code: str, usual: int) -> int:
    """Returns how many functions to try: the usual number, or a third of it in a long module."""
    return usual // 3 if code.count("\n") > LONG else usual


def _untried_remark(names: list[str]) -> str:
    return f"No input could be made for {', '.join(names[:8])}: --bench EXPR gives a workload to run."
