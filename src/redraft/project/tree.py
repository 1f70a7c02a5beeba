"""A project's files, listed once, and copies of them with changes in place."""

import os
import shutil
import subprocess
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.project.places import is_secret, is_too_wide

MOST_FILES, MOST_MB = 50_000, 1_000

Changes = Mapping[str, bytes | None]
"""New contents by path within the tree, with `/` between folders. None removes a file."""

_HISTORY_AND_CACHES = {".git", ".hg", ".svn", ".jj", "__pycache__", ".tox", ".nox", ".gradle"}
_PACKAGES = "node_modules"


class TooLarge(UsageError):
    pass


class Tree:
    """Without history, secrets, caches or the folders that git ignores. Raises TooLarge past the limits."""

    def __init__(self, root: Path, needed: Iterable[Path] = ()) -> None:
        """The folders that hold the `needed` files are listed even if git ignores them."""
        self.root = Path(os.path.realpath(root))
        self._needed = {folder for file in needed for folder in file.parents}
        self.files: list[str] = []
        """Links among them."""
        self.installed: list[str] = []
        """Folders of dependencies, which a copy only links to."""
        self._folders: list[str] = []
        size = 0
        for name, entry in self._walk():
            self.files.append(name)
            with suppress(OSError):
                size += entry.stat(follow_symlinks=False).st_size
            if len(self.files) > MOST_FILES or size > MOST_MB * 10**6:
                raise TooLarge(
                    f"{self.root} holds over {MOST_FILES:,} files or {MOST_MB:,} MB. Run redraft in a "
                    "smaller part of it, or have git ignore its folders of data."
                )
        self.files.sort()

    def copy_to(self, copy: Path, changes: Changes) -> None:
        for name in ("", *self._folders):
            (copy / name).mkdir(parents=True, exist_ok=True)
        for name in self.files:
            # What has gone since, or cannot be read, would be no use to the original either.
            with suppress(FileNotFoundError, PermissionError):
                self._copy(self.root / name, copy / name, copy)
        for name in self.installed:
            self._link(self.root / name, copy / name, copy)
        for name, content in changes.items():
            _write(copy, name, content)

    def _walk(self) -> Iterator[tuple[str, os.DirEntry[str]]]:
        # Of a file that lies loose in a home folder, only the neighbours can be meant.
        flat = is_too_wide(self.root)
        ignored, pending = set() if flat else _ignored_folders(self.root), [""]
        ignored = {name for name in ignored if self.root / name not in self._needed}
        while pending:
            prefix = pending.pop()
            with suppress(OSError), os.scandir(self.root / prefix) as entries:
                for entry in entries:
                    name = prefix + entry.name
                    if is_secret(name) or entry.name in _HISTORY_AND_CACHES or (flat and name[0] == "."):
                        continue
                    if entry.is_dir() and _is_installed(entry, name in ignored):
                        self.installed.append(name)
                    elif entry.is_symlink() or entry.is_file():
                        yield name, entry
                    elif entry.is_dir() and not (flat or name in ignored or _holds(entry, "CACHEDIR.TAG")):
                        self._folders.append(name)
                        pending.append(f"{name}/")

    def _copy(self, source: Path, target: Path, copy: Path) -> None:
        if not source.is_symlink():
            # With their times, so that a build tool sees which file is new.
            shutil.copy2(source, target)
            return
        link = Path(os.readlink(source))
        target.symlink_to(copy / link.relative_to(self.root) if link.is_relative_to(self.root) else link)

    def _link(self, source: Path, target: Path, copy: Path) -> None:
        """A package at a time: a workspace's own are links, which must lead into the copy."""
        if source.name != _PACKAGES and not source.name.startswith("@"):
            target.symlink_to(source, target_is_directory=source.is_dir())
            return
        target.mkdir()
        for each in source.iterdir():
            if each.is_symlink() and not source.is_symlink():
                self._copy(each, target / each.name, copy)
            elif not each.name.startswith((".cache", ".vite", ".tmp")):
                self._link(each, target / each.name, copy)


def _holds(folder: os.DirEntry[str], name: str) -> bool:
    return os.path.exists(os.path.join(folder.path, name))


def _is_installed(folder: os.DirEntry[str], ignored: bool) -> bool:
    vendored = ignored and folder.name in ("vendor", "deps")
    return (
        vendored or folder.name == _PACKAGES or _holds(folder, "pyvenv.cfg") or _holds(folder, "conda-meta")
    )


def _ignored_folders(root: Path) -> set[str]:
    """Single files are kept even so, since they are often generated code that the rest needs."""
    # A repository's own settings could name a monitor, which git would run.
    git = ["git", "-c", "core.fsmonitor=false", "ls-files", "-oiz", "--exclude-standard", "--directory"]
    try:
        listed = subprocess.run(
            git, cwd=root, stdin=subprocess.DEVNULL, capture_output=True, timeout=60
        ).stdout
    except (OSError, subprocess.TimeoutExpired):
        return set()
    return {os.fsdecode(name[:-1]) for name in listed.split(b"\0") if name.endswith(b"/")}


def _write(copy: Path, name: str, content: bytes | None) -> None:
    file = copy / name
    if not Path(os.path.realpath(file.parent)).is_relative_to(os.path.realpath(copy)):
        raise UsageError(f"{name} lies in an installed package or outside the project. Work on its source.")
    mode = file.stat().st_mode if file.is_file() else None
    # Removed first, so that nothing is written through a link.
    shutil.rmtree(file) if file.is_dir() and not file.is_symlink() else file.unlink(missing_ok=True)
    if content is not None:
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
        if mode:
            file.chmod(mode)
