"""A repository's files as they stand in a commit, the index or the working tree. Nothing is written."""

import hashlib
import os
import posixpath
import re
import stat
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, cached_property
from typing import Literal, NamedTuple

from redraft.core.errors import UsageError
from redraft.project.git import Git

LARGEST_MB = 20
_KINDS: dict[str, Literal["link", "submodule"]] = {"120000": "link", "160000": "submodule"}
_INDEXED = re.compile(
    r"(\S) (\d+) (\w+) (\d)\t([^\0]*)\0"
    r"  ctime: (\d+):(\d+)\n  mtime: (\d+):(\d+)\n.*\n.*\n  size: (\d+)\t.*\n"
)


class Entry(NamedTuple):
    kind: Literal["file", "link", "submodule"]
    id: str
    """git's name for its content."""


@dataclass(frozen=True)
class Snapshot:
    label: str
    entries: dict[str, Entry]
    store: "Repository"

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Those that it holds. A link is followed only to another of its files."""
        entries = {path: entry for path in paths if (entry := self._followed(path))}
        contents = self.store.contents(entry.id for entry in entries.values())
        return {path: contents[entry.id] for path, entry in entries.items() if entry.id in contents}

    def get(self, path: str) -> bytes | None:
        return self.read([path]).get(path)

    def differing(self, other: "Snapshot") -> list[str]:
        return sorted({path for path, _ in self.entries.items() ^ other.entries.items()})

    def _followed(self, path: str) -> Entry | None:
        entry = self.entries.get(path)
        if entry and entry.kind == "link":
            target = os.fsdecode(self.store.contents([entry.id])[entry.id])
            entry = self.entries.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
        return entry if entry and entry.kind == "file" else None


class Repository:
    def __init__(self, git: Git) -> None:
        self.git, self.root = git, git.root
        self._contents: dict[str, bytes] = {}
        self._on_disk: dict[str, str] = {}
        self._is_real = cache(lambda folder: os.path.realpath(self.root / folder) == str(self.root / folder))

    def sides(self, revision: str | None, *, staged: bool) -> tuple[Snapshot, Snapshot]:
        """The base and the change, chosen as `git diff` would choose them."""
        first, dots, second = [*re.split(r"(\.\.\.?)", revision or "", maxsplit=1), "", ""][:3]
        first, second = first or "HEAD", second or "HEAD"
        if dots and staged:
            raise UsageError("--staged cannot go with a range of commits. Give one or the other.")
        if dots:
            base = self.git.common_ancestor(first, second) if dots == "..." else self.git.known(first)
            label = base[:10] if dots == "..." else first
            return self._commit(base, label), self._commit(self.git.known(second), second)
        if staged and not revision and not self.git.commit("HEAD"):
            old = Snapshot("an empty repository", {}, self)
        else:
            old = self._commit(self.git.known(first), first)
        if conflicts := [row[4] for row in self._index if row[3] != "0"]:
            raise UsageError(f"{conflicts[0]} has a merge conflict. Resolve it, and git add the file.")
        index = {row[4]: Entry(_KINDS.get(row[1], "file"), row[2]) for row in self._index}
        return old, Snapshot("the staged change", index, self) if staged else self.working

    def _commit(self, commit: str, label: str) -> Snapshot:
        entries = {}
        for row in self.git.listed("ls-tree", "-r", "--full-tree", commit):
            about, _, path = row.partition("\t")
            if not {"..", ".", ""} & {*path.split("/")}:
                entries[path] = Entry(_KINDS.get(about[:6], "file"), about.rpartition(" ")[2])
        return Snapshot(label[:10] if commit.startswith(label[:20]) else label, entries, self)

    @cached_property
    def _index(self) -> list[tuple[str, ...]]:
        listed = os.fsdecode(self.git.ask("ls-files", "-z", "--stage", "-t", "--debug"))
        rows = _INDEXED.findall(listed)
        if len(rows) != listed.count("\0"):
            raise UsageError("This git lists its index in a way that redraft cannot read. Review A..B.")
        return [row for row in rows if not {"..", ""} & {*row[4].split("/")}]

    @cached_property
    def working(self) -> Snapshot:
        """As in git, a file is read only if its size or times differ from the index's, or could have."""
        written = 0
        with suppress(OSError):
            written = os.stat(self.root / self.git.line("rev-parse", "--git-path", "index")).st_mtime_ns
        entries: dict[str, Entry | None] = {}
        for tag, mode, name, _, path, *stamp in self._index:
            entries[path] = Entry(_KINDS.get(mode, "file"), name)
            if tag == "S" or mode == "160000":
                continue
            now = self._status(path)
            times = now and (*divmod(now.st_ctime_ns, 10**9), *divmod(now.st_mtime_ns, 10**9), now.st_size)
            if not now or times != tuple(map(int, stamp)) or now.st_mtime_ns >= written:
                entries[path] = self._as_found(path, name)
            elif stat.S_ISREG(now.st_mode):
                self._on_disk[name] = path
        for path in self.git.listed("ls-files", "--others", "--exclude-standard"):
            # An environment that nobody told git to ignore is no part of a change.
            if not self._is_environment(path.partition("/")[0]) and "__pycache__/" not in path:
                entries[path] = self._as_found(path)
        return Snapshot("the working tree", {path: entry for path, entry in entries.items() if entry}, self)

    @cached_property
    def generated(self) -> dict[str, Entry]:
        """Modules that git ignores, such as a _version.py or a compiled extension. Every tree needs them."""
        ignored = self.git.listed("ls-files", "--others", "--ignored", "--exclude-standard", "--directory")
        found = {path: self._as_found(path) for path in ignored if path.endswith((".py", ".so", ".pyd"))}
        return {path: entry for path, entry in found.items() if entry and "/" in path}

    def tracks(self, name: str) -> bool:
        """Whether git has a file of that name, in any folder."""
        return any(posixpath.basename(row[4]) == name for row in self._index)

    def _is_environment(self, top: str) -> bool:
        return top == "node_modules" or os.path.exists(f"{self.root}/{top}/pyvenv.cfg")

    def _status(self, path: str) -> os.stat_result | None:
        with suppress(OSError):
            return os.lstat(f"{self.root}/{path}") if self._is_real(posixpath.dirname(path)) else None
        return None

    def _as_found(self, path: str, indexed: str = "") -> Entry | None:
        status, file = self._status(path), self.root / path
        if not status or not (stat.S_ISREG(status.st_mode) or stat.S_ISLNK(status.st_mode)):
            return None
        is_link = stat.S_ISLNK(status.st_mode)
        content = None
        if status.st_size <= LARGEST_MB * 10**6:
            with suppress(OSError):
                content = os.fsencode(os.readlink(file)) if is_link else file.read_bytes()
        if content is None:
            return Entry("file", f"unread {status.st_size} {status.st_mtime_ns}")
        name = self._name(content)
        # git may have been told to give text other line ends on disk.
        if indexed and name != indexed and b"\r\n" in content:
            name = indexed if self._name(content.replace(b"\r\n", b"\n")) == indexed else name
        if is_link:
            self._contents[name] = content
        else:
            self._on_disk[name] = path
        return Entry("link" if is_link else "file", name)

    def _name(self, content: bytes) -> str:
        kind = "sha256" if self._index and len(self._index[0][2]) == 64 else "sha1"
        return hashlib.new(kind, b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()

    def contents(self, ids: Iterable[str]) -> dict[str, bytes]:
        """Without any that could not be read."""
        wanted = [name for name in ids if not name.startswith("unread")]
        for name in wanted:
            if name in self._on_disk and name not in self._contents:
                with suppress(OSError), open(f"{self.root}/{self._on_disk[name]}", "rb") as file:
                    self._contents[name] = file.read()
        self._contents |= self.git.blobs(name for name in wanted if name not in self._contents)
        return {name: self._contents[name] for name in wanted}
