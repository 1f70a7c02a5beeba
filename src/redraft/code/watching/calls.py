"""Imports the version, makes each call, and sends one record for the import and one for each call."""

from __future__ import annotations

import ast
import importlib
import random
import traceback
from collections.abc import Callable
from typing import Any

from .encoding import TooLarge, encode
from .guard import OutOfTime, Stopwatch, awaited, captured, limit, namespace

Record = dict[str, Any]


def main(payload: dict[str, Any], send: Callable[[Record], None]) -> None:
    try:
        random.seed(0)
        with captured() as printed, limit(payload["import_seconds"]):
            module = importlib.import_module(payload["module"])
    except BaseException as error:
        send(_failure(error, payload["module"]))
        return
    send({"status": "returned", "printed": printed.text})
    spent = payload["spent"]
    for probe in payload["probes"]:
        if spent.get(probe["group"], 0) >= probe["budget"]:
            send({"status": "skipped"})
            continue
        watch = Stopwatch()
        try:
            record = _attempt(probe, module)
        except TooLarge:
            record = {"status": "skipped"}
        except BaseException as error:
            record = _failure(error, payload["module"])
        record["seconds"] = watch.read()
        spent[probe["group"]] = spent.get(probe["group"], 0) + record["seconds"]
        send(record)


def _attempt(probe: dict[str, Any], module: Any) -> Record:
    record: Record = {"status": "returned"}

    def observe(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        mutable = [a for a in (*args, *kwargs.values()) if type(a) in (list, dict, set, bytearray)]
        before = encode(mutable) if probe["literal"] else None
        value = function(*args, **kwargs)
        if probe["literal"] and (after := encode(mutable)) != before:
            record["changed"] = after
        return value

    *steps, last = ast.parse(probe["source"]).body
    node = last.value if isinstance(last, ast.Expr) else ast.Constant(None)
    steps += [] if isinstance(last, ast.Expr) else [last]
    if isinstance(node, ast.Call) and probe["literal"]:
        node = ast.Call(ast.Name("__observe__", ast.Load()), [node.func, *node.args], node.keywords)
    names = {**namespace(module), "__observe__": observe}
    if probe["seeded"]:
        random.seed(0)
    call = compile(ast.fix_missing_locations(ast.Expression(node)), "<call>", "eval")
    with limit(probe["seconds"]):
        with captured():
            exec(compile(ast.Module(steps, []), "<call>", "exec"), names)
        with captured() as printed:
            record["value"] = encode(awaited(eval(call, names)))
    record["printed"] = printed.text
    return record


def _failure(error: BaseException, module: str) -> Record:
    lines = [
        n
        for frame, n in traceback.walk_tb(error.__traceback__)
        if frame.f_globals.get("__name__") == module and frame.f_code.co_filename != "<call>"
    ]
    line = lines[-1] if lines else None
    if isinstance(error, OutOfTime):
        return {"status": "timeout", "line": line}
    try:
        message = str(error)[:300]
    except Exception:
        message = ""
    kinds = [kind.__name__ for kind in type(error).__mro__]
    return {"status": "raised", "kinds": kinds, "message": message, "line": line}
