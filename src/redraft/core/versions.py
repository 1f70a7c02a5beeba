"""One version of the text, with all that is known about it."""

from typing import Literal

from redraft.core.effects import Effect
from redraft.core.evidence import Assessment, Contrast, Critique, Decision, Findings, Score, Vote
from redraft.core.flags import Clearance
from redraft.core.frozen import Frozen

Span = tuple[int, int]


class Version(Frozen):
    text: str
    origin: Literal["user", "draft", "revision", "fix", "choice"] = "draft"
    """`draft` is the writer's first draft or a later fresh one; `fix` is its parent with `fixes`;
    `choice` is the draft with the changes that the user took."""
    round: int = 0
    parent: int | None = None
    """This is the index of the version that it was revised from."""
    rival: int | None = None
    """This is the index of the incumbent that the gate set it against."""
    explanation: str = ""
    """This is the model's own words on what it wrote or changed."""
    fixes: tuple[str, ...] = ()
    """This is what was corrected in the model's text by program."""
    passages: tuple[Span, ...] = ()
    """These are the stretches that may be revised, one at a time. With none, the text is revised whole."""
    passage: int | None = None
    """This is which of them this version rewrote."""
    words: int = 0
    checked: bool = False
    unusable: str | None = None
    """This is why the version cannot be used at all (gate rule 1)."""
    findings: Findings = ()
    remarks: tuple[str, ...] = ()
    """These are observations that never decide, such as points of the source that are left out."""
    critique: Critique | None = None
    """This is the critic's latest view of this version."""
    advice: Critique | None = None
    """This is the critique that the reviser was given when it wrote this version."""
    contrast: Contrast | None = None
    assessment: Assessment | None = None
    """This is None until the edit has been put to a reader."""
    cleared: tuple[Clearance, ...] = ()
    """These are its flags that the reader or the critic cleared."""
    votes: tuple[Vote, ...] = ()
    decision: Decision | None = None
    """This is None for the draft, and for a candidate that the run ended before deciding on."""
    scores: tuple[Score, ...] | None = None

    @property
    def passed(self) -> bool | None:
        """Says whether it is usable and passes every required check; None until it has been checked."""
        if not self.checked:
            return None
        return self.unusable is None and all(
            f.status == "pass" for f in self.findings if f.tier == "required"
        )


def passes(version: Version) -> set[str]:
    """Returns the names of the required checks that a version passes."""
    return {f.check for f in version.findings if f.tier == "required" and f.status == "pass"}


def effects_of(version: Version) -> tuple[Effect, ...]:
    """Returns what the comparison found in a version, or nothing if it was not compared."""
    return version.contrast.effects if version.contrast else ()


def harms_of(version: Version) -> list[Effect]:
    return [effect for effect in effects_of(version) if effect.is_harm]


class HeldBack(Frozen):
    """This is what the model wrote and the gate did not keep, because of a flag that still stands."""

    text: str
    """This is the result with that revision in it."""
    versions: tuple[int, ...]
    """This is its index among the versions; for a long text, one for each passage that was held back."""
    reasons: tuple[str, ...]
    command: str
    """This is the command that takes it, if the run is saved."""
