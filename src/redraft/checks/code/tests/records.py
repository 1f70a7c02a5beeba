"""What the harness reports. It shares a process with the code, so nothing that it sends is taken on trust."""

from dataclasses import dataclass, field
from typing import Literal

from redraft.core.frozen import Frozen

SKIPS = ("Skipped", "SkipTest", "XFailed")


class Fault(Frozen):
    error: str = ""
    """The exception's type; empty when the process was lost, and `message` then follows "the code"."""
    message: str = ""
    phase: str = "call"
    """The "import" of the version, "load" of the test file, or a test's "setup", "call" or "teardown"."""
    stack: tuple[tuple[str, int], ...] = ()
    """Innermost first."""
    missing: str | None = None
    never_awaited: bool = False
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


class Result(Frozen):
    status: Literal["pass", "fail", "skip", "value"]
    fault: Fault | None = None
    seconds: float = 0
    value: str | None = None
    shown: str = ""


class Record(Frozen):
    begin: str | None = None
    end: str | None = None
    result: Result | None = None
    collected: tuple[str, ...] | None = None
    stopped: Fault | None = None
    loaded: bool = False
    forged: bool = False


@dataclass
class Attempt:
    """One version's way through one file, over as many processes as it took."""

    results: dict[str, Result] = field(default_factory=dict)
    collected: tuple[str, ...] | None = None
    stopped: Fault | None = None
    """Why the steps without a result have none."""
    loaded: bool = False

    def passed(self, key: str) -> bool:
        return key in self.results and self.results[key].status == "pass"


def failure(fault: Fault) -> Result:
    return Result(status="fail", fault=fault)
