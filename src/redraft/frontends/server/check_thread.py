"""A thread for each run's checks, so that one client's heavy input never stops the event loop."""

import asyncio
import threading
from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from redraft.core.evidence import Contrast, Finding
from redraft.core.flags import Fact, Ground
from redraft.core.probes import Probe, Sighting
from redraft.core.protocols import Checker, Pair, Report, Subject

T = TypeVar("T")


class CheckThread:
    """Runs checks on a daemon thread, so that Ctrl-C does not wait for one to end."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self.working = 0
        threading.Thread(target=self._serve, name="redraft-checks", daemon=True).start()

    async def do(self, work: Callable[[], Awaitable[T]]) -> T:
        """Awaits the work on this thread's own event loop."""

        async def counted() -> T:
            self.working += 1
            try:
                return await work()
            finally:
                self.working -= 1

        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(counted(), self._loop))

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)

    def _serve(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())


class ThreadedChecker:
    """This is a `Checker` that does its work on that thread."""

    def __init__(self, checker: Checker, thread: CheckThread) -> None:
        self._checker, self._thread = checker, thread
        self.brief = checker.brief

    async def open(self) -> None:
        await self._thread.do(self._checker.open)
        self.brief = self._checker.brief

    async def check(self, subject: Subject) -> Report:
        return await self._thread.do(lambda: self._checker.check(subject))

    async def contrast(self, pair: Pair) -> Contrast:
        return await self._thread.do(lambda: self._checker.contrast(pair))

    async def probe(self, text: str, probes: Sequence[Probe]) -> tuple[Sighting, ...]:
        return await self._thread.do(lambda: self._checker.probe(text, probes))

    async def bears_out(self, fact: Fact, ground: Ground, evidence: str) -> bool:
        return await self._thread.do(lambda: self._checker.bears_out(fact, ground, evidence))

    async def recount(self, subject: Subject) -> tuple[Finding, ...]:
        return await self._thread.do(lambda: self._checker.recount(subject))
