"""Finds the parts of a text that are not prose, and that an edit leaves alone unless it is asked."""

import re
from collections.abc import Iterator
from textwrap import dedent
from typing import Literal, NamedTuple

from redraft.text.document.formats import Format, layout_of
from redraft.text.document.inline import Inline
from redraft.text.document.parse import TextBlock, parse

PartKind = Literal[
    "front matter",
    "code block",
    "table",
    "directive",
    "code",
    "link",
    "placeholder",
    "tag",
    "command",
    "maths",
    "escape",
    "comment",
]

_EMPHASIS = re.compile(r"(?i)</?(?:b|i|u|em|strong|p|br ?/?)>|<\w+ [\w ]+>")
_WORDED_ATTRIBUTE = re.compile(r"\b(alt|title|label|caption|placeholder|description)=(\"[^\"]*\"|'[^']*')")
_ADMONITION = re.compile(
    r"\.\. (?:note|warning|tip|hint|important|caution|danger|attention|admonition|seealso)::"
    r"|:{3,} ?(?:\w+|\{admonition\})|[!?]{3}\+? \w+"
)


class ProtectedPart(NamedTuple):
    kind: PartKind
    key: str
    """This is what must stay the same: a link's address, say, but not its words or its title."""
    span: tuple[int, int]
    label: str
    """These are the words that a request might know it by."""
    inline: bool = False


def protected_parts(text: str, form: Format | None = None) -> list[ProtectedPart]:
    """Returns a text's protected parts in order. `form` is the whole draft's format, which a passage may not
    show.
    """
    document = parse(text)
    if form := form or document.format:
        # The marks of a cue or a message are compared with that entry's own.
        return list(_of_latex(text)) if form == "latex" else []
    head = document.front_matter
    parts = [ProtectedPart("front matter", head, (0, len(head)), "")] if head else []
    heading = lead = ""
    for block in document.blocks:
        heading = block.text if block.kind == "heading" else heading
        parts += _of_block(block, text[slice(*block.span)], f"{heading} {lead[-200:]}")
        lead = block.text
    parts += (part for found in document.inline for part in _of_inline(found, text))
    return sorted(parts, key=lambda part: part.span)


def cells(table: str) -> list[list[str]]:
    """Returns the cells of each row of a Markdown table, with their spacing made even."""
    return [
        [" ".join(cell.split()) for cell in row.strip().strip("|").split("|")] for row in table.split("\n")
    ]


def _of_latex(text: str) -> Iterator[ProtectedPart]:
    """Yields a protected part for each command, formula, escape and comment of a LaTeX text."""
    for mark in layout_of(text, "latex").marks:
        written = text[mark.start : mark.end]
        if mark.kind == "joint" or written == "}":
            continue
        kind: PartKind = "code block" if mark.kind == "code" and mark.breaks else mark.kind
        key = written if mark.kind == "code" else " ".join(written.split())
        yield ProtectedPart(kind, key, (mark.start, mark.end), written[:500], not mark.breaks)


def _of_block(block: TextBlock, written: str, context: str) -> Iterator[ProtectedPart]:
    """Yields the protected part that a block is, if any. `context` holds the words that lead up to it."""
    label = f"{context} {written[:500]}"
    if block.kind == "code":
        yield ProtectedPart("code block", dedent(written), block.span, label)
    elif block.kind == "table":
        yield ProtectedPart(
            "table", "\n".join(f"|{'|'.join(row)}|" for row in cells(block.text)), block.span, label
        )
    elif block.kind == "directive":
        admonition = _ADMONITION.match(block.text)
        yield ProtectedPart("directive", admonition[0] if admonition else dedent(written), block.span, label)
    elif block.kind == "definition":
        name, _, rest = block.text.partition("]:")
        yield ProtectedPart("link", " ".join([f"{name}]:", *rest.split()[:1]]), block.span, written)


def _of_inline(found: Inline, text: str) -> Iterator[ProtectedPart]:
    """Yields the protected part that an inline element is, if any. A tag of emphasis is none."""
    target, whole = text[slice(*found.target)], text[found.start : found.end]
    if found.kind in ("link", "image"):
        address = target[1:-1] if target[0] == "(" else target.removesuffix("`_")
        yield ProtectedPart("link", "".join(address.split()[:1]).strip("<>"), found.target, whole, True)
    elif found.kind == "footnote" and not whole.endswith(":"):
        yield ProtectedPart("link", whole, found.target, whole, True)
    elif found.kind == "tag" and not _EMPHASIS.fullmatch(target):
        kind: PartKind = "link" if re.search(r"\b(?:href|src)=", target) else "tag"
        yield ProtectedPart(
            kind, " ".join(_WORDED_ATTRIBUTE.sub(r"\1", target).split()), found.target, whole, True
        )
    elif found.kind == "code" or found.kind == "placeholder":
        yield ProtectedPart(found.kind, " ".join(target.split()), found.target, whole, True)
