"""Tells an MCP client how far a tool's work has come."""

import asyncio
import itertools
from collections.abc import Coroutine
from typing import Any, TypeVar

import anyio
from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from redraft.core.errors import RedraftError
from redraft.core.protocols import Event
from redraft.files.secrets.masking import redact
from redraft.loop.actions import ACTIONS

T = TypeVar("T")

# Clients give up on a call that has reported no progress for a while.
_SECONDS_BETWEEN_REPORTS = 10


class ProgressReporter:
    def __init__(self, context: Context[None, Any], doing: str) -> None:
        self._context, self._doing = context, doing
        self._news: asyncio.Queue[str | None] = asyncio.Queue()

    def follow(self, event: Event) -> None:
        """Queues a line of progress for each step of a run as it begins."""
        if event.kind == "step" and event.step and not ACTIONS[event.step.kind].bookkeeping:
            step = event.step
            self._news.put_nowait(
                f"Round {step.round}: {step.kind}" if step.round else step.kind.capitalize()
            )

    async def during(self, work: Coroutine[Any, Any, T]) -> T:
        """Awaits the work while reporting its progress to the client, and turns its error into a tool's."""
        # In a task of its own the work is cancelled once, and can tidy up; the SDK would cancel every await.
        task = asyncio.create_task(work)
        task.add_done_callback(lambda _: self._news.put_nowait(None))
        try:
            await self._report()
            return task.result()
        except RedraftError as error:
            raise ToolError(redact(str(error))) from None
        finally:
            task.cancel()
            with anyio.CancelScope(shield=True):
                await asyncio.wait([task])

    async def _report(self) -> None:
        """Sends the client each line of progress, and repeats the last one now and then,
        until the work ends.
        """
        doing: str | None = self._doing
        for count in itertools.count(1):
            if doing is None:
                return
            await self._context.report_progress(count, None, doing)
            with anyio.move_on_after(_SECONDS_BETWEEN_REPORTS):
                doing = await self._news.get()
