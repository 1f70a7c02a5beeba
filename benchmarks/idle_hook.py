"""What the hook costs in a turn that changes no code, against importing the openai SDK.

It works in a clone of this repository with uncommitted work in it, and counts processor time, git's included.
"""

import json
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.report import Figures

REPEATS = 15


def seconds(command: list[str], event: str, folder: Path) -> float:
    sent = json.dumps({"hook_event_name": event, "session_id": "1", "cwd": str(folder), "prompt": "Explain."})
    environment = {**os.environ, "REDRAFT_HOME": str(folder.with_name("home"))}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    said = subprocess.check_output(command, input=sent.encode(), env=environment)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    assert said.strip() in (b"", b"{}"), said
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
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
    baseline, prompt, stop, with_flag = map(statistics.median, zip(*rounds, strict=True))
    figures = Figures()
    figures.note("import openai", f"{baseline:.2f} s")
    figures.at_most("a stop", stop / baseline, 0.3, "x")
    figures.note("a prompt", f"{prompt / baseline:.2f}x")
    figures.note("a stop, where the hook's command has an option", f"{with_flag / baseline:.2f}x")
    figures.finish()


if __name__ == "__main__":
    main()
