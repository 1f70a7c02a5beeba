"""Whole texts: highlighted code with line numbers, and rendered Markdown."""

from rich.console import Group, RenderableType
from rich.markdown import Markdown
from rich.syntax import Syntax
from rich.text import Text

from redraft.views import prose
from redraft.views.safe import plain
from redraft.views.terminal.canvas import Hang

# The terminal's own palette, so that code reads on a light background as well as on a dark one.
_THEME = "ansi_dark"


def rendered(text: str, language: str | None) -> RenderableType:
    if not text.strip():
        return Text("(empty)", "dim")
    if language:
        return _code(plain(text).rstrip("\n"), language)
    if prose.is_json(text):
        return _highlighted(plain(text).strip(), "json")
    markdown = Markdown("", code_theme=_THEME)
    markdown.parsed = prose.parse(text)
    return markdown


def _highlighted(code: str, language: str) -> Text:
    text = Syntax("", language, theme=_THEME, background_color="default").highlight(code)
    text.remove_suffix("\n")
    return Text.assemble(text)


def _code(code: str, language: str) -> Group:
    lines = _highlighted(code, language).split("\n", allow_blank=True)
    width = len(str(len(lines)))
    return Group(*(Hang(Text(f"{n:>{width}} │ ", "dim"), line) for n, line in enumerate(lines, 1)))
