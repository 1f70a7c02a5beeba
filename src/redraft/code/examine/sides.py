"""Sorts the files of a change by their use: code, what belongs to the tests, and the rest."""

import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from redraft.code.engine.edits import Edited, edits_between
from redraft.code.examine.lab import ChangeIntent
from redraft.code.tests import editables
from redraft.code.tests.settings import SETTINGS_FILES, pytest_section, setting, settings_file
from redraft.files.names import folders_above, is_test
from redraft.files.trees.imports import Imports
from redraft.files.trees.settings import is_within
from redraft.files.trees.task_trees import encoded_source
from redraft.files.trees.tree import Tree
from redraft.text.python.source import runnable
from redraft.text.python.testcases import TestFile
from redraft.text.python.tree import Place, PythonTree
from redraft.text.suffixes import is_program

OLD, NEW = 0, 1

_LARGEST_MODULE = 2 * 10**6
_MOST_USERS, _MOST_FOLLOWED, _MOST_TESTS_FOLLOWED = 40, 60, 3
_NAMED_AS_TESTS = re.compile(r"(?:^|/)(?:test[^/]*|[^/]*_tests?)\.py$")
_HAS_TESTS = re.compile(rb"(?m)^[ \t]*(?:async )?def test|^class (?:Test|\w+\(.*Test)|^assert |^test\w* *=")
_TEST_FOLDER = re.compile(r"(?:.*?/)?(?:tests?|testing|spec)/")
_FOR_A_TOOL = re.compile(r"(?:^|/)(?:setup|noxfile|docs?/(?:\w+/)?conf)\.py$")
_MIGRATION = re.compile(r"(?:^|/)(?:migrations|versions)/(?!__init__)[^/]+\.py$")
_STUB = """
if {0!r} not in globals():
    def {0}(*args, **kwargs):
        raise ImportError("{0} is new")
"""


class Sides:
    """Holds the base and the new tree, and what has changed between them."""

    def __init__(self, base: Tree, new: Tree, intent: ChangeIntent) -> None:
        self.trees, self._intent = (base, new), intent
        self.differing = base.differing(new)
        at_hand = [path for path in intent.paths if path.endswith(".py")]
        self.imports = Imports(base, at_hand), Imports(new, at_hand)
        self.of_tests = [path for path in self.differing if self._belongs_to_tests(path)]
        """These changed files are tests, or their helpers, data or settings."""
        rest = [path for path in intent.paths if path not in self.of_tests or path.endswith(".toml")]
        python = [path for path in rest if self._is_code(path)]
        self.too_large = [path for path in python if not self._is_readable(path)]
        self.code = [path for path in python if path not in self.too_large]
        self.others = [path for path in rest if path not in python]

    @cached_property
    def roots(self) -> tuple[str, ...]:
        if self._intent.drafts:
            return self._intent.drafts.roots
        return tuple(dict.fromkeys([*self.imports[NEW].roots, *self.imports[OLD].roots, editables.ROOT]))

    @cached_property
    def test_files(self) -> dict[str, bytes]:
        """Holds the files of Python tests that either tree has, the new version where there is one."""
        sources = self.imports[OLD].sources | self.imports[NEW].sources
        own = (path for path in sources if any(path in tree.entries for tree in self.trees))
        return {path: sources[path] for path in own if self._holds_tests(path)}

    def read(self, side: int, paths: Iterable[str]) -> dict[str, bytes]:
        return self.trees[side].read(path for path in paths if path in self.trees[side])

    def test_file(self, side: int, path: str) -> TestFile | None:
        if (side, path) not in self._parsed:
            module = PythonTree(self.trees[side].read([path])).module(path)
            self._parsed[side, path] = TestFile(module) if module else None
        return self._parsed[side, path]

    @cached_property
    def edits(self) -> list[Edited]:
        found = edits_between(self._whole[OLD], self._whole[NEW], self.code)
        return [edit for edit in found if not edit.does_the_same]

    @cached_property
    def edits_only_functions(self) -> bool:
        """Tells whether the change, tests aside, lies wholly in Python's functions and imports."""
        are_functions = all(edit.place.part.kind in ("function", "import") for edit in self.edits)
        return bool(self.edits) and are_functions and {*self.differing} <= {*self.code, *self.of_tests}

    @cached_property
    def users(self) -> list[list[Place]]:
        """Lists, for each edit in each tree, the definition and all that lead to it, the nearest first."""
        return [
            tree.leading_to(place, most=_MOST_USERS)
            for edit in self.edits[:_MOST_FOLLOWED]
            for tree, place in zip(self._whole, (edit.old, edit.new), strict=True)
            if place
        ]

    @cached_property
    def python(self) -> tuple[PythonTree, PythonTree]:
        """Gives as much of each tree as a call of the changed code can need."""
        seeds = [*self.code, *(place.path for places in self.users for place in places)]
        seeds += [each for path in self.code for tree in self._whole for each in tree.importers(path)]
        seeds += self._readers()
        # A test may build an argument from a module that the changed code never imports.
        tests = PythonTree(self.test_files, self.roots)
        seeds += [test for path in self.code for test in tests.importers(path)[:_MOST_TESTS_FOLLOWED]]
        if self._intent.drafts:
            seeds.append(self._intent.drafts.main)
        old, new = (
            self._as_python(tree.read(self._needed(imports, seeds)))
            for tree, imports in zip(self.trees, self.imports, strict=True)
        )
        return old, new

    @cached_property
    def base_tests_on_new_code(self) -> Tree:
        return self._with_tests_of(OLD, self.trees[NEW])

    @cached_property
    def new_tests_on_base_code(self) -> Tree:
        """Gives the base's code with the new tree's tests.

        A file of tests must still import, so each new name is there, and fails when it is called.
        """
        stubs = {}
        for path in self.differing:
            module = self._whole[NEW].module(path) if path.endswith(".py") else None
            if module:
                was = self._whole[OLD].module(path)
                names = [name for name in module.parts if name.isidentifier() and name[:2] != "__"]
                added = "".join(_STUB.format(name) for name in names if not (was and name in was.parts))
                stubs[path] = (self.trees[OLD].get(path) or b"") + added.encode()
        return self._with_tests_of(NEW, self.trees[OLD]).with_changes(stubs)

    def has_base_code(self, tree: Tree) -> bool:
        """Tells whether a tree is the base, with its own tests or with the new ones."""
        return tree is self.trees[OLD] or tree is vars(self).get("new_tests_on_base_code")

    def _with_tests_of(self, side: int, tree: Tree) -> Tree:
        source = self.trees[side]
        contents = source.read(self.of_tests)
        changes = {
            path: contents.get(path) for path in self.of_tests if path in contents or path not in source
        }
        return tree.with_changes(changes) if changes else tree

    def _readers(self) -> list[str]:
        """Lists the modules that name a changed template or file of data."""
        names = {path.rpartition("/")[2].encode() for path in self.others}
        sources = self.imports[NEW].sources if names else {}
        found = [path for path, source in sources.items() if any(name in source for name in names)]
        return [path for path in found if path not in self.test_files and not _FOR_A_TOOL.search(path)][:12]

    def _needed(self, imports: Imports, seeds: list[str]) -> list[str]:
        # The trees of drafts have been narrowed already.
        is_narrow = self._intent.drafts and not self._intent.task.test_commands
        paths = list(imports.tree.files) if is_narrow else imports.needed(seeds)
        return [path for path in paths if path not in self.test_files and not path.endswith("conftest.py")]

    def _as_python(self, files: dict[str, bytes]) -> PythonTree:
        """Makes a Python tree of these files, without a draft's statements that only show it off."""
        whole = PythonTree(files, self.roots)
        drafts = self.code if self._intent.drafts else ()
        texts = {path: text for path in drafts if (text := whole.text(path))}
        tamed = {path: encoded_source(runnable(text)) for path, text in texts.items()}
        return PythonTree({**files, **tamed}, self.roots)

    @cached_property
    def _parsed(self) -> dict[tuple[int, str], TestFile | None]:
        return {}

    @cached_property
    def _whole(self) -> list[PythonTree]:
        sources = (imports.sources.items() for imports in self.imports)
        return [
            self._as_python({path: content for path, content in each if not self._is_python_of_tests(path)})
            for each in sources
        ]

    def _holds_tests(self, path: str) -> bool:
        drafts = self._intent.drafts
        if drafts and drafts.tests and path in drafts.tests.paths:
            return True
        if drafts and path == drafts.main and not self._intent.task.drafts:
            return False
        if path.endswith(("conftest.py", "__init__.py")):
            return False
        if path in self._intent.tests or is_within(posixpath.basename(path), self._own_patterns):
            return True
        contents = (imports.sources.get(path, b"") for imports in self.imports)
        return bool(_NAMED_AS_TESTS.search(path)) and any(map(_HAS_TESTS.search, contents))

    @cached_property
    def _own_patterns(self) -> list[str]:
        """Gives the names that the project's settings add to those which pytest knows."""
        settings = dict.fromkeys(settings_file(self.trees[OLD], path) for path in self._intent.paths[:20])
        patterns = (word for each in settings for word in setting(self.trees[OLD], each, "python_files"))
        return [each for each in patterns if each not in ("test_*.py", "*_test.py", "*.py")]

    @cached_property
    def _test_folders(self) -> tuple[str, ...]:
        """Lists the folders of tests. One that is called so and holds no test is part of the code."""
        found = map(_TEST_FOLDER.match, self.test_files)
        return tuple({folder[0] for folder in found if folder})

    def _is_python_of_tests(self, path: str) -> bool:
        if path in self.test_files or posixpath.basename(path) == "conftest.py":
            return True
        is_draft = self._intent.drafts and path == self._intent.drafts.main
        return path.startswith(self._test_folders) and not is_draft

    def _belongs_to_tests(self, path: str) -> bool:
        if posixpath.basename(path) in SETTINGS_FILES:
            old, new = ((pytest_section(tree, path) or "").strip() for tree in self.trees)
            return old != new
        if path.endswith(".py"):
            return self._is_python_of_tests(path)
        if self._intent.drafts and not self._intent.task.drafts:
            return False
        return (is_test(path) and is_program(path)) or self._is_test_data(path)

    def _is_test_data(self, path: str) -> bool:
        return path.startswith(self._test_folders) or "__snapshots__" in path

    def _is_code(self, path: str) -> bool:
        entries = [tree.entries[path] for tree in self.trees if path in tree.entries]
        if not path.endswith(".py") or any(entry.kind != "file" for entry in entries):
            return False
        if self._intent.drafts:
            return True
        if _MIGRATION.search(path) and path not in self.trees[OLD]:
            return False
        in_a_package = any(
            posixpath.join(folders_above(path)[0], "__init__.py") in tree for tree in self.trees
        )
        return not _FOR_A_TOOL.search(path) or in_a_package or bool(self.imports[NEW].importers([path]))

    def _is_readable(self, path: str) -> bool:
        contents = [imports.sources.get(path) for imports in self.imports if path in imports.tree]
        return all(content is not None and len(content) <= _LARGEST_MODULE for content in contents)
