"""The `best-of` strategy writes independent drafts, and passes each through the gate."""

from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.loop.strategies.base import Strategy, next_turn, stop, stop_on_pass


class BestOf(Strategy):
    revises = in_parts = False

    def next(self, run: Run) -> Step:
        """Asks for a fresh draft in each round."""
        if passed := stop_on_pass(run):
            return passed
        if turn := next_turn(run, run.settings.rounds):
            number, region = turn
            return Step("draft", run.best, number, region.index)
        return stop("rounds")
