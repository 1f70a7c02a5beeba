"""What a judge's two votes, one in each order, come to."""

from collections.abc import Sequence
from typing import Literal

from redraft.core.evidence import Vote

Side = Literal["incumbent", "candidate"]

# Where votes have odds, a side's odds in the two orders must exceed the other's by this, on average.
# A wider margin is no safer: a small judge is as sure of its mistakes as of its right answers.
MARGIN = 0.2


def preference(votes: Sequence[Vote]) -> Side | None:
    sides: tuple[Side, ...] = ("candidate", "incumbent") if len(votes) == 2 else ()
    return next((side for side in sides if can_prefer(votes, side)), None)


def can_prefer(votes: Sequence[Vote], side: Side) -> bool:
    """Whether that side wins if any vote still to come goes wholly its way."""
    if any(vote.odds is None for vote in votes):
        return all(vote.prefers == side for vote in votes)
    odds = [vote.odds or 0.0 if side == "candidate" else 1 - (vote.odds or 0.0) for vote in votes]
    return sum(odds) + 2 - len(votes) - 1 > MARGIN


def follow_position(votes: Sequence[Vote]) -> bool:
    """Whether it picked the same place both times, with nothing else to go by."""
    picked = {vote.prefers for vote in votes}
    return picked == {"incumbent", "candidate"} and preference(votes) is None
