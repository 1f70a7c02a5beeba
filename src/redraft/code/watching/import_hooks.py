"""Instruments the project's modules as they are compiled, and acts on a library once it is imported."""

from __future__ import annotations

import _imp
import ast
import binascii
import marshal
import os
import sys
import zlib
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

from . import instrumentation

compiled: dict[str, str] = {}
"""The modules that this job compiled, for the tree's later jobs: compiling is most of a short one."""

_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_waiting: dict[str, list[Callable[[ModuleType], None]]] = {}


def watch(folder: str, probed: Any, wrapped: Any, known: dict[str, str] | None) -> None:
    """Instruments files under `folder` from now on.

    `probed` has each file's number and the lines at which its probed statements start. `wrapped` has, for
    each file, the line and the key of each function whose calls are reported. `known` is `compiled` so far.
    """
    plain_code: Any = SourceFileLoader.get_code
    instrumentation.install()

    def instrumented(name: str, file: str, source: bytes) -> Any:
        if name not in probed and name not in wrapped:
            return compile(source, file, "exec", dont_inherit=True)
        tree = ast.parse(source, file)
        if name in probed:
            instrumentation.instrument(tree, *probed[name])
        _wrap_functions(tree, dict(wrapped.get(name, ())))
        return compile(tree, file, "exec", dont_inherit=True)

    def get_code(loader: Any, module: str) -> Any:
        file = os.path.abspath(loader.path)
        name = file[len(folder) :].replace(os.sep, "/") if file.startswith(folder) else ""
        if not name or (known is None and name not in probed and name not in wrapped):
            return plain_code(loader, module)
        source = loader.get_data(file)
        if known is None:
            return instrumented(name, file, source)
        key = f"{name}:{zlib.crc32(source)}"
        if key not in known:
            data = marshal.dumps(instrumented(name, file, source))
            known[key] = compiled[key] = binascii.b2a_base64(data).decode()
        code = marshal.loads(binascii.a2b_base64(known[key]))
        _imp._fix_co_filename(code, file)  # type: ignore[attr-defined]
        return code

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def _wrap_functions(tree: ast.Module, keys: dict[int, str]) -> None:
    """Puts each body under `with @enter(key):`, and passes what it returns through `@returns`.

    A decorator would add a frame, which shows in warnings, logs and the depth of a recursion.
    """
    for node in list(ast.walk(tree)) if keys else ():
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.lineno in keys:
            _report_returns(node)
            start = 0 if ast.get_docstring(node, clean=False) is None else 1
            body = node.body[start:] or [ast.Pass()]
            entering = ast.Call(ast.Name("@enter", ast.Load()), [ast.Constant(keys[node.lineno])], [])
            block = ast.copy_location(ast.With([ast.withitem(entering)], body), node.body[-1])
            node.body[start:] = [ast.fix_missing_locations(block)]


def _report_returns(node: ast.AST) -> None:
    """Passes the value of each of a function's own `return` statements through `@returns`."""
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.Return) and child.value:
            reporting = ast.Call(ast.Name("@returns", ast.Load()), [child.value], [])
            child.value = ast.copy_location(reporting, child.value)
        elif not isinstance(child, (*_SCOPES, ast.expr)):
            _report_returns(child)


def after_import(name: str, act: Callable[[Any], None]) -> None:
    """Calls `act` with that module as soon as it has been imported, which may be now or never."""
    if name in sys.modules:
        with suppress(Exception):
            act(sys.modules[name])
        return
    if _Finder not in sys.meta_path:
        sys.meta_path.insert(0, _Finder)
    _waiting.setdefault(name, []).append(act)


class _Finder:
    """Lets the other finders find an awaited module, and has its loader say when it has run."""

    @classmethod
    def find_spec(cls, name: str, path: Any, target: Any = None) -> Any:
        """Returns the spec of an awaited module, with a loader that runs the waiting actions after it."""
        if name not in _waiting:
            return None
        others: list[Any] = [each for each in sys.meta_path if each is not cls]
        specs = (each.find_spec(name, path, target) for each in others if hasattr(each, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec is None or not isinstance(spec.loader, SourceFileLoader):
            return spec
        execute = spec.loader.exec_module

        def exec_module(module: ModuleType) -> None:
            execute(module)
            for act in _waiting.pop(name, ()):
                with suppress(Exception):
                    act(module)

        vars(spec.loader)["exec_module"] = exec_module
        return spec
