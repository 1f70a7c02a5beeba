"""A batch's progress: a live bar at a terminal, and an occasional line elsewhere."""

import threading
import time
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from redraft.core.calls import Usage
from redraft.report import formatting
from redraft.report.terminal.canvas import COLOUR, emit, encodable, is_styled, say
from redraft.runs.batch.status import BatchStatus
from redraft.text.plurals import plural

_SECONDS_BETWEEN_LINES = 30
_BAR = 28


class BatchProgress:
    def __init__(self, console: Console, status: BatchStatus, noun: str = "task") -> None:
        self._console, self._status, self._noun = console, status, noun
        self._stop = threading.Event()
        self._live = None
        if is_styled(console):
            self._live = Live(
                console=console, get_renderable=self._frame, transient=True, redirect_stdout=False
            )

    def __enter__(self) -> Self:
        if self._live:
            self._live.start()
        else:
            threading.Thread(target=self._lines, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        """Stops the live display, and prints how many tasks were done and at what cost."""
        self._stop.set()
        if self._live:
            self._live.stop()
        status = self._status
        if status.total:
            earlier = f", {status.earlier:,} of them earlier" if status.earlier else ""
            done = f"{status.total - status.left:,} of {plural(status.total, self._noun)} done{earlier}"
            lines = [Text.assemble((done, "bold"), "  ", self._verdicts())]
            if status.usage.calls:
                facts = (
                    plural(status.usage.calls, "call"),
                    f"tokens {formatting.tokens(status.usage).value}",
                    self._cost(),
                    formatting.duration(time.monotonic() - status.started),
                    status.models,
                )
                lines.append(say(" · ".join(filter(None, facts)), "dim"))
            emit(self._console, lines)

    def _lines(self) -> None:
        """Logs a line of progress now and then, until the batch ends."""
        while not self._stop.wait(_SECONDS_BETWEEN_LINES):
            emit(self._console, [Text("  ").join([self._pace(), self._verdicts()])])

    def _frame(self) -> RenderableType:
        """Draws the live display: a bar, the verdicts so far, and the model."""
        status = self._status
        if not status.total:
            return Text("Reading the tasks", "dim")
        width = max(min(_BAR, self._console.width - 52), 6)
        filled = width * status.done // status.total
        full, empty = ("━", "─") if self._console.encoding.startswith("utf") else ("#", "-")
        bar = Text.assemble((full * filled, "cyan"), (empty * (width - filled), "dim"), " ", self._pace())
        lines = [bar, self._verdicts(), say(f"Model: {status.models}", "dim")]
        if status.slowed_to:
            lines.append(
                Text(f"Rate limited: slowed to {plural(status.slowed_to, 'call')} at once", "yellow")
            )
        for line in lines:
            line.plain, line.no_wrap, line.overflow = encodable(self._console, line.plain), True, "crop"
        return Group(*lines)

    def _pace(self) -> Text:
        """Says how many tasks are done, what they cost, and how long the rest should take."""
        status = self._status
        facts = [f"{status.done:,}/{status.total:,}", self._cost() if status.usage.calls else ""]
        if new := status.done - status.earlier:
            seconds = (time.monotonic() - status.started) / new * (status.total - status.done)
            facts.append(f"{formatting.duration(seconds)} left")
        return Text(" · ".join(filter(None, facts)))

    def _cost(self) -> str:
        status = self._status
        cost = "cost unknown" if status.usage.cost is None else formatting.cost(status.usage).value
        if not status.spent_earlier:
            return cost
        return f"{cost} (and {formatting.cost(Usage(cost=status.spent_earlier)).value} earlier)"

    def _verdicts(self) -> Text:
        """Counts the verdicts, failing checks and errors so far, each in its colour."""
        status = self._status
        parts = [
            Text(f"{number:,} {verdict}", COLOUR[tone])
            for verdict, tone in formatting.VERDICT_TONE.items()
            if (number := status.verdicts[verdict]) and status.shows_verdicts
        ]
        if status.failing:
            parts.append(Text(f"{status.failing:,} failing a check", "yellow"))
        if status.errors:
            parts.append(Text(plural(status.errors, "error"), "red"))
        return Text(" · ").join(parts)
