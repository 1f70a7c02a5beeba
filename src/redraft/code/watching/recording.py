"""Runs tests, doctests and examples under the recorder."""

from __future__ import annotations

import ast
import builtins
import inspect
import linecache
import re
import sys
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from time import thread_time
from typing import Any

from .guard import OutOfTime, namespace
from .loading import Tree
from .piloting import Pilot
from .recorder import Recorder

_ENOUGH = 20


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
    wanted = re.compile("|".join(map(re.escape, payload["mentions"])) or "$^")

    def relevance(item: Any) -> int:
        code = getattr(getattr(item, "function", None), "__code__", None)
        named = bool(code and wanted.search(" ".join(code.co_names)))
        return -(named + 2 * bool(wanted.search(item.nodeid.partition("::")[2])))

    class Plugin(Pilot):
        report: dict[str, Any] = {}  # noqa: RUF012

        def most_cases(self, test: Any) -> int:
            return 120 if relevance(test) else 12

        def pytest_runtestloop(self, session: Any) -> bool:
            recorder.deadline += thread_time() - started
            # The likeliest go first, and the many cases of one test do not crowd out the other tests.
            turns: Counter[str] = Counter()
            ranks = {}
            for item in session.items:
                family = item.nodeid.partition("[")[0]
                turns[family] += 1
                ranks[item] = turns[family] // 40, relevance(item)
            items = sorted(session.items, key=lambda item: ranks[item][0] + ranks[item][1])
            for item, following in zip(items, [*items[1:], None]):  # noqa: B905
                if recorder.is_spent() or (
                    len(recorder.written) > _ENOUGH and not ranks[item][1] and len(items) > 100
                ):
                    break
                origin = f"recorded in {item.name.partition('[')[0]}"
                with suppress(OutOfTime), recorder.step(item.nodeid, origin) as self.report:
                    item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
            return True

        def pytest_runtest_logreport(self, report: Any) -> None:
            if report.when == "call" or not report.passed:
                self.report["passed"] = report.passed

    started = thread_time()
    Plugin().run(payload["ini"], payload["tests"], 2 * payload["seconds"], "--assert=plain", "-W", "ignore")
