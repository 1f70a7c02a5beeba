"""Defines what a strategy decides. Only `next` must be written."""

from abc import ABC, abstractmethod
from collections.abc import Callable

from redraft.brief.request import intent_of
from redraft.core import gate, history, votes
from redraft.core.evidence import Assessment, Decision
from redraft.core.protocols import Step
from redraft.core.record import Run, StopReason
from redraft.core.versions import Version
from redraft.loop import regions
from redraft.loop.regions import Region
from redraft.loop.strategies.restoration import restoration, to_put_back


class Strategy(ABC):
    informed = True
    """The critic and the reviser are shown the findings and the checklist."""
    steered = False
    """The checks steer the writing: a program corrects what it can, a fresh draft is told what failed, and
    a revision goes ahead without its critique."""
    chooses = True
    """The gate picks the result, so evidence for it is worth paying for."""
    judged = True
    """The judge may be asked."""
    revises = True
    in_parts = True
    """A model's own long draft is cut into passages."""
    terse = False
    """Prompts are worded for a small model."""

    @abstractmethod
    def next(self, run: Run) -> Step:
        """Returns the next step, or a `stop`. Every version so far has been checked and decided on."""

    def suited_to(self, run: Run) -> "Strategy":
        """Returns the variant of this strategy that suits the run's models, which by default is itself."""
        return self

    def is_advised(self, run: Run, version: Version) -> bool:
        """Tells whether the reviser of this version is given its critique."""
        return True

    def sends_back(self, run: Run, candidate: Version) -> bool:
        """Tells whether the reviser will be asked to mend the harm of this candidate, so that no program
        need.
        """
        return False

    def to_mend(self, run: Run, region: Region) -> int | None:
        """Returns the index of the region's last candidate, if its harm goes back to the reviser."""
        own = [index for index, version in enumerate(run.versions) if version.passage == region.index]
        return own[-1] if own and self.sends_back(run, run.versions[own[-1]]) else None

    def asks_for_vote(self, run: Run) -> bool:
        """Tells whether the judge's vote on the newest version is worth a call."""
        return _vote_can_matter(run)

    def keeps(self, run: Run, decision: Decision) -> Decision:
        """Returns the gate's decision with the strategy's own say on whether the newest version is kept."""
        candidate = run.versions[-1]
        if self.chooses and restoration(run, decision):
            return decision._with(kept=False)
        pending = history.edit_pending(run, candidate.passage)
        if self.chooses and decision.kept and not (decision.gain or pending) and to_put_back(run, decision):
            reason = f"{decision.reason} But it changes only what would be put back."
            return decision._with(kept=False, reason=reason)
        fit = (
            decision.verdict != "worse"
            and not decision.harm
            and candidate.text != history.incumbent(run).text
        )
        if fit and not decision.kept and pending:
            reason = f"{decision.reason} It is kept as the edit that was asked for."
            return decision._with(kept=True, reason=reason)
        return decision

    def decide(self, run: Run, *, judge: bool) -> Decision | gate.Need:
        """Returns the decision on the newest version, or the kind of step that must come first."""
        judge = judge and self.judged
        outcome = verdict(run, may_vote=judge and self.asks_for_vote(run), may_read=judge)
        return self.keeps(run, outcome) if isinstance(outcome, Decision) else outcome


def verdict(run: Run, *, may_vote: bool = False, may_read: bool = False) -> Decision | gate.Need:
    """Returns the gate's own answer for the newest version."""
    best, candidate, task = history.incumbent(run), run.versions[-1], run.task
    code = history.is_code(run)
    terms = gate.Terms(
        code=code,
        has_original=task.draft is not None,
        has_sources=bool(task.sources),
        has_request=bool(task.request),
        change_asked=bool(code and task.draft and task.request) and not intent_of(task).code.goals.cost,
        anchor_words=history.anchor_words(run),
        share=regions.at(run, candidate.passage).share(best),
        earlier_edit=_earlier_edit(run, candidate.passage),
        may_vote=may_vote,
        may_read=may_read,
    )
    return gate.decide(best, candidate, terms)


def _earlier_edit(run: Run, passage: int | None) -> Assessment | None:
    """Returns the judge's assessment of the last kept edit of this passage, or None if none was kept."""
    kept = [
        version for version in history.decided(run, passage) if version.decision and version.decision.kept
    ]
    return (kept[-1].assessment or Assessment()) if kept else None


def stop(reason: StopReason) -> Step:
    return Step("stop", reason=reason)


def stop_on_pass(run: Run) -> Step | None:
    """Returns a `stop` if the user asked for one once the checks pass, and the best version
    passes them all.
    """
    best = history.incumbent(run)
    sound = best.passed and not (history.failing(best) or history.new_crashes(best))
    return stop("passed") if run.settings.stop_on_pass and sound else None


def next_turn(run: Run, rounds: int, is_open: Callable[[Region], object] = bool) -> tuple[int, Region] | None:
    """Returns the round and the open region that follow the newest version's, or None when the rounds have
    run out.
    """
    newest, count = run.versions[-1], len(run.versions[0].passages)
    for number in range(max(newest.round, 1), rounds + 1):
        first = (newest.passage or 0) + 1 if number == newest.round else 0
        for index in range(first, count or 1):
            if is_open(region := regions.at(run, index if count else None)):
                return number, region
    return None


def critique_due(run: Run, index: int, number: int, region: Region) -> Step | None:
    """Returns the step that critiques the version at `index` in round `number`, unless it already has its
    critique.

    A version holds one critique, so each passage of a long text needs a new one.
    """
    stale = region.is_part and run.progress.reviewed != (index, number, region.index)
    due = run.versions[index].critique is None or stale
    return Step("critique", index, number, region.index) if due else None


def _vote_can_matter(run: Run) -> bool:
    """Tells whether another vote could change what is kept.

    A small judge is not asked once it has picked by position, nor while a required check fails, unless the
    text is the user's prose: its calls are slow, and the checks say more.
    """
    *earlier, candidate = run.versions
    profile, pending = run.progress.profile, history.edit_pending(run, candidate.passage)
    if profile.small:
        flipped = any(votes.follow_position(version.votes) for version in earlier)
        both_fail = history.unmet(history.incumbent(run)) and (history.is_code(run) or not run.task.draft)
        # Between programs that behave alike it could only go by style, where its word is no evidence.
        alike = candidate.contrast and candidate.contrast.agreed and not candidate.contrast.difference
        if flipped or both_fail or alike:
            return False
    # Only an edit that was asked for is kept unless it loses; anything else must win.
    return votes.can_prefer(candidate.votes, "candidate") or (
        pending and votes.can_prefer(candidate.votes, "incumbent")
    )
