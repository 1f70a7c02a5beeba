"""Runs a job's script in its process, once that is confined."""

from __future__ import annotations

import faulthandler
import json
import os
import signal
import site
import sys
import threading
import traceback
from contextlib import suppress
from types import ModuleType
from typing import Any, NoReturn

from . import harness, launch, wire

_THREAD_STACK = 4 * wire.MB


class Channel:
    """Writes to the private pipe, by references of its own that a patch of `os` or `json` cannot reach."""

    def __init__(self, fd: int, token: str) -> None:
        self.fd = fd
        self._start = b"\n" + token.encode()
        self._encode = json.JSONEncoder(separators=(",", ":")).encode
        self._write, self._exit = os.write, os._exit
        self._lock = threading.RLock()

    def send(self, record: object, seconds: float | None = None) -> None:
        limit = self._line(wire.LIMIT, seconds) if seconds else b""
        self._put(limit + self._line(wire.RECORD, record))

    def end(self, ended: str, detail: str = "") -> NoReturn:
        """Leaves at once: exit hooks and stray threads get no say."""
        try:
            for stream in (sys.__stdout__, sys.__stderr__):
                with suppress(Exception):
                    stream.flush()  # type: ignore[union-attr]
            self._put(self._line(wire.ENDING, (ended, detail)))
        finally:
            self._exit(0)

    def _line(self, kind: bytes, value: object) -> bytes:
        return self._start + kind + self._encode(value).encode()

    def _put(self, data: bytes) -> None:
        data += b"\n"
        with self._lock:
            while data:
                data = data[self._write(self.fd, data) :]


def read_payload(request: dict[str, Any]) -> Any:
    with open(os.path.join(request["folder"], wire.PAYLOAD), "rb") as file:
        return json.loads(file.read())


def run(request: dict[str, Any], payload: object, channel: Channel) -> NoReturn:
    _settle_in(request)
    faulthandler.enable(channel.fd, all_threads=False)
    if hasattr(faulthandler, "register"):
        faulthandler.register(signal.SIGXCPU, channel.fd, all_threads=False, chain=True)
    script = sys.modules["__main__"] = ModuleType("__main__")
    vars(script).update(__package__=harness.PACKAGE, payload=payload, send=channel.send)
    harness.offer(request["modules"])
    try:
        exec(harness.compiled(request["script"], "script"), vars(script))
    except MemoryError:
        ending = wire.breach("memory", request)
    except SystemExit as error:
        ending = "exited", f"called exit({error.code!r:.80})"
    except BaseException as error:
        traceback.print_exc(limit=-20)
        ending = "crashed", f"raised {traceback.format_exception_only(type(error), error)[-1].strip():.300}"
    else:
        ending = "finished", ""
    channel.end(*ending)


def main(folder: str) -> NoReturn:
    """Runs the job of a child that was started afresh. Its records leave by what was stdout."""
    request = launch.collect(folder)
    channel = Channel(os.dup(1), request["token"])
    os.dup2(2, 1)
    sys.path[:] = request.get("sys_path", sys.path)
    run(request, read_payload(request), channel)


def _settle_in(request: dict[str, Any]) -> None:
    work, temp = (os.path.join(request["folder"], name) for name in (wire.WORK, wire.TEMP))
    os.chdir(work)
    system = {name: os.environ[name] for name in ("SYSTEMROOT",) if name in os.environ}
    os.environ.clear()
    os.environ.update(wire.ENVIRONMENT, **system, HOME=temp, TMPDIR=temp, USER="sandbox", PATH=os.defpath)
    if "tempfile" in sys.modules:
        vars(sys.modules["tempfile"])["tempdir"] = temp
    if request.get("packages"):
        site.addsitedir(request["packages"])
        site.setquit()
    folders = [os.path.normpath(os.path.join(work, entry)) for entry in request["path"]]
    sys.path[:0] = folders
    for folder in filter(os.path.isdir, folders):
        _forget_installed(folder)
    sys.argv[:] = [""]
    sys.dont_write_bytecode = True
    threading.stack_size(_THREAD_STACK)


def _forget_installed(folder: str) -> None:
    """Unloads any installed copy, which a plugin may have imported, of a package in this folder."""
    for entry in os.listdir(folder):
        name = entry.removesuffix(".py")
        installed = "-packages" in (getattr(sys.modules.get(name), "__file__", None) or "")
        if installed and (name != entry or os.path.exists(os.path.join(folder, name, "__init__.py"))):
            for loaded in [each for each in sys.modules if each.partition(".")[0] == name]:
                del sys.modules[loaded]
