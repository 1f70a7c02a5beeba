"""Keeps how the tests of one tree ended, a test function at a time."""

from dataclasses import dataclass, field
from typing import Any, Literal

from redraft.code.engine.watched_runs import Watched
from redraft.code.tests import commands
from redraft.code.tests.driver import Selection
from redraft.code.tests.records import SKIPS, CaseFault, CaseResult, SuiteRun, failure, function_of
from redraft.core.evidence import Finding
from redraft.files.trees.tree import Tree

Status = Literal["pass", "fail", "skip", "absent", "unrun"]

COMMAND = "::command "
"""A test command is one more test, whose id starts with this."""


@dataclass(frozen=True)
class FunctionResult:
    """Says how one test function ended."""

    status: Status
    cases: dict[str, CaseResult] = field(default_factory=dict)
    unloaded: CaseFault | None = None
    """This is why its file could not be loaded."""

    def those(self, status: str) -> set[str]:
        return {key for key, result in self.cases.items() if result.status == status}

    def fault(self, among: set[str] | None = None) -> CaseFault:
        keys = [key for key in self.cases if key in (among or self.those("fail"))]
        faults = (self.cases[key].fault for key in keys)
        return self.unloaded or next(filter(None, faults), CaseFault(message="failed"))

    def has_gained_since(self, earlier: "FunctionResult") -> bool:
        """Tells whether a test passes where it failed, and has come to the case that failed."""
        if (self.status, earlier.status) != ("pass", "fail"):
            return False
        return not earlier.those("fail").isdisjoint(self.cases) or earlier.cases.keys().isdisjoint(self.cases)

    def lost_since(self, earlier: "FunctionResult") -> set[str] | None:
        """Gives the cases that fail here and passed there, or None if nothing was lost."""
        if self.status != "fail":
            return None
        # A case's id may be made of values that have changed.
        shared = self.those("fail") & earlier.those("pass")
        return shared or (self.those("fail") if earlier.status == "pass" else None)


@dataclass
class Tally:
    """Gathers the results of several runs on one tree. Indexing it by a test's id says how that ended."""

    functions: dict[str, dict[str, CaseResult]] = field(default_factory=dict)
    collected: dict[str, int] = field(default_factory=dict)
    """This counts the cases of each test that the runner found."""
    loaded: set[str] = field(default_factory=set)
    """These files are known to hold no other tests."""
    unloaded: dict[str, CaseFault] = field(default_factory=dict)
    commands: dict[str, Finding] = field(default_factory=dict)
    records: list[Any] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    out_of_time: bool = False
    seconds: float = 0

    def __getitem__(self, function: str) -> FunctionResult:
        file = function.partition("::")[0]
        if cases := self.functions.get(function):
            statuses = {result.status for result in cases.values()}
            return FunctionResult(
                "fail" if "fail" in statuses else "pass" if "pass" in statuses else "skip", cases
            )
        if fault := self.unloaded.get(file):
            skips_itself = fault.error in SKIPS
            return FunctionResult("skip" if skips_itself else "fail", unloaded=fault)
        return FunctionResult("absent" if file in self.loaded and function not in self.collected else "unrun")

    def add(self, selection: Selection, attempt: SuiteRun, tree: Tree) -> None:
        steps = selection.asserts.asserts if selection.asserts else None
        for key, result in attempt.results.items():
            if steps is None or key in steps or result.status == "fail":
                self.functions.setdefault(function_of(key), {})[key] = result
        for key in attempt.collected or ():
            if steps is None or key in steps:
                self.collected[function_of(key)] = self.collected.get(function_of(key), 0) + 1
        self.unloaded |= attempt.unloaded
        self.records += attempt.watched
        self.remarks += attempt.remarks
        self.out_of_time |= attempt.out_of_time
        self.seconds += attempt.seconds
        self.loaded.update(file for file in selection.files if file not in tree)
        if selection.command:
            self._add_command(selection.command, attempt, tree)
        elif attempt.stopped:
            self.unloaded |= {file: attempt.stopped for file in selection.files if file in tree}
        elif attempt.collected is not None:
            self.loaded.update(file for file in selection.files if file not in selection.spare)

    def absorb(self, other: "Tally") -> None:
        """Takes on the results of other tests."""
        self.functions = other.functions | self.functions
        self.collected = other.collected | self.collected
        self.unloaded = other.unloaded | self.unloaded
        self.commands = other.commands | self.commands
        self.loaded |= other.loaded
        self.records = [*self.records, *other.records]
        self.remarks += other.remarks
        self.out_of_time |= other.out_of_time

    def cases(self, status: str) -> list[str]:
        every = (case for cases in self.functions.values() for case in cases.items())
        return [key for key, result in every if result.status == status and not key.startswith(COMMAND)]

    def watched(self, label: str = "") -> Watched:
        passed, failed = ({label + key for key in self.cases(status)} for status in ("pass", "fail"))
        # All that a command does outside any known runner is the test with no name.
        for finding in self.commands.values():
            (passed if finding.status == "pass" else failed).add("")
        return Watched(self.records, frozenset(passed - failed), frozenset(failed))

    def _add_command(self, command: str, attempt: SuiteRun, tree: Tree) -> None:
        if attempt.ended is None:
            return
        finding = self.commands[command] = commands.finding_of(command, attempt.ended, tree)
        if attempt.collected is not None and not attempt.out_of_time:
            self.loaded.update(tree.entries)
        # Where its tests tell the whole story, the exit status adds nothing.
        has_failures = attempt.unloaded or any(each.status == "fail" for each in attempt.results.values())
        is_told = bool(has_failures) and finding.status != "pass"
        if not attempt.out_of_time and not is_told:
            ending = CaseFault(error="Command", message=finding.detail)
            result = CaseResult(status="pass") if finding.status == "pass" else failure(ending)
            self.functions[COMMAND + command] = {COMMAND + command: result}
