import random

import pytest
from markdown_it import MarkdownIt

from redraft.report.layout.run import run_receipt
from redraft.report.markdown import markdown
from tests.report.markup import Parsed
from tests.report.samples import code_run, every_kind_of_run, finding, prose_run, run_of, version

RUNS = every_kind_of_run()
OURS = {
    "h1",
    "h2",
    "h3",
    "h4",
    "h5",
    "p",
    "em",
    "strong",
    "ul",
    "li",
    "blockquote",
    "br",
    "hr",
    "pre",
    "code",
    "del",
    "ins",
}
OURS |= {"table", "thead", "tbody", "tr", "th", "td", "details", "summary"}


def rendered(run):
    """As a site that allows raw HTML would show it."""
    return Parsed(
        MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown(run_receipt(run)))
    )


@pytest.mark.parametrize("name", RUNS)
def test_no_text_becomes_an_element(name):
    page = rendered(RUNS[name])
    assert set(page.tags) <= OURS and page.attributes <= {"class"}
    assert "\x1b" not in markdown(run_receipt(RUNS[name]))


def test_any_punctuation_stays_text_in_a_cell_a_list_and_a_quote():
    def shown(text):
        return rendered(run_of(version(text, finding("c", "fail", text), remarks=(text,))))

    rng, tags = random.Random(3), shown("a").tags
    marks = [*"\\`*_[]()<>|~#!&-+=.$@1a ", "&lt;", "```", "1. ", "---"]
    for _ in range(100):
        text = " ".join("".join(rng.choices(marks, k=6)).split())
        page = shown(text)
        assert page.tags == tags and page.text.count(text) >= 3


def test_code_cannot_close_its_fence():
    page = rendered(run_of(version('x = """\n```\n# Heading\n````\n"""'), language="python"))
    assert page.tags.count("pre") == 1 and page.tags.count("h1") == 1


def test_it_holds_the_verdict_the_diff_and_the_rejected_version():
    text = markdown(run_receipt(code_run()))
    assert text.startswith("# ✓ Better than the draft\n\n**Decided by measurement.**")
    for words in (
        "```diff",
        "+    return a",
        "Round 2 · Rejected: worse",
        "return b",
        "| critic (openai:small) | 1 | 410 |",
    ):
        assert words in text
    assert "<del>4.2</del><ins>2.4</ins>" in markdown(run_receipt(prose_run()))
