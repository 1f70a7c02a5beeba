"""An edited text, cut into the paragraphs and rows that a Word file would hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from redraft.inputs.documents.word.numbering import BULLET
from redraft.inputs.documents.word.reading import Block

_RULE_ROW = re.compile(r"\|(?: *:?-+:? *\|)+")


@dataclass
class Wanted:
    """A paragraph or a row of the edited text."""

    text: str
    cells: list[str] | None = None
    """For a row."""


def shape(label: str) -> str:
    """A pattern for the labels of the same level: `7.1` and `12.3`, or `(a)` and `(iv)`."""
    if label == BULLET:
        return "[-*+•]"
    kinds = {r"\d+": r"\d+", r"[a-z]|[ivx]+": r"(?:[a-z]|[ivx]+)", r"[A-Z]|[IVX]+": r"(?:[A-Z]|[IVX]+)"}
    parts = re.split(r"(\w+)", label)
    if len(parts) == 3 and label.isalpha():
        return re.escape(label)  # A bare letter would match a sentence's first word.
    return "".join(
        next((kinds[kind] for kind in kinds if re.fullmatch(kind, part)), re.escape(part)) for part in parts
    )


def parts_of(text: str, blocks: Sequence[Block]) -> list[Wanted]:
    """A line starts a part after a blank line, or with a marker, unless it followed a line break before."""
    labels = {shape(block.label) for block in blocks if block.label} | {shape(BULLET), r"\d+[.)]"}
    marker = re.compile(rf"\s*(?:#{{1,6}}|{'|'.join(labels)}) |\|.*\|$")
    paragraphs = [block.text for block in blocks if not block.is_row]
    broken = [line for whole in paragraphs for line in whole.split("\n")[1:] if marker.match(line)]
    barred = [whole for whole in paragraphs if whole.startswith("|")]
    rows = {block.text for block in blocks if block.is_row}
    parts: list[Wanted] = []
    is_open = False
    for line in text.split("\n"):
        bare = line.strip()
        if not bare or (_RULE_ROW.fullmatch(bare) and bare not in rows and bare not in barred):
            is_open = False
        elif is_open and (not marker.match(line) or _resembles(line, broken)):
            parts[-1].text += f"\n{line}"
        elif re.fullmatch(r"\|.*\|", bare) and (bare in rows or not _resembles(bare, barred)):
            cells = re.split(r"(?<!\\)\|", bare[1:-1])
            parts.append(Wanted(bare, [cell.strip().replace("\\|", "|") for cell in cells]))
            is_open = False
        else:
            parts.append(Wanted(line))
            is_open = not re.match("#{1,6} ", bare) or _resembles(bare, _broken_headings(paragraphs))
    for part in parts:
        part.text = part.text.strip()
    return parts


def _broken_headings(paragraphs: list[str]) -> list[str]:
    return [whole.partition("\n")[0] for whole in paragraphs if whole[0] == "#" and "\n" in whole]


def _resembles(line: str, lines: list[str]) -> bool:
    return process.extractOne(line, lines, scorer=fuzz.ratio, score_cutoff=60) is not None
