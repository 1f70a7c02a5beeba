"""What a judge's two votes, one in each order, come to."""

from collections.abc import Sequence
from typing import Literal

from redraft.core.evidence import Vote

Side = Literal["incumbent", "candidate"]

# Where votes have odds, a side's odds in the two orders must exceed the other's by this, on average.
# A wider margin is no safer: a small judge is as sure of its mistakes as of its right answers.
MARGIN = 0.2


def preference(votes: Sequence[Vote]) -> Side | None:
    """Returns the side that the judge prefers over both orders, or None if it has no firm preference yet."""
    if len(votes) != 2:
        return None
    if can_prefer(votes, "candidate"):
        return "candidate"
    return "incumbent" if can_prefer(votes, "incumbent") else None


def can_prefer(votes: Sequence[Vote], side: Side) -> bool:
    """Says whether that side wins if any vote still to come goes wholly its way."""
    for_candidate = [vote.odds for vote in votes if vote.odds is not None]
    if len(for_candidate) < len(votes):
        return all(vote.prefers == side for vote in votes)
    odds = for_candidate if side == "candidate" else [1 - each for each in for_candidate]
    to_come = 2 - len(votes)
    return sum(odds) + to_come - 1 > MARGIN


def follow_position(votes: Sequence[Vote]) -> bool:
    """Says whether it picked the same place both times, with nothing else to go by."""
    picked = {vote.prefers for vote in votes}
    return picked == {"incumbent", "candidate"} and preference(votes) is None
