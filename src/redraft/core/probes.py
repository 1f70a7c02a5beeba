"""Probes: a few lines that exercise a change and print what they see, and what came of running them."""

from typing import Literal

from redraft.core.frozen import Frozen

ProbeOutcome = Literal[
    "crashes",  # it ran on the base, and now the code crashes or hangs
    "differs",
    "mended",  # it fails on the base and runs now, which counts for nothing
    "agrees",
    "nothing",  # it failed or varied on the base, or ran none of the change
]


class Probe(Frozen):
    name: str
    source: str
    path: str = ""
    """This is its place in the project, if it has one."""
    file: str = ""
    """This is the file that it was read from, where the project is not known yet."""
    command: str = ""
    """This runs a probe in another language, with `{}` for its path."""
    about: str = ""
    """This is what its author suspects."""
    of_a_bug: bool = False
    """It is to show a bug of the earlier version, so a test that is made of it expects the new results."""
    alias: str = ""
    """It may import a lone file by this name too."""


class Sighting(Frozen):
    """This is what a probe showed of one version."""

    output: str
    """This is what it printed, with the error that ended it."""
    ran: bool
    """It ended well, or failed within the code and not through a fault of its own."""


class Probed(Frozen):
    """This is what one probe showed."""

    probe: Probe
    outcome: ProbeOutcome
    detail: str
    before: str = ""
    after: str = ""
    """These are what it printed on each version, with the error that ended it. Long output is cut."""
    reached: tuple[str, ...] = ()
    """It ran changed lines of these definitions."""
    test: str = ""
    """This is the probe as a test, which was seen to tell the two versions apart."""
    asked: str = ""
    """In another language, these quoted words ask for the difference."""

    @property
    def tells(self) -> bool:
        """Says whether the probe tells the two versions apart."""
        return self.outcome in ("crashes", "differs")
