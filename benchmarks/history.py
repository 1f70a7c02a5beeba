"""Real commits, laid out as changes to review. `commits`, `applications` and `planted` share this.

They take a folder, BENCH, that holds these for each project:

    clones/NAME   a clone
    envs/NAME     a virtual environment with its tests' dependencies
    setup/NAME    if it needs one, a program that is run in a checkout to make pytest work there

Each change is laid out once, in BENCH/changes. Run them with no network, as under `unshare -rn`.
"""

import argparse
import ast
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

BUGS = ("fix", "regression")
FLAGGED = ("worse", "changed")


def git(folder: Path, *arguments: str) -> str:
    who = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    ended = subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True, text=True)
    return ended.stdout


def timed(command: list[str], folder: Path, **options) -> tuple[subprocess.CompletedProcess, float]:
    """Runs the command, and gives its processor time too, with that of its children."""
    before = os.times()
    ended = subprocess.run(command, cwd=folder, capture_output=True, text=True, **options)
    after = os.times()
    spent = after.children_user + after.children_system - before.children_user - before.children_system
    return ended, spent


@dataclass(frozen=True)
class Project:
    bench: Path
    name: str

    @classmethod
    def of(cls, row: dict, bench: Path) -> "Project":
        return cls(bench.absolute(), row["repo"].split("/")[1])

    @property
    def python(self) -> str:
        return str(self.bench / "envs" / self.name / "bin" / "python")

    def check_out(self, revision: str, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        git(folder, "clone", "--shared", "--no-checkout", str(self.bench / "clones" / self.name), ".")
        git(folder, "checkout", "--detach", revision)
        setup = self.bench / "setup" / self.name
        if setup.exists():
            subprocess.run([setup], cwd=folder, check=True)

    def test(
        self, folder: Path, tests: list[str], *, under: Sequence[str] = (), seconds: float = 300
    ) -> tuple[set[str], int, float]:
        """Runs the test files. Gives the names of those that fail, how many ran, and the processor time."""
        present = [test for test in tests if (folder / test).exists()]
        if not present:
            return set(), 0, 0.0
        with tempfile.TemporaryDirectory() as scratch:
            report = Path(scratch, "report.xml")
            command = [self.python, *under, "-m", "pytest", "-p", "no:cacheprovider", f"--junitxml={report}"]
            if under:
                # The project's own options may measure coverage too, which would stop ours.
                command.append("--override-ini=addopts=")
            environment = os.environ | {"PYTHONPATH": "src", "PYTHONDONTWRITEBYTECODE": "1"}
            _, spent = timed([*command, *present], folder, env=environment, timeout=seconds)
            cases = list(ElementTree.parse(report).iter("testcase"))
        failed = {
            f"{case.get('classname')}.{case.get('name')}"
            for case in cases
            if case.find("failure") is not None or case.find("error") is not None
        }
        return failed, len(cases), spent


def commit_all(folder: Path) -> None:
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message", "The base")


def remove_tests(folder: Path, files: list[str], names: set[str]) -> None:
    """Deletes the test functions that have these names, as JUnit's report spells them."""
    functions = {name.partition("[")[0].rpartition(".")[2] for name in names}
    for path in (folder / file for file in files if (folder / file).exists()):
        lines = path.read_text(encoding="utf-8").splitlines(keepends=True)
        nodes = ast.walk(ast.parse("".join(lines)))
        stale = [
            n for n in nodes if isinstance(n, ast.FunctionDef | ast.AsyncFunctionDef) and n.name in functions
        ]
        for node in sorted(stale, key=lambda node: -node.lineno):
            first = min(each.lineno for each in (node, *node.decorator_list))
            lines[first - 1 : node.end_lineno] = [" " * node.col_offset + "pass\n"]
        path.write_text("".join(lines), encoding="utf-8")


def put_bug_back(row: dict, project: Project, folder: Path) -> None:
    """Commits a fix without its tests, and undoes it. The base loses any test that demands the bug."""
    commit, source = row["commit"], row["source"]
    failing_anyway, _, _ = project.test(folder, row["tests"])
    git(folder, "checkout", commit, "--", *source)
    failing, _, _ = project.test(folder, row["tests"])
    remove_tests(folder, row["tests"], failing - failing_anyway)
    commit_all(folder)
    git(folder, "checkout", f"{commit}^", "--", *source)


def laid_out(row: dict, bench: Path) -> Path:
    """The folder whose uncommitted change is this row's. A feature comes whole, with its tests."""
    project, commit = Project.of(row, bench), row["commit"]
    folder = project.bench / "changes" / f"{project.name}-{commit[:8]}"
    ready = folder.with_suffix(".ready")
    if not ready.exists():
        project.check_out(f"{commit}^", folder)
        commit_all(folder)
        if row["kind"] == "fix":
            put_bug_back(row, project, folder)
        elif row["kind"] == "feature":
            git(folder, "cherry-pick", "--no-commit", "--mainline", "1", commit)
        else:
            git(folder, "checkout", commit, "--", *row["source"])
        ready.touch()
    return folder


def reviewed(folder: Path, project: Project, redraft: str, home: str) -> dict:
    """Reviews the folder's change with that Python's redraft, which remembers what it does under `home`."""
    command = [redraft, "-m", "redraft", "review", "--json", "--python", project.python]
    started = os.times().elapsed
    ended, spent = timed(command, folder, env=os.environ | {"XDG_CACHE_HOME": home, "REDRAFT_HOME": home})
    review = json.loads(ended.stdout or '{"verdict": "error", "cause": null, "changes": []}')
    return {
        "outcome": review["cause"] or review["verdict"],
        "status": ended.returncode,
        "seconds": os.times().elapsed - started,
        "processor": spent,
        "stderr": ended.stderr,
        "review": review,
    }


def arguments(usage: str) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(usage=usage)
    for name in ("data", "bench", "results"):
        parser.add_argument(name, type=Path)
    parser.add_argument(
        "--only", nargs="+", default=[""], help="rows whose project, kind or id holds one of these"
    )
    parser.add_argument(
        "--redraft", default=sys.executable, help="the Python of another release, to measure that"
    )
    return parser


def rows_of(path: Path) -> list[dict]:
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return [row | {"id": f"{row['repo'].split('/')[1]}-{row['commit'][:8]} {row['kind']}"} for row in rows]


def measured(rows: list[dict], given: argparse.Namespace, measure: Callable[[dict], dict]) -> list[dict]:
    """Each chosen row with its result. Those that are in the file of results are not run again."""
    given.results.touch()
    done = {each["id"]: each for each in map(json.loads, given.results.read_text().splitlines())}
    chosen = [row for row in rows if any(words in row["id"] for words in given.only)]
    for row in chosen:
        if row["id"] not in done:
            done[row["id"]] = row | measure(row)
            with given.results.open("a") as file:
                print(json.dumps(done[row["id"]]), file=file)
        result = done[row["id"]]
        print(f"{row['id']}: {result['outcome']}, {result['processor']:.1f} s of processor time", flush=True)
    return [done[row["id"]] for row in chosen]


def share(results: list[dict], test: Callable[[dict], bool]) -> float:
    return 100 * sum(map(test, results)) / max(len(results), 1)


def is_flagged(result: dict) -> bool:
    return result["outcome"] in FLAGGED


def is_passed(result: dict) -> bool:
    return result["status"] == 0


def median(results: list[dict], figure: Callable[[dict], float]) -> float:
    return statistics.median(map(figure, results))
