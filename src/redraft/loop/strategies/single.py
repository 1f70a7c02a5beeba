"""The `single` strategy writes one draft, and checks it."""

from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.loop.strategies.base import Strategy, stop


class Single(Strategy):
    chooses = revises = False

    def next(self, run: Run) -> Step:
        return stop("done")

    def asks_for_vote(self, run: Run) -> bool:
        """Always asks, since it meets a second version only in `compare`, where a loss matters as much as a
        win.
        """
        return True
