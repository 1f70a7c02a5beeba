"""Figures and fixed terms in words, the same in every view."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from redraft.core.calls import Usage
from redraft.core.evidence import Status, Tier, Verdict
from redraft.core.record import Run, StopReason
from redraft.core.task import Role
from redraft.models.money import dollars

Tone = Literal["good", "bad", "warn", "plain"]

VERDICT_TONE: dict[Verdict, Tone] = {"better": "good", "same": "plain", "worse": "bad", "unproven": "warn"}
STATUS_TONE: dict[Status, Tone] = {"pass": "good", "fail": "bad", "unknown": "warn"}
SIGN: dict[Tone, str] = {"good": "✓", "bad": "✗", "warn": "?", "plain": "="}
DECIDED_BY: dict[Tier, str] = {
    "required": "decided by required checks",
    "measured": "decided by measurement",
    "opinion": "decided by the judge, not by a check",
}
_STOPPED: dict[StopReason, str] = {
    "done": "the strategy ran to its end",
    "passed": "every check passed",
    "nothing_to_fix": "nothing was left to fix",
    "no_gain": "further rounds brought no gain",
    "rounds": "it reached the limit on rounds",
    "budget": "it reached its budget",
    "error": "a step failed",
    "interrupted": "it was interrupted",
}
_PARTIAL = "partial: some calls are not counted"


@dataclass(frozen=True)
class Fact:
    label: str
    value: str
    aside: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.aside})" if self.aside else self.value


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def short_time(seconds: float) -> str:
    """A running time, in the unit that suits it."""
    for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if seconds >= size * 0.9995:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def cost(usage: Usage) -> Fact:
    if usage.cost is None:
        return Fact("Cost", "unknown")
    notes = ["estimated"] * usage.cost_estimated + [_PARTIAL] * usage.partial
    return Fact("Cost", dollars(usage.cost, lower_bound=usage.partial), "; ".join(notes))


def tokens(usage: Usage) -> Fact:
    if usage.input_tokens is None and usage.output_tokens is None:
        return Fact("Tokens", "unknown")
    shares = {"cached": usage.cached_tokens, "reasoning": usage.reasoning_tokens}
    known = ", ".join(f"{number:,} {kind}" for kind, number in shares.items() if number is not None)
    value = f"{figure(usage.input_tokens)} in, {figure(usage.output_tokens)} out"
    return Fact("Tokens", value, "; ".join(filter(None, (known, _PARTIAL * usage.partial))))


def figure(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


def stopped(run: Run) -> str:
    if run.stop_reason is None:
        return "The run has not finished."
    if run.versions and run.versions[-1].origin == "choice":
        return "The checks ran again on your choice."
    return f"Stopped because {_STOPPED[run.stop_reason]}."


def waiting(run: Run) -> str:
    """Why the step is waiting before it asks again; empty if it is not."""
    fault = run.calls[run.progress.failures[-1]].fault if run.progress.failures else None
    if fault is None or fault.kind not in ("rate_limit", "unavailable"):
        return ""
    cause = "is limiting requests" if fault.kind == "rate_limit" else "did not answer"
    asked = f", and asked for {duration(fault.retry_after)}" if fault.retry_after else ""
    return f"Waiting to try again: the service {cause}{asked}"


def date(run: Run) -> str:
    return f"{run.created[:16].replace('T', ' ')} UTC"


def models(chosen: Mapping[Role, str]) -> str:
    """One name when one model plays every role; otherwise each with its roles."""
    roles: dict[str, list[str]] = {}
    for role, name in chosen.items():
        roles.setdefault(name, []).append(role)
    if len(roles) == 1:
        return next(iter(roles))
    return "; ".join(f"{name} ({', '.join(played)})" for name, played in roles.items())
