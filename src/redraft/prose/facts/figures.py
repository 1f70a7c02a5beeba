"""Reads the figures and times of a text in any language, each as the values that it could have.

It compares translations by value. The units of English come from `numbers`.
"""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from redraft.prose.facts.dates import hour_of_24
from redraft.prose.facts.numbers import Number, find_numbers, packed, without_spacing
from redraft.text.document.han_numerals import find_han_numerals
from redraft.text.document.inline import blank
from redraft.text.document.vocabulary import vocabulary

_DECIMAL_POINT = vocabulary("en zh ja ko hi th he")
# Spanish has both ways, by country.
_DECIMAL_COMMA = vocabulary("de fr it pt nl ru uk pl cs sv da no fi tr id ro hu el vi")
READS_SCALES = vocabulary("en de fr es it pt nl zh ja ko ru")
"""In these languages, every common word for a thousand, a million and so on is known here."""
_SPELLED_IN = vocabulary("de fr es it pt nl")
READS_WORDS = _SPELLED_IN | {"en", "zh", "ja"}
"""In these languages, a number is read when it is written in words."""

_DIGITS = r"\d{1,3}(?:[ \xa0\u202f\u2009'’]\d{3}(?!\d)){1,6}(?:[.,]\d{1,9})?|\d{1,30}(?:[.,٫٬]\d{1,20}){0,6}"
# By the power of ten. A billion is 10⁹ in English and in Brazil, and 10¹² in most of Europe.
_SCALES = (
    (
        9,
        r"mil millones|mil milh[oõ]es|"
        r"mil{1,2}[ijy]ard?\w*|mrd|mld|mds?|миллиард\w*|млрд|bilh\w+|billions?|bn",
    ),
    (12, r"bil{1,2}[ij]?[oóõ]\w+|tril{1,2}\w+|триллион\w*|трлн|tn"),
    (6, r"mil{1,2}[ijyh]?[oóõã]\w+|mio|mln|mn|миллион\w*|млн|(?-i:M)"),
    (3, r"thousand|mil|mille|mila|tausend|tsd|duizend|тыс\w*|tys|k"),
    (5, r"lakhs?"),
    (7, r"crores?"),
)
_TIME = (
    r"(?i)(?<![\d:.,])(?P<hour>2[0-4]|[01]?\d)(?:"
    r"(?:[:.](?P<dotted>[0-5]\d))? ?"
    r"(?:(?P<half>[ap])\.?m\b|(?P<clock>Uhr|uur|o['’]clock)\b(?: (?P<after>[0-5]\d)\b)?)"
    r"|:(?P<minute>[0-5]\d)(?::[0-5]\d)?(?!\d)"
    r"|\s?(?P<sign>h(?:eures?)?(?![a-z])|[時时点點시])\s?(?P<then>[0-5]?\d(?!\d)|[半반])?)"
)
_LATE = r"(?i)soir|midi|abend|mittag"
_NUMERIC_DATE = r"(?<![\d.])(?:\d\d?([./-])\d\d?\1\d{4}|\d{4}([./-])\d\d?\2\d\d?)(?!\d)"


class Figure(NamedTuple):
    start: int
    end: int
    values: frozenset[Decimal]
    unit: str = ""
    minutes: frozenset[int] = frozenset()
    """These count from midnight, if the figure may be a time of day. "18.30" and "3 h" have values too."""
    spelled: bool = False
    is_ordinal: bool = False
    """It gives a place in an order, as "third" and the parts of a date do."""


def find_figures(text: str, language: str) -> list[Figure]:
    """Returns the figures of a text in order. A date in figures gives one for each of its parts."""
    found = [
        Figure(*part.span(), frozenset({Decimal(part[0])}), is_ordinal=True)
        for date in re.finditer(_NUMERIC_DATE, text)
        for part in re.compile(r"\d+").finditer(text, *date.span())
    ]
    for reader in (_find_times, _find_han_figures, _find_digit_figures, _find_spelled_figures):
        text = blank(text, ((figure.start, figure.end) for figure in found), "|")
        found += reader(text, language)
    return sorted(found, key=lambda figure: figure.start)


def _find_times(text: str, language: str) -> Iterator[Figure]:
    """Yields each time of day, as in "18:30", "6 pm", "18 Uhr" or "6時半"."""
    for found in re.finditer(_TIME, text):
        hour = int(found["hour"])
        written = found["dotted"] or found["after"] or found["minute"] or found["then"] or "0"
        minute = int(written) if written.isdecimal() else 30
        minutes = frozenset(each * 60 + minute for each in _hours(found, language))
        values = {Decimal(hour) + Decimal(minute) / 60} if found["sign"] or found["clock"] else set()
        yield Figure(found.start(), found.start() + len(found[0].rstrip()), frozenset(values), "", minutes)


def _hours(time: re.Match[str], language: str) -> set[int]:
    """Returns the hour of 24 that a matched time means, or both hours that it could mean."""
    hour = int(time["hour"])
    if time["half"]:
        return {hour_of_24(hour, time["half"])}
    if hour >= 12 or time["hour"][0] == "0":
        return {hour % 24}
    around = time.string[max(0, time.start() - 12) : time.end() + 20]
    if language in ("fr", "de") and (time["sign"] or time["clock"]) and not re.search(_LATE, around):
        # These write the hour of 24, unless they name the part of the day.
        return {hour}
    return {hour, hour + 12}


def _find_han_figures(text: str, language: str) -> Iterator[Figure]:
    """Yields each figure with Han or Korean numerals, such as "三十二", "3.2万" and "1億2000万"."""
    for found, value in find_han_numerals(text):
        is_spelled = not found[0][0].isdecimal()
        yield Figure(*found.span(), frozenset({value}), spelled=is_spelled)


def _find_digit_figures(text: str, language: str) -> list[Figure]:
    """Returns each figure that is written in digits, with its scale and unit."""
    scales = "|".join(f"({words})" for _, words in _SCALES)
    with_units = (number for number in find_numbers(text) if number.amounts[0].measure)
    measures = {at: number for number in with_units for at in range(number.start, number.end)}
    figures: list[Figure] = []
    for found in re.finditer(rf"(?i)(?<![A-Za-z\d])({_DIGITS})(?:\s?(?:{scales})(?![^\W\d]))?", text):
        power = _power(found, language)
        values = _read_digits(found[1], language)
        measure = measures.get(found.start())
        unit = measure.amounts[0].unit if measure else ""
        if measure and measure.start < found.start() and language == "en" and not power:
            # After a currency, one letter may be a scale: "$5m".
            values = {measure.amounts[0].value}
        if power and figures and found.start() - figures[-1].end <= 6:
            # In "5 to 7 million" the scale is shared.
            low = figures[-1]
            figures[-1] = low._replace(values=low.values | {value.scaleb(power) for value in low.values})
        clock = re.fullmatch(r"(2[0-3]|[01]?\d)\.([0-5]\d)", found[0])
        minutes = {(int(clock[1]) + later) * 60 + int(clock[2]) for later in (0, 12)} if clock else set()
        scaled = frozenset(value.scaleb(power) for value in values)
        span = _with_unit(found, measure, figures[-1].end if figures else 0)
        figures.append(Figure(*span, scaled, unit, frozenset(minutes)))
    return figures


def _with_unit(found: re.Match[str], measure: Number | None, earliest: int) -> tuple[int, int]:
    """Returns the span of a figure together with its currency or unit, unless that starts
    before `earliest`.
    """
    if measure is None or measure.start < earliest:
        return found.span()
    start, end = min(found.start(), measure.start), max(found.end(), measure.end)
    around = found.string[start : found.start()] + found.string[found.end() : end]
    return found.span() if any(map(str.isdigit, around)) else (start, end)


def _power(found: re.Match[str], language: str) -> int:
    """Returns the power of ten that the word after a figure stands for in this language, or 0 if there is
    none.
    """
    if found.lastindex is None or found.lastindex == 1:
        return 0
    word = found[found.lastindex].lower()
    if word.startswith("billion") and language != "en":
        return 12
    # Elsewhere "mil" is a mile.
    return 0 if word == "mil" and language not in ("es", "pt") else _SCALES[found.lastindex - 2][0]


def _read_digits(digits: str, language: str) -> set[Decimal]:
    """Returns a figure's value by the language's own separators or, if those cannot be meant,
    by the others.
    """
    plain = without_spacing(digits.replace("٫", "."))
    readings = {}
    for point, comma in (".,", ",."):
        grouped = rf"[^\D0]\d{{0,2}}(?:[{comma}]\d{{2,3}})*[{comma}]\d{{3}}"
        if re.fullmatch(rf"(?:\d+|{grouped})(?:[{point}]\d+)?", plain):
            readings[point] = Decimal(plain.replace(comma, "").replace(point, "."))
    own = "." if language in _DECIMAL_POINT else "," if language in _DECIMAL_COMMA else ""
    if own in readings:
        return {readings[own]}
    return set(readings.values()) or {Decimal(packed(plain))}


class _Word(NamedTuple):
    """Presents a word through the methods that text2num calls."""

    found: re.Match[str]

    def text(self) -> str:
        return self.found[0]

    def nt_separated(self, previous: "_Word") -> bool:
        """Tells text2num whether any punctuation stands between this word and the previous one."""
        return bool(self.found.string[previous.found.end() : self.found.start()].strip())

    def not_a_number_part(self) -> bool:
        """Tells text2num that any word may be a part of a number."""
        return False


def _find_spelled_figures(text: str, language: str) -> Iterator[Figure]:
    """Yields each number that is written in words, in the languages where those can be read."""
    if language == "en":
        for number in find_numbers(text):
            yield Figure(
                number.start, number.end, frozenset(one.value for one in number.amounts), spelled=True
            )
    elif language in _SPELLED_IN:
        import text_to_num

        words = [_Word(found) for found in re.finditer(r"[^\W\d_]+(?:-[^\W\d_]+)*", text)]
        for number in text_to_num.find_numbers(words, language, 0):
            start, end = words[number.start].found.start(), words[number.end - 1].found.end()
            value = Decimal(str(number.value)).normalize()
            yield Figure(start, end, frozenset({value}), spelled=True, is_ordinal=number.is_ordinal)
