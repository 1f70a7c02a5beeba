"""The first cases for a function, a method or a class. The sandbox varies them from there."""

import ast
import re
from collections.abc import Awaitable, Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from redraft.checks.code.harness.spelling import ALLOWED, DOUBTFUL, WILD, Case, Names, method_call
from redraft.checks.code.inputs import generate, shapes
from redraft.checks.code.inputs.callee import Callee
from redraft.checks.code.inputs.domain import Domain
from redraft.checks.code.inputs.growing import slots_for
from redraft.checks.code.inputs.kinds import Kinds, literally
from redraft.checks.code.inputs.plans import large_inputs, likeliest
from redraft.checks.code.inputs.samples import FILE, FOLDER
from redraft.checks.code.inputs.shapes import COLLECTIONS, NONE, Shape
from redraft.checks.code.inputs.unusual import unusual_inputs
from redraft.languages.python.definitions import decorators, is_special
from redraft.languages.python.outline import Function, describe
from redraft.languages.python.source import parse, walk
from redraft.languages.python.tree import Place, Tree
from redraft.request.code.inputs import AllowedInputs

Misfits = Callable[[list[Case]], Awaitable[list[float]]]
"""Tries cases, and says of each how badly its arguments suited: 0 if it returned."""

GENERATED = "generated"
_TRIALS, _GUESSES, _MOST_METHODS = 3, 14, 30
_SHORT_LIFE = 9
_FAR = (400_009, 1_000_003, 10**9 + 7, 10**17 + 1)
_NOT_CALLED = r"__(?:init|new|post_init|del|init_subclass|set_name|class_getitem|a?exit)__"
_CONTENTS = ("a b\n\nc d e\n", "name,size\nx,1\ny,20", '{"a": 1, "b": [2, 3]}', "1\n2\n-3\n", "")


class Calls:
    def __init__(self, tree: Tree, names: Names, allowed: AllowedInputs, *, confined: bool) -> None:
        self._tree, self._names, self._allowed = tree, names, allowed
        self._kinds = Kinds(tree, names, confined=confined)
        self._callees: dict[str, Callee] = {}
        self._domains: dict[object, Domain] = {}
        self._called: dict[str, list[tuple[Callee, ast.Call]]] = {}
        self._standings: dict[str, int] = {}
        self.methods: dict[str, list[list[str]]] = {}
        """For each class, so few calls of each method that a key that was stored is also looked up."""
        self._rng, self._turn = Random(0), 0

    def called_in(self, line: str) -> list[tuple[Callee, ast.Call]]:
        if line not in self._called:
            calls = [node for node in walk(parse(line) or ast.Pass()) if isinstance(node, ast.Call)]
            known = {each.name.rpartition(".")[2]: each for each in reversed(self._callees.values())}
            names = [getattr(call.func, "attr", None) or getattr(call.func, "id", "") for call in calls]
            self._called[line] = [
                (known[n], call) for n, call in zip(names, calls, strict=True) if n in known
            ]
        return self._called[line]

    def standing(self, lines: Sequence[str]) -> int:
        """What the request and the docstrings say of the values in it."""
        for line in lines:
            if line not in self._standings:
                found = (self._standing(callee, call) for callee, call in self.called_in(line))
                self._standings[line] = max(found, default=ALLOWED)
        return max(map(self._standings.__getitem__, lines))

    def _standing(self, callee: Callee, call: ast.Call) -> int:
        names, given = callee.function.every_name, callee.bind(call)
        picks = dict(zip(callee.function.needed, next(iter(callee.fits), ()), strict=False))
        every = tuple(picks.get(name) or next(iter(callee.options.get(name, ())), NONE) for name in names)
        return int(self._domain(callee, every, names).of_values([given.get(name) for name in names]))

    async def prepare(self, entries: Sequence[Place], written: Sequence[Case], misfits: Misfits) -> None:
        """Finds out what each takes: first the constructors, since the methods need their objects."""
        for place in entries:
            self._add(place)
        self._called.clear()
        makers: dict[str, list[str]] = {}
        for case in written:
            for line in case.lines:
                for callee, call in self.called_in(line):
                    if case.standing == ALLOWED:
                        callee.seen.append(callee.bind(call))
                    if (
                        callee.is_constructor
                        and case.standing == ALLOWED
                        and len(case.lines) <= 2
                        and line is case.lines[0]
                    ):
                        makers.setdefault(callee.place.key, []).append(ast.unparse(call))
        constructors = {key: each for key, each in self._callees.items() if each.is_constructor}
        await self._fit(list(constructors.values()), misfits)
        for key, each in constructors.items():
            ways = [literally(*dict.fromkeys(makers[each.place.key]))] if each.place.key in makers else []
            for picks in each.fits[:1] if not (ways and each.function.needed) else ():
                ways.append(Shape("call", picks, (each.function.form(each.name, each.function.needed),)))
            if ways:
                self._kinds.built[key] = Shape("either", tuple(ways))
        await self._fit([each for each in self._callees.values() if not each.is_constructor], misfits)
        self.methods = self._methods()
        self._standings.clear()

    def _add(self, place: Place) -> None:
        part = place.part
        if part.kind == "function" and not part.owner:
            function = describe(part.functions[-1], method=False)
            self._callees.setdefault(place.key, Callee(place, function, self._kinds.spelt(place)))
        for owner in self._owners(place) if part.kind == "class" or part.owner else ():
            if not re.search(r"Enum\b|Flag\b", owner.part.text.partition(":")[0]):
                home, function = self._kinds.constructor(owner)
                maker = Callee(home, function, self._kinds.spelt(owner), is_constructor=True)
                self._callees.setdefault(owner.key, maker)
            members = self._tree.members(owner)
            for name, member in members.items():
                if not member.part.functions and (operator := _as_operator(name)):
                    self._callees.setdefault(f"{owner.key}.{name}", Callee(member, operator, name, owner))
            usable = [
                n for n, each in members.items() if each.part.functions and not re.fullmatch(_NOT_CALLED, n)
            ]
            public = [name for name in usable if name[0] != "_" or is_special(name)]
            for name in dict.fromkeys([*[part.short] * (part.short in usable), *public[:_MOST_METHODS]]):
                node = members[name].part.functions[0]
                alone = bool(decorators(node) & {"classmethod", "staticmethod"})
                spelt = f"{self._kinds.spelt(owner)}.{name}" if alone else name
                callee = Callee(members[name], describe(node, method=True), spelt, None if alone else owner)
                self._callees.setdefault(f"{owner.key}.{name}", callee)

    def _owners(self, place: Place) -> list[Place]:
        """The classes whose objects can show it: its own, or those that inherit it."""
        owner = place if place.part.kind == "class" else self._tree.find(place.path, place.part.owner)
        if owner is None:
            return []
        family = [each for each in (owner, *self._kinds.heirs(owner)) if not self._kinds.is_abstract(each)]
        if place is not owner:
            family = [
                each for each in family if self._tree.members(each).get(place.part.short) == place
            ] or family
        return [each for each in family if each.part.short[0] != "_"][:3] or family[:1]

    async def _fit(self, callees: list[Callee], misfits: Misfits) -> None:
        trials: list[tuple[Callee, tuple[Shape, ...], list[Case]]] = []
        callees = [each for each in callees if not each.options]
        for callee in callees:
            function = callee.function
            for name in function.every_name:
                seen = [row[name] for row in callee.seen if name in row]
                callee.options[name] = self._kinds.options(callee.place, function, name, seen)
            callee.fits = likeliest([callee.options[name] for name in function.needed], _GUESSES)
            for picks in callee.fits if len(callee.fits) > 1 else ():
                rows = islice(generate.small_inputs(self._domain(callee, picks)), 6, 6 + _TRIALS)
                trials.append((callee, picks, [self._plain_case(callee, row) for row in rows]))
        scores = iter(await misfits([case for _, _, cases in trials for case in cases]) if trials else ())
        totals = [(callee, picks, sum(islice(scores, len(cases)))) for callee, picks, cases in trials]
        for callee in callees:
            # A crash or two may be the function's own fault, and is no reason to prefer an unlikelier guess.
            own = [(0 if total <= 2 else total, picks) for each, picks, total in totals if each is callee]
            own.sort(key=lambda pair: pair[0])
            callee.fits = [picks for total, picks in own if total == own[0][0]] or callee.fits

    def _domain(self, callee: Callee, picks: tuple[Shape, ...], names: Sequence[str] = ()) -> Domain:
        names = names or callee.function.needed
        key = id(callee), picks, tuple(names)
        if key not in self._domains:
            function = replace(callee.function, parameters=tuple(map(callee.function.parameter, names)))
            known = [tuple(row.get(name) for name in names) for row in callee.seen]
            self._domains[key] = Domain(function, picks, self._allowed, known)
        return self._domains[key]

    def _call(self, callee: Callee, row: Sequence[Any], extra: dict[str, Any] | None = None) -> str:
        function, given = (
            callee.function,
            dict(zip(callee.function.needed, row, strict=False)) | (extra or {}),
        )
        listed = [
            function.form("", [name])[1:-1].format(repr(value))
            for name, value in given.items()
            if name[0] != "*"
        ]
        listed[len(row) : len(row)] = [repr(each) for each in given.get("*", ())]
        if callee.owner is None:
            return f"{'it = ' * callee.is_constructor}{callee.name}({', '.join(listed)})"
        if re.fullmatch(r"__(?:[gs]etstate|reduce\w*|deepcopy)__", callee.name):
            return f"{self._names.of('copy', 'deepcopy')}(it)" if "copy" in callee.name else self._pickled()
        if decorators(function.node) & {"property", "cached_property"}:
            return f"it.{callee.name}"
        return (
            "with it as entered: pass"
            if callee.name == "__enter__"
            else method_call("it", callee.name, listed)
        )

    def _pickled(self) -> str:
        pickle = self._names.of("pickle")
        return f"{pickle}.loads({pickle}.dumps(it))"

    def _case(
        self, callee: Callee, row: Sequence[Any], extra: dict[str, Any] | None = None, standing: int = ALLOWED
    ) -> Case:
        lines = [self._call(callee, row, extra)]
        if callee.owner:
            lines.insert(0, f"it = {self._object(callee.owner)}")
        return Case(self._with_files(lines), callee.place.key, GENERATED, standing)

    def _plain_case(self, callee: Callee, row: Sequence[Any]) -> Case:
        """On an object with no option: one of the wrong kind would be held against the method's arguments."""
        self._turn = -1
        return self._case(callee, row)

    def _object(self, owner: Place) -> str:
        """Every other one is given an option, each in its turn."""
        shape = self._kinds.of_class(owner) or literally(f"{self._kinds.spelt(owner)}()")
        maker, self._turn = self._callees.get(owner.key), self._turn + 1
        names = [n for n in maker.options if n not in maker.function.needed and n[0] != "_"] if maker else []
        name = names[self._turn // 2 % len(names)] if names and self._turn % 2 else ""
        if not (maker and maker.fits and name and maker.options[name]):
            return repr(generate.value_of_shape(shape, self._rng.randrange(1, 40)))
        *row, value = (
            generate.value_of_shape(each, self._rng.randrange(1, 40))
            for each in (*maker.fits[0], maker.options[name][0])
        )
        default = getattr(maker.function.default(name), "value", None)
        value = not default if isinstance(default, bool) else value
        return self._call(maker, row, {name: value}).removeprefix("it = ")

    def _with_files(self, lines: list[str]) -> tuple[str, ...]:
        text, first = " ".join(lines), []
        if FILE in text or f"'{FOLDER}" in text:
            path = self._names.of("pathlib", "Path")
            first += [f"{path}({FILE!r}).write_text({self._rng.choice(_CONTENTS)!r})"] * (FILE in text)
            inside = [f"{path}('{FOLDER}/{name}').write_text('x')" for name in ("a.txt", "b.py")]
            first += [f"{path}({FOLDER!r}).mkdir()", *inside] * (f"'{FOLDER}" in text)
        return (*first, *lines)

    def _methods(self) -> dict[str, list[list[str]]]:
        found: dict[str, list[list[str]]] = {}
        for callee in sorted(self._callees.values(), key=lambda each: each.place.part.line):
            if callee.owner and callee.fits and (callee.name[0] != "_" or is_special(callee.name)):
                rows = list(islice(generate.small_inputs(self._domain(callee, callee.fits[0])), 1, 6))
                calls = list(dict.fromkeys(self._call(callee, row) for row in rows))
                if callee.function.node.args.vararg and callee.function.required == len(
                    callee.function.parameters
                ):
                    calls += [self._call(callee, row, {"*": [n]}) for n, row in enumerate(rows)]
                for node in callee.place.part.functions[1:]:
                    calls += [f"it.{callee.name} = {n}" for n in ("0", "5", "-1", "'a'")] * (
                        "setter" in decorators(node)
                    )
                found.setdefault(callee.owner.part.short, []).append(calls)
        for key, callee in self._callees.items():
            owner = self._tree.find(*key.rpartition(":")[::2]) if callee.is_constructor else None
            if owner and (settings := _settings(callee.function, owner)):
                found.setdefault(owner.part.short, []).extend([settings] * 2)
        return found

    def cases(self, place: Place, *, thorough: bool, floats_differ: bool = False) -> list[Case]:
        owners = self._owners(place) if place.part.kind == "class" or place.part.owner else []
        callees = [each for each in self._callees.values() if each.place == place]
        found = [] if callees and place.part.kind != "class" else self._of_class(owners)
        for callee in callees or [self._callees[each.key] for each in owners if each.key in self._callees]:
            found += self._of(callee, thorough, floats_differ) if callee.fits else ()
        methods = self.methods
        for owner in (each for each in owners if each.part.short in methods):
            own = [case.lines[-1] for case in found if re.search(r"\bit\b(?! = )", case.lines[-1])]
            # Methods tend to be written in the order in which they are used.
            for turn in range(6 if thorough and len(methods[owner.part.short]) < _SHORT_LIFE else 0):
                first, *rest = methods[owner.part.short]
                steps = [first[(turn + n) % len(first)] for n in range(1 + turn % 3)]
                steps += [self._rng.choice(calls) for calls in rest]
                found.append(Case(self._with_files([f"it = {self._object(owner)}", *steps]), "", GENERATED))
            for turn in range(24 if thorough else 6):
                steps = [
                    self._rng.choice(self._rng.choice(methods[owner.part.short])) for _ in range(turn % 5 + 1)
                ]
                if own:
                    steps.insert(len(steps) - turn % 2, self._rng.choice(own[:12]))
                found.append(Case(self._with_files([f"it = {self._object(owner)}", *steps]), "", GENERATED))
        return list({case.lines: case._replace(entry=place.key) for case in reversed(found)}.values())[::-1]

    def _of_class(self, owners: list[Place]) -> list[Case]:
        """What its decorators and bases may give it."""
        found = []
        for owner in owners:
            fields = re.findall(r"(?m)^\s+([a-z]\w*):", owner.part.text)[:1]
            for _ in range(3):
                made, other = self._object(owner), self._object(owner)
                uses = ["it", f"it == {made}", f"it == {other}", f"it < {other}", "it in {it}"]
                uses += [f"it.{name} = it.{name}" for name in fields]
                found += [Case((f"it = {made}", use), "", GENERATED) for use in uses]
        return found

    def _of(self, callee: Callee, thorough: bool, floats_differ: bool) -> Iterator[Case]:
        function, picks = callee.function, callee.fits[0]
        domain = self._domain(callee, picks)
        small = sorted(
            islice(generate.small_inputs(domain), None if thorough else 16), key=generate.simplicity
        )
        yield from (self._case(callee, row) for row in small)
        usual = [row for row in small if not domain.of_values(row)][2::4] or small
        for name in function.every_name:
            for rank, (shape, standing) in enumerate(self._other_kinds(callee, name)):
                for turn, row in enumerate((usual * 6)[: 6 if thorough and not rank else 2]):
                    value = generate.value_of_shape(shape, turn * 3 + rank)
                    yield self._case(callee, row, {name: value}, standing)
        if function.node.args.vararg and function.required == len(function.parameters):
            kind = next(iter(shapes.guesses(function.node.args.vararg.arg, function.node)), shapes.INTS)
            for rank, shape in enumerate(
                dict.fromkeys([*kind.items[:1], shapes.INTS, shapes.STR, shapes.INT])
            ):
                for turn in range(1, 7):
                    more = [generate.value_of_shape(shape, turn * 3 + step) for step in range(turn % 3 + 1)]
                    yield self._case(
                        callee, usual[turn % len(usual)], {"*": more}, WILD if rank else DOUBTFUL
                    )
        for row in usual[:4] if function.node.args.kwarg else ():
            yield self._case(callee, row, {"a": 1, "b": 2}, DOUBTFUL)
        for others in callee.fits[1:6]:
            rows = islice(generate.small_inputs(self._domain(callee, others)), 6, 8)
            yield from (self._case(callee, row, None, WILD) for row in rows)
        if thorough:
            yield from self._harder(callee, domain, floats_differ)

    def _other_kinds(self, callee: Callee, name: str) -> list[tuple[Shape, int]]:
        """For an option, what it takes; for any parameter, what the code shows that it provides for."""
        tested = [
            (shape, DOUBTFUL) for shape in self._kinds.tested_for(name, callee.function.node, callee.place)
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
        yield from (self._case(callee, row) for row in rows)
        yield from (self._case(callee, row, None, DOUBTFUL) for row in unusual_inputs(function, domain))
        kinds = {part.kind for shape in domain.shapes for part in shape.parts()}
        if not kinds or not kinds <= {*COLLECTIONS, "int", "float", "bool", "tuple"}:
            return
        slots = slots_for(function, domain, [])
        yield from (self._case(callee, each.arguments.args) for each in large_inputs(slots, domain))
        # Floats lose digits only far out, and going there is slow.
        for number in _FAR if floats_differ and kinds == {"int"} else ():
            row = [number if role == "grows" else 3 for role, _, _ in slots]
            yield self._case(callee, row, None, DOUBTFUL)._replace(seconds=0.15)


def _as_operator(name: str) -> Function | None:
    """For one that is assigned, as in `__radd__ = __add__`."""
    for parameters in ([], ["other"]) if is_special(name) else ():
        tree = parse(f"def {name}({', '.join(['self', *parameters])}): ...")
        if tree and "__" not in method_call("it", name, parameters):
            return describe(tree.body[0], method=True)  # type: ignore[arg-type]
    return None


def _settings(constructor: Function, owner: Place) -> list[str]:
    """A public flag or level that the class never changes is there for its callers to set."""
    found = []
    for node in constructor.node.body:
        match node:
            case ast.Assign([ast.Attribute(ast.Name("self"), name)], ast.Constant(int(value))) if (
                name[0] != "_"
            ):
                if len(re.findall(rf"\.{name} ?[-+*|&]?= ", owner.part.text)) == 1:
                    values = [not value] if isinstance(value, bool) else [value + 1, value + 2, value + 3]
                    found += [f"it.{name} = {each}" for each in values]
    return found
