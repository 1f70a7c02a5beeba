"""Turns declared types into shapes, even those with no literals, such as dates and the project's classes."""

import ast
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from redraft.code.inputs import classes, shapes
from redraft.code.inputs.samples import FUNCTIONS, KNOWN, SYNONYMS
from redraft.code.inputs.shapes import FLOAT, INT, INTS, NONE, Shape, one_of
from redraft.code.watching.cases import Names
from redraft.text.python.outline import Function
from redraft.text.python.source import dotted
from redraft.text.python.tree import Place, PythonTree

ShapesForParameter = Callable[[Place, Function, str], list[Shape]]
"""It lists the shapes for a function's parameter of that name."""


class DeclaredTypes:
    def __init__(
        self, tree: PythonTree, names: Names, for_parameter: ShapesForParameter, *, confined: bool
    ) -> None:
        self._tree, self._names, self._for_parameter, self._confined = tree, names, for_parameter, confined
        self.tried: dict[str, Shape] = {}
        """By a class's key, this has the ways to make its objects that were seen to work."""
        self._resolving: set[str] = set()

    def name_in_cases(self, place: Place) -> str:
        """Returns the name by which cases refer to a definition."""
        return self._names.of(self._tree.name(place.path), place.part.name)

    def of_annotation(self, node: ast.expr | None, path: str) -> Shape | None:
        """Returns the shape for an annotation in the file at `path`, or None if no value can be made."""
        return shapes.annotated(node, lambda part: self._beyond_literals(part, path))

    def _beyond_literals(self, node: ast.expr, path: str) -> Shape | None:
        """Returns the shape for a type that `shapes.annotated` does not know by itself, or else None."""
        if isinstance(node, ast.Constant):
            return NONE if node.value is None else None
        name, arguments = _split_generic(node)
        if name in ("Optional", "Union"):
            return self._union(arguments, path, has_none=name == "Optional")
        if name == "Callable":
            return callables(
                len(arguments[0].elts) if arguments and isinstance(arguments[0], ast.List) else 1
            )
        if name in ("Iterator", "Generator", "Iterable"):
            item = self.of_annotation(arguments[0], path) if arguments else None
            listed = Shape("list", (item or INT,))
            iterator = Shape("call", (listed,), ("iter({})",))
            return Shape("either", (listed, listed, iterator)) if name == "Iterable" else iterator
        if own := self._tree.find(path, name):
            return self.of_class(own) if own.part.kind == "class" else self._of_alias(own)
        if name in ("ndarray", "NDArray", "ArrayLike"):
            return Shape("either", tuple(self.arrays()))
        return self.of_library_class(name)

    def _union(self, members: list[ast.expr], path: str, *, has_none: bool) -> Shape | None:
        found = [shape for member in members if (shape := self.of_annotation(member, path))]
        if not set(found) - {NONE}:
            return None
        return Shape("either", (*found, NONE) if has_none else tuple(found))

    def of_library_class(self, name: str) -> Shape | None:
        """Returns some values of a well-known class, such as `date`. Paths are made only when confined."""
        name = SYNONYMS.get(name, name)
        if name not in KNOWN or (name == "Path" and not self._confined):
            return None
        maker = self._names.of(KNOWN[name].module, name)
        return one_of(*(f"{maker}({arguments})" for arguments in KNOWN[name].arguments))

    def arrays(self) -> list[Shape]:
        """Lists the shapes of NumPy arrays: a vector, a matrix, and a vector of whole numbers."""
        form = f"{self._names.of('numpy')}.array({{}})"
        contents = (Shape("list", (FLOAT,)), Shape("matrix", (FLOAT,)), INTS)
        return [Shape("call", (each,), (form,)) for each in contents]

    @contextmanager
    def _resolve(self, place: Place) -> Iterator[None]:
        """Notes that a type is being resolved, so that one which contains itself comes to an end."""
        self._resolving.add(place.key)
        try:
            yield
        finally:
            self._resolving.discard(place.key)

    def _of_alias(self, place: Place) -> Shape | None:
        """Returns the shape for a name that stands for a type: an alias, a `NewType` or a `TypeVar`."""
        value = getattr(place.part.nodes[0], "value", None)
        if isinstance(value, ast.Call):
            maker = dotted(value.func).rpartition(".")[2]
            if maker not in ("NewType", "TypeVar"):
                return None
            if len(value.args) < 2:
                return INT
            value = value.args[1]
        if place.key in self._resolving:
            return None
        with self._resolve(place):
            return self.of_annotation(value, place.path)

    def of_class(self, place: Place) -> Shape | None:
        """Returns the shape of the objects of one of the project's classes, or None if none can be made."""
        if place.key in self.tried or place.key in self._resolving:
            return self.tried.get(place.key)
        if classes.is_enum(self._tree, place):
            members = self._tree.members(place)
            names = [name for name, each in members.items() if each.part.kind == "value" and name[0] != "_"]
            return one_of(*(f"{self.name_in_cases(place)}.{name}" for name in names)) if names else NONE
        with self._resolve(place):
            if classes.is_abstract(self._tree, place):
                return next(
                    filter(None, map(self.of_class, classes.concrete_family(self._tree, place))), None
                )
            return self._by_constructor(place)

    def _by_constructor(self, place: Place) -> Shape | None:
        """Returns the shape of a call of the class, with the likeliest shape for each needed argument."""
        home, function = classes.constructor(self._tree, place)
        options = [self._for_parameter(home, function, name) for name in function.needed]
        if not all(options):
            return None
        arguments = tuple(each[0] for each in options)
        if "TypedDict" in classes.base_names(self._tree, place):
            return Shape("record", arguments, tuple(function.needed))
        return Shape("call", arguments, (function.form(self.name_in_cases(place), function.needed),))


def callables(arity: int) -> Shape:
    """Returns the shape of simple functions that take that many arguments."""
    sources = FUNCTIONS[min(arity, 3)]
    return one_of(*(f"({source})" if source.startswith("lambda") else source for source in sources))


def _split_generic(node: ast.expr) -> tuple[str, list[ast.expr]]:
    """Splits a type such as `typing.Iterator[int]` into its last name and its arguments.

    `A | B` is a Union.
    """
    match node:
        case ast.BinOp(left, _, right):
            return "Union", [left, right]
        case ast.Subscript(base, ast.Tuple(arguments)):
            return dotted(base).rpartition(".")[2], arguments
        case ast.Subscript(base, argument):
            return dotted(base).rpartition(".")[2], [argument]
    return dotted(node).rpartition(".")[2], []
