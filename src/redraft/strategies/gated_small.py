"""`gated`, for a small model working on its own draft. docs/benchmarks.md has the trials behind it.

Shown a draft, such a model mostly copies it; given its own critique as well, it pads it. So while a required
check fails, it gets another try at once, and the critique waits until the checks pass.
"""

from redraft.core import history
from redraft.core.protocols import Step
from redraft.core.record import Run, Version, passes
from redraft.regions import Region
from redraft.strategies.gated import Gated


class GatedSmall(Gated):
    terse = True
    patience_while_passing = 1

    def round(self, run: Run, number: int, region: Region) -> Step:
        best = history.incumbent(run)
        if not history.unmet(best) or best.critique:
            return super().round(run, number, region)
        index = _to_repair(run) if history.is_code(run) else run.best if _can_edit(run, best) else None
        return Step("draft", run.best, number) if index is None else Step("revise", index, number)

    def is_advised(self, run: Run, version: Version) -> bool:
        # A critique that no call wrote is the user's own.
        reviewed = any(call.step == "critique" for call in run.calls)
        return version.critique is not None and not (reviewed and history.is_overlong(run, version))


def _to_repair(run: Run) -> int | None:
    """The version whose failures it is shown, if that is its next move. None is repaired twice."""
    tries, written = run.progress.profile.tries, [v for v in run.versions[1:] if v.origin != "fix"]
    if tries[len(written) % len(tries)] != "repair":
        return None
    used = {version.parent for version in run.versions}
    texts = [version.text for version in run.versions]
    untried = [i for i, v in enumerate(run.versions) if not (i in used or v.unusable or v.text in texts[:i])]
    return max(reversed(untried), key=lambda index: len(passes(run.versions[index])), default=None)


def _can_edit(run: Run, best: Version) -> bool:
    """Whether the best version only has to lose something, which a near copy can do. It is tried once."""
    if best.unusable or any(v.origin == "revision" for v in run.versions):
        return False
    return all(
        finding.failure == "forbidden" or (finding.kind, finding.failure) == ("words", "excess")
        for finding in history.unmet(best)
    )
