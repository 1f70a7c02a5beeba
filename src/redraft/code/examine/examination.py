"""Holds `examine`, and the stages in which it sets a new tree against its base."""

import asyncio
from collections.abc import Iterator
from dataclasses import replace

from redraft.code.engine.comparison import TreeComparison
from redraft.code.engine.results import ChangedDefinition, Examination
from redraft.code.examine import engine_options, timers
from redraft.code.examine.definition_effects import DefinitionEffects
from redraft.code.examine.lab import ChangeIntent, Clock, Drafts, Lab
from redraft.code.examine.other_files import is_asked_for, weigh_others
from redraft.code.examine.probes import attribution
from redraft.code.examine.probes.comparison import ProbeComparison
from redraft.code.examine.project_tests.example_test import example_test
from redraft.code.examine.project_tests.far_tests import FarTests
from redraft.code.examine.project_tests.judge import SuiteFindings, SuiteJudge
from redraft.code.examine.project_tests.pairings import EDITED, PairedRuns
from redraft.code.examine.project_tests.reruns import Reruns
from redraft.code.examine.project_tests.strength import find_hollowed
from redraft.code.examine.renames import Renames
from redraft.code.examine.results import Examined
from redraft.code.examine.sides import NEW, Sides
from redraft.code.examine.single_tree import examine_alone
from redraft.code.speed.speed import Paired
from redraft.core.effects import Effect
from redraft.core.evidence import Finding
from redraft.core.review import File, TestNote
from redraft.files.trees.tree import Tree

_MOST_FILES_TIMED = 2
# The engine leaves so much of the budget for timing, and for trying the tests that it offers.
_AFTER_THE_ENGINE = 0.08


async def examine(base: Tree | None, new: Tree, intent: ChangeIntent, lab: Lab) -> Examined:
    """Runs a tree, beside its base if it has one. Raises Unavailable if the sandbox stops working."""
    if base is None:
        return await examine_alone(new, intent, lab)
    return await _Stages(Sides(base, new, intent), intent, lab).run()


class _Stages:
    """Runs the tests, the probes, the engine and the timing of one change, in that order."""

    def __init__(self, sides: Sides, intent: ChangeIntent, lab: Lab) -> None:
        self._sides, self._intent, self._lab = sides, intent, lab
        self._clock = Clock(intent.seconds)
        is_entry = engine_options.entries_of(sides, intent)
        self._comparison = TreeComparison(
            *sides.python, sides.code, data=sides.others, is_entry=is_entry, read=sides.read
        )
        self._pairs = PairedRuns(sides, intent, lab, self._clock, self._comparison)
        self._far = FarTests(sides, self._pairs, self._comparison, lab)
        self._probes = ProbeComparison(sides, intent, lab, self._clock, self._comparison)
        self._found = Examined()
        measures = {"behaviour", "speed"} & {*intent.task.recipe.measure}
        self._may_call = bool(measures or intent.task.bench)

    async def run(self) -> Examined:
        found = self._found
        found.code, found.roots = self._sides.code, self._sides.roots
        has_work = self._sides.code or self._intent.commands or self._intent.probes or self._pairs.has_work()
        found.cannot_run = (await self._lab.sandbox.unavailable() or "") if has_work else ""
        can_run = bool(has_work) and not found.cannot_run
        shown = await self._run_tests() if can_run and self._may_call else SuiteFindings()
        found.example = example_test(self._sides, self._intent, self._pairs)
        found.excused = frozenset(shown.excused)
        if can_run:
            await self._probes.run(found.example)
        found.seen = self._without_meant_files(await self._compare(), shown)
        if not self._intent.drafts:
            found.seen = replace(
                found.seen, changes=tuple(map(Renames(self._sides).followed, found.seen.changes))
            )
        found.remarks += found.seen.remarks
        weighed = DefinitionEffects(self._sides, self._intent, shown)
        found.definitions = weighed.of(found.seen)
        if earlier := weighed.without_neighbours(found.definitions):
            found.definitions = weighed.of(await self._taken_apart(*earlier))
        found.general += [*weighed.of_demo(found.seen), *attribution.of_commands(self._probes.cases)]
        found.probes = await self._probes.results(found.seen)
        self._weigh_tests(shown)
        self._weigh_files(shown)
        found.difference = self._difference()
        await self._measure(can_run)
        found.remarks += dict.fromkeys(self._pairs.crossed.remarks + self._pairs.base.remarks)
        return found

    async def _run_tests(self) -> SuiteFindings:
        """Runs the nearest tests and then, in a review in which none broke, the others."""
        pairs, reruns = self._pairs, Reruns(self._sides, self._pairs)
        await pairs.run_nearest()
        if not self._intent.drafts:
            await reruns.run()
        hollowed = await find_hollowed(self._sides, pairs)
        shown = SuiteJudge(self._sides, self._intent, pairs, reruns.varying, hollowed).shown()
        if self._intent.drafts or any(note.outcome == "broken" for note in shown.notes):
            return shown
        await self._far.run(shown.excused)
        await reruns.run()
        return SuiteJudge(self._sides, self._intent, pairs, reruns.varying, hollowed).shown()

    async def _compare(self) -> Examination:
        pairs, sandbox = self._pairs, self._lab.sandbox if self._may_call else None
        wanted = engine_options.for_engine(self._sides, self._intent, self._clock.left(_AFTER_THE_ENGINE))
        has_tests = bool(pairs.selections or self._intent.probes)
        watched, run_tests = self._probes.beside(pairs.watched()), self._probes.with_tests(pairs)
        seen = await self._comparison.finish(sandbox, wanted, watched, run_tests if has_tests else None)
        if self._intent.earlier:
            seen = attribution.keeping(seen, self._intent.earlier, self._intent.out_of_time)
        return attribution.credited(seen, self._probes.cases, self._found.excused)

    async def _taken_apart(self, earlier: Tree, suspects: list[ChangedDefinition]) -> Examination:
        """Compares the users of a wanted change with their earlier selves, both beside that change."""
        paths = tuple(dict.fromkeys(change.path for change in suspects))
        intent = replace(
            self._intent, paths=paths, seconds=self._clock.left(_AFTER_THE_ENGINE), gained=(), earlier=None
        )
        stages = _Stages(Sides(earlier, self._sides.trees[NEW], intent), intent, self._lab)
        await stages._pairs.run_nearest()
        await stages._probes.run(self._found.example)
        again = {(each.path, each.name): each for each in (await stages._compare()).changes}
        names = {(each.path, each.name) for each in suspects}

        def settled(change: ChangedDefinition) -> ChangedDefinition:
            own = again.get((change.path, change.name)) if (change.path, change.name) in names else None
            if own and own.outcome == "same" and own.agreed and not own.mended:
                return replace(
                    change, difference=None, gaps=(), agreed=own.agreed, beyond=own.beyond, fixed=own.fixed
                )
            if own and own.difference and not change.difference:
                return replace(change, difference=own.difference, gaps=())
            return change

        return replace(self._found.seen, changes=tuple(map(settled, self._found.seen.changes)))

    def _weigh_tests(self, shown: SuiteFindings) -> None:
        found, pairs, intent = self._found, self._pairs, self._intent
        found.tests, found.tests_passed = shown.notes, len(pairs.new.cases("pass"))
        found.commands = list(pairs.new.commands.values())
        found.base_commands = list(pairs.base.commands.values())
        found.required = list(_required(shown.notes))
        for note in shown.notes:
            if note.counts and note.outcome != "broken":
                found.general.append(
                    Effect(kind="changed", firm=True, detail=f"{_title(note)}: {note.detail}")
                )
        if intent.drafts:
            return
        found.general += [Effect(kind="untested", detail=why) for why in shown.untested[:3]]
        if pairs.new.out_of_time or pairs.crossed.out_of_time or pairs.base.out_of_time:
            is_command = any(each.failure == "timeout" for each in found.commands) and intent.command_seconds
            why = "--test-timeout gives the command longer" if is_command else intent.out_of_time
            found.general.append(
                Effect(kind="untested", detail=f"the project's tests did not finish ({why})")
            )
            found.unfinished.append(f"Not finished: the project's tests ({why}).")
        elif count := self._far.not_run:
            files = f"{count} other {'file' if count == 1 else 'files'} of tests"
            found.remarks.append(f"Not run: {files}, far from the change. `--tests .` runs them all.")

    def _opened(self, shown: SuiteFindings) -> tuple[dict[str, set[str]], list[str]]:
        """Returns the passing tests that opened each file, and the files that a test lets differ."""
        watched = self._probes.beside(self._pairs.watched())[NEW]
        opened = {
            path: set(tests) & watched.passed for path, tests in self._comparison.opened(watched).items()
        }
        stating = {label + key for key in shown.stating for label in ("", EDITED)}
        return opened, [path for path, tests in opened.items() if tests & stating]

    def _without_meant_files(self, seen: Examination, shown: SuiteFindings) -> Examination:
        """Drops the differences that are owed to a template or a file of data that was meant to differ."""
        differing = [c for c in seen.changes if c.path in self._sides.others and c.difference and not c.crash]
        stated = self._opened(shown)[1] if differing else []
        meant = [c for c in differing if c.path in stated or is_asked_for(self._sides, self._intent, c.path)]
        return replace(seen, changes=tuple(change for change in seen.changes if change not in meant))

    def _weigh_files(self, shown: SuiteFindings) -> None:
        found, sides, pairs = self._found, self._sides, self._pairs
        opened, stated = self._opened(shown)
        others = weigh_others(sides, self._intent, opened, pairs.new.commands, stated)
        found.covered, found.listed = others.covered, others.listed
        moved = {
            edit.old.path for edit in sides.edits if edit.old and edit.new and edit.old.path != edit.new.path
        }
        told = moved | {change.path for change in found.seen.changes}
        found.untouched = [_untouched(sides, path) for path in sides.code if path not in told]
        for path in sides.too_large:
            effect = Effect(kind="untested", where=path, detail=f"{path} is too large to examine")
            found.listed.append(File(path=path, detail="too large to examine", effects=(effect,)))
        gaps = (gap for change in found.seen.changes for gap in change.gaps)
        if any(self._intent.out_of_time in gap.why for gap in gaps):
            found.unfinished.append(f"Not finished: {self._intent.out_of_time}.")

    def _difference(self) -> str | None:
        changes = self._found.seen.changes
        witnesses = (str(change.difference) for change in changes if change.difference)
        # The names in a model's own draft are its own to choose.
        edited = [c for c in changes if c.status == "edited" and not c.was and self._intent.protects_base]
        updated = (
            f"{_title(note)} was edited to match" for note in self._found.tests if note.outcome == "updated"
        )
        return next(iter([*witnesses, *(fact for change in edited for fact in change.facts), *updated]), None)

    async def _measure(self, can_run: bool) -> None:
        """Counts crashes, and times the two trees if they agree and no requirement has decided."""
        found, intent = self._found, self._intent
        crashed = any(change.crash for change in found.seen.changes)
        if "behaviour" in intent.task.recipe.measure and (found.seen.tried or crashed):
            found.measured.append(engine_options.crash_findings(found.seen))
        is_decided = bool(found.difference or crashed or intent.gained or found.required)
        if intent.drafts and is_decided:
            await self._time_draft(intent.drafts, None)
        elif intent.drafts and can_run and any(change.agreed for change in found.seen.changes):
            await self._time_draft(intent.drafts, found.seen)
        elif not (intent.drafts or is_decided or any(effect.is_harm for effect in found.effects)):
            await self._time_files(list(filter(_is_worth_timing, found.seen.changes)))

    async def _time_draft(self, drafts: Drafts, seen: Examination | None) -> None:
        if drafts.main.endswith(".py"):
            timer = self._lab.timers.of(
                self._intent.task, self._sides.python[NEW], drafts.main, drafts.module
            )
            self._found.measured += await timer.race(self._sides.python, seen, self._intent.inputs)

    async def _time_files(self, changes: list[ChangedDefinition]) -> None:
        found, trees = self._found, self._sides.python
        for path in list(dict.fromkeys(each.path for each in changes if each.kind == "function"))[
            :_MOST_FILES_TIMED
        ]:
            seen = timers.for_file(found.seen, [change for change in changes if change.path == path])
            timer = self._lab.timers.of(self._intent.task, trees[NEW], path)
            try:
                async with asyncio.timeout(self._clock.left()):
                    pairs = found.timed[path] = await timer.race(trees, seen, self._intent.inputs)
            except TimeoutError:
                found.remarks.append(f"Not timed: {path} ({self._intent.out_of_time}).")
                return
            found.measured += [(_of(path, before), _of(path, after)) for before, after in pairs]


def _is_worth_timing(change: ChangedDefinition) -> bool:
    return bool(change.agreed and change.timeable) and change.status == "edited" and not change.mended


def _untouched(sides: Sides, path: str) -> ChangedDefinition:
    is_old, is_new = (path in tree for tree in sides.trees)
    return ChangedDefinition(
        path, "", "module", "added" if not is_old else "edited" if is_new else "removed", 1
    )


def _required(notes: list[TestNote]) -> Iterator[Paired]:
    """Yields a pair of findings for each test that was broken or gained.

    A change whose tests had to be edited to match is never better.
    """
    may_gain = not any(note.outcome == "updated" for note in notes)
    for note in notes:
        passing, failing = (Finding(check=_title(note), status=status) for status in ("pass", "fail"))
        if note.outcome == "broken":
            yield passing, failing
        elif note.outcome == "gained" and may_gain:
            yield failing, passing


def _title(note: TestNote) -> str:
    return "::".join(filter(None, (note.path, note.name)))


def _of(path: str, finding: Finding) -> Finding:
    return finding._with(check=f"{finding.check} of {path}")
