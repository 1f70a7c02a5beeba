"""What a strategy decides. Only `next` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from redraft import regions
from redraft.core import gate, history, votes
from redraft.core.evidence import Decision
from redraft.core.protocols import Step
from redraft.core.record import Run, StopReason, Version
from redraft.regions import Region


class Strategy(ABC):
    informed = True
    """The critic and the reviser are shown the findings and the checklist."""
    steered = False
    """The checks steer the writing: a program corrects what it can, a fresh draft is told what failed, and
    a revision goes ahead without its critique."""
    chooses = True
    """The gate picks the result, so evidence for it is worth paying for."""
    revises = True
    in_parts = True
    """A model's own long draft is cut into passages."""
    terse = False
    """Prompts are worded for a small model."""

    @abstractmethod
    def next(self, run: Run) -> Step:
        """The next step, or a `stop`. Every version so far has been checked and decided on."""

    def suited_to(self, run: Run) -> "Strategy":
        return self

    def is_advised(self, run: Run, version: Version) -> bool:
        """Whether the reviser of this version is given its critique."""
        return True

    def asks_judge(self, run: Run) -> bool:
        return _vote_can_matter(run)

    def keeps(self, run: Run, decision: Decision) -> Decision:
        """The strategy's say on a version that the gate does not call better."""
        candidate = run.versions[-1]
        changed = candidate.text != history.incumbent(run).text
        if history.edit_pending(run, candidate.passage) and decision.verdict != "worse" and changed:
            reason = f"{decision.reason} It is kept as the edit that was asked for."
            return decision._with(kept=True, reason=reason)
        return decision

    def decide(self, run: Run, *, judge: bool) -> Decision | gate.Need:
        """The decision on the newest version, or the kind of step that must come first."""
        outcome = verdict(run, judge=judge and self.asks_judge(run))
        return self.keeps(run, outcome) if isinstance(outcome, Decision) and not outcome.kept else outcome


def verdict(run: Run, *, judge: bool) -> Decision | gate.Need:
    """The gate's own answer for the newest version."""
    best, candidate = history.incumbent(run), run.versions[-1]
    share = regions.at(run, candidate.passage).share(best)
    code, words = history.is_code(run), history.anchor_words(run)
    return gate.decide(best, candidate, code=code, anchor_words=words, judge=judge, share=share)


def stop(reason: StopReason) -> Step:
    return Step("stop", reason=reason)


def stop_on_pass(run: Run) -> Step | None:
    best = history.incumbent(run)
    return stop("passed") if run.settings.stop_on_pass and best.passed and not history.failing(best) else None


def next_turn(run: Run, among: Iterable[Region], rounds: int) -> tuple[int, Region] | None:
    """The round and the region that follow the newest version's, until the rounds run out."""
    newest, open_regions = run.versions[-1], list(among)
    for number in range(max(newest.round, 1), rounds + 1):
        for region in open_regions:
            if (number, region.index or 0) > (newest.round, newest.passage or 0):
                return number, region
    return None


def critique_due(run: Run, index: int, number: int, region: Region) -> Step | None:
    """A version holds one critique, so each passage of a long text needs a new one."""
    stale = region.is_part and run.progress.reviewed != (index, number, region.index)
    due = run.versions[index].critique is None or stale
    return Step("critique", index, number, region.index) if due else None


def _vote_can_matter(run: Run) -> bool:
    *earlier, candidate = run.versions
    profile, pending = run.progress.profile, history.edit_pending(run, candidate.passage)
    if profile.fixed_calls:
        return True
    if profile.small:
        flipped = any(votes.follow_position(version.votes) for version in earlier)
        # Neither will do if both fail, and its calls are slow.
        if flipped or (history.unmet(history.incumbent(run)) and not run.task.draft):
            return False
    # Only an edit that was asked for is kept unless it loses; anything else must win.
    return votes.can_prefer(candidate.votes, "candidate") or (
        pending and votes.can_prefer(candidate.votes, "incumbent")
    )
