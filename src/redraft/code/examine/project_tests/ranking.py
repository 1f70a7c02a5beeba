"""Finds the project's tests that may reach a change, the likeliest first."""

import math
import os
import posixpath
import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from redraft.code.examine.lab import ChangeIntent
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.driver import Selection
from redraft.code.tests.settings import (
    SETTINGS_FILES,
    Runner,
    conftests,
    is_left_out,
    runner_for,
    setting,
    settings_file,
)
from redraft.code.tests.suite import Suite
from redraft.files.names import is_pytest_file
from redraft.files.trees.imports import Imports
from redraft.files.trees.settings import is_within
from redraft.files.trees.tree import Tree
from redraft.text.python.definitions import is_special
from redraft.text.suffixes import is_document

# So much source is quicker to run with the nearest tests than in a process of its own.
_SMALL_BYTES = 12_000
_MOST_NEAR, _MOST_NAMED, _MOST_SPARE = 4, 15, 200
_NAMESAKE = 600
_NEAREST_USERS = 3
_ONLY_WORDS = bytes(byte if chr(byte).isalnum() or chr(byte) == "_" else 32 for byte in range(256)).lower()
# A file scores this much if it names a changed definition, or its nearest user, and imports that one.
_SURE = 150


@dataclass
class ChosenFiles:
    """Sorts the files of tests into three groups, by how near they are to the change."""

    near: list[str] = field(default_factory=list)
    """These files are watched in both trees."""
    named: list[str] = field(default_factory=list)
    """These name what leads to the change, and are run on the new tree."""
    spare: list[str] = field(default_factory=list)
    """These are the project's other tests, which are run for a short while."""


class FileRanking:
    """Ranks the project's files of tests by how likely each is to reach the change."""

    def __init__(self, sides: Sides, intent: ChangeIntent) -> None:
        self._sides, self._intent = sides, intent
        self._direct_imports: dict[str, list[str]] = {}
        self._files = {
            path: text
            for path, text in sides.test_files.items()
            if is_within(path, intent.tests) or not all(is_left_out(tree, path) for tree in sides.trees)
        }

    @cached_property
    def chosen(self) -> ChosenFiles:
        sides = self._sides
        changed = [path for path in sides.of_tests if path in self._files and path in self._intent.paths]
        if self._intent.tests:
            asked = [path for path in self._files if is_within(path, self._intent.tests)]
            return ChosenFiles(list(dict.fromkeys([*asked, *changed])))
        scores = self._scores()
        best = max(scores.values(), default=0)
        ranked = [path for path, _ in scores.most_common()]
        named = [path for path in ranked[:_MOST_NAMED] if scores[path] >= _SURE]
        likeliest = [path for path in ranked[:_MOST_NEAR] if 2 * scores[path] > best]
        near = list(dict.fromkeys([*changed, *likeliest, *self._with_doctests()]))
        rest = [path for path in dict.fromkeys([*ranked, *self._in_reach()]) if path not in near]
        if sum(len(self._files[path]) for path in rest) <= _SMALL_BYTES:
            return ChosenFiles(near + rest)
        spare = [path for path in rest if path not in named][:_MOST_SPARE]
        return ChosenFiles(near, [path for path in rest if path in named], spare)

    def selections(self, files: list[str], home: Tree | None = None) -> list[Selection]:
        """Gives one selection for each runner and folder among the files, which may lie only in `home`."""
        sides, groups, found = self._sides, dict[Runner, list[str]](), []
        code = tuple(sides.code)
        for path in files:
            tree = home or sides.trees[NEW if path in sides.trees[NEW] else OLD]
            runner = runner_for(tree, path)
            suite = self._bare_asserts(path)
            if suite:
                asserts = Runner("asserts", runner.folder)
                found.append(Selection(asserts, (path,), asserts=suite, code=code, roots=self._roots(runner)))
            else:
                groups.setdefault(runner, []).append(path)
        grouped = (
            Selection(
                runner, tuple(paths), code=code, roots=self._roots(runner), discovers=self._discovers(paths)
            )
            for runner, paths in groups.items()
        )
        return [*grouped, *found]

    def _discovers(self, paths: list[str]) -> bool:
        """Tells whether pytest must find these files by its own search.

        Only pytest's own search shows what an edit of its settings, or of a conftest, leaves out.
        """
        edited = map(posixpath.basename, self._sides.of_tests)
        may_leave_out = any(name in (*SETTINGS_FILES, "conftest.py") for name in edited)
        is_usual = all(is_pytest_file(path) and path in self._files for path in paths)
        return may_leave_out and is_usual and not self._intent.tests

    def _with_doctests(self) -> list[str]:
        tree = self._sides.trees[OLD]
        return [
            path
            for path in self._sides.code
            if b">>>" in (tree.get(path) or b"") and not is_left_out(tree, path)
            if "--doctest-modules" in setting(tree, settings_file(tree, path), "addopts")
        ]

    def _roots(self, runner: Runner) -> tuple[str, ...]:
        """Lists the folders to import from, those of the runner's own project first.

        Two projects of a monorepo may each have a module of one name, and a test means its own.
        """
        return tuple(
            sorted(self._sides.roots, key=lambda root: not f"{root}/".startswith(f"{runner.folder}/"))
        )

    def _bare_asserts(self, path: str) -> Suite | None:
        source = self._files.get(path, b"")
        if path in self._sides.of_tests or not re.search(rb"(?m)^assert ", source):
            return None
        suite = Suite(source.decode("utf-8-sig", "replace").replace("\r\n", "\n"), path, path, True)
        return suite if suite.asserts else None

    def _scores(self) -> Counter[str]:
        """Scores each file by the names that it shares with the change, and with what leads to it."""
        nearness, homes = self.names
        stems, scores = set(map(_stem, self._modules)), Counter[str]()
        for path, text in self._files.items():
            if not self._is_in_reach(path):
                continue
            mentioned = [name for name in nearness if name.encode() in text and self.may_mean(path, name)]
            imported = self._imported_by(path) if mentioned else set()
            for name in mentioned:
                if re.search(rb"\b%b\b" % re.escape(name.encode()), text):
                    # A name is often used for several things, so importing its module too counts for more.
                    is_sure = not imported.isdisjoint(homes[name])
                    scores[path] += (100 // (1 + nearness[name]) + 1) * (3 if is_sure else 1)
            if re.sub(r"^test_|_tests?$", "", _stem(path)) in stems:
                scores[path] += _NAMESAKE
            scores[path] += _NAMESAKE * sum(word in text for word in self._other_names)
        return +scores

    def may_mean(self, path: str, name: str) -> bool:
        """Tells whether a name in a file of tests may be the change's, and not that of a sibling class."""
        if name not in self._owners or any(
            owner in self._files.get(path, b"") for owner in self._owners[name]
        ):
            return True
        imports = self._sides.imports[NEW if path in self._sides.trees[NEW] else OLD]
        if path not in self._direct_imports:
            self._direct_imports[path] = imports.imported_by(path)
        modules = self._direct_imports[path]
        if not self.names[1][name].isdisjoint(modules):
            return True
        as_a_member = re.compile(rf"(?m)^ +(?:(?:async )?def {name}\(|{name} = )".encode())
        return not any(as_a_member.search(imports.sources.get(each, b"")) for each in modules)

    @cached_property
    def _owners(self) -> dict[str, set[bytes]]:
        """Gives the class of each method that leads to the change. A function's is empty."""
        owners: dict[str, set[bytes]] = {}
        for _, part in (place for places in self._sides.users for place in places):
            if part.short in self.names[0]:
                owners.setdefault(part.short, set()).add(part.owner.rpartition(".")[2].encode())
        return owners

    def _imported_by(self, path: str) -> set[str]:
        """Gives the modules that a file imports, and those that its packages offer as their own."""
        imports = self._sides.imports[NEW if path in self._sides.trees[NEW] else OLD]
        direct = imports.imported_by(path)
        packages = (each for each in direct if each.endswith("__init__.py"))
        return {*direct, *(module for each in packages for module in imports.imported_by(each))}

    @cached_property
    def names(self) -> tuple[dict[str, int], dict[str, set[str]]]:
        """Gives the names that lead to the change, with how near each is, and their modules."""
        nearness: dict[str, int] = {}
        homes: dict[str, set[str]] = {}
        # No test of the base can mean a constant or an import that its module did not have.
        added = [edit.new for edit in self._sides.edits if edit.new and not edit.old]
        unknown = {
            each.key for each in added if each.part.kind in ("value", "import") and not each.part.owner
        }
        for places in self._sides.users:
            for rank, (path, part) in enumerate(places):
                if f"{path}:{part.name}" in unknown:
                    continue
                name = part.owner.rpartition(".")[2] if is_special(part.short) else part.short
                if name.isidentifier() and (part.kind != "import" or not rank):
                    nearness[name] = min(rank, nearness.get(name, rank))
                    homes.setdefault(name, set()).add(path)
        return nearness, homes

    @cached_property
    def _other_names(self) -> list[bytes]:
        """Gives the words by which Python would refer to the changed files that are not its code."""
        sides = self._sides
        paths = [*sides.others, *(path for path in sides.of_tests if path not in sides.test_files)]
        names = (_stem(path) if path.endswith(".py") else posixpath.basename(path) for path in paths)
        return [name.encode(errors="replace") for name in dict.fromkeys(names) if name != "conftest"]

    @cached_property
    def _modules(self) -> list[str]:
        """Lists the changed modules, and those that name another changed file."""
        naming = [
            path
            for path, text in self._sides.imports[NEW].sources.items()
            if path not in self._sides.test_files and any(word in text for word in self._other_names)
        ]
        return [*self._sides.code, *naming]

    @cached_property
    def _projects(self) -> set[str]:
        """Gives the projects in which something has changed that a test could meet."""
        sides = self._sides
        others = [path for path in sides.others if not is_inert(path)]
        support = [path for path in sides.of_tests if path not in sides.test_files]
        paths = [*self._modules, *others, *support]
        return {tree.project_of(path) for tree in sides.trees for path in paths}

    def _is_in_reach(self, path: str) -> bool:
        """Tells whether a file of tests is in a changed project, or imports or names a changed file."""
        project = self._sides.trees[NEW].project_of(path)
        if project in self._projects or any(word in self._files[path] for word in self._other_names):
            return True
        tree = self._sides.trees[NEW]
        is_above = any(is_within(each, [project or "."]) for each in self._projects)
        if is_above or not self._modules:
            return is_above
        own = Imports(tree, [path, *self._modules]) if len(self._files) < _MOST_SPARE else None
        imports = own or self._sides.imports[NEW]
        return not set(self._modules).isdisjoint(imports.reached_from([path, *conftests(tree, path)]))

    def _in_reach(self) -> list[str]:
        """Lists the other tests, first those that share the rarest words with the changed code."""
        files = list(filter(self._is_in_reach, self._files))
        wanted = self._words_of_the_change()
        shared = {path: wanted & _words(os.fsencode(path) + b" " + self._files[path]) for path in files}
        counts = Counter(word for words in shared.values() for word in words)

        def likeness(path: str) -> float:
            rarity = sum(math.log(len(files) / counts[word]) for word in sorted(shared[path]))
            # A long file shares more words by chance, and takes longer to run.
            return rarity / math.log(len(self._files[path]) + 2)

        return sorted(files, key=lambda path: (-likeness(path), len(self._files[path])))

    def _words_of_the_change(self) -> set[bytes]:
        """Gives the words in the changed files' paths, the changed definitions, and their nearest users."""
        places = (place for users in self._sides.users for place in users[:_NEAREST_USERS])
        texts = [*self._intent.paths, *(place.part.text for place in places if place.part.kind == "function")]
        return _words(" ".join(texts).encode(errors="replace"))


def _words(text: bytes) -> set[bytes]:
    return {word for word in text.translate(_ONLY_WORDS).split() if len(word) > 2}


def is_inert(path: str) -> bool:
    """Tells whether a file is a document, a picture or a tool's own, unless some code names it."""
    is_prose = is_document(path) and not path.endswith(".txt")
    is_hidden = any(part.startswith(".") for part in path.split("/"))
    is_picture = path.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".svg", ".ico", ".webp"))
    return is_prose or is_hidden or is_picture or bool(re.match(r"docs?/|LICEN[CS]E|CHANGE|AUTHORS", path))


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2].strip("_")
