"""Runs and times one module's functions, with each version among the other files of its own tree."""

from collections.abc import Mapping
from dataclasses import replace

from redraft.code.engine.results import ChangedDefinition, Examination
from redraft.code.engine.runner import ModuleRunner
from redraft.code.measure import Measurements
from redraft.code.speed.speed import Paired
from redraft.core.protocols import Pair
from redraft.core.task import Task
from redraft.files.trees.task_trees import encoded_source
from redraft.sandbox import Sandbox
from redraft.text.python.source import runnable
from redraft.text.python.tree import PythonTree


class Timer:
    """A `Runner` knows a version by its text alone, so this remembers which files go with each text."""

    def __init__(
        self, task: Task, file: str, module: str, tree: PythonTree, sandbox: Sandbox, python: str
    ) -> None:
        self.file, self.module, self.path = file, module, tree.roots
        self._beside: dict[str, Mapping[str, str | bytes]] = {}
        self.runner = ModuleRunner(self, sandbox, python)
        self.measure = Measurements(task, self.runner)

    def code_of(self, tree: PythonTree, text: str | None = None) -> str:
        """Gives the module's text, with a comment added if another tree has the same."""
        code = text if text is not None else tree.text(self.file) or ""
        others = {path: content for path, content in tree.files.items() if path != self.file}
        while self._beside.setdefault(runnable(code), others) != others:
            code += "\n# In another tree.\n"
        return code

    def files(self, code: str) -> dict[str, str | bytes]:
        return {**self._beside.get(code, {}), self.file: encoded_source(code)}

    async def race(
        self, trees: tuple[PythonTree, PythonTree], found: Examination | None, inputs: tuple[str, ...]
    ) -> list[Paired]:
        old, new = map(self.code_of, trees)
        return await self.measure.race(Pair(old, new, inputs=inputs), found)


class Timers:
    """Keeps one timer for each file, so that its measurements are reused."""

    def __init__(self, sandbox: Sandbox, python: str) -> None:
        self._sandbox, self._python = sandbox, python
        self._made: dict[str, Timer] = {}

    def of(self, task: Task, tree: PythonTree, file: str, module: str = "") -> Timer:
        if file not in self._made:
            self._made[file] = Timer(task, file, module or tree.name(file), tree, self._sandbox, self._python)
        return self._made[file]


def for_file(found: Examination, changes: list[ChangedDefinition]) -> Examination:
    """Keeps the workloads that call one of these definitions."""
    names = [change.name.rpartition(".")[2] for change in changes]
    workloads = tuple(each for each in found.workloads if any(name in each for name in names))
    return replace(found, changes=tuple(changes), workloads=workloads)
