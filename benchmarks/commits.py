"""Does `review` catch real bugs put back into real libraries, and leave their refactors alone?

python -m benchmarks.commits DATA BENCH RESULTS.jsonl [--only WORD ...] [--redraft PYTHON]

benchmarks/history.py says what BENCH holds.
"""

import tempfile
from collections import Counter

from benchmarks import history
from benchmarks.history import BUGS, Project, is_flagged, is_passed, median, share
from benchmarks.report import Figures


def main() -> None:
    given = history.arguments(__doc__).parse_args()

    def measure(row: dict) -> dict:
        folder = history.laid_out(row, given.bench)
        with tempfile.TemporaryDirectory() as home:
            return history.reviewed(folder, Project.of(row, given.bench), given.redraft, home)

    results = history.measured(history.rows_of(given.data / "commits.jsonl"), given, measure)
    bugs = [result for result in results if result["kind"] in BUGS]
    sound = [result for result in results if result["kind"] not in BUGS]
    figures = Figures()
    figures.note(f"{len(bugs)} bugs and regressions", dict(Counter(result["outcome"] for result in bugs)))
    figures.note(
        f"{len(sound)} refactors and speed-ups", dict(Counter(result["outcome"] for result in sound))
    )
    figures.at_least("bugs that are worse or changed", share(bugs, is_flagged), 72, "%")
    figures.at_most("bugs that pass", share(bugs, is_passed), 15, "%")
    figures.at_least("sound changes that pass", share(sound, is_passed), 85, "%")
    figures.note("median processor time", f"{median(results, lambda result: result['processor']):.1f} s")
    figures.finish()


if __name__ == "__main__":
    main()
