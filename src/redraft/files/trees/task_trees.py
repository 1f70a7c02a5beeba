"""A task's versions as trees: the drafts' text, and the given tests, laid over their project."""

import keyword
import os
import posixpath
import re
import sys
from collections.abc import Collection
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from redraft.core import bundle
from redraft.core.errors import UsageError
from redraft.core.task import Document, Task
from redraft.files.names import folders_above, is_pytest_file, is_test
from redraft.files.trees.imports import Imports
from redraft.files.trees.projects import tree_around
from redraft.files.trees.tree import Tree
from redraft.files.writing.text_form import encoded
from redraft.text.document.vocabulary import bare_words
from redraft.text.python.mentions import Import, as_saved, mentions
from redraft.text.python.source import defined_names

SOLUTION = "solution"
_MOST_CALLERS = 50


class TaskTrees:
    """Reads the disk once, when it is built, so that every version meets the same project.

    A version's `text` is the one draft, or several packed as `core.bundle` packs them.
    """

    def __init__(self, task: Task, words: Collection[str] = (), functions: Collection[str] = ()) -> None:
        """`words` are the names in the request, and `functions` those that it asks about."""
        self._task = task
        self.main = _main(task, functions)
        """This is the draft that examples, bare asserts and workloads speak of."""
        self._words = {*words, *(mentions(self.main.text).bound if self.main else ())}
        documents = [*(task.drafts or filter(None, [task.draft])), *task.tests]
        whole = Path(task.workspace.root) if task.workspace and task.test_commands else None
        self._disk = tree_around([each.path for each in documents if each.path], whole=whole)
        self.tests = {self._place_of_test(test, number): test for number, test in enumerate(task.tests, 1)}
        """These are the given tests, by their paths."""
        texts = {path: encoded_source(as_saved(test)) for path, test in self.tests.items()}
        self._project = self._disk.with_changes(texts)
        self.places = {draft.name: self._place(draft) for draft in task.drafts}
        """These are the paths of several drafts, by their names."""
        self.file = self._importable(self._place(self.main) if task.drafts else self._home())
        """This is the path of the main draft, or of the module that is to be written."""
        self.imports = self._imports_with(self.file)
        self.roots = tuple(self.imports.roots)
        self.module = self.imports.module_name(self.file)
        self.folder = self._folder()
        """Commands run in this folder. The root is ""."""

    def of(self, text: str, label: str = "the version") -> Tree:
        """Returns the project's tree with a version's text in the place of the drafts."""
        return self._project.with_changes(self._changes(text), label)

    @cached_property
    def reached(self) -> bool:
        """Says whether the given tests import any of the drafts, directly or not."""
        return not {self.file, *self.places.values()}.isdisjoint(self._tested(self.imports))

    def places_in(self, text: str) -> dict[str, str]:
        """Gives the paths of a version's files by their names: the drafts, and those that it creates."""
        return self.places | {each.name: self._place(each) for each in bundle.created(self._task, text)}

    def sources(self, text: str) -> dict[str, tuple[str, int]]:
        """Gives a version's Python, tests aside, by path, each with where in `text` it starts."""
        if not self._task.drafts:
            return {self.file: (text, 0)}
        places = self.places_in(text)
        spans = bundle.spans(text, list(places))
        return {
            places[name]: (text[start:end], start)
            for name, (start, end) in spans.items()
            if name.endswith(".py") and not is_pytest_file(name)
        }

    def files(self, text: str) -> dict[str, str | bytes]:
        """Gives a version with what it needs, for a sandbox job. None of the given tests are among them.

        A model may reach further into the draft's own package, or for a module that the request names.
        """
        changes = self._changes(
            text or (self._task.draft.text if self._task.drafts and self._task.draft else "")
        )
        allowed = {*self._words, self.module.partition(".")[0]}
        further = [
            file
            for path, (code, _) in (self.sources(text) if text else {}).items()
            for wanted in mentions(code).imports
            if wanted.level or wanted.module.partition(".")[0] in allowed
            for file in self.imports.locate(path, wanted)
        ]
        needed = self.imports.needed([*self._code, *further, *(self._callers if self.places else ())])
        return {**self._project.read(path for path in needed if path not in self.tests), **changes}

    def callers(self, names: Collection[str]) -> dict[str, str | bytes]:
        """Gives the project's modules that take any of these names from the drafts, with what they need."""
        using = [
            path for path in self._callers if any(name in (self._project.text(path) or "") for name in names)
        ]
        return {**self._project.read(path for path in self.imports.needed(using) if path not in self._code)}

    @property
    def modules(self) -> list[str]:
        """Lists the dotted names of the drafts, tests aside, and of the modules that import them."""
        names = map(self.imports.module_name, (*self._code, *self._callers))
        importable = (name for name in names if all(map(str.isidentifier, name.split("."))))
        return [
            name for name in importable if name.rpartition(".")[2] not in ("__main__", "__init__", "setup")
        ]

    def foreign_imports(self) -> list[Import]:
        """Lists what the tests import from outside the project, the likeliest name of the version first."""
        on_disk = Imports(self._project, [self.file, *self.tests])
        found = [
            each for path, each in self._test_imports if not each.level and not on_disk.locate(path, each)
        ]
        return sorted(found, key=lambda wanted: -self.likeness(wanted))

    def likeness(self, wanted: Import) -> int:
        """Counts the names in an import that the request or the draft also has."""
        return len(self._words.intersection([wanted.module.rpartition(".")[2], *wanted.names]))

    @cached_property
    def _code(self) -> list[str]:
        """Lists the paths of the drafts that are Python and not tests."""
        return list(self.sources(self._task.draft.text if self._task.draft else ""))

    @cached_property
    def _callers(self) -> list[str]:
        """Lists some of the project's modules, other than tests, that import a draft."""
        found = self.imports.importers(self._code) if self.main and self.main.path else []
        return [path for path in found if not is_test(path) and path not in self.tests][:_MOST_CALLERS]

    @cached_property
    def _test_imports(self) -> list[tuple[str, Import]]:
        return [
            (path, each) for path, test in self.tests.items() for each in mentions(as_saved(test)).imports
        ]

    def _changes(self, text: str) -> dict[str, str | bytes]:
        """Gives the content of each file that a version's text stands for, by its path in the tree."""
        task = self._task
        if task.drafts:
            texts = bundle.files(task, text)
            edited = {self.places[each.name]: self._content(each, texts[each.name]) for each in task.drafts}
            return edited | {self._place(new): encoded_source(new.text) for new in bundle.created(task, text)}
        # A command may know the draft by its own name, and in a comparison by that of either file.
        spots = (
            [Path(task.workspace.root, place) for place in task.workspace.places] if task.workspace else []
        )
        places = [self.file, *filter(None, map(self._disk.place_of, spots))]
        return dict.fromkeys(places, self._content(task.draft, text))

    def _content(self, draft: Document | None, text: str) -> str | bytes:
        """Encodes a version's text as the draft's file was saved, or as Python source would be."""
        if draft and draft.path and (self._task.test_commands or not self.file.endswith(".py")):
            return encoded(draft, text)
        return encoded_source(text)

    def _place(self, document: Document | None) -> str:
        return (self._disk.place_of(document.path) or "") if document and document.path else ""

    def _place_of_test(self, test: Document, number: int) -> str:
        """Chooses the path of a given test: its own if it is a Python file, and otherwise a new one."""
        given = self._place(test)
        if given and given == self._place(self.main):
            raise UsageError(
                f"{test.name} is both the code and its tests. Move the tests to a file of their own."
            )
        if given.endswith(".py"):
            return given
        folder = posixpath.dirname(given) if given else self._disk.project_of(self._place(self.main))
        return posixpath.join(folder, f"test_given_{number}.py")

    def _folder(self) -> str:
        if workspace := self._task.workspace:
            return self._disk.place_of(Path(workspace.root, workspace.folder)) or ""
        return self._disk.project_of(next(iter(self.tests), self.file))

    def _imports_with(self, home: str) -> Imports:
        """Follows the project's imports as they would be with the main draft at the path `home`."""
        drafts = {self.places[each.name]: encoded_source(each.text) for each in self._task.drafts}
        tree = self._project.with_changes(
            {home: encoded_source(self.main.text if self.main else ""), **drafts}
        )
        return Imports(tree, [home, *drafts, *self.tests])

    def _tested(self, imports: Imports) -> list[str]:
        """Lists the given tests, their conftest.py files, and all that these import."""
        on_disk = [path for path, test in self.tests.items() if test.path]
        fixtures = [
            posixpath.join(folder, "conftest.py") for path in on_disk for folder in folders_above(path)
        ]
        return imports.reached_from([*self.tests, *fixtures])

    def _home(self) -> str:
        """Gives the draft's own file, unless the tests plainly look for the same code somewhere else."""
        own = self._place(self.main)
        if own and self._task.language != "python":
            return own
        if not own:
            first = next(iter(self.tests), "file")
            own = posixpath.join(Imports(self._project).base_of(first), f"{SOLUTION}.py")
        # A backup, such as mod.py.orig, stands for the file that it was made from.
        own = re.sub(r"(?<=\.py)[.~][^/]*$", "", own)
        stem = Path(own).stem
        if not self.tests or any(wanted.module in (SOLUTION, stem) for _, wanted in self._test_imports):
            return own
        imports = self._imports_with(own)
        tested = self._tested(imports)
        if self._place(self.main) and own in tested:
            return own
        return self._twin([path for path in tested if path != own]) or self._claimed(imports) or own

    def _twin(self, tested: list[str]) -> str | None:
        """Finds the module, among all that the tests reach, of which the draft is another copy."""
        own = set(defined_names(self.main.text)) if self.main else set()
        shared = {
            path: len(own.intersection(defined_names(self._project.text(path) or "")))
            for path in tested
            if own and path.endswith(".py") and not self._is_of_tests(path)
        }
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and 2 * shared[best] > len(own) else None

    def _claimed(self, imports: Imports) -> str | None:
        """Finds the project's file that the tests' likeliest import is after, which need not exist yet."""
        likely = []
        for test, wanted in self._test_imports:
            found = imports.locate(test, wanted)
            if not found or self._is_of_tests(found[-1]):
                continue
            path, last = found[-1], wanted.module.rpartition(".")[2]
            folder, name = posixpath.split(path)
            if name == "__init__.py" and last and posixpath.basename(folder) not in (last, *wanted.names):
                path = f"{folder}/{last}.py"
            if self._is_like(path, wanted):
                likely.append((self.likeness(wanted), path))
        return max(likely, key=lambda pair: pair[0])[1] if likely else None

    def _is_of_tests(self, path: str) -> bool:
        return path in self.tests or posixpath.basename(path) == "conftest.py"

    def _is_like(self, path: str, wanted: Import) -> bool:
        """Says whether a test's import, which leads to this path, could be meant for the code in question."""
        if self.main:
            names = set(wanted.names) - {"*"}
            return not names or not names.isdisjoint(defined_names(self.main.text))
        return self.likeness(wanted) > 0 or path not in self._project

    def _importable(self, home: str) -> str:
        """Renames a module that cannot be imported by its own name, such as `my calc.py` or `random.py`."""
        if self._task.language != "python":
            return home
        folder, name = posixpath.split(home)
        stem = os.path.splitext(name)[0]
        path = posixpath.join(folder, f"{stem}.py")
        module = self._imports_with(path).module_name(path)
        is_taken = module in sys.stdlib_module_names or module.startswith("__")
        if is_taken or not stem.isidentifier() or keyword.iskeyword(stem):
            return posixpath.join(folder, f"{SOLUTION}.py")
        return path


def encoded_source(source: str) -> str | bytes:
    """Encodes text as its `coding` line says, if it has one, since Python will obey that line."""
    declared = re.match(r"(?:#.*\n|\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)", source[:500])
    with suppress(LookupError):
        return source.encode(declared[1], "backslashreplace") if declared else source
    return source


def _main(task: Task, functions: Collection[str]) -> Document | None:
    """Chooses the main draft: of several, the one that defines most of the names that are asked about or
    tested.
    """
    if not task.drafts:
        return task.draft
    python = [draft for draft in task.drafts if draft.name.endswith(".py")]
    code = [draft for draft in python if not is_pytest_file(draft.name)]
    asked = {*functions, *bare_words(" ".join(task.bench))}
    tested = {word for test in task.tests for word in bare_words(test.text)}

    def claim(draft: Document) -> tuple[int, int, bool]:
        names = set(defined_names(draft.text)) if python and (asked or tested) else set()
        return len(names & asked), len(names & tested), not Path(draft.name).stem.startswith("__")

    return max(code or python or task.drafts, key=claim)
