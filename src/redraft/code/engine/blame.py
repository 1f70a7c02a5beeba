"""Which edit is to blame for a difference. A call may pass through several."""

from collections.abc import Sequence

from redraft.code.engine.judging import Trial
from redraft.code.engine.reach import OLD, Reach


def blame(trials: Sequence[Trial], outcome: str, reaches: Sequence[Reach]) -> dict[Reach, list[Trial]]:
    """Shares out the trials with that outcome. The likeliest edit is the one least seen without it."""
    left = [trial for trial in trials if trial.outcome == outcome]
    agreeing = [trial for trial in trials if trial.outcome == "agrees"]
    blamed: dict[Reach, list[Trial]] = {}

    def suspicion(reach: Reach) -> tuple[float, ...]:
        bad, good = (sum(reach in trial.touched for trial in each) for each in (left, agreeing))
        at_fault = sum(_raised_in(trial, reach) for trial in left)
        return (
            bool(reach.edit.old and reach.edit.new),
            round(bad / (bad + good + 1), 1),
            at_fault,
            bad,
            -len(reach.triggers[OLD]),
        )

    while candidates := [r for r in reaches if r not in blamed and any(r in t.touched for t in left)]:
        culprit = max(candidates, key=suspicion)
        blamed[culprit] = [trial for trial in left if culprit in trial.touched]
        # A changed caller answers for itself too, or a requested change would hide any harm to it.
        callers = {r.edit.place.key for r in candidates if r.edit.public and r is not culprit} & culprit.users
        callers = callers if culprit.edit.public and not culprit.edit.place.part.owner else set()
        unexplained = _beyond_side_effects(blamed[culprit])
        left = [t for t in left if culprit not in t.touched or t.case.entry in callers or t in unexplained]
        blamed[culprit] = [t for t in blamed[culprit] if t not in left] or blamed[culprit]
    return blamed


def _beyond_side_effects(trials: Sequence[Trial]) -> list[Trial]:
    """An edit that by itself changes only a side effect, such as a warning, explains no other result."""
    alone = [trial for trial in trials if len(trial.touched) == 1]
    if not alone or any(_gives_another_value(trial) or _leaves_another_state(trial) for trial in alone):
        return []
    return [trial for trial in trials if trial not in alone and _gives_another_value(trial)]


def _gives_another_value(trial: Trial) -> bool:
    old, new = (
        [step.get("value") for step in seen.record.get("steps", ())] for seen in (trial.old, trial.new)
    )
    return repr(old) != repr(new)


def _leaves_another_state(trial: Trial) -> bool:
    return any(trial.old.record.get(facet) != trial.new.record.get(facet) for facet in ("state", "globals"))


def _raised_in(trial: Trial, reach: Reach) -> bool:
    at, place = trial.new.record.get("steps", [{}])[-1].get("at"), reach.edit.new
    return bool(at and place and at[0] == place.path) and any(
        node.lineno <= at[1] <= (node.end_lineno or 0) for node in (place.part.nodes if place else ())
    )
