"""What one version does on the planned inputs, and which of that counts as a crash."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from redraft.code.inputs.domain import Standing
from redraft.code.inputs.generate import magnitude
from redraft.code.inputs.plans import Input, Plan
from redraft.code.runner import Result, Runner
from redraft.core.evidence import Finding
from redraft.languages.python.source import raising_lines
from redraft.languages.python.values import clip

CHECK = "crashes"
_HANG_SECONDS = 0.5
_QUICK = 2e-3
_GENERATED = ("small", "large", "near")
_NEVER_THE_INPUT = {"NameError", "ImportError"}
_THE_SANDBOX = {"OSError", "EOFError"}


@dataclass(frozen=True)
class Attempt:
    """One input, and what one version made of it."""

    input: Input
    call: str
    result: Result
    refused: bool = False
    """It raised on purpose."""
    hung: bool = False
    """It ran on and on, where other inputs of about that size took no time."""

    @property
    def blocked(self) -> bool:
        """It reached for a file, the network or the keyboard, and the sandbox has none of them."""
        return not self.refused and bool(_THE_SANDBOX.intersection(self.result.kinds))

    @property
    def crashed(self) -> bool:
        kinds = set(self.result.kinds)
        # Running out of stack or memory on a large input is a matter of growth, and is measured there.
        large = self.input.group != "small" and magnitude(self.input.arguments.args) > 12
        exhausted = self.result.status == "died" or kinds & {"RecursionError", "MemoryError"}
        if self.refused or self.blocked or (large and exhausted):
            return False
        return self.hung or self.result.status in ("raised", "died")

    def __str__(self) -> str:
        return f"{clip(self.call)} {self.result.told()}"


async def attempt(runner: Runner, code: str, callee: str, plan: Plan) -> list[Attempt]:
    probes = [item.probe(callee) for item in plan.inputs]
    results = (await runner.run(code, probes)).results
    attempts = [
        Attempt(item, probe.source, result, result.status == "raised" and result.line in raising_lines(code))
        for item, probe, result in zip(plan.inputs, probes, results, strict=True)
    ]
    if (index := _sudden_timeout(attempts)) is not None:
        (result,) = (await runner.run(code, [replace(probes[index], seconds=_HANG_SECONDS)])).results
        attempts[index] = replace(attempts[index], result=result, hung=result.status == "timeout")
    return attempts


def _sudden_timeout(attempts: list[Attempt]) -> int | None:
    """The first time-out, unless the calls before it were already slowing down."""
    for index, item in enumerate(attempts):
        if (
            item.result.seconds > _QUICK
            and item.result.status != "timeout"
            and item.input.group in _GENERATED
        ):
            break
        if item.result.status == "timeout" and item.input.standing is Standing.ALLOWED:
            return index if item.input.group in _GENERATED else None
    return None


def crashes(plan: Plan, attempts: Sequence[Attempt]) -> list[Attempt]:
    """Those that are the function's fault, and not that of an input that it was never meant for."""
    fair = [item for item in attempts if item.input.standing is not Standing.EXCLUDED]
    trusted = not (plan.guessed or plan.textual) or 2 * sum(item.result.returned for item in fair) > len(fair)

    def counts(item: Attempt) -> bool:
        kinds = set(item.result.kinds)
        if kinds & _NEVER_THE_INPUT:
            return True
        if item.input.standing is not Standing.ALLOWED or (item.hung and item.input.group != "small"):
            return False
        misread = plan.textual and kinds & {"ValueError", "KeyError"} and magnitude(item.input.arguments.args)
        return item.input.group == "given" or (trusted and not misread)

    return [item for item in fair if item.crashed and counts(item)]


def could_call(plan: Plan, attempts: Sequence[Attempt]) -> bool:
    """Whether the inputs suited the function well enough to have tried it."""
    ran = [a for a in attempts if a.input.standing is not Standing.EXCLUDED and a.result.status != "skipped"]
    returned = [item for item in ran if item.result.returned]
    given = any(item.input.group == "given" for item in returned)
    return given or 4 * len(returned) > len(ran) or bool(crashes(plan, attempts))


def crash_finding(found: Sequence[Attempt], tried: int) -> Finding:
    if found:
        distinct = {(item.result.kinds, item.result.line): item for item in reversed(found)}
        shown = [item for item in found if item in distinct.values()][:3]
        shortfall = min(1, len(found) / max(tried, 1))
        return Finding(
            check=CHECK,
            tier="measured",
            status="fail",
            shortfall=shortfall,
            detail="; ".join(map(str, shown)),
        )
    if not tried:
        detail = "not tried: there is no function for which inputs could be made"
        return Finding(check=CHECK, tier="measured", status="unknown", detail=detail)
    return Finding(
        check=CHECK, tier="measured", status="pass", detail=f"none on {tried} input{'s' * (tried > 1)}"
    )


def count_tried(attempts: Sequence[Attempt]) -> int:
    return sum(
        item.input.standing is not Standing.EXCLUDED
        and (item.result.returned or item.refused or item.crashed)
        for item in attempts
    )
