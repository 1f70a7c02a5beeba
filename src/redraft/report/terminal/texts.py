"""Draws a whole text in a terminal: code in colour with line numbers, and prose as rendered Markdown."""

from rich.console import RenderableType
from rich.markdown import Markdown
from rich.text import Text

from redraft.report import inert_markdown, syntax_colours
from redraft.report.blocks import FullText
from redraft.report.terminal.canvas import Hang, Listing, Parts, say

# The terminal's own palette, so that code reads on a light background as well as on a dark one.
_STYLES = {"comment": "dim", "string": "green", "number": "cyan", "keyword": "magenta", "callable": "blue"}
# Past this, laying out Markdown takes seconds, and nobody reads it on a screen.
_MOST_MARKDOWN_LINES = 2000


def full_text(block: FullText) -> Parts:
    """Draws a text, and lists below it the words that are objected to."""
    yield _rendered(block.text, block.language)
    for words, why, _ in block.highlights:
        yield Hang(Text("! ", "yellow"), say(f"“{words}”: {why}", "dim"))


def _rendered(text: str, language: str | None) -> RenderableType:
    """Draws code in colour with line numbers, and prose as Markdown unless it is JSON or very long."""
    if not text.strip():
        return Text("(empty)", "dim")
    if language:
        lines = syntax_colours.lines(text, language)
        width = len(str(len(lines)))
        return Listing(
            (f"{number:>{width}} │ ", "dim", [(words, _STYLES.get(kind, "none")) for kind, words in line])
            for number, line in enumerate(lines, 1)
        )
    if inert_markdown.is_json(text) or text.count("\n") > _MOST_MARKDOWN_LINES:
        return say(text)
    markdown = Markdown("", code_theme="ansi_dark")
    markdown.parsed = inert_markdown.parse(text)
    return markdown
