"""When speed is asked for, does a modest gain count, and does noise never, on a busy machine?

python -m benchmarks.speedups [PAIRS]

Both versions of a pair repeat the same work, the earlier one 10, 13 or 20 times and the later one 10 times.
Their local names differ, so that neither is taken for the other without being run.
"""

import os
import random
import subprocess
import sys
from collections import Counter

import redraft
from benchmarks.report import Figures

WORK = [
    ("xs: list[int]", "sum(x * x for x in xs)", "list(range(2000))"),
    ("xs: list[int]", "sorted(xs, key=abs)", "[random.randint(-999, 999) for _ in range(1000)]"),
    ("xs: list[int]", "len({x: str(x) for x in xs})", "list(range(1000))"),
    ("xs: list[int]", "[x for x in xs if xs.count(x) > 1]", "list(range(100))"),
    ("text: str", "''.join(c.upper() for c in text)", "'some words ' * 200"),
    ("text: str", "text[::-1].split()", "'some words ' * 200"),
    ("words: list[str]", "max(map(len, words), default=0)", "['ab', 'c'] * 50"),
    ("xs: list[int]", "len(xs) + 1", "[1]"),
]
TOO_QUICK = WORK[-1]
"""Under a microsecond, where only the pairs that are alike are asked for."""


def version(work: tuple[str, str, str], repeats: int, name: str) -> str:
    parameter, expression, _ = work
    loop = f"    for _ in range({repeats}):\n        {name} = {expression}\n"
    return f"def f({parameter}):\n{loop}    return {name}\n"


def verdict(rng: random.Random, repeats: int, turn: int) -> tuple[str, str]:
    work = rng.choice([each for each in WORK if repeats == 10 or each is not TOO_QUICK])
    bench = [f"f({work[2]})"] if rng.random() < 0.3 else []
    before, after = version(work, repeats, f"old{turn}"), version(work, 10, f"new{turn}")
    result = redraft.compare(before, after, recipe="code", request="Make it faster.", bench=bench)
    contrast = result.after.contrast
    told = [f.detail for f in (*contrast.before, *contrast.after) if f.kind == "time" and f.value]
    return result.verdict if told else "not timed", f"{work[1]}: {' → '.join(told)}"


def main() -> None:
    pairs = int(sys.argv[1]) if len(sys.argv) > 1 else 30
    figures, rng = Figures(), random.Random(7)
    idle = os.getloadavg()[0] < (os.cpu_count() or 1)
    with subprocess.Popen([sys.executable, "-c", f"while {idle}: pass"]) as busy:
        try:
            for repeats, right, count, share in (
                (10, "same", 2 * pairs, 1),
                (13, "better", pairs, 0.9),
                (20, "better", pairs, 1),
            ):
                verdicts = Counter[str]()
                for turn in range(count):
                    given, told = verdict(rng, repeats, turn)
                    verdicts[given] += 1
                    if given != right:
                        figures.note(given, told)
                figures.at_least(
                    f"{repeats / 10:g} times is {right}, of {count}", verdicts[right], share * count
                )
        finally:
            busy.kill()
    figures.note("load", f"{os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    figures.finish()


if __name__ == "__main__":
    main()
