"""Gathers the cases that a search starts from: what was recorded, what was written, and what is generated."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

from redraft.brief.request.code.inputs import AllowedInputs
from redraft.brief.request.code.literals import LONGEST
from redraft.code.engine import seed_cases
from redraft.code.engine.jobs import Jobs, Script
from redraft.code.engine.reach import NEW, OLD, Reach, uses_floats
from redraft.code.engine.watch_list import WatchList
from redraft.code.engine.watched_runs import Sightings
from redraft.code.inputs import variants
from redraft.code.inputs.calls import TRIALS_A_GUESS, Calls, Misfit
from redraft.code.inputs.first_cases import distinct, first_cases
from redraft.code.watching.cases import Case
from redraft.text.python.literals import expression
from redraft.text.python.tree import Place


@dataclass(frozen=True)
class SearchOptions:
    """Says where inputs come from besides the tests, and how long to look."""

    scripts: tuple[Script, ...] = ()
    """These are the request's examples."""
    allowed: AllowedInputs = field(default_factory=lambda: AllowedInputs(""))
    proposals: tuple[str, ...] = ()
    """A model suggested these calls. Only their literal arguments are used."""
    workloads: tuple[str, ...] = ()
    """These are the user's own statements, which are compared as they stand."""
    at_scale: bool = False
    """Some cases are tried with long lists too, so that methods and functions of objects can be timed."""
    thorough: bool = False
    """Private functions are called directly too, and lists are passed as iterators, as suits a library."""
    seconds: float = 120
    """What has not been examined in this time, by the clock, is reported as not run."""
    out_of_time: str = "the time ran out"


class Seeder:
    """Makes the seed cases for some of the edits."""

    def __init__(self, watch: WatchList, reaches: list[Reach], jobs: Jobs, options: SearchOptions) -> None:
        self._watch, self._reaches, self._jobs, self._options = watch, reaches, jobs, options
        self._old, self._names = watch.trees[OLD], jobs.names
        self.calls = [
            Calls(tree, jobs.names, options.allowed, confined=jobs.sandbox.confined) for tree in watch.trees
        ]

    async def recorded(self, paths: Sequence[str], sightings: Sequence[Sightings]) -> list[Case]:
        """Gathers the calls that the tests, the request's examples and the files' doctests make."""
        cases = [case for side in reversed(sightings) for case in side.cases]
        users = {key for reach in self._reaches for key in reach.users}
        if scripts := (*self._options.scripts, *seed_cases.doctests(self._old, paths, users)):
            entries = [place.key for reach in self._reaches for place in reach.entries]
            cases += await self._jobs.record(scripts, entries)
        by_lines = {case.lines: case for case in cases}
        return [
            case._replace(new_only=not self._watch.part_in_base(case.entry)) for case in by_lines.values()
        ]

    async def all_cases(self, recorded: list[Case]) -> list[Case]:
        """Lists the distinct cases to start from, with those that someone wrote first."""
        entries = self._entries()
        known = [case for case in recorded if case.entry in entries or self._watch.is_public(case.entry)]
        known += self._written(list(entries.values()))
        cases = [*known, *await self.generated(OLD, list(entries.values()), known)]
        cases += self._variants(known, [case for case in cases if case.entry in entries])
        for reach in self._reaches:
            if reach.edit.old and seed_cases.is_table(reach):
                cases += seed_cases.reading_of_value(self._old, self._names, reach.edit.old)
        cases += [
            case._replace(new_only=True) for case in await self.generated(NEW, self._new_entries(), known)
        ]
        entry = self._reaches[0].edit.place.key
        cases += [
            Case((each,), entry, "your workload", given=True, seconds=5) for each in self._options.workloads
        ]
        return distinct(cases)

    def _entries(self) -> dict[str, Place]:
        """Returns by key the definitions of the old tree through which the edits can be reached."""
        edited = [place for reach in self._reaches if not reach.is_new for place in reach.entries]
        displaced = [place for reach in self._reaches for place in reach.displaced]
        return {place.key: place for place in (*edited, *displaced)}

    def _new_entries(self) -> list[Place]:
        """Lists what can be called in a way that only the new tree allows."""
        edits = [reach.edit for reach in self._reaches if reach.entries]
        places = [edit.place for edit in edits if not edit.old or seed_cases.takes_more(edit)]
        return [place for place in places if place.part.kind in ("function", "program")]

    def _written(self, entries: list[Place]) -> list[Case]:
        """Lists the literal calls of the entries in their own modules, and those that a model proposed."""
        texts = [text for text in self._options.proposals if len(text) <= LONGEST]
        proposals = list(filter(None, map(expression, texts)))
        return [
            case for place in entries for case in seed_cases.written(self._old, self._names, place, proposals)
        ]

    def _variants(self, known: list[Case], cases: list[Case]) -> list[Case]:
        """Varies the arguments and dates of the `known` cases, and the class or zone of any `cases`."""
        parameters = {name for reach in self._reaches for name in seed_cases.names_at_stake(reach)}
        found = variants.with_other_arguments(self.calls[OLD], known, parameters)
        found += variants.with_other_lists(known)
        found += variants.on_other_days(known)
        if self._options.thorough:
            found += variants.with_iterators(self.calls[OLD], known, self._watch.trees[NEW])
        classes = [
            place for reach in self._reaches for place in seed_cases.classes_at_stake(self._old, reach.edit)
        ]
        for place in dict.fromkeys(classes):
            found += variants.with_a_subclass(
                cases, self._names.of(self._old.name(place.path), place.part.name)
            )
        if any(reach.minds_time for reach in self._reaches):
            found += variants.in_other_zones(cases, self._names)
        return found

    async def generated(self, side: int, entries: list[Place], known: list[Case]) -> list[Case]:
        """Generates cases for definitions of one tree, having learnt what they take from `known` ones."""
        calls, keys = self.calls[side], {place.key for place in entries}
        callable_entries = [place for place in entries if place.part.kind != "program"]
        await calls.prepare(callable_entries, known, lambda cases: self._misfits(side, cases, keys))
        self._jobs.methods = calls.methods | self._jobs.methods
        edited = {key for reach in self._reaches for key in reach.keys}
        floats_differ = any(
            uses_floats(reach.edit.old) != uses_floats(reach.edit.new) for reach in self._reaches
        )
        found = []
        for rank, place in enumerate(entries):
            found += self._without_calls(side, place)
            if place.part.kind in ("function", "class") or place.part.owner:
                thorough = place.key in edited or rank < 2
                found += first_cases(calls, place, thorough=thorough, floats_differ=floats_differ)
        return found

    def _without_calls(self, side: int, place: Place) -> list[Case]:
        """Lists the cases that read a value or run a program."""
        tree = self._watch.trees[side]
        if place.part.kind != "program":
            return seed_cases.reading_of_value(tree, self._names, place)
        module = tree.module(place.path)
        # A `__main__` block may do anything, so it is given made-up arguments only when confined.
        may_run = self._jobs.sandbox.confined or (module and module.is_script)
        return seed_cases.runs_of_program(tree, self._names, place) if may_run else []

    async def _misfits(self, side: int, cases: list[Case], entries: set[str]) -> list[Misfit]:
        """Tries guessed arguments on one tree.

        Where several guesses suit an old entry, the new tree is asked.
        """
        runs = await self._jobs.run(side, cases)
        suited = [case for case, run in runs if run.misfit == 0 and case.entry in entries]
        counts = Counter(case.entry for case in suited)
        tied = [case for case in suited if counts[case.entry] > TRIALS_A_GUESS]
        refused = set()
        if side == OLD and tied:
            refused = {case.lines for case, run in await self._jobs.run(NEW, tied) if run.has_wrong_type}
        return [Misfit(run.misfit, case.lines in refused) for case, run in runs]
