"""The checks for code. Python is run and measured; any other language is only looked at."""

from dataclasses import replace

from redraft.checks.base import Check
from redraft.checks.code import plain
from redraft.checks.code.python import PythonChecks
from redraft.checks.code.unusable import unusable_code
from redraft.checks.code.written_tests import WrittenTests, modules_among
from redraft.core.evidence import Contrast
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task
from redraft.request.intent import intent_of


class CodeChecks(Check):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._python = PythonChecks(task) if task.language == "python" else None
        self._written = WrittenTests(task, CodeChecks) if modules_among(task) else None
        self.brief = self._brief()

    def _brief(self) -> Brief:
        brief = self._python.brief if self._python else plain.brief(self.task)
        return self._written.briefed(brief) if self._written else brief

    async def open(self) -> None:
        if self._python:
            await self._python.open()
            self.brief = self._brief()

    async def check(self, subject: Subject) -> Report:
        if self._written and self._written.are_tests(subject.text):
            report = await self._written.check(subject.text)
        else:
            report = await self._python.check(subject) if self._python else Report()
            report = self._written.beside(report) if self._written else report
        unusable = unusable_code(subject, intent_of(self.task).code, python=bool(self._python))
        return replace(report, unusable=unusable, wants_inputs=report.wants_inputs and not unusable)

    async def contrast(self, pair: Pair) -> Contrast:
        if self._written and self._written.are_tests(pair.candidate):
            return self._written.contrast(pair)
        if self._python:
            return await self._python.contrast(pair)
        return plain.contrast(pair, self.task)
