"""The cells of an Excel workbook, as text."""

import datetime
import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from typing import Any

import openpyxl
from openpyxl.utils.escape import unescape

from redraft.core.errors import UsageError
from redraft.files.documents.archive import members
from redraft.files.documents.limits import MAX_CELLS

Cell = str | UsageError
"""An error stands for a cell that has no value to read."""


def read_sheets(data: bytes, name: str) -> dict[str, list[list[Cell]]]:
    """Returns the rows of each sheet that is neither hidden nor empty."""
    if "xl/workbook.xml" not in members(data, name):
        raise UsageError(f"{name} is an archive, but not an .xlsx workbook. Save the sheet as .xlsx or CSV.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        # Programs that cannot calculate ask Excel to, and may store a 0 for each formula meanwhile.
        uncalculated = bool(re.search(rb'fullCalcOnLoad="(1|true)"', archive.read("xl/workbook.xml")))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # About features that would be lost on saving.
        with closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True)) as typed:
            filled = {sheet.title: _filled(sheet, name) for sheet in typed if sheet.sheet_state == "visible"}
        book = openpyxl.load_workbook(io.BytesIO(data), data_only=True, keep_links=False)
    return {title: list(_rows(book[title], cells, uncalculated)) for title, cells in filled.items() if cells}


def _filled(sheet: Any, name: str) -> dict[tuple[int, int], bool]:
    """Maps each (row, column) that holds something to whether it is a formula."""
    sheet.reset_dimensions()
    cells = (cell for row in sheet.rows for cell in row if cell.value is not None)
    filled = {(cell.row, cell.column): cell.data_type == "f" for cell in cells}
    if filled and max(row for row, _ in filled) * max(column for _, column in filled) > MAX_CELLS:
        raise UsageError(f"{name}: the sheet '{sheet.title}' spans over {MAX_CELLS:,} cells. Save it as CSV.")
    return filled


def _rows(sheet: Any, filled: dict[tuple[int, int], bool], uncalculated: bool) -> Iterator[list[Cell]]:
    """Yields the rows of a sheet as text, as far as any cell is filled."""
    height, width = map(max, zip(*filled, strict=True))
    # A cell merged down several rows belongs to each of them.
    tops = {
        (row, merged.min_col): (merged.min_row, merged.min_col)
        for merged in sheet.merged_cells.ranges
        for row in range(merged.min_row, min(merged.max_row, height) + 1)
    }
    for row in range(1, height + 1):
        places = [(row, column) for column in range(1, width + 1)]
        if any(place in filled for place in places):
            places = [tops.get(place, place) for place in places]
        yield [_cell(sheet.cell(*at), filled[at], uncalculated) if at in filled else "" for at in places]


def _cell(cell: Any, is_formula: bool, uncalculated: bool) -> Cell:
    """Returns a cell's value as text, or an error that says why it has none."""
    value = cell.value
    if is_formula and cell.data_type == "n" and (value is None or (value == 0 and uncalculated)):
        return UsageError(
            "has a formula that was never calculated. Open the workbook in a spreadsheet program and save it."
        )
    if cell.data_type == "e":
        return UsageError(f"has the error {value}. Correct it.")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "seconds").removesuffix(" 00:00:00")
    return "" if value is None else unescape(str(value))


def _number(value: float, form: str) -> str:
    """Writes a number without its format, unless that changes what it says: 25%, or the id 007."""
    if form.endswith("%"):
        return f"{value * 100:.15g}%"
    text = str(value) if isinstance(value, int) else f"{value:.15g}"
    return text.zfill(len(form)) if set(form) == {"0"} else text
