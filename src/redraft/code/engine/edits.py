"""Finds the definitions that differ between two trees, and what can be said of them without a run."""

import ast
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from redraft.code.engine.interface import interface_changes, is_reexport
from redraft.code.engine.losses import definition_losses
from redraft.code.engine.results import Loss
from redraft.text.python.definitions import Part, decorators
from redraft.text.python.outline import describe
from redraft.text.python.parameters import accepts_calls_of
from redraft.text.python.statements import renames_only, tokens
from redraft.text.python.tree import Place, PythonTree

_PLAIN_DECORATORS = {
    *("staticmethod", "classmethod", "abstractmethod", "override", "final"),
    *("property", "cached_property", "setter", "deleter", "cache", "lru_cache", "contextmanager"),
}
_SAFEGUARDS = {
    "a lock": r"(?im)^[^#\n]*(?:(?:with |@)[\w.]*(?:(?<![bc])lock|mutex|semaphore)|\.acquire\(|\bflock\()",
    "a comparison in constant time": r"\bcompare_digest\(",
    "a safe write to disk": r"\bfsync\(|\bos\.replace\(",
}


@dataclass(eq=False)
class Edited:
    """Holds one definition as it is in both trees. A side is None where it does not exist."""

    old: Place | None
    new: Place | None
    public: bool
    facts: list[str] = field(default_factory=list)
    losses: list[Loss] = field(default_factory=list)
    unguarded: list[str] = field(default_factory=list)
    """It has dropped these safeguards, whose work no run can show."""
    hooked_into: Place | None = None
    """The class through which alone a removed method was used, as a model's validator is."""

    @property
    def place(self) -> Place:
        place = self.new or self.old
        assert place
        return place

    @cached_property
    def does_the_same(self) -> bool:
        """Says whether its code differs at most in layout, comments, docstrings and annotations."""
        if not self.old or not self.new:
            return False
        return self.old.key == self.new.key and self.old.part.code == self.new.part.code

    @cached_property
    def only_renames(self) -> bool:
        """Says whether it is a function in which only local variables have other names."""
        if not self.old or not self.new or self.old.key != self.new.key:
            return False
        old, new = self.old.part, self.new.part
        are_functions = len(old.nodes) == len(old.functions) == len(new.nodes) == len(new.functions)
        if not are_functions or old.conditions != new.conditions:
            return False
        return all(map(renames_only, old.functions, new.functions))

    @cached_property
    def keeps_signature(self) -> bool:
        """Says whether the new version accepts every call that the old one did."""
        if not (self.old and self.new and self.old.part.functions and self.new.part.functions):
            return True
        return accepts_calls_of(self.new.part.functions[0].args, self.old.part.functions[0].args)


def changed_files(old: PythonTree, new: PythonTree) -> list[str]:
    paths = sorted({*old.files, *new.files})
    return [path for path in paths if path.endswith(".py") and old.files.get(path) != new.files.get(path)]


def edits_between(old: PythonTree, new: PythonTree, paths: list[str]) -> list[Edited]:
    """Lists the definitions in those files that differ between the trees, with what each has lost."""
    edits = [edit for path in paths for edit in _edits_in(path, old, new)]
    _pair_renames(edits)
    for edit in edits:
        _inspect(edit, old, new)
    return [edit for edit in edits if edit.facts or edit.losses or not edit.does_the_same]


def _edits_in(path: str, old: PythonTree, new: PythonTree) -> Iterator[Edited]:
    """Yields the definitions of one file whose text differs, or none if either version does not parse."""
    before, after = _definitions(old, path), _definitions(new, path)
    if before is None or after is None:
        return
    for name in before | after:
        was, now = before.get(name), after.get(name)
        if was is None:
            yield Edited(None, now, new.is_public(after[name]))
        elif now is None and (owner := _hooked_into(was, old)):
            yield Edited(was, None, public=False, hooked_into=owner)
        elif now is None or was.part.text != now.part.text or was.part.guards or now.part.guards:
            yield Edited(was, now, old.is_public(was))


def _hooked_into(method: Place, tree: PythonTree) -> Place | None:
    """Returns a method's class, if that has a framework's base and no code calls the method by name.

    That is so of a constructor, and of a method that a decorator hands to the framework.
    """
    part = method.part
    owner = tree.find(method.path, part.owner) if part.functions and part.owner else None
    if not (owner and tree.has_foreign_base(owner)):
        return None
    marks = {name for node in part.functions for name in decorators(node)}
    is_registered = marks - _PLAIN_DECORATORS and not any(tree.users(method))
    return owner if is_registered or part.short == "__init__" else None


def _definitions(tree: PythonTree, path: str) -> dict[str, Place] | None:
    """Returns a file's definitions by name: none if it is absent, and None if it does not parse."""
    if path not in tree.files:
        return {}
    module = tree.module(path)
    return {name: Place(path, part) for name, part in module.parts.items()} if module else None


def _inspect(edit: Edited, old: PythonTree, new: PythonTree) -> None:
    """Fills in the edit's facts, losses and dropped safeguards, which all need no run."""
    was, now = edit.old, edit.new
    if was and (edit.public or is_reexport(was)):
        edit.facts += interface_changes(was, now, old, new)
    if was and now:
        before, after = old.module(was.path), new.module(now.path)
        assert before and after
        edit.losses += definition_losses(was.part, now.part, before, after)
        if was.part.kind == "function":
            # A safeguard that has only moved within its file is not dropped.
            for name in _dropped_safeguards(was.part.text, now.part.text):
                if name in _dropped_safeguards(before.code, after.code):
                    edit.unguarded.append(name)


def _dropped_safeguards(old_code: str, new_code: str) -> Iterator[str]:
    """Names each kind of safeguard of which the new code has fewer than the old."""
    for name, pattern in _SAFEGUARDS.items():
        if len(re.findall(pattern, new_code)) < len(re.findall(pattern, old_code)):
            yield name


def _pair_renames(edits: list[Edited]) -> None:
    """Merges, in place, each removed function with the added one that took its place."""
    functions = [edit for edit in edits if edit.place.part.kind == "function"]
    removed = [edit for edit in functions if not (edit.new or edit.hooked_into)]
    added = [edit for edit in functions if not edit.old]
    removed_entries = list(filter(_is_public_function, removed))
    for edit in removed:
        successor = _same_function(edit, added)
        if not successor and removed_entries == [edit]:
            successor = _replacement(edit, added)
        if successor:
            edit.new = successor.new
            added.remove(successor)
            edits.remove(successor)


def _is_public_function(edit: Edited) -> bool:
    return edit.public and not edit.place.part.owner


def _same_function(removed: Edited, added: list[Edited]) -> Edited | None:
    """Finds an added function of the same class that has the removed one's name or its body."""
    was = removed.place.part
    for edit in added:
        now = edit.place.part
        if now.owner == was.owner and (now.name == was.name or _body(now) == _body(was)):
            return edit
    return None


def _replacement(removed: Edited, added: list[Edited]) -> Edited | None:
    """Finds the last added public function that needs as many arguments, if it is in the same file."""

    def required(edit: Edited) -> int:
        return describe(edit.place.part.functions[0], method=False).required

    alike = [edit for edit in added if _is_public_function(edit) and required(edit) == required(removed)]
    return alike[-1] if alike and alike[-1].place.path == removed.place.path else None


def _body(part: Part) -> object:
    return [tokens(ast.Module(node.body, [])) for node in part.functions]
