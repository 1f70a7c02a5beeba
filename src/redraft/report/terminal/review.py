"""A review in a terminal: a line for each definition, and more only where something is wrong."""

from collections.abc import Iterator

from rich.console import Console, RenderableType
from rich.text import Text

from redraft.core.review import Review
from redraft.report import review as told
from redraft.report.review import Row
from redraft.report.terminal.canvas import BLANK, COLOUR, Hang, emit, heading, say
from redraft.report.terminal.parts import headline

_MOST_GRAVE, _MOST_CALM, _MOST_TESTS, _LONGEST = 10, 5, 3, 300


def print_review(console: Console, review: Review, *, verbose: bool = False) -> None:
    parts: list[RenderableType] = [*headline(told.headline(review))]
    for title, rows in told.groups(review):
        grave, calm = (
            [row for row in rows if (row.tone in ("bad", "warn")) == kind] for kind in (True, False)
        )
        shown = rows if verbose else [*grave[:_MOST_GRAVE], *calm[:_MOST_CALM]]
        parts += [BLANK, heading(title), *(_row(row, None if verbose else _LONGEST) for row in shown)]
        if more := len(rows) - len(shown):
            parts.append(Text(f"  … and {more:,} more; --verbose lists them", "dim"))
    emit(console, parts)
    for row in [row for row in told.rows(review) if row.test][: None if verbose else _MOST_TESTS]:
        # Neither indented nor folded, so that it can be pasted.
        emit(console, [BLANK, say(f"# A test of {row.name}. It fails on this change.", "dim", 200)])
        console.print(say(row.test), soft_wrap=True)
    emit(console, _closing(review))


def _row(row: Row, limit: int | None) -> Hang:
    colour = COLOUR[row.tone]
    first = say(row.name, "bold" if row.counts else "", 200)
    first.append_text(say(f" {row.place}", "dim") if row.path else BLANK)
    if row.said:
        first.append("  ").append_text(say(row.said, colour if row.counts else "", limit))
    below = (Hang(Text(f"{name:<7}", "dim"), say(text or "(nothing)", "", limit)) for name, text in row.below)
    return Hang(Text(f"  {row.sign} ", colour), first, *below)


def _closing(review: Review) -> Iterator[RenderableType]:
    yield BLANK
    yield from (Hang(Text("· ", "dim"), say(remark)) for remark in review.remarks)
    yield say(told.footing(review), "dim")
