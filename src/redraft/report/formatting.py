"""Puts figures and fixed terms into words, the same in every format."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

from redraft.core.calls import Usage
from redraft.core.evidence import Status, Tier, Verdict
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
_PARTIAL = "partial: some calls are not counted"


@dataclass(frozen=True)
class Statistic:
    label: str
    value: str
    aside: str = ""

    def __str__(self) -> str:
        return f"{self.value} ({self.aside})" if self.aside else self.value


def duration(seconds: float) -> str:
    if seconds < 9.95:
        return f"{seconds:.1f} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {rest} s" if minutes else f"{rest} s"


def short_time(seconds: float) -> str:
    """Words a running time in the unit that suits it, down to nanoseconds."""
    for size, unit in ((1, "s"), (1e-3, "ms"), (1e-6, "µs")):
        if seconds >= size * 0.9995:
            return f"{float(f'{seconds / size:.3g}'):g} {unit}"
    return f"{seconds * 1e9:.3g} ns"


def cost(usage: Usage) -> Statistic:
    """Words what some calls cost, and says if that is estimated or incomplete."""
    if usage.cost is None:
        return Statistic("Cost", "unknown")
    notes = []
    if usage.cost_estimated:
        notes.append("estimated")
    if usage.partial:
        notes.append(_PARTIAL)
    return Statistic("Cost", dollars(usage.cost, lower_bound=usage.partial), "; ".join(notes))


def tokens(usage: Usage) -> Statistic:
    """Words how many tokens some calls used. An unknown count is never shown as zero."""
    if usage.input_tokens is None and usage.output_tokens is None:
        return Statistic("Tokens", "unknown")
    shares = {"cached": usage.cached_tokens, "reasoning": usage.reasoning_tokens}
    known = ", ".join(f"{number:,} {kind}" for kind, number in shares.items() if number is not None)
    value = f"{figure(usage.input_tokens)} in, {figure(usage.output_tokens)} out"
    return Statistic("Tokens", value, "; ".join(filter(None, (known, _PARTIAL if usage.partial else ""))))


def figure(number: int | None) -> str:
    return "unknown" if number is None else f"{number:,}"


def models(chosen: Mapping[Role, str]) -> str:
    """Names the one model that plays every role, or else each model with its roles."""
    roles: dict[str, list[str]] = {}
    for role, name in chosen.items():
        roles.setdefault(name, []).append(role)
    if len(roles) == 1:
        return next(iter(roles))
    return "; ".join(f"{name} ({', '.join(played)})" for name, played in roles.items())
