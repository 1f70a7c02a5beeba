"""The `classic` strategy makes one critique and one revision, which is returned whatever the checks say."""

from redraft.core.evidence import Decision
from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.loop.strategies.base import Strategy, critique_due, next_turn, stop


class Classic(Strategy):
    informed = chooses = judged = False

    def next(self, run: Run) -> Step:
        """Asks for a critique and then a revision of each region, and stops after one round."""
        if not (turn := next_turn(run, rounds=1)):
            return stop("done")
        (number, region), best = turn, run.best or 0
        return critique_due(run, best, number, region) or Step("revise", best, number, region.index)

    def keeps(self, run: Run, decision: Decision) -> Decision:
        return decision._with(kept=True)
