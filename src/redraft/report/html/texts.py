"""Whole texts as safe HTML: highlighted code, and rendered Markdown with doubtful words marked."""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from markdown_it.token import Token
from markupsafe import Markup

from redraft.report import code, prose
from redraft.report.highlights import Flag, flags, locate
from redraft.report.safe import plain


class Texts:
    """Renders the texts of one receipt, highlighting each version once however often it is shown."""

    flags = staticmethod(flags)

    def __init__(self, language: str | None) -> None:
        self.language = language
        self._lines: dict[str, list[Markup]] = {}

    def lines(self, text: str) -> list[Markup]:
        if text not in self._lines:
            self._lines[text] = [_highlighted(line) for line in code.lines(text, self.language or "text")]
        return self._lines[text]

    def prose(self, text: str, found: list[Flag]) -> Markup:
        if prose.is_json(text):
            return Markup(f"<pre>{_marked(plain(text), locate(plain(text), found))}</pre>")
        tokens = prose.parse(text)
        for token in tokens:
            # Alignment is an inline style and a fence's label a class: neither is the text's to set.
            token.attrs.pop("style", None)
            token.info = ""
            if token.type in ("heading_open", "heading_close"):
                token.tag = "h4"
            if token.nesting == 1:
                token.attrs["dir"] = "auto"
            if token.children and found:
                token.children = list(_with_marks(token.children, found))
        parser = prose.parser()
        return Markup(parser.renderer.render(tokens, parser.options, {}))


def _highlighted(line: code.Line) -> Markup:
    return Markup(
        "".join(
            f'<span class="{kind}">{escape(text)}</span>' if kind else escape(text) for kind, text in line
        )
    )


def _with_marks(tokens: list[Token], found: list[Flag]) -> Iterator[Token]:
    """A claim may run across emphasis and line breaks, so it is looked for in the whole paragraph."""
    shown = [" " if token.type == "hardbreak" else token.content for token in tokens]
    cover = locate("".join(shown), found)
    start = 0
    for token, text in zip(tokens, shown, strict=True):
        covered = cover[start : start + len(text)]
        start += len(text)
        if token.type in ("text", "code_inline") and any(covered):
            marked = _marked(text, covered)
            yield Token(
                "html_inline", "", 0, content=marked if token.type == "text" else f"<code>{marked}</code>"
            )
        else:
            yield token


def _marked(text: str, cover: list[Flag | None]) -> str:
    pieces, start = [], 0
    for flag, run in groupby(cover):
        end = start + len(list(run))
        words = escape(text[start:end])
        if flag:
            kind = "fact" if flag.measured else "opinion"
            words = f'<mark class="{kind}" title="{escape(plain(flag.why))}">{words}</mark>'
        pieces.append(words)
        start = end
    return "".join(pieces)
