"""How many model calls may be in flight: fewer after a 429, and more again as calls succeed."""

import asyncio
import time
from collections import deque

from redraft.core.calls import Call
from redraft.core.retry import LONGEST_BACKOFF

# Each success adds this much of a slot, so the limit grows by a tenth with every round of replies.
_RECOVERY = 0.1
# A task gives up rather than wait for hours, so the others do not wait that long either.
_LONGEST_PAUSE = 4 * LONGEST_BACKOFF


class Throttle:
    def __init__(self, jobs: int, pause: float) -> None:
        self.jobs, self.limit = jobs, float(jobs)
        self._pause, self._paused_until = pause, 0.0
        self._active = self._cuts = 0
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def acquire(self) -> int:
        """Take a slot. The answer goes to `release`."""
        while True:
            if self._waiting or self._active >= int(self.limit):
                self._waiting.append(turn := asyncio.get_running_loop().create_future())
                await turn
            else:
                self._active += 1
            if (pause := self._paused_until - time.monotonic()) <= 0:
                return self._cuts
            await asyncio.sleep(pause)
            self.release(self._cuts, None)

    def release(self, cuts_before: int, call: Call | None) -> None:
        """Frees a slot.

        A rate limit halves the limit and pauses all calls, and a success raises the limit.
        """
        if call and call.fault and call.fault.kind == "rate_limit":
            pause = min(call.fault.retry_after or self._pause, _LONGEST_PAUSE)
            self._paused_until = max(self._paused_until, time.monotonic() + pause)
            # Calls that were already in flight at the last cut say nothing of the new limit.
            if cuts_before == self._cuts:
                self.limit, self._cuts = max(1.0, self.limit / 2), self._cuts + 1
        elif call and call.status == "ok":
            self.limit = min(self.jobs, self.limit + max(_RECOVERY, 1 / self.limit))
        self._active -= 1
        while self._waiting and self._active < int(self.limit):
            if not (turn := self._waiting.popleft()).done():
                self._active += 1
                turn.set_result(None)
