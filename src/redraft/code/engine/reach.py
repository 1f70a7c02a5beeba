"""One edit's reach: what leads to it, and what must be seen to run in each tree."""

import ast
import builtins
import datetime
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

from redraft.code.engine.edits import Edited
from redraft.text.python.definitions import reads_of
from redraft.text.python.source import dotted, walk
from redraft.text.python.statements import Need, Tokens, tokens
from redraft.text.python.tree import Place

OLD, NEW = SIDES = (0, 1)
_ABOUT_TIME = {*dir(datetime), *dir(datetime.datetime), *dir(time)} - {*dir(str), *dir(builtins), "sleep"}


@dataclass(eq=False)
class Reach:
    """One edit, with what leads to it and the marks that show how much of it has run."""

    edit: Edited
    entries: list[Place] = field(default_factory=list)
    """What to call, in the old tree unless the definition is new."""
    displaced: list[Place] = field(default_factory=list)
    """What to call in the old tree, if it is new and yet may bear on that: as an override does."""
    users: set[str] = field(default_factory=set)
    """The keys of all that lead to it."""
    triggers: tuple[set[str], set[str]] = field(default_factory=lambda: (set(), set()))
    """For each tree, the marks that show that a case had to do with it."""
    goals: tuple[dict[str, Need], dict[str, Need]] = field(default_factory=lambda: ({}, {}))

    drops_import: bool = False
    """It is an import that nothing used by name, and so may have been there for what it registers."""
    dropped_effects: list[ast.stmt] = field(default_factory=list)
    """The statements that it only deleted, and whose work may be out of sight."""

    @cached_property
    def keys(self) -> set[str]:
        """Gives the edited definition's "path:name" in each tree that has it."""
        return {side.key for side in (self.edit.old, self.edit.new) if side}

    @cached_property
    def rewords(self) -> bool:
        """Says whether it may have reworded an exception, or changed which of several is raised."""
        old, new = self._wording
        return old != new and not self.drops_wording

    @cached_property
    def drops_wording(self) -> bool:
        """Says whether it only takes texts away, so that a message that differs now tells its reader less."""
        old, new = self._wording
        raises = [[each for each in side if each[0] is ast.Raise] for side in (old, new)]
        return set(new) < set(old) and raises[OLD] == raises[NEW]

    @cached_property
    def _wording(self) -> list[list[Tokens]]:
        """Lists each version's texts and `raise` statements."""
        found = []
        for place in (self.edit.old, self.edit.new):
            nodes = [node for each in (place.part.nodes if place else ()) for node in walk(each)]
            found.append([tokens(node) for node in nodes if _is_wording(node)])
        return found

    @property
    def is_new(self) -> bool:
        return self.edit.old is None

    @property
    def is_ambient(self) -> bool:
        """Says whether a framework may act on it, with no call of the project's that names it."""
        part = self.edit.place.part
        if part.kind == "function":
            return self.redecorates or bool(self.edit.hooked_into)
        if self.is_new:
            return bool(part.owner) and part.kind == "value"
        return part.kind in ("class", "value", "statement") or self.drops_import

    @cached_property
    def redecorates(self) -> bool:
        """Says whether the function's decorators differ between the two versions."""
        sides = [place.part.functions for place in (self.edit.old, self.edit.new) if place]
        marks = [[tokens(each) for node in side for each in node.decorator_list] for side in sides]
        return len(marks) == 2 and marks[0] != marks[1]

    @cached_property
    def minds_time(self) -> bool:
        """Says whether the changed statements deal in dates or times, so that the time zone may matter."""
        nodes = [need.node for goals in self.goals for need in goals.values()]
        return any(name.lstrip(".") in _ABOUT_TIME for node in nodes for name in reads_of(node))

    @property
    def takes_nothing(self) -> bool:
        """Says whether the edited function has no parameters at all."""
        part = self.edit.place.part
        return all(not any(isinstance(each, ast.arg) for each in walk(node.args)) for node in part.functions)

    def has_run(self, side: int, marks: set[str]) -> bool:
        """Says whether those marks show its changed lines. Where it has none, its being used will do."""
        if not self.goals[side]:
            return not self.triggers[side].isdisjoint(marks)
        began = {mark.replace(":done", ":began") for mark in self.goals[side]}
        return not marks.isdisjoint({*self.goals[side], *began})


def _is_wording(node: ast.AST) -> bool:
    """Says whether a node is a text or a `raise` statement."""
    is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
    return is_text or isinstance(node, ast.Raise | ast.JoinedStr)


def constants_in(nodes: Sequence[ast.AST]) -> list[object]:
    """Lists the numbers and short texts in that code, but for those in `raise` statements."""
    found: dict[object, None] = {}
    pending: list[ast.AST] = list(nodes)
    while pending:
        node = pending.pop()
        value = node.value if isinstance(node, ast.Constant) else None
        value = value.decode("latin-1") if isinstance(value, bytes) else value
        if isinstance(value, str):
            # A long text is documentation, and what it quotes is likely to be an input.
            quoted = [text for _, text in re.findall(r"""(['"`])(\S.{0,40}?)\1""", value)]
            found |= dict.fromkeys([value] if len(value) < 30 or "\\" in value else quoted)
        elif isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 1e30:
            found[value] = None
        if not isinstance(node, ast.Raise):
            pending += ast.iter_child_nodes(node)
    return list(found)


def uses_floats(place: Place | None) -> bool:
    """Says whether a definition divides, has a float in it, or calls a function that returns one."""
    return any(
        isinstance(node, ast.Div)
        or (isinstance(node, ast.Constant) and isinstance(node.value, float))
        or (
            isinstance(node, ast.Call) and re.search(r"\b(?:sqrt|log\d*|float|math\.pow)$", dotted(node.func))
        )
        for each in (place.part.nodes if place else ())
        for node in walk(each)
    )
