"""Bringing a model's files from the hub into the cache, whatever is then made of them.

All work happens in a staging folder, under a lock that dies with its holder. One rename publishes
the result, so a model in the cache is always whole.
"""

import hashlib
import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from rich.filesize import decimal

from redraft.core.errors import UsageError
from redraft.models.local.child import Tell
from redraft.models.local.hub import HubRepository
from redraft.models.local.names import HubModel, cache_folder


class Staging:
    def __init__(self, model: HubModel, repository: HubRepository, tell: Tell) -> None:
        self._model, self._repository, self._tell = model, repository, tell
        self.folder = model.home / ".staging"
        # Pieces of different uploads must never be joined.
        upload = f"{repository.name}@{repository.revision}"
        self.downloads = self.folder / hashlib.sha256(upload.encode()).hexdigest()[:16]
        self.result = self.folder / "result"

    def lock(self) -> FileLock:
        """Returns the lock on this model's folder, not yet taken, and says so if another run holds it."""
        self._model.home.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self._model.home / ".lock")
        try:
            lock.acquire(blocking=False)
            lock.release()
        except Timeout:
            self._tell(note=f"Waiting for another run that is fetching {self._model.repo}.")
        return lock

    @contextmanager
    def publishing(self, folder: Path) -> Iterator[None]:
        """Makes the folder of what the block puts in `result`, unless the block fails."""
        self._clear_leftovers()
        try:
            yield
            self._publish(folder)
        finally:  # A disk that it has filled is not left full.
            shutil.rmtree(self.result, ignore_errors=True)

    def take(self, files: Sequence[str]) -> list[Path]:
        """Puts the files in `result` as they are, and returns their places there."""
        copied = sum(self._repository.size(file) for file in files if self._repository.cached(file))
        places = [self.result / Path(file).name for file in files]
        for path, place in zip(self.fetch(files, room=copied), places, strict=True):
            transfer = shutil.move if path.is_relative_to(self.downloads) else shutil.copyfile
            transfer(path, place)
        return places

    def fetch(self, files: Sequence[str], room: int) -> list[Path]:
        """Downloads the files, and returns where they are. `room` is the space needed besides theirs."""
        repository = self._repository
        whole = sum(repository.size(file) for file in files if not repository.cached(file))
        total = sum(repository.missing(file, self.downloads) for file in files)
        self._need_space(total + room)
        done = 0

        def advance(count: int) -> None:
            nonlocal done
            done += count
            self._tell(task="Downloading", done=min(done, total), total=total)

        if total:
            size = decimal(total) if total == whole else f"the last {decimal(total)} of {decimal(whole)}"
            self._tell(note=f"Downloading {repository.name} ({size}). This happens only once.")
            advance(0)
        return [
            repository.cached(file) or repository.download(file, self.downloads, advance) for file in files
        ]

    def _clear_leftovers(self) -> None:
        """Removes all of an interrupted attempt except what it downloaded."""
        self.downloads.mkdir(parents=True, exist_ok=True)
        for folder in set(self.folder.iterdir()) - {self.downloads}:
            shutil.rmtree(folder, ignore_errors=True)
        self.result.mkdir()

    def _need_space(self, needed: int) -> None:
        free = shutil.disk_usage(self.folder).free
        if free < needed:
            raise UsageError(
                f"{self._model.repo} needs {decimal(needed)} of disk space, and {cache_folder()} has "
                f"{decimal(free)} free. Make room, or set REDRAFT_CACHE to a folder on another disk."
            )

    def _publish(self, folder: Path) -> None:
        """Flushes the result to disk and renames it to the folder, then clears the staging away."""
        for path in self.result.iterdir():
            with path.open("rb+") as file:
                os.fsync(file.fileno())  # Or a power cut could keep the rename and lose the data.
        shutil.rmtree(folder, ignore_errors=True)
        self.result.rename(folder)
        shutil.rmtree(self.folder)


@contextmanager
def storing() -> Iterator[None]:
    """Turns a failure to write the cache into a UsageError."""
    try:
        yield
    except OSError as error:
        raise UsageError(
            f"Cannot store the model in {cache_folder()}: {error.strerror or error}. "
            "Set REDRAFT_CACHE to a writable folder with room for it."
        ) from None
