"""The `decide`, `settle` and `stop` steps put a decision on the record."""

from redraft.core import gate, history
from redraft.core.evidence import Decision
from redraft.core.protocols import Context, Step
from redraft.core.record import Run, amend, progressed
from redraft.loop import strategies
from redraft.loop.actions.base import Action


class DecideAction(Action):
    stage = "decide"

    def due(self, run: Run) -> Step | None:
        """Returns the step that decides on the newest version, or the one that the gate needs first."""
        if len(run.versions) == 1 or run.versions[-1].decision:
            return None
        need = _ruling(run)
        return history.step_on_newest(run, need if isinstance(need, str) else "decide")

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Records the decision on the newest version, which becomes the best if it is kept."""
        index = len(run.versions) - 1
        decision = _ruling(run)
        assert isinstance(decision, Decision)
        return amend(run, index, decision=decision)._with(best=index if decision.kept else run.best)


def _ruling(run: Run) -> Decision | gate.Need:
    """Returns the strategy's decision on the newest version, or the kind of step that must come first."""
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
