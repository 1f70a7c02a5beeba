"""What a write is going to do, and how to finish or undo it from any point on the way.

A plan holds paths and digests, never text. How far it got is read from the files themselves: a new text is
staged beside its target, and the rename that puts it in place also takes the staged file away.
"""

import json
import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from redraft.files.writing.durable import digest_of, sync_folders


@dataclass(frozen=True)
class WriteStep:
    """This is the replacement or creation of one file."""

    target: Path
    staged: Path
    """This holds the new content until it becomes the target."""
    backup: Path | None
    """This holds the old content, if that is to be kept."""
    old: str | None
    """This is the digest of the old content, or None for a new file."""
    new: str

    @property
    def staged_backup(self) -> Path:
        """Names the file that the backup is written to, since it gets its own name only when it is whole."""
        return self.staged.with_suffix(".old")

    def is_waiting(self) -> bool:
        """Says whether the new content is ready, and nobody has touched the file that it will replace."""
        return digest_of(self.staged) == self.new and digest_of(self.target) == self.old

    def is_done(self) -> bool:
        """Says whether the file was replaced. It may have been edited since, but it was not put back."""
        return not self.staged.exists() and digest_of(self.target) != self.old


@dataclass(frozen=True)
class WritePlan:
    steps: tuple[WriteStep, ...]
    folders: tuple[Path, ...]
    """These are the folders that it creates, outermost first."""

    def to_json(self) -> bytes:
        return json.dumps(asdict(self), default=str).encode()

    @classmethod
    def from_json(cls, data: bytes) -> "WritePlan":
        fields = json.loads(data)
        steps = []
        for step in fields["steps"]:
            backup = Path(step["backup"]) if step["backup"] else None
            steps.append(
                WriteStep(Path(step["target"]), Path(step["staged"]), backup, step["old"], step["new"])
            )
        return cls(tuple(steps), tuple(map(Path, fields["folders"])))

    def sync(self) -> None:
        """Makes the names in every folder that the write touches last through a power cut."""
        sync_folders(path.parent for path in (*self.folders, *(step.target for step in self.steps)))

    def is_out_of_reach(self) -> bool:
        """Says whether all of its folders are gone, as when their drive is not mounted."""
        return not any(os.path.isdir(step.target.parent) for step in self.steps)

    def can_be_finished(self) -> bool:
        """Says whether a wholly staged plan has begun, and the rest would overwrite nobody's typing."""
        left = [step for step in self.steps if not step.is_done()]
        return len(left) < len(self.steps) and all(step.is_waiting() for step in left)

    def finish(self) -> WriteStep | None:
        """Puts the staged files in place. Stops at a file that someone has changed, and returns its step."""
        for step in self.steps:
            if step.is_done():
                continue
            if not step.is_waiting():
                return step
            os.replace(step.staged, step.target)
        self.sync()
        return None

    def undo(self, *, staged: bool) -> list[WriteStep]:
        """Takes the write back. Returns the steps whose files were edited since, and so stay as they are.

        `staged` says whether all was staged. Until then, no target has been touched.
        """
        stuck = []
        if staged:
            stuck = [step for step in self.steps if step.is_done() and not _put_back(step)]
        for step in self.steps:
            if step.backup and not step.is_done() and digest_of(step.backup) == step.old:
                step.backup.unlink()
        self.sync()
        return stuck

    def clear_away(self) -> None:
        """Removes what was staged for a write that has been undone, and the folders that it left empty."""
        for step in self.steps:
            for path in (step.staged, step.staged_backup):
                with suppress(FileNotFoundError, NotADirectoryError):
                    path.unlink()
        for folder in reversed(self.folders):
            with suppress(OSError):
                folder.rmdir()


def _put_back(step: WriteStep) -> bool:
    """Undoes one finished step, unless its file was edited since. Returns whether it did."""
    if digest_of(step.target) != step.new:
        return False
    if step.old is None:
        step.target.unlink()
        return True
    if step.backup is None or digest_of(step.backup) != step.old:
        return False
    # A rename needs no room on a full disk.
    os.replace(step.backup, step.target)
    return True
