"""All the checks of one task, behind the loop's `Checker` protocol."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from redraft.checks.custom import CheckFunction, run_command, run_function
from redraft.checks.requirements import Requirements
from redraft.core.evidence import Contrast, Finding
from redraft.core.protocols import Checker, Report, Subject
from redraft.core.task import Brief, Task


class Checks:
    def __init__(self, task: Task, functions: Sequence[CheckFunction] = ()) -> None:
        self._task, self._functions = task, functions
        self._requirements = Requirements(task)
        self._kind: Checker
        if task.recipe.kind == "code":
            from redraft.checks.code import CodeChecks

            self._kind = CodeChecks(task)
        else:
            self._kind = _ProseChecks(task, self._requirements.brief)
        self.brief = self._combined_brief()

    async def open(self) -> None:
        await self._kind.open()
        # Reading the tests tells which names the code must define.
        self.brief = self._combined_brief()

    async def check(self, subject: Subject) -> Report:
        report = await self._kind.check(subject)
        findings = [*self._requirements.check(subject.text), *report.findings]
        for function in self._functions:
            findings += await run_function(function, subject.text)
        for command in self._task.check_commands:
            findings.append(await run_command(command, subject.text, self._task))
        fixable = self._task.recipe.kind == "prose" and any(f.status == "fail" for f in findings)
        fix = self._requirements.fix(subject.text) if fixable else report.fix
        return replace(report, findings=_uniquely_named(findings), fix=fix)

    async def contrast(self, incumbent: str, candidate: str, inputs: tuple[str, ...]) -> Contrast:
        return await self._kind.contrast(incumbent, candidate, inputs)

    def _combined_brief(self) -> Brief:
        task, asked, own = self._task, self._requirements.brief, self._kind.brief
        documents = filter(None, (*task.sources, task.draft, task.guide))
        return asked._with(
            requirements=asked.requirements + own.requirements,
            checklist=asked.checklist + own.checklist,
            remarks=(*asked.remarks, *own.remarks, *(remark for d in documents for remark in d.remarks)),
        )


class _ProseChecks:
    def __init__(self, task: Task, asked: Brief) -> None:
        from redraft.checks.grounding import Grounding

        self._task, self._asked = task, asked
        self._grounding = Grounding(task)
        self.brief = Brief(remarks=self._grounding.remarks)

    async def open(self) -> None:
        pass

    async def check(self, subject: Subject) -> Report:
        from redraft.checks.unusable import unusable_prose

        report = self._grounding.check(subject)
        return Report(report.findings, unusable_prose(self._task, self._asked, subject), report.remarks)

    async def contrast(self, incumbent: str, candidate: str, inputs: tuple[str, ...]) -> Contrast:
        return Contrast()


def _uniquely_named(findings: Iterable[Finding]) -> tuple[Finding, ...]:
    """The gate pairs findings by name, so a second check of the same name must not hide the first."""
    seen = Counter[str]()
    named = []
    for finding in findings:
        seen[finding.check] += 1
        count = seen[finding.check]
        named.append(finding if count == 1 else finding._with(check=f"{finding.check} #{count}"))
    return tuple(named)
