"""Waiting for a coroutine from ordinary code, also where an event loop is already running."""

import asyncio
import contextvars
import threading
from collections.abc import Coroutine
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, TypeVar

T = TypeVar("T")
_waiting = threading.local()


def wait_for(work: Coroutine[Any, Any, T]) -> T:
    """Runs a coroutine to its end from ordinary code, and returns its result.

    Ctrl-C cancels the work, lets it tidy up, and then raises KeyboardInterrupt.
    """
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_a_thread(work)
    # With a factory, the runner leaves the thread's current event loop as it found it.
    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        try:
            return runner.run(_interruptible(work))
        except asyncio.CancelledError:
            raise KeyboardInterrupt from None


def interrupt() -> None:
    """Cancels the work that this thread is waiting for, as Ctrl-C would. It is for a signal handler.

    Only the work is cancelled. KeyboardInterrupt would cancel asyncio's own tasks too, and a subprocess that
    was just starting would then be waited on for ever.
    """
    task = getattr(_waiting, "task", None)
    if task is None or task.done() or task.cancelling():
        raise KeyboardInterrupt
    task.cancel()
    task.get_loop().call_soon_threadsafe(lambda: None)


async def _interruptible(work: Coroutine[Any, Any, T]) -> T:
    """Awaits the work, noting its task so that `interrupt` can cancel it."""
    _waiting.task = asyncio.current_task()
    try:
        return await work
    finally:
        _waiting.task = None


def _in_a_thread(work: Coroutine[Any, Any, T]) -> T:
    """Runs the work on a new thread and loop, since a notebook's own loop is blocked by the calling cell."""
    started: Future[asyncio.Task[Any]] = Future()
    result: Future[T] = Future()

    async def tracked() -> T:
        task = asyncio.current_task()
        assert task is not None
        started.set_result(task)
        return await work

    def main() -> None:
        try:
            result.set_result(asyncio.run(tracked()))
        except BaseException as error:
            result.set_exception(error)

    thread = threading.Thread(target=contextvars.copy_context().run, args=(main,), daemon=True)
    thread.start()
    try:
        return result.result()
    except KeyboardInterrupt:
        task = started.result()
        with suppress(RuntimeError):  # Its loop has closed already.
            task.get_loop().call_soon_threadsafe(task.cancel)
        thread.join()
        raise
