"""Takes in the files on disk that git does not track, and sorts them by the policy on secrets."""

import hashlib
import os
import stat
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.files.names import folders_above
from redraft.files.secrets.masking import notice
from redraft.files.secrets.policy import is_secret, may_be_private
from redraft.files.trees.store import Store, TreeEntry
from redraft.files.trees.tree import Tree
from redraft.text.suffixes import is_program

MOST_FILES = 200_000
Statuses = dict[str, os.stat_result]

_HISTORY_AND_CACHES = {".git", ".hg", ".svn", ".jj", "__pycache__", ".tox", ".nox", ".gradle"}
# What was built from the code as it stood once would hide a change to that code.
_BUILT = {"build", "dist", "out", "target", "obj", "htmlcov", "coverage"}
_MOST_IN_A_LENT_FOLDER = 300
_BULKY_FILE = 5 * 10**6
_BULKY_BYTES, _BULKY_FILES = 50 * 10**6, 5_000


class TooManyFiles(UsageError):
    pass


class UntrackedFiles:
    """This collects the untracked part of one tree. Paths start at `root`."""

    def __init__(self, root: Path, store: Store) -> None:
        self.root, self.store = root, store
        self.entries: dict[str, TreeEntry] = {}
        self.lent: dict[str, TreeEntry] = {}
        self.installed: list[Path] = []
        self.executable: set[str] = set()

    def tree(self, label: str) -> Tree:
        """Makes a tree of what was collected, and has its secrets noted for masking."""
        tree = Tree(
            label,
            self.root,
            dict(self.entries),
            dict(self.lent),
            tuple(self.installed),
            frozenset(self.executable),
            self.store,
        )
        notice(tree)
        return tree

    def walk(self, folder: str = "", *, most: int | None = None, deep: bool = True) -> Statuses:
        """Lists a folder without history, caches or dependencies. Raises TooManyFiles past `most` files."""
        most = most or MOST_FILES
        found: Statuses = {}
        pending = deque([folder])
        while pending:
            prefix = pending.popleft()
            with suppress(OSError), os.scandir(self.root / prefix) as listing:
                for entry in listing:
                    path = f"{prefix}/{entry.name}" if prefix else entry.name
                    if entry.is_dir() and self.sets_aside(path):
                        continue
                    if entry.is_dir(follow_symlinks=False):
                        pending.extend([path] if deep else [])
                    elif entry.name != ".git" and (entry.is_symlink() or entry.is_file()):
                        found[path] = entry.stat(follow_symlinks=False)
                    if len(found) > most:
                        raise TooManyFiles(
                            f"{self.root / folder} holds over {most:,} files. Run redraft in a smaller "
                            "part of it, or have git ignore its folders of data."
                        )
        return found

    def sets_aside(self, folder: str, *, ignored: bool = False) -> bool:
        """Says whether a folder is no part of a tree. One of dependencies is noted, to be linked to."""
        name, full = folder.rpartition("/")[2], self.root / folder
        is_environment = any(os.path.exists(full / mark) for mark in ("pyvenv.cfg", "conda-meta"))
        if name in _HISTORY_AND_CACHES:
            return True
        if is_environment or name == "node_modules" or (ignored and name in ("vendor", "deps")):
            if full not in self.installed:
                self.installed.append(full)
            return True
        return os.path.exists(full / "CACHEDIR.TAG")

    def add(self, files: Statuses, *, others: Iterable[str] = ()) -> None:
        """Adds the project's own files. `others` are the paths in the tree that are not among them."""
        files = self._without_bulk(files, others)
        for path, entry in self._captured(files).items():
            # Data of this size was downloaded or made, and the base's tests need it as much as the change's.
            is_data = files[path].st_size > _BULKY_FILE and not is_program(path)
            if entry.kind == "file" and (is_data or self._is_private(path, entry)):
                self.lent[path] = entry
            else:
                self.entries[path] = entry

    def lend(self, files: Statuses) -> None:
        """Adds files that the code may need, but that are no part of the project."""
        self.lent.update(self._captured(files))

    def lendable(self, folder: str) -> Statuses:
        """Lists an ignored folder if it is a small one, such as Flask's `instance`, that no tool made."""
        name = folder.rpartition("/")[2]
        if self.sets_aside(folder, ignored=True) or name in _BUILT:
            return {}
        try:
            found = self.walk(folder, most=_MOST_IN_A_LENT_FOLDER)
        except TooManyFiles:
            return {}
        if name.startswith("."):
            return {path: status for path, status in found.items() if is_secret(path)}
        return found

    def _is_private(self, path: str, entry: TreeEntry) -> bool:
        if not may_be_private(path):
            return False
        from redraft.files.secrets.values import is_private

        return is_private(path, self.store.read([entry.id]).get(entry.id, b""))

    def _captured(self, files: Statuses) -> dict[str, TreeEntry]:
        """Takes files into the store, notes the executable ones, and seals those of credentials."""
        self.executable.update(path for path, status in files.items() if status.st_mode & stat.S_IXUSR)
        return {path: sealed(path, entry) for path, entry in self.store.capture(self.root, files).items()}

    def _without_bulk(self, files: Statuses, others: Iterable[str]) -> Statuses:
        """Lends each large folder that holds nothing but data as one entry, and gives the other files."""
        if len(files) <= _BULKY_FILES and sum(status.st_size for status in files.values()) <= _BULKY_BYTES:
            return files
        notable = [path for path in files if is_program(path) or may_be_private(path)]
        mixed = {"", *(folder for path in (*others, *notable) for folder in folders_above(path))}
        groups: dict[str, Statuses] = {}
        for path, status in files.items():
            top = next((each for each in reversed(folders_above(path)) if each not in mixed), "")
            groups.setdefault(top, {})[path] = status
        rest = groups.pop("", {})
        for folder, group in groups.items():
            if len(group) > _BULKY_FILES or sum(status.st_size for status in group.values()) > _BULKY_BYTES:
                stamps = sorted((path, status.st_size, status.st_mtime_ns) for path, status in group.items())
                self.lent[folder] = TreeEntry(
                    "folder of data", hashlib.sha256(ascii(stamps).encode()).hexdigest()
                )
            else:
                rest.update(group)
        return rest


def sealed(path: str, entry: TreeEntry) -> TreeEntry:
    """Marks a file of credentials, so that no tree reads or copies it."""
    return TreeEntry("secret", entry.id) if entry.kind != "submodule" and is_secret(path) else entry
