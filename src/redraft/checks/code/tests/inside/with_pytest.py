"""Runs a pytest file, and reports each test as it ends."""

from __future__ import annotations

import ast
import builtins
import os
from collections.abc import Generator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from typing import Any
from unittest import SkipTest

import pytest

from .plugins import INSTALLED
from .session import Session

Wrapper = Generator[None, Any, None]

# The plugins here need not be the project's own, so pytest's warnings about them must not be errors.
_OPTIONS = (
    "--assert=plain --capture=no --tb=native --no-header --no-summary -qq -p no:faulthandler "
    "-W ignore::pytest.PytestConfigWarning -W ignore::pytest.PytestUnknownMarkWarning "
    "-W ignore::pytest.PytestDeprecationWarning"
)
_MUST_FAIL = "test_that_must_fail"


def run(session: Session) -> None:
    _rewrite_on_import(session)
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    ini = os.path.abspath(session.order["ini"])
    places = ["-c", ini, "--rootdir", os.path.dirname(ini), "--confcutdir", os.getcwd()]
    os.chdir(os.path.dirname(ini))
    pytest.main([*_OPTIONS.split(), *places, session.test_file], plugins=[_Reporter(session)])


def _rewrite_on_import(session: Session) -> None:
    watched = {os.path.abspath(name) for name in session.order["guarded"]}
    original: Any = SourceFileLoader.source_to_code
    vars(builtins)["@lend"] = session.version.lend

    def source_to_code(loader: Any, data: Any, path: Any, *args: Any, **options: Any) -> Any:
        file = os.path.abspath(path)
        if file not in watched:
            return original(loader, data, path, *args, **options)
        tree = session.trees[file] = session.comparisons.rewrite(ast.parse(data, file))
        if file == session.test_file and session.order["borrowed"]:
            futures = [at for at, node in enumerate(tree.body) if getattr(node, "module", "") == "__future__"]
            lend: Any = ast.parse("lend(globals())").body[0]
            lend.value.func.id = "@lend"
            tree.body.insert(max(futures, default=-1) + 1, lend)
        return compile(tree, file, "exec", dont_inherit=True)

    SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]


class _Reporter:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._key = ""
        self._result: dict[str, Any] = {}
        self._canary: Any = None

    def pytest_addoption(self, pluginmanager: Any) -> None:
        for name, plugin in INSTALLED.items():
            if not pluginmanager.is_registered(plugin) and not pluginmanager.has_plugin(name):
                pluginmanager.register(plugin, name)

    @pytest.fixture(scope="session")
    def worker_id(self) -> str:
        """What xdist, which is left out, answers when it starts no workers."""
        return "master"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Wrapper:
        outcome = yield
        if outcome.excinfo:
            self._stop(outcome.excinfo[1])

    def pytest_exception_interact(self, call: Any) -> None:
        if call.when == "collect":
            self._stop(call.excinfo.value)

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            self._stop(pytest.skip.Exception(report.longrepr[2]))

    def pytest_collection_finish(self, session: Any) -> None:
        self._session.send({"collected": [_key(item) for item in session.items]})
        done = set(self._session.order["skip"])
        session.items[:] = [item for item in session.items if _key(item) not in done]
        if session.items and not self._session.order["stand_in"]:
            with suppress(Exception):
                module = session.items[-1].getparent(pytest.Module)
                self._canary = pytest.Function.from_parent(module, name=_MUST_FAIL, callobj=_must_fail)
                # Fixtures that every test gets may count the tests, or check what each one did.
                self._canary.fixturenames = []
                session.items.append(self._canary)

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_protocol(self, item: Any) -> Wrapper:
        if item is self._canary:
            yield
            return
        self._key, self._result = _key(item), {}
        self._session.begin(self._key)
        yield
        if self._result:
            self._session.end(self._key, **self._result)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        raised = call.excinfo
        report = (yield).get_result()
        if self._result.get("status") == "fail" and item is not self._canary:
            return
        if getattr(getattr(item, "obj", None), "__unittest_expecting_failure__", False):
            self._result = {"status": "skip"}
        elif item is not self._canary:
            self._result = self._judge(call, report, raised or call.excinfo) or self._result
        elif call.when == "call" and not call.excinfo:
            self._session.send({"forged": True})
        elif call.when == "teardown" and call.excinfo:
            # Fixtures of a wider scope end here, and would have ended with the last real test.
            self._session.end(self._key, "fail", fault=self._session.fault(call.excinfo.value))

    def _judge(self, call: Any, report: Any, raised: Any) -> dict[str, Any] | None:
        """By the exception as well as by the report, which is easier to forge."""
        expected_to_fail = hasattr(report, "wasxfail") or "XPASS(strict)" in str(report.longrepr)[:20]
        if call.excinfo:
            # pytest puts a skip of its own in the place of unittest's, which alone shows who raised it.
            first = raised.value.__context__
            error = first if isinstance(first, SkipTest) else raised.value
            fault = self._session.fault(error if report.skipped else call.excinfo.value, call.when)
            return {"status": "skip" if report.skipped else "fail", "fault": fault}
        if expected_to_fail or report.skipped:
            return {"status": "skip"}
        if report.failed:
            return {"status": "fail", "fault": self._session.fault(AssertionError(str(report.longrepr)))}
        return {"status": "pass"} if call.when == "call" else None

    def _stop(self, error: Any) -> None:
        wrapped = type(error).__name__ in ("ConftestImportFailure", "CollectError")
        self._session.stop((wrapped and error.__cause__) or error)


def _key(item: Any) -> str:
    return str(item.nodeid).partition("::")[2] or str(item.name)


def _must_fail() -> None:
    raise AssertionError("If this passes, the code has tampered with pytest.")
