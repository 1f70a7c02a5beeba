"""What a review found in a change to a repository."""

from typing import Literal

from redraft.core.calls import Usage, total
from redraft.core.effects import Effect
from redraft.core.evidence import Cause, Finding, Tier, Verdict
from redraft.core.frozen import Frozen
from redraft.core.probes import Probed
from redraft.core.record import FORMAT, Displayed

Outcome = Literal[
    "crashes",
    "differs",
    "slower",
    "untested",
    "intended",  # a newly passing test, the request or a commit's message says that it should change
    "mended",  # it crashed on some input, and no longer does
    "faster",
    "added",
    "same",
]
TestOutcome = Literal[
    "broken",  # it fails now, and passed on the base or is new
    "bent",  # it failed, and was edited to pass though no code that it runs has changed
    "deleted",
    "skipped",  # or deselected
    "weakened",
    "updated",  # the code changed, and the test was edited to match
    "gained",  # it fails on the base's code, and passes now
    "varies",  # it passes only sometimes, and so decides nothing
    "failing",  # it fails, and the change is not to blame
]
FailOn = Literal["worse", "changed", "untested"]


class Change(Frozen):
    """This is one changed definition."""

    path: str
    name: str
    """This is a name such as "Cart.total", or is empty for the module itself."""
    line: int
    status: Literal["edited", "added", "removed"]
    outcome: Outcome
    detail: str
    """This is what was seen of it: "the same on 212 inputs"."""
    inputs: int = 0
    """This counts the inputs that reached it and gave the same in both trees."""
    only_tests: bool = False
    """Those were all the tests' own calls, since nothing about them could be varied."""
    effects: tuple[Effect, ...] = ()
    test: str = ""
    """This is a pytest test of the difference, which was seen to pass on the base and to fail on the
    change.
    """


class TestNote(Frozen):
    path: str
    name: str
    line: int = 1
    outcome: TestOutcome
    detail: str
    counts: bool = False
    """The verdict is `worse` or `changed` on its account."""
    before: str = ""
    after: str = ""
    """These are what an edited test expected, and what it expects now."""


class File(Frozen):
    """This is a changed file that is not run."""

    path: str
    detail: str
    effects: tuple[Effect, ...] = ()


class Review(Displayed):
    format: int = FORMAT
    verdict: Verdict
    cause: Cause | None = None
    tier: Tier | None = None
    reason: str
    base: str
    head: str
    files: int = 0
    """This counts the files that differ."""
    changes: tuple[Change, ...] = ()
    """The gravest come first."""
    tests: tuple[TestNote, ...] = ()
    tests_passed: int = 0
    commands: tuple[Finding, ...] = ()
    """These are the results of the test commands on the change."""
    prose: tuple[File, ...] = ()
    covered: tuple[File, ...] = ()
    """These are the files, other than Python, that tests opened or that a test command is taken to cover."""
    not_examined: tuple[File, ...] = ()
    doubts: tuple[str, ...] = ()
    """Each says why some of the project's tests could show nothing."""
    probes: tuple[Probed, ...] = ()
    remarks: tuple[str, ...] = ()
    unfinished: tuple[str, ...] = ()
    """This is what cut the examination short, such as the time or a full disk, in a sentence each."""
    seconds: float = 0
    usage: Usage = total(())
    error: str | None = None
    """This is why the critic gave no answer. The verdict stands without it."""

    def fails(self, on: FailOn = "untested") -> bool:
        """Says whether the verdict is that one, or a graver one."""
        rank = {"untested": 1, "changed": 2, "meaning": 2, "worse": 3}
        return rank.get(self.cause or self.verdict, 0) >= rank[on]
