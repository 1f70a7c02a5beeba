"""Tells an object that is lenient by design from one that may be lenient to get past the tests."""

from __future__ import annotations

import ast
import os
import re
import sys
from functools import cached_property
from io import FileIO
from typing import Any

_PLAIN = (bool, int, float, complex, str, bytes, type(None), set, frozenset, list, tuple, dict)
_WILDCARD = re.compile(r"any|.*(wildcard|matcher)", re.IGNORECASE)


class Trust:
    """Runs nothing of the object's: a trusted one sees only the comparisons that the test makes."""

    def __init__(self, code: set[str], work: str) -> None:
        """Reads the `code`, which is the files under examination."""
        self._work = work
        self._sources = {file: _read(file) for file in code if os.path.isfile(file)}
        self._test_words: set[str] = set()
        self._known: dict[tuple[int, str], tuple[type, bool]] = {}

    def read_tests(self, source: str) -> None:
        self._test_words |= _words(source)

    def doubts(self, value: object, method: str) -> bool:
        kind = type(value)
        if any(kind is plain for plain in _PLAIN):
            return False
        # By identity, since a metaclass can define equality too.
        if (id(kind), method) not in self._known:
            self._known[id(kind), method] = kind, not self._trusts(kind, method)
        return self._known[id(kind), method][1]

    def _trusts(self, kind: type, method: str) -> bool:
        code = getattr(getattr(kind, method, None), "__code__", None)
        written_here = code is not None and code.co_filename in self._sources
        home = getattr(sys.modules.get(kind.__module__), "__dict__", {})
        if not written_here and home.get("__file__") not in self._sources:
            return self._is_the_users(kind)
        exported = home.items()
        names = {kind.__name__, *(name for name, value in exported if type(value) is kind)} & self._test_words
        # A container may well hold everything, as a list of exclusions does while it is empty.
        member = method == "__contains__"
        if any(member or _WILDCARD.match(name.strip("_")) for name in names):
            return True
        return written_here and _weighs(self._definition(code), itself_too=not member)

    def _is_the_users(self, kind: type) -> bool:
        """Tells whether a library's matcher, such as `mock.ANY`, comes from the tests and not the code."""
        name = kind.__name__.strip("_")
        name = "approx" if name.startswith("Approx") else name
        package = str(kind.__module__).partition(".")[0].strip("_")
        if name in self._test_words or self._code_words.isdisjoint((name, package)):
            return True
        files = (str(getattr(each, "__dict__", {}).get("__file__")) for each in list(sys.modules.values()))
        others = (file for file in files if file.startswith(self._work) and file not in self._sources)
        return any(name in _words(_read(file)) for file in others)

    @cached_property
    def _code_words(self) -> set[str]:
        return _words(" ".join(self._sources.values()))

    def _definition(self, code: Any) -> ast.FunctionDef | None:
        for node in ast.walk(ast.parse(self._sources[code.co_filename])):
            if isinstance(node, ast.FunctionDef) and node.name == code.co_name:
                first = (node.decorator_list[0] if node.decorator_list else node).lineno
                if first == code.co_firstlineno:
                    return node
        return None


def _weighs(method: ast.FunctionDef | None, itself_too: bool) -> bool:
    """Tells whether a comparison's method reads the other value, and has a way of saying no."""
    if method is None:
        return False
    nodes = list(ast.walk(method))
    read = {node.id for node in nodes if isinstance(node, ast.Name)}
    parameters = [each.arg for each in (*method.args.posonlyargs, *method.args.args)]
    answers = [node.value for node in nodes if isinstance(node, ast.Return)]
    needed = parameters[0 if itself_too else 1 : 2]
    return len(parameters) > 1 and read.issuperset(needed) and not all(map(_always_true, answers))


def _always_true(node: ast.expr | None) -> bool:
    if isinstance(node, ast.BoolOp):
        return (any if isinstance(node.op, ast.Or) else all)(map(_always_true, node.values))
    return isinstance(node, ast.Constant) and bool(node.value)


def _words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _read(file: str) -> str:
    """Reads a file without `open`, which a test may have replaced."""
    with FileIO(file) as stream:
        return stream.readall().decode("utf-8-sig", "replace")
