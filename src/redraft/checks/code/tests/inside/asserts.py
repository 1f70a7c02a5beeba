"""Runs a file of bare asserts a statement at a time."""

from __future__ import annotations

import ast
import os
import sys
from collections.abc import Callable
from typing import Any

from .plain import canonical, show, statements
from .session import Session


def main(order: dict[str, Any], send: Callable[..., None]) -> None:
    session = Session(order, send)
    namespace: dict[str, Any] = {"__name__": "__main__", "__file__": session.test_file}
    sys.path.append(os.path.dirname(session.test_file))
    try:
        tree = session.trees[session.test_file] = ast.parse(order["source"], session.test_file)
        session.version.lend(namespace)
    except BaseException as error:
        session.stop(error)
        return
    skipped, hidden = set(order["skip"]), set(order["hidden"])
    for index, node in enumerate(statements(tree)):
        key = str(index)
        if key in skipped:
            continue
        session.begin(key)
        try:
            result = (
                _evaluate(node, session, namespace) if key in hidden else _execute(node, session, namespace)
            )
        except BaseException as error:
            session.end(key, "fail", fault=session.fault(error, "call"))
        else:
            session.end(key, **result)


def _execute(node: ast.stmt, session: Session, namespace: dict[str, Any]) -> dict[str, Any]:
    module = session.comparisons.rewrite(ast.Module([node], []))
    exec(compile(module, session.test_file, "exec", dont_inherit=True), namespace)
    return {"status": "pass"}


def _evaluate(node: Any, session: Session, namespace: dict[str, Any]) -> dict[str, Any]:
    """For `assert call == ...`, whose expected value the caller has kept to itself."""
    left, right = node.test.left, node.test.comparators[0]
    call = ast.Expression(left if isinstance(right, ast.Constant) else right)
    value = eval(compile(call, session.test_file, "eval", dont_inherit=True), namespace)
    return {"status": "value", "value": canonical(value), "shown": show(value)}
