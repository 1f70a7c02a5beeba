"""Runs a case on one tree: reports all that a caller could see, and judges none of it."""

from __future__ import annotations

import ast
import gc
import importlib
import re
import sys
from collections.abc import Iterator
from contextlib import redirect_stderr, suppress
from functools import lru_cache, wraps
from time import thread_time
from types import CoroutineType, ModuleType
from typing import Any, NamedTuple

from . import instrumentation
from .aliasing import ATOMS, MUTABLE, aliases, is_mutable
from .case_state import CaseState
from .encoding import Encoder, TooLarge, steady
from .event_loop import Loop
from .limits import OutOfTime, Printed, captured, limit, namespace
from .live_calls import completed_by_raising, encoded_effects
from .loading import LoadedTree, Record
from .taps import Taps

_ROOM = 20_000


class Executor:
    """Runs cases one after another, each from the same state of the modules."""

    def __init__(self, tree: LoadedTree, payload: dict[str, Any]) -> None:
        self._tree = tree
        self._resolved: dict[str, Any] = {"__name__": "case"}
        self._plainly = payload["plainly"]
        self._homes, self._builds_twice = payload["homes"], payload["builds_twice"]
        for module, name in payload["remembered"]:
            if hasattr(tree.modules.get(module), name):
                setattr(tree.modules[module], name, _memoized(getattr(tree.modules[module], name)))
        own = [module for module in list(sys.modules.values()) if tree.is_own(module)]
        chosen = list(dict.fromkeys([*tree.modules.values(), *own]))[:40]
        self._around = CaseState(chosen, files=payload["files"])
        self._taps, self._loop = Taps(tree), Loop()
        self._taps.install(audits=False)
        self.variables: dict[str, Any] = {}
        self.result: Any = None
        self.parts = 0
        """All the values that were encoded so far had this many parts."""
        self._passed: list[Any] = []
        """The case passed these values, in any of its steps."""
        self._arguments: list[Any] = []
        """The last step passed these."""
        self._step: Record = {}
        self._yielded = 0
        gc.freeze()

    def run(self, lines: tuple[str, ...], seconds: float) -> Record:
        """Runs the lines of a case within a time limit, and returns the record of all that they did."""
        self._around.reset()
        instrumentation.seen.clear()
        instrumentation.compared.clear()
        self.variables, self.result, self._passed = {}, None, []
        self._yielded = 3000 if self._plainly or re.search(r"\d{4}\)", lines[-1]) else 100
        record: Record = {"steps": []}
        started = thread_time()
        try:
            scope = self._scope(lines)
        except Exception:
            return {"skipped": True}
        try:
            with limit(seconds, imports=False):
                self._observe(lines, scope, record, started + seconds / 4)
        except TooLarge:
            record = {"skipped": True}
        except BaseException as error:
            record = {"steps": [*record["steps"][: len(lines) - 1], self._tree.failure(error)]}
        record["seconds"] = thread_time() - started
        self._taps.listeners = 0
        self._loop.close()
        if outside := self._around.take_outside():
            record.setdefault("effects", {})["files"] = Encoder().encode(outside)
        if self._around.drew():
            record["chance"] = True
        if self._around.listed_the_tree:
            record["listed_the_tree"] = True
        return record

    def _scope(self, lines: tuple[str, ...]) -> dict[str, Any]:
        """Returns the globals that the lines need."""
        scope = {"@call": self._call}
        for line in lines:
            for name in _compiled(line).names:
                if name not in self._resolved:
                    self._resolve(name)
                if name in self._resolved:
                    scope[name] = self._resolved[name]
        return scope

    def _resolve(self, name: str) -> None:
        """Looks up a name of the cases in their table of imports, or else in the modules under test."""
        if name in self._tree.names.table:
            module, attribute = self._tree.names.table[name]
            found = importlib.import_module(module)
            self._resolved[name] = getattr(found, attribute) if attribute else found
            return
        for home in filter(None, map(self._tree.modules.get, self._homes)):
            if name in namespace(home):
                self._resolved[name] = namespace(home)[name]

    def _observe(self, lines: tuple[str, ...], scope: dict[str, Any], record: Record, hurry: float) -> None:
        """Runs the lines until one raises, and fills in the record. After `hurry`, no call is repeated."""
        self._taps.reset()
        listening = self._taps.start(streams=False)
        for line in lines:
            step = self._run_line(line, scope)
            record["steps"].append(step)
            if "raised" in step:
                break
        self.variables = {k: v for k, v in scope.items() if k not in self._resolved and k[0] not in "@_"}
        record["effects"] = encoded_effects(self._taps.finish(listening), self._tree)
        if self._around.slept:
            record["slept"] = self._around.slept
        if self._plainly or ("raised" in step and step["how"] != "meant"):
            return
        instrumentation.seen.update(completed_by_raising(instrumentation.seen, step))
        with captured():
            self._observe_state(record, run_timers="raised" not in step)
            if "raised" not in step:
                self._observe_sharing(lines, scope, record, hurry)

    def _observe_state(self, record: Record, *, run_timers: bool) -> None:
        """Records the case's variables and changed globals, and the variables again after its timers."""
        record["state"] = self._encoded_variables()
        changed = self._around.changed_globals()
        record["globals"] = {name: self._encode(value, gentle=True) for name, value in changed.items()}
        if run_timers and self._loop.run_out_timers():
            record["later"] = self._encoded_variables()

    def _encoded_variables(self) -> Record:
        held = {name: value for name, value in self.variables.items() if not isinstance(value, ModuleType)}
        return {name: self._encode(value, guarded=True) for name, value in held.items()}

    def _observe_sharing(
        self, lines: tuple[str, ...], scope: dict[str, Any], record: Record, hurry: float
    ) -> None:
        """Records what the result shares with the arguments, a second result and a second object."""
        result, is_own = self.result, self._tree.is_own
        values = {f"argument {number}": value for number, value in enumerate(self._arguments, 1)}
        values["the result"] = result
        is_a_variable = any(result is value for value in self.variables.values())
        record["itself"] = is_a_variable and is_mutable(result, is_own)
        if _compiled(lines[-1]).can_repeat and thread_time() < hurry:
            record["again"] = self._run_line(lines[-1], scope)
            values["the second result"], self.result = self.result, result
        record["shared"] = aliases(values, is_own)
        if self._builds_twice:
            record["state"].update(self._build_again(lines[:-1], scope))
        record["follows"] = self._follows_its_arguments()

    def _build_again(self, lines: tuple[str, ...], scope: dict[str, Any]) -> Record:
        """Makes the case's first object once more, which shows whether the two share any state."""
        for line in lines:
            compiled = _compiled(line)
            if compiled.target and self._tree.is_own(type(scope.get(compiled.target))):
                self._step = {}
                with suppress(Exception):
                    return {line.partition(" = ")[2]: self._encode(eval(compiled.code, scope))}
        return {}

    def _run_line(self, line: str, scope: dict[str, Any]) -> Record:
        """Runs one line of a case, and returns its step: its value or its failure, and what it printed."""
        step: Record = {}
        self._step, self._arguments, self.result = step, [], None
        errors: Any = Printed()
        try:
            with captured() as printed, redirect_stderr(errors):
                self._evaluate(line, scope, step)
        except (OutOfTime, TooLarge):
            raise
        except BaseException as error:
            self._note_failure(line, step, error)
        if printed.text or errors.text:
            step["printed"] = [steady(each.text.replace(self._tree.folder, "")) for each in (printed, errors)]
        return step

    def _evaluate(self, line: str, scope: dict[str, Any], step: Record) -> None:
        """Evaluates a line, awaiting it if need be, and puts the value in its variable or in the step."""
        compiled = _compiled(line)
        value = eval(compiled.code, scope)
        if isinstance(value, CoroutineType):
            step["awaited"], value = True, self._loop.wait_for(value)
        if compiled.target:
            scope[compiled.target] = value
        elif not _runs_a_program(line):
            self.result = value
            step["value"] = self._encode(value)

    def _note_failure(self, line: str, step: Record, error: BaseException) -> None:
        """Records in the step that its line raised. A program that exits with 0 has not failed."""
        failure = self._tree.failure(error)
        if _runs_a_program(line) and isinstance(error, SystemExit) and not error.code:
            instrumentation.seen.update(completed_by_raising(instrumentation.seen, failure))
            return
        step.update(failure)
        if isinstance(self.result, Iterator):
            step["lazily"] = True

    def _call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        """Calls the function, and notes in the current step what it did to its arguments, if anything."""
        self._arguments = [*args, *kwargs.values()]
        watched = [None if isinstance(each, ATOMS) else each for each in self._arguments]
        if all(each is None for each in watched):
            return function(*args, **kwargs)
        self._passed += watched
        step, before = self._step, self._encode(watched, gentle=True)
        try:
            return function(*args, **kwargs)
        finally:
            after = before if isinstance(sys.exc_info()[1], OutOfTime) else self._encode(watched, gentle=True)
            if after != before:
                step["arguments"] = [before[1], after[1]]

    def _encode(self, value: Any, *, gentle: bool = False, guarded: bool = False) -> Any:
        """Encodes a value as JSON.

        A `gentle` reading runs none of its code, and a `guarded` one cannot fail.
        """
        if self._plainly:
            return Encoder(gentle=gentle).encode(value)
        encoder = Encoder(self._tree.is_own, gentle=gentle, room=_ROOM, yielded=self._yielded)
        try:
            found = encoder.encode(value)
        except Exception as error:
            if not guarded:
                raise
            found = ["raised", type(error).__name__]
        self.parts += _ROOM - encoder.room
        # Each job has a folder of its own.
        return found.replace(self._tree.folder[:-1], ".") if isinstance(found, str) else found

    def _follows_its_arguments(self) -> bool:
        """Says whether an object changes when its caller goes on to empty a container that it was given."""
        objects = [each for each in (*self.variables.values(), self.result) if self._tree.is_own(type(each))]
        objects = [each for each in objects if not isinstance(each, Iterator)]
        containers = [each for each in self._passed if type(each) in MUTABLE and each]
        if not objects or not containers:
            return False
        before = self._encode(objects, guarded=True)
        # An object that changes merely by being looked at would seem to follow.
        if before != self._encode(objects, guarded=True):
            return False
        for container in containers:
            container.clear()
        return bool(before != self._encode(objects, guarded=True))


def _runs_a_program(line: str) -> bool:
    return line.startswith("run_module(")


class _CompiledLine(NamedTuple):
    code: Any
    names: set[str]
    target: str = ""
    """The line sets this variable to the value of its code."""
    can_repeat: bool = False
    """The line only calls or reads something."""


@lru_cache(maxsize=4096)
def _compiled(line: str) -> _CompiledLine:
    """Compiles a line of a case. Its outermost call goes through "@call", which sees the arguments."""
    tree = ast.parse(line)
    statement: Any = tree.body[0]
    names = set(re.findall(r"(?<![\w.])[^\W\d]\w*", line))
    targets = statement.targets if isinstance(statement, ast.Assign) else []
    target = targets[0].id if len(targets) == 1 and isinstance(targets[0], ast.Name) else ""
    if len(tree.body) > 1 or not (target or isinstance(statement, ast.Expr)):
        return _CompiledLine(compile(tree, "<case>", "exec"), names)
    value = statement.value
    can_repeat = not target and isinstance(value, (ast.Call, ast.Attribute, ast.Subscript))
    if isinstance(value, ast.Call):
        value.args.insert(0, value.func)
        value.func = ast.copy_location(ast.Name("@call", ast.Load()), value)
    return _CompiledLine(compile(ast.Expression(value), "<case>", "eval"), names, target, can_repeat)


def _memoized(function: Any) -> Any:
    """Wraps a pure recursion in a cache, so that it gives values to hold a faster version to."""
    known: dict[str, Any] = {}

    @wraps(function)
    def memoized(*args: Any, **named: Any) -> Any:
        key = repr((args, named))
        if key in known:
            return known[key]
        value = function(*args, **named)
        return known.setdefault(key, value) if isinstance(value, ATOMS) else value

    return memoized
