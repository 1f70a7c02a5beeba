"""Compares the calls that the tests make in the two trees, and the variations of those calls."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from redraft.code.engine import gaps, live_judging, noise, planning
from redraft.code.engine.differences import Difference
from redraft.code.engine.jobs import CaseRun
from redraft.code.engine.judging import Trial
from redraft.code.engine.ordering import order_of
from redraft.code.engine.reach import NEW, OLD, SIDES, Reach
from redraft.code.engine.watch_list import WatchList
from redraft.code.engine.watched_runs import MALFORMED, CallKey, Record, RunTests, Sightings, Watched
from redraft.code.watching.live_calls import IMPORT, PROCESS, TEST

_MOST_TESTS_AGAIN, _MOST_OF_A_KIND = 16, 3
_MOST_TESTS_VARIED_HARDER = 3
_ENOUGH_VARIED = 12
_TELLING = ("differs", "crashes", "mended")


@dataclass(eq=False)
class LiveTrial(Trial):
    """One call of a test's, or a variation of it, as both trees made it."""

    key: CallKey = field(kw_only=True)
    was_masked: bool = False
    """It seemed to differ, and has been run again."""


class LiveComparison:
    """Pairs the two trees' live calls, and confirms each difference by running its test again."""

    def __init__(self, watch: WatchList, data: Sequence[str], watched: tuple[Watched, Watched]) -> None:
        self._watch, self._data, self._watched = watch, data, watched
        self.sightings = Sightings.of(watched[OLD]), Sightings.of(watched[NEW])
        self.trials: list[LiveTrial] = []
        """Those that had to do with the change. A difference among them has been seen twice."""
        self._in_place = False
        self._ambient = [reach for reach in watch.reaches if self._is_ambient(reach)]

    def _is_ambient(self, reach: Reach) -> bool:
        """Says whether it may bear on a call in which none of it runs."""
        on_import = any(reach.triggers[side] & self.sightings[side].marks_outside for side in SIDES)
        return reach.is_ambient or (on_import and not reach.is_new)

    async def compare(self, run_tests: RunTests | None, *, confined: bool) -> None:
        """Compares the tests' calls and their variations. If it is cancelled, what agreed so far is kept.

        Only where the tests are `confined` may a varied call start a process.
        """
        old, new = (sightings.calls for sightings in self.sightings)
        real = self._paired(old, {key: each for key, each in new.items() if key.variation is None})
        suspects = self._keep_all_but_suspects(real)
        if run_tests:
            suspects += self._keep_all_but_suspects(await self._varied(run_tests))
        # In a library, calls that are written as source go further, and need no more runs of its tests.
        if run_tests and not suspects and planning.uses_packages(self._watch):
            suspects = self._keep_all_but_suspects(await self._varied_harder(run_tests))
        if run_tests and not suspects and confined:
            suspects = self._keep_all_but_suspects(await self._varied_past_processes(run_tests))
        unpaired = self._lacking_a_pair()
        try:
            if (suspects or unpaired) and run_tests:
                await self._confirm([*suspects, *unpaired], run_tests)
        finally:
            for trial in suspects:
                if trial not in self.trials:
                    trial.outcome = "unconfirmed"
                    self.trials.append(trial)
        self._forget_consequences()

    def _keep_all_but_suspects(self, trials: list[LiveTrial]) -> list[LiveTrial]:
        """Returns the trials that seem to differ, which must be confirmed first, and keeps the others."""
        self.trials += [trial for trial in trials if trial.outcome not in _TELLING]
        return [trial for trial in trials if trial.outcome in _TELLING]

    def _lacking_a_pair(self) -> list[LiveTrial]:
        """Lists calls whose arguments may differ only by noise, for edits that have no others to go by."""
        agreeing = {reach for trial in self.trials if trial.outcome == "agrees" for reach in trial.touched}
        return [t for t in self.trials if t.outcome == "unpaired" and not agreeing.issuperset(t.touched)]

    async def _varied(self, run_tests: RunTests) -> list[LiveTrial]:
        """Has the base replay the variations that the new tree chose."""
        sightings = self.sightings[NEW]
        if sightings.want_a_fork:
            self._in_place = True
            plan = {**planning.exploring(self._watch, self._data), "in_place": True, "recording_seconds": 0}
            sightings = Sightings.of(await run_tests(NEW, plan, sightings.want_a_fork[:_MOST_TESTS_AGAIN]))
        repeats = _repeats(sightings.calls)
        # Only a test that the base runs too can be replayed there.
        tests = self.sightings[OLD].marks
        repeats = {k: each for k, each in repeats.items() if k.test in tests or k.test.endswith(IMPORT)}
        replayed = await self._replay(OLD, repeats, run_tests) if repeats else {}
        return self._paired(_repeats(replayed), repeats)

    async def _varied_harder(self, run_tests: RunTests) -> list[LiveTrial]:
        """Varies a few tests' calls at greater length, if some edit has not been examined enough.

        The tree that has those lines explores, since only there do its comparisons show what they want.
        """
        unmet = self._unmet_sides()
        tests = self._nearest_tests(list(unmet))
        if self._in_place or not tests:
            return []
        side = OLD if any(OLD in sides for sides in unmet.values()) else NEW
        tried = _by_loan({trial.key: trial.new.record for trial in self.trials})
        plan = planning.exploring_harder(self._watch, side, self._data, tried)
        explored = _repeats(Sightings.of(await run_tests(side, plan, tests)).calls)
        known = {trial.key for trial in self.trials}
        explored = {key: each for key, each in explored.items() if key not in known}
        if not explored:
            return []
        replayed = _repeats(await self._replay(1 - side, explored, run_tests))
        return self._paired(explored, replayed) if side == OLD else self._paired(replayed, explored)

    def _unmet_sides(self) -> dict[Reach, set[int]]:
        """Returns the edits that have not wholly run, or only on the tests' own calls, with their sides."""
        ran = [self.covered(side) for side in SIDES]
        found: dict[Reach, set[int]] = {}
        for reach in (
            each for each in self._watch.reaches if each.edit.old and (each.edit.new or each.edit.hooked_into)
        ):
            for side, need in gaps.unmet(reach, self.of(reach), ran):
                if side == OLD or not need.only_raises:
                    found.setdefault(reach, set()).add(side)
            if reach.dropped_effects:
                found.setdefault(reach, {OLD})
            if reach.goals[NEW] and self._lacks_variations(reach):
                found.setdefault(reach, {NEW})
        return found

    def _lacks_variations(self, reach: Reach) -> bool:
        """Says whether no varied call has agreed on an edit, though its calls have something to vary."""
        is_varied = any(trial.case.varied and trial.outcome == "agrees" for trial in self.of(reach))
        return not (is_varied or self.is_fixed(reach))

    async def _varied_past_processes(self, run_tests: RunTests) -> list[LiveTrial]:
        """Varies in place the calls that start a process, since a fork is stopped at that point."""
        wanting = [reach for reach in self._watch.reaches if self._lacks_variations(reach)]
        own = (trial for reach in wanting for trial in self.of(reach) if trial.key.entry != PROCESS)
        starting = (trial.key.test for trial in own if "processes" in trial.new.record["effects"])
        tests = list(dict.fromkeys(starting))[:_MOST_TESTS_VARIED_HARDER]
        if self._in_place or not tests:
            return []
        self._in_place = True
        plan = {**planning.exploring_harder(self._watch, NEW, self._data, {}), "in_place": True}
        explored = _repeats(Sightings.of(await run_tests(NEW, plan, tests)).calls)
        replayed = _repeats(await self._replay(OLD, explored, run_tests)) if explored else {}
        self.trials = [trial for trial in self.trials if trial.key not in explored]
        return self._paired(replayed, explored)

    def _nearest_tests(self, reaches: list[Reach]) -> list[str]:
        """Chooses the tests whose calls ran most of those edits' changed lines, and then of their others.

        If no call was borrowed, they can all be written as source, and the search does better with them.
        """
        trials = [trial for trial in self.trials if any(reach in reaches for reach in trial.touched)]
        if all(trial.key.variation is None for trial in trials):
            return []
        goals = {mark for reach in reaches for side in SIDES for mark in reach.goals[side]}
        ran: dict[str, set[str]] = {}
        for trial in trials:
            ran.setdefault(trial.key.test, set()).update(trial.old.marks, trial.new.marks)
        ranked = sorted(ran, key=lambda test: (-len(ran[test] & goals), -len(ran[test])))
        return ranked[:_MOST_TESTS_VARIED_HARDER]

    async def _replay(
        self, side: int, calls: dict[CallKey, Record], run_tests: RunTests, *, again: int = 0
    ) -> dict[CallKey, Record]:
        """Runs the tests of those calls. Run `again`, chance falls otherwise, and each call has a fork."""
        replay = _by_loan(calls)
        plan = planning.observing(self._watch, side, self._data)
        plan = planning.replaying(plan, replay, seed=again, singly=bool(again), in_place=self._in_place)
        return Sightings.of(await run_tests(side, plan, list(replay), again=again)).calls

    def _paired(self, old: dict[CallKey, Record], new: dict[CallKey, Record]) -> list[LiveTrial]:
        """Judges each call that both trees made, and returns those that had to do with the change."""
        found = []
        for key in (key for key in new if key in old):
            with suppress(*MALFORMED, RecursionError):
                trial = self._trial(key, old[key], noise.on_one_clock(old[key], new[key]))
                if trial.touched or (self._data and trial.outcome not in ("unknown", "unpaired")):
                    found.append(trial)
        return found

    def _trial(self, key: CallKey, old: Record, new: Record) -> LiveTrial:
        """Judges one call from its two records, and works out which edits it bears on."""
        marks = live_judging.marks_of(old), live_judging.marks_of(new)
        touched = [r for r in self._watch.reaches if any(r.triggers[side] & marks[side] for side in SIDES)]
        case = live_judging.case_of(key, new)
        trial = LiveTrial(case, CaseRun(old, marks[OLD]), CaseRun(new, marks[NEW]), touched, key=key)
        order = order_of([reach.edit.old.part for reach in touched if reach.edit.old])
        rules = live_judging.Rules(
            order,
            test_passed=key.test in self._watched[OLD].passed,
            compares_messages=any(r.drops_wording for r in touched) and not any(r.rewords for r in touched),
        )
        try:
            trial.outcome, trial.difference = live_judging.judge(old, new, case, rules)
        except MALFORMED:
            # The other calls must not clear an edit while this one could not be read.
            trial.outcome = "unconfirmed"
            trial.difference = Difference("has one outcome", "has one that could not be set beside it")
        trial.length = len(case.lines)
        if trial.outcome in _TELLING and key.entry == PROCESS:
            trial.touched = touched or self._run_by_a_child(key.test, case.lines[-1])
        elif trial.outcome in _TELLING and not touched:
            trial.touched = [*self._ambient, *self._run_before(key)]
        if trial.outcome == "agrees":
            # The call of a function is seen from inside its decorators, and so shows nothing of them.
            trial.touched = [r for r in touched if not (r.redecorates and key.entry in r.keys)]
        return trial

    def _run_before(self, key: CallKey) -> list[Reach]:
        """Lists the edits that a request may feel without running them, since its test has run them."""
        if not key.entry.startswith("client:"):
            return []
        marks = [sightings.marks.get(key.test, set()) for sightings in self.sightings]
        edited = [reach for reach in self._watch.reaches if not (reach.is_new or reach in self._ambient)]
        return [reach for reach in edited if any(reach.has_run(side, marks[side]) for side in SIDES)]

    def _run_by_a_child(self, test: str, command: str) -> list[Reach]:
        """Lists the edits that a test's child process may have run.

        A script that is started by its path cannot be watched, so each edit in it is a suspect.
        """
        marks = [sightings.marks_of_children.get(test, set()) for sightings in self.sightings]
        return [
            reach
            for reach in self._watch.reaches
            if any(reach.triggers[side] & marks[side] for side in SIDES)
            or reach.edit.place.path.rpartition("/")[2] in command
        ]

    async def _confirm(self, suspects: list[LiveTrial], run_tests: RunTests) -> None:
        """Runs both trees again. What varies between the base's runs is masked, and the rest must persist."""
        chosen = _sample(suspects)
        if self._in_place and any(trial.key.variation for trial in chosen):
            # Varying in place disturbs the tests, so their own calls need a run apart.
            await self._confirm_together([t for t in chosen if t.key.variation is None], run_tests)
            chosen = [trial for trial in chosen if trial.key.variation is not None]
        await self._confirm_together(chosen, run_tests)

    async def _confirm_together(self, chosen: list[LiveTrial], run_tests: RunTests) -> None:
        """Runs those trials' tests again in both trees, and judges each anew with its noise masked."""
        if not chosen:
            return
        calls = {trial.key: trial.new.record for trial in chosen}
        old, new = await asyncio.gather(*(self._replay(side, calls, run_tests, again=1) for side in SIDES))
        for first in (trial for trial in chosen if trial.key in old and trial.key in new):
            key, was, now = first.key, first.old.record, first.new.record
            with suppress(*MALFORMED, RecursionError):
                # The new record has been set to the old one's clock already.
                one = self._trial(key, *noise.masked(was, old[key], {**now, "clock": was["clock"]}))
                other = self._trial(key, *noise.masked(old[key], was, new[key]))
                settled = one if other.outcome in _TELLING or one.outcome not in _TELLING else other
                first.outcome, first.difference, first.touched = (
                    settled.outcome,
                    settled.difference,
                    settled.touched,
                )
                first.was_masked = True
                if first not in self.trials:
                    self.trials.append(first)

    def _forget_consequences(self) -> None:
        """Sets aside a test's later differences once a call of it has differed, as mere results."""
        ends: dict[str, int] = {}
        for trial in self.trials:
            if (
                trial.key.variation is None
                and trial.outcome in (*_TELLING, "unconfirmed")
                and self.counts(trial)
            ):
                end = trial.new.record["span"][1]
                ends[trial.key.test] = min(end, ends.get(trial.key.test, end))
        starts = {
            key[:4]: each["span"][0]
            for key, each in self.sightings[NEW].calls.items()
            if key.variation is None
        }
        for trial in self.trials:
            if trial.outcome in _TELLING and starts.get(trial.key[:4], 0) > ends.get(trial.key.test, 1 << 30):
                trial.outcome, trial.difference = "unknown", None

    def counts(self, trial: LiveTrial) -> bool:
        """Says whether a caller would see the difference.

        A private function answers only for inputs that it was really given, or that the base provides for.
        """
        entry = trial.key.entry
        if entry == TEST:
            return self._watch.private_names.isdisjoint(trial.new.record["names"])
        if entry.startswith("client:") or self._watch.is_outward(entry):
            return True
        is_alone = all(self._watch.stands_alone(reach) for reach in trial.touched)
        is_real = trial.case.given or live_judging.is_provided_for(trial.old.record)
        if not (is_real and is_alone):
            return False
        return not live_judging.differs_only_in_type(trial.old.record, trial.new.record)

    def covered(self, side: int) -> set[str]:
        """Returns the marks that ran on import, or in a test that passes on the new tree."""
        sightings, passed = self.sightings[side], self._watched[NEW].passed
        return sightings.marks_outside.union(*(m for test, m in sightings.marks.items() if test in passed))

    def is_fixed(self, reach: Reach) -> bool:
        """Says whether its calls were looked at for something to vary, and had nothing."""
        looked = [t.new.record["variable"] for t in self.of(reach) if "variable" in t.new.record]
        return bool(looked) and not any(looked)

    def has_said_enough(self, reach: Reach) -> bool:
        """Says whether its live calls have been varied so often that a longer search would add little."""
        compared = ("agrees", *_TELLING)
        return sum(t.case.varied and t.outcome in compared for t in self.of(reach)) >= _ENOUGH_VARIED

    def of(self, reach: Reach) -> list[LiveTrial]:
        """Lists the trials that had to do with an edit."""
        return [trial for trial in self.trials if reach in trial.touched]


def _repeats(calls: dict[CallKey, Record]) -> dict[CallKey, Record]:
    """Keeps the calls that the watcher made again, and leaves out the tests' own."""
    return {key: record for key, record in calls.items() if key.variation is not None}


def _by_loan(calls: dict[CallKey, Record]) -> planning.Variations:
    """Groups the variations that those calls were, by their test and by the call that was borrowed."""
    found: planning.Variations = {}
    for key, record in calls.items():
        of_test = found.setdefault(key.test, {})
        if key.variation is not None and record["variation"] not in of_test.setdefault(record["loan"], []):
            of_test[record["loan"]].append(record["variation"])
    return found


def _sample(suspects: Iterable[LiveTrial]) -> list[LiveTrial]:
    """Chooses what to run again: a few of each kind of difference, and the tests' own calls first."""
    turns: Counter[Any] = Counter()
    ranked = []
    for trial in sorted(suspects, key=lambda trial: (trial.case.varied, trial.case.standing)):
        kind = trial.key.entry, trial.outcome, tuple(map(id, trial.touched)), trial.case.varied
        turns[kind] += 1
        ranked.append((turns[kind], trial))
    ranked.sort(key=lambda pair: pair[0])
    tests = list(dict.fromkeys(trial.key.test for _, trial in ranked))[:_MOST_TESTS_AGAIN]
    return [
        t for turn, t in ranked if t.key.test in tests and (not t.case.varied or turn <= 4 * _MOST_OF_A_KIND)
    ]
