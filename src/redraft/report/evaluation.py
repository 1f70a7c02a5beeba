"""An evaluation's figures in words, the same in the terminal and on the page."""

from dataclasses import dataclass

from redraft.core.calls import Usage
from redraft.report import formatting
from redraft.report.formatting import Tone, count
from redraft.runs.eval.judges import Baseline, JudgeFigures, JudgeReport
from redraft.runs.eval.report import ArmFigures, Difference, EvalReport
from redraft.runs.eval.statistics import Interval

_ARM_COLUMNS = (
    "Arm",
    "Passed",
    "95% interval",
    "Fixed",
    "Broken",
    "Tokens a task",
    "Tokens a pass",
    "Cost",
    "Time",
)
_JUDGE_COLUMNS = (
    "Judge",
    "Right in both orders",
    "95% interval",
    "Wrong in both",
    "Follows position",
    "Undecided",
    "Cost",
)


@dataclass(frozen=True)
class Sheet:
    title: str
    columns: tuple[str, ...]
    rows: list[tuple[str, ...]]
    findings: list[tuple[Tone, str]]
    notes: tuple[str, ...]


def sheet(report: EvalReport | JudgeReport) -> Sheet:
    if isinstance(report, JudgeReport):
        rows = [_judge_row(judge, report.pairs) for judge in report.judges]
        rows.append(_judge_row(report.shorter, report.pairs))
        title = f"{count(len(report.judges), 'judge')} on {count(report.pairs, 'labelled pair')}"
        return Sheet(title, _JUDGE_COLUMNS, rows, list(map(_finding, report.comparisons)), report.notes)
    matches = {frozenset((arm.name, arm.matched_to)) for arm in report.arms}
    shown = [
        c for c in report.comparisons if c.arm == report.lead or frozenset((c.arm, c.against)) in matches
    ]
    title = f"{count(len(report.arms), 'arm')} on {count(report.tasks, 'task')}"
    return Sheet(
        title, _ARM_COLUMNS, list(map(_arm_row, report.arms)), list(map(_finding, shown)), report.notes
    )


def _finding(difference: Difference) -> tuple[Tone, str]:
    tones: dict[str, Tone] = {"better": "good", "worse": "bad", "alike": "plain", "unclear": "warn"}
    return tones[difference.conclusion], difference.sentence


def _arm_row(arm: ArmFigures) -> tuple[str, ...]:
    return (
        arm.name,
        _share(arm.passed, arm.tasks),
        _span(arm.interval),
        f"{arm.fixed:,}",
        f"{arm.broken:,}",
        f"{arm.tokens / arm.tasks:,.0f}" if arm.tasks else "-",
        "-" if arm.tokens_per_pass is None else f"{arm.tokens_per_pass:,.0f}",
        _cost(arm.usage),
        formatting.duration(arm.seconds),
    )


def _judge_row(judge: JudgeFigures | Baseline, pairs: int) -> tuple[str, ...]:
    name, position, cost = "pick the shorter", "-", "-"
    if isinstance(judge, JudgeFigures):
        name, position, cost = judge.name, _share(judge.follows_position, pairs), _cost(judge.usage)
    right, wrong, undecided = (_share(part, pairs) for part in (judge.right, judge.wrong, judge.undecided))
    return name, right, _span(judge.interval), wrong, position, undecided, cost


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part:,})" if whole else "-"


def _span(interval: Interval) -> str:
    return f"{interval[0] * 100:.0f}-{interval[1]:.0%}"


def _cost(usage: Usage) -> str:
    return formatting.cost(usage).value
