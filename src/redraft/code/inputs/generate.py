"""Small inputs of a given shape: the same on every run, with the edge cases first."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from random import Random
from typing import Any

from redraft.code.inputs.domain import Domain, Range, numbers_in
from redraft.code.inputs.shapes import PROSE, STR, Shape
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
)
_UNTIDY = (" a", "a ", "a  b", "a\tb", "a\nb", "a\n", "a_b", "a-b", "it's", "é", "Café au lait")
_LENGTHS = (0, 1, 1, 2, 2, 2, 3, 3, 3, 3, 4, 4, 4, 5, 5, 6, 7, 8)
_TRIES = 54
_MOST_NEAR_CONSTANTS = 60


@dataclass(frozen=True)
class Written:
    """A value that exists only as the source that makes it."""

    source: str

    def __repr__(self) -> str:
        return self.source


def magnitude(args: Any) -> float:
    """How large a call is: its longest collection, or its largest bare number."""
    sizes = [abs(v) if type(v) in (int, float) else len(v) if hasattr(v, "__len__") else 0 for v in args]
    return max([size for size in sizes if size == size], default=0)


def simplicity(args: Any) -> tuple[float, int, bool]:
    """Sorts the input that is easiest to read first."""
    return magnitude(args), len(repr(args)), any(number < 0 for number in numbers_in(args))


def is_plain(shape: Shape) -> bool:
    """Whether any value of the shape makes sense, unlike a date in a string or a row of a table."""
    return not any(
        part.kind in ("choice", "matrix", "row", "record", "tuple")
        or not all(sample.replace(" ", "").isalpha() or not sample for sample in part.samples)
        for part in shape.parts()
    )


def small_inputs(domain: Domain) -> Iterator[tuple[Any, ...]]:
    maker = _Maker(domain)
    for turn in range(_TRIES):
        yield maker.arguments(turn)


def untidy_texts(domain: Domain) -> Iterator[tuple[Any, ...]]:
    """Text as it really comes, for a parameter of which neither an example nor the request says more."""
    ordinary = ordinary_input(domain)
    for index, shape in enumerate(domain.shapes):
        for text in _UNTIDY if shape in (STR, PROSE) and not domain.plain_text else ():
            yield (*ordinary[:index], text, *ordinary[index + 1 :])


def near_constants(function: ast.AST, domain: Domain) -> list[tuple[Any, ...]]:
    """Inputs on and beside the numbers and short strings in the code, which is where its branches part."""
    constants = [node.value for node in walk(function) if isinstance(node, ast.Constant)]
    numbers = {
        c + step for c in constants if type(c) is int and max(_SMALL) <= c <= 10**5 for step in (-1, 0, 1)
    }
    pieces = {
        piece for c in constants if type(c) is str and len(c) <= 12 for piece in (c, c[:1], c[-1:]) if piece
    }
    texts = {text for p in pieces for text in (p, f"b{p}", f"{p}b", f"b{p}b", f"b{p.swapcase()}")}
    ordinary = ordinary_input(domain)
    found = []
    for index, shape in enumerate(domain.shapes):
        item = shape.items[0] if shape.kind == "list" else shape
        pools: dict[str, set[Any]] = {
            "int": numbers,
            "float": set(map(float, numbers)),
            "str": texts if is_plain(item) else set(),
        }
        for value in sorted(pools.get(item.kind, ())):
            found.append((*ordinary[:index], value if item is shape else [value], *ordinary[index + 1 :]))
    return sorted(Random(0).sample(found, min(len(found), _MOST_NEAR_CONSTANTS)), key=simplicity)


def value_of_shape(shape: Shape, turn: int) -> Any:
    return _Maker(None, turn).whole(shape, turn, 0)


def ordinary_input(domain: Domain) -> tuple[Any, ...]:
    return _Maker(domain).arguments(7)


class _Maker:
    def __init__(self, domain: Domain | None, seed: int = 0) -> None:
        self._domain, self._rng = domain, Random(seed)
        self._range = Range()

    def arguments(self, turn: int) -> tuple[Any, ...]:
        assert self._domain
        args = []
        for position, shape in enumerate(self._domain.shapes):
            self._range = self._domain.ranges[position]
            # Mostly, all the arguments are of one size; at times each has its own.
            own = position > 0 and turn % 3 == 2
            args.append(self.whole(shape, self._rng.randrange(_TRIES) if own else turn, position))
        return tuple(args)

    def whole(self, shape: Shape, turn: int, position: int) -> Any:
        if shape.kind in ("int", "float"):
            pool = _SMALL if shape.kind == "int" else _FRACTIONS
            if position > 0 and turn > 1:
                return self._value(shape, 0)
            number = pool[turn % len(pool)]
            return number + self._range.least if self._range.least > 1 else number
        if shape.kind == "str" and not shape.samples and turn < len(_WORDS):
            return _WORDS[turn]
        value = self._value(shape, _LENGTHS[turn % len(_LENGTHS)])
        if (
            self._domain
            and self._domain.sorted
            and shape.kind == "list"
            and is_plain(shape)
            and not shape.items[0].items
        ):
            value.sort()
        return value

    def _value(self, shape: Shape, length: int) -> Any:
        rng, kind = self._rng, shape.kind
        if kind in ("int", "float"):
            least, most = self._range.least, self._range.most
            pool = [n for n in (_SMALL if kind == "int" else _FRACTIONS) if least <= n <= most] or [1]
            return rng.choice(pool[: rng.choice((4, 99, 99))])
        if kind == "bool":
            return rng.random() < 0.5
        if kind == "either":
            return self._value(rng.choice((shape.items[0], *shape.items)), length)
        if kind == "source":
            return Written(rng.choice(shape.samples))
        if kind == "call":
            parts = [self._value(item, rng.choice((length, 2, 3))) for item in shape.items]
            return Written(shape.samples[0].format(*map(repr, parts)))
        if kind == "choice":
            return _literal(rng.choice(shape.samples))
        if kind in ("str", "bytes"):
            text = self._text(shape.samples, length)
            return text if kind == "str" else text.encode()
        if kind in ("tuple", "row", "record"):
            parts = [self._item(item) for item in shape.items]
            if (
                len(parts) == 2
                and shape.items[0] == shape.items[1]
                and shape.items[0].kind in ("int", "float")
            ):
                parts.sort()
            return {"tuple": tuple(parts), "row": parts}.get(kind) or dict(
                zip(shape.samples, parts, strict=True)
            )
        if kind == "matrix":
            return [
                [self._item(shape.items[0]) for _ in range(min(length, 4))] for _ in range(min(length, 4))
            ]
        if kind == "dict":
            return {self._item(shape.items[0]): self._item(shape.items[1]) for _ in range(length)}
        items = [self._item(shape.items[0]) for _ in range(length)]
        return {"list": list, "sequence": tuple, "set": set}[kind](items)

    def _item(self, shape: Shape) -> Any:
        return self._value(shape, self._rng.randint(1, 3))

    def _text(self, samples: tuple[str, ...], length: int) -> str:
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
    try:
        return value_of(expression(text))
    except ValueError:
        return None
