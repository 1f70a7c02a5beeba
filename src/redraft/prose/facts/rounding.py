"""Whether a figure gives another one again: rounded, in another unit, or as a share said another way."""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from redraft.core.flags import Fact
from redraft.prose.facts.entities import hedge_before
from redraft.prose.facts.figures import Figure, find_figures
from redraft.prose.facts.numbers import COUNTED, find_numbers
from redraft.prose.facts.units import equivalents
from redraft.text.document.spelling import tokens

_BETWEEN_PART_AND_WHOLE = re.compile(r" ?/ ?|[ -](?:[^\W\d]+[ -]){1,4}")
_HALF = Decimal("0.5")
# A simple fraction may be this many percentage points off, and a rounded figure this share of itself.
_MOST_POINTS, _MOST_IF_HEDGED, _MOST_IF_BARE = Decimal(5), Decimal("0.2"), Decimal("0.05")


class Interval(NamedTuple):
    """What a figure may stand for."""

    low: Decimal
    high: Decimal
    unit: str

    def holds(self, value: Decimal) -> bool:
        return self.low <= value <= self.high


class _Quantity(NamedTuple):
    value: Decimal
    unit: str
    per: str = ""
    word_before: str = ""


class FlaggedFigure:
    """A flagged figure, as it reads among the words around it."""

    def __init__(self, fact: Fact, language: str) -> None:
        self._fact, self._language = fact, language
        self._text = fact.lead + fact.written + fact.trail
        self._figures = find_figures(self._text, language)
        start, end = len(fact.lead), len(fact.lead) + len(fact.written)
        self._own = next((each for each in self._figures if each.start < end and start < each.end), None)

    @property
    def values(self) -> frozenset[Decimal]:
        """Its values, with any word for a scale counted in."""
        return self._own.values if self._own else frozenset()

    def shares(self) -> Iterator[Interval]:
        """Yields the percentages that it may stand for as a part of "one in eight", in any language."""
        for part, whole, some, every in _pairs(self._figures, self._text):
            if self._own not in (part, whole):
                continue
            share = some * 100 / every
            if some == 1:
                below, above = share - 100 / (every + _HALF), 100 / (every - _HALF) - share
            else:
                below = above = _HALF * 100 / every
            hedge = hedge_before(self._text[: part.start])
            widening = 2 if hedge in (2, 3) else 1
            below, above = (min(reach * widening, _MOST_POINTS) for reach in (below, above))
            yield Interval(share - below * (hedge != 2), share + above * (hedge != 3), "%")

    def restates(self, text: str, *, is_quoted: bool) -> bool:
        """`is_quoted` says that a reader has pointed to this text, and so vouches for an unknown hedge."""
        quantities = list(_quantities(text, self._language))
        shares = [each.value for each in quantities if each.unit == "%"]
        if any(reach.holds(share) for reach in self.shares() for share in shares):
            return True
        if self._own is None or re.fullmatch(r"(?:19|20)\d\d", self._fact.written):
            return False
        own = (_quantity(self._own, value, self._text) for value in self._own.values)
        return any(self._rounds(each, other, is_quoted=is_quoted) for each in own for other in quantities)

    def _rounds(self, own: _Quantity, other: _Quantity, *, is_quoted: bool) -> bool:
        if own.value == other.value or not own.value or (own.per and other.per and own.per != other.per):
            return False
        hedge = hedge_before(self._fact.lead)
        is_fraction = own.unit == "%" and not re.search(r"\d", self._fact.written)
        has_scale = own.value >= 10**6 and len(re.sub(r"\D", "", self._fact.written)) < 5
        # In any language, a hedge is a word that was not there before.
        has_gained_a_word = own.word_before not in ("", other.word_before)
        if not (hedge or has_scale or is_fraction or (is_quoted and (has_gained_a_word or own.unit == "%"))):
            return False
        step = _MOST_POINTS * 2 if is_fraction else last_place(own.value)
        reach = min(step, own.value * (_MOST_IF_HEDGED if hedge else _MOST_IF_BARE * 2))
        low = own.value if hedge == 2 else own.value - reach / 2
        high = own.value if hedge == 3 else own.value + (reach if hedge == 2 else reach / 2)
        return any(low <= value <= high for value in _in_unit(other, own.unit))


def last_place(value: Decimal) -> Decimal:
    """Returns the worth of its last digit that is not a zero: 100 for 4,200."""
    return Decimal(10) ** int(value.normalize().as_tuple().exponent)


def _in_unit(quantity: _Quantity, unit: str) -> list[Decimal]:
    is_implied = not (unit and quantity.unit) and "%" not in (unit, quantity.unit)
    if quantity.unit == unit or is_implied:
        return [quantity.value]
    converted = equivalents(quantity.value, quantity.unit)
    return [(low + high) / 2 for low, high, other in converted if other == unit]


def _quantities(text: str, language: str) -> Iterator[_Quantity]:
    figures = find_figures(text, language)
    yield from (_quantity(figure, value, text) for figure in figures for value in figure.values)
    yield from (_Quantity(some * 100 / every, "%") for _, _, some, every in _pairs(figures, text))


def _quantity(figure: Figure, value: Decimal, text: str) -> _Quantity:
    number = next(find_numbers(text[figure.start : figure.end + 30]), None)
    unit, per = figure.unit, ""
    if number and number.start == 0:
        per = number.per
        if figure.spelled:
            unit = next((amount.unit for amount in number.amounts if amount.value == value), "")
    word_before = "".join(tokens(text[max(0, figure.start - 30) : figure.start])[-1:])
    return _Quantity(value, "" if unit.startswith(COUNTED) else unit, per, word_before)


def _pairs(figures: list[Figure], text: str) -> Iterator[tuple[Figure, Figure, Decimal, Decimal]]:
    """Yields each two plain figures that are a few words apart, and may be a part and its whole."""
    for part, whole in pairwise(figures):
        if part.unit or whole.unit or not _BETWEEN_PART_AND_WHOLE.fullmatch(text, part.end, whole.start):
            continue
        for some in part.values:
            yield from ((part, whole, some, every) for every in whole.values if 0 < some < every)
