"""kill -9 an `--in-place` of 40 files during its write, run another command, and look at the files.

python -m benchmarks.write_kills

Each command is forked from this process, which has done the imports. Half of the kills come a random time
after the write begins. Putting the files in place is too quick to be hit often in that way, so the other half
come at a random one of its file operations. A kill that misses the write is not counted.
"""

import os
import random
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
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
# Putting a file in place takes two reads and a rename.
OPERATIONS = 3 * len(OLD)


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


def command(arguments: list[str], *, seconds: float | None = None, operations: int | None = None) -> int:
    """Kills it so many seconds into the write, or so many operations after the first file was replaced.

    Returns the exit status, which is negative for a signal.
    """
    heard, said = os.pipe()
    if not (child := os.fork()):
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        sys.addaudithook(watcher(said, operations))
        os._exit(status_of(arguments))
    os.close(said)
    if os.read(heard, 1) and seconds is not None:
        time.sleep(seconds)
        os.kill(child, signal.SIGKILL)
    status = os.waitpid(child, 0)[1]
    os.close(heard)
    return os.waitstatus_to_exitcode(status)


def watcher(said: int, operations: int | None) -> Callable[[str, tuple[object, ...]], None]:
    seen: Counter[str] = Counter()

    def watch(event: str, details: tuple[object, ...]) -> None:
        if event not in ("open", "os.rename", "os.remove"):
            return
        if str(details[0]).endswith(".planned") and event == "open":
            os.write(said, b"!")
        if seen["replacing"] or (event == "os.rename" and str(details[0]).endswith(".new")):
            if seen["replacing"] == operations:
                os.kill(os.getpid(), signal.SIGKILL)
            seen["replacing"] += 1

    return watch


def main() -> None:
    figures, rng = Figures(), random.Random(0)
    moments: Counter[str] = Counter()
    ends: Counter[str] = Counter()
    span = 0.05
    with tempfile.TemporaryDirectory() as root:
        os.environ["REDRAFT_HOME"] = os.path.join(root, "home")
        os.chdir(root)
        reset()
        write = ["runs", "resume", saved_run(), "--in-place", "--quiet", "-o", os.devnull]
        assert command(write) == 0 and on_disk() == WRITTEN
        while moments.total() < KILLS:
            reset()
            timed = moments.total() % 2 == 0
            if timed:
                status = command(write, seconds=rng.uniform(0, span))
            else:
                status = command(write, operations=rng.randrange(OPERATIONS))
            landed = status == -signal.SIGKILL and bool(unfinished())
            if timed:
                # The span grows until some kills come too late, so that they cover the whole write.
                span *= 1.1 if landed else 0.7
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
