"""Defines the link between a group of passages in one text and what became of it in another."""

from bisect import bisect_left
from collections.abc import Iterable, Sequence
from typing import NamedTuple


class Link(NamedTuple):
    """This holds passages by their numbers. One side is empty for a passage that went or came."""

    old: tuple[int, ...]
    new: tuple[int, ...]
    """These always stand together, though the old ones may have been gathered from several places."""
    loose: bool = False
    """The two sides have only their place in common, as in a translation."""


def in_order(links: Iterable[Link]) -> list[Link]:
    """Returns the most links that follow one another on both sides. The other passages went,
    came or moved.
    """
    whole = sorted(link for link in links if link.new and is_run(link.old))
    return [whole[at] for at in longest_rising([link.new[0] for link in whole])]


def is_run(numbers: Sequence[int]) -> bool:
    """Tells whether there are some numbers, and no gap between them."""
    return bool(numbers) and numbers[-1] - numbers[0] == len(numbers) - 1


def longest_rising(values: Sequence[int]) -> list[int]:
    """Returns the indexes of a longest rising subsequence, which it finds by patience sorting."""
    tops: list[int] = []
    earlier: list[int | None] = []
    for place, value in enumerate(values):
        pile = bisect_left(tops, value, key=values.__getitem__)
        earlier.append(tops[pile - 1] if pile else None)
        tops[pile : pile + 1] = [place]
    found: list[int] = []
    last = tops[-1] if tops else None
    while last is not None:
        found.append(last)
        last = earlier[last]
    return found[::-1]
