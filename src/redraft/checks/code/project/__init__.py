"""A version in its place: a copy of as much of the user's project as it and its tests need."""

import keyword
import os
import re
import shutil
import sys
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from redraft.checks.code.project.callers import importers
from redraft.checks.code.project.config import PytestConfig, find_config
from redraft.checks.code.project.gather import Gathering
from redraft.checks.code.project.places import editable_bases, import_base, is_too_wide, located, project_root
from redraft.core.errors import UsageError
from redraft.core.task import Document, Task
from redraft.files.projects import tree_around
from redraft.languages.python.mentions import Import, as_saved, mentions
from redraft.languages.python.source import decoded, defined_names
from redraft.request.intent import intent_of
from redraft.sandbox import Job

SOLUTION = "solution"

# Stands in for a folder when everything was given as text. Nothing can exist below a device.
_NOWHERE = Path(os.path.abspath(os.devnull))
_TEST_DATA = ("data", "fixtures", "testdata", "test_data", "__snapshots__")


class Project:
    """Reads the disk once, when it is built, so that every version meets the same project."""

    module: str
    """The dotted name to import the version by."""
    file: str
    """The version's place among `files`."""
    path: tuple[str, ...]
    """For `Job.path`."""
    tests: dict[str, Document]
    """The user's tests, by their places among `test_files`."""
    reached: bool
    """Whether the tests import the version's file, directly or not."""
    _beside: Sequence[Path] = ()
    """The files of any other drafts."""

    def __init__(self, task: Task) -> None:
        if task.python and not shutil.which(task.python):
            raise UsageError(
                f"--python {task.python} is not a program. Give a path such as .venv/bin/python."
            )
        self._task = task
        tree_around([each.path for each in (*task.drafts, task.draft, *task.tests) if each and each.path])
        self._words = intent_of(task).code.words
        if task.draft:
            self._words |= mentions(task.draft.text).bound
        self._lay_out()
        self._home = self._find_home()
        self._name_module()
        self._gather()

    def sources(self, code: str) -> dict[str, tuple[str, int]]:
        """The version's Python by its place among `files`, each with where in `code` it starts."""
        return {self.file: (code, 0)}

    def files(self, code: str) -> dict[str, str | bytes]:
        """The version and what it imports. None of the tests are among them."""
        return {**self._for_code, **self._newly_imported(code, self._home), self.file: encoded_source(code)}

    def callers(self, names: Collection[str]) -> dict[str, str | bytes]:
        """The project's modules that take any of these names from the draft, with what they import."""
        gathering = self._new_gathering(self._home)
        with suppress(UsageError):
            for file in importers(self._root, [self._home], names) if names and self._draft else ():
                gathering.add_module(file)
        return self._placed(gathering)

    def test_files(self, code: str) -> dict[str, str | bytes]:
        return {**self._for_tests, **self.files(code)}

    def job(self, script: str, code: str, **options: Any) -> Job:
        """A job whose script can import `code` as `self.module`."""
        return Job(script, files=self.files(code), path=self.path, **options)

    @property
    def pytest_ini(self) -> tuple[str, str]:
        """The place and the text of a pytest.ini with the project's settings."""
        place = self._place((self._config.folder or self._root) / "pytest.ini")
        sources = [text for name, text in self._for_tests.items() if name.endswith(".py")]
        return place, self._config.ini([text for text in sources if isinstance(text, bytes)])

    def foreign_imports(self) -> list[Import]:
        """What the tests import from outside the project, the likeliest name of the version first."""
        found = [
            wanted
            for file, wanted in self._test_imports()
            if not wanted.level and not self._finder.locate(file, wanted)
        ]
        return sorted(found, key=lambda wanted: -self.likeness(wanted))

    def likeness(self, wanted: Import) -> int:
        """How many of the names in an import the request or the draft also has."""
        return len(self._words.intersection([wanted.module.rpartition(".")[2], *wanted.names]))

    def _lay_out(self) -> None:
        task = self._task
        self._draft = located(task.draft.path) if task.draft and task.draft.path else None
        test_folders = [located(test.path).parent for test in task.tests if test.path]
        folders = [*([self._draft.parent] if self._draft else []), *test_folders]
        folders += dict.fromkeys(file.parent for file in self._beside)
        self._config = find_config(test_folders[0]) if test_folders else PytestConfig()
        roots = [*map(project_root, folders), *filter(None, [self._config.folder])]
        self._root = Path(os.path.commonpath(roots)) if roots else _NOWHERE
        # The draft and the tests may lie far apart, and what lies between them is no business of the code's.
        near = not is_too_wide(self._root) and any(root.parent == self._root for root in roots)
        self._projects = [*roots, self._root] if near else roots
        self._tests = dict(map(self._test_file, task.tests, range(1, len(task.tests) + 1)))
        self._test_paths = list(self._tests)
        configured = [
            (self._config.folder or self._root) / entry for entry in self._config.words("pythonpath")
        ]
        tops = [each for root in self._projects for each in (root, root / "src")]
        bases = (Path(os.path.normpath(base)) for base in (*map(import_base, folders), *configured, *tops))
        inside = [base for base in bases if base.is_relative_to(self._root) and os.path.isdir(base)]
        self._bases = list(dict.fromkeys(inside)) or [self._root]
        self._editable = list(dict.fromkeys(editable_bases(task.python))) if folders else []
        self._finder = Gathering(self._projects, self._bases, ())

    def _test_file(self, test: Document, number: int) -> tuple[Path, Document]:
        given = located(test.path) if test.path else None
        if given and given == self._draft:
            raise UsageError(
                f"{test.name} is both the code and its tests. Move the tests to a file of their own."
            )
        if given and given.suffix == ".py":
            return given, test
        folder = given.parent if given else next(iter(self._projects), self._root)
        return folder / f"test_given_{number}.py", test

    def _test_imports(self) -> Iterator[tuple[Path, Import]]:
        for file, test in self._tests.items():
            yield from ((file, wanted) for wanted in mentions(as_saved(test)).imports)

    def _find_home(self) -> Path:
        """The draft's own file, unless the tests plainly look for the same code somewhere else."""
        own = self._draft or self._bases[0] / f"{SOLUTION}.py"
        # A backup, such as mod.py.orig, stands for the file that it was made from.
        own = own.with_name(re.sub(r"(?<=\.py)[.~].*", "", own.name))
        if any(wanted.module in (SOLUTION, own.stem) for _, wanted in self._test_imports()):
            return own
        tested = self._follow_tests(self._new_gathering(own))
        if self._draft and own in tested.reached:
            return own
        if twin := self._twin(tested):
            return twin
        rivals = [(self._claim(file, wanted), wanted) for file, wanted in self._test_imports()]
        likely = [
            (self.likeness(wanted), path) for path, wanted in rivals if path and self._is_like(path, wanted)
        ]
        return max(likely, key=lambda pair: pair[0])[1] if likely else own

    def _twin(self, tested: Gathering) -> Path | None:
        """The module, among all that the tests reach, of which the draft is another copy."""
        own = set(defined_names(self._task.draft.text)) if self._task.draft else set()
        shared = {
            file: len(own.intersection(defined_names(decoded(content) or "")))
            for file, content in tested.files.items()
            if file.suffix == ".py" and file.name != "conftest.py" and file.is_relative_to(self._root)
        }
        best = max(shared, key=shared.__getitem__, default=None)
        return best if best and 2 * shared[best] > len(own) else None

    def _claim(self, file: Path, wanted: Import) -> Path | None:
        """The project file that an import is after, which need not exist yet."""
        found = self._finder.locate(file, wanted)
        if not found or found[-1] in self._test_paths or found[-1].name == "conftest.py":
            return None
        last = wanted.module.rpartition(".")[2]
        if found[-1].name == "__init__.py" and last and found[-1].parent.name not in (last, *wanted.names):
            return found[-1].with_name(f"{last}.py")
        return found[-1]

    def _is_like(self, path: Path, wanted: Import) -> bool:
        if self._task.draft:
            names = set(wanted.names) - {"*"}
            return not names.isdisjoint(defined_names(self._task.draft.text)) or not names
        return self.likeness(wanted) > 0 or not os.path.exists(path)

    def _name_module(self) -> None:
        home = self._home
        base = self._namespace_base()
        parts = [*home.parent.relative_to(base).parts, *([home.stem] if home.stem != "__init__" else [])]
        taken = len(parts) == 1 and (parts[0] in sys.stdlib_module_names or parts[0].startswith("__"))
        if taken or not parts or not parts[-1].isidentifier() or keyword.iskeyword(parts[-1]):
            parts[-1:] = [SOLUTION]
            home = home.with_name(SOLUTION)
        self._bases = list(dict.fromkeys([base, *self._bases]))
        self.module, self.file = ".".join(parts), self._place(home.with_suffix(".py"))

    def _namespace_base(self) -> Path:
        """A folder without __init__.py is a package too, if the code or its tests treat it as one."""
        home, base = self._home, import_base(self._home.parent)
        own = mentions(self._task.draft.text).imports if self._task.draft else ()
        imports = [*own, *(wanted for _, wanted in self._test_imports())]
        tops = {wanted.module.partition(".")[0] for wanted in imports if "." in wanted.module or wanted.names}
        for folder in (base, *base.parents):
            if (
                folder == self._root
                or not folder.is_relative_to(self._root)
                or not folder.name.isidentifier()
            ):
                break
            if folder.name in tops and not os.path.isfile(folder / f"{folder.name}.py"):
                return folder.parent
        depth = max((wanted.level for wanted in own), default=0)
        needed = home.parents[min(depth, len(home.parents) - 1)]
        named = needed in base.parents and all(map(str.isidentifier, base.relative_to(needed).parts))
        if named and self._draft and not is_too_wide(base if depth == 1 else needed):
            self._root = min(self._root, needed, key=lambda path: len(path.parts))
            return needed
        return base

    def _gather(self) -> None:
        gathering = self._new_gathering(self._home)
        self._follow_code(gathering)
        gathering.add_data()
        self._for_code = self._placed(gathering)
        self._follow_tests(gathering)
        reached = self._follow_tests(self._new_gathering(self._home)).reached
        self.reached = not reached.isdisjoint([self._home, *self._beside])
        on_disk = [located(test.path) for test in self._task.tests if test.path]
        beside = [file.parent / name for file in on_disk for name in (*_TEST_DATA, file.stem)]
        gathering.add_data([folder for folder in beside if folder.parent.name in ("tests", "test")])
        self.tests = {self._place(file): test for file, test in self._tests.items()}
        texts = {place: encoded_source(as_saved(test)) for place, test in self.tests.items()}
        self._for_tests = {**self._placed(gathering), **texts}
        used = [base for base in self._editable if any(base in file.parents for file in gathering.files)]
        self.path = tuple(dict.fromkeys(map(self._place, (*self._bases, *used))))

    def _follow_code(self, gathering: Gathering) -> None:
        gathering.follow(self._home, self._task.draft.text if self._task.draft else "")

    def _new_gathering(self, home: Path) -> Gathering:
        return Gathering(self._projects, [*self._bases, *self._editable], [home, *self._test_paths])

    def _follow_tests(self, gathering: Gathering) -> Gathering:
        for file, test in self._tests.items():
            gathering.follow(file, as_saved(test))
            for folder in file.parents if test.path else ():
                if gathering.project_of(folder / "conftest.py") and os.path.isfile(folder / "conftest.py"):
                    gathering.add_module(folder / "conftest.py")
        for name in self._config.plugins():
            for plugin in gathering.locate(self._root / "conftest.py", Import(name)):
                gathering.add_module(plugin)
        return gathering

    def _newly_imported(self, code: str, home: Path) -> dict[str, str | bytes]:
        """A model may reach into the version's own package, or for a module that the request names."""
        if self._root == _NOWHERE:
            return {}
        gathering = self._new_gathering(self._home)
        package = self.module.partition(".")[0]
        for wanted in mentions(code).imports:
            top = wanted.module.partition(".")[0]
            if top == package or top in self._words or 0 < wanted.level <= self.module.count(".") + 1:
                for file in gathering.locate(home, wanted):
                    if file.is_relative_to(self._root) and self._place(file) not in self._for_code:
                        gathering.add_module(file)
        return self._placed(gathering)

    def _placed(self, gathering: Gathering) -> dict[str, str | bytes]:
        return {place: content for file, content in gathering.files.items() if (place := self._place(file))}

    def _place(self, path: Path) -> str:
        """Empty for the root itself, and for what lies outside both the project and the editable installs."""
        if path.is_relative_to(self._root):
            return "/".join(path.relative_to(self._root).parts)
        for number, base in enumerate(self._editable):
            if path.is_relative_to(base):
                return "/".join((f"_editable{number}", *path.relative_to(base).parts))
        return ""


def encoded_source(source: str) -> str | bytes:
    """The text is decoded already, but Python will still obey a `coding` line in it."""
    declared = re.match(r"(?:#.*\n|\n)?[ \t]*#.*?coding[:=][ \t]*([-\w.]+)", source[:500])
    with suppress(LookupError):
        return source.encode(declared[1], "backslashreplace") if declared else source
    return source
