"""`compare`: the newest version and the incumbent, run side by side."""

from redraft.actions.base import Action
from redraft.core import history
from redraft.core.protocols import Context, Step
from redraft.core.record import Run, amend


class Compare(Action):
    doing, done = "Measuring both versions", "Measured both versions"
    uses_sandbox = True

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        before, after = history.incumbent(run).text, run.versions[-1].text
        contrast = await context.checker.contrast(before, after, run.progress.inputs or ())
        return amend(run, len(run.versions) - 1, contrast=contrast)
