"""Keeps the process's servers, and the queue that gives each job a core."""

import atexit
import os
import threading
from collections import defaultdict
from concurrent.futures import Future, ThreadPoolExecutor

from redraft.sandbox.job import Job, Outcome
from redraft.sandbox.ticket import Ticket
from redraft.sandbox.worker import ServerLost, ServerSetup, Worker

_creation = threading.Lock()
_pools: dict[int, "Pool"] = {}


class Pool:
    """Runs each job on an idle server, or on a new one."""

    def __init__(self) -> None:
        self._threads = ThreadPoolExecutor(_cores(), thread_name_prefix="redraft-sandbox")
        self._idle: dict[tuple[ServerSetup, tuple[str, ...]], list[Worker]] = defaultdict(list)
        self._owner = os.getpid()
        atexit.register(self.close)

    def submit(self, setup: ServerSetup, job: Job, ticket: Ticket) -> Future[Outcome]:
        return self._threads.submit(self._run, setup, job, ticket)

    def close(self) -> None:
        if os.getpid() == self._owner:
            while self._idle:
                for worker in self._idle.popitem()[1]:
                    worker.close()

    def _run(self, setup: ServerSetup, job: Job, ticket: Ticket) -> Outcome:
        if not hasattr(os, "fork"):
            from redraft.sandbox import portable

            return portable.run(setup, job, ticket)
        idle = self._idle[setup, job.preload]
        # A server may have been killed while idle. That is not the job's doing, so it gets a new one.
        for reuse in (True, False):
            worker = (reuse and _take(idle)) or Worker(setup, job)
            try:
                worker.start(job)
                with ticket.stopping_with(worker.stop):
                    outcome = worker.wait()
            except BaseException as error:
                worker.close()
                if not isinstance(error, ServerLost):
                    raise
            else:
                idle.append(worker)
                return outcome
        return Outcome([], "crashed", "brought down the process that was watching it")


def shared_pool() -> Pool:
    """Returns this process's pool. A fork has neither its threads nor its servers, and gets its own."""
    with _creation:
        if os.getpid() not in _pools:
            _pools[os.getpid()] = Pool()
        return _pools[os.getpid()]


def _take(idle: list[Worker]) -> Worker | None:
    try:
        return idle.pop()
    except IndexError:
        return None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
