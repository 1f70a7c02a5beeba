"""HTML as the text that a reader sees, with headings, lists and tables in Markdown."""

import re
import warnings
from collections.abc import Iterator

from bs4 import BeautifulSoup, Tag
from bs4.element import NavigableString, PageElement, PreformattedString

from redraft.files.documents.superscripts import raised

_UNSEEN = {"script", "style", "template", "noscript", "svg", "nav", "iframe", "select", "button", "rt"}
_BLOCKS = {
    *("p", "div", "section", "article", "main", "aside", "header", "footer", "blockquote", "address"),
    *("ul", "ol", "dl", "table", "caption", "figure", "figcaption", "hr", "details", "form", "title"),
}
_AROUND = {
    **dict.fromkeys(_BLOCKS, ("\n\n", "\n\n")),
    **{f"h{level}": ("\n\n" + "#" * level + " ", "\n\n") for level in range(1, 7)},
    **dict.fromkeys(("br", "dt", "dd", "summary"), ("\n", "")),
    **dict.fromkeys(("td", "th"), (" ", " |")),
    "li": ("\n- ", ""),
    "tr": ("\n|", ""),
}


def read_html(markup: str) -> str:
    """Returns the text that a reader sees, with its headings, lists, tables and code in Markdown."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        soup = BeautifulSoup(markup, "lxml")
    if soup.title and soup.h1:
        soup.title.decompose()
    parts: list[str] = []
    run: list[str] = []
    for piece, verbatim in _pieces(soup):
        if verbatim:
            parts += [_tidy("".join(run)), piece]
            run.clear()
        else:
            run.append(piece)
    return "\n\n".join(filter(None, [*parts, _tidy("".join(run))])) + "\n"


def _pieces(root: Tag) -> Iterator[tuple[str, bool]]:
    """Yields the text in reading order, and whether each piece is code. Recursion would overflow."""
    stack: list[tuple[PageElement | str, bool]] = [(root, False)]
    while stack:
        node, in_cell = stack.pop()
        if isinstance(node, NavigableString):
            if not isinstance(node, PreformattedString):
                yield re.sub(r"\s+", " ", node.replace("\xad", "")), False
        elif isinstance(node, str):
            yield node, False
        elif isinstance(node, Tag) and not _is_unseen(node):
            if node.name == "pre":
                yield "```\n" + node.get_text().strip("\n") + "\n```", True
            elif node.name == "sup":
                yield raised(node.get_text()), False
            else:
                before, after = _AROUND.get(node.name, ("", ""))
                if in_cell and node.name in ("p", "div", "br"):
                    before = after = " "
                in_cell = node.name in ("td", "th") or (in_cell and node.name != "table")
                stack += [(after, in_cell), *((part, in_cell) for part in reversed(node.contents))]
                yield before, False


def _is_unseen(tag: Tag) -> bool:
    hidden = re.search(r"display:\s*none|visibility:\s*hidden", str(tag.get("style", "")))
    return tag.name in _UNSEEN or tag.has_attr("hidden") or bool(hidden)


def _tidy(text: str) -> str:
    """Folds spaces and blank lines, and joins each bullet or heading mark to its text."""
    text = "\n".join(" ".join(line.split()) for line in text.split("\n"))
    text = re.sub(r"(?m)^(-|#+)\n+(?![-#\n])", r"\1 ", text)
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)^(-|#+)$", "", text)).strip()
