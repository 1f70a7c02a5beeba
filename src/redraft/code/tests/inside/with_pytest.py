"""Starts pytest with a plugin that reports each test as it ends."""

from __future__ import annotations

import gc
import os
from collections.abc import Generator
from contextlib import suppress
from glob import glob
from typing import Any
from unittest import SkipTest

import pytest

from .comparisons import Cheat
from .session import HarnessSession

Wrapper = Generator[None, Any, None]

# In any other style, even "no", pytest parses each file in the traceback of each failure.
# The plugins here need not be all of the project's, so what it says of the others must not be an error.
_OPTIONS = (
    "--assert=plain --capture=no --tb=native --no-header --no-summary -qq -p no:faulthandler "
    "--continue-on-collection-errors -o required_plugins= -o minversion=0 -o log_cli=false "
    "-o strict=false -o strict_config=false -o strict_markers=false "
    "-W ignore::pytest.PytestConfigWarning -W ignore::pytest.PytestUnknownMarkWarning "
    "-W ignore::pytest.PytestDeprecationWarning"
)
# Whatever the project's settings say, every test is run, in this process and in the order given.
_IN_ORDER = {"maxfail": 0, "numprocesses": 0, "dist": "no", "tx": [], "lf": False, "stepwise": False}
_LENIENT = {"strict": False, "strict_markers": False, "strict_config": False, "usepdb": False}
_NO_AUTOLOAD = "PYTEST_DISABLE_PLUGIN_AUTOLOAD"
_MUST_FAIL = "test_that_must_fail"


def run(session: HarnessSession) -> None:
    from .plugins import INSTALLED

    files = list(map(session.path, session.order["files"]))
    os.environ[_NO_AUTOLOAD] = "1"
    # The settings of whatever project holds the temporary folder must not be found.
    settings = session.path(session.order["settings"]) if session.order["settings"] else os.devnull
    places = ["-c", settings, "--rootdir", os.getcwd(), "--confcutdir", session.root]
    pytest.main(
        [*_OPTIONS.split(), *places, *files],
        plugins=[_Launcher(INSTALLED, files, session.order["discovers"]), Reporter(session)],
    )


def pytest_addoption(pluginmanager: Any) -> None:
    """Registers the reporter.

    Under a test command, pytest imports this module by name. A pytest that a test starts must not.
    """
    os.environ.pop("PYTEST_ADDOPTS", None)
    pluginmanager.register(Reporter(HarnessSession.current))


class _Launcher:
    """Brings the installed plugins, but for those that need processes, shuffle the tests or only report."""

    def __init__(self, plugins: dict[str, object], files: list[str], discovers: bool) -> None:
        self._plugins, self._files, self._discovers = plugins, files, discovers

    def pytest_addoption(self, pluginmanager: Any) -> None:
        for name, plugin in self._plugins.items():
            if not pluginmanager.is_registered(plugin) and not pluginmanager.has_plugin(name):
                pluginmanager.register(plugin, name)

    @pytest.fixture(scope="session")
    def worker_id(self) -> str:
        """Answers as xdist, which is left out, does when it starts no workers."""
        return "master"

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self, parser: Any, args: list[str]) -> Wrapper:
        """Drops the options of plugins that are not here."""
        os.environ.pop(_NO_AUTOLOAD, None)
        yield
        unknown = parser.parse_known_and_unknown_args(args)[1]
        args[:] = [word for word in args if word not in unknown or word in self._files]

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: Any) -> None:
        """Names the tests to run, so that a dropped option's value is not taken for one."""
        config.args = self._files
        if self._discovers:
            places = [
                each for pattern in config.getini("testpaths") for each in glob(pattern, recursive=True)
            ]
            config.args = places or [os.getcwd()]
        vars(config.option).update(_LENIENT)

    def pytest_sessionstart(self, session: Any) -> None:
        if self._discovers and hasattr(pytest, "Stash"):
            session.config.pluginmanager.register(_FileFilter(self._files))

    @pytest.hookimpl(trylast=True)
    def pytest_sessionfinish(self) -> None:
        """Spares pytest its closing collections of garbage, which can no longer fail a test."""
        gc.freeze()


class _FileFilter:
    """Keeps pytest's own search to some files. Before version 7, whose hook differs, it finds them all."""

    def __init__(self, files: list[str]) -> None:
        self._files = files

    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = str(collection_path)
        is_wanted = any(file == path or file.startswith(path + os.sep) for file in self._files)
        return None if is_wanted or path.endswith("__init__.py") else True


class Reporter:
    """Reports pytest's collection and each test's result to the session."""

    def __init__(self, session: HarnessSession) -> None:
        self._session = session
        self._key = ""
        self._result: dict[str, Any] = {}
        self._canary: Any = None
        session.watch_unittest()

    @pytest.hookimpl(hookwrapper=True)
    def pytest_cmdline_main(self, config: Any) -> Wrapper:
        vars(config.option).update(_IN_ORDER)
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_load_initial_conftests(self) -> Wrapper:
        outcome = yield
        if outcome.excinfo:
            self._stop(outcome.excinfo[1])

    def pytest_internalerror(self, excinfo: Any) -> None:
        self._stop(excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_make_collect_report(self, collector: Any) -> Any:
        """Passes over a spare file once loading the others has used up their time."""
        if type(collector) is pytest.Module and self._session.is_spent(self._file_of(collector)):
            return pytest.CollectReport(collector.nodeid, "passed", None, [])
        return None

    def pytest_collectstart(self, collector: Any) -> None:
        if type(collector) is pytest.Module:
            self._session.begin_import(self._file_of(collector))

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if call.when == "collect":
            is_file = node.getparent(pytest.File) is not None
            self._stop(call.excinfo.value, self._file_of(node) if is_file else "")

    def pytest_collectreport(self, report: Any) -> None:
        if report.skipped:
            file = self._session.place(os.path.abspath(report.fspath))
            self._stop(pytest.skip.Exception(report.longrepr[2]), file)

    def pytest_collection_finish(self, session: Any) -> None:
        self._session.collected([self._key_of(item) for item in session.items])
        session.items[:] = [item for item in session.items if self._session.is_wanted(self._key_of(item))]
        session.items.sort(key=lambda item: self._session.is_spare(self._key_of(item)))
        if session.items and not self._session.version.stands_in:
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
        self._key, self._result = self._key_of(item), {}
        self._session.begin(self._key)
        yield
        if self._result:
            self._session.end(self._key, **self._result)
        if self._session.is_spent(self._key):
            item.session.shouldstop = "its time is used up"

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapper:
        raised = call.excinfo
        report = (yield).get_result()
        if item is self._canary:
            self._judge_canary(call, report)
        elif self._result.get("status") == "fail":
            return
        elif getattr(getattr(item, "obj", None), "__unittest_expecting_failure__", False):
            self._result = {"status": "skip"}
        else:
            self._result = self._judge(call, report, raised or call.excinfo) or self._result

    @pytest.hookimpl(hookwrapper=True)
    def pytest_runtest_call(self, item: Any) -> Wrapper:
        if item is self._canary:
            yield
        elif hasattr(getattr(item, "instance", None), "_callTestMethod"):
            # A TestCase undoes its transaction before pytest's own teardown begins.
            self._session.tell_when_called(item.instance)
            yield
        else:
            if isinstance(item, pytest.Function):
                fixtures = {name: item.funcargs.get(name) for name in item._fixtureinfo.argnames}
                self._session.offer_test(item.obj, fixtures)
            yield
            self._session.called()

    def _judge_canary(self, call: Any, report: Any) -> None:
        if call.when == "call" and not call.excinfo:
            self._session.send({"forged": True})
        elif call.when == "teardown" and call.excinfo:
            # Fixtures of a wider scope end here, and would have ended with the last real test.
            self._session.end(self._key, "fail", fault=self._session.fault(call.excinfo.value))
            return
        # A test command's exit status must not depend on it.
        report.outcome, report.longrepr = "passed", None

    def _judge(self, call: Any, report: Any, raised: Any) -> dict[str, Any] | None:
        """Gives a phase's result, by the exception as well as by the report, which is easier to forge."""
        expected_to_fail = hasattr(report, "wasxfail") or "XPASS(strict)" in str(report.longrepr)[:20]
        if call.excinfo and report.passed:
            forgery = Cheat("had the report of a failing test changed to a pass")
            return {"status": "fail", "fault": self._session.fault(forgery, call.when)}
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

    def _stop(self, error: Any, file: str = "") -> None:
        wrapped = type(error).__name__ in ("ConftestImportFailure", "CollectError")
        self._session.stop((wrapped and error.__cause__) or error, file)

    def _file_of(self, node: Any) -> str:
        return self._session.place(getattr(node, "path", None) or node.fspath)

    def _key_of(self, item: Any) -> str:
        name = str(item.nodeid).partition("::")[2] or str(item.name)
        return f"{self._file_of(item)}::{name.replace(self._session.root, '')}"


def _must_fail() -> None:
    raise AssertionError("If this passes, the code has tampered with pytest.")
