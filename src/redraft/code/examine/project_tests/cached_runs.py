"""Runs chosen tests on any tree, within the time, and never twice what is known already."""

from collections.abc import Callable, Collection
from dataclasses import replace
from typing import Any

from redraft.code.examine.lab import ChangeIntent, Clock, Lab
from redraft.code.examine.project_tests.tally import COMMAND, Tally
from redraft.code.tests.driver import Selection
from redraft.code.tests.records import SuiteRun
from redraft.files.trees.tree import Tree


class CachedRuns:
    """Runs selections of tests through the driver, and reuses the results of equal runs."""

    def __init__(
        self, is_lasting: Callable[[Tree], bool], intent: ChangeIntent, lab: Lab, clock: Clock
    ) -> None:
        """The runs of a tree that `is_lasting` are kept for the next review."""
        self._is_lasting, self._intent, self._lab, self._clock = is_lasting, intent, lab, clock
        self._known: dict[str, SuiteRun] = {} if lab.attempts is None else lab.attempts

    async def run(
        self,
        tree: Tree,
        selections: Collection[Selection],
        *,
        only: Collection[str] | None = None,
        again: int = 0,
        reserve: float = 0,
        fresh: bool = False,
        **changes: Any,
    ) -> Tally:
        """Runs the selections on a tree. `again` numbers a repeat, and a `fresh` run is never recalled.

        The `reserve` is the share of the budget to leave unused. `changes` are made to each selection.
        """
        tally = Tally()
        for each in selections if only is None else _narrowed(selections, only):
            selection = replace(each, is_repeat=again > 0, **changes)
            if selection.command or any(file in tree for file in selection.files):
                attempt = await self._attempt(tree, selection, again, reserve, fresh)
            else:
                attempt = SuiteRun(collected=())
            tally.add(selection, attempt, tree)
        return tally

    async def _attempt(
        self, tree: Tree, selection: Selection, again: int, reserve: float, fresh: bool
    ) -> SuiteRun:
        key = self._lab.key(tree.digest, selection, again)
        cache = None if fresh or not self._is_lasting(tree) else self._lab.cache
        attempt = self._known.get(key) or (cache and cache.get(key))
        if not attempt:
            seconds = self._clock.left(reserve)
            if selection.command and self._intent.command_seconds:
                seconds = self._intent.command_seconds
            attempt = await self._lab.driver.run(tree, selection, seconds)
            # What a command does may depend on anything that is installed.
            if cache and (attempt.results or attempt.watched):
                cache.put(key, attempt)
        self._known[key] = attempt
        return attempt


def _narrowed(selections: Collection[Selection], only: Collection[str]) -> list[Selection]:
    found, left = [], set(only)
    for selection in (each for each in selections if not each.command):
        own = sorted(key for key in left if key.partition("::")[0] in selection.files)
        files = tuple(file for file in selection.files if any(key.startswith(f"{file}::") for key in own))
        left.difference_update(own)
        if own:
            found.append(replace(selection, files=files, only=tuple(own), spare=()))
    tests = tuple(sorted(key for key in left if key and not key.startswith(COMMAND)))
    for selection in (each for each in selections if each.command):
        if left & {"", COMMAND + selection.command}:
            found.append(selection)
        elif tests:
            found.append(replace(selection, only=tests))
    return found
