"""A batch's progress: a live bar at a terminal, and an occasional line elsewhere."""

import threading
import time
from typing import Self

from rich.console import Console, Group, RenderableType
from rich.live import Live
from rich.text import Text

from redraft.core.calls import Usage
from redraft.experiments.tally import Tally
from redraft.views import wording
from redraft.views.terminal.canvas import COLOUR, emit, encodable, is_styled, say

_SECONDS_BETWEEN_LINES = 30
_BAR = 28


class BatchProgress:
    def __init__(self, console: Console, tally: Tally, noun: str = "task") -> None:
        self._console, self._tally, self._noun = console, tally, noun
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
        self._stop.set()
        if self._live:
            self._live.stop()
        tally = self._tally
        if tally.total:
            earlier = f", {tally.earlier:,} of them earlier" if tally.earlier else ""
            done = f"{tally.total - tally.left:,} of {wording.count(tally.total, self._noun)} done{earlier}"
            lines = [Text.assemble((done, "bold"), "  ", self._verdicts())]
            if tally.usage.calls:
                facts = (
                    wording.count(tally.usage.calls, "call"),
                    f"tokens {wording.tokens(tally.usage).value}",
                    self._cost(),
                    wording.duration(time.monotonic() - tally.started),
                    tally.models,
                )
                lines.append(say(" · ".join(filter(None, facts)), "dim"))
            emit(self._console, lines)

    def _lines(self) -> None:
        while not self._stop.wait(_SECONDS_BETWEEN_LINES):
            emit(self._console, [Text("  ").join([self._pace(), self._verdicts()])])

    def _frame(self) -> RenderableType:
        tally = self._tally
        if not tally.total:
            return Text("Reading the tasks", "dim")
        width = max(min(_BAR, self._console.width - 52), 6)
        filled = width * tally.done // tally.total
        full, empty = ("━", "─") if self._console.encoding.startswith("utf") else ("#", "-")
        bar = Text.assemble((full * filled, "cyan"), (empty * (width - filled), "dim"), " ", self._pace())
        lines = [bar, self._verdicts(), say(f"Model: {tally.models}", "dim")]
        if tally.slowed_to:
            lines.append(
                Text(f"Rate limited: slowed to {wording.count(tally.slowed_to, 'call')} at once", "yellow")
            )
        for line in lines:
            line.plain, line.no_wrap, line.overflow = encodable(self._console, line.plain), True, "crop"
        return Group(*lines)

    def _pace(self) -> Text:
        tally = self._tally
        facts = [f"{tally.done:,}/{tally.total:,}", self._cost() if tally.usage.calls else ""]
        if new := tally.done - tally.earlier:
            seconds = (time.monotonic() - tally.started) / new * (tally.total - tally.done)
            facts.append(f"{wording.duration(seconds)} left")
        return Text(" · ".join(filter(None, facts)))

    def _cost(self) -> str:
        tally = self._tally
        cost = "cost unknown" if tally.usage.cost is None else wording.cost(tally.usage).value
        if not tally.spent_earlier:
            return cost
        return f"{cost} (and {wording.cost(Usage(cost=tally.spent_earlier)).value} earlier)"

    def _verdicts(self) -> Text:
        tally = self._tally
        parts = [
            Text(f"{number:,} {verdict}", COLOUR[tone])
            for verdict, tone in wording.VERDICT_TONE.items()
            if (number := tally.verdicts[verdict]) and tally.shows_verdicts
        ]
        if tally.failing:
            parts.append(Text(f"{tally.failing:,} failing a check", "yellow"))
        if tally.errors:
            parts.append(Text(wording.count(tally.errors, "error"), "red"))
        return Text(" · ").join(parts)
