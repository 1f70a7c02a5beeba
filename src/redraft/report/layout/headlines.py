"""Words the verdict of a run, a check, a comparison, or one version."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from redraft.core import history
from redraft.core.effects import Effect
from redraft.core.evidence import Cause, Verdict
from redraft.core.record import CheckResult, Comparison, Run, StopReason
from redraft.core.versions import Version, effects_of
from redraft.report import formatting
from redraft.report.blocks import Headline
from redraft.report.layout import account
from redraft.report.safe import one_line

_TITLES: dict[Verdict, str] = {
    "better": "Better than the draft",
    "same": "Same: the draft was kept",
    "worse": "Worse than the draft",
    "unproven": "Unproven: changed, but not shown to be better",
}
_COMPARED: dict[Verdict, str] = {
    **_TITLES,
    "better": "Better",
    "same": "Same: nothing separates the two",
    "worse": "Worse",
}
CAUSES: dict[Cause | None, str] = {
    "changed": "behaviour changed, and nothing says that it should",
    "meaning": "the meaning may differ",
    "untested": "part of the change was not examined",
}
_UNPROVEN = "Read it before you rely on it."
_KEPT_ANYWAY = "The {} strategy returns the revision whatever the checks say; the draft is round 0."


_STOPPED: dict[StopReason, str] = {
    "done": "the strategy ran to its end",
    "passed": "every check passed",
    "nothing_to_fix": "nothing was left to fix",
    "no_gain": "further rounds brought no gain",
    "rounds": "it reached the limit on rounds",
    "budget": "it reached its budget",
    "error": "a step failed",
    "interrupted": "it was interrupted",
}


def of_run(run: Run, effects: Sequence[Effect], rejection: str) -> Headline:
    """Words a run's verdict. Its `effects` are listed below it, and so are left out of the reason.

    If no version was kept, `rejection` says why the last one was not.
    """
    head = _verdict_of(run, rejection)
    if run.held_back:
        tone = "warn" if head.tone == "plain" else head.tone
        head = replace(head, title=f"{head.title}; a revision was held back", tone=tone)
    return replace(
        head,
        reason=account.without_details(head.reason, effects, lead=run.cause is None),
        tier=None if run.cause == "untested" else run.tier,
        caveats=tuple(_caveats(run)),
    )


def _verdict_of(run: Run, rejection: str) -> Headline:
    """Chooses the title, tone and reason for a run that has a result."""
    verdict = run.verdict or "same"
    title, tone = _title(_TITLES, verdict, run.cause), formatting.VERDICT_TONE[verdict]
    if verdict == "better" and run.tier == "opinion":
        title += ", in a model's opinion"
    if verdict != "same":
        return Headline(title, tone, run.reason or "")
    if run.best:
        return Headline("Same as the draft", tone, run.reason or "")
    if run.error and not rejection:
        return Headline("Failed: the draft was not revised", "bad")
    if not run.task.draft:
        title = "Same: the model's first draft was kept"
    return Headline(title, tone, rejection or "No other version was set against it.")


def _caveats(run: Run) -> Iterator[str]:
    """Yields what a reader must know before relying on a run's result."""
    result = history.incumbent(run)
    if run.verdict == "worse" and result.origin == "choice":
        yield "It is the result because you chose it."
    elif run.verdict == "worse":
        yield _KEPT_ANYWAY.format(run.settings.strategy)
    elif run.verdict == "unproven" and run.cause is None:
        yield _UNPROVEN
    if run.stop_reason in (None, "interrupted", "budget"):
        yield f"{stopped(run)} This is the best version so far."
    if run.passed is None:
        yield "The result has not been checked."
    elif not run.passed:
        unmet = ", ".join(f.check for f in result.findings if f.tier == "required" and f.status != "pass")
        yield f"The result does not pass every required check: {one_line(unmet or 'usable', 80)}."


def stopped(run: Run) -> str:
    """Says in a sentence why a run stopped, or that it has not."""
    if run.stop_reason is None:
        return "The run has not finished."
    if run.versions and run.versions[-1].origin == "choice":
        return "The checks ran again on your choice."
    return f"Stopped because {_STOPPED[run.stop_reason]}."


def waiting(run: Run) -> str:
    """Says why the current step waits before it asks the model again, or is empty if it does not."""
    fault = run.calls[run.progress.failures[-1]].fault if run.progress.failures else None
    if fault is None or fault.kind not in ("rate_limit", "unavailable"):
        return ""
    cause = "is limiting requests" if fault.kind == "rate_limit" else "did not answer"
    asked = f", and asked for {formatting.duration(fault.retry_after)}" if fault.retry_after else ""
    return f"Waiting to try again: the service {cause}{asked}"


def of_check(result: CheckResult) -> Headline:
    """Words the outcome of `check`, claiming no more than its required checks showed."""
    statuses = {finding.status for finding in result.findings if finding.tier == "required"}
    if not result.passed:
        if "unknown" in statuses and "fail" not in statuses:
            return Headline("Not passed: a required check could not run", "warn")
        return Headline("Failed", "bad")
    advisory = ", ".join(finding.check for finding in result.findings if finding.status == "fail")
    reason = f"Not required, but worth a look: {one_line(advisory, 120)}." if advisory else ""
    if not statuses:
        return Headline("Nothing was required", "plain", reason)
    return Headline("Passed, as far as it was checked" if result.unchecked else "Passed", "good", reason)


def of_comparison(comparison: Comparison) -> Headline:
    verdict, cause = comparison.verdict, comparison.cause
    return Headline(
        _title(_COMPARED, verdict, cause),
        formatting.VERDICT_TONE[verdict],
        account.without_details(comparison.reason, effects_of(comparison.after), lead=cause is None),
        None if cause == "untested" else comparison.tier,
        (_UNPROVEN,) if verdict == "unproven" and cause is None else (),
    )


def of_version(version: Version) -> Headline:
    """Words the gate's decision on one version: kept or rejected, and why."""
    decision = version.decision
    if decision is None:
        return Headline("Not decided", "warn", "The run ended before this version was decided on.")
    shortcoming = "no better" if decision.verdict == "same" else decision.verdict
    merit = "no worse" if decision.verdict == "same" else decision.verdict
    title = f"Kept: {merit}" if decision.kept else f"Rejected: {shortcoming}"
    if decision.verdict == "better" and not decision.kept:
        title = "Better, but a part must go back"
    return Headline(title, formatting.VERDICT_TONE[decision.verdict], decision.reason, decision.tier)


def _title(titles: dict[Verdict, str], verdict: Verdict, cause: Cause | None) -> str:
    return f"Unproven: {CAUSES[cause]}" if cause else titles[verdict]
