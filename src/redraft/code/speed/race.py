"""Says whether times that were taken in turns show a difference that would be seen again."""

from dataclasses import dataclass
from statistics import median

Turns = list[list[float]]
"""It has for each version its time at each turn."""

CLEAR = 1.6
"""Neither load nor the luck of one process makes a gap this wide."""
_FEWEST_TURNS, _SHARE_WON = 8, 0.75


@dataclass(frozen=True)
class Race:
    seconds: Turns
    bytes: list[float]
    """This has each version's peak memory, if that was measured."""
    cap: float
    """A call was stopped after this long."""
    again: Turns | None = None
    """These times are from a second process, since the layout of memory can favour a version."""

    @property
    def times(self) -> list[float]:
        """Returns a typical time for each version.

        Their ratio is that of neighbouring turns, under one load.
        """
        old = median(self.seconds[0])
        return [old, old * self._ratio]

    @property
    def gap(self) -> float:
        """Says how many times slower the slower version is."""
        return max(self._ratio, 1 / self._ratio)

    @property
    def is_clear(self) -> bool:
        """Says whether both the best times and most turns differ widely. One lucky turn proves nothing."""
        best = [min(turns) for turns in self.seconds]
        return min(self.gap, *self._leads([[seconds] for seconds in best])) >= CLEAR

    def shows(self, factor: float) -> bool:
        """Says whether one version is surely faster by that factor: clearly, or steadily in two processes."""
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
        """Lists for each turn how many times faster the typically faster version was."""
        slow, fast = turns if self._ratio < 1 else turns[::-1]
        return [a / b for a, b in zip(slow, fast, strict=True)]
