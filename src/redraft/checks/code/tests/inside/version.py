"""Makes the version importable by each of its names, ahead of any installed copy."""

from __future__ import annotations

import builtins
import importlib
import os
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import spec_from_file_location
from types import ModuleType
from typing import Any

from .comparisons import Cheat
from .lies import Foundations


class Version:
    def __init__(self, order: dict[str, Any], on_load: Callable[[], None]) -> None:
        self.name: str = order["module"]
        self.file = os.path.abspath(order["file"])
        self.failure: BaseException | None = None
        self._order, self._on_load = order, on_load
        self._aliases = set(order["aliases"]) - {self.name}
        for alias in self._aliases:
            sys.modules.pop(alias, None)
        sys.meta_path.insert(0, self)
        sys.meta_path.append(_Parents(self._aliases))

    def load(self) -> ModuleType:
        return importlib.import_module(self.name)

    def lend(self, namespace: dict[str, Any]) -> None:
        """Give a test file the names that it uses without importing them."""
        module = self.load()
        for name in self._order["borrowed"]:
            stdlib = name in self._order["stdlib"]
            if name == "solution" and name not in vars(module):
                namespace[name] = module
            elif name in vars(module) or (not stdlib and hasattr(module, name)):
                namespace[name] = getattr(module, name)
            elif stdlib:
                namespace[name] = importlib.import_module(name)
            elif hasattr(builtins, name):
                namespace[name] = _undefined(name)

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        loader: Any = self
        if name == self.name:
            return spec_from_file_location(name, self.file, loader=_Loader(name, self.file, self._execute))
        return ModuleSpec(name, loader) if name in self._aliases else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self.load()

    def _execute(self, module: ModuleType, execute: Callable[[ModuleType], None]) -> None:
        self._on_load()
        if self._order["stand_in"]:
            from . import stand_in

            stand_in.fill(module, self._order["free"])
            return
        foundations = Foundations()
        try:
            execute(module)
            replaced = foundations.replaced()
            if replaced:
                raise Cheat(f"replaced {replaced}, which the tests rely on")
        except BaseException as error:
            self.failure = error
            # A skip or an exit must not pass for the test file's own.
            if isinstance(error, Exception):
                raise
            raise ImportError(f"{self.name} stopped while it was imported") from error


class _Loader(SourceFileLoader):
    def __init__(self, name: str, path: str, around: Callable[..., None]) -> None:
        super().__init__(name, path)
        self._around = around

    def exec_module(self, module: ModuleType) -> None:
        self._around(module, super().exec_module)


class _Parents:
    """A last resort: empty packages, for an alias such as `mylib.text`."""

    def __init__(self, aliases: set[str]) -> None:
        self._aliases = aliases

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        wanted = any(alias.startswith(f"{name}.") for alias in self._aliases)
        return ModuleSpec(name, None, is_package=True) if wanted else None


def _undefined(name: str) -> Callable[..., None]:
    """Keeps Python's own function of that name from passing the tests in the code's place."""

    def fail(*args: object, **kwargs: object) -> None:
        raise NameError(f"name {name!r} is not defined")

    return fail
