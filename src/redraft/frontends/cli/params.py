"""The parameters that commands share, in groups. Their names are the keywords of the Python API."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, get_args

import click

from redraft.core.errors import UsageError
from redraft.frontends.cli import output
from redraft.frontends.cli.help_sections import Command, Flag

Group = dict[str, click.Parameter]

_SHORT_SPELLINGS = {"output": "-o", "quiet": "-q", "verbose": "-v"}


def group(section: str, **flags: tuple[Any, str, str]) -> Group:
    """Makes options that `--help` lists under one heading, each from its (type, placeholder, help)."""
    return {name: _flag(name, *described, section=section) for name, described in flags.items()}


def _flag(name: str, kind: Any, placeholder: str, text: str, *, section: str) -> Flag:
    """Makes the option `--name`. A `bool` is a switch, and a list may be given several times."""
    spellings = ["--" + name.replace("_", "-")]
    if name in _SHORT_SPELLINGS:
        spellings.append(_SHORT_SPELLINGS[name])
    settings: dict[str, Any] = {"type": kind, "metavar": placeholder}
    if kind is bool:
        settings = {"is_flag": True}
    elif item_types := get_args(kind):
        settings |= {"type": item_types[0], "multiple": True, "callback": _list_or_none}
    return Flag(*spellings, section=section, help=text, **settings)


def _list_or_none(
    _context: click.Context, _flag: click.Parameter, given: tuple[Any, ...]
) -> list[Any] | None:
    return list(given) or None


def argument(name: str, placeholder: str, text: str | None = None, **settings: Any) -> Group:
    """Makes a positional argument. `settings` are those of `click.Argument`."""
    return {name: click.Argument([name], metavar=placeholder, help=text, **settings)}


def only(flags: Group, *names: str) -> Group:
    return {name: flags[name] for name in names}


def command(name: str, *groups: Group) -> Callable[[Callable[..., int | None]], Command]:
    """Makes a command of a function, which gets these parameters as keywords and returns the exit status."""

    def decorate(function: Callable[..., int | None]) -> Command:
        parameters = [parameter for members in groups for parameter in members.values()]
        return Command(name, callback=function, params=parameters, help=function.__doc__)

    return decorate


def keywords(flags: Mapping[str, Any], *groups: Group) -> dict[str, Any]:
    """Returns the given flags of these groups as the API's keywords: `--no-judge` is `judge=False`."""
    given = {name: flags.get(name) for group in groups for name in group}
    return {
        name.removeprefix("no_"): not value if name.startswith("no_") else value
        for name, value in given.items()
        if value is not None and value is not False
    }


def input_files(flags: Mapping[str, Any], *named: Path | None, request: str | None = None) -> list[Path]:
    """Lists the files that a command will read, and refuses to take standard input for two of them."""
    files = list(filter(None, (*named, flags["guide"], *(flags["source"] or ()), *(flags["tests"] or ()))))
    if [*map(str, files), request].count("-") > 1:
        raise UsageError(
            "Standard input can be read only once. Give - for one thing, and files for the rest."
        )
    return files


def piped_request(flags: Mapping[str, Any], *, allow_empty: bool = False) -> str:
    """Reads the request from standard input, and says if that was not UTF-8."""
    from redraft.files.reading.document import read_document

    document = read_document(Path("-"), encoding=flags["encoding"], convert=False, allow_empty=allow_empty)
    for remark in () if flags["quiet"] else document.how_read:
        output.tell(remark)
    return document.text


RECIPE = group("Start", recipe=(str, "NAME|FILE", "report, code, summary, creative, text, or a TOML file."))
START = group(
    "Start",
    draft=(list[Path], "FILE", "Your own text or code, to start from. For code, also several, or a folder."),
    function=(str, "NAME", "Work on this one function of the draft."),
    guide=(Path, "FILE", "A style guide for every role."),
)
IN_PLACE = group("Start", in_place=(bool, "", "Write a kept revision over the draft, leaving FILE.orig."))
EVIDENCE = group(
    "Evidence",
    source=(list[Path], "FILE", "What the text must be faithful to: text, HTML, PDF or DOCX."),
    tests=(
        list[Path],
        "FILE",
        "A pytest file, a folder of them, or bare asserts. The code imports as 'solution' or its own name.",
    ),
    require=(list[str], "RULE", "words=..120, paragraphs=2..3, include=TEXT, avoid=TEXT, json, and more."),
    check_command=(
        list[str],
        "CMD",
        "Your own check, not confined: {file} is the version, and exit 0 passes.",
    ),
    test_command=(
        list[str],
        "CMD",
        "Your project's tests, run on a confined copy with the version in place.",
    ),
    test_timeout=(float, "S", "How long a --test-command may take (default 300)."),
    bench=(
        list[str],
        "EXPR",
        "A Python expression to time. It sees the module's names, math, random and string.",
    ),
    python=(str, "PATH", "The interpreter that runs the code, with your packages: CPython 3.9 or later."),
    unconfined=(bool, "", "Run model-written code without the sandbox."),
    no_infer=(bool, "", "Read no requirements from the request."),
    encoding=(
        str,
        "NAME",
        "The encoding of the text files and stdin, such as windows-1250. Default: detected.",
    ),
)
LOOP = group(
    "Loop",
    strategy=(str, "NAME", "gated (default), classic, best-of or single."),
    rounds=(int, "N", "The most rounds of critique and revision (default 3)."),
    stop_on_pass=(bool, "", "Stop as soon as every check passes."),
    no_judge=(bool, "", "Ask no judge, either to break a tie or to compare meaning."),
    scores=(bool, "", "Add 1-10 scores for the draft and the result."),
)
PROBES = group(
    "Evidence", probe=(list[Path], "FILE", "A script or test that prints what it sees. Both versions run it.")
)
ROLES = group(
    "Models",
    model=(str, "MODEL", "provider:name, such as openrouter:openai/gpt-5.6-luna, ollama:llama3.2 or local."),
    critic_model=(str, "MODEL", "The model that critiques."),
    reviser_model=(str, "MODEL", "The model that revises."),
    judge_model=(str, "MODEL", "The model that breaks ties and compares meaning."),
)
CALLS = group(
    "Models",
    base_url=(str, "URL", "Any OpenAI-compatible server. Its key, if any, is REDRAFT_API_KEY."),
    temperature=(float, "X", "From 0 to 2."),
    reasoning_effort=(str, "LEVEL", "none, low, medium, high ..."),
    seed=(int, "N", "For repeatable sampling, where the model allows."),
    max_tokens=(int, "N", "The longest reply to each call."),
)
BUDGET = group(
    "Budget",
    budget_usd=(float, "X", "The most to spend on the whole run, in US dollars."),
    budget_tokens=(int, "N", "The most tokens, read and written."),
    budget_seconds=(float, "S", "Make no call after so many seconds."),
)
OUTPUT = group(
    "Output",
    output=(Path, "FILE", "Write the result here, not to stdout. A .docx is a Word file."),
    diff=(bool, "", "Give the result as a patch to the draft, for git apply."),
    json=(bool, "", "Print the whole record as JSON."),
    html=(Path, "FILE", "Write a report as one self-contained page."),
    markdown=(Path, "FILE", "Write a report in Markdown."),
    quiet=(bool, "", "No progress and no receipt."),
    verbose=(bool, "", "Show everything in full."),
)
SAVING = group("Output", no_save=(bool, "", "Keep nothing in the journal."))
