"""The `redraft` command. Commands import what they need when they run, so that `--help` is quick."""

import copy
import gc
import sys
from collections.abc import Sequence
from typing import Annotated, NoReturn

import typer

from redraft.core.errors import ModelError, RedraftError
from redraft.files.writing.recovery import settle_unfinished_writes
from redraft.frontends.cli import batch, evaluate, mcp, measure, process, recipes, review, runs, serve, write
from redraft.frontends.cli.output import BAD_USAGE, INTERRUPTED, MODEL_FAILED, complain

app = typer.Typer(
    help="A model drafts, critiques and revises; redraft measures each version and keeps a revision only on "
    'evidence.\n\nTry: redraft report "Why cities plant trees" --require words=..150',
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
write.register(app)
app.command(rich_help_panel="Measure")(measure.check)
app.command(rich_help_panel="Measure")(measure.compare)
app.command(rich_help_panel="Measure")(review.review)
app.command(rich_help_panel="Many tasks")(batch.batch)
app.command("eval", rich_help_panel="Many tasks")(evaluate.evaluate)
app.command(rich_help_panel="Connect")(serve.serve)
app.command(rich_help_panel="Connect")(mcp.mcp)
app.command(rich_help_panel="Connect")(review.hook)
app.add_typer(recipes.app, name="recipes", rich_help_panel="Manage")
app.add_typer(runs.app, name="runs", rich_help_panel="Manage")


@app.callback(invoke_without_command=True)
def _top(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if version:
        from importlib import metadata

        print(f"redraft {metadata.version('redraft')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        typer.echo(context.get_help())
        raise typer.Exit(BAD_USAGE)


def status_of(arguments: Sequence[str]) -> int:
    status = _status_of(arguments)
    return review.hook_status(status, arguments) if list(arguments[:1]) == ["hook"] else status


def _status_of(arguments: Sequence[str]) -> int:
    """Run a command. Whatever the user can put right is one line on stderr."""
    try:
        for message in settle_unfinished_writes():
            complain(message)
        if review.is_bare_hook(arguments):
            status = review.hook(*arguments[1:])
        else:
            status = _for(arguments)(list(arguments), prog_name="redraft", standalone_mode=False)
        sys.stdout.flush()
    except (KeyboardInterrupt, typer.Abort):
        return INTERRUPTED
    except RedraftError as error:
        complain(str(error))
        return MODEL_FAILED if isinstance(error, ModelError) else BAD_USAGE
    except typer.TyperException as error:
        command = getattr(getattr(error, "ctx", None), "command_path", "redraft")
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
    return status if isinstance(status, int) else 0


def _for(arguments: Sequence[str]) -> typer.Typer:
    """The app with only the command that is named, since building every command's options is slow."""
    named = [
        command
        for command in app.registered_commands
        if (command.name or getattr(command.callback, "__name__", "")) in arguments[:1]
    ]
    if not named:
        return app
    one = copy.copy(app)
    one.registered_commands, one.registered_groups = named, []
    return one


def _unexpected(error: Exception) -> str:
    from traceback import extract_tb

    frame = extract_tb(error.__traceback__)[-1]
    return f"Unexpected {type(error).__name__}: {error} ({frame.filename}, line {frame.lineno})."


def main() -> NoReturn:
    # Imports make many objects and no garbage. Searching them, then and at exit, is much of a short command.
    gc.set_threshold(200_000)
    process.prepare()
    status = status_of(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
