"""Names the growth of a curve of measurements."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import linear_regression

Curve = Sequence[tuple[float, float]]

CLASSES = (
    "constant",
    "logarithmic",
    "square root",
    "linear",
    "n log n",
    "n^1.5",
    "quadratic",
    "cubic",
    "quartic",
    "exponential",
)
# The steepest slope of each class, on logarithmic axes. Counted steps are exact and allow fine
# distinctions; seconds and bytes allow only whole powers.
_BY_STEPS = {"logarithmic": 0.33, "square root": 0.72, "linear": 1.06, "n log n": 1.33, "n^1.5": 1.68}
_BY_POWER = {"constant": 0.45, "linear": 1.5, "quadratic": 2.5, "cubic": 3.55, "quartic": 4.5}
_HIDDEN_WORK = 0.52
_SHORTEST_TELLING = 2e-6
_SHORTEST_LOOP = 200e-6
_SMALLEST_TELLING = 1024


@dataclass(frozen=True)
class GrowthCurves:
    """Holds the time, steps and memory of one function over growing inputs of one family."""

    seconds: Curve = ()
    steps: Curve = ()
    bytes: Curve = ()
    family: int = 0

    @property
    def time_class(self) -> str | None:
        """Names the growth of its time, or gives None if there are too few points."""
        if len(self.seconds) < 4:
            return None
        timed = slope(self.seconds) if self.seconds[-1][1] > _SHORTEST_TELLING else 0
        if len(self.steps) < 4:
            return _named(timed, _BY_POWER)
        counted = _step_class(self.steps)
        # Work inside built-ins, such as `x in a_list`, runs no lines and shows only in the time.
        long_enough = rank(counted) < rank("linear") or self.seconds[-1][1] > _SHORTEST_LOOP
        hidden = long_enough and timed - slope(self.steps) > _HIDDEN_WORK
        return max(counted, _named(timed, _BY_POWER), key=CLASSES.index) if hidden else counted

    @property
    def explodes(self) -> bool:
        """Says whether its answer is itself of exponential size, as all the subsets are."""
        return self.time_class == "exponential" and rank(self.memory_class) >= rank("cubic")

    @property
    def memory_class(self) -> str | None:
        if len(self.bytes) < 4:
            return None
        if self.bytes[-1][1] < _SMALLEST_TELLING:
            return "constant"
        return _named(slope([(size, max(peak, 64)) for size, peak in self.bytes], span=8), _BY_POWER)


def rank(name: str | None) -> int:
    """Returns the place of a class of growth in `CLASSES`, from the slowest growing, and -1 for none."""
    return CLASSES.index(name) if name else -1


def slope(curve: Curve, span: float = 4) -> float:
    """Returns the power of n that fits the end of the curve, where fixed costs matter least."""
    largest = curve[-1][0]
    tail = [point for point in curve if point[0] * span * 1.05 >= largest]
    # A curve that ends this early is steep, and only its very end shows how steep.
    tail = list(curve[-2:]) if largest <= 48 or len(tail) < 2 else tail
    return linear_regression(
        *zip(*((math.log(x), math.log(max(y, 1e-12))) for x, y in tail), strict=True)
    ).slope


def _step_class(steps: Curve) -> str:
    """Names the growth of a curve of counted steps."""
    counts = [count for _, count in steps]
    early, late = sum(counts[:3]) / 3, sum(counts[-3:]) / 3
    if late < 1.4 * early or late - early < 3:
        return "constant"
    power = slope(steps, span=8 if steps[-1][0] > 256 else 4)
    if power < _BY_STEPS["square root"]:
        # So few steps vary with the luck of the input, which a longer stretch evens out.
        power = slope(steps, span=128)
    return _named(power, _BY_STEPS if power <= _BY_STEPS["n^1.5"] else _BY_POWER)


def _named(power: float, steepest: dict[str, float]) -> str:
    """Names the first class whose steepest slope is at least that power."""
    return next((name for name, limit in steepest.items() if power <= limit), "exponential")


def duration(seconds: float) -> str:
    return _scaled(seconds, ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")))


def amount(size: float) -> str:
    return _scaled(size, ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")))


def _scaled(value: float, units: tuple[tuple[float, str], ...]) -> str:
    """Shows a value in the largest of the units that it reaches."""
    scale, unit = next(((scale, unit) for scale, unit in units if value >= scale), units[-1])
    number = value / scale
    return f"{number:.1f} {unit}" if number < 10 and unit != "B" else f"{number:.0f} {unit}"
