"""Makes a live call again, as it was or varied. Unlike the real one, it may be looked at closely."""

from __future__ import annotations

import copy
import inspect
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from . import instrumentation, library_objects, variation_steps
from .encoding import Encoder, TooLarge, encode, unseen
from .event_loop import Loop, hurried_loop
from .forks import Stopped
from .import_hooks import after_import
from .limits import OutOfTime, limit
from .live_calls import WITHIN, Arguments, LiveCall, Observation
from .loading import LoadedTree, Record
from .passive_encoding import glance
from .randomness import Randomness
from .taps import Taps
from .unpatched import real
from .variation_steps import AGAIN, Step, Undo

_ROOM, _MOST_YIELDED = 20_000, 100
_HARMLESS = {"out", "err", "logs", "warnings", "slept"}
_PLAIN_BASES = ("builtins", "abc", "typing", "collections", "collections.abc")


class Repeater:
    """Makes a call again with some steps of variation taken first, and records all that came of it."""

    def __init__(self, tree: LoadedTree, taps: Taps, randomness: Randomness) -> None:
        self._tree, self._taps, self._randomness = tree, taps, randomness
        self._slept = 0.0

    def _sleep(self, seconds: float) -> None:
        """Stands in for `time.sleep`, and only adds up how long the project's code meant to sleep."""
        if self._tree.holds(sys._getframe(1).f_code.co_filename):
            self._slept += seconds

    def settle_in_fork(self, call: LiveCall) -> None:
        """Takes the waiting out of a fork. Only the thread that forked is alive in it."""
        vars(time)["sleep"] = self._sleep
        after_import("asyncio", lambda module: vars(module.events).update(new_event_loop=hurried_loop))
        if call.is_request and getattr(call.arguments.get("client"), "portal", None):
            call.arguments["client"].portal = None

    def run(self, call: LiveCall, steps: list[Step], seed: str, seconds: float) -> tuple[Record, bool]:
        """Returns the record, and whether everything seems to be left as it was."""
        arguments = dict(call.arguments)
        undo: Undo = []
        started = real.thread_time()
        try:
            with limit(seconds, imports=False):
                loop = Loop()
                for step in steps:
                    if step == AGAIN:
                        self._randomness.pin(f"before {seed}", always=True)
                        self._step(call, arguments, loop)
                    else:
                        variation_steps.apply(call._replace(arguments=arguments), step, undo)
                self._randomness.pin(seed, always=True)
                start = self._fingerprint(arguments)
                record = self._observe(call, arguments, loop)
                is_clean = self._fingerprint(arguments) == start and _leaves_no_trace(call, steps, record)
        except OutOfTime:
            record, is_clean = {"skipped": True, "slow": True}, False
        except (Exception, Stopped):
            record, is_clean = {"skipped": True}, False
        for each in reversed(undo):
            with suppress(Exception):
                each()
        return {**record, "seconds": real.thread_time() - started}, is_clean

    def _fingerprint(self, arguments: Arguments) -> Any:
        """Encodes the arguments with their private state, to tell whether a call changed them at all."""
        return [glance(each, self._tree.is_own, private=True) for each in arguments.values()]

    def _observe(self, call: LiveCall, arguments: Arguments, loop: Loop) -> Record:
        """Makes the call and returns its record, with what shows only afterwards: timers and properties."""
        instrumentation.compared.clear()
        instrumentation.lengths.clear()
        self._slept = 0.0
        observation = Observation(call._replace(arguments=arguments), self._tree, self._taps)
        record = observation.finish(self._step(call, arguments, loop))
        record["effects"].update({"slept": encode(self._slept)} if self._slept else {})
        record["compared"] = list(_compared_pairs())
        record["lengths"] = sorted(instrumentation.lengths, reverse=True)
        with suppress(Exception):
            if loop.run_out_timers():
                record["later"] = {name: glance(each, self._tree.is_own) for name, each in arguments.items()}
        if "value" in record["steps"][0] and self._is_wholly_own(arguments.get("self")):
            marks = instrumentation.collect()
            with suppress(Exception):
                record["readings"] = {"self": self._encode(arguments["self"])}
            record["marks"] = sorted({*record["marks"], *instrumentation.release(marks)})
        if call.test:
            record.update(
                asserted=call.test.asserted, inner_calls=call.test.inner_calls, effects={}, state={}
            )
            record["names"] = call.test.function.__code__.co_names
        loop.close()
        return record

    def _step(self, call: LiveCall, arguments: Arguments, loop: Loop) -> Record:
        """Makes the call, awaiting it if need be, and returns its encoded value or its failure."""
        try:
            value = call.repeat(arguments)
            if inspect.iscoroutine(value):
                value = loop.wait_for(value)
            encoded = self._encode(value)
            library_objects.flush_sessions(arguments.values())
        except Stopped:
            return {"stopped": True}
        except BaseException as error:
            return self._tree.failure(error)
        return {"value": encoded}

    def _encode(self, value: Any) -> Any:
        """Encodes a value in full, reading lazy parts too. Of one that is too large, only the type."""
        try:
            return Encoder(self._tree.is_own, room=_ROOM, yielded=_MOST_YIELDED).encode(value)
        except TooLarge:
            return unseen(type(value).__name__)

    def _is_wholly_own(self, value: Any) -> bool:
        """Says whether no framework is among a value's classes, so its properties are safe to read."""
        bases = type(value).__mro__
        return self._tree.is_own(bases[0]) and all(
            self._tree.is_own(base) or base.__module__ in _PLAIN_BASES for base in bases
        )


def _compared_pairs() -> Iterator[list[Any]]:
    """Yields what the watched code has just compared, where JSON can hold it."""
    for left, right in list(instrumentation.compared.values())[:20]:
        options = (
            sorted(right, key=repr)[:6] if type(right) in (list, tuple, set, frozenset, dict) else [right]
        )
        for each in options:
            pair = [
                float(one) if type(one).__name__ in ("Decimal", "float64") else one for one in (left, each)
            ]
            kinds = {type(one) for one in pair}
            if (kinds == {str} and len(each) < 60 and len(left) < 200) or (
                kinds <= {int, float} and all(abs(one) < 1e15 for one in pair)
            ):
                yield pair


def _leaves_no_trace(call: LiveCall, steps: list[Step], record: Record) -> bool:
    """Says whether a repeat left nothing behind, so that its fork can serve for the next."""
    ending = record["steps"][0]
    if not record["effects"].keys() <= _HARMLESS or "timeout" in ending or "stopped" in ending:
        return False
    # What a closure keeps is not looked at.
    if any(record["tables"].values()) or AGAIN in steps or WITHIN in call.entry or call.test:
        return False
    if call.is_request:
        return call.entry == "client:get" and not any(
            step["path"][0] in ("client", "method") for step in steps
        )
    # A row remembers the related rows that it has loaded.
    return not any(library_objects.is_row(each) for each in call.arguments.values())


def with_copies(call: LiveCall) -> LiveCall:
    """Returns the call with deep copies of its arguments, as far as they can be copied."""
    arguments = dict(call.arguments)
    for name, value in call.arguments.items():
        if name not in ("client", "program") and not library_objects.is_row(value):
            with suppress(Exception):
                arguments[name] = copy.deepcopy(value)
    return call._replace(arguments=arguments)
