"""The next step, as a pure function of the record: first what an action says is due, then the strategy's."""

from redraft.core.protocols import Step
from redraft.core.record import Run, amend
from redraft.loop import strategies
from redraft.loop.actions import ACTIONS
from redraft.loop.actions.score import unscored
from redraft.loop.actions.source import needs_digest
from redraft.loop.advance import with_calls_interrupted


def next_step(run: Run) -> Step | None:
    """Returns the step that the run should take next, or None when it is over."""
    if run.stop_reason:
        # Checks are free, so a version that was paid for is still decided on when the budget is spent.
        return due(run) if run.stop_reason == "budget" else None
    step = due(run) or (strategies.of(run).next(run) if run.versions else Step("draft"))
    if step.kind == "stop" and run.settings.scores:
        step = unscored(run) or step
    return prepared(run, step)


def due(run: Run) -> Step | None:
    """Returns the next step towards the newest version's findings and verdict, or None if it has them."""
    if not run.versions:
        return None
    for action in ACTIONS.values():
        if action.asks and run.stop_reason:
            continue
        if step := action.due(run):
            return step
    return None


def prepared(run: Run, step: Step) -> Step:
    """Returns the step, or one that must come first: reading the request, or a source that is too long."""
    if not run.versions and (reading := ACTIONS["read"].due(run)):
        return reading
    return Step("digest") if ACTIONS[step.kind].reads_source and needs_digest(run) else step


def reopened(run: Run) -> Run:
    """Returns a stored run ready to go on, if it was cut short. A finished one is left as it is."""
    if run.stop_reason not in (None, "interrupted", "error", "budget"):
        return run
    if run.stop_reason == "budget" and run.versions and run.versions[-1].decision:
        undecided = amend(run, len(run.versions) - 1, decision=None)._with(best=run.versions[-1].rival)
        # The budget may have kept the judge from being asked.
        need = strategies.of(undecided).decide(undecided, judge=run.settings.judge)
        run = undecided if isinstance(need, str) and ACTIONS[need].asks else run
    return with_calls_interrupted(run)._with(stop_reason=None, error=None, error_kind=None)
