"""Generates small inputs of a given shape. They are the same on every run, and the edge cases come first."""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

from redraft.code.inputs.domain import Domain, Range, numbers_in
from redraft.code.inputs.shapes import FLOAT, INT, STR, Shape
from redraft.text.python.literals import expression, value_of
from redraft.text.python.source import walk

_SMALL = (0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, -1, -2, -7)
_FRACTIONS = (0.0, 1.0, 0.5, 2.0, 1.5, 2.25, 3.7, 10.0, 0.1, 12.75, -1.0, -2.5)
_WORDS = (
    "",
    "a",
    "aa",
    "ab",
    "aba",
    "Aa",
    "a b",
    "abc",
    "Level",
    "hello world",
    "to be, or not to be",
    "A1 b2!",
    "{} %s",
)
_LENGTHS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, 8)
_TRIES = 54
_MOST_NEAR_CONSTANTS = 60


@dataclass(frozen=True)
class SourceValue:
    """Stands for a value that exists only as the source that makes it, which is its `repr`."""

    source: str

    def __repr__(self) -> str:
        return self.source


def simplicity(args: Any) -> tuple[float, int, bool]:
    """Returns a key that sorts arguments with the easiest to read first: small, short and not negative."""
    largest = max(map(_magnitude, args), default=0)
    return largest, len(repr(args)), any(number < 0 for number in numbers_in(args))


def _magnitude(value: Any) -> float:
    """Returns a number's size or a collection's length, and 0 for anything else."""
    if type(value) in (int, float):
        return 0 if math.isnan(value) else abs(value)
    return len(value) if hasattr(value, "__len__") else 0


def is_plain(shape: Shape) -> bool:
    """Says whether any value of the shape makes sense, unlike a date in a string or a row of a table."""
    return not any(
        part.kind in ("choice", "matrix", "row", "record", "tuple")
        or not all(sample.replace(" ", "").isalpha() or not sample for sample in part.samples)
        for part in shape.parts()
    )


def small_inputs(domain: Domain) -> Iterator[tuple[Any, ...]]:
    """Yields a few dozen tuples of small arguments, starting with the empty and the zero ones."""
    rng = Random(0)
    for turn in range(_TRIES):
        yield _arguments(domain, rng, turn)


def near_constants(domain: Domain) -> list[tuple[Any, ...]]:
    """Lists inputs on and beside the numbers and short strings in the code, which is where it branches."""
    constants = [node.value for node in walk(domain.function.node) if isinstance(node, ast.Constant)]
    ordinary = ordinary_input(domain)
    found = []
    for index, shape in enumerate(domain.shapes):
        is_list = shape.kind == "list"
        for value in sorted(_values_near(constants, shape.items[0] if is_list else shape)):
            found.append((*ordinary[:index], [value] if is_list else value, *ordinary[index + 1 :]))
    return sorted(Random(0).sample(found, min(len(found), _MOST_NEAR_CONSTANTS)), key=simplicity)


def _values_near(constants: list[Any], shape: Shape) -> set[Any]:
    """Returns the values of that shape that equal a constant, lie next to it, or contain a part of it."""
    if shape.kind in ("int", "float"):
        large = [each for each in constants if type(each) is int and max(_SMALL) <= each <= 10**5]
        numbers = {each + step for each in large for step in (-1, 0, 1)}
        return numbers if shape.kind == "int" else set(map(float, numbers))
    if shape.kind != "str" or not is_plain(shape):
        return set()
    short = [each for each in constants if type(each) is str and 0 < len(each) <= 12]
    pieces = {piece for each in short for piece in (each, each[0], each[-1])}
    return {text for p in pieces for text in (p, f"b{p}", f"{p}b", f"b{p}b", f"b{p.swapcase()}")}


def value_of_shape(shape: Shape, turn: int) -> Any:
    """Returns a value of the shape. Each turn gives its own, and the first turns give the edge cases."""
    return _Generator(Random(turn), Range()).argument(shape, turn, is_first=True)


def ordinary_input(domain: Domain) -> tuple[Any, ...]:
    """Returns arguments that are small, and no edge case."""
    return _arguments(domain, Random(0), turn=7)


def _arguments(domain: Domain, rng: Random, turn: int) -> tuple[Any, ...]:
    """Generates a value for each parameter. They are all of one size, except at every third turn."""
    args = []
    for position, (shape, limits) in enumerate(zip(domain.shapes, domain.ranges, strict=True)):
        own_turn = rng.randrange(_TRIES) if position > 0 and turn % 3 == 2 else turn
        value = _Generator(rng, limits).argument(shape, own_turn, is_first=position == 0)
        if domain.sorted and shape.kind == "list" and is_plain(shape) and not shape.items[0].items:
            value.sort()
        args.append(value)
    return tuple(args)


class _Generator:
    """Makes random values whose numbers lie within a range."""

    def __init__(self, rng: Random, limits: Range) -> None:
        self._rng, self._limits = rng, limits

    def argument(self, shape: Shape, turn: int, *, is_first: bool) -> Any:
        """Makes a whole argument.

        The first number and any plain text go through a fixed list, turn by turn.
        """
        if shape.kind in ("int", "float") and (is_first or turn <= 1):
            pool = _SMALL if shape.kind == "int" else _FRACTIONS
            number = pool[turn % len(pool)]
            return number + self._limits.least if self._limits.least > 1 else number
        if shape == STR and turn < len(_WORDS):
            return _WORDS[turn]
        return self._value(shape, _LENGTHS[turn % len(_LENGTHS)])

    def _value(self, shape: Shape, length: int) -> Any:
        """Makes a random value of the shape. If that is a text or a collection, it has about that length."""
        rng = self._rng
        match shape.kind:
            case "int" | "float":
                return self._number(_SMALL if shape.kind == "int" else _FRACTIONS)
            case "bool":
                return rng.random() < 0.5
            case "str":
                return self._text(shape.samples, length)
            case "bytes":
                return self._text(shape.samples, length).encode()
            case "either":
                return self._value(rng.choice((shape.items[0], *shape.items)), length)
            case "choice":
                return _literal(rng.choice(shape.samples))
            case "source":
                return SourceValue(rng.choice(shape.samples))
            case "call":
                arguments = [self._value(item, rng.choice((length, 2, 3))) for item in shape.items]
                return SourceValue(shape.samples[0].format(*map(repr, arguments)))
            case "tuple" | "row" | "record":
                return self._fixed_parts(shape)
        return self._collection(shape, length)

    def _number(self, pool: Sequence[float]) -> float:
        """Picks a number within the range.

        One time in three it is among the first four, so that some repeat.
        """
        allowed = [number for number in pool if self._limits.least <= number <= self._limits.most] or [1]
        return self._rng.choice(allowed[: self._rng.choice((4, 99, 99))])

    def _fixed_parts(self, shape: Shape) -> Any:
        """Makes a tuple, a row or a record. A pair of numbers is in order, since it may be an interval."""
        parts = list(map(self._item, shape.items))
        if shape.items in ((INT, INT), (FLOAT, FLOAT)):
            parts.sort()
        if shape.kind == "record":
            return dict(zip(shape.samples, parts, strict=True))
        return tuple(parts) if shape.kind == "tuple" else parts

    def _collection(self, shape: Shape, length: int) -> Any:
        """Makes a list, a sequence, a set or a dict of that length, or a small square matrix."""
        item = shape.items[0]
        if shape.kind == "matrix":
            side = range(min(length, 4))
            return [[self._item(item) for _ in side] for _ in side]
        if shape.kind == "dict":
            return {self._item(item): self._item(shape.items[1]) for _ in range(length)}
        items = [self._item(item) for _ in range(length)]
        return {"list": list, "sequence": tuple, "set": set}[shape.kind](items)

    def _item(self, shape: Shape) -> Any:
        return self._value(shape, self._rng.randint(1, 3))

    def _text(self, samples: tuple[str, ...], length: int) -> str:
        """Makes a text like one of the samples, or of a few letters if there are none."""
        rng = self._rng
        if not any(samples):
            return "".join(rng.choices(rng.choice(("ab", "abcde", "aeb AB")), k=length))
        sample = rng.choice([sample for sample in samples if sample])
        if len(samples) > 1 and rng.random() < 0.2:
            return sample
        words = sample.split()
        if any(char.isdigit() for char in sample):
            # Digits mark a format, such as a date: keep the format, and change a digit.
            spot = rng.choice([index for index, char in enumerate(sample) if char.isdigit()])
            return sample[:spot] + rng.choice("123456789") + sample[spot + 1 :]
        if len(words) > 1 and rng.random() < 0.7:
            return " ".join(rng.choices(words, k=min(length, 4)))
        return "".join(rng.choices(sample, k=length))


def _literal(text: str) -> Any:
    """Returns the value of a literal's source, or None if it is no literal."""
    try:
        return value_of(expression(text))
    except ValueError:
        return None
