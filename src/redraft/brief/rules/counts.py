"""Limits on the number of words, characters, sentences, paragraphs, bullets and lines."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from redraft.brief.rules.base import Result, Rule, distance, span
from redraft.core.evidence import Kind
from redraft.text.document import counting
from redraft.text.plurals import plural

COUNTERS: dict[str, Callable[[str], int]] = {
    "words": counting.words,
    "characters": counting.characters,
    "sentences": counting.sentences,
    "paragraphs": counting.paragraphs,
    "bullets": counting.bullets,
    "lines": counting.lines,
}


class Size(NamedTuple):
    fewest: float
    usual: float
    most: float


WORDS_IN = {
    "words": Size(1, 1, 1),
    "characters": Size(0.14, 0.17, 0.2),
    "sentences": Size(5, 15, 30),
    "paragraphs": Size(30, 50, 150),
    "bullets": Size(4, 8, 40),
    "lines": Size(3, 6, 20),
}
"""This says how many words each unit holds in ordinary writing."""


@dataclass(frozen=True)
class Count(Rule):
    unit: str
    low: int = 0
    high: int | None = None
    under: bool = field(default=False, compare=False)
    """The limit was given as "under `high` + 1", and is worded so that the user knows it again."""

    @property
    def name(self) -> str:
        return self.unit

    @property
    def kind(self) -> Kind | None:
        return cast(Kind, self.unit)

    @property
    def instruction(self) -> str:
        noun = "bullet point" if self.unit == "bullets" else self.unit[:-1]
        if self.high == 0:
            return f"Use no {noun}s."
        if self.under and self.high and not self.low:
            return f"Use fewer than {self.high + 1:,} {noun}s."
        return f"Use {span(self.low, self.high)} {noun}{'' if (self.high or self.low) == 1 else 's'}."

    @property
    def usual_words(self) -> float:
        """Returns about how many words a text at the upper limit has."""
        return (self.high or 0) * WORDS_IN[self.unit].usual

    def test(self, text: str) -> Result:
        """Counts the unit in a text, and says how many to add or cut if that is out of range."""
        count = COUNTERS[self.unit](text)
        detail = f"{plural(count, self.unit[:-1])}; {self._target()}"
        shortfall = distance(count, self.low, self.high)
        margin = "" if self.low == self.high else "at least "
        if count < self.low:
            return Result(shortfall, detail, count).ordering(f"add {margin}{self.low - count:,}")
        if self.high is not None and count > self.high:
            over = Result(shortfall, detail, count, failure="excess")
            return over.ordering(f"cut {margin}{count - self.high:,}")
        return Result(0, detail, count)

    def narrowed(self, other: "Count") -> "Count":
        """Returns the range that satisfies both."""
        tighter = min(self, other, key=lambda rule: float("inf") if rule.high is None else rule.high)
        origin = "; ".join(dict.fromkeys(filter(None, (self.origin, other.origin)))) or None
        return Count(self.unit, max(self.low, other.low), tighter.high, tighter.under, origin=origin)

    def _target(self) -> str:
        if self.high is None:
            return f"the minimum is {self.low:,}"
        if self.low:
            return f"it must be {span(self.low, self.high)}"
        return f"the limit is under {self.high + 1:,}" if self.under else f"the limit is {self.high:,}"

    def __str__(self) -> str:
        if self.low == self.high:
            return f"{self.unit}={self.low}"
        return f"{self.unit}={self.low or ''}..{'' if self.high is None else self.high}"


@dataclass(frozen=True)
class AgainstDraft(Rule):
    """An edit that is to shorten the draft must not lengthen it. How much to cut is left to the writer."""

    words: int
    shorter: bool = field(default=False, compare=False)
    """The request asks for a shorter text, and not only for one that is no longer."""

    @property
    def name(self) -> str:
        return "no longer"

    @property
    def kind(self) -> Kind | None:
        return "edit"

    @property
    def instruction(self) -> str:
        if self.shorter:
            return f"Make it shorter than the draft, which has {plural(self.words, 'word')}."
        return "Do not make it longer than the draft."

    def test(self, text: str) -> Result:
        count = counting.words(text)
        detail = f"{plural(count, 'word')}; the draft has {self.words:,}"
        shortfall = distance(count, 0, self.words)
        return Result(shortfall, detail, count, failure="excess" if shortfall else None)
