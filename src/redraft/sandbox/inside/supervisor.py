"""Starts one shell command confined, and leaves nothing of it behind.

The command prints to this process's stderr. How it ended goes to stdout, which it does not share. It is
stopped when stdin closes, and so also when redraft is killed.
"""

from __future__ import annotations

import json
import math
import os
import signal
import socket
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from typing import Any, NoReturn

from . import launch, scratch, seatbelt, wire
from .wire import Refusal

MOST_PROCESSES = 512
LARGEST_FILE = 2 << 30
_TICK = 0.25
_FIRST_FILES = 256
_CONFINED = b"."

Request = dict[str, Any]
RunScript = Callable[[Request], None]


class _Fork:
    """Stands for a forked child, as far as a `Popen` is used here."""

    def __init__(self, pid: int) -> None:
        self.pid = pid
        self._status: int | None = None

    def wait(self, timeout: float = math.inf) -> int:
        deadline = time.monotonic() + timeout
        while self._status is None:
            pid, status = os.waitpid(self.pid, os.WNOHANG)
            if pid:
                self._status = os.waitstatus_to_exitcode(status)
            elif time.monotonic() > deadline:
                raise subprocess.TimeoutExpired("the command", timeout)
            else:
                time.sleep(0.01)
        return self._status

    def kill(self) -> None:
        os.kill(self.pid, signal.SIGKILL)


def main(folder: str, run_script: RunScript | None = None) -> None:
    """Supervises the request in a folder. `run_script` is tried first, and returns if it cannot serve."""
    try:
        ending = _supervise(launch.collect(folder), run_script)
    except (Refusal, OSError, subprocess.SubprocessError) as error:
        ending = {"refusal": str(error)}
    scratch.remove(folder)
    with suppress(OSError):
        print(json.dumps(ending), flush=True)
    os._exit(0)


def _supervise(request: Request, run_script: RunScript | None) -> dict[str, Any]:
    if sys.platform == "linux":
        from .linux import adopt_orphans

        adopt_orphans()
    process, caller = _start(request, run_script), threading.Thread(target=os.read, args=(0, 1), daemon=True)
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


def _start(request: Request, run_script: RunScript | None) -> subprocess.Popen[bytes] | _Fork:
    options: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": 2, "start_new_session": True}
    options.update(cwd=request["cwd"], env=request["environment"])
    if not request["confined"]:
        return subprocess.Popen(request["command"], shell=True, **options)
    if sys.platform == "darwin":
        confined = seatbelt.for_programs(request["readable"], os.path.join(request["folder"], wire.WRITABLE))
        return subprocess.Popen([*confined, "/bin/sh", "-c", request["command"]], **options)
    if sys.platform != "linux":
        raise Refusal(f"there is no sandbox for {sys.platform}, though there is one under WSL2")
    return _start_on_linux(request, run_script)


def _start_on_linux(request: Request, run_script: RunScript | None) -> _Fork:
    from . import modes
    from .linux import Linux

    policy = Linux(request["readable"], None, programs=True)
    ours, theirs = socket.socketpair()
    child = _Fork(os.fork())
    if child.pid == 0:
        try:
            _confine(request, policy, theirs)
            _become_command(request, run_script)
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(1)
    theirs.close()
    answer, listeners, _, _ = socket.recv_fds(ours, 500, 1)
    if answer != _CONFINED:
        child.wait()
        raise Refusal(answer.decode(errors="replace") or "the command could not be confined")
    writable = os.path.join(request["folder"], wire.WRITABLE)
    for listener in listeners:
        threading.Thread(target=modes.serve, args=(listener, writable), daemon=True).start()
    return child


def _confine(request: Request, policy: Any, supervisor: socket.socket) -> None:
    """Confines this process, and tells the supervisor that it has, or why it cannot."""
    import resource

    try:
        os.setsid()
        os.chdir(request["cwd"])
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        hard = resource.getrlimit(resource.RLIMIT_FSIZE)[1]
        largest = LARGEST_FILE if hard < 0 else min(hard, LARGEST_FILE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest, largest))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        listeners = policy.confine_programs(request)
        _prove(request["folder"])
    except (OSError, Refusal) as error:
        supervisor.send(str(error).encode())
        raise
    socket.send_fds(supervisor, [_CONFINED], listeners)
    # With the listener, the command could answer its own requests.
    os.closerange(3, max([_FIRST_FILES, *listeners]) + 1)


def _become_command(request: Request, run_script: RunScript | None) -> NoReturn:
    if run_script:
        run_script(request)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    os.execve("/bin/sh", ["/bin/sh", "-c", request["command"]], request["environment"])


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
    """Gives each process below this one, with its memory in pages. Only Linux can list them."""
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


def _end_all(process: subprocess.Popen[bytes] | _Fork) -> None:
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
