"""Reads a model's Markdown so that none of it can act: no HTML, no live links, no images."""

import json
from collections.abc import Iterator

from markdown_it import MarkdownIt
from markdown_it.token import Token

from redraft.report.safe import plain


def parser() -> MarkdownIt:
    # Without `reference` a list of sources stays visible; without `code` an indented verse stays verse;
    # without `escape` a Windows path keeps its backslashes.
    return (
        MarkdownIt("commonmark", {"html": False})
        .enable(["table", "strikethrough"])
        .disable(["reference", "autolink", "code", "escape"])
    )


def parse(text: str) -> list[Token]:
    """Parses Markdown so that line breaks are kept, and a link or image is only its words and address."""
    tokens = parser().parse(plain(text))
    for token in tokens:
        if token.children:
            token.children = list(_inert(token.children))
    return tokens


def _inert(tokens: list[Token]) -> Iterator[Token]:
    """Turns links, images and false emphasis into plain text, and keeps each line break."""
    address, literal = "", _not_emphasis(tokens)
    for index, token in enumerate(tokens):
        if index in literal:
            yield _text(token.markup)
        elif token.type == "link_open":
            address = str(token.attrs["href"])
        elif token.type == "link_close":
            yield _text(f" ({address})")
        elif token.type == "image":
            yield _text(f"[image: {token.content}] ({token.attrs['src']})")
        elif token.type == "softbreak":
            yield Token("hardbreak", "br", 0)
        else:
            yield token


def _not_emphasis(tokens: list[Token]) -> set[int]:
    """Finds the marks that CommonMark wrongly takes for emphasis in `2*3*4` and `__init__.py`."""
    found: set[int] = set()
    opened: list[int] = []
    for index, token in enumerate(tokens):
        if token.type in ("em_open", "strong_open"):
            opened.append(index)
        elif token.type in ("em_close", "strong_close"):
            start = opened.pop()
            before = tokens[start - 1].content[-1:] if start else ""
            after = "".join(later.content[:1] for later in tokens[index + 1 : index + 2])
            if token.markup == "__" or any(
                c.isascii() and (c.isalnum() or c in "/\\") for c in before + after
            ):
                found |= {start, index}
    return found


def _text(content: str) -> Token:
    return Token("text", "", 0, content=content)


def is_json(text: str) -> bool:
    """Says whether the text is data, which Markdown would mangle."""
    try:
        return isinstance(json.loads(text), dict | list)
    except (ValueError, RecursionError):
        return False
