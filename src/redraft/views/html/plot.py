"""Running time against input size, on log axes. Places are percentages, so labels keep their size."""

import math
from dataclasses import dataclass
from itertools import pairwise

from redraft.core.record import Run, Version
from redraft.views import formatting, summaries

Place = tuple[float, float]

_MOST_TICKS = 6
_OTHER_STYLES = 3


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Line:
    name: str
    detail: str
    style: str
    rejected: bool
    dots: list[Dot]

    @property
    def segments(self) -> list[tuple[Dot, Dot]]:
        return list(pairwise(self.dots))


@dataclass(frozen=True)
class Plot:
    lines: list[Line]
    sizes: list[tuple[float, str]]
    times: list[tuple[float, str]]


class _Axis:
    """Whole powers of ten around the values."""

    def __init__(self, values: list[float]) -> None:
        self._low = math.floor(math.log10(min(values)))
        self._high = max(math.ceil(math.log10(max(values))), self._low + 1)

    def place(self, value: float) -> float:
        return round(100 * (math.log10(value) - self._low) / (self._high - self._low), 2)

    def ticks(self) -> list[float]:
        step = math.ceil((self._high - self._low) / _MOST_TICKS)
        return [10.0**power for power in range(self._low, self._high + 1, step)]


def plot(run: Run) -> Plot | None:
    measured = {i: found for i, version in enumerate(run.versions) if (found := _curve(version))}
    if not measured:
        return None
    across = _Axis([size for _, curve in measured.values() for size, _ in curve])
    up = _Axis([seconds for _, curve in measured.values() for _, seconds in curve])
    lines = [
        Line(
            summaries.name(run, index)
            + (" (result)" if index == run.best else " (rejected)" * _rejected(run, index)),
            detail,
            "best" if index == run.best else f"other{index % _OTHER_STYLES}" if index else "first",
            _rejected(run, index),
            [
                Dot(across.place(n), round(100 - up.place(s), 2), f"{n:,.0f}: {formatting.short_time(s)}")
                for n, s in curve
            ],
        )
        for index, (detail, curve) in measured.items()
    ]
    sizes = [(across.place(tick), _size(tick)) for tick in across.ticks()]
    return Plot(
        lines, sizes, [(round(100 - up.place(tick), 2), formatting.short_time(tick)) for tick in up.ticks()]
    )


def _rejected(run: Run, index: int) -> bool:
    decision = run.versions[index].decision
    return decision is not None and not decision.kept


def _curve(version: Version) -> tuple[str, list[Place]] | None:
    for finding in (*version.findings, *(version.contrast.after if version.contrast else ())):
        curve = sorted(place for place in finding.curve if all(1e-30 < value < 1e30 for value in place))
        if finding.kind == "time" and curve:
            return finding.detail, curve
    return None


def _size(number: float) -> str:
    for size, suffix in ((1e6, "M"), (1e3, "k")):
        if size <= number < size * 1000:
            return f"{number / size:g}{suffix}"
    return f"{number:g}"
