"""Hands a task's versions to `examine` as trees, and takes back what it found in terms of their texts."""

import sys
from collections.abc import Sequence
from dataclasses import replace

from redraft.code.checks.lint import no_lint
from redraft.code.examine.examination import examine
from redraft.code.examine.import_check import beyond_repair
from redraft.code.examine.lab import ChangeIntent, Drafts, Lab
from redraft.code.examine.probes.missing_imports import with_imports
from redraft.code.examine.probes.single_tree import sight
from redraft.code.examine.results import Examined
from redraft.code.examine.single_tree import without_tests
from redraft.code.tests.commands import runs_only_python
from redraft.code.tests.given import UserTests
from redraft.code.tests.versions import Versions
from redraft.core.effects import Effect
from redraft.core.evidence import Contrast
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Pair
from redraft.core.task import Task
from redraft.files.trees.interpreter import Interpreter
from redraft.files.trees.tree import Tree


class Examiner:
    """Turns a task's versions into trees, and hands them to `examine`."""

    def __init__(self, task: Task, helpers: frozenset[str]) -> None:
        """Takes the `helpers` as names that a revision need not keep."""
        self._task, self._versions = task, Versions(task)
        trees = self._versions.trees
        self._lab = Lab(
            Interpreter(task.python or sys.executable), unconfined=task.unconfined, env=self._versions.env
        )
        self.tests = UserTests(task, self._versions, self._lab.sandbox, self._lab.driver)
        self.places = trees.places
        self.cannot_run = ""
        self._import_remarks: list[str] | None = None
        self._is_python = task.language == "python"
        modules = tuple(trees.modules) if task.drafts and self._is_python else ()
        self._drafts = Drafts(trees.file, trees.module, self._versions.roots, modules, self.tests)
        self._intent = ChangeIntent(
            task, tuple(trees.places.values()) or (trees.file,), self._drafts, may_go=helpers
        )

    @property
    def remarks(self) -> list[str]:
        return [*(self._import_remarks or ()), *self.tests.remarks]

    async def open(self) -> None:
        if not self._is_python:
            return
        self.cannot_run = await self._lab.sandbox.unavailable() or ""
        if self._drafts.modules and not self.cannot_run and self._import_remarks is None:
            first = without_tests(self._versions.of(self._versions.first), self._intent)
            aside, self._import_remarks = await beyond_repair(first, self._drafts.modules, self._lab)
            modules = tuple(name for name in self._drafts.modules if name not in aside)
            self._intent = replace(self._intent, drafts=replace(self._drafts, modules=modules))
        await self.tests.open()

    async def alone(self, code: str, inputs: tuple[str, ...]) -> Examined:
        return await examine(None, self._versions.of(code), replace(self._intent, inputs=inputs), self._lab)

    async def probe(self, code: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        if await self._lab.sandbox.unavailable():
            return ()
        return tuple(
            await sight(self._versions.of(code), self._imported(probes, code), self._intent, self._lab)
        )

    def _imported(self, probes: Sequence[Probe], code: str) -> tuple[Probe, ...]:
        if not probes:
            return ()
        trees = self._versions.trees
        sources = sorted(trees.sources(code).items(), key=lambda pair: pair[0] != trees.file)
        modules = {trees.imports.module_name(path): text for path, (text, _) in sources}
        return tuple(with_imports(probe, modules) for probe in probes)

    async def contrast(self, pair: Pair) -> Contrast:
        """Measures against the incumbent, and finds the effects against the user's original."""
        if self._is_python:
            await self.tests.open()
        found, tree = await self._against(pair.incumbent, pair)
        contrast = found.contrast()
        if pair.original is None:
            return _of_a_models_draft(contrast, found)
        if pair.original != pair.incumbent:
            found, tree = await self._against(pair.original, pair)
        return contrast._with(
            effects=tuple(self._placed(found, tree, pair.candidate)), probes=tuple(found.probes)
        )

    async def _against(self, earlier: str, pair: Pair) -> tuple[Examined, Tree]:
        task = self._task
        base, new = self._versions.pair(earlier, pair.candidate)
        drafts = (*self._intent.paths, *self._versions.trees.places_in(pair.candidate).values())
        differing = base.differing(new)
        paths = tuple(path for path in dict.fromkeys(drafts) if path in differing)
        # A command has given its verdict already. It is run again only where there is something to watch.
        has_python = any(path.endswith(".py") for path in paths)
        commands = [each for each in task.test_commands if has_python or runs_only_python(each)]
        seen_by = [f for f in pair.findings if f.kind == "command" or f.check in task.check_functions]
        probes = (*self._versions.probes, *self._imported(pair.probes, earlier))
        is_the_first = pair.original in (None, earlier)
        intent = replace(
            self._intent,
            paths=paths,
            commands=tuple(commands),
            folder=self._versions.trees.folder,
            command_seconds=task.test_timeout,
            protects_base=pair.original is not None,
            gained=pair.gained if earlier == pair.original else (),
            vouched=any(
                f.status == "pass" and f.check.removeprefix("tests: ") not in commands for f in seen_by
            ),
            inputs=pair.inputs,
            probes=probes if is_the_first else (),
        )
        return await examine(base, new, intent, self._lab), new

    def _placed(self, found: Examined, tree: Tree, candidate: str) -> list[Effect]:
        """Makes each `undo` count from the start of the version's text, which may hold several files."""
        sources, effects = self._versions.trees.sources(candidate), []
        for change, own in found.definitions:
            text, start = sources.get(change.path, (None, 0))
            for effect in own:
                placed = effect.shifted(start) if text == tree.text(change.path) else effect._with(undo=())
                where = f"{effect.where} in {change.path}".removeprefix(" in ")
                effects.append(placed._with(where=where) if self._task.drafts else placed)
        return [*effects, *found.other_effects]


def _of_a_models_draft(contrast: Contrast, found: Examined) -> Contrast:
    """Drops a contrast's effects, where the earlier version is the model's own.

    Nothing is protected, but lint must not decide for a change that was not run.
    """
    changes = found.seen.changes
    unrun = [f"Not examined: {gap.why}." for change in changes for gap in change.gaps]
    contrast = contrast._with(effects=(), remarks=(*contrast.remarks, *unrun[:3]))
    if not any(change.outcome == "untested" for change in changes):
        return contrast
    unknown = no_lint("not compared: a part of the change could not be run")
    return contrast._with(before=(*contrast.before, unknown), after=(*contrast.after, unknown))
