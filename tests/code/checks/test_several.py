"""Several drafts, or a folder, through the one loop."""

import json
import shutil
from pathlib import Path

import pytest

import redraft
from redraft import ModelError, Run, UsageError
from redraft.core.blocking import wait_for
from redraft.runs.session import Session
from redraft.testing import ScriptedModel
from tests.support.projects import NODE, git, write
from tests.support.script import CLEAN

TAX = "def _gross(cents):\n    return cents * 120 // 100\n"
CART = (
    "from shop.tax import _gross\n\n\ndef total(prices: list[int]) -> int:\n    return _gross(sum(prices))\n"
)
UNITS = "def grams(kilos: int) -> int:\n    return kilos * 1000\n"
SHOP = {"shop/__init__.py": "", "shop/cart.py": CART, "shop/tax.py": TAX, "shop/units.py": UNITS}
TESTS = "from shop.cart import total\n\n\ndef test_total():\n    assert total([100]) == 125\n"
TAX_ONLY = {"shop/tax.py": TAX.replace("_gross", "_with_vat")}
RENAMED = {**TAX_ONLY, "shop/cart.py": CART.replace("_gross", "_with_vat")}
RAISED = {"shop/tax.py": TAX.replace("120", "125")}


def reply(files):
    return "".join(f"{name}\n```python\n{text}```\n" for name, text in files.items())


def edit(request, files, draft="shop", **options):
    model = ScriptedModel(critique=CLEAN, revise=reply(files) if isinstance(files, dict) else files)
    options = {"rounds": 1, "model": model, **options}
    return redraft.run(request, draft=[*map(Path, draft.split())], **options)


@pytest.fixture(autouse=True)
def _shop():
    write({**SHOP, "tests/test_cart.py": TESTS})


def test_a_rename_across_two_files_is_the_same_and_its_patch_applies():
    run = edit("Rename _gross to _with_vat.", RENAMED, "shop/tax.py shop/cart.py")
    assert (run.versions[1].decision.verdict, run.files) == ("same", RENAMED)
    git("apply", input=run.text.encode())
    assert {name: Path(name).read_text() for name in RENAMED} == RENAMED
    assert Run.model_validate_json(run.model_dump_json()).files == json.loads(run.model_dump_json())["files"]


@pytest.mark.parametrize("draft", ["shop", "shop/tax.py shop/units.py"])
def test_a_helper_that_breaks_its_caller_is_worse_even_if_the_caller_is_no_draft(draft):
    run = edit("Tidy the names.", TAX_ONLY, draft)
    assert (run.versions[1].decision.verdict, run.text) == ("worse", "")
    assert "shop.cart" in run.versions[1].decision.reason


def test_one_draft_alone_answers_to_those_who_import_a_name_that_it_drops():
    result = redraft.compare(Path("shop/tax.py"), TAX_ONLY["shop/tax.py"])
    assert result.verdict == "worse" and "shop.cart" in result.reason


def test_what_only_a_table_leads_to_is_found_by_its_words():
    filler = "".join(f"def other_{n}(text):\n    return text * {n}\n\n\n" for n in range(400))
    rules = f"{filler}def quarter(cents):\n    return cents // 5\n"
    model = ScriptedModel(critique=CLEAN, revise="SHOW nothing")
    write({"shop/rules.py": rules})
    run = edit("`total` is wrong for a quarter.", {}, model=model)
    assert "cents // 5" in model.prompts[0] and "text * 200" not in model.prompts[0]
    assert "only asked to see more" in run.error and "\n" not in run.error


def test_the_good_part_is_kept_and_the_harm_in_another_file_put_back():
    harmed = {**RAISED, "shop/units.py": UNITS.replace("1000", "100")}
    run = edit("Make the test pass.", harmed, tests=Path("tests"))
    assert (run.verdict, run.files) == ("better", SHOP | RAISED)
    assert "grams" in run.versions[-1].fixes[0]


def test_a_helper_in_another_file_is_part_of_what_was_asked_for():
    run = edit("Change `total` to add a quarter.", RAISED)
    assert (run.files, run.versions[1].decision.harm) == (SHOP | RAISED, False)


def test_tests_may_need_a_name_that_no_draft_has_yet():
    write({"tests/test_cart.py": f"from shop.units import tons\n{TESTS}    assert tons(1000) == 1\n"})
    added = {**RAISED, "shop/units.py": "def tons(kilos):\n    return kilos // 1000\n"}
    run = edit("Make the test pass.", added, tests=Path("tests"))
    assert (run.verdict, run.passed) == ("better", True) and run.files["shop/units.py"].startswith(UNITS)


def test_an_example_in_the_request_is_required():
    run = edit("Fix it, so that total([100]) == 125.", RAISED)
    assert (run.verdict, run.tier) == ("better", "required")


@pytest.mark.parametrize("name", ["tests/test_cart.py", "../outside.py"])
def test_an_edit_outside_the_drafts_or_of_the_tests_is_refused_whole(name):
    run = edit("Make the test pass.", {**RAISED, name: TESTS.replace("125", "120")}, ".")
    assert (run.text, list(run.files)) == ("", list(SHOP))
    assert f"{name} was not given as a draft" in run.error


def test_a_test_given_as_a_draft_may_be_edited_and_that_is_named():
    changed = {"tests/test_cart.py": TESTS.replace("125", "120")}
    run = edit("The test is wrong.", changed, "shop tests", tests=Path("tests"))
    assert (run.passed, run.files) == (True, SHOP | changed)
    assert "is a test, and was edited" in run.versions[1].contrast.effects[0].detail


def test_no_name_of_a_file_or_folder_gets_a_change_past_examination():
    write({"spec/units.py": UNITS})
    edits = {"spec/units.py": UNITS.replace("1000", "100"), "tests/test_cart.py": TESTS.replace("125", "1")}
    effects = edit("Tidy.", edits, "spec/units.py tests").versions[1].contrast.effects
    counted = {(effect.kind, effect.where) for effect in effects if effect.counts}
    assert counted == {("changed", "grams in spec/units.py"), ("untested", "tests/test_cart.py")}


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_a_folder_in_another_language_under_its_own_tests():
    write(NODE)
    block = "src/page.js\n<<<<<<< SEARCH\nMath.floor\n=======\nMath.ceil\n>>>>>>> REPLACE"
    run = edit("Fix it.", block, "src", test_command="node --test", check_command="node --check {file}")
    assert (run.verdict, run.passed, run.task.language) == ("better", True, "javascript")


def test_a_file_that_nothing_runs_is_untested():
    write({"rates.toml": "vat = 20\n"})
    run = edit("Set vat to 25.", "rates.toml\n```toml\nvat = 25\n```", "shop rates.toml")
    assert (run.verdict, run.cause, run.files["rates.toml"]) == ("unproven", "untested", "vat = 25\n")


def test_a_run_resumes_and_is_followed_up():
    model = ScriptedModel(critique=CLEAN, revise=ModelError("Down.", "rejected"))
    stopped = edit("Make the test pass.", {}, tests=Path("tests"), model=model)
    model = ScriptedModel(critique=CLEAN, revise=reply(RAISED))
    run = wait_for(
        Session.resume(Run.model_validate_json(stopped.model_dump_json()), {"model": model}).finish()
    )
    assert (run.verdict, run.files) == ("better", SHOP | RAISED)
    renamed = {name: run.files[name].replace("_gross", "_with_vat") for name in RENAMED}
    model = ScriptedModel(critique=CLEAN, revise=reply(renamed))
    after = redraft.follow_up(run, "Rename _gross to _with_vat.", model=model)
    assert (after.passed, after.files) == (True, SHOP | renamed)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"draft": [Path("shop"), "x = 1"]}, "not text"),
        ({"draft": [Path("shop"), Path("gone.py")]}, "gone.py does not exist"),
        ({"draft": [Path("shop"), Path("-")]}, "standard input is not a file"),
        ({"draft": [Path("shop"), Path("logo.png")]}, "binary"),
        ({"draft": Path("docs")}, "no source files"),
        ({"recipe": "text"}, "only as code"),
        ({"function": "total"}, "takes one draft"),
    ],
)
def test_what_cannot_be_edited_together_is_refused(options, message):
    write({"logo.png": b"\x89PNG\0", "docs/a.md": "A"})
    with pytest.raises(UsageError, match=message):
        redraft.run("Fix.", **{"draft": Path("shop"), **options}, model=ScriptedModel())
