"""Processor time and memory of `redraft compare` with the entailment model: python -m benchmarks.meaning_cost

Both count the command and the model's process together, loading included. Linux only.
"""

import subprocess
import sys
import tempfile
from itertools import product
from pathlib import Path

from benchmarks.report import Figures

CREWS = (
    "harbour",
    "railway",
    "hospital",
    "library",
    "airport",
    "museum",
    "theatre",
    "school",
    "market",
    "zoo",
)
PARTS = ("roof", "boiler", "fence", "lift", "drains", "windows", "alarm", "stairs", "wiring", "gate")
TIMES = ("spring", "summer", "autumn", "winter", "holidays")
# The model's process has been waited for by the time that this runs, so it counts among the children.
MEASURED = """
import resource, sys
from redraft.frontends.cli import main
try:
    main()
except SystemExit:
    pass
from redraft.models.entailment.process import unload
unload()
used = [resource.getrusage(who) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)]
print(sum(each.ru_utime + each.ru_stime for each in used), sum(each.ru_maxrss for each in used) * 1024)
"""


def versions(sentences: int) -> tuple[str, str]:
    """Each sentence has 20 words, and two in five are reworded."""
    old, new = [], []
    for number, (time, part, crew) in zip(range(sentences), product(TIMES, PARTS, CREWS), strict=False):
        start, end = f"The staff of the local {crew}", f"the {part} before the end of the {time}."
        old.append(f"{start} have made a decision to repair {end}")
        new.append(f"{start} have decided to mend {end}" if number % 5 < 2 else old[-1])
    return "\n\n".join(old), "\n\n".join(new)


def cost(before: str, after: str) -> tuple[float, float]:
    """Returns seconds and gigabytes."""
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, "before.md"), Path(folder, "after.md")]
        for path, text in zip(paths, (before, after), strict=True):
            path.write_text(text, encoding="utf-8")
        command = [sys.executable, "-c", MEASURED, "compare", *map(str, paths)]
        ended = subprocess.run(command, check=True, capture_output=True, text=True)
    assert "no model read" not in ended.stdout + ended.stderr, ended.stdout + ended.stderr
    seconds, memory = ended.stdout.split()[-2:]
    return float(seconds), int(memory) / 1e9


def main() -> None:
    figures = Figures()
    cost(*versions(1))  # This downloads the model, if need be.
    old, new = versions(50)
    seconds, memory = cost(old, new)
    figures.at_most(f"{len(old.split())} words, 20 sentences changed", seconds, 8, " s")
    figures.at_most("its memory", memory, 1.2, " GB")
    figures.at_most("ten times the text and the changes", cost(*versions(500))[0] / seconds, 10, "x")
    seconds, memory = cost(old, old.replace("The staff", "The staff,", 1))
    figures.note("a change that needs no reader", f"{seconds:.2f} s, {memory:.2f} GB")
    figures.finish()


if __name__ == "__main__":
    main()
