"""Finishing or undoing a write that was cut short. Nothing that was typed since is written over."""

import os
from collections.abc import Iterator
from typing import TYPE_CHECKING

from redraft.files.writing.records import WriteRecord, unfinished

if TYPE_CHECKING:
    from redraft.files.writing.plans import WritePlan, WriteStep

# A write takes well under a second, and a command must not read the files while only some are new.
_PATIENCE_SECONDS = 5
_DAYS_TO_WAIT_FOR_A_DRIVE = 30


def settle_unfinished_writes() -> Iterator[str]:
    """Finishes or undoes each write that was cut short, and yields what the user should be told."""
    for record in unfinished():
        try:
            with record.held(_PATIENCE_SECONDS):
                messages = _settle(record)
        except TimeoutError:
            continue  # Its own process is alive, and still at it.
        except OSError as error:
            messages = [
                f"An earlier write was cut short, and cannot be settled: {error.filename}: {error.strerror}. "
                "The next command will try again."
            ]
        yield from messages


def undo(plan: "WritePlan", record: WriteRecord | None, *, staged: bool) -> list["WriteStep"]:
    """Undoes a write, and returns the steps that could not be taken back. It is safe to repeat."""
    stuck = plan.undo(staged=staged)
    if record:
        # Without its staged file, a target that someone has edited would look as if it had been written.
        record.move_to("planned")
    plan.clear_away()
    if record:
        record.remove()
    return stuck


def left_as_it_is(step: "WriteStep") -> str:
    """Tells the user of a file that was written and could not be put back."""
    if step.backup and step.backup.exists():
        return f"{step.target} was edited after it was written, so it stays. Its original is {step.backup}."
    return f"{step.target} was written, and could not be put back. Check it."


def _settle(record: WriteRecord) -> list[str]:
    """Finishes one interrupted write if that is safe, and otherwise undoes it. Returns lines for the user."""
    plan = record.read()
    if plan is None:
        record.remove()
        return []
    staged = record.stage == "staged"
    if staged and plan.is_out_of_reach():
        if record.age_in_days() > _DAYS_TO_WAIT_FOR_A_DRIVE:
            record.remove()
        return []
    targets = [step.target for step in plan.steps]
    what = str(targets[0])
    if len(targets) > 1:
        what = f"{len(targets)} files in {_shared_folder(plan)}"
    cut_short = f"An earlier write of {what} was cut short"
    if staged and plan.can_be_finished() and plan.finish() is None:
        record.remove()
        originals = " Each original is beside its file, as .orig." if _has_backups(plan) else ""
        return [f"{cut_short}, and has now been finished.{originals}"]
    stuck = undo(plan, record, staged=staged)
    return [f"{cut_short}, and has now been undone.", *map(left_as_it_is, stuck)]


def _shared_folder(plan: "WritePlan") -> str:
    try:
        return os.path.commonpath([step.target for step in plan.steps])
    except ValueError:
        return "several drives"


def _has_backups(plan: "WritePlan") -> bool:
    return any(step.backup for step in plan.steps)
