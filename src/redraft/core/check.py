"""What a kind of evidence is. Only `check` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact, Ground
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Pair, Report, Subject
from redraft.core.task import Brief, Task


class Check(ABC):
    """This is one kind of evidence. Building one is cheap, and raises UsageError for what it cannot use."""

    brief = Brief()
    """This is what it will hold a version to, in words for prompts and receipts."""

    def __init__(self, task: Task) -> None:
        self.task = task

    async def open(self) -> None:  # noqa: B027 (most checks have nothing to get ready)
        """Gets ready, before any model call. Raises UsageError if the evidence itself is broken."""

    @abstractmethod
    async def check(self, subject: Subject) -> Report:
        """Reports what the check sees in one version."""

    async def contrast(self, pair: Pair) -> Contrast:
        """Reports what the check sees only in two versions side by side."""
        return Contrast()

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        """Returns what each probe shows of one version, if the check can run probes."""
        return ()

    def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Says whether a fact that it flagged may be cleared on this ground."""
        return False

    def recount(self, subject: Subject) -> tuple[Finding, ...]:
        """Returns the check's findings that count flags, without the flags that were cleared."""
        return ()
