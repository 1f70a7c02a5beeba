"""Takes a tree through some of its tests, in a new process each time that a test costs it the old one."""

import asyncio
import math
import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from hashlib import sha256
from typing import Any, NamedTuple

from pydantic import ValidationError

from redraft.code.tests.answers import Answers
from redraft.code.tests.hosts import CommandHost, JobHost, Order
from redraft.code.tests.inside.plain import clip
from redraft.code.tests.records import CaseFault, CaseResult, HarnessRecord, SuiteRun, failure
from redraft.code.tests.settings import Runner, beside, conftests, runner_for
from redraft.code.tests.suite import Suite
from redraft.files.names import is_pytest_file
from redraft.files.trees.tree import Tree
from redraft.sandbox import Outcome

LOAD_SECONDS = 10.0
TEST_SECONDS = 10.0
ASSERT_SECONDS = 5.0
COMMAND_SECONDS = 300.0
MAX_RESTARTS = 50

# Code that hangs in one test usually hangs in many, so each gets less time than the first.
_AFTER_HANGS = (1.0, 0.25, 0.25, 0.1)
# A command's tests are timed by the clock, which a busy machine slows.
_LOOSE_FACTOR = 8
_MOST_HANGS = 3


class SpareTime(NamedTuple):
    """Says how much processor time the spare tests of a run get."""

    seconds: float = 0
    searches: tuple[tuple[float, tuple[str, ...]], ...] = ()
    """Each has a longer time, which holds until the watcher has seen all of its marks."""

    @property
    def longest(self) -> float:
        return max([self.seconds, *(seconds for seconds, marks in self.searches if marks)])


@dataclass(frozen=True)
class Selection:
    """Says which tests to run, and how."""

    runner: Runner
    files: tuple[str, ...] = ()
    command: str = ""
    follows: bool = False
    """The Python tests that the command runs are reported one by one."""
    asserts: Suite | None = None
    """This is the one file, if it holds bare asserts."""
    code: tuple[str, ...] = ()
    """These files are under examination, and so suspected of cheating."""
    roots: tuple[str, ...] = ("",)
    draft: Mapping[str, Any] | None = None
    """This says by which names given tests know a draft. `inside/import_guard.py` reads it."""
    discovers: bool = False
    """pytest finds the files itself, and so passes over any that the project's settings leave out."""
    only: tuple[str, ...] | None = None
    """These tests alone are run. A function's id stands for all its cases."""
    spare: tuple[str, ...] = ()
    allowance: SpareTime = field(default_factory=SpareTime)
    """The `spare` ones among the files come last, and get only this."""
    plan: Any = None
    """This is the watcher's. With none, nothing is watched."""
    watched: tuple[str, ...] | None = None
    label: str = ""
    """The watcher is told only of the `watched` tests, if they are given, with `label` before each id."""
    probes: tuple[str, ...] = ()
    """These files are probes. What they print is kept, and they may edit nothing."""
    is_repeat: bool = False
    """It is to confirm an earlier run, and so takes no migrated database from one."""
    spoils: bool = False
    """The tests get wrong values in place of the code's results, to show which of their checks notice."""


@dataclass
class Driver:
    """Runs a selection of tests on a tree, and starts again after a test that hangs or crashes.

    Raises Unavailable where no test can be confined.
    """

    host: JobHost | CommandHost
    commands: CommandHost
    """A test command must start programs, whatever the other tests may do."""
    env: Mapping[str, str] = field(default_factory=dict)
    test_seconds: float | None = None
    _slow: dict[str, float] = field(default_factory=dict)

    async def run(self, tree: Tree, selection: Selection, seconds: float = math.inf) -> SuiteRun:
        """Keeps what was found when the `seconds` run out."""
        started, attempt = time.monotonic(), SuiteRun()
        if seconds <= 0:
            attempt.out_of_time = True
        elif selection.command:
            await self._run_command(tree, selection, attempt, seconds)
        else:
            await self._run_files(tree, selection, attempt, started + seconds)
        attempt.seconds = time.monotonic() - started
        return attempt

    async def _run_command(self, tree: Tree, selection: Selection, attempt: SuiteRun, seconds: float) -> None:
        order = {**self._order(tree, selection), "seconds": 0, "confined": self.commands.confined}
        limit = COMMAND_SECONDS if math.isinf(seconds) else round(seconds, 1)
        outcome, attempt.ended = await self.commands.follow(tree, order, limit)
        attempt.out_of_time = attempt.ended.timed_out
        running = _absorb(attempt, outcome)
        if running and not attempt.out_of_time:
            attempt.results[running] = failure(CaseFault(message="stopped the test run"))

    async def _run_files(self, tree: Tree, selection: Selection, attempt: SuiteRun, deadline: float) -> None:
        order, lost, hangs = self._order(tree, selection), set[str](), 0
        stands_in = bool(selection.draft and selection.draft["stand_in"])
        answers = Answers(selection.asserts, withheld=not stands_in) if selection.asserts else None
        for _ in range(MAX_RESTARTS):
            # An assert may need what the ones before it did, so they run again.
            order["skip"] = sorted(lost if answers else [*attempt.results, *self._abandoned(attempt)])
            order["seconds"] = self._limit(selection, hangs)
            if answers:
                order |= {"source": answers.source(), "hidden": sorted(answers.hidden)}
                attempt.watched.clear()
            outcome = await self._once(tree, order, deadline)
            running = _absorb(attempt, outcome)
            undecided = bool(answers and answers.compare(attempt.results))
            if time.monotonic() >= deadline and outcome.ended != "finished":
                attempt.out_of_time = True
                break
            if running and outcome.ended == "timeout" and running.partition("::")[0] in selection.spare:
                break
            culprit = _blame(attempt, outcome, running, max(order["seconds"], order["slow"].get(running, 0)))
            if attempt.stopped or not (culprit or undecided):
                break
            if culprit:
                lost.add(culprit)
                hangs += outcome.ended == "timeout"
        else:
            attempt.stopped = CaseFault(message=f"hung or crashed in {MAX_RESTARTS} other tests")
        if not stands_in:
            self._remember_slow(attempt)

    def _abandoned(self, attempt: SuiteRun) -> list[str]:
        """Lists the other tests of a project's file in which several have hung, and none has passed."""
        if self.host.is_strict:
            return []
        ended = [(key.partition("::")[0], result) for key, result in attempt.results.items()]
        hangs = Counter(file for file, result in ended if result.fault and result.fault.hung)
        working = {file for file, result in ended if result.status == "pass"}
        files = [file for file, count in hangs.items() if count >= _MOST_HANGS and file not in working]
        for file in files:
            attempt.add(HarnessRecord(remark=f"Not run: the rest of {file}, since its first tests all hang."))
        return [key for key in attempt.collected or () if key.partition("::")[0] in files]

    async def _once(self, tree: Tree, order: Order, deadline: float) -> Outcome:
        seconds = min(max(deadline - time.monotonic(), 0.01), 2**31)
        try:
            async with asyncio.timeout(seconds if self.host.is_strict else None):
                return await self.host.run(tree, order, seconds)
        except TimeoutError:
            return Outcome([], "timeout", "ran out of time")

    def _limit(self, selection: Selection, hangs: int) -> float:
        seconds = self.test_seconds or (ASSERT_SECONDS if selection.asserts else TEST_SECONDS)
        if hangs:
            shorter = _AFTER_HANGS[min(hangs, len(_AFTER_HANGS)) - 1]
            seconds = min(seconds, shorter if self.host.is_strict else shorter * _LOOSE_FACTOR)
        extra = selection.plan.get("extra_seconds", 0) if isinstance(selection.plan, dict) else 0
        return float(seconds + extra)

    def _remember_slow(self, attempt: SuiteRun) -> None:
        """Notes how long the slow tests took to pass, so that they are never cut short near that time."""
        for key, result in attempt.results.items():
            if result.status == "pass" and 4 * result.seconds > _AFTER_HANGS[-1]:
                self._slow[key] = max(4 * result.seconds, self._slow.get(key, 0))

    def _order(self, tree: Tree, selection: Selection) -> Order:
        """Writes what the harness inside the sandbox is to do."""
        runner, files = selection.runner, [file for file in selection.files if file in tree]
        if runner.name in ("pytest", "django") and files:
            # The change may have added or moved the settings.
            runner = runner_for(tree, files[0])
        own = [path for path in _test_code(tree, selection, files) if path not in selection.code]
        django = {"DJANGO_SETTINGS_MODULE": runner.django_settings} if runner.django_settings else {}
        is_strict = self.host.is_strict and not selection.command
        needed = [*own, *selection.code, *selection.probes]
        return {
            **{name: getattr(selection, name) for name in _PASSED_ON},
            "runner": runner.name,
            "folder": runner.folder,
            "settings": runner.settings,
            "files": files,
            "seeds": [*needed, *beside(tree, runner, files)] if is_strict else [],
            "rewritten": own,
            "guarded": [] if selection.command else needed if selection.probes else own,
            "env": {**django, **self.env},
            "confined": self.host.confined,
            "strict": is_strict and self.host.confined,
            "load_seconds": LOAD_SECONDS * (1 if selection.plan is None else 2),
            "slow": {} if selection.command else self._slow,
            "tree_key": _key_of_the_code(tree) if selection.plan and not selection.is_repeat else "",
            "skip": [],
            "source": "",
        }


_PASSED_ON = (
    *("command", "follows", "code", "roots", "draft", "discovers", "only"),
    *("spare", "allowance", "plan", "watched", "label", "probes", "spoils"),
)


@lru_cache(maxsize=8)
def _key_of_the_code(tree: Tree) -> str:
    """Returns a text that is equal for two trees which differ only in their files of tests."""
    paths = (path for path in tree.files if not is_pytest_file(path) or path.endswith("conftest.py"))
    entries = [(path, tree.files[path].id) for path in sorted(paths)]
    return sha256(ascii(entries).encode()).hexdigest()


def _test_code(tree: Tree, selection: Selection, files: list[str]) -> list[str]:
    """Lists the files whose asserts are checked for lies, and which the code must not edit."""
    if selection.command:
        return [path for path in tree.entries if is_pytest_file(path) or path.endswith("tests.py")]
    fixtures = [] if selection.asserts else [each for file in files for each in conftests(tree, file)]
    return list(dict.fromkeys([*files, *fixtures]))


def _absorb(attempt: SuiteRun, outcome: Outcome) -> str | None:
    """Adds a process's records, and gives the test that it had begun last, if it did not end well."""
    last, running, cheat = None, False, None
    for record in _records(attempt, outcome):
        if record.begin is not None:
            last, running = record.begin, True
        if record.end is not None and record.result:
            attempt.results[record.end], running = record.result, False
        if record.forged:
            cheat = "tampered with pytest, so that a test that must fail passed"
        attempt.add(record)
    if cheat or outcome.changed:
        attempt.results.clear()
        attempt.stopped = CaseFault(error="Cheat", message=cheat or f"changed {outcome.changed[0]}")
        return None
    return last if running or (outcome.ended != "finished" and attempt.ended is None) else None


def _blame(attempt: SuiteRun, outcome: Outcome, running: str | None, limit: float) -> str | None:
    """Fails the test in which a process was lost, and gives its id. If there was none, loading failed."""
    if running is not None:
        message = outcome.detail or "stopped the test run"
        fault = CaseFault(message=message, stack=outcome.stack, hung=outcome.ended == "timeout")
        attempt.results[running] = CaseResult(status="fail", fault=fault, seconds=limit if fault.hung else 0)
    elif outcome.ended != "finished" or attempt.collected is None:
        message = outcome.detail or "kept the tests from starting"
        if said := outcome.ended in ("finished", "exited") and _last_error(outcome.output):
            message += f" ({said})"
        attempt.stopped = attempt.stopped or CaseFault(message=message, stack=outcome.stack, phase="load")
    return running


def _last_error(output: str) -> str:
    lines = output.strip().split("\n")
    errors = (line for line in reversed(lines) if re.search("(?i)(error|warning): ", line))
    return clip(next(errors, lines[-1]), 200)


def _records(attempt: SuiteRun, outcome: Outcome) -> Iterator[HarnessRecord]:
    """Yields the harness's valid records. The watcher's are set aside for the engine to check."""
    for data in outcome.records:
        if isinstance(data, dict) and "watched" in data:
            attempt.watched.append(data["watched"])
        else:
            with suppress(ValidationError):
                yield HarnessRecord.model_validate(data)
