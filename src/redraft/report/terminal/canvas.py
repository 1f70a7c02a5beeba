"""The few shapes that the terminal view is built from, and the one way out to the screen."""

from collections.abc import Iterable
from itertools import accumulate

from rich.cells import cell_len, chop_cells
from rich.console import Console, ConsoleOptions, Group, RenderableType, RenderResult
from rich.rule import Rule
from rich.segment import Segment, Segments
from rich.text import Text

from redraft.report.formatting import Tone
from redraft.report.safe import one_line, plain

Parts = Iterable[RenderableType]

COLOUR: dict[Tone, str] = {"good": "green", "bad": "red", "warn": "yellow", "plain": "none"}
OPINION = "italic"
BLANK = Text()

_WIDEST = 110
_ASCII = str.maketrans("✓✗→·…─│•“”’µ▌", '+x>-.-|*""\'u|')


class Hang:
    """This draws a label with a body that wraps beside it. With `repeat`, each line has the label."""

    def __init__(self, label: Text | str, *body: RenderableType, repeat: bool = False) -> None:
        self._label = Text(label) if isinstance(label, str) else label
        self._body = Group(*body)
        self._repeat = repeat

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        indent = cell_len(self._label.plain)
        label = [
            Segment(s.text, console.get_style(self._label.style) + s.style)
            for s in self._label.render(console)
        ]
        inner = options.update(width=max(options.max_width - indent, 8), height=None)
        for number, line in enumerate(console.render_lines(self._body, inner, pad=False)):
            yield from label if self._repeat or not number else [Segment(" " * indent)]
            yield from line
            yield Segment.line()


class Listing:
    """This draws lines of code, each given as (gutter, its style, styled pieces). A long line folds."""

    def __init__(self, lines: Iterable[tuple[str, str, list[tuple[str, str]]]]) -> None:
        self._lines = list(lines)

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        for gutter, gutter_style, pieces in self._lines:
            room = max(options.max_width - len(gutter), 8)
            line = [Segment(text.replace("\t", "    "), console.get_style(style)) for text, style in pieces]
            folds = [line]
            if Segment.get_line_length(line) > room:
                cuts = accumulate(map(cell_len, chop_cells("".join(piece.text for piece in line), room)))
                folds = list(Segment.divide(line, cuts))
            for number, fold in enumerate(folds):
                label = f"{gutter[-2:]:>{len(gutter)}}" if number else gutter
                yield from (Segment(label, console.get_style(gutter_style)), *fold, Segment.line())


def say(text: str, style: str = "", limit: int | None = None) -> Text:
    """Draws text as it is, never as markup. With a limit, it takes one line and is no longer than that."""
    return Text(plain(text).strip("\n") if limit is None else one_line(text, limit), style)


def indented(*body: RenderableType) -> Hang:
    return Hang("  ", *body)


def heading(title: str, aside: str = "") -> Text:
    return Text.assemble((one_line(title), "bold"), (f"  {one_line(aside)}" if aside else "", "dim"))


def rule(title: str) -> Rule:
    return Rule(Text.assemble(("── ", "dim"), say(title, limit=200)), align="left", style="dim")


def and_more(number: int) -> Text:
    """Says how many lines of a list were left out, and how to see them."""
    return Text(f"… and {number:,} more; --verbose lists them", "dim")


def is_styled(console: Console) -> bool:
    return console.is_terminal and not console.no_color and not console.is_dumb_terminal


def encodable(console: Console, text: str) -> str:
    """Replaces the characters that the console's encoding lacks, with ASCII look-alikes where it can."""
    if not console.encoding.startswith("utf"):
        return text.translate(_ASCII).encode(console.encoding, "replace").decode(console.encoding)
    return text


def emit(console: Console, parts: Parts, *, widest: int = _WIDEST) -> None:
    """Prints without control characters or trailing spaces, and under NO_COLOR without any style."""
    options = console.options.update(width=min(console.width, widest))
    segments = []
    for line in console.render_lines(Group(*parts), options, pad=False):
        while line and not line[-1].text.strip():
            line.pop()
        for number, (text, style, _) in enumerate(line, 1):
            shown = encodable(console, plain(text.rstrip() if number == len(line) else text))
            segments.append(Segment(shown, None if console.no_color else style))
        segments.append(Segment.line())
    console.print(Segments(segments), end="", crop=False)
