"""Does `review` show a one-line fault in a real application, on a line that its tests run without failing?

python -m benchmarks.planted DATA BENCH RESULTS.jsonl [--only WORD ...] [--redraft PYTHON]

benchmarks/history.py says what BENCH holds; here each environment needs `coverage` too. The faults are drawn
with a fixed seed, from the source files of the rows of applications.jsonl, and are kept in
BENCH/changes. Some are equivalent to the code that they replace.
"""

import json
import subprocess
import tempfile
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from random import Random

from benchmarks import history, mutants
from benchmarks.history import Project, is_flagged, is_passed, share
from benchmarks.report import Figures

FAULTS = 60
MOST_IN_A_ROW = 6
# A row's tests are run once for each fault that is tried, so slower ones are passed over.
SLOWEST_TESTS = 12


def lines_run(row: dict, project: Project, folder: Path) -> tuple[dict[str, set[int]], set[str], float]:
    """Gives the lines of each source file that the tests run, the tests that fail, and the time taken."""
    with tempfile.TemporaryDirectory() as scratch:
        data, report = f"--data-file={scratch}/data", Path(scratch, "report.json")
        only = ["--rcfile=/dev/null", data, f"--include={','.join(row['source'])}"]
        failing, _, seconds = project.test(folder, row["tests"], under=["-m", "coverage", "run", *only])
        command = [project.python, "-m", "coverage", "json", *only, "-o", str(report)]
        subprocess.run(command, cwd=folder, check=True, capture_output=True)
        files = json.loads(report.read_text())["files"]
    return {name: set(facts["executed_lines"]) for name, facts in files.items()}, failing, seconds


def surviving_faults(row: dict, project: Project, folder: Path) -> Iterator[dict]:
    """Yields faults, in a seeded order, under which no more tests fail than before."""
    run, failing, seconds = lines_run(row, project, folder)
    if seconds > SLOWEST_TESTS:
        return
    candidates = []
    for name, numbers in run.items():
        code = (folder / name).read_text(encoding="utf-8")
        for edited in mutants.edits(code, mutants.mutations, one_line=True):
            pairs = enumerate(zip(code.split("\n"), edited.split("\n"), strict=True), 1)
            candidates += [
                (name, number, new) for number, (old, new) in pairs if old != new and number in numbers
            ]
    Random(1).shuffle(candidates)
    for name, number, text in candidates:
        fault = {"file": name, "line": number, "text": text}
        plant(fault, folder)
        try:
            survives = project.test(folder, row["tests"], seconds=60 + 10 * seconds)[0] == failing
        except (subprocess.TimeoutExpired, FileNotFoundError):
            survives = False
        history.git(folder, "checkout", "--", name)
        if survives:
            yield fault


def plant(fault: dict, folder: Path) -> None:
    path = folder / fault["file"]
    lines = path.read_text(encoding="utf-8").split("\n")
    lines[fault["line"] - 1] = fault["text"]
    path.write_text("\n".join(lines), encoding="utf-8")


def check_out(row: dict, bench: Path, folder: Path) -> Project:
    project = Project.of(row, bench)
    project.check_out(row["commit"], folder)
    history.commit_all(folder)
    return project


def faults_in(row: dict, bench: Path) -> list[dict]:
    kept = bench / "changes" / f"faults-{row['commit'][:8]}.json"
    if not kept.exists():
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "project")
            found = islice(surviving_faults(row, check_out(row, bench, folder), folder), MOST_IN_A_ROW)
            kept.parent.mkdir(exist_ok=True)
            kept.write_text(json.dumps(list(found)))
    faults = json.loads(kept.read_text())
    return [row | fault | {"id": f"{row['id'].split()[0]} fault-{n}"} for n, fault in enumerate(faults, 1)]


def main() -> None:
    given = history.arguments(__doc__).parse_args()
    rows = history.rows_of(given.data / "applications.jsonl")
    # Each project has two features. Where their tests leave too few faults, other rows supply the rest.
    features = [row for row in rows if row["kind"] == "feature"]
    others = [row for row in rows if row not in features]
    Random(1).shuffle(others)
    rows = features + others

    def measure(fault: dict) -> dict:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch, "project")
            project = check_out(fault, given.bench, folder)
            plant(fault, folder)
            return history.reviewed(folder, project, given.redraft, scratch)

    faults = list(islice((fault for row in rows for fault in faults_in(row, given.bench)), FAULTS))
    results = history.measured(faults, given, measure)
    figures = Figures()
    figures.note(f"{len(results)} faults", dict(Counter(result["outcome"] for result in results)))
    figures.at_least("faults that are worse or changed", share(results, is_flagged), 60, "%")
    figures.note("faults that pass", f"{share(results, is_passed):.0f}%")
    figures.finish()


if __name__ == "__main__":
    main()
