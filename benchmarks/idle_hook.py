"""What the hook costs in a turn that changes no code, against importing the openai SDK.

It counts processor time, git's included, in a clone of this repository with uncommitted work in it, and in
an invented one of 10,000 files.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import processor_time
from benchmarks.interfaces.cases import code_case, commit_project
from benchmarks.report import Figures

REPEATS = 7


def seconds(command: list[str], event: str, folder: Path) -> float:
    sent = json.dumps({"hook_event_name": event, "session_id": "1", "cwd": str(folder), "prompt": "Explain."})
    environment = {**os.environ, "REDRAFT_HOME": str(folder.with_name("home"))}
    before = processor_time.used_by_children()
    said = subprocess.check_output(command, input=sent.encode(), env=environment)
    assert said.strip() in (b"", b"{}"), said
    return processor_time.used_by_children() - before


def main() -> None:
    processor_time.prepare()
    hook = [str(Path(sys.executable).with_name("redraft")), "hook", "claude"]
    commands = [
        ([sys.executable, "-c", "import openai"], ""),
        (hook, "UserPromptSubmit"),
        (hook, "Stop"),
        ([*hook, "--budget-seconds", "60"], "Stop"),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "clone")
        subprocess.run(["git", "clone", "--quiet", Path(__file__).parents[1], folder], check=True)
        Path(folder, "examples/cart.py").write_text("unfinished = True\n")
        rounds = [[seconds(command, event, folder) for command, event in commands] for _ in range(REPEATS)]
        large = Path(scratch, "large")
        commit_project(large, code_case(1, large=False), other_modules=10_000)
        # Files that are as new as git's index must be read, by git and by the hook alike.
        time.sleep(1)
        subprocess.run(["git", "-C", large, "update-index", "--really-refresh"], check=True)
        seconds(hook, "UserPromptSubmit", large)
        among_many = statistics.median(seconds(hook, "Stop", large) for _ in range(REPEATS))
    baseline, prompt, stop, with_flag = map(statistics.median, zip(*rounds, strict=True))
    figures = Figures()
    figures.note("import openai", f"{baseline:.2f} s")
    figures.at_most("a stop", stop / baseline, 0.3, "x")
    figures.note("a prompt", f"{prompt / baseline:.2f}x")
    figures.note("a stop, where the hook's command has an option", f"{with_flag / baseline:.2f}x")
    figures.note("a stop among 10,000 files", f"{among_many / baseline:.2f}x")
    figures.finish()


if __name__ == "__main__":
    main()
