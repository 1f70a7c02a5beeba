"""Adapts `gated` to a small model that is its own critic. docs/benchmarks.md has the trials behind it.

Its critique says less than a failed check does, and seldom faults a version that passes. So while a required
check fails it gets another try at once, and a critique is kept for what the checks leave open.
"""

from redraft.brief.request import intent_of
from redraft.core import history
from redraft.core.evidence import Decision
from redraft.core.protocols import Step
from redraft.core.record import Run, StopReason
from redraft.core.versions import Version
from redraft.loop.regions import Region
from redraft.loop.strategies import cutting
from redraft.loop.strategies.gated import Gated, to_revise


class GatedSmall(Gated):
    """This works on the model's own draft. Shown that, it mostly copies it, and given its critique too, it
    pads it.
    """

    terse = True
    patience_while_passing = 1

    def round(self, run: Run, number: int, region: Region) -> Step:
        """Asks for another try at once while a required check fails, and otherwise goes on as
        `gated` does.
        """
        best = history.incumbent(run)
        if not history.unmet(best) or best.critique:
            return super().round(run, number, region)
        return Step("revise" if _can_edit(run, best) else "draft", run.best, number)

    def is_advised(self, run: Run, version: Version) -> bool:
        """Tells whether the reviser is given the critique. The model's own is withheld from a text that is
        too long.
        """
        # A critique that no call wrote is the user's own.
        reviewed = any(call.step == "critique" for call in run.calls)
        return version.critique is not None and not (reviewed and history.is_overlong(run, version))

    def finished(self, run: Run, region: Region) -> StopReason | None:
        """Stops an uncritical model as soon as the user's checks pass, and otherwise decides as
        `gated` does.
        """
        if run.progress.profile.uncritical and _is_borne_out(run):
            return "passed"
        return super().finished(run, region)


class GatedSmallEditor(Gated):
    """This works on the user's draft. Shown a failing case, the model often finds the fault, but it distorts
    what it cuts.
    """

    def round(self, run: Run, number: int, region: Region) -> Step:
        """Repairs failing code with no critique, and shortens prose by whole sentences where that will do."""
        best = history.incumbent(run)
        if history.is_code(run) and history.unmet(best) and not best.critique:
            return Step("revise", to_revise(run, region), number, region.index)
        if not history.decided(run, region.index) and cutting.words_to_cut(run, region):
            return Step("trim", run.best, number, region.index)
        return super().round(run, number, region)

    def keeps(self, run: Run, decision: Decision) -> Decision:
        """Turns down any repair of failing code that passes no more required checks.

        A repair that mends nothing only leads away from the user's code, which is usually nearly right.
        """
        mends = decision.gain and decision.tier == "required"
        if history.is_code(run) and history.unmet(history.incumbent(run)) and not mends:
            return decision._with(kept=False)
        return super().keeps(run, decision)

    def is_advised(self, run: Run, version: Version) -> bool:
        return version.critique is not None

    def finished(self, run: Run, region: Region) -> StopReason | None:
        """Stops once the repair or the cut that was the whole job passes, and otherwise decides as `gated`
        does.
        """
        was_the_job = history.is_code(run) or cutting.asks_only_to_cut(run)
        if was_the_job and history.unmet(run.versions[0]) and _is_borne_out(run):
            return "passed"
        return super().finished(run, region)


def _is_borne_out(run: Run) -> bool:
    """Tells whether the best version passes checks that the user stated, with no guide or source to hold it
    to.
    """
    task, best = run.task, history.incumbent(run)
    faulty = history.new_crashes(best) or any(finding.kind != "lint" for finding in history.failing(best))
    if not best.passed or faulty or task.guide or task.sources:
        return False
    intent = intent_of(task)
    given = task.require or task.tests or task.test_commands or task.check_commands or task.check_functions
    return bool(given or (intent.code.examples if history.is_code(run) else task.infer and intent.rules))


def _can_edit(run: Run, best: Version) -> bool:
    """Tells whether the best version only has to lose something, which a near copy can do. It
    is tried once.
    """
    if history.is_code(run) or best.unusable or any(v.origin == "revision" for v in run.versions):
        return False
    return all(
        finding.failure == "forbidden" or (finding.kind, finding.failure) == ("words", "excess")
        for finding in history.unmet(best)
    )
