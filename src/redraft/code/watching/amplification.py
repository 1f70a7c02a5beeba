"""Runs a test's own body again with one of its inputs changed: a literal, or a frame or list that it builds.

The project then gets the new value the way a user would give it, through its constructors and its set-up, so
no object is left at odds with itself. The test's assertions decide nothing, but what they look at is noted.
"""

from __future__ import annotations

import ast
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from types import CodeType, FunctionType
from typing import Any

from . import library_objects, variation_steps
from .live_calls import TEST, Arguments, LiveCall
from .loading import Record
from .variation_steps import TEST_INPUT

WatchInto = Callable[[list[Record]], AbstractContextManager[None]]
"""Has the calls of watched functions recorded in that list, for as long as its context is open."""

_MOST_NOTED = 60
_BUILDS_DATA = (ast.Call, ast.List, ast.Dict, ast.ListComp)
# How often a mock is called and what is logged are no behaviour, though a test may look at them.
_NO_BEHAVIOUR = {"call_count", "call_args", "call_args_list", "mock_calls", "caplog", "recwarn", "records"}


class AmplifiedTest:
    """One test that can be run with other inputs. It stays rewritten, so each run needs a fork."""

    def __init__(self, test: Any, watch_into: WatchInto, snapshot: Callable[[Any], Any]) -> None:
        self._test, self._watch_into, self._snapshot = test, watch_into, snapshot
        self.function = inspect.unwrap(getattr(test, "__func__", test))
        self.inputs: dict[str, tuple[str, Any]] = {}
        """The name and the first value of each input, by its place in the source, once the test has run."""
        self.inner_calls: list[Record] = []
        self._steps: list[variation_steps.Step] = []
        self.asserted: Record = {}
        """What the assertions looked at, encoded, by its source."""

    def as_call(self, fixtures: Arguments) -> LiveCall | None:
        """Returns None for a test that is no plain function, such as a doctest or a closure."""
        if type(self.function) is not FunctionType or self.function.__closure__:
            return None

        def repeat(arguments: Arguments) -> Any:
            self._steps = arguments.get(TEST_INPUT, [])
            self._rewrite()
            is_async = inspect.iscoroutinefunction(self.function)
            return self._run_async(fixtures) if is_async else self._run(fixtures)

        return LiveCall(TEST, {}, repeat, {}, self.function.__globals__, self)

    def _run(self, fixtures: Arguments) -> None:
        with self._watch_into(self.inner_calls):
            self._test(**fixtures)

    async def _run_async(self, fixtures: Arguments) -> None:
        """Leaves out the test's wrappers, since a plugin's would use an event loop that the fork has lost."""
        receivers = [self._test.__self__] if inspect.ismethod(self._test) else []
        with self._watch_into(self.inner_calls):
            await self.function(*receivers, **fixtures)

    def _rewrite(self) -> None:
        """Gives the test's function new code, compiled from its source with `_Rewriter`'s hooks in it."""
        code = self.function.__code__
        lines, first_line = inspect.getsourcelines(code)
        is_indented = lines[0][0].isspace()
        tree = ast.parse("".join(["if True:\n", *lines] if is_indented else lines))
        ast.increment_lineno(tree, first_line - (2 if is_indented else 1))
        definition: Any = tree.body[0].body[0] if is_indented else tree.body[0]  # type: ignore[attr-defined]
        definition.decorator_list, definition.args.defaults = [], []
        definition.body = [_Rewriter().visit(statement) for statement in definition.body]
        module = ast.fix_missing_locations(ast.Module([definition], []))
        constants = compile(module, code.co_filename, "exec", dont_inherit=True).co_consts
        bodies = [each for each in constants if isinstance(each, CodeType) and each.co_name == code.co_name]
        self.function.__code__ = bodies[0]
        hooks = {"@input": self._input, "@note": self._note, "@tolerant": suppress(AssertionError)}
        self.function.__globals__.update(hooks)

    def _input(self, place: str, name: str, value: Any) -> Any:
        """Notes one of the test's inputs as it is evaluated, and returns it with any step for it taken."""
        self.inputs.setdefault(place, (name, value))
        for step in self._steps:
            if step["path"][1] == place:
                value = variation_steps.applied_to(value, step["path"][2:], step["value"])
        return value

    def _note(self, source: str, value: Any) -> Any:
        """Keeps a value that an assertion looks at. A text may hold a log's wording, and is left out."""
        is_text = issubclass(type(value), (str, bytes))
        # A test client's response has been recorded with its request.
        is_response = any("Response" in name for name in library_objects.lineage(type(value)))
        if len(self.asserted) < _MOST_NOTED and not (is_text or is_response):
            self.asserted.setdefault(source, self._snapshot(value))
        return value


class _Rewriter(ast.NodeTransformer):
    """Passes a test's inputs through `@input` and what it asserts on through `@note`. No assertion fails."""

    def __init__(self) -> None:
        self._name = ""

    def visit_Assert(self, node: Any) -> Any:
        is_comparison = isinstance(node.test, ast.Compare)
        operands = [node.test.left, *node.test.comparators] if is_comparison else [node.test]
        noted = ast.Tuple([self._noted(each) for each in operands], ast.Load())
        return ast.copy_location(ast.Expr(noted), node)

    def visit_Expr(self, node: Any) -> Any:
        call = node.value
        if isinstance(call, ast.Call) and "assert" in ast.unparse(call.func):
            call.args = [self._noted(each) for each in call.args]
        elif not isinstance(call, ast.Constant):
            self.generic_visit(node)
        tolerant = ast.withitem(ast.Name("@tolerant", ast.Load()))
        return ast.copy_location(ast.With([tolerant], [node]), node)

    def visit_Assign(self, node: Any) -> Any:
        self._name = ast.unparse(node.targets[0])
        builds_data = isinstance(node.value, _BUILDS_DATA) and self._name.isidentifier()
        node.value = self.visit(node.value)
        if builds_data:
            node.value = _hook("@input", node.value, _place(node, self._name), self._name)
        self._name = ""
        return node

    def visit_keyword(self, node: Any) -> Any:
        outer, self._name = self._name, node.arg or ""
        self.generic_visit(node)
        self._name = outer
        return node

    def visit_Dict(self, node: Any) -> Any:
        """A value goes by its key, as that of a keyword argument does."""
        outer = self._name
        for at, key in enumerate(node.keys):
            is_named = isinstance(key, ast.Constant) and type(key.value) is str
            self._name = key.value if is_named else outer
            node.values[at] = self.visit(node.values[at])
        self._name = outer
        return node

    def visit_Constant(self, node: Any) -> Any:
        if type(node.value) not in (bool, int, float, str):
            return node
        return _hook("@input", node, _place(node, repr(node.value)), self._name)

    def visit_Subscript(self, node: Any) -> Any:
        """An index or a key only finds what the test has put there."""
        node.value = self.visit(node.value)
        return node

    def _left_alone(self, node: Any) -> Any:
        return node

    visit_JoinedStr = visit_ClassDef = visit_FunctionDef = visit_AsyncFunctionDef = _left_alone
    visit_Match = visit_withitem = _left_alone

    def _noted(self, node: Any) -> Any:
        """Wraps an operand of an assertion in `@note`. Only the arguments of a call in it are inputs."""
        source = ast.unparse(node)
        names = {getattr(each, "attr", None) or getattr(each, "id", "") for each in ast.walk(node)} - {""}
        if not names or isinstance(node, ast.Starred):
            return node
        may_hold_a_call = isinstance(node, (ast.Call, ast.Await, ast.Attribute, ast.Subscript))
        visited = self.visit(node) if may_hold_a_call else node
        if names & _NO_BEHAVIOUR or any(name.startswith("_") for name in names):
            return visited
        return _hook("@note", visited, f"{source[:60]} in line {node.lineno}")


def _place(node: Any, source: str) -> str:
    """Names an input by its line, its column and its source."""
    return f"{node.lineno}:{node.col_offset}:{source[:40]}"


def _hook(name: str, value: Any, *texts: str) -> Any:
    """Returns the syntax of a call to that hook, with the texts and then the value as its arguments."""
    call = ast.Call(ast.Name(name, ast.Load()), [*map(ast.Constant, texts), value], [])
    return ast.copy_location(call, value)
