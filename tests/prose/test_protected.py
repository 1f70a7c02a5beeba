import random

import pytest

import redraft
from redraft.core.effects import undone
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

WARNING = "## Warning\n\nThe sap irritates skin. Wear gloves, and run `wash` afterwards.\n\n"
TABLE = "| Plan | Price |\n|---|---|\n| Basic `x` | $5 |\n| Large | $9 |\n\n"
INSTALL = "```sh\npip install fern\n```\n\n"
PAGE = f"""---
title: Ferns
tags: [plants]
---

import Note from "../note";

# Ferns

Hello {{{{name}}}}, it is really very easy, as [the notes](htps://example.com/a_(b)) say.
We send %s pots of %s.

## Setup

Install it first:

{INSTALL}Then set `CACHE_DIR` and start it.

    fern --start

{TABLE}{WARNING}## Help

<Note kind="warn">Back up first.</Note>

.. code-block:: sh

   fern --help

See ![a chart](img/chart.png) and [more][1]. Ask for [pricing](/price) too.

[1]: ../more.md
"""


def lost(after, request, before=PAGE, **options):
    compared = redraft.compare(before, after, request=request, **options)
    effects = [
        effect for effect in compared.after.contrast.effects if effect.kind == "lost" and effect.counts
    ]
    kept = next(finding for finding in compared.after.findings if finding.check == "kept")
    assert (kept.tier, kept.status) == ("required", "fail" if effects else "pass")
    assert not effects or compared.verdict == "worse"
    return effects, compared


def put_back(text, compared):
    return undone(
        text, (e for effect in compared.after.contrast.effects if effect.is_harm for e in effect.undo)
    )


CHANGES = [
    ("title: Ferns", "title: Fronds", "front matter", "Improve the title."),
    ("pip install fern", "pip install ferns -U", "pip install fern", "Fix the bug in the install command."),
    (INSTALL, "", "pip install fern", "Summarise it."),
    ("fern --start", "fern --go", "fern --start", "Change --start to --go."),
    ("`CACHE_DIR`", "`CACHE_PATH`", "`CACHE_DIR`", "Rename CACHE_DIR to CACHE_PATH."),
    ("`CACHE_DIR`", "the folder", "`CACHE_DIR`", "Remove `CACHE_DIR`."),
    ("htps:", "https:", "example.com/a_(b)", "Fix the typos."),
    ("(/price)", "(/plans)", "/price", "Update the pricing link."),
    ("![a chart](img/chart.png) and ", "", "img/chart.png", "Remove the images."),
    ("\n\n[1]: ../more.md", "", "../more.md", "Turn this into a tweet."),
    ("{{name}}", "{{user}}", "{{name}}", "Rename the placeholders."),
    ("%s pots of %s", "%s pots", "%s", "Remove the last placeholder."),
    ('import Note from "../note";\n\n', "", "import Note", "Remove the imports."),
    ('kind="warn"', 'kind="info"', "<Note", "Change warn to info."),
    ("fern --help", "fern -h", "code-block", "Update the directives."),
    ("Large", "Small", "table", "Update the table."),
    (TABLE, "", "table", "Remove the table."),
    (WARNING, "", 'section "Warning"', "Remove the warning."),
    (WARNING, "", 'section "Warning"', "Delete the second section."),
    (WARNING, "", 'section "Warning"', "Shorten this."),
    (WARNING.partition("\n\n")[2], "", 'section "Warning"', "Cut it to 60 words at most."),
]


@pytest.mark.parametrize(("old", "new", "named", "asked"), CHANGES)
def test_a_part_changes_only_on_request_and_can_be_put_back(old, new, named, asked):
    edited = PAGE.replace(old, new)
    (effect,), compared = lost(edited, "Tighten this, and do not change the code or links.")
    assert named in effect.detail
    assert put_back(edited, compared) == PAGE
    assert lost(edited, asked)[0] == []


@pytest.mark.parametrize(
    ("old", "new", "asked"),
    [
        ("[plants]", "[fronds]", "Change the title to Fronds."),
        ("fern --start", "fern --go", "Fix the bug in the pip command."),
        ("img/chart.png", "img/other.png", "Update the pricing link."),
        ("img/chart.png", "img/charm.png", "Fix the typos."),
        ("`CACHE_DIR`", "`CACHE_PATH`", "Summarise it."),
        ("{{name}}", "{{nom}}", "Translate it into French."),
        ("Large", "Small", "Fix the typos in the table."),
        (WARNING, "", "Remove the Help section."),
        (WARNING, "", "Remove the jargon from the Warning section."),
        (WARNING, "", "Shorten it, but keep the warning."),
        (WARNING, "", "Fix the typos only."),
        (WARNING, "", "Add a note about misting. Do not remove anything."),
        (INSTALL, "", "Summarise it, and keep the code."),
    ],
)
def test_a_request_frees_only_what_it_names(old, new, asked):
    assert len(lost(PAGE.replace(old, new), asked)[0]) == 1


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("really very ", ""),
        ("[the notes]", "[our notes]"),
        ("![a chart]", "![the chart]"),
        ("| Large | $9 |", "|Large|$9|"),
        ("## Warning", "## Take care"),
        (TABLE + WARNING, WARNING + TABLE),
    ],
)
def test_words_and_order_are_not_protected(old, new):
    assert lost(PAGE.replace(old, new), "Tighten this.")[0] == []


def test_a_section_that_a_cut_lets_go_is_named():
    _, compared = lost(PAGE.replace(WARNING, ""), "Shorten this.")
    (named,) = (effect for effect in compared.after.contrast.effects if effect.kind == "lost")
    assert (named.where, named.undo) == ('the section "Warning"', ())


def test_a_lost_table_goes_back_as_one():
    edited = PAGE.replace(TABLE, "")
    assert put_back(edited, lost(edited, "Fix the typos.")[1]) == PAGE


def test_a_part_may_follow_the_source():
    assert not lost("Run `a --new` now.", None, before="Run `a --old` now.", source="Use a --new.")[0]


def test_the_loop_puts_back_just_the_harmed_parts():
    good = PAGE.replace("really very ", "")
    reply = (
        good.replace(WARNING, "").replace("{{name}}", "{{user}}").replace(INSTALL, "").partition("---\n\n")[2]
    )
    run = redraft.run(
        "Tighten this.", draft=PAGE, model=ScriptedModel(critique=FAULTY, revise=reply), rounds=1
    )
    assert (run.text, run.passed) == (good, True)


def test_any_few_losses_are_undone_together():
    rng = random.Random(1)
    for _ in range(25):
        edited = PAGE
        for old, new, _, _ in rng.sample(CHANGES, 3):
            edited = edited.replace(old, new)
        restored = put_back(edited, lost(edited, "Tighten this.")[1])
        assert restored == PAGE or lost(restored, "Tighten this.")[0] == [], edited


@pytest.mark.parametrize(
    "draft",
    ["Title\n\n\tIt cost $5, which was a lot.\n", "- Item\n\n    more on and/or about it\n", "# A\n\nB."],
)
def test_plain_prose_has_nothing_to_keep(draft):
    assert "kept" not in {finding.check for finding in redraft.compare(draft, f"{draft} ").after.findings}
