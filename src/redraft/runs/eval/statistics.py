"""Intervals and tests for pass rates that hold for few tasks, and for rates near 0 or 1."""

import math
from collections.abc import Callable

Interval = tuple[float, float]

_Z = 1.959963984540054


def wilson(passes: int, tasks: int) -> Interval:
    """Returns Wilson's 95% score interval for a rate."""
    if not tasks:
        return 0.0, 1.0
    centre = (passes + _Z**2 / 2) / (tasks + _Z**2)
    reach = _Z * math.sqrt(passes * (tasks - passes) / tasks + _Z**2 / 4) / (tasks + _Z**2)
    return (centre - reach if passes else 0.0), (centre + reach if passes < tasks else 1.0)


def paired_p(wins: int, losses: int) -> float:
    """Returns McNemar's exact two-sided p: the chance of so uneven a split if the arms were alike."""
    differing, ways, tail = wins + losses, 1, 0
    for count in range(min(wins, losses) + 1):
        tail += ways
        ways = ways * (differing - count) // (count + 1)
    return min(1.0, 2 * tail / (1 << differing))


def paired_interval(wins: int, losses: int, tasks: int) -> Interval:
    """Returns Tango's 95% score interval for the difference between two rates on the same tasks."""
    if not tasks:
        return -1.0, 1.0

    def plausible(difference: float) -> bool:
        # The likeliest chance of a loss, given this difference, solves a quadratic.
        linear = -wins - losses + (2 * tasks - wins + losses) * difference
        constant = -losses * difference * (1 - difference)
        loss = (math.sqrt(max(linear**2 - 8 * tasks * constant, 0)) - linear) / (4 * tasks)
        variance = tasks * (2 * loss + difference * (1 - difference))
        return (wins - losses - tasks * difference) ** 2 <= _Z**2 * variance

    seen = (wins - losses) / tasks
    return _edge(plausible, seen, -1.0), _edge(plausible, seen, 1.0)


def _edge(holds: Callable[[float], bool], inside: float, outside: float) -> float:
    """Finds by bisection the last value for which `holds` is true, between one inside and one outside."""
    for _ in range(40):
        middle = (inside + outside) / 2
        inside, outside = (middle, outside) if holds(middle) else (inside, middle)
    return inside
