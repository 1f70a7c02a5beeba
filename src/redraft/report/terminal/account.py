"""A change's harms and doubts, each with the input or the sentences that show it."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from redraft.report.account import HELD_BACK, UNCHECKED, UNDONE, Account, Item
from redraft.report.terminal.canvas import BLANK, COLOUR, OPINION, Hang, heading, indented, say

Parts = Iterator[RenderableType]

_MOST_ITEMS, _MOST_LINES = 5, 3
_LONGEST = 320


def account(told: Account, *, full: bool) -> Parts:
    for title, items in told.groups:
        yield from (BLANK, heading(title))
        yield from (indented(item(one, full=full)) for one in items[: None if full else _MOST_ITEMS])
        yield from _more(items, _MOST_ITEMS, full)
    if told.held_back:
        yield from (BLANK, heading(HELD_BACK))
        yield from _lines(told.why_held_back, full)
        yield indented(Text("If that is no harm, take it with:"))
        yield indented(indented(Text(told.held_back.command, "bold")))
    if told.undone:
        yield from (BLANK, heading(UNDONE))
        yield from _lines([f"“{words}”" for words in told.undone], True)
    if told.named:
        yield from (BLANK, heading("Also changed", "not held against it"))
        yield from _lines([one.line for one in told.named], full)
    if told.unchecked:
        yield from (BLANK, heading(UNCHECKED))
        yield from _lines([f"“{words}”" for words in told.unchecked], True)
    if told.cleared:
        yield from (BLANK, say(told.cleared))
    if told.meaning:
        yield from (BLANK, Text(told.meaning))


def item(one: Item, *, full: bool = True) -> Hang:
    limit, colour = None if full else _LONGEST, COLOUR[one.tone]
    aside = " · ".join(filter(None, (one.place, "the judge's opinion" * one.opinion)))
    lines: list[RenderableType] = [Text.assemble((one.label, colour), "  ", say(aside, "dim", 200))]
    if one.detail:
        lines.append(say(one.detail, OPINION if one.opinion else "", limit))
    rows = [("input", one.input)] if one.input else []
    rows += zip(map(str.lower, one.side_names), one.sides or (), strict=False)
    width = max((len(name) for name, _ in rows), default=0) + 2
    lines += (
        Hang(Text(f"{name:<{width}}", "dim"), say(text or "(nothing)", "", limit)) for name, text in rows
    )
    return Hang(Text(f"{one.sign} ", colour), *lines)


def _lines(lines: Sequence[str], full: bool) -> Parts:
    for line in lines[: None if full else _MOST_LINES]:
        yield Hang(Text("  · ", "dim"), say(line, "", None if full else _LONGEST))
    yield from _more(lines, _MOST_LINES, full)


def _more(items: Sequence[object], most: int, full: bool) -> Parts:
    if len(items) > most and not full:
        yield indented(Text(f"… and {len(items) - most:,} more; --verbose lists them", "dim"))
