"""How long `redraft --help` and `redraft check` take, against importing the openai SDK."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.report import Figures

REPEATS = 9


def seconds(command: list[str]) -> float:
    started = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - started


def main() -> None:
    redraft = str(Path(sys.executable).with_name("redraft"))
    with tempfile.TemporaryDirectory() as folder:
        prose, code = Path(folder, "note.md"), Path(folder, "double.py")
        prose.write_text("Street trees cool the air and soak up rain.\n")
        code.write_text("def double(n: int) -> int:\n    return 2 * n\n")
        commands = {
            "import openai": [sys.executable, "-c", "import openai"],
            "redraft --help": [redraft, "--help"],
            "redraft check": [redraft, "check", str(prose), "--require", "words=..150"],
            "redraft check, running code": [redraft, "check", str(code)],
        }
        rounds = [[seconds(command) for command in commands.values()] for _ in range(REPEATS)]
    baseline, help_, check, running = map(statistics.median, zip(*rounds, strict=True))
    figures = Figures()
    figures.note("import openai", f"{baseline:.2f} s")
    figures.at_most("redraft --help", help_ / baseline, 0.5, "x")
    figures.at_most("redraft check", check / baseline, 0.5, "x")
    figures.note("redraft check, which also runs and times a Python file", f"{running / baseline:.2f}x")
    figures.finish()


if __name__ == "__main__":
    main()
