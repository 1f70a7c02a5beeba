"""Single steps on the disk, each of which lasts through a crash once it has returned."""

import errno
import hashlib
import os
import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_of(path: Path) -> str | None:
    """Returns a file's digest: None if nothing is there, and one that matches no content if it is no file."""
    try:
        if not stat.S_ISREG(path.lstat().st_mode):
            return "not a file"
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except OSError as error:
        if error.errno in (errno.ENOENT, errno.ENOTDIR, errno.ENAMETOOLONG):
            return None
        raise


def is_writable(path: Path) -> bool:
    # The mode is asked too, because root may write to anything and a rename ignores the mode.
    return os.access(path, os.W_OK) and bool(path.stat().st_mode & 0o222)


def create(path: Path, pieces: Iterable[bytes], like: Path) -> None:
    """Makes a new file, which is never readable by more people than the file `like` is."""
    model = like.stat() if like.exists() else None
    mode = 0o600 if model else 0o666
    with open(path, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
        file.writelines(pieces)
        file.flush()
        os.fsync(file.fileno())
    if model:
        # Only root can give a file away, Windows has no owners, and some file systems have no modes.
        for owner in (-1, model.st_uid):
            with suppress(OSError, AttributeError):
                os.chown(path, owner, model.st_gid)
        with suppress(OSError):
            path.chmod(stat.S_IMODE(model.st_mode))


def sync_folders(folders: Iterable[Path]) -> None:
    """Makes the names in these folders last through a power cut, where the system can."""
    for folder in set(folders):
        with suppress(OSError):
            descriptor = os.open(folder, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)


def compact(log: Path, records: Iterable[bytes]) -> None:
    """Replaces a log that only redraft appends to, and that may be too large to hold in memory."""
    tidy = log.with_name(f"{log.name}.tidy")
    tidy.unlink(missing_ok=True)
    create(tidy, records, like=log)
    tidy.replace(log)
