"""Decides which parts of a candidate are put back from the original, and what is then left of it."""

from redraft.core import history
from redraft.core.effects import Effect, undone
from redraft.core.evidence import Decision, Fix
from redraft.core.record import Run
from redraft.core.versions import Version, effects_of, harms_of, passes

# Putting one thing back can bring another harm to light.
MOST_IN_A_ROW = 3


def restoration(run: Run, decision: Decision) -> Fix | None:
    """Returns the newest version with its harms undone, if it has any and something new is then left."""
    candidate = run.versions[-1]
    if (whole := needed_whole(run)) is not None:
        return Fix(text=run.versions[whole].text, notes=())
    due = to_put_back(run, decision)
    if not due or history.restorations(run, candidate) >= MOST_IN_A_ROW:
        return None
    text = undone(candidate.text, (edit for effect in due for edit in effect.undo))
    if history.is_code(run) and candidate.passage is None and text != candidate.text:
        from redraft.text.python.unused_imports import without_orphans

        text = without_orphans(text, candidate.text, run.versions[0].text)
    if text in (candidate.text, history.incumbent(run).text, run.versions[0].text):
        return None
    notes = (f"put back {effect.where or 'a part'}: {effect.detail.rstrip('.')}" for effect in due)
    return Fix(text=text, notes=tuple(dict.fromkeys(notes)))


def needed_whole(run: Run) -> int | None:
    """Returns the index of the harmless version that the newest was restored from, if that lost it a
    requirement.
    """
    candidate = run.versions[-1]
    if not history.restorations(run, candidate):
        return None
    whole = run.versions[candidate.parent or 0]
    sound = whole.decision and whole.decision.gain and not whole.decision.harm
    lost = passes(whole) - passes(candidate)
    return candidate.parent if sound and lost and whole.text != candidate.text else None


def to_put_back(run: Run, decision: Decision) -> list[Effect]:
    """Returns the effects of the newest version that a program should undo, and safely can."""
    candidate = run.versions[-1]
    if history.restorations(run, candidate) and candidate.text == run.versions[candidate.parent or 0].text:
        # It was taken whole again, since its gain needs all of it.
        return []
    gained = decision.gain or any(v.decision and v.decision.kept and v.decision.gain for v in run.versions)
    effects = effects_of(candidate)
    due = [effect for effect in effects if _must_go(effect, gained) and _is_within(effect, candidate)]
    if history.is_code(run) or not due:
        return due
    from redraft.loop.strategies.splice_safety import SpliceChecker

    splicing = SpliceChecker(run.versions[0], candidate)
    harms = [effect for effect in due if effect.is_harm]
    # A lost part with no edit of its own comes back with its sentence. Any other harm would remain.
    remains = any(effect not in harms and effect.kind != "lost" for effect in harms_of(candidate))
    return [] if remains or not all(map(splicing.allows, harms)) else harms


def _must_go(effect: Effect, gained: bool) -> bool:
    """Tells whether an effect should be undone, given whether the run has gained anything.

    A lost docstring goes back even where it is no harm; an unexamined change, only beside a gain.
    """
    return effect.is_harm or effect.kind == "lost" or (effect.kind == "untested" and gained)


def _is_within(effect: Effect, candidate: Version) -> bool:
    """Tells whether an effect has edits that undo it, all within the passage that the candidate rewrote."""
    start, end = (
        (0, len(candidate.text)) if candidate.passage is None else candidate.passages[candidate.passage]
    )
    return bool(effect.undo) and all(start <= edit.start <= edit.end <= end for edit in effect.undo)
