"""The pieces of Markdown's syntax, written so that text from users and models stays text."""

import html
import re
from collections.abc import Iterable, Sequence

from redraft.report.safe import one_line, plain

# "@" and "#" would notify people and link issues on GitHub; "$" starts mathematics there.
_ESCAPES = str.maketrans(
    {mark: f"\\{mark}" for mark in "\\`*_[]|~#$"} | {"<": "&lt;", ">": "&gt;", "&": "&amp;", "@": "@<!-- -->"}
)
_OPENS_A_BLOCK = re.compile(r"^(?=[-+=])|^\d+(?=[.)](?: |$))")


def inline(text: str, limit: int | None = None) -> str:
    """Escapes a text and puts it on one line, of no more than `limit` characters."""
    return escaped(one_line(text, limit))


def escaped(text: str) -> str:
    return _OPENS_A_BLOCK.sub(r"\g<0>\\", text.translate(_ESCAPES))


def in_html(text: str) -> str:
    """Escapes a text for a line of raw HTML, where Markdown's backslashes would show."""
    line = html.escape(one_line(text), quote=False)
    return line.replace("@", "@<!-- -->").replace("#", "#<!-- -->")


def fenced(code: str, label: str) -> str:
    """Puts code in a fence that is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{label}\n{code}\n{fence}"


def quoted(text: str) -> str:
    """Makes a block quotation of a text, keeping its lines and paragraphs."""
    lines = "\n".join(map(inline, plain(text).strip("\n").split("\n")))
    return "\n>\n".join("> " + paragraph.replace("\n", "  \n> ") for paragraph in re.split(r"\n{2,}", lines))


def bullets(entries: Iterable[str]) -> str:
    """Makes a list of entries that are already Markdown, each of which may take several lines."""
    return "\n".join("- " + entry.replace("\n", "\n  ") for entry in entries)


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Makes a table of cells that are already Markdown, or nothing if there are no rows."""
    lines = (header, ["---"] * len(header), *rows) if rows else ()
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
