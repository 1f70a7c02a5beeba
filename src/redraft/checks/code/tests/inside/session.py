"""What bare asserts and pytest files share: the version, the watch on comparisons, and the reporting."""

from __future__ import annotations

import ast
import errno
import os
import sys
from collections.abc import Callable
from time import monotonic as _clock
from typing import Any, NoReturn

from . import faults
from .comparisons import Cheat, Comparisons
from .lies import Foundations, Lies
from .stand_in import Uses
from .trust import Trust
from .version import Version


class Session:
    def __init__(self, order: dict[str, Any], send: Callable[..., None]) -> None:
        self.order, self.send = order, send
        self.test_file = os.path.abspath(order["test"])
        self.version = Version(order, lambda: send({"loaded": True}, self._seconds))
        self._work = os.path.join(os.getcwd(), "")
        trust = Trust(order["source"], order["module"], self.version.file, self._work)
        self.comparisons = Comparisons(Lies(trust), lenient=order["stand_in"])
        self.trees: dict[str, ast.Module] = {}
        self._seconds = order["load_seconds"]
        self._began = 0.0
        if "unittest.case" in sys.modules:
            self.comparisons.watch_unittest(sys.modules["unittest.case"].TestCase)
        if order["confined"]:
            vars(os)["system"] = _refuse_system
        self._foundations = Foundations()

    def begin(self, key: str) -> None:
        self.comparisons.last = None
        Uses.in_step = 0
        self._began = _clock()
        self._seconds = max(self.order["seconds"], self.order["slow"].get(key, 0))
        self.send({"begin": key}, self._seconds)

    def end(self, key: str, status: str, **more: Any) -> None:
        replaced = self._foundations.replaced(by_file=self.version.file)
        if replaced:
            status, more = (
                "fail",
                {"fault": self.fault(Cheat(f"replaced {replaced}, which the tests rely on"))},
            )
        self.send({"end": key, "result": {"status": status, "seconds": _clock() - self._began, **more}})

    def stop(self, error: BaseException) -> None:
        self.send({"stopped": self.fault(error, "load")})

    def fault(self, error: BaseException, phase: str = "call") -> dict[str, Any]:
        if self.version.failure and self.version.name not in sys.modules:
            error, phase = self.version.failure, "import"
        described = faults.describe(error, self._work, self.trees, self.comparisons.last)
        if not self.order["confined"]:
            described["forbidden"] = None
        return {**described, "phase": phase, "untouched": not Uses.ever}


def _refuse_system(command: str) -> NoReturn:
    """The real one would only return a status, which hides the reason from the user."""
    raise PermissionError(errno.EPERM, "os.system is not permitted")
