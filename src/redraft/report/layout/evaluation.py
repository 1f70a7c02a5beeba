"""Lays out an evaluation: its conclusions and figures and, on a page, every task's receipts."""

from collections.abc import Iterator

from redraft.core.calls import Usage
from redraft.core.record import Run
from redraft.report import formatting
from redraft.report.blocks import (
    Block,
    Bullets,
    Card,
    Cards,
    Group,
    Opinion,
    Paragraph,
    Receipt,
    StatusLine,
    StatusLines,
    Table,
    TableRow,
    Title,
)
from redraft.report.formatting import Tone
from redraft.report.layout.cost_chart import cost_chart
from redraft.report.layout.run import run_receipt
from redraft.report.safe import one_line
from redraft.runs.eval.judges import Baseline, JudgeFigures, JudgeReport
from redraft.runs.eval.outcomes import Outcomes, Scored
from redraft.runs.eval.report import ArmDifference, ArmFigures, EvalReport
from redraft.runs.eval.statistics import Interval
from redraft.text.plurals import plural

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
_CONCLUSION_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "alike": "plain", "unclear": "warn"}
_JUDGEMENT_TONES: dict[str, Tone] = {
    "right": "good",
    "wrong": "bad",
    "follows_position": "warn",
    "undecided": "plain",
}
_OUTPUTS = {"incumbent": "Output 1", "candidate": "Output 2", "neither": "Neither"}
_KEY = (
    "Fixed: the draft failed and the result passes. Broken: the reverse. A shared draft counts in each arm."
)


def evaluation_receipt(report: EvalReport | JudgeReport, outcomes: Outcomes | None = None) -> Receipt:
    """Lays out an evaluation of arms or of judges. With its `outcomes`, each task or pair is shown too."""
    if isinstance(report, JudgeReport):
        blocks = list(_of_judges(report, outcomes))
    else:
        blocks = list(_of_arms(report, outcomes))
    return Receipt(blocks, "eval", outcomes.tasks.name if outcomes else "", _title(report))


def _title(report: EvalReport | JudgeReport) -> str:
    if isinstance(report, JudgeReport):
        return f"{plural(len(report.judges), 'judge')} on {plural(report.pairs, 'labelled pair')}"
    return f"{plural(len(report.arms), 'arm')} on {plural(report.tasks, 'task')}"


def _of_arms(report: EvalReport, outcomes: Outcomes | None) -> Iterator[Block]:
    """Lays out how the arms fared. Only the lead arm and arms of matched cost are compared in words."""
    matches = {frozenset((arm.name, arm.matched_to)) for arm in report.arms}
    shown = [
        c for c in report.comparisons if c.arm == report.lead or frozenset((c.arm, c.against)) in matches
    ]
    table = Table(_ARM_COLUMNS, [_arm_row(arm) for arm in report.arms], numeric=True)
    if outcomes is None or not report.tasks:
        yield from _overview(_title(report), shown, table, report.notes)
        return
    yield from _overview(_title(report), shown, table, (_KEY, *report.notes))
    aside = "pass rate with its 95% interval; up and left is better"
    yield Group([cost_chart(report)], "Quality against cost", aside)
    names = [arm.name for arm in outcomes.arms]
    yield Cards("Task by task", [_task_card(row.id, names, scored) for row, scored in outcomes])


def _of_judges(report: JudgeReport, outcomes: Outcomes | None) -> Iterator[Block]:
    """Lays out how the judges fared, beside the baseline of always picking the shorter output."""
    rows = [_judge_row(judge, report.pairs) for judge in report.judges]
    rows.append(_judge_row(report.shorter, report.pairs))
    table = Table(_JUDGE_COLUMNS, rows, numeric=True)
    yield from _overview(_title(report), list(report.comparisons), table, report.notes)
    if outcomes is not None:
        names = [arm.name for arm in outcomes.arms]
        cards = [_pair_card(row.id, str(row.fields["label"]), names, scored) for row, scored in outcomes]
        yield Cards("Pair by pair", cards)


def _overview(
    title: str, differences: list[ArmDifference], table: Table, notes: tuple[str, ...]
) -> Iterator[Block]:
    yield Title(title)
    if differences:
        yield StatusLines([_conclusion(difference) for difference in differences], prominent=True)
    yield Group([table, Bullets(notes, muted=True)]) if notes else table


def _conclusion(difference: ArmDifference) -> StatusLine:
    """Splits the sentence on a difference into its claim and the figures in brackets after it."""
    tone = _CONCLUSION_TONES[difference.conclusion]
    claim, bracket, figures = difference.sentence.rpartition(" (")
    return StatusLine(tone, claim, f"({figures}") if bracket else StatusLine(tone, difference.sentence)


def _task_card(task_id: str, arms: list[str], scored: list[Scored]) -> Card:
    """Lays out one task, with whether each arm passed it and the receipt of that arm's run."""
    badges, runs = [], []
    for arm, (run, score) in zip(arms, scored, strict=True):
        tone: Tone = "good" if score["result"] else "bad"
        badges.append(StatusLine(tone, one_line(arm, 24)))
        fate = StatusLine(tone, _fate(draft_passed=score["draft"], result_passed=score["result"]))
        runs.append(Card(arm, one_line("; ".join(score["faults"]), 300), [run_receipt(run)], badges=[fate]))
    return Card(one_line(task_id, 40), _request_of(scored[0][0]), [Cards("", runs)], badges=badges)


def _fate(*, draft_passed: bool, result_passed: bool) -> str:
    if draft_passed:
        return "The draft and the result pass." if result_passed else "Broken: the draft passed."
    return "Fixed: the draft failed." if result_passed else "The draft and the result fail."


def _pair_card(pair_id: str, label: str, judges: list[str], scored: list[Scored]) -> Card:
    """Lays out one labelled pair, with each judge's vote in both orders."""
    pair = scored[0][0]
    texts = {"Input": pair.task.request}
    texts |= {f"Output {number}": version.text for number, version in enumerate(pair.versions, 1)}
    texts["Label"] = label
    blocks: list[Block] = [Group([Paragraph(text, "verbatim")], name) for name, text in texts.items()]
    badges = []
    for judge, (run, score) in zip(judges, scored, strict=True):
        badges.append(StatusLine(_JUDGEMENT_TONES[score["outcome"]], score["outcome"].replace("_", " ")))
        for number, vote in enumerate(run.versions[1].votes, 1):
            blocks.append(
                Opinion(f"{judge}, output {number} first", [f"{_OUTPUTS[vote.prefers]}. {vote.reason}"])
            )
    return Card(one_line(pair_id, 40), _request_of(pair), blocks, badges=badges)


def _request_of(run: Run) -> str:
    return one_line(run.task.request, 140)


def _arm_row(arm: ArmFigures) -> TableRow:
    cells = (
        _share(arm.passed, arm.tasks),
        _span(arm.interval),
        f"{arm.fixed:,}",
        f"{arm.broken:,}",
        f"{arm.tokens / arm.tasks:,.0f}" if arm.tasks else "-",
        "-" if arm.tokens_per_pass is None else f"{arm.tokens_per_pass:,.0f}",
        _cost(arm.usage),
        formatting.duration(arm.seconds),
    )
    return TableRow(arm.name, cells)


def _judge_row(judge: JudgeFigures | Baseline, pairs: int) -> TableRow:
    name, position, cost = "pick the shorter", "-", "-"
    if isinstance(judge, JudgeFigures):
        name, position, cost = judge.name, _share(judge.follows_position, pairs), _cost(judge.usage)
    right, wrong, undecided = (_share(part, pairs) for part in (judge.right, judge.wrong, judge.undecided))
    return TableRow(name, (right, _span(judge.interval), wrong, position, undecided, cost))


def _share(part: int, whole: int) -> str:
    return f"{part / whole:.0%} ({part:,})" if whole else "-"


def _span(interval: Interval) -> str:
    """Words an interval of shares, as in "40-65%"."""
    return f"{interval[0] * 100:.0f}-{interval[1]:.0%}"


def _cost(usage: Usage) -> str:
    return formatting.cost(usage).value
