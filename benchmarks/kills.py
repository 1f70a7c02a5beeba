"""kill -9 the command at random moments, resume, and hold the outcome against an undisturbed run.

python -m benchmarks.kills

To save time, each command is forked from a process that has done the heavy imports.
"""

import multiprocessing
import os
import random
import signal
import sys
import tempfile
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.report import Figures
from redraft.core.record import Run
from redraft.frontends.cli import status_of
from redraft.runs.journal import Journal
from tests.support import journeys
from tests.support.loopback import Loopback

KILLS = 100
PROCESSES = multiprocessing.get_context("forkserver")
PRELOADED = [
    "aiohttp",
    "redraft.frontends.cli.terminal_run",
    "redraft.models.hosted",
    "genai_prices.data",
]


@dataclass(frozen=True)
class Ended:
    status: int | None
    run: Run | None
    key: str
    seconds: float


def _command(home: Path, key: str, arguments: list[str]) -> None:
    os.environ.update(REDRAFT_HOME=str(home), REDRAFT_API_KEY=key)
    os.chdir(home)
    silence = os.open(os.devnull, os.O_WRONLY)
    for stream in (sys.stdout, sys.stderr):
        os.dup2(silence, stream.fileno())
    sys.exit(status_of(arguments))


def command(home: Path, arguments: list[str], kill_after: float | None = None) -> Ended:
    # A key of its own tells the server which process a request came from, however late it arrives.
    key = f"not-a-key-{os.urandom(8).hex()}"
    process = PROCESSES.Process(target=_command, args=(home, key, arguments))
    process.start()
    # The clock starts when the run first touches its home, just before the journal is created.
    while process.is_alive() and not any(home.iterdir()):
        time.sleep(0.001)
    began = time.monotonic()
    process.join(kill_after)
    seconds = time.monotonic() - began
    if process.is_alive():
        process.kill()
        process.join()
    with Journal(home) as journal:
        saved = journal.list()
        return Ended(process.exitcode, journal.load(saved[0]["id"]) if saved else None, key, seconds)


def prompts(server: Loopback, ended: Ended) -> list[str]:
    return [r.prompt for r in server.requests if r.headers["authorization"].endswith(ended.key)]


def outcome(run: Run) -> object:
    return run.text, run.verdict, run.stop_reason, run.versions


def faults(server: Loopback, whole: Ended, killed: Ended, resumed: Ended) -> dict[str, bool]:
    finished = sum(call.status == "ok" for call in killed.run.calls)
    sent = len(prompts(server, killed))
    cut = [call for call in resumed.run.calls if call.status == "interrupted"]
    unknown = all(call.usage.input_tokens is None and resumed.run.usage.partial for call in cut)
    return {
        "a different result": resumed.status != 0 or outcome(resumed.run) != outcome(whole.run),
        "a finished call repeated": sent > finished + 1
        or prompts(server, resumed) != prompts(server, whole)[finished:],
        "an interrupted call not marked unknown": len(cut) < sent - finished or not unknown,
    }


def main() -> None:
    PROCESSES.set_forkserver_preload(PRELOADED)
    figures, rng = Figures(), random.Random(0)
    moments: Counter[str] = Counter()
    found: Counter[str] = Counter()
    with Loopback(handler=journeys.reply, delay=0.02) as server, tempfile.TemporaryDirectory() as root:
        start = journeys.arguments(server.url)
        whole = command(Path(tempfile.mkdtemp(dir=root)), start)
        assert whole.status == 0 and whole.run.text == journeys.DRAFTS[-1]
        span = whole.seconds
        while moments["in a call"] + moments["between calls"] < KILLS:
            home = Path(tempfile.mkdtemp(dir=root))
            killed = command(home, start, kill_after=rng.uniform(0, span))
            if killed.run is None:
                moments["before the run began (not counted)"] += 1
                found["a request sent before the run was saved"] += bool(prompts(server, killed))
            elif killed.status != -signal.SIGKILL or killed.run.stop_reason:
                moments["after it ended (not counted)"] += 1
                # The first run may have been slowed by other work on the machine.
                span = killed.seconds
            else:
                in_call = any(call.status == "pending" for call in killed.run.calls)
                span *= 1.05
                moments["in a call" if in_call else "between calls"] += 1
                found.update(faults(server, whole, killed, command(home, ["runs", "resume", killed.run.id])))
    for moment, count in moments.items():
        figures.note(f"kills {moment}", count)
    for fault, count in found.items():
        figures.at_most(f"runs with {fault}", count, 0)
    figures.finish()


if __name__ == "__main__":
    main()
