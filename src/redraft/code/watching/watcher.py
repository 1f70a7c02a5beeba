"""The watcher: it enters a test run as the interpreter starts, and reports the calls of chosen functions.

Whatever runs the tests calls `start` once, and `begin` and `end` around each test. One record is sent for
each test, one for the calls that importing a file of tests makes, and one for the rest that ran outside them.
"""

from __future__ import annotations

import builtins
import inspect
import os
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from . import clients, instrumentation, live_calls, passwords
from .amplification import AmplifiedTest
from .explorer import Explorer, TestExplorer
from .live_calls import LiveCall, Observation
from .loading import LoadedTree, Record
from .passive_encoding import glance, reveal
from .randomness import Randomness
from .recorder import CaseRecorder
from .taps import Taps
from .unpatched import real

_MOST_OF_A_TEST, _MOST_OF_A_VARIED_TEST, _MOST_OF_AN_ENTRY, _MOST_IDLE = 8, 2, 400, 40
_GENERATES = inspect.CO_GENERATOR | inspect.CO_ASYNC_GENERATOR
_TEST_FOLDER = re.compile(r"pytest-of-[^/]+/pytest-\d+/([\w.-]*?)\d+\b")
_watchers: list[Watcher] = []


def start(plan: dict[str, Any], root: str, send: Callable[[Any], None]) -> None:
    """Sets up the watcher for this process. It will `send` its records as JSON values."""
    _watchers.append(Watcher(plan, root, send))


def begin(test: str) -> None:
    """Tells the watcher that a test begins."""
    _watchers[-1].begin(test)


def end(test: str) -> None:
    """Tells the watcher that a test has ended, and has it send that test's record."""
    _watchers[-1].end(test)


def begin_import(name: str) -> None:
    """Starts to watch the calls that a file of tests makes on import, where applications are often set up."""
    _watchers[-1].begin_import(name)


def ready() -> None:
    """Tells the watcher that all the files of tests have been imported."""
    _watchers[-1].end_import()


def offer_test(test: Any, fixtures: dict[str, Any]) -> None:
    """Lets the watcher run the test with other inputs, just before its body runs."""
    _watchers[-1].offer_test(test, fixtures)


def is_busy() -> bool:
    """Says whether what runs now is the watcher's own repeat of a call."""
    return any(watcher._is_busy or watcher._is_in_varied_test for watcher in _watchers)


class _Unwatched:
    """Stands in for a call that is not recorded."""

    def __enter__(self) -> _Unwatched:
        return self

    def __exit__(self, *_: object) -> None:
        pass

    def returns(self, value: Any) -> Any:
        return value


_UNWATCHED = _Unwatched()


class _Watched(_Unwatched):
    """Stands for a call that is being recorded, and hands on its value or exception when it ends."""

    def __init__(self, finish: Callable[[Any, BaseException | None], None]) -> None:
        self._finish, self._value = finish, None

    def __exit__(self, *raised: Any) -> None:
        self._finish(self._value, raised[1])

    def returns(self, value: Any) -> Any:
        self._value = value
        return value


class Watcher:
    """Records the calls of the planned functions in each test, and offers them for variation."""

    def __init__(self, plan: dict[str, Any], root: str, send: Callable[[Any], None]) -> None:
        self._plan, self._send = plan, send
        self._tree = LoadedTree(plan, root)
        self._taps, self._randomness = Taps(self._tree), Randomness()
        self._recorder = CaseRecorder(self._tree, plan)
        tools = plan, self._tree, self._taps, self._randomness, self._recorder.can_write
        self._explorer, self._test_explorer = Explorer(*tools), TestExplorer(*tools)
        self._triggers = set(plan["triggers"])
        self._test: str | None = None
        self._calls: list[Record] = []
        self._in_test: Counter[str] = Counter()
        self._kept: Counter[tuple[str, bool]] = Counter()
        self._open: set[str] = set()
        self._frames: dict[int, _Unwatched] = {}
        self._is_busy = self._is_in_varied_test = False
        self._spent = 0.0
        self._marks = instrumentation.collect()
        self._import_marks: set[str] = set()
        self._has_run_on_import = False
        self._places = _places(root)
        self._taps.install()
        self._randomness.install()
        passwords.install()
        reveal(plan["revealed"])
        if plan.get("sees_calls", True):
            clients.install(self.enter, self._tree)
        vars(builtins).update({"@enter": self._enter_function, "@returns": self._returns})

    def begin(self, test: str) -> None:
        outside = {"marks": sorted(instrumentation.release(self._marks)), "opened": sorted(self._taps.opened)}
        self._has_run_on_import |= not self._triggers.isdisjoint(outside["marks"])
        if any(outside.values()):
            self._send({"outside": outside})
        self._test, self._calls, self._in_test, self._open = test, [], Counter(), set()
        self._taps.reset()
        self._randomness.pin(f"{self._plan['seed']}{test}{_ancestry()}")
        self._marks = instrumentation.collect()
        self._recorder.begin(test)

    def end(self, test: str) -> None:
        recorded = self._recorder.end()
        record = {
            "test": test,
            "marks": sorted(instrumentation.release(self._marks)),
            "opened": sorted(self._taps.opened),
            "calls": self._without_places(self._calls),
            "settings": real.environ.get("DJANGO_SETTINGS_MODULE"),
            **recorded,
        }
        self._test, self._calls, self._marks = None, [], instrumentation.collect()
        self._taps.opened = set()
        self._send(record)

    def begin_import(self, name: str) -> None:
        self.end_import()
        if self._test is None:
            self._test, self._calls, self._in_test = name, [], Counter()
            self._import_marks = instrumentation.collect()

    def end_import(self) -> None:
        """Sends the calls that the last file made as it was imported, if any of the change ran in them."""
        if self._test and self._test.endswith(live_calls.IMPORT):
            marks = sorted(instrumentation.release(self._import_marks))
            if marks:
                self._send({"import": self._test, "marks": marks, "calls": self._without_places(self._calls)})
            self._test, self._calls = None, []

    def offer_test(self, test: Any, fixtures: dict[str, Any]) -> None:
        may_be_wanted = self._plan["leading_names"] != [] or self._test in self._plan["replay"]
        if self._test is None or self._is_busy or not may_be_wanted:
            return
        self._is_busy = True
        try:
            amplified = AmplifiedTest(test, self._watching_into, partial(glance, is_own=self._tree.is_own))
            if call := amplified.as_call(fixtures):
                self._calls += self._test_explorer.offer(call, self._test, 1)
        finally:
            self._is_busy = False

    @contextmanager
    def _watching_into(self, calls: list[Record]) -> Iterator[None]:
        """Records the calls that a varied test makes, in its fork. They are not varied in their turn."""
        self._calls, self._in_test, self._kept, self._spent = calls, Counter(), Counter(), 0.0
        self._is_busy, self._is_in_varied_test = False, True
        try:
            yield
        finally:
            self._is_busy = True

    def _without_places(self, calls: list[Record]) -> Any:
        """Returns the records with this run's own folders named as "<root>", "<tmp>" and "<home>"."""
        text = real.dumps(calls)
        for folder, name in self._places:
            text = text.replace(real.dumps(folder)[1:-1], name)
        # pytest numbers a test's folder by how many of that name came before.
        return real.loads(_TEST_FOLDER.sub(r"\1", text))

    def _enter_function(self, entry: str) -> Any:
        """Is what each wrapped function calls as it starts. Returns the context for its body."""
        if self._is_busy or entry in self._open or self._test is None:
            return _UNWATCHED
        # A factory's view answers to its requests, whatever form it hands its framework.
        if live_calls.WITHIN in entry and any(each.startswith("client:") for each in list(self._open)):
            return _UNWATCHED
        frame = sys._getframe(1)
        generates = bool(frame.f_code.co_flags & _GENERATES)
        return self.enter(entry, partial(live_calls.of_frame, entry, frame), id(frame), generates)

    def _returns(self, value: Any) -> Any:
        """Is what a wrapped function passes its result through, so that its record gets the value."""
        if self._frames:
            self._frames.get(id(sys._getframe(1)), _UNWATCHED).returns(value)
        return value

    def enter(self, entry: str, read: Callable[[], LiveCall], frame: int = 0, generates: bool = False) -> Any:
        """Starts to watch a call, unless enough of its kind have been seen."""
        if self._is_busy or entry in self._open or self._test is None:
            return _UNWATCHED
        self._in_test[entry] += 1
        number = self._in_test[entry]
        most = _MOST_OF_A_VARIED_TEST if self._is_in_varied_test else _MOST_OF_A_TEST
        if number > most or not self._has_room(entry):
            return _UNWATCHED
        self._is_busy = True
        try:
            call = read()
            call = call._replace(surroundings={**call.surroundings, **self._taps.patches})
            if not self._is_in_varied_test:
                self._calls += self._explorer.offer(call, self._test, number)
            # A generator's work is mixed up with its caller's, so only a repeat of the call can show it.
            return _UNWATCHED if generates else self._observe(call, number, frame)
        except Exception:
            return _UNWATCHED
        finally:
            self._is_busy = False

    def _has_room(self, entry: str) -> bool:
        """Says whether another call of that entry may be recorded.

        Looking may cost a share of the tests' own time. The first calls of an entry are always seen.
        """
        seen = self._kept[entry, True] + self._kept[entry, False]
        allowed = self._plan["looking_seconds"] + real.process_time() / 4
        return self._kept[entry, True] < _MOST_OF_AN_ENTRY and (
            self._spent < allowed or seen < _MOST_OF_A_TEST
        )

    def _observe(self, call: LiveCall, number: int, frame: int) -> _Watched:
        """Starts to record a call, and returns the context that finishes the record as the call ends."""
        started = real.thread_time()
        observation = Observation(call, self._tree, self._taps)
        self._spent += real.thread_time() - started
        position, calls = sum(self._in_test.values()), self._calls

        def finish(value: Any, error: BaseException | None) -> None:
            started, was_busy, self._is_busy = real.thread_time(), self._is_busy, True
            try:
                step = self._tree.failure(error) if error else {"value": glance(value, self._tree.is_own)}
                record = observation.finish(step)
                if self._is_wanted(call.entry, record):
                    span = [position, sum(self._in_test.values())]
                    calls.append({"entry": call.entry, "number": number, "span": span, **record})
            except Exception:
                pass
            finally:
                self._open.discard(call.entry)
                self._frames.pop(frame, None)
                self._is_busy = was_busy
                self._spent += real.thread_time() - started

        self._open.add(call.entry)
        self._frames[frame] = watched = _Watched(finish)
        return watched

    def _is_wanted(self, entry: str, record: Record) -> bool:
        """Says whether to keep a call's record.

        A call that misses the change here may reach it in the other tree, so some of those are kept.
        """
        reaches = entry == live_calls.PROCESS or not self._triggers.isdisjoint(record["marks"])
        if entry.startswith("client:"):
            # A request also meets what the change did as the application was set up.
            reaches = reaches or self._has_run_on_import or not self._triggers.isdisjoint(self._marks)
        self._kept[entry, reaches] += 1
        return reaches or self._kept[entry, False] <= (
            _MOST_OF_AN_ENTRY if self._plan["inert"] else _MOST_IDLE
        )


def _places(root: str) -> list[tuple[str, str]]:
    """Lists this run's root, temporary and home folders, each with its name, the longest first."""
    named = {
        root.rstrip(os.sep): "<root>",
        os.environ.get("TMPDIR"): "<tmp>",
        os.environ.get("HOME"): "<home>",
    }
    found = [(folder, name) for folder, name in named.items() if folder and len(folder) > 5]
    return sorted(found, key=lambda pair: -len(pair[0]))


def _ancestry() -> str:
    """Tells a test's child process from the test, so that the two do not make the same identifiers."""
    first = os.environ.setdefault("_REDRAFT_WATCHER", str(real.getpid()))
    return "" if first == str(real.getpid()) else str(real.getpid())
