"""How often `check`, with no model, fails a text that breaks its brief, or says that it did not look.

python -m benchmarks.briefs FILE

Each line of FILE has a `request`, a `good` text, and a `bad` one or null where a number is subject matter.
"""

import argparse
import json
import time
from pathlib import Path

import redraft
from benchmarks.report import Figures


def reading_seconds(request: str) -> float:
    started = time.process_time()
    redraft.check("A note.", request=request)
    return time.process_time() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--verbose", action="store_true", help="show what came of each brief")
    arguments = parser.parse_args()
    rows = [json.loads(line) for line in arguments.file.read_text(encoding="utf-8").splitlines()]
    good = [redraft.check(row["good"], request=row["request"]) for row in rows]
    bad = {n: redraft.check(row["bad"], request=row["request"]) for n, row in enumerate(rows) if row["bad"]}
    if arguments.verbose:
        for n, row in enumerate(rows):
            outcome = "trap" if n not in bad else "passed" if bad[n].passed else "failed"
            print(outcome, good[n].passed, row["request"], good[n].unchecked, sep=" | ")

    figures = Figures()
    failed = sum(not result.passed for result in bad.values())
    named = sum(not result.passed or bool(result.unchecked) for result in bad.values())
    figures.at_least(f"failed, of {len(bad)} bad texts", 100 * failed / len(bad), 70, "%")
    figures.at_least("failed, or named in unchecked", 100 * named / len(bad), 90, "%")
    figures.at_most(f"failed, of {len(good)} good texts", sum(not result.passed for result in good), 0)
    traps = [result for n, result in enumerate(good) if n not in bad]
    figures.at_most(f"named in unchecked, of {len(traps)} traps", sum(bool(r.unchecked) for r in traps), 0)
    short, long = (reading_seconds(" ".join(row["request"] + "." for row in rows * n)) for n in (2, 200))
    figures.at_most("time for 100 times the request", long / short, 100, " times")
    figures.finish()


if __name__ == "__main__":
    main()
