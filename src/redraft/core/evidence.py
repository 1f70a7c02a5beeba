"""What is known about a version: findings, opinions, and the gate's decision."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, model_validator

from redraft.core import format_1
from redraft.core.effects import Effect
from redraft.core.flags import Fact
from redraft.core.frozen import Frozen
from redraft.core.probes import Probed

Tier = Literal["required", "measured", "opinion"]
Status = Literal["pass", "fail", "unknown"]
Verdict = Literal["better", "same", "worse", "unproven"]
Kind = Literal[
    "words",
    "characters",
    "sentences",
    "paragraphs",
    "bullets",
    "lines",
    "time",
    "memory",
    "recursion",
    "lint",  # counts only where the other measurements tie
    "command",  # a command of the user's, which saw the version
    "edit",  # holds an edit to the user's draft, and so says nothing of that draft itself
]
Failure = Literal["excess", "forbidden", "timeout"]
Cause = Literal["changed", "meaning", "untested"]
Outcome = Literal["resolved", "open", "worse"]


class Finding(Frozen):
    """This is what one check saw in one version."""

    check: str = "check"
    """This is the check's name: unique within a version, and the same from version to version."""
    tier: Tier = "required"
    status: Status
    shortfall: float | None = Field(default=None, ge=0, le=1)
    """This is 0 when passed, up to 1 as it gets further off, and None when unknown. A bare `fail` means 1."""
    detail: str = ""
    order: str = ""
    """This is the end of the detail that tells a reviser what to do. Receipts leave it out."""
    kind: Kind | None = None
    """This is what one of redraft's own checks is about, where a decision depends on that.

    A name decides nothing.
    """
    failure: Failure | None = None
    """This is why it failed, where a decision depends on that. The `detail` is for readers only."""
    inherited: bool = False
    """This is a fault that a large draft had already, beside what was asked. No round is spent on it."""
    value: float | None = Field(default=None, allow_inf_nan=False)
    """This is a measurement. At the measured tier, lower is better."""
    noise: float | None = Field(default=None, allow_inf_nan=False)
    """Two values that differ by no more than the larger of their noises count as equal."""
    unit: str | None = None
    origin: str | None = None
    """These are the words of the request that the check was read from."""
    quotes: tuple[str, ...] = ()
    """These are the words of the version that are at fault, exactly as they stand in it."""
    facts: tuple[Fact, ...] = ()
    """These are those of them that the sources lack, as flags that a model may clear."""
    case: str = ""
    """For a failed test or example, this is only the call and what came of it."""
    test_source: str = ""
    """This is the user's test that failed, for the reviser."""
    curve: tuple[tuple[float, float], ...] = ()
    """These are (input size, seconds) for running time, and (input size, bytes) for memory."""
    curves: dict[str, tuple[tuple[float, float], ...]] = {}  # noqa: RUF012 (pydantic copies defaults)
    """For running time, this has the curve of each function that was timed, by its name."""

    @property
    def seen(self) -> str:
        """Returns the detail without the order to the reviser at its end, for a reader."""
        return self.detail.removesuffix(self.order)

    @model_validator(mode="before")
    @classmethod
    def _shortfall_follows_status(cls, data: Any) -> Any:
        """Makes a finding's shortfall agree with its status, before it is validated."""
        if not isinstance(data, dict):
            return data
        if data.get("status") == "fail":
            return {**data, "shortfall": data.get("shortfall") or 1.0}
        return {**data, "shortfall": 0.0 if data.get("status") == "pass" else None}


Findings = Annotated[tuple[Finding, ...], BeforeValidator(format_1.typed)]


class Fix(Frozen):
    """This is a version with what a program could put right: its letter case, say."""

    text: str
    notes: tuple[str, ...]
    """This is what was done, each to follow "redraft"."""


class Contrast(Frozen):
    """This is what shows only when two versions are set side by side."""

    before: Findings = ()
    after: Findings = ()
    """These are paired measurements. In the gate they replace each version's own finding of the same name."""
    difference: str | None = None
    """This is the smallest allowed input on which both return and disagree, with the two values."""
    blind_difference: tuple[str, str, str] | None = None
    """This is the same for the judge, as (the call, the incumbent's value, the candidate's value)."""
    agreed: int = 0
    """This counts the inputs that gave the same value in both."""
    equivalent: bool = False
    """They differ in formatting alone."""
    effects: tuple[Effect, ...] = ()
    """These are found against the user's original, where the other fields are against the incumbent."""
    gone: tuple[str, ...] = ()
    """These are the original's figures, dates and names that the candidate lacks, for a reader to weigh."""
    probes: tuple[Probed, ...] = ()
    remarks: tuple[str, ...] = ()


class Problem(Frozen):
    severity: Literal["major", "minor"]
    issue: str
    suggestion: str = ""
    probe: str = ""
    correct: str = ""
    """For a bug, these are a few lines that should show it, and what they would print without it."""
    seen: str = ""
    """This is what the probe really printed."""


class Claim(Frozen):
    claim: str
    passage: str = ""
    """The words of the source that the critic cited in support."""
    supported: bool = False
    """This is True only if the passage was found in the source."""


class Critique(Frozen):
    summary: str
    problems: tuple[Problem, ...] = ()
    refuted: tuple[Problem, ...] = ()
    """These were claimed too, but their probes printed what the critic itself called correct."""
    has_errors: bool | None = None
    is_efficient: bool | None = None
    checklist: tuple[bool, ...] = ()
    """These are answers to the brief's checklist, in order."""
    claims: tuple[Claim, ...] = ()
    omissions: tuple[str, ...] = ()
    earlier: tuple[Outcome, ...] = ()
    """This is what became of each problem in the critique that this version was revised from."""
    readable: bool = True
    """This is False when the critic gave nothing that could be read. That is never approval."""


class Assessment(Frozen):
    """This is what the reading of an edit says of it as a whole.

    It is empty if the reading failed or was silent.
    """

    done: tuple[str, ...] = ()
    undone: tuple[str, ...] = ()
    """These are the instructions of the request, in the reader's quotation."""
    problems: tuple[str, ...] = ()
    """These are major problems that remain."""

    @property
    def tells(self) -> bool:
        """Says whether it says what was done."""
        return bool(self.done or self.undone)


class Vote(Frozen):
    """This is the judge's answer for one order."""

    first: Literal["incumbent", "candidate"]
    prefers: Literal["incumbent", "candidate", "neither"]
    reason: str = ""
    problem: str = ""
    """This is a major problem that remains in the version that it prefers."""
    odds: float | None = None
    """This is how likely it was to pick the candidate, where the engine tells."""


class Score(Frozen):
    criterion: str
    score: int
    justification: str = ""


class Decision(Frozen):
    """This is the gate's verdict on a candidate, against the incumbent."""

    verdict: Verdict
    cause: Cause | None = None
    """This is why it is `unproven`: behaviour differs unasked, the sense may differ, or a part was not
    examined.
    """
    tier: Tier | None = None
    """This is None when nothing separated the two."""
    reason: str
    kept: bool = False
    harm: bool = False
    """It harms the user's original, and so is never kept whole."""
    gain: bool = False
    """A requirement or a measurement shows a gain, whatever outweighs it."""
    values_changed: bool = False
    """The code returns different values, and no required check says which are right."""
