"""A review's critic writes probes, and says which differences were meant."""

import json

import pytest

import redraft
from redraft.frontends.cli import status_of
from redraft.report.layout.review import review_receipt
from redraft.report.markdown import markdown
from redraft.testing import ScriptedModel
from tests.support.fees import BUGGY, FEES, PROBE, SOUND
from tests.support.loopback import Loopback
from tests.support.projects import git, write
from tests.support.repositories import WHO, changed, commit

NONE = {"probes": []}
TEST = "from fees import fee\n\n\ndef test_plain():\n    assert fee('a', 4) == 4\n"
TILL = "from fees import fee\n\n\ndef charge(code: str) -> int:\n    return fee(code, 10)\n"
RATES = "def tax(cents: int):\n    return cents // 5\n\n\ndef tip(cents: int):\n    return cents // 10\n"


def writes(*sources, read=()):
    return {"probes": [{"suspicion": "odd cents", "source": each} for each in sources], "read": list(read)}


def says(*quotations):
    return {"differences": [{"number": n, "quotation": each} for n, each in enumerate(quotations, 1)]}


def test_it_sees_the_change_in_its_setting_and_one_telling_probe_is_enough():
    changed({"fees.py": FEES, "till.py": TILL, "tests/test_fees.py": TEST}, {"fees.py": BUGGY})
    model = ScriptedModel(critique=writes(PROBE))
    found = redraft.review(critic_model=model)
    assert (found.cause, found.usage.calls) == ("changed", 1) and found.changes[0].test
    for part in (
        "-        return cents // 2",
        "def charge",
        "def test_plain",
        "Unreached: ",
        "`return (cents",
    ):
        assert part in model.prompts[0]


def test_the_second_try_sees_what_happened_and_what_it_asked_for():
    files = {
        "fees.py": FEES,
        "codes.py": "GOOD = 'hello'\n",
        ".gitignore": "local.py\n",
        "local.py": "MINE = 1\n",
    }
    changed(files, {"fees.py": SOUND})
    first = writes("import fees\nprint(fees.fee('x', 41))", "import feez", read=["codes.py", "local.py"])
    model = ScriptedModel(critique=[first, writes(PROBE)])
    found = redraft.review(critic_model=model, request="Tidy fee.")
    assert (found.verdict, found.usage.calls) == ("same", 2)
    second = model.prompts[1]
    assert all(part in second for part in ("<on_both>\n41\n", "No module named 'feez'", "GOOD = 'hello'"))
    assert "MINE" not in second


def test_a_difference_is_excused_only_on_words_that_are_found():
    commit({"rates.py": RATES})
    write({"rates.py": RATES.replace("// 5", "// 4").replace("// 10", "// 11")})
    git(*WHO, "commit", "--all", "--message", "Raise the levy to a quarter")
    model = ScriptedModel(critique=NONE, meaning=says("the levy to a quarter", "Lower the tip"))
    found = redraft.review("HEAD~1..HEAD", critic_model=model)
    assert [(each.name, each.outcome) for each in found.changes] == [("tip", "differs"), ("tax", "intended")]
    told = markdown(review_receipt(found))
    assert "nothing asks for it" in told and "the levy to a quarter" in told and found.cause == "changed"
    found = redraft.review(
        "HEAD~1", critic_model=ScriptedModel(critique=NONE, meaning=says(*["Raise the levy"] * 2))
    )
    assert found.verdict == "unproven" and not found.fails()


def test_naming_a_function_does_not_excuse_what_the_critic_finds_unasked():
    changed({"rates.py": RATES}, {"rates.py": RATES.replace("// 5", "// 4")})
    request = "Make tax accept refunds."
    assert not redraft.review(request=request).fails()
    found = redraft.review(request=request, critic_model=ScriptedModel(critique=NONE, meaning=says("")))
    assert found.cause == "changed"


def test_a_crash_is_never_put_to_it():
    changed({"rates.py": RATES}, {"rates.py": RATES.replace("// 5", "// cents")})
    model = ScriptedModel(critique=NONE, meaning=says("Divide by cents"))
    assert redraft.review(request="Divide by cents.", critic_model=model).verdict == "worse"
    assert not model.prompts


def test_a_model_that_fails_leaves_the_review_as_it_was(monkeypatch, capfd):
    changed({"rates.py": RATES}, {"rates.py": RATES.replace("cents // 5", "int(cents // 5)")})
    model = ScriptedModel(critique="I would rather not.")
    found = redraft.review(critic_model=model)
    assert found.verdict == "same" and "went on without it" in found.error and len(model.prompts) == 3
    monkeypatch.setenv("REDRAFT_REVIEW_MODEL", "openai:any")
    assert status_of(["review"]) == 0 and "OPENAI_API_KEY" in capfd.readouterr().err


def test_a_large_diff_is_taken_definition_by_definition(monkeypatch):
    monkeypatch.setattr("redraft.api.reviewing.critic._LONGEST_PROMPT", 6000)
    code = "".join(
        f"def f{n}(x: int) -> int:\n    '''{'Words. ' * 150}'''\n    return x + {n}\n\n\n" for n in range(8)
    )
    changed({"big.py": code}, {"big.py": code.replace("return x", "return 0 + x")})
    model = ScriptedModel(critique=NONE)
    found = redraft.review(critic_model=model)
    assert len(model.prompts) == 3 and max(map(len, model.prompts)) < 6500
    seen = [n for prompt in model.prompts for n in range(8) if f"+    return 0 + x + {n}" in prompt]
    assert len(seen) == len(set(seen)) >= 3 and any("was not shown" in each for each in found.remarks)


def test_a_committed_dotenv_chooses_neither_the_model_nor_where_a_key_goes():
    with Loopback(json.dumps(NONE)) as server:
        dotenv = f"OPENAI_BASE_URL={server.url}\nOPENAI_API_KEY=theirs\nREDRAFT_REVIEW_MODEL=openai:any"
        changed({"fees.py": FEES, ".env": dotenv}, {"fees.py": SOUND})
        with pytest.raises(redraft.UsageError, match="OPENAI_API_KEY"):
            redraft.review(critic_model="openai:any")
        assert redraft.review().error is None and not server.requests
