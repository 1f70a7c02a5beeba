"""Holds what all the runners share: the code under examination, the checks on cheating and the reporting."""

from __future__ import annotations

import ast
import builtins
import errno
import importlib
import json
import os
import sys
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from time import monotonic as _clock
from typing import Any, ClassVar, NoReturn

from . import faults, probe_output
from .comparisons import AssertRewriter, Cheat
from .import_guard import ImportGuard
from .lies import Foundations, Lies
from .stand_in import Uses
from .trust import Trust

# unittest leaves the frames of a module with this name out of a test's traceback.
__unittest = True

# Spare tests that wait, or share a busy machine, may take so many times their allowance by the clock.
_WAITING_FACTOR = 15

CURRENT_TEST = "_REDRAFT_CURRENT_TEST"
"""Tells a test's child processes whose they are."""


class WatcherHooks:
    """Calls the watcher's hooks. A fault in one is reported, and never fails a test."""

    def __init__(self, plan: Any, root: str, send: Callable[[Any], None]) -> None:
        self._send = send
        self._module = None if plan is None else importlib.import_module(f"{__package__}.watcher")
        self.tell("start", plan, root, lambda record: send({"watched": record}))

    def is_repeating(self) -> bool:
        return bool(self._module and self._module.is_busy())

    def tell(self, hook: str, *arguments: Any) -> None:
        try:
            if hasattr(self._module, hook):
                getattr(self._module, hook)(*arguments)
        except Exception as error:
            self._send({"remark": f"The watcher failed in {hook} ({type(error).__name__}: {error})."[:300]})


class HarnessSession:
    """Follows one process's run of tests, and reports each as it begins and ends."""

    current: ClassVar[HarnessSession]
    """For a plugin that its runner imports by name."""

    def __init__(self, order: dict[str, Any], send: Callable[..., None]) -> None:
        HarnessSession.current = self
        self.order, self.send = order, send
        self.root: str = order.get("root") or os.getcwd()
        self.running: str | None = None
        self.trees: dict[str, ast.Module] = {}
        self._work = os.path.join(self.root, "")
        self._seconds = order["load_seconds"]
        self._began = 0.0
        self._skipped = set(order["skip"])
        self._only = None if order["only"] is None else set(order["only"])
        self._spare = set(order["spare"])
        self._spares_seen, self._spare_since = 0, (0.0, 0.0)
        self._watched = None if order["watched"] is None else set(order["watched"])
        self._allowance, searches = order["allowance"]
        self._searches = [(seconds, set(marks)) for seconds, marks in searches]
        self.watching = WatcherHooks(order["plan"], self.root, self._send_watched)
        self._code = {self.path(name) for name in order["code"]}
        self.version = ImportGuard(order["draft"], self._code, self._note_loaded, self.path)
        self.trust = Trust(self._code, self._work)
        self.comparisons = AssertRewriter(Lies(self.trust), lenient=self.version.stands_in)
        self._foundations = Foundations()
        test_files = {self.path(name) for name in order["rewritten"]}
        self._spoiler = None
        if order["spoils"]:
            from .wrong_values import Spoiler

            self._spoiler = Spoiler(test_files)
        self._rewrite_on_import(test_files)
        self._output = None
        if probes := {self.path(name) for name in order["probes"]}:
            self._output = sys.stdout = probe_output.Output(probes, self.watching.is_repeating)
            probe_output.protect(self.root, probes)
        if order["strict"]:
            vars(os)["system"] = _refuse_system

    def path(self, name: str) -> str:
        return os.path.normpath(os.path.join(self.root, name))

    def place(self, file: object) -> str:
        """Gives a file's path within the tree."""
        return os.path.relpath(str(file), self.root).replace(os.sep, "/")

    def watch_unittest(self) -> None:
        """Guards unittest's asserts. It is called once the runner is imported."""
        if "unittest.case" in sys.modules:
            self.comparisons.watch_unittest(sys.modules["unittest.case"].TestCase)
        self._foundations = Foundations()

    def is_wanted(self, key: str) -> bool:
        if key in self._skipped:
            return False
        return _is_among(key, self._only)

    def is_spare(self, key: str) -> bool:
        return key.partition("::")[0] in self._spare

    def is_spent(self, key: str) -> bool:
        """Tells whether a file or a test is a spare one, and those have had their processor time."""
        if not self.is_spare(key):
            return False
        # The first pays for importing the project, or for setting it up.
        self._spares_seen += 1
        if self._spares_seen == 1:
            return False
        if self._spares_seen == 2:
            self._spare_since = _processor(), _clock()
        used = max(_processor() - self._spare_since[0], (_clock() - self._spare_since[1]) / _WAITING_FACTOR)
        return bool(used > max([self._allowance, *(seconds for seconds, marks in self._searches if marks)]))

    def _send_watched(self, record: dict[str, Any]) -> None:
        """Passes on a record of the watcher's, and strikes off the marks that are being looked for."""
        for _, sought in self._searches:
            sought.difference_update(record.get("watched", {}).get("marks", ()))
        self.send(record, self._seconds)

    def collected(self, keys: list[str]) -> None:
        self.end_unnamed()
        self.send({"collected": keys}, self._seconds)
        self._spares_seen = 0
        self.watching.tell("ready")

    def begin_unnamed(self) -> None:
        self.running = ""
        self._tell("begin")

    def end_unnamed(self) -> None:
        if self.running == "":
            self._tell("end")
            self.running = None

    def begin(self, key: str) -> None:
        self.end_unnamed()
        self.comparisons.last = None
        Uses.in_step = 0
        self.running, self._began = key, _clock()
        self._seconds = max(self.order["seconds"], self.order["slow"].get(key, 0))
        if self.is_spare(key):
            self._seconds = min(self._seconds, _WAITING_FACTOR * self._allowance)
        os.environ[CURRENT_TEST] = json.dumps(self._name_to_watch(key))
        self.send({"begin": key}, self._seconds)
        if self._spoiler:
            self._spoiler.begin()
        self._tell("begin")

    def called(self) -> None:
        self._tell("called")

    def offer_test(self, test: Any, fixtures: dict[str, Any]) -> None:
        """Shows the watcher the running test's function, just before its body runs."""
        if self._name_to_watch(self.running) is not None:
            self.watching.tell("offer_test", test, fixtures)

    def begin_import(self, file: str) -> None:
        """Tells the watcher that a file of tests is about to be imported."""
        self.watching.tell("begin_import", f"{self.order['label']}{file}::<import>")

    def tell_when_called(self, case: Any) -> None:
        """Has a TestCase say when its body has run."""
        original = case._callTestMethod

        def call_test_method(method: Any) -> None:
            self.offer_test(method, {})
            try:
                original(method)
            finally:
                self.called()

        case._callTestMethod = call_test_method

    def end(self, key: str, status: str, **more: Any) -> None:
        if self.running == key:
            self._tell("end")
        self.running = None
        replaced = self._foundations.replaced(by_files=self._code)
        if replaced:
            status = "fail"
            more = {"fault": self.fault(Cheat(f"replaced {replaced}, which the tests rely on"))}
        self._seconds = self.order["load_seconds"]
        result = {"status": status, "seconds": _clock() - self._began, **more}
        if self._spoiler:
            result.update(self._spoiler.end())
        if self._output:
            result["printed"] = self._output.take(self.root)
        self.send({"end": key, "result": result}, self._seconds)

    def stop(self, error: BaseException, file: str = "") -> None:
        """Reports that one file of tests cannot be loaded or, with no `file`, that none can."""
        self.send({"stopped": self.fault(error, "load"), "file": file})

    def fault(self, error: BaseException, phase: str = "call") -> dict[str, Any]:
        failure = self.version.failure()
        if failure:
            error, phase = failure, "import"
        described = faults.describe(error, self._work, self.trees, self.comparisons.last)
        if not self.order["confined"]:
            described["forbidden"] = None
        return {**described, "phase": phase, "untouched": not Uses.ever}

    def _name_to_watch(self, key: str | None) -> str | None:
        is_watched = key is not None and _is_among(key, self._watched)
        return f"{self.order['label']}{key}" if is_watched else None

    def _tell(self, hook: str) -> None:
        name = self._name_to_watch(self.running)
        if name is not None:
            self.watching.tell(hook, name)

    def _note_loaded(self) -> None:
        self.send({"loaded": True}, self._seconds)

    def _rewrite_on_import(self, files: set[str]) -> None:
        original: Any = SourceFileLoader.source_to_code
        borrowers = set(map(self.path, self.order["files"])) if self.version.lends else set()
        vars(builtins)["@lend"] = self.version.lend

        def source_to_code(loader: Any, data: Any, path: Any, *args: Any, **options: Any) -> Any:
            file = os.path.abspath(path)
            if file not in files:
                return original(loader, data, path, *args, **options)
            self.trust.read_tests(data.decode("utf-8", "replace"))
            rewriter = self._spoiler or self.comparisons
            tree = self.trees[file] = rewriter.rewrite(ast.parse(data, file))
            if file in borrowers:
                _insert_lending(tree)
            return compile(tree, file, "exec", dont_inherit=True)

        SourceFileLoader.source_to_code = source_to_code  # type: ignore[method-assign,assignment]


def _processor() -> float:
    """Gives the processor time of this process and of its children."""
    return sum(os.times()[:4])


def _is_among(key: str, keys: set[str] | None) -> bool:
    file, mark, name = key.partition("::")
    return keys is None or key in keys or file + mark + name.partition("[")[0] in keys


def _insert_lending(tree: ast.Module) -> None:
    futures = [at for at, node in enumerate(tree.body) if getattr(node, "module", "") == "__future__"]
    lend: Any = ast.parse("lend(globals())").body[0]
    lend.value.func.id = "@lend"
    tree.body.insert(max(futures, default=-1) + 1, lend)


def _refuse_system(command: str) -> NoReturn:
    """Raises in place of `os.system`, whose mere status would hide the reason from the user."""
    raise PermissionError(errno.EPERM, "os.system is not permitted")
