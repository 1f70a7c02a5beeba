"""Declares what the harness reports. It shares a process with the code, so none of it is taken on trust."""

from dataclasses import dataclass, field
from typing import Any, Literal

from redraft.core.frozen import Frozen
from redraft.sandbox.commands import Ended

SKIPS = ("Skipped", "SkipTest", "XFailed")


class CaseFault(Frozen):
    """Says how a test, or the loading of one, failed."""

    error: str = ""
    """The exception's type; empty when the process was lost, and `message` then follows "the code"."""
    message: str = ""
    phase: str = "call"
    """The "import" of the version, "load" of the test file, or a test's "setup", "call" or "teardown"."""
    stack: tuple[tuple[str, int], ...] = ()
    """Innermost first."""
    missing: str | None = None
    never_awaited: bool = False
    hung: bool = False
    deliberate: bool = False
    """A `raise` statement of the project's raised it."""
    forbidden: str | None = None
    untouched: bool = False
    """The stand-in had not been used yet."""
    call: str | None = None
    actual: str = ""
    expected: str = ""
    where: tuple[str, ...] = ()
    inside: str | None = None
    """What a `with` block that failed on leaving had last run."""

    def line_in(self, file: str) -> int | None:
        return next((line for name, line in self.stack if name == file), None)


class CaseResult(Frozen):
    """Says how one case of a test ended."""

    status: Literal["pass", "fail", "skip", "value"]
    fault: CaseFault | None = None
    seconds: float = 0
    value: str | None = None
    shown: str = ""
    printed: tuple[tuple[int, str], ...] = ()
    """This is a probe's output, each piece with the line of the probe that it came from."""
    noticed: int = 0
    missed: int = 0
    """Where the code's results were spoilt, so many checks `noticed` that, and so many `missed` it."""


class HarnessRecord(Frozen):
    """Is one message from the harness."""

    begin: str | None = None
    end: str | None = None
    result: CaseResult | None = None
    collected: tuple[str, ...] | None = None
    stopped: CaseFault | None = None
    file: str = ""
    """This is the file that was `stopped`, unless all were."""
    remark: str = ""
    loaded: bool = False
    forged: bool = False


@dataclass
class SuiteRun:
    """Holds one tree's run of some tests, over as many processes as it took. An id starts with its file."""

    results: dict[str, CaseResult] = field(default_factory=dict)
    collected: tuple[str, ...] | None = None
    stopped: CaseFault | None = None
    """Why the steps without a result have none."""
    unloaded: dict[str, CaseFault] = field(default_factory=dict)
    """These files could not be loaded, or skipped themselves."""
    loaded: bool = False
    """Some of the code under examination was imported."""
    out_of_time: bool = False
    ended: Ended | None = None
    """This is how a test command ended."""
    watched: list[Any] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    seconds: float = 0

    def add(self, record: HarnessRecord) -> None:
        if record.collected is not None:
            # A command may start its runner more than once.
            earlier = (self.collected or ()) if self.ended else ()
            self.collected = tuple(dict.fromkeys([*earlier, *record.collected]))
        if record.stopped and record.file:
            self.unloaded.setdefault(record.file, record.stopped)
        elif record.stopped:
            self.stopped = self.stopped or record.stopped
        if record.remark and record.remark not in self.remarks:
            self.remarks.append(record.remark)
        self.loaded |= record.loaded

    def passed(self, key: str) -> bool:
        return key in self.results and self.results[key].status == "pass"


def failure(fault: CaseFault) -> CaseResult:
    return CaseResult(status="fail", fault=fault)


def function_of(key: str) -> str:
    """Gives the id that all the cases of one test share."""
    file, mark, name = key.partition("::")
    return file + mark + name.partition("[")[0]
