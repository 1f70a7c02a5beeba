"""A repository's files as they stand in a commit, the index or the working tree. Nothing is written."""

import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property
from typing import Literal, NamedTuple

from redraft.core.errors import UsageError
from redraft.files.git import Git
from redraft.files.names import folders_above
from redraft.files.secrets.masking import notice
from redraft.files.trees.store import LARGEST, OnDisk, Store, TreeEntry
from redraft.files.trees.tree import Tree
from redraft.files.trees.untracked import Statuses, TooManyFiles, UntrackedFiles, sealed

_SUBMODULE, _EXECUTABLE = "160000", "100755"
_KINDS: dict[str, Literal["link", "submodule"]] = {"120000": "link", _SUBMODULE: "submodule"}
_INDEXED = re.compile(
    r"(\S) (\d+) (\w+) (\d)\t([^\0]*)\0"
    r"  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)\t.*\n"
)


class _Stored(NamedTuple):
    """This is a file in a commit or the index."""

    path: str
    mode: str
    id: str
    is_sparse: bool = False
    in_conflict: bool = False
    stamp: tuple[int, ...] = ()

    @property
    def entry(self) -> TreeEntry:
        return sealed(self.path, TreeEntry(_KINDS.get(self.mode, "file"), self.id))


class Repository:
    """This takes trees from a repository. It reads the disk once, and lends each the same files."""

    def __init__(self, git: Git, store: Store | None = None) -> None:
        self.git, self.root = git, git.root
        self._store = store or Store()
        self._is_real = cache(lambda folder: os.path.realpath(self.root / folder) == str(self.root / folder))

    def sides(self, revision: str | None, *, staged: bool) -> tuple[Tree, Tree]:
        """Gives the base and the change, chosen as `git diff` would choose them."""
        first, dots, second = [*re.split(r"(\.\.\.?)", revision or "", maxsplit=1), "", ""][:3]
        first, second = first or "HEAD", second or "HEAD"
        if dots and staged:
            raise UsageError("--staged cannot go with a range of commits. Give one or the other.")
        if dots == "...":
            return self.commit(self.git.common_ancestor(first, second)), self.commit(second)
        if dots:
            return self.commit(first), self.commit(second)
        if staged and not revision and not self.git.commit("HEAD"):
            old = self._stored("an empty repository", [])
        else:
            old = self.commit(first)
        if conflicts := [row.path for row in self._index if row.in_conflict]:
            raise UsageError(f"{conflicts[0]} has a merge conflict. Resolve it, and git add the file.")
        return old, self._stored("the staged change", self._index) if staged else self.working

    def commit(self, revision: str) -> Tree:
        """Takes the tree of a commit."""
        commit, rows = self.git.known(revision), []
        for line in self.git.listed("ls-tree", "-r", "--full-tree", commit):
            about, _, path = line.partition("\t")
            if not {"..", ".", "", ".git"}.intersection(path.split("/")):
                rows.append(_Stored(path, about[:6], about.rpartition(" ")[2]))
        return self._stored(revision[:10] if commit.startswith(revision[:20]) else revision, rows)

    @cached_property
    def working(self) -> Tree:
        """Takes the working tree: the tracked and untracked files, with the ignored ones lent."""
        disk = UntrackedFiles(self.root, self._store)
        self._add_tracked(disk)
        ignored = self._untracked(disk, "--ignored")
        untracked = self._untracked(disk)
        disk.add(self._statuses(untracked), others=[*(row.path for row in self._index), *ignored])
        lent = self._statuses(ignored)
        for folder in (path[:-1] for path in ignored if path.endswith("/")):
            lent.update(disk.lendable(folder))
        # git lists a repository within this one as a folder.
        nested = [path[:-1] for path in untracked if path.endswith("/")]
        for folder in (*nested, *(row.path for row in self._index if row.mode == _SUBMODULE)):
            with suppress(TooManyFiles):
                lent.update(disk.walk(folder, most=20_000) if self._is_real(folder) else {})
        disk.lend({path: status for path, status in lent.items() if path not in disk.entries})
        return disk.tree("the working tree")

    def tracks(self, name: str) -> bool:
        """Says whether git has a file of that name, in any folder."""
        return any(posixpath.basename(row.path) == name for row in self._index)

    def _stored(self, label: str, rows: list[_Stored]) -> Tree:
        """Makes a tree of a commit or the index, and lends it the working tree's ignored files."""
        self._store.find_in(self.git, (row.id for row in rows))
        entries = {row.path: row.entry for row in rows}
        lent = {path: entry for path, entry in self.working.lent.items() if path not in entries}
        executable = {row.path for row in rows if row.mode == _EXECUTABLE}
        executable.update(self.working.executable.intersection(lent))
        tree = replace(
            self.working, label=label, entries=entries, lent=lent, executable=frozenset(executable)
        )
        notice(tree)
        return tree

    @cached_property
    def _index(self) -> list[_Stored]:
        """Lists the files in git's index, each with the times and size that git last saw."""
        listed = os.fsdecode(self.git.ask("ls-files", "-z", "--stage", "-t", "--debug"))
        rows = [
            _Stored(path, mode, name, tag == "S", stage != "0", tuple(map(int, stamp)))
            for tag, mode, name, stage, path, *stamp in _INDEXED.findall(listed)
        ]
        if len(rows) != listed.count("\0"):
            raise UsageError("This git lists its index in a way that redraft cannot read. Upgrade git.")
        if rows and len(rows[0].id) == 64:
            self._store.algorithm = "sha256"
        return [row for row in rows if not {"..", ""}.intersection(row.path.split("/"))]

    def _add_tracked(self, disk: UntrackedFiles) -> None:
        """Adds the tracked files as they stand on disk.

        As in git, a file is read only if its size or times differ from the index's, or could have.
        """
        written = 0
        with suppress(OSError):
            written = os.stat(self.root / self.git.line("rev-parse", "--git-path", "index")).st_mtime_ns
        self._store.find_in(self.git, (row.id for row in self._index))
        edited: Statuses = {}
        for row in self._index:
            status = self._status(row.path)
            if row.is_sparse or row.mode == _SUBMODULE:
                disk.entries[row.path] = row.entry
            elif status and (_is_as_indexed(row, status, written) or self._has_same_content(row, status)):
                disk.entries[row.path] = row.entry
                if stat.S_ISREG(status.st_mode):
                    self._store.on_disk[row.id] = OnDisk.of(f"{self.root}/{row.path}", status)
            elif status:
                edited[row.path] = status
            if status and status.st_mode & stat.S_IXUSR:
                disk.executable.add(row.path)
        for path, entry in self._store.capture(self.root, edited).items():
            disk.entries[path] = sealed(path, entry)

    def _has_same_content(self, row: _Stored, status: os.stat_result) -> bool:
        """Says whether a file on disk has the content that git has for it, apart from line ends."""
        if not stat.S_ISREG(status.st_mode) or row.mode in _KINDS:
            return False
        with suppress(OSError), open(self.root / row.path, "rb") as file:
            if status.st_size > LARGEST:
                hashed = hashlib.new(
                    self._store.algorithm, b"blob %d\0" % status.st_size, usedforsecurity=False
                )
                return hashlib.file_digest(file, lambda: hashed).hexdigest() == row.id
            content = file.read()
            # git may have been told to give text other line ends on disk.
            return row.id in map(self._store.name, {content, content.replace(b"\r\n", b"\n")})
        return False

    def _untracked(self, disk: UntrackedFiles, *ignored: str) -> list[str]:
        """Lists the untracked or the ignored paths, without caches or environments."""
        flags = [*ignored, "--directory"] if ignored else []
        is_aside = cache(lambda folder: bool(folder) and disk.sets_aside(folder))
        return [
            path
            for path in self.git.listed("ls-files", "--others", "--exclude-standard", *flags)
            if not any(is_aside(folder) for folder in reversed(folders_above(path)))
            if not (os.path.islink(self.root / path) and is_aside(path))
        ]

    def _statuses(self, paths: Iterable[str]) -> Statuses:
        return {path: status for path in paths if (status := self._status(path))}

    def _status(self, path: str) -> os.stat_result | None:
        """Gives None for anything but a file or a link, and for what lies behind a link."""
        if not self._is_real(path.rpartition("/")[0]):
            return None
        try:
            status = os.lstat(f"{self.root}/{path}")
        except OSError:
            return None
        return status if stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode) else None


def _is_as_indexed(row: _Stored, status: os.stat_result, index_written: int) -> bool:
    """Says whether a file's times and size show that it has not changed since git indexed it."""
    stamp = (*divmod(status.st_ctime_ns, 10**9), *divmod(status.st_mtime_ns, 10**9), status.st_size)
    return stamp == row.stamp and status.st_mtime_ns < index_written
