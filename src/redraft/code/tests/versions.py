"""Makes a task's versions into trees that hold no more of the project than the code and its tests need."""

import posixpath
import shutil
from functools import cached_property

from redraft.brief.request.intent import intent_of
from redraft.code.tests import editables
from redraft.code.tests.settings import beside, conftests, runner_for
from redraft.core.errors import UsageError
from redraft.core.probes import Probe
from redraft.core.task import Task
from redraft.files.trees.imports import Imports
from redraft.files.trees.settings import settings_for
from redraft.files.trees.task_trees import TaskTrees
from redraft.files.trees.tree import Tree
from redraft.text.python.outline import outline
from redraft.text.python.source import defined_names


class Versions:
    """Makes a tree of each version. A model's code is not given a file merely for naming it."""

    def __init__(self, task: Task) -> None:
        if task.python and not shutil.which(task.python):
            raise UsageError(
                f"--python {task.python} is not a program. Give a path such as .venv/bin/python."
            )
        intent = intent_of(task).code
        self._task = task
        self.trees = TaskTrees(task, intent.words, intent.functions)
        self.first = task.draft.text if task.draft else ""
        """This is the text of the user's draft, if there is one."""
        self._project = self.trees.imports.tree
        self.env = settings_for(self._project, self.trees.file).env
        self._editables = editables.Editables(task.python, self._project.root) if self._project.root else None

    @cached_property
    def probes(self) -> tuple[Probe, ...]:
        """Gives the user's probes, each in its place. One from elsewhere lies beside the code."""
        folder = posixpath.dirname(self.trees.file)
        return tuple(
            each._with(
                path=each.path
                or (each.file and self._project.place_of(each.file))
                or posixpath.join(folder, each.name)
            )
            for each in self._task.probes
        )

    @property
    def roots(self) -> tuple[str, ...]:
        return (*self.trees.roots, editables.ROOT)

    def of(self, text: str) -> Tree:
        return self._narrowed(text, set(self.trees.files(text)))

    def pair(self, earlier: str, later: str) -> tuple[Tree, Tree]:
        """Gives two trees that differ only in the drafts."""
        paths = {*self.trees.files(earlier), *self.trees.files(later)}
        if not self._task.drafts and self._task.language == "python":
            # A private name that goes may be one that another module imports.
            paths.update(self.trees.callers({*defined_names(earlier)} - outline(later).bound))
        return self._narrowed(earlier, paths), self._narrowed(later, paths)

    def _narrowed(self, text: str, paths: set[str]) -> Tree:
        tree = self.trees.of(text)
        if not (self._task.test_commands or any(probe.command for probe in self.probes)):
            tree = tree.only([*paths, *self._for_tests, *self._for_probes])
        return self._editables.lent_to(tree) if self._editables else tree

    @cached_property
    def _for_probes(self) -> list[str]:
        sources = {f"{probe.path.removesuffix('.py')}.py": probe.source for probe in self.probes}
        if not sources:
            return []
        tree, seeds, settings = self._project.with_changes(sources), [*sources], []
        for path in sources:
            runner = runner_for(tree, path)
            seeds += [*conftests(tree, path), *beside(tree, runner, [path])]
            settings.append(runner.settings)
        return [*Imports(tree, seeds).needed(seeds), *settings]

    @cached_property
    def _for_tests(self) -> list[str]:
        tree, seeds, settings = self._project, [], []
        for path, test in self.trees.tests.items():
            seeds.append(path)
            if test.path:
                runner = runner_for(tree, path)
                seeds += [*conftests(tree, path), *beside(tree, runner, [path])]
                settings.append(runner.settings)
        return [*self.trees.imports.needed(seeds), *settings]
