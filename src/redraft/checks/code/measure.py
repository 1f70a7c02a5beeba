"""The measured tier: which functions are run, alone or against their earlier selves."""

from redraft.checks.code.behaviour import crashes
from redraft.checks.code.behaviour.differences import Differences, Side
from redraft.checks.code.inputs.plans import Plan, Planner, workload_plan
from redraft.checks.code.inputs.seeds import from_examples, from_tests
from redraft.checks.code.inputs.sessions import session_plan
from redraft.checks.code.lint import void_lint
from redraft.checks.code.runner import Runner
from redraft.checks.code.timing.speed import MEASURES, Entrant, Measure, Speed
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Report
from redraft.core.task import Task
from redraft.languages.python.outline import Function, outline
from redraft.request.intent import intent_of

MOST_RUN = 12
MOST_TIMED = 4


class Measurements:
    def __init__(self, task: Task, runner: Runner) -> None:
        self._task, self._runner, self._intent = task, runner, intent_of(task).code
        self._preferred = (task.function,) if task.function else self._intent.functions
        known = from_examples(self._intent.examples)
        known += [seed for test in task.tests for seed in from_tests(test.text)]
        self._planner = Planner(runner, self._intent.inputs, known)
        self._speed = Speed(runner, self._intent.goals, task.bench)
        self._behaviour = "behaviour" in task.recipe.measure
        self._timed = "speed" in task.recipe.measure or bool(task.bench)

    def main(self, code: str) -> Function | None:
        """The function that an example speaks of when it names none."""
        module = outline(code)
        entries = module.entries(self._preferred)
        named = any(function.name in self._preferred for function in entries)
        return entries[0 if named else -1] if entries else None

    def skipped(self, reason: str) -> list[Finding]:
        measures = (Measure(crashes.CHECK),) * self._behaviour + MEASURES * self._timed
        return [measure.unknown(reason) for measure in measures]

    async def _plan(self, code: str, function: Function, inputs: tuple[str, ...]) -> Plan:
        return await self._planner.plan(code, function, inputs, main=function == self.main(code))

    async def check(self, code: str, inputs: tuple[str, ...], *, timed: bool) -> Report:
        if not (self._behaviour or self._timed):
            return Report()
        found: list[crashes.Attempt] = []
        usable, untried, remarks, tried = [], [], [], 0
        module, only = outline(code), self._task.function
        for function in module.named(only) if only else module.entries(self._preferred)[:MOST_RUN]:
            plan = await self._plan(code, function, inputs)
            attempts = await crashes.attempt(self._runner, code, function.callee, plan)
            if crashes.could_call(plan, attempts):
                found += crashes.crashes(plan, attempts)
                tried += crashes.count_tried(attempts)
                usable.append((function, plan))
            elif blocked := next((item for item in attempts if item.blocked), None):
                remarks.append(f"{function.name} needs what the sandbox withholds: {blocked}.")
            else:
                untried.append(function.name)
        workloads = await crashes.attempt(self._runner, code, "", workload_plan(self._task.bench))
        found += [item for item in workloads if item.crashed]
        findings = [crashes.crash_finding(found, tried + len(workloads))] * self._behaviour
        if self._timed and timed:
            findings += await self._speed.alone(code, usable[:MOST_TIMED])
        elif self._timed:
            findings += [measure.unknown("not measured while an example fails") for measure in MEASURES]
        remarks += [_untried(untried)] * bool(untried and not workloads)
        return Report(tuple(findings), None, tuple(remarks), bool(untried) and not inputs)

    async def contrast(self, incumbent: str, candidate: str, inputs: tuple[str, ...]) -> Contrast:
        if not (self._behaviour or self._timed):
            return Contrast()
        differences = Differences(self._runner, self._intent.goals)
        changed = self._changed(incumbent, candidate)
        if self._behaviour and not self._intent.goals.concurrency and (awaited := _awaiting(changed)):
            told = "{} {} in the earlier version and {} in the new one".format(*awaited)
            return Contrast(difference=told, blind_difference=awaited)
        planned, untried = await self._functions(differences, (incumbent, candidate), changed, inputs)
        untried += await self._classes(differences, incumbent, candidate)
        if self._task.bench:
            await differences.add(workload_plan(self._task.bench), Side(incumbent, ""), Side(candidate, ""))
        pairs = [differences.findings()] * self._behaviour
        if self._timed:
            # After a new crash the verdict is settled, and time would only be wasted.
            racing = [] if differences.broken and self._behaviour else planned[:MOST_TIMED]
            pairs += await self._speed.paired((incumbent, candidate), racing)
        ran = [callee.partition("(")[0] for callee in differences.exercised]
        pairs += await void_lint(self._task, incumbent, candidate, ran)
        remarks = [*differences.remarks, *[_untried(untried)] * bool(untried and not self._task.bench)]
        return Contrast(
            before=tuple(pair[0] for pair in pairs),
            after=tuple(pair[1] for pair in pairs),
            difference=differences.difference if self._behaviour else None,
            blind_difference=differences.blind_difference if self._behaviour else None,
            agreed=differences.agreed,
            remarks=tuple(remarks),
        )

    async def _functions(
        self,
        differences: Differences,
        codes: tuple[str, str],
        changed: list[tuple[Function, Function]],
        inputs: tuple[str, ...],
    ) -> tuple[list[tuple[Entrant, Entrant, Plan]], list[str]]:
        """Sets the changed functions side by side. Returns those worth timing, and those not run."""
        (incumbent, candidate), planned, untried = codes, [], []
        for old, new in changed[:MOST_RUN]:
            plan = await self._plan(incumbent, old, inputs)
            if not crashes.could_call(plan, await crashes.attempt(self._runner, incumbent, old.callee, plan)):
                plan = await self._plan(candidate, new, inputs)
            sides = Side(incumbent, old.callee), Side(candidate, new.callee)
            outcomes = await differences.add(plan.with_constants_of(new).widened(old, new), *sides)
            if new.callee not in differences.exercised and (+outcomes).keys() <= {"agrees", "aside"}:
                untried.append(new.name)
            # Two functions that mostly disagree do different jobs, and their times say nothing.
            elif outcomes["differs"] <= outcomes["agrees"]:
                planned.append((Entrant(incumbent, old), Entrant(candidate, new), plan))
        untried += [new.name for _, new in changed[MOST_RUN:]]
        return planned, untried

    async def _classes(self, differences: Differences, incumbent: str, candidate: str) -> list[str]:
        """Sets the changed classes side by side, and returns those that could not be run."""
        before, untried = outline(incumbent), []
        called = {function.callee.partition("(")[0] for function in before.functions.values()}
        names = [
            n for n in outline(candidate).changed_classes(before) if n not in called and before.methods(n)
        ]
        # Beside a function, the classes of a model's draft are helpers, and its own to rework.
        if not self._task.draft and before.entries():
            return []
        for name in names[:MOST_RUN]:
            plan = session_plan(before, name, self._intent.inputs)
            outcomes = await differences.add(plan, Side(incumbent, name), Side(candidate, name))
            untried += [name] * (not outcomes.total())
        return untried + names[MOST_RUN:]

    def _changed(self, incumbent: str, candidate: str) -> list[tuple[Function, Function]]:
        """The functions to set side by side. The helpers of a model's draft are its own to rework."""
        before, after = outline(incumbent), outline(candidate)
        old = before.entries(self._preferred)
        if self._task.draft and not self._task.function:
            old += before.others(self._preferred)
        pairs = [(f, after.functions[f.name]) for f in old if f.name in after.functions]
        gone = [f for f in before.entries(self._preferred) if f.name not in after.functions]
        added = [f for f in after.entries(self._preferred) if f.name not in before.functions]
        if len(gone) == 1:
            pairs += [(gone[0], f) for f in added if f.required == gone[0].required][-1:]
        return [(a, b) for a, b in pairs if a.closure != b.closure]


def _awaiting(changed: list[tuple[Function, Function]]) -> tuple[str, str, str] | None:
    """The harness awaits whatever needs it, which would hide a change that breaks every caller."""
    for old, new in changed:
        before, after = ("is async" if f.awaited else "is not async" for f in (old, new))
        if before != after:
            return new.name, before, after
    return None


def _untried(names: list[str]) -> str:
    return f"No input could be made for {', '.join(names[:8])}: --bench EXPR gives a workload to run."
