"""The gate, put to the newest version of a run."""

from redraft.core import gate, history, small
from redraft.core.evidence import Decision
from redraft.core.record import Run


def verdict(run: Run, *, judge: bool) -> Decision | gate.Need:
    """The gate's answer for the newest version."""
    best, candidate = history.incumbent(run), run.versions[-1]
    return gate.decide(
        best, candidate, code=history.is_code(run), anchor_words=_anchor_words(run), judge=judge
    )


def ruling(run: Run, *, judge: bool) -> Decision | gate.Need:
    """The gate's answer, with the strategy's say on whether the version is kept."""
    best, candidate = history.incumbent(run), run.versions[-1]
    classic = run.settings.strategy == "classic"
    outcome = verdict(run, judge=judge and not classic and not small.judge_is_no_use(run))
    if not isinstance(outcome, Decision) or outcome.kept:
        return outcome
    if classic:
        return outcome._with(kept=True)
    if (
        history.edit_pending(run, candidate.passage)
        and outcome.verdict != "worse"
        and candidate.text != best.text
    ):
        return outcome._with(kept=True, reason=f"{outcome.reason} It is kept as the edit that was asked for.")
    return outcome


def went_unjudged(run: Run) -> bool:
    """Whether the newest version was ruled on without the judge, though the judge was due."""
    if not run.versions or run.versions[-1].decision is None:
        return False
    return ruling(run._with(best=run.versions[-1].rival), judge=run.settings.judge) == "judge"


def _anchor_words(run: Run) -> int:
    for version in reversed(run.versions):
        decision = version.decision
        if decision and decision.verdict == "better" and decision.tier != "opinion":
            return version.words
    return run.versions[0].words
