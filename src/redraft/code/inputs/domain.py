"""Which inputs the request allows. Only those may decide between two versions."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import Any

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.code.inputs.shapes import COLLECTIONS, Shape, conforms
from redraft.text.python.outline import Function
from redraft.text.python.source import dotted, names_read, walk

_COUNT = r"[nkm]\d?|\w*(?:count|size|length|index|idx|width|height|depth|limit|times|steps|rows|cols|amount)"
_QUANTITY = r"\w*(?:coin|weight|price|height|radius|capacity|duration|digit|denomination)s?|ages?"
_POSITION = r"[kij]|\w*(?:index|idx|pos|position|size|window|width|start|end|lo|hi|low|high|left|right)"


class Standing(IntEnum):
    ALLOWED = 0
    DOUBTFUL = 1
    """The request may rule it out in words: a disagreement on it counts, but a crash does not."""
    EXCLUDED = 2


@dataclass(frozen=True)
class Range:
    """What one parameter may hold: its number or the numbers in it, and how many."""

    least: float = -math.inf
    most: float = math.inf
    shortest: float = 0
    longest: float = math.inf

    def holds(self, value: Any) -> bool:
        sized = isinstance(value, str | bytes | list | tuple | set | dict)
        if sized and not self.shortest <= len(value) <= self.longest:
            return False
        unbounded = (self.least, self.most) == (-math.inf, math.inf)
        return unbounded or all(self.least <= number <= self.most for number in numbers_in(value))


def numbers_in(value: Any) -> Iterator[float]:
    if isinstance(value, list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(item)
    elif type(value) in (int, float):
        yield value


class Domain:
    def __init__(
        self,
        function: Function,
        shapes: Sequence[Shape],
        allowed: AllowedInputs,
        known: Sequence[tuple[Any, ...]],
    ) -> None:
        """`known` are arguments from the user's examples and tests: what they show is allowed."""
        self._allowed = allowed = allowed.with_docstring(ast.get_docstring(function.node))
        self._function, self.shapes = function, shapes
        self._names = [name.lower() for name in function.names]
        columns = [[args[index] for args in known] for index in range(len(shapes))]
        self.ranges = [self._range(index, seen) for index, seen in enumerate(columns)]
        self.equal_lengths, self.distinct = allowed.equal_lengths, allowed.distinct
        self.plain_text = allowed.plain_text
        self.sorted = self._wants_sorted([value for seen in columns for value in seen])

    def standing(self, args: Sequence[Any]) -> Standing:
        return self.of_values(args) if all(map(conforms, args, self.shapes)) else Standing.EXCLUDED

    def of_values(self, args: Sequence[Any]) -> Standing:
        """Whatever their kinds."""
        outside = [
            i for i, (r, value) in enumerate(zip(self.ranges, args, strict=False)) if not r.holds(value)
        ]
        if not all(self._may_be_negative(i, args[i]) for i in outside) or any(
            map(_backwards, self._names, args)
        ):
            return Standing.EXCLUDED
        if self.plain_text and not all(value.isascii() for value in args if isinstance(value, str)):
            return Standing.EXCLUDED
        return max(self._of_the_whole(args), Standing.DOUBTFUL if outside else Standing.ALLOWED)

    def _may_be_negative(self, index: int, value: Any) -> bool:
        """Whether only its name says that it is not, or the code itself looks at its sign."""
        name, limits = self._names[index], self.ranges[index]
        stated = (
            self._allowed.never_negative or self._allowed.number(name, alone=len(self.shapes) == 1)[0] == 0
        )
        if stated or limits.least != 0 or not replace(limits, least=-math.inf).holds(value):
            return False
        loose = re.fullmatch(r"[nm]\d?|\w*(?:index|idx|amount)", name) and not self._is_looped_on(index)
        return bool(loose) or any(_tests_sign(node, name) for node in walk(self._function.node))

    def _of_the_whole(self, args: Sequence[Any]) -> Standing:
        lists = [value for value in args if isinstance(value, list | tuple)]
        if self.sorted and not all(map(_ascending, lists)):
            return Standing.EXCLUDED
        if self.distinct and any(len(set(map(repr, value))) < len(value) for value in lists):
            return Standing.EXCLUDED
        lengths = [len(value) for value in args if isinstance(value, list | tuple | str)]
        if len(set(lengths)) > 1 and self.equal_lengths:
            return Standing.EXCLUDED
        for name, value in zip(self._names, args, strict=False):
            if type(value) is int and lengths and re.fullmatch(f"n|{_POSITION}", name):
                if self._allowed.within_length(name) and value > lengths[0]:
                    return Standing.EXCLUDED
                if not 0 < value < lengths[0]:
                    return Standing.DOUBTFUL
        return Standing.DOUBTFUL if len({len(value) for value in lists}) > 1 else Standing.ALLOWED

    def _range(self, index: int, seen: list[Any]) -> Range:
        name = self._names[index]
        if self.shapes[index].kind in COLLECTIONS:
            least, most = self._allowed.items(name)
        else:
            least, most = self._allowed.number(name, alone=len(self.shapes) == 1)
        if least == -math.inf:
            least = self._floor(index)
        shortest, longest = self._allowed.length(name)
        numbers = list(numbers_in(seen))
        lengths = [len(value) for value in seen if isinstance(value, str | list | tuple | set | dict)]
        if any(number < 0 for number in numbers) and least >= 0:
            least = -math.inf
        return Range(min([least, *numbers]), max([most, *numbers]), min([shortest, *lengths]), longest)

    def _floor(self, index: int) -> float:
        if self._allowed.positive:
            return 1 if any(part.kind == "int" for part in self.shapes[index].parts()) else 1e-9
        if re.fullmatch(_QUANTITY, self._names[index]) or self._allowed.never_negative:
            return 0
        if self._allowed.may_be_negative:
            return -math.inf
        return 0 if self.shapes[index].kind == "int" and self._counts(index) else -math.inf

    def _counts(self, index: int) -> bool:
        """Whether the parameter says how many, so that nobody means it to be negative."""
        return bool(re.fullmatch(_COUNT, self._names[index])) or self._is_looped_on(index)

    def _is_looped_on(self, index: int) -> bool:
        if self._function.recursive and not any(shape.kind in COLLECTIONS for shape in self.shapes):
            return True
        return any(
            self._function.names[index] in names_read(node.test if isinstance(node, ast.While) else node)
            for node in walk(self._function.node)
            if isinstance(node, ast.While)
            or (isinstance(node, ast.Call) and re.search("range|sqrt|factorial|log", dotted(node.func)))
        )

    def _wants_sorted(self, seen: list[Any]) -> bool:
        lists = [value for value in seen if isinstance(value, list) and len(value) > 2]
        if not all(map(_ascending, lists)):
            return False
        halves = any(
            isinstance(node, ast.While) and names_read(node) & {"mid", "middle"}
            for node in walk(self._function.node)
        )
        named = any("sorted" in name for name in self._names)
        return bool(halves or named or self._allowed.sorted)


def _tests_sign(node: ast.AST, name: str) -> bool:
    match node:
        case ast.Call(ast.Name("abs"), [ast.Name(held)]) | ast.UnaryOp(ast.USub(), ast.Name(held)):
            return held.lower() == name
        case ast.Compare(ast.Name(held), [ast.Lt() | ast.GtE()], [ast.Constant(0)]):
            return held.lower() == name
    return False


def _backwards(name: str, value: Any) -> bool:
    """Whether it holds an interval that ends before it starts."""
    if not (re.search("intervals|ranges|spans|meetings", name) and isinstance(value, list)):
        return False
    return any(isinstance(item, list | tuple) and len(item) == 2 and not _ascending(item) for item in value)


def _ascending(values: Sequence[Any]) -> bool:
    try:
        return list(values) == sorted(values)
    except TypeError:
        return True
