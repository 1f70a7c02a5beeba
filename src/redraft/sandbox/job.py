"""Declares what goes into the sandbox and what comes out."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

Ending = Literal[
    "finished",  # the script ran to its end
    "timeout",
    "memory",
    "output",  # too much printed or sent
    "disk",
    "threads",
    "crashed",  # an uncaught exception, or a signal
    "exited",  # sys.exit, os._exit and the like
]

NO_SANDBOX = "no sandbox could be started"
"""For each check that this stops. The cause and the remedy are said once, elsewhere."""


class Unavailable(Exception):
    """No job can run. The message is one line: the cause, then the remedy."""


@dataclass(frozen=True, slots=True)
class Job:
    """Holds a script to run confined, with its files and its limits."""

    script: str
    files: Mapping[str, str | bytes] = field(default_factory=dict)
    """By relative path, with `/` between folders."""
    payload: Any = None
    seconds: float = 10.0
    """Processor time, so that a busy machine fails nothing. The job may also sleep for twice as long."""
    memory_mb: int = 1024
    """Past this, allocation raises MemoryError or the job is ended."""
    step_seconds: float | None = None
    """A tighter limit of the same kind, which starts again with each record."""
    disk_mb: int = 128
    output_mb: int = 16
    """For what is printed, and again for what is sent."""
    path: tuple[str, ...] = ("",)
    """The folders among `files` that go first on `sys.path`."""
    modules: Mapping[str, str] = field(default_factory=dict)
    """More trusted source, cached like the script, which imports it with `from .NAME import ...`."""
    preload: tuple[str, ...] = ()
    """Slow imports, made once and unconfined: installed packages, or ".NAME" for one of `modules`."""
    guarded: tuple[str, ...] = ()
    """The `files` to report in `Outcome.changed`."""


@dataclass(frozen=True, slots=True)
class Outcome:
    """Says what a job sent, and how it ended."""

    records: list[Any]
    ended: Ending
    detail: str = ""
    """Unless it finished, what happened, to follow "it": "ran for more than 2 s"."""
    output: str = ""
    """The end of what it printed, stdout and stderr together."""
    seconds: float = 0.0
    """By the clock, without any wait for a free core."""
    changed: tuple[str, ...] = ()
    """The guarded files that it wrote to, replaced or removed."""
    stack: tuple[tuple[str, int], ...] = ()
    """Where it was when it timed out or a signal ended it: (one of `files`, line), innermost first."""
