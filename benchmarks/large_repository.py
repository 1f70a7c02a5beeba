"""Is a one-line change reviewed as quickly among 5,000 files as among 20, and no change at once?"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.history import git
from benchmarks.report import Figures

REPEATS = 3
FEE = "def fee_{0}(cents: int) -> int:\n    if cents >= 5000:\n        return 0\n    return 499\n"
REST = "".join(f"\n\ndef part_{n}(items):\n    return [item * {n} for item in items]\n" for n in range(60))
TEST = "from shop.area{1}.fees{0} import fee_{0}\n\n\ndef test_fee():\n    assert fee_{0}(1) == 499\n"


def lay_out(root: Path, files: int) -> None:
    for number in range(files // 2):
        area = number // 50
        texts = {
            "src/shop/__init__.py": "",
            f"src/shop/area{area}/__init__.py": "",
            f"src/shop/area{area}/fees{number}.py": FEE.format(number) + REST,
            f"tests/test_fees{number}.py": TEST.format(number, area),
        }
        for name, text in texts.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
    for command in (["init"], ["add", "--all"], ["-c", "gc.auto=0", "commit", "--message", "A shop"]):
        git(root, *command)


def seconds(root: Path, status: int) -> float:
    """Of processor time, its child processes' included, which other work on the machine does not add to."""
    started = sum(os.times()[2:4])
    ended = subprocess.run([sys.executable, "-m", "redraft", "review"], cwd=root, capture_output=True)
    assert ended.returncode == status, ended
    return sum(os.times()[2:4]) - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        roots = [Path(folder, name) for name in ("small", "large")]
        for root, files in zip(roots, (20, 5000), strict=True):
            lay_out(root, files)
        clean = [[seconds(root, 0) for root in roots] for _ in range(REPEATS)]
        for root in roots:
            file = root / "src/shop/area0/fees7.py"
            file.write_text(file.read_text().replace(">=", ">"))
        changed = [[seconds(root, 1) for root in roots] for _ in range(REPEATS)]
    small, large, idle_small, idle = (
        statistics.median(each) for runs in (changed, clean) for each in zip(*runs, strict=True)
    )
    figures = Figures()
    figures.note("a one-line change", f"{small:.2f} s among 20 files, {large:.2f} s among 5,000")
    figures.at_most("the large against the small", large / small, 1.5, "x")
    figures.note("no change among 20 files", f"{idle_small:.2f} s")
    figures.at_most("no change among 5,000 files", idle, 1, " s")
    figures.finish()


if __name__ == "__main__":
    main()
