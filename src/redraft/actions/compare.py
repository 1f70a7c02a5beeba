"""`compare`: the newest version beside the incumbent, and beside the user's original."""

from redraft.actions.base import Action
from redraft.core import gains, history
from redraft.core.protocols import Context, Pair, Step
from redraft.core.record import Run, amend


class Compare(Action):
    doing, done = "Comparing the versions", "Compared"
    uses_sandbox = True

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        first, candidate, passage = run.versions[0], run.versions[-1], step.passage
        pair = Pair(
            history.incumbent(run).text,
            candidate.text,
            original=first.text if first.origin == "user" else None,
            spans=None if passage is None else (first.passages[passage], candidate.passages[passage]),
            findings=candidate.findings,
            gained=tuple(gains.newly_passing(first.findings, candidate.findings)),
            inputs=run.progress.inputs or (),
        )
        return amend(run, len(run.versions) - 1, contrast=await context.checker.contrast(pair))
