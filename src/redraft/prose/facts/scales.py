"""Figures in a table whose heading gives their scale: "£'000", "(in millions)", "($m)"."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redraft.prose.facts.numbers import Amount, Number
from redraft.prose.facts.units import UNITS

_CURRENCY = r"[$£€¥₹]|\b(?:usd|gbp|eur|jpy|cny|inr)"
_WORD = r"(?:thousand|million|billion)s?"
_SCALE = re.compile(
    rf"(?i)(?:{_CURRENCY})(?: in)? ?(?:['’]?000(?:['’]?s)?|{_WORD}|mn|mm|bn|[kmb])(?![\w,.]?\w)"
    rf"|(?<![\d,.])(?<!\d )(?:['’]000s?|000['’]?s)\b|\((?:{_WORD}|000)(?: of [\w. ]{{1,20}})?\)"
    rf"|\bin (?:thousands|millions|billions)"
    rf"(?: of (?:[\w.]+ )?(?:dollars|pounds|euros|yen|{_CURRENCY})|(?! of))"
)
_NAMED = re.compile(rf"(?i){_CURRENCY}|dollar|pound|euro|yen")
_POWERS = {"000|thousand|k": 10**3, "billion|bn?": 10**9, "million|m[mn]?": 10**6}
_ROW = re.compile(r"[|\t]|[\d)%—–-]\s*$")
_UNSCALED = re.compile(r"(?i)%|\b(?:per|eps|margin|ratio|rate|number of|employees|headcount|notes?)\b")


class _Scale(NamedTuple):
    factor: int
    unit: str


def scaled(numbers: Iterable[Number], text: str, *, as_written: str) -> Iterator[Number]:
    """The numbers of the text, at their scale. Each such figure keeps its face value, in the unit given."""
    if not _SCALE.search(text):
        yield from numbers
        return
    cells = list(_cells(text))
    headings = {at for found in _SCALE.finditer(text) for at in range(*found.span())}
    for number in numbers:
        if number.start in headings:
            continue
        at = bisect_right(cells, number.start, key=lambda cell: cell[0])
        written = text[number.start : number.end]
        bare = not re.search(r"[^\d\s,.'$£€¥₹]", written) and not re.fullmatch(r"(?:19|20)\d\d", written)
        if not (at and bare and number.start < cells[at - 1][1]):
            yield number
            continue
        _, _, scale, sure = cells[at - 1]
        own = [
            amount for amount in number.amounts if amount.unit in UNITS or not amount.unit
        ] or number.amounts
        full = [Amount(value * scale.factor, unit or scale.unit) for value, unit in own]
        faces = [Amount(value, as_written) if sure else Amount(value, unit) for value, unit in own]
        yield number._replace(amounts=(*full, *faces))


def _cells(text: str) -> Iterator[tuple[int, int, _Scale, bool]]:
    """Each stretch that has a scale, and whether it surely has: a CSV file's columns are not told apart."""
    table: _Scale | None = None
    columns: dict[int, _Scale | None] = {}
    has_rows, sure = False, True
    for line in re.finditer(r".+", text):
        cells = list(re.finditer(r"(?:^|(?<=[|\t]))[^|\t]*", line[0]))
        declared = {at: scale for at, cell in enumerate(cells) if (scale := _declared(cell[0]))}
        label = next((at for at, cell in enumerate(cells) if cell[0].strip()), 0)
        figures = any(
            re.search(r"\d", re.sub(r"(?:19|20)\d\d|000|Q\d", "", cell[0])) for cell in cells[label + 1 :]
        )
        row = declared.get(label) if figures or (len(cells) == 1 and _ends_in_figure(line[0])) else None
        if declared and not row and not figures:
            table, has_rows = declared.get(label) or (None if has_rows else table), False
            columns = {at: None for at, cell in enumerate(cells) if _UNSCALED.search(cell[0]) and at != label}
            columns |= declared
            sure = len(cells) > 1 or not re.search(r"[^\W\d],\w|\),\w", line[0])
        elif line[0].startswith("#") or not _ROW.search(line[0]):
            # A short line is a label within the table, as "Current assets" is.
            if line[0].startswith("#") or (has_rows and (len(line[0]) > 60 or line[0].endswith("."))):
                table, columns = None, {}
        elif row or not _UNSCALED.search(cells[label][0]):
            if (
                not figures
                and len(cells) > 1
                and re.search(r"[^\W\d]", "".join(c[0] for c in cells[label + 1 :]))
            ):
                # A row of headings: of this table if it has had no rows, and else of another.
                table, columns = (None, {}) if has_rows else (table, columns)
                columns |= {at: None for at, cell in enumerate(cells) if _UNSCALED.search(cell[0])}
                continue
            has_rows = has_rows or figures or len(cells) == 1
            for at, cell in enumerate(cells):
                if (scale := row or columns.get(at, table)) and (at > label or len(cells) == 1):
                    yield line.start() + cell.start(), line.start() + cell.end(), scale, sure


def _ends_in_figure(line: str) -> bool:
    return bool(re.search(r"\d\)?\s*$", re.sub(r"(?:19|20)\d\d|['’$£€]000", "", line[-40:])))


def _declared(cell: str) -> _Scale | None:
    found = _SCALE.search(cell)
    if not found:
        return None
    words = _NAMED.sub("", found[0])
    signs = (factor for sign, factor in _POWERS.items() if re.search(rf"(?i)\b(?:{sign})s?\b", words))
    currency = _NAMED.search(cell)
    return _Scale(next(signs, 1), UNITS[currency[0].lower()] if currency else "")
