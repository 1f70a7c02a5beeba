"""A stand-in for the entailment model."""

from redraft.models.entailment.reader import Odds

FOLLOWS, NEUTRAL, DENIED = Odds(0.98, 0.01, 0.01), Odds(0.001, 0.998, 0.001), Odds(0.001, 0.001, 0.998)


class StandIn:
    """Unless a test gives it other answers, all follows but what gains or loses a negation."""

    def __init__(self):
        self.answers = {}
        """Odds by (premise, claim)."""
        self.asked = []

    async def odds(self, premise, claim):
        self.asked.append((premise, claim))
        if len(premise.split()) + len(claim.split()) > 400:
            return None
        if (premise, claim) in self.answers:
            return self.answers[premise, claim]
        return FOLLOWS if _denials(premise) == _denials(claim) else DENIED


def _denials(text):
    return sum(word in ("not", "cannot", "never") or word.endswith("n't") for word in text.lower().split())
