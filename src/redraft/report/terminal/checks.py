"""Draws a table of checks in a terminal, under one heading for each tier."""

from collections.abc import Iterable

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from redraft.core.evidence import Finding
from redraft.report.blocks import CheckList
from redraft.report.check_table import CheckRow
from redraft.report.formatting import SIGN, STATUS_TONE
from redraft.report.safe import one_line
from redraft.report.terminal.canvas import COLOUR, Hang, Parts, and_more, heading, indented, say

_WIDEST_NAME = 14
_MOST_ROWS_IN_BRIEF = 12
_LONGEST_IN_BRIEF = 240


def checks(block: CheckList, brief: bool) -> Parts:
    """Draws the required checks and then the measured ones. Many that pass throughout may be only counted."""
    table = block.table
    counts_passes = bool(table.folded) and (brief or block.is_repeated)
    rows = table.rows if counts_passes else table.every
    required = [row for row in rows if row.tier == "required"]
    measured = [row for row in rows if row.tier != "required"]
    sides = f"{block.before} → {block.after}".lower() if table.paired else ""
    width = _name_width(rows)
    if required or counts_passes:
        yield heading("Required", " · ".join(filter(None, (sides, table.passing("check")))))
        yield from _rows(required, width, brief)
    if counts_passes:
        yield indented(Text.assemble(("✓ ", "green"), (table.folded_note, "dim")))
    if measured:
        yield heading("Measured", sides)
        yield from _rows(measured, width, brief)


def _name_width(rows: Iterable[CheckRow]) -> int:
    """Returns the width of the column of names. A longer name gets a line of its own."""
    widths = (cell_len(one_line(row.name)) for row in rows)
    return max((width for width in widths if width <= _WIDEST_NAME), default=0)


def _rows(rows: list[CheckRow], width: int, brief: bool) -> Parts:
    shown = rows[:_MOST_ROWS_IN_BRIEF] if brief else rows
    for row in shown:
        yield indented(_row(row, width, brief))
    if len(shown) < len(rows):
        yield indented(and_more(len(rows) - len(shown)))


def _row(row: CheckRow, width: int, brief: bool) -> Hang:
    """Draws one check: its signs, its name, what it finds, what it found before and what asked for it."""
    limit = _LONGEST_IN_BRIEF if brief else None
    signs = Text.assemble(_sign(row.after), "  ")
    if row.paired:
        signs = Text.assemble(_sign(row.before), (" → ", "dim"), signs)
    lines = [say(_detail(row.after, brief), COLOUR[row.tone], limit)]
    if row.before and row.before.detail not in ("", row.after.detail if row.after else ""):
        lines.append(say(f"was: {_detail(row.before, brief)}", "dim", limit))
    if row.latest.origin and not (brief and row.sound):
        lines.append(say(f"from “{row.latest.origin}”", "dim", limit))
    name = one_line(row.name)
    if cell_len(name) > width:
        return Hang(signs, Text(name), *(indented(line) for line in lines if line.plain))
    return Hang(Text.assemble(signs, set_cell_size(name, width + 2)), *lines)


def _sign(finding: Finding | None) -> tuple[str, str]:
    """Returns the sign for a finding's status, and its style."""
    if finding is None:
        return "·", "dim"
    tone = STATUS_TONE[finding.status]
    return SIGN[tone], COLOUR[tone]


def _detail(finding: Finding | None, brief: bool) -> str:
    if finding is None:
        return "not checked"
    return finding.detail.replace(":\n", ": ").replace("\n", " · ") if brief else finding.detail
