"""The processor time of every process that a benchmark starts, the sandbox's included."""

import compileall
import ctypes
import resource
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import psutil

import redraft

_PR_SET_CHILD_SUBREAPER = 36


def prepare() -> None:
    """Compiles redraft as an installer would, and on Linux adopts processes whose parents end."""
    compileall.compile_dir(Path(redraft.__file__).parent, quiet=1)
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)


def used_by_children() -> float:
    """Returns the seconds that all descendants have used so far, ended or alive. This process is left out."""
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = ended.ru_utime + ended.ru_stime
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            seconds += sum(process.cpu_times()[:4])
    return seconds


def seconds_of(work: Callable[[], object]) -> float:
    before = used_by_children()
    work()
    return used_by_children() - before


def importing_openai() -> float:
    """Returns the seconds of `python -c "import openai"`, the yardstick for a command."""
    return seconds_of(lambda: subprocess.run([sys.executable, "-c", "import openai"], check=True))
