"""Finds the difference between two runs of one case: in a step's result, or in what the case leaves behind.

The records are those of `watching.executor`. In each function, `line` is the source of the step at hand.
"""

import math
import re
from collections.abc import Iterator
from typing import Any

from redraft.code.engine.assertions import assert_raises, assert_value, with_argument_named
from redraft.code.engine.differences import (
    Difference,
    Order,
    describe_difference,
    ending,
    first_difference,
    shown,
)
from redraft.text.python.literals import expression

Record = dict[str, Any]

AFTERMATH = ("state", "later", "globals", "slept", "again", "shared", "itself", "follows")
"""These are the parts of a record that `difference_in_aftermath` reads."""


def difference_in_ending(old: Record, new: Record, line: str) -> Difference:
    """Describes two steps of which at least one failed."""
    is_lazy = "lazily" in old or "lazily" in new
    call = f"list({line})" if is_lazy else line
    check: tuple[str, ...] = (call,)
    if "raised" in old:
        check = assert_raises(call, old)
    elif "value" in old and expression(line):
        # Where the value is no literal, it is enough that the call returns at all.
        exact = assert_value(line, old["value"])
        if exact and not exact[0].startswith("assert repr("):
            check = exact
    return Difference(ending(old), ending(new, line=True), check)


def difference_in_step(old: Record, new: Record, line: str, order: Order) -> Difference | None:
    """Compares the value, the output and the arguments of two steps that ended alike."""
    if old.get("awaited") and not new.get("awaited"):
        return Difference("must be awaited", "is not async")
    if new.get("awaited") and not old.get("awaited"):
        return Difference("is not async", "must be awaited")
    found = None
    if "value" in old and "value" in new:
        found = describe_difference(old["value"], new["value"], order, "returns", line)
    return found or _in_output(old, new, line, order) or _in_arguments(old, new, line, order)


def _in_output(old: Record, new: Record, line: str, order: Order) -> Difference | None:
    """Compares what two steps wrote to stdout, and then to stderr."""
    old_output, new_output = old.get("printed", ["", ""]), new.get("printed", ["", ""])
    for index, stream, verb in ((0, "out", "prints"), (1, "err", "writes to stderr")):
        subject = f"capsys.readouterr().{stream}"
        if found := describe_difference(old_output[index], new_output[index], order, verb, subject):
            return _after_running(line, found)
    return None


def _in_arguments(old: Record, new: Record, line: str, order: Order) -> Difference | None:
    """Compares what two steps left of their arguments. One that changed any has them before and after."""
    changed = old.get("arguments") or new.get("arguments")
    if not changed:
        return None
    given = changed[0]
    old_values = old["arguments"][1] if "arguments" in old else given
    new_values = new["arguments"][1] if "arguments" in new else given
    for index, (was, now) in enumerate(zip(old_values, new_values, strict=True)):
        found = describe_difference(was, now, order, "changes its argument to", "")
        if found is None:
            continue
        if "arguments" not in old or "arguments" not in new:
            found = Difference(_fate_of_argument(given[index], was), _fate_of_argument(given[index], now))
        call, assertion = with_argument_named(line, index), assert_value("argument", was)
        return found._replace(check=(*call, *assertion) if call and assertion else ())
    return None


def _fate_of_argument(before: Any, after: Any) -> str:
    return "leaves its argument alone" if after == before else f"changes its argument to {shown(after)}"


def _after_running(line: str, found: Difference) -> Difference:
    """Puts the line before the difference's check, which reads what that line has done."""
    return found._replace(check=(line, *found.check)) if found.check else found


def difference_in_aftermath(old: Record, new: Record, line: str, order: Order) -> Difference | None:
    """Compares what two runs of a case left behind, and what a second call then gave."""
    if "state" not in old or "state" not in new:
        return None
    return next(filter(None, _aftermath_differences(old, new, line, order)), None)


def _aftermath_differences(old: Record, new: Record, line: str, order: Order) -> Iterator[Difference | None]:
    """Yields what comes of comparing each part of the aftermath, with the plainest to a reader first."""
    variables = [name for name in old["state"] if name in new["state"]]
    for name in variables:
        found = describe_difference(old["state"][name], new["state"][name], order, f"leaves {name} as", name)
        yield found and _after_running(line, found)
    yield _in_globals(old, new, order)
    for name in variables:
        yield _after_timers(old, new, name, order)
    old_sleep, new_sleep = old.get("slept", 0), new.get("slept", 0)
    if not math.isclose(old_sleep, new_sleep):
        yield Difference(f"sleeps {old_sleep:g} s", f"sleeps {new_sleep:g} s")
    yield _in_second_call(old, new, line, order)
    yield _in_aliasing(old, new, line)


def _in_globals(old: Record, new: Record, order: Order) -> Difference | None:
    """Compares the module's variables that a case changed, if the case returned nothing."""
    # A table that a function fills on its way to a result is a cache, and its own business.
    if old["steps"][-1].get("value") is not None:
        return None
    for name, was in old["globals"].items():
        before = f"leaves {name} as {shown(was)}"
        if name not in new["globals"]:
            return Difference(before, f"leaves {name} alone")
        if first_difference(was, new["globals"][name], order):
            return Difference(before, f"leaves {name} as {shown(new['globals'][name])}")
    return None


def _after_timers(old: Record, new: Record, name: str, order: Order) -> Difference | None:
    """Compares a variable of two runs of a case, as it stood once their pending timers had gone off."""
    was = (old.get("later") or old["state"]).get(name)
    now = (new.get("later") or new["state"]).get(name)
    found = describe_difference(was, now, order, f"leaves {name} as", "")
    return found and Difference(f"{found.before} once its timers have run", found.after)


def _in_second_call(old: Record, new: Record, line: str, order: Order) -> Difference | None:
    """Compares what the last line of a case gave when it was run once more."""
    if "again" not in old or "again" not in new or "raised" in old["again"]:
        return None
    if "raised" in new["again"]:
        found: Difference | None = difference_in_ending(old["again"], new["again"], line)
    else:
        found = difference_in_step(old["again"], new["again"], line, order)
    return found and _after_running(line, found._replace(before=f"{found.before} when called again"))


def _in_aliasing(old: Record, new: Record, line: str) -> Difference | None:
    """Finds a mutable object that the new version shares, where the earlier one kept two apart.

    A copy that was added harms nobody, unless it takes the place of `self`.
    """
    if old.get("itself") and not new.get("itself"):
        return Difference("returns the object itself", "returns another")
    if new.get("follows") and not old.get("follows"):
        return Difference("keeps a copy of its argument", "keeps the caller's own, and changes with it")
    if "shared" not in old:
        return None
    for alias in new.get("shared", ()):
        one, _, other = alias.partition(" is the same object as ")
        was_shared = any(each.startswith(f"{one} is") for each in old["shared"])
        was_looked_at = "again" in old or "second" not in alias
        if was_looked_at and not was_shared:
            check = _assert_distinct(line, one, other)
            return Difference("returns separate objects", f"shares them: {alias}", check)
    return None


def _assert_distinct(line: str, one: str, other: str) -> tuple[str, ...]:
    """Writes a check that two places, such as "the result[0]" and "argument 1", hold different objects."""

    def as_source(place: str) -> str:
        return place.replace("the second result", "second").replace("the result", "first")

    argument = re.match(r"argument (\d+)(.*)", other)
    if not argument:
        return f"first, second = {line}, {line}", f"assert {as_source(one)} is not {as_source(other)}"
    lines = with_argument_named(line, int(argument[1]) - 1)
    if not lines:
        return ()
    assignment, call = lines
    return assignment, f"first = {call}", f"assert {as_source(one)} is not argument{argument[2]}"
