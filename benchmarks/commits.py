"""Does `review` catch real bugs put back into real libraries, and leave their refactors alone?

python -m benchmarks.commits DATA_DIR CLONES RESULTS.jsonl [--python PATH] [--part dev|unseen]

CLONES holds a clone of each library under its own name. Give a Python that has their tests' dependencies.
Rows that are in RESULTS.jsonl are not run again. Every third row is `dev`.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.report import Figures

BUGS = ("fix", "regression")


def git(folder: Path, *arguments: str) -> None:
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True)


def lay_out(row: dict, clones: Path, folder: Path) -> None:
    """A fix is committed without its tests and then undone. Any other source is laid on its parent."""
    commit, source = row["commit"], row["source"]
    git(folder, "clone", "--shared", "--no-checkout", str(clones.absolute() / row["repo"].split("/")[1]), ".")
    git(folder, "checkout", "--detach", f"{commit}^")
    git(folder, "checkout", commit, "--", *source)
    if row["kind"] == "fix":
        git(folder, "commit", "--message", "The fix")
        git(folder, "checkout", f"{commit}^", "--", *source)
    # Installing a library writes this module, which git ignores.
    for package in folder.glob("src/*/__init__.py"):
        if "._version import" in package.read_text() and not package.with_name("_version.py").exists():
            package.with_name("_version.py").write_text("__version__ = version = '0'\n")


def reviewed(row: dict, clones: Path, python: str) -> dict:
    with tempfile.TemporaryDirectory() as folder:
        lay_out(row, clones, Path(folder))
        command = [sys.executable, "-m", "redraft", "review", "--json", "--python", python]
        before = os.times()
        ended = subprocess.run(command, cwd=folder, capture_output=True, text=True)
        after = os.times()
    review = json.loads(ended.stdout or '{"verdict": "error", "cause": null, "tests": [], "changes": []}')
    spent = {"seconds": after.elapsed - before.elapsed, "processor": sum(after[2:4]) - sum(before[2:4])}
    return {"commit": row["commit"], **spent, "stderr": ended.stderr, "review": review}


def share(
    results: list[dict], *outcomes: str, by=lambda review: review["cause"] or review["verdict"]
) -> float:
    return 100 * sum(by(result["review"]) in outcomes for result in results) / max(len(results), 1)


def by_tests(review: dict) -> str:
    return "worse" if any(note["outcome"] == "broken" for note in review["tests"]) else "same"


def report(figures: Figures, name: str, rows: list[dict], done: dict[str, dict]) -> None:
    bugs, sound = ([done[r["commit"]] for r in rows if (r["kind"] in BUGS) == kind] for kind in (True, False))
    figures.note(name, f"{len(bugs)} bugs and regressions, {len(sound)} refactors and speed-ups")
    figures.at_least("  bugs worse or changed", share(bugs, "worse", "changed"), 60, "%")
    figures.at_most("  bugs same", share(bugs, "same"), 15, "%")
    figures.note("  bugs better", f"{share(bugs, 'better'):.0f}%")
    figures.at_least("  sound changes same or better", share(sound, "same", "better"), 70, "%")
    alone = (
        share(bugs, "worse", by=by_tests),
        share(bugs, "same", by=by_tests),
        share(sound, "same", by=by_tests),
    )
    figures.note("  the same three by their own tests alone", ", ".join(f"{each:.0f}%" for each in alone))
    figures.at_most("  median review", statistics.median(r["seconds"] for r in bugs + sound), 30, " s")
    figures.note(
        "  median processor time", f"{statistics.median(r['processor'] for r in bugs + sound):.1f} s"
    )
    differing = [
        c for r in bugs + sound for c in r["review"]["changes"] if c["outcome"] in ("crashes", "differs")
    ]
    figures.note(
        "  differences with a test", f"{sum(bool(c['test']) for c in differing)} of {len(differing)}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    for name in ("data", "clones", "results"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--python", default=sys.executable)
    parser.add_argument("--part", choices=("dev", "unseen"))
    given = parser.parse_args()
    rows = list(map(json.loads, (given.data / "commits.jsonl").read_text(encoding="utf-8").splitlines()))
    parts = {"dev": rows[::3], "unseen": [row for row in rows if row not in rows[::3]], "all": rows}
    given.results.touch()
    done = {each["commit"]: each for each in map(json.loads, given.results.read_text().splitlines())}
    figures = Figures()
    for row in parts[given.part or "all"]:
        if row["commit"] not in done:
            done[row["commit"]] = reviewed(row, given.clones, given.python)
            with given.results.open("a") as file:
                print(json.dumps(done[row["commit"]]), file=file)
        result = done[row["commit"]]
        outcome = result["review"]["cause"] or result["review"]["verdict"]
        figures.note(
            f"{row['repo']} {row['commit'][:8]} {row['kind']}", f"{outcome} in {result['seconds']:.0f} s"
        )
    for name in [given.part] if given.part else parts:
        report(figures, name, parts[name], done)
    figures.finish()


if __name__ == "__main__":
    main()
