"""The runs in progress, and what they share: the operator's models and settings, and the journal."""

import asyncio
from collections import deque
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from dataclasses import replace
from functools import partial

from redraft.api import choice
from redraft.api.follow_up import linked
from redraft.api.rerun import from_same_draft
from redraft.core.errors import UsageError
from redraft.core.protocols import Event, Listener, Subject
from redraft.core.record import Run, warn
from redraft.core.task import Settings
from redraft.frontends.server import limits
from redraft.frontends.server.check_thread import CheckThread, ThreadedChecker
from redraft.frontends.server.error_responses import ApiError
from redraft.frontends.server.run_request import Material, RunRequest, within_bounds
from redraft.runs.checks.registry import Checks
from redraft.runs.journal import Journal, JournalError, Recorder
from redraft.runs.journal.locks import RunLock
from redraft.runs.session import Models, Session, opened_models, retry_policy


class RunJob:
    """This is one run, which lasts no longer than the request that began it."""

    def __init__(self, work: Callable[[CheckThread, Listener], Awaitable[Run]]) -> None:
        self.run: Run | None = None
        """This is the newest record."""
        self.begun = asyncio.Event()
        self.thread = CheckThread()
        self.task = asyncio.ensure_future(work(self.thread, self._note))
        self.task.add_done_callback(self._end)
        request = asyncio.current_task()
        assert request is not None
        request.add_done_callback(lambda _: self.task.cancel())

    async def result(self) -> Run:
        """Waits for the run, and returns its record as it ended, cancelled or not."""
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
        """Releases the job's thread and whoever waits for it, once its task is done."""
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
        self._jobs: list[RunJob] = []
        self._unsaved: deque[Run] = deque(maxlen=limits.UNSAVED_RUNS)
        self._stopping = False

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        """Opens the models and warms the checks up, and closes the journal afterwards."""
        async with opened_models(self.models):
            await self._warm_up()
            try:
                yield
            finally:
                if self.recorder:
                    self.recorder.close()

    async def start(self, asked: RunRequest, watcher: Listener | None = None) -> RunJob:
        """Returns once the run is under way: whatever is wrong with the request is raised before that."""
        self._admit()
        job = RunJob(partial(self._work, asked, watcher))
        self._jobs.append(job)
        await job.begun.wait()
        if job.run is None:
            await job.result()
        return job

    async def choose(self, run_id: str, number: int | None, taken: Collection[int] | None) -> Run:
        """Returns the run that comes of taking these changes, or all, from that round or else from the
        result.
        """

        async def checked() -> Run:
            parent = within_bounds(self.load(run_id))
            offer = choice.offer_of(parent, number)
            every = [change.number for change in offer.changes]
            return await choice.choose(parent, offer, every if taken is None else taken)

        self._admit()
        job = RunJob(lambda thread, _: thread.do(checked))
        self._jobs.append(job)
        run = await job.result()
        if self.recorder:
            self.recorder.save(run)
        self._remember(Event("done", run))
        return self._with_problem(run)

    def load(self, run_id: str) -> Run:
        """Returns a run by its id, from memory or from the journal."""
        if found := next((run for run in (*self._unsaved, *self._live()) if run.id == run_id), None):
            return found
        try:
            with Journal() as journal:
                return journal.load(run_id)
        except JournalError:
            raise
        except UsageError:
            cause = "This run is not in the journal, or more than one starts so."
            raise ApiError(404, "run_not_found", f"{cause} Pick another, or give its whole id.") from None

    def is_running(self, run_id: str) -> bool:
        """Says whether this server, or any other process, is at work on the run."""
        if any(run.id == run_id for run in self._live()):
            return True
        with Journal() as journal:
            return RunLock(journal.folder, run_id).is_held()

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
        """Runs the checks once, or in a burst of runs each thread would load their dictionary."""
        sample = RunRequest("Write 2 lines.", "text", Material(source=["Bees fly."])).task()
        await Checks(sample).check(Subject("Wasps met Ada Lovelace. Zorblat left."))

    def _live(self) -> list[Run]:
        return [job.run for job in list(self._jobs) if job.run and not job.task.done()]

    def _admit(self) -> None:
        """Raises ApiError if the server is stopping, or has no room for another run."""
        if self._stopping:
            raise stopping()
        # A check that cannot be cancelled keeps its place after its client has left.
        self._jobs = [job for job in self._jobs if not job.task.done() or job.thread.working]
        if len(self._jobs) >= limits.MOST_RUNS:
            busy = f"The server is at its limit of {limits.MOST_RUNS} runs at once. Try again shortly."
            raise ApiError(429, "too_many_runs", busy)

    async def _work(
        self, asked: RunRequest, watcher: Listener | None, thread: CheckThread, note: Listener
    ) -> Run:
        """Sets up the client's run and drives it to its end, with its checks on their own thread."""

        async def prepare() -> Session:
            named = asked.material.parent
            parent = None if named is None else within_bounds(self.load(named.removeprefix("chatcmpl-")))
            new = Session.of(asked.task(parent), asked.settings(self.settings), self.models)
            if asked.again:
                new = replace(new, run=from_same_draft(new.run, within_bounds(self.load(asked.again))))
            return replace(new, run=linked(new.run, parent)) if parent else new

        session = await thread.do(prepare)
        checker = ThreadedChecker(session.checker, thread)
        session = replace(session, run=warn(session.run, *asked.warnings), checker=checker)
        listeners = [listener for listener in (self.recorder, self._remember, note, watcher) if listener]
        return self._with_problem(await session.finish(listeners, stream=watcher is not None, shared=True))

    def _remember(self, event: Event) -> None:
        if event.kind == "done" and (self.recorder is None or self.recorder.problem):
            self._unsaved.append(event.run)

    def _with_problem(self, run: Run) -> Run:
        """Returns the run with a warning if the journal could not save it."""
        problem = self.recorder and self.recorder.problem
        return warn(run, problem) if problem else run


def stopping() -> ApiError:
    return ApiError(503, "stopping", "The server is stopping. Start it again, and repeat the request.")
