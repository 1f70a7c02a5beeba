"""Reads a group of changed sentences both ways with an entailment model.

docs/benchmarks.md has the rows that the thresholds were chosen on, and the rows that they were tested on.
"""

import math
from dataclasses import dataclass
from typing import Literal

from rapidfuzz.distance import Postfix, Prefix

from redraft.models.entailment.reader import Odds, Reader
from redraft.prose.meaning.swaps import swaps
from redraft.text.align import terms

# For one changed sentence: the odds of entailment below which, and of contradiction above which, it doubts.
_LEAST_ENTAILMENT = 0.05
_MOST_CONTRADICTION = 0.7
# The model seldom gives lower odds than these to anything, so a stricter threshold would find nothing.
_STRICTEST = 10
# To excuse a change, it must find that a text follows, and not only fail to doubt it.
_SURE = 0.8
# It is surer of a sentence of so few words, so there a smaller doubt already means something.
_SHORT, _DOUBT_OF_THE_SHORT = 10, 6
# So it does where a sentence shrank to this share of its length, and may well have lost something.
_SHRUNK, _DOUBT_OF_THE_SHRUNK = 0.85, 2
# Of a pair that is past the window, so many characters are read on each side of where it differs.
_MARGIN = 200


@dataclass(frozen=True, slots=True)
class AllowedChanges:
    """This says what the request lets an edit do to a sentence."""

    cuts: bool = False
    expands: bool = False
    shifts_tone: bool = False
    """It may become firmer or softer, so that only one of the two versions follows from the other."""


EntailmentOutcome = Literal["same", "contradicts", "says more", "says less", "unsupported", "too long"]
"""`unsupported` is `says more` where that may be what was asked for, which the model cannot tell."""


class EntailmentTest:
    """Puts the changed sentences of one edit to the model."""

    def __init__(
        self, reader: Reader, allowed: AllowedChanges, groups: int, original: frozenset[str]
    ) -> None:
        """`groups` is how many groups the edit changed, and `original` holds the terms of the old text."""
        self._reader, self._allowed, self._original = reader, allowed, original
        # False alarms add up over a text, so each further group moves the thresholds towards certainty.
        strictness = min(math.sqrt(max(groups, 1)), _STRICTEST)
        self._least_entailment = _LEAST_ENTAILMENT / strictness
        self._most_contradiction = _raised(_MOST_CONTRADICTION, strictness)
        # What was cut on request often reads as denied by what is left.
        may_differ = allowed.cuts or allowed.shifts_tone
        self._most_backward = _raised(_SURE if may_differ else _MOST_CONTRADICTION, strictness)
        self.narrowed = False
        """This is true if some pair was past the window, and was read only around its differences."""

    async def compare(self, old: str, new: str) -> EntailmentOutcome:
        """Returns how the new wording's meaning stands to the old one's."""
        old, new = _with_plain_duties(old, new)
        forward = await self._reader.odds(old, new)
        if forward is None:
            old, new = _around_differences(old, new)
            forward = await self._reader.odds(old, new)
            self.narrowed = self.narrowed or forward is not None
        backward = forward and await self._reader.odds(new, old)
        if forward is None or backward is None:
            return "too long"
        outcome = self._outcome(old, new, forward, backward)
        if outcome == "same" and await self._swap_contradicts(old, new):
            return "contradicts"
        return outcome

    async def follows(self, premise: str, claim: str) -> bool:
        """Tells whether the model is sure that the claim follows from the premise."""
        odds = await self._reader.odds(premise, claim)
        return odds is not None and odds.entailment >= _SURE

    async def denies(self, premise: str, claim: str) -> bool:
        """Tells whether the model is sure that the premise contradicts the claim."""
        odds = await self._reader.odds(premise, claim)
        return odds is not None and odds.contradiction >= _SURE

    def _outcome(self, old: str, new: str, forward: Odds, backward: Odds) -> EntailmentOutcome:
        """Turns the odds that the new wording follows from the old, and the reverse, into an outcome."""
        if forward.contradiction > self._most_contradiction or backward.contradiction > self._most_backward:
            return "contradicts"
        # A text without spaces counts as one word, however long it is.
        leeway = _DOUBT_OF_THE_SHORT if 1 < len(old.split()) <= _SHORT else 1
        says_more = forward.entailment < self._least_entailment * leeway
        leeway = _DOUBT_OF_THE_SHRUNK if len(new) < _SHRUNK * len(old) else 1
        says_less = backward.entailment < self._least_entailment * leeway and not self._allowed.cuts
        if self._allowed.shifts_tone:
            # Only where no matter came or went is it the tone that made it stronger or weaker.
            gained = says_more and not terms(new) <= terms(old)
            lost = says_less and not terms(old) <= terms(new)
            return "unsupported" if gained or lost or (says_more and says_less) else "same"
        if says_more and not self._allowed.expands:
            return "says more"
        if says_less:
            return "says less"
        return "unsupported" if says_more else "same"

    async def _swap_contradicts(self, old: str, new: str) -> bool:
        """Tells whether a swapped word, read with only its neighbours, contradicts the one that it replaced.

        In a long sentence that is nearly unchanged, the model overlooks one word put for another.
        """
        for swap in swaps(old, new):
            is_suspect = swap.is_alone or swap.takes_another_term(old, new, self._original)
            if not is_suspect or swap.before == old:
                continue
            for premise, claim in ((swap.before, swap.after), (swap.after, swap.before)):
                odds = await self._reader.odds(premise, claim)
                if odds and odds.contradiction > self._most_contradiction:
                    return True
        return False


def _raised(threshold: float, strictness: float) -> float:
    """Moves a threshold for contradiction towards 1."""
    return 1 - (1 - threshold) / math.sqrt(strictness)


def _around_differences(old: str, new: str) -> tuple[str, str]:
    """Cuts both texts down to where they differ, with a margin on each side."""
    start = max(Prefix.similarity(old, new) - _MARGIN, 0)
    tail = max(Postfix.similarity(old, new) - _MARGIN, 0)
    start = min(start, len(old) - tail, len(new) - tail)
    return old[start : len(old) - tail], new[start : len(new) - tail]


def _with_plain_duties(old: str, new: str) -> tuple[str, str]:
    """Returns both texts with "shall" turned into "must", if either of them uses "must".

    The model takes a contract's "shall" for the future tense, and so doubts the plain "must".
    """
    if " must " in old or " must " in new:
        return old.replace(" shall ", " must "), new.replace(" shall ", " must ")
    return old, new
