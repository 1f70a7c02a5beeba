"""Draws a table in a terminal, without cutting any figure."""

from collections.abc import Sequence

import rich.table
from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, RenderResult

from redraft.report.blocks import Table
from redraft.report.terminal.canvas import say

_GAP = 2


class FittedTable:
    """A table of figures that is too wide for the terminal is turned, so that each row becomes a column."""

    def __init__(self, table: Table) -> None:
        self._is_numeric = table.numeric
        self._rows: list[Sequence[str]] = [table.columns]
        self._rows += [(f"{row.name} {row.aside}".strip(), *row.cells) for row in table.rows]

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Draws the table at the width that the terminal has, turned if its figures would not fit."""
        rows = self._rows
        widths: Sequence[int | None] = [None] * len(rows[0])
        if self._is_numeric:
            if fitting := _column_widths(rows, options.max_width):
                widths = fitting
            else:
                rows = list(zip(*rows, strict=True))
                widths = [None] * len(rows[0])
        table = rich.table.Table(box=None, pad_edge=False, padding=(0, _GAP // 2), header_style="dim")
        for place, (title, width) in enumerate(zip(rows[0], widths, strict=True)):
            is_figure = self._is_numeric and place > 0
            table.add_column(
                say(title), justify="right" if is_figure else "left", overflow="fold", width=width
            )
        for name, *cells in rows[1:]:
            table.add_row(say(name, "bold" if self._is_numeric else "dim"), *map(say, cells))
        yield table


def _column_widths(rows: Sequence[Sequence[str]], room: int) -> list[int] | None:
    """Shares out the room so that only titles wrap, or returns None if the cells cannot all fit."""
    least = [max(map(cell_len, (*title.split(), *cells))) for title, *cells in zip(*rows, strict=True)]
    spare = room - sum(least) - _GAP * (len(least) - 1)
    if spare < 0:
        return None
    share = spare // len(least)
    return [max(width, min(len(title), width + share)) for title, width in zip(rows[0], least, strict=True)]
