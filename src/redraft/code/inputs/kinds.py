"""What a parameter takes beyond literals: a date, a path, a callable, the project's objects."""

import ast
import re
from collections.abc import Iterator, Sequence
from typing import Any

from redraft.code.inputs import shapes, usage
from redraft.code.inputs.records import own_keys
from redraft.code.inputs.samples import (
    ALSO,
    ARRAY,
    FILE,
    FOLDER,
    FUNCTIONS,
    KNOWN,
    NAMED,
    PATHS,
    TEMPLATES,
    TOUCHES_FILES,
    URLS,
)
from redraft.code.inputs.shapes import FLOAT, INT, INTS, NONE, STR, Shape
from redraft.code.watching.cases import Names
from redraft.text.python.definitions import decorators
from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import Function, describe
from redraft.text.python.source import FunctionNode, calls_in, dotted, parse, walk
from redraft.text.python.tree import Place, PythonTree

Scope = tuple[str, FunctionNode]
"""A function, and what a value is called in it: `items`, or `self._items`."""


def literally(*sources: str) -> Shape:
    return Shape("source", samples=sources)


class Kinds:
    def __init__(self, tree: PythonTree, names: Names, *, confined: bool) -> None:
        self._tree, self._names, self._confined = tree, names, confined
        self.built: dict[str, Shape] = {}
        """How to make an object of a class, once that has been tried."""
        self._open: set[str] = set()

    def spelt(self, place: Place) -> str:
        return self._names.of(self._tree.name(place.path), place.part.name)

    def options(self, place: Place, function: Function, name: str, seen: Sequence[Any]) -> list[Shape]:
        """The likeliest first. `seen` are values that callers have passed."""
        parameter, default = function.parameter(name), function.default(name)
        declared = self.annotated(parameter.annotation, place.path)
        scopes = list(self._scopes(name, function.node, place))
        seen = [value for value in seen if value is not None and (value or not hasattr(value, "__len__"))]
        if usage.reaches_outside(name) and declared in (None, STR) and not seen:
            return self._outside(name, scopes, place)
        if declared and not shapes.is_vague(parameter.annotation):
            textual = seen and declared == STR and {type(value) for value in seen} == {str}
            brackets = declared == STR and usage.named(name) == shapes.BRACKETS
            return [shapes.observed(seen) if textual else shapes.BRACKETS if brackets else declared]
        if seen:
            # One dict alone looks like a table, unless the code reads it by its keys.
            return [shapes.observed([*seen, *seen] if own_keys(name, function.node) else seen)]
        guessed = self._guesses(name, scopes, place)
        if declared and declared != INT:
            return [shape for shape in guessed if shape.kind == declared.kind] or [declared]
        try:
            value = value_of(default)
        except NotLiteral:
            value = None
        return [shapes.observed([value]), *guessed] if value or value == 0 else guessed

    def annotated(self, node: ast.expr | None, path: str) -> Shape | None:
        return shapes.annotated(node, lambda part: self._beyond_literals(part, path))

    def _beyond_literals(self, node: ast.expr, path: str) -> Shape | None:
        base, parts = node, list[ast.expr]()
        if isinstance(node, ast.Subscript):
            base, parts = node.value, node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
        name = dotted(base).rpartition(".")[2]
        if isinstance(node, ast.BinOp) or name in ("Optional", "Union"):
            parts = [node.left, node.right] if isinstance(node, ast.BinOp) else parts
            found = [*filter(None, (self.annotated(part, path) for part in parts))]
            return Shape("either", (*found, *[NONE] * (name == "Optional"))) if set(found) - {NONE} else None
        if isinstance(node, ast.Constant):
            return NONE if node.value is None else None
        if name == "Callable":
            return self._callable(len(parts[0].elts) if parts and isinstance(parts[0], ast.List) else 1)
        if name in ("Iterator", "Generator", "Iterable"):
            listed = Shape("list", ((self.annotated(parts[0], path) if parts else None) or INT,))
            once = Shape("call", (listed,), ("iter({})",))
            return Shape("either", (listed, listed, once)) if name == "Iterable" else once
        if own := self._tree.find(path, name):
            return self.of_class(own) if own.part.kind == "class" else self._alias(own)
        return self._array()[0] if name in ("ndarray", "NDArray", "ArrayLike") else self.known(name)

    def known(self, name: str) -> Shape | None:
        name = ALSO.get(name, name)
        if name not in KNOWN or (name == "Path" and not self._confined):
            return None
        module, _, samples = KNOWN[name]
        return literally(*(f"{self._names.of(module, name)}({sample})" for sample in samples))

    def _callable(self, arguments: int) -> Shape:
        return literally(*(f"({each})" if " " in each else each for each in FUNCTIONS[min(arguments, 3)]))

    def _array(self) -> list[Shape]:
        form = f"{self._names.of('numpy')}.array({{}})"
        rows = (Shape("list", (FLOAT,)), Shape("matrix", (FLOAT,)), INTS)
        arrays = [Shape("call", (row,), (form,)) for row in rows]
        return [Shape("either", tuple(arrays)), *arrays]

    def _alias(self, place: Place) -> Shape | None:
        value = getattr(place.part.nodes[0], "value", None)
        if isinstance(value, ast.Call):
            made = dotted(value.func).rpartition(".")[2]
            value = value.args[1] if made in ("NewType", "TypeVar") and len(value.args) > 1 else None
            if made == "TypeVar" and value is None:
                return INT
        if place.key in self._open:
            return None
        self._open.add(place.key)
        try:
            return self.annotated(value, place.path)
        finally:
            self._open.discard(place.key)

    def constructor(self, place: Place) -> tuple[Place, Function]:
        """Its own, or the one that a dataclass or the like is given."""
        members = self._tree.members(place)
        for name in ("__init__", "__new__"):
            if name in members and members[name].part.functions:
                return members[name], describe(members[name].part.functions[-1], method=True)
        classes = [each.part.nodes[-1] for each in reversed(self._tree.lineage(place))]
        fields = {
            dotted(node.target): f"{ast.unparse(node.annotation)}{' = None' * _has_default(node)}"
            for owner in classes
            if isinstance(owner, ast.ClassDef) and (owner.decorator_list or owner.bases)
            for node in owner.body
            if isinstance(node, ast.AnnAssign) and not re.search(r"ClassVar|init=False", ast.unparse(node))
        }
        named = any(
            "kw_only" in each.part.text[:200] or "Model" in _bases(each) for each in self._tree.lineage(place)
        )
        header = ", ".join(
            ["*"] * (named and bool(fields)) + [f"{name}: {rest}" for name, rest in fields.items()]
        )
        tree = parse(f"def build({header}): ...") or parse(f"def build(*, {header}): ...")
        return place, describe((tree or ast.parse("def build(): ...")).body[0], method=False)  # type: ignore[arg-type]

    def of_class(self, place: Place) -> Shape | None:
        if place.key in self.built or place.key in self._open:
            return self.built.get(place.key)
        bases = " ".join(map(_bases, self._tree.lineage(place)))
        if re.search(r"Enum\b|Flag\b", bases):
            members = [n for n, each in self._tree.members(place).items() if each.part.kind == "value"]
            return literally(
                *[f"{self.spelt(place)}.{name}" for name in members if name[0] != "_"] or ["None"]
            )
        self._open.add(place.key)
        try:
            if self.is_abstract(place):
                heirs = (self.of_class(heir) for heir in self.heirs(place) if not self.is_abstract(heir))
                return next(filter(None, heirs), None)
            home, function = self.constructor(place)
            chosen = [self.options(home, function, name, ())[:1] for name in function.needed]
            if not all(chosen):
                return None
            if "TypedDict" in bases:
                return Shape("record", tuple(each[0] for each in chosen), tuple(function.needed))
            form = function.form(self.spelt(place), function.needed)
            return Shape("call", tuple(each[0] for each in chosen), (form,))
        finally:
            self._open.discard(place.key)

    def is_abstract(self, place: Place) -> bool:
        methods = [node for each in self._tree.members(place).values() for node in each.part.functions]
        return "Protocol" in _bases(place) or any("abstractmethod" in decorators(node) for node in methods)

    def heirs(self, place: Place) -> list[Place]:
        return [each for each in self._tree.classes(place.path) if place in self._tree.lineage(each)[1:]]

    def _scopes(self, name: str, node: FunctionNode, place: Place, depth: int = 2) -> Iterator[Scope]:
        """Wherever the value goes: into an attribute, or on to another of the project's functions."""
        yield name, node
        owner = self._tree.find(place.path, place.part.owner) if place.part.owner else None
        members = self._tree.members(owner) if owner else {}
        for part in walk(node) if depth else ():
            if isinstance(part, ast.Assign | ast.AnnAssign) and part.value and dotted(part.value) == name:
                held = dotted(part.targets[0] if isinstance(part, ast.Assign) else part.target)
                methods = (method for each in members.values() for method in each.part.functions)
                yield from ((held, method) for method in methods if held.startswith("self."))
            elif isinstance(part, ast.Call) and name in (passed := [dotted(each) for each in part.args]):
                called = dotted(part.func)
                found = members.get(called.removeprefix("self.")) or self._tree.find(place.path, called)
                if found and found.part.kind == "class":
                    found = self.constructor(found)[0]
                if found and found.part.functions:
                    other = describe(found.part.functions[-1], method=bool(found.part.owner))
                    for each in other.names[passed.index(name) :][:1]:
                        yield from self._scopes(each, other.node, found, depth - 1)

    def _guesses(self, name: str, scopes: list[Scope], place: Place, depth: int = 1) -> list[Shape]:
        uses = {scope: usage.uses(*scope) - {""} for scope in scopes}
        every = set[str]().union(*uses.values())
        found: list[Shape | None] = [
            self.annotated(each.annotation, place.path)
            for held, node in scopes[1:]
            for each in node.args.args
            if each.arg == held
        ]
        found += self._by_attributes({use[1:] for use in every if use[0] == "."}, scopes, place)
        calls = [part for held, node in scopes for part in walk(node) if isinstance(part, ast.Call)]
        if "called" in every or re.fullmatch(r"key|func|fn|function|pred|predicate|callback", name):
            own = [call for call in calls if dotted(call.func) in {held for held, _ in scopes}]
            arities = [3 if any(isinstance(a, ast.Starred) for a in c.args) else len(c.args) for c in own]
            sorts = any(
                each.arg == "key" and dotted(each.value) == name for c in calls for each in c.keywords
            )
            found += [self._callable(arities[0] if arities else 1)] * bool(own or sorts or name != "key")
        numpy = any(re.match(r"n(?:um)?py?\.", dotted(c.func)) and name in map(dotted, c.args) for c in calls)
        numbers = "number" in every and "collection" not in every
        if any(re.match(ARRAY, use) for use in every) or (numpy and usage.named(name) != INT):
            found += [INT] * (numbers and not numpy) + self._array()[1:]
        if place.part.owner and name == "other" and (owner := self._tree.find(place.path, place.part.owner)):
            found.append(self.of_class(owner))
        for held, node in scopes if depth else ():
            for item in usage.items_of(held, node):
                inner = self._guesses(item, [(item, node)], place, 0)
                found += [Shape("list", (each,)) for each in inner[:1] if each.kind in ("call", "source")]
        telling = [scope for scope in scopes if uses[scope]] or scopes[:1]
        plain = [shape for held, node in telling[:3] for shape in usage.guesses(held, node)]
        if any(usage.is_compared_with_text(*scope) for scope in scopes):
            plain = sorted([*plain, STR], key=lambda shape: shape.kind != "str")
        if plain[:1] == [INT] and usage.takes_fractions(*telling[0]):
            plain.insert(0, Shape("either", (FLOAT, FLOAT, INT)))
        if plain[:1] == [INTS] and re.fullmatch(r"it|iterable\d?", name):
            plain.insert(0, Shape("either", (INTS, INTS, Shape("call", (INTS,), ("iter({})",)))))
        found += [TEMPLATES] * bool(re.fullmatch(r"fmt|template|format(?:_str(?:ing)?)?", name))
        by_name = [self.known(kind) for pattern, kind in NAMED if re.fullmatch(pattern, name)]
        found += [*plain, *by_name, shapes.BYTES, *(self.tested_for(name, scopes[0][1], place))]
        return list(dict.fromkeys(filter(None, found)))

    def _by_attributes(self, wanted: set[str], scopes: list[Scope], place: Place) -> list[Shape | None]:
        if not wanted or any(wanted <= set(dir(kind)) for kind in (str, list, dict)):
            return []
        found: list[Shape | None] = [Shape("set", (INT,))] * (wanted <= set(dir(set)))
        found += [shapes.BYTES] * (wanted <= set(dir(bytes)))
        for each in self._tree.classes(place.path):
            text = " ".join(parent.part.text for parent in self._tree.lineage(each))
            if all(re.search(rf"(?:self\.|def |^    ){name}\b", text, re.M) for name in wanted):
                found.append(self.of_class(each))
        found += [self.known(kind) for kind, (_, signs, _) in KNOWN.items() if wanted & set(signs.split())]
        called = {call for _, node in scopes for call in calls_in(node)}
        if not any(f"{held}.{name}" in called for held, _ in scopes for name in wanted):
            held, node = scopes[0]
            fields = {name: usage.guesses(f"{held}.{name}", node)[:1] or [INT] for name in sorted(wanted)}
            form = f"{self._names.of('types', 'SimpleNamespace')}({', '.join(f'{n}={{}}' for n in fields)})"
            found.append(Shape("call", tuple(each[0] for each in fields.values()), (form,)))
        return found

    def tested_for(self, name: str, node: FunctionNode, place: Place) -> Iterator[Shape]:
        """The kinds that it is held against with `isinstance` or `is None`, and so provides for."""
        for part in walk(node):
            match part:
                case ast.Compare(ast.Name(held), [ast.Is() | ast.IsNot()], [ast.Constant(None)]) if (
                    held == name
                ):
                    yield NONE
                case ast.Call(ast.Name("isinstance"), [ast.Name(held), kinds]) if held == name:
                    listed = kinds.elts if isinstance(kinds, ast.Tuple) else [kinds]
                    yield from filter(None, (self.annotated(each, place.path) for each in listed))

    def _outside(self, name: str, scopes: list[Scope], place: Place) -> list[Shape]:
        """A file is one in the scratch folder. Nothing stands in for a database or a command."""
        if not self._confined or re.search(r"(?:cmd|command|conn|db)$", name):
            return []
        if re.search(r"(?:url|host)$", name):
            return [URLS]
        opens = any(re.search(TOUCHES_FILES, call) for _, node in scopes for call in calls_in(node))
        places = [literally(repr(FILE), repr(FILE), "'new.txt'"), literally(repr(FOLDER))]
        places = places[::-1] if re.search("dir|folder", name) else places
        others = self._guesses(name, scopes, place)
        objects = [shape for shape in others if shape.kind == "source" and shape != NONE]
        return [*places, *objects, PATHS] if opens else [*objects[:1], PATHS, *others]


def _bases(place: Place) -> str:
    return " ".join(ast.unparse(base) for base in getattr(place.part.nodes[-1], "bases", ()))


def _has_default(node: ast.AnnAssign) -> bool:
    declares = isinstance(node.value, ast.Call) and dotted(node.value.func).lower().endswith("field")
    return node.value is not None and (not declares or "default" in ast.unparse(node.value))
