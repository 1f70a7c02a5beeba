"""Makes the findings on time, memory and recursion, for one version and for two side by side."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from redraft.brief.request.code.goals import Goals
from redraft.code.engine.runner import ModuleRunner
from redraft.code.inputs.scaling import GrowthPlan
from redraft.code.speed.growth import Curve, GrowthCurves, amount, duration, rank
from redraft.code.speed.race import Race
from redraft.code.speed.timer import Benchmarker
from redraft.code.watching.sized import LARGEST_FOR_MEMORY
from redraft.core.evidence import Finding, Kind, Status
from redraft.core.gains import gain
from redraft.text.python.outline import Function
from redraft.text.python.values import clip

Paired = tuple[Finding, Finding]

_ORDINARY_SIZE, _RECURSION_SECONDS = 2000, 0.15
_NO_WORKLOAD = "could not be told: no input could be grown. Give a workload with --bench EXPR"


@dataclass(frozen=True)
class Measure:
    check: str
    kind: Kind | None = None
    unit: str | None = None

    def finding(self, status: Status, detail: str) -> Finding:
        return Finding(check=self.check, kind=self.kind, tier="measured", status=status, detail=detail)

    def unknown(self, detail: str) -> Finding:
        return self.finding("unknown", detail)

    def alone(self, value: float, detail: str) -> Finding:
        """Returns a finding whose noise is its whole value, since only a race may decide."""
        return self.finding("pass", detail)._with(value=float(value), noise=float(value), unit=self.unit)


SPEED = Measure("speed", "time", "seconds")
MEMORY = Measure("memory", "memory", "bytes")
RECURSION = Measure("recursion", "recursion")
MEASURES = (SPEED, MEMORY, RECURSION)


@dataclass(frozen=True)
class Margins:
    """Says how far apart two measurements must be to count: by a factor, and by an amount."""

    time_factor: float = 2.5
    seconds: float = 5e-6
    memory_factor: float = 3.0
    bytes: float = 2e6
    traded_bytes: float = 64e6
    """So much more memory is a fair price for a clear gain in time."""

    @classmethod
    def of(cls, goals: Goals, *, bench: bool) -> "Margins":
        """Returns wide margins, or narrow ones where speed or memory is the aim."""
        # A little under 1.2, so that a true 1.2 is not lost to noise every other time.
        time = cls(time_factor=1.17, seconds=1e-6) if bench or goals.speed else cls()
        return replace(time, memory_factor=2, bytes=32e3, traded_bytes=0) if goals.memory else time


@dataclass(frozen=True)
class Entrant:
    code: str
    function: Function


class Speed:
    def __init__(self, runner: ModuleRunner, goals: Goals, workloads: tuple[str, ...]) -> None:
        self._margins = Margins.of(goals, bench=bool(workloads))
        self._runner, self._timer, self._workloads = (
            runner,
            Benchmarker(runner, self._margins.time_factor),
            workloads,
        )
        self._target, self._asked = goals.growth, goals.speed

    async def alone(self, code: str, planned: Sequence[tuple[Function, GrowthPlan]]) -> list[Finding]:
        """Measures one version's time, memory and recursion. Its fastest-growing function speaks for it."""
        depths = [await self._recursion(Entrant(code, function), plan) for function, plan in planned]
        order = ("fail", "unknown", "pass")
        recursion = min(depths, key=lambda f: order.index(f.status), default=RECURSION.unknown("not tried"))
        if self._workloads:
            return [*await self._bench_alone(code), recursion]
        surveys = [(function, await self._timer.survey(code, function, plan)) for function, plan in planned]
        if not any(survey.seconds for _, survey in surveys):
            return [SPEED.unknown(_NO_WORKLOAD), MEMORY.unknown("could not be told"), recursion]
        slow, slowest = max(surveys, key=lambda item: rank(item[1].time_class))
        big, biggest = max(surveys, key=lambda item: rank(item[1].memory_class))
        speed = _grown(SPEED, slowest.time_class, f"{slow.name} takes", slowest.seconds, duration)
        memory = _grown(MEMORY, biggest.memory_class, f"{big.name} allocates", biggest.bytes, amount)
        curves = {function.name: tuple(survey.seconds) for function, survey in surveys if survey.seconds}
        return [self._judged(speed._with(curves=curves), slowest), memory, recursion]

    def _judged(self, speed: Finding, survey: GrowthCurves) -> Finding:
        """Fails a finding on speed if the growth is needlessly exponential, or more than was asked for."""
        needless = survey.time_class == "exponential" and not survey.explodes
        # Measurements cannot tell linear growth from n log n for sure.
        slowest_allowed = "n log n" if self._target == "linear" else self._target
        missed = self._target and rank(survey.time_class) > rank(slowest_allowed)
        if not (needless or missed):
            return speed
        asked = f"; the request asks for {self._target}" if missed else ""
        return speed._with(status="fail", shortfall=1.0, detail=speed.detail + asked)

    async def _bench_alone(self, code: str) -> list[Finding]:
        """Measures one version's time and memory on the user's workloads."""
        times, peaks = [], []
        for workload in self._workloads:
            race = await self._timer.bench([code], workload)
            if race is None:
                return [
                    measure.unknown(f"the workload {clip(workload)} failed") for measure in (SPEED, MEMORY)
                ]
            best = min(race.seconds[0])
            times.append((best, f"{_time(race, 0, best)} for {clip(workload)}"))
            peaks += [(peak, f"{amount(peak)} for {clip(workload)}") for peak in race.bytes]
        return [
            measure.alone(sum(value for value, _ in parts), "; ".join(told for _, told in parts))
            if parts
            else measure.unknown("could not be told: the workload is too slow to trace")
            for measure, parts in ((SPEED, times), (MEMORY, peaks))
        ]

    async def _recursion(self, entrant: Entrant, plan: GrowthPlan) -> Finding:
        """Says whether a recursive function stays within Python's recursion limit on a large input."""
        function = entrant.function
        if not function.recursive:
            return RECURSION.finding("pass", "no recursion")
        if not plan.slots or any(shape.kind == "matrix" for _, shape, _ in plan.slots):
            return RECURSION.unknown("not tried: no input could be grown")
        survey = await self._timer.survey(entrant.code, function, plan)
        size = int(survey.seconds[-1][0] if survey.explodes else min(_ORDINARY_SIZE, plan.largest))
        calls = [plan.at(size, family).call(function.callee) for family in plan.families[:2]]
        results = await self._runner.run(entrant.code, calls, _RECURSION_SECONDS)
        if any("RecursionError" in result.kinds for result in results):
            detail = f"{function.name} hits Python's recursion limit at n={size}"
            return RECURSION.finding("fail", detail)
        if not results[0].returned:
            return RECURSION.unknown(f"could not be told: {function.name} gave no answer at n={size}")
        return RECURSION.finding("pass", f"within the limit at n={size}")

    async def paired(
        self,
        codes: tuple[str, str],
        changed: Sequence[tuple[Entrant, Entrant, GrowthPlan]],
        recorded: Sequence[str] = (),
        large: Sequence[str] = (),
    ) -> list[Paired]:
        """Measures two versions side by side, and returns a pair of findings for each measure.

        `recorded` calls are written as workloads are, and return alike in both versions. So are the `large`
        ones, which stand in where no function's input could be grown.
        """
        found: list[Paired] = []
        for workload in self._workloads:
            race = await self._timer.bench(codes, workload)
            found += self._compared(race, f" for {clip(workload)}")
        for before, after, plan in changed:
            found.append((await self._recursion(before, plan), await self._recursion(after, plan)))
            if not self._workloads:
                found += await self._raced(before, after, plan, named=len(changed) > 1)
        if large and not any(old.kind == "time" for old, _ in found):
            race = await self._timer.bench(codes, *large, short=True)
            found += self._compared(race, " with long lists")
        if recorded and self._asked and not self._workloads:
            found = await self._recorded(codes, recorded, found) + found
        neither = "not compared: no input suited both versions"
        return [
            min(
                (pair for pair in found if pair[0].kind == measure.kind),
                key=_losses_first,
                default=(measure.unknown(neither), measure.unknown(neither)),
            )
            for measure in MEASURES
        ]

    async def _recorded(
        self, codes: tuple[str, str], calls: Sequence[str], grown: list[Paired]
    ) -> list[Paired]:
        """Races the recorded calls.

        A loss on their small inputs is dropped if the new code scales far better.
        """
        where = " for 1 recorded call" if len(calls) == 1 else f" for {len(calls)} recorded calls"
        race = await self._timer.bench(codes, *calls, short=True)
        pairs = self._compared(race, where)
        times = [(old.value or 0, new.value or 0) for old, new in grown if old.kind == "time"]
        scales = any(old > Margins.time_factor * new for old, new in times)
        return [pair for pair in pairs if not scales or gain(*pair) >= 0]

    async def _raced(self, before: Entrant, after: Entrant, plan: GrowthPlan, *, named: bool) -> list[Paired]:
        """Races two versions of a function on the largest input that both can manage."""
        entrants = (before, after)
        old, new = [await self._timer.survey(side.code, side.function, plan) for side in entrants]
        if not old.seconds or not new.seconds:
            return []
        size = int(min(old.seconds[-1][0], new.seconds[-1][0]))
        family = max(old, new, key=lambda survey: rank(survey.time_class)).family
        codes, callees = [side.code for side in entrants], [side.function.callee for side in entrants]
        race = await self._timer.race(codes, callees, plan, size, family)
        where = f" in {after.function.name}" if named else ""
        for_memory = f" at n={min(size, LARGEST_FOR_MEMORY):,}{where}"
        pairs = self._compared(race, f" at n={size:,}{where}", for_memory, (old, new))
        if not pairs:
            return []
        times = [
            self._judged(f._with(curve=tuple(s.seconds), curves={after.function.name: tuple(s.seconds)}), s)
            for f, s in zip(pairs[0], (old, new), strict=True)
        ]
        return [(times[0], times[1]), *pairs[1:]]

    def _compared(
        self,
        race: Race | None,
        where: str,
        where_for_memory: str = "",
        growth: tuple[GrowthCurves, GrowthCurves] | None = None,
    ) -> list[Paired]:
        """Turns a race into pairs of findings on time and memory. `where` follows each figure."""
        if race is None:
            return []
        margins, typical = self._margins, race.times
        # A gap that the race does not show for sure is all noise.
        share = 1 - 1 / margins.time_factor if race.shows(margins.time_factor) else 1
        noise = max(max(typical) * share, margins.seconds)
        curves = growth or (GrowthCurves(), GrowthCurves())
        told = [_classed(curves[i].time_class, _time(race, i, typical[i]) + where) for i in (0, 1)]
        speed = _pair(SPEED, typical, noise, told)
        if not race.bytes:
            return [speed]
        noise = max(max(race.bytes) * (1 - 1 / margins.memory_factor), margins.bytes)
        faster_one_is_larger = gain(*speed) * (race.bytes[1] - race.bytes[0]) > 0
        if faster_one_is_larger:
            noise = max(noise, margins.traded_bytes)
        where = where_for_memory or where
        told = [_classed(curves[i].memory_class, amount(race.bytes[i]) + where) for i in (0, 1)]
        return [speed, _pair(MEMORY, race.bytes, noise, told)]


def _losses_first(pair: Paired) -> int:
    """Returns a key that sorts a loss first, then a gain, and then a tie."""
    return (-1, 1, 0).index(gain(*pair))


def _classed(name: str | None, figures: str) -> str:
    """Puts the name of a class of growth, if there is one, before the figures."""
    return f"{name}, {figures}" if name else figures


def _time(race: Race, index: int, seconds: float) -> str:
    """Shows the time of the version with that index, or says that it was always stopped."""
    return f"over {duration(race.cap)}" if min(race.seconds[index]) >= race.cap else duration(seconds)


def _pair(measure: Measure, values: Sequence[float], noise: float, details: Sequence[str]) -> Paired:
    """Makes the two versions' findings of one measure, which share their noise."""
    old, new = (measure.alone(*side)._with(noise=noise) for side in zip(values, details, strict=True))
    return old, new


def _grown(
    measure: Measure, name: str | None, subject: str, curve: Curve, shown: Callable[[float], str]
) -> Finding:
    """Makes a finding that names the growth of a curve and quotes two of its last points."""
    if not curve:
        return measure.unknown("could not be told")
    figures = " and ".join(f"{shown(value)} at n={size:,.0f}" for size, value in curve[-3:][::2])
    if name is None:
        return measure.unknown(f"could not be told: {subject} {figures}")._with(curve=tuple(curve))
    return measure.alone(curve[-1][1], f"{name}: {subject} {figures}")._with(curve=tuple(curve))
