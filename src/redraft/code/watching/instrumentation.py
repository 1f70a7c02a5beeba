"""Notes what runs in chosen definitions: statements, both ways of a condition, and what is compared.

Line coverage would not do: a line runs even if the part of it that changed is skipped.
"""

from __future__ import annotations

import ast
import builtins
from typing import Any

seen: set[str] = set()
compared: dict[str, tuple[Any, Any]] = {}
"""For each comparison, two operands that it met: of numbers, the nearest that were not equal."""
lengths: set[int] = set()
"""Those of the first few lists that were sliced."""
collectors: dict[int, set[str]] = {}

_previous: dict[str, Any] = {}
_NUMBERS = (int, float)
_SAFE_TO_COMPARE = ("builtins", "datetime", "decimal", "fractions")
_COMPLETES = (ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Expr, ast.Delete)


def mark(file: int, node: Any, sight: str) -> str:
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
    flush()
    collectors.pop(id(marks), None)
    return marks


def install() -> None:
    """Gives instrumented code the names that it calls. No source can spell them, so none is hidden."""
    probes = {"@see": seen.add, "@done": _done, "@truth": _truth, "@operand": _operand, "@empty": _empty}
    vars(builtins).update({**probes, "@sliced": _sliced})


def instrument(tree: ast.Module, file: int, lines: list[int]) -> None:
    """Adds probes to the statements that start at those lines. `file` is the number that marks carry."""
    _Probes(file).place(tree, set(lines))


def _done(name: str, value: Any) -> Any:
    seen.add(name)
    return value


def _sliced(value: Any) -> Any:
    if type(value) in (list, tuple) and len(lengths) < 3:
        lengths.add(len(value))
    return value


def _truth(yes: str, no: str, value: Any) -> Any:
    if value is not True:
        seen.add(no)
    if value is not False:
        seen.add(yes)
    return value


def _empty(name: str, value: Any) -> Any:
    """A value of a kind that is always true will do as well."""
    kind = type(value)
    if not (hasattr(kind, "__bool__") or hasattr(kind, "__len__")) or (
        value is not None and kind.__module__ in (*_SAFE_TO_COMPARE, "collections") and not value
    ):
        seen.add(name)
    return value


def _operand(comparison: str, boundary: str, value: Any) -> Any:
    if boundary:
        left = _previous.get(comparison)
        if type(left) in _NUMBERS and type(value) in _NUMBERS:
            nearest = compared.get(boundary)
            if left == value:
                seen.add(boundary)
            elif -1e18 < left < 1e18 and -1e18 < value < 1e18:  # type: ignore[operator]
                known = nearest and type(nearest[0]) in _NUMBERS and type(nearest[1]) in _NUMBERS
                if not (nearest and known) or abs(left - value) < abs(nearest[0] - nearest[1]):
                    compared[boundary] = left, value
        elif boundary not in compared or type(left) is str:
            compared[boundary] = left, value
        if boundary not in seen and type(left) is type(value) and _equal(left, value):
            seen.add(boundary)
    _previous[comparison] = value
    return value


def _equal(left: Any, right: Any) -> bool:
    kind = type(left)
    try:
        return kind.__module__ in _SAFE_TO_COMPARE and kind not in (list, dict, set) and bool(left == right)
    except Exception:
        return False


class _Probes(ast.NodeTransformer):
    def __init__(self, file: int) -> None:
        self._file = file

    def place(self, node: Any, lines: set[int]) -> None:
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
        return ast.copy_location(ast.BoolOp(ast.Or(), [self._see(node, "evaluated"), self.visit(node)]), node)

    def _test(self, node: Any) -> Any:
        yes, no = (
            self._call(
                "@done", node, mark(self._file, node, sight), ast.copy_location(ast.Constant(value), node)
            )
            for sight, value in (("true", True), ("false", False))
        )
        return ast.copy_location(ast.IfExp(self.visit(node), yes, no), node)

    def generic_visit(self, node: Any) -> Any:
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
