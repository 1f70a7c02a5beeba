"""Runs work in a fork of a test's process, and leaves the test's world as it was.

Memory is the fork's own. Its open files are replaced with copies, and its sockets and pipes are cut. Before
it changes a file by name it sends what was there, and the parent puts that back. It starts no process.
"""

from __future__ import annotations

import binascii
import gc
import os
import stat
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from . import databases
from .unpatched import absolute, kind_of, read, real

Send = Callable[[Any], None]

_LARGEST = 16 << 20
_SILENCE_SECONDS = 20
_KILL = 9
_WRITING = os.O_WRONLY | os.O_RDWR
# For each event that changes files: which of its arguments are paths, and which are folders' descriptors.
_CHANGES = {
    "os.remove": ((0,), (1,)),
    "os.rmdir": ((0,), (1,)),
    "os.mkdir": ((0,), (2,)),
    "os.truncate": ((0,), ()),
    "os.chmod": ((0,), (2,)),
    "os.utime": ((0,), (3,)),
    "os.rename": ((0, 1), (2, 3)),
    "os.link": ((1,), (3,)),
    "os.symlink": ((1,), (2,)),
    "shutil.rmtree": ((0,), ()),
}
_CANNOT_BE_UNDONE = {
    "subprocess.Popen",
    "os.system",
    "os.exec",
    "os.fork",
    "os.forkpty",
    "os.posix_spawn",
    "os.kill",
    "os.killpg",
    "socket.connect",
    "socket.bind",
    "socket.sendto",
}
_BESIDE_A_DATABASE = ("-journal", "-wal", "-shm")


class Stopped(BaseException):
    """The fork was about to do what could not be undone."""


def in_fork(work: Callable[[Send], None], folders: list[str]) -> tuple[list[Any], float]:
    """Returns what the work sent, and its processor time. It may change files only within `folders`.

    Raises OSError where no process can be forked.
    """
    offsets = _offsets()
    reading, writing = real.pipe()
    try:
        pid = _fork()
        if pid == 0:
            _live_as_child(work, writing, folders)
    except OSError:
        real.close(reading)
        raise
    finally:
        real.close(writing)
    try:
        received = _receive(reading)
    finally:
        real.close(reading)
        with suppress(OSError):
            real.kill(pid, _KILL)
        seconds = _reap(pid)
    for descriptor, offset in offsets.items():
        with suppress(OSError):
            real.lseek(descriptor, offset, os.SEEK_SET)
    for saved in reversed([each["undo"] for each in received if "undo" in each]):
        with suppress(OSError):
            _restore(*saved)
    return [each for each in received if "undo" not in each], seconds


def _fork() -> int:
    """Forks this process without Python's warning about threads, and returns what `os.fork` does."""
    if not hasattr(real, "fork"):
        raise OSError("this system cannot fork")
    # From Python 3.12 a fork among threads warns, and a test may be counting warnings.
    filters = warnings.filters
    warnings.filters = [("ignore", None, Warning, None, 0)]
    try:
        return int(real.fork())
    finally:
        warnings.filters = filters


def _reap(pid: int) -> float:
    """Waits for a child process to end, and returns the processor seconds that it used."""
    try:
        usage = real.wait4(pid, 0)[2]
    except OSError:
        return 0.05
    return float(usage.ru_utime + usage.ru_stime)


def _receive(pipe: int) -> list[Any]:
    """Reads JSON lines from the pipe until it closes or stays silent for too long."""
    data = bytearray()
    while real.wait_to_read([pipe], [], [], _SILENCE_SECONDS)[0] and (chunk := real.read(pipe, 1 << 16)):
        data += chunk
    return [real.loads(line.decode()) for line in bytes(data).split(b"\n")[:-1]]


def _descriptors() -> Iterator[tuple[int, Any]]:
    """Yields those that are open. The system hands out the lowest free one, so a long gap is the end."""
    descriptor, last = 0, 0
    while descriptor < last + 48:
        with suppress(OSError):
            about = real.fstat(descriptor)
            last = descriptor
            yield descriptor, about
        descriptor += 1


def _offsets() -> dict[int, int]:
    """Returns the position of each file that is open for reading, which a fork would share and move."""
    regular = [each for each, about in _descriptors() if stat.S_ISREG(about.st_mode) and _mode(each) == 0]
    return {each: real.lseek(each, 0, os.SEEK_CUR) for each in regular}


def _mode(descriptor: int) -> int:
    """Returns the flags for writing with which a descriptor was opened, or 0 if it is read-only."""
    import fcntl

    return int(fcntl.fcntl(descriptor, fcntl.F_GETFL)) & _WRITING


def _live_as_child(work: Callable[[Send], None], pipe: int, folders: list[str]) -> None:
    """Cuts the fork off from the test's files, does the work, and exits without returning."""

    def send(message: Any) -> None:
        data = real.dumps(message).encode() + b"\n"
        while data:
            data = data[real.write(pipe, data) :]

    try:
        sys.settrace(None)
        # A collection would write to every page, and would run the finalizers of the test's objects.
        gc.disable()
        _detach(pipe, folders[-1])
        journal = _Journal(send, folders)
        for file in databases.files():
            journal.save_beside(file)
        sys.addaudithook(journal.audit)
        work(send)
    finally:
        real._exit(0)


def _detach(pipe: int, temporary: str) -> None:
    """Points the fork's pipes and sockets at the null device, and its writable files at copies."""
    opened = list(_descriptors())
    nothing = real.open(os.devnull, os.O_RDWR)
    for descriptor, about in opened:
        if descriptor == pipe or stat.S_ISDIR(about.st_mode):
            continue
        if descriptor <= 2 or not stat.S_ISREG(about.st_mode):
            real.dup2(nothing, descriptor)
        elif _mode(descriptor):
            _replace_with_copy(descriptor, about.st_size, f"{temporary}/.fork-{real.getpid()}")


def _replace_with_copy(descriptor: int, size: int, path: str) -> None:
    """Makes a descriptor refer to a nameless copy of its file, at the same position."""
    copy = real.open(path, os.O_RDWR | os.O_CREAT | os.O_EXCL, 0o600)
    real.unlink(path)
    if _mode(descriptor) == os.O_RDWR:
        if size > 8 * _LARGEST:
            raise Stopped
        real.write(copy, real.pread(descriptor, size, 0))
    real.lseek(copy, real.lseek(descriptor, 0, os.SEEK_CUR), os.SEEK_SET)
    real.dup2(copy, descriptor)
    real.close(copy)


class _Journal:
    """Sends the parent what each path held before the fork first changed it."""

    def __init__(self, send: Send, folders: list[str]) -> None:
        self._send = send
        self._folders = tuple(os.path.join(folder, "") for folder in folders)
        self._saved: set[str] = set()
        self._removing = False
        self._room = _LARGEST
        self._lock = threading.RLock()

    def audit(self, event: str, args: tuple[Any, ...]) -> None:
        """Saves a path before an audited event changes it, and stops the fork if that cannot be undone."""
        if event in _CANNOT_BE_UNDONE:
            raise Stopped
        if event == "open" and args[2] & _WRITING:
            self._save_argument(args[0])
        elif event == "sqlite3.connect":
            self._save_database(real.fsdecode(args[0]))
        elif event in _CHANGES:
            paths, relative_to = _CHANGES[event]
            self._removing |= event == "shutil.rmtree"
            if all(args[at] in (None, -1) for at in relative_to):
                for at in paths:
                    self._save_argument(args[at])
            elif not self._removing:
                raise Stopped

    def _save_database(self, name: str) -> None:
        """Saves the file that `sqlite3.connect` was given, unless the database is in memory."""
        if name and ":memory:" not in name and "mode=memory" not in name:
            file = absolute(name.removeprefix("file:").partition("?")[0])
            self._save_argument(file)
            self.save_beside(file)

    def save_beside(self, database: str) -> None:
        """Saves the journal files that SQLite keeps beside a database."""
        for ending in _BESIDE_A_DATABASE:
            self._save_argument(database + ending)

    def _save_argument(self, path: Any) -> None:
        """Sends what a path holds now, once. Stops the fork if the path lies outside its folders."""
        if isinstance(path, int) or absolute(path) == os.devnull:
            return
        resolved = os.path.realpath(absolute(path))
        if not resolved.startswith(self._folders):
            raise Stopped
        with self._lock:
            for each in {absolute(path), resolved} - self._saved:
                self._saved.add(each)
                self._send({"undo": [each, self._contents(each)]})

    def _contents(self, path: str) -> Any:
        """Describes what is at a path, as JSON from which `_restore` can put it back."""
        kind = kind_of(path)
        if kind in ("absent", "other"):
            return {"kind": kind}
        if kind == "link":
            return {"kind": kind, "target": real.readlink(path)}
        about = real.lstat(path)
        self._room -= about.st_size
        if self._room < 0:
            raise Stopped
        found = {
            "kind": kind,
            "mode": stat.S_IMODE(about.st_mode),
            "times": (about.st_atime_ns, about.st_mtime_ns),
        }
        if kind == "file":
            return {**found, "data": binascii.b2a_base64(read(path, _LARGEST)).decode()}
        return {**found, "within": {name: self._contents(f"{path}/{name}") for name in real.listdir(path)}}


def _restore(path: str, saved: dict[str, Any]) -> None:
    """Puts back what a path held. A file is written in place, since the test may have it open."""
    kind = saved["kind"]
    if kind_of(path) != kind or kind == "link":
        _remove(path)
    if kind == "link":
        real.symlink(saved["target"], path)
    elif kind == "file":
        data = binascii.a2b_base64(saved["data"])
        with real.FileIO(real.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "w") as file:
            file.write(data)
            file.truncate(len(data))
    elif kind == "folder":
        with suppress(FileExistsError):
            real.mkdir(path)
        for name in {*real.listdir(path), *saved["within"]}:
            _restore(f"{path}/{name}", saved["within"].get(name, {"kind": "absent"}))
    if "mode" in saved:
        real.chmod(path, saved["mode"])
        real.utime(path, ns=tuple(saved["times"]))


def _remove(path: str) -> None:
    """Deletes whatever is at a path, a folder with all that it holds."""
    if kind_of(path) == "folder":
        for name in real.listdir(path):
            _remove(f"{path}/{name}")
        real.rmdir(path)
    elif kind_of(path) != "absent":
        real.unlink(path)
