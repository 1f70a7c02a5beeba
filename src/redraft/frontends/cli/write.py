"""`redraft run`, and its short forms, one a built-in recipe."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Annotated, Any

import typer

from redraft.frontends.cli import flags as groups
from redraft.frontends.cli import output

_COMMANDS = {
    "code": "Write or improve code, judged by running it.",
    "report": "Write a short, balanced report.",
    "summary": "Summarise a --source without inventing anything.",
    "creative": "Write a story, a poem or other creative text.",
    "text": "Write or edit any text.",
}
_KEYWORDS = (groups.START, groups.EVIDENCE, groups.LOOP, groups.ROLES, groups.CALLS, groups.BUDGET)
_OTHERS = (groups.IN_PLACE, groups.OUTPUT, groups.SAVING)


def register(app: typer.Typer) -> None:
    for recipe, text in _COMMANDS.items():
        app.command(recipe, help=text, rich_help_panel="Write")(_command(recipe))
    app.command("run", help="Run any recipe, your own included.", rich_help_panel="Write")(_command(None))


def _command(recipe: str | None) -> Callable[..., int]:
    def command(request: str | None = None, **flags: Any) -> int:
        return _run(request, recipe or flags["recipe"], flags)

    argument = typer.Argument(
        metavar="REQUEST",
        help="What to write, or how to change the draft. Optional with --draft or --source. - reads stdin.",
    )
    command.__annotations__["request"] = Annotated[str | None, argument]
    return groups.taking({} if recipe else groups.RECIPE, *_KEYWORDS, *_OTHERS)(command)


def _run(request: str | None, recipe: str | None, flags: dict[str, Any]) -> int:
    from redraft.frontends.cli.terminal_run import see_through
    from redraft.runs.session import Session

    files = groups.input_files(flags, *(flags["draft"] or ()), request=request)
    output.check_destinations(flags, files)
    piped = request is None and not files and sys.stdin is not None and not sys.stdin.isatty()
    if request == "-" or piped:
        request = groups.piped_request(flags, allow_empty=True)
    session = Session.new(request, {**groups.keywords(flags, *_KEYWORDS), "recipe": recipe})
    output.check_destinations(flags, output.inputs_of(session.run))
    return see_through(session, flags)
