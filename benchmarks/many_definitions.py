"""Does the cost of a review grow faster than its number of changed definitions?

python -m benchmarks.many_definitions
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.history import commit_all, git, timed
from benchmarks.report import Figures

BEFORE = """def fee_{0}(cents: int) -> int:
    if cents >= {1}:
        return 0
    return cents // 10 + {0}
"""
AFTER = """def fee_{0}(cents: int) -> int:
    return 0 if cents >= {1} else cents // 10 + {0}
"""
TEST = """def test_fee_{0}():
    assert fees.fee_{0}(10) == 1 + {0}
"""


def source(template: str, count: int) -> str:
    return "\n\n".join(template.format(number, 100 + number) for number in range(count))


def processor_time(figures: Figures, count: int) -> float:
    """Reviews a module in which so many tested functions were all tidied."""
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        git(folder, "init")
        (folder / "fees.py").write_text(source(BEFORE, count))
        (folder / "test_fees.py").write_text(f"import fees\n\n\n{source(TEST, count)}")
        commit_all(folder)
        (folder / "fees.py").write_text(source(AFTER, count))
        ended, spent = timed([sys.executable, "-m", "redraft", "review", "--budget-seconds", "600"], folder)
    figures.note(f"{count} definitions", f"{spent:.1f} s, {ended.stdout.splitlines()[0]}")
    return spent


def main() -> None:
    figures = Figures()
    few, many = processor_time(figures, 30), processor_time(figures, 300)
    figures.at_most("300 changed definitions, over 30", many / few, 10)
    figures.finish()


if __name__ == "__main__":
    main()
