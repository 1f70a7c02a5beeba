"""Generates the first cases for a function, a method or a class. The fuzzer mutates them from there."""

import re
from collections.abc import Iterator
from itertools import cycle, islice
from typing import Any

from redraft.code.inputs import classes, generate
from redraft.code.inputs.call_source import VARARGS
from redraft.code.inputs.callee import Callee
from redraft.code.inputs.calls import Calls
from redraft.code.inputs.domain import Domain
from redraft.code.inputs.guesses import guess_literals, provided_for
from redraft.code.inputs.scaling import argument_plans, large_inputs
from redraft.code.inputs.shapes import COLLECTIONS, INT, INTS, STR, Shape
from redraft.code.inputs.usage import ValueUsage
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, WILD, Case
from redraft.text.python.tree import Place

Row = tuple[Any, ...]
"""It has a value for each parameter that a callee needs."""

_FEW_METHODS = 8
_BEYOND_FLOATS = (400_009, 1_000_003, 10**9 + 7, 10**17 + 1)


def first_cases(calls: Calls, place: Place, *, thorough: bool, floats_differ: bool = False) -> list[Case]:
    """Generates distinct cases for a definition, for which `calls` has been prepared.

    With `thorough` there are more, and harder ones. `floats_differ` says that only one version uses floats.
    """
    is_class = place.part.kind == "class"
    owners = classes.classes_to_call(calls.tree, place) if is_class or place.part.owner else []
    callees = [callee for callee in calls.callees.values() if callee.place == place]
    found: list[Case] = []
    if is_class or not callees:
        found += [case for owner in owners for case in _uses_of_an_object(calls, owner)]
    constructors = [calls.callees[owner.key] for owner in owners if owner.key in calls.callees]
    for callee in callees or constructors:
        found += _single_calls(calls, callee, thorough, floats_differ)
    for owner in owners:
        found += _call_sequences(calls, owner, found, thorough)
    return distinct([case._replace(entry=place.key) for case in found])


def distinct(cases: list[Case]) -> list[Case]:
    """Keeps the first of the cases that have the same lines."""
    by_lines: dict[tuple[str, ...], Case] = {}
    for case in cases:
        by_lines.setdefault(case.lines, case)
    return list(by_lines.values())


def _uses_of_an_object(calls: Calls, owner: Place) -> Iterator[Case]:
    """Yields cases that print, compare, hash and assign to an object, as its decorators may allow."""
    fields = re.findall(r"(?m)^\s+([a-z]\w*):", owner.part.text)[:1]
    for _ in range(3):
        one, other = calls.an_object(owner), calls.an_object(owner)
        uses = ["it", f"it == {one}", f"it == {other}", f"it < {other}", "it in {it}"]
        uses += [f"it.{name} = it.{name}" for name in fields]
        yield from (calls.case_of([f"it = {one}", use], owner.key) for use in uses)


def _call_sequences(calls: Calls, owner: Place, single_calls: list[Case], thorough: bool) -> list[Case]:
    """Lists cases that call several methods on one object, including the last lines of `single_calls`."""
    methods, rng = calls.methods.get(owner.part.short), calls.rng
    if not methods:
        return []
    sequences = []
    if thorough and len(methods) <= _FEW_METHODS:
        # Methods tend to be written in the order in which they are used.
        for turn in range(6):
            filling = islice(cycle(methods[0]), turn, turn + 1 + turn % 3)
            sequences.append([*filling, *map(rng.choice, methods[1:])])
    targets = [case.lines[-1] for case in single_calls if re.search(r"\bit\b(?! = )", case.lines[-1])][:12]
    for turn in range(24 if thorough else 6):
        steps = [rng.choice(rng.choice(methods)) for _ in range(turn % 5 + 1)]
        if targets:
            steps.insert(len(steps) - turn % 2, rng.choice(targets))
        sequences.append(steps)
    return [calls.case_of([f"it = {calls.an_object(owner)}", *steps], owner.key) for steps in sequences]


def _single_calls(calls: Calls, callee: Callee, thorough: bool, floats_differ: bool) -> Iterator[Case]:
    """Yields calls of one callee: on small inputs, with each option, and if `thorough` on harder inputs."""
    if not callee.fits:
        return
    domain = calls.domain(callee, callee.fits[0])
    small = sorted(islice(generate.small_inputs(domain), None if thorough else 16), key=generate.simplicity)
    yield from (calls.case(callee, row) for row in small)
    usual = [row for row in small if domain.standing(row) == ALLOWED][2::4] or small
    for name in callee.function.every_name:
        yield from _with_other_shapes(calls, callee, name, usual, thorough)
    yield from _with_varargs(calls, callee, usual)
    if thorough:
        yield from (calls.case(callee, row) for row in generate.near_constants(domain))
        yield from _large_calls(calls, callee, domain, floats_differ)


def _with_other_shapes(
    calls: Calls, callee: Callee, name: str, rows: list[Row], thorough: bool
) -> Iterator[Case]:
    """Yields calls on those rows, in which one parameter is given each of its other shapes."""
    for rank, (shape, standing) in enumerate(_other_shapes(calls, callee, name)):
        count = 6 if thorough and rank == 0 else 2
        for turn, row in enumerate(islice(cycle(rows), count)):
            yield calls.case(callee, row, {name: generate.value_of_shape(shape, turn * 3 + rank)}, standing)


def _other_shapes(calls: Calls, callee: Callee, name: str) -> list[tuple[Shape, int]]:
    """Lists with their standings the shapes that the code provides for, and those that an option takes."""
    function = callee.function
    usage, default = ValueUsage.of(name, function.node), function.default(name)
    provided = [*calls.shapes.tested_for(usage, callee.place.path), *provided_for(usage)]
    doubtful = [(shape, DOUBTFUL) for shape in dict.fromkeys(provided)]
    if default is None:
        return doubtful
    if name.startswith("_") or _is_accumulator(callee, name):
        return []
    is_known = function.parameter(name).annotation or getattr(default, "value", None) is not None
    likeliest = [(shape, ALLOWED if is_known else DOUBTFUL) for shape in callee.options[name][:1]]
    return [*likeliest, *doubtful, *((shape, WILD) for shape in callee.options[name][1:4])]


def _is_accumulator(callee: Callee, name: str) -> bool:
    """Says whether an option is one that a recursive function passes only to itself. A flag is not."""
    is_flag = isinstance(getattr(callee.function.default(name), "value", None), bool)
    return callee.function.recursive and not is_flag and not any(name in seen for seen in callee.seen)


def _with_varargs(calls: Calls, callee: Callee, rows: list[Row]) -> Iterator[Case]:
    """Yields calls that pass one to three more arguments to `*args`, if the callee has that."""
    node = callee.function.node
    if not node.args.vararg or not callee.takes_more_by_position:
        return
    guessed = guess_literals(ValueUsage.of(node.args.vararg.arg, node).items)[:1]
    for rank, shape in enumerate(dict.fromkeys([*guessed, INTS, STR, INT])):
        for turn, row in enumerate(islice(cycle(rows), 6), 1):
            more = [generate.value_of_shape(shape, turn * 3 + step) for step in range(turn % 3 + 1)]
            yield calls.case(callee, row, {VARARGS: more}, DOUBTFUL if rank == 0 else WILD)


def _large_calls(calls: Calls, callee: Callee, domain: Domain, floats_differ: bool) -> Iterator[Case]:
    """Yields calls on long collections and large numbers, if the callee takes only plain literals."""
    kinds = {part.kind for shape in domain.shapes for part in shape.parts()}
    if not kinds or not kinds <= {*COLLECTIONS, "int", "float", "bool", "tuple"}:
        return
    yield from (calls.case(callee, row) for row in large_inputs(domain))
    if floats_differ and kinds == {"int"}:
        # Floats lose digits only far out, and going there is slow.
        for number in _BEYOND_FLOATS:
            row = [number if slot.role == "grows" else 3 for slot in argument_plans(domain)]
            yield calls.case(callee, row, standing=DOUBTFUL)._replace(seconds=0.15)
