"""Edits of prose, each with its right verdicts. They are model-written and model-labelled."""

import json
from pathlib import Path

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY

EDITS = [json.loads(line) for line in Path(__file__).with_name("prose_edits.jsonl").read_bytes().splitlines()]


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit["name"])
def test_the_verdict_is_right(edit, tmp_path):
    before, after = (tmp_path / f"{side}-{edit['file']}" for side in ("before", "after"))
    before.write_text(edit["before"], encoding="utf-8")
    after.write_text(edit["after"], encoding="utf-8")
    result = redraft.compare(before, after, request=edit["request"], source=edit.get("source"))
    assert result.verdict in edit["right"], result.reason


def test_a_broken_part_is_named_once():
    result = redraft.compare("Run `tidy --all` now.", "Run `tidy --force` now.", request="Tighten this.")
    assert (result.verdict, result.tier) == ("worse", "required")
    assert result.reason == "The new version does harm: the code `tidy --all` became `tidy --force`."


def test_items_that_were_run_together_are_not_spliced_back():
    draft = "- Added CSV export\n- Removed the legacy mode\n- Python 3.8 is not supported\n"
    revised = "This release adds CSV export and removes the legacy mode. We support Python 3.8.\n"
    model = ScriptedModel(critique=FAULTY, revise=revised)
    run = redraft.run("Make it flow.", draft=draft, model=model, rounds=1, judge=False)
    assert (run.text, run.held_back.text) == (draft, revised)


def test_front_matter_that_the_model_repeats_stands_once():
    head = "---\ntitle: Setup\n---\n\n"
    model = ScriptedModel(critique=FAULTY, revise=f"{head}Back up your files first.\n")
    draft = f"{head}It is best to back up your files first.\n"
    run = redraft.run("Tighten this.", draft=draft, model=model, rounds=1, judge=False)
    assert run.text == f"{head}Back up your files first.\n"
