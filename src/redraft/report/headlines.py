"""The verdict in words: of a run, of one version, and of a comparison."""

from collections.abc import Sequence
from dataclasses import dataclass

from redraft.core import history
from redraft.core.effects import Effect
from redraft.core.evidence import Cause, Tier, Verdict
from redraft.core.record import Comparison, Run
from redraft.core.versions import Version
from redraft.report import account, formatting
from redraft.report.formatting import Tone
from redraft.report.safe import one_line

_TITLES: dict[Verdict, str] = {
    "better": "Better than the draft",
    "same": "Same: the draft was kept",
    "worse": "Worse than the draft",
    "unproven": "Unproven: changed, but not shown to be better",
}
_COMPARED: dict[Verdict, str] = {
    **_TITLES,
    "better": "Better",
    "same": "Same: nothing separates the two",
    "worse": "Worse",
}
CAUSES: dict[Cause | None, str] = {
    "changed": "behaviour changed, and nothing says that it should",
    "meaning": "the meaning may differ",
    "untested": "part of the change was not examined",
}
_UNPROVEN = "Read it before you rely on it."
_KEPT_ANYWAY = "The {} strategy returns the revision whatever the checks say; the draft is round 0."


@dataclass(frozen=True)
class Headline:
    title: str
    tone: Tone
    reason: str = ""
    tier: Tier | None = None
    caveats: tuple[str, ...] = ()

    @property
    def basis(self) -> str:
        return formatting.DECIDED_BY[self.tier] if self.tier else ""

    @property
    def sign(self) -> str:
        return formatting.SIGN[self.tone]


def of_run(run: Run, effects: Sequence[Effect], rejection: str) -> Headline:
    """`effects` are listed below it. `rejection` says why the last version was not kept, if none was."""
    verdict, tone = run.verdict or "same", formatting.VERDICT_TONE[run.verdict or "same"]
    title, reason, tier = _title(_TITLES, verdict, run.cause), run.reason or "", run.tier
    caveats = {"worse": [_KEPT_ANYWAY.format(run.settings.strategy)]}.get(verdict, [])
    if verdict == "worse" and history.incumbent(run).origin == "choice":
        caveats = ["It is the result because you chose it."]
    elif verdict == "better" and tier == "opinion":
        title += ", in a model's opinion"
    elif verdict == "unproven" and run.cause is None:
        caveats = [_UNPROVEN]
    elif verdict == "same" and run.best:
        title = "Same as the draft"
    elif verdict == "same":
        reason = rejection or "No other version was set against it."
        title = title if run.task.draft else "Same: the model's first draft was kept"
        if run.error and not rejection:
            title, tone, reason = "Failed: the draft was not revised", "bad", ""
    if run.held_back:
        title, tone = f"{title}; a revision was held back", "warn" if tone == "plain" else tone
    if run.stop_reason in (None, "interrupted", "budget"):
        caveats.append(f"{formatting.stopped(run)} This is the best version so far.")
    if run.passed is None:
        caveats.append("The result has not been checked.")
    elif not run.passed:
        findings = history.incumbent(run).findings
        unmet = ", ".join(f.check for f in findings if f.tier == "required" and f.status != "pass")
        caveats.append(f"The result does not pass every required check: {one_line(unmet or 'usable', 80)}.")
    reason = account.without_details(reason, effects, lead=run.cause is None)
    return Headline(title, tone, reason, None if run.cause == "untested" else tier, tuple(caveats))


def of_comparison(comparison: Comparison) -> Headline:
    verdict, cause = comparison.verdict, comparison.cause
    return Headline(
        _title(_COMPARED, verdict, cause),
        formatting.VERDICT_TONE[verdict],
        account.without_details(comparison.reason, account.effects_of(comparison.after), lead=cause is None),
        None if cause == "untested" else comparison.tier,
        (_UNPROVEN,) if verdict == "unproven" and cause is None else (),
    )


def of_version(version: Version) -> Headline:
    decision = version.decision
    if decision is None:
        return Headline("Not decided", "warn", "The run ended before this version was decided on.")
    shortcoming = "no better" if decision.verdict == "same" else decision.verdict
    merit = "no worse" if decision.verdict == "same" else decision.verdict
    title = f"Kept: {merit}" if decision.kept else f"Rejected: {shortcoming}"
    if decision.verdict == "better" and not decision.kept:
        title = "Better, but a part must go back"
    return Headline(title, formatting.VERDICT_TONE[decision.verdict], decision.reason, decision.tier)


def _title(titles: dict[Verdict, str], verdict: Verdict, cause: Cause | None) -> str:
    return f"Unproven: {CAUSES[cause]}" if cause else titles[verdict]
