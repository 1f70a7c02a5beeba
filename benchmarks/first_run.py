"""The README's code command on the embedded model, in a new home folder: calls, tokens, memory, rightness.

    python -m benchmarks.first_run FOLDER [SEED ...]

Each seed's run is kept in FOLDER, so the command goes on where it stopped.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

import redraft
from benchmarks.local_memory import CLI, REQUEST, measure
from benchmarks.report import Figures

RELEASE_TOKENS = 3548
RIGHT = """
import inspect, solution

def test_sequence():
    function = next(f for _, f in inspect.getmembers(solution, inspect.isfunction) if "fib" in f.__name__)
    assert [function(n) for n in range(1, 13)] == [1, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144]
"""


def run_of(folder: Path, seed: int) -> dict:
    path = folder / f"{seed}.json"
    if not path.exists():
        with tempfile.TemporaryDirectory() as home:
            options = ("--model", "local", "--seed", str(seed), "--json", "--quiet")
            peak, printed = measure(CLI, "code", REQUEST, *options, folder=home, fresh_cache=False)
        path.write_text(json.dumps({**json.loads(printed), "peak": peak}))
    return json.loads(path.read_text())


def main() -> None:
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    runs = [run_of(folder, int(seed)) for seed in sys.argv[2:] or range(1, 6)]
    tokens = [run["usage"]["input_tokens"] + run["usage"]["output_tokens"] for run in runs]
    figures = Figures()
    figures.note(
        "calls and tokens", [(len(run["calls"]), count) for run, count in zip(runs, tokens, strict=True)]
    )
    figures.at_most("calls, median", median(len(run["calls"]) for run in runs), 4, "")
    figures.at_most("tokens over the first release's, median", median(tokens) / RELEASE_TOKENS, 0.5, "x")
    figures.at_most(
        "wrong programs", sum(not redraft.check(run["text"], tests=RIGHT).passed for run in runs), 0, ""
    )
    figures.at_most("peak memory", max(run["peak"] for run in runs), 3.5, " GB")
    figures.finish()


if __name__ == "__main__":
    main()
