"""The errors that reach users. Each message is one line: the cause, then the remedy."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from redraft.core.calls import FaultKind
    from redraft.core.record import Run


class RedraftError(Exception):
    """This is the base of redraft's errors."""


class UsageError(RedraftError):
    """The request, an option or a file cannot be used as given."""


class ModelError(RedraftError):
    """The model or its service failed."""

    run: "Run | None" = None
    """This is the record of the calls that were made, if any were."""

    def __init__(self, message: str, kind: "FaultKind" = "rejected") -> None:
        super().__init__(message)
        self.kind = kind


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """Returns " Did you mean 'X'?" for the nearest known spelling, or nothing if none is near."""
    from difflib import get_close_matches

    near = get_close_matches(name.lower(), list(known), n=1)
    return f" Did you mean '{near[0]}'?" if near else ""


def missing_extra(extra: str, needed_for: str) -> UsageError:
    """Makes the error that tells how to install the optional dependencies that a feature needs."""
    return UsageError(
        f"{needed_for} needs the [{extra}] extra. In a clone of redraft, run: pip install '.[{extra}]'"
    )
