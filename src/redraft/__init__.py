"""LLM reflection that keeps a revision only on evidence."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from redraft.api.batch import batch
    from redraft.api.checking import check, compare
    from redraft.api.follow_up import follow_up
    from redraft.api.notebook_display import CheckResult, Comparison, Review, Run
    from redraft.api.reviewing import review
    from redraft.api.running import arun, run, stream
    from redraft.core.errors import ModelError, RedraftError, UsageError
    from redraft.core.evidence import Critique, Finding
    from redraft.core.protocols import Event

__all__ = [
    "CheckResult",
    "Comparison",
    "Critique",
    "Event",
    "Finding",
    "ModelError",
    "RedraftError",
    "Review",
    "Run",
    "UsageError",
    "arun",
    "batch",
    "check",
    "compare",
    "follow_up",
    "review",
    "run",
    "stream",
]

# Names load on first use, so that the command starts quickly.
_HOMES = {
    "api.follow_up": ("follow_up",),
    "api.running": ("run", "arun", "stream"),
    "api.checking": ("check", "compare"),
    "api.batch": ("batch",),
    "core.errors": ("RedraftError", "UsageError", "ModelError"),
    "core.evidence": ("Finding", "Critique"),
    "core.protocols": ("Event",),
    "api.notebook_display": ("Run", "CheckResult", "Comparison", "Review"),
    "api.reviewing": ("review",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name in ("steps", "testing"):
            return import_module(f"redraft.{name}")
        for home, names in _HOMES.items():
            if name in names:
                import_module("redraft.api.notebook_display")  # so that records show themselves in a notebook
                return getattr(import_module(f"redraft.{home}"), name)
        raise AttributeError(f"module 'redraft' has no attribute '{name}'")

    def __dir__() -> list[str]:
        return [*__all__, "steps", "testing"]
