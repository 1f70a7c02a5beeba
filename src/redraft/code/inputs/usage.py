"""What an unannotated parameter may take, going by its name and by how it is used."""

import ast
import re
from functools import lru_cache

from redraft.code.inputs.shapes import (
    BRACKETS,
    COUNTS,
    INT,
    INTS,
    MATRIX,
    PAIRS,
    PROSE,
    STR,
    STRS,
    Shape,
)
from redraft.text.python.source import FunctionNode, dotted, walk

_BY_NAME = (
    (r"\w*(?:words|strings|strs|names|lines|tokens|keys)", STRS),
    (r"\w*(?:paren|bracket)\w*", BRACKETS),
    (r"\w*(?:text|txt|sentence|phrase|message|paragraph|title)\d?", PROSE),
    (r"s\d?|\w*(?:str|string|word|name|pattern|prefix|suffix|char|letter|sep)\d?", STR),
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


def reaches_outside(name: str) -> bool:
    """Whether it names a file, an address or the like, for which no generated value means anything."""
    return bool(re.fullmatch(_OUTSIDE, name.lower()))


def named(name: str) -> Shape | None:
    return next((shape for pattern, shape in _BY_NAME if re.fullmatch(pattern, name.lower())), None)


def guesses(name: str, function: FunctionNode) -> list[Shape]:
    """Shapes to try, the likeliest first, from how the parameter is used and what it is called."""
    used = uses(name, function)
    methods = {use[1:] for use in used if use.startswith(".")}
    by_name = named(name.rpartition(".")[2].lstrip("_"))
    textual = any(
        isinstance(node, ast.Attribute) and hasattr(str, node.attr) and not hasattr(list, node.attr)
        for node in walk(function)
    )
    options = [PROSE, STRS, INTS] if textual else [INTS, STR, STRS]
    options += [PAIRS, MATRIX, COUNTS]
    if any(_is_cell(node, name) for node in walk(function)):
        options, by_name = [MATRIX, *options], by_name if by_name == STRS else None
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


def is_compared_with_text(name: str, function: FunctionNode) -> bool:
    """Says whether a branch turns on which word it is, as in `self.kind == "gold"`."""
    for spelt, node, _ in _mentions(function):
        others: list[ast.AST] = []
        if spelt == name and isinstance(node, ast.Compare) and dotted(node.left) == name:
            others = [each for other in node.comparators for each in getattr(other, "elts", [other])]
        elif spelt == name and isinstance(node, ast.Match):
            others = [part for case in node.cases for part in walk(case.pattern)]
        if any(isinstance(each, ast.Constant) and isinstance(each.value, str) for each in others):
            return True
    return False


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
                keys[key] = STR if named(key) in (STR, PROSE) else INT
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
