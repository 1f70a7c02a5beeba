"""`redraft run`, and its short forms, one a built-in recipe."""

from __future__ import annotations

import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from redraft.core.errors import UsageError
from redraft.frontends.cli import flags as groups
from redraft.frontends.cli import output

if TYPE_CHECKING:
    from redraft.core.record import Run
    from redraft.inputs.rewrite import InPlace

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
        metavar="REQUEST", help="What to write, or how to change the draft. - reads stdin."
    )
    command.__annotations__["request"] = Annotated[str | None, argument]
    return groups.taking({} if recipe else groups.RECIPE, *_KEYWORDS, *_OTHERS)(command)


def _run(request: str | None, recipe: str | None, flags: dict[str, Any]) -> int:
    from redraft.frontends.cli.driving import see_through
    from redraft.inputs.files import read_document
    from redraft.inputs.rewrite import InPlace
    from redraft.session import Session

    files = [flags["draft"], flags["guide"], *(flags["source"] or ()), *(flags["tests"] or ())]
    groups.stdin_once(request, *files)
    if flags["in_place"] and not flags["draft"]:
        raise UsageError("--in-place replaces the draft's file. Name it with --draft.")
    output.check_destinations(flags, files)
    piped = request is None and not any(files) and sys.stdin is not None and not sys.stdin.isatty()
    if request == "-" or piped:
        request = read_document(Path("-"), convert=False, allow_empty=True).text
    session = Session.new(request, {**groups.keywords(flags, *_KEYWORDS), "recipe": recipe})
    if not (flags["in_place"] and session.run.task.draft):
        return see_through(session, flags)
    file = InPlace(flags["draft"], session.run.task.draft)
    return see_through(session, flags, partial(_replace_draft, file, flags["draft"]))


def _replace_draft(file: InPlace, path: Path, run: Run) -> bool:
    from redraft.core import history

    if objection := history.objection_to_writing(run):
        output.tell(f"{path} was left as it is: {objection}.")
        return True
    try:
        backup = file.write(run.text)
    except UsageError as error:
        output.complain(str(error))
        return False
    output.tell(" ".join([f"Wrote {path}. The original is in {backup}.", *file.remarks]))
    return True
