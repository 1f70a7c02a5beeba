"""A tree's Python: where imports start, what a file imports, and what a run of some files needs."""

import posixpath
import re
import sys
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property

from redraft.files.names import folders_above
from redraft.files.trees.tree import Tree
from redraft.text.python import skim
from redraft.text.python.mentions import Import

_MOST_OF_A_FOLDER = 300


class Imports:
    """This follows the imports between the Python files of a tree.

    Finds a few files too many rather than too few, since it reads the code without parsing it.
    """

    def __init__(self, tree: Tree, paths: Iterable[str] = ()) -> None:
        """`paths` are the files at hand, such as the changed ones and their tests. They decide the roots."""
        self.tree = tree
        self._paths = [path for path in paths if path.endswith(".py")]

    @cached_property
    def sources(self) -> dict[str, bytes]:
        return self.tree.read(path for path in self.tree.files if path.endswith(".py"))

    @cached_property
    def roots(self) -> list[str]:
        """Lists the folders for `sys.path`, those of the files at hand first. The tree's root is ""."""
        projects = dict.fromkeys([*map(self.tree.project_of, self._paths), ""])
        roots = [root for project in projects for root in self._roots_of(project)]
        for base in dict.fromkeys(map(self.base_of, self._paths)):
            if base not in roots and not self._is_namespace(base, roots):
                roots.append(base)
        # A monorepo's other projects come last.
        others = {
            path.partition("/src/")[0] for path in self.tree.files if "/src/" in path and path[-3:] == ".py"
        }
        roots += [f"{each}/src" for each in sorted(others) if not self._is_package(f"{each}/src")]
        return list(dict.fromkeys(roots))

    def base_of(self, path: str) -> str:
        """Gives the folder above a file's outermost package."""
        return next(folder for folder in folders_above(path) if not folder or not self._is_package(folder))

    def module_name(self, path: str) -> str:
        """Returns the dotted name by which a file is imported."""
        above = [root for root in self.roots if root in folders_above(path)]
        outside = [root for root in above if not self._is_package(root)]
        root = max(outside or above, key=len)
        return path[len(root) :].lstrip("/").removesuffix(".py").removesuffix("/__init__").replace("/", ".")

    def locate(self, path: str, wanted: Import) -> list[str]:
        """Lists the files that an import statement in the file at `path` would run, the outermost first."""
        parts = [part for part in wanted.module.split(".") if part]
        if wanted.level:
            bases = folders_above(path)[wanted.level - 1 : wanted.level]
        elif parts and parts[0] not in sys.builtin_module_names:
            bases = list(dict.fromkeys([self.base_of(path), *self.roots]))
        else:
            return []
        for base in bases:
            found = [file for name in ("", *wanted.names) for file in self._module(base, [*parts, name])]
            if found:
                return list(dict.fromkeys(found))
        return []

    def imported_by(self, path: str) -> list[str]:
        """Lists the files that running one file imports directly, its packages included."""
        content = self._source(path)
        found = [
            f"{folder}/__init__.py" for folder in folders_above(path) if self._is_package(folder) and folder
        ]
        by_name = skim.imports_by_name(content)
        any_word = by_name or b"pytest_plugins" in content or b"INSTALLED_APPS" in content
        named = [
            Import(text) for text in skim.quoted(content) if "/" not in text and (any_word or "." in text)
        ]
        for wanted in (*skim.imports(content), *named):
            found += self.locate(path, wanted)
        folder = posixpath.dirname(path)
        if by_name and self._is_package(folder):
            found += [each for each in self._below(folder) if each.endswith(".py")]
        return [each for each in dict.fromkeys(found) if each != path]

    def reached_from(self, seeds: Iterable[str]) -> list[str]:
        """Lists the seeds and all that they import, directly or not, the nearest first."""
        pending = [path for path in dict.fromkeys(seeds) if path in self.tree]
        found = set(pending)
        for path in pending:
            more = [each for each in self.imported_by(path) if each not in found]
            found.update(more)
            pending += more
        return pending

    def needed(self, seeds: Iterable[str]) -> list[str]:
        """Lists the seeds, all that they import, and the data that those name or keep in their packages."""
        modules = self.reached_from(seeds)
        data = (each for path in modules for each in self._data_of(path))
        return list(dict.fromkeys([*modules, *data]))

    def importers(self, paths: Collection[str]) -> list[str]:
        """Lists the project's own files that import any of these directly."""
        stems = {path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2] for path in paths}
        words = [stem.encode(errors="replace") for stem in stems]
        return [
            path
            for path, content in self.sources.items()
            if path in self.tree.entries and path not in paths and any(word in content for word in words)
            if any(each in paths for each in self.imported_by(path))
        ]

    def _source(self, path: str) -> bytes:
        if not path.endswith(".py"):
            return b""
        # A commit's files come from git, which is quick for many at once and slow for one at a time.
        entry = self.tree.files.get(path)
        if entry and entry.id in self.tree.store.on_disk:
            return self.tree.get(path) or b""
        return self.sources.get(path, b"")

    def _roots_of(self, project: str) -> list[str]:
        """Lists the folders that a project imports from: its own, its `src`, and pytest's `pythonpath`."""
        source = posixpath.join(project, "src")
        is_root = source in self._children and not self._is_package(source)
        return [project, *([source] if is_root else []), *self._configured(project)]

    def _configured(self, project: str) -> Iterator[str]:
        """Reads pytest's `pythonpath`, which is written much alike in all of its files of settings."""
        names = ("pyproject.toml", "pytest.toml", "pytest.ini", "tox.ini", "setup.cfg")
        for content in self.tree.read(posixpath.join(project, name) for name in names).values():
            setting = re.search(rb"(?m)^pythonpath *= *(\[[^\]]*|.*(?:\n[ \t]+\S.*)*)", content)
            for word in re.findall(rb"[\w./-]+", setting[1]) if setting else ():
                with suppress(UnicodeError):
                    folder = posixpath.normpath(posixpath.join(project, word.decode()))
                    if folder in self._children:
                        yield folder

    def _is_package(self, folder: str) -> bool:
        return posixpath.join(folder, "__init__.py") in self.tree

    def _is_namespace(self, folder: str, roots: list[str]) -> bool:
        """Says whether a folder without __init__.py is treated as a package by the code."""
        root = max((root for root in roots if root in folders_above(folder)), key=len)
        dotted = folder[len(root) :].lstrip("/").replace("/", ".").encode(errors="replace")
        named = re.compile(rb"(?:from|import) +%b[. ]" % re.escape(dotted))
        if any(dotted in text and named.search(text) for text in self.sources.values()):
            return True
        inside = (self.sources.get(path, b"") for path in self._children.get(folder, ()))
        return any(each.level for text in inside for each in skim.imports(text))

    def _module(self, base: str, parts: Sequence[str]) -> Iterator[str]:
        """Yields the files that importing a dotted name from the folder `base` would run, the outermost
        first.
        """
        for part in filter(None, parts):
            base = posixpath.join(base, part)
            for file in (f"{base}/__init__.py", f"{base}.py"):
                if file in self.tree:
                    yield file
            yield from self._compiled.get(base, ())

    def _data_of(self, path: str) -> Iterator[str]:
        """Yields the files that a module names in its strings and, for a package, the data in its folder."""
        folders = folders_above(path)
        for text in skim.quoted(self._source(path)):
            for folder in folders:
                named = posixpath.normpath(posixpath.join(folder, text))
                if named in self.tree:
                    yield named
                elif named not in folders and not self._is_code(named):
                    yield from self._below(named)
        if path.endswith("/__init__.py"):
            for name in self._children.get(folders[0], ()):
                if not self._is_code(name):
                    yield from [name] if name in self.tree else self._below(name)

    def _is_code(self, name: str) -> bool:
        return name.endswith((".py", ".pyi")) or self._is_package(name) or name == "src"

    def _below(self, folder: str) -> list[str]:
        """Lists the files within a folder, the nearest first, up to a limit."""
        found = list(self._children.get(folder, ()))
        for name in found:
            if len(found) < _MOST_OF_A_FOLDER:
                found += self._children.get(name, ())
        return [name for name in found[:_MOST_OF_A_FOLDER] if name in self.tree]

    @cached_property
    def _compiled(self) -> dict[str, list[str]]:
        """Maps the path of each extension module, without its suffixes, to its files."""
        found: dict[str, list[str]] = {}
        for path in self.tree.files:
            if path.endswith((".so", ".pyd")):
                folder, name = posixpath.split(path)
                found.setdefault(posixpath.join(folder, name.partition(".")[0]), []).append(path)
        return found

    @cached_property
    def _children(self) -> dict[str, list[str]]:
        """Maps each folder of the tree to the files and folders directly in it."""
        found: dict[str, list[str]] = {}
        for name in self.tree.files:
            for folder in folders_above(name):
                is_known = folder in found
                found.setdefault(folder, []).append(name)
                if is_known:
                    break
                name = folder
        return found
