"""The `restore` step keeps the good part of a candidate, by putting back from the original what it harmed."""

from redraft.core.protocols import Context, Step
from redraft.core.record import Run
from redraft.core.versions import Version
from redraft.loop import regions, strategies
from redraft.loop.actions.base import Action
from redraft.loop.strategies.restoration import needed_whole, restoration
from redraft.text.document import passages


class RestoreAction(Action):
    """The result is a version of its own, which is checked and gated like any other."""

    def due(self, run: Run) -> Step | None:
        """Returns the step if the newest version was turned down, is not going back to the reviser, and can
        be saved.
        """
        newest = run.versions[-1]
        decision = newest.decision
        strategy = strategies.of(run)
        if not decision or decision.kept or not strategy.chooses or strategy.sends_back(run, newest):
            return None
        if restoration(run, decision):
            return Step("restore", len(run.versions) - 1, newest.round, newest.passage)
        return None

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Adds a version that is the harmful one with the original's parts put back."""
        newest = run.versions[-1]
        fix = newest.decision and restoration(run, newest.decision)
        assert fix
        parent = needed_whole(run) or len(run.versions) - 1
        harmed = run.versions[parent]
        spans = harmed.passages
        if harmed.passage is not None:
            start, end = spans[harmed.passage]
            new = fix.text[start : end + len(fix.text) - len(harmed.text)]
            spans = passages.splice(harmed.text, spans, harmed.passage, new)[1]
        restored = Version(
            text=fix.text,
            origin="fix",
            round=harmed.round,
            parent=parent,
            rival=run.best,
            explanation=harmed.explanation,
            fixes=harmed.fixes + fix.notes,
            passages=spans,
            passage=harmed.passage,
            words=regions.at(run, harmed.passage).words(harmed, fix.text),
            advice=harmed.advice,
        )
        return run._with(versions=(*run.versions, restored))
