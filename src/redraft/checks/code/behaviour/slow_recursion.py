"""Gets values out of a recursion that is too slow to give them, to hold a faster version to them."""

from collections.abc import Sequence

from redraft.checks.code.behaviour.crashes import Attempt, attempt
from redraft.checks.code.inputs.domain import Standing
from redraft.checks.code.inputs.generate import magnitude
from redraft.checks.code.inputs.plans import Plan
from redraft.checks.code.runner import Runner
from redraft.languages.python.outline import outline
from redraft.languages.python.values import same

# Hashing the value keeps a list, which a caller might change, out of the cache.
_REMEMBER = """
def _remembering(function):
    known = {}
    def remembered(*args, **named):
        key = repr((args, named))
        if key in known:
            return known[key]
        value = function(*args, **named)
        try:
            hash(value)
        except TypeError:
            return value
        return known.setdefault(key, value)
    return remembered
"""


async def with_cached_values(
    runner: Runner, code: str, callee: str, plan: Plan, known: list[Attempt]
) -> list[Attempt]:
    """Fills the gaps from the same code with a cache, if that changes none of the answers that are known."""
    recursive = [f.name for f in outline(code).functions.values() if f.recursive and f.callee == f.name]
    if callee not in recursive or not any(map(_too_slow, known)):
        return known
    cached = "\n".join([code, _REMEMBER, *(f"{name} = _remembering({name})" for name in recursive)])
    pairs = list(zip(known, await attempt(runner, cached, callee, plan), strict=True))
    for own, quick in ((a.result, b.result) for a, b in pairs if a.result.returned and b.result.returned):
        if own.printed or own.changed or not same(own.value, quick.value):
            return known
    return [quick if _too_slow(own) and quick.result.returned else own for own, quick in pairs]


def _too_slow(item: Attempt) -> bool:
    return item.result.status in ("timeout", "skipped") and not item.hung


def largest_compared(old: Sequence[Attempt], new: Sequence[Attempt]) -> int | None:
    """The largest size at which values were compared, if the earlier version alone stopped short."""
    pairs = [
        (a, magnitude(a.input.arguments.args))
        for a, b in zip(old, new, strict=True)
        if b.result.returned and a.input.standing is not Standing.EXCLUDED and a.input.group != "far"
    ]
    reached = max((size for item, size in pairs if item.result.returned), default=0)
    return int(reached) if reached and any(size > reached for _, size in pairs) else None
