"""The one retry policy, for every kind of model."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from redraft.core.calls import Call

RE_ASKS = 2
ADJUSTMENTS = 8
RETRIES_AFTER_A_TIME_OUT = 1
LONGEST_BACKOFF = 30.0
_TRANSIENT = ("rate_limit", "unavailable")


@dataclass(frozen=True, slots=True)
class RetryPolicy:
    retries: int = 5
    first_delay: float = 0.5
    deadline: float = 300.0
    """No further try starts once a step's calls and waits have taken this many seconds."""

    def allows(self, failures: Sequence[Call]) -> bool:
        """Says whether to try again after these calls, all failures at one step."""
        kinds = [call.fault.kind for call in failures if call.fault]
        if kinds[-1] == "unreadable":
            return kinds.count("unreadable") <= RE_ASKS
        if kinds[-1] == "adjusted":
            return kinds.count("adjusted") <= ADJUSTMENTS
        if kinds[-1] not in _TRANSIENT or sum(kind in _TRANSIENT for kind in kinds) > self.retries:
            return False
        if sum(call.fault.timed_out for call in failures if call.fault) > RETRIES_AFTER_A_TIME_OUT:
            return False
        waits = sum(self._wait(failures[: count + 1], 1.0) for count in range(len(failures)))
        return waits + sum(call.seconds for call in failures) <= self.deadline

    def wait(self, failures: Sequence[Call]) -> float:
        """Returns the seconds to let pass before the next try."""
        return self._wait(failures, random.uniform(0.5, 1.0)) if failures else 0.0

    def _wait(self, failures: Sequence[Call], jitter: float) -> float:
        """Returns the wait after the last failure: what the service asked for, or an exponential backoff."""
        fault = failures[-1].fault
        if fault is None or fault.kind not in _TRANSIENT:
            return 0.0
        if fault.retry_after is not None:
            return fault.retry_after + self.first_delay * (jitter - 0.5) / 2
        earlier = sum(call.fault is not None and call.fault.kind in _TRANSIENT for call in failures[:-1])
        return min(self.first_delay * 2.0 ** min(earlier, 20), LONGEST_BACKOFF) * jitter
