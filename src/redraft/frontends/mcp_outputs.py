"""What the MCP tools return: the verdict and what to act on, small enough for an agent's context."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field

from redraft.core.calls import Usage
from redraft.core.evidence import Finding, Status, Tier, Verdict
from redraft.core.record import CheckResult, Comparison, Run, StopReason, Version
from redraft.models.redaction import redact

MOST_FINDINGS, LONGEST_LINE = 20, 600


def _short(text: str) -> str:
    text = redact(text)
    return text if len(text) <= LONGEST_LINE else text[: LONGEST_LINE - 3] + "..."


Line = Annotated[str, AfterValidator(_short)]


class Found(BaseModel):
    check: Line
    tier: Tier
    status: Status
    detail: Line


class Findings(BaseModel):
    passed: bool = Field(description="Whether every required check passes.")
    findings: list[Found] = Field(description="Failures first. unknown: the check could not run.")
    findings_left_out: int


class Checked(Findings):
    words: int
    remarks: list[Line] = Field(description="Limits of the evidence.")
    error: Line | None

    @classmethod
    def of(cls, result: CheckResult) -> Self:
        return cls(
            **dict(_findings(result.passed, result.findings)),
            words=result.words,
            remarks=_some(result.remarks),
            error=result.error,
        )


class Compared(BaseModel):
    verdict: Verdict = Field(
        description="The edit against the original. unproven: changed, with no evidence."
    )
    tier: Tier | None = Field(description="The kind of evidence that decided.")
    reason: Line
    difference: Line | None = Field(description="An input on which the two versions return different values.")
    before: Findings
    after: Findings
    remarks: list[Line]
    error: Line | None

    @classmethod
    def of(cls, result: Comparison) -> Self:
        contrast = result.after.contrast
        return cls(
            verdict=result.verdict,
            tier=result.tier,
            reason=result.reason,
            difference=contrast.difference if contrast else None,
            before=_of_version(result.before, contrast.before if contrast else ()),
            after=_of_version(result.after, contrast.after if contrast else ()),
            remarks=_some(result.remarks),
            error=result.error,
        )


class Written(Findings):
    text: str = Field(description="The best version.")
    verdict: Verdict | None = Field(description="The text against the first draft. same: the draft was kept.")
    tier: Tier | None
    reason: Line | None
    stop_reason: StopReason | None
    error: Line | None = Field(description="Why the run ended early. The text is still the best so far.")
    remarks: list[Line]
    usage: Usage
    id: str = Field(description="For the whole record: redraft runs show ID")

    @classmethod
    def of(cls, run: Run) -> Self:
        best = run.versions[run.best or 0]
        names = ("text", "verdict", "tier", "reason", "stop_reason", "error", "usage", "id")
        return cls(
            **dict(_of_version(best)),
            **{name: getattr(run, name) for name in names},
            remarks=_some((*run.warnings, *best.remarks, *run.brief.remarks)),
        )


def _of_version(version: Version, paired: Sequence[Finding] = ()) -> Findings:
    by_name = {finding.check: finding for finding in (*version.findings, *paired)}
    return _findings(version.passed is True, by_name.values())


def _findings(passed: bool, findings: Iterable[Finding]) -> Findings:
    ranked = sorted(findings, key=lambda f: (f.status == "pass", f.tier != "required", f.status != "fail"))
    shown = [Found.model_validate(finding, from_attributes=True) for finding in ranked[:MOST_FINDINGS]]
    return Findings(passed=passed, findings=shown, findings_left_out=len(ranked) - len(shown))


def _some(remarks: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(remarks))[:MOST_FINDINGS]
