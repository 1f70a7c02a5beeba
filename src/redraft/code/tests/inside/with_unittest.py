"""Reports each test that unittest runs, whichever runner built on it has started them, as Django's is."""

from __future__ import annotations

import os
import runpy
import sys
import unittest
from collections.abc import Iterator
from typing import Any

from .session import HarnessSession

_FAILURES = ("addError", "addFailure")
_SKIPS = ("addSkip", "addExpectedFailure", "addUnexpectedSuccess")


def run(session: HarnessSession) -> None:
    install(session)
    suite = unittest.TestSuite()
    for place in session.order["files"]:
        try:
            name = _importable(session.path(place))
            __import__(name)
            suite.addTest(unittest.defaultTestLoader.loadTestsFromModule(sys.modules[name]))
        except BaseException as error:
            session.stop(error, place)
    unittest.TextTestRunner(verbosity=0).run(suite)


def run_django(session: HarnessSession) -> None:
    """Runs the order's files through the manage.py of the current folder."""
    install(session)
    files = (os.path.relpath(session.path(place)) for place in session.order["files"])
    labels = [os.path.splitext(file)[0].replace(os.sep, ".") for file in files]
    sys.argv[:] = ["manage.py", "test", *labels]
    runpy.run_path(os.path.abspath("manage.py"), run_name="__main__")


def install(session: HarnessSession) -> None:
    original: Any = unittest.TestSuite.run
    outermost = [True]

    def run_suite(suite: Any, result: Any, *arguments: Any, **options: Any) -> Any:
        # A test may run a suite of its own.
        if not outermost[0] or session.running:
            return original(suite, result, *arguments, **options)
        outermost[0] = False
        try:
            _Reporter(session, result).prepare(suite)
            return original(suite, result, *arguments, **options)
        finally:
            outermost[0] = True

    unittest.TestSuite.run = run_suite  # type: ignore[method-assign,assignment]
    session.watch_unittest()


def _importable(file: str) -> str:
    """Gives the file's module name, once the folder above its packages is on the path."""
    folder, parts = os.path.dirname(file), [os.path.splitext(os.path.basename(file))[0]]
    while os.path.isfile(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        parts.insert(0, package)
    if folder not in sys.path:
        sys.path.insert(0, folder)
    return ".".join(parts)


def _cases(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from _cases(test)
        elif test is not None:
            yield test


class _Reporter:
    """Listens to one result, whose own methods still run."""

    def __init__(self, session: HarnessSession, result: Any) -> None:
        self._session, self._result = session, result
        self._keys: dict[int, str] = {}
        self._waiting: list[Any] = []
        self._outcome: dict[str, Any] = {}
        self._listen("startTest", self._begin)
        self._listen("stopTest", self._end)
        self._listen("addSubTest", self._end_part)
        for name in _FAILURES:
            self._listen(name, self._fail)
        for name in _SKIPS:
            self._listen(name, self._skip)

    def prepare(self, suite: Any) -> None:
        cases, unloaded = [], []
        for case in _cases(suite):
            if type(case).__name__ in ("_FailedTest", "ModuleSkipped"):
                self._report_unloaded(case)
                unloaded.append(case)
            else:
                cases.append(case)
        self._keys = {id(case): self._key_of(case) for case in cases}
        self._session.collected(list(self._keys.values()))
        self._waiting = [case for case in cases if self._session.is_wanted(self._keys[id(case)])]
        self._waiting.sort(key=lambda case: self._session.is_spare(self._keys[id(case)]))
        suite._tests = [*self._waiting, *unloaded]

    def _listen(self, name: str, listener: Any) -> None:
        original = getattr(self._result, name, None)

        def method(*arguments: Any) -> Any:
            listener(*arguments)
            return original(*arguments)  # type: ignore[misc]

        if original:
            setattr(self._result, name, method)

    def _key_of(self, case: Any) -> str:
        file = getattr(sys.modules.get(type(case).__module__), "__file__", None) or ""
        if not file.startswith(self._session.root):
            return f"::{case.id()}"
        return f"{self._session.place(file)}::{type(case).__name__}::{case._testMethodName}"

    def _report_unloaded(self, case: Any) -> None:
        """Reports why a file did not load. The loader keeps only a text, so it is imported again."""
        name = case._testMethodName
        files = self._session.order["files"] or self._session.order["rewritten"]
        ending = f"/{name.replace('.', '/')}.py"
        place = next((file for file in files if f"/{file}".endswith(ending)), "")
        error: BaseException = getattr(case, "_exception", None) or ImportError(name)
        try:
            __import__(_importable(self._session.path(place)) if place else name)
        except BaseException as again:
            error = again
        self._session.stop(error, place)

    def _begin(self, case: Any) -> None:
        if id(case) in self._keys:
            self._outcome = {"status": "pass"}
            self._session.begin(self._keys[id(case)])
            if hasattr(case, "_callTestMethod"):
                self._session.tell_when_called(case)

    def _end(self, case: Any) -> None:
        if id(case) in self._keys and self._session.running:
            self._session.end(self._keys[id(case)], **self._outcome)
            if self._session.is_spent(self._keys[id(case)]):
                self._result.stop()

    def _fail(self, case: Any, raised: Any) -> None:
        if not self._session.running:
            self._end_unstarted(case, "fail", fault=self._session.fault(raised[1], "setup"))
        elif self._outcome["status"] != "fail":
            self._outcome = {"status": "fail", "fault": self._session.fault(raised[1])}

    def _end_part(self, case: Any, part: Any, raised: Any) -> None:
        if raised:
            self._fail(case, raised)

    def _skip(self, case: Any, *_: Any) -> None:
        if not self._session.running:
            self._end_unstarted(case, "skip")
        elif id(case) in self._keys and self._outcome["status"] != "fail":
            self._outcome = {"status": "skip"}

    def _end_unstarted(self, holder: Any, status: str, **more: Any) -> None:
        """Ends every test of a class or a module whose set-up went wrong."""
        owner = str(holder.id()).rpartition("(")[2].rstrip(")")
        for case in self._waiting:
            if f"{case.id()}.".startswith(f"{owner}."):
                self._session.end(self._keys[id(case)], status, **more)
