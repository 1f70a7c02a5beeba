"""`best-of`: independent drafts, through the gate."""

from redraft.core.protocols import Step
from redraft.core.record import Run
from redraft.loop.strategies.base import Strategy, next_turn, stop, stop_on_pass


class BestOf(Strategy):
    revises = in_parts = False

    def next(self, run: Run) -> Step:
        turn = next_turn(run, run.settings.rounds)
        draft = turn and Step("draft", run.best, turn[0], turn[1].index)
        return stop_on_pass(run) or draft or stop("rounds")
