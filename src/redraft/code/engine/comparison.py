"""Sets two trees of files side by side, and says of each changed definition what was seen of it.

Inputs come from three sources: the tests' own calls, those calls varied where they are made, and calls that
are written as source, recorded or generated. The engine decides no verdict.
"""

import asyncio
import time
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace

from redraft.code.engine import gaps, planning, reporting
from redraft.code.engine.edits import changed_files, edits_between
from redraft.code.engine.hints import tags_in
from redraft.code.engine.jobs import Files
from redraft.code.engine.live import LiveComparison
from redraft.code.engine.reach import NEW, OLD, SIDES, Reach
from redraft.code.engine.results import Examination
from redraft.code.engine.search import Search
from redraft.code.engine.seeder import SearchOptions
from redraft.code.engine.summary import Summary
from redraft.code.engine.watch_list import WatchList
from redraft.code.engine.watched_runs import RunTests, Sightings, Watched
from redraft.sandbox import NO_SANDBOX, Sandbox, Unavailable
from redraft.text.python.tree import Place, PythonTree

_MOST_AT_ONCE = 12


class TreeComparison:
    def __init__(
        self,
        old: PythonTree,
        new: PythonTree,
        paths: Sequence[str] | None = None,
        *,
        data: Sequence[str] = (),
        is_entry: Callable[[Place], bool] = lambda _: True,
        read: Callable[[int, Iterable[str]], Files] = lambda side, paths: {},
    ) -> None:
        """Runs nothing yet.

        `paths` are the Python files to look at, by default all that differ. `data` are the other changed
        files. `is_entry` says which of the public definitions have callers to answer to. `read` gives
        more of either side's files than its tree holds.
        """
        self._trees, self._data = (old, new), tuple(data)
        self._read = read
        self._paths = changed_files(old, new) if paths is None else list(paths)
        self._edits = edits_between(old, new, self._paths)
        edits = [edit for edit in self._edits if not edit.does_the_same]
        tags = (tag for side in SIDES for text in read(side, self._data).values() for tag in tags_in(text))
        self._watch = WatchList(self._trees, edits, is_entry, tags)

    def plan(self, side: int) -> planning.Plan:
        """Returns the watcher's plan for the first run of the tests on that side."""
        if side == NEW:
            return planning.exploring(self._watch, self._data)
        return planning.observing(self._watch, OLD, self._data)

    def marking(self) -> planning.Plan:
        """Returns the plan for tests on the new tree whose calls are not compared."""
        return planning.marking(self._watch, NEW)

    def ran(self, side: int, watched: Watched) -> dict[str, set[str]]:
        """Returns for each test the changed definitions, as "path:name", whose changed lines it ran."""
        sightings = Sightings.of(watched)
        requesting = {key.test for key in sightings.calls if key.entry.startswith("client:")}
        scripts = sightings.marks_of_scripts()
        found: dict[str, set[str]] = {}
        for test, marks in sightings.marks.items():
            marks = marks | sightings.marks_of_imports.get(test.partition("::")[0], set()) | scripts[test]
            # A framework reads a form's field or a route without any code of the project's naming it.
            reaches = [
                reach
                for reach in self._watch.reaches
                if reach.has_run(side, marks) or (reach.is_ambient and test in requesting)
            ]
            found[test] = {key for reach in reaches for key in reach.keys}
        return found

    def unmet(self, side: int, watched: Watched, excused: Collection[str]) -> set[str]:
        """Returns the marks of the changed lines and branches that no test ran on that side."""
        goals = (goal for reach in self._unexcused(excused) for goal in reach.goals[side].items())
        return {mark for mark, need in goals if side == OLD or not need.only_raises} - _marks_of(watched)

    def unentered(self, watched: Watched, excused: Collection[str]) -> set[str]:
        """Returns the marks of entering the edited functions that no test entered on the new tree."""
        seen = _marks_of(watched)
        edited = (r for r in self._unexcused(excused) if r.edit.new and r.edit.place.part.kind == "function")
        return {
            mark for reach in edited if seen.isdisjoint(reach.triggers[NEW]) for mark in reach.triggers[NEW]
        }

    def _unexcused(self, excused: Collection[str]) -> list[Reach]:
        return [reach for reach in self._watch.reaches if not reach.is_new and reach.keys.isdisjoint(excused)]

    def acts_only_when_entered(self) -> bool:
        """Says whether a test that enters no edit on the new tree must do just as it does on the base."""
        is_gone = (not r.edit.new and r.edit.place.part.kind == "function" for r in self._watch.reaches)
        return not (any(is_gone) or any(reach.is_ambient for reach in self._watch.reaches))

    def is_application(self) -> bool:
        return planning.uses_packages(self._watch)

    def internal_names(self) -> set[str]:
        """Returns the private definitions that went, or that changed together with their callers."""
        reaches = [r for r in self._watch.reaches if r.edit.old and not r.edit.public]
        olds = (r.edit.old for r in reaches if not (r.edit.new and self._watch.stands_alone(r)))
        return {old.part.short for old in olds if old and old.part.kind in ("function", "class", "value")}

    def opened(self, watched: Watched) -> dict[str, set[str]]:
        """Returns for each changed file of data the tests that read it, or came after one that did."""
        sightings = Sightings.of(watched)
        calling = {key.test for key in sightings.calls}
        found = {path: set(sightings.opened) for path in self._data if path in sightings.opened_outside}
        for test, paths in sightings.opened.items():
            for path in self._data:
                # A template is read once and kept.
                if path in paths or (path in found and test in calling):
                    found.setdefault(path, set()).add(test)
        return found

    async def finish(
        self,
        sandbox: Sandbox | None,
        options: SearchOptions | None = None,
        watched: tuple[Watched, Watched] | None = None,
        run_tests: RunTests | None = None,
    ) -> Examination:
        """Compares the trees by every source of inputs, and returns what was seen of each changed definition.

        `watched` are the first runs of the tests, the base's first. With no sandbox, nothing more is run.
        """
        options, watched = options or SearchOptions(), watched or (Watched(), Watched())
        deadline = time.monotonic() + options.seconds
        live = LiveComparison(self._watch, self._data, watched)
        with suppress(TimeoutError):
            async with asyncio.timeout(0.7 * options.seconds):
                await live.compare(run_tests, confined=bool(sandbox and sandbox.confined))
        summary = Summary(self._watch, live)
        settled = [reach for reach in self._watch.reaches if self._is_settled(reach, live, summary)]
        left = [reach for reach in self._watch.reaches if reach not in settled]
        parts = [summary.of(settled, None, "")]
        unimported = self._unimported(live, watched[NEW])
        beside = self._files_for_django(live, OLD), self._files_for_django(live, NEW)
        for start in range(0, max(len(left), bool(unimported)), _MOST_AT_ONCE):
            reaches = left[start : start + _MOST_AT_ONCE]
            if not sandbox or await sandbox.unavailable():
                parts.append(
                    summary.of(reaches, None, NO_SANDBOX if sandbox else "the recipe does not measure it")
                )
                continue
            search = Search(self._watch, reaches, [] if start else unimported, live, sandbox, options, beside)
            parts.append(summary.of(reaches, search, await _run_until(search, deadline, options)))
        changes = [
            *reporting.of_modules(self._trees, self._paths),
            *summary.of_data(self.opened(watched[NEW])),
        ]
        changes += [reporting.unrun(edit) for edit in self._edits if edit.does_the_same]
        found = reporting.merged(changes, parts)
        return replace(found, agreed=found.agreed + summary.agreed, tried=found.tried + summary.agreed)

    def _is_settled(self, reach: Reach, live: LiveComparison, summary: Summary) -> bool:
        """Says whether an application's live calls show enough of an edit to spare starting it again."""
        if not (live.sightings[NEW].django_settings or planning.uses_packages(self._watch)):
            return False
        trials = live.of(reach)
        if summary.has_witness(reach):
            return True
        if any(gaps.gaps(reach, trials, [live.covered(side) for side in SIDES])):
            return False
        is_edited = reach.edit.old and reach.edit.new and not reach.edit.only_renames
        is_imported = reach.edit.place.path in live.sightings[NEW].all_opened
        return is_imported and (not is_edited or live.has_said_enough(reach))

    def _files_for_django(self, live: LiveComparison, side: int) -> Files:
        """Reads the files that the tests opened while Django was set up, which no import shows it to need."""
        if not live.sightings[NEW].django_settings:
            return {}
        return self._read(
            side, sorted(live.sightings[OLD].opened_outside | live.sightings[NEW].opened_outside)
        )

    def _unimported(self, live: LiveComparison, watched: Watched) -> list[str]:
        """Lists the changed modules, but for those that tests imported and got through."""
        imported = live.sightings[NEW].all_opened if watched.passed and not watched.failed else set()
        return [path for path in self._paths if path in self._trees[NEW].files and path not in imported]


def _marks_of(watched: Watched) -> set[str]:
    sightings = Sightings.of(watched)
    return sightings.marks_outside.union(*sightings.marks.values())


async def _run_until(search: Search, deadline: float, options: SearchOptions) -> str:
    """Runs the search, and returns why it did not end, if it did not."""
    try:
        if time.monotonic() < deadline:
            async with asyncio.timeout(deadline - time.monotonic()):
                await search.run(deadline)
                return ""
    except Unavailable as error:
        return str(error)
    except TimeoutError:
        pass
    return options.out_of_time
