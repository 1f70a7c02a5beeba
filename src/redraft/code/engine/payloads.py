"""Works out what the sandbox's harness must know about a tree in order to run cases on it."""

import re
import sys
from collections.abc import Sequence
from typing import Any

from redraft.code.engine.reach import NEW, OLD, Reach
from redraft.code.engine.watch_list import WatchList

_USES_FILES = re.compile(r"\b(?:open|os|shutil|pathlib|tempfile|sqlite3|to_csv|save)\b")
_KEEPS_STATE = re.compile(
    r"\bglobal\b|cache|memo|(?m:^\w+(?::.*)? = (?:[\[{]|set\(|dict\(|\w*[dD]ict\())|= ?(?:\[\]|\{\})[,)]"
)


def sources(watch: WatchList, paths: Sequence[str]) -> list[str]:
    """Lists the distinct texts that those files have in either tree."""
    return list(dict.fromkeys(tree.text(path) or "" for tree in watch.trees for path in paths))


def about_modules(watch: WatchList, side: int, paths: Sequence[str], *, with_scripts: bool) -> dict[str, Any]:
    """Returns a payload's fields that say which modules to import, and whether they keep files or state."""
    tree, texts = watch.trees[side], sources(watch, paths)
    modules = {path: module for path in paths if (module := tree.module(path))}
    return {
        "modules": [
            tree.name(path) for path, module in modules.items() if with_scripts or not module.is_script
        ],
        "homes": list(map(tree.name, paths)),
        "files": any(map(_USES_FILES.search, texts)),
        "stateful": any(map(_KEEPS_STATE.search, texts)),
    }


def about_edits(watch: WatchList, side: int) -> dict[str, Any]:
    """Returns the fields of a payload that say what to instrument, and which marks to aim for."""
    reaches = watch.reaches
    goals = {mark for reach in reaches for mark, need in reach.goals[side].items() if not need.only_raises}
    reads = {name.lstrip(".") for place in watch.places[side].values() for name in place.part.reads}
    return {
        "watched": watch.lines(side),
        "triggers": sorted({mark for reach in reaches for mark in reach.triggers[side]}),
        "goals": sorted(goals),
        "remembered": watch.recursions(side),
        "reads": sorted(reads),
        "builds_twice": any(map(_may_change_construction, reaches)),
    }


def _may_change_construction(reach: Reach) -> bool:
    part = reach.edit.place.part
    return part.kind != "function" or part.short == "__init__"


def renamed_functions(watch: WatchList) -> dict[tuple[str, str], list[str]]:
    """Returns the new module and name of each function that was renamed or moved, by its old ones."""
    old, new = watch.trees[OLD], watch.trees[NEW]
    found = {}
    for reach in watch.reaches:
        was, now = reach.edit.old, reach.edit.new
        if was and now and was.key != now.key and not was.part.owner:
            found[old.name(was.path), was.part.name] = [new.name(now.path), now.part.name]
    return found


def imports_packages_late(watch: WatchList, paths: Sequence[str]) -> bool:
    """Says whether a call may have to wait for a package that those files import only within a block."""
    own = {tree.name(path).partition(".")[0] for tree in watch.trees for path in paths}
    indented = re.compile(r"(?m)^ +(?:from (\w+)[\w.]* import |import (\w+))")
    names = {first or second for text in sources(watch, paths) for first, second in indented.findall(text)}
    return not names <= own | sys.stdlib_module_names
