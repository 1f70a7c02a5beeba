"""Scales the figures of a table whose heading gives their scale, as "£'000", "(in millions)"
and "($m)" do.
"""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redraft.prose.facts.numbers import CURRENCY, Amount, Number, is_year
from redraft.prose.facts.units import UNITS

_WORD = r"(?:thousand|million|billion)s?"
_SCALE = re.compile(
    rf"(?i)(?:{CURRENCY})(?: in)? ?(?:['’]?000(?:['’]?s)?|{_WORD}|mn|mm|bn|[kmb])(?![\w,.]?\w)"
    rf"|(?<![\d,.])(?<!\d )(?:['’]000s?|000['’]?s)\b|\((?:{_WORD}|000)(?: of [\w. ]{{1,20}})?\)"
    rf"|\bin (?:thousands|millions|billions)"
    rf"(?: of (?:[\w.]+ )?(?:dollars|pounds|euros|yen|{CURRENCY})|(?! of))"
)
_NAMED = re.compile(rf"(?i){CURRENCY}|dollar|pound|euro|yen")
_POWERS = {"000|thousand|k": 10**3, "billion|bn?": 10**9, "million|m[mn]?": 10**6}
_ROW = re.compile(r"[|\t]|[\d)%—–-]\s*$")
_UNSCALED = re.compile(r"(?i)%|\b(?:per|eps|margin|ratio|rate|number of|employees|headcount|notes?)\b")


class _Scale(NamedTuple):
    factor: int
    unit: str


class _ScaledCell(NamedTuple):
    start: int
    end: int
    scale: _Scale
    is_sure: bool
    """This is false in a CSV file, whose columns are not told apart."""


def scaled(numbers: Iterable[Number], text: str, *, as_written: str) -> Iterator[Number]:
    """Yields the numbers of a text, with those in tables multiplied by the scale that a heading gives.

    Such a figure keeps its face value too, with `as_written` for its unit.
    """
    if not _SCALE.search(text):
        yield from numbers
        return
    tables = _TableReader()
    cells = [cell for line in re.finditer(r".+", text) for cell in tables.read_line(line[0], line.start())]
    headings = {at for found in _SCALE.finditer(text) for at in range(*found.span())}
    for number in numbers:
        if number.start in headings:
            continue
        following = bisect_right(cells, number.start, key=lambda cell: cell.start)
        is_in_a_cell = following > 0 and number.start < cells[following - 1].end
        if is_in_a_cell and _is_bare(text[number.start : number.end]):
            yield _at_scale(number, cells[following - 1], as_written)
        else:
            yield number


def _is_bare(written: str) -> bool:
    """Tells whether a figure has no scale or unit of its own but a currency, and is no year."""
    return not re.search(r"[^\d\s,.'$£€¥₹]", written) and not is_year(written)


def _at_scale(number: Number, cell: _ScaledCell, as_written: str) -> Number:
    """Returns the number with its amounts at the cell's scale, followed by their face values."""
    own = [amount for amount in number.amounts if amount.unit in UNITS or not amount.unit] or number.amounts
    full = [Amount(value * cell.scale.factor, unit or cell.scale.unit) for value, unit in own]
    faces = [Amount(value, as_written if cell.is_sure else unit) for value, unit in own]
    return number._replace(amounts=(*full, *faces))


class _Row:
    """This is a line of text, cut into cells at each bar or tab."""

    def __init__(self, line: str) -> None:
        self.line = line
        self.cells = line.replace("\t", "|").split("|")
        self.label = next((at for at, cell in enumerate(self.cells) if cell.strip()), 0)
        """This is the index of the first cell that is not empty."""
        self.values = self.cells[self.label + 1 :]
        self.has_figures = any(map(_has_figure, self.values))
        self.declared = {at: scale for at, cell in enumerate(self.cells) if (scale := _declared(cell))}

    @property
    def own_scale(self) -> _Scale | None:
        """Returns the scale that the row's label gives to the figures in this row alone."""
        is_data = self.has_figures or (len(self.cells) == 1 and _ends_in_figure(self.line))
        return self.declared.get(self.label) if is_data else None

    @property
    def unscaled_columns(self) -> list[int]:
        """Returns the columns whose heading here names what takes no scale, such as a percentage."""
        return [at for at, cell in enumerate(self.cells) if _UNSCALED.search(cell)]


class _TableReader:
    """Follows a text line by line, and keeps track of the scales that headings have put in force."""

    def __init__(self) -> None:
        self._table_scale: _Scale | None = None
        self._column_scales: dict[int, _Scale | None] = {}
        self._has_rows = False
        self._is_sure = True

    def read_line(self, line: str, offset: int) -> list[_ScaledCell]:
        """Takes in the next line, which starts at the offset, and returns its cells that have a scale."""
        row = _Row(line)
        if row.declared and not row.own_scale and not row.has_figures:
            self._start_table(row)
        elif line.startswith("#"):
            self._end_table()
        elif not _ROW.search(line):
            # A short line is a label within the table, as "Current assets" is.
            if self._has_rows and (len(line) > 60 or line.endswith(".")):
                self._end_table()
        elif row.own_scale or not _UNSCALED.search(row.cells[row.label]):
            if row.has_figures or not re.search(r"[^\W\d]", "".join(row.values)):
                return self._read_data(row, offset)
            self._read_headings(row)
        return []

    def _start_table(self, row: _Row) -> None:
        """Puts in force the scales that a line of headings declares."""
        inherited = None if self._has_rows else self._table_scale
        self._table_scale = row.declared.get(row.label) or inherited
        self._column_scales = {at: None for at in row.unscaled_columns if at != row.label}
        self._column_scales |= row.declared
        self._has_rows = False
        self._is_sure = len(row.cells) > 1 or not re.search(r"[^\W\d],\w|\),\w", row.line)

    def _end_table(self) -> None:
        self._table_scale = None
        self._column_scales = {}

    def _read_headings(self, row: _Row) -> None:
        """Takes in headings that declare no scale. After rows of figures, they start another table."""
        if self._has_rows:
            self._end_table()
        self._column_scales |= dict.fromkeys(row.unscaled_columns)

    def _read_data(self, row: _Row, offset: int) -> list[_ScaledCell]:
        """Returns the cells of a row of figures that its label, their column or the table gives a scale."""
        is_one_cell = len(row.cells) == 1
        self._has_rows = self._has_rows or row.has_figures or is_one_cell
        own_scale = row.own_scale
        found = []
        for at, cell in enumerate(row.cells):
            scale = own_scale or self._column_scales.get(at, self._table_scale)
            if scale and (at > row.label or is_one_cell):
                found.append(_ScaledCell(offset, offset + len(cell), scale, self._is_sure))
            offset += len(cell) + 1
        return found


def _has_figure(cell: str) -> bool:
    """Tells whether a cell has digits besides those of a year, a quarter or a heading's "000"."""
    return any(map(str.isdecimal, re.sub(r"(?:19|20)\d\d|000|Q\d", "", cell)))


def _ends_in_figure(line: str) -> bool:
    """Tells whether a line ends in a figure that is no year and no sign of a scale."""
    return bool(re.search(r"\d\)?\s*$", re.sub(r"(?:19|20)\d\d|['’$£€]000", "", line[-40:])))


def _declared(cell: str) -> _Scale | None:
    """Returns the scale and currency that a cell declares, as "£'000" does, or None."""
    found = _SCALE.search(cell)
    if not found:
        return None
    words = _NAMED.sub("", found[0])
    signs = (factor for sign, factor in _POWERS.items() if re.search(rf"(?i)\b(?:{sign})s?\b", words))
    currency = _NAMED.search(cell)
    return _Scale(next(signs, 1), UNITS[currency[0].lower()] if currency else "")
