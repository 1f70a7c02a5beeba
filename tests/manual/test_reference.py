"""The manual's links lead somewhere, and it names everything that is public."""

import re
from importlib import import_module
from pathlib import Path
from typing import Literal, get_args, get_origin, get_type_hints

import pytest
from pydantic import BaseModel

import redraft
from redraft.brief.rules.parsing import NAMES as RULES
from redraft.core.calls import FaultKind
from redraft.core.record import Progress, StopReason
from redraft.frontends.server.chat_request import ChatRequest
from redraft.frontends.server.run_request import Material
from redraft.loop.recipes import _KEYS as RECIPE_KEYS
from redraft.loop.strategies import STRATEGIES
from redraft.models.providers import PROVIDERS
from redraft.runs.batch.result_formats import _OWN_COLUMNS
from redraft.runs.eval.judges import JudgeReport
from redraft.runs.eval.report import EvalReport
from redraft.runs.options import RunOptions
from tests.support import reference
from tests.support.manual import PAGES, ROOT, page, prose

SOURCE = "\n".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/redraft/**/*.py"))


def unnamed(names, text):
    """Those that open no code span of the text."""
    return {name for name in names if not re.search(rf"`{re.escape(name)}(?![\w-])", text)}


def test_the_page_of_commands_is_what_help_says():
    assert page("docs/commands.md") == reference.page(), "Run scripts/reference."


def records(annotation, found):
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        if annotation is not Progress and annotation.__name__ not in found:
            found[annotation.__name__] = annotation
            for field in annotation.model_fields.values():
                if not field.exclude:
                    records(field.annotation, found)
            for computed in annotation.model_computed_fields.values():
                records(get_type_hints(computed.wrapped_property.fget)["return"], found)
    elif get_origin(annotation) is not Literal:
        for argument in get_args(annotation):
            records(argument, found)
    return found


def test_every_field_is_in_the_row_of_its_record():
    public = (
        redraft.Run | redraft.CheckResult | redraft.Comparison | redraft.Review | EvalReport | JudgeReport
    )
    tables = "".join(re.findall(r"^\| Record \|.*\n((?:\|.*\n)+)", page("docs/formats.md"), re.MULTILINE))
    rows = dict(re.findall(r"^\| (\w+) \| (.*) \|$", tables, re.MULTILINE))
    found = records(public, {})
    assert found.keys() == rows.keys()
    for name, record in found.items():
        stored = [name for name, field in record.model_fields.items() if not field.exclude]
        assert not unnamed([*stored, *record.model_computed_fields], rows[name]), name


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("formats", [*get_args(StopReason), *get_args(FaultKind), *_OWN_COLUMNS]),
        ("reference", [*RULES, *RECIPE_KEYS, *Material.model_fields]),
        ("reference", set(ChatRequest.model_fields) - {"model", "messages"}),
        ("reference", set(re.findall(r"\bREDRAFT_[A-Z_]+", SOURCE))),
        ("verdicts", STRATEGIES),
        ("models", [*PROVIDERS, *filter(None, (each.default_model for each in PROVIDERS.values()))]),
    ],
)
def test_the_page_names_them_all(name, names):
    assert names and not unnamed(names, page(f"docs/{name}.md"))


@pytest.mark.parametrize("module", ["", ".steps", ".testing", ".integrations.langgraph"])
def test_every_public_name_is_listed(module):
    section = page("docs/reference.md").partition("## Python names")[2]
    assert not unnamed(import_module(f"redraft{module}").__all__, section)


def flags():
    return {
        flag for _, command in reference.commands() for option in command.params for flag in option.opts
    } | {"--help"}


def test_every_keyword_is_an_option_or_is_explained():
    options = {flag.removeprefix("--").replace("-", "_") for flag in flags()}
    assert not unnamed(RunOptions.__annotations__.keys() - options, page("docs/python.md"))


def test_every_option_that_is_mentioned_exists():
    text = "\n".join(prose(page(name)) for name in PAGES if name != "docs/benchmarks.md")
    assert set(re.findall(r"`(--[a-z-]+)", text)) <= flags()


def anchors(path):
    headings = re.findall(r"^#+ (.*)", prose(path.read_text(encoding="utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize(
    "name", [*PAGES, "CHANGELOG.md", "notebooks/report.ipynb", "notebooks/fibonacci.ipynb"]
)
def test_links_lead_to_files_and_headings(name):
    text = re.sub(r"`[^`\n]*`", "", prose(page(name)))
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = (ROOT / name).parent / (file or Path(name).name)
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


def test_the_readme_lists_every_page():
    table = page("README.md").partition("## The manual")[2]
    assert set(re.findall(r"\((docs/\w+\.md)\)", table)) == set(PAGES[1:])


def test_the_pages_that_the_source_names_exist():
    named = set(re.findall(r"\bdocs/\w+\.md", SOURCE + page("pyproject.toml")))
    assert named and named <= set(PAGES)
