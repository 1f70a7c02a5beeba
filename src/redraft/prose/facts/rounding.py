"""Tells whether a figure gives another one again: rounded, in another unit, or as a share said
another way.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import pairwise
from typing import NamedTuple

from redraft.core.flags import Fact
from redraft.prose.facts.entities import hedge_before, hedge_margins
from redraft.prose.facts.figures import Figure, find_figures
from redraft.prose.facts.numbers import COUNTED, find_numbers, is_year
from redraft.prose.facts.units import equivalents, last_place
from redraft.text.document.spelling import tokens
from redraft.text.document.vocabulary import digits_of, has_digit

_BETWEEN_PART_AND_WHOLE = re.compile(r" ?/ ?|[ -](?:[^\W\d]+[ -]){1,4}")
_HALF = Decimal("0.5")
# A simple fraction may be this many percentage points off, and a rounded figure this share of itself.
_MOST_POINTS, _MOST_IF_HEDGED, _MOST_IF_BARE = Decimal(5), Decimal("0.2"), Decimal("0.05")


class Interval(NamedTuple):
    """This holds the values that a figure may stand for."""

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
    """This is a flagged figure, as it reads among the words around it."""

    def __init__(self, fact: Fact, language: str) -> None:
        self._fact, self._language = fact, language
        self._text = fact.lead + fact.written + fact.trail
        self._figures = find_figures(self._text, language)
        start, end = len(fact.lead), len(fact.lead) + len(fact.written)
        self._own = next((each for each in self._figures if each.start < end and start < each.end), None)

    @property
    def values(self) -> frozenset[Decimal]:
        """Returns the figure's possible values, with any word for a scale counted in."""
        return self._own.values if self._own else frozenset()

    def shares(self) -> Iterator[Interval]:
        """Yields the percentages that the figure may stand for as a part of "one in eight", in
        any language.
        """
        for part, whole, some, every in _pairs(self._figures, self._text):
            if self._own not in (part, whole):
                continue
            share = some * 100 / every
            if some == 1:
                below, above = share - 100 / (every + _HALF), 100 / (every - _HALF) - share
            else:
                below = above = _HALF * 100 / every
            hedge = hedge_before(self._text[: part.start])
            widening = 2 if hedge in ("over", "under") else 1
            low = share if hedge == "over" else share - min(below * widening, _MOST_POINTS)
            high = share if hedge == "under" else share + min(above * widening, _MOST_POINTS)
            yield Interval(low, high, "%")

    def restates(self, text: str, *, is_quoted: bool) -> bool:
        """Tells whether the figure is a fair rounding or conversion of one in the text.

        `is_quoted` says that a reader has pointed to this text, and so vouches for an unknown hedge.
        """
        quantities = list(_quantities(text, self._language))
        shares = [each.value for each in quantities if each.unit == "%"]
        if any(reach.holds(share) for reach in self.shares() for share in shares):
            return True
        if self._own is None or is_year(self._fact.written):
            return False
        own = (_quantity(self._own, value, self._text) for value in self._own.values)
        return any(self._rounds(each, other, is_quoted=is_quoted) for each in own for other in quantities)

    def _rounds(self, own: _Quantity, other: _Quantity, *, is_quoted: bool) -> bool:
        """Tells whether the figure's own quantity is the other one rounded, and shows a sign of being so."""
        if own.value == other.value or not own.value or (own.per and other.per and own.per != other.per):
            return False
        hedge = hedge_before(self._fact.lead)
        is_fraction = own.unit == "%" and not has_digit(self._fact.written)
        has_scale = own.value >= 10**6 and len(digits_of(self._fact.written)) < 5
        # In any language, a hedge is a word that was not there before.
        has_gained_a_word = own.word_before not in ("", other.word_before)
        if not (hedge or has_scale or is_fraction or (is_quoted and (has_gained_a_word or own.unit == "%"))):
            return False
        step = _MOST_POINTS * 2 if is_fraction else last_place(own.value)
        reach = min(step, own.value * (_MOST_IF_HEDGED if hedge else _MOST_IF_BARE * 2))
        below, above = hedge_margins(hedge or "about", reach)
        return any(own.value - below <= value <= own.value + above for value in _in_unit(other, own.unit))


def _in_unit(quantity: _Quantity, unit: str) -> list[Decimal]:
    """Returns the values that a quantity has in this unit, or none if it cannot be converted."""
    is_implied = not (unit and quantity.unit) and "%" not in (unit, quantity.unit)
    if quantity.unit == unit or is_implied:
        return [quantity.value]
    converted = equivalents(quantity.value, quantity.unit)
    return [(low + high) / 2 for low, high, other in converted if other == unit]


def _quantities(text: str, language: str) -> Iterator[_Quantity]:
    """Yields each value of each figure in a text, and each share such as "one in eight" as a percentage."""
    figures = find_figures(text, language)
    yield from (_quantity(figure, value, text) for figure in figures for value in figure.values)
    yield from (_Quantity(some * 100 / every, "%") for _, _, some, every in _pairs(figures, text))


def _quantity(figure: Figure, value: Decimal, text: str) -> _Quantity:
    """Returns one value of a figure with its unit, its period and the word before it."""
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
