"""Finds out by trial what each function and method takes, and writes cases that call it."""

import ast
from collections.abc import Awaitable, Callable, Sequence
from itertools import islice
from random import Random
from typing import Any, NamedTuple

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.code.inputs import classes, generate
from redraft.code.inputs.call_source import VARARGS, call_line, with_files
from redraft.code.inputs.callee import Callee, callees_for, is_public_method
from redraft.code.inputs.domain import Domain, ParameterLimits
from redraft.code.inputs.parameters import ParameterShapes
from redraft.code.inputs.records import lacks_required_keys, own_keys, required_keys
from redraft.code.inputs.shapes import NONE, Shape, one_of
from redraft.code.watching.cases import ALLOWED, WILD, Case, Names
from redraft.text.python.definitions import decorators
from redraft.text.python.source import parse, walk
from redraft.text.python.tree import Place, PythonTree

GENERATED = "generated"
TRIALS_A_GUESS, _MOST_GUESSES = 3, 14
_FORGIVEN_MISFIT = 2


class Misfit(NamedTuple):
    """Says how badly the arguments of one case suited what it called."""

    score: float
    """It is 0 if the call returned."""
    troubles_other_version: bool = False
    """The other version, if there is one, takes them to be of a wrong type."""


Misfits = Callable[[list[Case]], Awaitable[list[Misfit]]]
"""It runs cases, and returns the misfit of each."""


class Calls:
    """Knows the callees of one tree and their arguments, once it has been prepared for some definitions."""

    def __init__(self, tree: PythonTree, names: Names, allowed: AllowedInputs, *, confined: bool) -> None:
        self.tree, self._names, self._allowed = tree, names, allowed
        self.shapes = ParameterShapes(tree, names, confined=confined)
        self.callees: dict[str, Callee] = {}
        self.methods: dict[str, list[list[str]]] = {}
        """This has for each class a few calls of each method: so few that a stored key is also looked up."""
        self.rng = Random(0)
        self._limits: dict[Callee, ParameterLimits] = {}
        self._domains: dict[object, Domain] = {}
        self._called: dict[str, list[tuple[Callee, ast.Call]]] = {}
        self._standings: dict[str, int] = {}
        self._objects_made = 0

    def called_in(self, line: str) -> list[tuple[Callee, ast.Call]]:
        """Finds the calls of known callees in a line, going by their last names."""
        if line not in self._called:
            by_name = {each.name.rpartition(".")[2]: each for each in reversed(self.callees.values())}
            calls = [node for node in walk(parse(line) or ast.Pass()) if isinstance(node, ast.Call)]
            named = [
                (getattr(call.func, "attr", None) or getattr(call.func, "id", ""), call) for call in calls
            ]
            self._called[line] = [(by_name[name], call) for name, call in named if name in by_name]
        return self._called[line]

    def standing(self, lines: Sequence[str]) -> int:
        """Returns the worst standing of any call in the lines, by what the request and the code allow."""
        for line in lines:
            if line not in self._standings:
                found = (self._standing_of_call(callee, call) for callee, call in self.called_in(line))
                self._standings[line] = max(found, default=ALLOWED)
        return max(self._standings[line] for line in lines)

    def _standing_of_call(self, callee: Callee, call: ast.Call) -> int:
        """Returns the standing of one call's literal arguments. A record that lacks a needed key is WILD."""
        function, given = callee.function, callee.bind(call)
        module = self.tree.module(callee.place.path)
        required = required_keys(module.tree) if module else []
        for name, value in given.items():
            if lacks_required_keys(value, own_keys(name, function.node), required):
                return WILD
        likeliest = {name: options[0] for name, options in callee.options.items() if options}
        if callee.fits:
            likeliest.update(zip(function.needed, callee.fits[0], strict=True))
        shapes = tuple(likeliest.get(name, NONE) for name in function.every_name)
        domain = self.domain(callee, shapes, function.every_name)
        return domain.standing([given.get(name) for name in function.every_name])

    def domain(self, callee: Callee, shapes: tuple[Shape, ...], names: Sequence[str] = ()) -> Domain:
        """Returns the allowed inputs of those shapes, for the named parameters or else the needed ones."""
        names = names or callee.function.needed
        key = callee, shapes, tuple(names)
        if callee not in self._limits:
            self._limits[callee] = ParameterLimits(callee.function, self._allowed, callee.seen)
        if key not in self._domains:
            self._domains[key] = Domain(self._limits[callee], names, shapes)
        return self._domains[key]

    async def prepare(self, entries: Sequence[Place], written: Sequence[Case], misfits: Misfits) -> None:
        """Finds out what the entries take, from the `written` cases and by trial.

        The constructors come first, since the methods need their objects.
        """
        for place in entries:
            for key, callee in callees_for(self.tree, place, self.shapes.declared.name_in_cases):
                self.callees.setdefault(key, callee)
        self._called.clear()
        allowed = [case for case in written if case.standing == ALLOWED]
        for line in (line for case in allowed for line in case.lines):
            for callee, call in self.called_in(line):
                callee.seen.append(callee.bind(call))
        constructors = {key: callee for key, callee in self.callees.items() if callee.is_constructor}
        await self._fit(list(constructors.values()), misfits)
        for key, constructor in constructors.items():
            if ways := self._ways_to_build(constructor, allowed):
                self.shapes.declared.tried[key] = Shape("either", tuple(ways))
        await self._fit([callee for callee in self.callees.values() if not callee.is_constructor], misfits)
        self.methods = self._sample_method_calls()
        self._standings.clear()

    def _ways_to_build(self, constructor: Callee, written: list[Case]) -> list[Shape]:
        """Lists the shapes of a class's objects, from short written cases or else from the best fit."""
        calls = [
            ast.unparse(call)
            for case in written
            if len(case.lines) <= 2
            for callee, call in self.called_in(case.lines[0])
            if callee.is_constructor and callee.place == constructor.place
        ]
        ways = [one_of(*dict.fromkeys(calls))] if calls else []
        function = constructor.function
        if constructor.fits and not (calls and function.needed):
            ways.append(
                Shape("call", constructor.fits[0], (function.form(constructor.name, function.needed),))
            )
        return ways

    async def _fit(self, callees: list[Callee], misfits: Misfits) -> None:
        """Sets the options and the fits of the callees that have none yet, by trying each guess."""
        trials: dict[Callee, dict[tuple[Shape, ...], list[Case]]] = {}
        for callee in callees:
            if not callee.options:
                self._guess(callee)
                if len(callee.fits) > 1:
                    trials[callee] = {shapes: self._trial_cases(callee, shapes) for shapes in callee.fits}
        cases = [case for by_guess in trials.values() for group in by_guess.values() for case in group]
        results = iter(await misfits(cases) if cases else ())
        for callee, by_guess in trials.items():
            callee.fits = _best_fits(
                {shapes: list(islice(results, len(group))) for shapes, group in by_guess.items()}
            )

    def _guess(self, callee: Callee) -> None:
        """Sets the options for each parameter of a callee, and their likeliest combinations as its fits."""
        function = callee.function
        for name in function.every_name:
            seen = [arguments[name] for arguments in callee.seen if name in arguments]
            callee.options[name] = self.shapes.options(callee.place, function, name, seen)
        callee.fits = _likeliest([callee.options[name] for name in function.needed], _MOST_GUESSES)

    def _trial_cases(self, callee: Callee, shapes: tuple[Shape, ...]) -> list[Case]:
        """Writes a few ordinary calls.

        Their objects get no option, lest a wrong one be blamed on the shapes.
        """
        rows = islice(generate.small_inputs(self.domain(callee, shapes)), 6, 6 + TRIALS_A_GUESS)
        set_up = [f"it = {self._plain_object(callee.owner)}"] if callee.owner else []
        return [
            self.case_of([*set_up, call_line(callee, self._names, row)], callee.place.key) for row in rows
        ]

    def case(
        self,
        callee: Callee,
        needed: Sequence[Any],
        options: dict[str, Any] | None = None,
        standing: int = ALLOWED,
    ) -> Case:
        """Writes a case that calls the callee with those arguments, on a new object if it is a method."""
        set_up = [f"it = {self.an_object(callee.owner)}"] if callee.owner else []
        lines = [*set_up, call_line(callee, self._names, needed, options)]
        return self.case_of(lines, callee.place.key)._replace(standing=standing)

    def case_of(self, lines: list[str], entry: str) -> Case:
        """Makes generated lines into a case, which first creates the files that they name."""
        return Case(with_files(lines, self._names, self.rng), entry, GENERATED)

    def an_object(self, owner: Place) -> str:
        """Writes an object of a class. Every other one is given an optional argument, each in its turn."""
        self._objects_made += 1
        constructor = self.callees.get(owner.key)
        if not constructor or not constructor.fits or self._objects_made % 2 == 0:
            return self._plain_object(owner)
        function = constructor.function
        optional = [name for name in constructor.options if name not in function.needed and name[0] != "_"]
        name = optional[self._objects_made // 2 % len(optional)] if optional else ""
        if not constructor.options.get(name):
            return self._plain_object(owner)
        needed = list(map(self._any_value, constructor.fits[0]))
        default = getattr(function.default(name), "value", None)
        value = not default if isinstance(default, bool) else self._any_value(constructor.options[name][0])
        return call_line(constructor, self._names, needed, {name: value}).removeprefix("it = ")

    def _plain_object(self, owner: Place) -> str:
        """Writes an object of a class, with only the arguments that it needs."""
        declared = self.shapes.declared
        shape = declared.of_class(owner)
        return repr(self._any_value(shape)) if shape else f"{declared.name_in_cases(owner)}()"

    def _any_value(self, shape: Shape) -> Any:
        return generate.value_of_shape(shape, self.rng.randrange(1, 40))

    def _sample_method_calls(self) -> dict[str, list[list[str]]]:
        """Writes a few calls of each public method, grouped by class and by method in the source's order."""
        found: dict[str, list[list[str]]] = {}
        for callee in sorted(self.callees.values(), key=lambda each: each.place.part.line):
            if callee.owner and callee.fits and is_public_method(callee.name):
                found.setdefault(callee.owner.part.short, []).append(self._sample_calls(callee))
        for key, callee in self.callees.items():
            path, _, name = key.rpartition(":")
            owner = self.tree.find(path, name) if callee.is_constructor else None
            if owner and (settings := classes.settings(callee.function, owner)):
                found.setdefault(owner.part.short, []).extend([settings, settings])
        return found

    def _sample_calls(self, method: Callee) -> list[str]:
        """Writes a few calls of a method on `it`, and assignments if it is a property with a setter."""
        rows = list(islice(generate.small_inputs(self.domain(method, method.fits[0])), 1, 6))
        calls = list(dict.fromkeys(call_line(method, self._names, row) for row in rows))
        if method.takes_more_by_position:
            calls += [call_line(method, self._names, row, {VARARGS: [n]}) for n, row in enumerate(rows)]
        if any("setter" in decorators(node) for node in method.place.part.functions):
            calls += [f"it.{method.name} = {value}" for value in ("0", "5", "-1", "'a'")]
        return calls


def _likeliest(options: Sequence[Sequence[Shape]], most: int) -> list[tuple[Shape, ...]]:
    """Lists the `most` likeliest ways to pick one shape from each list, each of which has its best first."""
    ranked: list[tuple[int, tuple[Shape, ...]]] = [(0, ())]
    for choices in options:
        longer = [
            (cost + rank, (*picked, shape)) for cost, picked in ranked for rank, shape in enumerate(choices)
        ]
        ranked = sorted(longer, key=lambda pair: pair[0])[:most]
    return [picked for _, picked in ranked]


def _best_fits(results: dict[tuple[Shape, ...], list[Misfit]]) -> list[tuple[Shape, ...]]:
    """Keeps the guesses that suited the callee best. Those that suit its other version too come first."""
    # A crash or two may be the function's own fault, and is no reason to prefer an unlikelier guess.
    scores = {
        shapes: max(sum(misfit.score for misfit in misfits), _FORGIVEN_MISFIT)
        for shapes, misfits in results.items()
    }
    best = [shapes for shapes, score in scores.items() if score == min(scores.values())]
    return sorted(best, key=lambda shapes: all(misfit.troubles_other_version for misfit in results[shapes]))
