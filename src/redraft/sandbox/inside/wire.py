"""Holds the framing, names and wording on which the caller, the server and the child agree."""

from __future__ import annotations

import marshal
import os
import select
from contextlib import suppress
from typing import Any

MB = 1 << 20
OUTPUT_KEPT = 16_000
MAX_THREADS = 256
MAX_NEW_FILES = 5_000

PREFIX = "redraft-sandbox-"
WRITABLE = "job"
WORK = os.path.join(WRITABLE, "work")
TEMP = os.path.join(WRITABLE, "tmp")
PAYLOAD = "payload"

RECORD = b"R"
ENDING = b"E"
LIMIT = b"L"

ENVIRONMENT = {
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "LANG": "C.UTF-8",
    # Each of these would otherwise reserve memory for every core or thread.
    "MALLOC_ARENA_MAX": "1",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
}

_MAGIC = b"rdft"


class Refusal(Exception):
    """This machine cannot confine a job."""


def breach(kind: str, request: dict[str, Any]) -> tuple[str, str]:
    return kind, {
        "memory": f"needed more than {request['memory_mb']} MB of memory",
        "output": f"produced more than {request['output_mb']} MB of output",
        "disk": f"wrote more than {request['disk_mb']} MB or {MAX_NEW_FILES} files",
        "threads": f"started more than {MAX_THREADS} threads",
    }[kind]


def step_limit(sent: bytes | bytearray, request: dict[str, Any]) -> float | None:
    """Gives the limit on the current step: what the last record asked for, or else the job's own."""
    token = request["token"].encode()
    last = sent.rfind(token + RECORD)
    _, asked, seconds = sent[max(last - 80, 0) : max(last, 0)].rpartition(token + LIMIT)
    with suppress(ValueError):
        if asked and seconds.count(b"\n") == 1:
            return float(seconds)
    limit: float | None = request["step_seconds"]
    return limit


def write(fd: int, message: Any) -> None:
    body = marshal.dumps(message, 4)
    data = memoryview(_MAGIC + len(body).to_bytes(8, "big") + body)
    while data:
        data = data[os.write(fd, data) :]


def read(fd: int) -> Any:
    """Raises EOFError when the other side has gone."""
    start = _exactly(fd, len(_MAGIC))
    # A wrapper script or a site hook may print something before the server starts.
    while start != _MAGIC:
        start = start[1:] + _exactly(fd, 1)
    return marshal.loads(_exactly(fd, int.from_bytes(_exactly(fd, 8), "big")))


def readable(fds: list[int], seconds: float) -> list[int]:
    if not hasattr(select, "poll"):  # some builds for macOS
        return select.select(fds, [], [], seconds)[0]
    poll = select.poll()
    for fd in fds:
        poll.register(fd, select.POLLIN)
    return [fd for fd, _ in poll.poll(seconds * 1000)]


def _exactly(fd: int, size: int) -> bytes:
    data = bytearray()
    while len(data) < size:
        chunk = os.read(fd, min(size - len(data), MB))
        if not chunk:
            raise EOFError
        data += chunk
    return bytes(data)
