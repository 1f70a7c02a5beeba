"""Seeing a run through at the terminal: progress, the result, the receipt and the exit status."""

from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import Any

from redraft import regions
from redraft.blocking import wait_for
from redraft.core import history
from redraft.core.errors import ModelError, UsageError
from redraft.core.protocols import Event, Listener
from redraft.core.record import Run
from redraft.frontends.cli import output
from redraft.inputs.rewrite import InPlace
from redraft.session import Session
from redraft.store import Recorder
from redraft.views.terminal import Progress, print_receipt


def see_through(session: Session, flags: Mapping[str, Any]) -> int:
    """Drive the session and present what comes of it."""
    file = to_replace(session.run, flags)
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
                stack.enter_context(Progress(output.console(), verbose=bool(flags.get("verbose"))))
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
    status = present(run, flags, file)
    if recorder and recorder.problem:
        output.complain(recorder.problem)
    elif recorder and run.stop_reason in ("interrupted", "error", "budget"):
        output.tell(_how_to_go_on(run, in_place=file is not None and not file.written))
    return status


def _how_to_go_on(run: Run, *, in_place: bool) -> str:
    units = ("usd", "tokens", "seconds")
    given = [f"--budget-{unit}" for unit in units if getattr(run.settings, f"budget_{unit}") is not None]
    larger = f", add a larger {' or '.join(given)} to" if run.stop_reason == "budget" else ""
    return f"To go on{larger}: redraft runs resume {run.id}{' --in-place' * in_place}"


def to_replace(run: Run, flags: Mapping[str, Any]) -> InPlace | None:
    """The draft's file, under `--in-place`. Raises UsageError now if it could not be written later."""
    if not flags.get("in_place"):
        return None
    if run.task.draft is None:
        raise UsageError("--in-place replaces the draft's file, and there is none. Name it with --draft.")
    path = flags.get("draft") or Path(run.task.draft.path or "-")
    try:
        return InPlace(path, run.task.draft)
    except UsageError:
        if not (run.task.earlier and run.task.first.draft):
            raise
    name = InPlace(path, run.task.first.draft).name
    raise UsageError(
        f"{name} does not hold the result that this follows up. Write that first, with redraft runs resume "
        f"{run.parent} --in-place, or use -o."
    )


def present(run: Run, flags: Mapping[str, Any], file: InPlace | None) -> int:
    delivered = output.deliver(run, flags)
    if flags.get("quiet"):
        for problem in filter(None, (*run.warnings, run.error)):
            output.complain(problem)
    else:
        print_receipt(output.console(), run, verbose=bool(flags.get("verbose")))
    if unreached := regions.unreached(run):
        count = len(run.versions[0].passages)
        output.tell(f"The run ended before it got to {unreached} of the draft's {count} passages.")
    status = output.exit_status(run)
    if status == output.INTERRUPTED:
        return status
    finished = file is None or _replace_draft(file, run)
    return status if delivered and finished else output.BAD_USAGE


def _replace_draft(file: InPlace, run: Run) -> bool:
    if objection := history.objection_to_writing(run):
        output.tell(f"{file.name} was left as it is: {objection}.")
        return True
    try:
        backup = file.write(run.text)
    except UsageError as error:
        output.complain(str(error))
        return False
    output.tell(" ".join([f"Wrote {file.name}. The original is in {backup}.", *file.remarks]))
    return True
