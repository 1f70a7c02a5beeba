"""Several drafts in their places. A version's `code` is then all of them, packed as one text."""

import re
from contextlib import suppress
from pathlib import Path

from redraft.checks.code.project import Project, encoded_source
from redraft.checks.code.project.callers import importers
from redraft.checks.code.project.gather import Gathering
from redraft.checks.code.project.places import import_base, located
from redraft.core import bundle
from redraft.core.errors import UsageError
from redraft.core.task import Document, Task
from redraft.files.names import is_pytest_file
from redraft.languages.python.source import defined_names
from redraft.request.intent import intent_of


class SeveralProject(Project):
    """`module` and `file` are those of the draft that examples, bare asserts and workloads speak of."""

    def __init__(self, task: Task) -> None:
        assert task.draft
        self._whole, self._first = task, task.draft.text
        self._homes = {draft.name: located(draft.path or "") for draft in task.drafts}
        python = [draft for draft in task.drafts if draft.name.endswith(".py")]
        self._code = [draft for draft in python if not is_pytest_file(draft.name)]
        self.main = _main(task, self._code or python)
        self._beside = [self._homes[draft.name] for draft in python]
        super().__init__(task._with(draft=self.main))
        self.places = {name: place for name, home in self._homes.items() if (place := self._place(home))}
        """Of each draft among `files`, by its name."""

    @property
    def modules(self) -> list[str]:
        """The dotted names of the drafts, tests aside, and of the project's modules that import them."""
        homes = (*(self._homes[draft.name] for draft in self._code), *self._callers)
        parts = (home.with_suffix("").relative_to(self._base_of(home)).parts for home in homes)
        names = (
            ".".join(each).removesuffix(".__init__") for each in parts if all(map(str.isidentifier, each))
        )
        return [name for name in names if not re.search(r"(^|\.)(__main__|__init__|setup)$", name)]

    def sources(self, code: str) -> dict[str, tuple[str, int]]:
        spans = bundle.spans(code, bundle.names(self._whole, code))
        places = {draft.name: self.places[draft.name] for draft in self._code}
        places |= {name: place for name, place in self._created(code).items() if name.endswith(".py")}
        return {place: (code[slice(*spans[name])], spans[name][0]) for name, place in places.items()}

    def files(self, code: str) -> dict[str, str | bytes]:
        code = code or self._first
        texts, found = bundle.files(self._whole, code), dict(self._for_code)
        for draft in (each for each in self._code if texts[each.name] != each.text):
            found |= self._newly_imported(texts[draft.name], self._homes[draft.name])
        for new in bundle.created(self._whole, code):
            found |= self._newly_imported(new.text, located(new.path or ""))
        places = self.places | self._created(code)
        return found | {place: encoded_source(texts[name]) for name, place in places.items()}

    def _created(self, code: str) -> dict[str, str]:
        homes = {new.name: located(new.path or "") for new in bundle.created(self._whole, code)}
        return {name: place for name, home in homes.items() if (place := self._place(home))}

    def _base_of(self, file: Path) -> Path:
        """A folder without __init__.py is a package if the main draft's is one."""
        shared = self._bases[0] != import_base(self._home.parent) and file.is_relative_to(self._bases[0])
        return self._bases[0] if shared else import_base(file.parent)

    def _find_home(self) -> Path:
        return self._homes[self.main.name]

    def _follow_code(self, gathering: Gathering) -> None:
        for draft in self._code:
            gathering.follow(self._homes[draft.name], draft.text)
        self._callers: list[Path] = []
        with suppress(UsageError):
            for file in importers(self._root, [self._homes[draft.name] for draft in self._code]):
                gathering.add_module(file)
                self._callers.append(file)


def _main(task: Task, drafts: list[Document]) -> Document:
    asked = {*intent_of(task).code.functions, *re.findall(r"\w+", " ".join(task.bench))}
    tested = {word for test in task.tests for word in re.findall(r"\w+", test.text)}

    def claim(draft: Document) -> tuple[int, int, bool]:
        names = set(defined_names(draft.text)) if asked or tested else set()
        return len(names & asked), len(names & tested), not Path(draft.name).stem.startswith("__")

    return max(drafts, key=claim)
