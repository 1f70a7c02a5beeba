"""Which arguments grow when a function is tried on larger and larger inputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from redraft.code.inputs.callee import Callee
from redraft.code.inputs.domain import Domain, Standing
from redraft.code.inputs.generate import ordinary_input
from redraft.code.inputs.shapes import COLLECTIONS, Shape
from redraft.code.watching import sized
from redraft.text.python.literals import Arguments
from redraft.text.python.outline import Function

ArgumentPlan = tuple[str, Shape, str]
"""How one argument is built for a given size: see `watching.sized.arguments`."""

_LARGE_NUMBERS = (13, 15, 16, 20, 25, 36, 49, 64, 79, 97, 100, 121, 153, 255, 561, 1000, 1024, 1729, 12345)
_LARGE_LENGTHS = (13, 16, 40, 150, 1100)
_ODD = r"\b(?:inf|nan)j?[,)\]}:]"
_SIZE = r"[nm]\d?|\w*(?:count|limit|length|amount|capacity|exp|exponent|power|steps|rows|cols|terms|upto)"
_TARGET = r"[xt]|\w*(?:target|value|val|item|key|total|sum|needle|elem|element|goal|threshold)"
_SETTING = (
    r"k|\w*(?:base|mod|modulus|radix|width|window|size|sub|substring|pattern|needle|char|sep|fix|old|new)"
)


def slots_for(function: Function, domain: Domain, rows: list[tuple[Any, ...]]) -> tuple[ArgumentPlan, ...]:
    names = [name.lower() for name in function.names]
    kinds = [shape.kind for shape in domain.shapes]
    settings = {i for i in range(len(kinds)) if re.fullmatch(_SETTING, names[i]) and len(kinds) > 1}
    collections = [i for i, kind in enumerate(kinds) if kind in COLLECTIONS]
    numbers = [i for i, kind in enumerate(kinds) if kind == "int"]
    growing = [i for i in collections if i not in settings or kinds[i] != "str"]
    growing += [i for i in numbers if re.fullmatch(_SIZE, names[i])]
    growing = growing or [i for i in numbers if i not in settings] or numbers or collections
    ordinary = rows[0] if rows else ordinary_input(domain)
    slots: list[ArgumentPlan] = []
    for index, shape in enumerate(domain.shapes):
        if index in growing:
            trails = not collections and index != growing[-1]
            slots.append(("trails" if trails else "grows", shape, ""))
        elif collections and shape.kind in ("int", "float") and re.fullmatch(_TARGET, names[index]):
            slots.append(("absent", shape, ""))
        else:
            value = 3 if shape.kind == "int" and not rows else ordinary[index]
            slots.append(("fixed", shape, repr(value)))
    return tuple(slots) if growing else ()


@dataclass(frozen=True)
class GrowthPlan:
    """How a function's inputs are grown."""

    slots: tuple[ArgumentPlan, ...] = ()
    """Empty when no argument can grow."""
    largest: float = 0
    families: tuple[int, ...] = sized.FAMILIES

    def at(self, size: int, family: int) -> Arguments:
        return Arguments(tuple(sized.arguments(list(self.slots), size, family)))


def plan_for(callee: Callee, domain: Domain) -> GrowthPlan:
    """Only literals can be grown, and they are passed by position."""
    names = callee.function.needed
    if names != callee.function.names[: len(names)]:
        return GrowthPlan()
    function = replace(callee.function, parameters=tuple(map(callee.function.parameter, names)))
    rows = [tuple(row[name] for name in names) for row in callee.seen if row.keys() >= set(names)]
    # Infinity and NaN are edge cases that no literal can spell, and no model for other inputs.
    slots = slots_for(function, domain, [row for row in rows if not re.search(_ODD, repr(row))])
    if any(part.kind in ("call", "source") for _, shape, _ in slots for part in shape.parts()):
        return GrowthPlan()
    growing = [limits for (role, _, _), limits in zip(slots, domain.ranges, strict=False) if role == "grows"]
    is_collection = any(role == "grows" and shape.kind != "int" for role, shape, _ in slots)
    largest = min((limits.longest if is_collection else limits.most for limits in growing), default=0)
    if not is_collection:
        return GrowthPlan(slots, largest, sized.FAMILIES[:2])
    return GrowthPlan(slots, largest, (sized.SORTED,) if domain.sorted else sized.FAMILIES)


def large_inputs(slots: tuple[ArgumentPlan, ...], domain: Domain) -> Iterator[list[Any]]:
    kinds = {shape.kind for role, shape, _ in slots if role == "grows"}
    sizes = _LARGE_NUMBERS if kinds == {"int"} else _LARGE_LENGTHS[: 2 if "matrix" in kinds else None]
    for size in sizes if slots else ():
        args = sized.arguments(list(slots), size, sized.SORTED if domain.sorted else sized.SHUFFLED)
        if domain.standing(args) is not Standing.EXCLUDED:
            yield args
