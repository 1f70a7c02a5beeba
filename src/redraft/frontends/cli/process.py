"""The command as a process: streams that may fail under it, and signals that ask it to end."""

import errno
import io
import os
import signal
import sys
from types import FrameType
from typing import Any, TextIO


class StdoutLost(Exception):
    """Ends work whose only product is what it prints."""


class _TolerantStream(io.FileIO):
    """After a failure it drops what it is given, so that the run still ends and its files are written."""

    failure: OSError | None = None

    def write(self, data: Any) -> int:
        """Writes the data, or drops it once any write has failed."""
        if self.failure is None:
            try:
                return super().write(data)
            except OSError as error:
                self.failure = error
        return len(data)


_streams: dict[int, _TolerantStream] = {}


def prepare() -> None:
    """Makes stdout and stderr survive a failed write, and has SIGTERM and SIGHUP act as Ctrl-C."""
    sys.stdout, sys.stderr = _tolerant(sys.stdout, 1), _tolerant(sys.stderr, 2)
    for name in ("SIGTERM", "SIGHUP"):
        # Under `nohup`, one is ignored, and stays so.
        if (number := getattr(signal, name, None)) and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, _as_ctrl_c)


def stdout_lost() -> bool:
    return 1 in _streams and _streams[1].failure is not None


def stdout_trouble() -> str | None:
    """Returns why output was lost, if it was. A reader that has left, as `head` does, lost nothing."""
    failure = _streams[1].failure if 1 in _streams else None
    if failure is None or failure.errno == errno.EPIPE:
        return None
    return "it is closed" if failure.errno == errno.EBADF else failure.strerror


def _tolerant(stream: TextIO | None, number: int) -> TextIO:
    """Returns a text stream on this descriptor that notes a failed write and does not raise."""
    if stream is None:
        # Closed. The next file to be opened would take its number, so one that refuses writing does.
        os.dup2(os.open(os.devnull, os.O_RDONLY), number)
    elif os.name == "nt" and stream.isatty():
        return stream  # A Windows console is no file.
    _streams[number] = raw = _TolerantStream(number, "w", closefd=False)
    encoding, errors = (stream.encoding, stream.errors) if stream else ("utf-8", "replace")
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors, line_buffering=True)


def _as_ctrl_c(_: int, frame: FrameType | None) -> None:
    """Handles a signal that asks the process to end as if it were Ctrl-C."""
    from redraft.core.blocking import interrupt

    if callable(handler := signal.getsignal(signal.SIGINT)):
        handler(signal.SIGINT, frame)
    else:
        interrupt()  # A background job ignores Ctrl-C, so asyncio has no handler for it.
