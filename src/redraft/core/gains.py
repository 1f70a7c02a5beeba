"""Gains and losses between two sets of findings, on requirements and on measurements."""

from collections.abc import Iterable, Sequence

from redraft.core.evidence import Decision, Finding, Tier, Verdict

# A shortfall "clearly fell" when it lost this much, or this share of itself.
CLEAR_DROP, CLEAR_SHARE = 0.02, 0.2
NAMED_IN_A_REASON = 3


def decision(verdict: Verdict, tier: Tier | None, reason: str) -> Decision:
    """Makes a decision that keeps the candidate only if the verdict is `better`."""
    return Decision(verdict=verdict, tier=tier, reason=reason, kept=verdict == "better")


def newly_passing(old: Sequence[Finding], new: Sequence[Finding]) -> list[Finding]:
    """Returns the required checks that `new` passes and `old` does not."""
    passed = {finding.check for finding in old if finding.status == "pass"}
    return [f for f in new if (f.tier, f.status) == ("required", "pass") and f.check not in passed]


def on_requirements(old: Sequence[Finding], new: Sequence[Finding], share: float = 1.0) -> Decision | None:
    """Decides between two versions by their required checks, or returns None if those tie.

    A check that broke outweighs one that now passes, and both outweigh a change in shortfall. `share` is how
    much of the text the new version could rewrite.
    """
    before, after = _by_name(old, "required"), _by_name(new, "required")
    if broken := newly_passing(new, old):
        named = (_with_detail(after[f.check]) if f.check in after else f.check for f in broken)
        return decision("worse", "required", f"The new version breaks {listed(named)}.")
    if gained := newly_passing(old, new):
        return decision(
            "better", "required", f"The new version now passes {listed(map(_with_detail, gained))}."
        )
    grew, fell = [], []
    for name, was in before.items():
        now = after.get(name)
        if now is None or was.shortfall is None or now.shortfall is None:
            continue
        drop = was.shortfall - now.shortfall
        if drop < 0:
            grew.append(_with_detail(now))
        elif drop > 0 and drop >= share * min(CLEAR_DROP, CLEAR_SHARE * was.shortfall):
            fell.append(_with_detail(now))
    if grew:
        return decision("worse", "required", f"The new version is further off on {listed(grew)}.")
    if fell:
        return decision("better", "required", f"The new version is closer on {listed(fell)}.")
    return None


def on_measurements(old: Sequence[Finding], new: Sequence[Finding]) -> Decision | None:
    """Decides between two versions by their measurements, or returns None if none moved.

    Any loss is worse; otherwise any gain is better. Of two findings of one name, the later counts.
    """
    before, after = _by_name(old, "measured"), _by_name(new, "measured")
    moved = {name: way for name, was in before.items() if name in after and (way := gain(was, after[name]))}
    moved = {name: way for name, way in moved.items() if after[name].kind != "lint"} or moved
    if not moved:
        return None
    worst = min(moved.values())
    verdict: Verdict = "better" if worst > 0 else "worse"
    named = (
        f"{name} ({_first_line(before[name].seen)} → {_first_line(after[name].seen)})"
        for name, way in moved.items()
        if way == worst
    )
    return decision(verdict, "measured", f"The new version measures {verdict} on {listed(named)}.")


def gain(old: Finding, new: Finding) -> int:
    """Returns 1 if the new finding is a gain over the old, -1 if it is a loss, and 0 if it
    is within noise.
    """
    if "unknown" in (old.status, new.status):
        return 0
    if old.value is None or new.value is None:
        return (new.status == "pass") - (old.status == "pass")
    if abs(old.value - new.value) <= max(old.noise or 0, new.noise or 0):
        return 0
    return 1 if new.value < old.value else -1


def listed(items: Iterable[str], between: str = ", ") -> str:
    """Joins the first few items for a sentence, and counts the rest as "and N more"."""
    named = list(items)
    more = len(named) - NAMED_IN_A_REASON
    return between.join(named[:NAMED_IN_A_REASON]) + (f" and {more} more" if more > 0 else "")


def _by_name(findings: Iterable[Finding], tier: Tier) -> dict[str, Finding]:
    return {finding.check: finding for finding in findings if finding.tier == tier}


def _with_detail(finding: Finding) -> str:
    """Words a finding as its check's name, with the first line of its detail in brackets."""
    return f"{finding.check} ({_first_line(finding.seen)})" if finding.detail else finding.check


def _first_line(detail: str) -> str:
    line = detail.strip().partition("\n")[0].rstrip(".:")
    return line if len(line) <= 160 else line[:159] + "…"
