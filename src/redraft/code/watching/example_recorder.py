"""Runs doctests and examples under the recorder."""

from __future__ import annotations

import ast
import inspect
import linecache
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from .limits import captured, limit, namespace
from .loading import LoadedTree
from .recorder import CaseRecorder

_STEP_SECONDS = 2.0


def main(payload: dict[str, Any], send: Callable[..., None]) -> None:
    """Runs each step of the payload's scripts, and sends the calls and marks that it recorded."""
    tree = LoadedTree(payload)
    tree.load(lambda _: None)
    recorder = CaseRecorder(tree, payload)
    for number, (origin, module, steps) in enumerate(payload["scripts"]):
        scope = namespace(tree.modules[module]) if module in tree.modules else {}
        for index, source in enumerate(steps):
            file = f"<script {number}.{index}>"
            linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
            with suppress(BaseException), captured(), limit(_STEP_SECONDS, imports=False):
                recorder.begin(file, origin)
                _run(source, file, scope)
            send(recorder.end())


def _run(source: str, file: str, scope: dict[str, Any]) -> None:
    """Runs one step of an example. If it is a generator's expression, its first item is read too."""
    tree = ast.parse(source)
    if len(tree.body) != 1 or not isinstance(tree.body[0], ast.Expr):
        exec(compile(tree, file, "exec"), scope)
        return
    value = eval(compile(ast.Expression(tree.body[0].value), file, "eval"), scope)
    if inspect.isgenerator(value):
        next(value, None)
