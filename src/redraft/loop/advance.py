"""The one loop: name the next step, take it, and add the result to the record."""

import time
from collections.abc import Awaitable, Callable
from dataclasses import replace

from redraft.core.errors import RedraftError
from redraft.core.protocols import Context, Event, Step
from redraft.core.record import Run

Plan = Callable[[Run], Step | None]
Advance = Callable[[Run, Step, Context], Awaitable[Run]]


async def advance(run: Run, step: Step, context: Context) -> Run:
    """Take one step. Once there is a draft, a failure ends the run and does not raise."""
    started = time.monotonic()
    context.emit(Event("step", run, step))
    watch = _LatestRecord(run)
    try:
        after = await context.actions[step.kind].take(run, step, watch.added_to(context))
    except Exception as error:
        if not run.versions:
            raise
        cause = str(error) if isinstance(error, RedraftError) else f"{type(error).__name__}: {error}"
        message = f"The {step.kind} step failed. {' '.join(cause.split())}"
        after = with_calls_interrupted(watch.run)._with(
            stop_reason="error", error=message, error_kind="internal"
        )
    after = after._with(seconds=run.seconds + time.monotonic() - started)
    context.emit(Event("update", after, step))
    return after


async def drive(run: Run, context: Context, plan: Plan, advance: Advance = advance) -> Run:
    """Take steps until the plan has no more. Listeners get `done` even if it is cancelled."""
    watch, started = _LatestRecord(run), time.monotonic()
    watched = watch.added_to(context)
    context.emit(Event("start", run))
    try:
        while step := plan(watch.run):
            watch.run = await advance(watch.run, step, watched)
    except Exception as error:
        watch.run = with_calls_interrupted(watch.run)._with(
            stop_reason="error", error=str(error), error_kind="internal"
        )
        raise
    except BaseException:
        seconds = run.seconds + time.monotonic() - started
        watch.run = with_calls_interrupted(watch.run)._with(stop_reason="interrupted", seconds=seconds)
        raise
    finally:
        context.emit(Event("done", watch.run))
    return watch.run


class _LatestRecord:
    """Holds the newest record, so that a call that was sent stays on it if its step never ends."""

    def __init__(self, run: Run) -> None:
        self.run = run

    def __call__(self, event: Event) -> None:
        self.run = event.run

    def added_to(self, context: Context) -> Context:
        return replace(context, listeners=(self, *context.listeners))


def with_calls_interrupted(run: Run) -> Run:
    """Returns the run with each pending call marked as interrupted. It may have been billed."""
    calls = (call._with(status="interrupted") if call.status == "pending" else call for call in run.calls)
    return run._with(calls=tuple(calls))
