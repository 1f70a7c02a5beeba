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
from types import CoroutineType, FunctionType, ModuleType
from typing import Any

from . import instrumentation
from .case_state import CaseState
from .encoding import Encoder, TooLarge, steady
from .event_loop import Loop
from .limits import OutOfTime, Printed, captured, limit, namespace
from .live_calls import completed_by_raising, encoded_effects
from .loading import LoadedTree, Record
from .taps import Taps

_ROOM = 20_000
_ATOMS = (type(None), bool, int, float, str, bytes, FunctionType, type)
_MUTABLE = (list, dict, set, bytearray)


class Executor:
    def __init__(self, tree: LoadedTree, payload: dict[str, Any]) -> None:
        self._tree = tree
        self._resolved: dict[str, Any] = {"__name__": "case"}
        self._plainly = payload["plainly"]
        self._homes, self._builds_twice = payload["homes"], payload["builds_twice"]
        for module, name in payload["remembered"]:
            if hasattr(tree.modules.get(module), name):
                setattr(tree.modules[module], name, _remembering(getattr(tree.modules[module], name)))
        own = [module for module in list(sys.modules.values()) if tree.is_own(module)]
        chosen = list(dict.fromkeys([*tree.modules.values(), *own]))[:40]
        self._around = CaseState(chosen, files=payload["files"])
        self._taps, self._loop = Taps(tree), Loop()
        self._taps.install(audits=False)
        self.variables: dict[str, Any] = {}
        self.result: Any = None
        self.parts = 0
        self._passed: list[Any] = []
        self._arguments: list[Any] = []
        self._step: Record = {}
        self._yielded = 0
        gc.freeze()

    def run(self, lines: tuple[str, ...], seconds: float) -> Record:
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
        return record

    def _scope(self, lines: tuple[str, ...]) -> dict[str, Any]:
        scope = {"@call": self._call}
        for line in lines:
            for name in _compiled(line)[3]:
                if name not in self._resolved:
                    self._resolve(name)
                if name in self._resolved:
                    scope[name] = self._resolved[name]
        return scope

    def _resolve(self, name: str) -> None:
        if name in self._tree.names.table:
            module, attribute = self._tree.names.table[name]
            found = importlib.import_module(module)
            self._resolved[name] = getattr(found, attribute) if attribute else found
            return
        for home in filter(None, map(self._tree.modules.get, self._homes)):
            if name in namespace(home):
                self._resolved[name] = namespace(home)[name]

    def _observe(self, lines: tuple[str, ...], scope: dict[str, Any], record: Record, hurry: float) -> None:
        self._taps.reset()
        listening = self._taps.start(streams=False)
        for line in lines:
            step = self._take(line, scope)
            record["steps"].append(step)
            if "raised" in step:
                break
        result, arguments = self.result, self._arguments
        self.variables = {k: v for k, v in scope.items() if k not in self._resolved and k[0] not in "@_"}
        record["effects"] = encoded_effects(self._taps.finish(listening), self._tree)
        if self._around.slept:
            record["slept"] = self._around.slept
        if self._plainly or ("raised" in step and step["how"] != "meant"):
            return
        instrumentation.seen.update(completed_by_raising(instrumentation.seen, step))
        with captured():
            held = {k: v for k, v in self.variables.items() if not isinstance(v, ModuleType)}
            record["state"] = {name: self._encode(value, guarded=True) for name, value in held.items()}
            changed = self._around.changed_globals()
            record["globals"] = {name: self._encode(value, gentle=True) for name, value in changed.items()}
            if "raised" in step:
                return
            if self._loop.run_out_timers():
                record["later"] = {name: self._encode(value, guarded=True) for name, value in held.items()}
            places = [(f"argument {n}", each) for n, each in enumerate(arguments, 1)] + [
                ("the result", result)
            ]
            record["itself"] = any(result is each for each in held.values()) and self._is_mutable(result)
            if _compiled(lines[-1])[2] and thread_time() < hurry:
                record["again"] = self._take(lines[-1], scope)
                places.append(("the second result", self.result))
                self.result = result
            record["shared"] = self._shared(places)
            if self._builds_twice:
                record["state"].update(self._built_again(lines[:-1], scope))
            record["follows"] = self._follows(held)

    def _built_again(self, lines: tuple[str, ...], scope: dict[str, Any]) -> Record:
        """A second object shows whether it shares state with the first."""
        for line in lines:
            code, target, _, _ = _compiled(line)
            if target and self._tree.is_own(type(scope.get(target))):
                self._step = {}
                with suppress(Exception):
                    return {line.partition(" = ")[2]: self._encode(eval(code, scope))}
        return {}

    def _take(self, line: str, scope: dict[str, Any]) -> Record:
        code, target, _, _ = _compiled(line)
        step: Record = {}
        self._step, self._arguments, self.result = step, [], None
        errors: Any = Printed()
        try:
            with captured() as printed, redirect_stderr(errors):
                value = eval(code, scope)
                if isinstance(value, CoroutineType):
                    step["awaited"], value = True, self._loop.wait_for(value)
                if target:
                    scope[target] = value
                elif not line.startswith("run_module("):
                    self.result = value
                    step["value"] = self._encode(value)
        except (OutOfTime, TooLarge):
            raise
        except BaseException as error:
            if line.startswith("run_module(") and isinstance(error, SystemExit) and not error.code:
                instrumentation.seen.update(
                    completed_by_raising(instrumentation.seen, self._tree.failure(error))
                )
            else:
                self._note_failure(step, error)
        if printed.text or errors.text:
            step["printed"] = [steady(each.text.replace(self._tree.folder, "")) for each in (printed, errors)]
        return step

    def _note_failure(self, step: Record, error: BaseException) -> None:
        step.update(self._tree.failure(error))
        if isinstance(self.result, Iterator):
            step["lazily"] = True

    def _call(self, function: Any, /, *args: Any, **kwargs: Any) -> Any:
        self._arguments = [*args, *kwargs.values()]
        watched = [None if isinstance(each, _ATOMS) else each for each in self._arguments]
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

    def _is_mutable(self, value: Any) -> bool:
        kind: Any = type(value)
        if isinstance(value, _MUTABLE) or kind.__name__ in ("ndarray", "deque"):
            return True
        return kind.__hash__ in (None, object.__hash__) and self._tree.is_own(kind)

    def _shared(self, places: list[tuple[str, Any]]) -> list[str]:
        """Where one mutable object can be reached in two ways."""
        first: dict[int, str] = {}
        found: list[str] = []
        for path, value in (each for place in places for each in self._within(*place, 3)):
            base = value.base if type(value).__name__ == "ndarray" and value.base is not None else value
            known = first.setdefault(id(base), path)
            if known != path and len(found) < 40 and not path.startswith("argument"):
                found.append(f"{path} is the same object as {known}")
        return found

    def _within(self, path: str, value: Any, depth: int) -> Iterator[tuple[str, Any]]:
        if isinstance(value, _ATOMS):
            return
        mutable = self._is_mutable(value)
        if mutable:
            yield path, value
        parts: list[tuple[str, Any]] = []
        if type(value) in (list, tuple):
            parts = [(f"[{n}]", each) for n, each in enumerate(value[:6]) if not isinstance(each, _ATOMS)]
        elif isinstance(value, dict):
            pairs = list(dict.items(value))[:30]
            parts = [(f"[{key!r}]", each) for key, each in pairs if type(key) in (str, int)]
        elif mutable:
            parts = [(f".{k}", v) for k, v in getattr(value, "__dict__", {}).items() if k[:1] != "_"]
        for step, part in parts if depth else ():
            yield from self._within(path + step, part, depth - 1)

    def _follows(self, held: dict[str, Any]) -> bool:
        """Whether an object changes when its caller goes on to change a list that it was given."""
        objects = [each for each in (*held.values(), self.result) if self._tree.is_own(type(each))]
        objects = [each for each in objects if not isinstance(each, Iterator)]
        given = [each for each in self._passed if type(each) in _MUTABLE and each]
        if not (objects and given):
            return False
        before = self._encode(objects, guarded=True)
        if before != self._encode(objects, guarded=True):
            return False
        for each in given:
            each.clear()
        return bool(before != self._encode(objects, guarded=True))


@lru_cache(maxsize=4096)
def _compiled(line: str) -> tuple[Any, str, bool, set[str]]:
    """Its code, the variable that it sets, whether it is a bare call or reading, and the names in it."""
    tree = ast.parse(line)
    node: Any = tree.body[0]
    assigns = (
        isinstance(node, ast.Assign) and len(node.targets) == 1 and isinstance(node.targets[0], ast.Name)
    )
    names = set(re.findall(r"(?<![\w.])[^\W\d]\w*", line))
    if len(tree.body) > 1 or not (assigns or isinstance(node, ast.Expr)):
        return compile(tree, "<case>", "exec"), "", False, names
    value = node.value
    repeats = not assigns and isinstance(value, (ast.Call, ast.Attribute, ast.Subscript))
    if isinstance(value, ast.Call):
        value.args.insert(0, value.func)
        value.func = ast.copy_location(ast.Name("@call", ast.Load()), value)
    code = compile(ast.Expression(value), "<case>", "eval")
    return code, node.targets[0].id if assigns else "", repeats, names


def _remembering(function: Any) -> Any:
    """Gets values out of a pure recursion that is too slow to give them, to hold a faster version to them."""
    known: dict[str, Any] = {}

    @wraps(function)
    def remembered(*args: Any, **named: Any) -> Any:
        key = repr((args, named))
        if key in known:
            return known[key]
        value = function(*args, **named)
        return known.setdefault(key, value) if isinstance(value, _ATOMS) else value

    return remembered
