"""`meaning`: a judge reads each sentence that changed beside the original's."""

from redraft.actions.asking import Ask, Question, ask
from redraft.actions.meaning import odds, quoted
from redraft.actions.meaning.readings import UNREAD, Reading, effects_of, given_up, noted, room, waiting
from redraft.core import window
from redraft.core.profile import profile_of
from redraft.core.protocols import Context, Step
from redraft.core.record import Run


class Meaning(Ask):
    doing, done = "Comparing the meaning", "Meaning"
    stage, reads_source = "decide", False
    unscripted = '{"pairs": []}'

    async def take(self, run: Run, step: Step, context: Context) -> Run:
        by_odds = profile_of(context.models["judge"]).odds
        run = _without_a_call(run, by_odds=by_odds)
        if not waiting(run):
            return run
        return await ask(run, step, context, odds.question(run) if by_odds else self.question(run, step))

    def question(self, run: Run, step: Step) -> Question:
        return quoted.question(run)

    def said(self, run: Run, step: Step) -> list[str]:
        return [effect.detail for effect in effects_of(run) if effect.read == "differs"]


def _without_a_call(run: Run, *, by_odds: bool) -> Run:
    """Settles the pairs that were read for an earlier version, and those that will not be read."""
    *earlier, newest = run.versions
    calls = sum(
        (call.step, call.version, call.status) == ("meaning", len(earlier), "ok") for call in run.calls
    )
    known = {
        (effect.before, effect.after): Reading(effect.read, effect.detail)
        for version in earlier
        if version.contrast and version.passage == newest.passage
        for effect in version.contrast.effects
        if effect.read
    }
    readings = {}
    for place, effect in waiting(run).items():
        too_subtle = by_odds and not odds.can_read(effect)
        if (effect.before, effect.after) in known:
            readings[place] = known[effect.before, effect.after]
        elif too_subtle or window.tokens(effect.before + effect.after) > room(run):
            readings[place] = UNREAD
    run = noted(run, readings)
    spent = calls >= (odds.MOST_CALLS if by_odds else quoted.MOST_CALLS)
    return given_up(run) if spent or not all(run.progress.trials) else run
