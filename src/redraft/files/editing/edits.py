"""A model's edits, applied to the files that it was given and to new ones in its folders."""

import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from redraft.core import window
from redraft.files.editing.new_files import new_name
from redraft.files.editing.search_replace import EditError, has_place, nearest, replaced
from redraft.text.python import counterparts, merging

SMALL_TOKENS = 1_200
"""A file up to this size is shown and asked for whole."""

_LEFT_OUT = re.compile(
    r"(?im)^[ \t]*(?:⋮|(?:#|//|/\*)[ \t(\[]*(?:\.\.\.|…|⋮|(?:the )?rest of\b"
    r"|(?:other|existing|remaining)\b.{0,40}\b(?:unchanged|same|omitted|here)\b)).*"
)


@dataclass(frozen=True, slots=True)
class Replacement:
    path: str | None
    """This is as the model wrote it, if it did."""
    old: str
    new: str


@dataclass(frozen=True, slots=True)
class WholeCode:
    """This is a whole file or, in Python, some whole definitions."""

    path: str | None
    text: str


def is_small(text: str) -> bool:
    return window.tokens(text) <= SMALL_TOKENS


class Editor:
    """This applies a model's edits to some files in memory.

    Every method raises EditError, in words for the model, for an edit that cannot be made.
    """

    def __init__(
        self,
        files: Mapping[str, str],
        paths: Mapping[str, str],
        python: Iterable[str],
        may_drop: frozenset[str],
        folders: Mapping[str, str] | None = None,
    ) -> None:
        """`paths` has each file's full path; `python` names those in Python; `may_drop`, what may vanish.

        Files may be created in `folders`, which has the full path of each by its name.
        """
        self._folders = folders or {}
        self.files = dict(files)
        self._paths, self._python, self._may_drop = paths, set(python), may_drop

    def apply(self, edit: Replacement | WholeCode) -> None:
        """Makes one edit, in the file that it names or else in the one that it fits best."""
        name = self._named(edit.path) if edit.path else self._likeliest(edit)
        if name not in self.files:
            self._create(name, edit)
            return
        old = self.files[name]
        try:
            new = (
                replaced(old, edit.old, edit.new) if isinstance(edit, Replacement) else self._with(name, edit)
            )
        except EditError as error:
            raise EditError(f"In {name}: {error}" if len(self.files) > 1 else str(error)) from None
        self.files[name] = new

    def _create(self, name: str, edit: Replacement | WholeCode) -> None:
        if isinstance(edit, Replacement) and edit.old.strip():
            raise EditError(f"There is no {name} to search in. To create it, give its whole text.")
        text = (edit.text if isinstance(edit, WholeCode) else edit.new).strip("\n")
        self.files[name] = f"{text}\n"
        if name.endswith(".py"):
            self._python.add(name)

    def _with(self, name: str, code: WholeCode) -> str:
        """Returns a file's text with a model's code merged in by definition, or put in its place if that is
        whole.
        """
        old, new = self.files[name], re.sub(r"(?m)^[ \t]*⋮[ \t]*\n", "", code.text)
        partial = any(line not in old for line in _LEFT_OUT.findall(code.text))
        if name in self._python and merging.can_merge(old, new):
            if partial or not counterparts.is_whole(old, new, self._may_drop, small=is_small(old)):
                try:
                    return merging.merged(old, new, self._may_drop)
                except merging.Unplaced as error:
                    raise EditError(str(error)) from None
        elif not (is_small(old) or 2 * len(new) > len(old)) or partial:
            broken = name in self._python and merging.why_broken(new)
            raise EditError(
                broken or "That is only a part of the file. Give it as a SEARCH and REPLACE block."
            )
        return old if new.strip() == old.strip() else new

    def _named(self, path: str) -> str:
        """Works out which file, old or new, a model means by a path."""
        said = os.path.normpath(path).replace("\\", "/")
        for ending in (said, said[2:] if said.startswith(("a/", "b/")) else said):
            if ending in self.files:
                return ending
            names = [name for name, full in self._paths.items() if f"/{full}".endswith(f"/{ending}")]
            if len(names) == 1:
                return names[0]
            if names:
                raise EditError(f"{path} could be {' or '.join(names[:5])}. Give the full path.")
        if self._folders:
            return new_name(said, self._folders, self.files)
        if len(self.files) == 1 and not any(self._paths.values()):
            return next(iter(self.files))
        listed = ", ".join(list(self.files)[:20])
        if len(self.files) > 20:
            listed += " ..."
        raise EditError(f"{path[:200]} was not given as a draft, and cannot be edited. Change only {listed}.")

    def _likeliest(self, edit: Replacement | WholeCode) -> str:
        """Works out which file an edit without a path is for, by what it searches for or defines."""
        if len(self.files) == 1:
            return next(iter(self.files))
        if isinstance(edit, Replacement):
            names = [name for name, text in self.files.items() if has_place(text, edit.old)]
            names = names or [max(self.files, key=lambda name: nearest(self.files[name], edit.old)[0])]
        else:
            defined = counterparts.defined(edit.text)
            shared = {name: len(defined & counterparts.defined(self.files[name])) for name in self._python}
            names = [name for name, count in shared.items() if count and count == max(shared.values())]
        if len(names) != 1:
            raise EditError("Put the path of its file on the line before each block.")
        return names[0]
