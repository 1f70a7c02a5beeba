"""Do the reply readers take linear time, up to 5 MB, on hostile input?

python -m benchmarks.replies
"""

import time
from collections.abc import Callable
from contextlib import suppress

from benchmarks.report import Figures
from redraft.loop.replies import Unreadable
from tests.support.hostile_replies import READERS, SHAPES, hostile

SMALL, LARGE = 500_000, 5_000_000
# Below this, a time is mostly noise and a ratio to it means nothing.
FLOOR_SECONDS = 0.01


def seconds(read: Callable[[str], object], reply: str) -> float:
    start = time.process_time()
    with suppress(Unreadable):
        read(reply)
    return time.process_time() - start


def main() -> None:
    figures = Figures()
    figures.note("shapes", len(SHAPES))
    for name, read in READERS.items():
        timings = [(seconds(read, hostile(s, SMALL)), seconds(read, hostile(s, LARGE)), s) for s in SHAPES]
        growth = max(large / max(small, FLOOR_SECONDS) for small, large, _ in timings)
        # Linear is 10 and quadratic is 100; caches and allocation account for the margin.
        figures.at_most(f"{name}: worst growth in time for 10 times the text", growth, 25, "x")
        _, slowest, shape = max(timings, key=lambda timing: timing[1])
        figures.note(f"{name}: slowest at 5 MB", f"{slowest:.2f} s of CPU, for {shape!a}")
    figures.finish()


if __name__ == "__main__":
    main()
