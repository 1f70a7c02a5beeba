"""One entry for each changed definition: what the examination saw of it, and whether that counts."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

from redraft.checks.code.behaviour.effects import Asked, Effects
from redraft.code.engine import results
from redraft.core.effects import Effect, EffectKind, gravest_first
from redraft.core.review import Change, Outcome
from redraft.languages.python.definitions import first_line
from redraft.languages.python.tree import Place
from redraft.request.code.intent import CodeIntent
from redraft.reviewing.own_tests import Tested
from redraft.reviewing.trees import Trees

_GRAVE: dict[EffectKind, Outcome] = {"crash": "crashes", "untested": "untested"}


def entries(
    trees: Trees, found: results.Examination, intent: CodeIntent, tested: Tested, *, asked: bool
) -> list[Change]:
    """`asked` is whether there is a request. Without one, the author is taken to mean each loss of notes."""
    files = {path: (trees.old.text(path) or "", trees.new.text(path) or "") for path in trees.changed}
    called = frozenset(_intended(trees, tested))
    terms = Asked(intent.scope, None, bool(called), frozenset(), intent.may_drop)
    effects = Effects(files, replace(found, called_by_gains=called), terms)
    # The target is known by names alone, and a test vouches only for the definition that it ran.
    unvouched = Effects(files, replace(found, called_by_gains=frozenset()), replace(terms, gained=False))
    names = {key.rpartition(":")[2] for key in called}
    changes = []
    for each in found.changes:
        if (each.kind, each.status, each.crash) == ("import", "added", None):
            continue
        rules = unvouched if each.name in names and f"{each.path}:{each.name}" not in called else effects
        counted = [_as_meant(effect, each, asked) for effect in rules.of(each)]
        changes.append(_entry(each, counted, each.crash or each.difference or _of_its_name(each, trees)))
    moved = {e.old.path for e in trees.edits if e.old and e.new and e.old.path != e.new.path}
    told = moved | {change.path for change in changes}
    return changes + [_unchanged(trees, path) for path in trees.changed if path not in told]


def gravest(changes: list[Change]) -> tuple[Change, ...]:
    return tuple(
        sorted(changes, key=lambda each: (get_args(Outcome).index(each.outcome), each.path, each.line))
    )


def _intended(trees: Trees, tested: Tested) -> Iterator[str]:
    """The changed definitions that a gained test runs. A value counts if what reads it was run."""

    def was_called(place: Place) -> bool:
        return any((place.path, first_line(node)) in tested.intended for node in place.part.functions)

    for place in (edit.new for edit in trees.edits if edit.new and tested.intended):
        if place.part.kind == "function":
            yield from [place.key] * was_called(place)
        elif place.part.short in tested.mentioned or any(
            map(was_called, trees.new.leading_to(place, through_functions=False))
        ):
            yield place.key


def _as_meant(effect: Effect, change: results.Change, asked: bool) -> Effect:
    excused = {"lost": not asked, "untested": change.status == "added"}.get(effect.kind, False)
    return effect._with(counts=effect.counts and not excused, undo=())


def _of_its_name(change: results.Change, trees: Trees) -> results.Witness | None:
    """A name that has gone needs no input."""
    if not (change.facts and (change.status == "removed" or change.was)):
        return None
    module, name = trees.old.name(change.path), change.was or change.name
    return results.Witness((name,), (f"import {module}",), "", "", "", (f"{module}.{name}",))


def _entry(change: results.Change, effects: list[Effect], witness: results.Witness | None) -> Change:
    effects = gravest_first(effects)
    counted = [effect for effect in effects if effect.counts]
    differing = [effect for effect in effects if effect.kind in ("crash", "changed")]
    first = next(iter(counted or differing), None)
    return Change(
        path=change.path,
        name=change.name,
        line=change.line,
        status=change.status,
        outcome=_outcome(change, counted),
        detail=first.detail if first else "; ".join(_calmly(change, effects)),
        inputs=change.agreed,
        effects=tuple(effects),
        test=witness.as_test(f"{change.name or 'module'} as before") if witness and counted else "",
    )


def _outcome(change: results.Change, counted: list[Effect]) -> Outcome:
    if counted:
        return _GRAVE.get(counted[0].kind, "differs")
    if change.status == "added" and not change.crash:
        return "added"
    return "intended" if change.outcome != "same" else "mended" if change.mended else "same"


def _calmly(change: results.Change, effects: list[Effect]) -> Iterator[str]:
    if change.was:
        yield f"renamed from {change.was}"
    if change.status == "added":
        ran = "was not run in full" if change.outcome == "untested" else "ran without a crash"
        yield f"new, and {ran}" if change.kind == "function" else "new"
        return
    if change.agreed:
        yield f"the same on {change.agreed:,} input{'s' * (change.agreed > 1)}"
    elif change.status == "removed":
        yield "removed, and nothing missed it"
    elif not (effects or change.was or change.mended):
        yield "no caller can tell the difference"
    if change.mended:
        yield f"{change.mended.call} no longer crashes"
    yield from (effect.detail for effect in effects)


def _unchanged(trees: Trees, path: str) -> Change:
    status = "added" if path not in trees.old.files else "edited" if path in trees.new.files else "removed"
    detail = (
        "only comments, docstrings, annotations, imports or layout changed"
        if status == "edited"
        else f"{status}, and defines nothing"
    )
    return Change.model_validate(
        {"path": path, "name": "", "line": 1, "status": status, "outcome": "same", "detail": detail}
    )
