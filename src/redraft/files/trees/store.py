"""The contents of a snapshot's files, by id: held in memory, known to git, or left on disk."""

import hashlib
import os
import shutil
import stat
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from redraft.files.git import Git
from redraft.text.suffixes import is_program

LARGEST = 20 * 10**6
"""No file over this many bytes is read into memory."""
_HELD_CODE, _HELD_DATA = 64 * 10**6, 8 * 10**6
_UNREAD = "unread"
_NO_WAIT = getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


class TreeEntry(NamedTuple):
    kind: Literal["file", "link", "submodule", "secret", "folder of data"]
    id: str
    """This is git's name for the content. Data that was too much to read is known by its size and time."""


class OnDisk(NamedTuple):
    path: str
    size: int
    times: tuple[int, int]

    @classmethod
    def of(cls, path: str, status: os.stat_result) -> "OnDisk":
        return cls(path, status.st_size, (status.st_mtime_ns, status.st_ctime_ns))

    def is_untouched(self) -> bool:
        """Says whether the file still has the size and times that it had."""
        try:
            return self == OnDisk.of(self.path, os.lstat(self.path))
        except OSError:
            return False


class Store:
    """An id always gives the same content, whatever is saved meanwhile. Only unread data can change."""

    def __init__(self) -> None:
        self.algorithm = "sha1"
        self.on_disk: dict[str, OnDisk] = {}
        self._held: dict[str, bytes] = {}
        self._in_git: dict[str, Git] = {}

    def name(self, content: bytes) -> str:
        """Returns the id that git would give this content."""
        hashed = hashlib.new(self.algorithm, b"blob %d\0" % len(content), usedforsecurity=False)
        hashed.update(content)
        return hashed.hexdigest()

    def hold(self, content: bytes) -> str:
        """Keeps some content in memory, and returns its id."""
        name = self.name(content)
        self._held[name] = content
        return name

    def find_in(self, git: Git, ids: Iterable[str]) -> None:
        """Notes that a repository has the contents of these ids."""
        self._in_git.update(dict.fromkeys(ids, git))

    def is_in_git(self, name: str) -> bool:
        return name in self._in_git

    def capture(self, root: Path, files: Mapping[str, os.stat_result]) -> dict[str, TreeEntry]:
        """Takes in files that git does not have as they stand: all code, and the smallest of the data."""
        entries = {}
        room = {True: _HELD_CODE, False: _HELD_DATA}
        for path, status in sorted(files.items(), key=lambda item: item[1].st_size):
            file, is_code = f"{root}/{path}", is_program(path)
            with suppress(OSError):
                if stat.S_ISLNK(status.st_mode):
                    entries[path] = TreeEntry("link", self.hold(os.fsencode(os.readlink(file))))
                elif status.st_size <= min(room[is_code], LARGEST):
                    entries[path] = TreeEntry("file", self.hold(Path(file).read_bytes()))
                    room[is_code] -= status.st_size
            if path not in entries:
                entries[path] = TreeEntry("file", f"{_UNREAD} {status.st_size} {status.st_mtime_ns} {file}")
            if entries[path].kind == "file":
                self.on_disk[entries[path].id] = OnDisk.of(file, status)
        return entries

    def read(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Reads contents by id, from memory, the disk or git. It leaves out what is too large or cannot be
        read.
        """
        found, from_git = {}, dict[Git, list[str]]()
        for name in ids:
            if name in self.on_disk and self.on_disk[name].size > LARGEST:
                continue
            content = self._held[name] if name in self._held else self._from_disk(name)
            if content is not None:
                found[name] = content
            elif name in self._in_git:
                from_git.setdefault(self._in_git[name], []).append(name)
        for git, names in from_git.items():
            blobs = git.blobs(names)
            self._held.update({name: blob for name, blob in blobs.items() if len(blob) < 10**6})
            found.update(blobs)
        return found

    def copy(self, name: str, target: str) -> bool:
        """Copies a file from disk, unless it was saved since."""
        if self.on_disk[name].size < 10**6:
            # This takes half the system calls of shutil's way, and most files are small.
            content = self._from_disk(name)
            if content is not None:
                with open(target, "wb") as file:
                    file.write(content)
            return content is not None
        if not self._still_holds(name):
            return False
        try:
            shutil.copyfile(self.on_disk[name].path, target)
        except (FileNotFoundError, PermissionError):
            return False
        return self._still_holds(name)

    def _from_disk(self, name: str) -> bytes | None:
        """Reads a content from its file on disk, unless that has been saved or removed since."""
        if name not in self.on_disk:
            return None
        try:
            # Without waiting, in case a pipe has taken the file's place.
            with open(os.open(self.on_disk[name].path, os.O_RDONLY | _NO_WAIT), "rb", buffering=0) as file:
                content = file.read()
        except OSError:
            return None
        return content if self._still_holds(name) else None

    def _still_holds(self, name: str) -> bool:
        """Says whether the file on disk can still be taken for the content of this id."""
        source = self.on_disk[name]
        return os.path.isfile(source.path) if name.startswith(_UNREAD) else source.is_untouched()
