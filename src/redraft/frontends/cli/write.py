"""`redraft run`, and its short forms, one a built-in recipe."""

from __future__ import annotations

import sys
from typing import Any

from redraft.frontends.cli import output, params
from redraft.frontends.cli.help_sections import Command

_SUMMARIES = {
    "code": "Write or improve code, judged by running it.",
    "report": "Write a short, balanced report.",
    "summary": "Summarise a --source without inventing anything.",
    "creative": "Write a story, a poem or other creative text.",
    "text": "Write or edit any text.",
}
_KEYWORDS = (params.START, params.EVIDENCE, params.LOOP, params.ROLES, params.CALLS, params.BUDGET)
_OTHERS = (params.IN_PLACE, params.OUTPUT, params.SAVING)
_REQUEST = params.argument(
    "request",
    "[REQUEST]",
    "What to write, or how to change the draft. Optional with --draft or --source. - reads stdin.",
    required=False,
)


def _command(name: str, summary: str, recipe_flag: params.Group) -> Command:
    """Makes a command that runs the recipe of its own name, or else the one that its `--recipe` names."""

    def write(request: str | None, **flags: Any) -> int:
        return _run(request, flags.get("recipe", name), flags)

    write.__doc__ = summary
    return params.command(name, _REQUEST, recipe_flag, *_KEYWORDS, *_OTHERS)(write)


COMMANDS = (
    *(_command(recipe, summary, {}) for recipe, summary in _SUMMARIES.items()),
    _command("run", "Run any recipe, your own included.", params.RECIPE),
)


def _run(request: str | None, recipe: str | None, flags: dict[str, Any]) -> int:
    """Runs a recipe on the request, which may come from standard input, and returns the exit status."""
    from redraft.frontends.cli.terminal_run import see_through
    from redraft.runs.session import Session

    files = params.input_files(flags, *(flags["draft"] or ()), request=request)
    output.check_destinations(flags, files)
    piped = request is None and not files and sys.stdin is not None and not sys.stdin.isatty()
    if request == "-" or piped:
        request = params.piped_request(flags, allow_empty=True)
    session = Session.new(request, {**params.keywords(flags, *_KEYWORDS), "recipe": recipe})
    output.check_destinations(flags, output.inputs_of(session.run))
    return see_through(session, flags)
