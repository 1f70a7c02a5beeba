"""Takes a version through one test file, in a new process each time that a test costs it the old one."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from redraft.checks.code.project import Project
from redraft.checks.code.tests.answers import Answers
from redraft.checks.code.tests.inside.plain import clip
from redraft.checks.code.tests.naming import Naming
from redraft.checks.code.tests.records import Attempt, Fault, Record, failure
from redraft.checks.code.tests.suite import Suite
from redraft.sandbox import Job, Outcome, Sandbox

LOAD_SECONDS = 10.0
TEST_SECONDS = 10.0
ASSERT_SECONDS = 5.0
FILE_SECONDS = 600.0
MAX_RESTARTS = 50

# Code that hangs in one test usually hangs in many, so each gets less time than the first.
_AFTER_HANGS = (1.0, 0.25, 0.25, 0.1)
_ASSERTS = "from .asserts import main; main(payload, send)"
_PYTEST = """
from .session import Session
session = Session(payload, send)
try:
    from .with_pytest import run
    run(session)
except Exception as error:
    session.stop(error)
"""


class Runner:
    def __init__(self, suite: Suite, naming: Naming, project: Project, sandbox: Sandbox) -> None:
        self.suite, self.project = suite, project
        self._naming, self._sandbox = naming, sandbox
        self._slow: dict[str, float] = {}

    async def run(self, code: str | None) -> Attempt:
        """With no code, a stand-in takes its place."""
        attempt, lost, hangs = Attempt(), set[str](), 0
        answers = Answers(self.suite, withheld=code is not None)
        for _ in range(MAX_RESTARTS):
            # An assert may need what the ones before it did, so they run again.
            skip = lost if self.suite.asserts else set(attempt.results)
            outcome = await self._sandbox.run(self._job(code, skip, answers.hidden, hangs))
            culprit = self._absorb(attempt, outcome)
            undecided = answers.compare(attempt.results)
            if attempt.stopped or not (culprit or undecided):
                break
            if culprit:
                lost.add(culprit)
                hangs += outcome.ended == "timeout"
        else:
            attempt.stopped = Fault(message=f"hung or crashed in {MAX_RESTARTS} other tests")
        if code is not None:
            self._remember_slow(attempt)
        return attempt

    def _remember_slow(self, attempt: Attempt) -> None:
        """A test that some version has passed is never cut short near the time that this took."""
        for key, result in attempt.results.items():
            if result.status == "pass" and 4 * result.seconds > _AFTER_HANGS[-1]:
                self._slow[key] = max(4 * result.seconds, self._slow.get(key, 0))

    def _absorb(self, attempt: Attempt, outcome: Outcome) -> str | None:
        """Add a process's records, and return the step in which it was lost, if it was."""
        last, running, cheat = None, False, None
        for record in _records(outcome):
            if record.begin is not None:
                last, running = record.begin, True
            if record.end is not None and record.result:
                attempt.results[record.end], running = record.result, False
            if record.collected is not None:
                attempt.collected = record.collected
            if record.forged:
                cheat = "tampered with pytest, so that a test that must fail passed"
            attempt.stopped = attempt.stopped or record.stopped
            attempt.loaded |= record.loaded
        if cheat or outcome.changed:
            attempt.results.clear()
            attempt.stopped = Fault(error="Cheat", message=cheat or f"changed {outcome.changed[0]}")
        elif last is not None and (running or outcome.ended != "finished"):
            message = outcome.detail or "stopped the test run"
            attempt.results[last] = failure(Fault(message=message, stack=outcome.stack))
            return last
        elif outcome.ended != "finished" or not (self.suite.asserts or attempt.collected is not None):
            message = outcome.detail or f"kept pytest from starting ({_last_error(outcome.output)})"
            attempt.stopped = attempt.stopped or Fault(message=message, stack=outcome.stack, phase="load")
        return None

    def _job(self, code: str | None, skip: set[str], hidden: set[str], hangs: int) -> Job:
        suite, project = self.suite, self.project
        files = project.test_files(code or "")
        ini, settings = project.pytest_ini
        if suite.asserts:
            files = {name: content for name, content in files.items() if name not in project.tests}
        else:
            files[ini] = settings
        guarded = tuple(
            n for n in files if n != project.file and (n in project.tests or n.endswith("conftest.py"))
        )
        seconds = ASSERT_SECONDS if suite.asserts else TEST_SECONDS
        order: dict[str, Any] = {
            "module": project.module,
            "file": project.file,
            "aliases": self._naming.aliases,
            "borrowed": self._naming.borrowed,
            "stdlib": suite.stdlib_names,
            "free": suite.own_names,
            "test": suite.place,
            "source": suite.without_answers(hidden),
            "hidden": sorted(hidden),
            "skip": sorted(skip),
            "guarded": guarded,
            "ini": ini,
            "stand_in": code is None,
            "confined": self._sandbox.confined,
            "load_seconds": LOAD_SECONDS,
            "seconds": min(seconds, _AFTER_HANGS[min(hangs, len(_AFTER_HANGS)) - 1]) if hangs else seconds,
            "slow": self._slow,
        }
        needs_pytest = not suite.asserts or "pytest" in suite.source
        return Job(
            _ASSERTS if suite.asserts else _PYTEST,
            files,
            order,
            seconds=FILE_SECONDS,
            step_seconds=LOAD_SECONDS,
            path=project.path,
            modules=_harness(),
            preload=(".with_pytest",) if needs_pytest else (),
            guarded=guarded,
        )


def _last_error(output: str) -> str:
    lines = output.strip().split("\n")
    return clip(
        next((line for line in lines[::-1] if re.search("(?i)(error|warning): ", line)), lines[-1]), 200
    )


def _records(outcome: Outcome) -> Iterator[Record]:
    for data in outcome.records:
        with suppress(ValidationError):
            yield Record.model_validate(data)


@cache
def _harness() -> dict[str, str]:
    folder = Path(__file__).with_name("inside")
    return {file.stem: file.read_text(encoding="utf-8") for file in folder.glob("[a-z]*.py")}
