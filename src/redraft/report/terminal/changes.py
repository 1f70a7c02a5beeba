"""Draws a diff in a terminal, in one column."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rich.console import Console, ConsoleOptions, RenderableType, RenderResult
from rich.segment import Segment
from rich.text import Text

from redraft.report import diff
from redraft.report.blocks import DiffExcerpt, TextDiff
from redraft.report.terminal.canvas import Listing, is_styled

_STYLE = {"same": "dim", "removed": "red", "added": "green"}
_MARKED = {"removed": "red strike", "added": "green underline"}
_BRACKETED = {"removed": "[-{}-]", "added": "{{+{}+}}"}
_CONTEXT_CHARACTERS = 40
# With less in common than this, the first lines of a diff are struck-out text and show nothing.
_REWRITTEN = 0.3


def diff_view(block: TextDiff | DiffExcerpt, brief: bool) -> "DiffView":
    if isinstance(block, DiffExcerpt):
        return DiffView(block.rows, block.language)
    rows = diff.compare(block.before, block.after, block.language)
    return DiffView(rows, block.language, block.most_lines if brief else None)


class DiffView:
    """This draws the changed rows of a diff with a little context, in no more than `most` lines."""

    def __init__(self, rows: Sequence[diff.DiffRow], language: str | None, most: int | None = None) -> None:
        self._rows = rows
        self._language = language
        self._most = most

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        """Draws the diff, or only says so if nothing changed or a long text was mostly rewritten."""
        if not any(row.changed for row in self._rows):
            yield Text(diff.no_change(self._language), "dim")
            return
        parts = self._parts(is_styled(console))
        rendered = (line for part in parts for line in console.render_lines(part, options, pad=False))
        lines = list(islice(rendered, self._most))
        clipped = next(rendered, None) is not None
        # Code is shown line by line, which stays legible however much of it changed.
        if clipped and not self._language and (kept := diff.share_kept(self._rows)) < _REWRITTEN:
            yield Text(f"Mostly rewritten: {kept:.0%} is shared. --verbose shows the changes.", "dim")
            return
        for line in lines:
            yield from (*line, Segment.line())
        if clipped:
            yield Text("… --verbose shows all the changes", "dim")

    def _parts(self, styled: bool) -> Iterator[RenderableType]:
        """Draws each stretch that is near a change, with an ellipsis for what lies between."""
        stretches = diff.fold(self._rows, 2 if self._language else 0)
        for number, (folded, rows) in enumerate(stretches):
            if not folded:
                yield from (
                    [self._lines(rows)] if self._language else (_paragraph(row, styled) for row in rows)
                )
            elif 0 < number < len(stretches) - 1:
                yield Text("…", "dim")

    def _lines(self, rows: Sequence[diff.DiffRow]) -> Listing:
        width = len(str(max(number for number, _ in diff.unified(self._rows))))
        return Listing(
            (f"{number:>{width}} {diff.GUTTER[kind]} ", _STYLE[kind], [(text, _STYLE[kind])])
            for number, (kind, text) in diff.unified(rows)
        )


def _paragraph(row: diff.DiffRow, styled: bool) -> Text:
    """Draws a changed paragraph, with its edits in colour if the terminal is styled, or else in brackets."""
    text, previous = Text(), "same"
    for kind, words in diff.abridged(row, _CONTEXT_CHARACTERS):
        if kind == "same":
            text.append(words, "dim")
        else:
            lead, core, tail = diff.edges(words)
            if styled:
                if previous == "removed" and not lead:
                    lead = " "
                text.append(lead).append(core, _MARKED[kind])
            else:
                text.append(lead + _BRACKETED[kind].format(core))
            text.append(tail)
        previous = kind
    text.rstrip()
    return text
