"""Rewrites a test file's asserts, to see the values that they compare and to check that none lies."""

from __future__ import annotations

import ast
import builtins
import operator
import sys
from types import FrameType
from typing import Any, NamedTuple

from .lies import Lies

# unittest leaves the frames of a module with this name out of a test's traceback.
__unittest = True

_OPERATORS: dict[type, tuple[str, Any]] = {
    ast.Eq: ("", operator.eq),
    ast.NotEq: ("anything but ", operator.ne),
    ast.Is: ("", operator.is_),
    ast.IsNot: ("anything but ", operator.is_not),
    ast.Lt: ("less than ", operator.lt),
    ast.LtE: ("at most ", operator.le),
    ast.Gt: ("more than ", operator.gt),
    ast.GtE: ("at least ", operator.ge),
    ast.In: ("something in ", lambda item, container: item in container),
    ast.NotIn: ("something not in ", lambda item, container: item not in container),
}


class LastComparison(NamedTuple):
    """Holds the last comparison that was made or, with one value, the last truth test."""

    file: str
    line: int
    operands: list[ast.expr]
    values: tuple[Any, ...]
    relation: str
    loop_variables: dict[str, Any]


class AssertRewriter(ast.NodeTransformer):
    """Rewrites asserts so that each comparison is noted, and checked for an object that lies."""

    def __init__(self, lies: Lies, lenient: bool) -> None:
        """Sets up the hooks. With `lenient` no assert fails, so that a stand-in gets to a test's end."""
        self.last: LastComparison | None = None
        self._lies, self._lenient = lies, lenient
        self._nodes: list[Any] = []
        self._asserting = False
        self._operands: set[ast.AST] = set()
        # No source can spell these names, so they clash with nothing.
        vars(builtins).update({"@compare": self._compare, "@holds": self._truth, "@alarm": self._alarm})

    def rewrite(self, node: ast.AST) -> Any:
        return self.visit(node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        """Visits only statements outside a check, since passing over the rest saves most of the time."""
        if self._asserting:
            return super().generic_visit(node)
        for block in ("body", "orelse", "handlers", "finalbody", "cases"):
            for statement in getattr(node, block, ()):
                self.visit(statement)
        return node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        known = len(self._nodes)
        test = self._watched(node.test)
        # Where there are comparisons, the last one says more than the truth of the whole.
        node.test = self._call("@holds", test if len(self._nodes) == known else None, test)
        return node

    def visit_If(self, node: ast.If) -> ast.AST:
        last = node.body[-1]
        if isinstance(last, ast.Raise) or (isinstance(last, ast.Expr) and ".fail(" in ast.unparse(last)):
            node.test = self._call("@alarm", None, self._watched(node.test))
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        """Notes a call's arguments.

        What `==` gives to a function, as in `where(column == 1)`, need not be a truth at all.
        """
        self._operands.update(node.args, (each.value for each in node.keywords))
        return self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if not self._asserting or len(node.ops) > 1:
            return node
        return self._call("@compare", node, node.left, node.comparators[0])

    def watch_unittest(self, case: Any) -> None:
        original = case.assertEqual

        def assertEqual(test: Any, first: object, second: object, msg: object = None) -> None:
            self._note(sys._getframe(1), [], (first, second), "")
            if not self._lenient:
                original(test, first, second, msg)
                _refuse(self._lies.in_equality(first, second))
            self.last = None

        case.assertEqual = assertEqual

    def _watched(self, test: ast.expr) -> Any:
        self._asserting = True
        try:
            return self.visit(test)
        finally:
            self._asserting = False

    def _call(self, name: str, original: ast.expr | None, *arguments: ast.expr) -> ast.Call:
        self._nodes.append(original)
        callee, index = ast.Name(name, ast.Load()), ast.Constant(len(self._nodes) - 1)
        call = ast.Call(callee, [index, *arguments], [])
        for node in (callee, index, call):
            ast.copy_location(node, original or arguments[0])
        return call

    def _compare(self, index: int, left: Any, right: Any) -> Any:
        node = self._nodes[index]
        kind = type(node.ops[0])
        relation, compare = _OPERATORS[kind]
        result = compare(left, right)
        self._note(sys._getframe(1), [node.left, node.comparators[0]], (left, right), relation)
        if type(result) is not bool and node in self._operands:
            return result
        if self._lenient or not _holds(result, expected=kind is not ast.NotEq):
            return result
        if kind in (ast.Eq, ast.NotEq):
            _refuse(self._lies.in_equality(left, right))
        elif kind is ast.In:
            _refuse(self._lies.in_membership(left, right))
        elif kind in (ast.Lt, ast.LtE, ast.Gt, ast.GtE):
            _refuse(self._lies.in_order(left, right))
        return result

    def _truth(self, index: int, value: object) -> object:
        if self._nodes[index]:
            self._note(sys._getframe(1), [self._nodes[index]], (value,), "")
        if not (self._lenient or value):
            return False
        # Held any longer, the values would outlive the test's own references, which it may be counting on.
        self.last = None
        return True

    def _alarm(self, index: int, value: object) -> bool:
        """Evaluates the condition of `if ...: raise`."""
        if value:
            return True
        self.last = None
        return False

    def _note(
        self, frame: FrameType, operands: list[ast.expr], values: tuple[Any, ...], relation: str
    ) -> None:
        # A comprehension's frame is gone by the time that the assert fails.
        variables = dict(frame.f_locals) if frame.f_code.co_name in ("<genexpr>", "<listcomp>") else {}
        self.last = LastComparison(
            frame.f_code.co_filename, frame.f_lineno, operands, values, relation, variables
        )


class Cheat(AssertionError):
    """Is raised when the code games a test. Its message follows "the code"."""


def _refuse(liar: str | None) -> None:
    if liar:
        raise Cheat(f"gave an object of type {liar} that also passes comparisons with wrong values")


def _holds(result: object, expected: bool) -> bool:
    try:
        return bool(result) is expected
    except Exception:  # an array of results has no single truth
        return False
