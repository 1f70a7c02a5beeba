"""Reads what a running job is using, from /proc or, where there is none, from `ps`."""

from __future__ import annotations

import os
import resource
import sys
from contextlib import suppress
from typing import NamedTuple


class Vitals(NamedTuple):
    """Holds one sample of what a process is using."""

    cpu: float = 0.0
    memory: int = 0
    threads: int = 1
    asleep: bool = False
    """Waiting of its own accord, and not for a core or the disk."""


def read(pid: int) -> Vitals:
    try:
        return from_proc(pid) if sys.platform == "linux" else from_ps(pid)
    except (OSError, ValueError, IndexError):  # it has just ended
        return Vitals()


def from_proc(pid: int) -> Vitals:
    fields = _stat(f"/proc/{pid}")
    threads = int(fields[17])
    states = {fields[0]}
    for task in os.listdir(f"/proc/{pid}/task") if threads > 1 else ():
        with suppress(OSError, IndexError):
            states.add(_stat(f"/proc/{pid}/task/{task}")[0])
    cpu = (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")
    return Vitals(cpu, int(fields[21]) * resource.getpagesize(), threads, not states & {b"R", b"D"})


def from_ps(pid: int) -> Vitals:
    import subprocess

    command = ["/bin/ps", "-o", "time=", "-o", "rss=", "-o", "state=", "-p", str(pid)]
    clock, kilobytes, state = subprocess.run(command, capture_output=True, text=True).stdout.split()
    cpu = sum(float(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
    return Vitals(cpu, int(kilobytes) * 1024, asleep=state[0] not in "RUD")


def own_memory() -> int:
    """Gives the memory that a child starts with, and is not charged for."""
    if sys.platform != "linux":
        return 0
    return int(_stat("/proc/self")[21]) * resource.getpagesize()


def unlinked_bytes(pid: int) -> int:
    """Counts the disk held by files that are open but no longer in any folder."""
    sizes = {}
    with suppress(OSError):
        for fd in os.listdir(f"/proc/{pid}/fd"):
            with suppress(OSError):
                status = os.stat(f"/proc/{pid}/fd/{fd}")
                if status.st_nlink == 0:
                    sizes[status.st_ino] = status.st_blocks * 512
    return sum(sizes.values())


def _stat(folder: str) -> list[bytes]:
    with open(f"{folder}/stat", "rb") as file:
        return file.read().rpartition(b")")[2].split()
