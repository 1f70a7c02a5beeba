"""The `compare` step sets the newest version beside the incumbent, and beside the user's original."""

from redraft.core import gains, history
from redraft.core.effects import Effect
from redraft.core.profile import profile_of
from redraft.core.protocols import Checker, Context, Pair, Step
from redraft.core.record import Run, amend
from redraft.loop import strategies
from redraft.loop.actions.base import Action


class CompareAction(Action):
    doing, done = "Comparing the versions", "Compared"
    uses_sandbox = True

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        """Has the checks contrast the newest version with the incumbent, and records the result on it."""
        # A choice among changes first takes over what was read in the run that made them.
        is_read_later = _has_a_capable_reader(run, context) or run.versions[-1].origin == "choice"
        contrast = await context.checker.contrast(_pair(run, by_entailment=not is_read_later))
        return amend(run, len(run.versions) - 1, contrast=contrast)


async def with_the_rest_read(run: Run, checker: Checker) -> Run:
    """Returns the run with the entailment model's reading of what no other reader got to."""
    contrast = run.versions[-1].contrast
    if contrast is None or not any(map(_is_open, contrast.effects)):
        return run
    again = await checker.contrast(_pair(run, by_entailment=True))
    readings = {(effect.before, effect.after): effect for effect in again.effects if effect.read}
    effects = [
        readings.get((effect.before, effect.after), effect) if _is_open(effect) else effect
        for effect in contrast.effects
    ]
    # This one says why the model read nothing.
    effects += [effect for effect in again.effects if effect.kind == "untested" and not effect.read]
    contrast = contrast._with(effects=tuple(dict.fromkeys(effects)), remarks=again.remarks)
    return amend(run, len(run.versions) - 1, contrast=contrast)


def _is_open(effect: Effect) -> bool:
    """Tells whether an effect still needs a reader.

    A sign that a judge was shown and did not clear is settled: it stands.
    """
    return effect.is_unread or (effect.kind == "sign" and effect.awaits_reading and not effect.facts)


def _has_a_capable_reader(run: Run, context: Context) -> bool:
    """Tells whether a judge that is not small, and has failed no control, will read the edit."""
    judge = context.models.get("judge")
    if judge is None or profile_of(judge).small or not all(run.progress.trials):
        return False
    return run.settings.judge and strategies.of(run).judged and not run.stop_reason


def _pair(run: Run, *, by_entailment: bool) -> Pair:
    """Returns the newest version and the incumbent, as the checks get them to compare."""
    first, candidate = run.versions[0], run.versions[-1]
    passage = candidate.passage
    return Pair(
        history.incumbent(run).text,
        candidate.text,
        original=first.text if first.origin == "user" else None,
        spans=None if passage is None else (first.passages[passage], candidate.passages[passage]),
        findings=candidate.findings,
        gained=tuple(gains.newly_passing(first.findings, candidate.findings)),
        inputs=run.progress.inputs or (),
        probes=run.progress.probes,
        by_entailment=by_entailment,
    )
