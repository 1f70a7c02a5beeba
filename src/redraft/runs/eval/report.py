"""What an evaluation found: each arm's figures, and the paired comparisons between arms."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from redraft.core.calls import Usage, total
from redraft.core.frozen import Frozen
from redraft.core.record import FORMAT, Run
from redraft.runs.batch.scheduler import tokens_spent
from redraft.runs.eval import statistics
from redraft.runs.eval.arms import Arm, lead
from redraft.runs.eval.outcomes import Outcomes
from redraft.runs.eval.statistics import Interval

_SIGNIFICANT = 0.05
# Arms are called alike only when the interval rules out a larger difference than this.
_ALIKE = 0.05


Conclusion = Literal["better", "worse", "alike", "unclear"]


class ArmFigures(Frozen):
    name: str
    strategy: str
    matched_to: str | None
    tasks: int
    passed: int
    pass_rate: float | None
    interval: Interval
    drafts_passed: int
    fixed: int
    broken: int
    errors: int
    tokens: int
    """These were read and written.

    They are estimated where a call reported none, as `usage.partial` shows.
    """
    tokens_per_pass: float | None
    cost: float | None
    seconds: float
    usage: Usage


class ArmDifference(Frozen):
    arm: str
    against: str
    wins: int
    """This counts the tasks that only `arm` passed."""
    losses: int
    difference: float | None
    interval: Interval
    p_value: float
    conclusion: Conclusion
    sentence: str


class TaskOutcome(Frozen):
    id: str
    drafts: dict[str, bool]
    results: dict[str, bool]
    tokens: dict[str, int]


class EvalReport(Frozen):
    format: int = FORMAT
    tasks: int
    lead: str
    """This is the arm that the table and the page set the others against."""
    arms: tuple[ArmFigures, ...]
    comparisons: tuple[ArmDifference, ...]
    notes: tuple[str, ...]
    outcomes: tuple[TaskOutcome, ...]


@dataclass
class Bill:
    """This is what an arm's runs took."""

    usage: Usage = field(default_factory=lambda: total(()))
    tokens: int = 0
    seconds: float = 0.0
    errors: int = 0

    def add(self, run: Run) -> None:
        # A run with no call costs $0, which beside unknown costs would pass for a partial total.
        if run.calls:
            self.usage = total((self.usage, run.usage)) if self.usage.calls else run.usage
        self.tokens += tokens_spent(run)
        self.seconds += run.seconds
        self.errors += run.error is not None


def report(outcomes: Outcomes) -> EvalReport:
    """Works out each arm's figures, and the paired comparison of every two arms."""
    names = [arm.name for arm in outcomes.arms]
    bills, tasks, seen = {name: Bill() for name in names}, [], 0
    for row, scored in outcomes:
        by_arm = dict(zip(names, scored, strict=True))
        for name, (run, _) in by_arm.items():
            bills[name].add(run)
        seen += not scored[0][1]["hidden"]
        tasks.append(
            TaskOutcome(
                id=row.id,
                drafts={name: score["draft"] for name, (_, score) in by_arm.items()},
                results={name: score["result"] for name, (_, score) in by_arm.items()},
                tokens={name: tokens_spent(run) for name, (run, _) in by_arm.items()},
            )
        )
    first = lead(outcomes.arms).name
    pairs = combinations(sorted(names, key=lambda name: name != first), 2)
    return EvalReport(
        tasks=len(tasks),
        lead=first,
        arms=tuple(_figures(arm, tasks, bills[arm.name]) for arm in outcomes.arms),
        comparisons=tuple(
            compare_arms(one, other, [(task.results[one], task.results[other]) for task in tasks])
            for one, other in pairs
        ),
        notes=(*left_out(outcomes, len(tasks), "tasks"), *_notes(outcomes, seen, bills)),
        outcomes=tuple(tasks),
    )


def compare_arms(
    arm: str, against: str, pairs: list[tuple[bool, bool]], noun: str = "tasks"
) -> ArmDifference:
    """Compares two arms on the same tasks, from whether each passed each task, and words the conclusion."""
    wins, losses, count = pairs.count((True, False)), pairs.count((False, True)), len(pairs)
    low, high = statistics.paired_interval(wins, losses, count)
    p_value = statistics.paired_p(wins, losses)
    score = f"{sum(one for one, _ in pairs):,} against {sum(other for _, other in pairs):,} of {count:,}"
    chance = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.2g}"
    span = f"95% interval {low * 100:+.0f} to {high * 100:+.0f} points"
    if p_value >= _SIGNIFICANT and not low <= 0 <= high:
        # The exact test is the stricter of the two when few tasks differ, and it has the last word.
        span = f"only {wins + losses:,} differ"
    detail = f"({score}; {span}, {chance})."
    conclusion: Conclusion
    if p_value < _SIGNIFICANT:
        conclusion = "better" if wins > losses else "worse"
        points = abs(wins - losses) / count * 100
        places = 1 if points < 1 else 0
        sentence = f"{arm} does {conclusion} than {against}, by {points:.{places}f} points {detail}"
    elif max(-low, high) <= _ALIKE:
        conclusion, sentence = "alike", f"{arm} and {against} do about equally well {detail}"
    else:
        conclusion, sentence = "unclear", f"There are too few {noun} to tell {arm} from {against} {detail}"
    return ArmDifference(
        arm=arm,
        against=against,
        wins=wins,
        losses=losses,
        difference=(wins - losses) / count if count else None,
        interval=(low, high),
        p_value=p_value,
        conclusion=conclusion,
        sentence=sentence,
    )


def left_out(outcomes: Outcomes, counted: int, noun: str) -> list[str]:
    """Returns a note on how many tasks are unfinished, if any are."""
    listed = len(outcomes.tasks)
    if counted >= listed:
        return []
    return [f"{listed - counted:,} of {listed:,} {noun} are unfinished, and are left out."]


def _figures(arm: Arm, tasks: list[TaskOutcome], bill: Bill) -> ArmFigures:
    """Works out one arm's pass rate, the drafts that it fixed and broke, and what it spent."""
    changes = [(task.drafts[arm.name], task.results[arm.name]) for task in tasks]
    passed = sum(result for _, result in changes)
    return ArmFigures(
        name=arm.name,
        strategy=arm.strategy,
        matched_to=arm.match,
        tasks=len(tasks),
        passed=passed,
        pass_rate=passed / len(tasks) if tasks else None,
        interval=statistics.wilson(passed, len(tasks)),
        drafts_passed=sum(draft for draft, _ in changes),
        fixed=changes.count((False, True)),
        broken=changes.count((True, False)),
        errors=bill.errors,
        tokens=bill.tokens,
        tokens_per_pass=bill.tokens / passed if passed else None,
        cost=bill.usage.cost,
        seconds=bill.seconds,
        usage=bill.usage,
    )


def _notes(outcomes: Outcomes, seen: int, bills: dict[str, Bill]) -> list[str]:
    """Returns the notes on how an eval was scored. `seen` counts the tasks with no hidden checks."""
    notes = []
    for arm in outcomes.arms:
        if arm.match:
            sooner = ", or a draft passes" if outcomes.setups[arm.name].settings.stop_on_pass else ""
            notes.append(
                f"On each task, {arm.name} draws until it has spent the tokens of {arm.match}{sooner}."
            )
    if seen:
        notes.append(
            f"Tasks with no hidden_tests or hidden_require: {seen:,}. They are scored by the checks that "
            "the loop saw, which favours the arms that use them. With no check, any usable text passes."
        )
    for name, bill in bills.items():
        if bill.errors:
            notes.append(
                f"Runs of {name} that ended in an error are scored on their best version: {bill.errors:,}."
            )
    if any(bill.usage.partial for bill in bills.values()):
        notes.append(
            "Some calls reported no usage: their tokens are estimated, and their cost is not counted."
        )
    return notes
