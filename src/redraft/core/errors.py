"""The errors that reach users. Each message is one line: the cause, then the remedy."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from redraft.core.record import Run

FaultKind = Literal[
    "auth",  # a bad key; never retried, and it stops a whole batch
    "credit",  # spent credit; never retried, and it stops a whole batch
    "rejected",  # the service will never take this request: an unknown model, a bad parameter
    "rate_limit",  # retried after a wait
    "unavailable",  # 5xx, no connection, a stalled or broken stream; retried after a wait
    "adjusted",  # a parameter or JSON mode was refused and the model will do without; retried at once
    "overflow",  # the prompt does not fit the model's window
    "refused",  # a refusal or a content filter
    "limit",  # the output limit ran out before there was an answer
    "unreadable",  # the reply is not what was asked for; asked again, saying why
]


class RedraftError(Exception):
    """The base of redraft's errors."""


class UsageError(RedraftError):
    """The request, an option or a file cannot be used as given."""


class ModelError(RedraftError):
    """The model or its service failed."""

    run: "Run | None" = None
    """The record of the calls that were made, if any were."""

    def __init__(self, message: str, kind: FaultKind = "rejected") -> None:
        super().__init__(message)
        self.kind = kind


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """A sentence naming the nearest known spelling, with a leading space; empty if none is near."""
    from difflib import get_close_matches

    near = get_close_matches(name.lower(), list(known), n=1)
    return f" Did you mean '{near[0]}'?" if near else ""


def missing_extra(extra: str, needed_for: str) -> UsageError:
    return UsageError(
        f"{needed_for} needs the [{extra}] extra. In a clone of redraft, run: pip install '.[{extra}]'"
    )
