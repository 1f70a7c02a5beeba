"""Finds the reach of each edit, and so all that is watched in the two trees."""

import ast
import builtins
import re
import sys
from collections.abc import Callable, Iterable
from functools import cached_property

from redraft.code.engine import deletions, nesting
from redraft.code.engine.edits import Edited
from redraft.code.engine.reach import NEW, OLD, SIDES, Reach, constants_in
from redraft.code.watching.instrumentation import mark
from redraft.code.watching.live_calls import WITHIN
from redraft.text.python.definitions import PROGRAM, Part
from redraft.text.python.source import FunctionNode, calls_in, walk
from redraft.text.python.statements import Need, needs, readers
from redraft.text.python.tree import Place, PythonTree

_CALLERS, _CALLERS_OF_PRIVATE, _MOST_WATCHED = 3, 8, 40
_SMALL_CLASS = 12
_PURE = r"len|min|max|abs|sum|range|int|float|pow|round|divmod|isinstance|math\.\w+|[A-Z]\w*Error"


class WatchList:
    """Lists the definitions that are watched in the two trees, and holds the reach of each edit."""

    def __init__(
        self,
        trees: tuple[PythonTree, PythonTree],
        edits: list[Edited],
        is_entry: Callable[[Place], bool] = lambda _: True,
        tags: Iterable[str] = (),
    ) -> None:
        """`tags` are the code in the changed templates."""
        self.trees, self._is_entry, self.tags = trees, is_entry, list(tags)
        self.compiled: tuple[dict[str, str], dict[str, str]] = {}, {}
        """This holds each tree's instrumented modules, which all the jobs on this list can share."""
        self.files: dict[str, int] = {}
        self._outward: dict[str, bool] = {}
        self.places: tuple[dict[str, Place], dict[str, Place]] = {}, {}
        self.near: tuple[dict[str, Place], dict[str, Place]] = {}, {}
        """Those of the places that are changed, or that use a changed value."""
        self._removed_hooks = {edit.place.key for edit in edits if edit.hooked_into}
        self.reaches = [self._reach(edit) for edit in edits]
        for reach in self.reaches:
            reach.dropped_effects = deletions.dropped_effects(reach, self.reaches)
        self._callable = [list(places.values()) for places in self.places]
        # A helper is watched as well, for its branches steer the search.
        for side in SIDES:
            for place in list(self.places[side].values())[:_MOST_WATCHED]:
                for helper in self._helpers(side, place):
                    self.places[side].setdefault(helper.key, helper)

    @cached_property
    def private_names(self) -> set[str]:
        """Names the watched functions whose results count only through their callers."""
        return {place.part.short for place in self.callable(OLD) if not self.is_outward(place.key)}

    def callable(self, side: int) -> list[Place]:
        """Lists the functions whose live calls are compared: the changed ones and their callers."""
        return [place for place in self._callable[side] if place.part.functions]

    def handed_out(self, side: int) -> list[tuple[str, FunctionNode, str]]:
        """Lists the inner functions whose live calls are compared too, each with its path and its key."""
        found = []
        for edit in (reach.edit for reach in self.reaches):
            if edit.old and edit.new:
                place, other = (edit.old, edit.new) if side == OLD else (edit.new, edit.old)
                for node in nesting.handed_out(place, other):
                    found.append((place.path, node, f"{edit.old.key}{WITHIN}{node.name}"))
        return found

    def key_in_base(self, place: Place) -> str:
        """Returns a definition's key. One that was renamed or moved goes by its earlier key."""
        edits = (reach.edit for reach in self.reaches)
        return next((edit.old.key for edit in edits if edit.old and edit.new == place), place.key)

    def part_in_base(self, key: str) -> Part | None:
        """Returns the base's definition with that "path:name" key, if it has one."""
        path, _, name = key.rpartition(":")
        module = self.trees[OLD].module(path)
        return module.parts.get(name) if module else None

    def is_public(self, key: str) -> bool:
        """Says whether it has callers to answer to. What the base lacks has."""
        if key in self._removed_hooks:
            return False
        part = self.part_in_base(key)
        place = Place(key.rpartition(":")[0], part) if part else None
        return place is None or (self.trees[OLD].is_public(place) and self._is_entry(place))

    def is_outward(self, key: str) -> bool:
        """Says whether its results count in themselves: it is public, or only a framework calls it."""
        key = key.partition(WITHIN)[0]
        if key not in self._outward:
            part = self.part_in_base(key)
            place = Place(key.rpartition(":")[0], part) if part else None
            is_called = place and any(user.part.functions for user in self.trees[OLD].users(place))
            is_open = (
                place and self._is_entry(place) and (self._is_open(self.trees[OLD], place) or not is_called)
            )
            self._outward[key] = bool(is_open)
        return self._outward[key]

    def stands_alone(self, reach: Reach) -> bool:
        """Says whether its callers are as they were, and so count on it as they did."""
        others = {key for each in self.reaches if each is not reach for key in each.keys}
        return reach.edit.keeps_signature and others.isdisjoint(reach.users)

    def lines(self, side: int, *, only_near: bool = False) -> dict[str, tuple[int, list[int]]]:
        """Returns, for each watched file, its number and the lines at which watched definitions start."""
        found: dict[str, tuple[int, list[int]]] = {}
        for place in (self.near if only_near else self.places)[side].values():
            found.setdefault(place.path, (self._number(place.path), []))[1].extend(
                n.lineno for n in place.part.nodes
            )
        return found

    def aims(self, side: int) -> list[str]:
        """Lists the marks that varying aims at: of the changed lines, or of where lines were deleted."""
        found = {name for reach in self.reaches for name in reach.goals[side]}
        for reach in self.reaches if side == NEW else ():
            file = self._number(reach.edit.place.path)
            found.update(mark(file, node, "began") for node in deletions.places_of_deletion(reach))
        return sorted(found)

    def _number(self, path: str) -> int:
        """Returns the number by which marks refer to a file, giving it one if it has none yet."""
        return self.files.setdefault(path, len(self.files))

    def _reach(self, edit: Edited) -> Reach:
        """Works out one edit's reach, and puts what it touches on the list."""
        reach = Reach(edit)
        for side, place, other in ((OLD, edit.old, edit.new), (NEW, edit.new, edit.old)):
            if place is None:
                continue
            near, users = self._near_and_users(side, reach, place)
            reach.users |= {user.key for user in users}
            for each in near:
                self._watch(side, each)
                if each.part.kind in ("function", "program"):
                    self.near[side][each.key] = each
                reach.triggers[side].update(self._starts(each, other if each.key == place.key else None))
            for path, need in self._needs(side, edit, place, other, users):
                reach.goals[side][mark(self._number(path), need.node, need.sight)] = need
            if side == (NEW if reach.is_new else OLD):
                reach.entries = self._entries(side, edit, users)
                reach.displaced = self._displaced(place, users) if reach.is_new else []
                self._watch_in_both_trees(side, users[:_MOST_WATCHED])
        return reach

    def _near_and_users(self, side: int, reach: Reach, place: Place) -> tuple[list[Place], list[Place]]:
        """Returns the definitions whose running shows the edit at work, and all those that lead to it."""
        tree = self.trees[side]
        users = tree.leading_to(place)
        if reach.edit.hooked_into:
            return [place], [place, *tree.leading_to(reach.edit.hooked_into)]
        if side == OLD and self._may_register(reach.edit, users):
            reach.drops_import = True
            beside = [place, *self._functions_beside(place)]
            return beside, beside
        if self._runs_when_called(side, place) and not self._is_still_needed(reach.edit, users):
            return [place], users
        return tree.leading_to(place, through_functions=False), users

    def _watch_in_both_trees(self, side: int, places: list[Place]) -> None:
        for place in places:
            self._watch(side, place)
            if twin := self.trees[1 - side].find(place.path, place.part.name, hops=0):
                self._watch(1 - side, twin)

    def _is_still_needed(self, edit: Edited, users: list[Place]) -> bool:
        """Says whether it drops an import whose name some function still reads."""
        if edit.new or edit.place.part.kind != "import":
            return False
        twins = (self.trees[NEW].find(user.path, user.part.name, hops=0) for user in users[1:])
        return any(twin and edit.place.part.name in twin.part.reads for twin in twins)

    def _may_register(self, edit: Edited, users: list[Place]) -> bool:
        """Says whether it drops an import that nothing named, of a module beyond the standard library."""
        if not (edit.old and edit.old.part.kind == "import") or any(user.part.functions for user in users):
            return False
        kept = self.trees[NEW].module(edit.old.path)
        still = {name for part in (kept.parts.values() if kept else ()) for name in _imported(part)}
        gone = _imported(edit.old.part) - still
        return any(name.partition(".")[0] not in sys.stdlib_module_names for name in gone)

    def _functions_beside(self, place: Place) -> list[Place]:
        """Lists the first few functions of the base's module that holds that definition."""
        module = self.trees[OLD].module(place.path)
        parts = module.parts.values() if module else ()
        return [Place(place.path, part) for part in parts if part.functions][:_CALLERS_OF_PRIVATE]

    def _displaced(self, place: Place, users: list[Place]) -> list[Place]:
        """Lists the base's definitions that a new one may bear on, by hiding a built-in or a member."""
        old, part = self.trees[OLD], place.part
        if not part.owner:
            hides = part.name in vars(builtins) or part.kind == "statement"
            twins = (old.find(each.path, each.part.name, hops=0) for each in users[1:] if hides)
            return [each for each in twins if each and self._is_open(old, each)][:_CALLERS_OF_PRIVATE]
        owner = old.find(place.path, part.owner)
        if not owner or owner.part.kind != "class" or not self._is_entry(owner):
            return []
        hides = part.short in old.members(owner) or (part.kind == "value" and old.has_foreign_base(owner))
        return [owner] if hides and old.is_public(owner) else []

    def _runs_when_called(self, side: int, place: Place) -> bool:
        """Says whether a definition runs only when functions call it.

        A decorator, or a function that fills a table, has done its work by the time that a case starts.
        """
        users = self.trees[side].users(place) if place.part.kind == "function" else [place]
        return all(
            user.part.kind in ("function", "import", "program")
            and not any(
                place.part.short in ast.unparse(d) for f in user.part.functions for d in f.decorator_list
            )
            for user in users
        )

    def _watch(self, side: int, place: Place) -> None:
        """Puts a function or a program on the list of those that are watched in one tree."""
        if place.part.kind in ("function", "program"):
            self.places[side].setdefault(place.key, place)

    def _starts(self, place: Place, other: Place | None) -> list[str]:
        """Returns the marks that show that a definition was entered. `other` is its other version."""
        number = self._number(place.path)
        if place.part.kind == "program":
            nodes = [
                getattr(n, "body", [n])[0] if place.part.text.startswith("if __") else n
                for n in place.part.nodes
            ]
            return [mark(number, node, "began") for node in nodes]
        return [mark(number, node, "entered") for node in nesting.starts(place, other)]

    def _needs(
        self, side: int, edit: Edited, place: Place, other: Place | None, users: list[Place]
    ) -> Iterable[tuple[str, Need]]:
        """Lists what must be seen to run of one version of an edit, each with the path of its file."""
        part = place.part
        if part.kind == "import" or (side == NEW and not other and part.kind == "value"):
            return _needs_of_rebinding(place, other, users)
        unused = not other and side == OLD and (edit.public or len(users) == 1)
        if part.kind not in ("function", "program") or edit.only_renames or unused:
            return []
        found = needs(part.nodes, other.part.nodes if other else [])
        # A definition's own line runs on import, which shows nothing of it.
        found = [need for need in found if need.node not in part.functions]
        if side == OLD and other and not needs(other.part.nodes, part.nodes):
            found = deletions.without_skipped_ways(found, part)
        return [(place.path, need) for need in found]

    def _entries(self, side: int, edit: Edited, users: list[Place]) -> list[Place]:
        """Lists the public definitions to call in order to reach an edit, the nearest first."""
        place, tree = users[0], self.trees[side]
        if place.part.kind == "import" and not (edit.old and edit.new) and side == NEW:
            return []
        callers = [each for each in users if each.key not in self._removed_hooks]
        found = [each for each in callers if self._is_entry(each) and self._is_open(tree, each)]
        if side == NEW:
            return [each for each in found if each is place]
        found = found[
            : 1 + _CALLERS if place in found and place.part.kind == "function" else _CALLERS_OF_PRIVATE
        ]
        alone = len(users) == 1 and place.part.kind == "function" and edit.new and self._is_entry(place)
        return [place] if alone and not found else found

    def _is_open(self, tree: PythonTree, place: Place) -> bool:
        """Says whether outside code can call a definition.

        A public method of a private class can be called on the public classes that inherit it.
        """
        part = place.part
        if part.kind in ("import", "statement") or (part.kind == "program" and part.name != PROGRAM):
            return False
        if tree.is_public(place):
            return True
        owner = (
            tree.find(place.path, part.owner) if part.owner and not re.match("_[^_]", part.short) else None
        )
        heirs = (each for each in tree.classes(place.path) if owner in tree.lineage(each)) if owner else ()
        return part.kind == "function" and any(map(tree.is_public, heirs))

    def _helpers(self, side: int, place: Place) -> list[Place]:
        """Lists the functions of its own module that a definition calls, or shares private state with."""
        module = self.trees[side].module(place.path)
        names = [f"{place.part.owner}{n}" if n[0] == "." else n for n in sorted(place.part.reads)]
        parts = [module.parts[name] for name in names if name in module.parts] if module else []
        # The methods that bring an object into the state that it needs steer the search too.
        state = {name for name in place.part.reads if name.startswith("._")}
        siblings = module.members(place.part.owner) if module and place.part.owner else []
        parts += [each for each in siblings if len(siblings) <= _SMALL_CLASS and each.reads & state]
        return [Place(place.path, part) for part in dict.fromkeys(parts) if part.kind == "function"][:8]

    @cached_property
    def constants(self) -> list[object]:
        """Lists the constants of the watched code, and those of the changed statements several times over."""
        changed = [need.node for reach in self.reaches for goals in reach.goals for need in goals.values()]
        changed += [
            n
            for r in self.reaches
            for p in (r.edit.old, r.edit.new)
            if p and p.part.kind == "value"
            for n in p.part.nodes
        ]
        watched = [node for places in self.places for place in places.values() for node in place.part.nodes]
        return [*constants_in(watched), *constants_in(changed) * 3]

    def recursions(self, side: int) -> list[tuple[str, str]]:
        """Lists the watched functions that call themselves, and do nothing that a cache would hide."""
        found = []
        for place in self.places[side].values():
            name, node = place.part.name, place.part.nodes[-1]
            calls = calls_in(node) if name in place.part.reads else set()
            effects = (ast.Global, ast.Yield, ast.YieldFrom, ast.AugAssign, ast.Delete)
            if name in calls and all(each == name or re.fullmatch(_PURE, each) for each in calls):
                stores = (
                    isinstance(getattr(n, "ctx", 0), ast.Store) and not isinstance(n, ast.Name)
                    for n in walk(node)
                )
                if not any(stores) and not any(isinstance(n, effects) for n in walk(node)):
                    found.append((self.trees[side].name(place.path), name))
        return found


def _needs_of_rebinding(place: Place, other: Place | None, users: list[Place]) -> list[tuple[str, Need]]:
    """Lists the statements that read a name which now stands for something else: another import, say.

    An import that only comes or goes shows in the statements that come or go with it.
    """
    name = place.part.name
    is_rebound = other.part.kind == "import" if other else name in vars(builtins)
    functions = [user for user in users if user.path == place.path and user.part.kind == "function"]
    reading = [need for user in functions for need in readers(user.part.nodes, name)]
    return [(place.path, need) for need in reading] if is_rebound else []


def _imported(part: Part) -> set[str]:
    """Names what an import may load. Of `from a import b` that is "a.b", unless `b` looks like no module."""
    found = set()
    for node in part.nodes if part.kind == "import" else ():
        home = "." * getattr(node, "level", 0) + (getattr(node, "module", None) or "")
        for alias in getattr(node, "names", ()):
            found |= (
                {home, f"{home}.{alias.name}" if alias.name.islower() else home} if home else {alias.name}
            )
    return found
