"""Measures one call in three ways: its time, its steps, and its peak memory."""

from __future__ import annotations

import builtins
import gc
import math
import sys
import tracemalloc
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from time import thread_time
from typing import Any

from .limits import Stopwatch, awaited, limit

Call = Callable[[], Any]
Prepare = Callable[[], Call]
"""It makes a call that shares no cache and no changed argument with any other."""

_SHORTEST_SAMPLE = 100e-6
_MOST_PREPARATION = 1e-3
_MOST_STEPS = 50_000
_LOGARITHMIC = ("heappush", "heappop", "heapreplace", "heappushpop", "bisect_left", "bisect_right")


def finish(call: Call) -> Any:
    """Makes the call and lets it do all its work: a coroutine is awaited, and a generator is read."""
    value = awaited(call())
    return deque(value, maxlen=1) if hasattr(value, "__next__") else value


def seconds(prepare: Prepare, expected: float, most: float) -> float:
    """Returns the time of one call. Calls that are `expected` to be too short for the clock go in a batch."""
    started, calls = thread_time(), [prepare()]
    wanted = min(200, _SHORTEST_SAMPLE / max(expected, 1e-9))
    while len(calls) < wanted and thread_time() - started < _MOST_PREPARATION:
        calls.append(prepare())
    gc.disable()
    try:
        with limit(most):
            watch = Stopwatch()
            for call in calls:
                finish(call)
            return max(watch.read(), 1e-9) / len(calls)
    finally:
        gc.enable()


def peak_bytes(prepare: Prepare, most: float) -> int:
    """Returns the most memory that one call holds at once. It may take `most` seconds."""
    call = prepare()
    with limit(most):
        tracemalloc.start()
        try:
            finish(call)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()


class _Enough(BaseException):
    pass


def steps(prepare: Prepare, size: int, most: float) -> float | None:
    """Counts the lines that a call runs, which no busy machine disturbs, or gives None for too many.

    Sorting and heap operations run no lines, so they are charged at their known cost.
    """
    call, plain_sorted = prepare(), sorted
    lines, charged = 0, 0.0

    def trace(frame: Any, *_: Any) -> Any:
        nonlocal lines
        if frame.f_globals.get("__package__") == __package__:
            return None
        lines += 1
        if lines > _MOST_STEPS:
            raise _Enough
        return trace

    def charge_sort(items: list[Any]) -> list[Any]:
        nonlocal charged
        charged += 2 * len(items) * math.log2(len(items) + 1)
        return items

    def profile(_: Any, event: str, function: Any) -> None:
        nonlocal charged
        if event == "c_call" and function.__name__ == "sort" and isinstance(function.__self__, list):
            charge_sort(function.__self__)
        elif event == "c_call" and function.__name__ in _LOGARITHMIC:
            charged += 2 * math.log2(size)

    with limit(most), suppress(_Enough):
        try:
            vars(builtins)["sorted"] = lambda *args, **kwargs: charge_sort(plain_sorted(*args, **kwargs))
            sys.setprofile(profile)
            sys.settrace(trace)
            finish(call)
        finally:
            sys.settrace(None)
            sys.setprofile(None)
            vars(builtins)["sorted"] = plain_sorted
    return None if lines > _MOST_STEPS else lines + charged
