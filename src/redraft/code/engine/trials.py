"""Sets the two trees to work on the same cases, and makes sure of what seems to tell them apart."""

import asyncio
import time
from collections.abc import Sequence
from itertools import islice

from redraft.code.engine.blame import blame
from redraft.code.engine.jobs import CaseRun, Effort, Jobs
from redraft.code.engine.judging import Judge, Trial
from redraft.code.engine.reach import NEW, OLD, Reach
from redraft.code.watching.cases import Case
from redraft.code.watching.resizing import shrinks

_NOT_RUN = CaseRun({"skipped": True})
_SUSPECTS, _SMALLER, _ROUNDS = 3, 40, 4
_HANG_SECONDS = 0.6


class Trials:
    def __init__(self, jobs: Jobs, judge: Judge, reaches: list[Reach]) -> None:
        self.all: list[Trial] = []
        self._jobs, self._judge, self._reaches = jobs, judge, reaches

    async def search(self, cases: Sequence[Case], effort: Effort) -> None:
        """Each tree varies the cases by its own branches, and the other then runs what it found."""
        old = await self._jobs.run(OLD, [case for case in cases if not case.new_only], effort)
        known = [case for case, seen in old if "skipped" not in seen.record]
        known += [case for case in cases if case.new_only]
        new = await self._jobs.run(NEW, known, effort)
        more = [case for case, _ in new[len(known) :] if not case.new_only]
        old += await self._jobs.run(OLD, more) if more else []
        before = {case.lines: seen for case, seen in old}
        found = [self._trial(case, before.get(case.lines, _NOT_RUN), seen) for case, seen in new]
        found = [trial for trial in found if trial.touched]
        for trial in found:
            self._judge.learn(trial)
        for trial in found:
            self._judge.judge(trial)
        self.all += found

    def _trial(self, case: Case, old: CaseRun, new: CaseRun) -> Trial:
        def touches(reach: Reach) -> bool:
            ran = reach.triggers[OLD] & old.marks or reach.triggers[NEW] & new.marks
            never_began = not new.marks and "raised" in new.record.get("steps", [{}])[-1]
            inert = reach.edit.place.part.kind != "function" or never_began or not old.marks
            return bool(ran) or (case.entry in reach.keys and inert)

        return Trial(case, old, new, list(filter(touches, self._reaches)))

    async def witnesses(self, outcome: str, shrink_until: float) -> dict[Reach, Trial]:
        """For each definition that is to blame, the simplest case with that outcome that holds up."""
        found: dict[Reach, Trial] = {}
        for _ in range(2):
            blamed = blame(self.all, outcome, self._reaches)
            suspects = {
                reach: sorted(each, key=self._simplicity)[:_SUSPECTS] for reach, each in blamed.items()
            }
            found = await self._confirmed(suspects)
            if found.keys() == suspects.keys():
                break
            for trial in (t for reach, each in blamed.items() if reach not in found for t in each):
                # What did not hold up in the first few will not in the rest.
                trial.outcome = "varies" if trial.outcome == outcome else trial.outcome
        return await self._shrunk(found, shrink_until)

    def _simplicity(self, trial: Trial) -> tuple[object, ...]:
        lines = trial.case.lines[: trial.length]
        return trial.case.standing, len("".join(lines)) // 4, trial.size, "-" in lines[-1], lines

    async def _confirmed(self, suspects: dict[Reach, list[Trial]]) -> dict[Reach, Trial]:
        """In a fresh process each version must do the same again, and a hang gets longer to end."""
        asked = [
            (reach, t) for reach, each in suspects.items() for t in each[: 1 if _hangs(each[0]) else None]
        ]
        again = await self._again([trial for _, trial in asked], [t.case.lines[: t.length] for _, t in asked])
        found: dict[Reach, Trial] = {}
        for (reach, first), second in zip(asked, again, strict=True):
            if second.outcome == first.outcome and (_hangs(first) or second.difference == first.difference):
                found.setdefault(reach, second)
            elif _hangs(first):
                for trial in self.all:
                    trial.outcome = "slow" if _hangs(trial) and reach in trial.touched else trial.outcome
        return found

    async def _shrunk(self, found: dict[Reach, Trial], deadline: float) -> dict[Reach, Trial]:
        active = {reach: trial for reach, trial in found.items() if not _hangs(trial)}
        for _ in range(_ROUNDS):
            if time.monotonic() > deadline:
                break
            asked = [
                (r, t, lines) for r, t in active.items() for lines in islice(shrinks(t.case.lines), _SMALLER)
            ]
            tried = await self._again([t for _, t, _ in asked], [lines for _, _, lines in asked], shrunk=True)
            active = {}
            for (reach, first, _), trial in zip(asked, tried, strict=True):
                holds = trial.outcome == first.outcome and reach in trial.touched and not _hangs(trial)
                holds = holds and self._judge.standing(trial.case) <= self._judge.standing(first.case)
                if holds and self._simplicity(trial) < self._simplicity(found[reach]):
                    trial.case = trial.case._replace(lines=trial.case.lines[: trial.length])
                    found[reach] = active[reach] = trial
        return found

    async def _again(
        self, like: list[Trial], lines: list[tuple[str, ...]], *, shrunk: bool = False
    ) -> list[Trial]:
        if not like:
            return []
        cases = [t.case._replace(lines=each) for t, each in zip(like, lines, strict=True)]
        if shrunk:
            cases = [case._replace(given=False, varied=True, seconds=0) for case in cases]
        else:
            cases = [case._replace(seconds=max(_HANG_SECONDS, case.seconds)) for case in cases]
        old, new = await asyncio.gather(
            *(self._jobs.run(side, cases, patient=not shrunk) for side in (OLD, NEW))
        )
        trials = [self._trial(case, a, b) for (case, a), (_, b) in zip(old, new, strict=False)]
        for trial in trials:
            self._judge.judge(trial)
        return trials


def _hangs(trial: Trial) -> bool:
    return any("timeout" in seen.record.get("steps", [{}])[-1] for seen in (trial.old, trial.new))
