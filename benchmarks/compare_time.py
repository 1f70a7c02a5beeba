"""How long `redraft compare` takes, from start to finish, in processor time with the sandbox's.

python -m benchmarks.compare_time
"""

import os
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from benchmarks.report import Figures

SMALL = (
    "def total(prices, rate):\n    n = 0\n    for each in prices:\n        n += each\n    return n * rate\n"
)
TIDIED = "def total(prices, rate):\n    return sum(prices) * rate\n"
METHOD = "        return _calculate_ratio(matches, len(self.a) + len(self.b))\n"
SPLIT = "        length = len(self.a) + len(self.b)\n        return _calculate_ratio(matches, length)\n"


def seconds(before: str, after: str) -> float:
    """The sandbox's servers leave the process group, so they are followed while they live."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("before.py", "after.py")]
        for file, text in zip(files, (before, after), strict=True):
            file.write_text(text, encoding="utf-8")
        with open(os.devnull, "w") as nowhere:
            command = psutil.Popen(
                [sys.executable, "-m", "redraft", "compare", *files], stdout=nowhere, stderr=nowhere
            )
        used = {}
        while command.poll() is None:
            with suppress(psutil.Error):
                used[command.pid] = sum(command.cpu_times()[:2])
                used |= {child.pid: sum(child.cpu_times()[:4]) for child in command.children()}
            time.sleep(0.03)
        assert command.returncode == 0, "the two versions should be the same"
        return sum(used.values())


def main() -> None:
    module = Path(sysconfig.get_path("stdlib"), "difflib.py").read_text(encoding="utf-8")
    assert METHOD in module
    figures = Figures()
    figures.at_most("two small functions", seconds(SMALL, TIDIED), 2, " s")
    lines = module.count("\n")
    figures.at_most(
        f"one method of {lines:,} lines", seconds(module, module.replace(METHOD, SPLIT, 1)), 10, " s"
    )
    figures.finish()


if __name__ == "__main__":
    main()
