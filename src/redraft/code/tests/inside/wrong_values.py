"""Hands a test wrong values in place of the code's results, and counts which of its checks notice.

This is mutation testing with one mutant. A wrong value keeps the type and the size of the right one.
"""

from __future__ import annotations

import ast
import builtins
import copy
import dataclasses
import datetime
import numbers
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from types import ModuleType
from typing import Any

_PLAIN = (str, bytes, int, float, list, tuple, set, frozenset, dict)
_DEEPEST = 8


class Spoiler(ast.NodeTransformer):
    """Rewrites a file of tests so that its calls return wrong values, and a failed check does not end it."""

    def __init__(self, test_files: set[str]) -> None:
        self._test_files = test_files
        self._is_in_a_check = False
        self._is_testing = False
        self._noticed = self._missed = 0
        self._originals: dict[int, tuple[Any, Any]] = {}
        # No source can spell these names, so they clash with nothing.
        vars(builtins).update({"@check": self._check, "@callee": self._callee, "@wrong": self._wrong})

    def rewrite(self, node: ast.AST) -> Any:
        return ast.fix_missing_locations(self.visit(node))

    def begin(self) -> None:
        self._is_testing, self._noticed, self._missed, self._originals = True, 0, 0, {}

    def end(self) -> dict[str, int]:
        """Returns how many of the test's checks noticed a wrong value, and how many passed all the same."""
        self._is_testing = False
        return {"noticed": self._noticed, "missed": self._missed}

    def visit_Assert(self, node: ast.stmt) -> ast.AST:
        self._is_in_a_check = True
        self.generic_visit(node)
        self._is_in_a_check = False
        return ast.copy_location(ast.With([ast.withitem(_call("@check"))], [node]), node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        callee = getattr(node.value, "func", None)
        if isinstance(callee, ast.Attribute) and callee.attr.startswith("assert"):
            return self.visit_Assert(node)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        node.func = _call("@callee", node.func)
        return node

    def visit_Await(self, node: ast.Await) -> ast.AST:
        self.generic_visit(node)
        return _call("@wrong", node, ast.Constant("await"))

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        """Spoils an attribute that a check reads, since the state of an object is a result too."""
        self.generic_visit(node)
        is_the_tests_own = isinstance(node.value, ast.Name) and node.value.id == "self"
        if self._is_in_a_check and isinstance(node.ctx, ast.Load) and not is_the_tests_own:
            return _call("@wrong", node, ast.Constant(node.attr))
        return node

    @contextmanager
    def _check(self) -> Iterator[None]:
        try:
            yield
        except Exception:
            self._noticed += 1
        else:
            self._missed += 1

    def _callee(self, function: Any) -> Any:
        """Wraps what is under test, so that it gets the right values back and returns wrong ones."""
        if not self._is_testing or self._belongs_to_the_test(function):
            return function
        return self._spoiling(function)

    def _spoiling(self, function: Any) -> Callable[..., Any]:
        def call(*arguments: Any, **named: Any) -> Any:
            named = {name: self._original(each) for name, each in named.items()}
            result = function(*map(self._original, arguments), **named)
            if isinstance(function, type):
                return result
            return self._wrong(result, getattr(function, "__name__", ""))

        return call

    def _belongs_to_the_test(self, function: Any) -> bool:
        """Tells whether a callee only works on a result: a built-in, a check, or a helper of the test's."""
        owner = getattr(function, "__self__", None)
        if str(getattr(function, "__name__", "")).startswith("assert") or isinstance(owner, _PLAIN):
            return True
        if owner is not None and not isinstance(owner, ModuleType):
            function = type(owner)
            return _file_of(function) in self._test_files
        file = _file_of(function)
        is_standard = file.startswith(sys.base_prefix) and "-packages" not in file
        return not file or is_standard or file in self._test_files or "_pytest" in file

    def _wrong(self, value: Any, origin: str) -> Any:
        """Returns a wrong value in place of this one.

        Two origins go wrong in different ways, so a check that sets one against the other notices.
        """
        if not self._is_testing:
            return value
        wrong = _altered(value, 1 + zlib.crc32(str(origin).encode()) % 7, _DEEPEST)
        self._originals[id(wrong)] = wrong, value
        return wrong

    def _original(self, value: Any) -> Any:
        return self._originals.get(id(value), (None, value))[1]


def _altered(value: Any, step: int, depth: int) -> Any:
    """Returns a value like this one, in which every number and every text is a little different."""
    kind = type(value)
    if kind is bool:
        return not value
    if kind is int:
        return value + step
    if isinstance(value, (numbers.Real, Decimal)) and not isinstance(value, int):
        number: Any = value
        return number + (abs(number) + 1) * step / 50
    if isinstance(value, datetime.date):
        return value + datetime.timedelta(days=step)
    if kind is str:
        return value[:-1] + chr(ord(value[-1:] or "x") ^ step)
    if kind is bytes:
        return _altered(value.decode("latin-1"), step, depth).encode("latin-1")
    return _with_altered_parts(value, step, depth - 1) if depth else value


def _with_altered_parts(value: Any, step: int, depth: int) -> Any:
    kind = type(value)
    if kind in (list, tuple, set, frozenset):
        return kind(_altered(each, step, depth) for each in value)
    if isinstance(value, tuple) and hasattr(kind, "_make"):
        return kind._make(_altered(each, step, depth) for each in value)
    if isinstance(value, dict):
        twin = copy.copy(value)
        for key, each in value.items():
            dict.__setitem__(twin, key, _altered(each, step, depth))
        return twin
    if dataclasses.is_dataclass(kind):
        twin = copy.copy(value)
        for field in dataclasses.fields(kind):
            object.__setattr__(twin, field.name, _altered(getattr(value, field.name, None), step, depth))
        return twin
    return value


def _file_of(function: Any) -> str:
    module = sys.modules.get(getattr(function, "__module__", None) or "")
    return getattr(module, "__file__", None) or ""


def _call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(name, ast.Load()), list(arguments), [])
