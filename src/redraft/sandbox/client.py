"""Tests the sandbox once, and then hands the caller's jobs to the shared servers."""

import asyncio
import os
import shutil
import sys

from redraft.sandbox import selftest
from redraft.sandbox.job import Job, Outcome, Unavailable
from redraft.sandbox.pool import shared_pool
from redraft.sandbox.ticket import Ticket
from redraft.sandbox.worker import ServerSetup

_proven: set[ServerSetup] = set()


class Sandbox:
    """Runs jobs on one interpreter, each in a confined process of its own."""

    def __init__(
        self,
        python: str | None = None,
        unconfined: bool = False,
        *,
        landlock: int | None = None,
        packages: str | None = None,
    ) -> None:
        """Takes a `landlock` that caps the Landlock level, to behave as an older kernel would.

        `packages` is a site-packages to use in place of the interpreter's own, and only once confined.
        """
        # A virtual environment's interpreter is a link, and following it would leave the environment.
        found = os.path.abspath(shutil.which(python) or python) if python else sys.executable
        self._setup = ServerSetup(found, confined=not unconfined, landlock=landlock, packages=packages)

    @property
    def confined(self) -> bool:
        return self._setup.confined

    async def unavailable(self) -> str | None:
        """Says why no code can run here, with the remedy, or returns None if it can."""
        try:
            await self._prove()
        except Unavailable as error:
            return str(error)
        return None

    async def run(self, job: Job) -> Outcome:
        await self._prove()
        return await self._run(job)

    async def _prove(self) -> None:
        if self._setup not in _proven:
            await selftest.prove(self._run, self._setup.confined)
            _proven.add(self._setup)

    async def _run(self, job: Job) -> Outcome:
        ticket = Ticket()
        pending = shared_pool().submit(self._setup, job, ticket)
        result = asyncio.wrap_future(pending)
        try:
            return await asyncio.shield(result)
        except asyncio.CancelledError:
            if not pending.cancel():
                ticket.cancel()
                await asyncio.gather(result, return_exceptions=True)
            raise
