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
    """Returns the edit's changed lines: the new version's, or else the base's, or else its first."""
    needs = list(reach.goals[NEW].values()) or list(reach.goals[OLD].values())
    return tuple(sorted({need.node.lineno for need in needs})) or (reach.edit.place.part.line,)


def whole(reach: Reach, why: str) -> Gap:
    """Returns the gap that says that none of an edit was run, and why."""
    lines = _lines(reach)
    return Gap(f"{reach.edit.place.part.name} was not run ({_listed(lines)}): {why.rstrip('.')}", lines)


def unmet(reach: Reach, trials: Sequence[Trial], ran: Sequence[set[str]]) -> list[tuple[int, Need]]:
    """Lists what had to be seen of an edit and was not, with its side.

    `ran` is what each tree ran outside the trials: on import, and in tests that passed.
    """
    compared = [trial for trial in trials if trial.outcome in COMPARED and not _differs_uncounted(trial)]
    paths = [{(trial.old, trial.new)[side].marks for trial in compared} for side in SIDES]
    seen = [ran[side].union(*paths[side]) for side in SIDES]
    return [
        (side, need)
        for side in (NEW, OLD)
        for mark, need in reach.goals[side].items()
        if mark not in seen[side]
    ]


def _differs_uncounted(trial: Trial) -> bool:
    """Says whether the versions differ on an unlikely input that the base handles. That clears no line."""
    last = (trial.old.record.get("steps") or [{}])[-1]
    return trial.outcome == "aside" and ("value" in last or last.get("how") == "meant")


def unshowable(reach: Reach) -> Iterator[Gap]:
    """Yields the gaps that no further search would close: what was dropped, to no visible effect."""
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
    """Yields a gap for a function that passes its tests, but none of whose calls was compared."""
    edit = reach.edit
    is_edited = edit.new and not edit.only_renames and edit.place.part.kind == "function"
    if is_edited and not any(trial.outcome in COMPARED for trial in trials):
        told = "passes its tests, but its calls could not be copied or shown, so no results were compared"
        yield Gap(f"{edit.place.part.name} {told}", _lines(reach))


def gaps(reach: Reach, trials: Sequence[Trial], ran: Sequence[set[str]]) -> Iterator[Gap]:
    """Yields what the trials of an edit left unexamined. `ran` is what each tree ran outside them."""
    name = reach.edit.place.part.name
    if any(trial.outcome == "varies" and trial.difference for trial in trials):
        yield Gap(f"{name} varies from call to call, so its values could not be compared", _lines(reach))
        return
    compared = [trial for trial in trials if trial.outcome in COMPARED]
    missing = unmet(reach, trials, ran)
    required = [(side, need) for side, need in missing if side == OLD or not need.only_raises]
    was_entered = compared or any(reach.triggers[side] & ran[side] for side in SIDES)
    if not was_entered and (required or _runs_otherwise(reach)):
        yield whole(reach, _why_not(trials))
        return
    yield from _unrun_raises(name, [need for side, need in missing if (side, need) not in required])
    if required:
        yield _first_unmet(name, required, trials)
    elif result := _sole_result(reach, compared):
        yield Gap(f"{name} {result} on every input that was tried, which shows little", _lines(reach))


def _runs_otherwise(reach: Reach) -> bool:
    """Says whether both trees have the definition, and it differs in more than the names of its variables."""
    edit = reach.edit
    is_definition = edit.place.part.kind not in ("import", "statement")
    return bool(edit.old and edit.new and is_definition and not edit.only_renames)


def _unrun_raises(name: str, needs: list[Need]) -> Iterator[Gap]:
    """Names the new branches that only raise and never ran. They do not make an edit untested."""
    if lines := sorted({need.node.lineno for need in needs}):
        yield Gap(f"the new branch that raises at {_listed(lines)} of {name} never ran", tuple(lines), True)


def _first_unmet(name: str, missing: list[tuple[int, Need]], trials: Sequence[Trial]) -> Gap:
    """Names the lines that never ran or, if all did, the first part of one that was not seen."""
    side, first = missing[0]
    whose = name if side == NEW else f"the earlier {name}"
    unrun = sorted(
        {need.node.lineno for at, need in missing if at == side and need.sight in ("began", "done")}
    )
    if not unrun:
        return Gap(_UNSEEN[first.sight].format(first.node.lineno, whose), (first.node.lineno,))
    has_reason = any(trial.outcome in ("varies", "slow") for trial in trials)
    reason = f" ({_why_not(trials)})" if has_reason else ""
    return Gap(f"{_listed(unrun)} of {whose} never ran{reason}", tuple(unrun))


def _sole_result(reach: Reach, trials: list[Trial]) -> str | None:
    """Describes the one result that all the trials had, if so: the inputs were then not the right ones."""
    have_agreed = len(trials) >= _FEWEST_TO_TELL and all(trial.outcome == "agrees" for trial in trials)
    if not (have_agreed and _runs_otherwise(reach) and _computes_from_arguments(reach)):
        return None
    facets = ("state", "globals", "effects", "readings", "later", "asserted")
    results = set()
    for trial in trials:
        last = {k: v for k, v in trial.old.record["steps"][-1].items() if k != "message"}
        results.add(repr([last, *map(trial.old.record.get, facets)]))
        if len(results) > 1:
            return None
    return ending(trials[0].old.record["steps"][-1])


def _computes_from_arguments(reach: Reach) -> bool:
    """Says whether the definition takes arguments, and a changed statement does more than set a constant."""
    takes = {each.arg for node in reach.edit.place.part.functions for each in node.args.args} - {
        "self",
        "cls",
    }
    statements = [need.node for goals in reach.goals for need in goals.values() if need.sight == "done"]
    return bool(takes) and not all(isinstance(getattr(n, "value", None), ast.Constant) for n in statements)


def _why_not(trials: Sequence[Trial]) -> str:
    """Says in a clause why those trials did not examine an edit."""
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
    """Writes line numbers as in "line 4" or "lines 4, 5 and 9"."""
    shown = [str(line) for line in lines[:6]]
    if len(lines) > 6:
        shown.append(f"{len(lines) - 6} more")
    return f"line {shown[0]}" if len(shown) == 1 else f"lines {', '.join(shown[:-1])} and {shown[-1]}"
