"""The `fix` step applies what the checks offered to correct by program, at the cost of no call."""

from redraft.core.protocols import Context, Step
from redraft.core.record import Run, amend, progressed
from redraft.core.versions import Version
from redraft.loop.actions.base import Action
from redraft.text.document import counting


class FixAction(Action):
    """The draft stays on record as it was written; a candidate is corrected before the gate sees it."""

    def due(self, run: Run) -> Step | None:
        index = len(run.versions) - 1
        return Step("fix", index, run.versions[-1].round) if run.progress.fix and index else None

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Applies the pending fix: in place to a candidate, and as a new version to the first draft."""
        fix, index = run.progress.fix, step.version or 0
        assert fix is not None
        run, words = progressed(run, fix=None), counting.words(fix.text)
        if index:
            notes = run.versions[index].fixes + fix.notes
            return amend(run, index, text=fix.text, words=words, fixes=notes, checked=False)
        fixed = Version(text=fix.text, origin="fix", round=1, parent=0, rival=0, words=words, fixes=fix.notes)
        return run._with(versions=(*run.versions, fixed))
