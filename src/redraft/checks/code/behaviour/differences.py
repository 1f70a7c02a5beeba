"""Two versions on the same inputs: where they disagree, and whether that may decide anything."""

import asyncio
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from typing import Any

from redraft.checks.code.behaviour.crashes import Attempt, attempt, count_tried, crash_finding, crashes
from redraft.checks.code.behaviour.slow_recursion import largest_compared, with_cached_values
from redraft.checks.code.inputs.domain import Standing, numbers_in
from redraft.checks.code.inputs.generate import magnitude, simplicity
from redraft.checks.code.inputs.plans import Plan
from redraft.checks.code.runner import Result, Runner
from redraft.core.evidence import Finding
from redraft.languages.python.values import Opaque, clip, same, show
from redraft.request.code.goals import Goals

Pair = tuple[Attempt, Attempt]
_REPEATS = 8
_SORTS_A_DICT = r"return (?:\w{0,9}[dD]ict\((?:sorted\(|.{0,80}most_common)|\{.{0,80}:.{0,80} in sorted\()"


@dataclass(frozen=True)
class Side:
    code: str
    callee: str


@dataclass
class Differences:
    """Gathers, function by function, how a candidate's behaviour stands to the incumbent's."""

    runner: Runner
    goals: Goals
    agreed: int = 0
    remarks: list[str] = field(default_factory=list)
    broken: list[Attempt] = field(default_factory=list)
    """The candidate's new crashes."""
    exercised: set[str] = field(default_factory=set)
    _mended: list[Attempt] = field(default_factory=list)
    _shared: list[Pair] = field(default_factory=list)
    _disagreements: list[Pair] = field(default_factory=list)
    _tried: tuple[int, int] = (0, 0)

    async def add(self, plan: Plan, before: Side, after: Side) -> Counter[str]:
        """Returns how many inputs had each outcome."""
        old, new = await asyncio.gather(
            *(attempt(self.runner, s.code, s.callee, plan) for s in (before, after))
        )
        old = await with_cached_values(self.runner, before.code, before.callee, plan, old)
        if re.search(_SORTS_A_DICT, before.code):
            old, new = list(map(_in_order, old)), list(map(_in_order, new))
        self._tried = self._tried[0] + count_tried(old), self._tried[1] + count_tried(new)
        faults = crashes(plan, old)
        outcomes: defaultdict[str, list[Pair]] = defaultdict(list)
        for pair in zip(old, new, strict=True):
            outcomes[self._sort(*pair, faulty=pair[0] in faults)].append(pair)
        if outcomes["differs"] and await self._both_vary(outcomes["differs"], before, after):
            name = after.callee or "The workload"
            self.remarks.append(f"{name} varies from call to call, so its values were not compared.")
            outcomes["varies"] = outcomes.pop("differs")
        elif outcomes["aside"] and not outcomes["differs"]:
            self.remarks.append(f"Outside what was asked for: {_told(min(outcomes['aside'], key=_size))}.")
        if not outcomes["differs"] and plan.slots and (size := largest_compared(old, new)):
            self.remarks.append(
                f"The values of {after.callee} were compared only up to n={size:,}:"
                " the earlier version gave no answer beyond that."
            )
        # That both return nothing for an empty list shows little, if no other input suited them.
        if any(magnitude(pair[0].input.arguments.args) or not plan.domain for pair in outcomes["agrees"]):
            self.exercised.add(after.callee)
        self.agreed += len(outcomes["agrees"])
        self.broken += [pair[1] for pair in outcomes["broken"]]
        self._mended += [pair[0] for pair in outcomes["mended"]]
        self._shared += outcomes["shared"]
        self._disagreements += outcomes["differs"]
        return Counter({name: len(pairs) for name, pairs in outcomes.items() if name != "unknown"})

    def _sort(self, old: Attempt, new: Attempt, *, faulty: bool) -> str:
        standing = old.input.standing
        if faulty:
            return "shared" if new.crashed else "mended" if new.result.returned or new.refused else "unknown"
        answered = new.result.returned or new.refused or new.crashed or new.blocked
        if not (answered and (old.result.returned or old.refused)):
            return "unknown"
        if _alike(old.result, new.result):
            return "agrees" if standing is not Standing.EXCLUDED and new.result.returned else "unknown"
        if standing is Standing.EXCLUDED or (old.refused and not (new.result.returned or new.crashed)):
            return "aside"
        if new.result.returned:
            return "aside" if _tidier(old.result, new.result) and not self._wants_effects(old) else "differs"
        if new.crashed or new.blocked:
            return "broken" if standing is Standing.ALLOWED else "differs" if _astray(new) else "aside"
        return self._sort_refusal(new)

    def _wants_effects(self, old: Attempt) -> bool:
        return self.goals.in_place if old.result.changed else self.goals.prints

    def _sort_refusal(self, new: Attempt) -> str:
        """The candidate raises on purpose, where the incumbent gave a value."""
        args, asked = new.input.arguments.args, self.goals.errors
        if new.input.group == "given" and new.input.standing is Standing.ALLOWED and not asked and all(args):
            return "broken"
        if any(number < 0 for value in args if not hasattr(value, "__len__") for number in numbers_in(value)):
            return "aside"
        if new.input.group in ("more", "meant", "far"):
            return "aside"
        if not all(args) or new.input.standing is Standing.DOUBTFUL:
            return "aside" if asked else "differs"
        return "differs" if asked else "broken"

    async def _both_vary(self, differing: list[Pair], *sides: Side) -> bool:
        """Whether neither version agrees even with itself, as with a shuffle or a clock."""
        inputs = [pair[0].input for pair in differing if pair[0].input.group not in ("large", "near", "far")][
            -4:
        ]
        for side in sides:
            probes = [replace(i.probe(side.callee), seeded=False) for i in inputs for _ in range(_REPEATS)]
            results = (await self.runner.run(side.code, probes)).results
            repeats = [results[start : start + _REPEATS] for start in range(0, len(results), _REPEATS)]
            if all(_alike(first, other) for first, *rest in repeats for other in rest if other.returned):
                return False
        return True

    @property
    def difference(self) -> str | None:
        return _told(min(self._disagreements, key=_size)) if self._disagreements else None

    @property
    def blind_difference(self) -> tuple[str, str, str] | None:
        if not self._disagreements:
            return None
        pair = min(self._disagreements, key=_size)
        old, new = (told.removeprefix("returns ") for told in _outcomes(pair))
        return clip(pair[0].call, 200), old, new

    def findings(self) -> tuple[Finding, Finding]:
        """A new crash is a loss however many others were mended, so `value` counts only what differs."""
        old = crash_finding([*self._mended, *(pair[0] for pair in self._shared)], self._tried[0])
        new = crash_finding([*self.broken, *(pair[1] for pair in self._shared)], self._tried[1])
        alone = {"noise": 0.0, "unit": "inputs"}
        return (
            old._with(value=0.0 if self.broken else float(len(self._mended)), **alone),
            new._with(value=float(len(self.broken)), **alone),
        )


def _in_order(item: Attempt) -> Attempt:
    """Equality ignores the order of a dict, but code that sorts one means that order."""
    value = item.result.value
    if not isinstance(value, dict):
        return item
    return replace(item, result=replace(item.result, value=Opaque("dict", show(value), list(value.items()))))


def _alike(a: Result, b: Result) -> bool:
    if not (a.returned and b.returned):
        return a.kinds[:1] == b.kinds[:1] and a.status == b.status
    return same(a.value, b.value) and a.printed == b.printed and same(a.changed, b.changed)


def _astray(new: Attempt) -> bool:
    """Whether the crash is of a kind that no unsuitable value explains, as when an option is gone."""
    misfit = new.input.workload and {"TypeError", "AttributeError"} & set(new.result.kinds)
    if new.input.group == "meant" and not misfit:
        return True
    gone = r"unexpected keyword argument|^'(?!int|str|list|dict|float|tuple|NoneType)\w+' object has no attr"
    return "NameError" in new.result.kinds or bool(re.search(gone, new.result.message))


def _tidier(old: Result, new: Result) -> bool:
    """The same value with fewer side effects: a debugging print is gone, or an argument is left alone."""
    quiet = new.printed in ("", old.printed) and (new.changed is None or same(old.changed, new.changed))
    return new.returned and old.value is not None and same(old.value, new.value) and quiet


def _size(pair: Pair) -> tuple[object, ...]:
    item = pair[0].input
    return item.standing, simplicity((*item.arguments.args, *(value for _, value in item.arguments.kwargs)))


def _outcomes(pair: Pair) -> list[str]:
    a, b = (side.result for side in pair)
    told = [result.told(line=False) for result in (a, b)]
    if not (a.returned and b.returned):
        return told
    if not same(a.value, b.value):
        return told if told[0] != told[1] else _parting(a.value, b.value)
    if a.printed != b.printed:
        return [f"prints {show(result.printed)}" for result in (a, b)]
    return [
        f"changes its argument to {show(r.changed[0])}" if r.changed else "leaves its argument alone"
        for r in (a, b)
    ]


def _parting(a: Any, b: Any) -> list[str]:
    """For long values that look alike when shortened."""
    if not (isinstance(a, list | tuple | str) and isinstance(b, list | tuple | str)):
        return [f"returns {show(value, 600)}" for value in (a, b)]
    at = next((i for i, pair in enumerate(zip(a, b, strict=False)) if not same(*pair)), None)
    if at is None:
        return [f"returns a value of length {len(value):,}" for value in (a, b)]
    return [f"returns a value with {show(value[at], 200)} at index {at}" for value in (a, b)]


def _told(pair: Pair) -> str:
    old, new = _outcomes(pair)
    call = clip(pair[0].call, 200 if pair[0].input.workload else 80)
    return f"{call} {old} in the earlier version and {new} in the new one"
