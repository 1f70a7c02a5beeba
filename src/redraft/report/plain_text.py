"""Writes an item of a receipt as short lines of plain text, for a hook's message or an annotation."""

from redraft.report.blocks import Item
from redraft.report.safe import one_line

_LONGEST_NAME, _LONGEST_LINE = 200, 400


def heading_of(item: Item) -> str:
    """Gives an item's name, its place and what is said of it, on one line."""
    name = f"{item.name} ({item.place})" if item.place else item.name
    return f"{one_line(name, _LONGEST_NAME)} {statement_of(item)}"


def statement_of(item: Item) -> str:
    return one_line(item.statement, _LONGEST_LINE)


def fields_of(item: Item) -> list[str]:
    return [one_line(f"{field.label}: {field.text}", _LONGEST_LINE) for field in item.fields]
