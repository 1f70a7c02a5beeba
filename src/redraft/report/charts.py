"""The two kinds of chart, with every place already worked out."""

from dataclasses import dataclass
from itertools import pairwise

from redraft.report.blocks import Chart

Ticks = list[tuple[float, str]]
"""These are the places along an axis, each with its label."""


@dataclass(frozen=True)
class Dot:
    x: float
    y: float
    label: str


@dataclass(frozen=True)
class Series:
    name: str
    detail: str
    style: str
    rejected: bool
    dots: list[Dot]

    @property
    def segments(self) -> list[tuple[Dot, Dot]]:
        return list(pairwise(self.dots))


@dataclass(frozen=True)
class GrowthChart(Chart):
    """This plots running time against input size. Places are percentages, so that labels keep their size."""

    function: str
    lines: list[Series]
    sizes: Ticks
    times: Ticks


@dataclass(frozen=True)
class Marker:
    """A marker is a labelled dot, with an interval that runs from `low` to `high`."""

    name: str
    x: float
    y: float
    low: float
    high: float
    label_x: float
    label_y: float
    lead: bool


@dataclass(frozen=True)
class CostChart(Chart):
    """This plots pass rates against cost, in a box that is 640 wide and 320 high."""

    axis: str
    x_ticks: Ticks
    y_ticks: Ticks
    markers: list[Marker]
