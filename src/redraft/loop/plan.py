"""The next step, as a pure function of the record: first what an action says is due, then the strategy's."""

from redraft.core.protocols import Step
from redraft.core.record import Run, amend
from redraft.loop import strategies
from redraft.loop.actions import ACTIONS
from redraft.loop.actions.score import unscored
from redraft.loop.actions.source import needs_digest
from redraft.loop.advance import closed


def next_step(run: Run) -> Step | None:
    """None when the run is over."""
    if run.stop_reason:
        # Checks are free, so a version that was paid for is still decided on when the budget is spent.
        return due(run) if run.stop_reason == "budget" else None
    step = due(run) or (strategies.of(run).next(run) if run.versions else Step("draft"))
    return prepared(run, (step.kind == "stop" and run.settings.scores and unscored(run)) or step)


def due(run: Run) -> Step | None:
    """What remains before the newest version has its findings and its verdict."""
    possible = (action for action in ACTIONS.values() if not (action.asks and run.stop_reason))
    return next(filter(None, (action.due(run) for action in possible)), None) if run.versions else None


def prepared(run: Run, step: Step) -> Step:
    """The step itself, or what must come first: reading the request, or a source that is too long."""
    if not run.versions and (reading := ACTIONS["read"].due(run)):
        return reading
    return Step("digest") if ACTIONS[step.kind].reads_source and needs_digest(run) else step


def reopened(run: Run) -> Run:
    """A stored run, ready to go on if it was cut short; a finished one is left as it is."""
    if run.stop_reason not in (None, "interrupted", "error", "budget"):
        return run
    if run.stop_reason == "budget" and run.versions and run.versions[-1].decision:
        undecided = amend(run, len(run.versions) - 1, decision=None)._with(best=run.versions[-1].rival)
        # The budget may have kept the judge from being asked.
        need = strategies.of(undecided).decide(undecided, judge=run.settings.judge)
        run = undecided if isinstance(need, str) and ACTIONS[need].asks else run
    return closed(run)._with(stop_reason=None, error=None, error_kind=None)
