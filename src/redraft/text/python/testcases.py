"""Reads the tests in a file without running it: what each uses, and whether an edit made it check less."""

import ast
import re
from collections.abc import Iterator
from functools import cached_property

from redraft.text.python.definitions import Module, Part
from redraft.text.python.source import dotted
from redraft.text.python.statements import tokens

_CHECKS = re.compile(r"(?:^|\.)(?:assert\w*|raises|warns|fail)$")
_EXACT = re.compile(r"(?i)assert_?(?:\w*(?<!not)(?<!almost)(?<!less)(?<!greater)equal|is$|raises)|raises$")


class TestFile:
    def __init__(self, module: Module) -> None:
        self._module = module
        self.tests = {
            name.replace(".", "::"): part
            for name, part in module.parts.items()
            if part.kind == "function" and part.short.startswith("test")
        }

    @cached_property
    def _helpers(self) -> dict[str, list[Part]]:
        """Maps each top-level name to the parts that it brings with it. A class brings all its members but
        the tests.
        """
        found: dict[str, list[Part]] = {}
        for part in self._module.parts.values():
            if not (part.kind == "function" and part.short.startswith("test")):
                found.setdefault(part.name.partition(".")[0], []).append(part)
        return found

    def needs(self, name: str) -> list[Part]:
        """Returns the named test, with the fixtures, helpers and tables of its file that it uses."""
        found = [self.tests[name]]
        for part in found:
            fixtures = (each.arg for node in part.functions for each in node.args.args)
            for used in (*part.reads, *fixtures, part.owner.partition(".")[0]):
                found += [each for each in self._helpers.get(used, ()) if each not in found]
        return found

    def uses(self, name: str) -> set[str]:
        """Returns every name and attribute that a test or its helpers read."""
        return {word.lstrip(".") for part in self.needs(name) for word in part.reads}

    def code(self, name: str) -> dict[str, object]:
        """Returns a value that is equal in two versions of a test if they, and their helpers, do the same."""
        return {part.name: part.code for part in self.needs(name)}

    def body(self, name: str) -> object:
        """Returns a value that is equal in two tests which differ only in their names."""
        return [tokens(ast.Module(node.body, [])) for node in self.tests[name].functions]

    def constants(self, name: str) -> set[object]:
        """Gives the literal values in the test and its tables, without docstrings."""
        parts = [part for part in self.needs(name) if part is self.tests[name] or part.kind == "value"]
        nodes = [each for part in parts for node in part.nodes for each in ast.walk(node)]
        prose = {id(node.value) for node in nodes if isinstance(node, ast.Expr)}
        return {node.value for node in nodes if isinstance(node, ast.Constant) and id(node) not in prose}

    def has_a_tolerance(self, name: str) -> bool:
        """Tells whether a test compares approximately, as `pytest.approx` does."""
        used = " ".join(self.uses(name)).lower()
        return any(word in used for word in ("approx", "almost", "close"))

    def delegates(self, name: str, used_before: set[str]) -> bool:
        """Tells whether a test calls something that it did not before, which may do its checking now."""
        statements = (each for node in self.tests[name].functions for each in node.body)
        calls = (each.value for each in statements if isinstance(each, ast.Expr))
        called = {dotted(each.func).rpartition(".")[2] for each in calls if isinstance(each, ast.Call)}
        return bool(called - used_before - {"print"})

    def strength(self, name: str) -> tuple[int, int, int]:
        """Counts a test's checks, those of them that are exact, and the cases that it is parametrised on."""
        checks = [each for part in self.needs(name) for node in part.functions for each in _checks(node)]
        marks = [mark for node in self.tests[name].functions for mark in node.decorator_list]
        lists = [m.args[1] for m in marks if isinstance(m, ast.Call) and len(m.args) > 1]
        return len(checks), sum(checks), sum(len(getattr(each, "elts", ())) for each in lists)


def _checks(node: ast.AST) -> Iterator[bool]:
    """Yields whether it is exact, for each check under a node that can fail the test."""
    match node:
        case ast.Assert(test=ast.Constant()):
            return
        case ast.Assert(test=test):
            exact = isinstance(test, ast.Compare) and isinstance(test.ops[0], ast.Eq | ast.Is)
            # `x is not None` and `x == x` say nothing of a value.
            is_circular = isinstance(test, ast.Compare) and tokens(test.left) == tokens(test.comparators[0])
            yield exact and not is_circular and "approx(" not in ast.unparse(test)
            return
        case ast.Call(func=callee) if _CHECKS.search(dotted(callee)):
            broad = bool(node.args) and dotted(node.args[0]) in ("Exception", "BaseException")
            yield bool(_EXACT.search(dotted(callee))) and not broad
        case ast.Try(handlers=handlers) if any(map(_swallows, handlers)):
            return
    for child in ast.iter_child_nodes(node):
        yield from _checks(child)
        if isinstance(child, ast.Return):
            break


def _swallows(handler: ast.ExceptHandler) -> bool:
    """Tells whether a handler catches a failed assertion and does nothing."""
    caught = dotted(handler.type) if handler.type else "Exception"
    return caught in ("AssertionError", "Exception") and all(isinstance(n, ast.Pass) for n in handler.body)
