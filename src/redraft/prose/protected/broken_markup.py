"""Finds the kinds of markup that parsed in the original, and no longer do."""

import re
from collections import Counter
from collections.abc import Callable

from redraft.text.document import front_matter
from redraft.text.document.parse import parse
from redraft.text.document.protected import PartKind, cells, protected_parts


def broken_kinds(old: str, new: str) -> set[PartKind]:
    """Returns the kinds of protected part of which the new text has more that are malformed than the old."""
    broken = {kind for kind, count in _FAULTS.items() if count(new) > count(old)}
    if front_matter.end_of(old) and new.startswith(old[:3]) and not front_matter.end_of(new):
        broken.add("front matter")
    return broken


def _open_fences(text: str) -> int:
    """Counts the fenced code blocks that are never closed."""
    blocks = (text[slice(*block.span)].strip() for block in parse(text).blocks if block.kind == "code")
    fenced = (block for block in blocks if block.startswith(("```", "~~~")))
    return sum("\n" not in block or not block.endswith(block[:3]) for block in fenced)


def _open_code(text: str) -> int:
    """Counts the blocks of prose that have an odd number of backticks."""
    return sum(block.text.count("`") % 2 for block in parse(text).blocks if block.kind != "code")


def _open_tags(text: str) -> int:
    """Counts the HTML tags that have no partner to open or close them."""
    depth = Counter[str]()
    for part in protected_parts(text):
        if part.kind == "tag" and (tag := re.fullmatch(r"<(/?)([\w.-]+)[^>]*(?<!/)>", part.key)):
            depth[tag[2]] += -1 if tag[1] else 1
    return sum(map(abs, depth.values()))


def _open_directives(text: str) -> int:
    """Returns 1 if a ":::" directive is left open, and otherwise 0."""
    return len(re.findall(r"(?m)^\s*:{3,}", text)) % 2


def _open_placeholders(text: str) -> int:
    """Counts the braces that have no partner."""
    return abs(text.count("{") - text.count("}"))


def _open_links(text: str) -> int:
    """Counts the links whose closing parenthesis is missing."""
    return len(re.findall(r"(?m)\]\([^)\n]*$", text))


def _stray_rows(text: str) -> int:
    """Counts the rows that stand outside any table, or have another number of cells than their header."""
    count = 0
    for block in parse(text).blocks:
        if block.kind == "table":
            widths = [len(row) for row in cells(block.text.replace("\\|", ""))]
            count += sum(width != widths[0] for width in widths)
        elif block.kind == "text":
            count += len(re.findall(r"(?m)^\|.*\|$", block.text))
    return count


_FAULTS: dict[PartKind, Callable[[str], int]] = {
    "code block": _open_fences,
    "code": _open_code,
    "tag": _open_tags,
    "directive": _open_directives,
    "placeholder": _open_placeholders,
    "link": _open_links,
    "table": _stray_rows,
}
