"""Which inputs the request allows. Only those may decide between two versions."""

import ast
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from redraft.checks.code.outline import Function
from redraft.checks.code.shapes import COLLECTIONS, Shape, conforms
from redraft.checks.code.source import dotted, names_read

_COUNT = r"[nkm]\d?|\w*(?:count|size|length|index|idx|width|height|depth|limit|times|steps|rows|cols|amount)"
_QUANTITY = r"\w*(?:coin|weight|price|height|radius|capacity|duration|digit|denomination)s?|ages?"
_POSITION = r"[kij]|\w*(?:index|idx|pos|position|size|window|width|start|end|lo|hi|low|high|left|right)"
_GIVEN = r"\b(?:given|takes?|accepts?|receives?|for|is|are|be|only|assum\w+|(?:list|array|tuple|set)s? of)"
_SOME = r"(?: (?:a|an|two|three|the|any|all|always|strictly))* "
_NUMBER = r"(-?\d[\d,]{0,14}(?: ?(?:\^|\*\*) ?\d{1,2})?)(?![\d*^e]|\.\d)"
_SORTED = (
    r"\b(?:given|takes?|accepts?|in|from|of|two|merges?|search\w*)(?: an?| two| the)? (?:already )?sorted "
    r"(?:list|arr|seq|input|integer|number)|binary.?search|bisect|in_sorted|merge_sorted|already sorted"
    r"|(?:assum\w+|input|given)[^.\n]{0,30}\b(?:is|are) sorted"
)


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
        self, function: Function, shapes: Sequence[Shape], request: str, known: Sequence[tuple[Any, ...]]
    ) -> None:
        """`known` are arguments from the user's examples and tests: what they show is allowed."""
        text = f"{request[:20_000]}\n{ast.get_docstring(function.node) or ''}".lower()
        self._text = text.replace("≤", "<=").replace("≥", ">=").replace("`", "")
        self._function, self.shapes = function, shapes
        self._names = [name.lower() for name in function.names]
        columns = [[args[index] for args in known] for index in range(len(shapes))]
        self.ranges = [self._range(index, seen) for index, seen in enumerate(columns)]
        self.equal_lengths = self._says(r"\b(?:same|equal) (?:length|size)")
        self.distinct = self._says(rf"{_GIVEN}{_SOME}(?:distinct|unique) ")
        self.plain_text = self._says(r"ascii|english|a-z|lower.?case letters|only|consists? of|single space")
        self.sorted = self._wants_sorted([value for seen in columns for value in seen])

    def standing(self, args: Sequence[Any]) -> Standing:
        if not all(map(conforms, args, self.shapes)) or not all(map(Range.holds, self.ranges, args)):
            return Standing.EXCLUDED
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
                if re.search(rf"\b{name} ?<=? ?(?:len\(|\w+\.length)", self._text) and value > lengths[0]:
                    return Standing.EXCLUDED
                if not 0 < value < lengths[0]:
                    return Standing.DOUBTFUL
        return Standing.DOUBTFUL if len({len(value) for value in lists}) > 1 else Standing.ALLOWED

    def _says(self, pattern: str) -> bool:
        return bool(re.search(pattern, self._text))

    def _range(self, index: int, seen: list[Any]) -> Range:
        name, shape = re.escape(self._names[index]), self.shapes[index]
        whole = shape.kind in COLLECTIONS
        least, most = self._bounds(rf"{name}\[\w\]" if whole else name)
        if not whole and len(self.shapes) == 1 and (least, most) == (-math.inf, math.inf):
            least, most = self._bounds("(?:n|num|number)")
        if least == -math.inf:
            least = self._floor(index)
        shortest, longest = self._bounds(rf"(?:len\({name}\)|{name}\.length)")
        if self._says(r"non.?empty|(?:not|never) (?:be )?empty|at least (?:one|1) "):
            shortest = max(shortest, 1)
        if self._says(r"at least (?:two|2)\b"):
            shortest = max(shortest, 2)
        numbers = list(numbers_in(seen))
        lengths = [len(value) for value in seen if isinstance(value, str | list | tuple | set | dict)]
        if any(number < 0 for number in numbers) and least >= 0:
            least = -math.inf
        return Range(
            min([least, *numbers]), max([most, *numbers]), min([max(shortest, 0), *lengths]), longest
        )

    def _bounds(self, term: str) -> tuple[float, float]:
        least, most = -math.inf, math.inf
        term = rf"(?<![\w.]){term}(?![\w(\[.]\w)(?!\w)"
        for line in re.split(r"\.\s|\n", self._text):
            # "Return 0 if n < 2" gives a case and not a bound.
            if len(line) > 300 or re.search(r"\b(?:if|when|unless|while)\b|rais|\breturns? \S+ for", line):
                continue
            if found := re.search(rf"{_NUMBER} ?<(=?) ?{term}", line):
                least = _number(found[1]) + (not found[2])
            if found := re.search(rf"{term} ?>(=?) ?{_NUMBER}", line):
                least = _number(found[2]) + (not found[1])
            if found := re.search(rf"{term} ?<(=?) ?{_NUMBER}", line):
                most = _number(found[2]) - (not found[1])
            if found := re.search(
                rf"{term} (?:is |will be )?(?:between|from) {_NUMBER} (?:and|to) {_NUMBER}", line
            ):
                least, most = _number(found[1]), _number(found[2])
        return (least, most) if least <= most else (-math.inf, math.inf)

    def _floor(self, index: int) -> float:
        if self._says(rf"{_GIVEN}{_SOME}(?:positive|natural)\b(?! (?:or|and) neg)"):
            return 1 if any(part.kind == "int" for part in self.shapes[index].parts()) else 1e-9
        if re.fullmatch(_QUANTITY, self._names[index]):
            return 0
        if self._says(r"non.?negative|no negative|not negative|unsigned"):
            return 0
        welcomes = r"(?:including|also|handles?|supports?|works? (?:for|with)|(?:may|can) be) negative"
        if self._says(welcomes) and not self._says("raise|reject"):
            return -math.inf
        return 0 if self.shapes[index].kind == "int" and self._counts(index) else -math.inf

    def _counts(self, index: int) -> bool:
        """Whether the parameter says how many, so that nobody means it to be negative."""
        if re.fullmatch(_COUNT, self._names[index]):
            return True
        if self._function.recursive and not any(shape.kind in COLLECTIONS for shape in self.shapes):
            return True
        return any(
            self._function.names[index] in names_read(node.test if isinstance(node, ast.While) else node)
            for node in ast.walk(self._function.node)
            if isinstance(node, ast.While)
            or (isinstance(node, ast.Call) and re.search("range|sqrt|factorial|log", dotted(node.func)))
        )

    def _wants_sorted(self, seen: list[Any]) -> bool:
        lists = [value for value in seen if isinstance(value, list) and len(value) > 2]
        if not all(map(_ascending, lists)):
            return False
        halves = any(
            isinstance(node, ast.While) and names_read(node) & {"mid", "middle"}
            for node in ast.walk(self._function.node)
        )
        named = re.search(_SORTED, self._function.name) or any("sorted" in name for name in self._names)
        return bool(halves or named or self._says(_SORTED) or self._function.name == "merge")


def _number(text: str) -> float:
    base, *power = re.split(r"\^|\*\*", text.replace(",", ""))
    return math.copysign(min(abs(int(base)) ** int(power[0]), 10**18), int(base)) if power else int(base)


def _ascending(values: Sequence[Any]) -> bool:
    try:
        return list(values) == sorted(values)
    except TypeError:
        return True
