"""`run`, `arun` and `stream`: the whole loop, from Python."""

import asyncio
import warnings
from collections.abc import AsyncIterator, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from redraft.api.notebook_display import Run
from redraft.core.blocking import wait_for
from redraft.core.protocols import Event, Listener
from redraft.core.record import warn
from redraft.loop.advance import Plan
from redraft.loop.plan import next_step
from redraft.runs.options import RunOptions
from redraft.runs.session import Session


def run(request: str | None = None, **options: Unpack[RunOptions]) -> Run:
    """Draft, critique and revise, and return the record, whose `text` is the best version.

    The keywords are the command's options (docs/python.md). Before there is a draft, a failure raises
    `UsageError` or `ModelError`; after that it sets the run's `error`.
    """
    return wait_for(arun(request, **options))


async def arun(request: str | None = None, **options: Unpack[RunOptions]) -> Run:
    """Does the same as `run`, for async code."""
    return await finish(Session.new(request, options), save=bool(options.get("save")))


async def stream(request: str | None = None, **options: Unpack[RunOptions]) -> AsyncIterator[Event]:
    """Does the same as `run`, yielding its events. The last is `done`. Closing the iterator cancels it."""
    session = Session.new(request, options)
    events: asyncio.Queue[Event | None] = asyncio.Queue()
    work = asyncio.create_task(
        finish(session, [events.put_nowait], save=bool(options.get("save")), stream=True)
    )
    work.add_done_callback(lambda _: events.put_nowait(None))
    try:
        while event := await events.get():
            if event.kind != "done":
                yield event
        yield Event("done", await work)
    finally:
        if not work.done():
            work.cancel()
            with suppress(asyncio.CancelledError):
                await work


async def finish(
    session: Session,
    listeners: Iterable[Listener] = (),
    *,
    save: bool,
    stream: bool = False,
    plan: Plan = next_step,
) -> Run:
    """Drive a session to its end, saving each step if asked. Trouble with saving is only a warning."""

    def say_once(reason: str) -> None:
        # Steps and the graph's nodes take the same run up again and again.
        if reason not in session.run.warnings:
            warnings.warn(reason, stacklevel=1)

    session = replace(session, no_sandbox=session.no_sandbox or say_once)
    if not save:
        return await session.finish(listeners, stream=stream, plan=plan)
    from redraft.runs.journal import Recorder

    recorder = Recorder()
    try:
        finished = await session.finish((recorder, *listeners), stream=stream, plan=plan)
    finally:
        recorder.close()
    return warn(finished, recorder.problem) if recorder.problem else finished
