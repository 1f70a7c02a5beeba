"""The system's own functions, held from before any test could replace them.

A watcher that called a test's mock would be counted among its calls. They are kept in an object, since
libraries that freeze time also replace what every module has imported by name.
"""

from __future__ import annotations

import io
import json
import os
import select
import stat
import time
from types import SimpleNamespace
from typing import Any

real: Any = SimpleNamespace(
    **vars(os),
    time=time.time,
    process_time=time.process_time,
    thread_time=time.thread_time,
    FileIO=io.FileIO,
    dumps=json.JSONEncoder(separators=(",", ":")).encode,
    loads=json.JSONDecoder().decode,
    wait_to_read=select.select,
)


def kind_of(path: str) -> str:
    """Says whether a path is a "file", a "folder", a "link", something "other", or "absent"."""
    try:
        mode = real.lstat(path).st_mode
    except (OSError, ValueError):
        return "absent"
    kinds = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
    return kinds.get(stat.S_IFMT(mode), "other")


def read(path: str, most: int) -> bytes:
    """Returns up to `most` bytes from the start of a file."""
    with real.FileIO(path) as file:
        return bytes(file.read(most))


def absolute(path: Any) -> str:
    text = str(real.fsdecode(path))
    return os.path.normpath(text if os.path.isabs(text) else f"{real.getcwd()}{os.sep}{text}")
