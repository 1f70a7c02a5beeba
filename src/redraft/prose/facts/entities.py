"""The numbers, dates, names and quotations of a text that an index does not support."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal
from typing import Literal, NamedTuple

from redraft.prose.facts.aliases import WEEKDAYS
from redraft.prose.facts.dates import MONTHS, find_dates, find_times
from redraft.prose.facts.index import Index
from redraft.prose.facts.markup import prose
from redraft.prose.facts.names import unsupported_names
from redraft.prose.facts.numbers import ADVERBS, PER, Amount, Number, find_numbers, is_negative
from redraft.prose.facts.quotations import clauses, find_quotations, phrase
from redraft.prose.facts.scales import scaled
from redraft.text.document.inline import blank

EntityKind = Literal["number", "date", "name", "quotation"]

_ABOUT = r"about|around|roughly|approximately|some|estimated|close to|circa|~|≈"
_ABOVE = r"more than|over|above|at least|upwards of|exceed\w*"
_BELOW = r"nearly|almost|under|less than|fewer than|below|up to"
_HEDGE = rf"(?i)(?<!\w)(?:({_ABOUT})|({_ABOVE})|({_BELOW}))\s?(?:an? )?\Z"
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
_VAGUE = {"dozens": 12, "hundreds": 100, "thousands": 10**3, "millions": 10**6, "billions": 10**9}


class Entity(NamedTuple):
    start: int
    kind: EntityKind
    written: str

    @property
    def is_wording(self) -> bool:
        """A translation has to change it: only figures stay as they are."""
        return self.kind in ("name", "quotation") or not any(map(str.isdigit, self.written))

    @property
    def key(self) -> str:
        return phrase(self.written)


def unsupported(text: str, index: Index, *, rounding: bool) -> list[Entity]:
    """Each once, in the order of the text. With `rounding`, "about 5 million" may stand for 4,912,000."""
    return once(each_unsupported(text, index, rounding=rounding))


def each_unsupported(text: str, index: Index, *, rounding: bool) -> list[Entity]:
    spans = _unsupported_spans(prose(text), index, rounding)
    return sorted(Entity(start, kind, text[start:end].strip()) for kind, start, end in spans)


def once(claims: Iterable[Entity]) -> list[Entity]:
    first: dict[str, Entity] = {}
    for claim in claims:
        first.setdefault(claim.key, claim)
    return list(first.values())


def _unsupported_spans(text: str, index: Index, rounding: bool) -> Iterator[tuple[EntityKind, int, int]]:
    for start, end in find_quotations(text):
        if not _is_quoted(text[start:end], index):
            yield "quotation", start, end
    dates = list(find_dates(text))
    for date in dates:
        if not any(all(map(index.has_day, reading)) for reading in date.readings):
            yield "date", date.start, date.end
    text = blank(text, (date[:2] for date in dates))
    times = list(find_times(text))
    for time in times:
        if not any(map(index.has_time, time.minutes)):
            yield "date", time.start, time.end
    text = blank(text, (time[:2] for time in times))
    numbers = list(scaled(find_numbers(text), text, as_written="a figure whose scale may be missing"))
    for number in numbers:
        if not _is_idiom(number, text, index) and not _is_supported(number, text, index, rounding):
            yield "number", number.start, number.end
    rates = [number.end for number in numbers if number.per]
    yield from (("number", *found.span()) for found in _other_periods(text, index, rates))
    yield from (("number", *found.span()) for found in _unsupported_loose_numbers(text, index))
    text = blank(text, (number[:2] for number in numbers))
    for start, end in unsupported_names(text, index):
        is_date = any(word in WEEKDAYS or word in MONTHS for word in phrase(text[start:end]).split()[-1:])
        yield "date" if is_date else "name", start, end


def _unsupported_loose_numbers(text: str, index: Index) -> Iterator[re.Match[str]]:
    for found in re.finditer(rf"(?ai)\b(?:{'|'.join(_VAGUE)})\b", text):
        least = Decimal(_VAGUE[found[0].lower()])
        if found[0].lower() not in index.words and not index.has_between(least, least * 1000, ""):
            yield found
    if index.words.isdisjoint(_FIRST_WORDS):
        yield from re.finditer(_FIRST, text)


def _other_periods(text: str, index: Index, rates: list[int]) -> Iterator[re.Match[str]]:
    """ "A month" where the index has "a year", and no month. One that follows a figure is part of that."""
    named = {found[1] or ADVERBS[found[2]]: found for found in re.finditer(PER, text)}
    for period, found in named.items():
        known = (
            period in index.periods
            or index.has_stem(period)
            or (period == "year" and "annual" in index.words)
        )
        if (
            not known
            and index.periods - named.keys()
            and not any(0 <= found.start() - end < 25 for end in rates)
        ):
            yield found


def _is_quoted(quotation: str, index: Index) -> bool:
    words = phrase(quotation)
    if " " not in words:
        # One word in quotation marks is a term, which the sentence may inflect.
        return not words or index.has_stem(words)
    return index.has_phrase(words) or all(map(index.has_phrase, clauses(quotation)))


def _is_idiom(number: Number, text: str, index: Index) -> bool:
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
    way = hedge_before(text[max(0, number.start - 24) : number.start])
    way = way or (2 if text.startswith("+", number.end) else None)
    if number.spelled and number.amounts[0].unit == "%" and not re.search("(?i)cent|%", written):
        # A third is never exactly 33%.
        value = number.amounts[0].value
        slack = 5 if way and rounding else 1
        return index.has_between(value - slack, value + slack, "%")
    return rounding and _is_rounded(number.amounts[0], way, written, index)


def hedge_before(words: str) -> int | None:
    """Returns 1 if the words end in "about", 2 for "over" and 3 for "nearly", or in a word like those."""
    hedge = re.search(_HEDGE, words)
    return hedge.lastindex if hedge else None


def _lost_its_sign(number: Number, text: str, index: Index) -> bool:
    if is_negative(number, text) or not index.has_only_below_zero(number.amounts[0].value):
        return False
    before = re.split(r"[.!?]\s|\n\n", text[max(0, number.start - 80) : number.start])[-1]
    after = re.split(r"[.!?]\s|\n\n", text[number.end : number.end + 40])[0]
    if re.search(r"\b(?:to|at) \Z", before):
        before = ""  # "Fell to 5" names a level, not a fall.
    return not re.search(_DOWNWARD, f"{before} {after}")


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
    below, above = {1: (reach / 2, reach / 2), 2: (Decimal(0), reach), 3: (reach / 2, Decimal(0))}[way]
    return index.has_between(value - below, value + above, unit)
