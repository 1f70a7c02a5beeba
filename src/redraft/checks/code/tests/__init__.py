"""The user's tests as required checks: one finding a test, under the same names for every version."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from redraft.checks.code.project import Project
from redraft.checks.code.tests import baseline, matching, scope
from redraft.checks.code.tests.explaining import case, explain
from redraft.checks.code.tests.inside.plain import clip
from redraft.checks.code.tests.naming import find_missing, name_code
from redraft.checks.code.tests.records import Attempt, Fault
from redraft.checks.code.tests.runner import Runner
from redraft.checks.code.tests.suite import Suite
from redraft.core.evidence import Finding
from redraft.core.gains import listed
from redraft.core.task import Task
from redraft.languages.python.outline import outline
from redraft.languages.python.source import runnable
from redraft.sandbox import NO_SANDBOX, Sandbox, Unavailable

_NAMES_SHOWN = 12


@dataclass
class _Ready:
    runner: Runner
    tests: list[str]
    attempts: dict[str, Attempt] = field(default_factory=dict)
    """The draft's, which was needed to settle the tests."""


class UserTests:
    def __init__(self, task: Task, project: Project, sandbox: Sandbox) -> None:
        self._task, self._project, self._sandbox = task, project, sandbox
        self._suites = [Suite(test, place, bool(task.python)) for place, test in project.tests.items()]
        self._ready: list[_Ready] | None = None
        self._unavailable: str | None = None
        self.requirements = _requirements([name_code(each, task, project).expected for each in self._suites])
        """Lines for the writer's prompt."""
        self.remarks: list[str] = []

    async def open(self) -> None:
        """Raises UsageError for a test file that no version could pass."""
        if self._ready is None and self._suites:
            self._unavailable = await self._sandbox.unavailable()
            self._ready = [await self._prepare(suite) for suite in self._suites]

    async def check(self, code: str) -> list[Finding]:
        await self.open()
        ready = self._ready or []
        files = await asyncio.gather(*(self._check_file(each, code) for each in ready))
        return _with_unique_names([finding for findings in files for finding in findings])

    async def _prepare(self, suite: Suite) -> _Ready:
        missing = None if self._unavailable else await find_missing(suite, self._project, self._sandbox)
        naming = name_code(suite, self._task, self._project, missing)
        runner = Runner(suite, naming, self._project, self._sandbox)
        if self._unavailable:
            return _Ready(runner, list(suite.asserts) or suite.declared() or [suite.title])
        if self._task.drafts and self._task.draft:
            attempt = await runner.run(self._task.draft.text)
            return _Ready(
                runner, baseline.as_they_stand(runner, attempt, self._task), {self._task.draft.text: attempt}
            )
        given, only = self._task.draft, self._task.function
        draft = runnable(given.text) if given and (only or not suite.is_simple) else ""
        attempts = {draft: await runner.run(draft)} if draft.strip() else {}
        modules = (*naming.aliases, self._project.module.rpartition(".")[2])
        taken = {*naming.expected, *(name for module in modules for name in suite.taken_from(module))}
        tests = await baseline.settle(runner, attempts.get(draft), complete=taken <= outline(draft).bound)
        if (
            only
            and attempts
            and (aside := await scope.beyond_reach(runner, tests, draft, attempts[draft], only))
        ):
            named = listed(suite.asserts.get(key, key) for key in tests if key in aside)
            self.remarks.append(f"Left out, as failing already without reaching {only}: {named}.")
            tests = [key for key in tests if key not in aside]
        return _Ready(runner, tests, attempts)

    async def _check_file(self, ready: _Ready, code: str) -> list[Finding]:
        suite = ready.runner.suite
        prefix = f"{suite.title}: " if len(self._suites) > 1 and suite.title.endswith(".py") else ""
        names = {key: f"test: {prefix}{clip(suite.asserts.get(key, key), 120)}" for key in ready.tests}
        try:
            if self._unavailable:
                raise Unavailable(f"not run: {NO_SANDBOX}")
            attempt = ready.attempts.get(code) or await ready.runner.run(code)
        except Unavailable as error:
            return [Finding(check=name, status="unknown", detail=str(error)) for name in names.values()]
        faults = matching.faults(suite, ready.tests, attempt)
        return [self._finding(name, faults[key], suite, code) for key, name in names.items()]

    def _finding(self, name: str, fault: Fault | None, suite: Suite, code: str) -> Finding:
        if fault is None:
            return Finding(check=name, status="pass")
        sources = self._project.sources(code)
        place = next((file for file, _ in fault.stack if file in sources), self._project.file)
        number, lines = fault.line_in(place) or 0, sources.get(place, ("", 0))[0].split("\n")
        line = lines[number - 1].strip() if 0 < number <= len(lines) else ""
        detail = explain(fault, suite, (number, line) if line else None)
        source = suite.test_source(fault)
        # The detail has a bare assert already.
        source = source if "\n" in source or not suite.asserts else ""
        return Finding(
            check=name,
            status="fail",
            detail=_storable(detail),
            case=_storable(case(fault, name, line)),
            quotes=(line,) if line else (),
            test_source=source,
        )


def _storable(text: str) -> str:
    """A lone surrogate in an error message could not be saved or sent to a model."""
    return text.encode(errors="backslashreplace").decode()


def _requirements(names_by_file: list[tuple[str, ...]]) -> tuple[str, ...]:
    names = list(dict.fromkeys(name for names in names_by_file for name in names))
    shown = ", ".join(f"`{name}`" for name in names[:_NAMES_SHOWN])
    line = f"Pass the user's tests, which use {shown}." if names else "Pass the user's tests."
    return (line,) if names_by_file else ()


def _with_unique_names(findings: list[Finding]) -> list[Finding]:
    seen = Counter[str]()
    unique = []
    for finding in findings:
        seen[finding.check] += 1
        count = seen[finding.check]
        unique.append(
            finding.model_copy(update={"check": f"{finding.check} #{count}"}) if count > 1 else finding
        )
    return unique
