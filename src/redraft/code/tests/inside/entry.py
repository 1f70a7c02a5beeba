"""Takes a new interpreter into the harness, and has it report by appending to a file."""

from __future__ import annotations

import atexit
import gc
import importlib
import json
import os
import sys
from contextlib import suppress
from typing import Any

# With Python's own 700, importing an application spends a sixth of its time looking for garbage.
_OBJECTS_BETWEEN_COLLECTIONS = 50_000

_write, _exit = os.write, os._exit
_encode = json.JSONEncoder(separators=(",", ":")).encode


class _Log:
    """Appends records to the file that the caller reads."""

    def __init__(self, path: str) -> None:
        self._fd = os.open(path, os.O_WRONLY | os.O_APPEND)

    def send(self, record: object, seconds: float | None = None) -> None:
        """Appends a record in one write, so that those of several processes do not mingle."""
        _write(self._fd, f"\n{_encode([seconds, record])}\n".encode())


def _open(folder: str) -> tuple[dict[str, Any], _Log]:
    with open(os.path.join(folder, "order.json"), "rb") as file:
        return json.load(file), _Log(os.path.join(folder, "records"))


def launch() -> None:
    """Runs the tests of this process's order. Stray threads and exit hooks get no say afterwards."""
    from . import bytecode

    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
    folder = os.environ["_REDRAFT_ORDER"]
    order, log = _open(folder)
    if order["prelude"]:
        os.system(order["prelude"])
    shared = bytecode.Shared(os.path.join(folder, "bytecode"), log.send)
    bytecode.share(shared)
    if order["tree_key"]:
        _reuse_migrations(order["tree_key"], shared)
    from .runners import main

    main(order, log.send)
    log.send({"finished": True})
    with suppress(Exception):
        sys.stdout.flush()
    _exit(0)


def _reuse_migrations(tree_key: str, shared: Any) -> None:
    def reuse(module: Any) -> None:
        from . import migrations

        migrations.reuse(module, tree_key, shared)

    hooks = importlib.import_module(f"{__package__}.import_hooks")
    hooks.after_import("django.core.management.commands.migrate", reuse)


def on_start(folder: str) -> None:
    """Starts watching in each Python that a test, or a test command, starts. `sitecustomize` calls it."""
    order, log = _open(folder)
    parent_test = os.environ.get("_REDRAFT_CURRENT_TEST")
    if parent_test is not None:
        _watch_child(order, log, json.loads(parent_test))
    elif order["runner"] == "command":
        _follow_command(order, log)


def _watch_child(order: dict[str, Any], log: _Log, test: str | None) -> None:
    if order["plan"] is not None and test is not None:
        from .session import WatcherHooks

        watching = WatcherHooks(order["plan"], order["root"], log.send)
        watching.tell("begin", test)
        atexit.register(watching.tell, "end", test)


def _follow_command(order: dict[str, Any], log: _Log) -> None:
    """Follows the tests of a process that a test command started.

    Until a runner that is known begins a test, all that the process does is one test with no name.
    """
    from . import with_unittest
    from .session import HarnessSession

    session = HarnessSession(order, log.send)
    with_unittest.install(session)
    session.begin_unnamed()
    atexit.register(session.end_unnamed)
