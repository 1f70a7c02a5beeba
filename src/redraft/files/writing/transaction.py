"""Writing all of some files, or none of them."""

import itertools
import os
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from redraft.core.errors import UsageError
from redraft.files.reading.document import shown
from redraft.files.writing import durable
from redraft.files.writing.plans import WritePlan, WriteStep
from redraft.files.writing.records import WriteRecord
from redraft.files.writing.recovery import left_as_it_is, undo


@dataclass(frozen=True)
class FileChange:
    path: Path
    """This is the file as the user named it. A link is followed, and stays a link."""
    new: bytes
    old: bytes | None = None
    """This is what the file must still hold. It is None for a new file, whose missing folders are created
    too.
    """
    keep_copy: bool = True
    """A write of several files needs the copies, to be undone."""


def write_all(changes: Sequence[FileChange]) -> list[Path | None]:
    """Makes every change, or raises UsageError and makes none. Returns where each original was saved."""
    if not changes:
        return []
    name = os.urandom(6).hex()
    try:
        plan = _plan(changes, name)
        with ExitStack() as stack:
            _carry_out(plan, changes, _recorded(plan, name, stack))
    except OSError as error:
        raise cannot_write(_at_fault(changes, error), error) from None
    return [step.backup for step in plan.steps]


def changed_meanwhile(path: Path) -> UsageError:
    return UsageError(f"{shown(path)} changed during the run, so it was left as it is. Run again.")


def cannot_write(path: Path, error: OSError) -> UsageError:
    return UsageError(f"{shown(path)} cannot be written: {error.strerror}. Choose another file with -o.")


def _plan(changes: Sequence[FileChange], name: str) -> WritePlan:
    """Plans where each change is staged and backed up. Raises UsageError if a file is not as it was."""
    targets = [Path(os.path.realpath(change.path)) for change in changes]
    taken = set(targets)
    steps = []
    folders: set[Path] = set()
    for number, (change, target) in enumerate(zip(changes, targets, strict=True)):
        old = None if change.old is None else durable.digest(change.old)
        if old is None and os.path.lexists(change.path):
            raise UsageError(f"{shown(change.path)} already exists, so it was left as it is. Move it away.")
        if durable.digest_of(target) != old:
            raise changed_meanwhile(change.path)
        backup = _free_backup(target, taken) if old and change.keep_copy else None
        staged = target.with_name(f".redraft-{name}-{number}.new")
        steps.append(WriteStep(target, staged, backup, old, durable.digest(change.new)))
        folders.update(folder for folder in target.parents if not folder.exists())
    return WritePlan(tuple(steps), tuple(sorted(folders)))


def _free_backup(target: Path, taken: set[Path]) -> Path:
    """Chooses the first name that is free among FILE.orig, FILE.2.orig and so on."""
    suffixes = itertools.chain([".orig"], (f".{number}.orig" for number in itertools.count(2)))
    names = (target.with_name(target.name + suffix) for suffix in suffixes)
    return next(name for name in names if not os.path.lexists(name) and name not in taken)


def _recorded(plan: WritePlan, name: str, stack: ExitStack) -> WriteRecord | None:
    """Saves the plan for the next command. If redraft's own folder is unusable, the write still goes on."""
    try:
        record = WriteRecord.new(name)
        stack.enter_context(record.held(patience=5))
        record.save(plan)
    except (OSError, UsageError):
        return None
    return record


def _carry_out(plan: WritePlan, changes: Sequence[FileChange], record: WriteRecord | None) -> None:
    """Stages the changes and then puts them in place. If anything fails, it undoes them all."""
    staged = False
    try:
        _stage(plan, changes)
        if record:
            record.move_to("staged")
        staged = True
        if obstacle := plan.finish():
            raise changed_meanwhile(changes[plan.steps.index(obstacle)].path)
    except BaseException as error:
        # If this fails too, the record stays for the next command.
        with suppress(OSError):
            stuck = undo(plan, record, staged=staged)
            if stuck and isinstance(error, UsageError):
                raise UsageError(" ".join([str(error), *map(left_as_it_is, stuck)])) from None
        raise
    if record:
        with suppress(OSError):
            record.remove()


def _stage(plan: WritePlan, changes: Sequence[FileChange]) -> None:
    """Puts every new content and every backup on the disk, before the first target changes."""
    for folder in plan.folders:
        folder.mkdir(exist_ok=True)
    for step, change in zip(plan.steps, changes, strict=True):
        try:
            durable.create(step.staged, [change.new], like=step.target)
            if step.backup and change.old is not None:
                durable.create(step.staged_backup, [change.old], like=step.target)
                if os.path.lexists(step.backup):
                    raise changed_meanwhile(step.backup)
                os.replace(step.staged_backup, step.backup)
        except OSError as error:
            raise cannot_write(change.path, error) from None
    plan.sync()


def _at_fault(changes: Sequence[FileChange], error: OSError) -> Path:
    """Returns the path, as the user named it, of the change that an error is about."""
    named = (error.filename, error.filename2)
    paths = (change.path for change in changes if os.path.realpath(change.path) in map(str, named))
    return next(paths, changes[0].path)
