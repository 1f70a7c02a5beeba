"""Shrinks a case, to show a difference plainly, or enlarges it, to time it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import Any

from .cases import ALLOWED, WILD
from .spots import CONTAINERS, NUMBERS, TEXTS, Spot, container_source, replaced, spots, text_of

_LONG = 400
_MOST_CUTS = 12
_REMOVED = "\0"


def shrinks(lines: tuple[str, ...]) -> Iterator[tuple[str, ...]]:
    """Yields simpler cases: without one line, with every number 0, and with one value simpler."""
    if len(lines) > 1:
        for index in reversed(range(len(lines))):
            yield (*lines[:index], *lines[index + 1 :])
    yield tuple(map(_with_zeros, lines))
    options = [
        (index, spot, _simpler(line, spot)) for index, line in enumerate(lines) for spot in spots(line)
    ]
    # Every spot's boldest cut comes before any spot's next one.
    for rank in range(_MOST_CUTS):
        for index, spot, texts in options:
            if rank < len(texts):
                line = replaced(lines[index], spot, texts[rank])
                line = line.replace(f", {_REMOVED}", "").replace(f"{_REMOVED}, ", "").replace(_REMOVED, "")
                yield (*lines[:index], line, *lines[index + 1 :])


def _with_zeros(line: str) -> str:
    """Returns the line with a zero of the same type in the place of every number."""
    numbers = [spot for spot in spots(line) if spot.kind in NUMBERS]
    for spot in sorted(numbers, key=lambda spot: spot.start, reverse=True):
        line = replaced(line, spot, repr(type(spot.value)(0)))
    return line


def _simpler(line: str, spot: Spot) -> list[str]:
    """Lists simpler source for a spot of the line, with the simplest first."""
    if spot.kind == "keyword":
        return [_REMOVED]
    if spot.kind in NUMBERS and abs(spot.value) < 1e300:
        return list(dict.fromkeys(map(repr, _smaller_numbers(spot.value))))
    if spot.kind not in (*TEXTS, *CONTAINERS) or not spot.value or spot.standing == WILD:
        return []
    cuts = _shorter_sequences(spot.value)
    texts = [repr(cut) if spot.kind in TEXTS else container_source(spot.kind, cut) for cut in cuts]
    return [text for text in dict.fromkeys(texts) if text != text_of(line, spot)]


def _smaller_numbers(value: Any) -> list[Any]:
    """Lists numbers of the same type that are nearer to zero, or as near and positive."""
    next_to_it = value - 1 if value > 0 else value + 1
    options = (0, 1, 2, abs(value), value // 10, value // 2, next_to_it)
    return [type(value)(each) for each in options if abs(each) < abs(value) or each == -value > 0]


def _shorter_sequences(whole: Any) -> list[Any]:
    """Lists nothing of a sequence, each half of it, and then all but each eighth of it."""
    half, eighth = len(whole) // 2, math.ceil(len(whole) / 8)
    with_holes = [whole[:at] + whole[at + eighth :] for at in range(0, len(whole), eighth)]
    return [whole[:0], whole[:half], whole[half:], *with_holes]


def lists_in(lines: tuple[str, ...]) -> list[tuple[int, Spot]]:
    """Finds the outermost lists that hold something, each with the index of its line."""
    found: list[tuple[int, Spot]] = []
    for index, line in enumerate(lines):
        lists = [spot for spot in spots(line) if spot.kind == "List" and spot.value]
        end = 0
        for spot in sorted(lists, key=lambda spot: spot.start):
            if spot.start >= end:
                found.append((index, spot))
                end = spot.end
    return found


def enlarge(lines: tuple[str, ...]) -> tuple[str, ...]:
    """Makes each list of a case long. Its items are distinct, so that a search does not end early."""
    grown = list(lines)
    for index, spot in reversed(lists_in(lines)):
        count = len(spot.value)
        items = [_distinct_copy(spot.value[n % count], n // count) for n in range(_LONG)]
        grown[index] = replaced(grown[index], spot, container_source("List", items))
    return tuple(grown)


def _distinct_copy(item: str, copy: int) -> str:
    """Returns an item's source with its first number or string altered by the number of the copy."""
    leaves = [spot for spot in spots(item) if spot.kind in (*NUMBERS, "str") and spot.standing == ALLOWED]
    if not leaves or copy == 0:
        return item
    leaf = min(leaves, key=lambda spot: spot.start)
    value = leaf.value + str(copy) if leaf.kind == "str" else leaf.value + 3 * copy
    return replaced(item, leaf, repr(value))
