"""Checks whether the figures and names bear out the ground on which a model would clear a fact.

Any quotation can be real. So a fact that replaced another is cleared only if it is found to be the same thing
in another form, a fair rounding of it, or if it is recomputed.
"""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from redraft.brief.request.foreign import numbers_in
from redraft.core.flags import Fact, Ground
from redraft.prose.facts.date_arithmetic import DateArithmetic
from redraft.prose.facts.dates import MONTHS
from redraft.prose.facts.entities import (
    each_unsupported,
    entities_in,
    entities_only_in,
    hedge_before,
    hedge_margins,
)
from redraft.prose.facts.entity_diff import calendar_words
from redraft.prose.facts.index import Index
from redraft.prose.facts.numbers import Amount, find_numbers, first_amount
from redraft.prose.facts.rounding import FlaggedFigure
from redraft.prose.facts.shorthand import is_written_out
from redraft.prose.facts.units import last_place
from redraft.text.align import terms
from redraft.text.arithmetic import Calculation, ways_to_work_out, with_decimal_points
from redraft.text.document.spelling import tokens
from redraft.text.document.vocabulary import digit_runs, digits_of, has_digit

_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")
_SCALES = (1, 10**3, 10**6, 10**9)
_SHORTEST_STEM = 6


class GroundVerifier:
    def __init__(self, draft: str, given: Index, language: str, *, has_sources: bool) -> None:
        """`given` holds the sources and all else that the user has said."""
        self._draft = draft
        self._given = given
        self._has_sources = has_sources
        self._language = language

    def bear_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Tells whether a reader's evidence, which is a quotation or a formula, clears a fact
        on this ground.
        """
        if fact.kind == "number" and self._is_restated(fact, ground, evidence):
            return True
        if ground == "derived":
            if fact.kind == "number" and self._is_recomputed(fact, evidence):
                return True
            return self._date_arithmetic(fact).recomputes(fact, evidence)
        if self._is_in_the_notes(fact, ground, evidence):
            return True
        if fact.replaces and not fact.is_freed:
            return _is_another_form(fact, fact.was or evidence) or _has_moved(fact, ground, evidence)
        if ground == "asked" or fact.kind not in ("number", "date"):
            return True
        if _is_another_form(fact, evidence):
            return True
        if not (self._has_sources or fact.is_freed) and _has_digits_in_shorthand(fact, evidence):
            # It replaced nothing, so the reader may say what a form that cannot be parsed stands for.
            return True
        # A quotation with figures of its own gives other ones. Against a source, a figure is never vague.
        has_figures = any(entity.kind == fact.kind for entity in entities_in(evidence))
        return not has_figures and not (self._has_sources and has_digit(fact.written))

    def _is_in_the_notes(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Tells whether a fact writes out what the quoted words abbreviate, or is the time that
        they imply.
        """
        # The quotation must not be of some other item than the one that was replaced.
        notes = fact.was or evidence
        if re.search(rf"(?<!\w){re.escape(fact.written)}(?!\w| ?/)", notes):
            # The checks know this form, so it is its unit, period or place that has changed.
            return False
        if is_written_out(fact, notes, self._language):
            return True
        return ground == "same" and not fact.was and self._date_arithmetic(fact).follows_from(fact, evidence)

    def _date_arithmetic(self, fact: Fact) -> DateArithmetic:
        """Returns a checker of times and dates, which may use the draft unless the fact is held
        to a source.
        """
        is_held_to_a_source = self._has_sources and fact.written in self._draft
        return DateArithmetic(
            [*self._given.texts, "" if is_held_to_a_source else self._draft], self._language
        )

    def _is_restated(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Tells whether a flagged figure gives an earlier or quoted one again, rounded or in another unit."""
        flagged = FlaggedFigure(fact, self._language)
        # A figure that is held to a source cannot rest on the draft, unless the draft's figure is sound.
        is_sound = not (self._has_sources and each_unsupported(fact.counterpart, self._given, rounding=True))
        if is_sound and flagged.restates(fact.counterpart, is_quoted=False):
            return True
        if ground == "derived":
            formula = evidence.rpartition(";")[2]
            return is_sound and flagged.restates(_figures_of(fact.counterpart, formula), is_quoted=True)
        if ground != "same" or not flagged.restates(evidence, is_quoted=True):
            return False
        # The quotation must not be of some other figure than the one that was replaced.
        return not fact.was or flagged.restates(fact.was, is_quoted=True)

    def _is_recomputed(self, fact: Fact, written: str) -> bool:
        """Tells whether a reader's formula uses only figures that are there, and comes to the flagged figure.

        The text's figures are all read with a decimal point, or all with a decimal comma.
        """
        flagged = FlaggedFigure(fact, self._language)
        with_comma = fact._with(
            written=with_decimal_points(fact.written), replaces=tuple(map(with_decimal_points, fact.replaces))
        )
        # A figure of the draft that is held to a source cannot vouch for itself.
        count = 1 if self._has_sources and fact.written in self._draft else 2
        readings = [(fact, self._indexes[:count])]
        if self._language != "en":
            readings.append((with_comma, self._indexes_with_comma[:count]))
        return any(
            _gives(worked, read, flagged, indexes)
            for worked in ways_to_work_out(written)
            for read, indexes in readings
        )

    @cached_property
    def _indexes(self) -> list[Index]:
        """Returns an index of all that the user gave, and then one of the draft."""
        return [self._given, Index([self._draft])]

    @cached_property
    def _indexes_with_comma(self) -> list[Index]:
        return [index.rewritten(with_decimal_points) for index in self._indexes]


def _figures_of(text: str, formula: str) -> str:
    """Returns the text if the formula uses one of its figures, which is as good as quoting it."""
    own = set(map(digits_of, _FIGURE.findall(text)))
    used = set(map(digits_of, _FIGURE.findall(formula)))
    return text if own & used else ""


def _gives(worked: Calculation, fact: Fact, flagged: FlaggedFigure, indexes: list[Index]) -> bool:
    """Tells whether a calculation starts from figures that the indexes have, and gives the flagged one."""
    result = Decimal(abs(worked.value.numerator)) / worked.value.denominator
    amount = first_amount(fact.written)
    unit = amount.measure if amount and worked.only_adds and amount.unit != "%" else ""
    # A request to convert or to scale brings in factors that the text does not have.
    if not fact.is_freed and not all(_is_indexed(figure, unit, indexes) for figure in worked.figures):
        return False
    is_a_share = any(share.holds(result) or share.holds(result * 100) for share in flagged.shares())
    if is_a_share and not worked.only_adds:
        return True
    if amount is None:
        return result in flagged.values
    if fact.is_freed:
        is_near = abs(amount.value - result) <= min(last_place(amount.value), amount.value / 10)
        return (is_near and not worked.only_adds) or _comes_to(worked, amount, fact, flagged)
    return _comes_to(worked, amount, fact, flagged) and not _only_disguises(worked, amount, fact)


def _is_indexed(figure: Fraction, unit: str, indexes: list[Index]) -> bool:
    """Tells whether some index has the figure, as it is or in thousands, millions or billions."""
    value = Decimal(figure.numerator) / figure.denominator
    return any(index.has_amount(Amount(value * scale, unit)) for index in indexes for scale in _SCALES)


def _comes_to(worked: Calculation, amount: Amount, fact: Fact, flagged: FlaggedFigure) -> bool:
    """Tells whether a calculation's result is the flagged amount, to the rounding that its figure shows."""
    value, unit = amount
    digits = _FIGURE.search(fact.written)
    shown = next(find_numbers(digits[0])).amounts[0].value if digits else value
    scale = value / shown if shown else Decimal(1)
    step = scale.scaleb(int(shown.as_tuple().exponent)) if digits else Decimal(1)
    below = above = step / 2
    if hedge := hedge_before(fact.lead):
        below, above = hedge_margins(hedge, max(min(last_place(value), value / 5), step))
    # The arithmetic may be in the millions that the text uses, or give a share for a percentage.
    result = abs(worked.value)
    results = {result, result * Fraction(scale)}
    # So may the figure be, by a word for millions in another language.
    results |= {result / size for size in _SCALES if value * size in flagged.values}
    if unit == "%" and not worked.only_adds:
        results.add(result * 100)
    low, high = Fraction(value) - Fraction(below), Fraction(value) + Fraction(above)
    return any(low <= each <= high for each in results)


def _only_disguises(worked: Calculation, amount: Amount, fact: Fact) -> bool:
    """Tells whether the arithmetic only restates a figure: in another unit, sign or period, or scaled."""
    value, unit = amount
    replaced = [other.amounts[0] for written in fact.replaces for other in find_numbers(written)]
    if any(other.value == value for other in replaced):
        return True
    if Fraction(value) in worked.figures:
        return len(set(worked.figures)) == 1 or bool(fact.replaces)
    is_scaled = len(worked.figures) == 1 and not worked.only_adds
    return is_scaled and any(other.unit == unit for other in replaced)


def _has_digits_in_shorthand(fact: Fact, text: str) -> bool:
    """Tells whether the fact's first digits stand in the text, run together with letters or a slash."""
    digits = digit_runs(fact.written)
    joined = re.findall(r"(?<=[^\W\d]|/)\d+|\d+(?=[^\W\d]|/)", text)
    return bool(digits) and digits[0] in joined


def _has_moved(fact: Fact, ground: Ground, evidence: str) -> bool:
    """Tells whether one of the draft's own entities came into a merged sentence with the words beside it."""
    if ground != "same" or fact.was or fact.written not in evidence:
        return False
    shared = (terms(fact.lead) - terms(fact.written)) & terms(evidence)
    return bool(shared) and not any(replaced in evidence for replaced in fact.replaces)


def _is_another_form(fact: Fact, text: str) -> bool:
    """Tells whether the text has the fact, abbreviated or spelled as another language does."""
    if fact.written in text:
        # The checks know this form, so it is its unit, period or place that has changed.
        return False
    if fact.kind == "date":
        return _has_date(fact.written, text)
    if fact.kind == "name":
        return all(_has_word(word, text) for word in fact.written.split())
    return fact.kind == "number" and _has_figure(fact.written, text)


def _has_date(written: str, text: str) -> bool:
    """Tells whether the text gives this date or time in a shorter form, such as "the 26th" or "tue"."""
    named = calendar_words(text)
    day = re.fullmatch(r"\D*(\d\d?)\D*", written)
    if day and named.isdisjoint(MONTHS) and re.search(rf"\b{day[1]}(?:st|nd|rd|th)\b", text):
        # "The 26th" has been given the month that it is in.
        return True
    hour = re.fullmatch(r"(?i)(\d\d?)(?:[:.]00)?\s?(?:[ap]\.?m\.?|o['’]clock)?", written)
    if hour and re.search(rf"(?i)(?<![\d.,:]){hour[1]}(?![.,:]?\w|\s?[ap]\.?m\b)", text):
        # "Before 9" has been given its half of the day. Only a bare number agrees with this unit.
        return Index([text]).has_amount(Amount(Decimal(hour[1]), "o'clock"))
    spelled_out = " ".join([text, *(name.title() for name in named)])
    in_a_sentence = f"It is on {written}."
    return bool(entities_in(in_a_sentence)) and not entities_only_in(in_a_sentence, spelled_out)


def _has_word(word: str, text: str) -> bool:
    """Tells whether the text has this word of a name, its capitals alone, or a long word with
    the same start.
    """
    key = "".join(tokens(word))
    capitals = "".join(filter(str.isupper, word)).lower()
    return any(
        other == key
        or (other == capitals and len(other) > 1)
        or (min(len(other), len(key)) >= _SHORTEST_STEM and (key.startswith(other) or other.startswith(key)))
        for other in tokens(text)
    )


def _has_figure(written: str, text: str) -> bool:
    """Tells whether the text has this figure with another language's separators, or in its words."""
    amount, digits = first_amount(written), _FIGURE.search(written)
    if amount is None or digits is None:
        return False
    other_separators = digits[0].translate(str.maketrans(".,", ",."))
    if other_separators != digits[0] and other_separators in _FIGURE.findall(text):
        return Index([text]).has_digits(digits[0], amount.unit)
    # A number word that the checks cannot read is in another language.
    in_words = numbers_in("".join(char for char in text if not char.isdecimal()))
    return amount.value in in_words and not Index([text]).has_amount(Amount(amount.value))
