"""Sums up what every source of inputs showed of each changed definition."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from redraft.code.engine import gaps, reporting
from redraft.code.engine.blame import blame
from redraft.code.engine.judging import Trial
from redraft.code.engine.live import LiveComparison, LiveTrial
from redraft.code.engine.reach import OLD, SIDES, Reach
from redraft.code.engine.results import ChangedDefinition, Examination, Gap, Witness
from redraft.code.engine.search import Search
from redraft.code.engine.watch_list import WatchList
from redraft.code.watching.cases import Names

AnyTrial = TypeVar("AnyTrial", bound=Trial)

_OUTCOMES = ("crashes", "differs", "mended")
_LITERAL = re.compile(r"'[^']*'|(?<![\w.])-?\d[\d.]*")


class Summary:
    """Turns the live trials, and those of a search, into one `Change` for each edit."""

    def __init__(self, watch: WatchList, live: LiveComparison) -> None:
        self._watch, self._live = watch, live
        counted: list[Trial] = [t for t in live.trials if t.outcome == "agrees" or live.counts(t)]
        self._blamed = {outcome: blame(counted, outcome, watch.reaches) for outcome in _OUTCOMES}
        self.agreed = sum(
            trial.outcome == "agrees" and bool(trial.touched) for trial in _distinct(live.trials)
        )
        """How many live calls ran some of the change, and gave the same."""

    def has_witness(self, reach: Reach) -> bool:
        """Says whether a live call has shown a crash or a difference that is blamed on this edit."""
        return reach in self._blamed["crashes"] or reach in self._blamed["differs"]

    def of(self, reaches: Sequence[Reach], search: Search | None, unfinished: str) -> Examination:
        """Sums up those edits. `unfinished` says why the search did not begin or did not end."""
        changes = [self._change(reach, search, unfinished) for reach in reaches]
        if search is None:
            return Examination(tuple(changes))
        return replace(
            reporting.summary(search.trials, search.jobs.names),
            changes=(*search.broken, *changes),
            large_workloads=reporting.workloads(search.large, search.jobs.names),
        )

    def _change(self, reach: Reach, search: Search | None, unfinished: str) -> ChangedDefinition:
        """Sums up one edit: its witnesses, how many inputs agreed, and what was left unexamined."""
        trials: list[Trial] = [*self._live.of(reach)]
        trials += [trial for trial in search.trials if reach in trial.touched] if search else []
        crash, difference, mended = (self._witness(reach, outcome, search) for outcome in _OUTCOMES)
        is_shown = crash or difference or reach.edit.facts
        agreeing = [trial for trial in _distinct(trials) if trial.outcome == "agrees"]
        beyond = sum(not trial.case.given or trial.case.origin == "your workload" for trial in agreeing)
        return replace(
            reporting.unrun(reach.edit, *([] if is_shown else self._gaps(reach, trials, search, unfinished))),
            agreed=len(agreeing),
            beyond=beyond,
            fixed=not beyond and (self._live.is_fixed(reach) or reach.takes_nothing),
            elsewhere=_differs_elsewhere(trials),
            timeable=any(t.is_workload and not isinstance(t, LiveTrial) for t in agreeing),
            crash=crash,
            difference=difference,
            mended=mended,
        )

    def _witness(self, reach: Reach, outcome: str, search: Search | None) -> Witness | None:
        """Returns the best witness of that outcome for an edit.

        One that is written as source comes first, since it is small and can be pasted into a test.
        """
        if search and reach in search.witnesses.get(outcome, {}):
            return reporting.witness(search.witnesses[outcome][reach], search.jobs.names)
        return _live_witness(self._blamed[outcome].get(reach, []))

    def _gaps(self, reach: Reach, trials: list[Trial], search: Search | None, unfinished: str) -> list[Gap]:
        """Lists what was not examined of an edit that showed no difference."""
        ran = search.ran if search else [self._live.covered(side) for side in SIDES]
        found = [*gaps.gaps(reach, trials, ran), *gaps.unshowable(reach), *self._doubts(reach)]
        found += search.doubts.get(reach, []) if search else []
        is_tested = any(reach.triggers[side] & self._live.covered(side) for side in SIDES)
        failure = unfinished or (search.import_failure if search else None)
        if unfinished and any(
            t.outcome in ("differs", "crashes") and not isinstance(t, LiveTrial) for t in trials
        ):
            return [gaps.whole(reach, unfinished)]
        if failure and not is_tested and not any(trial.outcome == "agrees" for trial in trials):
            return [gaps.whole(reach, failure)] if found or unfinished else []
        by_tests = any(reach.triggers[OLD] & marks for marks in self._live.sightings[OLD].marks.values())
        return found or list(gaps.only_tested(reach, trials) if by_tests else ())

    def _doubts(self, reach: Reach) -> list[Gap]:
        """Names a live difference that could not be held against it, and is no agreement either."""
        trials = self._live.of(reach)
        is_explained = any(self.has_witness(other) for other in self._watch.reaches)
        unconfirmed = [t for t in trials if t.outcome == "unconfirmed" and self._live.counts(t)]
        is_noisy = any(t.outcome in ("agrees", "varies") and t.was_masked for t in trials)
        if unconfirmed and not (is_explained or is_noisy):
            why = f"{_live_witness(unconfirmed)}, though that may be noise"
            return [Gap(why, (reach.edit.place.part.line,))]
        private: list[Trial] = [t for t in trials if not self._live.counts(t)]
        return reporting.direct_difference(reach, private, Names()) if self._watch.stands_alone(reach) else []

    def of_data(self, opened: Mapping[str, set[str]]) -> Iterator[ChangedDefinition]:
        """Yields a change for each changed file of data, given the tests that opened it.

        A call that differs though no edit had to do with it is owed to a changed file of its test's.
        """
        left = [trial for trial in self._live.trials if not trial.touched]
        for path, tests in opened.items():
            own = [trial for trial in left if trial.key.test in tests]
            left = [trial for trial in left if trial not in own or trial.outcome == "agrees"]
            crash, difference, mended = (_live_witness([t for t in own if t.outcome == o]) for o in _OUTCOMES)
            agreeing = [
                t for t in _distinct(self._live.trials) if t.key.test in tests and t.outcome == "agrees"
            ]
            yield ChangedDefinition(
                path,
                "",
                "module",
                "edited",
                1,
                agreed=len(agreeing),
                beyond=sum(trial.case.varied for trial in agreeing),
                crash=crash,
                difference=difference,
                mended=mended,
            )


def _distinct(trials: Sequence[AnyTrial]) -> list[AnyTrial]:
    """Keeps one trial for each input. A live call and its plain repeat are one."""
    found: dict[object, AnyTrial] = {}
    for trial in trials:
        key = trial.key[:4] if isinstance(trial, LiveTrial) and trial.case.given else trial
        if key not in found or trial.outcome == "agrees":
            found[key] = trial
    return list(found.values())


def _live_witness(trials: Sequence[Trial]) -> Witness | None:
    """Returns the plainest of those live trials as a witness, or None if there is none."""

    def plainness(trial: Trial) -> tuple[int, ...]:
        return trial.case.varied, trial.case.standing, len(trial.case.lines), len("".join(trial.case.lines))

    trial = min(trials, key=plainness, default=None)
    found = reporting.witness(trial, Names())
    return (
        replace(found, lender=trial.key.test or "the test command")
        if found and isinstance(trial, LiveTrial)
        else None
    )


def _differs_elsewhere(trials: Sequence[Trial]) -> bool:
    """Says whether the edit does more than answer the tests: it gives another result, or on other input."""

    def values(trial: Trial) -> list[str]:
        return [repr(step.get("value")) for step in trial.new.record["steps"]]

    def literals(trial: Trial) -> set[str]:
        return set(_LITERAL.findall(" ".join(trial.case.lines)))

    unlike = [t for t in trials if t.outcome in (*_OUTCOMES, "aside", "unconfirmed", "ran")]
    own = [trial for trial in unlike if trial.case.given]
    results, known = {values(trial)[-1] for trial in own}, [literals(trial) for trial in own]
    return any(
        results.isdisjoint(values(trial)) or not any(each <= literals(trial) for each in known)
        for trial in unlike
        if not trial.case.given
    )
