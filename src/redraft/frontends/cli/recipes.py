"""`redraft recipes`."""

from pathlib import Path
from typing import Annotated

import typer

from redraft.core.errors import UsageError
from redraft.frontends.cli import output

app = typer.Typer(help="List the built-in recipes, or copy one to edit.")
_Name = Annotated[str, typer.Argument(metavar="NAME", help="A built-in recipe.")]
_GUIDE = """\
# A redraft recipe. Run it with: redraft run --recipe FILE "REQUEST"
#
# require   default rules, as for --require; the request and --require override them
# measure   prose: grounding, coverage; code: behaviour, speed, lint
# rubric    what the judge weighs, most important first
# scores    the criteria of --scores
# prompts   each role's instruction; redraft adds the request, the text, the findings and the reply's form

"""


@app.command("list")
def list_recipes() -> None:
    """List the built-in recipes."""
    from redraft.loop import recipes

    output.put("\n".join(f"{name:9} {recipes.load(name).description}" for name in recipes.BUILT_IN))


@app.command()
def show(name: _Name) -> None:
    """Print a recipe's TOML."""
    from redraft.loop import recipes

    output.print_text(recipes.toml_of(name), "toml")


@app.command()
def copy(
    name: _Name,
    file: Annotated[
        Path | None, typer.Argument(metavar="FILE", help="Where to put it: NAME.toml by default.")
    ] = None,
    target: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="The same as FILE.")
    ] = None,
) -> None:
    """Copy a recipe to a file of your own, to edit and run with --recipe."""
    from redraft.files.writing.outputs import write_output
    from redraft.loop import recipes

    text, path = recipes.toml_of(name), file or target or Path()
    if path.is_dir():
        path /= f"{name}.toml"
    if path.exists():
        raise UsageError(f"{path} already exists. Name another file: redraft recipes copy {name} FILE")
    write_output(path, _GUIDE + text)
    output.tell(f'Wrote {path}. Edit it, then: redraft run --recipe {path} "REQUEST"')
