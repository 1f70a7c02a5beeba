"""Turns a job into a folder and a request, and a server's reply into an outcome."""

import json
import os
import re
from contextlib import suppress
from pathlib import Path, PurePath
from typing import Any

from redraft.sandbox.inside import wire
from redraft.sandbox.job import Ending, Job, Outcome, Unavailable

# What an interpreter may need in order to start and find its packages. No job sees these.
_INHERITED = ("HOME", "PATH", "LD_LIBRARY_PATH", "PYTHONUSERBASE", "PYENV_VERSION", "SYSTEMROOT", "APPDATA")
_LONG_AGO = 1_000_000_000


def environment() -> dict[str, str]:
    return {name: os.environ[name] for name in _INHERITED if name in os.environ} | wire.ENVIRONMENT


def cannot_confine(cause: str) -> Unavailable:
    return Unavailable(
        f"Code cannot be confined here: {cause}. "
        "To run it unprotected, pass --unconfined, or unconfined=True in Python or a notebook."
    )


def prepare(job: Job, folder: Path) -> dict[str, Any]:
    """Writes a job into a folder, and returns the request for it.

    The files and the payload go by way of the disk, so that no later job inherits them from the server.
    """
    work = folder / wire.WORK
    work.mkdir(parents=True)
    (folder / wire.TEMP).mkdir()
    for name, content in job.files.items():
        if PurePath(name).anchor or ".." in PurePath(name).parts:
            raise ValueError(f"{name!r} is outside the scratch folder")
        file = work / name
        if "/" in name:
            file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content.encode(errors="backslashreplace") if isinstance(content, str) else content)
    for name in job.guarded:
        # An edit must show even if it comes within the same tick of the file system's clock.
        os.utime(work / name, (_LONG_AGO, _LONG_AGO))
    (folder / wire.PAYLOAD).write_bytes(json.dumps(job.payload).encode())
    limits = ("seconds", "step_seconds", "memory_mb", "disk_mb", "output_mb")
    return {name: getattr(job, name) for name in ("script", "path", "guarded", *limits)} | {
        "modules": dict(job.modules),
        "folder": str(folder),
        "token": os.urandom(8).hex(),
    }


def outcome(request: dict[str, Any], reply: dict[str, Any]) -> Outcome:
    records, ending, rest = _read(reply["sent"], request["token"].encode())
    if ending and ending[0] == "unconfined":
        raise cannot_confine(ending[1])
    ended, detail = reply["breach"] or ending or _death(reply["status"], request)
    return Outcome(
        records,
        ended,
        detail,
        output=reply["output"].decode(errors="replace"),
        seconds=reply["seconds"],
        changed=tuple(reply["changed"]),
        stack=_stack(rest, os.path.join(request["folder"], wire.WORK, "")),
    )


def _read(sent: bytes, token: bytes) -> tuple[list[Any], Any, str]:
    """Returns the records, the closing record, and the lines without the token, where a stack dump may be."""
    records, ending, rest = [], None, []
    for line in sent.split(b"\n"):
        if not line.startswith(token):
            rest.append(line[:1000])
            continue
        kind, body = line[len(token) : len(token) + 1], line[len(token) + 1 :]
        with suppress(ValueError, RecursionError):  # a kill can cut the last record short
            if kind == wire.RECORD:
                records.append(json.loads(body))
            elif kind == wire.ENDING:
                ending = json.loads(body)
    return records, ending, b"\n".join(rest[-400:]).decode(errors="replace")


def _death(status: int, request: dict[str, Any]) -> tuple[Ending, str]:
    import signal

    if status >= 0:
        return "exited", f"ended the process early, with status {status}"
    name = next((each.name for each in signal.Signals if each == -status), f"signal {-status}")
    if name == "SIGXFSZ":
        return "disk", wire.breach("disk", request)[1]
    if name == "SIGXCPU":
        return "timeout", f"ran for more than {request['seconds']:g} s"
    return "crashed", f"crashed the interpreter ({name})"


def _stack(dump: str, work: str) -> tuple[tuple[str, int], ...]:
    frames = re.findall(r'^  File "(.*)", line (\d{1,9}) in ', dump, re.MULTILINE)
    inside = [(file.removeprefix(work), int(line)) for file, line in frames if file.startswith(work)]
    return tuple((file.replace(os.sep, "/"), line) for file, line in inside)
