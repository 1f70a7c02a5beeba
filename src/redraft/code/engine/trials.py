"""Sets the two trees to work on the same cases, and makes sure of what seems to tell them apart."""

import heapq
import time
from collections.abc import Sequence
from itertools import islice

from redraft.code.engine.blame import blame
from redraft.code.engine.jobs import SKIPPED, CaseRun, Effort, Jobs
from redraft.code.engine.judging import Judge, Trial
from redraft.code.engine.reach import NEW, OLD, Reach
from redraft.code.watching.cases import Case
from redraft.code.watching.resizing import shrinks

_MOST_SUSPECTS, _MOST_SHRINKS = 3, 40
_HANG_SECONDS = 0.6

Runs = list[tuple[Case, CaseRun]]


class Trials:
    def __init__(self, jobs: Jobs, judge: Judge, reaches: list[Reach]) -> None:
        self.all: list[Trial] = []
        self._jobs, self._judge, self._reaches = jobs, judge, reaches
        self._by_sign: dict[str, list[int]] = {}
        """This holds the edits, by index, that a mark or a key may show a case to have touched."""
        for index, reach in enumerate(reaches):
            for sign in {*reach.triggers[OLD], *reach.triggers[NEW], *reach.keys}:
                self._by_sign.setdefault(sign, []).append(index)

    async def search(self, cases: Sequence[Case], effort: Effort, edits: Sequence[Reach]) -> None:
        """Adds trials of the cases, and of mutations of them that are aimed at those edits.

        The new tree mutates, and the old one runs what it found. The old one mutates only if some of its own
        changed code has not run yet, or may look for values that the new tree knows nothing of.
        """
        old = await self._jobs.run(OLD, [case for case in cases if not case.new_only])
        known = [case for case, run in old if run.last_step]
        known += [case for case in cases if case.new_only]
        new = await self._jobs.run(NEW, known, effort)
        first = self._judged(old, new[: len(known)])
        mutated = new[len(known) :]
        is_settled = all(_has_own_difference(reach, first) for reach in edits)
        if is_settled:
            # Only a crash could add to what is known.
            mutated = [(case, run) for case, run in mutated if run.misfit >= 1 or case.new_only]
        old += await self._run_on_old(mutated)
        needs_old = any(map(_may_lose_values, edits)) or self._has_unmet_goals(edits, old)
        if effort.patience and not is_settled and needs_old:
            more_old, more_new = await self._mutate_on_old(old, effort)
            old += more_old
            mutated += more_new
        self.all += first + self._judged(old, mutated)
        # What the mutations have shown to be usual or handled bears on the first trials too.
        for trial in first:
            if trial.outcome != "agrees":
                self._judge.judge(trial)

    async def _run_on_old(self, new: Runs) -> Runs:
        """Runs on the old tree those of the new tree's cases that it can take."""
        cases = [case for case, _ in new if not case.new_only]
        return await self._jobs.run(OLD, cases) if cases else []

    async def _mutate_on_old(self, old: Runs, effort: Effort) -> tuple[Runs, Runs]:
        """Has the old tree mutate one case for each path that it ran. Returns each tree's new runs."""
        parents = list({run.marks: case for case, run in reversed(old) if run.marks}.values())
        found = (await self._jobs.run(OLD, parents, effort))[len(parents) :]
        if not found:
            return [], []
        return found, await self._jobs.run(NEW, [case for case, _ in found])

    def _judged(self, old: Runs, new: Runs) -> list[Trial]:
        """Pairs each new run with its case's old run, and judges the trials that had to do with an edit."""
        old_runs = {case.lines: run for case, run in old}
        paired = [self._pair(case, old_runs.get(case.lines, SKIPPED), run) for case, run in new]
        trials = [trial for trial in paired if trial.touched]
        for trial in trials:
            self._judge.learn(trial)
        for trial in trials:
            self._judge.judge(trial)
        return trials

    def _has_unmet_goals(self, edits: Sequence[Reach], old: Runs) -> bool:
        """Says whether the edits have changed code in the old tree that no case has run without failing."""
        runs = [*(run for _, run in old), *(trial.old for trial in self.all)]
        seen = set[str]().union(*{run.marks for run in runs if run.misfit < 1})
        return any(not reach.goals[OLD].keys() <= seen for reach in edits)

    def _pair(self, case: Case, old: CaseRun, new: CaseRun) -> Trial:
        """Makes a trial of a case's two runs, with the edits that it had to do with."""
        signs = (*old.marks, *new.marks, case.entry)
        indexes = sorted({index for sign in signs for index in self._by_sign.get(sign, ())})
        candidates = (self._reaches[index] for index in indexes)
        return Trial(case, old, new, [reach for reach in candidates if _touches(reach, case, old, new)])

    async def witnesses(self, outcome: str) -> dict[Reach, Trial]:
        """Finds for each definition that is to blame the simplest case with that outcome that holds up."""
        found: dict[Reach, Trial] = {}
        # Where one edit is cleared, the blame may fall on another.
        for _ in range(2):
            blamed = blame(self.all, outcome, self._reaches)
            found = await self._confirm({reach: _suspects(trials) for reach, trials in blamed.items()})
            if found.keys() == blamed.keys():
                break
            # What did not hold up in the first few trials will not in the rest.
            for reach in blamed.keys() - found.keys():
                for trial in blamed[reach]:
                    if trial.outcome == outcome:
                        trial.outcome = "varies"
        return found

    async def _confirm(self, suspects: dict[Reach, list[Trial]]) -> dict[Reach, Trial]:
        """Returns each edit's first suspect that does the same in fresh processes, with more time."""
        asked = [(reach, trial) for reach, trials in suspects.items() for trial in trials]
        cases = [
            trial.case._replace(lines=_lines_needed(trial), seconds=max(_HANG_SECONDS, trial.case.seconds))
            for _, trial in asked
        ]
        found: dict[Reach, Trial] = {}
        for (reach, first), second in zip(asked, await self._run_both(cases, patient=True), strict=True):
            if second.outcome == first.outcome and (_hangs(first) or second.difference == first.difference):
                found.setdefault(reach, second)
            elif _hangs(first):
                self._excuse_hangs(reach)
        return found

    def _excuse_hangs(self, reach: Reach) -> None:
        """Marks every trial of that edit which ran out of time as merely slow."""
        for trial in self.all:
            if reach in trial.touched and _hangs(trial):
                trial.outcome = "slow"

    async def shrink(self, witnesses: dict[Reach, Trial], rounds: int, deadline: float) -> None:
        """Replaces each of the witnesses by a simpler one that has its outcome, round by round."""
        shrinking = {reach: trial for reach, trial in witnesses.items() if not _hangs(trial)}
        for _ in range(rounds):
            if time.monotonic() > deadline:
                return
            asked = [
                (reach, trial.case.variant(lines))
                for reach, trial in shrinking.items()
                for lines in islice(shrinks(trial.case.lines), _MOST_SHRINKS)
            ]
            tried = await self._run_both([case for _, case in asked], patient=False)
            shrinking = {}
            for (reach, _), trial in zip(asked, tried, strict=True):
                if reach in trial.touched and self._is_simpler_witness(trial, witnesses[reach]):
                    trial.case = trial.case._replace(lines=_lines_needed(trial))
                    witnesses[reach] = shrinking[reach] = trial

    def _is_simpler_witness(self, trial: Trial, best: Trial) -> bool:
        """Says whether a trial shows what the best so far does, on an input that is simpler and as fair."""
        if trial.outcome != best.outcome or _hangs(trial) or _simplicity(trial) >= _simplicity(best):
            return False
        return self._judge.standing(trial.case) <= self._judge.standing(best.case)

    async def _run_both(self, cases: list[Case], *, patient: bool) -> list[Trial]:
        """Runs just those cases on both trees, and judges them."""
        if not cases:
            return []
        # One after the other they share a server, whose start would cost more than these short jobs.
        old = await self._jobs.run(OLD, cases, patient=patient)
        new = await self._jobs.run(NEW, cases, patient=patient)
        trials = [self._pair(case, was, now) for (case, was), (_, now) in zip(old, new, strict=False)]
        for trial in trials:
            self._judge.judge(trial)
        return trials


def _touches(reach: Reach, case: Case, old: CaseRun, new: CaseRun) -> bool:
    """Says whether a case ran an edited definition, or was made for one that could not be seen to run."""
    if not reach.triggers[OLD].isdisjoint(old.marks) or not reach.triggers[NEW].isdisjoint(new.marks):
        return True
    if case.entry not in reach.keys:
        return False
    never_began = not old.marks or (not new.marks and "raised" in new.last_step)
    return never_began or reach.edit.place.part.kind != "function"


def _may_lose_values(reach: Reach) -> bool:
    """Says whether an edit changes a value or stops reading a name. Either may be a table or a pattern."""
    old, new = reach.edit.old, reach.edit.new
    if old is None:
        return False
    if new is None or old.part.kind == "value":
        return True
    return bool(old.part.reads - new.part.reads)


def _has_own_difference(reach: Reach, trials: list[Trial]) -> bool:
    """Says whether a trial differs that ran this edit and no other."""
    return any(trial.outcome in ("differs", "crashes") and trial.touched == [reach] for trial in trials)


def _suspects(trials: list[Trial]) -> list[Trial]:
    """Picks the simplest few trials to confirm, or only one if that hangs, which takes long."""
    simplest = heapq.nsmallest(_MOST_SUSPECTS, trials, key=_simplicity)
    return simplest[:1] if _hangs(simplest[0]) else simplest


def _lines_needed(trial: Trial) -> tuple[str, ...]:
    return trial.case.lines[: trial.length]


def _simplicity(trial: Trial) -> tuple[object, ...]:
    """Returns a key that sorts trials with the fairest, shortest and smallest input first."""
    lines = _lines_needed(trial)
    return trial.case.standing, len("".join(lines)) // 4, trial.size, "-" in lines[-1], lines


def _hangs(trial: Trial) -> bool:
    return "timeout" in trial.old.last_step or "timeout" in trial.new.last_step
