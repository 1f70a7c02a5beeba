"""Says which inputs the request and the code allow. Only those may decide between two versions."""

import ast
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.code.inputs.shapes import COLLECTIONS, Shape
from redraft.code.inputs.usage import ValueUsage
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, WILD
from redraft.text.python.outline import Function
from redraft.text.python.source import walk

_SIZED = (str, bytes, list, tuple, set, dict)


@dataclass(frozen=True)
class Range:
    """Bounds what one parameter may hold: its number or the numbers in it, and its length."""

    least: float = -math.inf
    most: float = math.inf
    shortest: float = 0
    longest: float = math.inf
    may_be_negative: bool = False
    """Its `least` of 0 is only a guess, so a negative number is doubtful and not ruled out."""

    def holds(self, value: Any) -> bool:
        if isinstance(value, _SIZED) and not self.shortest <= len(value) <= self.longest:
            return False
        is_unbounded = (self.least, self.most) == (-math.inf, math.inf)
        return is_unbounded or all(self.least <= number <= self.most for number in numbers_in(value))

    def standing(self, value: Any) -> int:
        """Returns ALLOWED for a value within the range, and DOUBTFUL or WILD for one outside it."""
        if self.holds(value):
            return ALLOWED
        return DOUBTFUL if self.may_be_negative and replace(self, least=-math.inf).holds(value) else WILD


def numbers_in(value: Any) -> Iterator[float]:
    """Yields the value if it is a number, or else every number among its items at any depth."""
    if isinstance(value, list | tuple | set | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from numbers_in(item)
    elif type(value) in (int, float):
        yield value


class ParameterLimits:
    """Holds what the request, the docstring, the code and its callers say of one function's parameters."""

    def __init__(self, function: Function, allowed: AllowedInputs, seen: list[dict[str, Any]]) -> None:
        """`seen` are the arguments of the user's examples and tests. Whatever they show is allowed."""
        self.function, self._seen = function, seen
        self.allowed = allowed.with_docstring(ast.get_docstring(function.node))
        self.usages = {name: ValueUsage.of(name, function.node) for name in function.every_name}
        self._ranges: dict[object, Range] = {}

    def range_of(self, name: str, shape: Shape, *, beside_collection: bool) -> Range:
        """Returns the range of a parameter that has that shape."""
        key = name, shape, beside_collection
        if key not in self._ranges:
            stated = self._stated_range(name, shape)
            if stated.least == -math.inf:
                stated = self._with_floor(stated, name, shape, beside_collection)
            self._ranges[key] = _widened(stated, self._passed(name))
        return self._ranges[key]

    def _passed(self, name: str) -> list[Any]:
        return [arguments[name] for arguments in self._seen if name in arguments]

    def _stated_range(self, name: str, shape: Shape) -> Range:
        """Returns the bounds that the request or the docstring gives for a parameter."""
        if shape.kind in COLLECTIONS:
            least, most = self.allowed.items(name.lower())
        else:
            least, most = self.allowed.number(name.lower(), alone=len(self.function.needed) == 1)
        return Range(least, most, *self.allowed.length(name.lower()))

    def _with_floor(self, stated: Range, name: str, shape: Shape, beside_collection: bool) -> Range:
        """Gives a range with no stated least number the one that the request's words or the code imply."""
        if self.allowed.positive:
            return replace(stated, least=1 if any(part.kind == "int" for part in shape.parts()) else 1e-9)
        if self.allowed.never_negative:
            return replace(stated, least=0)
        if self.allowed.may_be_negative:
            return stated
        usage = self.usages[name].items if shape.kind in COLLECTIONS else self.usages[name]
        is_recursed_on = self.function.recursive and shape.kind == "int" and not beside_collection
        if is_recursed_on or usage.bounds_a_loop or usage.is_a_length:
            return replace(stated, least=0, may_be_negative=usage.is_tested_for_sign)
        if usage.is_position:
            return replace(stated, least=0, may_be_negative=True)
        return stated

    @cached_property
    def wants_sorted(self) -> bool:
        """Says whether lists must be sorted: by the request or a binary search, if callers agree."""
        lists = [each for arguments in self._seen for each in arguments.values() if isinstance(each, list)]
        if not all(_is_ascending(each) for each in lists if len(each) > 2):
            return False
        return bool(self.allowed.sorted) or _bisects(self.function.node)

    def holds_intervals(self, name: str) -> bool:
        """Says whether a parameter's items are pairs of which one's start is compared with another's end."""
        pairs = self.usages[name].items
        is_compared = pairs.at(0).is_ordered_against(pairs.at(1))
        return is_compared and not any(map(_has_backward_pair, self._passed(name)))


class Domain:
    """Holds the allowed inputs for some of a function's parameters, when those have certain shapes."""

    def __init__(self, limits: ParameterLimits, names: Sequence[str], shapes: Sequence[Shape]) -> None:
        self._limits, self._allowed, self.names, self.shapes = limits, limits.allowed, names, shapes
        self.function = limits.function
        self.usages = [limits.usages[name] for name in names]
        has_collection = any(shape.kind in COLLECTIONS for shape in shapes)
        self.ranges = [
            limits.range_of(name, shape, beside_collection=has_collection)
            for name, shape in zip(names, shapes, strict=True)
        ]
        self.sorted, self.plain_text = limits.wants_sorted, limits.allowed.plain_text

    def standing(self, args: Sequence[Any]) -> int:
        """Says how likely a caller is to pass these values, one for each parameter, whatever their types."""
        if self._breaks_a_rule(args):
            return WILD
        by_range = [limits.standing(value) for limits, value in zip(self.ranges, args, strict=False)]
        has_unequal_lists = len({len(value) for value in args if isinstance(value, list | tuple)}) > 1
        return max(*by_range, self._standing_of_positions(args), DOUBTFUL if has_unequal_lists else ALLOWED)

    def _breaks_a_rule(self, args: Sequence[Any]) -> bool:
        """Says whether the values break a rule on plain text, order, distinct items or lengths."""
        texts = [value for value in args if isinstance(value, str)]
        lists = [value for value in args if isinstance(value, list | tuple)]
        if self.plain_text and not all(map(str.isascii, texts)):
            return True
        if self.sorted and not all(map(_is_ascending, lists)):
            return True
        if self._allowed.distinct and any(len(set(map(repr, items))) < len(items) for items in lists):
            return True
        if self._allowed.equal_lengths and len(set(map(len, [*texts, *lists]))) > 1:
            return True
        backward = [name for name, value in zip(self.names, args, strict=False) if _has_backward_pair(value)]
        return any(map(self._limits.holds_intervals, backward))

    def _standing_of_positions(self, args: Sequence[Any]) -> int:
        """Doubts a whole number that may be a position in the sequence beside it, but lies outside that."""
        sequence = next((value for value in args if isinstance(value, list | tuple | str)), None)
        if sequence is None:
            return ALLOWED
        found = ALLOWED
        for name, usage, value in zip(self.names, self.usages, args, strict=False):
            if type(value) is not int or 0 < value < len(sequence):
                continue
            if value > len(sequence) and self._allowed.within_length(name.lower()):
                return WILD
            if usage.is_position or usage.bounds_a_loop or not usage.is_sought:
                found = DOUBTFUL
        return found


def _widened(limits: Range, passed: list[Any]) -> Range:
    """Widens a range to hold the values that callers passed.

    One negative number lifts a floor of 0 or more.
    """
    numbers = list(numbers_in(passed))
    lengths = [len(value) for value in passed if isinstance(value, _SIZED)]
    least = min([limits.least, *numbers])
    if least < 0 <= limits.least:
        least = -math.inf
    return replace(
        limits, least=least, most=max([limits.most, *numbers]), shortest=min([limits.shortest, *lengths])
    )


def _bisects(function: ast.AST) -> bool:
    """Says whether a function does a binary search: by `bisect`, or in a `while` that halves two bounds."""
    for loop in (node for node in walk(function) if isinstance(node, ast.While)):
        for node in walk(loop):
            match node:
                case ast.BinOp(
                    ast.BinOp(ast.Name(), _, ast.Name()), ast.FloorDiv() | ast.RShift(), ast.Constant()
                ):
                    return True
    parameters = {node.arg for node in walk(function) if isinstance(node, ast.arg)}
    calls = [node for node in walk(function) if isinstance(node, ast.Call) and node.args]
    return any(
        "bisect" in ast.unparse(call.func) and ast.unparse(call.args[0]) in parameters for call in calls
    )


def _has_backward_pair(value: Any) -> bool:
    """Says whether it is a list that holds a pair whose first part is the greater."""
    if not isinstance(value, list):
        return False
    return any(
        isinstance(item, list | tuple) and len(item) == 2 and not _is_ascending(item) for item in value
    )


def _is_ascending(values: Sequence[Any]) -> bool:
    try:
        return list(values) == sorted(values)
    except TypeError:
        return True
