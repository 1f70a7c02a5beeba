"""An event loop whose clock jumps to the next timer, so that waiting takes no time."""

from __future__ import annotations

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from .limits import OutOfTime

_MOST_TIMERS = 20
_TICK, _WAIT_FOR_THREADS = 1e-6, 0.05


def hurried_loop() -> Any:
    """Returns an asyncio loop that moves its own clock to the next timer instead of waiting."""
    import asyncio

    loop: Any = asyncio.SelectorEventLoop()
    select, threads = loop._selector.select, threading.active_count()
    now = 0.0

    def hurried(timeout: float | None) -> Any:
        nonlocal now
        others_may_wake_it = threading.active_count() > threads or threads > 1
        if timeout is None:
            if not others_may_wake_it:
                raise OutOfTime
            return select(None)
        ready = select(min(timeout, _WAIT_FOR_THREADS) if threading.active_count() > threads else 0)
        now += _TICK if ready else timeout + _TICK
        return ready

    loop._selector.select, loop.time = hurried, lambda: now
    return loop


class Loop:
    """One loop for all the steps of a case. It is made only if a step has to be awaited."""

    def __init__(self) -> None:
        self._loop: Any = None

    def wait_for(self, coroutine: Any) -> Any:
        """Runs a coroutine to its end on this case's loop, and returns its result."""
        self._loop = self._loop or hurried_loop()
        with _outside_any_loop():
            return self._loop.run_until_complete(coroutine)

    def run_out_timers(self) -> bool:
        """Lets the timers that are left go off, and says whether there were any."""
        if self._loop is None:
            return False
        import asyncio

        self._loop.set_exception_handler(lambda *_: None)
        self.wait_for(asyncio.sleep(0))
        for turn in range(_MOST_TIMERS):
            pending = [each.when() for each in self._loop._scheduled if not each.cancelled()]
            if not pending:
                return turn > 0
            self.wait_for(asyncio.sleep(min(pending) - self._loop.time() + 10 * _TICK))
        return True

    def close(self) -> None:
        if self._loop is not None and not self._loop.is_running():
            self._loop.close()
        self._loop = None


@contextmanager
def _outside_any_loop() -> Iterator[None]:
    """Hides the running event loop, since a call may be repeated from within its test's."""
    from asyncio import events

    running = events._get_running_loop()
    events._set_running_loop(None)
    try:
        yield
    finally:
        events._set_running_loop(running)
