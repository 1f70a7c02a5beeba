"""`redraft recipes`."""

from pathlib import Path
from typing import Any

from redraft.core.errors import UsageError
from redraft.frontends.cli import output, params
from redraft.frontends.cli.help_sections import CommandGroup

_NAME = params.argument("name", "NAME", "A built-in recipe.")
_FILE = params.argument("file", "[FILE]", "Where to put it: NAME.toml by default.", type=Path, required=False)
_OUTPUT = params.group("Output", output=(Path, "FILE", "The same as FILE."))
_GUIDE = """\
# A redraft recipe. Run it with: redraft run --recipe FILE "REQUEST"
#
# require   default rules, as for --require; the request and --require override them
# measure   prose: grounding, coverage; code: behaviour, speed, lint
# rubric    what the judge weighs, most important first
# scores    the criteria of --scores
# prompts   each role's instruction; redraft adds the request, the text, the findings and the reply's form

"""


@params.command("list")
def list_recipes() -> None:
    """List the built-in recipes."""
    from redraft.loop import recipes

    output.put("\n".join(f"{name:9} {recipes.load(name).description}" for name in recipes.BUILT_IN))


@params.command("show", _NAME)
def show(name: str) -> None:
    """Print a recipe's TOML."""
    from redraft.loop import recipes

    output.print_text(recipes.toml_of(name), "toml")


@params.command("copy", _NAME, _FILE, _OUTPUT)
def copy(name: str, file: Path | None, **flags: Any) -> None:
    """Copy a recipe to a file of your own, to edit and run with --recipe."""
    from redraft.files.writing.outputs import write_output
    from redraft.loop import recipes

    text, path = recipes.toml_of(name), file or flags["output"] or Path()
    if path.is_dir():
        path /= f"{name}.toml"
    if path.exists():
        raise UsageError(f"{path} already exists. Name another file: redraft recipes copy {name} FILE")
    write_output(path, _GUIDE + text)
    output.tell(f'Wrote {path}. Edit it, then: redraft run --recipe {path} "REQUEST"')


app = CommandGroup(
    "recipes",
    [list_recipes, show, copy],
    no_args_is_help=False,
    help="List the built-in recipes, or copy one to edit.",
)
