"""Is the fix better than the bug on QuixBugs, where some bugs never return?

python -m benchmarks.quixbugs DATA_DIR
"""

import json
import sys
import time
from pathlib import Path

import redraft
from benchmarks.report import Figures

HANG_SECONDS = 120


def tests_for(row: dict) -> str:
    # Knapsack's last case is too large for the correct program too.
    cases = row["tests"][:-1] if row["name"] == "knapsack" else row["tests"]
    generator = "yield" in row["correct"]
    calls = [f"{row['name']}({', '.join(map(repr, args))})" for args, _ in cases]
    return "\n".join(
        f"assert {f'list({call})' if generator else call} == {expected!r}"
        for call, (_, expected) in zip(calls, cases, strict=True)
    )


def main() -> None:
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    lines = (Path(sys.argv[1]) / "quixbugs.jsonl").read_text(encoding="utf-8").splitlines()
    figures, better, slowest = Figures(), 0, 0.0
    for row in map(json.loads, lines):
        started = time.perf_counter()
        result = redraft.compare(row["buggy"], row["correct"], recipe="code", tests=tests_for(row))
        taken = time.perf_counter() - started
        better, slowest = better + (result.verdict == "better"), max(slowest, taken)
        figures.note(row["name"], f"{result.verdict} in {taken:.1f} s")
    figures.at_least("the fix is better", better, len(lines))
    figures.at_most("slowest comparison", slowest, HANG_SECONDS, " s")
    figures.finish()


if __name__ == "__main__":
    main()
