"""Imports installed packages once, and forks a supervisor for each command that would import them again.

It is not confined, so it imports nothing from outside the interpreter's own folders, and it reads no
request: each fork collects its own.
"""

from __future__ import annotations

import gc
import importlib
import os
import signal
import site
import socket
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

from . import supervisor, wire

_LONGEST_PATH = 4096


def main(preload: str) -> None:
    """Takes folders from the socket on stdin, each with the three streams of its supervisor."""
    caller, requests = os.getppid(), socket.socket(fileno=os.dup(0))
    is_warm = False
    with suppress(Exception), _only_installed_packages():
        exec(preload, {})
        is_warm = True
    for name in ("linux", "modes"):
        importlib.import_module(f"{__package__}.{name}")
    # Otherwise a collection in a fork would touch, and so copy, every inherited page.
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    while os.getppid() == caller:
        if wire.readable([requests.fileno()], 1):
            folder, streams, _, _ = socket.recv_fds(requests, _LONGEST_PATH, 3)
            if not folder:
                break
            if os.fork() == 0:
                requests.close()
                _supervise(os.fsdecode(folder), streams, is_warm)
            for stream in streams:
                os.close(stream)
        _reap(os.WNOHANG)
    _reap(0)
    os._exit(0)


@contextmanager
def _only_installed_packages() -> Iterator[None]:
    """Hides editable installs, which may lead into the very repository that is under review."""
    path, finders = list(sys.path), list(sys.meta_path)
    homes = (*site.getsitepackages(), site.getusersitepackages())
    standard = os.path.dirname(os.__file__)
    sys.path[:] = [entry for entry in path if entry in homes or entry.startswith(standard)]
    sys.meta_path[:] = [each for each in finders if each.__module__.startswith("_frozen_importlib")]
    try:
        yield
    finally:
        sys.path[:] = path
        sys.meta_path[:] = [*finders, *(each for each in sys.meta_path if each not in finders)]


def _reap(options: int) -> None:
    with suppress(ChildProcessError):
        while os.waitpid(-1, options)[0]:
            pass


def _supervise(folder: str, streams: list[int], is_warm: bool) -> NoReturn:
    try:
        os.setsid()
        for number, stream in enumerate(streams):
            os.dup2(stream, number)
            os.close(stream)
        supervisor.main(folder, _run_script if is_warm else None)
    finally:
        os._exit(1)


def _run_script(request: dict[str, Any]) -> None:
    """Runs the script as a new interpreter would. It returns, having done nothing, where only one could."""
    if any(map(_would_replace_a_module, [os.curdir, *request["path"]])):
        return
    os.environ.clear()
    os.environ.update(request["environment"])
    time.tzset()
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = None
    sys.path[:0] = ["", *request["path"]]
    sys.argv[:] = ["-c"]
    sys.dont_write_bytecode = True
    exec(request["script"], {"__name__": "__main__"})
    os._exit(0)


def _would_replace_a_module(folder: str) -> bool:
    """Tells whether a folder holds what a new interpreter would have found before the imports made here."""
    for entry in os.listdir(folder) if os.path.isdir(folder) else ():
        name = entry.partition(".")[0]
        if name in sys.modules or name == "sitecustomize":
            return True
        if os.path.exists(os.path.join(folder, entry, "entry_points.txt")):
            return True
    return False
