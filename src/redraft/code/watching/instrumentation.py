"""Notes what runs in chosen definitions: statements, both ways of a condition, and what is compared.

Line coverage would not do: a line runs even if the part of it that changed is skipped.
"""

from __future__ import annotations

import ast
import builtins
from typing import Any

seen: set[str] = set()
compared: dict[str, tuple[Any, Any]] = {}
"""This has for each comparison two operands that it met: of numbers, the nearest that were not equal."""
lengths: set[int] = set()
"""These are the lengths of the first few lists that were sliced."""
collectors: dict[int, set[str]] = {}

_previous: dict[str, Any] = {}
_NUMBERS = (int, float)
_SAFE_TO_COMPARE = ("builtins", "datetime", "decimal", "fractions")
_COMPLETES = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Delete)


def mark(file: int, node: Any, sight: str) -> str:
    """Names something that can be seen of a node, such as that it "began" or was "true"."""
    return f"{file}:{node.lineno}:{node.col_offset}:{node.end_lineno}:{node.end_col_offset}:{sight}"


def flush() -> None:
    """Hands what has been seen to every open collector, so that calls within calls each get their own."""
    marks = seen.copy()
    seen.difference_update(marks)
    for collector in list(collectors.values()):
        collector.update(marks)


def collect() -> set[str]:
    """Opens a set that takes the marks from now until it is released."""
    flush()
    marks: set[str] = set()
    collectors[id(marks)] = marks
    return marks


def release(marks: set[str]) -> set[str]:
    """Closes a set that `collect` opened, and returns it."""
    flush()
    collectors.pop(id(marks), None)
    return marks


def install() -> None:
    """Gives instrumented code the names that it calls. No source can spell them, so none is hidden."""
    hooks = {"@see": seen.add, "@done": _done, "@truth": _truth, "@operand": _operand, "@empty": _empty}
    vars(builtins).update({**hooks, "@sliced": _sliced})


def instrument(tree: ast.Module, file: int, lines: list[int]) -> None:
    """Instruments the statements that start at those lines. `file` is the number that marks carry."""
    _Instrumenter(file).place(tree, set(lines))


def _done(name: str, value: Any) -> Any:
    """Notes the mark, and passes the value on."""
    seen.add(name)
    return value


def _sliced(value: Any) -> Any:
    """Notes the length of a list that is about to be sliced, and passes it on."""
    if type(value) in (list, tuple) and len(lengths) < 3:
        lengths.add(len(value))
    return value


def _truth(yes: str, no: str, value: Any) -> Any:
    """Notes which way a comparison went, and passes its value on. One that is no bool counts as both."""
    if value is not True:
        seen.add(no)
    if value is not False:
        seen.add(yes)
    return value


def _empty(name: str, value: Any) -> Any:
    """Notes the mark if a value that is tested for None is empty, or of a type that never is."""
    kind = type(value)
    if not (hasattr(kind, "__bool__") or hasattr(kind, "__len__")) or (
        value is not None and kind.__module__ in (*_SAFE_TO_COMPARE, "collections") and not value
    ):
        seen.add(name)
    return value


def _operand(comparison: str, boundary: str, value: Any) -> Any:
    """Passes on an operand of a comparison, and notes how it stands to the one before it.

    `boundary` is the mark for their being equal. It is empty for the first operand.
    """
    left = _previous.get(comparison)
    _previous[comparison] = value
    if not boundary:
        return value
    if type(left) in _NUMBERS and type(value) in _NUMBERS:
        _note_numbers(boundary, left, value)
        return value
    if boundary not in compared or type(left) is str:
        compared[boundary] = left, value
    if boundary not in seen and type(left) is type(value) and _equal(left, value):
        seen.add(boundary)
    return value


def _note_numbers(boundary: str, left: Any, right: Any) -> None:
    """Notes that two compared numbers are equal, or else keeps them if they are the nearest so far."""
    if left == right:
        seen.add(boundary)
    elif -1e18 < left < 1e18 and -1e18 < right < 1e18:
        one, other = compared.get(boundary, (None, None))
        has_numbers = type(one) in _NUMBERS and type(other) in _NUMBERS
        if not has_numbers or abs(left - right) < abs(one - other):
            compared[boundary] = left, right


def _equal(left: Any, right: Any) -> bool:
    """Says whether two values of one type are equal, if asking that runs none of the project's code."""
    kind = type(left)
    try:
        return kind.__module__ in _SAFE_TO_COMPARE and kind not in (list, dict, set) and bool(left == right)
    except Exception:
        return False


class _Instrumenter(ast.NodeTransformer):
    def __init__(self, file: int) -> None:
        self._file = file

    def place(self, node: Any, lines: set[int]) -> None:
        """Instruments those statements in the blocks of a node that start at one of the lines."""
        for name in ("body", "orelse", "finalbody", "handlers"):
            block = []
            for child in getattr(node, name, ()):
                if isinstance(child, ast.ClassDef) or child.lineno not in lines:
                    if not isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
                        self.place(child, lines)
                    block.append(child)
                else:
                    block += self._block([child]) if isinstance(child, ast.stmt) else [child]
            if block:
                setattr(node, name, block)

    def _call(self, name: str, at: Any, *args: Any) -> Any:
        parts = [ast.copy_location(ast.Constant(a), at) if isinstance(a, str) else a for a in args]
        function = ast.copy_location(ast.Name(name, ast.Load()), at)
        return ast.copy_location(ast.Call(function, parts, []), at)

    def _see(self, node: Any, sight: str) -> Any:
        return self._call("@see", node, mark(self._file, node, sight))

    def _statement(self, node: Any, sight: str) -> Any:
        return ast.copy_location(ast.Expr(self._see(node, sight)), node)

    def _block(self, body: list[Any]) -> list[Any]:
        """Returns the statements, instrumented, with a mark before each and after those that simply end."""
        block = []
        for node in body:
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                block += [node, self._statement(node, "began")]
            elif getattr(node, "module", "") == "__future__":
                block.append(node)
            else:
                block += [self._statement(node, "began"), self.visit(node)]
                block += [self._statement(node, "done")] if isinstance(node, _COMPLETES) else []
        return block

    def _arm(self, node: Any) -> Any:
        """Wraps a part of an expression that may be skipped, so that a mark shows when it is evaluated."""
        return ast.copy_location(ast.BoolOp(ast.Or(), [self._see(node, "evaluated"), self.visit(node)]), node)

    def _test(self, node: Any) -> Any:
        """Wraps a condition, so that a mark shows which way it went."""
        yes, no = (
            self._call(
                "@done", node, mark(self._file, node, sight), ast.copy_location(ast.Constant(value), node)
            )
            for sight, value in (("true", True), ("false", False))
        )
        return ast.copy_location(ast.IfExp(self.visit(node), yes, no), node)

    def generic_visit(self, node: Any) -> Any:
        """Instruments a node's blocks, its conditions, and the parts of it that may be skipped."""
        for name, value in ast.iter_fields(node):
            if name in ("annotation", "returns", "pattern") or not value:
                continue
            if isinstance(value, list) and isinstance(value[0], ast.stmt):
                value = self._block(value)
            elif name == "ifs":
                value = [self._test(each) for each in value]
            elif isinstance(node, ast.BoolOp) and name == "values":
                value = [self.visit(value[0]), *map(self._arm, value[1:])]
            elif isinstance(value, list):
                value = [self.visit(each) if isinstance(each, ast.AST) else each for each in value]
            elif name == "test":
                value = self._test(value)
            elif name in ("body", "orelse", "elt") or isinstance(node, ast.DictComp):
                value = self._arm(value)
            elif isinstance(value, ast.AST):
                value = self.visit(value)
            setattr(node, name, value)
        return node

    def visit_Constant(self, node: Any) -> Any:
        return node

    def visit_FunctionDef(self, node: Any) -> Any:
        self.generic_visit(node)
        node.body.insert(1, self._statement(node, "entered"))
        return node

    visit_AsyncFunctionDef = visit_FunctionDef

    def visit_Return(self, node: Any) -> Any:
        if node.value:
            node.value = self._call("@done", node, mark(self._file, node, "done"), self.visit(node.value))
        return node

    def visit_Subscript(self, node: Any) -> Any:
        self.generic_visit(node)
        if isinstance(node.slice, ast.Slice):
            node.value = self._call("@sliced", node, node.value)
        return node

    def visit_Compare(self, node: Any) -> Any:
        """Wraps a comparison and its operands, to note its result and how near they came to being equal."""
        yes, no = mark(self._file, node, "true"), mark(self._file, node, "false")
        operands, empty = [node.left, *node.comparators], mark(self._file, node.left, "empty")
        boundaries = ["", *(mark(self._file, each, "boundary") for each in node.comparators)]
        operands = [self.visit(each) for each in operands]
        if not isinstance(node.ops[0], (ast.Is, ast.IsNot)):
            operands = [self._call("@operand", node, yes, *pair) for pair in zip(boundaries, operands)]  # noqa: B905
        else:
            operands[0] = self._call("@empty", node, empty, operands[0])
        node.left, node.comparators = operands[0], operands[1:]
        return self._call("@truth", node, yes, no, node)
