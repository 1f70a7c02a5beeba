"""The parts of a text that are not prose, and that an edit leaves alone unless it is asked."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from redraft.document.parse import parse

_INDENTED = r"^(?![-*+] |\d+[.)] )\S.*+\n\n++((?:(?: {4}|\t)[ \t]*+\S.*+(?:\n++|\Z))++)"
_CODE_MARKS = r"[={}$]|\w\(|\w_\w|\s--?[a-z]|\w/\w|\b(?:install|import|sudo|git|cd)\b"
_PROSE_LINE = r"^[ \t]*+(?:[-*+] |[A-Z][a-z]*+ .*[.!?]$)"
LINK_TARGET = (
    r"\]\(\s?<?((?:[^\s()<>\[\]]|\([^\s()]*+\))++)"
    r"|^ {0,3}\[[^\[\]^\n]++\]:[ \t]*<?([^\s<>]*[/.#][^\s<>]+)>?(?:[ \t]+[\"'(].*)?$"
    r"|\b(?:href|src)=[\"']([^\"'\s]++)"
    r"|\b(https?://(?:[^\s<>()\[\]\"'`*]|\([^\s()]*+\))++)"
)


class Part(NamedTuple):
    kind: str
    text: str


def protected_parts(text: str) -> list[Part]:
    document, rest = parse(text), without_code(text)
    return [
        *([Part("front matter", document.front_matter)] if document.front_matter else []),
        *(Part("code", text[start:end]) for start, end in document.fences),
        *(Part("code", block) for block in _unfenced_code(rest)),
        *(Part("link", target) for target in _link_targets(rest)),
    ]


def without_code(text: str) -> str:
    """Front matter and fenced blocks are blanked out, so that positions stay the same."""
    document = parse(text)
    return blank(text, [(0, len(document.front_matter)), *document.fences])


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`spans` are in order and do not overlap."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join(pieces) + text[position:]


def _unfenced_code(text: str) -> list[str]:
    """Indented blocks and <pre> elements. Prose is indented too, so a block must look like code."""
    blocks = re.findall(r"(?i)<pre\b[^<>]*+>(?:[^<]|<(?!/?pre\b))*+</pre>", text)
    for found in re.finditer(_INDENTED, text, re.M):
        block = found[1].strip("\n")
        if re.search(_CODE_MARKS, block) and not re.search(_PROSE_LINE, block, re.M):
            blocks.append(block)
    return blocks


def _link_targets(text: str) -> list[str]:
    found = re.finditer(LINK_TARGET, text, re.M)
    return list(dict.fromkeys(link[link.lastindex or 0].rstrip(".,;:!?") for link in found))
