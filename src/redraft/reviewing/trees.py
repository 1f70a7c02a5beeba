"""As much of both trees as the change reaches: its files, their users, their tests, and what those need."""

import os
import re
from collections import Counter
from functools import cached_property
from pathlib import Path, PurePosixPath

from redraft.checks.code.project.config import PytestConfig, config_among
from redraft.code.engine.edits import edits_between
from redraft.code.engine.jobs import Tests
from redraft.files.settings import is_within
from redraft.languages.python.definitions import is_special
from redraft.languages.python.testcases import TestFile
from redraft.languages.python.tree import Tree
from redraft.reviewing.diff import Diff
from redraft.reviewing.layout import Layout, configures, is_test_file

OLD, NEW = 0, 1
_SECONDS_A_FILE, _SECONDS_A_TEST_FILE = 2, 8
_MOST_USERS = 40
_GIVEN = "given_tests"


class Trees:
    def __init__(self, diff: Diff) -> None:
        self._diff = diff
        self._layouts = old, new = tuple(map(Layout, (diff.old, diff.new)))
        python = [
            path
            for path in diff.paths
            if path.endswith(".py") and not configures(path)
            if all(e.kind == "file" for side in (diff.old, diff.new) if (e := side.entries.get(path)))
        ]
        self.changed_tests = [path for path in python if old.is_of_tests(path) or new.is_of_tests(path)]
        code = [path for path in python if path not in self.changed_tests]
        most = max(int(diff.seconds / _SECONDS_A_FILE), 10)
        self.changed = [path for path in code if all(side.can_run(path) for side in (old, new))][:most]
        self.left_out = sorted({*code} - {*self.changed})
        self._given = self._outside_tests()
        self._roots = list(dict.fromkeys([*new.roots(self.changed), *old.roots(self.changed)]))
        self._whole = [Tree(side.source, tuple(self._roots)) for side in (old, new)]
        self.edits = edits_between(self._whole[OLD], self._whole[NEW], self.changed)
        self._seeds = list(self.changed)
        self._nearness: dict[str, int] = {}
        """The names that lead to the change, each with how far from it the nearest of that name is."""
        self._homes: dict[str, set[str]] = {}
        self._follow_users()
        self.test_files = self._chosen_tests()
        self._config = self._pytest_config()
        extra = ((self._config.folder or Path()) / each for each in self._config.words("pythonpath"))
        inside = (os.path.normpath(each) for each in extra if not each.is_absolute())
        self._roots += [r for r in inside if r not in (*self._roots, ".") and not r.startswith("..")]
        self.old, self.new = self._code(old), self._code(new)

    def _code(self, side: Layout) -> Tree:
        """A folder that the code names is taken for its data, but a test file in it is no caller."""
        needed = side.needed(self._seeds, self._roots)
        return Tree({p: content for p, content in needed.items() if not is_test_file(p)}, tuple(self._roots))

    def _follow_users(self) -> None:
        for edit in (edit for edit in self.edits if not edit.does_the_same):
            for tree, place in zip(self._whole, (edit.old, edit.new), strict=True):
                users = tree.leading_to(place, most=_MOST_USERS) if place and self._diff.seconds_left else []
                for rank, (path, part) in enumerate(users):
                    self._seeds += [path] * (path not in self._seeds)
                    name = part.owner.rpartition(".")[2] if is_special(part.short) else part.short
                    self._nearness[name] = min(rank, self._nearness.get(name, rank))
                    self._homes.setdefault(name, set()).add(_stem(path))
        self._nearness.pop("", None)
        self._seeds += [
            each for path in self.changed for tree in self._whole for each in tree.importers(path)
        ]

    def _outside_tests(self) -> dict[str, bytes]:
        given = [Path(each) for each in self._diff.tests if os.path.isabs(each)]
        files = [file for each in given for file in (sorted(each.glob("*.py")) if each.is_dir() else [each])]
        return {f"{_GIVEN}/{file.stem}.py": file.read_bytes() for file in files}

    def is_asked_for(self, path: str) -> bool:
        if path in self._diff.tests or path in self._given:
            return not path.endswith(("conftest.py", "__init__.py"))
        return is_test_file(path) and is_within(path, self._diff.tests)

    def _chosen_tests(self) -> list[str]:
        """Those that changed, and then those that say most of the change's names and import its code."""
        every = self._layouts[OLD].python | self._layouts[NEW].python | self._given
        chosen = [path for path in every if self.is_asked_for(path)]
        chosen += [path for path in self.changed_tests if is_test_file(path)]
        if self._diff.tests or not self._nearness:
            return list(dict.fromkeys(chosen))
        names = re.compile(rf"\b(?:{'|'.join(map(re.escape, self._nearness))})\b".encode())
        wanted = [name.encode() for name in self._nearness]
        tops = {self._whole[NEW].name(path).partition(".")[0].encode() for path in self._seeds}
        stems, scores = {_stem(path) for path in self.changed}, Counter[str]()
        for path in filter(is_test_file, every):
            text = every[path]
            has_names = any(top in text for top in tops) and any(name in text for name in wanted)
            for name in {each.decode() for each in names.findall(text)} if has_names else ():
                # A name is often used for several things, so a test that also names its module is likelier.
                sure = any(home.encode() in text for home in self._homes[name])
                scores[path] += (100 // (1 + self._nearness[name]) + 1) * (3 if sure else 1)
            if re.sub(r"^test_|_test$", "", _stem(path)) in stems:
                scores[path] += 600
        best = scores.most_common(max(int(self._diff.seconds / _SECONDS_A_TEST_FILE), 4))
        return list(dict.fromkeys([*chosen, *(path for path, score in best if 30 * score > best[0][1])]))

    def _pytest_config(self) -> PytestConfig:
        start = Path(self.test_files[0]).parent if self.test_files else Path()
        old, new = (config_among(start, side.get) for side in (self._diff.old, self._diff.new))
        return old if old.folder else new

    @cached_property
    def tests(self) -> Tests:
        seeds = [*self.test_files, *(f"{name.replace('.', '/')}.py" for name in self._config.plugins())]
        seeds += [str(up / "conftest.py") for path in self.test_files for up in PurePosixPath(path).parents]
        extra: list[dict[str, str | bytes]] = []
        for side in self._layouts:
            imported = (p for n, text in self._given.items() for p in side.imported_by(n, text, self._roots))
            extra.append({**side.needed([*seeds, *imported], self._roots), **self._given})
        sources = [text for name, text in extra[NEW].items() if name.endswith("conftest.py")]
        ini = self._config.ini([text for text in sources if isinstance(text, bytes)])
        place = ((self._config.folder or Path()) / "pytest.ini").as_posix()
        return Tests(tuple(self.test_files), extra[OLD], extra[NEW], (place, ini))

    def test_file(self, side: int, path: str) -> TestFile | None:
        module = Tree((self.tests.old, self.tests.new)[side]).module(path)
        return TestFile(module) if module else None

    def reaches(self, file: TestFile, name: str) -> bool:
        return not self._nearness.keys().isdisjoint(file.uses(name))

    def is_of_tests(self, path: str) -> bool:
        return any(side.is_of_tests(path) for side in self._layouts)

    def files(self, side: int) -> dict[str, str | bytes]:
        """The code with its tests."""
        return {**(self.tests.old, self.tests.new)[side], **(self.old, self.new)[side].files}

    def new_tests_on_old_code(self) -> dict[str, str | bytes]:
        """A file of tests must still import, so each new name is there, and fails when it is called."""
        old = self._layouts[OLD]
        files = self.files(NEW) | {p: c for p, c in self.files(OLD).items() if not self.is_of_tests(p)}
        for path in (path for path in files if path.endswith(".py") and not self.is_of_tests(path)):
            if path in self._diff.differing:
                module, was = Tree(self.files(NEW)).module(path), self._whole[OLD].module(path)
                names = [n for n in (module.parts if module else ()) if n.isidentifier() and n[:2] != "__"]
                stubs = (_STUB.format(n) for n in names if not (was and n in was.parts))
                files[path] = old.python.get(path, b"") + "".join(stubs).encode()
        return files


def _stem(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2].strip("_")


_STUB = """
if {0!r} not in globals():
    def {0}(*args, **kwargs):
        raise ImportError("{0} is new")
"""
