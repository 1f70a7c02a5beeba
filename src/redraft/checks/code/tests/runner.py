"""Takes a version through one test file, in a new process each time that a test costs it the old one."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from redraft.checks.code.project import Project
from redraft.checks.code.tests.inside.plain import canonical, clip, show
from redraft.checks.code.tests.naming import Naming
from redraft.checks.code.tests.results import Attempt, Fault, Record, Result, failure
from redraft.checks.code.tests.suite import Suite
from redraft.sandbox import Job, Outcome, Sandbox

LOAD_SECONDS = 10.0
TEST_SECONDS = 10.0
ASSERT_SECONDS = 5.0
FILE_SECONDS = 600.0
MAX_RESTARTS = 50

# Code that hangs in one test usually hangs in many, so each gets less time than the first.
_AFTER_HANGS = (1.0, 1.0, 1.0, 0.5, 0.5, 0.25)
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
        hidden = set(self.suite.expectations) if code is not None else set()
        for _ in range(MAX_RESTARTS):
            # An assert may need what the ones before it did to an object, so they run again.
            replay = bool(self.suite.asserts) and not self.suite.is_simple
            skip = lost if replay else set(attempt.results)
            outcome = await self._sandbox.run(self._job(code, skip, hidden, hangs))
            culprit = self._absorb(attempt, outcome)
            undecided = self._compare_values(attempt)
            hidden -= undecided
            if attempt.stopped or not (culprit or undecided):
                break
            if culprit:
                lost.add(culprit)
                hangs += outcome.ended == "timeout"
        else:
            attempt.stopped = Fault(
                message=f"hung or crashed in {MAX_RESTARTS} other tests, so this was not run"
            )
        # A test that some version has passed is never cut short at a small multiple of that time.
        slow = {
            key: 4 * r.seconds
            for key, r in attempt.results.items()
            if r.status == "pass" and r.seconds > 0.05
        }
        self._slow |= slow if code is not None else {}
        return attempt

    def _absorb(self, attempt: Attempt, outcome: Outcome) -> str | None:
        """Add a process's records, and return the step in which it was lost, if it was."""
        running, began, cheat = None, False, None
        for record in _records(outcome):
            if record.begin is not None:
                running, began = record.begin, True
            if record.end is not None and record.result:
                attempt.results[record.end], running = record.result, None
            if record.collected is not None:
                attempt.collected = record.collected
            attempt.stopped = attempt.stopped or record.stopped
            attempt.loaded |= record.loaded
            if record.forged:
                cheat = "tampered with pytest, so that a test that must fail passed"
        if outcome.changed:
            cheat = f"changed {outcome.changed[0]}"
        fault = Fault(message=outcome.detail or "stopped the test run", stack=outcome.stack)
        if cheat:
            attempt.results.clear()
            attempt.stopped = Fault(error="Cheat", message=cheat)
        elif running:
            attempt.results[running] = failure(fault)
        elif not began and not attempt.stopped and (outcome.ended != "finished" or not self._loads(attempt)):
            lines = outcome.output.strip().split("\n")
            said = next((line for line in lines[::-1] if re.search("(?i)(error|warning): ", line)), lines[-1])
            message = outcome.detail or f"kept pytest from starting ({clip(said, 200)})"
            attempt.stopped = Fault(message=message, stack=outcome.stack, phase="load")
        return running

    def _loads(self, attempt: Attempt) -> bool:
        return bool(self.suite.asserts) or attempt.collected is not None

    def _compare_values(self, attempt: Attempt) -> set[str]:
        """Settle the asserts whose values came out, and return those that only the child can compare."""
        undecided = set()
        for key, result in list(attempt.results.items()):
            if result.status != "value":
                continue
            if result.value is None or key not in self.suite.expectations:
                undecided.add(key)
                del attempt.results[key]
                continue
            call, literal = self.suite.expectations[key]
            expected = ast.literal_eval(literal)
            if result.value == canonical(expected):
                attempt.results[key] = Result(status="pass", seconds=result.seconds)
            elif "..." in result.shown + show(expected):  # the child can say where they part
                undecided.add(key)
                del attempt.results[key]
            else:
                text, stack = clip(self.suite.text(call), 300), ((self.suite.place, call.lineno),)
                fault = Fault(
                    error="AssertionError",
                    call=text,
                    actual=result.shown,
                    expected=show(expected),
                    stack=stack,
                )
                attempt.results[key] = failure(fault)
        return undecided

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
            preload=(".plugins",) if needs_pytest else (),
            guarded=guarded,
        )


def _records(outcome: Outcome) -> Iterator[Record]:
    for data in outcome.records:
        with suppress(ValidationError):
            yield Record.model_validate(data)


@cache
def _harness() -> dict[str, str]:
    folder = Path(__file__).with_name("inside")
    return {file.stem: file.read_text(encoding="utf-8") for file in folder.glob("[a-z]*.py")}
