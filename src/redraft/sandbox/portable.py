"""Runs unconfined jobs where there is no fork, as on Windows. Only time and output are limited."""

import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

from redraft.sandbox import exchange
from redraft.sandbox.inside import launch, scratch, wire
from redraft.sandbox.job import Job, Outcome
from redraft.sandbox.ticket import Ticket
from redraft.sandbox.worker import ServerSetup

# The clock is all there is to go by, and it also counts a cold start and other programs' turns.
_SLACK = 3
_START_SECONDS = 5


def run(setup: ServerSetup, job: Job, ticket: Ticket) -> Outcome:
    folder = Path(tempfile.mkdtemp(prefix=wire.PREFIX)).resolve()
    try:
        request = exchange.prepare(job, folder)
        launch.leave(request)
        stamps = scratch.stamps(request)
        sent, printed = folder / "sent", folder / "printed"
        started = time.monotonic()
        with sent.open("wb") as records, printed.open("wb") as output:
            try:
                process = subprocess.Popen(
                    launch.command(setup.python, "child", str(folder)),
                    stdin=subprocess.DEVNULL,
                    stdout=records,
                    stderr=output,
                    env=exchange.environment(),
                )
            except OSError as error:
                raise setup.unusable(error.strerror) from None
        with process, ticket.stopping_with(process.kill):
            breach = _watch(process, request, sent, printed)
            process.kill()
        reply = {
            "sent": sent.read_bytes(),
            "output": printed.read_bytes()[-wire.OUTPUT_KEPT :],
            "status": process.returncode,
            "breach": breach,
            "seconds": time.monotonic() - started,
            "changed": scratch.changed(request, stamps),
        }
        return exchange.outcome(request, reply)
    finally:
        scratch.remove(str(folder))


def _watch(
    process: subprocess.Popen[bytes], request: dict[str, Any], sent: Path, printed: Path
) -> tuple[str, str] | None:
    started = step_started = time.monotonic() + _START_SECONDS
    seen, step_limit = 0, request["step_seconds"]
    while process.poll() is None:
        time.sleep(0.01)
        now, size = time.monotonic(), sent.stat().st_size
        if size > seen:
            seen, step_started, step_limit = size, now, wire.step_limit(sent.read_bytes(), request)
        if max(size, printed.stat().st_size) > request["output_mb"] * wire.MB:
            return wire.breach("output", request)
        for limit, since in ((request["seconds"], started), (step_limit, step_started)):
            if limit and now - since > _SLACK * limit:
                return "timeout", f"ran for more than {limit:g} s"
    return None
