"""Compiles a job's trusted source once, and lets the script import its modules."""

from __future__ import annotations

import functools
import sys
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType
from typing import Any

PACKAGE = "_harness"


@functools.lru_cache(maxsize=64)
def compiled(source: str, name: str) -> CodeType:
    return compile(source, f"<harness {name}>", "exec", dont_inherit=True)


class _Importer:
    """Imports the harness's modules from their source texts."""

    def __init__(self) -> None:
        self.sources: dict[str, str] = {}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        package, _, module = name.partition(".")
        if package != PACKAGE or (module and module not in self.sources):
            return None
        loader: Any = self
        return ModuleSpec(name, loader, is_package=not module)

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__.partition(".")[2]
        if name:
            exec(compiled(self.sources[name], name), vars(module))


_importer = _Importer()


def offer(modules: dict[str, str]) -> None:
    _importer.sources = modules
    if _importer not in sys.meta_path:
        sys.meta_path.insert(0, _importer)
