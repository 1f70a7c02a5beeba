"""The `redraft` command. Commands import what they need when they run, so that `--help` is quick."""

import gc
import sys
from collections.abc import Sequence
from typing import NoReturn

import click

from redraft.core.errors import ModelError, RedraftError
from redraft.files.writing.recovery import settle_unfinished_writes
from redraft.frontends.cli import (
    batch,
    evaluate,
    hook,
    mcp,
    measure,
    process,
    recipes,
    review,
    runs,
    serve,
    write,
)
from redraft.frontends.cli.help_sections import Command, CommandGroup
from redraft.frontends.cli.output import BAD_USAGE, INTERRUPTED, MODEL_FAILED, complain

_SECTIONS: dict[str, Sequence[Command | CommandGroup]] = {
    "Write": write.COMMANDS,
    "Measure": (measure.check, measure.compare, review.review),
    "Many tasks": (batch.batch, evaluate.evaluate),
    "Connect": (serve.serve, mcp.mcp, hook.hook),
    "Manage": (recipes.app, runs.app),
}
_ALLOCATIONS_BETWEEN_COLLECTIONS = 500_000


@click.group(
    cls=CommandGroup,
    invoke_without_command=True,
    subcommand_metavar="COMMAND [ARGS]...",
    help="A model drafts, critiques and revises; redraft measures each version and keeps a revision only on "
    'evidence.\n\nTry: redraft report "Why cities plant trees" --require words=..150',
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
)
@click.version_option(package_name="redraft", message="redraft %(version)s", help="Print the version.")
@click.pass_context
def app(context: click.Context) -> None:
    if context.invoked_subcommand is None:
        click.echo(context.get_help())
        context.exit(BAD_USAGE)


for _section, _commands in _SECTIONS.items():
    for _command in _commands:
        _command.section = _section
        app.add_command(_command)


def status_of(arguments: Sequence[str]) -> int:
    """Runs the command line `redraft ARGUMENTS`, and returns its exit status."""
    status = _run_reporting_errors(arguments)
    if status and arguments and arguments[0] == "hook":
        # To a host, exit status 2 means "block", and no fault of ours may do that.
        hook.answer_host_after_failure(arguments)
        return 0
    return status


def _run_reporting_errors(arguments: Sequence[str]) -> int:
    """Runs a command and returns its exit status. Any error becomes one line on stderr."""
    try:
        for message in settle_unfinished_writes():
            complain(message)
        status = _parse_and_run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return INTERRUPTED
    except RedraftError as error:
        complain(str(error))
        return MODEL_FAILED if isinstance(error, ModelError) else BAD_USAGE
    except click.UsageError as error:
        command = error.ctx.command_path if error.ctx else "redraft"
        complain(f"{error.format_message()} See: {command} --help")
        return BAD_USAGE
    except process.StdoutLost:
        status = 0
    except Exception as error:
        # Python would exit with 1, which scripts take for a verdict.
        complain(_unexpected(error))
        return BAD_USAGE
    if trouble := process.stdout_trouble():
        complain(f"Cannot write to stdout ({trouble}). Send it elsewhere. For a saved run: redraft runs list")
        return INTERRUPTED if status == INTERRUPTED else BAD_USAGE
    return status


def _parse_and_run(arguments: Sequence[str]) -> int:
    """Has click parse the arguments and run their command, and returns its exit status."""
    try:
        with app.make_context("redraft", list(arguments)) as context:
            return app.invoke(context) or 0
    except click.exceptions.Exit as early_exit:
        return early_exit.exit_code


def _unexpected(error: Exception) -> str:
    """Describes an unforeseen error in one line, with the place where it was raised."""
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"Unexpected {type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})."


def main() -> NoReturn:
    # Imports make many objects and no garbage. Searching them, then and at exit, is much of a short command.
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
    process.prepare()
    status = status_of(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
