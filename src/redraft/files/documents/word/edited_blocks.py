"""An edited text, cut into the paragraphs and rows that a Word file would hold."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from rapidfuzz import fuzz, process

from redraft.files.documents.word.numbering import BULLET
from redraft.files.documents.word.reading import WordBlock

HEADING_MARK = re.compile("(#{1,6}) +")
_RULE_ROW = re.compile(r"\|(?: *:?-+:? *\|)+")


@dataclass
class EditedBlock:
    """This is a paragraph or a row of the edited text."""

    text: str
    cells: list[str] | None = None
    """These are None for a paragraph."""


def shape(label: str) -> str:
    """Returns a pattern for the labels of the same level: `7.1` and `12.3`, or `(a)` and `(iv)`."""
    if label == BULLET:
        return "[-*+•]"
    kinds = {r"\d+": r"\d+", r"[a-z]|[ivx]+": r"(?:[a-z]|[ivx]+)", r"[A-Z]|[IVX]+": r"(?:[A-Z]|[IVX]+)"}
    parts = re.split(r"(\w+)", label)
    if len(parts) == 3 and label.isalpha():
        return re.escape(label)  # A bare letter would match a sentence's first word.
    return "".join(
        next((kinds[kind] for kind in kinds if re.fullmatch(kind, part)), re.escape(part)) for part in parts
    )


def parts_of(text: str, blocks: Sequence[WordBlock]) -> list[EditedBlock]:
    """Cuts an edited text into paragraphs and rows, given the blocks of the file that it was read from.

    A line starts a part after a blank line, or with a marker, unless it followed a line break before.
    """
    known = _Lookalikes(blocks)
    parts: list[EditedBlock] = []
    is_open = False
    for line in text.split("\n"):
        bare = line.strip()
        if not bare or known.is_rule(bare):
            is_open = False
        elif is_open and known.continues(line):
            parts[-1].text += f"\n{line}"
        elif known.is_row(bare):
            cells = re.split(r"(?<!\\)\|", bare[1:-1])
            parts.append(EditedBlock(bare, [cell.strip().replace("\\|", "|") for cell in cells]))
            is_open = False
        else:
            parts.append(EditedBlock(line))
            is_open = not HEADING_MARK.match(bare) or _resembles(bare, known.broken_headings)
    for part in parts:
        part.text = part.text.strip()
    return parts


class _Lookalikes:
    """These are the file's own paragraphs that only look like Markdown, by which an edited line is told from
    it.
    """

    def __init__(self, blocks: Sequence[WordBlock]) -> None:
        labels = {shape(block.label) for block in blocks if block.label} | {shape(BULLET), r"\d+[.)]"}
        self._marker = re.compile(rf"\s*(?:#{{1,6}}|{'|'.join(labels)}) |\|.*\|$")
        paragraphs = [block.text for block in blocks if not block.is_row]
        later_lines = (line for whole in paragraphs for line in whole.split("\n")[1:])
        self._broken = list(filter(self._marker.match, later_lines))
        self._barred = [whole for whole in paragraphs if whole.startswith("|")]
        self._rows = {block.text for block in blocks if block.is_row}
        headings = (whole for whole in paragraphs if whole[0] == "#" and "\n" in whole)
        self.broken_headings = [whole.partition("\n")[0] for whole in headings]

    def is_rule(self, line: str) -> bool:
        return bool(_RULE_ROW.fullmatch(line)) and line not in self._rows and line not in self._barred

    def is_row(self, line: str) -> bool:
        is_barred = len(line) > 1 and line[0] == line[-1] == "|"
        return is_barred and (line in self._rows or not _resembles(line, self._barred))

    def continues(self, line: str) -> bool:
        """Says whether a line goes on with the paragraph above it, rather than opening a heading, item or
        row.
        """
        return not self._marker.match(line) or _resembles(line, self._broken)


def _resembles(line: str, lines: list[str]) -> bool:
    return process.extractOne(line, lines, scorer=fuzz.ratio, score_cutoff=60) is not None
