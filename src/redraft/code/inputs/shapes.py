"""A shape says what kind of value a parameter takes. It comes from an annotation, or from values seen."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple

from redraft.text.python.literals import expression
from redraft.text.python.source import dotted


class Shape(NamedTuple):
    """Describes a set of values by its `kind`, which is mostly the name of a built-in type.

    A `sequence` is a tuple of any length. A `row` is a list, and a `record` a dict, of fixed parts.
    A `source` is one of its samples as they stand, a `call` is its one sample filled in with its items, and
    an `either` is any one of its items.
    """

    kind: str
    items: tuple["Shape", ...] = ()
    samples: tuple[str, ...] = ()
    """These are the strings that were seen, the literals of a `choice`, or the keys of a `record`."""

    def parts(self) -> Iterator["Shape"]:
        """Yields this shape and all those within it."""
        yield self
        for item in self.items:
            yield from item.parts()


INT, FLOAT, STR, BOOL = Shape("int"), Shape("float"), Shape("str"), Shape("bool")
INTS, STRS, MATRIX = Shape("list", (INT,)), Shape("list", (STR,)), Shape("matrix", (INT,))
PAIRS = Shape("list", (Shape("tuple", (INT, INT)),))
COUNTS = Shape("dict", (STR, INT))
PROSE = Shape("str", samples=("the quick brown fox jumps over the lazy dog",))
BYTES, NONE = Shape("bytes"), Shape("source", samples=("None",))
COLLECTIONS = ("list", "sequence", "set", "dict", "matrix", "str", "bytes")

_SIMPLE = {"int": INT, "float": FLOAT, "str": STR, "bool": BOOL, "bytes": BYTES}
_OPEN = {"any", "object", "hashable", "t", "k", "v", "number", "real"}
_CONTAINERS = {
    **dict.fromkeys(("list", "sequence", "iterable", "collection", "mutablesequence"), "list"),
    **dict.fromkeys(("dict", "mapping", "mutablemapping"), "dict"),
    **dict.fromkeys(("set", "abstractset"), "set"),
    "tuple": "sequence",
}
_TYPES = {
    "float": ("int", "float"),
    "matrix": ("list",),
    "row": ("list",),
    "sequence": ("tuple",),
    "record": ("dict",),
}
Resolver = Callable[[ast.expr], Shape | None]


def one_of(*sources: str) -> Shape:
    """Returns the shape whose values are just those expressions."""
    return Shape("source", samples=sources)


def annotated(node: ast.expr | None, other: Resolver = lambda _: None) -> Shape | None:
    """Returns the shape for an annotation, or None for a type with no literals that `other` does not know."""
    if node and (shape := other(node)):
        return shape
    match node:
        case ast.Constant(str(text)):
            return annotated(expression(text), other)
        case ast.BinOp(left, ast.BitOr(), right):
            return annotated(left) or annotated(right)
        case ast.Subscript(base, inner):
            parts = inner.elts if isinstance(inner, ast.Tuple) else [inner]
            return _generic(dotted(base).rpartition(".")[2].lower(), parts, other)
        case ast.Name() | ast.Attribute():
            name = dotted(node).rpartition(".")[2].lower()
            if name in _CONTAINERS:
                return COUNTS if _CONTAINERS[name] == "dict" else Shape(_CONTAINERS[name], (INT,))
            return INT if name in _OPEN else _SIMPLE.get(name)
    return None


def is_vague(node: ast.expr | None) -> bool:
    """Says whether an annotation is missing or leaves something open, as `list` and `list[Any]` do."""
    words = re.findall(r"(\w+)(\[?)", ast.unparse(node).lower()) if node else [("any", "")]
    return any(word in _OPEN or (word in _CONTAINERS and not bracket) for word, bracket in words)


def _generic(name: str, arguments: list[ast.expr], other: Resolver) -> Shape | None:
    """Returns the shape for a type with arguments, such as `dict[str, int]`. Its `name` is in lower case."""
    if name == "literal":
        choices = tuple(repr(each.value) for each in arguments if isinstance(each, ast.Constant))
        return Shape("choice", samples=choices) if choices else None
    if name in ("optional", "union", "annotated"):
        return next(filter(None, (annotated(each, other) for each in arguments)), None)
    has_any_length = bool(arguments) and getattr(arguments[-1], "value", None) is Ellipsis
    item_types = arguments[:-1] if has_any_length else arguments
    items = tuple(filter(None, (annotated(each, other) for each in item_types)))
    if name not in _CONTAINERS or len(items) != len(item_types):
        return None
    if name == "tuple" and not has_any_length:
        return Shape("tuple", items)
    return _collection(_CONTAINERS[name], items)


def _collection(kind: str, items: tuple[Shape, ...]) -> Shape | None:
    """Returns the shape of a collection of those items, or None if there can be no such collection."""
    if len(items) != (2 if kind == "dict" else 1):
        return None
    is_hashable = not any(part.kind in ("list", "set", "dict", "matrix") for part in items[0].parts())
    if kind in ("set", "dict") and not is_hashable:
        return None
    return Shape("matrix", items[0].items) if kind == "list" == items[0].kind else Shape(kind, items)


def observed(values: Sequence[Any]) -> Shape:
    """Returns the narrowest shape that holds all those values."""
    kinds = {type(value) for value in values}
    if kinds <= {int}:
        return INT
    if kinds <= {int, float}:
        return FLOAT
    if kinds == {str}:
        return Shape("str", samples=tuple(dict.fromkeys(value[:200] for value in values))[:20])
    if kinds == {bool} or kinds == {bytes}:
        return _SIMPLE[type(values[0]).__name__]
    if kinds == {dict}:
        return _mapping(values)
    if kinds == {tuple} and len({len(value) for value in values}) == 1 and 0 < len(values[0]) <= 4:
        return Shape("tuple", tuple(map(observed, zip(*values, strict=True))))
    if len(kinds) == 1 and kinds <= {list, tuple, set}:
        items = [item for value in values for item in value]
        if kinds == {list} and items and all(type(item) is list for item in items):
            return _nested(values, items)
        return Shape(_CONTAINERS[kinds.pop().__name__], (observed(items),))
    return Shape("choice", samples=tuple(dict.fromkeys(map(repr, values)))[:20])


def _nested(tables: Sequence[Any], rows: list[Any]) -> Shape:
    """Returns the shape of lists of lists: a list of short rows of one width, or else a matrix."""
    widths = {len(row) for row in rows}
    if len(widths) == 1 and 0 < max(widths) <= 3 and any(len(table) > max(widths) for table in tables):
        return Shape("list", (Shape("row", tuple(map(observed, zip(*rows, strict=True)))),))
    return Shape("matrix", (observed([cell for row in rows for cell in row]),))


def _mapping(values: Sequence[dict[Any, Any]]) -> Shape:
    """Returns the shape of some dicts: a record if they have the same string keys, or else a table."""
    keys = [key for value in values for key in value]
    held = [item for value in values for item in value.values()]
    alike = all(value.keys() == values[0].keys() for value in values)
    mixed = len({type(item) for item in held}) > 1
    if keys and alike and (mixed or len(values) > 1) and all(type(key) is str for key in keys):
        names = tuple(values[0])
        return Shape("record", tuple(observed([value[name] for value in values]) for name in names), names)
    return Shape("dict", (observed(keys), observed(held))) if keys else COUNTS


def conforms(value: Any, shape: Shape) -> bool:
    """Says whether a value has the shape's type, as far as its first items show."""
    if shape.kind in ("choice", "source", "call", "either"):
        return True
    if type(value).__name__ not in _TYPES.get(shape.kind, (shape.kind,)):
        return False
    return shape.kind not in ("list", "set") or all(conforms(v, shape.items[0]) for v in islice(value, 20))
