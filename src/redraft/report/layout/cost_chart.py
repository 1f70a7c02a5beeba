"""Plots the pass rate of each arm of an evaluation against its cost."""

import math

from redraft.core.calls import Usage
from redraft.report import formatting
from redraft.report.charts import CostChart, Marker
from redraft.runs.eval.report import EvalReport

_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 620, 16, 276
_LINE, _LETTER = 16, 7.6


def cost_chart(report: EvalReport) -> CostChart:
    """Places each arm by its cost a task, or by its tokens if some arm's cost is unknown."""
    priced = all(arm.cost and not arm.usage.partial for arm in report.arms)
    costs = [((arm.cost or 0) if priced else arm.tokens) / report.tasks for arm in report.arms]
    step = _round_step(max(costs) * 1.15 / 5 or 1)
    count = math.ceil(max(costs) * 1.15 / step) or 1

    def label(cost: float) -> str:
        return formatting.cost(Usage(cost=cost)).value if priced else f"{cost:,g}"

    def across(cost: float) -> float:
        return round(_LEFT + cost / (step * count) * (_RIGHT - _LEFT), 1)

    markers: list[Marker] = []
    for arm, cost in sorted(zip(report.arms, costs, strict=True), key=lambda pair: -pair[1]):
        name = arm.name if len(arm.name) <= 28 else f"…{arm.name[-27:]}"
        x, y = across(cost), _height(arm.pass_rate or 0)
        spot = _free_spot(name, x, y, markers)
        markers.append(
            Marker(
                name, x, y, _height(arm.interval[0]), _height(arm.interval[1]), *spot, arm.name == report.lead
            )
        )
    return CostChart(
        "Cost a task" if priced else "Tokens a task",
        [(across(step * tick), label(step * tick)) for tick in range(count + 1)],
        [(_height(quarter / 4), f"{quarter * 25}%") for quarter in range(5)],
        markers,
    )


def _height(rate: float) -> float:
    """Returns the y coordinate of a pass rate."""
    return round(_BOTTOM - rate * (_BOTTOM - _TOP), 1)


def _round_step(least: float) -> float:
    """Returns the smallest step of 1, 2 or 5 times a power of ten that is at least this large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def _free_spot(name: str, x: float, y: float, placed: list[Marker]) -> tuple[float, float]:
    """Finds where a label can start: beside its dot, and clear of the labels and intervals placed so far."""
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
