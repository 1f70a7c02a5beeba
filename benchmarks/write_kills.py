"""kill -9 an `--in-place` of 40 files during its write, run another command, and look at the files.

python -m benchmarks.write_kills

Each command is forked from this process, which has done the imports. The command says when it begins to stage
the files, or to put them in place, and is killed a random time later. A kill that misses the write is not
counted.
"""

import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import redraft
from benchmarks.report import Figures
from redraft.files.writing.records import unfinished
from redraft.frontends.cli import status_of
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

KILLS = 100
OLD = {f"app/{number:02}.js": f"export const limit{number} = 1;\n" for number in range(40)}
NEW = {name: text.replace("= 1", "= 2") for name, text in OLD.items()}
WRITTEN = NEW | {f"{name}.orig": text for name, text in OLD.items()}
# The audit event on a staged file that marks the start of each phase.
PHASES = {"staging": "open", "replacing": "os.rename"}


def reset() -> None:
    shutil.rmtree("app", ignore_errors=True)
    os.mkdir("app")
    for name, text in OLD.items():
        Path(name).write_text(text)


def on_disk() -> dict[str, str]:
    return {path.as_posix(): path.read_text() for path in Path("app").iterdir()}


def saved_run() -> str:
    blocks = (f"{name}\n<<<<<<< SEARCH\n{OLD[name]}=======\n{NEW[name]}>>>>>>> REPLACE\n" for name in OLD)
    model = ScriptedModel(critique=FAULTY, revise="".join(blocks))
    run = redraft.run("Make every limit 2.", draft=Path("app"), model=model, rounds=1, judge=False, save=True)
    assert run.files == NEW
    return run.id


def command(arguments: list[str], phase: str | None = None, kill_after: float = 0) -> int:
    """Returns the exit status, which is negative for a signal."""
    heard, said = os.pipe()
    if not (child := os.fork()):
        announced = False

        def announce(event: str, details: tuple[object, ...]) -> None:
            nonlocal announced
            if not announced and event == PHASES.get(phase or "") and str(details[0]).endswith(".new"):
                announced = True
                os.write(said, b"!")

        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        sys.addaudithook(announce)
        os._exit(status_of(arguments))
    os.close(said)
    if os.read(heard, 1):
        time.sleep(kill_after)
        os.kill(child, signal.SIGKILL)
    os.close(heard)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def main() -> None:
    figures, rng = Figures(), random.Random(0)
    moments: Counter[str] = Counter()
    ends: Counter[str] = Counter()
    spans = dict.fromkeys(PHASES, 0.01)
    with tempfile.TemporaryDirectory() as root:
        os.environ["REDRAFT_HOME"] = os.path.join(root, "home")
        os.chdir(root)
        reset()
        write = ["runs", "resume", saved_run(), "--in-place", "--quiet", "-o", os.devnull]
        assert status_of(write) == 0 and on_disk() == WRITTEN
        while moments.total() < KILLS:
            reset()
            phase = rng.choice(list(PHASES))
            status = command(write, phase, rng.uniform(0, spans[phase]))
            landed = status == -signal.SIGKILL and bool(unfinished())
            # The span grows until some kills come too late, so that they cover the whole phase.
            spans[phase] *= 1.1 if landed else 0.7
            if not landed:
                continue
            replaced = sum(Path(name).read_text() == text for name, text in NEW.items())
            moments["no" if replaced == 0 else "all" if replaced == len(NEW) else "some"] += 1
            assert command(["runs", "list"]) == 0
            found = on_disk()
            ends["all" if found == WRITTEN else "none" if found == OLD else "mixed"] += 1
            ends["not resumed"] += command(write) != 0 or on_disk() != WRITTEN
    for moment, count in sorted(moments.items()):
        figures.note(f"kills with {moment} files replaced", count)
    figures.note("ended with all files written", ends["all"])
    figures.note("ended with none written", ends["none"])
    figures.at_most("ended with only some written, or with a stray file", ends["mixed"], 0)
    figures.at_most("a later resume did not leave all written", ends["not resumed"], 0)
    figures.finish()


if __name__ == "__main__":
    main()
