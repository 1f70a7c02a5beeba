"""`redraft batch` against a loopback server: its rate, CPU a call, memory, and surviving kill -9.

Name parts to run only those: python -m benchmarks.batch rate cpu memory kills
"""

import json
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from benchmarks.report import Figures
from tests.support.loopback import spawn

JOBS, DELAY = 128, 2.0
CPU_TASKS, CPU_REPEATS = (50, 1550), 3
BARE_CLIENT = """
import asyncio, sys, openai

async def main(url, calls, jobs):
    client, left = openai.AsyncOpenAI(base_url=url, api_key="none"), iter(range(calls))
    async def work():
        for number in left:
            messages = [{"role": "user", "content": f"Explain how honey bees find their way. Case {number}."}]
            await client.chat.completions.create(model="any", messages=messages)
    await asyncio.gather(*(work() for _ in range(jobs)))

asyncio.run(main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3])))
"""


def command(folder: Path, url: str, tasks: int, jobs: int, *more: str) -> tuple[list[str], Path]:
    """A batch of new tasks, and the file for its results."""
    own = Path(tempfile.mkdtemp(dir=folder))
    with (own / "tasks.jsonl").open("w") as file:
        for number in range(tasks):
            request = f"Explain how honey bees find their way, in at most 60 words. Case {number}."
            print(json.dumps({"id": str(number), "request": request}), file=file)
    results = own / "results.jsonl"
    arguments = ["batch", str(own / "tasks.jsonl"), "-o", str(results), "--jobs", str(jobs), "--quiet"]
    return [sys.executable, "-m", "redraft", *arguments, "--model", "any", "--base-url", url, *more], results


def measured(arguments: list[str]) -> resource.struct_rusage:
    process = subprocess.Popen(arguments)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"The command ended with status {process.returncode}.")
    return usage


def cpu_seconds(arguments: list[str]) -> float:
    usage = measured(arguments)
    return usage.ru_utime + usage.ru_stime


def calls_in(results: Path) -> int:
    with results.open() as lines:
        return sum(json.loads(line)["usage"]["calls"] for line in lines)


def rate(figures: Figures, folder: Path) -> None:
    with spawn(DELAY) as url:
        arguments, results = command(folder, url, JOBS * 15, JOBS)
        started = time.monotonic()
        measured(arguments)
        seconds = time.monotonic() - started
    ideal = calls_in(results) * DELAY / JOBS
    figures.at_least("Share of the ideal rate, start-up included", 100 * ideal / seconds, 90, "%")


def cpu_a_call(folder: Path, url: str, strategy: str) -> tuple[float, float]:
    """Seconds for redraft and for the bare client. Subtracting a short run takes start-up out of both."""
    runs = [command(folder, url, tasks, 8, "--strategy", strategy) for tasks in CPU_TASKS]
    short, long = (cpu_seconds(arguments) for arguments, _ in runs)
    few, many = (calls_in(results) for _, results in runs)
    bare = [cpu_seconds([sys.executable, "-c", BARE_CLIENT, url, str(n), "8"]) for n in (few, many)]
    return (long - short) / (many - few), (bare[1] - bare[0]) / (many - few)


def cpu(figures: Figures, folder: Path) -> None:
    """One pair of runs can be a fifth out either way, so the median of several is taken."""
    with spawn() as url:
        for strategy in ("gated", "single"):
            pairs = [cpu_a_call(folder, url, strategy) for _ in range(CPU_REPEATS)]
            figures.note("CPU a call of the bare client", f"{median(b for _, b in pairs) * 1000:.2f} ms")
            ratio = median(own / bare for own, bare in pairs)
            figures.at_most(f"CPU a call against it, {strategy}", ratio, 1.5, "x")


def memory(figures: Figures, folder: Path) -> None:
    unit = 2**20 if sys.platform == "darwin" else 2**10
    with spawn() as url:
        small, large = (measured(command(folder, url, n, 32)[0]).ru_maxrss / unit for n in (2_000, 20_000))
    figures.at_most("Memory for 20,000 tasks against 2,000", large / small, 1.2, "x")
    figures.at_most("Memory for 20,000 tasks", large, 300, " MB")


def kills(figures: Figures, folder: Path) -> None:
    tasks, draws, killed = 1000, random.Random(1), 0
    with spawn(0.02) as url:
        arguments, results = command(folder, url, tasks, 32)
        while True:
            goal = (results.stat().st_size if results.exists() else 0) + draws.randrange(1, 1_500_000)
            with subprocess.Popen(arguments) as process:
                while process.poll() is None and not (results.exists() and results.stat().st_size > goal):
                    time.sleep(0.003)
                if process.poll() is not None:
                    break
                process.kill()
                killed += 1
    ids = [json.loads(line)["id"] for line in results.read_text().splitlines()]
    wrong = len(ids) - len(set(ids)) + len(set(ids) ^ set(map(str, range(tasks))))
    figures.at_most(f"Tasks missing or repeated after {killed} kills", wrong, 0)


def main() -> None:
    figures, parts = Figures(), {part.__name__: part for part in (rate, cpu, memory, kills)}
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in sys.argv[1:] if name in parts] or parts:
            parts[name](figures, Path(folder))
    figures.finish()


if __name__ == "__main__":
    main()
