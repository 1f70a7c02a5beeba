"""The ways to vary a file or a folder whose path is among a call's values."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from .unpatched import kind_of, real

_LARGEST, _MOST_ENTRIES = 100_000, 200
_CONTENTS = (
    "''",
    r"old.rstrip('\n')",
    r"old + '\n\n'",
    "old + old",
    r"old.replace('\n', '\r\n')",
    "old + 'é'",
)


def on_disk(value: Any) -> str:
    """Says whether a value names a "file" or a "folder"."""
    is_text = type(value) is str and 0 < len(value) < 300
    kind = kind_of(str(value)) if is_text or issubclass(type(value), PurePath) else ""
    # A word may happen to be the name of one of the project's folders.
    return kind if kind == "file" or (kind == "folder" and "/" in str(value)[1:]) else ""


def scratch_folders(tree: str) -> list[str]:
    """Returns the folders that a variation may write to: the copy of the project, and the temporary one."""
    temporary = real.environ.get("TMPDIR") or ("/tmp" if sys.platform != "win32" else real.getcwd())
    return [real.path.realpath(each) for each in (tree, temporary)]


def edits(path: Any, tree: str) -> Iterator[tuple[list[Any], tuple[str, ...]]]:
    """Yields each part of a file or folder that can be changed, with the sources of its other values."""
    within = tuple(real.path.join(folder, "") for folder in scratch_folders(tree))
    if not real.path.realpath(path).startswith(within):
        return
    if on_disk(path) == "folder":
        yield from _further_entries(str(path))
    elif _is_small_file(str(path)):
        yield ["contents"], _CONTENTS


def _further_entries(folder: str) -> Iterator[tuple[list[Any], tuple[str, ...]]]:
    """Yields copies of a folder's first file, under the names on which ways of listing it disagree."""
    names = sorted(real.listdir(folder))[:_MOST_ENTRIES]
    model = next((name for name in names if _is_small_file(f"{folder}/{name}")), None)
    if model is None:
        return
    stem, suffix = real.path.splitext(model)
    for name in (f".{model}", f"inner/{model}", f"{stem}2{suffix.upper()}", f"{stem}.2{suffix}"):
        if name.partition("/")[0] not in names:
            yield ["entry", name], (repr(model),)


def _is_small_file(path: str) -> bool:
    return kind_of(path) == "file" and real.stat(path).st_size < _LARGEST
