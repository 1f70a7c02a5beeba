"""A repository's Python: which files are tests, where imports start, and what a run of some files needs."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import PurePosixPath

from redraft.files.secrets import is_secret
from redraft.files.tree import Tree
from redraft.languages.python import skim
from redraft.languages.python.mentions import Import

MOST_FILES, MOST_DATA_MB, LARGEST_MODULE_MB = 2_000, 30, 2
_TEST_FILE = re.compile(r"(?:^|/)(?:test_[^/]*|[^/]*_test|tests?)\.py$")
_TEST_FOLDER = re.compile(r"(?:.*?/)?(?:tests?|testing|spec)/")
_CONFIGURES = re.compile(r"(?:^|/)(?:setup|noxfile|docs?/(?:\w+/)?conf)\.py$")
_MOST_OF_A_FOLDER = 300


def is_test_file(path: str) -> bool:
    return bool(_TEST_FILE.search(path))


def configures(path: str) -> bool:
    """A tool runs it, and there is nothing in it to call."""
    return bool(_CONFIGURES.search(path))


class Layout:
    """Of one tree."""

    def __init__(self, side: Tree) -> None:
        self.side = side
        self.python = side.read(path for path in side.files if path.endswith(".py"))
        found = (_TEST_FOLDER.match(path) for path in self.python if is_test_file(path))
        self._test_folders = tuple({folder[0] for folder in found if folder})

    def is_of_tests(self, path: str) -> bool:
        """A folder called tests that holds no test is part of the code."""
        return (
            is_test_file(path) or f"/{path}".endswith("/conftest.py") or path.startswith(self._test_folders)
        )

    def can_run(self, path: str) -> bool:
        """Unless it is there, and too large or unreadable."""
        is_read = path in self.python and len(self.python[path]) <= LARGEST_MODULE_MB * 10**6
        return is_read or path not in self.side.files

    @cached_property
    def source(self) -> dict[str, bytes]:
        return {path: content for path, content in self.python.items() if not self.is_of_tests(path)}

    def base_of(self, path: str) -> str:
        """The folder above its outermost package."""
        folder = posixpath.dirname(path)
        while folder and f"{folder}/__init__.py" in self.python:
            folder = posixpath.dirname(folder)
        return folder

    def roots(self, changed: Iterable[str]) -> list[str]:
        sources = {
            found[0][:-1] for path in self.source if (found := re.match(r"(?:[^/]+/){0,3}?src/", path))
        }
        roots = ["", *sorted(root for root in sources if f"{root}/__init__.py" not in self.python)]
        for base in dict.fromkeys(self.base_of(path) for path in changed if path in self.source):
            if base not in roots and not self._is_package(base, roots):
                roots.append(base)
        return roots

    def _is_package(self, folder: str, roots: list[str]) -> bool:
        """A folder without __init__.py is one too, if the code treats it so."""
        root = max((root for root in roots if not root or folder.startswith(f"{root}/")), key=len)
        dotted = folder[len(root) :].lstrip("/").replace("/", ".").encode()
        named = re.compile(rb"(?:from|import) +%b[. ]" % re.escape(dotted))
        return any(dotted in text and named.search(text) for text in self.python.values()) or any(
            posixpath.dirname(path) == folder and any(each.level for each in skim.imports(text))
            for path, text in self.source.items()
        )

    def imported_by(self, path: str, content: bytes, roots: list[str]) -> Iterator[str]:
        folder, bases = posixpath.dirname(path), list(dict.fromkeys([self.base_of(path), *roots]))
        yield from self._module(self.base_of(path), folder[len(self.base_of(path)) :].strip("/").split("/"))
        by_name = skim.imports_by_name(content) or b"pytest_plugins" in content
        named = [
            Import(text) for text in skim.quoted(content) if "/" not in text and (by_name or "." in text)
        ]
        for wanted in (*skim.imports(content), *named):
            parts = [part for part in wanted.module.split(".") if part]
            above = posixpath.normpath(posixpath.join(folder, *[".."] * (wanted.level - 1)))
            for base in [above if above != "." else ""] if wanted.level else bases:
                for name in ("", *wanted.names):
                    yield from self._module(base, [*parts, name])
        if by_name and f"{folder}/__init__.py" in self.python and not self.is_of_tests(path):
            yield from [each for each in self._below(folder) if each in self.source]

    def _module(self, base: str, parts: list[str]) -> Iterator[str]:
        for part in filter(None, parts):
            base = f"{base}/{part}" if base else part
            yield from (each for each in (f"{base}/__init__.py", f"{base}.py") if each in self.python)

    def needed(self, seeds: Iterable[str], roots: list[str]) -> dict[str, bytes]:
        """The files, all that they import, and the data that those may read. Never a secret."""
        pending = [path for path in dict.fromkeys(seeds) if path in self.python]
        found = set(pending)
        for path in pending:
            more = set(self.imported_by(path, self.python[path], roots)) - found
            found |= more
            pending += sorted(more) if len(pending) < MOST_FILES else ()
        files, room = {path: self.python[path] for path in pending}, MOST_DATA_MB * 10**6
        data = dict.fromkeys(each for path in pending for each in self._data_of(path) if each not in files)
        for path, content in self.side.read([p for p in data if not is_secret(p)][:MOST_FILES]).items():
            if len(content) <= room:
                files[path], room = content, room - len(content)
        return files

    def _data_of(self, path: str) -> Iterator[str]:
        """What it names, and what lies in its package and is not a module."""
        folders = ["" if each.name == "" else str(each) for each in PurePosixPath(path).parents]
        for text in skim.quoted(self.python[path]):
            for folder in folders:
                named = posixpath.normpath(posixpath.join(folder, text))
                if named in self.side.files:
                    yield named
                elif named not in folders and not self._is_code(named):
                    yield from self._below(named)
        if path.endswith("/__init__.py"):
            for name in self._children.get(folders[0], ()):
                yield from (each for each in self._below(name) or [name] if not self._is_code(name))

    def _is_code(self, name: str) -> bool:
        return name.endswith((".py", ".pyi")) or f"{name}/__init__.py" in self.python or name == "src"

    def _below(self, folder: str) -> list[str]:
        found = list(self._children.get(folder, ()))
        for name in found:
            found += self._children.get(name, ()) if len(found) < _MOST_OF_A_FOLDER else ()
        return [name for name in found[:_MOST_OF_A_FOLDER] if name in self.side.files]

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name in self.side.files:
            while name:
                folder = name.rpartition("/")[0]
                is_known = folder in found
                found.setdefault(folder, []).append(name)
                name = "" if is_known else folder
        return found
