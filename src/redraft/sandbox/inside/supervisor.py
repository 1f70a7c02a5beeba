"""Starts one shell command confined, and leaves nothing of it behind.

The command prints to this process's stderr. How it ended goes to stdout, which it does not share. It is
stopped when stdin closes, and so also when redraft is killed.
"""

from __future__ import annotations

import json
import os
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from . import launch, scratch, seatbelt, wire
from .wire import Refusal

MOST_PROCESSES = 512
LARGEST_FILE = 2 << 30
_TICK = 0.25


def main(folder: str) -> None:
    try:
        ending = _supervise(launch.collect(folder))
    except (Refusal, OSError, subprocess.SubprocessError) as error:
        ending = {"refusal": str(error)}
    scratch.remove(folder)
    with suppress(OSError):
        print(json.dumps(ending), flush=True)
    os._exit(0)


def _supervise(request: dict[str, Any]) -> dict[str, Any]:
    if sys.platform == "linux":
        from .linux import adopt_orphans

        adopt_orphans()
    process, caller = _start(request), threading.Thread(target=os.read, args=(0, 1), daemon=True)
    caller.start()
    deadline = time.monotonic() + request["seconds"]
    try:
        while caller.is_alive():
            with suppress(subprocess.TimeoutExpired):
                return {"status": process.wait(_TICK)}
            if time.monotonic() > deadline:
                return {"stopped": f"stopped after {request['seconds']:g} s", "timed_out": True}
            if excess := _excess():
                return {"stopped": excess}
        return {"stopped": "cancelled"}
    finally:
        _end_all(process)


def _start(request: dict[str, Any]) -> subprocess.Popen[bytes]:
    options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": 2, "start_new_session": True}
    options.update(cwd=request["cwd"], env=request["environment"])
    command, writable = request["command"], os.path.join(request["folder"], wire.WRITABLE)
    if not request["confined"]:
        return subprocess.Popen(command, shell=True, **options)
    if sys.platform == "darwin":
        confined = seatbelt.for_programs(request["readable"], writable)
        return subprocess.Popen([*confined, "/bin/sh", "-c", command], **options)
    if sys.platform != "linux":
        raise Refusal(f"there is no sandbox for {sys.platform}, though there is one under WSL2")
    import resource

    from . import modes
    from .linux import Linux

    policy, (ours, theirs) = Linux(request["readable"], None, programs=True), socket.socketpair()

    def confine() -> None:
        hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        resource.setrlimit(
            resource.RLIMIT_FSIZE, (LARGEST_FILE if hard < 0 else min(hard, LARGEST_FILE),) * 2
        )
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        try:
            listeners = policy.confine_programs(request)
            _prove(request["folder"])
        except (OSError, Refusal) as error:
            theirs.send(str(error).encode())
            raise
        socket.send_fds(theirs, [b"."], listeners)

    try:
        process = subprocess.Popen(command, shell=True, preexec_fn=confine, **options)
    except subprocess.SubprocessError:
        theirs.close()
        raise Refusal(ours.recv(500).decode(errors="replace")) from None
    for listener in socket.recv_fds(ours, 1, 1)[1]:
        threading.Thread(target=modes.serve, args=(listener, writable), daemon=True).start()
    return process


def _prove(folder: str) -> None:
    attempts: dict[str, Callable[[], object]] = {
        "read other files": lambda: os.listdir(folder),
        "write other files": lambda: open(os.path.join(folder, "request"), "a").close(),
        "use the network": socket.socket,
    }
    for name, attempt in attempts.items():
        with suppress(PermissionError):
            attempt()
            raise Refusal(f"in a self-test, a command could still {name}")


def _descendants() -> dict[int, int]:
    """Each with its memory in pages. Only Linux can list them."""
    children: dict[int, dict[int, int]] = {}
    for name in filter(str.isdigit, os.listdir("/proc") if sys.platform == "linux" else ()):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            children.setdefault(int(fields[1]), {})[int(name)] = int(fields[21])
    found, pending = {}, [os.getpid()]
    while pending:
        more = children.pop(pending.pop(), {})
        found.update(more)
        pending += more
    return found


def _excess() -> str:
    processes = _descendants()
    if len(processes) > MOST_PROCESSES:
        return f"stopped for starting over {MOST_PROCESSES} processes"
    if processes and sum(processes.values()) > 0.75 * os.sysconf("SC_PHYS_PAGES"):
        return "stopped for using most of the machine's memory"
    return ""


def _end_all(process: subprocess.Popen[bytes]) -> None:
    with suppress(OSError):
        os.killpg(process.pid, signal.SIGKILL) if hasattr(os, "killpg") else process.kill()
    process.wait()
    # What left the group, as a daemon does, has been adopted by this process.
    while left := _descendants():
        for pid in left:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        for pid in left:
            with suppress(OSError):
                os.waitpid(pid, 0)
