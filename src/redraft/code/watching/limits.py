"""Limits and clocks that hold on a busy machine, because they count the job's own time."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from time import perf_counter, process_time, thread_time
from types import CoroutineType
from typing import Any

if sys.platform != "win32":
    from resource import RUSAGE_SELF, getrusage

_MOST_PRINTED = 4000
_MOST_SLEEP = 1.5


class OutOfTime(BaseException):
    """The time limit has passed. It is no Exception, so that `except Exception` does not swallow it."""


@contextmanager
def limit(seconds: float, *, imports: bool = True) -> Iterator[None]:
    """Interrupts Python code. What cannot be interrupted is left to the sandbox, which ends the job.

    An interrupted import would leave a broken module to later calls, so `imports` can be spared.
    """
    if sys.platform == "win32":
        yield
        return
    worked = process_time()

    def if_asleep(*_: object) -> None:
        nonlocal worked
        if process_time() - worked < 0.005:
            raise OutOfTime
        worked = process_time()

    signal.signal(signal.SIGPROF, _interrupt if imports else _interrupt_outside_imports)
    signal.signal(signal.SIGALRM, if_asleep)
    signal.setitimer(signal.ITIMER_PROF, seconds, 0.02)
    signal.setitimer(signal.ITIMER_REAL, seconds + _MOST_SLEEP, _MOST_SLEEP)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.setitimer(signal.ITIMER_REAL, 0)


def _interrupt(*_: object) -> None:
    raise OutOfTime


def _interrupt_outside_imports(_: int, frame: Any) -> None:
    """Raises `OutOfTime`, unless an import is under way: that gets a little more time."""
    while frame:
        if frame.f_code.co_name == "_find_and_load":
            signal.setitimer(signal.ITIMER_PROF, 0.1, 0.02)
            return
        frame = frame.f_back
    raise OutOfTime


def _waits() -> int:
    """Counts how often the process has chosen to wait."""
    return 0 if sys.platform == "win32" else getrusage(RUSAGE_SELF).ru_nvcsw


class Stopwatch:
    """Measures the process's time, or the clock's if the code chose to wait, by sleeping or for threads.

    Not every platform counts waits, so work in another thread must show in the process's time as well.
    """

    def __init__(self) -> None:
        self._waits = _waits()
        self._thread, self._process = thread_time(), process_time()
        self._clock = perf_counter()

    def read(self) -> float:
        clock = perf_counter() - self._clock
        # While a timer is set, Linux keeps the process's clock only to the last tick, but not the thread's.
        processor = max(thread_time() - self._thread, process_time() - self._process)
        return clock if _waits() > self._waits or processor <= 0 else min(clock, processor)


class Printed:
    """Stands in for stdout, and keeps only the start of what is written."""

    def __init__(self) -> None:
        self.text = ""

    def write(self, text: str) -> int:
        if len(self.text) < _MOST_PRINTED:
            self.text += text[:_MOST_PRINTED]
        return len(text)

    def flush(self) -> None:
        pass

    def __getattr__(self, name: str) -> Any:
        return getattr(sys.__stdout__, name)


@contextmanager
def captured() -> Iterator[Printed]:
    printed: Any = Printed()
    with redirect_stdout(printed):
        yield printed


def awaited(value: Any) -> Any:
    """Runs a coroutine to its end, and returns any other value as it is."""
    if not isinstance(value, CoroutineType):
        return value
    import asyncio

    return asyncio.run(value)


def namespace(module: Any) -> dict[str, Any]:
    """Returns the globals for an example or a workload: the module's, and the modules that people assume."""
    assumed = {name: __import__(name) for name in ("math", "random", "string")}
    return {
        **assumed,
        "inf": float("inf"),
        "nan": float("nan"),
        module.__name__.rpartition(".")[2]: module,
        **vars(module),
    }
