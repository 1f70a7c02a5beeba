"""An evaluation as one page: the findings, quality against cost, and every run's receipt."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from markupsafe import Markup

from redraft.core.calls import Usage
from redraft.report import formatting, html
from redraft.report.evaluation import sheet
from redraft.report.html.rendering import render, whole_page
from redraft.runs.eval.judges import JudgeReport
from redraft.runs.eval.outcomes import Outcomes
from redraft.runs.eval.report import EvalReport

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 620, 16, 276
_LINE, _LETTER = 16, 7.6
_JUDGED = {"right": "good", "wrong": "bad", "follows_position": "warn", "undecided": "plain"}


@dataclass(frozen=True)
class Point:
    name: str
    x: float
    y: float
    low: float
    high: float
    label_x: float
    label_y: float
    lead: bool


@dataclass(frozen=True)
class Plot:
    axis: str
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]
    points: list[Point]


def evaluation_page(report: EvalReport | JudgeReport, outcomes: Outcomes) -> str:
    arms = isinstance(report, EvalReport)
    body = render(
        "evaluation",
        sheet=sheet(report),
        source=outcomes.tasks.name,
        plot=_plot(report) if isinstance(report, EvalReport) and report.tasks else None,
        tasks=_receipts(outcomes) if arms else (),
        pairs=() if arms else outcomes,
        names=[arm.name for arm in outcomes.arms],
        judged=_JUDGED,
    )
    return whole_page(sheet(report).title, body, "evaluation")


def _receipts(outcomes: Outcomes) -> Iterator[tuple[str, str, list[tuple[dict[str, object], Markup]]]]:
    for row, scored in outcomes:
        yield (
            row.id,
            scored[0][0].task.request,
            [(score, Markup(html.fragment(run))) for run, score in scored],
        )


def _plot(report: EvalReport) -> Plot:
    priced = all(arm.cost and not arm.usage.partial for arm in report.arms)
    costs = [((arm.cost or 0) if priced else arm.tokens) / report.tasks for arm in report.arms]
    step = _round_step(max(costs) * 1.15 / 5 or 1)
    count = math.ceil(max(costs) * 1.15 / step) or 1
    label: Callable[[float], str] = (
        (lambda x: formatting.cost(Usage(cost=x)).value) if priced else "{:,g}".format
    )

    def across(cost: float) -> float:
        return round(_LEFT + cost / (step * count) * (_RIGHT - _LEFT), 1)

    points: list[Point] = []
    for arm, cost in sorted(zip(report.arms, costs, strict=True), key=lambda pair: -pair[1]):
        name = arm.name if len(arm.name) <= 28 else f"…{arm.name[-27:]}"
        x, y = across(cost), _up(arm.pass_rate or 0)
        spot = _free_spot(name, x, y, points)
        points.append(
            Point(name, x, y, _up(arm.interval[0]), _up(arm.interval[1]), *spot, arm.name == report.lead)
        )
    return Plot(
        "Cost a task" if priced else "Tokens a task",
        [(across(step * tick), label(step * tick)) for tick in range(count + 1)],
        [(_up(quarter / 4), f"{quarter * 25}%") for quarter in range(5)],
        points,
    )


def _up(rate: float) -> float:
    return round(_BOTTOM - rate * (_BOTTOM - _TOP), 1)


def _round_step(least: float) -> float:
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def _free_spot(name: str, x: float, y: float, placed: list[Point]) -> tuple[float, float]:
    """Where a label starts: beside its point, and clear of the labels and intervals placed so far."""
    width = len(name) * _LETTER

    def clear(left: float, middle: float) -> bool:
        return (
            _LEFT <= left <= _RIGHT + 16 - width
            and _TOP - 4 <= middle <= _BOTTOM
            and not any(
                (abs(middle - p.label_y) < _LINE and -width < left - p.label_x < len(p.name) * _LETTER)
                or (left - 4 < p.x < left + width + 4 and p.high - 8 < middle < p.low + 8)
                for p in placed
            )
        )

    shifts = sorted(range(-8, 9), key=abs)
    spots = [(round(left, 1), y + shift * _LINE) for shift in shifts for left in (x + 10, x - 10 - width)]
    return next((spot for spot in spots if clear(*spot)), spots[0])
