"""`redraft runs`: the journal from the command line."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import TYPE_CHECKING, Any

from redraft.core.errors import UsageError
from redraft.frontends.cli import output, params
from redraft.frontends.cli.help_sections import CommandGroup

if TYPE_CHECKING:
    from redraft.core.record import Run
    from redraft.runs.journal import RunSummary

_ID_HELP = "A run's id, or the start of it."
_ID = params.argument("run_id", "ID", _ID_HELP)
_REQUEST = params.argument("request", "REQUEST", "What to change now. - reads stdin.")
_OVERRIDES = (params.BUDGET, params.ROLES, params.CALLS)
_TABLE_ROWS, _JSON_ROWS = 20, 1000
_LIST = params.group(
    "Output",
    limit=(int, "N", f"The most runs to list: {_TABLE_ROWS}, or {_JSON_ROWS} as JSON. 0 lists all."),
    json=(bool, "", "Print an array."),
)
_CARRIED = (params.RECIPE, params.only(params.START, "function", "guide"), params.EVIDENCE, params.LOOP)
_CHOOSE = params.group(
    "Choice",
    round=(int, "N", "Offer this round's changes, kept or not, in place of the result's."),
    take=(str, "LIST", "Ask nothing, and take these changes: 1,3-5, or all, or none."),
    held_back=(bool, "", "Take the revision that was held back, whole unless --take lists changes."),
)
_SHOW = params.group(
    "Output",
    raw=(bool, "", "Print each call's prompt and raw response."),
    round=(int, "N", "Print this round's versions in full, kept or not. The draft is 0."),
)


@params.command("list", _LIST)
def list_runs(**flags: Any) -> None:
    """List saved runs, newest first."""
    from redraft.runs.journal import Journal

    limit = flags["limit"]
    if limit is None:
        limit = _JSON_ROWS if flags["json"] else _TABLE_ROWS
    if limit < 0:
        raise UsageError(f"--limit is {limit}. Give a number of runs, or 0 for all.")
    with Journal() as journal:
        found = journal.list(limit + 1 if limit else None)
    shown = found[: limit or None]
    if flags["json"]:
        output.put("[\n" + ",\n".join(map(json.dumps, shown)) + "\n]" if shown else "[]")
    elif shown:
        output.put("\n".join(_table(shown)))
    else:
        output.tell(f"No runs are saved in {journal.path}.")
    if len(found) > len(shown):
        output.tell("There are older runs. For all of them: redraft runs list --limit 0")


@params.command("show", _ID, _SHOW, params.OUTPUT)
def show(run_id: str, **flags: Any) -> int:
    """Show a saved run: its result and its receipt. No model is called."""
    from redraft.report.layout.rounds import round_receipt
    from redraft.report.layout.run import run_receipt
    from redraft.report.terminal import print_receipt

    in_detail = flags["raw"] or flags["round"] is not None
    if flags["round"] is not None and flags["json"]:
        raise UsageError("--json prints every round. Leave out --round, or --json.")
    if in_detail and flags["output"] and not flags["json"]:
        raise UsageError("--raw and --round print to stdout. Leave out -o, and redirect with > instead.")
    run = _load(run_id)
    output.check_destinations(flags, output.inputs_of(run))
    if in_detail and not flags["json"]:
        if flags["round"] is not None:
            print_receipt(output.console(stderr=False), round_receipt(run, flags["round"]))
        if flags["raw"]:
            output.put("\n\n".join(_transcript(run)) or "The run made no calls.")
        return 0 if output.write_reports(run, flags) else output.BAD_USAGE
    delivered = output.deliver(run, flags)
    if not flags["quiet"]:
        print_receipt(output.console(), run_receipt(run, brief=not flags["verbose"]))
    return 0 if delivered else output.BAD_USAGE


@params.command("resume", _ID, params.IN_PLACE, *_OVERRIDES, params.OUTPUT)
def resume(run_id: str, **flags: Any) -> int:
    """Go on with a run that was interrupted, failed or spent its budget. No finished call is repeated."""
    from redraft.frontends.cli.terminal_run import is_in_place, present, see_through, to_replace
    from redraft.loop.plan import reopened
    from redraft.runs.journal import Journal
    from redraft.runs.session import Session

    with Journal() as journal:
        run = journal.load(run_id)
        output.check_destinations(flags, output.inputs_of(run))
        if reopened(run).stop_reason is not None:
            if not flags["quiet"]:
                output.tell(f"Run {run.id} had already finished, so no model was called.")
            if flags["in_place"] and is_in_place(run):
                output.tell("The result is already in place.")
                return present(run, flags, [])
            return present(run, flags, to_replace(run, flags))
        with journal.claim(run.id):
            # Read again: until the claim was ours, another process may have taken the run further.
            session = Session.resume(journal.load(run.id), params.keywords(flags, *_OVERRIDES))
            return see_through(session, flags)


@params.command(
    "continue", _ID, _REQUEST, params.IN_PLACE, *_CARRIED, *_OVERRIDES, params.OUTPUT, params.SAVING
)
def follow_up(run_id: str, request: str, **flags: Any) -> int:
    """Ask for more. The result becomes the draft; sources, tests and requirements carry over."""
    from redraft.api.follow_up import session_after
    from redraft.frontends.cli.terminal_run import see_through

    parent = _load(run_id)
    output.check_destinations(flags, [*params.input_files(flags, request=request), *output.inputs_of(parent)])
    request = params.piped_request(flags, allow_empty=True) if request == "-" else request
    return see_through(session_after(parent, request, params.keywords(flags, *_CARRIED, *_OVERRIDES)), flags)


@params.command("choose", _ID, _CHOOSE, params.IN_PLACE, params.OUTPUT, params.SAVING)
def choose(run_id: str, **flags: Any) -> int:
    """Take or leave each change, and run the checks on what you chose. No model is called."""
    from redraft.api import choice
    from redraft.core.blocking import wait_for
    from redraft.frontends.cli import picking
    from redraft.frontends.cli.terminal_run import present, to_replace
    from redraft.runs.journal import Recorder

    parent = _load(run_id)
    output.check_destinations(flags, output.inputs_of(parent))
    number, take = flags["round"], flags["take"]
    if flags["held_back"]:
        if number is not None:
            raise UsageError("--held-back and --round each name a revision. Give one of them.")
        number, take = choice.HELD_BACK, take or "all"
    offer, file = choice.offer_of(parent, number), to_replace(parent, flags)
    choice.refuse_unchecked(parent)
    output.check_result(parent, flags)
    if not offer.changes:
        others = " or ".join(f"--round {number}" for number in choice.rounds_on_offer(parent))
        remedy = f"For a version that was not kept, add {others}." if others else "Try: redraft runs continue"
        raise UsageError(f"There is no change to choose: that text is the draft. {remedy}")
    taken = picking.ask_which(offer) if take is None else picking.parse_take(take, offer)
    if taken is None:
        output.tell("Nothing was chosen.")
        return output.INTERRUPTED
    run = wait_for(choice.choose(parent, offer, taken))
    if not flags["no_save"]:
        recorder = Recorder()
        recorder.save(run)
        recorder.close()
        if recorder.problem:
            output.complain(recorder.problem)
    return present(run, flags, file)


@params.command(
    "compare",
    params.argument("first", "ID", _ID_HELP),
    params.argument("second", "ID", _ID_HELP),
    params.only(params.OUTPUT, "verbose"),
)
def compare(first: str, second: str, **flags: Any) -> None:
    """Set two runs side by side: what differed, their results, their checks and their costs."""
    from redraft.report.layout.two_runs import two_runs_receipt
    from redraft.report.terminal import print_receipt

    receipt = two_runs_receipt(_load(first), _load(second), brief=not flags["verbose"])
    print_receipt(output.console(stderr=False), receipt)


@params.command(
    "delete", params.argument("run_ids", "ID...", "Ids, or the start of each.", nargs=-1, required=True)
)
def delete(run_ids: Sequence[str]) -> None:
    """Erase runs from the journal, with their texts, prompts and replies."""
    from redraft.runs.journal import Journal

    with Journal() as journal:
        output.tell(f"Deleted {', '.join(journal.delete(*run_ids))}.")


app = CommandGroup(
    "runs",
    [list_runs, show, resume, follow_up, choose, compare, delete],
    no_args_is_help=False,
    help="Show saved runs, follow them up, compare them, or choose among their changes.",
)


def _load(run_id: str) -> Run:
    from redraft.runs.journal import Journal

    with Journal() as journal:
        return journal.load(run_id)


def _table(summaries: Sequence[RunSummary]) -> Iterator[str]:
    """Yields the lines of the table that lists these runs."""
    from redraft.report.safe import one_line

    rows = [("ID", "STARTED", "RECIPE", "STATE", "VERDICT", "PASSED", "REQUEST")]
    rows += [
        (
            one_line(run["id"]),
            _local_time(run["created"]),
            one_line(run["recipe"], 12),
            _state(run),
            run["verdict"] or "-",
            {True: "yes", False: "no", None: "-"}[run["passed"]],
            one_line(f"after {run['parent'][:6]}: {run['request']}" if run["parent"] else run["request"], 40),
        )
        for run in summaries
    ]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        yield "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip()


def _local_time(created: str) -> str:
    return f"{datetime.fromisoformat(created).astimezone():%Y-%m-%d %H:%M}"


def _state(run: RunSummary) -> str:
    """Names a saved run's state for the listing: running, finished, or why it stopped early."""
    if run["stop_reason"] is None:
        return "running" if run["running"] else "interrupted"
    return run["stop_reason"] if run["stop_reason"] in ("interrupted", "error", "budget") else "finished"


def _transcript(run: Run) -> Iterator[str]:
    """Yields each call of a run in full: its prompt, its reply and the raw response."""
    from redraft.report import formatting
    from redraft.report.safe import one_line, plain

    for number, call in enumerate(run.calls, 1):
        facts = f"{call.step} by {call.model}, {call.status}; tokens: {formatting.tokens(call.usage)}"
        yield one_line(f"=== Call {number} of {len(run.calls)}: {facts}")
        sections: list[tuple[str, str]] = [(message.role, message.content) for message in call.messages]
        sections += [("reply", call.reply), ("fault", call.fault.message if call.fault else "")]
        for title, text in sections:
            if text:
                yield f"--- {title}\n{plain(text)}"
        if call.raw is not None:
            yield f"--- raw response\n{json.dumps(call.raw, indent=2)}"
