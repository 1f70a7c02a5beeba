"""The `check` step runs the task's checks on one version."""

from collections.abc import Iterable
from dataclasses import replace

from redraft.core import gains, history
from redraft.core.evidence import Finding
from redraft.core.flags import Clearance
from redraft.core.protocols import Checker, Context, Step, Subject
from redraft.core.record import Run, amend, progressed, warn
from redraft.loop import regions, strategies
from redraft.loop.actions import prompt
from redraft.loop.actions.base import Action


class CheckAction(Action):
    doing, done = "Running the checks", "Checks"
    uses_sandbox = True

    def due(self, run: Run) -> Step | None:
        return None if run.versions[-1].checked else history.step_on_newest(run, "check")

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Runs the checks on the step's version, and records their findings and any fix that they offer."""
        index = step.version or 0
        version, subject = run.versions[index], _subject(run, index)
        report = await context.checker.check(subject)
        unusable = report.unusable or version.unusable
        findings = _all_failed(report.findings, unusable) if unusable else report.findings
        if run.task.request and regions.at(run, version.passage).form(run):
            findings = _with_inherited(findings, run.versions[0].findings if index else None)
        run = amend(run, index, checked=True, unusable=unusable, findings=findings, remarks=report.remarks)
        run = warn(run, *report.warnings)
        # The user's own words are never changed by program, and a fix would move the bounds of passages.
        may_fix = strategies.of(run).steered and not (unusable or version.passages or subject.own)
        run = progressed(run, fix=report.fix if may_fix else None)
        return progressed(run, wants_inputs=report.wants_inputs and not unusable) if index == 0 else run


async def with_cleared(run: Run, index: int, cleared: Iterable[Clearance], checker: Checker) -> Run:
    """Returns the run with these flags of a version cleared, and no longer counted in its findings."""
    version = run.versions[index]
    all_cleared = tuple(dict.fromkeys((*version.cleared, *cleared)))
    if all_cleared == version.cleared:
        return run
    run = amend(run, index, cleared=all_cleared)
    recounted = {finding.check: finding for finding in await checker.recount(_subject(run, index))}
    findings = tuple(recounted.pop(finding.check, finding) for finding in version.findings)
    return amend(run, index, findings=findings)


def _subject(run: Run, index: int) -> Subject:
    """Returns a version as the checks get it, with the rules read from the request and the flags cleared so
    far.
    """
    cleared = frozenset(each.flag for version in run.versions[: index + 1] for each in version.cleared)
    return replace(_with_its_past(run, index), readings=run.progress.readings or (), cleared=cleared)


def _with_its_past(run: Run, index: int) -> Subject:
    """Returns a version as the checks get it, with the draft, the incumbent and the advice that led to it."""
    version, inputs = run.versions[index], run.progress.inputs or ()
    pieces = regions.pieces(run, version)
    if index == 0:
        own = version.origin == "user"
        return Subject(version.text, own=own, pieces=pieces, inputs=inputs, flaw=version.unusable)
    best, region = history.incumbent(run), regions.at(run, version.passage)
    return Subject(
        version.text,
        # An unchanged copy of the user's draft is no less usable than the draft.
        own=run.task.draft is not None and version.text == run.task.draft.text,
        draft=next((v.text for v in run.versions[:index] if not v.unusable), None),
        incumbent=None if best.unusable else best.text,
        advice=prompt.advice(run, version.advice),
        passage=(region.text(best), region.text(version)) if region.is_part else None,
        pieces=pieces,
        inputs=inputs,
        flaw=version.unusable,
    )


def _with_inherited(findings: tuple[Finding, ...], drafts: tuple[Finding, ...] | None) -> tuple[Finding, ...]:
    """Marks as inherited each failure that the first draft had too, and that has not grown worse.

    A large file always has some old fault. It guides only a first edit that no requirement does. `drafts`
    holds the first draft's findings, and is None when this is that draft.
    """
    if drafts is None and not any((f.tier, f.status) == ("required", "fail") for f in findings):
        return findings
    old = {f.check: f for f in drafts or findings if (f.tier, f.status) == ("measured", "fail")}
    return tuple(
        f._with(inherited=True)
        if f.status == "fail" and f.check in old and gains.gain(old[f.check], f) >= 0
        else f
        for f in findings
    )


def _all_failed(findings: tuple[Finding, ...], unusable: str) -> tuple[Finding, ...]:
    """Returns the findings with none passing and with the reason first, since an unusable version passes no
    check.
    """
    void = {"status": "fail", "shortfall": 1.0, "detail": "not counted, as the version is unusable"}
    others = (finding._with(**void) if finding.status == "pass" else finding for finding in findings)
    return (Finding(check="usable", status="fail", detail=unusable), *others)
