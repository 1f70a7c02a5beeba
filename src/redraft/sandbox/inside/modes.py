"""Does a confined command's `chmod` on its behalf.

Landlock cannot keep the call to a folder, and a linker needs it. So the filter hands each one to the
supervisor, which makes it only on a file inside that folder. A `utime` that gives no time comes here too,
and only learns whether its file exists.
"""

from __future__ import annotations

import errno
import fcntl
import os
import struct
from contextlib import suppress

from . import syscalls

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_NOTICE, _ANSWER = struct.Struct("QIIiIQ6Q"), struct.Struct("QqiI")
_CURRENT_FOLDER, _LONGEST_PATH = -100, 4096


def serve(listener: int, writable: str) -> None:
    """Runs until this process ends."""
    names = {syscalls.number(name, os.uname().machine): name for name in (*syscalls.MODES, "utimensat")}
    while True:
        # The caller may be killed at any point of this.
        with suppress(OSError):
            notice = bytearray(_NOTICE.size)
            fcntl.ioctl(listener, _RECEIVE, notice)
            ticket, pid, _, number, _, _, *arguments = _NOTICE.unpack(notice)
            error = 0
            try:
                path, mode = _meant(names[number], pid, arguments)
                if names[number] == "utimensat":
                    os.stat(path)
                else:
                    _change(path, mode, writable)
            except OSError as refusal:
                error = refusal.errno or errno.EPERM
            except (OverflowError, ValueError):
                error = errno.EFAULT
            fcntl.ioctl(listener, _SEND, _ANSWER.pack(ticket, 0, -error, 0))


def _meant(call: str, pid: int, arguments: list[int]) -> tuple[str, int]:
    """Gives the file that a call means, by a path that holds in this process, and the mode."""
    own, fd = f"/proc/{pid}", struct.unpack("i", struct.pack("I", arguments[0] & 0xFFFFFFFF))[0]
    if call == "fchmod":
        return f"{own}/fd/{fd}", arguments[1]
    fd, address, mode = (_CURRENT_FOLDER, *arguments[:2]) if call == "chmod" else (fd, *arguments[1:3])
    with open(f"{own}/mem", "rb", buffering=0) as memory:
        path = os.fsdecode(os.pread(memory.fileno(), _LONGEST_PATH, address).partition(b"\0")[0])
    if path.startswith("/proc/self/"):
        return path.replace("/proc/self", own, 1), mode
    start = f"{own}/cwd" if fd == _CURRENT_FOLDER else f"{own}/fd/{fd}"
    return os.path.join(start, path) if path else start, mode


def _change(path: str, mode: int, writable: str) -> None:
    # Held open, so that the file which is judged is the file which is changed.
    fd = os.open(path, os.O_PATH)
    try:
        if not os.readlink(held := f"/proc/self/fd/{fd}").startswith(os.path.join(writable, "")):
            raise PermissionError(errno.EPERM, "outside the copy")
        os.chmod(held, mode & 0o777)
    finally:
        os.close(fd)
