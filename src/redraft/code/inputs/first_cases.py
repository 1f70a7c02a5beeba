"""The first cases for a function, a method or a class. The sandbox varies them from there."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from redraft.code.inputs import generate, shapes, usage
from redraft.code.inputs.callee import Callee
from redraft.code.inputs.calls import GENERATED, Calls
from redraft.code.inputs.domain import Domain
from redraft.code.inputs.scaling import large_inputs, slots_for
from redraft.code.inputs.shapes import COLLECTIONS, Shape
from redraft.code.inputs.unusual import unusual_inputs
from redraft.code.watching.cases import ALLOWED, DOUBTFUL, WILD, Case
from redraft.text.python.tree import Place

_SHORT_LIFE = 9
_FAR = (400_009, 1_000_003, 10**9 + 7, 10**17 + 1)


class FirstCases:
    def __init__(self, calls: Calls) -> None:
        """`calls` has been prepared for what is to be called."""
        self._calls = calls

    def of(self, place: Place, *, thorough: bool, floats_differ: bool = False) -> list[Case]:
        owners = self._calls.owners(place) if place.part.kind == "class" or place.part.owner else []
        callees = [each for each in self._calls.callees.values() if each.place == place]
        found = [] if callees and place.part.kind != "class" else self._of_class(owners)
        for callee in callees or [
            self._calls.callees[each.key] for each in owners if each.key in self._calls.callees
        ]:
            found += self._of(callee, thorough, floats_differ) if callee.fits else ()
        methods = self._calls.methods
        for owner in (each for each in owners if each.part.short in methods):
            own = [case.lines[-1] for case in found if re.search(r"\bit\b(?! = )", case.lines[-1])]
            # Methods tend to be written in the order in which they are used.
            for turn in range(6 if thorough and len(methods[owner.part.short]) < _SHORT_LIFE else 0):
                first, *rest = methods[owner.part.short]
                steps = [first[(turn + n) % len(first)] for n in range(1 + turn % 3)]
                steps += [self._calls.rng.choice(calls) for calls in rest]
                found.append(
                    Case(
                        self._calls.with_files([f"it = {self._calls.an_object(owner)}", *steps]),
                        "",
                        GENERATED,
                    )
                )
            for turn in range(24 if thorough else 6):
                steps = [
                    self._calls.rng.choice(self._calls.rng.choice(methods[owner.part.short]))
                    for _ in range(turn % 5 + 1)
                ]
                if own:
                    steps.insert(len(steps) - turn % 2, self._calls.rng.choice(own[:12]))
                found.append(
                    Case(
                        self._calls.with_files([f"it = {self._calls.an_object(owner)}", *steps]),
                        "",
                        GENERATED,
                    )
                )
        return list({case.lines: case._replace(entry=place.key) for case in reversed(found)}.values())[::-1]

    def _of_class(self, owners: list[Place]) -> list[Case]:
        """What its decorators and bases may give it."""
        found = []
        for owner in owners:
            fields = re.findall(r"(?m)^\s+([a-z]\w*):", owner.part.text)[:1]
            for _ in range(3):
                made, other = self._calls.an_object(owner), self._calls.an_object(owner)
                uses = ["it", f"it == {made}", f"it == {other}", f"it < {other}", "it in {it}"]
                uses += [f"it.{name} = it.{name}" for name in fields]
                found += [Case((f"it = {made}", use), "", GENERATED) for use in uses]
        return found

    def _of(self, callee: Callee, thorough: bool, floats_differ: bool) -> Iterator[Case]:
        function, picks = callee.function, callee.fits[0]
        domain = self._calls.domain(callee, picks)
        small = sorted(
            islice(generate.small_inputs(domain), None if thorough else 16), key=generate.simplicity
        )
        yield from (self._calls.case(callee, row) for row in small)
        usual = [row for row in small if not domain.of_values(row)][2::4] or small
        for name in function.every_name:
            for rank, (shape, standing) in enumerate(self._other_kinds(callee, name)):
                for turn, row in enumerate((usual * 6)[: 6 if thorough and not rank else 2]):
                    value = generate.value_of_shape(shape, turn * 3 + rank)
                    yield self._calls.case(callee, row, {name: value}, standing)
        if function.node.args.vararg and function.required == len(function.parameters):
            kind = next(iter(usage.guesses(function.node.args.vararg.arg, function.node)), shapes.INTS)
            for rank, shape in enumerate(
                dict.fromkeys([*kind.items[:1], shapes.INTS, shapes.STR, shapes.INT])
            ):
                for turn in range(1, 7):
                    more = [generate.value_of_shape(shape, turn * 3 + step) for step in range(turn % 3 + 1)]
                    yield self._calls.case(
                        callee, usual[turn % len(usual)], {"*": more}, WILD if rank else DOUBTFUL
                    )
        for row in usual[:4] if function.node.args.kwarg else ():
            yield self._calls.case(callee, row, {"a": 1, "b": 2}, DOUBTFUL)
        for others in callee.fits[1:6]:
            rows = islice(generate.small_inputs(self._calls.domain(callee, others)), 6, 8)
            yield from (self._calls.case(callee, row, None, WILD) for row in rows)
        if thorough:
            yield from self._harder(callee, domain, floats_differ)

    def _other_kinds(self, callee: Callee, name: str) -> list[tuple[Shape, int]]:
        """For an option, what it takes; for any parameter, what the code shows that it provides for."""
        tested = [
            (shape, DOUBTFUL)
            for shape in self._calls.kinds.tested_for(name, callee.function.node, callee.place)
        ]
        default = callee.function.default(name)
        # In a recursive function, any option but a flag is an accumulator.
        idle = callee.function.recursive and not isinstance(getattr(default, "value", 0), bool)
        if default is None or name[0] == "_" or (idle and not any(name in row for row in callee.seen)):
            return tested * (default is None)
        sure = callee.function.parameter(name).annotation or getattr(default, "value", None) is not None
        options = [
            (shape, WILD if rank else ALLOWED if sure else DOUBTFUL)
            for rank, shape in enumerate(callee.options[name][:4])
        ]
        return list(dict.fromkeys([*options[:1], *tested, *options[1:]]))

    def _harder(self, callee: Callee, domain: Domain, floats_differ: bool) -> Iterator[Case]:
        function = replace(
            callee.function, parameters=tuple(map(callee.function.parameter, callee.function.needed))
        )
        rows = [*generate.near_constants(function.node, domain), *generate.untidy_texts(domain)]
        yield from (self._calls.case(callee, row) for row in rows)
        yield from (self._calls.case(callee, row, None, DOUBTFUL) for row in unusual_inputs(function, domain))
        kinds = {part.kind for shape in domain.shapes for part in shape.parts()}
        if not kinds or not kinds <= {*COLLECTIONS, "int", "float", "bool", "tuple"}:
            return
        slots = slots_for(function, domain, [])
        yield from (self._calls.case(callee, row) for row in large_inputs(slots, domain))
        # Floats lose digits only far out, and going there is slow.
        for number in _FAR if floats_differ and kinds == {"int"} else ():
            row = [number if role == "grows" else 3 for role, _, _ in slots]
            yield self._calls.case(callee, row, None, DOUBTFUL)._replace(seconds=0.15)
