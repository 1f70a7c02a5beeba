"""A cost limit that many calls share. Each sets aside the most that it could cost before it is sent."""

import asyncio
import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

from redraft.core import budget, window
from redraft.core.protocols import Context, Model, Step
from redraft.core.record import Run
from redraft.loop.actions import ACTIONS, prompt
from redraft.loop.actions.ask import Ask

# Covers the framing of messages, and the complaint that is added when a reply is asked for again.
_PROMPT_MARGIN = 100


@dataclass(frozen=True, slots=True)
class CallAllowance:
    usd: float
    last: bool
    """It is all that is left, and less than the call could cost."""


class CostLimit:
    def __init__(self, limit: float, earlier: Sequence[float]) -> None:
        """Starts from `earlier`, which holds what each task has cost in earlier runs of the command."""
        self.limit, self.spent = limit, sum(earlier)
        self._dearest = max(earlier, default=0.0)
        self.unpriced: set[str] = set()
        """These are models that have answered without it becoming known what they cost."""
        self._held: dict[int, float] = {}
        self._waiting: list[tuple[int, Model, int, int, asyncio.Future[CallAllowance]]] = []

    async def reserve(self, age: int, run: Run, step: Step, context: Context) -> CallAllowance:
        """Waits for the step's turn, and returns what it may spend. Older tasks go first, to be finished."""
        action = ACTIONS[step.kind]
        assert isinstance(action, Ask)
        question = action.question(run, step)
        read = window.tokens(prompt.SYSTEM + question.prompt) + _PROMPT_MARGIN
        written = run.settings.max_tokens or min(budget.LONGEST_REPLY, window.size(run))
        turn: asyncio.Future[CallAllowance] = asyncio.get_running_loop().create_future()
        heapq.heappush(self._waiting, (age, context.models[question.role], read, written, turn))
        self._admit()
        return await turn

    def settle(self, age: int, cost: float) -> None:
        """Counts what a task's call really cost, and frees what was set aside for it."""
        self.spent += cost
        self._held.pop(age, None)
        # A moment later, by when the same task may be asking for its next call.
        asyncio.get_running_loop().call_soon(self._admit)

    def _admit(self) -> None:
        """Lets waiting calls go, oldest first, for as long as the free money covers the most
        they could cost.
        """
        while self._waiting:
            age, model, read, written, turn = self._waiting[0]
            free = self.limit - self.spent - sum(self._held.values())
            most = model.price(read, written)
            if most is None:
                # Until a reply has shown the price, the call goes alone.
                most = 0.0 if model.name in self.unpriced else math.inf
            if most > free and self._held and not turn.done():
                return
            heapq.heappop(self._waiting)
            if not turn.done():
                self._held[age] = most
                turn.set_result(self._allowance(most, free))

    def _allowance(self, most: float, free: float) -> CallAllowance:
        """Returns what a call may spend, given the most that it could cost and the money that is free."""
        if most < math.inf:
            return CallAllowance(min(most or free, free), last=free <= 0 or free < most)
        # Nothing bounds a call of unknown price, so it is risked only if any earlier task would fit.
        return CallAllowance(free, last=False) if free > self._dearest else CallAllowance(0.0, last=True)
