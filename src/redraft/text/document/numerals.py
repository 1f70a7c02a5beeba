"""Reads English numbers in words, for requests and for texts alike.

text2num, which reads other languages here, knows no fractions, dozens or trillions.
"""

import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple


def _counted(words: str, start: int, step: int = 1) -> dict[str, int]:
    """Maps each word of a string to a number, counting from `start` by `step`."""
    return {word: start + step * index for index, word in enumerate(words.split())}


CARDINALS = {
    **_counted("zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen", 0),
    **_counted("fifteen sixteen seventeen eighteen nineteen", 15),
    **_counted("twenty thirty forty fifty sixty seventy eighty ninety", 20, 10),
}
ORDINALS = {
    **_counted("first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth", 1),
    **_counted("thirteenth fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth", 13),
    **_counted("twentieth thirtieth fortieth fiftieth sixtieth seventieth eightieth ninetieth", 20, 10),
}
SCALES = {"dozen": 12, "hundred": 100, "lakh": 10**5, "crore": 10**7} | {
    word: 10**power for word, power in _counted("thousand million billion trillion", 3, 3).items()
}
PARTS = {"half": 2, "quarter": 4} | {word: value for word, value in ORDINALS.items() if 2 < value <= 10}


def number_words(least: int, most: int) -> str:
    """Returns a pattern for the single words whose values lie from `least` to `most`."""
    return "|".join(word for word, value in CARDINALS.items() if least <= value <= most)


class SpelledNumber(NamedTuple):
    value: Decimal | None
    """This is None if the words start with no number."""
    length: int
    is_fraction: bool


@lru_cache(maxsize=1024)
def read_words(phrase: str) -> SpelledNumber:
    """Reads the first number in a run of number words."""
    words = list(re.finditer(r"\w+", phrase.lower()))
    number, length = _Number(), 0
    for index, found in enumerate(words):
        word, before = found[0], words[index - 1][0] if index else ""
        if before in ORDINALS and not number.is_fraction:
            break
        if word == "point":
            number.place = Decimal("0.1")
        elif (
            number.add_part(word, before, index)
            or number.add_small(word, before)
            or number.scale(word, index)
        ):
            length = found.end()
        elif word not in ("and", "a", "of"):
            break
    value = number.total + number.group if length else None
    return SpelledNumber(value, length or words[0].end(), number.is_fraction)


class _Number:
    """This is a number as far as it has been read. Each method says whether a word could continue it."""

    def __init__(self) -> None:
        self.total = Decimal(0)
        self.group = Decimal(0)
        """This is what has been read since the last thousand, million or the like."""
        self.room = Decimal("Infinity")
        """A word must be worth less than this to be added."""
        self.place = Decimal(0)
        """After "point", this is the worth of the next digit."""
        self.is_fraction = False

    def add_part(self, word: str, before: str, index: int) -> bool:
        """Reads the last word of "two and a half", "two thirds" or "half"."""
        part = PARTS.get(word.removesuffix("s"))
        if not part:
            return False
        opens = not index and word in ("half", "quarter")
        if before == "a" and index > 2:
            self.group += Decimal(1) / part
        elif not self.total and (0 < self.group < part or opens):
            self.group = (self.group or Decimal(1)) / part
            self.is_fraction = True
        else:
            return False
        self.room = Decimal(0)
        return True

    def add_small(self, word: str, before: str) -> bool:
        """Reads a word for a number below a hundred, or for a digit after "point"."""
        if self.place and word in CARDINALS:
            self.group += self.place * CARDINALS[word]
            self.place /= 10
            return True
        small = CARDINALS.get(word, ORDINALS.get(word))
        if small is None or small >= self.room or (before == "and" and self.room <= 10):
            return False
        self.group += small
        self.room = Decimal(10 if small >= 20 and word in CARDINALS else 0)
        return True

    def scale(self, word: str, index: int) -> bool:
        """Reads a word such as "hundred" or "million", which multiplies what came before it."""
        if word not in SCALES or (index and not self.group):
            return False
        self.group = (self.group or Decimal(1)) * SCALES[word]
        self.room, self.place, self.is_fraction = Decimal(SCALES[word]), Decimal(0), False
        if SCALES[word] > 100:
            self.total, self.group = self.total + self.group, Decimal(0)
        return True
