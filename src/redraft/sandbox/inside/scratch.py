"""Measures and removes a folder that hostile code has had to itself."""

from __future__ import annotations

import itertools
import os
import stat
from contextlib import suppress
from typing import Any

from . import wire


def usage(folder: str, most_files: float = float("inf")) -> tuple[float, int]:
    """Counts a folder's bytes and entries. One that could hide its contents counts as infinite."""
    size, count, pending = 0, 0, [folder]
    while pending and count <= most_files:
        current = pending.pop()
        try:
            with os.scandir(current) as entries:
                for entry in entries:
                    count += 1
                    with suppress(FileNotFoundError):
                        size += entry.stat(follow_symlinks=False).st_blocks * 512
                    if entry.is_dir(follow_symlinks=False):
                        pending.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue
        except OSError as error:
            if not isinstance(error, PermissionError) or os.access(current, os.W_OK | os.X_OK):
                return float("inf"), count
    return size, count


def stamps(request: dict[str, Any]) -> dict[str, object]:
    found: dict[str, object] = {}
    for name in request["guarded"]:
        with suppress(OSError):
            status = os.lstat(os.path.join(request["folder"], wire.WORK, name))
            found[name] = (status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns)
    return found


def changed(request: dict[str, Any], before: dict[str, object]) -> list[str]:
    after = stamps(request)
    return [name for name in before if before[name] != after.get(name)]


def remove(folder: str) -> None:
    """Removes a folder of any depth and any modes, by moving each subfolder to the top."""
    spare = (os.path.join(folder, f"{os.getpid()}.{number}.removed") for number in itertools.count())
    pending = [folder]
    with suppress(OSError):
        while pending:
            current = pending.pop()
            for entry in list(os.scandir(current)):
                if not entry.is_dir(follow_symlinks=False):
                    os.unlink(entry.path)
                    continue
                os.chmod(entry.path, stat.S_IRWXU)
                pending.append(next(name for name in spare if not os.path.lexists(name)))
                os.rename(entry.path, pending[-1])
            if current != folder:
                os.rmdir(current)
        os.rmdir(folder)
