"""Does `compare` tell a fix from a breakage, with no model? On HumanEval programs that models wrote.

python -m benchmarks.humaneval DATA_DIR [--every N] [--jobs N] [--verbose]
"""

import argparse
import json
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from pathlib import Path

import redraft
from benchmarks.report import Figures

TARGETS = {"tests": (93, 1), "request": (80, 2)}


def weigh(task: dict) -> tuple[Counter, list[str]]:
    """Programs that occur several times are run once, and counted as often as they occur."""
    right = Counter(program["code"] for program in task["programs"] if program["passes_hidden"])
    wrong = Counter(program["code"] for program in task["programs"] if not program["passes_hidden"])
    given = {"tests": {"tests": "\n".join(task["visible_tests"])}, "request": {"request": task["request"]}}
    counts, notes = Counter(), []
    for code, times in right.items():
        failed = [
            finding
            for finding in redraft.check(code, recipe="code", **given["request"]).findings
            if finding.tier == "required" and finding.status != "pass"
        ]
        counts["right"] += times
        counts["failed"] += times * bool(failed)
        counts["unquoted"] += times * any(not (f.origin and f.origin in f.detail) for f in failed)
        notes += [f"right program fails: {finding.detail}" for finding in failed[:1]]
    for (good, good_times), (bad, bad_times) in product(right.items(), wrong.items()):
        counts["pairs"] += good_times * bad_times
        for evidence, options in given.items():
            fix = redraft.compare(bad, good, recipe="code", **options)
            breakage = redraft.compare(good, bad, recipe="code", **options)
            counts[evidence, "fix"] += good_times * bad_times * (fix.verdict == "better")
            counts[evidence, "breakage"] += good_times * bad_times * (breakage.verdict == "better")
            notes += [f"{evidence}: the fix is {fix.verdict}: {fix.reason}"] * (fix.verdict != "better")
            notes += [f"{evidence}: BREAKAGE WINS: {breakage.reason}"] * (breakage.verdict == "better")
    return counts, [f"{task['entry_point']}: {note}" for note in dict.fromkeys(notes)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every", type=int, default=1, help="a sample: take every Nth task")
    parser.add_argument("--jobs", type=int, default=2)
    parser.add_argument("--verbose", action="store_true", help="print each miss")
    args = parser.parse_args()
    lines = (args.data / "humaneval.jsonl").read_text(encoding="utf-8").splitlines()
    total = Counter()
    with ProcessPoolExecutor(args.jobs) as pool:
        for counts, notes in pool.map(weigh, map(json.loads, lines[:: args.every])):
            total += counts
            for note in notes * args.verbose:
                print(note, flush=True)
    figures, pairs = Figures(), total["pairs"]
    figures.note("wrong/right pairs", pairs)
    for evidence, (fixes, breakages) in TARGETS.items():
        figures.at_least(f"{evidence}: fix is better", 100 * total[evidence, "fix"] / pairs, fixes, "%")
        figures.at_most(
            f"{evidence}: breakage is better", 100 * total[evidence, "breakage"] / pairs, breakages, "%"
        )
    figures.note("right programs", total["right"])
    figures.at_most("right programs that check fails", 100 * total["failed"] / total["right"], 7, "%")
    figures.at_most("of those, without a quotation", total["unquoted"], 0)
    figures.finish()


if __name__ == "__main__":
    main()
