"""Makes a case smaller, to show a difference plainly, or larger, to time it."""

from __future__ import annotations

from collections.abc import Iterator

from .cases import WILD
from .mutation import Spot, container, replaced, spots, text_of

_LONG = 400


def smaller(lines: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Simpler cases, the boldest cuts first."""
    for index in range(len(lines) - 1, -1, -1) if len(lines) > 1 else ():
        yield (*lines[:index], *lines[index + 1 :])
    ways = [(index, spot, _simpler(line, spot)) for index, line in enumerate(lines) for spot in spots(line)]
    for rank in range(12):
        for index, spot, texts in ways:
            if rank < len(texts):
                line = replaced(lines[index], spot, texts[rank])
                if spot.kind == "keyword":
                    line = line.replace(", \0", "").replace("\0, ", "").replace("\0", "")
                yield (*lines[:index], line, *lines[index + 1 :])


def _simpler(line: str, spot: Spot) -> list[str]:
    value, kind = spot.value, spot.kind
    if kind == "keyword":
        return ["\0"]
    if kind in ("int", "float") and abs(value) < 1e300:
        options = (0, 1, 2, abs(value), value // 10, value // 2, value - 1 if value > 0 else value + 1)
        simple = [type(value)(each) for each in options if abs(each) < abs(value) or each == -value > 0]
        return list(dict.fromkeys(map(repr, simple)))
    if kind in ("str", "bytes", "List", "Set", "Tuple", "Dict") and value and spot.standing != WILD:
        half, step = len(value) // 2, -(-len(value) // 8)
        cuts = [value[:0], value[:half], value[half:]]
        cuts += [value[:at] + value[at + step :] for at in range(0, len(value), step)]
        texts = [repr(cut) if kind in ("str", "bytes") else container(kind, cut) for cut in cuts]
        return [text for text in dict.fromkeys(texts) if text != text_of(line, spot)]
    return []


def lists_in(lines: tuple[str, ...]) -> list[tuple[int, Spot]]:
    """The outermost lists that hold something, each with the number of its line."""
    found: list[tuple[int, Spot]] = []
    for index, line in enumerate(lines):
        end = 0
        for spot in sorted((s for s in spots(line) if s.kind == "List" and s.value), key=lambda s: s.start):
            if spot.start >= end:
                found.append((index, spot))
                end = spot.end
    return found


def larger(lines: tuple[str, ...]) -> tuple[str, ...]:
    """Items are made distinct, so that a search through them does not end early."""
    grown = list(lines)
    for index, spot in reversed(lists_in(lines)):
        items = [_another(spot.value[n % len(spot.value)], n // len(spot.value)) for n in range(_LONG)]
        grown[index] = replaced(grown[index], spot, container("List", items))
    return tuple(grown)


def _another(item: str, turn: int) -> str:
    leaves = [spot for spot in spots(item) if spot.kind in ("int", "float", "str") and not spot.standing]
    if not (leaves and turn):
        return item
    leaf = min(leaves, key=lambda spot: spot.start)
    return replaced(item, leaf, repr(leaf.value + (str(turn) if leaf.kind == "str" else 3 * turn)))
