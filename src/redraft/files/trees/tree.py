"""`Tree`: a project's files at one moment, whether from a commit, the index, the disk or a draft."""

import hashlib
import os
import posixpath
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path, PurePosixPath

from redraft.core.errors import UsageError
from redraft.files.names import MANIFESTS, folders_above
from redraft.files.secrets.policy import may_be_private
from redraft.files.trees.copying import TreeWriter
from redraft.files.trees.store import Store, TreeEntry
from redraft.text.python.source import decoded
from redraft.text.suffixes import language_of_file

Changes = Mapping[str, str | bytes | None]
"""These are new contents by path. None removes a file."""


@dataclass(frozen=True, eq=False)
class Tree:
    """A tree is a snapshot of a project's files. Paths start at its root, with `/` between folders."""

    label: str = ""
    root: Path | None = None
    """This is where the project lies on disk, unless it was all given as text."""
    entries: Mapping[str, TreeEntry] = field(default_factory=dict, repr=False)
    """These are the project's own files. Those of credentials are listed, but cannot be read."""
    lent: Mapping[str, TreeEntry] = field(default_factory=dict, repr=False)
    """The code may need these too, such as ignored settings. They are never part of a change, or quoted."""
    installed: tuple[Path, ...] = ()
    """These folders of dependencies are linked to, and never copied."""
    executable: frozenset[str] = field(default=frozenset(), repr=False)
    store: Store = field(default_factory=Store, repr=False)
    joined: tuple[str, ...] = ()
    """In a tree that joins projects from several places, these are their folders."""

    @classmethod
    def of_files(cls, files: Changes, label: str = "") -> "Tree":
        return cls(label).with_changes(files)

    def __contains__(self, path: object) -> bool:
        return path in self.files

    @cached_property
    def files(self) -> dict[str, TreeEntry]:
        """Holds all that the code can see: the project's own files and the lent ones, without credentials."""
        every = {**self.lent, **self.entries}
        return {path: entry for path, entry in every.items() if entry.kind != "secret"}

    @cached_property
    def digest(self) -> str:
        """Returns a digest that is the same for two trees exactly when code would find the same files in
        them.
        """
        listed = sorted((path, *entry, path in self.executable) for path, entry in self.files.items())
        return hashlib.sha256(ascii(listed).encode()).hexdigest()

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Reads those that it holds, up to 20 MB each. A link is followed only to another of its files."""
        ids = {path: entry.id for path in paths if (entry := self._followed(path))}
        contents = self.store.read(ids.values())
        return {path: contents[name] for path, name in ids.items() if name in contents}

    def get(self, path: str) -> bytes | None:
        return self.read([path]).get(path)

    def text(self, path: str) -> str | None:
        """Decodes a file as Python would a module, with `\\n` line ends."""
        content = self.get(path)
        return None if content is None else decoded(content)

    def secret_values(self) -> Iterable[tuple[str, str, bool]]:
        """Finds each secret in its files, with its name and whether it has the shape of a token."""
        from redraft.files.trees.secret_scan import scan

        return scan(self.entries, self.lent, self.store)

    def has_committed(self, word: str) -> bool:
        """Says whether a word stands in the code or settings that git has, or without git, in any of them."""
        public = [path for path in self.entries if not may_be_private(path)]
        committed = [path for path in public if self.store.is_in_git(self.entries[path].id)] or public
        if any(word in path for path in committed):
            return True
        paths = [path for path in committed if language_of_file(path) or ".env" in path]
        wanted = word.encode(errors="replace")
        batches = (paths[start : start + 200] for start in range(0, len(paths), 200))
        return any(wanted in content for batch in batches for content in self.read(batch).values())

    def differing(self, other: "Tree") -> list[str]:
        """Lists the paths of the project's own files that differ between the two trees."""
        return sorted({path for path, _ in self.entries.items() ^ other.entries.items()})

    def with_changes(self, changes: Changes, label: str | None = None) -> "Tree":
        """Lays files over it. One that is given outright is the project's own, whatever its name."""
        entries, lent = dict(self.entries), dict(self.lent)
        for path, content in changes.items():
            self._refuse_outside(path)
            entries.pop(path, None)
            lent.pop(path, None)
            if content is not None:
                data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
                entries[path] = TreeEntry("file", self.store.hold(data))
        return replace(self, label=self.label if label is None else label, entries=entries, lent=lent)

    def only(self, paths: Iterable[str]) -> "Tree":
        """Returns the tree with only the files at these paths."""
        kept = set(paths)
        return replace(
            self,
            entries={path: entry for path, entry in self.entries.items() if path in kept},
            lent={path: entry for path, entry in self.lent.items() if path in kept},
        )

    def place_of(self, file: str | Path) -> str | None:
        """Gives the tree's path for a file on disk, which need not exist. Outside, it is None."""
        real = located(file)
        if self.root is None or not real.is_relative_to(self.root):
            return None
        return "/".join(real.relative_to(self.root).parts)

    def project_of(self, path: str) -> str:
        """Finds the nearest folder above a file that holds a manifest. The root is ""."""
        for folder in folders_above(path):
            if folder in self.joined or any(
                posixpath.join(folder, name) in self.entries for name in MANIFESTS
            ):
                return folder
        return ""

    def lay_out(self, folder: Path, *, confined: bool = False) -> list[Path]:
        """Writes a copy to run in, and gives what it links to, which the sandbox must let the code read.

        Bulky data is linked only if the code will be `confined`, or it could write through the link.
        """
        copy = TreeWriter(self.store, self.root, folder, link_data=confined)
        return copy.write(self.files, self.executable, self.installed)

    def _followed(self, path: str) -> TreeEntry | None:
        """Returns the entry of a plain file, or of the file in this tree that a link leads to."""
        entry = self.files.get(path)
        if entry and entry.kind == "link":
            target = os.fsdecode(self.store.read([entry.id])[entry.id])
            entry = self.files.get(posixpath.normpath(posixpath.join(posixpath.dirname(path), target)))
        return entry if entry and entry.kind == "file" else None

    def _refuse_outside(self, path: str) -> None:
        """Raises UsageError for a path that leaves the project, or lies in an installed package."""
        escapes = path.startswith("/") or ".." in PurePosixPath(path).parts
        linked = any(self.files[each].kind == "link" for each in folders_above(path) if each in self.files)
        installed = self.root and any((self.root / path).is_relative_to(each) for each in self.installed)
        if escapes or linked or installed:
            raise UsageError(
                f"{path} lies in an installed package or outside the project. Work on its source."
            )


def located(file: str | Path) -> Path:
    """Gives a file's full path, with the links and `..` among its folders resolved."""
    given = Path(file)
    return (
        Path(os.path.realpath(given)) if given.is_dir() else Path(os.path.realpath(given.parent), given.name)
    )
