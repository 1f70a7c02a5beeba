"""Times taken in turns, and whether they show a difference that would be seen again."""

from dataclasses import dataclass
from statistics import median

Turns = list[list[float]]
"""For each version, its time at each turn."""

CLEAR = 1.6
"""Neither load nor the luck of one process makes a gap this wide."""
_FEWEST_TURNS, _SHARE_WON = 8, 0.75


@dataclass(frozen=True)
class Race:
    seconds: Turns
    bytes: list[float]
    """Each version's peak memory, if that was measured."""
    cap: float
    """A call was stopped after this long."""
    again: Turns | None = None
    """From a second process, since where code and data happen to lie in memory can favour a version."""

    @property
    def times(self) -> list[float]:
        """A typical time for each of two. Their ratio is that of neighbouring turns, which share one load."""
        old = median(self.seconds[0])
        return [old, old * self._ratio]

    @property
    def gap(self) -> float:
        """How many times slower the slower one is."""
        return max(self._ratio, 1 / self._ratio)

    @property
    def is_clear(self) -> bool:
        """The best times must differ, and so must most turns: one lucky turn proves nothing."""
        best = [min(turns) for turns in self.seconds]
        return min(self.gap, *self._leads([[seconds] for seconds in best])) >= CLEAR

    def shows(self, factor: float) -> bool:
        if self.gap < factor or self.is_clear or not self.again:
            return self.gap >= factor and self.is_clear
        leads = self._leads(self.seconds) + self._leads(self.again)
        steady = len(leads) >= _FEWEST_TURNS and sum(lead > 1 for lead in leads) >= _SHARE_WON * len(leads)
        return steady and median(self._leads(self.again)) >= factor

    @property
    def _ratio(self) -> float:
        old, new = self.seconds
        return median(b / a for a, b in zip(old, new, strict=True))

    def _leads(self, turns: Turns) -> list[float]:
        """At each turn, how far ahead the typically faster version was."""
        slow, fast = turns if self._ratio < 1 else turns[::-1]
        return [a / b for a, b in zip(slow, fast, strict=True)]
