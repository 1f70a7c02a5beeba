"""Figures and fixed terms in words, the same in every view."""

from collections.abc import Mapping
from typing import Literal

from redraft.core.calls import Usage
from redraft.core.evidence import Status, Tier, Verdict
from redraft.core.record import Run, StopReason
from redraft.core.task import Role

Tone = Literal["good", "bad", "warn", "plain"]

VERDICT_TONE: dict[Verdict, Tone] = {"better": "good", "same": "plain", "worse": "bad", "unproven": "warn"}
STATUS_TONE: dict[Status, Tone] = {"pass": "good", "fail": "bad", "unknown": "warn"}
SIGN: dict[Tone, str] = {"good": "✓", "bad": "✗", "warn": "?", "plain": "="}
DECIDED_BY: dict[Tier, str] = {
    "required": "decided by required checks",
    "measured": "decided by measurement",
    "opinion": "a model's opinion, not a measurement",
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


def cost(usage: Usage) -> str:
    if usage.cost is None:
        return "unknown"
    if 0 < usage.cost < 0.000001:
        amount = "$0.000001" if usage.partial else "under $0.000001"
    else:
        places = 2 if usage.cost >= 1 else 4 if usage.cost >= 0.001 else 6
        amount = f"${usage.cost:,.{places}f}" if usage.cost else "$0"
    notes = ["estimated"] * usage.cost_estimated + ["partial"] * usage.partial
    return ("at least " if usage.partial else "") + amount + (f" ({', '.join(notes)})" if notes else "")


def tokens(usage: Usage) -> str:
    if usage.input_tokens is None and usage.output_tokens is None:
        return "unknown"
    read = _side(usage.input_tokens, "in", usage.cached_tokens, "cached")
    written = _side(usage.output_tokens, "out", usage.reasoning_tokens, "reasoning")
    return f"at least {read}, {written} (partial)" if usage.partial else f"{read}, {written}"


def figure(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


def _side(number: int | None, side: str, part: int | None, kind: str) -> str:
    return f"{figure(number)} {side}" + ("" if part is None else f" ({part:,} {kind})")


def stopped(run: Run) -> str:
    if run.stop_reason is None:
        return "The run has not finished."
    return f"Stopped because {_STOPPED[run.stop_reason]}."


def models(chosen: Mapping[Role, str]) -> str:
    """One name when one model plays every role; otherwise each with its roles."""
    roles: dict[str, list[str]] = {}
    for role, name in chosen.items():
        roles.setdefault(name, []).append(role)
    if len(roles) == 1:
        return next(iter(roles))
    return "; ".join(f"{name} ({', '.join(played)})" for name, played in roles.items())
