"""What an entailment model is asked, and what it answers."""

from typing import NamedTuple, Protocol


class Odds(NamedTuple):
    """These are the odds that a claim follows from a premise, is a separate matter, or is denied."""

    entailment: float
    neutral: float
    contradiction: float


class Reader(Protocol):
    async def odds(self, premise: str, claim: str) -> Odds | None:
        """Returns None if the two do not fit in the model's window. Raises RedraftError if it has failed."""
