"""Reads numbers in English text, with their scales, units and periods.

A number is read as all the amounts that it could mean. `figures` builds on this for other languages.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from redraft.prose.facts.units import CAPITALS_ONLY, PER_PERIOD, PERIODS, RATE_PERIODS, UNITS
from redraft.text.document.numerals import CARDINALS, ORDINALS, PARTS, SCALES, read_words

COUNTED = "#"
"""This starts the unit of a count of things, as in "#engineers"."""


class Amount(NamedTuple):
    value: Decimal
    unit: str = ""
    """This is empty when the text gives no unit, and then agrees with any."""

    @property
    def measure(self) -> str:
        """Returns the unit, or nothing if it only names the things that are counted."""
        return "" if self.unit.startswith(COUNTED) else self.unit


class Number(NamedTuple):
    start: int
    end: int
    amounts: tuple[Amount, ...]
    spelled: bool
    per: str = ""
    """This is the period of a rate: "month" in "$20 a month"."""


_SHORT_SCALES = {
    "k": 10**3,
    "m": 10**6,
    "mm": 10**6,
    "mn": 10**6,
    "mln": 10**6,
    "b": 10**9,
    "bn": 10**9,
    "t": 10**12,
    "tn": 10**12,
    "万": 10**4,
    "億": 10**8,
    "亿": 10**8,
}
# With no currency before it, "5m" may be five metres as well as five million.
_ALSO_UNITS = {"m": "metre", "mm": "mm", "t": "tonne"}
_VULGAR = {"½": Decimal("0.5"), "¼": Decimal("0.25"), "¾": Decimal("0.75")}
IMPLIED = {
    **dict.fromkeys(
        ("both", "pair", "couple", "twice", "double", "doubled", "twin", "twins"), Amount(Decimal(2))
    ),
    **dict.fromkeys(("trio", "triple", "tripled", "treble", "trebled", "thrice"), Amount(Decimal(3))),
    **dict.fromkeys(("once", "single"), Amount(Decimal(1))),
    **dict.fromkeys(("half", "halved"), Amount(Decimal(50), "%")),
    "decade": Amount(Decimal(10), "year"),
    "century": Amount(Decimal(100), "year"),
    "fortnight": Amount(Decimal(2), "week"),
}

_GAP = r"(?:[^\S\n]?\n?[^\S\n]?|-)"
_VERBS = "comes|means|shows|includes|remains|represents|equals|covers|seems|makes|marks|towards|perhaps|times"
_THINGS = rf"(?= (?!(?:{_VERBS})\b)(?P<things>people|[a-z]{{2,30}}[^\Wsuia]s)\b)"
_MINUS = r"(?i)(?:(?:[a-z:,=|] |[(|,=])[-–]|(?<![\d ]) ?−|\A−|(?<!or )\b(?:minus|negative) )\Z"
ADVERBS = {"annually": "year", "daily": "day"} | {
    f"{period}ly": period for period in PERIODS.keys() - {"day"}
}
PER = (
    rf"(?:(?:\b(?:an?|per|each|every) |/ ?)({'|'.join(PERIODS)})|\b({'|'.join(ADVERBS)}))\b"
    r"(?! (?:ago|later|earlier))"
)
# After a figure a period may also be abbreviated, as in "20 hrs/wk" and "£40k p.a.", or be a short one.
_SHORT_PER = (
    rf"(?:/ ?|\bper )(?P<period>[^\W\d]+)\b|\b(?P<whole>{'|'.join(PER_PERIOD)}|p\.a)\b"
    r"|\b(?:a|each|every) (?P<brief>minute|second)\b(?! [a-z])"
)
_COUNTED_WORD = r"(?: (?!(?:and|or|for|in|after|within)\b)[a-z]+)"
_RATE = re.compile(rf"{_COUNTED_WORD}{{0,2}}? ?{PER}")
_SHORT_RATE = re.compile(rf"{_COUNTED_WORD}?? ?(?:{_SHORT_PER})")
_POWER = re.compile(r"(?P<times> ?[x×] ?10)?(?P<exponent>\^-?\d\d?|⁻?[⁰¹²³⁴-⁹]{1,2})")
_OUT_OF = (" in ", " out of ", " in every ", "-in-")
CURRENCY = r"[$£€¥₹]|\b(?:usd|gbp|eur|jpy|cny|inr)"
_FIGURE = (
    r"(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,9})?"
    r"|\d{1,40}(?:[.,]\d{1,20}){0,6}|(?<![\w.])\.\d{1,20})[½¼¾]?"
)


def any_of(words: Iterable[str]) -> str:
    """Returns a pattern that matches the longest of the words that fits.

    Grouping them by first letter makes a search several times faster.
    """
    groups: dict[str, list[str]] = {}
    for word in sorted(words, key=len, reverse=True):
        groups.setdefault(re.escape(word[0]), []).append(re.escape(word[1:]).replace("\\ ", r"\s"))
    return "(?:" + "|".join(f"{first}(?:{'|'.join(rests)})" for first, rests in groups.items()) + ")"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    """Compiles the patterns for a number, for the scale and unit after it, and for the link in a range."""
    scale, word = any_of(SCALES), any_of(CARDINALS | ORDINALS | SCALES | PARTS)
    unit = any_of(UNITS)
    number = (
        r"(?=[$£€¥₹\d.]|\b[a-z])(?:"
        rf"(?P<sign>{CURRENCY})\s?(?P<price>{_FIGURE})|(?<![A-Za-z\d])(?P<figure>{_FIGURE})"
        rf"|\b(?P<words>{word}s?(?:(?:\sand\sa\s|\sand\s|\spoint\s|\sof\sa\s|\sa\s|{_GAP}){word}s?){{0,12}})\b)"
    )
    tail = (
        rf"(?:st|nd|rd|th)\b|(?:{_GAP}(?P<scale>{scale})s?\b|(?P<space>\s)?(?P<short>{any_of(_SHORT_SCALES)})(?![a-z]))?"
        rf"(?:{_GAP}(?P<unit>{unit})(?:(?<![a-z])|s?\b)|{_THINGS})?"
    )
    return re.compile(number, re.I), re.compile(tail, re.I), re.compile(r"\s?[-–]\s?|\s(?:to|and|or)\s")


def find_numbers(text: str) -> Iterator[Number]:
    """Yields each number of the text in order. Two that form a range or a share complete each other."""
    _, _, link = _patterns()
    previous: Number | None = None
    for current, scale in _single_numbers(text):
        if previous:
            gap = current.start - previous.end
            if link.fullmatch(text, previous.end, current.start):
                previous, current = _as_range(previous, current, scale)
            elif gap < 14 and text[previous.end : current.start] in _OUT_OF:
                previous, current = _as_share(previous, current)
            yield previous
        previous = current
    if previous:
        yield previous


def first_amount(text: str) -> Amount | None:
    """Returns the likeliest reading of the first number in a text, or None if it has no number."""
    number = next(find_numbers(text), None)
    return number.amounts[0] if number else None


def is_year(written: str) -> bool:
    """Tells whether a figure is written as a year from 1900 to 2099."""
    return len(written) == 4 and written.isdecimal() and written.startswith(("19", "20"))


def period_of(found: re.Match[str]) -> str:
    """Returns the period that a match of `PER` names: "month" for both "a month" and "monthly"."""
    return found[1] or ADVERBS[found[2]]


def _single_numbers(text: str) -> Iterator[tuple[Number, int]]:
    """Yields each number as it reads without its neighbours, and the factor of its word for a scale."""
    number, tail, _ = _patterns()
    position = 0
    while found := number.search(text, position):
        values, position, is_fraction = _read_values(found)
        if not values:
            continue
        after = tail.match(text, position)
        assert after  # Every part of the pattern is optional.
        position = after.end()
        amounts = _amounts(values, found["sign"], after)
        if is_fraction:
            amounts = [Amount(value * 100, "%") for value in values] + amounts
        per = _period_after(text, position)
        yield Number(found.start(), position, tuple(amounts), bool(found["words"]), per), _scale(after)


def _period_after(text: str, position: int) -> str:
    """Returns the period of the rate whose figure ends at this position, or nothing if it is no rate."""
    if rate := _RATE.match(text, position):
        return period_of(rate)
    rate = _SHORT_RATE.match(text, position)
    if rate is None:
        return ""
    if rate["whole"]:
        return PER_PERIOD.get(rate["whole"].replace(".", ""), "")
    word = rate["period"] or rate["brief"]
    unit = UNITS.get(word) or UNITS.get(word.removesuffix("s"))
    # A single letter will do unless it could be two periods, as "m" could.
    periods = [period for period in RATE_PERIODS if word == period[0] or unit == period]
    return periods[0] if len(periods) == 1 else ""


def _read_values(found: re.Match[str]) -> tuple[list[Decimal], int, bool]:
    """Returns the values that a matched number may have, where it ends, and whether it is a fraction."""
    if found["words"]:
        value, length, is_fraction = read_words(found["words"])
        return [] if value is None else [value], found.start() + length, is_fraction
    values = _read_figure(found["price"] or found["figure"])
    if "," in found[0] and _is_among_cells(found.string, *found.span()):
        values += _cells(found[0])
    power = _POWER.match(found.string, found.end())
    # After any other figure, a raised digit marks a footnote.
    if power and (power["times"] or found["figure"] == "10"):
        return _raised(values, power), power.end(), False
    return values, found.end(), False


def _raised(values: list[Decimal], power: re.Match[str]) -> list[Decimal]:
    """Applies the power of ten in "3 × 10⁶" or "10^6" to the values of the figure before it."""
    exponent = int(unicodedata.normalize("NFKC", power["exponent"].lstrip("^")).replace("−", "-"))
    return [(value if power["times"] else Decimal(1)).scaleb(exponent) for value in values]


def is_negative(number: Number, text: str) -> bool:
    """Tells whether a number has a minus sign that is not the hyphen of a range, a name or a list item."""
    before = text[max(0, number.start - 12) : number.start]
    return before.endswith(("-", "−", "–", "inus ", "egative ")) and bool(re.search(_MINUS, before))


def _as_share(part: Number, whole: Number) -> tuple[Number, Number]:
    """Adds the percentage to both numbers of a share, since "one in four" is also 25%."""
    some, every = part.amounts[0].value, whole.amounts[0].value
    if not 0 < some < every <= 100:
        return part, whole
    share = Amount(some * 100 / every, "%")
    return part._replace(amounts=(*part.amounts, share)), whole._replace(amounts=(*whole.amounts, share))


def _scale(after: re.Match[str]) -> int:
    """Returns the factor of the word after a number, such as 1000 for "k", or 1 if there is none."""
    return SCALES.get((after["scale"] or "").lower()) or _SHORT_SCALES.get((after["short"] or "").lower(), 1)


def _amounts(values: list[Decimal], sign: str | None, after: re.Match[str]) -> list[Amount]:
    """Returns what a number may mean, given the currency sign before it and the scale and unit after it."""
    written = " ".join((sign or after["unit"] or "").lower().split())
    if after["unit"] in CAPITALS_ONLY:
        written = ""
    may_be_a_year = 1500 < values[0] < 2200 and after.string[after.start() - 4 : after.start()].isdecimal()
    things = COUNTED + after["things"].lower() if after["things"] and not may_be_a_year else ""
    scale = _scale(after)
    amounts = [Amount(value * scale, UNITS.get(written, things)) for value in values]
    short = after["short"]
    if short and not sign and (short in _ALSO_UNITS or after["space"]):
        amounts += [Amount(value, _ALSO_UNITS.get(short, "")) for value in values]
    if written == "pound":
        amounts += [Amount(value * scale, "lb") for value in values]
    return amounts


def _as_range(low: Number, high: Number, scale: int) -> tuple[Number, Number]:
    """Completes the ends of a range: "5 to 7 million" shares its scale, and "2019-20" its century."""
    first, last = low.amounts[0], high.amounts[0]
    if scale > 1 and first.value * scale < last.value:
        low = low._replace(amounts=(Amount(first.value * scale, first.unit), *low.amounts))
    elif 1000 < first.value < 2200 and first.value % 100 < last.value < 100:
        high = high._replace(amounts=(*high.amounts, Amount(first.value // 100 * 100 + last.value)))
    return low, high


def _read_figure(figure: str) -> list[Decimal]:
    """Returns every reading that the separators allow, the English one first."""
    extra = _VULGAR.get(figure[-1], 0)
    figure = figure.rstrip("½¼¾")
    if figure.isdecimal():
        return [Decimal(figure) + extra]
    joined = without_spacing(figure)
    readings = []
    if re.fullmatch(r"(?:\d*|\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?", joined):
        readings.append(joined.replace(",", ""))
    if not readings and re.fullmatch(r"(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+)?", joined):
        readings.append(joined.replace(".", "").replace(",", "."))
    if not readings and "," not in joined:
        readings.append(packed(joined))
    ambiguous = not readings or " " in figure or re.fullmatch(r"\d+,\d\d?|\d{4},\d+", figure)
    return [*map(Decimal, readings), *(_cells(figure) if ambiguous else ())]


def without_spacing(figure: str) -> str:
    """Returns a figure's digits, points and commas, without the spaces or apostrophes that group them."""
    return "".join(char for char in figure if char.isdecimal() or char in ".,")


def packed(figure: str) -> str:
    """Packs the parts of a version or an address, such as 1.2.3, into one decimal, since it is one thing."""
    return "0." + "".join(part.zfill(4) for part in figure.replace(",", ".").split("."))


def _is_among_cells(text: str, start: int, end: int) -> bool:
    """Tells whether a comma touches the figure, as in a row of CSV."""
    return text[start - 1 : start] == "," or bool(re.match(r",\w", text[end : end + 2]))


def _cells(figure: str) -> list[Decimal]:
    """Reads a figure as several, since neighbours in a table or a row of CSV look like one number."""
    return [
        Decimal(part) for part in figure.replace(" ", ",").split(",") if re.fullmatch(r"\d+(?:\.\d+)?", part)
    ]
