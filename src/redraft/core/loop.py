"""The one loop: name the next step, take it, and add the result to the record."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from redraft.core import counting, history, prompts, rulings
from redraft.core.asking import ask
from redraft.core.errors import RedraftError
from redraft.core.evidence import Decision, Finding
from redraft.core.plan import Plan, next_step
from redraft.core.protocols import Context, Event, Report, Step, Subject
from redraft.core.record import Run, Version, amend, progressed

Advance = Callable[[Run, Step, Context], Awaitable[Run]]


async def advance(run: Run, step: Step, context: Context) -> Run:
    """Take one step. Once there is a draft, a failure ends the run and does not raise."""
    started = time.monotonic()
    context.emit(Event("step", run, step))
    watch = _Watch(run)
    try:
        after = await _STEPS.get(step.kind, ask)(run, step, watch.added_to(context))
    except Exception as error:
        if not run.versions:
            raise
        cause = str(error) if isinstance(error, RedraftError) else f"{type(error).__name__}: {error}"
        message = f"The {step.kind} step failed. {' '.join(cause.split())}"
        after = _closed(watch.run)._with(stop_reason="error", error=message, error_kind="internal")
    after = after._with(seconds=run.seconds + time.monotonic() - started)
    context.emit(Event("update", after, step))
    return after


async def drive(run: Run, context: Context, advance: Advance = advance, plan: Plan = next_step) -> Run:
    """Take steps until the plan has no more. Listeners get `done` even if it is cancelled."""
    watch = _Watch(run)
    watched = watch.added_to(context)
    context.emit(Event("start", run))
    try:
        while step := plan(watch.run):
            watch.run = await advance(watch.run, step, watched)
    except Exception as error:
        watch.run = _closed(watch.run)._with(stop_reason="error", error=str(error), error_kind="internal")
        raise
    except BaseException:
        watch.run = _closed(watch.run)._with(stop_reason="interrupted")
        raise
    finally:
        context.emit(Event("done", watch.run))
    return watch.run


class _Watch:
    """Holds the newest record, so that a call that was sent stays on it if its step never ends."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __call__(self, event: Event) -> None:
        self.run = event.run

    def added_to(self, context: Context) -> Context:
        return replace(context, listeners=(self, *context.listeners))


def reopened(run: Run) -> Run:
    """A stored run, ready to go on if it was cut short; a finished one is left as it is."""
    if run.stop_reason not in (None, "interrupted", "error", "budget"):
        return run
    if run.stop_reason == "budget" and rulings.went_unjudged(run):
        run = amend(run, len(run.versions) - 1, decision=None)._with(best=run.versions[-1].rival)
    return _closed(run)._with(stop_reason=None, error=None, error_kind=None)


def _closed(run: Run) -> Run:
    """A call that never came back may have been billed, so its usage stays unknown."""
    calls = (call._with(status="interrupted") if call.status == "pending" else call for call in run.calls)
    return run._with(calls=tuple(calls))


async def _check(run: Run, step: Step, context: Context) -> Run:
    index = step.version or 0
    version = run.versions[index]
    subject = _subject(run, index)
    report = await context.checker.check(subject)
    # An engine stops a reply that is stuck in a loop; the loop is then the truer reason.
    stuck = report.unusable and "repeat" in report.unusable
    unusable = report.unusable if stuck else version.unusable or report.unusable
    findings = _all_failed(report, unusable) if unusable else report.findings
    run = amend(run, index, checked=True, unusable=unusable, findings=findings, remarks=report.remarks)
    # The user's own words are never changed by program, and a fix would move the bounds of passages.
    may_fix = run.settings.strategy == "gated" and not (unusable or version.passages or subject.own)
    run = progressed(run, fix=report.fix if may_fix else None)
    return progressed(run, wants_inputs=report.wants_inputs and not unusable) if index == 0 else run


async def _fix(run: Run, step: Step, context: Context) -> Run:
    """The draft stays on record as it was written; a candidate is corrected before the gate sees it."""
    fix, index = run.progress.fix, step.version or 0
    assert fix is not None
    run, words = progressed(run, fix=None), counting.words(fix.text)
    if index:
        notes = run.versions[index].fixes + fix.notes
        return amend(run, index, text=fix.text, words=words, fixes=notes, checked=False)
    fixed = Version(text=fix.text, origin="fix", round=1, parent=0, rival=0, words=words, fixes=fix.notes)
    return run._with(versions=(*run.versions, fixed))


def _subject(run: Run, index: int) -> Subject:
    version, inputs = run.versions[index], run.progress.inputs or ()
    if index == 0:
        return Subject(version.text, own=version.origin == "user", inputs=inputs)
    best = history.incumbent(run)
    passage = None
    if history.in_parts(run):
        passage = history.passage_text(best, version.passage), history.passage_text(version, version.passage)
    return Subject(
        version.text,
        # An unchanged copy of the user's draft is no less usable than the draft.
        own=run.task.draft is not None and version.text == run.task.draft.text,
        draft=next((v.text for v in run.versions[:index] if not v.unusable), None),
        incumbent=None if best.unusable else best.text,
        advice=prompts.advice_text(run, version.advice),
        passage=passage,
        inputs=inputs,
    )


def _all_failed(report: Report, unusable: str) -> tuple[Finding, ...]:
    """An unusable version passes no check."""
    void = {"status": "fail", "shortfall": 1.0, "detail": "not counted, as the version is unusable"}
    others = (f._with(**void) if f.status == "pass" else f for f in report.findings if f.check != "usable")
    return (Finding(check="usable", status="fail", detail=unusable), *others)


async def _compare(run: Run, step: Step, context: Context) -> Run:
    before, after = history.incumbent(run).text, run.versions[-1].text
    contrast = await context.checker.contrast(before, after, run.progress.inputs or ())
    return amend(run, len(run.versions) - 1, contrast=contrast)


async def _decide(run: Run, step: Step, context: Context) -> Run:
    index = len(run.versions) - 1
    # The plan has had the judge asked wherever it could be; its votes are on the version.
    decision = rulings.ruling(run, judge=False)
    assert isinstance(decision, Decision)
    return amend(run, index, decision=decision)._with(best=index if decision.kept else run.best)


async def _settle(run: Run, step: Step, context: Context) -> Run:
    return progressed(run, settled=(*run.progress.settled, step.passage or 0))


async def _stop(run: Run, step: Step, context: Context) -> Run:
    return run._with(stop_reason=step.reason)


_STEPS: dict[str, Advance] = {
    "check": _check,
    "fix": _fix,
    "compare": _compare,
    "decide": _decide,
    "settle": _settle,
    "stop": _stop,
}
