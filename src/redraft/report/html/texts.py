"""Whole texts as safe HTML: highlighted code, and rendered Markdown with doubtful words marked."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from html import escape
from itertools import groupby

from markdown_it.token import Token
from markupsafe import Markup

from redraft.report import inert_markdown, syntax_colours
from redraft.report.blocks import Highlight
from redraft.report.safe import plain


# A receipt shows the same few versions several times over.
@lru_cache(maxsize=8)
def code_lines(text: str, language: str) -> list[Markup]:
    """Returns each line of some code as HTML, in colour."""
    return [_highlighted(line) for line in syntax_colours.lines(text, language)]


def prose(text: str, found: Sequence[Highlight]) -> Markup:
    """Renders Markdown as HTML in which nothing can act, with the highlighted words marked."""
    if inert_markdown.is_json(text):
        return Markup(f"<pre>{_marked(plain(text), _locate(plain(text), found))}</pre>")
    tokens = inert_markdown.parse(text)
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
    parser = inert_markdown.parser()
    return Markup(parser.renderer.render(tokens, parser.options, {}))


def _highlighted(line: syntax_colours.ColouredLine) -> Markup:
    return Markup(
        "".join(
            f'<span class="{kind}">{escape(text)}</span>' if kind else escape(text) for kind, text in line
        )
    )


def _with_marks(tokens: list[Token], found: Sequence[Highlight]) -> Iterator[Token]:
    """Marks the highlights in the tokens of a paragraph, even where they cross emphasis or a line break."""
    shown = [" " if token.type == "hardbreak" else token.content for token in tokens]
    cover = _locate("".join(shown), found)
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


def _marked(text: str, cover: list[Highlight | None]) -> str:
    """Escapes a text, and wraps in <mark> each stretch of characters that one highlight covers."""
    pieces, start = [], 0
    for highlight, run in groupby(cover):
        end = start + len(list(run))
        words = escape(text[start:end])
        if highlight:
            kind = "fact" if highlight.measured else "opinion"
            words = f'<mark class="{kind}" title="{escape(plain(highlight.why))}">{words}</mark>'
        pieces.append(words)
        start = end
    return "".join(pieces)


def _locate(line: str, found: Sequence[Highlight]) -> list[Highlight | None]:
    """Returns the highlight that covers each character of a line. A check's outranks the critic's."""
    cover: list[Highlight | None] = [None] * len(line)
    for highlight in sorted(found, key=lambda highlight: highlight.measured):
        for words in {highlight.words, highlight.words.replace("*", "").replace("`", "")} - {""}:
            start = line.find(words)
            while start >= 0:
                end = start + len(words)
                if not _splits_a_word(line, start) and not _splits_a_word(line, end):
                    cover[start:end] = [highlight] * len(words)
                start = line.find(words, end)
    return cover


def _splits_a_word(line: str, at: int) -> bool:
    pair = line[max(at - 1, 0) : at + 1]
    return len(pair) == 2 and pair.isascii() and pair.isalnum()
