"""The runs in progress, and what they share: the operator's models and settings, and the journal."""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from redraft.checks.registry import Checks
from redraft.core.protocols import Event, Listener, Subject
from redraft.core.record import Run, warn
from redraft.core.task import Settings
from redraft.frontends.server import limits
from redraft.frontends.server.check_thread import CheckThread, ThreadedChecker
from redraft.frontends.server.error_responses import Refusal
from redraft.frontends.server.run_request import Material, RunRequest
from redraft.session import Models, Session, opened_models, retry_policy
from redraft.store import Recorder


class Job:
    """One run, which lasts no longer than the request that began it."""

    def __init__(self, work: Callable[[CheckThread, Listener], Awaitable[Run]]) -> None:
        self.run: Run | None = None
        """The newest record."""
        self.begun = asyncio.Event()
        self.thread = CheckThread()
        self.task = asyncio.ensure_future(work(self.thread, self._note))
        self.task.add_done_callback(self._end)
        request = asyncio.current_task()
        assert request is not None
        request.add_done_callback(lambda _: self.task.cancel())

    async def result(self) -> Run:
        """The record as it ended, cancelled or not."""
        await asyncio.wait([self.task])
        if not self.task.cancelled():
            return self.task.result()
        if self.run is None:
            raise stopping()
        return self.run

    def _note(self, event: Event) -> None:
        self.run = event.run
        self.begun.set()

    def _end(self, task: "asyncio.Future[Run]") -> None:
        self.thread.close()
        self.begun.set()
        if not task.cancelled():
            task.exception()  # Or asyncio would log it, if the client has left.


class Service:
    def __init__(self, models: Models, settings: Settings, *, save: bool) -> None:
        retry_policy()  # A bad variable is the operator's mistake, to be told before any client comes.
        self.models, self.settings = models, settings
        self.model_names = {role: model.name for role, model in models.items()}
        self.recorder = Recorder() if save else None
        self._jobs: list[Job] = []
        self._stopping = False

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        async with opened_models(self.models):
            await self._warm_up()
            try:
                yield
            finally:
                if self.recorder:
                    self.recorder.close()

    async def start(self, asked: RunRequest, watcher: Listener | None = None) -> Job:
        """Returns once the run is under way: whatever is wrong with the request is raised before that."""
        self._admit()
        job = Job(partial(self._work, asked, watcher))
        self._jobs.append(job)
        await job.begun.wait()
        if job.run is None:
            await job.result()
        return job

    def cancel(self, run_id: str) -> None:
        for job in self._jobs:
            if job.run and job.run.id == run_id:
                job.task.cancel()

    async def stop(self) -> None:
        """Interrupt every run, and wait until each has been saved."""
        self._stopping = True
        for job in self._jobs:
            job.task.cancel()
        await asyncio.gather(*(job.task for job in self._jobs), return_exceptions=True)

    async def _warm_up(self) -> None:
        """The checks load a dictionary on first use. In a burst of runs, each thread would load one."""
        sample = RunRequest("Write 2 lines.", "text", Material(source=["Bees fly."])).task()
        await Checks(sample).check(Subject("Wasps met Ada Lovelace. Zorblat left."))

    def _admit(self) -> None:
        if self._stopping:
            raise stopping()
        # A check that cannot be cancelled keeps its place after its client has left.
        self._jobs = [job for job in self._jobs if not job.task.done() or job.thread.working]
        if len(self._jobs) >= limits.MOST_RUNS:
            busy = f"The server is at its limit of {limits.MOST_RUNS} runs at once. Try again shortly."
            raise Refusal(429, "too_many_runs", busy)

    async def _work(
        self, asked: RunRequest, watcher: Listener | None, thread: CheckThread, note: Listener
    ) -> Run:
        async def prepare() -> Session:
            return Session.of(asked.task(), asked.settings(self.settings), self.models)

        session = await thread.do(prepare)
        checker = ThreadedChecker(session.checker, thread)
        session = replace(session, run=warn(session.run, *asked.warnings), checker=checker)
        listeners = [listener for listener in (self.recorder, note, watcher) if listener]
        run = await session.finish(listeners, stream=watcher is not None, shared=True)
        problem = self.recorder and self.recorder.problem
        return warn(run, problem) if problem else run


def stopping() -> Refusal:
    return Refusal(503, "stopping", "The server is stopping. Start it again, and repeat the request.")
