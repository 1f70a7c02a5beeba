"""What the MCP tools return: the verdict and what to act on, small enough for an agent's context."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Self

from pydantic import AfterValidator, BaseModel, Field

from redraft.core.calls import Usage
from redraft.core.effects import Effect, EffectKind
from redraft.core.evidence import Cause, Finding, Status, Tier, Verdict
from redraft.core.probes import Probed, ProbeOutcome
from redraft.core.record import CheckResult, Comparison, Run, StopReason
from redraft.core.review import Outcome, Review, TestOutcome
from redraft.core.versions import Version, effects_of
from redraft.files.secrets.masking import redact
from redraft.report.effects import in_result, listed, put_back_in_result, undone

MOST_FINDINGS, MOST_EFFECTS, MOST_LINES, LONGEST_LINE = 20, 10, 50, 600


def _short(text: str) -> str:
    text = redact(text)
    return text if len(text) <= LONGEST_LINE else text[: LONGEST_LINE - 3] + "..."


Line = Annotated[str, AfterValidator(_short)]


class FindingOutput(BaseModel):
    check: Line
    tier: Tier
    status: Status
    detail: Line


class EffectOutput(BaseModel):
    """This is something that the edit does besides its gains."""

    kind: EffectKind = Field(description="sign: the meaning may differ. untested: it was not examined.")
    counts: bool = Field(description="False if it was asked for, or is otherwise no harm.")
    where: Line
    detail: Line
    call: Line = Field(description="The input that shows it.")
    call_origin: Line
    before: Line = Field(description="The original's result, or its sentence.")
    after: Line
    lines: Annotated[list[int], AfterValidator(lambda lines: lines[:MOST_LINES])]


_CAUSE = "Why it is unproven. changed: other behaviour. meaning: another sense. untested: not examined."
_EFFECTS = "Against the original, gravest first."
_UNCHECKED = "Instructions of the request that no check covered."


class FindingsOutput(BaseModel):
    passed: bool = Field(description="Whether every required check passes.")
    findings: list[FindingOutput] = Field(description="Failures first. unknown: the check could not run.")
    findings_left_out: int


class CheckOutput(FindingsOutput):
    words: int
    unchecked: list[Line] = Field(description=_UNCHECKED)
    remarks: list[Line] = Field(description="Limits of the evidence.")
    error: Line | None

    @classmethod
    def of(cls, result: CheckResult) -> Self:
        return cls(
            **dict(_findings(result.passed, result.findings)),
            words=result.words,
            unchecked=_first_few(result.unchecked),
            remarks=_first_few(result.remarks),
            error=result.error,
        )


class ProbeOutput(BaseModel):
    name: Line
    outcome: ProbeOutcome = Field(
        description="nothing: it failed or varied on the base, or missed the change."
    )
    detail: Line
    source: Annotated[str, AfterValidator(redact)]
    before: Annotated[str, AfterValidator(redact)]
    after: Annotated[str, AfterValidator(redact)]
    test: Annotated[str, AfterValidator(redact)]

    @classmethod
    def of(cls, probed: Probed) -> Self:
        return cls.model_validate(
            {**probed.model_dump(), "name": probed.probe.name, "source": probed.probe.source}
        )


class CompareOutput(BaseModel):
    verdict: Verdict = Field(
        description="The edit against the original. unproven: changed, with no evidence."
    )
    cause: Cause | None = Field(description=_CAUSE)
    effects: list[EffectOutput] = Field(description=_EFFECTS)
    effects_left_out: int
    tier: Tier | None = Field(description="The kind of evidence that decided.")
    reason: Line
    difference: Line | None = Field(description="An input on which the two versions return different values.")
    before: FindingsOutput
    after: FindingsOutput
    probes: list[ProbeOutput]
    remarks: list[Line]
    error: Line | None

    @classmethod
    def of(cls, result: Comparison) -> Self:
        contrast, effects = result.after.contrast, listed(effects_of(result.after))
        return cls(
            verdict=result.verdict,
            cause=result.cause,
            effects=_changed(effects),
            effects_left_out=len(effects[MOST_EFFECTS:]),
            tier=result.tier,
            reason=result.reason,
            difference=contrast.difference if contrast else None,
            before=_of_version(result.before, contrast.before if contrast else ()),
            after=_of_version(result.after, contrast.after if contrast else ()),
            probes=list(map(ProbeOutput.of, contrast.probes if contrast else ())),
            remarks=_first_few(result.remarks),
            error=result.error,
        )


class HeldBackOutput(BaseModel):
    text: str
    reasons: list[Line]


class RunOutput(FindingsOutput):
    text: str = Field(description="The best version.")
    verdict: Verdict | None = Field(description="The text against the first draft. same: the draft was kept.")
    cause: Cause | None = Field(description=_CAUSE)
    tier: Tier | None
    reason: Line | None
    effects: list[EffectOutput] = Field(description=_EFFECTS)
    put_back: list[EffectOutput] = Field(
        description="What a revision harmed, and was restored from the original."
    )
    held_back: HeldBackOutput | None = Field(
        description="A revision that was not kept, and why. If the reasons are mistaken, use its text."
    )
    probes: list[ProbeOutput] = Field(description="The critic's probes, on the draft and on the text.")
    not_done: list[Line] = Field(description="Instructions that the judge found not carried out.")
    unchecked: list[Line] = Field(description=_UNCHECKED)
    stop_reason: StopReason | None
    error: Line | None = Field(description="Why the run ended early. The text is still the best so far.")
    remarks: list[Line]
    usage: Usage
    id: str = Field(description="For the whole record: redraft runs show ID")

    @classmethod
    def of(cls, run: Run) -> Self:
        best, held = run.versions[run.best or 0], run.held_back
        names = ("text", "verdict", "cause", "tier", "reason", "stop_reason", "error", "usage", "id")
        return cls(
            **dict(_of_version(best)),
            **{name: getattr(run, name) for name in names},
            effects=_changed(listed(in_result(run))),
            put_back=_changed(listed(put_back_in_result(run))),
            held_back=HeldBackOutput(text=held.text, reasons=_first_few(held.reasons)) if held else None,
            probes=list(map(ProbeOutput.of, best.contrast.probes if best.contrast else ())),
            not_done=_first_few(undone(run)),
            unchecked=_first_few(run.unchecked),
            remarks=_first_few((*run.warnings, *best.remarks, *run.brief.remarks)),
        )


def _changed(effects: Sequence[Effect]) -> list[EffectOutput]:
    return [EffectOutput.model_validate(effect, from_attributes=True) for effect in effects[:MOST_EFFECTS]]


def _of_version(version: Version, paired: Sequence[Finding] = ()) -> FindingsOutput:
    """Returns a version's findings, with any paired measurements in place of its own."""
    by_name = {finding.check: finding for finding in (*version.findings, *paired)}
    return _findings(version.passed is True, by_name.values())


def _findings(passed: bool, findings: Iterable[Finding]) -> FindingsOutput:
    """Returns the first findings for an agent, failed and required ones first."""
    ranked = sorted(findings, key=lambda f: (f.status == "pass", f.tier != "required", f.status != "fail"))
    shown = [
        FindingOutput.model_validate(finding, from_attributes=True) for finding in ranked[:MOST_FINDINGS]
    ]
    return FindingsOutput(passed=passed, findings=shown, findings_left_out=len(ranked) - len(shown))


def _first_few(remarks: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(remarks))[:MOST_FINDINGS]


class DefinitionOutput(BaseModel):
    path: Line
    name: Line
    line: int
    outcome: Outcome
    detail: Line
    test: Annotated[str, AfterValidator(redact)] = Field(description="Passes on the base, and fails now.")


class TestNoteOutput(BaseModel):
    path: Line
    name: Line
    outcome: TestOutcome = Field(description="failing: it fails, and the change is not to blame.")
    detail: Line


class ReviewOutput(BaseModel):
    worktree: Line = Field(description="The folder that was reviewed.")
    verdict: Verdict
    cause: Cause | None = Field(description=_CAUSE)
    reason: Line
    changes: list[DefinitionOutput] = Field(description="One a changed definition, gravest first.")
    changes_left_out: int
    tests: list[TestNoteOutput]
    tests_passed: int
    probes: list[ProbeOutput]
    prose: list[Line]
    not_examined: list[Line]
    remarks: list[Line]

    @classmethod
    def of(cls, review: Review, worktree: str) -> Self:
        noticed = [f"{file.path}: {effect.detail}" for file in review.prose for effect in file.effects]
        return cls.model_validate(
            {
                **review.model_dump(include={"verdict", "cause", "reason", "tests_passed"}),
                "worktree": worktree,
                "remarks": _first_few(filter(None, (review.error, *review.unfinished, *review.remarks))),
                "probes": list(map(ProbeOutput.of, review.probes)),
                "changes": [change.model_dump() for change in review.changes[:MOST_FINDINGS]],
                "changes_left_out": len(review.changes[MOST_FINDINGS:]),
                "tests": [note.model_dump() for note in review.tests[:MOST_FINDINGS]],
                "prose": noticed[:MOST_EFFECTS],
                "not_examined": [file.path for file in review.not_examined[:MOST_FINDINGS]],
            }
        )
