"""Finds out what each function and method takes, and writes calls of it."""

import ast
import re
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from itertools import islice
from random import Random
from typing import Any

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.code.inputs import generate
from redraft.code.inputs.callee import Callee
from redraft.code.inputs.domain import Domain
from redraft.code.inputs.kinds import Kinds, literally
from redraft.code.inputs.records import is_unfair, own_keys, required_keys
from redraft.code.inputs.samples import FILE, FOLDER
from redraft.code.inputs.shapes import NONE, Shape
from redraft.code.watching.cases import ALLOWED, WILD, Case, Names, method_call
from redraft.text.python.definitions import decorators, is_special
from redraft.text.python.outline import Function, describe
from redraft.text.python.source import parse, walk
from redraft.text.python.tree import Place, PythonTree

Misfits = Callable[[list[Case]], Awaitable[list[float]]]
"""Tries cases, and says of each how badly its arguments suited: 0 if it returned."""

GENERATED = "generated"
_TRIALS, _GUESSES, _MOST_METHODS = 3, 14, 30
_NOT_CALLED = r"__(?:init|new|post_init|del|init_subclass|set_name|class_getitem|a?exit)__"
_CONTENTS = ("a b\n\nc d e\n", "name,size\nx,1\ny,20", '{"a": 1, "b": [2, 3]}', "1\n2\n-3\n", "")


class Calls:
    def __init__(self, tree: PythonTree, names: Names, allowed: AllowedInputs, *, confined: bool) -> None:
        self._tree, self._names, self._allowed = tree, names, allowed
        self.kinds = Kinds(tree, names, confined=confined)
        self.callees: dict[str, Callee] = {}
        self._domains: dict[object, Domain] = {}
        self._called: dict[str, list[tuple[Callee, ast.Call]]] = {}
        self._standings: dict[str, int] = {}
        self.methods: dict[str, list[list[str]]] = {}
        """For each class, so few calls of each method that a key that was stored is also looked up."""
        self.rng, self._turn = Random(0), 0

    def called_in(self, line: str) -> list[tuple[Callee, ast.Call]]:
        if line not in self._called:
            calls = [node for node in walk(parse(line) or ast.Pass()) if isinstance(node, ast.Call)]
            known = {each.name.rpartition(".")[2]: each for each in reversed(self.callees.values())}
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
        module = self._tree.module(callee.place.path)
        required = required_keys(module.tree) if module else []
        if any(
            is_unfair(each, own_keys(name, callee.function.node), required) for name, each in given.items()
        ):
            return WILD
        picks = dict(zip(callee.function.needed, next(iter(callee.fits), ()), strict=False))
        every = tuple(picks.get(name) or next(iter(callee.options.get(name, ())), NONE) for name in names)
        return int(self.domain(callee, every, names).of_values([given.get(name) for name in names]))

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
        constructors = {key: each for key, each in self.callees.items() if each.is_constructor}
        await self._fit(list(constructors.values()), misfits)
        for key, each in constructors.items():
            ways = [literally(*dict.fromkeys(makers[each.place.key]))] if each.place.key in makers else []
            for picks in each.fits[:1] if not (ways and each.function.needed) else ():
                ways.append(Shape("call", picks, (each.function.form(each.name, each.function.needed),)))
            if ways:
                self.kinds.built[key] = Shape("either", tuple(ways))
        await self._fit([each for each in self.callees.values() if not each.is_constructor], misfits)
        self.methods = self._methods()
        self._standings.clear()

    def _add(self, place: Place) -> None:
        part = place.part
        if part.kind == "function" and not part.owner:
            function = describe(part.functions[-1], method=False)
            self.callees.setdefault(place.key, Callee(place, function, self.kinds.spelt(place)))
        for owner in self.owners(place) if part.kind == "class" or part.owner else ():
            if not re.search(r"Enum\b|Flag\b", owner.part.text.partition(":")[0]):
                home, function = self.kinds.constructor(owner)
                maker = Callee(home, function, self.kinds.spelt(owner), is_constructor=True)
                self.callees.setdefault(owner.key, maker)
            members = self._tree.members(owner)
            for name, member in members.items():
                if not member.part.functions and (operator := _as_operator(name)):
                    self.callees.setdefault(f"{owner.key}.{name}", Callee(member, operator, name, owner))
            usable = [
                n for n, each in members.items() if each.part.functions and not re.fullmatch(_NOT_CALLED, n)
            ]
            public = [name for name in usable if name[0] != "_" or is_special(name)]
            for name in dict.fromkeys([*[part.short] * (part.short in usable), *public[:_MOST_METHODS]]):
                node = members[name].part.functions[0]
                alone = bool(decorators(node) & {"classmethod", "staticmethod"})
                spelt = f"{self.kinds.spelt(owner)}.{name}" if alone else name
                callee = Callee(members[name], describe(node, method=True), spelt, None if alone else owner)
                self.callees.setdefault(f"{owner.key}.{name}", callee)

    def owners(self, place: Place) -> list[Place]:
        """The classes whose objects can show it: its own, or those that inherit it."""
        owner = place if place.part.kind == "class" else self._tree.find(place.path, place.part.owner)
        if owner is None:
            return []
        family = [each for each in (owner, *self.kinds.heirs(owner)) if not self.kinds.is_abstract(each)]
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
                callee.options[name] = self.kinds.options(callee.place, function, name, seen)
            callee.fits = _likeliest([callee.options[name] for name in function.needed], _GUESSES)
            for picks in callee.fits if len(callee.fits) > 1 else ():
                rows = islice(generate.small_inputs(self.domain(callee, picks)), 6, 6 + _TRIALS)
                trials.append((callee, picks, [self._plain_case(callee, row) for row in rows]))
        scores = iter(await misfits([case for _, _, cases in trials for case in cases]) if trials else ())
        totals = [(callee, picks, sum(islice(scores, len(cases)))) for callee, picks, cases in trials]
        for callee in callees:
            # A crash or two may be the function's own fault, and is no reason to prefer an unlikelier guess.
            own = [(0 if total <= 2 else total, picks) for each, picks, total in totals if each is callee]
            own.sort(key=lambda pair: pair[0])
            callee.fits = [picks for total, picks in own if total == own[0][0]] or callee.fits

    def domain(self, callee: Callee, picks: tuple[Shape, ...], names: Sequence[str] = ()) -> Domain:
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

    def case(
        self, callee: Callee, row: Sequence[Any], extra: dict[str, Any] | None = None, standing: int = ALLOWED
    ) -> Case:
        lines = [self._call(callee, row, extra)]
        if callee.owner:
            lines.insert(0, f"it = {self.an_object(callee.owner)}")
        return Case(self.with_files(lines), callee.place.key, GENERATED, standing)

    def _plain_case(self, callee: Callee, row: Sequence[Any]) -> Case:
        """On an object with no option: one of the wrong kind would be held against the method's arguments."""
        self._turn = -1
        return self.case(callee, row)

    def an_object(self, owner: Place) -> str:
        """Every other one is given an option, each in its turn."""
        shape = self.kinds.of_class(owner) or literally(f"{self.kinds.spelt(owner)}()")
        maker, self._turn = self.callees.get(owner.key), self._turn + 1
        names = [n for n in maker.options if n not in maker.function.needed and n[0] != "_"] if maker else []
        name = names[self._turn // 2 % len(names)] if names and self._turn % 2 else ""
        if not (maker and maker.fits and name and maker.options[name]):
            return repr(generate.value_of_shape(shape, self.rng.randrange(1, 40)))
        *row, value = (
            generate.value_of_shape(each, self.rng.randrange(1, 40))
            for each in (*maker.fits[0], maker.options[name][0])
        )
        default = getattr(maker.function.default(name), "value", None)
        value = not default if isinstance(default, bool) else value
        return self._call(maker, row, {name: value}).removeprefix("it = ")

    def with_files(self, lines: list[str]) -> tuple[str, ...]:
        text, first = " ".join(lines), []
        if FILE in text or f"'{FOLDER}" in text:
            path = self._names.of("pathlib", "Path")
            first += [f"{path}({FILE!r}).write_text({self.rng.choice(_CONTENTS)!r})"] * (FILE in text)
            inside = [f"{path}('{FOLDER}/{name}').write_text('x')" for name in ("a.txt", "b.py")]
            first += [f"{path}({FOLDER!r}).mkdir()", *inside] * (f"'{FOLDER}" in text)
        return (*first, *lines)

    def _methods(self) -> dict[str, list[list[str]]]:
        found: dict[str, list[list[str]]] = {}
        for callee in sorted(self.callees.values(), key=lambda each: each.place.part.line):
            if callee.owner and callee.fits and (callee.name[0] != "_" or is_special(callee.name)):
                rows = list(islice(generate.small_inputs(self.domain(callee, callee.fits[0])), 1, 6))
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
        for key, callee in self.callees.items():
            owner = self._tree.find(*key.rpartition(":")[::2]) if callee.is_constructor else None
            if owner and (settings := _settings(callee.function, owner)):
                found.setdefault(owner.part.short, []).extend([settings] * 2)
        return found


def _likeliest(options: Sequence[Sequence[Shape]], most: int) -> list[tuple[Shape, ...]]:
    """Ways to pick one guess for each parameter, from lists that have the likeliest first."""
    found = [(0, tuple[Shape, ...]())]
    for choices in options:
        longer = [
            (cost + rank, (*picks, shape)) for cost, picks in found for rank, shape in enumerate(choices)
        ]
        found = sorted(longer, key=lambda pair: pair[0])[:most]
    return [picks for _, picks in found]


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
