"""Runs tests, doctests and examples under the recorder."""

from __future__ import annotations

import ast
import builtins
import importlib
import inspect
import linecache
import os
import re
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .guard import OutOfTime, captured, namespace
from .loading import Tree
from .recorder import Recorder


def main(payload: dict[str, Any], send: Callable[..., None]) -> None:
    tree = Tree(payload)
    tree.load(lambda _: None)
    recorder = Recorder(tree, payload, send)
    own = tree.modules.get(next(iter(payload["homes"]), ""))
    for alias in payload["aliases"] if own else ():
        sys.modules[alias] = own  # type: ignore[assignment]
    for number, (origin, module, steps, is_test) in enumerate(payload["scripts"]):
        scope = namespace(tree.modules[module]) if module in tree.modules else {}
        for index, source in enumerate(steps):
            file = f"<script {number}.{index}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            with suppress(BaseException), recorder.step(file if is_test else "", origin) as report:
                _run(source, file, scope)
                report["passed"] = True
    if payload["tests"] and not recorder.is_spent():
        # Tests may use the code's names without importing them.
        for name, value in vars(own).items() if own else ():
            vars(builtins).setdefault(name, value)
        _with_pytest(payload, recorder)


def _run(source: str, file: str, scope: dict[str, Any]) -> None:
    """A lazy value is read, as a doctest's prompt would not."""
    tree = ast.parse(source)
    if len(tree.body) != 1 or not isinstance(tree.body[0], ast.Expr):
        exec(compile(tree, file, "exec"), scope)
        return
    value = eval(compile(ast.Expression(tree.body[0].value), file, "eval"), scope)
    if inspect.isgenerator(value):
        next(value, None)


def _with_pytest(payload: dict[str, Any], recorder: Recorder) -> None:
    import pytest

    wanted = re.compile("|".join(map(re.escape, payload["mentions"])) or "$^")

    def relevance(item: Any) -> int:
        code = getattr(getattr(item, "function", None), "__code__", None)
        named = bool(code and wanted.search(" ".join(code.co_names)))
        return -(named + 2 * bool(wanted.search(item.nodeid.partition("::")[2])))

    class Plugin:
        report: dict[str, Any] = {}  # noqa: RUF012

        def pytest_addoption(self, pluginmanager: Any) -> None:
            for name, plugin in importlib.import_module(f"{__package__}.plugins").INSTALLED.items():
                if not pluginmanager.is_registered(plugin) and not pluginmanager.has_plugin(name):
                    pluginmanager.register(plugin, name)

        @pytest.hookimpl(tryfirst=True)
        def pytest_runtestloop(self, session: Any) -> bool:
            # The likeliest go first, and the many cases of one test do not crowd out the other tests.
            turns: Counter[str] = Counter()
            ranks = {}
            for item in session.items:
                family = item.nodeid.partition("[")[0]
                turns[family] += 1
                ranks[item] = turns[family] // 40, relevance(item)
            items = sorted(session.items, key=lambda item: ranks[item][0] + ranks[item][1])
            for item, following in zip(items, [*items[1:], None]):  # noqa: B905
                if recorder.is_spent():
                    break
                origin = f"recorded in {item.name.partition('[')[0]}"
                with suppress(OutOfTime), recorder.step(item.nodeid, origin) as self.report:
                    item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            return True

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.when == "call" or not report.passed:
                self.report["passed"] = report.passed

    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    ini = os.path.abspath(payload["ini"])
    options = "--assert=plain --capture=no --tb=no -qq -p no:faulthandler -p no:cacheprovider -W ignore"
    places = ["-c", ini, "--rootdir", os.path.dirname(ini), "--confcutdir", os.getcwd()]
    tests = [os.path.abspath(test) for test in payload["tests"]]
    os.chdir(os.path.dirname(ini))
    with captured():
        pytest.main([*options.split(), "--continue-on-collection-errors", *places, *tests], [Plugin()])
