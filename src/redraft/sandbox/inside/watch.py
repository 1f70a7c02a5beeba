"""Collects what a job sends and prints, and ends it when it passes a limit."""

from __future__ import annotations

import os
import signal
import time
from contextlib import suppress
from typing import Any

from . import scratch, vitals, wire

_TICK = 0.02
_SLEEP_FACTOR = 2
# A last resort, for a job that neither computes nor sleeps.
_CLOCK_FACTOR, _CLOCK_GRACE = 30, 30


class DiskAllowance:
    """Tells whether a job has written more than it may."""

    def __init__(self, request: dict[str, Any]) -> None:
        self._folder = os.path.join(request["folder"], wire.WRITABLE)
        size, count = scratch.usage(self._folder)
        self._size, self._count = size + request["disk_mb"] * wire.MB, count + wire.MAX_NEW_FILES
        self._due = 0.0

    def exceeded(self, pid: int) -> bool:
        started = time.monotonic()
        if started < self._due:
            return False
        spent = time.process_time()
        size, count = scratch.usage(self._folder, self._count)
        self._due = started + 10 * (time.process_time() - spent)
        return bool(size + vitals.unlinked_bytes(pid) > self._size or count > self._count)


class Watch:
    """Reads a job's output until it ends, and stops it if it passes a limit."""

    def __init__(
        self, pid: int, request: dict[str, Any], disk: DiskAllowance, records: int, output: int
    ) -> None:
        self._pid, self._request, self._disk = pid, request, disk
        self._records = records
        self._open = [records, output]
        self._sent, self._output, self._printed = bytearray(), b"", 0
        self._started = self._sampled = time.monotonic()
        self._asleep = 0.0
        self._step_start = (0.0, 0.0)
        self._step_limit = request["step_seconds"]
        self._progressed = False
        self._status: int | None = None

    def until_done(self, requests: int) -> dict[str, Any]:
        try:
            breach = self._follow(requests)
            if breach and breach[0] == "timeout":
                self._ask_where()
        finally:
            self._kill()
        while self._open and not self._flooded() and self._drain(wire.readable(self._open, 0)):
            pass
        for fd in self._open:
            os.close(fd)
        return {
            "sent": bytes(self._sent),
            "output": self._output,
            "status": self._status,
            "breach": breach,
            "seconds": time.monotonic() - self._started,
        }

    def _follow(self, requests: int) -> tuple[str, str] | None:
        pause = 0.0001
        while True:
            if self._open:
                ready = wire.readable([requests, *self._open], _TICK)
            else:
                # Closed pipes nearly always mean that it is just about to exit.
                time.sleep(pause)
                pause = min(2 * pause, _TICK)
                ready = wire.readable([requests], 0)
            if requests in ready:
                return "exited", "was cancelled"
            received = self._drain(ready)
            if self._flooded():
                return wire.breach("output", self._request)
            if not received and self._reaped():
                return None
            if time.monotonic() - self._sampled >= _TICK:
                breach = self._sample()
                if breach:
                    return breach

    def _drain(self, ready: list[int]) -> bool:
        for fd in ready:
            chunk = os.read(fd, 1 << 16)
            if not chunk:
                self._open.remove(fd)
                os.close(fd)
            elif fd == self._records:
                self._sent += chunk
                self._progressed = True
            else:
                self._printed += len(chunk)
                self._output = (self._output + chunk)[-wire.OUTPUT_KEPT :]
        return bool(ready)

    def _flooded(self) -> bool:
        return bool(max(len(self._sent), self._printed) > self._request["output_mb"] * wire.MB)

    def _sample(self) -> tuple[str, str] | None:
        now, state = time.monotonic(), vitals.read(self._pid)
        elapsed, self._sampled = now - self._sampled, now
        if state.asleep:
            self._asleep += elapsed
        if self._progressed:
            self._progressed, self._step_start = False, (state.cpu, self._asleep)
            self._step_limit = wire.step_limit(self._sent, self._request)
        if state.memory > self._request["memory_mb"] * wire.MB + vitals.own_memory():
            return wire.breach("memory", self._request)
        if state.threads > wire.MAX_THREADS:
            return wire.breach("threads", self._request)
        if self._disk.exceeded(self._pid):
            return wire.breach("disk", self._request)
        return self._overtime(state.cpu, now)

    def _overtime(self, cpu: float, now: float) -> tuple[str, str] | None:
        seconds = self._request["seconds"]
        for limit, since in ((seconds, (0.0, 0.0)), (self._step_limit, self._step_start)):
            if limit and cpu - since[0] > limit:
                return "timeout", f"ran for more than {limit:g} s"
            if limit and self._asleep - since[1] > _SLEEP_FACTOR * limit:
                return "timeout", f"waited for more than {_SLEEP_FACTOR * limit:g} s"
        if now - self._started > _CLOCK_FACTOR * seconds + _CLOCK_GRACE:
            return "timeout", f"ran for more than {seconds:g} s"
        return None

    def _ask_where(self) -> None:
        """Sends the signal that makes the child dump its stack into the pipe and die."""
        os.kill(self._pid, signal.SIGXCPU)
        deadline = time.monotonic() + 1
        while self._open and not self._flooded() and time.monotonic() < deadline:
            self._drain(wire.readable(self._open, _TICK))

    def _reaped(self) -> bool:
        pid, status = os.waitpid(self._pid, os.WNOHANG)
        if pid:
            self._status = os.waitstatus_to_exitcode(status)
        return bool(pid)

    def _kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._pid, signal.SIGKILL)
        if self._status is None:
            os.kill(self._pid, signal.SIGKILL)  # it may not have its own group yet
            self._status = os.waitstatus_to_exitcode(os.waitpid(self._pid, 0)[1])
