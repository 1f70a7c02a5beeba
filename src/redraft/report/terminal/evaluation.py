"""An evaluation as a table, with a sentence for each comparison."""

from rich.cells import cell_len
from rich.console import Console, RenderableType
from rich.table import Table
from rich.text import Text

from redraft.report.evaluation import Sheet
from redraft.report.formatting import SIGN
from redraft.report.terminal.canvas import BLANK, COLOUR, Hang, emit, heading, say

_GAP = 2


def print_sheet(console: Console, sheet: Sheet) -> None:
    findings = [Hang(Text(f"{SIGN[tone]} ", COLOUR[tone]), say(text)) for tone, text in sheet.findings]
    notes = [say(note, "dim") for note in sheet.notes]
    table = _table(sheet, console.width)
    emit(console, [heading(sheet.title), BLANK, table, BLANK, *findings, *[BLANK] * bool(notes), *notes])


def _table(sheet: Sheet, width: int) -> RenderableType:
    """Where a row an arm would not fit, each arm gets a column, so that no figure is cut."""
    rows = [sheet.columns, *sheet.rows]
    widths = [
        max(*map(len, title.split()), *(cell_len(cell) for cell in cells))
        for title, *cells in zip(*rows, strict=True)
    ]
    spare = min(width, 110) - sum(widths) - _GAP * (len(widths) - 1)
    if spare < 0:
        rows = list(zip(*rows, strict=True))
    table = Table(box=None, pad_edge=False, padding=(0, _GAP // 2), header_style="dim")
    for place, title in enumerate(rows[0]):
        room = (
            None if spare < 0 else max(widths[place], min(len(title), widths[place] + spare // len(widths)))
        )
        table.add_column(say(title), justify="right" if place else "left", overflow="fold", width=room)
    for name, *cells in rows[1:]:
        table.add_row(say(name, "bold"), *map(say, cells))
    return table
