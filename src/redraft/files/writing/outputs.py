"""The files that options such as `-o` name. What one held is kept, unless redraft itself put it there."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.files.home import default_folder
from redraft.files.reading.document import shown
from redraft.files.writing import durable
from redraft.files.writing.transaction import FileChange, cannot_write, write_all


def check_writable(path: Path) -> None:
    """Raises UsageError now if `write_output` would fail after the run has been paid for."""
    target, name = Path(os.path.realpath(path)), shown(path)
    if os.path.isdir(target):
        raise UsageError(f"{name} is a folder. Name a file to write.")
    if is_stream(path):
        return
    if not os.path.isdir(target.parent):
        raise UsageError(f"{name} cannot be written: its folder does not exist. Create it first.")
    if not os.access(target.parent, os.W_OK) or (os.path.exists(target) and not durable.is_writable(target)):
        raise UsageError(f"{name} cannot be written: it or its folder is read-only. Choose another file.")


def write_output(path: Path, content: str | bytes) -> str | None:
    """Writes a file, a device or a pipe, with text as UTF-8. Returns what the user should be told."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    target = Path(os.path.realpath(path))
    try:
        if is_stream(path):
            _append(path, data)
            return None
        check_writable(path)
        old = target.read_bytes() if target.exists() else None
    except OSError as error:
        raise cannot_write(path, error) from None
    keep_copy = bool(old) and old != data and not _is_last_output(target, old or b"")
    (backup,) = write_all([FileChange(target if old is None else path, data, old, keep_copy)])
    _note_output(target, data)
    return f"What {shown(path)} held before is in {shown(backup)}." if backup else None


def is_stream(path: Path) -> bool:
    """Says whether a path is a device or a pipe, which is written to and never replaced."""
    if re.fullmatch(r"/dev/(std\w+|fd/\d+)|/proc/self/fd/\d+", path.as_posix()):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def _append(path: Path, data: bytes) -> None:
    sys.stdout.flush()
    # Appending matters when /dev/stdout leads to a file that the shell has already written to.
    with path.open("ab") as stream:
        stream.write(data)


def _is_last_output(target: Path, data: bytes) -> bool:
    """Says whether a file's content is what redraft itself last wrote there."""
    try:
        return _note_of(target).read_bytes() == durable.digest(data).encode()
    except (OSError, UsageError):
        return False


def _note_output(target: Path, data: bytes) -> None:
    """Notes the digest of what was written to a file. If that fails, the cost is a needless copy later."""
    with suppress(OSError, UsageError):
        note = _note_of(target)
        note.parent.mkdir(mode=0o700, exist_ok=True)
        note.write_bytes(durable.digest(data).encode())


def _note_of(target: Path) -> Path:
    """Names the file that holds the digest of what redraft last wrote to the target."""
    return default_folder() / "outputs" / durable.digest(os.fsencode(target))
