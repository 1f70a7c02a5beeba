"""Guesses which literals an unannotated value may be, going by how the code uses it."""

import ast

from redraft.code.inputs.shapes import BYTES, COUNTS, FLOAT, INT, INTS, MATRIX, PAIRS, PROSE, STR, STRS, Shape
from redraft.code.inputs.usage import ValueUsage
from redraft.text.python.source import FunctionNode, walk

_FOR_LETTERS = {name for name in dir(str) if name.startswith("is")} | {"lower", "upper", "swapcase"}
_MOSTLY_FRACTIONS = Shape("either", (FLOAT, FLOAT, INT))
_NESTED = Shape("list", (Shape("either", (Shape("list", (Shape("either", (INTS, INT)),)), INT)),))
_OBLONG = Shape("list", (Shape("row", (INT, INT, INT)),))
_DEEPEST = 3


def guess_literals(usage: ValueUsage, depth: int = 0) -> list[Shape]:
    """Lists the shapes of literals to try for a value, with the likeliest first."""
    if usage.arity is not None:
        return []
    if depth > _DEEPEST:
        return [INT]
    if usage.keys:
        return [
            Shape("record", tuple(_likeliest(each, depth) for each in usage.keys.values()), tuple(usage.keys))
        ]
    if usage.fields:
        return [Shape("tuple", tuple(_likeliest(field, depth) for field in usage.fields))]
    if usage.attributes:
        return _having(usage, depth)
    if usage.is_collection:
        return _collections(usage, depth)
    if usage.is_text:
        return [*_words_compared_with(usage), STR, STRS, INT]
    number = _MOSTLY_FRACTIONS if _takes_fractions(usage) else INT
    return [number] if usage.is_number else [number, STR, INTS]


def provided_for(usage: ValueUsage) -> list[Shape]:
    """Lists the unusual collections that the code looks out for: nested lists, and oblong tables."""
    found = []
    if any(ast.unparse(each).endswith(("list", "Iterable")) for each in usage.items.tested_types):
        found.append(_NESTED)
    if "len" in usage.at(0).callees:
        found.append(_OBLONG)
    return found


def _words_compared_with(usage: ValueUsage) -> list[Shape]:
    """Lists a shape that is mostly one of the words that the value is compared with, if there are any."""
    words = [repr(each) for each in usage.literals if isinstance(each, str) and each.isidentifier()]
    choice = Shape("choice", samples=tuple(dict.fromkeys(words)))
    return [Shape("either", (choice, STR))] if words else []


def _likeliest(usage: ValueUsage, depth: int) -> Shape:
    """Returns the best guess for a part of a value that lies that deep."""
    return next(iter(guess_literals(usage, depth + 1)), INT)


def _having(usage: ValueUsage, depth: int) -> list[Shape]:
    """Lists the shapes of the built-in types that have every attribute which is read from the value."""
    found: list[Shape] = []
    if usage.attributes <= set(dir(list)):
        found += [shape for shape in _collections(usage, depth) if shape.kind in ("list", "matrix")]
    if usage.attributes <= set(dir(str)):
        found += [PROSE] if "split" in usage.attributes else [STR]
    if usage.attributes <= set(dir(dict)):
        found += [COUNTS, Shape("dict", (STR, _likeliest(usage.items, depth)))]
    for kind, shape in ((set, Shape("set", (INT,))), (int, INT), (bytes, BYTES)):
        if usage.attributes <= set(dir(kind)):
            found.append(shape)
    return list(dict.fromkeys(found))


def _collections(usage: ValueUsage, depth: int) -> list[Shape]:
    """Lists the shapes for a value that is looped over or indexed, going by how its items are used."""
    others = [INTS, STR, STRS, PAIRS, MATRIX, COUNTS]
    item = _likeliest(usage.items, depth)
    if usage.is_text or _are_letters(usage.items):
        likeliest = [STR, STRS]
    elif item == INTS:
        likeliest = [MATRIX, STRS]
    elif item in (STR, PROSE) or any(name.endswith("join") for name in usage.callees):
        likeliest = [STRS, STR]
    elif item.kind == "int" and not usage.items.is_number and any(map(_handles_text, usage.functions)):
        likeliest = [PROSE, STRS]
    else:
        likeliest = [INTS if item == _MOSTLY_FRACTIONS else Shape("list", (item,))]
    return list(dict.fromkeys([*likeliest, *others]))


def _are_letters(items: ValueUsage) -> bool:
    """Says whether a collection's items are used as single characters, and so it is likely a string."""
    if items.is_collection or not items.attributes <= _FOR_LETTERS:
        return False
    is_classified = any(name.startswith("is") for name in items.attributes)
    texts = [literal for literal in items.literals if isinstance(literal, str)]
    return is_classified or "ord" in items.callees or any(len(text) == 1 for text in texts)


def _handles_text(function: FunctionNode) -> bool:
    """Says whether the function calls a method that strings have and lists do not."""
    names = {node.attr for node in walk(function) if isinstance(node, ast.Attribute)}
    return bool(names & (set(dir(str)) - set(dir(list))))


def _takes_fractions(usage: ValueUsage) -> bool:
    """Says whether the code works in floats, and never counts or indexes with this number."""
    nodes = (node for function in usage.functions for node in walk(function))
    has_floats = any(isinstance(node, ast.Div) or type(getattr(node, "value", 0)) is float for node in nodes)
    return has_floats and not usage.is_whole_number
