"""The processor time of `redraft --help` and `redraft check`, against importing the openai SDK."""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from statistics import median

from benchmarks import processor_time
from benchmarks.report import Figures

REPEATS = 7
# This does none of redraft's own work. It only loads what a check needs from its libraries.
LIBRARIES_ALONE = """
import gc; gc.disable()
import asyncio, chardet, click, pydantic, rich.console
pydantic.create_model("Record", text=str)
chardet.detect(b"Street trees cool the air.")
gc.freeze()
"""


def seconds(command: list[str]) -> float:
    return processor_time.seconds_of(partial(subprocess.run, command, check=True, stdout=subprocess.DEVNULL))


def main() -> None:
    processor_time.prepare()
    redraft = str(Path(sys.executable).with_name("redraft"))
    with tempfile.TemporaryDirectory() as folder:
        note = Path(folder, "note.md")
        note.write_text("Street trees cool the air and soak up rain.\n")
        commands = [
            [sys.executable, "-c", "import openai"],
            [redraft, "--help"],
            [redraft, "check", str(note), "--require", "words=..150"],
            [sys.executable, "-c", LIBRARIES_ALONE],
        ]
        rounds = [list(map(seconds, commands)) for _ in range(REPEATS)]
    baseline, help_, check, libraries = map(median, zip(*rounds, strict=True))
    figures = Figures()
    figures.note("import openai", f"{baseline:.2f} s")
    figures.at_most("redraft --help", help_ / baseline, 0.3, "x")
    figures.at_most("redraft check of prose", check / baseline, 0.3, "x")
    figures.note("its libraries alone", f"{libraries / baseline:.2f}x")
    figures.finish()


if __name__ == "__main__":
    main()
