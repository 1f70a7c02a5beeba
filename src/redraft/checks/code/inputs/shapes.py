"""What kind of value a parameter takes: from its annotation, from values seen, or else by a guess."""

import ast
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import Any, NamedTuple

from redraft.languages.python.literals import expression
from redraft.languages.python.source import FunctionNode, dotted, walk


class Shape(NamedTuple):
    """A `sequence` is a tuple of any length. A `row` is a list, and a `record` a dict, of fixed parts.

    A `source` is one of its samples as they stand, a `call` is its one sample filled in with its items, and
    an `either` is any one of its items.
    """

    kind: str
    items: tuple["Shape", ...] = ()
    samples: tuple[str, ...] = ()
    """Strings seen; the literals of a `choice`; or the keys of a `record`."""

    def parts(self) -> Iterator["Shape"]:
        yield self
        for item in self.items:
            yield from item.parts()


INT, FLOAT, STR, BOOL = Shape("int"), Shape("float"), Shape("str"), Shape("bool")
INTS, STRS, MATRIX = Shape("list", (INT,)), Shape("list", (STR,)), Shape("matrix", (INT,))
PAIRS = Shape("list", (Shape("tuple", (INT, INT)),))
COUNTS = Shape("dict", (STR, INT))
PROSE = Shape("str", samples=("the quick brown fox jumps over the lazy dog",))
BRACKETS = Shape("str", samples=("(()())", "()"))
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
_BY_NAME = (
    (r"matrix|grid|board|mat", MATRIX),
    (r"\w*(?:intervals|pairs|points|edges|ranges)", PAIRS),
    (r"\w*(?:words|strings|strs|names|lines|tokens|keys)", STRS),
    (r"\w*(?:paren|bracket)\w*", BRACKETS),
    (r"\w*(?:text|txt|sentence|phrase|message|paragraph|title)\d?", PROSE),
    (r"s\d?|\w*(?:str|string|word|name|pattern|prefix|suffix|char|letter|sep)\d?|haystack|needle", STR),
    (r"d\d?|\w*(?:dict|mapping|counts)\d?", COUNTS),
    (r"flag|reverse|(?:is|has|use)_\w+", BOOL),
    (r"[ijkmnxyzabc]\d?|rows|cols|steps|\w*(?:num|number|count|size|limit|target|radius|index)\d?", INT),
    (r"\w*(?:arr|array|list|lst|seq|sequence|data|s)\d?|l\d?", INTS),
)
_OUTSIDE = r"(?:\w+_)?(?:path|file|filename|filepath|dir|directory|folder|url|host|cmd|command|conn|db)"
_ITERATES = {
    "len",
    "sum",
    "sorted",
    "enumerate",
    "zip",
    "set",
    "list",
    "reversed",
    "tuple",
    "Counter",
    "iter",
}


Resolver = Callable[[ast.expr], Shape | None]


def annotated(node: ast.expr | None, other: Resolver = lambda _: None) -> Shape | None:
    """None for a type whose values cannot be written as literals, unless `other` knows it."""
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
    """Whether the annotation leaves something open, as `list` and `list[Any]` do."""
    words = re.findall(r"(\w+)(\[?)", ast.unparse(node).lower()) if node else [("any", "")]
    return any(word in _OPEN or (word in _CONTAINERS and not bracket) for word, bracket in words)


def _generic(name: str, parts: list[ast.expr], other: Resolver) -> Shape | None:
    if name == "literal":
        choices = tuple(repr(part.value) for part in parts if isinstance(part, ast.Constant))
        return Shape("choice", samples=choices) if choices else None
    if name in ("optional", "union", "annotated"):
        return next(filter(None, (annotated(part, other) for part in parts)), None)
    endless = bool(parts) and isinstance(parts[-1], ast.Constant) and parts[-1].value is Ellipsis
    items = tuple(filter(None, (annotated(part, other) for part in parts[: len(parts) - endless])))
    kind = "tuple" if name == "tuple" and not endless else _CONTAINERS.get(name)
    if not kind or len(items) != len(parts) - endless:
        return None
    if kind != "tuple" and len(items) != 1 + (kind == "dict"):
        return None
    if kind in ("set", "dict") and any(p.kind in ("list", "set", "dict", "matrix") for p in items[0].parts()):
        return None
    return Shape("matrix", items[0].items) if kind == "list" == items[0].kind else Shape(kind, items)


def observed(values: Sequence[Any]) -> Shape:
    """The narrowest shape that holds them all."""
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
    widths = {len(row) for row in rows}
    if len(widths) == 1 and 0 < max(widths) <= 3 and any(len(table) > max(widths) for table in tables):
        return Shape("list", (Shape("row", tuple(map(observed, zip(*rows, strict=True)))),))
    return Shape("matrix", (observed([cell for row in rows for cell in row]),))


def _mapping(values: Sequence[dict[Any, Any]]) -> Shape:
    keys = [key for value in values for key in value]
    held = [item for value in values for item in value.values()]
    alike = all(value.keys() == values[0].keys() for value in values)
    mixed = len({type(item) for item in held}) > 1
    if keys and alike and (mixed or len(values) > 1) and all(type(key) is str for key in keys):
        names = tuple(values[0])
        return Shape("record", tuple(observed([value[name] for value in values]) for name in names), names)
    return Shape("dict", (observed(keys), observed(held))) if keys else COUNTS


def conforms(value: Any, shape: Shape) -> bool:
    """Whether the value is of that type, as far as its first items show."""
    if shape.kind in ("choice", "source", "call", "either"):
        return True
    if type(value).__name__ not in _TYPES.get(shape.kind, (shape.kind,)):
        return False
    return shape.kind not in ("list", "set") or all(conforms(v, shape.items[0]) for v in islice(value, 20))


def reaches_outside(name: str) -> bool:
    """Whether it names a file, an address or the like, for which no generated value means anything."""
    return bool(re.fullmatch(_OUTSIDE, name.lower()))


def named(name: str, function: FunctionNode) -> Shape | None:
    shape = next((shape for pattern, shape in _BY_NAME if re.fullmatch(pattern, name.lower())), None)
    return BRACKETS if shape == STR and re.search("paren|bracket|balanced", function.name) else shape


def guesses(name: str, function: FunctionNode) -> list[Shape]:
    """Shapes to try, the likeliest first, from how the parameter is used and what it is called."""
    used = uses(name, function)
    methods = {use[1:] for use in used if use.startswith(".")}
    by_name = named(name.rpartition(".")[2].lstrip("_"), function)
    textual = any(
        isinstance(node, ast.Attribute) and hasattr(str, node.attr) and not hasattr(list, node.attr)
        for node in walk(function)
    )
    options = [PROSE, STRS, INTS] if textual else [INTS, STR, STRS]
    options += [PAIRS, MATRIX, COUNTS]
    if any(_is_cell(node, name) for node in walk(function)):
        options, by_name = [MATRIX, *options], by_name if by_name in (PAIRS, STRS) else None
    if "called" in used:
        return []
    if keyed := _keyed(name, function):
        return [keyed]
    if methods:
        kinds = [kind for kind in (str, list, dict, int) if all(hasattr(kind, m) for m in methods)]
        fits = {kind.__name__ for kind in kinds} | ({"matrix"} if list in kinds else set())
        options = [shape for shape in (*options, INT) if shape.kind in fits]
    elif "number" in used and "collection" not in used:
        options = [INT]
    elif "collection" not in used:
        options = [INT, *options[:2]]
    if by_name and (by_name.kind in {shape.kind for shape in options} or not (methods or used - {""})):
        options.insert(0, by_name)
    return list(dict.fromkeys(options))


def uses(name: str, function: FunctionNode) -> set[str]:
    """Among "number", "collection", "called" and, for an attribute, ".name"."""
    return {_use(node, child) for spelt, node, child in _mentions(function) if spelt == name}


@lru_cache(maxsize=256)
def _mentions(function: FunctionNode) -> list[tuple[str, ast.AST, ast.expr]]:
    return [
        (dotted(child), node, child)
        for node in walk(function)
        for child in ast.iter_child_nodes(node)
        if isinstance(child, ast.Name | ast.Attribute)
    ]


def items_of(name: str, function: FunctionNode) -> list[str]:
    """What the function calls the items when it loops over that value."""
    loops = [
        node
        for spelt, node, child in _mentions(function)
        if spelt == name and child is getattr(node, "iter", 0)
    ]
    return sorted({dotted(node.target) for node in loops} - {""})  # type: ignore[attr-defined]


def takes_fractions(name: str, function: FunctionNode) -> bool:
    """Whether the function works in floats, and never counts or indexes with that number."""
    whole = (
        ast.Subscript,
        ast.Slice,
        ast.BitAnd,
        ast.BitOr,
        ast.BitXor,
        ast.LShift,
        ast.RShift,
        ast.FloorDiv,
    )
    counts = re.fullmatch(r"[ijknm]|\w*(?:count|size|index|year|month|day|num|qty|quantity)s?", name) or any(
        isinstance(getattr(node, "op", node), whole) or dotted(getattr(node, "func", child)) == "range"
        for spelt, node, child in _mentions(function)
        if spelt == name
    )
    nodes = walk(function)
    return not counts and any(isinstance(n, ast.Div) or type(getattr(n, "value", 0)) is float for n in nodes)


def _keyed(name: str, function: FunctionNode) -> Shape | None:
    """A record, or a list of them, where the code looks up keys such as `order["price"]`."""
    if record := _record(set(items_of(name, function)), function):
        return Shape("list", (record,))
    return _record({name}, function)


def _record(holders: set[str], function: FunctionNode) -> Shape | None:
    keys = {}
    for node in walk(function):
        match node:
            case ast.Subscript(ast.Name(holder), ast.Constant(str(key))) | ast.Call(
                ast.Attribute(ast.Name(holder), "get"), [ast.Constant(str(key)), *_]
            ) if holder in holders:
                keys[key] = STR if named(key, function) in (STR, PROSE) else INT
    return Shape("record", tuple(keys.values()), tuple(keys)) if keys else None


def _is_cell(node: ast.AST, name: str) -> bool:
    """Whether it is `name[i][j]`."""
    row = node.value if isinstance(node, ast.Subscript) else None
    return (
        isinstance(row, ast.Subscript) and dotted(row.value) == name and not isinstance(row.slice, ast.Slice)
    )


def _use(node: ast.AST, name: ast.expr) -> str:
    match node:
        case ast.Attribute(attr=method):
            return f".{method}"
        case ast.Call(func=function) if function is name:
            return "called"
        case ast.Call(func=function, args=arguments):
            sole = len(arguments) == 1 and dotted(function) in ("max", "min")
            if dotted(function) in _ITERATES or sole:
                return "collection"
            return "number" if dotted(function) in ("range", "abs", "bin", "divmod", "math.sqrt") else ""
        case ast.For(iter=whole) | ast.comprehension(iter=whole) | ast.Subscript(value=whole) if (
            whole is name
        ):
            return "collection"
        case ast.Compare(ops=[ast.In() | ast.NotIn()], comparators=[whole]) if whole is name:
            return "collection"
        case ast.Compare(comparators=[ast.Constant(int() | float())]):
            return "number"
        case ast.BinOp(op=operator) | ast.AugAssign(op=operator):
            return "" if isinstance(operator, ast.Add | ast.Mult) else "number"
    return ""
