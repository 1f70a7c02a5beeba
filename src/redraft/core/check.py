"""What a kind of evidence is. Only `check` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact, Ground
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task


class Check(ABC):
    """Building one is cheap, and raises UsageError for what it cannot use."""

    brief = Brief()
    """What it will hold a version to, in words for prompts and receipts."""

    def __init__(self, task: Task) -> None:
        self.task = task

    async def open(self) -> None:  # noqa: B027 (most checks have nothing to get ready)
        """Raise UsageError, before any model call, if the evidence itself is broken."""

    @abstractmethod
    async def check(self, subject: Subject) -> Report:
        """What it sees in one version."""

    async def contrast(self, pair: Pair) -> Contrast:
        """What it sees only in two versions side by side."""
        return Contrast()

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        """What each probe shows of one version, if it can run them."""
        return ()

    def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Whether a fact that it flagged may be cleared on this ground."""
        return False

    def recount(self, subject: Subject) -> tuple[Finding, ...]:
        """Those of its findings that count flags, without the flags that were cleared."""
        return ()
