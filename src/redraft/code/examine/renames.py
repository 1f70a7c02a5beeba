"""Lets an application rename a definition along with its users, since they all lie in its repository."""

import posixpath
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from redraft.code.engine.edits import Edited
from redraft.code.engine.results import ChangedDefinition
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.text.python.tree import Place

_MAY_NAME_CODE = (".py", ".pyi", ".html", ".j2", ".toml", ".cfg", ".ini", ".yaml", ".yml", ".sh", "file")


class Renames:
    """Finds the renamed, moved and reshaped definitions whose users were all updated."""

    def __init__(self, sides: Sides) -> None:
        self._sides = sides

    def followed(self, change: ChangedDefinition) -> ChangedDefinition:
        """Drops the fact that a name is gone or takes other arguments, if its users have followed it."""
        edit = next((each for each in self._sides.edits if _is_about(each, change)), None)
        if not (change.facts and edit and edit.old):
            return change
        if edit.new and edit.new.key == edit.old.key:
            kept = [fact for fact in change.facts if not fact.startswith(f"{change.name} took (")]
            return replace(change, facts=tuple(kept)) if edit.old.key in self.internal else change
        heir = edit.new or self._twin(edit.old)
        if not heir or self._is_published(edit.old.path):
            return change
        is_used = self._is_named(edit.old) or _is_called_by_framework(edit, change)
        return replace(change, facts=()) if is_used and self._is_followed(edit.old, heir) else change

    @cached_property
    def internal(self) -> set[str]:
        """Gives the functions that take other arguments, and so answer only to their callers, all edited."""
        edited = {edit.place.key for edit in self._sides.edits}
        found = set()
        for edit in self._sides.edits:
            if not edit.old or edit.keeps_signature or self._is_published(edit.old.path):
                continue
            users = [each for each in self._sides.python[OLD].users(edit.old) if each.part.kind != "import"]
            is_registered = any(node.decorator_list for node in edit.old.part.functions)
            if users and not is_registered and all(user.key in edited for user in users):
                found.add(edit.old.key)
        return found

    def _twin(self, old: Place) -> Place | None:
        """Finds a class or a value that has only moved to another file, or been given another name."""
        come = (edit.new for edit in self._sides.edits if edit.new and not edit.old)
        return next((new for new in come if _nameless(new) == _nameless(old)), None)

    def _is_published(self, path: str) -> bool:
        """Tells whether a file's project is built as a package, and so may have users elsewhere."""
        tree = self._sides.trees[OLD]
        project = tree.project_of(path)
        manifest = tree.get(posixpath.join(project, "pyproject.toml")) or b""
        is_built = b"[build-system]" in manifest and not re.search(rb"package(?:-mode)? *= *false", manifest)
        return is_built or posixpath.join(project, "setup.py") in tree

    def _is_named(self, old: Place) -> bool:
        """Tells whether the base's code names a definition anywhere but where it is defined."""
        uses = re.compile(rf"\b{re.escape(old.part.short)}\b".encode())
        return sum(len(uses.findall(text)) for text in self._sides.imports[OLD].sources.values()) > 1

    def _is_followed(self, old: Place, new: Place) -> bool:
        """Tells whether the repository no longer uses a definition's old name or place."""
        name = re.escape(old.part.short)
        uses = re.compile(rf"\b{name}\b".encode())
        if old.part.name == new.part.name:
            module = re.escape(old.path.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2])
            uses = re.compile(rf"\b{module}(?:[.:]| +import +(?:\([^)]*|.*)\b){name}\b".encode())
        return not any(uses.search(text) for text in self._texts)

    @cached_property
    def _texts(self) -> list[bytes]:
        tree = self._sides.trees[NEW]
        return list(tree.read(path for path in tree.entries if path.endswith(_MAY_NAME_CODE)).values())


def moved_names(edits: Sequence[Edited]) -> set[str]:
    """Gives the present names of the definitions that have only moved to another file, or been renamed."""
    olds = [edit.old for edit in edits if edit.old and not (edit.new and edit.new.key == edit.old.key)]
    gone = {_nameless(old) for old in olds if old.part.kind != "import"}
    return {edit.new.part.short for edit in edits if edit.new and _nameless(edit.new) in gone}


def _is_called_by_framework(edit: Edited, change: ChangedDefinition) -> bool:
    """Tells whether a decorator registers a moved function, as a route, and tests still reach it so."""
    if not (edit.old and edit.new and edit.old.part.name == edit.new.part.name):
        return False
    is_registered = all(
        any(node.decorator_list for node in place.part.functions) for place in (edit.old, edit.new)
    )
    return is_registered and change.agreed > change.beyond


def _is_about(edit: Edited, change: ChangedDefinition) -> bool:
    return edit.place.key == f"{change.path}:{change.name}"


def _nameless(place: Place) -> str:
    return re.sub(rf"\b{re.escape(place.part.short)}\b", "", place.part.text)
