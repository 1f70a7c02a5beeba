"""The record of a write in progress. It lies in redraft's own folder, so any later command finds it."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from redraft.core.errors import UsageError
from redraft.files.home import default_folder

if TYPE_CHECKING:
    from redraft.files.writing.plans import WritePlan

Stage = Literal["planned", "staged"]
"""While a write is `planned`, no target differs from what it was. Once `staged`, any of them may."""

_STAGES: tuple[Stage, ...] = ("planned", "staged")


def unfinished() -> list["WriteRecord"]:
    """Lists the writes that are under way or were cut short. Every command calls this, so it is cheap."""
    try:
        folder = default_folder() / "writes"
        names = os.listdir(folder)
    except (OSError, UsageError):
        return []
    return [WriteRecord(folder, name) for name in sorted({Path(name).stem for name in names})]


class WriteRecord:
    """This is the saved plan of a write that is under way.

    The stage is the file's suffix, so moving on to the next needs no room on the disk.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self._folder, self._name = folder, name

    @classmethod
    def new(cls, name: str) -> "WriteRecord":
        folder = default_folder() / "writes"
        folder.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        folder.mkdir(mode=0o700, exist_ok=True)
        return cls(folder, name)

    @contextmanager
    def held(self, patience: float = 0) -> Iterator[None]:
        """Holds a lock that ends with its process. Raises TimeoutError while another process has it."""
        from filelock import FileLock

        lock = self._path("lock")
        with FileLock(lock, timeout=patience):
            try:
                yield
            finally:
                with suppress(OSError):
                    lock.unlink()

    def save(self, plan: "WritePlan") -> None:
        from redraft.files.writing.durable import create, sync_folders

        path = self._path("planned")
        create(path, [plan.to_json()], like=path)
        sync_folders([self._folder])

    def read(self) -> "WritePlan | None":
        """Reads the plan, or returns None if it was not wholly saved, in which case nothing else had been
        done.
        """
        from redraft.files.writing.plans import WritePlan

        if self.stage is None:
            return None
        try:
            return WritePlan.from_json(self._path(self.stage).read_bytes())
        except (ValueError, LookupError, TypeError):
            return None

    @property
    def stage(self) -> Stage | None:
        return next((stage for stage in _STAGES if self._path(stage).exists()), None)

    def age_in_days(self) -> float:
        return (time.time() - self._path(self.stage).stat().st_mtime) / 86_400

    def move_to(self, stage: Stage) -> None:
        """Records, so that it lasts through a crash, that the write has reached this stage."""
        from redraft.files.writing.durable import sync_folders

        if self.stage not in (None, stage):
            self._path(self.stage).rename(self._path(stage))
            sync_folders([self._folder])

    def remove(self) -> None:
        for stage in _STAGES:
            self._path(stage).unlink(missing_ok=True)

    def _path(self, suffix: str | None) -> Path:
        return self._folder / f"{self._name}.{suffix}"
