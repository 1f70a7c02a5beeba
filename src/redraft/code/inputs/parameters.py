"""Works out which shapes a parameter takes: from its annotation, from callers, or else from its use."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from redraft.code.inputs import shapes
from redraft.code.inputs.declared import DeclaredTypes, callables
from redraft.code.inputs.flow import ValueScope, scopes_of, usage_in
from redraft.code.inputs.guesses import guess_literals
from redraft.code.inputs.records import own_keys
from redraft.code.inputs.samples import ARRAY_ATTRIBUTES, FILE, FOLDER, KNOWN
from redraft.code.inputs.shapes import BYTES, INT, NONE, STR, Shape, one_of
from redraft.code.inputs.usage import ValueUsage
from redraft.code.watching.cases import Names, is_binary_operator
from redraft.text.python.literals import NotLiteral, value_of
from redraft.text.python.outline import Function
from redraft.text.python.source import calls_in, walk
from redraft.text.python.tree import Place, PythonTree

_LISTS_A_FOLDER = re.compile(r"\b(?:listdir|scandir|walk|isdir|makedirs|rmtree)$")
_OPENS_A_FILE = re.compile(r"\b(?:open|Path|glob|exists|isfile|getsize|stat|os\.remove|shutil\.\w+)$")
_REACHES_OUTSIDE = re.compile(r"(?:subprocess|requests|httpx|socket)\.|os\.(?:system|popen)|\burlopen$")
_FILES = one_of(repr(FILE), repr(FILE), "'new.txt'")
_FOLDERS = one_of(repr(FOLDER))


class ParameterShapes:
    def __init__(self, tree: PythonTree, names: Names, *, confined: bool) -> None:
        self._tree, self._names, self._confined = tree, names, confined
        self.declared = DeclaredTypes(tree, names, self.options, confined=confined)

    def options(self, place: Place, function: Function, name: str, seen: Sequence[Any] = ()) -> list[Shape]:
        """Lists the shapes for a parameter, with the likeliest first.

        Callers have passed the values `seen`.
        """
        annotation = function.parameter(name).annotation
        declared = self.declared.of_annotation(annotation, place.path)
        seen = list(filter(_is_telling, seen))
        scopes = list(scopes_of(self._tree, ValueScope(name, function.node, place)))
        if not seen and declared in (None, STR) and _is_outside(usage_in(scopes)):
            return self._outside(usage_in(scopes))
        if declared and not shapes.is_vague(annotation):
            has_examples = declared == STR and set(map(type, seen)) == {str}
            return [shapes.observed(seen) if has_examples else declared]
        if seen:
            # One dict alone looks like a table, unless the code reads it by its keys.
            return [shapes.observed([*seen, *seen] if own_keys(name, function.node) else seen)]
        guessed = self._guess(scopes)
        if declared and declared != INT:
            return [shape for shape in guessed if shape.kind == declared.kind] or [declared]
        return list(dict.fromkeys([*_like_default(function.default(name)), *guessed]))

    def tested_for(self, usage: ValueUsage, path: str) -> list[Shape]:
        """Lists the shapes that the file at `path` tests a value for, with `isinstance` or `is None`."""
        return [shape for each in usage.tested_types if (shape := self.declared.of_annotation(each, path))]

    def _outside(self, usage: ValueUsage) -> list[Shape]:
        """Lists the shapes for a file's or a folder's name.

        Unconfined, nothing outside is given a made-up one.
        """
        if not self._confined:
            return []
        if not _is_path(usage):
            return guess_literals(usage) if usage.is_collection else [STR]
        if any(map(_LISTS_A_FOLDER.search, usage.callees)):
            return [_FOLDERS, _FILES, STR]
        return [_FILES, _FOLDERS, STR]

    def _guess(self, scopes: list[ValueScope]) -> list[Shape]:
        """Lists the shapes that suit a value's use in those scopes, with the likeliest first."""
        usage, place = usage_in(scopes), scopes[0].place
        literals = guess_literals(usage)
        found = [
            *self._declared_further_on(scopes[1:]),
            *self._objects(usage, place),
            *self._as_an_operand(place),
            *(Shape("list", (item,)) for item in self._objects(usage.items, place)[:1]),
            *literals[:1],
            *self._mentioned_classes(usage),
            *literals[1:],
            BYTES,
            *(shape for shape in self.tested_for(usage, place.path) if shape != NONE),
        ]
        return list(dict.fromkeys(found))

    def _declared_further_on(self, scopes: list[ValueScope]) -> Iterator[Shape]:
        """Yields the declared shape of each parameter to which the value is passed on."""
        for scope in scopes:
            for parameter in scope.function.args.args:
                if parameter.arg == scope.name:
                    yield from filter(
                        None, [self.declared.of_annotation(parameter.annotation, scope.place.path)]
                    )

    def _as_an_operand(self, place: Place) -> list[Shape]:
        """Lists the method's own class, if the method is an operator such as `__add__` or `__lt__`."""
        is_operator = place.part.owner and is_binary_operator(place.part.short)
        owner = self._tree.find(place.path, place.part.owner) if is_operator else None
        shape = self.declared.of_class(owner) if owner else None
        return [shape] if shape else []

    def _objects(self, usage: ValueUsage, place: Place) -> list[Shape]:
        """Lists the functions, arrays and objects that suit a usage."""
        if usage.arity is not None:
            return [callables(usage.arity)]
        is_passed_to_numpy = any(name.startswith(("np.", "numpy.")) for name in usage.callees)
        arrays = self.declared.arrays() if is_passed_to_numpy or usage.attributes & ARRAY_ATTRIBUTES else []
        if any(usage.attributes <= set(dir(kind)) for kind in (str, list, dict, set, bytes)):
            return arrays
        found = [*self._classes_with(usage.attributes, place.path), *arrays, self._namespace(usage)]
        return list(filter(None, found))

    def _classes_with(self, attributes: set[str], path: str) -> Iterator[Shape | None]:
        """Yields the file's classes that have all those attributes, and the well-known ones that have any."""
        for place in self._tree.classes(path):
            source = " ".join(each.part.text for each in self._tree.lineage(place))
            if all(re.search(rf"(?m)(?:self\.|def |^    ){name}\b", source) for name in attributes):
                yield self.declared.of_class(place)
        for name, known in KNOWN.items():
            if attributes & set(known.attributes.split()):
                yield self.declared.of_library_class(name)

    def _namespace(self, usage: ValueUsage) -> Shape | None:
        """Returns the shape of a plain object with the attributes that are read, unless any is called."""
        fields = {name: usage.attribute(name) for name in sorted(usage.attributes)}
        if any(field.arity is not None for field in fields.values()):
            return None
        values = tuple(next(iter(guess_literals(field)), INT) for field in fields.values())
        keywords = ", ".join(f"{name}={{}}" for name in fields)
        return Shape("call", values, (f"{self._names.of('types', 'SimpleNamespace')}({keywords})",))

    def _mentioned_classes(self, usage: ValueUsage) -> list[Shape]:
        """Lists dates and decimals for a value that is only reckoned with, where the code deals in those."""
        if usage.attributes or usage.is_collection or usage.is_text or usage.is_whole_number:
            return []
        nodes = [node for function in usage.functions for node in walk(function)]
        words = {getattr(node, "attr", None) or getattr(node, "id", None) for node in nodes}
        signs = {"date": {"date", "timedelta", "days"}, "datetime": {"datetime", "total_seconds"}}
        found = [name for name in ("date", "datetime", "Decimal") if words & signs.get(name, {name})]
        return list(filter(None, map(self.declared.of_library_class, found)))


def _is_telling(value: Any) -> bool:
    """Says whether a value that a caller passed shows its shape, as None and empty collections do not."""
    return value is not None and (bool(value) or not hasattr(value, "__len__"))


def _like_default(default: ast.expr | None) -> list[Shape]:
    """Lists the shape of a parameter's default, if that is a literal which shows one."""
    with suppress(NotLiteral):
        if _is_telling(value := value_of(default)):
            return [shapes.observed([value])]
    return []


def _is_outside(usage: ValueUsage) -> bool:
    """Says whether the value names a file, a command or an address."""
    return _is_path(usage) or any(map(_REACHES_OUTSIDE.match, usage.callees))


def _is_path(usage: ValueUsage) -> bool:
    """Says whether the value is opened or listed, or is joined into a path where files are used."""

    def touches_files(callee: str) -> bool:
        return bool(_OPENS_A_FILE.search(callee) or _LISTS_A_FOLDER.search(callee))

    if any(map(touches_files, usage.first_argument_of)):
        return True
    is_in_a_path = any(callee.startswith("os.path.") for callee in usage.callees)
    return is_in_a_path and any(touches_files(call) for each in usage.functions for call in calls_in(each))
