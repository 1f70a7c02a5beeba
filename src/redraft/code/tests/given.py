"""Runs the user's tests as required checks, with one finding a test, named alike for every version."""

import asyncio
from collections import Counter
from dataclasses import dataclass, field

from redraft.code.tests import baseline, expected_tests, scope
from redraft.code.tests.draft_names import find_missing, name_code
from redraft.code.tests.driver import Driver
from redraft.code.tests.failure_messages import case, explain
from redraft.code.tests.given_file import GivenFile
from redraft.code.tests.inside.plain import clip
from redraft.code.tests.records import CaseFault, SuiteRun
from redraft.code.tests.suite import Suite
from redraft.code.tests.versions import Versions
from redraft.core.evidence import Finding
from redraft.core.gains import listed
from redraft.core.task import Task
from redraft.files.trees.tree import Tree
from redraft.sandbox import NO_SANDBOX, Sandbox, Unavailable
from redraft.text.python.mentions import as_saved
from redraft.text.python.outline import outline
from redraft.text.python.source import runnable

_NAMES_SHOWN = 12


@dataclass
class _Ready:
    file: GivenFile
    tests: list[str]
    attempts: dict[str, SuiteRun] = field(default_factory=dict)
    """This holds the draft's, which was needed to settle the tests, by the digest of its tree."""


class UserTests:
    """Checks each version against the files of tests that the user gave."""

    def __init__(self, task: Task, versions: Versions, sandbox: Sandbox, driver: Driver) -> None:
        self._task, self._versions, self._sandbox, self._driver = task, versions, sandbox, driver
        self._project = project = versions.trees
        self._suites = [
            Suite(as_saved(test), place, test.name, bool(task.python))
            for place, test in project.tests.items()
        ]
        self.paths = set(project.tests)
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

    @property
    def files(self) -> list[GivenFile]:
        """Lists the files, once they are open."""
        return [each.file for each in self._ready or []]

    async def check(self, tree: Tree) -> list[Finding]:
        await self.open()
        ready = self._ready or []
        files = await asyncio.gather(*(self._check_file(each, tree) for each in ready))
        return _with_unique_names([finding for findings in files for finding in findings])

    async def _prepare(self, suite: Suite) -> _Ready:
        missing = None if self._unavailable else await find_missing(suite, self._project, self._sandbox)
        naming = name_code(suite, self._task, self._project, missing)
        file = GivenFile(suite, naming, self._versions, self._driver)
        if self._unavailable:
            return _Ready(file, list(suite.asserts) or suite.declared() or [suite.key(suite.title)])
        if self._task.drafts and self._task.draft:
            attempt = await file.run(self._task.draft.text)
            return _Ready(
                file,
                baseline.as_they_stand(file, attempt, self._task),
                self._by_tree({self._task.draft.text: attempt}),
            )
        given, only = self._task.draft, self._task.function
        draft = runnable(given.text) if given and (only or not suite.is_simple) else ""
        attempts = {draft: await file.run(draft)} if draft.strip() else {}
        modules = (*naming.aliases, self._project.module.rpartition(".")[2])
        taken = {*naming.expected, *(name for module in modules for name in suite.taken_from(module))}
        tests = await baseline.settle(file, attempts.get(draft), complete=taken <= outline(draft).bound)
        if (
            only
            and attempts
            and (aside := await scope.beyond_reach(file, tests, draft, attempts[draft], only))
        ):
            named = listed(suite.name(key) for key in tests if key in aside)
            self.remarks.append(f"Left out, as failing already without reaching {only}: {named}.")
            tests = [key for key in tests if key not in aside]
        return _Ready(file, tests, self._by_tree(attempts))

    def _by_tree(self, attempts: dict[str, SuiteRun]) -> dict[str, SuiteRun]:
        return {self._versions.of(text).digest: attempt for text, attempt in attempts.items()}

    async def _check_file(self, ready: _Ready, tree: Tree) -> list[Finding]:
        suite = ready.file.suite
        prefix = f"{suite.title}: " if len(self._suites) > 1 and suite.title.endswith(".py") else ""
        names = {key: f"test: {prefix}{clip(suite.name(key), 120)}" for key in ready.tests}
        try:
            if self._unavailable:
                raise Unavailable(f"not run: {NO_SANDBOX}")
            attempt = ready.attempts.get(tree.digest) or await ready.file.run_on(tree)
        except Unavailable as error:
            return [Finding(check=name, status="unknown", detail=str(error)) for name in names.values()]
        faults = expected_tests.faults(suite, ready.tests, attempt)
        return [self._finding(name, faults[key], suite, tree) for key, name in names.items()]

    def _finding(self, name: str, fault: CaseFault | None, suite: Suite, tree: Tree) -> Finding:
        if fault is None:
            return Finding(check=name, status="pass")
        sources = self._project.sources(self._versions.first)
        place = next((file for file, _ in fault.stack if file in sources), self._project.file)
        number, lines = fault.line_in(place) or 0, (tree.text(place) or "").split("\n")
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
    """Replaces any lone surrogate in an error message, which could not be saved or sent to a model."""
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
