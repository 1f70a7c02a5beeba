"""The inputs that a function is tried on."""

import ast
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from redraft.code.inputs import guessing, seeds, shapes
from redraft.code.inputs.domain import Domain, Standing
from redraft.code.inputs.generate import (
    is_plain,
    magnitude,
    near_constants,
    simplicity,
    small_inputs,
)
from redraft.code.inputs.growing import Slot, slots_for
from redraft.code.inputs.shapes import Shape
from redraft.code.runner import Probe, Runner
from redraft.code.watching import sized
from redraft.languages.python.literals import Arguments
from redraft.languages.python.outline import Function
from redraft.request.code.inputs import AllowedInputs

_LARGE_NUMBERS = (13, 15, 16, 20, 25, 36, 49, 64, 79, 97, 100, 121, 153, 255, 561, 1000, 1024, 1729, 12345)
_LARGE_LENGTHS = (13, 16, 40, 150, 1100)
_MOST_SEEDS = 40
_ODD = r"\b(?:inf|nan)j?[,)\]}:]"
_LIMITS = {
    "bench": (5.0, 10.0),
    "small": (0.05, 0.25),
    "given": (0.05, 0.15),
    "large": (0.04, 0.04),
    "near": (0.04, 0.04),
    "excluded": (0.02, 0.02),
}
"""For each group of inputs, the seconds that one call may take, and that all of them may."""


@dataclass(frozen=True)
class Input:
    arguments: Arguments
    standing: Standing
    group: str
    workload: str = ""
    """The user's own expression, which stands in place of a call."""

    def probe(self, callee: str) -> Probe:
        seconds, budget = _LIMITS[self.group]
        source = self.workload or self.arguments.call(callee)
        return Probe(source, seconds, self.group, budget, literal=not self.workload)


@dataclass(frozen=True)
class Plan:
    inputs: tuple[Input, ...] = ()
    slots: tuple[Slot, ...] = ()
    """Empty when no argument can grow."""
    largest: float = 0
    """The largest size that the request allows."""
    families: tuple[int, ...] = ()
    guessed: bool = False
    """Nothing but names and use said what the arguments are, so a crash may be the guess's fault."""
    textual: bool = False
    domain: Domain | None = None

    def _with_constants_of(self, function: Function) -> "Plan":
        """With the inputs at which that version of the function may take another branch."""
        return self._with(near_constants(function.node, self.domain), "near") if self.domain else self

    def _with(self, rows: list[tuple[Any, ...]], group: str) -> "Plan":
        inputs = {repr(item.arguments): item for item in self.inputs}
        for args in rows:
            if self.domain and (standing := self.domain.standing(args)) is not Standing.EXCLUDED:
                item = Input(Arguments(args), max(_least_standing(self.domain), standing), group)
                inputs.setdefault(repr(item.arguments), item)
        return replace(self, inputs=tuple(inputs.values()))

    def at(self, size: int, family: int) -> Arguments:
        return Arguments(tuple(sized.arguments(list(self.slots), size, family)))


def workload_plan(workloads: tuple[str, ...]) -> Plan:
    return Plan(tuple(Input(Arguments(), Standing.ALLOWED, "bench", source) for source in workloads))


class Planner:
    def __init__(self, runner: Runner, allowed: AllowedInputs, known: Sequence[seeds.Seed]) -> None:
        self._runner, self._allowed, self._known = runner, allowed, known
        self._plans: dict[object, Plan] = {}

    async def plan(self, code: str, function: Function, proposals: tuple[str, ...], *, main: bool) -> Plan:
        key = (code, function.name, proposals)
        if key not in self._plans:
            known = _for([*self._known, *seeds.from_docstring(function)], function, main)
            offered = _for([*seeds.from_proposals(proposals), *seeds.from_demo(code)], function, False)
            self._plans[key] = await self._plan(code, function, known, offered)
        return self._plans[key]

    async def _plan(
        self, code: str, function: Function, known: list[Arguments], offered: list[Arguments]
    ) -> Plan:
        shown = _rows(known, function)
        # Infinity and NaN are edge cases that no literal can spell, not models for other inputs.
        evidence = [
            r for r in shown or _commonest_type(_rows(offered, function)) if not re.search(_ODD, repr(r))
        ]
        options = [_options(function, index, evidence) for index in range(function.required)]
        given = [Input(arguments, Standing.ALLOWED, "given") for arguments in known]
        keywords = function.node.args.kw_defaults
        if not all(options) or None in keywords or (function.node.args.vararg and not function.parameters):
            given += [Input(arguments, Standing.DOUBTFUL, "given") for arguments in offered]
            return Plan(tuple(given))
        domain = Domain(function, await self._choose(code, function, options), self._allowed, shown)
        for arguments, row in zip(offered, _rows(offered, function), strict=True):
            given.append(_input(arguments, domain.standing(row), "given"))
        given.sort(key=lambda item: magnitude(item.arguments.args))
        slots = slots_for(function, domain, evidence)
        inputs = [*_small(function, domain), *given, *large_inputs(slots, domain)]
        unique = {repr(item.arguments): item for item in sorted(inputs, key=lambda item: -item.standing)}
        growing = [
            limits for (role, _, _), limits in zip(slots, domain.ranges, strict=False) if role == "grows"
        ]
        whole = any(role == "grows" and shape.kind != "int" for role, shape, _ in slots)
        parameters = function.parameters[: function.required]
        return Plan(
            tuple(unique.pop(repr(i.arguments)) for i in inputs if repr(i.arguments) in unique),
            slots,
            largest=min((limits.longest if whole else limits.most for limits in growing), default=0),
            families=(sized.SORTED,) if domain.sorted and whole else sized.FAMILIES[: 2 + whole],
            guessed=not evidence and any(shapes.is_vague(parameter.annotation) for parameter in parameters),
            textual=any(part.kind in ("str", "dict") for shape in domain.shapes for part in shape.parts()),
            domain=domain,
        )._with_constants_of(function)

    async def _choose(self, code: str, function: Function, options: list[list[Shape]]) -> tuple[Shape, ...]:
        """Of several guesses, the first that the function accepts."""
        candidates = likeliest(options, 12)
        if len(candidates) == 1:
            return candidates[0]
        probes = [
            Probe(Arguments(args).call(function.callee), 0.02, budget=0.2)
            for candidate in candidates
            for args in islice(small_inputs(Domain(function, candidate, self._allowed, [])), 6, 10)
        ]
        results = (await self._runner.run(code, probes)).results
        misfits = [
            sum(
                1 + bool({"TypeError", "AttributeError"} & set(r.kinds))
                for r in results[i : i + 4]
                if not r.returned
            )
            for i in range(0, len(results), 4)
        ]
        # A crash or two may be the function's own fault, and is no reason to prefer an unlikelier guess.
        scores = [0 if count <= 2 else count for count in misfits]
        return candidates[scores.index(min(scores))]


def likeliest(options: Sequence[Sequence[Shape]], most: int) -> list[tuple[Shape, ...]]:
    """Ways to pick one guess for each parameter, from lists that have the likeliest first."""
    found = [(0, tuple[Shape, ...]())]
    for choices in options:
        longer = [
            (cost + rank, (*picks, shape)) for cost, picks in found for rank, shape in enumerate(choices)
        ]
        found = sorted(longer, key=lambda pair: pair[0])[:most]
    return [picks for _, picks in found]


def _for(found: list[seeds.Seed], function: Function, main: bool) -> list[Arguments]:
    fitting = [
        arguments if name else seeds.fitted(arguments, function)
        for name, arguments in found
        if name == function.name or (main and len(name) <= 1)
    ]
    return [a for a in fitting if seeds.positional(a, function) is not None][:_MOST_SEEDS]


def _rows(calls: list[Arguments], function: Function) -> list[tuple[Any, ...]]:
    return [seeds.positional(arguments, function) or () for arguments in calls]


def _commonest_type(rows: list[tuple[Any, ...]]) -> list[tuple[Any, ...]]:
    """A model also proposes wrong types on purpose, and those say nothing of what the function takes."""
    commonest = [kinds for kinds, _ in Counter(tuple(map(type, row)) for row in rows).most_common(1)]
    return [row for row in rows if tuple(map(type, row)) in commonest]


def _options(function: Function, index: int, rows: list[tuple[Any, ...]]) -> list[Shape]:
    parameter = function.parameters[index]
    declared = shapes.annotated(parameter.annotation)
    seen = [row[index] for row in rows if row[index] is not None]
    if guessing.reaches_outside(parameter.arg):
        return []
    if any(value or not hasattr(value, "__len__") for value in seen):
        found = shapes.observed(seen)
        numeric = declared and all(part.kind in ("list", "int", "float") for part in declared.parts())
        return [declared if declared and numeric and not shapes.is_vague(parameter.annotation) else found]
    if parameter.annotation and not (declared and shapes.is_vague(parameter.annotation)):
        by_name = guessing.named(parameter.arg, function.node)
        return (
            [by_name if declared == shapes.STR and by_name == shapes.BRACKETS else declared]
            if declared
            else []
        )
    guesses = guessing.guesses(parameter.arg, function.node)
    if declared and declared != shapes.INT:
        return [shape for shape in guesses if shape.kind == declared.kind] or [declared]
    return guesses


def _input(arguments: Arguments, standing: Standing, group: str) -> Input:
    return Input(arguments, standing, "excluded" if standing is Standing.EXCLUDED else group)


def _least_standing(domain: Domain) -> Standing:
    return Standing.ALLOWED if all(map(is_plain, domain.shapes)) else Standing.DOUBTFUL


def _small(function: Function, domain: Domain) -> Iterator[Input]:
    rows = sorted(small_inputs(domain), key=simplicity)
    for args in rows:
        yield _input(Arguments(args), max(_least_standing(domain), domain.standing(args)), "small")
    for keyword in _other_settings(function):
        for args in rows[5::8]:
            yield _input(Arguments(args, (keyword,)), max(Standing.DOUBTFUL, domain.standing(args)), "small")


def _other_settings(function: Function) -> Iterator[tuple[str, Any]]:
    """Another value for each simple option. In a recursive function, any but a flag is an accumulator."""
    arguments = function.node.args
    optional = [*function.parameters[function.required :], *arguments.kwonlyargs]
    for parameter, default in zip(optional, [*arguments.defaults, *arguments.kw_defaults], strict=False):
        if not isinstance(default, ast.Constant) or parameter.arg.startswith("_"):
            continue
        if isinstance(default.value, bool):
            yield parameter.arg, not default.value
        elif function.recursive:
            continue
        elif isinstance(default.value, int | float):
            yield parameter.arg, default.value + 1
        elif isinstance(default.value, str) and not default.value.isalnum():
            yield parameter.arg, "+"
        elif default.value is not Ellipsis:
            yield parameter.arg, default.value


def large_inputs(slots: tuple[Slot, ...], domain: Domain) -> Iterator[Input]:
    kinds = {shape.kind for role, shape, _ in slots if role == "grows"}
    sizes = _LARGE_NUMBERS if kinds == {"int"} else _LARGE_LENGTHS[: 2 if "matrix" in kinds else None]
    for size in sizes if slots else ():
        args = sized.arguments(list(slots), size, sized.SORTED if domain.sorted else sized.SHUFFLED)
        if (standing := domain.standing(args)) is not Standing.EXCLUDED:
            yield Input(Arguments(tuple(args)), max(_least_standing(domain), standing), "large")
