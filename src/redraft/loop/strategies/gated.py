"""The `gated` strategy runs rounds of critique and revision through the gate, for as long as they gain.

A critique belongs to its version. So after a candidate is turned down the same critique serves again, at no
call, and the reviser is told why the last try lost. A reviser that repeats itself gives way to fresh drafts.
Prose that does harm goes back to the reviser to be mended. A revision that is kept gets no closing critique:
the reading or the votes have named what remains to be done.
"""

from redraft.core import history
from redraft.core.evidence import Critique
from redraft.core.protocols import Step
from redraft.core.record import Run, StopReason
from redraft.core.versions import Version, harms_of, passes
from redraft.loop import regions
from redraft.loop.regions import Region
from redraft.loop.strategies.base import Strategy, critique_due, next_turn, stop, stop_on_pass


class Gated(Strategy):
    steered = True
    patience_while_failing, patience_while_passing = 3, 2
    """So many candidates in a row may be turned down before the rounds have stopped gaining. One tie is
    enough if no check fails and no edit is owed.
    """

    def __init__(self, small_writer: Strategy | None = None, small_editor: Strategy | None = None) -> None:
        self._small_writer, self._small_editor = small_writer or self, small_editor or self

    def suited_to(self, run: Run) -> Strategy:
        """Returns the variant for a small model that is its own critic, where that applies.

        A user who brought a prompt or a second model wants that put to use.
        """
        models, task = run.settings.models, run.task
        on_its_own = (
            run.progress.profile.small
            and len({models.get(role) for role in ("writer", "critic", "reviser")}) == 1
            and not {"critic", "reviser"} & set(task.recipe.edited)
        )
        if on_its_own and task.draft:
            return self._small_editor
        return self._small_writer if on_its_own and not (run.versions and run.versions[0].passages) else self

    def next(self, run: Run) -> Step:
        """Returns the next step for the next region that needs work, or a `stop` with the reason why none
        does.
        """
        if passed := stop_on_pass(run):
            return passed
        if run.progress.fix and run.settings.rounds:
            return Step("fix", 0, 1)
        if turn := next_turn(run, run.settings.rounds, lambda region: not self.finished(run, region)):
            return self.round(run, *turn)
        reasons = {self.finished(run, region) for region in regions.of(run)}
        known: tuple[StopReason, ...] = ("no_gain", "passed", "nothing_to_fix")
        return stop("rounds" if None in reasons else next(reason for reason in known if reason in reasons))

    def sends_back(self, run: Run, candidate: Version) -> bool:
        """Tells whether a harmful candidate of prose goes back to a capable reviser, which has a round left
        to mend it.
        """
        decision = candidate.decision
        if not (decision and decision.harm) or history.is_code(run) or run.progress.profile.small:
            return False
        if run.stop_reason or candidate.round >= run.settings.rounds or candidate.origin == "fix":
            return False
        region = regions.at(run, candidate.passage)
        parent = run.versions[candidate.parent or 0]
        insists = history.is_repair(run, candidate) and region.text(candidate) == region.text(parent)
        return not insists and len(history.rejected(run, candidate.passage)) < self.patience_while_failing

    def round(self, run: Run, number: int, region: Region) -> Step:
        """Returns the next step for a region in this round: to mend, draft afresh, critique, revise or
        settle.
        """
        if (harmful := self.to_mend(run, region)) is not None:
            return Step("revise", harmful, number, region.index)
        if _reviser_repeats(run, region):
            return Step("draft", run.best, number, region.index)
        index = to_revise(run, region)
        if history.left_open(run.versions[index]) and not run.progress.profile.small:
            return Step("revise", index, number, region.index)
        if due := critique_due(run, index, number, region):
            return due
        version = run.versions[index]
        wanted = (
            history.failing(version)
            or history.new_crashes(version)
            or history.edit_pending(run, region.index)
        )
        done = version.critique and not wanted and _can_stand(run, version.critique, region)
        return Step("settle" if done else "revise", index, number, region.index)

    def finished(self, run: Run, region: Region) -> StopReason | None:
        """Returns why there is no more to do for a region, or None if there is more."""
        if (region.index or 0) in run.progress.settled:
            return "nothing_to_fix"
        if self.to_mend(run, region) is not None:
            return None
        rejected = history.rejected(run, region.index)
        best = history.incumbent(run)
        if any(history.is_repair(run, version) for version in rejected) and harms_of(rejected[-1]):
            return "no_gain"
        if history.failing(best) or history.new_crashes(best):
            return "no_gain" if len(rejected) >= self.patience_while_failing else None
        if not rejected:
            return "nothing_to_fix" if _is_left_as_revised(run, region) else None
        last = rejected[-1]
        tied = last.decision is not None and last.decision.verdict == "same"
        if tied and last.advice and history.approves(last.advice):
            return "nothing_to_fix"
        if history.edit_pending(run, region.index):
            patience = self.patience_while_passing if tied else self.patience_while_failing
        else:
            patience = 1 if tied else self.patience_while_passing
        return "no_gain" if len(rejected) >= patience else None


def _is_left_as_revised(run: Run, region: Region) -> bool:
    """Tells whether a kept revision that fails no check needs no more work."""
    if region.is_part:
        # A long text gets one kept edit a passage, unless a check asks for more.
        return bool(history.decided(run, region.index))
    if run.progress.profile.small:
        # Its votes name no problems, so it is given a closing critique.
        return False
    return _was_revised(run, region) and not history.left_open(history.incumbent(run))


def _was_revised(run: Run, region: Region) -> bool:
    """Tells whether a model's revision of this region has been kept."""
    return any(
        v.decision and v.decision.kept and not history.is_fixed_draft(v)
        for v in history.decided(run, region.index)
    )


def _can_stand(run: Run, critique: Critique, region: Region) -> bool:
    """Tells whether a critique leaves nothing that is worth another revision.

    Any critique of a draft is acted on. A revision that was kept is not reopened for a quibble.
    """
    if _was_revised(run, region):
        return critique.readable and not history.is_grave(critique)
    return history.approves(critique)


def to_revise(run: Run, region: Region) -> int:
    """Returns the index of the incumbent, unless a candidate that was just turned down passed more checks."""
    turned_down = [] if region.is_part else history.rejected(run, region.index)
    harmless = [version for version in turned_down if version.decision and not version.decision.harm]
    contenders = [
        run.best or 0,
        *(i for i, v in enumerate(run.versions) if any(v is other for other in harmless)),
    ]
    return max(contenders, key=lambda index: len(passes(run.versions[index])))


def _reviser_repeats(run: Run, region: Region) -> bool:
    """Tells whether the reviser gave an earlier text again, or would only be asked the same again."""
    turned_down = history.rejected(run, region.index)
    revisions = [v for v in turned_down if v.origin == "revision" and not history.is_repair(run, v)]
    if not revisions:
        return False
    if any(version.advice is None for version in revisions):
        # It had no advice to work from, and would be asked the very same again.
        return True
    texts = [region.text(version).split() for version in run.versions]
    return any(
        texts[index] in texts[:index]
        for index, version in enumerate(run.versions)
        if any(version is revision for revision in revisions)
    )
