"""Differences between two versions: by word for prose, by line for code."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq

from redraft.core.bundle import is_heading
from redraft.report.safe import plain

GUTTER = {"same": " ", "removed": "-", "added": "+"}

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"\n+|[^\S\n]*(?:[^\W{_UNSPACED}]+(?:['’.,-][^\W{_UNSPACED}]+)*|\S)")
# The exact alignment needs one bit for each pair of tokens: about 100 MB at this many each side.
_WINDOW = 28_000
_SHORT_MATCH = 3


class Piece(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class Block(NamedTuple):
    same: bool
    old: range
    new: range


@dataclass(frozen=True)
class Row:
    """A paragraph of prose or a line of code, on both sides."""

    changed: bool
    pieces: tuple[Piece, ...]
    old_number: int | None = None
    new_number: int | None = None
    """For code, the line on each side; None where that side has none."""

    @property
    def old(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind != "added"]

    @property
    def new(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.kind != "removed"]


class Stretch(NamedTuple):
    folded: bool
    rows: list[Row]


def compare(before: str, after: str, language: str | None) -> list[Row]:
    before, after = plain(before).rstrip("\n"), plain(after).rstrip("\n")
    return list(_code_rows(before, after) if language else _prose_rows(before, after))


def fold(rows: Sequence[Row], context: int) -> list[Stretch]:
    """Runs of rows; those further than `context` from any change are folded."""
    near = {i + step for i, row in enumerate(rows) if row.changed for step in range(-context, context + 1)}
    # Where there are several files, each one's name stays in sight.
    near |= {i for i, row in enumerate(rows) if row.pieces and is_heading(row.pieces[0].text)}
    return [
        Stretch(far, [row for _, row in group])
        for far, group in groupby(enumerate(rows), key=lambda pair: pair[0] not in near)
    ]


def no_change(language: str | None) -> str:
    return "No line changed." if language else "No word changed."


def share_kept(rows: Sequence[Row]) -> float:
    """How much of the two texts, taken together, is unchanged."""
    sizes = [(kind == "same", len(text)) for row in rows for kind, text in row.pieces]
    shared = sum(size for same, size in sizes if same)
    return 2 * shared / max(shared + sum(size for _, size in sizes), 1)


def runs(rows: Sequence[Row]) -> list[tuple[bool, list[Row]]]:
    return [(changed, list(group)) for changed, group in groupby(rows, key=lambda row: row.changed)]


def unified(rows: Sequence[Row]) -> Iterator[tuple[int, Piece]]:
    """Rows of code in one column, as (line number, line): in each change, the old lines come first."""
    for changed, group in runs(rows):
        if changed:
            yield from ((row.old_number, row.old[0]) for row in group if row.old_number)
        yield from ((row.new_number, row.new[0]) for row in group if row.new_number)


def abridged(row: Row, context: int) -> Iterator[Piece]:
    """A row of prose with its unchanged words cut to about `context` characters beside each change."""
    for number, piece in enumerate(row.pieces):
        if piece.kind == "same" and len(piece.text) > 3 * context:
            head = piece.text[:context].rsplit(" ", 1)[0] + " " if number else ""
            ends_row = all(later.kind == "same" for later in row.pieces[number + 1 : number + 3])
            tail = "" if ends_row else " " + piece.text[-context:].split(" ", 1)[-1]
            piece = Piece("same", f"{head}…{tail}")
        yield piece


def edges(text: str) -> tuple[str, str, str]:
    """The space before a change, the change, and the space after. A change of lines alone is a pilcrow."""
    core = text.strip()
    if not core:
        return "", "¶", text
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _code_rows(before: str, after: str) -> Iterator[Row]:
    old, new = (text.split("\n") if text else [] for text in (before, after))
    for block in align(old, new):
        for i, j in zip_longest(block.old, block.new):
            if block.same:
                pieces = [Piece("same", new[j])]
            else:
                pieces = [] if i is None else [Piece("removed", old[i])]
                pieces += [] if j is None else [Piece("added", new[j])]
            yield Row(
                not block.same, tuple(pieces), None if i is None else i + 1, None if j is None else j + 1
            )


def _prose_rows(before: str, after: str) -> Iterator[Row]:
    old, new = _tokens(before), _tokens(after)
    pieces: list[Piece] = []
    for block in _slid(_readable(align(_keys(old), _keys(new)), new), old, new):
        if not block.same:
            removed, gap = _join(old, block.old), _lost_space(old, new, block)
            pieces.append(Piece("removed", removed + gap) if removed else Piece("same", gap))
            pieces.append(Piece("added", _join(new, block.new)))
            continue
        for is_break, run in groupby(block.new, key=lambda j: "\n" in new[j]):
            pieces.append(Piece("same", "".join(new[j] for j in run)))
            if is_break:
                yield _prose_row(pieces)
                pieces = []
    if pieces:
        yield _prose_row(pieces)


def _lost_space(old: list[str], new: list[str], change: Block) -> str:
    """Unchanged words are spaced as in the new text, where the next one may now begin a line."""
    before, now = (
        "".join(tokens[span.stop : span.stop + 1]) for tokens, span in ((old, change.old), (new, change.new))
    )
    return " " if before.startswith(" ") and not now.startswith(" ") else ""


def _tokens(text: str) -> list[str]:
    """Words and marks, each with the space before it, and runs of line ends."""
    return _TOKEN.findall("\n".join(line.rstrip() for line in text.split("\n")))


def _keys(tokens: list[str]) -> list[str]:
    return [token.strip() or token[:2] for token in tokens]


def _join(tokens: list[str], span: range) -> str:
    return "".join(tokens[span.start : span.stop])


def _prose_row(pieces: list[Piece]) -> Row:
    return Row(any(piece.kind != "same" for piece in pieces), tuple(piece for piece in pieces if piece.text))


def _readable(blocks: list[Block], new: list[str]) -> list[Block]:
    """Joins changes that only a stray "the" or comma keeps apart, which would read as confetti."""
    joined: list[Block] = []
    for i, block in enumerate(blocks):
        if block.same and 0 < i < len(blocks) - 1 and len(block.new) <= _SHORT_MATCH:
            around = min(max(len(b.old), len(b.new)) for b in (joined[-1], blocks[i + 1]))
            if len(block.new) < around and "\n" not in _join(new, block.new):
                block = block._replace(same=False)
        _append(joined, block)
    return joined


def _slid(blocks: list[Block], old: list[str], new: list[str]) -> list[Block]:
    """Moves an insertion or deletion along where that makes ". Then this" into "Then this."."""
    for i in range(1, len(blocks) - 1):
        before, change, after = blocks[i - 1 : i + 2]
        if change.same or (change.old and change.new) or not after.new:
            continue
        tokens, span = (old, change.old) if change.old else (new, change.new)
        if tokens[span.start] == tokens[span.stop] and not tokens[span.start][-1].isalnum():
            blocks[i - 1 : i + 2] = _moved(before, 0, 1), _moved(change, 1, 1), _moved(after, 1, 0)
    return blocks


def _moved(block: Block, start: int, stop: int) -> Block:
    old, new = (range(span.start + start, span.stop + stop) for span in (block.old, block.new))
    return Block(block.same, old, new)


def align(old: list[str], new: list[str]) -> list[Block]:
    """A longest common subsequence; past the window, one window at a time."""
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(token, len(numbers)) for token in side] for side in (old, new))
    blocks: list[Block] = []
    i = j = 0
    while i < len(a) or j < len(b):
        last = len(a) - i <= _WINDOW and len(b) - j <= _WINDOW
        top, left = i, j
        for op in LCSseq.opcodes(a[i : i + _WINDOW], b[j : j + _WINDOW]):
            i, j = top + op.src_end, left + op.dest_end
            _append(
                blocks, Block(op.tag == "equal", range(top + op.src_start, i), range(left + op.dest_start, j))
            )
            # Near its far edge a window cannot see what matches, so the next one starts from a match halfway.
            if not last and op.tag == "equal" and max(op.src_end, op.dest_end) > _WINDOW // 2:
                break
    return blocks


def _append(blocks: list[Block], block: Block) -> None:
    if blocks and blocks[-1].same == block.same:
        last = blocks.pop()
        block = Block(
            block.same, range(last.old.start, block.old.stop), range(last.new.start, block.new.stop)
        )
    blocks.append(block)
