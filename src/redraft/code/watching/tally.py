"""Runs a tree's own tests, those nearest to a change first, and says how each ended."""

from __future__ import annotations

import os
import sys
from collections import Counter
from collections.abc import Callable, Generator
from contextlib import suppress
from itertools import groupby
from time import monotonic, thread_time
from typing import Any

from .guard import OutOfTime, limit
from .piloting import Pilot

_A_TURN, _CASES_A_SECOND, _MOST_TOLD = 60, 50, 3


def main(payload: dict[str, Any], send: Callable[..., None]) -> None:
    try:
        import pytest
    except ImportError:
        send({"without": "pytest"})
        return
    pytest.hookimpl(hookwrapper=True)(Tally.pytest_load_initial_conftests)
    loading = payload["clock_seconds"] / (1 if payload["closely"] else 3)
    asserts = f"--assert={'rewrite' if payload['closely'] else 'plain'}"
    Tally(payload, send).run(
        payload["ini"], payload["files"], loading, asserts, "-W", "ignore::pytest.PytestWarning"
    )


class Tally(Pilot):
    def __init__(self, payload: dict[str, Any], send: Callable[..., None]) -> None:
        self._payload, self._send = payload, send
        self._folder = os.path.join(os.getcwd(), "")
        self._wanted, self._done = set(payload["wanted"]), set(payload["done"])
        self._started = thread_time(), monotonic()
        self._status = ""
        self._fault: dict[str, Any] | None = None
        self._calls: set[tuple[str, int]] = set()

    def most_cases(self, test: Any) -> int:
        return int(self._payload["seconds"] * _CASES_A_SECOND) if self._key(test) in self._wanted else _A_TURN

    def thinned(self, test: Any) -> None:
        if any(f"{key}::".startswith(f"{self._key(test).rstrip(':')}::") for key in self._wanted):
            self._send({"thinned": self._key(test)})

    def _key(self, test: Any) -> str:
        return f"{self._path(test)}::{test.nodeid.partition('::')[2].partition('[')[0]}"

    def pytest_load_initial_conftests(self) -> Generator[None, Any, None]:
        outcome = yield
        for file in self._payload["files"] if outcome.excinfo else ():
            self._send({"file": file, "fault": self._described(outcome.excinfo[1])})

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        fault = self._described(call.excinfo.value)
        if call.when == "collect":
            self._send({"file": self._path(node), "fault": fault})
        self._fault = self._fault or fault

    def pytest_runtest_logreport(self, report: Any) -> None:
        if self._status != "fail" and (report.when == "call" or not report.passed):
            self._status = "fail" if report.failed else "skip" if report.skipped else "pass"

    def pytest_runtestloop(self, session: Any) -> bool:
        """A test with many cases takes turns with the others."""
        # However long loading took, the tests get a turn.
        self._started = thread_time(), max(self._started[1], monotonic() - self._payload["clock_seconds"] / 2)
        counts: Counter[str] = Counter()
        queue = []
        for item in session.items:
            key = self._key(item)
            if key not in self._done and (key in self._wanted or not self._payload["closely"]):
                queue.append((counts[key] // _A_TURN if key in self._wanted else 1, key, item))
                counts[key] += 1
        queue.sort(key=lambda entry: (entry[0], entry[1] not in self._wanted))
        self._send({"collected": sum(counts[key] for key in self._wanted)})
        following = {item: after for (_, _, item), (_, _, after) in zip(queue, queue[1:])}  # noqa: B905, RUF007
        for (_, key), entries in groupby(queue, lambda entry: entry[:2]):
            if not self._is_spent(key):
                self._take(key, [item for _, _, item in entries], following)
        return True

    def _is_spent(self, key: str) -> bool:
        allowed = self._payload["seconds" if key in self._wanted else "spare_seconds"]
        late = monotonic() - self._started[1] > self._payload["clock_seconds"]
        return bool(late or thread_time() - self._started[0] > allowed)

    def _take(self, key: str, items: list[Any], following: dict[Any, Any]) -> None:
        told = self._begin(key)
        # The test that was to come next may have been passed over, and its fixtures are still set up.
        with suppress(Exception):
            items[0].session._setupstate.teardown_exact(items[0])
        cases, faults, self._calls = {}, dict[str, Any](), set()
        for item in items:
            self._status, self._fault = "", None
            sys.setprofile(self._on_call if self._payload["traced"] else None)
            with suppress(OutOfTime), limit(self._payload["test_seconds"], imports=False):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following.get(item))
            sys.setprofile(None)
            cases[item.name] = self._status or "fail"
            if self._fault and len(faults) < _MOST_TOLD:
                faults[item.name] = self._fault
            if self._is_spent(key):
                break
            if monotonic() > told + 0.5:
                told = self._begin(key)
        calls = [(file[len(self._folder) :], n) for file, n in self._calls if file.startswith(self._folder)]
        self._send({"test": key, "cases": cases, "faults": faults, "calls": calls})

    def _begin(self, key: str) -> float:
        self._send({"begin": key}, self._payload["test_seconds"] + 1)
        return monotonic()

    def _on_call(self, frame: Any, event: str, _: Any) -> None:
        if event == "call":
            self._calls.add((frame.f_code.co_filename, frame.f_code.co_firstlineno))

    def _path(self, node: Any) -> str:
        return str(getattr(node, "path", None) or node.fspath)[len(self._folder) :]

    def _described(self, error: Any) -> dict[str, Any]:
        wrapped = type(error).__name__ in ("ConftestImportFailure", "CollectError")
        error = (wrapped and error.__cause__) or error
        at, trace = None, error.__traceback__
        while trace:
            if trace.tb_frame.f_code.co_filename.startswith(self._folder):
                at = trace.tb_frame.f_code.co_filename[len(self._folder) :], trace.tb_lineno
            trace = trace.tb_next
        message = ""
        with suppress(Exception):
            message = str(error).strip().partition("\n")[0][:200].replace(self._folder, "")
        return {"kinds": [kind.__name__ for kind in type(error).__mro__[:-1]], "message": message, "at": at}
