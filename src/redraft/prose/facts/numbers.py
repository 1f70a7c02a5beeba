"""Numbers as people write them, each read as the amounts that it could mean."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from redraft.prose.facts.units import CAPITALS_ONLY, PERIODS, UNITS
from redraft.text.document.numerals import CARDINALS, ORDINALS, PARTS, SCALES, read_words

COUNTED = "#"
"""Starts the unit of a count of things, as in "#engineers"."""


class Amount(NamedTuple):
    value: Decimal
    unit: str = ""
    """Empty when the text does not say, which agrees with any unit."""


class Number(NamedTuple):
    start: int
    end: int
    amounts: tuple[Amount, ...]
    spelled: bool
    per: str = ""
    """The period of a rate: "month" in "$20 a month"."""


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
_RATE = re.compile(rf"(?: (?!(?:and|or|for|in|after|within)\b)[a-z]+){{0,2}}? ?{PER}")
_POWER = re.compile(r"(?P<times> ?[x×] ?10)?(?P<exponent>\^-?\d\d?|⁻?[⁰¹²³⁴-⁹]{1,2})")
_OUT_OF = (" in ", " out of ", " in every ", "-in-")
_SIGN = r"[$£€¥₹]|\b(?:usd|gbp|eur|jpy|cny|inr)"
_FIGURE = (
    r"(?:\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d)){1,5}(?:[.,]\d{1,9})?"
    r"|\d{1,40}(?:[.,]\d{1,20}){0,6}|(?<![\w.])\.\d{1,20})[½¼¾]?"
)


def any_of(words: Iterable[str]) -> str:
    """A pattern for the longest that fits. Grouping by first letter makes a search several times faster."""
    groups: dict[str, list[str]] = {}
    for word in sorted(words, key=len, reverse=True):
        groups.setdefault(re.escape(word[0]), []).append(re.escape(word[1:]).replace("\\ ", r"\s"))
    return "(?:" + "|".join(f"{first}(?:{'|'.join(rests)})" for first, rests in groups.items()) + ")"


@cache
def _patterns() -> tuple[re.Pattern[str], re.Pattern[str], re.Pattern[str]]:
    scale, word = any_of(SCALES), any_of(CARDINALS | ORDINALS | SCALES | PARTS)
    unit = any_of(UNITS)
    number = (
        r"(?=[$£€¥₹\d.]|\b[a-z])(?:"
        rf"(?P<sign>{_SIGN})\s?(?P<price>{_FIGURE})|(?<![A-Za-z\d])(?P<figure>{_FIGURE})"
        rf"|\b(?P<words>{word}s?(?:(?:\sand\sa\s|\sand\s|\spoint\s|\sof\sa\s|\sa\s|{_GAP}){word}s?){{0,12}})\b)"
    )
    tail = (
        rf"(?:st|nd|rd|th)\b|(?:{_GAP}(?P<scale>{scale})s?\b|(?P<space>\s)?(?P<short>{any_of(_SHORT_SCALES)})(?![a-z]))?"
        rf"(?:{_GAP}(?P<unit>{unit})(?:(?<![a-z])|s?\b)|{_THINGS})?"
    )
    return re.compile(number, re.I), re.compile(tail, re.I), re.compile(r"\s?[-–]\s?|\s(?:to|and|or)\s")


def find_numbers(text: str) -> Iterator[Number]:
    number, tail, link = _patterns()
    previous: Number | None = None
    position = 0
    while found := number.search(text, position):
        position = found.end()
        if found["words"]:
            value, length, fraction = read_words(found["words"])
            values = [] if value is None else [value]
            position = found.start() + length
        else:
            values, fraction = _read_figure(found["price"] or found["figure"]), False
            if "," in found[0] and _is_among_cells(text, *found.span()):
                values += _cells(found[0])
            if power := _POWER.match(text, position):
                values, position = _raised(values, power, found["figure"] == "10") or (values, position)
        if not values:
            continue
        after = tail.match(text, position)
        assert after  # Every part of the pattern is optional.
        position = after.end()
        amounts = _amounts(values, found["sign"], after)
        if fraction:
            amounts = [Amount(value * 100, "%") for value in values] + amounts
        rate = _RATE.match(text, position)
        per = (rate[1] or ADVERBS[rate[2]]) if rate else ""
        current = Number(found.start(), position, tuple(amounts), bool(found["words"]), per)
        if previous and link.fullmatch(text, previous.end, current.start):
            previous, current = _as_range(previous, current, after)
        elif previous and current.start - previous.end < 14 and text[previous.end : current.start] in _OUT_OF:
            previous, current = _as_share(previous, current)
        if previous:
            yield previous
        previous = current
    if previous:
        yield previous


def _raised(values: list[Decimal], power: re.Match[str], is_ten: bool) -> tuple[list[Decimal], int] | None:
    """ "3 × 10⁶" and "10^6". After any other figure, a raised one marks a footnote."""
    if not (power["times"] or is_ten):
        return None
    exponent = int(unicodedata.normalize("NFKC", power["exponent"].lstrip("^")).replace("−", "-"))
    return [(value if power["times"] else Decimal(1)).scaleb(exponent) for value in values], power.end()


def is_negative(number: Number, text: str) -> bool:
    """It has a minus sign, which is not the hyphen of a range, a name or a list item."""
    before = text[max(0, number.start - 12) : number.start]
    return before.endswith(("-", "−", "–", "inus ", "egative ")) and bool(re.search(_MINUS, before))


def _as_share(part: Number, whole: Number) -> tuple[Number, Number]:
    """ "One in four" is also 25%."""
    some, every = part.amounts[0].value, whole.amounts[0].value
    if not 0 < some < every <= 100:
        return part, whole
    share = Amount(some * 100 / every, "%")
    return part._replace(amounts=(*part.amounts, share)), whole._replace(amounts=(*whole.amounts, share))


def _scale(after: re.Match[str]) -> int:
    return SCALES.get((after["scale"] or "").lower()) or _SHORT_SCALES.get((after["short"] or "").lower(), 1)


def _amounts(values: list[Decimal], sign: str | None, after: re.Match[str]) -> list[Amount]:
    written = " ".join((sign or after["unit"] or "").lower().split())
    written = "" if after["unit"] in CAPITALS_ONLY else written
    is_year = 1500 < values[0] < 2200 and after.string[after.start() - 4 : after.start()].isdecimal()
    unit = UNITS.get(written, COUNTED + after["things"].lower() if after["things"] and not is_year else "")
    scale = _scale(after)
    amounts = [Amount(value * scale, unit) for value in values]
    if not sign and (short := after["short"]) and (short in ("m", "mm", "t") or after["space"]):
        amounts += [
            Amount(value, {"m": "metre", "mm": "mm", "t": "tonne"}.get(short, "")) for value in values
        ]
    if written == "pound":
        amounts += [Amount(value * scale, "lb") for value in values]
    return amounts


def _as_range(low: Number, high: Number, after: re.Match[str]) -> tuple[Number, Number]:
    """In "5 to 7 million" the scale is shared, and in "2019-20" the century."""
    first, last = low.amounts[0], high.amounts[0]
    if _scale(after) > 1 and first.value * _scale(after) < last.value:
        low = low._replace(amounts=(Amount(first.value * _scale(after), first.unit), *low.amounts))
    elif 1000 < first.value < 2200 and first.value % 100 < last.value < 100:
        high = high._replace(amounts=(*high.amounts, Amount(first.value // 100 * 100 + last.value)))
    return low, high


def _read_figure(figure: str) -> list[Decimal]:
    """Every reading that the separators allow, the English one first."""
    extra = _VULGAR.get(figure[-1], 0)
    figure = figure.rstrip("½¼¾")
    if figure.isdecimal():
        return [Decimal(figure) + extra]
    joined = re.sub(r"[^\d.,]", "", figure)
    readings = []
    if re.fullmatch(r"(?:\d*|\d{1,3}(?:,\d{2,3})*,\d{3})(?:\.\d+)?", joined):
        readings.append(joined.replace(",", ""))
    if not readings and re.fullmatch(r"(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+)?", joined):
        readings.append(joined.replace(".", "").replace(",", "."))
    if not readings and "," not in joined:
        # A version or an address is one thing, so its parts are packed into one value.
        readings.append("0." + "".join(part.zfill(4) for part in joined.split(".")))
    ambiguous = not readings or " " in figure or re.fullmatch(r"\d+,\d\d?|\d{4},\d+", figure)
    return [*map(Decimal, readings), *(_cells(figure) if ambiguous else ())]


def _is_among_cells(text: str, start: int, end: int) -> bool:
    return text[start - 1 : start] == "," or bool(re.match(r",\w", text[end : end + 2]))


def _cells(figure: str) -> list[Decimal]:
    """Neighbours in a table or a row of CSV look like one number."""
    return [Decimal(part) for part in re.split("[ ,]", figure) if re.fullmatch(r"\d+(?:\.\d+)?", part)]
