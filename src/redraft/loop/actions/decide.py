"""`decide`, `settle` and `stop`: putting a decision on the record."""

from redraft.core import gate, history
from redraft.core.evidence import Decision
from redraft.core.protocols import Context, Step
from redraft.core.record import Run, amend, progressed
from redraft.loop import strategies
from redraft.loop.actions.base import Action


class DecideAction(Action):
    stage = "decide"

    def due(self, run: Run) -> Step | None:
        """The decision, or the step that the gate needs first."""
        if len(run.versions) == 1 or run.versions[-1].decision:
            return None
        need = _ruling(run)
        return history.step_on_newest(run, need if isinstance(need, str) else "decide")

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        index = len(run.versions) - 1
        decision = _ruling(run)
        assert isinstance(decision, Decision)
        return amend(run, index, decision=decision)._with(best=index if decision.kept else run.best)


def _ruling(run: Run) -> Decision | gate.Need:
    return strategies.of(run).decide(run, judge=run.settings.judge and not run.stop_reason)


class SettleAction(Action):
    """A region needs no more work."""

    stage, bookkeeping = "decide", True

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        return progressed(run, settled=(*run.progress.settled, step.passage or 0))


class StopAction(Action):
    stage, bookkeeping = "decide", True

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        return run._with(stop_reason=step.reason)
