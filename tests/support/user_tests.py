"""Builds tasks and small projects for the tests of the user's tests."""

from pathlib import Path
from textwrap import dedent
from typing import Any

from redraft.code.tests.driver import Driver
from redraft.code.tests.given import UserTests
from redraft.code.tests.hosts import CommandHost, JobHost
from redraft.code.tests.versions import Versions
from redraft.core.evidence import Finding
from redraft.core.task import Document, Recipe, Task
from redraft.sandbox import Sandbox

ADD = "def add(a, b):\n    return a + b\n"
SUBTRACT = "def add(a, b):\n    return a - b\n"


def write(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(dedent(text))


def document(given: str | Path) -> Document:
    if isinstance(given, Path):
        return Document(text=given.read_text(), name=given.name, path=str(given))
    return Document(text=given)


def task_for(*tests: str | Path, draft: str | Path | None = None, **fields: Any) -> Task:
    return Task(
        recipe=Recipe(name="code", kind="code", prompts={}),
        language="python",
        tests=tuple(map(document, tests)),
        draft=document(draft) if draft else None,
        **fields,
    )


class TestsOfText(UserTests):
    __test__ = False

    async def check(self, code):
        return await super().check(self._versions.of(code))


async def opened(*tests: str | Path, sandbox: Sandbox | None = None, **fields: Any) -> UserTests:
    task = task_for(*tests, **fields)
    sandbox = sandbox or Sandbox(task.python, task.unconfined)
    user_tests = TestsOfText(task, Versions(task), sandbox, Driver(JobHost(sandbox), CommandHost()))
    await user_tests.open()
    return user_tests


async def judged(code: str, *tests: str | Path, **fields: Any) -> list[Finding]:
    return await (await opened(*tests, **fields)).check(dedent(code))


def statuses(findings: list[Finding]) -> list[str]:
    return [finding.status for finding in findings]
