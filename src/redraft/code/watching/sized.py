"""Builds arguments of a given size, chosen so that code cannot stop early.

There are three families, since what is hard for one function is easy for another. The numbers in a
collection are distinct and even, so an odd target is never found in it and no sum of them reaches it.
"""

from __future__ import annotations

import ast
from random import Random
from typing import Any

SHUFFLED, SORTED, ALIKE = FAMILIES = (0, 1, 2)
LARGEST_FOR_MEMORY = 16384
_LETTERS = "abcdefghijklmnopqrstuvwxyz"
_BLOCK = 2048


def arguments(slots: list[Any], size: int, family: int) -> list[Any]:
    """Builds one argument for each slot, which is (role, shape, literal).

    By its role it "grows" with the size, "trails" a little behind, is "absent" from the collections, or is
    "fixed" at its literal.
    """
    rng = Random(size)
    built: list[Any] = []
    for role, shape, literal in slots:
        if role == "grows":
            built.append(_Builder(rng, family, len(built)).whole(shape, size))
        elif role == "fixed":
            built.append(ast.literal_eval(literal))
        else:
            # The golden ratio keeps two numbers from having an easy common divisor.
            built.append(2 * size + 1 if role == "absent" else max(1, int(size * 0.6180339887)))
    return built


class _Builder:
    def __init__(self, rng: Random, family: int, position: int) -> None:
        self._rng, self._family, self._position = rng, family, position

    def whole(self, shape: Any, size: int) -> Any:
        """Builds a value of that shape and size."""
        kind, items, samples = shape
        if kind in ("int", "float"):
            return size if kind == "int" else float(size)
        if kind in ("str", "bytes"):
            text = self._text(size, samples)
            return text if kind == "str" else text.encode()
        if kind == "matrix":
            return [[self._item(items[0], key) for key in self._keys(size)] for _ in range(size)]
        keys = self._keys(size)
        if kind == "dict":
            return {self._item(items[0], key): self._item(items[1], key) for key in keys}
        values = keys if items[0][0] == "int" else [self._item(items[0], key) for key in keys]
        return {"list": list, "sequence": tuple, "set": set}[kind](values)

    def _keys(self, size: int) -> list[int]:
        """Lists the numbers from which a collection's items are made, in the family's order."""
        if self._family == ALIKE:
            return [2] * size
        # Sorted collections share no item with the first, so that a search for a common one fails.
        start = 2 * size + 4 if self._family == SORTED and self._position > 0 else 2
        keys = list(range(start, start + 2 * size, 2))
        if self._family == SHUFFLED:
            chance = self._rng.random
            keys.sort(key=lambda _: chance())
        return keys

    def _item(self, shape: Any, key: int) -> Any:
        """Builds an item of that shape, which is distinct for each key."""
        kind, items, samples = shape
        if kind == "str":
            return "".join([_LETTERS[key // 26**place % 26] for place in (3, 2, 1, 0)])
        if kind == "choice":
            return ast.literal_eval(samples[key // 2 % len(samples)])
        if kind == "dict":
            return {self._item(items[0], key): self._item(items[1], key)}
        if kind == "record":
            return {name: self._item(item, key) for name, item in zip(samples, items)}  # noqa: B905
        if kind in ("tuple", "row"):
            parts = [self._item(item, key + place) for place, item in enumerate(items)]
            return tuple(parts) if kind == "tuple" else parts
        if items:
            parts = [self._item(items[0], key + place) for place in range(3)]
            return {"sequence": tuple, "set": set}.get(kind, list)(parts)
        return {"float": key + 0.5, "bool": key % 4 == 0, "bytes": b"%d" % key}.get(kind, key)

    def _text(self, size: int, samples: list[str]) -> str:
        """Builds a text of that length: of distinct letters, of one letter, or like the longest sample."""
        longest = max(samples, key=len, default="")
        if self._family == ALIKE:
            return "".join(map(chr, range(0x20000, 0x20000 + size)))
        if self._family == SORTED:
            return (longest[:1] or "a") * size
        if not longest.replace(" ", "").isalpha() and longest:
            return longest * max(1, size // len(longest))
        alphabet = _LETTERS + " " * 5 if " " in longest else _LETTERS
        block = "".join(self._rng.choices(alphabet, k=min(size, _BLOCK)))
        return (block * (size // _BLOCK + 1))[:size]
