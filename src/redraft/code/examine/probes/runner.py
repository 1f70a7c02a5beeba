"""Runs probes on one tree: Python through the driver of tests, and any other language as a command."""

import shlex
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import Any

from redraft.code.examine.lab import ChangeIntent, Clock, Lab
from redraft.code.examine.probes.placement import PlacedProbe, lay
from redraft.code.examine.project_tests.cached_runs import CachedRuns
from redraft.code.tests.driver import Selection
from redraft.code.tests.inside.probe_output import LONGEST_OUTPUT
from redraft.code.tests.records import CaseFault, CaseResult, failure, function_of
from redraft.code.tests.settings import Runner, runner_for
from redraft.core.probes import Probe
from redraft.files.trees.tree import Tree

_COMMAND_SECONDS = 60.0


@dataclass(frozen=True)
class ProbeSetting:
    """Says where probes lie, and what they are run against."""

    home: str
    code: tuple[str, ...]
    roots: tuple[str, ...]


@dataclass
class ProbeRun:
    """Holds how the probes ended on one tree."""

    results: dict[str, CaseResult] = field(default_factory=dict)
    """This says how each case ended. One that the time did not allow is missing."""
    records: list[Any] = field(default_factory=list)
    """The watcher sent these."""


class ProbeRunner:
    """Runs one set of probes on any tree, within the time."""

    def __init__(
        self,
        probes: Sequence[Probe],
        tree: Tree,
        setting: ProbeSetting,
        intent: ChangeIntent,
        lab: Lab,
        clock: Clock,
    ) -> None:
        self.placed = [lay(probe, number, tree, setting.home) for number, probe in enumerate(probes, 1)]
        self._setting, self._intent, self._lab, self._clock = setting, intent, lab, clock
        self._runs = CachedRuns(lambda each: each is tree, intent, lab, clock)
        self._python = [each for each in self.placed if each.tests and not each.probe.command]
        self._files = {path: text for each in self._python for path, text in each.files.items()}

    def owner(self, key: str) -> PlacedProbe | None:
        return next(
            (each for each in self.placed if function_of(key) in each.tests or key in each.tests), None
        )

    async def run(
        self, tree: Tree, plan: Any = None, only: Collection[str] | None = None, again: int = 0
    ) -> ProbeRun:
        """Uses at most half of the time that is left, so that a probe that hangs spoils nothing else."""
        keys = [key for each in self.placed for key in each.tests] if only is None else list(only)
        kept = self._clock.left() / 2
        ran = await self._run_python(tree, plan, keys, again, kept / max(self._clock.seconds, 1))
        for placed in self.placed:
            seconds = min(self._clock.left() - kept, self._lab.driver.test_seconds or _COMMAND_SECONDS)
            if placed.probe.command and placed.tests[0] in keys and seconds > 0:
                ran.results[placed.tests[0]] = await self._run_command(tree, placed, seconds)
        return ran

    async def _run_python(
        self, tree: Tree, plan: Any, keys: list[str], again: int, reserve: float
    ) -> ProbeRun:
        keys = [key for key in keys if key.partition("::")[0] in self._files]
        if not keys:
            return ProbeRun()
        tree = tree.with_changes(self._files)
        tally = await self._runs.run(
            tree, self._selections(tree), only=keys, again=again, plan=plan, reserve=reserve
        )
        results = {key: result for cases in tally.functions.values() for key, result in cases.items()}
        for function in {function_of(key) for key in keys} - tally.functions.keys():
            ended = tally[function]
            if ended.unloaded:
                results[function] = failure(ended.unloaded)
            elif ended.status == "absent":
                why = "was not found by the project's runner (without pytest, write a script or a TestCase)"
                results[function] = failure(CaseFault(message=why))
        return ProbeRun(results, tally.records)

    def _selections(self, tree: Tree) -> list[Selection]:
        groups: dict[Runner, list[str]] = {}
        for placed in self._python:
            groups.setdefault(runner_for(tree, placed.test_file), []).append(placed.test_file)
        return [
            Selection(
                runner,
                tuple(files),
                code=self._setting.code,
                roots=self._roots(runner),
                draft=self._names_of_the_draft(),
                probes=tuple(self._files),
            )
            for runner, files in groups.items()
        ]

    def _roots(self, runner: Runner) -> tuple[str, ...]:
        """Lists the folders to import from, those of the runner's own project first."""
        roots = self._setting.roots
        return tuple(sorted(roots, key=lambda root: not f"{root}/".startswith(f"{runner.folder}/")))

    def _names_of_the_draft(self) -> dict[str, Any] | None:
        drafts = self._intent.drafts
        if not drafts or self._intent.task.drafts or not drafts.main.endswith(".py"):
            return None
        aliases = {"solution", *(each.probe.alias for each in self._python)} - {""}
        return {"module": drafts.module, "file": drafts.main, "aliases": sorted(aliases), "stand_in": False}

    async def _run_command(self, tree: Tree, placed: PlacedProbe, seconds: float) -> CaseResult:
        folder = tree.project_of(placed.path)
        file = shlex.quote(f"./{placed.path.removeprefix(f'{folder}/')}")
        selection = Selection(Runner("command", folder), command=placed.probe.command.replace("{}", file))
        ended = (await self._lab.driver.run(tree.with_changes(placed.files), selection, seconds)).ended
        assert ended is not None
        printed = ((0, ended.output[:LONGEST_OUTPUT]),)
        if len(ended.output) > LONGEST_OUTPUT:
            return failure(CaseFault(message=f"printed more than {LONGEST_OUTPUT:,} characters"))
        if ended.status == 0:
            return CaseResult(status="pass", printed=printed)
        ending = f"was {ended.stopped}" if ended.stopped else f"ended with exit status {ended.status}"
        return CaseResult(status="fail", fault=CaseFault(message=ending), printed=printed)
