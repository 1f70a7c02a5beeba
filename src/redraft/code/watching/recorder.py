"""Writes down the calls into the project that lead to what changed.

Only the outermost call is kept, so each case is one that a caller has really made.
"""

from __future__ import annotations

import inspect
import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

from . import instrumentation
from .cases import Case, Names, method_call, variable_for
from .loading import LoadedTree
from .source_writer import Made, Unwritable, Writer
from .unpatched import real

_MOST_OF_A_STEP, _MOST_OF_A_PATH, _MOST_CASES, _MOST_OBJECTS = 400, 12, 600, 20_000
# Setting up a database makes millions of calls, and tracing slows each.
_MOST_TRACED = 150_000
_ENOUGH = 8
_RESUMABLE = inspect.CO_GENERATOR | inspect.CO_COROUTINE | inspect.CO_ASYNC_GENERATOR
_READS_ONLY = re.compile(r"__(?:eq|ne|lt|le|gt|ge|len|str|repr|hash|bool|iter|contains|getitem|getattr)__")


class CaseRecorder:
    """Traces tests, and writes their outermost calls into the project as lines of source."""

    def __init__(self, tree: LoadedTree, plan: dict[str, Any]) -> None:
        self._tree = tree
        self._triggers, self._entries = set(plan["triggers"]), set(plan["entries"])
        self._mentions = [name.lower() for key in self._entries for name in key.partition(":")[2].split(".")]
        # Tests that reach the change and tests that do not each have this long to be traced.
        self._seconds_left = dict.fromkeys((True, False), plan["recording_seconds"])
        self._started: float | None = None
        self._reached = False
        self._made: dict[int, Made] = {}
        self._callables: dict[str, dict[Any, tuple[str, str, Any]]] = {}
        self._files: dict[str, bool] = {}
        self._paths: Counter[Any] = Counter()
        self._written: set[tuple[str, ...]] = set()
        self._inside = False
        self._origin, self._calls, self._traced = "", 0, 0
        self._cases: list[Case] = []
        self._marks: set[str] = set()
        self._outermost: set[str] = set()

    def begin(self, test: str, origin: str = "") -> None:
        """Starts to trace a test, if there is time. One that follows a telling test is likely to be one."""
        name = test.partition("::")[2].partition("[")[0]
        self._origin = origin or f"recorded in {name.rpartition('::')[2] or 'the tests'}"
        self._calls, self._inside, self._cases, self._marks = 0, False, [], instrumentation.collect()
        self._traced = 0
        is_likely = self._reached or any(each in name.lower() for each in self._mentions)
        if (
            self._seconds_left[True] > 0
            and (is_likely or self._seconds_left[False] > 0)
            and not sys.gettrace()
        ):
            self._started = real.thread_time()
            sys.settrace(self._on_call)

    def end(self) -> dict[str, Any]:
        """Returns the cases that were written, and the names that they use."""
        self._reached = not self._triggers.isdisjoint(instrumentation.release(self._marks))
        if self._started is not None:
            sys.settrace(None)
            instrumentation.release(self._outermost)
            self._seconds_left[self._reached] -= real.thread_time() - self._started
            self._started = None
        return {"cases": self._cases, "names": self._tree.names.table if self._cases else {}}

    def can_write(self, values: list[Any]) -> bool:
        """Says whether source could build these values again, outside the test."""
        # Once tracing has stopped, an object's past is unknown, and the calls that were written must do.
        if self._started is None and len(self._written) >= _ENOUGH:
            return True
        writer = Writer(Names(), self._made, self._tree.is_test)
        try:
            for value in values:
                writer.write(value)
        except Exception:
            return False
        return True

    def _on_call(self, frame: Any, event: str, _: Any) -> Any:
        """Is the trace function: it writes down an outermost call of project code, and awaits its return."""
        self._traced += 1
        if self._traced > _MOST_TRACED:
            sys.settrace(None)
        if self._inside:
            return None
        code = frame.f_code
        file = code.co_filename
        if file not in self._files:
            self._files[file] = self._tree.holds(file) and not self._tree.is_test(file)
        if not self._files[file]:
            return None
        self._calls += 1
        if self._calls > _MOST_OF_A_STEP:
            sys.settrace(None)
            return None
        call = None
        resumed = code.co_flags & _RESUMABLE and frame.f_lineno != code.co_firstlineno
        if not resumed and code.co_name != "<module>":
            try:
                call = self._write(frame)
            except Exception:
                # A decorator's wrapper, or arguments that cannot be written: an inner call may do.
                return None
        marks = self._outermost = instrumentation.collect()
        self._inside, frame.f_trace_lines = True, False

        def on_return(frame: Any, event: str, value: Any) -> Any:
            if event == "return":
                self._inside, frame.f_trace = False, None
                instrumentation.release(marks)
                if call:
                    self._keep(value, marks, *call)
                return None
            return on_return

        return on_return

    def _write(self, frame: Any) -> tuple[str, list[str], str, Any]:
        """Writes a frame's call as source: returns its key, set-up lines, call and receiving object."""
        name, style, function = self._known(frame.f_globals)[frame.f_code]
        writer = Writer(self._tree.names, self._made, self._tree.is_test)
        parameters = list(inspect.signature(function, follow_wrapped=False).parameters.values())
        values, short = frame.f_locals, name.rpartition(".")[2]
        entry = f"{frame.f_code.co_filename[len(self._tree.folder) :].replace(os.sep, '/')}:{name}"
        receiver: Any = None if style == "function" else values[parameters.pop(0).name]
        arguments = _arguments(parameters, values, writer)
        listed = ", ".join(arguments)
        if style == "function":
            call = f"{self._tree.names.of(frame.f_globals['__name__'], name)}({listed})"
            return entry, writer.set_up, call, None
        if style == "class" or short == "__init__":
            if short == "__init__" and id(receiver) in self._made:
                return entry, [], "", None
            owner = self._nameable(receiver if style == "class" else type(receiver), writer)
            call = f"{owner}{'' if short in ('__init__', '__new__') else '.' + short}({listed})"
            return entry, writer.set_up, call, receiver if short == "__init__" else None
        if id(receiver) not in self._made:
            built = Writer(self._tree.names, self._made, self._tree.is_test)
            self._remember(receiver, built.set_up, built.write(receiver))
        made = self._made[id(receiver)]
        variable = writer.variable(made)
        spelt = {"getter": f"{variable}.{short}", "setter": f"{variable}.{short} = {listed}"}
        call = spelt.get(style) or method_call(variable, short, arguments)
        return entry, writer.set_up, call, receiver

    def _nameable(self, kind: type, writer: Writer) -> str:
        """Returns the name in source of a class, or of its nearest base that has one."""
        for base in kind.__mro__:
            with suppress(Unwritable):
                return writer.name(base)
        raise Unwritable

    def _remember(self, value: Any, set_up: list[str], expression: str) -> None:
        """Notes the source that builds an object, so that later calls can refer to it."""
        if len(self._made) >= _MOST_OBJECTS or len(expression) > 2000 or len(set_up) > 30:
            raise Unwritable
        self._made[id(value)] = Made(value, len(self._made), set_up, expression)

    def _keep(
        self, value: Any, marks: set[str], entry: str, set_up: list[str], call: str, receiver: Any
    ) -> None:
        """Notes what a finished call made or changed, and keeps it as a case if it bears on the change."""
        short = entry.rpartition(".")[2]
        lines = (*set_up, call)
        if not call:
            return
        with suppress(Unwritable):
            if short == "__init__":
                self._remember(receiver, set_up, call)
                lines = (*set_up, f"{self._made[id(receiver)].variable} = {call}")
            elif self._tree.is_own(type(value)) and id(value) not in self._made:
                self._remember(value, set_up, f"({call})" if not call.endswith(")") else call)
            elif receiver is not None and not _READS_ONLY.fullmatch(short) and not call.endswith(f".{short}"):
                made = self._made[id(receiver)]
                made.history.append([*(line for line in set_up if made.variable not in line), call])
        path = entry, frozenset(marks)
        wanted = entry in self._entries or not self._triggers.isdisjoint(marks)
        if wanted and self._paths[path] < _MOST_OF_A_PATH and len(self._written) < _MOST_CASES:
            lines = self._named(lines)
            if lines not in self._written and len(lines) < 40:
                self._written.add(lines)
                self._paths[path] += 1
                self._cases.append(Case(lines, entry, self._origin, given=True, seconds=0.5))

    def _named(self, lines: tuple[str, ...]) -> tuple[str, ...]:
        """Replaces the placeholders for objects in those lines with readable names of variables."""
        chosen: dict[str, str] = {}

        def name(found: Any) -> str:
            if found[0] not in chosen:
                chosen[found[0]] = variable_for(found[1], {*chosen.values(), *self._tree.names.table})
            return chosen[found[0]]

        return tuple(re.sub("\0(\\w+):\\d+\0", name, line) for line in lines)

    def _known(self, space: dict[str, Any]) -> dict[Any, tuple[str, str, Any]]:
        """Returns, for each code object of a module, its name, how it is called, and its function."""
        module = space["__name__"]
        if module not in self._callables:
            self._callables[module] = dict(_callables(space, module, ""))
        return self._callables[module]


def _callables(members: Any, module: str, prefix: str) -> Iterator[tuple[Any, tuple[str, str, Any]]]:
    """Yields the code of each function, method and property among those members, with how to call it."""
    for name, member in list(members.items()):
        if isinstance(member, type):
            if member.__module__ == module and member.__qualname__ == prefix + name:
                yield from _callables(vars(member), module, f"{prefix}{name}.")
            continue
        styles = [("method" if prefix else "function", member)]
        if isinstance(member, property):
            styles = [("getter", member.fget), ("setter", member.fset)]
        elif isinstance(member, cached_property):
            styles = [("getter", member.func)]
        elif isinstance(member, (classmethod, staticmethod)):
            takes_class = isinstance(member, classmethod) or name == "__new__"
            styles = [("class" if takes_class else "function", member.__func__)]
        for style, function in styles:
            with suppress(Exception):
                function = inspect.unwrap(function)
                if function.__name__ == name or prefix:
                    yield function.__code__, (prefix + name, style, function)


def _arguments(parameters: list[Any], values: dict[str, Any], writer: Writer) -> list[str]:
    """Writes a call's arguments as source, leaving out those that still have their defaults."""
    spread = any(each.kind is each.VAR_POSITIONAL and values[each.name] for each in parameters)
    found: list[str] = []
    for each in parameters:
        value = values[each.name]
        if each.kind is each.VAR_POSITIONAL:
            found += map(writer.write, value)
        elif each.kind is each.VAR_KEYWORD:
            found += [f"{k}={writer.write(v)}" for k, v in value.items() if k.isidentifier()]
        elif each.kind is not each.KEYWORD_ONLY and (spread or each.default is each.empty):
            found.append(writer.write(value))
        elif value is not each.default:
            found.append(
                writer.write(value)
                if each.kind is each.POSITIONAL_ONLY
                else f"{each.name}={writer.write(value)}"
            )
    return found
