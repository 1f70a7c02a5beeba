"""Runs again, unwatched, each test that fails or has begun to pass, as chance or the watcher may be why."""

import asyncio
import re
from functools import partial

from redraft.code.examine.project_tests.pairings import PairedRuns
from redraft.code.examine.project_tests.tally import COMMAND, FunctionResult, Tally
from redraft.code.examine.sides import NEW, OLD, Sides
from redraft.code.tests.records import failure

_MOST_SUSPECTS, _MOST_SAMPLED = 60, 4
_CHANCE = re.compile(rb"random|uuid|secrets|\btime\(|time_ns|\bnow\(|[Tt]hread|getpid|perf_counter|monotonic")
# A test that passes half the time gets through so many rounds in fewer than one review in 200.
_ROUNDS_AGAINST_CHANCE = 4
_QUICK_SECONDS = 8
_LAST_ROUND = _ROUNDS_AGAINST_CHANCE + 1
_TIMES_THE_BASE = 3


class Reruns:
    """Runs the doubtful tests again, and tells a steady result from a flaky one."""

    def __init__(self, sides: Sides, pairs: PairedRuns) -> None:
        self._sides, self._pairs = sides, pairs
        self.varying: set[str] = set()
        self._done: set[str] = set()
        self._company: dict[int, list[str]] = {OLD: [], NEW: []}
        self._run_again: set[str] = set()
        self._unwatched: set[str] = set()

    async def run(self) -> None:
        """Leaves each suspect's steady result in the tallies, and notes those that have none."""
        await self._fill_in_base()
        if suspects := await self._new_suspects():
            await self._confirm(suspects)
            await self._settle_hangs()

    async def _confirm(self, suspects: list[str]) -> None:
        """Runs the suspects again in both trees, several times if chance may be what decides them."""
        turned = await self._round(suspects, 1)
        # One that fails in both trees only when it is watched does not vary.
        self.varying.update(each for each in suspects if turned.count(each) == 1 and not self._differs(each))
        rounds = _ROUNDS_AGAINST_CHANCE if self._may_be_chance(suspects) else 2 if turned else 1
        for number in range(2, rounds + 1):
            if suspects := list(filter(self._is_worth_another_round, suspects)):
                self.varying.update(await self._round(suspects, number))

    async def _settle_hangs(self) -> None:
        """Gives longer to the tests that were cut short on the new tree, and may only be slow."""
        pairs = self._pairs
        hung = [each for each in self._done if self._differs(each) and pairs.new[each].fault().hung]
        if not hung or any(map(self._is_a_real_hang, hung)):
            return
        # By now the driver knows how long each took on the base, and allows several times that.
        again = await pairs.runs.run(self._sides.trees[NEW], pairs.selections, only=hung, again=_LAST_ROUND)
        for function in hung:
            for tally in (pairs.new, pairs.crossed):
                tally.functions.pop(function, None)
                _take(tally, again, function)
        pairs.new.out_of_time |= again.out_of_time

    def _is_a_real_hang(self, function: str) -> bool:
        """Tells whether a test ran unwatched for several times as long as it takes on the base."""
        old, new = (
            max((case.seconds for case in tally[function].cases.values()), default=0)
            for tally in (self._pairs.base, self._pairs.new)
        )
        return function in self._run_again and new >= _TIMES_THE_BASE * old

    async def _new_suspects(self) -> list[str]:
        """Lists the tests that need another run and have had none, first those that differ between trees."""
        pairs = self._pairs
        unloaded = (f"{file}::" for file in pairs.new.unloaded)
        every = dict.fromkeys([*pairs.new.functions, *pairs.base.functions, *unloaded])
        unchecked = [each for each in every if each not in self._done and self._is_suspect(each)]
        self._done.update(unchecked)
        suspects = list(filter(self._differs, unchecked))
        failing_in_both = [each for each in unchecked if each not in suspects]
        if await self._is_the_watchers_doing(failing_in_both):
            suspects += failing_in_both
        return suspects[:_MOST_SUSPECTS]

    def _is_worth_another_round(self, function: str) -> bool:
        """Tells whether a test still differs steadily. A hang takes too long to be tried again."""
        is_steady = function not in self.varying and self._differs(function)
        return is_steady and not self._pairs.new[function].fault().hung

    async def _fill_in_base(self) -> None:
        """Runs on the base those far tests that fail on the new tree."""
        pairs = self._pairs
        failing = [each for each in pairs.new.functions if pairs.new[each].status == "fail"]
        failing += [f"{file}::" for file in pairs.new.unloaded]
        unknown = [each for each in failing if pairs.base[each].status == "unrun"]
        # Such a test cannot pass here, whatever the code does.
        self._done.update(each for each in unknown if pairs.new[each].fault().forbidden)
        unknown = [each for each in unknown if each not in self._done]
        if unknown:
            tally = await pairs.runs.run(self._sides.trees[OLD], pairs.selections, only=unknown, reserve=0.1)
            for function in unknown:
                _take(pairs.base, tally, function)
            self._unwatched.update(unknown)

    async def _is_the_watchers_doing(self, failing: list[str]) -> bool:
        """Tells whether a sample of the tests that fail in both trees passes on the base unwatched."""
        pairs = self._pairs
        faults = {each: pairs.base[each].fault() for each in failing if each not in self._unwatched}
        kinds = {
            (fault.error, fault.stack[0][0] if fault.stack else ""): each for each, fault in faults.items()
        }
        samples = list(kinds.values())[:_MOST_SAMPLED]
        if not samples or not pairs.base.records:
            return False
        again = await pairs.runs.run(self._sides.trees[OLD], pairs.selections, only=samples)
        has_loaded = any(each.endswith("::") and each[:-2] not in again.unloaded for each in samples)
        return (has_loaded and not again.out_of_time) or any(again[each].status == "pass" for each in samples)

    def _differs(self, function: str) -> bool:
        """Tells whether a test passes in one tree and fails in the other."""
        old, new = self._pairs.base[function], self._pairs.new[function]
        if new.status == "pass":
            return self._pairs.crossed[function].has_gained_since(old)
        return new.status == "fail" and (old.status != "fail" or new.lost_since(old) is not None)

    def _is_suspect(self, function: str) -> bool:
        new = self._pairs.new[function]
        if new.status != "fail":
            return self._differs(function)
        fault = new.fault()
        is_hopeless = fault.forbidden or fault.missing or fault.never_awaited or fault.hung
        return self._differs(function) or not is_hopeless

    def _may_be_chance(self, suspects: list[str]) -> bool:
        paths = {*(each.partition("::")[0] for each in suspects), *self._sides.code}
        sources = self._sides.trees[NEW].read(paths).values()
        return self._pairs.crossed.seconds < _QUICK_SECONDS and any(map(_CHANCE.search, sources))

    async def _again(self, side: int, suspects: list[str], number: int) -> Tally:
        """Runs the suspects once more on one side.

        A test that ends otherwise when alone is tried again after those that came before it.
        """
        pairs = self._pairs
        first = pairs.new if side == NEW else pairs.base
        run = partial(pairs.runs.run, self._sides.trees[side], pairs.selections, again=number, fresh=True)
        again = await run(only=[*suspects, *self._company[side]])
        turned = [each for each in suspects if _has_turned(first[each], again[each])]
        if number == 1 and turned:
            order = list(first.functions)
            last = max((order.index(each) for each in turned if each in order), default=0)
            self._company[side] = order[:last]
            again = await run(only=[*suspects, *self._company[side]])
        return again

    async def _again_on_both(self, suspects: list[str], number: int) -> dict[int, Tally]:
        """Runs the suspects on both sides: at once in the first round, and then taking turns to go first.

        In a fixed order, state that alternates from run to run would always favour the same side.
        """
        sides = (NEW, OLD) if number % 2 else (OLD, NEW)
        if number == 1:
            tallies = await asyncio.gather(*(self._again(side, suspects, number) for side in sides))
            return dict(zip(sides, tallies, strict=True))
        return {side: await self._again(side, suspects, number) for side in sides}

    async def _round(self, suspects: list[str], number: int) -> list[str]:
        """Gives the tests that ended otherwise than before, once for each tree in which they did."""
        pairs = self._pairs
        again = await self._again_on_both(suspects, number)
        new, base = again[NEW], again[OLD]
        self._run_again.update(new.functions)
        turned = []
        for function in suspects:
            is_unedited = pairs.crossed[function].cases is pairs.new[function].cases
            for first, second in ((pairs.new, new), (pairs.base, base)):
                if _has_turned(first[function], second[function]):
                    turned.append(function)
                _take(first, second, function)
            if is_unedited:
                _take(pairs.crossed, new, function)
        return turned


def _has_turned(first: FunctionResult, second: FunctionResult) -> bool:
    return first.has_gained_since(second) or second.has_gained_since(first)


def _take(tally: Tally, later: Tally, function: str) -> None:
    file = function.partition("::")[0]
    if function in later.functions:
        tally.functions[function] = later.functions[function]
    elif file in later.unloaded and tally[function].status == "unrun":
        # The file's other tests were not asked for, and nothing is known of them.
        tally.functions[function] = {function: failure(later.unloaded[file])}
    if file in later.loaded and file not in later.unloaded and function not in tally.functions:
        tally.unloaded.pop(file, None)
        tally.loaded.add(file)
        tally.collected = later.collected | tally.collected
    # An unwatched command prints what its user would see.
    command = function.removeprefix(COMMAND)
    if command in later.commands:
        tally.commands = {**tally.commands, command: later.commands[command]}
