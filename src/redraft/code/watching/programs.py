"""Runs a Python program that a test starts within a fork, where its lines are seen and its words can vary."""

from __future__ import annotations

import io
import os
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any


def first_argument(command: Any) -> int:
    """Returns where the program's own arguments start, or 0 if the command is no plain call of Python."""
    words = list(map(str, command)) if type(command) in (list, tuple) else []
    if len(words) < 2 or not os.path.basename(words[0]).startswith("python"):
        return 0
    if words[1] == "-m":
        return 3 if len(words) > 2 else 0
    return 2 if words[1].endswith(".py") else 0


def run(command: Any, options: dict[str, Any], own_modules: list[str]) -> Any:
    """Does as `subprocess.run` would with those options. It leaves this process unfit for anything else."""
    # They are imported late, since every watched process would pay for them.
    import subprocess
    import traceback

    words = list(map(str, command))
    for name in own_modules:
        del sys.modules[name]
    _settle(options)
    out, err = sys.stdout, sys.stderr = _stream(b""), _stream(b"")
    status = 0
    try:
        _start(words)
    except SystemExit as ending:
        status = ending.code if isinstance(ending.code, int) else int(ending.code is not None)
    except Exception:
        status = 1
        traceback.print_exc(limit=1, chain=False, file=err)
    return subprocess.CompletedProcess(words, status, out.buffer.getvalue(), err.buffer.getvalue())


def _stream(data: bytes) -> Any:
    """Returns an in-memory text stream that starts out holding those bytes."""
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", write_through=True)


def _settle(options: dict[str, Any]) -> None:
    """Gives this process the folder, environment and input that `subprocess.run`'s options ask for."""
    os.chdir(options.get("cwd") or ".")
    if options.get("env") is not None:
        variables = {name: os.fspath(value) for name, value in options["env"].items()}
        os.environ.clear()
        os.environ.update(variables)
    sys.path[:0] = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
    given = options.get("input") or b""
    sys.stdin = _stream(given.encode() if isinstance(given, str) else given)


def _start(words: list[str]) -> None:
    """Runs `python script.py ...` or `python -m module ...` in this process, as `__main__`."""
    if words[1] == "-m":
        import runpy

        sys.argv = words[2:]
        sys.path.insert(0, os.getcwd())
        runpy.run_module(words[2], run_name="__main__", alter_sys=True)
        return
    sys.argv, file = words[1:], os.path.abspath(words[1])
    sys.path.insert(0, os.path.dirname(file))
    module = sys.modules["__main__"] = ModuleType("__main__")
    module.__file__ = file
    code: Any = SourceFileLoader("__main__", file).get_code("__main__")
    exec(code, vars(module))
