"""Finds the entities of a text that an index does not support.

An entity is a number, a date or time, a name or a quotation.
"""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from redraft.prose.facts.aliases import WEEKDAYS
from redraft.prose.facts.dates import MONTHS, find_dates, find_times
from redraft.prose.facts.index import Index
from redraft.prose.facts.markup import without_markup
from redraft.prose.facts.names import unsupported_names
from redraft.prose.facts.numbers import (
    PER,
    Amount,
    Number,
    find_numbers,
    is_negative,
    is_year,
    period_of,
)
from redraft.prose.facts.quotations import clauses, find_quotations, phrase
from redraft.prose.facts.scales import scaled
from redraft.prose.facts.units import last_place
from redraft.text.document.inline import blank
from redraft.text.document.vocabulary import has_digit

EntityKind = Literal["number", "date", "name", "quotation"]
Hedge = Literal["about", "over", "under"]

_ABOUT = r"about|around|roughly|approximately|some|estimated|close to|circa|~|≈"
_ABOVE = r"more than|over|above|at least|upwards of|exceed\w*"
_BELOW = r"nearly|almost|under|less than|fewer than|below|up to"
_HEDGE = rf"(?i)(?<!\w)(?:({_ABOUT})|({_ABOVE})|({_BELOW}))\s?(?:an? )?\Z"
_HEDGES: tuple[Hedge, ...] = ("about", "over", "under")
# "One of the reasons", "a second look", "third-party" and "Third, ..." count nothing.
_IDIOM = (
    r"(?i)(?:one|first|second|half|quarter|zero)(?![\w-]*\s(?:hundred|thousand|[mb]illion|per\s?cent))"
    r"|third[- ]part(?:y|ies)|(?:third|fourth|fifth),"
    # A text may count its own points.
    r"|\w+ (?:\w+ )?(?:things|reasons|ways|takeaways|themes|findings|lessons)\b|\w+ (?:key|main) "
)
# "The world's first" and "for the first time" do claim something.
_FIRST = r"(?i)(?:(?<=['’]s )|(?<=\bits )|(?<=\bhis )|(?<=\bher ))first\b|\bfirst(?=[- ](?:time|ever)\b)"
_FIRST_WORDS = ("first", "1st", "maiden", "debut", "inaugural", "initial", "never", "unprecedented")
_DOWNWARD = (
    r"(?i)\b(?:f[ae]ll|drop|declin|decreas|down|los[set]|losing|below|lower|less|fewer|shr[aiu]nk|contract"
    r"|deficit|cut|reduc|dip|sl[iu][dpm]|s[aiu]nk|plung|shed|negative|minus|short|behind|under|ow[ei])"
)
_SENTENCE_END = re.compile(r"[.!?]\s|\n\n")
_VAGUE = {"dozens": 12, "hundreds": 100, "thousands": 10**3, "millions": 10**6, "billions": 10**9}


class Entity(NamedTuple):
    """This is a number, date, name or quotation, as it is written at some offset of a text."""

    start: int
    kind: EntityKind
    written: str

    @property
    def end(self) -> int:
        return self.start + len(self.written)

    @property
    def is_wording(self) -> bool:
        """Tells whether a translation has to change it. Only figures stay as they are."""
        return self.kind in ("name", "quotation") or not has_digit(self.written)

    @property
    def key(self) -> str:
        """Returns its words without case or punctuation, by which two mentions of it are equal."""
        return phrase(self.written)

    def shifted(self, offset: int) -> "Entity":
        return self._replace(start=self.start + offset)


def unsupported(text: str, index: Index, *, rounding: bool) -> list[Entity]:
    """Returns the first mention of each entity of the text that the index lacks."""
    return distinct(each_unsupported(text, index, rounding=rounding))


def each_unsupported(text: str, index: Index, *, rounding: bool) -> list[Entity]:
    """Returns every mention of an entity that the index lacks, in the order of the text.

    With `rounding`, "about 5 million" may stand for 4,912,000.
    """
    spans = _unsupported_spans(without_markup(text), index, rounding)
    return sorted(Entity(start, kind, text[start:end].strip()) for kind, start, end in spans)


def entities_in(text: str) -> list[Entity]:
    """Returns every mention of a number, date, name or quotation in the text."""
    return each_unsupported(text, Index([]), rounding=False)


def entities_only_in(text: str, other: str) -> list[Entity]:
    """Returns every mention of an entity that the text has and the other text lacks."""
    return each_unsupported(text, Index([other]), rounding=False)


def distinct(entities: Iterable[Entity]) -> list[Entity]:
    """Returns the first mention of each entity."""
    first: dict[str, Entity] = {}
    for entity in entities:
        first.setdefault(entity.key, entity)
    return list(first.values())


def _unsupported_spans(text: str, index: Index, rounding: bool) -> Iterator[tuple[EntityKind, int, int]]:
    """Yields the kind and span of each entity that the index lacks.

    Dates, times and numbers are blanked out in turn, so that no part of one is read again as another kind.
    """
    for start, end in find_quotations(text):
        if not _has_quotation(text[start:end], index):
            yield "quotation", start, end

    dates = list(find_dates(text))
    for date in dates:
        if not any(all(map(index.has_day, reading)) for reading in date.readings):
            yield "date", date.start, date.end
    text = blank(text, ((date.start, date.end) for date in dates))

    times = list(find_times(text))
    for time in times:
        if not any(map(index.has_time, time.minutes)):
            yield "date", time.start, time.end
    text = blank(text, ((time.start, time.end) for time in times))

    numbers = list(scaled(find_numbers(text), text, as_written="a figure whose scale may be missing"))
    for start, end in _unsupported_numbers(numbers, text, index, rounding):
        yield "number", start, end
    text = blank(text, ((number.start, number.end) for number in numbers))

    for start, end in unsupported_names(text, index):
        last_word = phrase(text[start:end]).rpartition(" ")[2]
        yield "date" if last_word in (*WEEKDAYS, *MONTHS) else "name", start, end


def _unsupported_numbers(
    numbers: list[Number], text: str, index: Index, rounding: bool
) -> Iterator[tuple[int, int]]:
    """Yields the span of each number, period or vague quantity of the text that the index lacks."""
    for number in numbers:
        if not _is_idiom(number, text, index) and not _is_supported(number, text, index, rounding):
            yield number.start, number.end
    ends_of_rates = [number.end for number in numbers if number.per]
    for found in (*_other_periods(text, index, ends_of_rates), *_unsupported_loose_numbers(text, index)):
        yield found.span()


def _unsupported_loose_numbers(text: str, index: Index) -> Iterator[re.Match[str]]:
    """Yields each "thousands", "for the first time" and the like that the index gives no ground for."""
    for found in re.finditer(rf"(?ai)\b(?:{'|'.join(_VAGUE)})\b", text):
        least = Decimal(_VAGUE[found[0].lower()])
        if found[0].lower() not in index.words and not index.has_between(least, least * 1000, ""):
            yield found
    if index.words.isdisjoint(_FIRST_WORDS):
        yield from re.finditer(_FIRST, text)


def _other_periods(text: str, index: Index, ends_of_rates: list[int]) -> Iterator[re.Match[str]]:
    """Yields a period such as "a month", where the index has only another one, such as "a year".

    A period that follows a figure is left out, since it is checked as a part of that figure.
    """
    named = {period_of(found): found for found in re.finditer(PER, text)}
    for period, found in named.items():
        if period in index.periods or index.has_stem(period):
            continue
        if period == "year" and "annual" in index.words:
            continue
        follows_a_figure = any(0 <= found.start() - end < 25 for end in ends_of_rates)
        if index.periods - named.keys() and not follows_a_figure:
            yield found


def _has_quotation(quotation: str, index: Index) -> bool:
    """Tells whether the index has the quoted words, whole or clause by clause."""
    words = phrase(quotation)
    if " " not in words:
        # One word in quotation marks is a term, which the sentence may inflect.
        return not words or index.has_stem(words)
    return index.has_phrase(words) or all(map(index.has_phrase, clauses(quotation)))


def _is_idiom(number: Number, text: str, index: Index) -> bool:
    """Tells whether a number word counts nothing, as in "one day" or "a second look"."""
    onwards = text[number.start : number.end + 30]
    if re.match(r"(?i)one day\b", onwards) or text[: number.start][-9:].lower() == "thanks a ":
        return True
    if not number.spelled or not text[number.start : number.end].isalpha():
        return False
    # "One engineer" is a count after all, where the source counts engineers.
    if (counted := re.match(r"(?i)one ([a-z]+)", onwards)) and index.counts(counted[1].lower()):
        return False
    return bool(re.match(_IDIOM, onwards))


def _is_supported(number: Number, text: str, index: Index, rounding: bool) -> bool:
    """Tells whether the index has the number: as it is, in another unit or, with `rounding`, rounded."""
    as_rate = index.has_rate(number) if number.per else None
    # A rate that was worked out from another period has a figure of its own.
    if as_rate is False or (as_rate and not index.has_amount(Amount(number.amounts[0].value))):
        return as_rate
    if any(map(index.has_amount, number.amounts)):
        return not _lost_its_sign(number, text, index)
    sign = -1 if is_negative(number, text) else 1
    if any(index.has_converted(Amount(sign * value, unit)) for value, unit in number.amounts):
        return True
    written = text[number.start : number.end]
    if number.spelled and re.match(r"(?i)\w+[- ](?:quarter|half)\b", text[number.start : number.end + 9]):
        return index.has_phrase(f"q{number.amounts[0].value}")
    hedge = hedge_before(text[max(0, number.start - 24) : number.start])
    if hedge is None and text.startswith("+", number.end):
        hedge = "over"
    says_per_cent = "%" in written or "cent" in written.lower()
    if number.spelled and number.amounts[0].unit == "%" and not says_per_cent:
        # A third is never exactly 33%.
        value = number.amounts[0].value
        slack = 5 if hedge and rounding else 1
        return index.has_between(value - slack, value + slack, "%")
    return rounding and _is_rounded(number.amounts[0], hedge, written, index)


def hedge_before(words: str) -> Hedge | None:
    """Returns the kind of hedge that the words end in, such as "under" for "nearly", or None."""
    found = re.search(_HEDGE, words)
    return _HEDGES[found.lastindex - 1] if found and found.lastindex else None


def hedge_margins(hedge: Hedge, reach: Decimal) -> tuple[Decimal, Decimal]:
    """Returns how far below and above a hedged figure the true value may lie, given the rounding's size."""
    if hedge == "over":
        return Decimal(0), reach
    if hedge == "under":
        return reach / 2, Decimal(0)
    return reach / 2, reach / 2


def _lost_its_sign(number: Number, text: str, index: Index) -> bool:
    """Tells whether a number is negative in the index, while the text gives it no sign or word for a fall."""
    if is_negative(number, text) or not index.has_only_below_zero(number.amounts[0].value):
        return False
    before = _SENTENCE_END.split(text[max(0, number.start - 80) : number.start])[-1]
    after = _SENTENCE_END.split(text[number.end : number.end + 40])[0]
    if re.search(r"\b(?:to|at) \Z", before):
        before = ""  # "Fell to 5" names a level, not a fall.
    return not re.search(_DOWNWARD, f"{before} {after}")


def _is_rounded(amount: Amount, hedge: Hedge | None, written: str, index: Index) -> bool:
    """Tells whether the amount is a fair rounding of one in the index. A year is never rounded."""
    value, unit = amount
    if not value or is_year(written):
        return False
    step = last_place(value)
    if hedge is None:
        # With no hedge, only a large figure with a scale word, such as 4.9 million, reads as rounded.
        has_several_digits = len(value.normalize().as_tuple().digits) > 1
        is_abridged = has_several_digits and value >= 10**4 and bool(re.search("[A-Za-z]", written))
        return is_abridged and index.has_between(value - step / 2, value + step / 2, unit)
    below, above = hedge_margins(hedge, min(step, value / 5))
    return index.has_between(value - below, value + above, unit)
