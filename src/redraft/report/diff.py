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


class Fragment(NamedTuple):
    kind: Literal["same", "removed", "added"]
    text: str


class Opcode(NamedTuple):
    """A range of the old tokens is the same as, or was replaced by, a range of the new ones."""

    same: bool
    old: range
    new: range


@dataclass(frozen=True)
class DiffRow:
    """A row is a paragraph of prose or a line of code, on both sides."""

    changed: bool
    fragments: tuple[Fragment, ...]
    old_number: int | None = None
    new_number: int | None = None
    """For code, these number the line on each side, and are None where that side has none."""

    @property
    def old(self) -> list[Fragment]:
        return [fragment for fragment in self.fragments if fragment.kind != "added"]

    @property
    def new(self) -> list[Fragment]:
        return [fragment for fragment in self.fragments if fragment.kind != "removed"]


class Stretch(NamedTuple):
    folded: bool
    rows: list[DiffRow]


def compare(before: str, after: str, language: str | None) -> list[DiffRow]:
    """Diffs two texts: by line if they are code in a language, and otherwise by word."""
    before, after = plain(before).rstrip("\n"), plain(after).rstrip("\n")
    return list(_code_rows(before, after) if language else _prose_rows(before, after))


def fold(rows: Sequence[DiffRow], context: int) -> list[Stretch]:
    """Cuts the rows into stretches, and folds those further than `context` rows from any change."""
    near = {i + step for i, row in enumerate(rows) if row.changed for step in range(-context, context + 1)}
    # Where there are several files, each one's name stays in sight.
    near |= {i for i, row in enumerate(rows) if row.fragments and is_heading(row.fragments[0].text)}
    return [
        Stretch(far, [row for _, row in group])
        for far, group in groupby(enumerate(rows), key=lambda pair: pair[0] not in near)
    ]


def no_change(language: str | None) -> str:
    return "No line changed." if language else "No word changed."


def share_kept(rows: Sequence[DiffRow]) -> float:
    """Returns the share of the two texts, taken together, that is unchanged."""
    sizes = [(kind == "same", len(text)) for row in rows for kind, text in row.fragments]
    shared = sum(size for same, size in sizes if same)
    return 2 * shared / max(shared + sum(size for _, size in sizes), 1)


def hunks(rows: Sequence[DiffRow]) -> list[tuple[bool, list[DiffRow]]]:
    """Groups neighbouring rows by whether they changed."""
    return [(changed, list(group)) for changed, group in groupby(rows, key=lambda row: row.changed)]


def unified(rows: Sequence[DiffRow]) -> Iterator[tuple[int, Fragment]]:
    """Yields code in one column, as (line number, line). In each change the old lines come first."""
    for changed, group in hunks(rows):
        if changed:
            yield from ((row.old_number, row.old[0]) for row in group if row.old_number)
        yield from ((row.new_number, row.new[0]) for row in group if row.new_number)


def abridged(row: DiffRow, context: int) -> Iterator[Fragment]:
    """Yields a row of prose with its unchanged words cut to about `context` characters a side."""
    for number, fragment in enumerate(row.fragments):
        if fragment.kind == "same" and len(fragment.text) > 3 * context:
            head = fragment.text[:context].rsplit(" ", 1)[0] + " " if number else ""
            ends_row = all(later.kind == "same" for later in row.fragments[number + 1 : number + 3])
            tail = "" if ends_row else " " + fragment.text[-context:].split(" ", 1)[-1]
            fragment = Fragment("same", f"{head}…{tail}")
        yield fragment


def edges(text: str) -> tuple[str, str, str]:
    """Splits a change into leading space, words and trailing space. Space alone is shown as a pilcrow."""
    core = text.strip()
    if not core:
        return "", "¶", text
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]


def _code_rows(before: str, after: str) -> Iterator[DiffRow]:
    """Yields a row for each line of two texts of code, with changed lines paired off in order."""
    old, new = (text.split("\n") if text else [] for text in (before, after))
    for opcode in align(old, new):
        for i, j in zip_longest(opcode.old, opcode.new):
            if opcode.same:
                fragments = [Fragment("same", new[j])]
            else:
                fragments = [] if i is None else [Fragment("removed", old[i])]
                fragments += [] if j is None else [Fragment("added", new[j])]
            yield DiffRow(
                not opcode.same, tuple(fragments), None if i is None else i + 1, None if j is None else j + 1
            )


def _prose_rows(before: str, after: str) -> Iterator[DiffRow]:
    """Yields a row for each paragraph of two texts, cut into unchanged, removed and added words."""
    old, new = _tokens(before), _tokens(after)
    fragments: list[Fragment] = []
    for opcode in _slid(_readable(align(_keys(old), _keys(new)), new), old, new):
        if not opcode.same:
            removed, gap = _join(old, opcode.old), _lost_space(old, new, opcode)
            fragments.append(Fragment("removed", removed + gap) if removed else Fragment("same", gap))
            fragments.append(Fragment("added", _join(new, opcode.new)))
            continue
        for is_break, run in groupby(opcode.new, key=lambda j: "\n" in new[j]):
            fragments.append(Fragment("same", "".join(new[j] for j in run)))
            if is_break:
                yield _prose_row(fragments)
                fragments = []
    if fragments:
        yield _prose_row(fragments)


def _lost_space(old: list[str], new: list[str], change: Opcode) -> str:
    """Returns a space if the word after this change had one before it, and now begins a line."""
    before, now = (
        "".join(tokens[span.stop : span.stop + 1]) for tokens, span in ((old, change.old), (new, change.new))
    )
    return " " if before.startswith(" ") and not now.startswith(" ") else ""


def _tokens(text: str) -> list[str]:
    """Splits prose into words and marks, each with the space before it, and runs of line ends."""
    return _TOKEN.findall("\n".join(line.rstrip() for line in text.split("\n")))


def _keys(tokens: list[str]) -> list[str]:
    """Returns what the tokens are compared by, which leaves out their spacing."""
    return [token.strip() or token[:2] for token in tokens]


def _join(tokens: list[str], span: range) -> str:
    return "".join(tokens[span.start : span.stop])


def _prose_row(fragments: list[Fragment]) -> DiffRow:
    return DiffRow(
        any(fragment.kind != "same" for fragment in fragments),
        tuple(fragment for fragment in fragments if fragment.text),
    )


def _readable(opcodes: list[Opcode], new: list[str]) -> list[Opcode]:
    """Joins changes that only a stray "the" or comma keeps apart, which would read as confetti."""
    joined: list[Opcode] = []
    for i, opcode in enumerate(opcodes):
        if opcode.same and 0 < i < len(opcodes) - 1 and len(opcode.new) <= _SHORT_MATCH:
            around = min(max(len(b.old), len(b.new)) for b in (joined[-1], opcodes[i + 1]))
            if len(opcode.new) < around and "\n" not in _join(new, opcode.new):
                opcode = opcode._replace(same=False)
        _append(joined, opcode)
    return joined


def _slid(opcodes: list[Opcode], old: list[str], new: list[str]) -> list[Opcode]:
    """Moves an insertion or deletion along where that makes ". Then this" into "Then this."."""
    for i in range(1, len(opcodes) - 1):
        before, change, after = opcodes[i - 1 : i + 2]
        if change.same or (change.old and change.new) or not after.new:
            continue
        tokens, span = (old, change.old) if change.old else (new, change.new)
        if tokens[span.start] == tokens[span.stop] and not tokens[span.start][-1].isalnum():
            opcodes[i - 1 : i + 2] = _moved(before, 0, 1), _moved(change, 1, 1), _moved(after, 1, 0)
    return opcodes


def _moved(opcode: Opcode, start: int, stop: int) -> Opcode:
    """Shifts the start and the end of an opcode by so many tokens, on both sides."""
    old, new = (range(span.start + start, span.stop + stop) for span in (opcode.old, opcode.new))
    return Opcode(opcode.same, old, new)


def align(old: list[str], new: list[str]) -> list[Opcode]:
    """Aligns two lists by a longest common subsequence, one window at a time if they are very long."""
    numbers: dict[str, int] = {}
    a, b = ([numbers.setdefault(token, len(numbers)) for token in side] for side in (old, new))
    opcodes: list[Opcode] = []
    i = j = 0
    while i < len(a) or j < len(b):
        last = len(a) - i <= _WINDOW and len(b) - j <= _WINDOW
        top, left = i, j
        for op in LCSseq.opcodes(a[i : i + _WINDOW], b[j : j + _WINDOW]):
            i, j = top + op.src_end, left + op.dest_end
            _append(
                opcodes,
                Opcode(op.tag == "equal", range(top + op.src_start, i), range(left + op.dest_start, j)),
            )
            # Near its far edge a window cannot see what matches, so the next one starts from a match halfway.
            if not last and op.tag == "equal" and max(op.src_end, op.dest_end) > _WINDOW // 2:
                break
    return opcodes


def _append(opcodes: list[Opcode], opcode: Opcode) -> None:
    """Adds an opcode to the list, joined to the last one if both are matches or both are changes."""
    if opcodes and opcodes[-1].same == opcode.same:
        last = opcodes.pop()
        opcode = Opcode(
            opcode.same, range(last.old.start, opcode.old.stop), range(last.new.start, opcode.new.stop)
        )
    opcodes.append(opcode)
