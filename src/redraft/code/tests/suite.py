"""Reads one file of the user's tests without running it."""

import ast
import builtins
import re
import sys
import textwrap
from collections.abc import Iterator
from functools import cached_property

from redraft.code.tests.inside.plain import LONGEST, canonical, clip, statements
from redraft.code.tests.records import CaseFault
from redraft.core.errors import UsageError
from redraft.text.python.mentions import mentions
from redraft.text.python.parsing import parse_python
from redraft.text.python.source import UNPARSABLE, Definition, FunctionNode

MAX_CHARACTERS = 2_000_000
_LINES_SHOWN, _WIDEST_SHOWN = 20, 160

_REACHES_OUT = re.compile(r"\b(?:open|__import__)\(")
_FILE_LINES_SHOWN = 120


class Suite:
    """Holds a pytest file, whose steps are pytest's test ids, or bare asserts, whose steps are statements."""

    def __init__(self, source: str, place: str, title: str, other_python: bool) -> None:
        self.source, self.place, self.title = source, place, title or "the tests"
        self.lines = self.source.split("\n")
        self._tree = self._parse(other_python)
        self.steps = statements(self._tree)
        self.mentions = mentions(self.source)
        self.asserts = {} if self._defines_tests() else self._find_asserts()
        """The steps that are bare tests, and what to call each."""

    def key(self, step: object) -> str:
        """Gives the id of a test, by its name, or of a statement, by its number."""
        return f"{self.place}::{step}"

    def name(self, key: str) -> str:
        return self.asserts.get(key) or key.removeprefix(self.key(""))

    def broken(self, cause: str, remedy: str) -> UsageError:
        one_line = " ".join(cause.split())
        return UsageError(f"Cannot use {self.title}: {one_line.rstrip('.')}. {remedy}")

    @cached_property
    def expectations(self) -> dict[str, tuple[ast.expr, ast.expr]]:
        """Gives the call and the literal of each `assert call == literal`."""
        found = {}
        for key in self.asserts:
            match self.steps[int(key.rpartition(":")[2])]:
                case ast.Assert(test=ast.Compare(left=left, ops=[ast.Eq()], comparators=[right])):
                    for call, literal in ((left, right), (right, left)):
                        if (
                            _is_literal(literal)
                            and not _is_literal(call)
                            and not isinstance(call, ast.Constant)
                        ):
                            found[key] = call, literal
        return found

    def without_answers(self, keys: set[str]) -> str:
        """Returns the source with those steps' expected values cut out, and every line where it was."""
        lines = self.source.encode().split(b"\n")
        for key in (key for key in reversed(self.expectations) if key in keys):
            node = self.expectations[key][1]
            first, last = node.lineno - 1, (node.end_lineno or 0) - 1
            rest = lines[last][node.end_col_offset :]
            lines[first : last + 1] = [lines[first][: node.col_offset] + b"(...", *[b""] * (last - first)]
            lines[last] += b")" + rest
        return b"\n".join(lines).decode()

    @cached_property
    def is_simple(self) -> bool:
        """Tells whether the file holds only asserts about the code, and so nothing that could be broken."""
        plain = all(isinstance(step, ast.Assert) for step in self.steps)
        return plain and bool(self.asserts) and not self.stdlib_names and not _REACHES_OUT.search(self.source)

    @cached_property
    def stdlib_names(self) -> list[str]:
        """Lists the modules that the file uses without importing them, as in `math.isclose(...)`."""
        modules = [name for name in self.mentions.free if name in sys.stdlib_module_names or name == "pytest"]
        return list(filter(self.taken_from, modules))

    def taken_from(self, owner: str) -> list[str]:
        attributes = (node for node in ast.walk(self._tree) if isinstance(node, ast.Attribute))
        return [node.attr for node in attributes if getattr(node.value, "id", None) == owner]

    @cached_property
    def own_names(self) -> list[str]:
        """Lists the names that the file uses without defining them, and so expects of the code."""
        return [name for name in self.mentions.free if name not in self.stdlib_names]

    def builtins_called(self) -> list[str]:
        called = dict.fromkeys(name for step in self.steps for name in _calls(step))
        return [name for name in called if hasattr(builtins, name) and name not in self.mentions.bound]

    def declared(self) -> list[str]:
        """Lists the test functions, for when pytest cannot collect them until the code works."""
        classes = [node for node in self.steps if _is_test_class(node)]
        scopes = [
            ("", self.steps),
            *((f"{c.name}::", c.body) for c in classes if isinstance(c, ast.ClassDef)),
        ]
        return [
            self.key(prefix + node.name)
            for prefix, body in scopes
            for node in body
            if isinstance(node, FunctionNode) and node.name.startswith("test")
            if not any(re.search(r"\.(skip|xfail)", ast.unparse(mark)) for mark in node.decorator_list)
        ]

    def test_source(self, fault: CaseFault) -> str:
        """Quotes the test in which a fault arose, and any helper. A long one is cut to the fault."""
        if fault.phase == "load" and fault.error in ("ImportError", "ModuleNotFoundError"):
            # The import alone would not say what the missing code has to do.
            return "\n".join(clip(line, _WIDEST_SHOWN) for line in self.lines[:_FILE_LINES_SHOWN]).strip()
        blocks: dict[ast.stmt, int] = {}
        for line in (line for file, line in reversed(fault.stack) if file == self.place):
            blocks |= {node: line for node in self._blocks if node.lineno <= line <= (node.end_lineno or 0)}
        return "\n\n".join(self._excerpt(node, line) for node, line in list(blocks.items())[:2])

    @cached_property
    def _blocks(self) -> list[ast.stmt]:
        return [
            node for step in self.steps for node in (step.body if isinstance(step, ast.ClassDef) else [step])
        ]

    def _excerpt(self, node: ast.stmt, line: int) -> str:
        last = min(node.end_lineno or line, max(line, node.lineno + _LINES_SHOWN - 1))
        head, *body = (clip(text, _WIDEST_SHOWN) for text in self.lines[node.lineno - 1 : last])
        gap = [" " * node.col_offset + "    ..."] if len(body) >= _LINES_SHOWN else []
        return textwrap.dedent("\n".join([head, *gap, *body[1 - _LINES_SHOWN :]]))

    def _parse(self, other_python: bool) -> ast.Module:
        if len(self.source) > MAX_CHARACTERS:
            raise self.broken(f"it has more than {MAX_CHARACTERS:,} characters", "Split it.")
        try:
            return parse_python(self.source)
        except UNPARSABLE as error:
            if other_python and isinstance(error, SyntaxError):  # that interpreter may know newer syntax
                return ast.Module([], [])
            cause = f"line {error.lineno}: {error.msg}" if isinstance(error, SyntaxError) else str(error)
            raise self.broken(f"it is not valid Python ({cause})", "Fix it.") from None

    def _defines_tests(self) -> bool:
        """Tells whether the file is for pytest. One that calls all of its own tests is a script."""
        called = {name for node in self._tree.body if isinstance(node, ast.Expr) for name in _calls(node)}
        functions = {node.name for node in self.steps if isinstance(node, FunctionNode)}
        uncalled = any(name.startswith("test") for name in functions - called)
        return uncalled or any(map(_is_test_class, self.steps))

    def _find_asserts(self) -> dict[str, str]:
        functions = [node for node in self.steps if isinstance(node, FunctionNode)]
        checkers: set[str] = set()
        while more := {f.name for f in functions if f.name not in checkers and _checks(f, checkers)}:
            checkers |= more
        return {
            self.key(index): clip(self._label(node), 80)
            for index, node in enumerate(self.steps)
            if not isinstance(node, Definition) and _checks(node, checkers)
        }

    def _label(self, node: ast.stmt) -> str:
        if isinstance(node, ast.Assert | ast.Expr):
            return " ".join(self.text(node.test if isinstance(node, ast.Assert) else node).split())
        return f"line {node.lineno}, {self.lines[node.lineno - 1].strip().rstrip(':')}"

    def text(self, node: ast.stmt | ast.expr) -> str:
        lines = [line.encode() for line in self.lines[node.lineno - 1 : node.end_lineno]]
        lines[-1] = lines[-1][: node.end_col_offset]
        return b"\n".join(lines)[node.col_offset :].decode()


def _is_literal(node: ast.expr) -> bool:
    try:
        return 0 < len(canonical(ast.literal_eval(node)) or "") < LONGEST
    except (ValueError, TypeError, RecursionError):
        return False


def _is_test_class(node: ast.stmt) -> bool:
    return isinstance(node, ast.ClassDef) and any(
        isinstance(member, FunctionNode) and member.name.startswith("test") for member in node.body
    )


def _calls(node: ast.AST) -> Iterator[str]:
    for part in ast.walk(node):
        if isinstance(part, ast.Call) and isinstance(part.func, ast.Name | ast.Attribute):
            yield part.func.id if isinstance(part.func, ast.Name) else f".{part.func.attr}"


def _checks(node: ast.AST, checkers: set[str]) -> bool:
    """Tells whether running a statement can fail on purpose."""
    for part in _run_by(node):
        if isinstance(part, ast.Assert):
            return True
        if isinstance(part, ast.Raise) and part.exc and "AssertionError" in ast.unparse(part.exc):
            return True
    callees = (part.func for part in _run_by(node) if isinstance(part, ast.Call))
    names = {getattr(each, "id", None) or getattr(each, "attr", "") for each in callees}
    return bool(names & {*checkers, "raises"}) or any(name.startswith("assert") for name in names)


def _run_by(node: ast.AST) -> Iterator[ast.AST]:
    """Yields a statement's nodes, less the tests that it only defines, as `if ok: def test_it()` does."""
    calls = (part for part in ast.walk(node) if isinstance(part, ast.Call))
    used = {part.id for call in calls for part in ast.walk(call) if isinstance(part, ast.Name)}
    pending = [node]
    while pending:
        yield (part := pending.pop())
        children = ast.iter_child_nodes(part)
        pending += [each for each in children if not isinstance(each, Definition) or each.name in used]
