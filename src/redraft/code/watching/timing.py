"""Measures one version over growing inputs (`survey`), or several in turns on one workload (`race`)."""

from __future__ import annotations

import ast
import importlib
import pickle
import random
import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from copy import copy
from functools import partial
from time import thread_time
from types import FunctionType, ModuleType
from typing import Any

from . import meters, sized
from .limits import OutOfTime, captured, namespace

_LONG_ENOUGH = 3e-3
_TOO_LONG = 0.1
_CALL_LIMIT = 0.25
_COSTLY_BUILD = 0.01
_FEWEST_POINTS = 5
_BIG_INTEGER_BITS = 500


class _Version:
    """Hands out the module. One that keeps state is built afresh each time, so no cache is ever warm.

    Where that would take too long, the caches that can be found are emptied instead.
    """

    def __init__(self, name: str, source: str, stateful: bool) -> None:
        self._original = importlib.import_module(name)
        self._code = compile(source, self._original.__file__ or name, "exec", dont_inherit=True)
        started = thread_time()
        self._shared = self._build()
        self._rebuilds = stateful and thread_time() - started < _COSTLY_BUILD
        self.batches = self._rebuilds or not stateful
        """Several calls can be prepared at once, without one warming a cache for the next."""
        values = [value for name, value in vars(self._shared).items() if stateful and name != "__builtins__"]
        values += [d for f in values if isinstance(f, FunctionType) for d in f.__defaults__ or ()]
        self._caches = [value for value in values if hasattr(type(value), "cache_clear")]
        self._tables = [(value, copy(value)) for value in values if isinstance(value, (dict, list, set))]

    def module(self) -> ModuleType:
        """Returns the module with nothing left in it from earlier calls."""
        if self._rebuilds:
            return self._build()
        for cache in self._caches:
            cache.cache_clear()
        for table, original in self._tables:
            if len(table) != len(original):
                table.clear()
                (table.extend if isinstance(table, list) else table.update)(original)
        return self._shared

    def _build(self) -> ModuleType:
        """Runs the version's source in a new module, which takes the original's place."""
        module = sys.modules[self._original.__name__] = ModuleType(self._original.__name__)
        for name in ("__file__", "__package__", "__spec__", "__path__"):
            if hasattr(self._original, name):
                setattr(module, name, getattr(self._original, name))
        exec(self._code, vars(module))
        return module


class _Generated:
    """Prepares calls of a function on arguments of one size."""

    def __init__(self, version: _Version, callee: str, work: dict[str, Any], size: int) -> None:
        self._version, self._callee = version, compile(callee, "<call>", "eval")
        self._arguments = sized.arguments(work["slots"], size, work["family"])
        self._saved = pickle.dumps(self._arguments)
        self._mutates = True
        self.batches = version.batches

    def __call__(self) -> meters.Call:
        function = eval(self._callee, vars(self._version.module()))
        return partial(function, *(pickle.loads(self._saved) if self._mutates else self._arguments))

    def first(self) -> tuple[float, Any]:
        """Makes a first call, returns its time and result, and finds out whether it changes its arguments."""
        call: Any = self()
        results = []
        taken = meters.seconds(lambda: lambda: results.append(meters.finish(call)), 1, _CALL_LIMIT)
        self._mutates = list(call.args) != self._arguments
        return taken, results[0]


def _bench(version: _Version, sources: list[str]) -> meters.Call:
    """Prepares one call that runs all the workloads on that version."""
    module = version.module()
    # A workload may import the module, and must then get the version whose turn it is.
    package, _, name = module.__name__.rpartition(".")
    sys.modules[module.__name__] = module
    if isinstance(getattr(sys.modules.get(package), name, None), ModuleType):
        setattr(sys.modules[package], name, module)
    random.seed(0)
    calls = [_workload(module, source) for source in sources]
    return calls[0] if len(calls) == 1 else lambda: deque(map(meters.finish, calls), maxlen=0)


def _warmed(version: _Version, sources: list[str]) -> meters.Call:
    """Prepares the workloads after a rehearsal, since a short call made once shows only cold caches."""
    spare, call = _bench(version, sources), _bench(version, sources)
    meters.finish(spare)
    return call


def _workload(module: ModuleType, source: str) -> meters.Call:
    """Prepares a workload as a call. Set-up and arguments that do not use the module are run beforehand."""
    names = namespace(module)
    tree = ast.parse(source)
    last = tree.body[-1]
    if not isinstance(last, ast.Expr):
        return partial(exec, compile(tree, "<bench>", "exec"), names)

    def uses_module(node: ast.AST) -> bool:
        used = (names.get(part.id) for part in ast.walk(node) if isinstance(part, ast.Name))
        return any(value is module or getattr(value, "__module__", "") == module.__name__ for value in used)

    steps = tree.body[:-1]
    while steps and not uses_module(steps[0]):
        exec(compile(ast.Module([steps.pop(0)], []), "<bench>", "exec"), names)
    arguments = last.value.args if isinstance(last.value, ast.Call) and not steps else []
    for index, node in enumerate(arguments):
        if not isinstance(node, ast.Starred) and not uses_module(node):
            names[f"__argument{index}"] = eval(compile(ast.Expression(node), "<bench>", "eval"), names)
            arguments[index] = ast.copy_location(ast.Name(f"__argument{index}", ast.Load()), node)
    before = compile(ast.Module(steps, []), "<bench>", "exec")
    result = compile(ast.Expression(last.value), "<bench>", "eval")

    def call() -> Any:
        exec(before, names)
        return eval(result, names)

    return call


def survey(payload: dict[str, Any], send: Callable[[Any], None]) -> None:
    """Sends a function's time, steps and peak memory at each of a series of growing sizes."""
    with captured():
        version = _Version(payload["module"], *payload["version"])
        rungs, times = _climb(partial(_Generated, version, payload["callee"], payload), payload["sizes"])
        for _ in range(3):
            for size, prepare in rungs.items():
                if times[size] < _TOO_LONG / 4:
                    with suppress(Exception):
                        times[size] = min(times[size], _timed(prepare, times[size], _CALL_LIMIT))
        steps, peaks = list(_step_counts(rungs)), list(_memory_peaks(rungs, times))
    send({"seconds": list(times.items()), "steps": steps, "bytes": peaks})


def _step_counts(rungs: dict[int, _Generated]) -> Iterator[tuple[int, float]]:
    """Yields each size with the steps that a call takes, until there are too many to count."""
    with suppress(Exception, OutOfTime):
        for size, prepare in rungs.items():
            count = meters.steps(prepare, size, 1)
            if count is None:
                return
            yield size, count


def _memory_peaks(rungs: dict[int, _Generated], times: dict[int, float]) -> Iterator[tuple[int, int]]:
    """Yields the four largest sizes that are cheap to trace, each with a call's peak memory."""
    cheap = [size for size in rungs if size <= sized.LARGEST_FOR_MEMORY and times[size] < _LONG_ENOUGH]
    sizes = cheap if len(cheap) >= 4 else list(rungs)
    with suppress(Exception, OutOfTime):
        for size in sizes[-4:]:
            yield size, meters.peak_bytes(rungs[size], 1)


def _climb(
    build: Callable[[int], _Generated], sizes: list[int]
) -> tuple[dict[int, _Generated], dict[int, float]]:
    """Goes up the sizes until a call is long enough to trust, or fails. Returns the calls and their times."""
    rungs: dict[int, _Generated] = {}
    times: dict[int, float] = {}
    pending, retreats = list(sizes), 0
    while pending:
        size = pending.pop(0)
        try:
            prepare = build(size)
            taken, value = prepare.first()
            # The first call may have been slowed by an import, or by the machine.
            if taken > _LONG_ENOUGH and (taken < _TOO_LONG / 4 or not rungs):
                taken = min(taken, meters.seconds(prepare, taken, _CALL_LIMIT))
        except OutOfTime:
            halfway = (max(rungs, default=size) + size) // 2
            pending = [halfway] if halfway not in (size, *rungs) and retreats < 2 else []
            retreats += 1
            continue
        except Exception:
            # Small inputs may be too small for it, as a list of two is for "the third largest".
            if rungs or size > 16:
                break
            continue
        rungs[size], times[size] = prepare, taken
        last = value[-1] if type(value) in (list, tuple) and value else value
        # Beyond this, the cost of arithmetic on long integers would hide the growth of the method.
        big = size > 100 and type(last) is int and last.bit_length() > _BIG_INTEGER_BITS
        if big or taken > _TOO_LONG or (taken > _LONG_ENOUGH and len(rungs) >= _FEWEST_POINTS):
            break
    return rungs, times


def race(payload: dict[str, Any], send: Callable[[Any], None]) -> None:
    """Times the versions in turns, in alternating order, so that the machine's load falls on all alike."""
    most = payload["most"]
    with captured():
        # The second time they are built in the other order, lest that be what favours one.
        step = -1 if payload["again"] else 1
        entries = [_entry(payload, index) for index in range(len(payload["versions"]))[::step]][::step]
        started = thread_time()
        times = [[_timed(prepare, 1, most)] for prepare in entries]
        for turn in range(payload["turns"]):
            # A quick call on a large input takes longer to prepare than to make.
            spent = max(sum(map(sum, times)), (thread_time() - started) / 2)
            if spent > payload["budget"] * (1 if turn >= payload["fewest"] else 5 * payload["fewest"]):
                break
            for index in sorted(range(len(entries)), reverse=turn % 2 == 0):
                times[index].append(_timed(entries[index], min(times[index]), most))
        send({"seconds": times})
        if max(map(min, times)) < 0.5 and not payload["again"]:
            sized_down = [_entry(payload, index, sized.LARGEST_FOR_MEMORY) for index in range(len(entries))]
            send({"bytes": [meters.peak_bytes(prepare, most) for prepare in sized_down]})


def _entry(payload: dict[str, Any], index: int, largest: int = sys.maxsize) -> meters.Prepare:
    """Returns what prepares a call of the version with that index, on an input no larger than `largest`."""
    version = _Version(payload["module"], *payload["versions"][index])
    if "bench" in payload:
        return partial(_warmed if payload["short"] and version.batches else _bench, version, payload["bench"])
    prepare = _Generated(version, payload["callees"][index], payload, min(payload["size"], largest))
    with suppress(OutOfTime):
        prepare.first()
    return prepare


def _timed(prepare: meters.Prepare, expected: float, most: float) -> float:
    """Returns the time of one call, or `most` if it was stopped after that long."""
    try:
        return meters.seconds(prepare, expected if getattr(prepare, "batches", False) else 1, most)
    except OutOfTime:
        return most
