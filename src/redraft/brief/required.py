"""The task's rules, as required checks."""

from redraft.brief.request.requirements import Requirements
from redraft.core.check import Check
from redraft.core.protocols import Report, Subject
from redraft.core.task import Task

__all__ = ["RequiredRules", "Requirements"]


class RequiredRules(Check):
    def __init__(self, task: Task) -> None:
        super().__init__(task)
        self._requirements = Requirements(task)
        self.brief = self._requirements.brief

    async def check(self, subject: Subject) -> Report:
        """Tests a text against every rule, and offers a correction where a program can make one."""
        requirements = self._requirements.with_readings(subject.readings)
        findings = requirements.check(subject.text)
        fixable = self.task.recipe.kind == "prose" and any(f.status == "fail" for f in findings)
        return Report(tuple(findings), fix=requirements.fix(subject.text) if fixable else None)
