"""Makes a review's entry for each changed definition: what was seen of it, and whether that counts."""

from collections.abc import Iterator
from typing import get_args

from redraft.code.engine import results
from redraft.code.examine.results import Examined
from redraft.core.effects import Effect, EffectKind, gravest_first
from redraft.core.gains import gain
from redraft.core.probes import Probed
from redraft.core.review import Change, Outcome
from redraft.text.plurals import plural
from redraft.text.python.tree import PythonTree

_GRAVE: dict[EffectKind, Outcome] = {"crash": "crashes", "untested": "untested"}


def entries(found: Examined) -> list[Change]:
    changes = [
        _entry(change, effects, change.crash or change.difference or _of_its_name(change, found.roots))
        for change, effects in found.definitions
        if (change.kind, change.status, change.crash) != ("import", "added", None)
        # A file that is not Python is listed apart, unless a call showed what it does.
        if effects or change.path.endswith(".py")
    ]
    return [*_with_timings(changes, found), *map(_unchanged, found.untouched)]


def with_tests_of_probes(changes: list[Change], probes: list[Probed]) -> list[Change]:
    """Gives each difference that has no test yet the test of a probe which shows it."""
    tests = {f"in {each.probe.name}": each.test for each in probes if each.test}

    def test_of(change: Change) -> str:
        shown = [tests.get(effect.call_origin, "") for effect in change.effects if effect.is_harm]
        if change.outcome == "crashes":
            shown += [
                each.test for each in probes if each.outcome == "crashes" and change.name in each.reached
            ]
        return change.test or next(filter(None, shown), "")

    return [change._with(test=test_of(change)) for change in changes]


def gravest(changes: list[Change]) -> tuple[Change, ...]:
    return tuple(
        sorted(changes, key=lambda each: (get_args(Outcome).index(each.outcome), each.path, each.line))
    )


def _with_timings(changes: list[Change], found: Examined) -> Iterator[Change]:
    """Adds its measurements of time and memory to a definition's entry.

    A measurement names its function where several of a file were timed.
    """
    for change in changes:
        timed = [
            each for each in changes if each.path == change.path and each.outcome == "same" and each.inputs
        ]
        moved = []
        for before, after in (pair for pair in found.timed.get(change.path, ()) if gain(*pair)):
            named = [each for each in timed if f" in {each.name}" in after.detail]
            if change in (named or timed)[:1]:
                moved.append((before, after))
        if not moved:
            yield change
            continue
        told = "; ".join(
            f"{after.check} was {before.detail}, and is {after.detail}" for before, after in moved
        )
        outcome = "faster" if all(gain(*pair) > 0 for pair in moved) else "slower"
        yield change._with(outcome=outcome, detail=f"{change.detail}; {told}")


def _of_its_name(change: results.ChangedDefinition, roots: tuple[str, ...]) -> results.Witness | None:
    """A name that has gone needs no input."""
    if not (change.facts and (change.status == "removed" or change.was)):
        return None
    module, name = PythonTree({}, roots).name(change.path), change.was or change.name
    return results.Witness((name,), (f"import {module}",), "", "", "", (f"{module}.{name}",))


def _entry(
    change: results.ChangedDefinition, effects: list[Effect], witness: results.Witness | None
) -> Change:
    effects = gravest_first(effect._with(undo=()) for effect in effects)
    counted = [effect for effect in effects if effect.counts]
    differing = [effect for effect in effects if effect.kind in ("crash", "changed")]
    first = next(iter(counted or differing), None)
    # The test must be of a difference that counts, and not of one that was asked for.
    is_meant = witness and any(effect.asked and effect.detail == str(witness) for effect in effects)
    return Change(
        path=change.path,
        name=change.name,
        line=change.line,
        status=change.status,
        outcome=_outcome(change, counted),
        detail=first.detail if first else "; ".join(_calmly(change, effects)),
        inputs=change.agreed,
        only_tests=bool(change.agreed and not change.beyond),
        effects=tuple(effects),
        test=witness.as_test(f"{change.name or 'module'} as before")
        if witness and counted and not is_meant
        else "",
    )


def _outcome(change: results.ChangedDefinition, counted: list[Effect]) -> Outcome:
    if counted:
        return _GRAVE.get(counted[0].kind, "differs")
    if change.status == "added" and not change.crash:
        return "added"
    return "intended" if change.outcome != "same" else "mended" if change.mended else "same"


def _calmly(change: results.ChangedDefinition, effects: list[Effect]) -> Iterator[str]:
    if change.was:
        yield f"renamed from {change.was}"
    if change.status == "added":
        ran = "was not run in full" if change.outcome == "untested" else "ran without a crash"
        yield f"new, and {ran}" if change.kind == "function" else "new"
        return
    if change.agreed:
        noun = "input" if change.beyond else "call"
        whose = "" if change.beyond else " from its tests"
        yield f"the same on {plural(change.agreed, noun)}{whose}"
    elif change.status == "removed":
        yield "removed, and nothing missed it"
    elif not (effects or change.was or change.mended):
        yield "no caller can tell the difference"
    if change.mended:
        yield f"{change.mended.call} no longer crashes"
    yield from (effect.detail for effect in effects)


def _unchanged(module: results.ChangedDefinition) -> Change:
    detail = f"{module.status}, and defines nothing"
    if module.status == "edited":
        detail = "only comments, docstrings, annotations, imports or layout changed"
    return Change(path=module.path, name="", line=1, status=module.status, outcome="same", detail=detail)
