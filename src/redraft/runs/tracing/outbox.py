"""Sends finished spans from a thread of its own, so that no collector can hold up a run or the exit."""

import logging
import threading
import time
import weakref
from collections import deque
from collections.abc import Callable
from typing import Any

from redraft.runs.tracing import warn_once

SECONDS_AT_EXIT = 2.0
_MOST_WAITING, _BATCH = 4096, 64
_THREAD = "redraft-tracing"

_outboxes: list["Outbox"] = []


class Outbox:
    def __init__(self, send: Callable[[list[Any]], bool], complaint: str, logger: str) -> None:
        """Sends by `send`, which says whether it worked. `complaint` replaces what the library would log."""
        self._send, self._complaint = send, complaint
        self._waiting: deque[Any] = deque(maxlen=_MOST_WAITING)
        self._changed = threading.Condition()
        self._busy = False
        self._thread: threading.Thread | None = None
        logging.getLogger(logger).addFilter(_from_elsewhere)
        if not _outboxes:
            # Runs at exit, after the later finalizers that close the traces of paused graphs.
            weakref.finalize(self, flush)
        _outboxes.append(self)

    def put(self, span: Any) -> None:
        """Queues a span, and starts the sending thread if it is not running."""
        with self._changed:
            self._waiting.append(span)
            self._changed.notify_all()
            # A forked process has lost the thread.
            if self._thread is None or not self._thread.is_alive():
                self._thread = threading.Thread(target=self._work, name=_THREAD, daemon=True)
                self._thread.start()

    def drain(self, seconds: float) -> None:
        """Waits so long for every span to be sent, and warns if some are left."""
        with self._changed:
            if not self._changed.wait_for(lambda: not (self._waiting or self._busy), seconds):
                warn_once(self._complaint)

    def _work(self) -> None:
        """Sends the waiting spans in batches, for as long as the process lives."""
        while True:
            with self._changed:
                self._busy = False
                self._changed.notify_all()
                self._changed.wait_for(lambda: self._waiting)
                batch = [self._waiting.popleft() for _ in range(min(_BATCH, len(self._waiting)))]
                self._busy = True
            try:
                sent = self._send(batch)
            except Exception:
                sent = False
            if not sent:
                warn_once(self._complaint)


def flush(seconds: float = SECONDS_AT_EXIT) -> None:
    """Wait for what has not been sent yet, for so long in all."""
    deadline = time.monotonic() + seconds
    for outbox in _outboxes:
        outbox.drain(max(0.0, deadline - time.monotonic()))


def _from_elsewhere(record: logging.LogRecord) -> bool:
    return record.threadName != _THREAD
