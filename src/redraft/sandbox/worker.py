"""Talks to one fork server, which runs one job at a time."""

import os
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from redraft.sandbox import exchange
from redraft.sandbox.inside import launch, scratch, wire
from redraft.sandbox.job import Job, Outcome, Unavailable

_START_SECONDS = 120


class ServerLost(Exception):
    """The server died."""


@dataclass(frozen=True, slots=True)
class ServerSetup:
    """Says which interpreter a server runs, and how it confines its jobs."""

    python: str
    confined: bool
    landlock: int | None = None
    packages: str | None = None

    def unusable(self, cause: object) -> Unavailable:
        return Unavailable(
            f"{self.python} cannot run code ({cause}). Give --python the path of CPython 3.9 or later."
        )


class Worker:
    """Starts one server, and hands it jobs."""

    def __init__(self, setup: ServerSetup, job: Job) -> None:
        self._folder = ""
        self._request: dict[str, Any] = {}
        try:
            self._process = subprocess.Popen(
                launch.command(setup.python, "server", site=not setup.packages),
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                bufsize=0,
                cwd="/",
                env=exchange.environment(),
                # Out of the caller's group, the server survives whatever kills that, and cleans up.
                start_new_session=True,
            )
        except OSError as error:
            raise setup.unusable(error.strerror) from None
        assert self._process.stdin and self._process.stdout
        self._to, self._from = self._process.stdin.fileno(), self._process.stdout.fileno()
        self._greet(setup, job)

    def start(self, job: Job) -> None:
        if self._process.poll() is not None or not os.path.isdir(self._folder):
            raise ServerLost
        try:
            self._request = exchange.prepare(job, Path(self._folder))
        except OSError as error:
            raise Unavailable(
                f"Cannot write to {self._folder} ({error.strerror}). Make room there, or set TMPDIR."
            ) from None
        self._send(self._request)

    def stop(self) -> None:
        with suppress(ServerLost):
            self._send(None)

    def wait(self) -> Outcome:
        return exchange.outcome(self._request, self._receive())

    def close(self) -> str:
        """Ends the server, and returns the last line that it printed."""
        self._process.terminate()
        try:
            _, said = self._process.communicate(timeout=5)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
            said = b""
        if self._folder:
            scratch.remove(self._folder)
        return said.decode(errors="replace").strip().rpartition("\n")[2][:200]

    def _greet(self, setup: ServerSetup, job: Job) -> None:
        greeting = {
            "confined": setup.confined,
            "landlock": setup.landlock,
            "packages": setup.packages,
            "temp": tempfile.gettempdir(),
            "preload": job.preload,
            "modules": dict(job.modules),
        }
        try:
            self._send(greeting)
            if not wire.readable([self._from], _START_SECONDS):
                raise ServerLost
            answer = self._receive()
        except ServerLost:
            raise setup.unusable(self.close() or "it did not start") from None
        if "refusal" in answer:
            self.close()
            raise exchange.cannot_confine(answer["refusal"])
        self._folder = answer["folder"]

    def _send(self, message: object) -> None:
        try:
            wire.write(self._to, message)
        except OSError:
            raise ServerLost from None

    def _receive(self) -> Any:
        try:
            return wire.read(self._from)
        except EOFError:
            raise ServerLost from None
