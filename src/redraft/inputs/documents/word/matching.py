"""Which paragraph or row of a Word file became which of an edited text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

from rapidfuzz import fuzz, process

from redraft.inputs.documents.word.markup import W
from redraft.inputs.documents.word.numbering import BULLET
from redraft.inputs.documents.word.reading import Block

_RULE_ROW = re.compile(r"\|(?: *:?-+:? *\|)+")
_ALIKE = 0.5
# How far from the diagonal a partner is looked for, which keeps a long rewritten text linear.
_REACH = 40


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


def paired(blocks: Sequence[Block], parts: Sequence[Wanted]) -> Iterator[tuple[Block | None, Wanted | None]]:
    """In order. One of a pair is None for what was added or removed."""
    old, new = [block.text for block in blocks], [part.text for part in parts]
    for kind, i, i_end, j, j_end in SequenceMatcher(None, old, new).get_opcodes():
        if kind == "equal":
            yield from zip(blocks[i:i_end], parts[j:j_end], strict=True)
        else:
            yield from _likeliest(blocks[i:i_end], parts[j:j_end])


def is_note(block: Block) -> bool:
    return next(block.node.iterancestors(f"{W}body"), None) is None


def _likeliest(blocks: Sequence[Block], parts: Sequence[Wanted]) -> list[tuple[Block | None, Wanted | None]]:
    """The pairing with the most likeness, by dynamic programming."""
    reach = _REACH + abs(len(blocks) - len(parts))
    best: dict[tuple[int, int], tuple[float, int, int]] = {(0, 0): (0.0, 0, 0)}
    for i in range(len(blocks) + 1):
        text = blocks[i - 1].text if i else ""
        for j in range(max(0, i - reach), min(len(parts), i + reach) + 1):
            steps = [(0.0, 0, 1), (0.0, 1, 0)]
            if i and j:
                steps.append((_likeness(blocks[i - 1], text, parts[j - 1], len(blocks) == len(parts)), 1, 1))
            ways = [(best[i - a, j - b][0] + gain, a, b) for gain, a, b in steps if (i - a, j - b) in best]
            if ways:
                best[i, j] = max(ways, key=lambda way: way[0])
    pairs, i, j = [], len(blocks), len(parts)
    while i or j:
        _, a, b = best[i, j]
        i, j = i - a, j - b
        pairs.append((blocks[i] if a else None, parts[j] if b else None))
    return pairs[::-1]


def _likeness(block: Block, text: str, part: Wanted, same_count: bool) -> float:
    """Below zero where they must not be paired. Unlike paragraphs may be: a translation keeps its look."""
    if block.is_row != (part.cells is not None) or (part.cells and len(part.cells) != len(block.cells)):
        return -1
    alike = fuzz.ratio(text[:2000], part.text[:2000]) / 100
    if alike >= _ALIKE:
        return alike
    if bool(block.heading) != part.text.startswith("#") or (not same_count and is_note(block)):
        return -1
    return 0.01 + alike / 100
