"""Peak memory of converting the embedded model, and of a whole run on it.

    python -m benchmarks.local_memory [MODEL]

The model is converted afresh into a temporary cache, so it is downloaded too unless Hugging Face's
own cache has it. A peak is the largest sum of resident memory over the command and all its children.
"""

import contextlib
import json
import os
import subprocess
import sys
import tempfile
import time

import psutil

from benchmarks.report import Figures

CONVERT = """
import asyncio, sys
from redraft.models.local import LocalModel
asyncio.run(LocalModel(sys.argv[1]).file())
"""
CLI = "from redraft.frontends.cli import main; main()"
REQUEST = "Write a Python function that returns the nth Fibonacci number."


def resident(process: psutil.Process) -> int:
    total = 0
    for member in (process, *process.children(recursive=True)):
        with contextlib.suppress(psutil.Error):
            total += member.memory_info().rss
    return total


def measure(code: str, *arguments: str, folder: str, fresh_cache: bool = True) -> tuple[float, str]:
    """The peak in GB, and what was printed."""
    environment = {**os.environ, "REDRAFT_HOME": folder} | ({"REDRAFT_CACHE": folder} if fresh_cache else {})
    with tempfile.TemporaryFile("w+") as output:
        command = subprocess.Popen([sys.executable, "-c", code, *arguments], env=environment, stdout=output)
        process, peak = psutil.Process(command.pid), 0
        while command.poll() is None:
            peak = max(peak, resident(process))
            time.sleep(0.2)
        output.seek(0)
        printed = output.read()
    # A run whose text fails a check exits with 1, and is a whole run all the same.
    if command.returncode and not (command.returncode == 1 and printed):
        sys.exit(f"The measured command failed with status {command.returncode}.")
    return peak / 1e9, printed


def main() -> None:
    model = sys.argv[1] if len(sys.argv) > 1 else "local"
    figures = Figures()
    with tempfile.TemporaryDirectory() as folder:
        peak, _ = measure(CONVERT, model, folder=folder)
        figures.at_most("conversion, peak memory", peak, 1, " GB")
        peak, printed = measure(CLI, "code", REQUEST, "--model", model, "--json", "--quiet", folder=folder)
        figures.note("model calls in the run", json.loads(printed)["usage"]["calls"])
        figures.at_most("run, peak memory", peak, 3.5, " GB")
    figures.finish()


if __name__ == "__main__":
    main()
