"""Whether the figures and names bear out the ground on which a model would clear a fact.

Any quotation can be real. So a fact that replaced another is cleared only if it is found to be the same
thing in another form, a fair rounding of it, or if it is recomputed.
"""

import re
from decimal import Decimal
from fractions import Fraction
from functools import cached_property

from redraft.brief.request.foreign import numbers_in
from redraft.core.flags import Fact, Ground
from redraft.prose.facts.date_arithmetic import DateArithmetic
from redraft.prose.facts.dates import MONTHS
from redraft.prose.facts.entities import each_unsupported, hedge_before
from redraft.prose.facts.entity_diff import calendar_words
from redraft.prose.facts.index import Index
from redraft.prose.facts.numbers import COUNTED, Amount, Number, find_numbers
from redraft.prose.facts.rounding import FlaggedFigure, last_place
from redraft.prose.facts.shorthand import is_written_out
from redraft.text.align import terms
from redraft.text.arithmetic import Calculation, ways_to_work_out, with_decimal_points
from redraft.text.document.spelling import tokens

_FIGURE = r"\d+(?:[.,]\d+)*"
_SCALES = (1, 10**3, 10**6, 10**9)
_SHORTEST_STEM = 6


class GroundVerifier:
    def __init__(self, draft: str, given: Index, language: str, *, has_sources: bool) -> None:
        """`given` holds the sources and all else that the user has said."""
        self._draft, self._given, self._has_sources = draft, given, has_sources
        self._language = language

    def bear_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        if fact.kind == "number" and self._is_restated(fact, ground, evidence):
            return True
        if ground == "derived":
            if fact.kind == "number" and self._is_recomputed(fact, evidence):
                return True
            return self._reckoning(fact).recomputes(fact, evidence)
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
        has_figures = fact.kind in {
            claim.kind for claim in each_unsupported(evidence, Index([]), rounding=False)
        }
        return not has_figures and not (self._has_sources and re.search(r"\d", fact.written))

    def _is_in_the_notes(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        """Whether it writes out what the quoted words abbreviate, or is the time that they imply."""
        # The quotation must not be of some other item than the one that was replaced.
        notes = fact.was or evidence
        if re.search(rf"(?<!\w){re.escape(fact.written)}(?!\w| ?/)", notes):
            # The checks know this form, so it is its unit, period or place that has changed.
            return False
        if is_written_out(fact, notes, self._language):
            return True
        return ground == "same" and not fact.was and self._reckoning(fact).follows_from(fact, evidence)

    def _reckoning(self, fact: Fact) -> DateArithmetic:
        is_held_to_a_source = self._has_sources and fact.written in self._draft
        return DateArithmetic(
            [*self._given.texts, "" if is_held_to_a_source else self._draft], self._language
        )

    def _is_restated(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        stated = FlaggedFigure(fact, self._language)
        # A figure that is held to a source cannot rest on the draft, unless the draft's figure is sound.
        is_sound = not (self._has_sources and each_unsupported(fact.counterpart, self._given, rounding=True))
        if is_sound and stated.restates(fact.counterpart, is_quoted=False):
            return True
        if ground == "derived":
            formula = evidence.rpartition(";")[2]
            return is_sound and stated.restates(_figures_of(fact.counterpart, formula), is_quoted=True)
        if ground != "same" or not stated.restates(evidence, is_quoted=True):
            return False
        # The quotation must not be of some other figure than the one that was replaced.
        return not fact.was or stated.restates(fact.was, is_quoted=True)

    def _is_recomputed(self, fact: Fact, written: str) -> bool:
        """The text's figures are all read with a decimal point, or all with a decimal comma."""
        stated = FlaggedFigure(fact, self._language)
        with_comma = fact._with(
            written=with_decimal_points(fact.written), replaces=tuple(map(with_decimal_points, fact.replaces))
        )
        # A figure of the draft that is held to a source cannot vouch for itself.
        count = 1 if self._has_sources and fact.written in self._draft else 2
        readings = [(fact, self._indexes[:count])]
        if self._language != "en":
            readings.append((with_comma, self._indexes_with_comma[:count]))
        return any(
            _gives(worked, read, stated, indexes)
            for worked in ways_to_work_out(written)
            for read, indexes in readings
        )

    @cached_property
    def _indexes(self) -> list[Index]:
        return [self._given, Index([self._draft])]

    @cached_property
    def _indexes_with_comma(self) -> list[Index]:
        return [index.rewritten(with_decimal_points) for index in self._indexes]


def _figures_of(text: str, formula: str) -> str:
    """Returns the text if the formula uses one of its figures, which is as good as quoting it."""
    own, used = ({re.sub(r"\D", "", each) for each in re.findall(_FIGURE, it)} for it in (text, formula))
    return text if own & used else ""


def _gives(worked: Calculation, fact: Fact, stated: FlaggedFigure, indexes: list[Index]) -> bool:
    result = Decimal(abs(worked.value.numerator)) / worked.value.denominator
    number = next(find_numbers(fact.written), None)
    unit = number.amounts[0].unit if number else ""
    measure = unit if worked.only_adds and unit != "%" and not unit.startswith(COUNTED) else ""
    # A request to convert or to scale brings in factors that the text does not have.
    if not fact.is_freed and not all(_has(figure, measure, indexes) for figure in worked.figures):
        return False
    if not worked.only_adds and any(s.holds(result) or s.holds(result * 100) for s in stated.shares()):
        return True
    if number is None:
        return result in stated.values
    if fact.is_freed:
        value = number.amounts[0].value
        is_rounded = not worked.only_adds and abs(value - result) <= min(last_place(value), value / 10)
        return is_rounded or _comes_to(worked, number, fact, stated)
    return _comes_to(worked, number, fact, stated) and not _only_disguises(worked, number, fact)


def _has(figure: Fraction, unit: str, indexes: list[Index]) -> bool:
    value = Decimal(figure.numerator) / figure.denominator
    return any(index.has_amount(Amount(value * scale, unit)) for index in indexes for scale in _SCALES)


def _comes_to(worked: Calculation, number: Number, fact: Fact, stated: FlaggedFigure) -> bool:
    """Whether the result is the figure, to the rounding that the figure shows."""
    value, unit = number.amounts[0]
    digits = re.search(_FIGURE, fact.written)
    shown = next(find_numbers(digits[0])).amounts[0].value if digits else value
    scale = Fraction(value / shown) if shown else Fraction(1)
    step = scale * Fraction(10) ** int(shown.as_tuple().exponent) if digits else Fraction(1)
    below = above = step / 2
    if hedge := hedge_before(fact.lead):
        reach = min(Fraction(10) ** int(value.normalize().as_tuple().exponent), Fraction(value) / 5)
        reach = max(reach, step)
        below, above = {1: (reach / 2, reach / 2), 2: (Fraction(0), reach), 3: (reach / 2, Fraction(0))}[
            hedge
        ]
    # The arithmetic may be in the millions that the text uses, or give a share for a percentage.
    results = {abs(worked.value), abs(worked.value) * scale}
    # So may the figure be, by a word for millions in another language.
    results |= {abs(worked.value) / size for size in _SCALES if value * size in stated.values}
    if unit == "%" and not worked.only_adds:
        results.add(abs(worked.value) * 100)
    return any(Fraction(value) - below <= result <= Fraction(value) + above for result in results)


def _only_disguises(worked: Calculation, number: Number, fact: Fact) -> bool:
    """Whether the arithmetic only restates a figure: under another unit, sign or period, or scaled up."""
    value, unit = number.amounts[0]
    replaced = [other.amounts[0] for written in fact.replaces for other in find_numbers(written)]
    if any(other.value == value for other in replaced):
        return True
    if Fraction(value) in worked.figures:
        return len(set(worked.figures)) == 1 or bool(fact.replaces)
    is_scaled = len(worked.figures) == 1 and not worked.only_adds
    return is_scaled and any(other.unit == unit for other in replaced)


def _has_digits_in_shorthand(fact: Fact, text: str) -> bool:
    """Whether the fact's first digits stand in the text, run together with letters or a slash."""
    digits = re.search(r"\d+", fact.written)
    joined = re.findall(r"(?<=[^\W\d]|/)\d+|\d+(?=[^\W\d]|/)", text)
    return digits is not None and digits[0] in joined


def _has_moved(fact: Fact, ground: Ground, evidence: str) -> bool:
    """Whether one of the draft's own items came into a merged sentence with the words that it stood by."""
    if ground != "same" or fact.was or fact.written not in evidence:
        return False
    shared = (terms(fact.lead) - terms(fact.written)) & terms(evidence)
    return bool(shared) and not any(replaced in evidence for replaced in fact.replaces)


def _is_another_form(fact: Fact, text: str) -> bool:
    """Whether the text has the fact, abbreviated or spelled as another language does."""
    if fact.written in text:
        # The checks know this form, so it is its unit, period or place that has changed.
        return False
    if fact.kind == "date":
        return _has_date(fact.written, text)
    if fact.kind == "name":
        return all(_has_word(word, text) for word in fact.written.split())
    return fact.kind == "number" and _has_figure(fact.written, text)


def _has_date(written: str, text: str) -> bool:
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
    is_read = bool(each_unsupported(in_a_sentence, Index([]), rounding=False))
    return is_read and not each_unsupported(in_a_sentence, Index([spelled_out]), rounding=False)


def _has_word(word: str, text: str) -> bool:
    key = "".join(tokens(word))
    capitals = "".join(filter(str.isupper, word)).lower()
    return any(
        other == key
        or (other == capitals and len(other) > 1)
        or (min(len(other), len(key)) >= _SHORTEST_STEM and (key.startswith(other) or other.startswith(key)))
        for other in tokens(text)
    )


def _has_figure(written: str, text: str) -> bool:
    number, digits = next(find_numbers(written), None), re.search(_FIGURE, written)
    if number is None or digits is None:
        return False
    value, unit = number.amounts[0]
    other_separators = digits[0].translate(str.maketrans(".,", ",."))
    if other_separators != digits[0] and other_separators in re.findall(_FIGURE, text):
        return Index([text]).has_digits(digits[0], unit)
    # A number word that the checks cannot read is in another language.
    return value in numbers_in(re.sub(r"\d", "", text)) and not Index([text]).has_amount(Amount(value))
