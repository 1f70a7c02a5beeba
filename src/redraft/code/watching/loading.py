"""Imports one tree, and tells its own code from all other."""

from __future__ import annotations

import dis
import importlib
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any

from . import import_hooks
from .cases import Names
from .limits import OutOfTime, captured, limit

Record = dict[str, Any]

_TEST_FILE = re.compile(r"(?:conftest|tests?|test_.*|.*_tests?)\.py")


class LoadedTree:
    """Holds the project's modules, which are imported from the scratch folder."""

    def __init__(self, payload: dict[str, Any], folder: str = "") -> None:
        self.folder = os.path.join(folder or os.getcwd(), "")
        self.names = Names(payload.get("names"))
        self.modules: dict[str, ModuleType] = {}
        self._payload = payload
        import_hooks.watch(
            self.folder, payload["watched"], payload.get("wrapped", {}), payload.get("compiled")
        )

    def load(self, send: Callable[[Record], None]) -> None:
        """Imports the modules, and sends for each what it printed or how it failed."""
        if self._payload.get("django_settings"):
            os.environ["DJANGO_SETTINGS_MODULE"] = self._payload["django_settings"]
            # If this fails, so will the imports that need it, and they say why.
            with suppress(Exception), captured():
                importlib.import_module("django").setup()
        for name in self._payload["modules"]:
            top = name.partition(".")[0]
            if top in sys.modules and not self.is_own(sys.modules[top]):
                for loaded in [each for each in sys.modules if each.partition(".")[0] == top]:
                    del sys.modules[loaded]
            report: Record = {}
            try:
                with captured() as printed, limit(self._payload["import_seconds"]):
                    self.modules[name] = importlib.import_module(name)
                report["printed"] = printed.text
            except BaseException as error:
                report = self.failure(error)
            send({"module": name, **report})

    def is_own(self, thing: Any) -> bool:
        """Says whether a function, a class or a module is the project's."""
        if isinstance(thing, (FunctionType, MethodType)):
            return self.holds(getattr(getattr(thing, "__code__", None), "co_filename", ""))
        module = sys.modules.get(thing.__module__) if isinstance(thing, type) else thing
        if not isinstance(module, ModuleType):
            return False
        places = vars(module).get("__path__") or [vars(module).get("__file__") or ""]
        return self.holds(next(iter(places), ""))

    def holds(self, file: str) -> bool:
        """Says whether a file lies within the tree."""
        return file.startswith(self.folder)

    def is_test(self, file: str) -> bool:
        if not self.holds(file):
            return False
        *folders, name = file[len(self.folder) :].split(os.sep)
        return bool(_TEST_FILE.fullmatch(name) or {"tests", "test"} & set(folders))

    def failure(self, error: BaseException) -> Record:
        """Describes an exception: its classes, its message, where in the project's code it arose, and how."""
        place, last, trace, through = None, None, error.__traceback__, []
        while trace:
            code = trace.tb_frame.f_code
            if self.holds(code.co_filename):
                place, last = (code.co_filename[len(self.folder) :], trace.tb_lineno), trace
                through.append(trace.tb_lineno)
            trace = trace.tb_next
        if isinstance(error, OutOfTime):
            return {"timeout": True, "at": place}
        kinds = [kind.__name__ for kind in type(error).__mro__[:-1]]
        step = dis.opname[last.tb_frame.f_code.co_code[last.tb_lasti]] if last else ""
        message = ""
        with suppress(Exception):
            message = re.sub(" at 0x[0-9a-f]+", "", str(error)[:200].replace(self.folder, ""))
        # A library exits on a wrong usage, before the program has done any of its work.
        is_cut_short = isinstance(error, SystemExit) and last is not None and last.tb_next is not None
        if isinstance(error, SystemExit):
            kinds[0], step = (
                f"SystemExit({error.code if type(error.code) is int else int(bool(error.code))})",
                "RAISE",
            )
        how = "meant" if step.startswith("RAISE") else "call" if "CALL" in step else "other"
        where = {"at": place, "through": [] if is_cut_short else through[:20], "from": type(error).__module__}
        return {"raised": kinds, "message": message, "how": how, **where}
