"""Draws the kinds of list in a terminal: items with their fields, bullets, and lines of status."""

from rich.text import Text

from redraft.report.blocks import Bullets, Field, Item, Items, StatusLines
from redraft.report.formatting import SIGN
from redraft.report.terminal.canvas import COLOUR, OPINION, Hang, Parts, and_more, say

_LONGEST_IN_BRIEF = 320
_MOST_LINES_IN_BRIEF = 10


def items(block: Items, brief: bool) -> Parts:
    shown, rest = block.split() if brief else (list(block.items), [])
    for item in shown:
        yield _item(item, brief)
    if rest:
        yield and_more(len(rest))


def bullets(block: Bullets, brief: bool) -> Parts:
    is_cut = brief and block.most is not None
    shown = block.lines[: block.most] if is_cut else block.lines
    for line in shown:
        text = say(line, "dim" if block.muted else "", _LONGEST_IN_BRIEF if is_cut else None)
        yield Hang(Text("· ", "dim"), text)
    if len(shown) < len(block.lines):
        yield and_more(len(block.lines) - len(shown))


def status_lines(block: StatusLines) -> Parts:
    for tone, name, detail in block.lines:
        yield Hang(Text(f"{SIGN[tone]} ", COLOUR[tone]), Text.assemble(say(name), " ", say(detail, "dim")))


def _item(item: Item, brief: bool) -> Hang:
    """Draws an item: its sign, the lines that say what it is, and its fields lined up below."""
    limit = _LONGEST_IN_BRIEF if brief else None
    opening = [_named_line(item, limit)] if item.name else _labelled_lines(item, limit)
    width = max((len(field.label) for field in item.fields), default=0) + 2
    fields = [Hang(Text(field.label.ljust(width), "dim"), _value(field, brief)) for field in item.fields]
    return Hang(Text(f"{item.sign} ", COLOUR[item.tone]), *opening, *fields)


def _named_line(item: Item, limit: int | None) -> Text:
    """Puts an item's name, its place and what is said of it on one line."""
    line = Text.assemble(say(item.name, "bold" if item.stressed else "", 200))
    if item.place:
        line.append_text(say(f" {item.place}", "dim"))
    if item.statement:
        line.append("  ").append_text(say(item.statement, COLOUR[item.tone] if item.stressed else "", limit))
    return line


def _labelled_lines(item: Item, limit: int | None) -> list[Text]:
    """Puts the label and place of an item that has no name on one line, and its detail below."""
    asides = [item.place, "the judge's opinion" if item.is_opinion else ""]
    aside = say(" · ".join(filter(None, asides)), "dim", 200)
    lines = [Text.assemble(say(item.label, COLOUR[item.tone]), "  ", aside)]
    if item.detail:
        lines.append(say(item.detail, OPINION if item.is_opinion else "", limit))
    return lines


def _value(field: Field, brief: bool) -> Text:
    """Draws a field's value. In a `brief` receipt that is one short line, or a few if its lines matter."""
    text = field.text or "(nothing)"
    if not brief:
        return say(text)
    if not field.multiline:
        return say(text, limit=_LONGEST_IN_BRIEF)
    lines = text.split("\n")
    if rest := lines[_MOST_LINES_IN_BRIEF:]:
        lines[_MOST_LINES_IN_BRIEF:] = [f"… and {len(rest):,} more; --verbose shows them"]
    return say("\n".join(lines))
