"""The numbers, dates, names and quotations of a text that an index does not support."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from redraft.checks.grounding.dates import find_dates, find_times
from redraft.checks.grounding.index import Index
from redraft.checks.grounding.markup import blank, prose
from redraft.checks.grounding.names import unsupported_names
from redraft.checks.grounding.numbers import Amount, Number, find_numbers
from redraft.checks.grounding.quotations import clauses, find_quotations, phrase

Kind = Literal["number", "date", "name", "quotation"]

_ABOUT = r"about|around|roughly|approximately|some|estimated|close to|circa|~|≈"
_ABOVE = r"more than|over|above|at least|upwards of|exceed\w*"
_BELOW = r"nearly|almost|under|less than|fewer than|below|up to"
_HEDGE = rf"(?i)(?<!\w)(?:({_ABOUT})|({_ABOVE})|({_BELOW}))\s?(?:an? )?\Z"
# "One of the reasons", "a second look", "third-party" and "Third, ..." count nothing.
_IDIOM = (
    r"(?i)(?:one|first|second|half|quarter|zero)(?![\w-]*\s(?:hundred|thousand|[mb]illion|per\s?cent))"
    r"|third[- ]part(?:y|ies)|(?:third|fourth|fifth),"
)


class Claim(NamedTuple):
    start: int
    kind: Kind
    written: str
    spelled: bool = False
    """It is a number in words, which a translation has to change."""

    @property
    def key(self) -> str:
        return phrase(self.written)


def unsupported(text: str, index: Index, *, rounding: bool) -> list[Claim]:
    """Each once, in the order of the text. With `rounding`, "about 5 million" may stand for 4,912,000."""
    claims: dict[str, Claim] = {}
    for kind, start, end, spelled in _unsupported_spans(prose(text), index, rounding):
        claim = Claim(start, kind, text[start:end].strip(), spelled)
        claims.setdefault(claim.key, claim)
    return sorted(claims.values())


def _unsupported_spans(text: str, index: Index, rounding: bool) -> Iterator[tuple[Kind, int, int, bool]]:
    for start, end in find_quotations(text):
        quotation = text[start:end]
        if clauses(quotation) and not index.has_phrase(phrase(quotation)):
            if not all(map(index.has_phrase, clauses(quotation))):
                yield "quotation", start, end, False
    dates = list(find_dates(text))
    for date in dates:
        if not any(all(map(index.has_day, reading)) for reading in date.readings):
            yield "date", date.start, date.end, False
    text = blank(text, (date[:2] for date in dates))
    times = list(find_times(text))
    for time in times:
        if not any(map(index.has_time, time.minutes)):
            yield "date", time.start, time.end, False
    text = blank(text, (time[:2] for time in times))
    numbers = list(find_numbers(text))
    for number in numbers:
        if not _is_idiom(number, text) and not _is_supported(number, text, index, rounding):
            yield "number", number.start, number.end, number.spelled
    text = blank(text, (number[:2] for number in numbers))
    for start, end in unsupported_names(text, index):
        yield "name", start, end, False


def _is_idiom(number: Number, text: str) -> bool:
    written = text[number.start : number.end]
    return (
        number.spelled and written.isalpha() and bool(re.match(_IDIOM, text[number.start : number.end + 12]))
    )


def _is_supported(number: Number, text: str, index: Index, rounding: bool) -> bool:
    if any(map(index.has_amount, number.amounts)):
        return True
    written = text[number.start : number.end]
    if number.spelled and re.match(r"(?i)\w+[- ](?:quarter|half)\b", text[number.start : number.end + 9]):
        return index.has_phrase(f"q{number.amounts[0].value}")
    hedge = re.search(_HEDGE, text[max(0, number.start - 24) : number.start])
    way = hedge.lastindex if hedge else 2 if text.startswith("+", number.end) else None
    if number.spelled and number.amounts[0].unit == "%" and not re.search("(?i)cent|%", written):
        # A third is never exactly 33%.
        value = number.amounts[0].value
        slack = 5 if way and rounding else 1
        return index.has_between(value - slack, value + slack, "%")
    return rounding and _is_rounded(number.amounts[0], way, written, index)


def _is_rounded(amount: Amount, way: int | None, written: str, index: Index) -> bool:
    """`way` is 1 for "about", 2 for "over" and 3 for "nearly"."""
    value, unit = amount
    if not value or re.fullmatch(r"(?:19|20)\d\d", written):
        return False
    _, digits, exponent = value.normalize().as_tuple()
    step = Decimal(10) ** int(exponent)
    if way is None:
        # With no hedge, only a large figure with a scale word, such as 4.9 million, reads as rounded.
        is_abridged = len(digits) > 1 and value >= 10**4 and bool(re.search("[A-Za-z]", written))
        return is_abridged and index.has_between(value - step / 2, value + step / 2, unit)
    reach = min(step, value / 5)
    below, above = {1: (reach / 2, reach / 2), 2: (0, reach), 3: (reach / 2, 0)}[way]
    return index.has_between(value - below, value + above, unit)
