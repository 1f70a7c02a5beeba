"""Runs each `--test-command`, in any language, as one required check."""

from typing import TYPE_CHECKING

from redraft.core.check import Check
from redraft.core.errors import UsageError
from redraft.core.evidence import Finding
from redraft.core.protocols import Report, Subject
from redraft.core.task import Brief, Task

if TYPE_CHECKING:
    from redraft.code.tests.versions import Versions


class ConfinedCommands(Check):
    """Runs the user's test commands on a copy of the project that holds a version."""

    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self.brief = Brief(requirements=tuple(f"Pass `{command}`." for command in task.test_commands))
        self._versions: Versions | None = None
        self._found: dict[str, tuple[Finding, ...]] = {}

    async def open(self) -> None:
        if not (self.task.test_commands and self.task.draft):
            return
        for finding in await self._findings(self.task.draft.text):
            # A shell script's own slips end in the same way as a missing program.
            if finding.status == "unknown" and not self.brief.cannot_run and self.task.language != "bash":
                raise UsageError(f"--test-command {finding.detail}. Check its spelling, and your PATH.")

    async def check(self, subject: Subject) -> Report:
        return Report(await self._findings(subject.text) if self.task.test_commands else ())

    async def _findings(self, text: str) -> tuple[Finding, ...]:
        if text not in self._found:
            self._found[text] = tuple([await self._run(each, text) for each in self.task.test_commands])
        return self._found[text]

    async def _run(self, command: str, text: str) -> Finding:
        from redraft.code.tests import commands
        from redraft.code.tests.driver import COMMAND_SECONDS, Driver, Selection
        from redraft.code.tests.hosts import CommandHost
        from redraft.code.tests.settings import Runner
        from redraft.code.tests.versions import Versions
        from redraft.sandbox import NO_SANDBOX, Unavailable

        task = self.task
        versions = self._versions = self._versions or Versions(task)
        tree, host = versions.of(text), CommandHost(task.python, confined=not task.unconfined)
        selection = Selection(Runner("command", versions.trees.folder), command=command, roots=versions.roots)
        try:
            driver = Driver(host, host, versions.env)
            attempt = await driver.run(tree, selection, task.test_timeout or COMMAND_SECONDS)
        except Unavailable as error:
            self.brief = self.brief._with(cannot_run=str(error), remarks=(str(error),))
            return commands.not_run(command, NO_SANDBOX)
        assert attempt.ended
        return commands.finding_of(command, attempt.ended, tree)
