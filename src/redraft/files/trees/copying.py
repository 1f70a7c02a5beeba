"""Writes a tree into a folder, for code to run in. Dependencies and bulky data are linked, not copied."""

import os
import shutil
from collections.abc import Collection, Mapping, Sequence
from itertools import islice
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.files.names import folders_above
from redraft.files.trees.store import LARGEST, Store, TreeEntry
from redraft.text.suffixes import is_program

# Once this much is copied, data of any size worth a link is linked.
_COPIED, _WORTH_A_LINK = 64 * 10**6, 250_000
_BLOBS_AT_ONCE = 500
_PACKAGES = "node_modules"


class TreeWriter:
    """This writes the files of a tree into a folder, and notes what it links to instead of copying."""

    def __init__(self, store: Store, root: Path | None, folder: Path, *, link_data: bool) -> None:
        self._store, self._root, self._folder = store, root, folder
        self._link_data = link_data
        self._linked: list[Path] = []

    def write(
        self, files: Mapping[str, TreeEntry], executable: Collection[str], installed: Sequence[Path]
    ) -> list[Path]:
        """Writes these files, and links to the installed packages. Returns all that is linked to."""
        folders = {folder for path in files for folder in folders_above(path)}
        # A name can be a folder in a commit, and an ignored file or link on disk. The folder wins.
        files = {path: entry for path, entry in files.items() if path not in folders}
        try:
            for folder in sorted({"", *folders}):
                (self._folder / folder).mkdir(parents=True, exist_ok=True)
            self._write_files({path: entry.id for path, entry in files.items() if entry.kind == "file"})
            for path in executable:
                if (self._folder / path).is_file() and not (self._folder / path).is_symlink():
                    (self._folder / path).chmod(0o755)
            for source in installed:
                self._install(source)
            # Links come last, so that nothing is written through one.
            for path, entry in files.items():
                if entry.kind != "file":
                    self._write_other(path, entry)
        except OSError as error:
            raise UsageError(f"The project cannot be copied ({error}). Make room, or set TMPDIR.") from None
        return self._linked

    def _write_files(self, ids: dict[str, str]) -> None:
        """Writes plain files, given by path and id: from the disk if untouched, else from the store."""
        sizes = {path: source.size for path, name in ids.items() if (source := self._store.on_disk.get(name))}
        left, copied = dict(ids), 0
        for path in sorted(sizes, key=sizes.__getitem__):
            size, source = sizes[path], self._store.on_disk[ids[path]]
            is_bulky = size > LARGEST or (copied > _COPIED and size > _WORTH_A_LINK and not is_program(path))
            if self._link_data and is_bulky and source.is_untouched():
                self._link(Path(source.path), self._folder / path)
                del left[path]
            elif self._store.copy(ids[path], f"{self._folder}/{path}"):
                # Build tools go by time, so only a file that is as it stands on disk may look as old.
                if source.path == f"{self._root}/{path}":
                    os.utime(f"{self._folder}/{path}", ns=(source.times[0], source.times[0]))
                copied += size
                del left[path]
        pending = iter(left.items())
        while batch := dict(islice(pending, _BLOBS_AT_ONCE)):
            contents = self._store.read(batch.values())
            for path, name in batch.items():
                # What cannot be read would be no use to the original either.
                if name in contents:
                    (self._folder / path).write_bytes(contents[name])

    def _write_other(self, path: str, entry: TreeEntry) -> None:
        """Writes an entry that is no plain file: a link, a submodule's empty folder or a folder of data."""
        target = self._folder / path
        if os.path.lexists(target):
            return
        if entry.kind == "link":
            target.symlink_to(self._moved(os.fsdecode(self._store.read([entry.id])[entry.id])))
        elif entry.kind == "submodule":
            target.mkdir()
        elif self._root and self._link_data:
            self._link(self._root / path, target)
        elif self._root:
            shutil.copytree(self._root / path, target, symlinks=True)

    def _install(self, source: Path) -> None:
        """Links a folder of dependencies into the copy, at the place that it has in the project."""
        assert self._root
        target = self._folder / source.relative_to(self._root)
        if target.parent.is_dir() and not os.path.lexists(target):
            self._link_packages(source, target)
            self._linked.append(source)

    def _link_packages(self, source: Path, target: Path) -> None:
        """Links a package at a time, since a workspace's own are links that must lead into the copy."""
        if source.name != _PACKAGES and not source.name.startswith("@"):
            target.symlink_to(source, target_is_directory=source.is_dir())
            return
        target.mkdir()
        for each in source.iterdir():
            if each.is_symlink() and not source.is_symlink():
                (target / each.name).symlink_to(self._moved(os.readlink(each)))
            elif not each.name.startswith((".cache", ".vite", ".tmp")):
                self._link_packages(each, target / each.name)

    def _link(self, source: Path, target: Path) -> None:
        target.symlink_to(source, target_is_directory=source.is_dir())
        self._linked.append(source)

    def _moved(self, link: str) -> Path:
        """Turns a link into the project, by its full path, into one into the copy."""
        if self._root and Path(link).is_relative_to(self._root):
            return self._folder / Path(link).relative_to(self._root)
        return Path(link)
