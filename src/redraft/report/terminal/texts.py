"""Whole texts: highlighted code with line numbers, and rendered Markdown."""

from rich.console import RenderableType
from rich.markdown import Markdown
from rich.text import Text

from redraft.report import code, prose
from redraft.report.terminal.canvas import Listing, say

# The terminal's own palette, so that code reads on a light background as well as on a dark one.
_STYLES = {"comment": "dim", "string": "green", "number": "cyan", "keyword": "magenta", "callable": "blue"}
# Past this, laying out Markdown takes seconds, and nobody reads it on a screen.
_MOST_MARKDOWN_LINES = 2000


def rendered(text: str, language: str | None) -> RenderableType:
    if not text.strip():
        return Text("(empty)", "dim")
    if language:
        lines = code.lines(text, language)
        width = len(str(len(lines)))
        return Listing(
            (f"{number:>{width}} │ ", "dim", [(words, _STYLES.get(kind, "none")) for kind, words in line])
            for number, line in enumerate(lines, 1)
        )
    if prose.is_json(text) or text.count("\n") > _MOST_MARKDOWN_LINES:
        return say(text)
    markdown = Markdown("", code_theme="ansi_dark")
    markdown.parsed = prose.parse(text)
    return markdown
