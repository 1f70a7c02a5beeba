"""Probes in a terminal: each with what it printed before and after, and a test to paste."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from redraft.report.probes import TITLE, Shown
from redraft.report.terminal.canvas import BLANK, COLOUR, Hang, heading, say

_MOST_LINES = 10


def probes(shown: Sequence[Shown], *, full: bool) -> Iterator[RenderableType]:
    if shown:
        yield from (BLANK, heading(TITLE))
    for each in shown:
        first = say(each.name, "bold" if each.blocks else "", 200).append("  ")
        first.append_text(say(each.detail, "", None if full else 300))
        below = (
            Hang(Text(f"{label.lower():<8}", "dim"), say(_some(text, full=full) or "(nothing)"))
            for label, text in each.blocks
        )
        yield Hang(Text(f"  {each.sign} ", COLOUR[each.tone]), first, *below)
    for each in (each for each in shown if each.test):
        # It is not indented, so that it can be pasted.
        yield from (BLANK, say(f"# {each.about_the_test}", "dim"), say(each.test))


def _some(text: str, *, full: bool) -> str:
    lines = text.split("\n")
    if full or len(lines) <= _MOST_LINES:
        return text
    return "\n".join([*lines[:_MOST_LINES], f"… and {len(lines) - _MOST_LINES:,} more; --verbose shows them"])
