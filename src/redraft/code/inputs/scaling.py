"""Chooses which arguments grow when a function is tried on larger and larger inputs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from redraft.code.inputs.callee import Callee
from redraft.code.inputs.domain import Domain
from redraft.code.inputs.generate import ordinary_input
from redraft.code.inputs.shapes import COLLECTIONS, Shape, conforms
from redraft.code.inputs.usage import ValueUsage
from redraft.code.watching import sized
from redraft.code.watching.cases import WILD
from redraft.text.python.literals import Arguments

_LARGE_NUMBERS = (13, 15, 16, 20, 25, 36, 49, 64, 79, 97, 100, 121, 153, 255, 561, 1000, 1024, 1729, 12345)
_LARGE_LENGTHS = (13, 16, 40, 150, 1100)
_NOT_FINITE = re.compile(r"\b(?:inf|nan)j?[,)\]}:]")


class ArgumentPlan(NamedTuple):
    """Says how `watching.sized.arguments` builds one argument for a given size."""

    role: str
    shape: Shape
    literal: str = ""


@dataclass(frozen=True)
class GrowthPlan:
    """Says how a function's inputs are grown."""

    slots: tuple[ArgumentPlan, ...] = ()
    """There is one for each argument, or none if no argument can grow."""
    largest: float = 0
    families: tuple[int, ...] = sized.FAMILIES

    def at(self, size: int, family: int) -> Arguments:
        return Arguments(tuple(sized.arguments(list(self.slots), size, family)))


def plan_for(callee: Callee, domain: Domain) -> GrowthPlan:
    """Plans how to grow a callee's inputs. It is empty unless they are literals that go by position."""
    names = callee.function.needed
    if names != callee.function.names[: len(names)]:
        return GrowthPlan()
    if any(part.kind in ("call", "source") for shape in domain.shapes for part in shape.parts()):
        return GrowthPlan()
    slots = argument_plans(domain, _example_of(callee))
    growing = [
        (slot.shape, limits)
        for slot, limits in zip(slots, domain.ranges, strict=False)
        if slot.role == "grows"
    ]
    if all(shape.kind == "int" for shape, _ in growing):
        return GrowthPlan(slots, min((limits.most for _, limits in growing), default=0), sized.FAMILIES[:2])
    longest = min(limits.longest for _, limits in growing)
    return GrowthPlan(slots, longest, (sized.SORTED,) if domain.sorted else sized.FAMILIES)


def _example_of(callee: Callee) -> tuple[Any, ...] | None:
    """Returns the needed arguments of a call that someone wrote, unless they hold infinity or NaN."""
    names = callee.function.needed
    rows = (tuple(seen[name] for name in names) for seen in callee.seen if seen.keys() >= set(names))
    return next((row for row in rows if not _NOT_FINITE.search(repr(row))), None)


def argument_plans(domain: Domain, example: tuple[Any, ...] | None = None) -> tuple[ArgumentPlan, ...]:
    """Gives each argument its role, or returns nothing if none can grow. A fixed one keeps its example."""
    has_collection = any(shape.kind in COLLECTIONS for shape in domain.shapes)
    growing = _growing_beside_collections(domain) if has_collection else _growing_numbers(domain)
    if not growing:
        return ()
    ordinary = example or ordinary_input(domain)
    slots = []
    for index, (shape, usage) in enumerate(zip(domain.shapes, domain.usages, strict=True)):
        if index in growing:
            slots.append(ArgumentPlan("grows" if has_collection or index == growing[-1] else "trails", shape))
        elif has_collection and shape.kind in ("int", "float") and usage.is_sought and not usage.is_position:
            slots.append(ArgumentPlan("absent", shape))
        else:
            value = 3 if shape.kind == "int" and not example else ordinary[index]
            slots.append(ArgumentPlan("fixed", shape, repr(value)))
    return tuple(slots)


def _growing_beside_collections(domain: Domain) -> list[int]:
    """Picks by index the numbers that bound a range, and all collections but a text that is looked for."""
    arguments = list(enumerate(zip(domain.shapes, domain.usages, strict=True)))
    collections = [index for index, (shape, _) in arguments if shape.kind in COLLECTIONS]
    needles = {index for index, (shape, usage) in arguments if shape.kind == "str" and _is_needle(usage)}
    bounds = [index for index, (shape, usage) in arguments if shape.kind == "int" and _is_a_size(usage)]
    return [*([index for index in collections if index not in needles] or collections), *bounds]


def _is_needle(usage: ValueUsage) -> bool:
    """Says whether a text is only passed on, compared or measured, as a separator or a pattern is."""
    return not usage.attributes and not usage.items.mentions and (usage.is_sought or not usage.is_collection)


def _is_a_size(usage: ValueUsage) -> bool:
    """Says whether a number bounds a range and is no offset, as the width of a window is."""
    return usage.bounds_a_range and not usage.is_offset


def _growing_numbers(domain: Domain) -> list[int]:
    """Picks by index the whole numbers that the work grows with, or else all but the bases and moduli."""
    numbers = {
        index: domain.usages[index] for index, shape in enumerate(domain.shapes) if shape.kind == "int"
    }
    counted = [index for index, usage in numbers.items() if usage.bounds_a_range or usage.is_counted_down]
    return (
        counted or [index for index, usage in numbers.items() if not usage.is_only_a_divisor] or list(numbers)
    )


def large_inputs(domain: Domain) -> Iterator[list[Any]]:
    """Yields allowed arguments of a few sizes beyond the small inputs, up to about a thousand items."""
    slots = argument_plans(domain)
    kinds = {slot.shape.kind for slot in slots if slot.role == "grows"}
    if not kinds:
        return
    lengths = _LARGE_LENGTHS[:2] if "matrix" in kinds else _LARGE_LENGTHS
    for size in _LARGE_NUMBERS if kinds == {"int"} else lengths:
        args = sized.arguments(list(slots), size, sized.SORTED if domain.sorted else sized.SHUFFLED)
        if all(map(conforms, args, domain.shapes)) and domain.standing(args) != WILD:
            yield args
