"""Watches the code being imported, and offers a draft under each of its names, ahead of any other copy."""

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


class ImportGuard:
    """Guards the import of the code under examination, and finds a draft under each of its aliases."""

    def __init__(
        self, draft: dict[str, Any] | None, code: set[str], on_load: Callable[[], None], path: Any
    ) -> None:
        """Takes the files of `code` under examination, and how the tests name a `draft`, if oddly."""
        self._draft, self._on_load = draft or {}, on_load
        self.stands_in = bool(self._draft.get("stand_in"))
        self.lends = bool(self._draft.get("borrowed"))
        self._name: str = self._draft.get("module", "")
        self._file = path(draft["file"]) if draft else ""
        self._failure: BaseException | None = None
        self._aliases = set(self._draft.get("aliases", ())) - {self._name}
        self._guard_imports(code)
        if draft:
            for alias in self._aliases:
                sys.modules.pop(alias, None)
            sys.meta_path.insert(0, self)
            sys.meta_path.append(_Parents(self._aliases))

    def failure(self) -> BaseException | None:
        """Gives the reason why the draft does not import, which is then the reason for every fault."""
        return self._failure if self._name not in sys.modules else None

    def load(self) -> ModuleType:
        return importlib.import_module(self._name)

    def lend(self, namespace: dict[str, Any]) -> None:
        """Gives a test file the names that it uses without importing them."""
        if not self._draft:
            return
        module = self.load()
        for name in self._draft["borrowed"]:
            stdlib = name in self._draft["stdlib"]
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
        if name == self._name:
            return spec_from_file_location(name, self._file, loader=SourceFileLoader(name, self._file))
        return ModuleSpec(name, loader) if name in self._aliases else None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        sys.modules[module.__name__] = self.load()

    def _guard_imports(self, code: set[str]) -> None:
        original: Any = SourceFileLoader.exec_module

        def exec_module(loader: Any, module: ModuleType) -> None:
            file = os.path.abspath(loader.path)
            if file in code:
                self._execute(module, file, lambda: original(loader, module))
            else:
                original(loader, module)

        # A warning that is meant for the importer must pass over this frame, as over importlib's own.
        exec_module.__code__ = exec_module.__code__.replace(co_filename="<importlib._bootstrap guard>")
        SourceFileLoader.exec_module = exec_module  # type: ignore[method-assign,assignment]

    def _execute(self, module: ModuleType, file: str, execute: Callable[[], None]) -> None:
        self._on_load()
        is_draft = file == self._file
        if is_draft and self.stands_in:
            from . import stand_in

            stand_in.fill(module, self._draft["free"])
            return
        foundations = Foundations()
        try:
            execute()
            replaced = foundations.replaced(by_files=None if is_draft else {file}, or_built_in=True)
            if replaced:
                raise Cheat(f"replaced {replaced}, which the tests rely on")
        except BaseException as error:
            if is_draft:
                self._failure = error
            # A skip or an exit must not pass for the test file's own.
            if isinstance(error, Exception):
                raise
            raise ImportError(f"{module.__name__} stopped while it was imported") from error


class _Parents:
    """Supplies empty packages as a last resort, for an alias such as `mylib.text`."""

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
