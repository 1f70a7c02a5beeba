"""Works out which edit is to blame for a difference, since a call may pass through several."""

from collections.abc import Sequence

from redraft.code.engine.judging import Trial
from redraft.code.engine.reach import OLD, Reach


def blame(trials: Sequence[Trial], outcome: str, reaches: Sequence[Reach]) -> dict[Reach, list[Trial]]:
    """Shares out the trials with that outcome among the edits, starting with the most suspect edit."""
    unexplained = [trial for trial in trials if trial.outcome == outcome]
    agreeing = [trial for trial in trials if trial.outcome == "agrees"]
    blamed: dict[Reach, list[Trial]] = {}
    while suspects := [reach for reach in reaches if reach not in blamed and _touching(reach, unexplained)]:
        culprit = max(suspects, key=lambda reach: _suspicion(reach, unexplained, agreeing))
        own = _touching(culprit, unexplained)
        explained = _explained_by(culprit, own, suspects)
        blamed[culprit] = explained or own
        settled = set(explained)
        unexplained = [trial for trial in unexplained if trial not in settled]
    return blamed


def _touching(reach: Reach, trials: Sequence[Trial]) -> list[Trial]:
    """Picks the trials that ran that edit."""
    return [trial for trial in trials if reach in trial.touched]


def _suspicion(reach: Reach, failing: list[Trial], agreeing: list[Trial]) -> tuple[float, ...]:
    """Ranks an edit as a cause of the failing trials. It ranks higher the fewer agreeing trials ran it."""
    bad, good = len(_touching(reach, failing)), len(_touching(reach, agreeing))
    is_in_both_trees = bool(reach.edit.old and reach.edit.new)
    failure_rate = round(bad / (bad + good + 1), 1)
    raised_here = sum(_raised_in(trial, reach) for trial in failing)
    return is_in_both_trees, failure_rate, raised_here, bad, -len(reach.triggers[OLD])


def _explained_by(culprit: Reach, trials: list[Trial], suspects: list[Reach]) -> list[Trial]:
    """Picks those of the culprit's trials for which no other suspect need answer."""
    callers: set[str] = set()
    # A changed caller answers for itself too, or a requested change would hide any harm to it.
    if culprit.edit.public and not culprit.edit.place.part.owner:
        others = [reach for reach in suspects if reach is not culprit and reach.edit.public]
        callers = {reach.edit.place.key for reach in others} & culprit.users
    beyond = set(_beyond_side_effects(trials))
    return [trial for trial in trials if trial.case.entry not in callers and trial not in beyond]


def _beyond_side_effects(trials: Sequence[Trial]) -> list[Trial]:
    """Picks the trials of one edit that give another value, if that edit alone changes only side effects."""
    alone = [trial for trial in trials if len(trial.touched) == 1]
    if not alone or any(_gives_another_value(trial) or _leaves_another_state(trial) for trial in alone):
        return []
    return [trial for trial in trials if len(trial.touched) > 1 and _gives_another_value(trial)]


def _gives_another_value(trial: Trial) -> bool:
    old = [step.get("value") for step in trial.old.record.get("steps", ())]
    new = [step.get("value") for step in trial.new.record.get("steps", ())]
    return repr(old) != repr(new)


def _leaves_another_state(trial: Trial) -> bool:
    return any(trial.old.record.get(facet) != trial.new.record.get(facet) for facet in ("state", "globals"))


def _raised_in(trial: Trial, reach: Reach) -> bool:
    """Says whether the new version failed on a line of the edited definition itself."""
    at, place = trial.new.last_step.get("at"), reach.edit.new
    if not at or not place or at[0] != place.path:
        return False
    return any(node.lineno <= at[1] <= (node.end_lineno or 0) for node in place.part.nodes)
