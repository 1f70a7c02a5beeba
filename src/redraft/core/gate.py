"""The gate: one pure function that sets a candidate against the incumbent."""

from collections.abc import Iterable
from typing import Literal

from redraft.core import votes
from redraft.core.evidence import Decision, Finding, Tier, Verdict
from redraft.core.record import Version, passes

Need = Literal["compare", "judge"]

# A shortfall "clearly fell" when it lost this much, or this share of itself.
CLEAR_DROP, CLEAR_SHARE = 0.02, 0.2
NAMED_IN_A_REASON = 3


def decide(
    incumbent: Version, candidate: Version, *, code: bool, anchor_words: int, judge: bool, share: float = 1.0
) -> Decision | Need:
    """The verdict, or what must be found out first. The first rule that separates the two decides.

    `anchor_words` is the length of the draft, or of the last version kept on evidence. `share` is how much of
    the text the candidate could rewrite.
    """
    if candidate.text == incumbent.text:
        return _decision("same", None, "The new version is identical.")
    if decision := _on_usability(incumbent, candidate) or _on_requirements(incumbent, candidate, share):
        return decision
    contrast = candidate.contrast
    if code and contrast is None:
        return "compare"
    if contrast and contrast.equivalent:
        return _decision("same", None, "The new version differs only in formatting.")
    measured = _on_measurements(incumbent, candidate)
    if contrast and contrast.difference and not (measured and measured.verdict == "worse"):
        return _on_changed_values(candidate, contrast.difference, judge)
    return measured or _on_opinion(candidate, code, anchor_words, judge)


def _decision(verdict: Verdict, tier: Tier | None, reason: str) -> Decision:
    return Decision(verdict=verdict, tier=tier, reason=reason, kept=verdict == "better")


def _on_usability(incumbent: Version, candidate: Version) -> Decision | None:
    if candidate.unusable:
        return _decision("worse", "required", f"The new version is unusable: {candidate.unusable}.")
    if incumbent.unusable:
        return _decision("better", "required", f"The earlier version was unusable: {incumbent.unusable}.")
    return None


def _on_requirements(incumbent: Version, candidate: Version, share: float) -> Decision | None:
    before, after = _by_name(incumbent.findings, "required"), _by_name(candidate.findings, "required")
    passed_before, passed_after = passes(incumbent), passes(candidate)
    if broken := [name for name in before if name in passed_before - passed_after]:
        listed = _listed(_named(after[name]) if name in after else name for name in broken)
        return _decision("worse", "required", f"The new version breaks {listed}.")
    if gained := [name for name in after if name in passed_after - passed_before]:
        listed = _listed(_named(after[name]) for name in gained)
        return _decision("better", "required", f"The new version now passes {listed}.")
    grew, fell = [], []
    for name, old in before.items():
        new = after.get(name)
        if new is None or old.shortfall is None or new.shortfall is None:
            continue
        drop = old.shortfall - new.shortfall
        if drop < 0:
            grew.append(_named(new))
        elif drop > 0 and drop >= share * min(CLEAR_DROP, CLEAR_SHARE * old.shortfall):
            fell.append(_named(new))
    if grew:
        return _decision("worse", "required", f"The new version is further off on {_listed(grew)}.")
    if fell:
        return _decision("better", "required", f"The new version is closer on {_listed(fell)}.")
    return None


def _on_measurements(incumbent: Version, candidate: Version) -> Decision | None:
    contrast = candidate.contrast
    before = _by_name(incumbent.findings + (contrast.before if contrast else ()), "measured")
    after = _by_name(candidate.findings + (contrast.after if contrast else ()), "measured")
    gains = {name: gain(old, after[name]) for name, old in before.items() if name in after}
    moved = {name: way for name, way in gains.items() if way}
    moved = {name: way for name, way in moved.items() if after[name].kind != "lint"} or moved
    if not moved:
        return None
    worst = min(moved.values())
    verdict: Verdict = "better" if worst > 0 else "worse"
    listed = _listed(
        f"{name} ({_short(before[name].detail)} → {_short(after[name].detail)})"
        for name, way in moved.items()
        if way == worst
    )
    return _decision(verdict, "measured", f"The new version measures {verdict} on {listed}.")


def gain(old: Finding, new: Finding) -> int:
    """1 for a gain, -1 for a loss, 0 for neither."""
    if "unknown" in (old.status, new.status):
        return 0
    if old.value is None or new.value is None:
        return (new.status == "pass") - (old.status == "pass")
    if abs(old.value - new.value) <= max(old.noise or 0, new.noise or 0):
        return 0
    return 1 if new.value < old.value else -1


def _on_changed_values(candidate: Version, difference: str, judge: bool) -> Decision | Need:
    if judge and len(candidate.votes) < 2:
        return "judge"
    changed = f"The values changed and no required check says which are right: {difference.rstrip('.')}."
    decision = _on_votes(candidate) or _decision("unproven", "measured", "")
    return decision._with(reason=f"{changed} {decision.reason}".strip(), values_changed=True)


def _on_opinion(candidate: Version, code: bool, anchor_words: int, judge: bool) -> Decision | Need:
    tie = "No check separates the two"
    if not code and not anchor_words / 2 <= candidate.words <= anchor_words * 2:
        lengths = f"{candidate.words} words against {anchor_words}"
        return _decision("same", None, f"{tie}, and opinion cannot justify {lengths}.")
    if judge and len(candidate.votes) < 2:
        return "judge"
    if not candidate.votes:
        return _decision("same", None, f"{tie}.")
    judged = "had no firm preference" if len(candidate.votes) == 2 else "did not pick the new one"
    if votes.follow_position(candidate.votes):
        judged = "changed its mind when they swapped places"
    return _on_votes(candidate) or _decision("same", None, f"{tie}, and the judge {judged}.")


def _on_votes(candidate: Version) -> Decision | None:
    side = votes.preference(candidate.votes)
    if side is None:
        return None
    how = "in both orders" if all(vote.prefers == side for vote in candidate.votes) else "over the two orders"
    if side == "candidate":
        return _decision("better", "opinion", f"The judge preferred the new version {how}.")
    return _decision("worse", "opinion", f"The judge preferred the earlier version {how}.")


def _by_name(findings: Iterable[Finding], tier: Tier) -> dict[str, Finding]:
    return {finding.check: finding for finding in findings if finding.tier == tier}


def _named(finding: Finding) -> str:
    return f"{finding.check} ({_short(finding.detail)})" if finding.detail else finding.check


def _short(detail: str) -> str:
    line = detail.strip().partition("\n")[0].rstrip(".:")
    return line if len(line) <= 160 else line[:159] + "…"


def _listed(items: Iterable[str]) -> str:
    named = list(items)
    more = len(named) - NAMED_IN_A_REASON
    return ", ".join(named[:NAMED_IN_A_REASON]) + (f" and {more} more" if more > 0 else "")
