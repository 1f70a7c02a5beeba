"""`redraft review`."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from redraft.frontends.cli import output, params

if TYPE_CHECKING:
    from redraft.core.review import Review
    from redraft.report.blocks import Receipt

CHANGE = params.group(
    "The change",
    staged=(bool, "", "Weigh what is staged, not the working tree."),
    path=(list[str], "PATH", "Review only these files or folders."),
    request=(str, "TEXT", "What the change is meant to do."),
)
EVIDENCE = params.group(
    "Evidence",
    tests=(list[Path], "PATH", "The tests to run. Default: those that reach the change."),
    test_command=(list[str], "CMD", "Your project's tests, run on a confined copy of each tree."),
    test_timeout=(float, "S", "How long a --test-command may take (default: what time is left)."),
    python=(str, "PATH", "The project's interpreter. Default: the active environment, or .venv."),
    budget_seconds=(float, "S", "How long to look (default 120). What is left is called untested."),
    unconfined=(bool, "", "Run the repository's code without the sandbox."),
)
_CRITIC = {
    **params.group(
        "Models",
        critic_model=(str, "MODEL", "A model that writes probes, and says which differences were meant."),
    ),
    **params.CALLS,
}
_OUTPUT = {
    **params.group(
        "Output",
        fail_on=(str, "VERDICT", "The least that exits 1: untested (default), changed or worse."),
        github=(bool, "", "Add annotations and a job summary for GitHub Actions."),
    ),
    **params.only(params.OUTPUT, "json", "html", "markdown", "quiet", "verbose"),
}
_REVISION = params.argument(
    "revision",
    "[REV | A..B]",
    "The base, HEAD by default; or two commits. A...B starts where they forked.",
    required=False,
)


@params.command("review", _REVISION, CHANGE, EVIDENCE, params.PROBES, _CRITIC, _OUTPUT)
def review(revision: str | None, **flags: Any) -> int:
    """Run a change to a git repository side by side with its base. No model is needed."""
    from redraft.api.reviewing import Diff, weigh
    from redraft.core.blocking import wait_for
    from redraft.files.trees.settings import fail_on

    chosen = flags["fail_on"] and fail_on(flags["fail_on"])
    output.check_destinations(flags)
    diff = Diff(revision, {**params.keywords(flags, CHANGE, EVIDENCE, _CRITIC), "probes": flags["probe"]})
    with _waiting(len(diff.paths), shown=not flags["quiet"]):
        found = wait_for(weigh(diff))
    written = _deliver(found, flags)
    if found.error:
        output.complain(found.error)
    if found.fails(chosen or diff.fail_on):
        return output.CHECK_FAILED
    if found.unfinished:
        # A lenient --fail-on accepts what was seen. It is no leave to pass what was never looked at.
        output.complain(f"The review is incomplete. {found.unfinished[0]}")
        return output.BAD_USAGE
    return 0 if written else output.BAD_USAGE


@contextmanager
def _waiting(files: int, *, shown: bool) -> Iterator[None]:
    """Shows a spinner on a terminal while the review runs."""
    if not (files and shown and sys.stderr.isatty()):
        yield
        return
    noun = "file" if files == 1 else "files"
    with output.console().status(f"Running both sides of {files:,} changed {noun}"):
        yield


def _deliver(found: "Review", flags: dict[str, Any]) -> bool:
    """Prints and writes the review in each form that was asked for, and says whether all were written."""
    from redraft.report.layout.review import review_receipt

    written = []
    if flags["html"]:
        from redraft.report.html import page

        written.append(output.write_file(flags["html"], lambda: page(review_receipt(found))))
    if flags["markdown"]:
        from redraft.report.markdown import markdown

        written.append(output.write_file(flags["markdown"], lambda: markdown(review_receipt(found), level=2)))
    if flags["json"]:
        output.put(output.as_json(found).replace("##[", "#\\u0023["))
    elif not flags["quiet"] and "-" not in (str(flags["html"]), str(flags["markdown"])):
        with _no_workflow_commands(flags["github"] or "GITHUB_ACTIONS" in os.environ):
            _print(found, verbose=flags["verbose"])
    if flags["github"]:
        written.append(_tell_github(review_receipt(found), sys.stderr if flags["json"] else sys.stdout))
    return all(written)


def _print(found: "Review", *, verbose: bool) -> None:
    """Prints a review's receipt to stdout."""
    if found.files:
        from redraft.report.layout.review import review_receipt
        from redraft.report.terminal import print_receipt

        print_receipt(output.console(stderr=False), review_receipt(found, brief=not verbose))
    else:
        # Loading the terminal's view would take longer than the review did.
        from redraft.report.layout.review import headline
        from redraft.report.safe import one_line

        output.put(f"= {one_line(headline(found).title)}")


@contextmanager
def _no_workflow_commands(in_a_workflow: bool) -> Iterator[None]:
    """Keeps GitHub's runner from obeying lines in the block's output, which has the repository's text."""
    token = os.urandom(16).hex()
    if in_a_workflow:
        output.put(f"::stop-commands::{token}")
    yield
    if in_a_workflow:
        output.put(f"::{token}::")


def _tell_github(receipt: "Receipt", stream: Any) -> bool:
    """Prints the review's annotations and appends its job summary. Says whether that could be written."""
    from redraft.report import github

    if lines := github.annotations(receipt):
        print(lines, file=stream, flush=True)
    try:
        if summary := os.environ.get("GITHUB_STEP_SUMMARY"):
            with open(summary, "ab") as file:
                file.write(github.summary(receipt, used=file.tell()))
    except OSError as error:
        output.complain(f"The job summary cannot be written to {summary} ({error.strerror}).")
        return False
    return True
