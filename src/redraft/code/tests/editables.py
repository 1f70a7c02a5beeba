"""Lends a tree the other projects that are installed as editable, which no sandbox can read."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

from redraft.files.secrets.policy import is_secret
from redraft.files.trees.interpreter import editable_folders
from redraft.files.trees.store import TreeEntry
from redraft.files.trees.tree import Tree

ROOT = "_editable/src"
_MOST_FILES, _LARGEST = 2_000, 2 * 10**6


class Editables:
    """Lends a tree the source of the interpreter's editable installs, which the sandbox cannot read."""

    def __init__(self, python: str | None, root: Path | None) -> None:
        """Finds the editable installs, but for those under the project's `root`, which its trees hold."""
        outside = [each for each in editable_folders(python) if not (root and each.is_relative_to(root))]
        self._modules = {each.stem: each for folder in outside for each in _modules_in(folder)}
        self._files: dict[str, dict[str, bytes]] = {}

    def lent_to(self, tree: Tree) -> Tree:
        """Adds those that the tree imports and does not have itself."""
        own = {part.removesuffix(".py") for path in tree.files for part in path.split("/")}
        names = [name for name in self._modules if name not in own]
        if not names:
            return tree
        imports = re.compile(rf"(?m)^[ \t]*(?:from|import) +({'|'.join(map(re.escape, names))})\b".encode())
        pending = list(tree.read(path for path in tree.files if path.endswith(".py")).values())
        found: dict[str, dict[str, bytes]] = {}
        for source in pending:
            for name in {each.decode() for each in imports.findall(source)} - found.keys():
                found[name] = self._read(name)
                pending += [content for path, content in found[name].items() if path.endswith(".py")]
        files = {path: content for each in found.values() for path, content in each.items()}
        lent = {path: TreeEntry("file", tree.store.hold(content)) for path, content in files.items()}
        return replace(tree, lent={**tree.lent, **lent}) if lent else tree

    def _read(self, name: str) -> dict[str, bytes]:
        if name not in self._files:
            top, self._files[name] = self._modules[name], {}
            for file in islice(top.rglob("[!.]*"), _MOST_FILES) if top.is_dir() else [top]:
                path = file.relative_to(top.parent).as_posix()
                is_wanted = "/." not in path and "__pycache__" not in path and not is_secret(path)
                with suppress(OSError):
                    if is_wanted and not file.is_symlink() and file.stat().st_size < _LARGEST:
                        self._files[name][f"{ROOT}/{path}"] = file.read_bytes()
        return self._files[name]


def _modules_in(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        for each in folder.iterdir():
            if each.stem.isidentifier() and (each.suffix == ".py" or (each / "__init__.py").is_file()):
                yield each
