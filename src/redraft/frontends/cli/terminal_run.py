"""Seeing a run through at the terminal: progress, the result, the receipt and the exit status."""

import os
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from redraft.core import bundle, history
from redraft.core.blocking import wait_for
from redraft.core.errors import ModelError, UsageError
from redraft.core.protocols import Event, Listener
from redraft.core.record import Run
from redraft.core.task import Task
from redraft.files.editing.drafts import revised
from redraft.files.writing.in_place import InPlace, holds, write_drafts
from redraft.frontends.cli import output
from redraft.loop import regions
from redraft.report.layout.run import run_receipt
from redraft.report.progress.run import RunProgress
from redraft.report.terminal import print_receipt
from redraft.runs.journal import Recorder
from redraft.runs.session import Session


def see_through(session: Session, flags: Mapping[str, Any]) -> int:
    """Drive the session and present what comes of it."""
    files = to_replace(session.run, flags)
    output.check_result(session.run, flags)
    session = replace(session, no_sandbox=output.refuse)
    recorder = None if flags.get("no_save") else Recorder()
    ended: list[Run] = []

    def keep(event: Event) -> None:
        if event.kind == "done":
            ended.append(event.run)

    with ExitStack() as stack:
        listeners: list[Listener] = [keep]
        if recorder:
            stack.callback(recorder.close)
            listeners.append(recorder)
        if not flags.get("quiet"):
            listeners.append(
                stack.enter_context(RunProgress(output.console(), verbose=bool(flags.get("verbose"))))
            )
        try:
            wait_for(session.finish(listeners, stream=not flags.get("quiet")))
        except KeyboardInterrupt:
            if not ended:
                raise
        except ModelError as error:
            if error.run and flags.get("json"):
                output.put(output.as_json(error.run))
            raise
    run = ended[-1]
    status = present(run, flags, files)
    if recorder and recorder.problem:
        output.complain(recorder.problem)
    elif recorder and run.stop_reason in ("interrupted", "error", "budget"):
        output.tell(_how_to_go_on(run, in_place=bool(files) and not any(file.written for file in files)))
    return status


def _how_to_go_on(run: Run, *, in_place: bool) -> str:
    """Words the command that resumes a run that stopped early."""
    units = ("usd", "tokens", "seconds")
    given = [f"--budget-{unit}" for unit in units if getattr(run.settings, f"budget_{unit}") is not None]
    larger = f", add a larger {' or '.join(given)} to" if run.stop_reason == "budget" else ""
    option = " --in-place" if in_place else ""
    return f"To go on{larger}: redraft runs resume {run.id}{option}"


def to_replace(run: Run, flags: Mapping[str, Any]) -> list[InPlace]:
    """Returns the drafts' files under `--in-place`. Raises UsageError now if one could not be written."""
    if not flags.get("in_place"):
        return []
    if run.task.draft is None:
        raise UsageError("--in-place replaces the draft's file, and there is none. Name it with --draft.")
    try:
        return _draft_files(run.task, flags)
    except UsageError:
        if not (run.task.earlier and run.task.first.draft):
            raise
    files = _draft_files(run.task.first, flags)
    held = "The files do" if run.task.drafts else f"{files[0].name} does"
    raise UsageError(
        f"{held} not hold the result that this follows up. Write that first, with redraft runs resume "
        f"{run.parent} --in-place, or use -o."
    )


def is_in_place(run: Run) -> bool:
    """Says whether the drafts' files already hold the result, as after a write that a later
    command finished.
    """
    if not run.best or run.task.draft is None:
        return False
    result = revised(run.task, history.incumbent(run).text)
    documents = result if isinstance(result, list) else [result]
    return all(map(holds, documents))


def _draft_files(task: Task, flags: Mapping[str, Any]) -> list[InPlace]:
    """Returns the task's drafts as files to write over, each checked to be as it was read."""
    if task.drafts or not task.draft:
        return [InPlace(Path(os.path.relpath(draft.path or "")), draft) for draft in task.drafts]
    return [InPlace((flags.get("draft") or [Path(task.draft.path or "-")])[0], task.draft)]


def present(run: Run, flags: Mapping[str, Any], files: list[InPlace]) -> int:
    """Delivers a finished run's result and receipt, writes it in place if asked, and returns
    the exit status.
    """
    delivered = output.deliver(run, flags)
    if flags.get("quiet"):
        for problem in filter(None, (*run.warnings, run.error)):
            output.complain(problem)
    else:
        print_receipt(output.console(), run_receipt(run, brief=not flags.get("verbose")))
    if (held := run.held_back) and flags.get("no_save") and not flags.get("json"):
        output.tell(f"This run is not saved, so here is the revision that was held back:\n\n{held.text}")
    elif held and flags.get("quiet"):
        output.tell(f"A revision was held back. To take it anyway: {held.command}")
    if unreached := regions.unreached(run):
        count = len(run.versions[0].passages)
        output.tell(f"The run ended before it got to {unreached} of the draft's {count} passages.")
    status = output.exit_status(run)
    if status == output.INTERRUPTED:
        return status
    finished = not files or _replace_drafts(files, run)
    return status if delivered and finished else output.BAD_USAGE


def _replace_drafts(files: list[InPlace], run: Run) -> bool:
    """Writes the result over the drafts unless the verdict forbids it. Returns False if the write fails."""
    if objection := history.objection_to_writing(run):
        left = f"{files[0].name} was left as it is" if len(files) == 1 else "The files were left as they are"
        output.tell(f"{left}: {objection}.")
        return True
    result = history.incumbent(run).text
    old, new = (bundle.files(run.task, text).values() for text in (run.versions[0].text, result))
    changed = {file: now for file, was, now in zip(files, old, new, strict=False) if now != was}
    created = {Path(os.path.relpath(each.path or "")): each.text for each in bundle.created(run.task, result)}
    try:
        told = write_drafts(changed, created)
    except UsageError as error:
        output.complain(f"{error} No file was written." if len(files) > 1 else str(error))
        return False
    for line in told:
        output.tell(line)
    return True
