"""`gated`, for a small model working on its own draft. docs/benchmarks.md has the trials behind it.

Shown a draft, such a model mostly copies it; given its own critique as well, it pads it. So while a required
check fails, it gets another try at once, and the critique waits until the checks pass or the rounds run out.
"""

from redraft.core import history
from redraft.core.protocols import Step
from redraft.core.record import Run, Version
from redraft.regions import Region
from redraft.strategies.gated import Gated


class GatedSmall(Gated):
    terse = True
    patience_while_passing = 1

    def next(self, run: Run) -> Step:
        step = super().next(run)
        unreviewed = len(run.versions) > 1 and run.progress.reviewed is None
        if step.kind == "stop" and step.reason != "passed" and unreviewed:
            return Step("critique", run.best, run.versions[-1].round)
        return step

    def round(self, run: Run, number: int, region: Region) -> Step:
        best = history.incumbent(run)
        if history.unmet(best) and best.critique is None:
            return Step("revise" if _can_edit(run, best) else "draft", run.best, number)
        return super().round(run, number, region)

    def is_advised(self, run: Run, version: Version) -> bool:
        # A critique that no call wrote is the user's own.
        reviewed = any(call.step == "critique" for call in run.calls)
        return version.critique is not None and not (reviewed and history.is_overlong(run, version))


def _can_edit(run: Run, best: Version) -> bool:
    """Whether the best version only has to lose something, which a near copy can do. It is tried once."""
    if history.is_code(run) or best.unusable or any(v.origin == "revision" for v in run.versions):
        return False
    return all(
        finding.failure == "forbidden" or (finding.kind, finding.failure) == ("words", "excess")
        for finding in history.unmet(best)
    )
