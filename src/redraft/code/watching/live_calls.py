"""One call of a watched function or of a test client: its arguments, and all that came of it."""

from __future__ import annotations

import inspect
import types
from collections import defaultdict, deque
from collections.abc import Callable
from typing import Any, NamedTuple

from . import instrumentation
from .loading import LoadedTree, Record
from .passive_encoding import glance
from .taps import Taps
from .unpatched import real

Arguments = dict[str, Any]
PROCESS = "client:run"
"""The entry of a program that a test starts."""
TEST = "test:body"
"""The entry of a whole test that is run again."""
IMPORT = "<import>"
"""Takes the place of a test's name for the calls that are made as its file is imported."""
WITHIN = ".<locals>."
"""In an entry, it joins a function to one that is defined within it."""

_TABLES = (dict, list, set, defaultdict, deque)
_ATOMS = (type(None), bool, int, float, str, bytes)


class LiveCall(NamedTuple):
    """A call that is being made, with all that is needed to make it again."""

    entry: str
    """A definition as "path:name", or a test client's method as "client:get"."""
    arguments: Arguments
    repeat: Callable[[Arguments], Any]
    """Makes the call again, with these arguments."""
    surroundings: dict[str, Any] = {}  # noqa: RUF012
    """The globals that its code names, and as "@name" the mocks that the test has put in place."""
    space: dict[str, Any] = {}  # noqa: RUF012
    """All the globals of its module."""
    test: Any = None
    """The `AmplifiedTest`, if the call is of a whole test."""

    @property
    def is_request(self) -> bool:
        return self.entry.startswith("client:")


def of_frame(entry: str, frame: Any) -> LiveCall:
    """Reads a call from a function that has only just started."""
    code, values, space = frame.f_code, frame.f_locals, frame.f_globals
    positional = code.co_varnames[: code.co_argcount]
    rest = iter(code.co_varnames[code.co_argcount :])
    keywords = [next(rest) for _ in range(code.co_kwonlyargcount)]
    spread = [next(rest)] if code.co_flags & inspect.CO_VARARGS else []
    named = [next(rest)] if code.co_flags & inspect.CO_VARKEYWORDS else []
    cells = tuple(types.CellType(values[n]) if n in values else types.CellType() for n in code.co_freevars)

    def repeat(given: Arguments) -> Any:
        args = [*(given[name] for name in positional), *(each for name in spread for each in given[name])]
        options = {name: given[name] for name in keywords}
        for name in named:
            options.update(given[name])
        return types.FunctionType(code, space, None, None, cells)(*args, **options)

    arguments = {name: values[name] for name in (*positional, *spread, *keywords, *named)}
    return LiveCall(
        entry, arguments, repeat, {name: space[name] for name in code.co_names if name in space}, space
    )


class Observation:
    """Watches from when it is made until `finish`."""

    def __init__(self, call: LiveCall, tree: LoadedTree, taps: Taps) -> None:
        self._tree, self._taps, self._arguments = tree, taps, dict(call.arguments)
        self.before = {name: glance(value, tree.is_own) for name, value in call.arguments.items()}
        public = {name: each for name, each in call.surroundings.items() if not name.startswith("_")}
        self._tables = {
            name: each for name, each in public.items() if type(each) in _TABLES and len(each) < 200
        }
        self._tables_before = self._glance_at_tables()
        self._started = taps.start()
        self._marks = instrumentation.collect()

    def _glance_at_tables(self) -> Record:
        return {name: glance(each, self._tree.is_own) for name, each in self._tables.items()}

    def finish(self, step: Record) -> Record:
        """Returns the call's record. `step` has its encoded value, or its failure."""
        marks = instrumentation.release(self._marks)
        effects = self._taps.finish(self._started)
        mutable = {name: each for name, each in self._arguments.items() if type(each) not in _ATOMS}
        after = {name: glance(value, self._tree.is_own) for name, value in mutable.items()}
        return {
            "steps": [step],
            "before": self.before,
            "state": {name: value for name, value in after.items() if value != self.before[name]},
            "tables": {
                name: [self._tables_before[name], now] if now != self._tables_before[name] else None
                for name, now in self._glance_at_tables().items()
            },
            "effects": encoded_effects(effects, self._tree),
            "marks": sorted(marks | completed_by_raising(marks, step)),
            "clock": real.time(),
        }


def encoded_effects(effects: Record, tree: LoadedTree) -> Record:
    """Logs, warnings and the calls of mocks are JSON already."""
    ready = ("logs", "warnings", "mocks")
    return {kind: each if kind in ready else glance(each, tree.is_own) for kind, each in effects.items()}


def completed_by_raising(marks: set[str], step: Record) -> set[str]:
    """Returns the "done" marks of the statements through which an exception passed.

    A statement that calls what raises on purpose never ends, and has done its work all the same.
    """
    found = set()
    for mark in marks if "raised" in step else ():
        _, first, _, last, _, sight = mark.split(":")
        if sight == "began" and any(int(first) <= line <= int(last) for line in step["through"]):
            found.add(mark.replace("began", "done"))
    return found
