"""Runs a file of bare asserts a statement at a time."""

from __future__ import annotations

import ast
import os
import sys
from typing import Any

from .plain import canonical, show, statements
from .session import HarnessSession


def run(session: HarnessSession) -> None:
    (place,) = session.order["files"]
    file, source = session.path(place), session.order["source"]
    namespace: dict[str, Any] = {"__name__": "__main__", "__file__": file}
    sys.path.append(os.path.dirname(file))
    session.watch_unittest()
    session.trust.read_tests(source)
    try:
        tree = session.trees[file] = ast.parse(source, file)
        session.version.lend(namespace)
    except BaseException as error:
        session.stop(error)
        return
    steps = {f"{place}::{index}": node for index, node in enumerate(statements(tree))}
    session.collected(list(steps))
    for key, node in steps.items():
        if key in session.order["skip"]:
            continue
        session.begin(key)
        try:
            if key in session.order["hidden"]:
                result = _evaluate(node, file, namespace)
            else:
                result = _execute(session.comparisons.rewrite(ast.Module([node], [])), file, namespace)
        except BaseException as error:
            result = {"status": "fail", "fault": session.fault(error, "call")}
        session.called()
        session.end(key, **result)


def _execute(module: ast.Module, file: str, namespace: dict[str, Any]) -> dict[str, Any]:
    exec(compile(module, file, "exec", dont_inherit=True), namespace)
    return {"status": "pass"}


def _evaluate(node: Any, file: str, namespace: dict[str, Any]) -> dict[str, Any]:
    """Evaluates the call in `assert call == ...`, whose expected value the caller has kept to itself."""
    left, right = node.test.left, node.test.comparators[0]
    call = ast.Expression(left if isinstance(right, ast.Constant) else right)
    value = eval(compile(call, file, "eval", dont_inherit=True), namespace)
    return {"status": "value", "value": canonical(value), "shown": show(value)}
