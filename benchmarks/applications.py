"""Does `review` catch real bugs put back into real applications, and pass their features and refactors?

python -m benchmarks.applications DATA BENCH RESULTS.jsonl [--only WORD ...] [--redraft PYTHON] [--speed]

benchmarks/history.py says what BENCH holds. `--speed` also times the relevant test files alone, and a second
review after one more edit.
"""

import ast
import shutil
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks import history
from benchmarks.history import BUGS, Project, git, is_flagged, is_passed, median, share
from benchmarks.report import Figures


def edit_again(folder: Path, source: list[str]) -> bool:
    """Adds a harmless statement to the first function that the change touches, if there is one."""
    for name in source:
        hunks = [
            line for line in git(folder, "diff", "-U0", "HEAD", "--", name).splitlines() if line[:2] == "@@"
        ]
        changed = [int(hunk.split()[2].partition(",")[0]) for hunk in hunks]
        lines = (folder / name).read_text(encoding="utf-8").splitlines(keepends=True)
        for node in ast.walk(ast.parse("".join(lines))):
            is_function = isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
            if is_function and any(node.lineno <= line <= node.end_lineno for line in changed):
                first = node.body[1 if ast.get_docstring(node) and len(node.body) > 1 else 0]
                start = min(each.lineno for each in (first, *getattr(first, "decorator_list", ())))
                lines.insert(start - 1, " " * first.col_offset + "_edited = True\n")
                (folder / name).write_text("".join(lines), encoding="utf-8")
                return True
    return False


def with_times(row: dict, folder: Path, project: Project, redraft: str, scratch: str) -> dict:
    """Reviews a copy of the change, edits it and reviews it again, and times its tests alone."""
    copy = Path(shutil.copytree(folder, Path(scratch, folder.name), symlinks=True))
    result = history.reviewed(copy, project, redraft, scratch)
    if edit_again(copy, row["source"]):
        result["again"] = history.reviewed(copy, project, redraft, scratch)["processor"]
    result["tests_alone"] = project.test(copy, row["tests"])[2]
    return result


def report_speed(figures: Figures, results: list[dict]) -> None:
    allowed = median(results, lambda result: result["processor"] / (4 * result["tests_alone"] + 3))
    figures.at_most("a review, over 4 times its tests' processor time plus 3 s", allowed, 1)
    edited = [result for result in results if "again" in result]
    again = median(edited, lambda result: result["again"] / result["processor"])
    figures.at_most("a review after one more edit, over the first", again, 0.5)


def main() -> None:
    parser = history.arguments(__doc__)
    parser.add_argument("--speed", action="store_true")
    given = parser.parse_args()

    def measure(row: dict) -> dict:
        folder, project = history.laid_out(row, given.bench), Project.of(row, given.bench)
        with tempfile.TemporaryDirectory() as scratch:
            if given.speed:
                return with_times(row, folder, project, given.redraft, scratch)
            return history.reviewed(folder, project, given.redraft, scratch)

    results = history.measured(history.rows_of(given.data / "applications.jsonl"), given, measure)
    bugs = [result for result in results if result["kind"] in BUGS]
    sound = [result for result in results if result["kind"] not in BUGS]
    figures = Figures()
    figures.note(f"{len(bugs)} bugs", dict(Counter(result["outcome"] for result in bugs)))
    figures.note(f"{len(sound)} features and refactors", dict(Counter(result["outcome"] for result in sound)))
    figures.at_least("bugs that are worse or changed", share(bugs, is_flagged), 55, "%")
    figures.at_most("bugs that pass", share(bugs, is_passed), 10, "%")
    figures.at_least("sound changes that pass", share(sound, is_passed), 70, "%")
    figures.at_most("sound changes that are worse or changed", share(sound, is_flagged), 10, "%")
    figures.note("median processor time", f"{median(results, lambda result: result['processor']):.1f} s")
    if given.speed:
        report_speed(figures, results)
    figures.finish()


if __name__ == "__main__":
    main()
