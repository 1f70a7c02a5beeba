"""What of an edit was not examined, and why."""

import ast
from collections.abc import Iterator, Sequence

from redraft.code.engine.differences import ending
from redraft.code.engine.judging import Trial
from redraft.code.engine.reach import NEW, OLD, SIDES, Reach
from redraft.code.engine.results import Gap
from redraft.text.python.statements import Need, tokens
from redraft.text.python.values import clip

COMPARED = ("agrees", "ran", "differs", "crashes", "mended", "aside", "unconfirmed")
_FEWEST_TO_TELL = 6
_UNSEEN = {
    "evaluated": "a part of line {} of {} never ran",
    "true": "the condition on line {} of {} was never true",
    "false": "the condition on line {} of {} was never false",
    "boundary": "the comparison on line {} of {} was never tried on equal values",
    "empty": "the test for None on line {} of {} was never tried on an empty value",
}


def _lines(reach: Reach) -> tuple[int, ...]:
    needs = list(reach.goals[NEW].values()) or list(reach.goals[OLD].values())
    return tuple(sorted({need.node.lineno for need in needs})) or (reach.edit.place.part.line,)


def whole(reach: Reach, why: str) -> Gap:
    lines = _lines(reach)
    return Gap(f"{reach.edit.place.part.name} was not run ({_listed(lines)}): {why.rstrip('.')}", lines)


def unmet(reach: Reach, trials: Sequence[Trial], ran: Sequence[set[str]]) -> list[tuple[int, Need]]:
    """`ran` is what each tree ran outside the trials: on import, and in tests that passed."""
    compared = [trial for trial in trials if trial.outcome in COMPARED]
    paths = [{(trial.old, trial.new)[side].marks for trial in compared} for side in SIDES]
    seen = [ran[side].union(*paths[side]) for side in SIDES]
    return [
        (side, need)
        for side in (NEW, OLD)
        for mark, need in reach.goals[side].items()
        if mark not in seen[side]
    ]


def unshowable(reach: Reach) -> Iterator[Gap]:
    """What no further search would settle."""
    edit, part = reach.edit, reach.edit.place.part
    for each in edit.unguarded:
        yield Gap(f"{part.name} has dropped {each}, and no run here can show what that does", _lines(reach))
    for dropped in reach.dropped_effects[:1]:
        told = f"{part.name} no longer runs {clip(ast.unparse(dropped), 60)}"
        yield Gap(f"{told}, and no input showed what that does", (dropped.lineno,))
    if part.kind == "statement" and edit.old:
        kept = {tokens(node) for node in edit.new.part.nodes} if edit.new else set()
        for node in [node for node in edit.old.part.nodes if tokens(node) not in kept][:1]:
            told = f"{clip(ast.unparse(node), 60)} no longer runs on import"
            yield Gap(f"{told}, and no input showed what that does", (node.lineno,))


def only_tested(reach: Reach, trials: Sequence[Trial]) -> Iterator[Gap]:
    """A test shows that one call still passes it, and nothing of any other."""
    edit = reach.edit
    is_edited = edit.new and not edit.only_renames and edit.place.part.kind == "function"
    if is_edited and not any(trial.outcome in COMPARED for trial in trials):
        told = "passes its tests, but its calls could not be copied or shown, so no results were compared"
        yield Gap(f"{edit.place.part.name} {told}", _lines(reach))


def gaps(reach: Reach, trials: Sequence[Trial], ran: Sequence[set[str]]) -> Iterator[Gap]:
    """`trials` are those that had to do with it."""
    edit, name = reach.edit, reach.edit.place.part.name
    compared = [trial for trial in trials if trial.outcome in COMPARED]
    missing = unmet(reach, trials, ran)
    entered = bool(compared) or any(reach.triggers[side] & ran[side] for side in SIDES)
    runs = edit.place.part.kind not in ("import", "statement")
    edited = edit.old and edit.new and runs and not edit.only_renames
    if any(trial.outcome == "varies" and trial.difference for trial in trials):
        yield Gap(f"{name} varies from call to call, so its values could not be compared", _lines(reach))
        return
    if not entered and (edited or any(side == OLD or not need.only_raises for side, need in missing)):
        yield whole(reach, _why_not(trials))
        return
    if raising := sorted({need.node.lineno for side, need in missing if side == NEW and need.only_raises}):
        yield Gap(
            f"the new branch that raises at {_listed(raising)} of {name} never ran", tuple(raising), True
        )
    missing = [(side, need) for side, need in missing if side == OLD or not need.only_raises]
    for side in (NEW, OLD):
        whose = name if side == NEW else f"the earlier {name}"
        unrun = sorted({n.node.lineno for s, n in missing if s == side and n.sight in ("began", "done")})
        if unrun:
            reason = f" ({_why_not(trials)})" if any(t.outcome in ("varies", "slow") for t in trials) else ""
            yield Gap(f"{_listed(unrun)} of {whose} never ran{reason}", tuple(unrun))
            return
        for need in [need for s, need in missing if s == side][:1]:
            yield Gap(_UNSEEN[need.sight].format(need.node.lineno, whose), (need.node.lineno,))
            return
    agreeing = [trial for trial in compared if trial.outcome == "agrees"]
    if (
        edited
        and len(agreeing) == len(compared) >= _FEWEST_TO_TELL
        and (result := _sole_result(reach, agreeing))
    ):
        yield Gap(f"{name} {result} on every input that was tried, which shows little", _lines(reach))


def _sole_result(reach: Reach, trials: list[Trial]) -> str | None:
    """If the inputs made no difference to anything, they cannot have been the right ones."""
    part = reach.edit.place.part
    takes = {each.arg for node in part.functions for each in node.args.args} - {"self", "cls"}
    needs = [need for goals in reach.goals for need in goals.values()]
    if not takes or not any(
        need.sight == "done" and type(getattr(need.node, "value", 0)).__name__ != "Constant" for need in needs
    ):
        return None
    facets = ("state", "globals", "effects", "readings", "later")
    results = set()
    for trial in trials:
        last = {k: v for k, v in trial.old.record["steps"][-1].items() if k != "message"}
        results.add(repr([last, *map(trial.old.record.get, facets)]))
        if len(results) > 1:
            return None
    return ending(trials[0].old.record["steps"][-1])


def _why_not(trials: Sequence[Trial]) -> str:
    outcomes = {trial.outcome for trial in trials}
    if "varies" in outcomes:
        return "what comes of it varies from call to call, or cannot be seen"
    if "slow" in outcomes:
        return "one version was too slow to answer"
    ends = [trial.old.record["steps"][-1] for trial in trials if trial.old.record.get("steps")]
    if any({"OSError", "EOFError"} & {*end.get("raised", ())} for end in ends):
        return "it needs what the sandbox withholds"
    return (
        "it failed on every input that was made for it" if ends else "no input could be made that reaches it"
    )


def _listed(lines: Sequence[int]) -> str:
    shown = [*map(str, lines[:6]), *[f"{len(lines) - 6} more"] * (len(lines) > 6)]
    return f"line {shown[0]}" if len(shown) == 1 else f"lines {', '.join(shown[:-1])} and {shown[-1]}"
