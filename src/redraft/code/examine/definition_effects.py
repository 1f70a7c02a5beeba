"""Decides which of the engine's findings count, given what was asked and what the tests show."""

import ast
import re
from collections.abc import Iterator
from dataclasses import replace

from redraft.code.engine.results import ChangedDefinition, Examination, Gap
from redraft.code.examine.effects import Asked, Effects
from redraft.code.examine.engine_options import preferred
from redraft.code.examine.lab import ChangeIntent
from redraft.code.examine.project_tests.judge import SuiteFindings
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.core.effects import Effect, undone
from redraft.files.trees.task_trees import encoded_source
from redraft.files.trees.tree import Tree
from redraft.text.python.outline import main_function, outline
from redraft.text.python.source import calls_in, parse
from redraft.text.python.tree import Place
from redraft.text.python.values import show

_DEFINED = r"(?m)^(?:[ \t]*(?:async )?(?:def|class) )?(\w+)"
_RUNNER = re.compile(r"""PYTEST_CURRENT_TEST|["'](?:pytest|unittest)["'] +(?:not +)?in +sys\.""")
_EQUALITIES = (ast.Eq, ast.NotEq, ast.In, ast.NotIn)
# A case for nothing, or for one, is how honest code begins.
_ORDINARY = (None, 0, 1, -1, "", b"", ...)
# Inputs that show a wanted difference are not counted as agreeing. Where so many agree, few were lost.
_TOO_MANY_TO_HIDE = 30

Definitions = list[tuple[ChangedDefinition, list[Effect]]]


class DefinitionEffects:
    """Gives each changed definition its effects, with those that were asked for marked as not counting."""

    def __init__(self, sides: Sides, intent: ChangeIntent, shown: SuiteFindings) -> None:
        self._sides, self._intent, self._shown = sides, intent, shown
        origins = {finding.origin for finding in intent.gained}
        gained = (each for each in intent.asked.examples if each.origin in origins)
        self._examples = {each.name: parse(f"{each.setup}\n{each.source}") or ast.Pass() for each in gained}

    def of(self, seen: Examination) -> Definitions:
        if not self._intent.protects_base:
            return [(change, []) for change in seen.changes]
        seen = replace(seen, changes=tuple(map(_as_far_as_varied, seen.changes)))
        effects = self._effects(seen)
        return [(change, [*effects.of(change), *self._special_case(change)]) for change in seen.changes]

    def of_demo(self, seen: Examination) -> list[Effect]:
        """Gives the effects of any edit to the statements that only show a lone draft off."""
        drafts = self._intent.drafts
        if not (drafts and self._intent.protects_base and drafts.main in self._sides.code):
            return []
        return [] if self._intent.task.drafts else list(self._effects(seen).of_demo(self._texts(drafts.main)))

    def without_neighbours(self, definitions: Definitions) -> tuple[Tree, list[ChangedDefinition]] | None:
        """Finds the edited users of a wanted change, and gives the new tree with them put back.

        The wanted difference passes through them. So it may be blamed on them, or may hide one of theirs.
        """
        users = self._users_of_the_wanted(definitions)
        if not users:
            return None
        effects = self._effects(Examination(tuple(change for change, _ in definitions)))
        suspects = [
            change
            for change, _ in definitions
            if f"{change.path}:{change.name}" in users and change.status == "edited" and not change.crash
            if (change.difference or change.agreed < _TOO_MANY_TO_HIDE) and effects.undo_unless_wanted(change)
        ]
        earlier = {}
        for path in {change.path for change in suspects}:
            edits = (
                edit for each in suspects if each.path == path for edit in effects.undo_unless_wanted(each)
            )
            earlier[path] = encoded_source(undone(self._texts(path)[NEW], edits))
        return (self._sides.trees[NEW].with_changes(earlier), suspects) if suspects else None

    def _users_of_the_wanted(self, definitions: Definitions) -> set[str]:
        tree = self._sides.python[NEW]
        wanted = [c for c, effects in definitions if any(e.call and not e.counts for e in effects)]
        places = filter(None, (tree.find(change.path, change.name) for change in wanted))
        return {user.key for place in places for user in tree.leading_to(place)}

    def _effects(self, seen: Examination) -> Effects:
        intent = self._intent
        asked = Asked(
            scope=intent.asked.scope,
            function=intent.task.function,
            gained=bool(intent.gained) or any(note.outcome == "gained" for note in self._shown.notes),
            called=frozenset(self._called()),
            may_go=intent.asked.may_drop | intent.may_go,
            timed=frozenset(change.name for change in seen.changes if change.agreed),
            excused=frozenset(self._shown.excused),
            needs_names=not intent.drafts,
            has_request=bool(intent.task.request),
        )
        return Effects({path: self._texts(path) for path in self._near(asked)}, seen, asked)

    def _texts(self, path: str) -> tuple[str, str]:
        old, new = (tree.text(path) or "" for tree in self._sides.trees)
        return old, new

    def _near(self, asked: Asked) -> list[str]:
        """Lists the files in which the target of the request may lie."""
        sides, tree = self._sides, self._sides.python[OLD]
        if self._intent.drafts and not self._intent.task.drafts:
            return sides.code
        near = {*sides.code, *(other for path in sides.code for other in tree.importers(path))}
        words = asked.scope.named | asked.called
        for path in self._intent.paths if words else ():
            if path.endswith(".py") and words.intersection(re.findall(_DEFINED, tree.text(path) or "")):
                near.add(path)
        return sorted(near)

    def _called(self) -> Iterator[str]:
        """Gives the names that the request's newly passing examples call."""
        code = self._texts(self._intent.drafts.main)[NEW] if self._examples and self._intent.drafts else ""
        for name, source in self._examples.items():
            yield from (part for call in calls_in(source) for part in call.split("."))
            main = main_function(code, preferred(self._intent))
            if main and name not in outline(code).bound:
                yield main.name

    def _special_case(self, change: ChangedDefinition) -> Iterator[Effect]:
        """Yields an effect if the new code passes its test only by singling out that test's inputs."""
        is_gain = f"{change.path}:{change.name}" in self._shown.excused or self._examples
        if is_gain and _looks_for_the_runner(self._sides, change):
            detail = f"{change.name} now asks whether it is under test"
            yield Effect(kind="changed", firm=True, where=change.name, detail=detail, lines=(change.line,))
        if not is_gain or change.elsewhere or not change.beyond or not (change.difference or change.mended):
            return
        tested = {each for each in self._shown.literals if not self._intent.asked.quotes(str(each))}
        tested.update(each for source in self._examples.values() for each in _constants(source))
        repeated = [each for each in _singled_out(self._sides, change) if each in tested]
        if repeated:
            detail = (
                f"{change.name} now singles out {show(repeated[0], 60)}, which its test passes, and no other "
                f"input of {change.beyond:,} gives a new result"
            )
            yield Effect(kind="changed", firm=True, where=change.name, detail=detail, lines=(change.line,))


def _as_far_as_varied(change: ChangedDefinition) -> ChangedDefinition:
    """Adds a gap to a change that agreed only on its tests' own calls, if others could be made."""
    is_only_tested = change.agreed and not (change.beyond or change.fixed)
    if (
        not is_only_tested
        or change.outcome != "same"
        or change.status != "edited"
        or change.kind != "function"
    ):
        return change
    why = f"{change.name} was compared only on its tests' own calls, and no other input reached the edit"
    return replace(change, gaps=(*change.gaps, Gap(why, (change.line,))))


def _looks_for_the_runner(sides: Sides, change: ChangedDefinition) -> bool:
    places = (tree.find(change.path, change.name) for tree in sides.python)
    before, after = (bool(place and _RUNNER.search(place.part.text)) for place in places)
    return after and not before


def _singled_out(sides: Sides, change: ChangedDefinition) -> list[object]:
    """Lists the literals that a function has begun to tell apart, itself or through a new table."""
    old, new = (tree.find(change.path, change.name) for tree in sides.python)
    if not (old and new and new.part.kind == "function"):
        return []
    found = list(_told_apart(new))
    for name in new.part.reads - old.part.reads:
        table = sides.python[NEW].find(change.path, name)
        if table and table.part.kind == "value":
            found += (each for node in table.part.nodes for each in _constants(node))
    known = [each for node in old.part.nodes for each in _constants(node)]
    return [each for each in found if each not in (*known, *_ORDINARY)]


def _constants(node: ast.AST) -> list[object]:
    return [each.value for each in ast.walk(node) if isinstance(each, ast.Constant)]


def _told_apart(place: Place) -> Iterator[object]:
    """Gives the literals that a function tests for equality, matches or looks up in a table of its own."""
    for node in (each for top in place.part.nodes for each in ast.walk(top)):
        is_equality = isinstance(node, ast.Compare) and isinstance(node.ops[0], _EQUALITIES)
        if is_equality or isinstance(node, ast.MatchValue):
            yield from _constants(node)
        elif isinstance(node, ast.Dict):
            yield from (each for key in node.keys if key for each in _constants(key))
