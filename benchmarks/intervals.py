"""How often eval's 95% intervals cover the truth, on simulated arms whose difference is known."""

import random
from collections import Counter
from functools import cache

from benchmarks.report import Figures
from redraft.runs.eval import statistics

TRIALS = 2000
SIZES = (16, 40, 100, 400)
# The chances that a task is passed by both arms, by the first alone, and by the second alone.
ARMS = ((0.4, 0.1, 0.1), (0.35, 0.2, 0.05), (0.45, 0.15, 0.0), (0.1, 0.45, 0.1), (0.85, 0.06, 0.03))

paired_interval, paired_p = cache(statistics.paired_interval), cache(statistics.paired_p)


def simulate(chances: tuple[float, float, float], tasks: int, trials: int, seed: int) -> tuple[float, ...]:
    """The shares of trials that covered the difference, covered the rate, and had p below 0.05."""
    both, first, second = chances
    draws, counts = random.Random(seed), [0, 0, 0]
    for _ in range(trials):
        seen = Counter(draws.choices("bfsn", (*chances, 1 - sum(chances)), k=tasks))
        low, high = paired_interval(seen["f"], seen["s"], tasks)
        counts[0] += low <= first - second <= high
        low, high = statistics.wilson(seen["b"] + seen["f"], tasks)
        counts[1] += low <= both + first <= high
        counts[2] += paired_p(seen["f"], seen["s"]) < 0.05
    return tuple(count / trials for count in counts)


def main() -> None:
    figures = Figures()
    cases = [(chances, tasks) for chances in ARMS for tasks in SIZES]
    found = {case: simulate(*case, TRIALS, seed) for seed, case in enumerate(cases)}
    for place, name in enumerate(("the difference", "a pass rate")):
        covered = [100 * shares[place] for shares in found.values()]
        figures.at_least(
            f"Coverage of {name}, mean of {len(cases)} cases", sum(covered) / len(cases), 94, "%"
        )
        figures.at_most(f"Coverage of {name}, the same mean", sum(covered) / len(cases), 97, "%")
        figures.note(f"Coverage of {name}, range", f"{min(covered):.1f}% to {max(covered):.1f}%")
    alike = [shares[2] for (chances, _), shares in found.items() if chances[1] == chances[2]]
    figures.at_most("Equal arms called different, worst case", 100 * max(alike), 5, "%")
    figures.finish()


if __name__ == "__main__":
    main()
