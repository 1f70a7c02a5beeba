"""Plots the running time of each version against input size, on log axes."""

import math
from collections import defaultdict

from redraft.core.record import Run
from redraft.report import formatting
from redraft.report.charts import Dot, GrowthChart, Series
from redraft.report.layout.version_names import name_of

Curve = list[tuple[float, float]]

_MOST_PLOTS = 4
_MOST_TICKS = 6
_OTHER_STYLES = 3


class _Axis:
    """A logarithmic axis spans the whole powers of ten around some values."""

    def __init__(self, values: list[float]) -> None:
        self._low = math.floor(math.log10(min(values)))
        self._high = max(math.ceil(math.log10(max(values))), self._low + 1)

    def place(self, value: float) -> float:
        """Returns how far along the axis a value lies, as a percentage."""
        return round(100 * (math.log10(value) - self._low) / (self._high - self._low), 2)

    def ticks(self) -> list[float]:
        step = math.ceil((self._high - self._low) / _MOST_TICKS)
        return [10.0**power for power in range(self._low, self._high + 1, step)]


def growth_charts(run: Run) -> list[GrowthChart]:
    """Draws one plot for each function, so that a function is only ever set against itself."""
    by_function = _curves(run)
    # Where some were timed in the result and in the draft, the rest would only be clutter.
    paired = {name: curves for name, curves in by_function.items() if {0, run.best} <= curves.keys()}
    shown = sorted((paired or by_function).items(), key=lambda item: _likeness(item[1], run.best or 0))
    return [_chart(run, name, curves) for name, curves in shown[:_MOST_PLOTS]]


def _chart(run: Run, function: str, curves: dict[int, Curve]) -> GrowthChart:
    """Plots one function's curves, which are keyed by the index of their version."""
    across = _Axis([size for curve in curves.values() for size, _ in curve])
    up = _Axis([seconds for curve in curves.values() for _, seconds in curve])
    shared = set.intersection(*({size for size, _ in curve} for curve in curves.values()))
    lines = []
    for index, curve in sorted(curves.items()):
        dots = [
            Dot(across.place(n), round(100 - up.place(s), 2), f"{n:,.0f}: {formatting.short_time(s)}")
            for n, s in curve
        ]
        # The legend quotes each at the largest size that all of them reached.
        size, seconds = max([place for place in curve if place[0] in shared] or curve)
        detail = f"{formatting.short_time(seconds)} at n={size:,.0f}"
        lines.append(Series(_name(run, index), detail, _style(run, index), _rejected(run, index), dots))
    sizes = [(across.place(tick), _size(tick)) for tick in across.ticks()]
    times = [(round(100 - up.place(tick), 2), formatting.short_time(tick)) for tick in up.ticks()]
    return GrowthChart(function, lines, sizes, times)


def _curves(run: Run) -> dict[str, dict[int, Curve]]:
    """Gathers each function's curves, by the index of the version in which it was timed."""
    # Paired findings come first, since they are of one function even where it is not named.
    measured = []
    for index, version in enumerate(run.versions):
        if version.contrast:
            measured += [(version.rival or 0, version.contrast.before), (index, version.contrast.after)]
    measured += [(index, version.findings) for index, version in enumerate(run.versions)]
    found: dict[str, dict[int, Curve]] = defaultdict(dict)
    for index, findings in measured:
        for finding in (finding for finding in findings if finding.kind == "time"):
            # A finding that was saved without its function's name is filed under no name.
            for function, places in (finding.curves or {"": finding.curve}).items():
                curve = sorted(place for place in places if all(1e-30 < value < 1e30 for value in place))
                if curve:
                    found[function].setdefault(index, curve)
    return found


def _likeness(curves: dict[int, Curve], best: int) -> float:
    """Returns 1 for a function whose time did not change, and nearer 0 the more it did."""
    before, after = dict(curves.get(0, ())), dict(curves.get(best, ()))
    size = max(before.keys() & after.keys(), default=None)
    return 1.0 if size is None else min(before[size], after[size]) / max(before[size], after[size])


def _name(run: Run, index: int) -> str:
    name = name_of(run, index)
    if index == run.best:
        return f"{name} (result)"
    return f"{name} (rejected)" if _rejected(run, index) else name


def _style(run: Run, index: int) -> str:
    """Chooses the CSS class of a version's line."""
    if index == run.best:
        return "best"
    return f"other{index % _OTHER_STYLES}" if index else "first"


def _rejected(run: Run, index: int) -> bool:
    decision = run.versions[index].decision
    return decision is not None and not decision.kept


def _size(number: float) -> str:
    """Words an input size for an axis, as in "10k"."""
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if size <= number < size * 1000:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"
