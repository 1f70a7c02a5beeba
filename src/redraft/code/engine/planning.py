"""Tells the watcher what to watch, and what the changed code reads and compares with."""

import re
import sys
from collections.abc import Sequence
from typing import Any

from redraft.code.engine import deletions
from redraft.code.engine.hints import hints
from redraft.code.engine.reach import NEW, OLD
from redraft.code.engine.watch_list import WatchList
from redraft.text.python.tree import Place, PythonTree

Plan = dict[str, Any]
Variations = dict[str, dict[str, list[Any]]]
"""Lists of steps, by the test and then by the call that they vary."""

_MOST_READERS, _RECORDING_SECONDS = 12, 0.7


def observing(watch: WatchList, side: int, data: Sequence[str]) -> Plan:
    """Returns a plan that only looks on. It does not depend on the other tree's wording."""
    tree, reaches = watch.trees[side], watch.reaches
    wrapped: dict[str, list[tuple[int, str]]] = {}
    for place in (*watch.callable(side), *_readers(tree, data)):
        key = watch.key_in_base(place)
        wrapped.setdefault(place.path, []).extend((node.lineno, key) for node in place.part.functions)
    for path, node, key in watch.handed_out(side):
        wrapped.setdefault(path, []).append((node.lineno, key))
    return {
        "watched": watch.lines(side, only_near=True),
        "wrapped": wrapped,
        "triggers": sorted({mark for reach in reaches for mark in reach.triggers[side]}),
        "entries": sorted({place.key for reach in reaches for place in reach.entries}),
        "inert": bool(data) or any(reach.is_ambient for reach in reaches),
        "revealed": deletions.written_attributes(reaches, watch.trees[OLD]),
        "leading_names": [],
        "seed": 0,
        "recording_seconds": _RECORDING_SECONDS,
        "looking_seconds": 0.5,
        "goals": [],
        "explores": False,
        "replay": {},
        "in_place": False,
        "singly": False,
    }


def marking(watch: WatchList, side: int) -> Plan:
    """Returns a plan that only tells which tests enter the change."""
    return {**observing(watch, side, ()), "wrapped": {}, "recording_seconds": 0, "sees_calls": False}


def exploring(watch: WatchList, data: Sequence[str]) -> Plan:
    """Returns the new tree's plan, which also varies the calls that it sees."""
    edited = [reach for reach in watch.reaches if not reach.is_new and reach.edit.new]
    is_application = uses_packages(watch)
    readers = _readers(watch.trees[NEW], data)
    only_live = {*map(watch.key_in_base, readers), *(key for *_, key in watch.handed_out(NEW))}
    return {
        **observing(watch, NEW, data),
        "explores": bool(edited or data) or any(r.displaced or r.is_ambient for r in watch.reaches),
        "changed": sorted({reach.edit.old.key for reach in edited if reach.edit.old} | only_live),
        # No call is written as source for these.
        "only_live": sorted(only_live),
        "goals": watch.aims(NEW),
        "is_application": is_application,
        # A library's calls are recorded here too, since that tells which of them need no fork.
        "recording_seconds": 0
        if is_application and len(edited) == len(watch.reaches)
        else _RECORDING_SECONDS,
        # Enough for a hundred small calls or a few dozen requests. The tests' own time earns more.
        "varying_seconds": 0.6 + 0.15 * min(len(edited), 8),
        "most_varying_seconds": 8,
        "leading_names": _leading_names(watch) if is_application else [],
        "test_varying_seconds": 1.0,
        "loan_seconds": 0.45,
        "waits_for_goals": True,
        "tried": {},
        "hints": hints(watch, readers),
    }


def exploring_harder(watch: WatchList, side: int, data: Sequence[str], tried: Variations) -> Plan:
    """Returns a plan by which either tree goes on varying a few tests' calls, beyond what was `tried`."""
    looking_on = observing(watch, side, data)
    return {
        **exploring(watch, data),
        **{name: looking_on[name] for name in ("watched", "wrapped", "triggers")},
        "goals": watch.aims(side),
        "recording_seconds": 0,
        "is_application": True,
        "varying_seconds": 2,
        "most_varying_seconds": 2.5,
        "loan_seconds": 1.2,
        # These tests are known to reach the change, whatever they name.
        "leading_names": None,
        "test_varying_seconds": 2.0,
        "waits_for_goals": False,
        "tried": tried,
    }


def replaying(plan: Plan, replay: Variations, **changes: Any) -> Plan:
    """Returns the plan that makes exactly those variations, and explores nothing."""
    return {**plan, "explores": False, "recording_seconds": 0, "replay": replay, **changes}


def _leading_names(watch: WatchList) -> list[str]:
    """Lists the names by which a test would call the edited definitions, their classes or their callers.

    A class is edited too if it gains or loses a member.
    """
    edited = [r for r in watch.reaches if (r.edit.old and r.edit.new) or r.displaced or r.edit.hooked_into]
    places = [place for reach in edited for place in (reach.edit.place, *reach.entries)]
    names = {name for place in places for name in place.part.name.split(".")}
    return sorted(name for name in names if not name.startswith("__"))


def _readers(tree: PythonTree, data: Sequence[str]) -> list[Place]:
    """Finds the functions that name a changed template or file of data."""
    names = {path.rpartition("/")[2] for path in data}
    found = []
    for path in tree.files if names else ():
        if path.endswith(".py") and any(name in (tree.text(path) or "") for name in names):
            module = tree.module(path)
            parts = module.parts.values() if module else ()
            found += [Place(path, p) for p in parts if p.functions and any(name in p.text for name in names)]
    return found[:_MOST_READERS]


def uses_packages(watch: WatchList) -> bool:
    """Says whether a watched file imports anything but the standard library and its own project."""
    tree = watch.trees[NEW]
    own = {tree.name(path).partition(".")[0] for path in tree.files}
    places = [*watch.places[NEW].values(), *(reach.edit.place for reach in watch.reaches)]
    paths = {place.path for place in places}
    # A loose script beside a library, such as a benchmark, does not make it an application.
    if all("/" in reach.edit.place.path for reach in watch.reaches):
        paths = {path for path in paths if "/" in path}
    texts = (tree.text(path) or "" for path in paths)
    imported = {name for text in texts for name in re.findall(r"(?m)^(?:from|import) +(\w+)", text)}
    return bool(imported - own - sys.stdlib_module_names - {"typing_extensions"})
