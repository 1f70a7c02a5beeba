"""A child process that reports in JSON lines, and both ends of that channel.

Downloading, converting, llama.cpp and the entailment model each run in one. It can be stopped at any instant,
whatever it prints stays off the user's terminal, and an abort in native code is only an error here.
"""

import json
import os
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import Any

from redraft.core.errors import ModelError, UsageError

Tell = Callable[..., None]
"""This sends its keyword arguments to the parent as one message."""

# OpenMP's threads spin for long by default, which is ruinous when anything else wants a core.
# Sleeping at once is slow too, as each token has hundreds of barriers. So they spin briefly:
# 1,000 turns lose a little to the default on an idle machine, and 10,000 already collapse on a busy one.
_WAITING = {"OMP_WAIT_POLICY": "passive", "GOMP_SPINCOUNT": "1000"}
_received: SimpleQueue[dict[str, Any]] = SimpleQueue()


class Child:
    def __init__(self, module: str, *arguments: str) -> None:
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 - lives as long as the process
        environment = {
            **({} if _WAITING.keys() & os.environ else _WAITING),
            **os.environ,
            "PYTHONPATH": os.pathsep.join(filter(None, sys.path)),
        }
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", f"redraft.models.{module}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            env=environment,
            # Ctrl-C is for the parent: a notebook's interrupt must not unload the model.
            process_group=0 if os.name == "posix" else None,
        )

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def send(self, **message: object) -> None:
        """Sends the child one message. If the child is gone, the next `receive` says so."""
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.write(json.dumps(message).encode() + b"\n")
            self._process.stdin.flush()

    def receive(self) -> dict[str, Any] | None:
        """Block until the next message, and raise it if it is an error. None when the child is gone."""
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line.endswith(b"\n"):
            self._process.wait()
            return None
        message: dict[str, Any] = json.loads(line)
        if "usage_error" in message:
            raise UsageError(message["usage_error"])
        if "model_error" in message:
            raise ModelError(message["model_error"], message["kind"])
        return message

    def log(self) -> list[str]:
        self._log.seek(0)
        return [line for line in self._log.read().decode(errors="replace").splitlines() if line.strip()]

    def last_words(self) -> str:
        """Returns why the child ended: its signal, or else the last line that it printed."""
        status = self._process.returncode
        if status is not None and status < 0:
            return signal.strsignal(-status) or f"signal {-status}"
        return next(reversed(self.log()), f"exit status {status}").strip()[:200]

    def stop(self) -> None:
        self._process.kill()
        self._process.wait()
        for stream in (self._process.stdin, self._process.stdout, self._log):
            assert stream
            with suppress(OSError):  # Closing would send what a dead child never took.
                stream.close()


def serve(work: Callable[[Tell], None]) -> None:
    """Does the work on the child's side, reports its errors, and never outlives the parent."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    channel = os.fdopen(os.dup(1), "w", encoding="utf-8")
    os.dup2(2, 1)
    threading.Thread(target=_listen, daemon=True).start()

    def tell(**message: object) -> None:
        channel.write(json.dumps(message) + "\n")
        channel.flush()

    try:
        work(tell)
    except UsageError as error:
        tell(usage_error=str(error))
    except ModelError as error:
        tell(model_error=str(error), kind=error.kind)


def questions() -> Iterator[dict[str, Any]]:
    """Yields, on the child's side, each message that the parent sends."""
    while True:
        yield _received.get()


def _listen() -> None:
    """Queues each message from the parent, and ends this process when the parent has gone."""
    # Not sys.stdin, whose lock the interpreter wants as it exits.
    with open(0, "rb", closefd=False) as parent:
        for line in parent:
            _received.put(json.loads(line))
    os._exit(1)  # The parent's end has closed.
