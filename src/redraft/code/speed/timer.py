"""Asks the sandbox for measurements: growth surveys of one version, and races between two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from redraft.code.engine.runner import ModuleRunner
from redraft.code.inputs.scaling import GrowthPlan
from redraft.code.speed.growth import GrowthCurves, rank
from redraft.code.speed.race import CLEAR, Race
from redraft.text.python.outline import Function, outline
from redraft.text.python.source import runnable

_FIRST_SIZES = (2, 3, 4, 6, 8, 11, 16, 23)
_LENGTHS = (*_FIRST_SIZES, *(2**power for power in range(5, 15)))
_TEXT_LENGTHS = (*_LENGTHS, 2**15, 2**16)
_POWERS = tuple(2**power for power in (*range(1, 15), 16, 18, 20))
# Primes, since a search for a divisor ends at once on other numbers.
_PRIMES = (*_FIRST_SIZES, 31, 61, 127, 251, 509, 1021, 2039, 4093, 8191, 16381, 65521, 262139, 1048573)
_WIDEST_MATRIX = 128
_BENCH_SECONDS = 10.0


class Benchmarker:
    def __init__(self, runner: ModuleRunner, factor: float) -> None:
        """`factor` is the smallest gap that matters. A narrow one takes more turns to tell."""
        self._runner, self._factor = runner, factor
        self._effort = {"turns": 24, "fewest": 4} if factor < CLEAR else {"turns": 6, "fewest": 2}
        self._surveys: dict[object, GrowthCurves] = {}

    async def survey(self, code: str, function: Function, plan: GrowthPlan) -> GrowthCurves:
        """Measures how a function grows.

        If it barely does, it may be stopping early, so other inputs are tried.
        """
        key = (function.closure, function.callee, plan.slots, plan.families, plan.largest)
        if key not in self._surveys:
            found = []
            for family in plan.families if plan.slots else ():
                found.append(await self._survey(code, function, plan, family))
                if rank(found[-1].time_class) > rank("logarithmic"):
                    break
            self._surveys[key] = max(
                found, key=lambda survey: rank(survey.time_class), default=GrowthCurves()
            )
        return self._surveys[key]

    async def _survey(self, code: str, function: Function, plan: GrowthPlan, family: int) -> GrowthCurves:
        """Measures how a function grows on one family of inputs."""
        payload = {
            "version": _version(code),
            "callee": function.callee,
            "slots": plan.slots,
            "family": family,
            "sizes": [size for size in _sizes(plan, family) if size <= plan.largest],
        }
        outcome = await self._runner.measure("survey", code, payload, 5)
        try:
            (record,) = outcome.records
            curves = [
                [(float(x), float(y)) for x, y in record[name]] for name in ("seconds", "steps", "bytes")
            ]
            return GrowthCurves(curves[0], curves[1], curves[2], family)
        except (LookupError, TypeError, ValueError):
            return GrowthCurves()

    async def race(
        self, codes: Sequence[str], callees: Sequence[str], plan: GrowthPlan, size: int, family: int
    ) -> Race | None:
        """Races the versions on a generated input of that size and family."""
        work = {"callees": callees, "slots": plan.slots, "family": family, "size": size}
        return await self._race(
            codes, {**work, "most": 1.0, "budget": 0.15 if self._factor < CLEAR else 0.08}
        )

    async def bench(self, codes: Sequence[str], *workloads: str, short: bool = False) -> Race | None:
        """Races the versions on workloads, timed as one.

        Those that are `short` are rehearsed before each turn.
        """
        work = {"bench": workloads, "short": short, "most": _BENCH_SECONDS, "budget": 0.25 if short else 0.5}
        return await self._race(codes, work)

    async def _race(self, codes: Sequence[str], work: dict[str, Any]) -> Race | None:
        """Runs a race, and runs it again in a new process if its gap matters but is not clear."""
        race = await self._heat(codes, {**work, "again": False})
        if race and len(codes) > 1 and race.gap >= self._factor and not race.is_clear:
            second = await self._heat(codes, {**work, "again": True})
            return replace(race, again=second.seconds if second else None)
        return race

    async def _heat(self, codes: Sequence[str], work: dict[str, Any]) -> Race | None:
        """Runs one race in a process of its own. Returns None if a version failed."""
        payload = {"versions": [_version(code) for code in codes], **self._effort, **work}
        outcome = await self._runner.measure("race", codes[0], payload, 5 * work["most"], fresh=True)
        try:
            found = {name: values for record in outcome.records for name, values in record.items()}
            times = [[max(float(seconds), 1e-12) for seconds in turns] for turns in found["seconds"]]
            return Race(times, [float(peak) for peak in found.get("bytes", ())], work["most"])
        except (LookupError, TypeError, ValueError, AttributeError):
            return None


def _version(code: str) -> tuple[str, bool]:
    """Returns a version's source as the sandbox runs it, and whether it keeps state between calls."""
    return runnable(code), outline(code).stateful


def _sizes(plan: GrowthPlan, family: int) -> Sequence[int]:
    """Lists the sizes at which to measure, which depend on the kind of argument that grows."""
    kinds = {shape.kind for role, shape, _ in plan.slots if role == "grows"}
    if kinds == {"int"}:
        return _POWERS if family else _PRIMES
    if "matrix" in kinds:
        return [size for size in _LENGTHS if size <= _WIDEST_MATRIX]
    return _TEXT_LENGTHS if kinds <= {"str", "bytes"} else _LENGTHS
