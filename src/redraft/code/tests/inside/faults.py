"""Turns an exception into data: what was raised, where, and what was being compared."""

from __future__ import annotations

import ast
import copy
import errno
import functools
import linecache
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import suppress
from types import FrameType
from typing import Any

from .comparisons import Cheat, LastComparison
from .plain import WIDTH, canonical, clip, show

_REFUSALS = ("Operation not permitted", "name resolution", "unable to open database file")
_PROCESSES = ("subprocess", "multiprocessing", "concurrent.futures.process")


def describe(
    error: BaseException, work: str, trees: dict[str, ast.Module], seen: LastComparison | None
) -> dict[str, Any]:
    frames = [pair for pair in traceback.walk_tb(error.__traceback__) if _file(pair[0]).startswith(work)]
    places = [(_file(frame), line) for frame, line in frames]
    if isinstance(error, SyntaxError) and str(error.filename).startswith(work):
        places.append((str(error.filename), error.lineno or 1))
    innermost_first = dict.fromkeys(reversed(places))
    fault: dict[str, Any] = {
        "error": "Cheat" if isinstance(error, Cheat) else type(error).__name__,
        "message": _message(error).replace(work, ""),
        "stack": [(file[len(work) :].replace(os.sep, "/"), line) for file, line in innermost_first],
        "missing": _missing(error),
        "never_awaited": _never_awaited(error),
        "forbidden": _forbidden(error),
        "deliberate": bool(places) and linecache.getline(*places[-1]).lstrip().startswith("raise"),
    }
    in_tests = [(frame, line) for frame, line in frames if _file(frame) in trees]
    if in_tests:
        frame, line = in_tests[-1]
        asserted = isinstance(error, AssertionError) and frames[-1][0] is frame
        with suppress(Exception):
            fault.update(_Scene(frame, line, trees[_file(frame)]).explain(seen if asserted else None))
    return fault


def _file(frame: FrameType) -> str:
    return frame.f_code.co_filename


def _message(error: BaseException) -> str:
    with suppress(Exception):
        if type(error).__name__ == "FixtureLookupError":
            return f"fixture {vars(error)['argname']!r} not found"
        return clip(str(getattr(error, "msg", None) or error).strip(), 2 * WIDTH)
    return ""


def _missing(error: BaseException) -> str | None:
    """Names the module to install, unless it lies under a plain module that is no package."""
    name = error.name if isinstance(error, ModuleNotFoundError) else None
    parent = sys.modules.get(str(name).rpartition(".")[0])
    return name if parent is None or "__path__" in getattr(parent, "__dict__", ()) else None


def _never_awaited(error: BaseException) -> bool:
    """Tells whether pytest gave up on an async test, for want of a plugin."""
    return any(frame.f_code.co_name == "async_fail" for frame, _ in traceback.walk_tb(error.__traceback__))


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    for _ in range(20):
        if error:
            yield error
            error = error.__cause__ or error.__context__


def _forbidden(error: BaseException) -> str | None:
    """Says what the sandbox refused, in words that follow "tried to"."""
    for each in _chain(error):
        refused = isinstance(each, OSError) and each.errno in (errno.EPERM, errno.EACCES)
        if (
            not refused
            and type(each).__name__ != "gaierror"
            and not any(map(_message(each).count, _REFUSALS))
        ):
            continue
        modules = [str(frame.f_globals.get("__name__")) for frame, _ in traceback.walk_tb(each.__traceback__)]
        if "os.system" in _message(each) or any(name.startswith(_PROCESSES) for name in modules):
            return "start a process"
        if getattr(each, "filename", None):
            return f"use {os.fsdecode(each.filename)}"  # type: ignore[attr-defined]
        if refused and modules and not any(word in modules[-1] for word in ("socket", "asyncio")):
            return "reach outside its own process"
        return "use the network or a database"
    return None


@functools.lru_cache(maxsize=8)
def _all_statements(tree: ast.Module) -> list[ast.stmt]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.stmt)]


class _Scene:
    """Holds the statement of a test at which it failed, with the values of its variables."""

    def __init__(self, frame: FrameType, line: int, tree: ast.Module) -> None:
        self._values = {**frame.f_globals, **frame.f_locals}
        self._file, self._first_line = _file(frame), frame.f_code.co_firstlineno
        self._statements = _all_statements(tree)
        around = [node for node in self._statements if node.lineno <= line <= (node.end_lineno or 0)]
        self._statement = max(around, key=lambda node: (node.lineno, node.col_offset))

    def explain(self, seen: LastComparison | None) -> dict[str, Any]:
        node = self._statement
        if isinstance(node, (ast.With, ast.AsyncWith)):  # it failed on leaving, as `pytest.raises` does
            last = node.body[-1]
            value = last.value if isinstance(last, (ast.Expr, ast.Assign)) else None
            return {"inside": self._call(value)} if value else {}
        if not seen or seen.file != self._file or not node.lineno <= seen.line <= (node.end_lineno or 0):
            names = [each.id for each in ast.walk(node) if isinstance(each, ast.Name)]
            shown = {name: self._literal(name) for name in ([] if hasattr(node, "body") else names)}
            return {"where": [f"{name} = {text}" for name, text in shown.items() if text][:8]}
        self._values.update(seen.loop_variables)
        operands = seen.operands or node.value.args[:2]  # type: ignore[attr-defined]
        if len(seen.values) == 1:
            return self._truth(operands[0], seen.values[0])
        order = 1
        if self._is_call(operands[1]) and not self._is_call(operands[0]):
            order = -1
        relation = _MIRRORED.get(seen.relation, seen.relation) if order < 0 else seen.relation
        actual, expected = seen.values[::order]
        return {
            "call": self._call(operands[::order][0]),
            "actual": show(actual),
            "expected": relation + show(expected) + ("" if relation else _difference(actual, expected)),
        }

    def _truth(self, node: ast.expr, value: object) -> dict[str, Any]:
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return {"call": self._call(node.operand), "actual": "a true value", "expected": "a false one"}
        if isinstance(node, ast.Constant):
            return {}
        return {"call": self._call(node), "actual": show(value), "expected": "a true value"}

    def _is_call(self, node: ast.expr) -> bool:
        text = ast.unparse(node).lower()
        if any(word in text for word in ("approx(", "expect", "want")):
            return False
        return any(isinstance(part, ast.Call) for part in ast.walk(self._origin(node)))

    def _origin(self, node: ast.expr) -> ast.expr:
        """Finds the call that a variable such as `result` was last given."""
        assigned = [
            (each.lineno, each.value)
            for each in self._statements
            if isinstance(each, ast.Assign) and self._first_line <= each.lineno < self._statement.lineno
            if isinstance(node, ast.Name) and ast.unparse(each.targets[0]) == node.id
        ]
        value = max(assigned, key=lambda pair: pair[0])[1] if assigned else node
        return value if isinstance(value, (ast.Call, ast.Await)) else node

    def _call(self, node: ast.expr) -> str:
        """Writes the expression with plain values in place of the variables that are its arguments."""
        node = copy.deepcopy(self._origin(node))
        for call in [part for part in ast.walk(node) if isinstance(part, ast.Call)]:
            for argument in (*call.args, *call.keywords):
                name = argument.value if isinstance(argument, (ast.Starred, ast.keyword)) else argument
                if isinstance(name, ast.Name):
                    name.id = self._literal(name.id) or name.id
        return clip(ast.unparse(node), WIDTH)

    def _literal(self, name: str) -> str | None:
        return show(self._values[name]) if name in self._values and canonical(self._values[name]) else None


_MIRRORED = {
    "less than ": "more than ",
    "more than ": "less than ",
    "at most ": "at least ",
    "at least ": "at most ",
    "something in ": "something that contains ",
    "something not in ": "something without ",
}


def _difference(actual: Any, expected: Any) -> str:
    """Says where two sequences part, if they are too long to be shown whole."""
    if type(actual) is not type(expected) or type(actual) not in (list, tuple, str):
        return ""
    if "..." not in show(actual) + show(expected):
        return ""
    shared = min(len(actual), len(expected))
    index = next((at for at in range(shared) if actual[at] != expected[at]), shared)
    window = slice(index, index + (20 if type(actual) is str else 3))
    return f" (from index {index}: {show(actual[window])} instead of {show(expected[window])})"
