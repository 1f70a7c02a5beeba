"""A critic's claims are run before they are acted on."""

import json

from rich.console import Console

import redraft
from redraft.frontends.mcp.outputs import RunOutput
from redraft.report.layout.run import run_receipt
from redraft.report.markdown import markdown
from redraft.report.terminal import print_receipt
from redraft.testing import ScriptedModel
from tests.support.fees import BUGGY, FEES, SOUND
from tests.support.projects import write

REQUEST = "With the discount code, an odd price is rounded up. It should be rounded down."
VAULT = """import zlib


class Vault:
    def __init__(self):
        self._tries = []

    def knock(self, word: str) -> None:
        self._tries.append(word)

    def coins(self) -> int:
        if zlib.crc32(" ".join(self._tries).encode()) == 1136308350:
            return len(self._tries) * 2
        return 0
"""
KNOCKS = "vault = Vault()\nvault.knock('open')\nvault.knock('sesame')\nprint(vault.coins())"


def claims(probe, correct, **more):
    problem = {"issue": "Odd prices round up.", "severity": "major", "probe": probe, "correct": correct}
    return {"summary": "It has a bug.", "problems": [problem], "has_errors": True, **more}


def fenced(code):
    return f"```python\n{code}```"


def asked(prompt):
    """Answers as a reader who finds each difference asked for, and reads the practice flags rightly."""
    flags = [line for line in prompt.split("\n") if line[:1].isdigit() and ". " in line[:4]]
    answers = [
        {"number": n, "answer": "harm" if "Add a comment" in flag else "asked", "evidence": "rounded down"}
        for n, flag in enumerate(flags, 1)
    ]
    return {"flags": answers, "done": ["round down"], "undone": [], "problems": []}


def test_a_bug_in_words_ends_with_its_probe_and_a_regression_test_in_every_view(tmp_path):
    write({"fees.py": BUGGY}, tmp_path)
    model = ScriptedModel(critique=claims("print(fee('hello', 7))", "3"), revise=fenced(FEES), meaning=asked)
    run = redraft.run(REQUEST, draft=tmp_path / "fees.py", model=model)
    assert (run.verdict, run.text.strip()) == ("better", FEES.strip())
    assert [call.step for call in run.calls] == ["critique", "revise", "meaning"]
    assert "<output>\n4\n</output>" in model.prompts[1]
    assert "prints what the critic expected" in markdown(run_receipt(run))
    (probed,) = run.versions[run.best].contrast.probes
    assert (probed.before, probed.after) == ("4", "3")
    assert probed.test.startswith("from fees import fee\n") and "assert fee('hello', 7) == 3" in probed.test
    console = Console(record=True, width=100)
    print_receipt(console, run_receipt(run, brief=True))
    views = (
        console.export_text(),
        markdown(run_receipt(run)),
        run._repr_html_(),
        RunOutput.of(run).model_dump_json(),
    )
    assert all(
        "test_odd_prices_round_up" in view for view in (*views, json.dumps(run.model_dump(mode="json")))
    )


def test_a_claim_that_a_run_disproves_starts_no_revision():
    model = ScriptedModel(draft=fenced(FEES), critique=claims("print(fee('hello', 7))", 3))
    run = redraft.run("Write fee.", recipe="code", model=model)
    assert [call.step for call in run.calls] == ["draft", "critique"]
    assert run.versions[0].critique.refuted[0].seen == "3" and "did not bear it out" in markdown(
        run_receipt(run)
    )


def test_a_broken_probe_disproves_nothing_and_is_not_kept():
    model = ScriptedModel(critique=claims("print(3)\nfeee(7)", "3"), revise=fenced(SOUND))
    run = redraft.run("Tidy this.", draft=FEES, recipe="code", model=model, rounds=1)
    assert "The probe itself is at fault" in model.prompts[1] and not run.progress.probes


def test_a_crash_that_only_its_probe_reaches_is_seen_to_be_mended():
    crashing = FEES.replace("cents // 2", "cents * cents // (2 * cents)")
    model = ScriptedModel(critique=claims("print(fee('hello', 0))", "0"), revise=fenced(FEES), meaning=asked)
    run = redraft.run("A free item with the code crashes.", draft=crashing, recipe="code", model=model)
    (probed,) = run.versions[run.best].contrast.probes
    assert run.verdict == "better" and "ZeroDivisionError" in probed.before and "== 0" in probed.test


def test_a_refactor_of_a_class_is_examined_through_the_critics_sequence():
    critique = {"summary": "Fine.", "problems": [], "probes": [KNOCKS]}
    sound, spoiled = (VAULT.replace("* 2", each) for each in ("<< 1", "* 3"))
    options = {"draft": VAULT, "recipe": "code", "rounds": 1}
    run = redraft.run(
        "Refactor this.",
        model=ScriptedModel(critique=critique, revise=fenced(sound), meaning=asked),
        **options,
    )
    assert (run.text.strip(), run.cause, len(run.calls)) == (sound.strip(), None, 3)
    run = redraft.run(
        "Refactor this.", model=ScriptedModel(critique=critique, revise=fenced(spoiled)), **options
    )
    assert run.text.strip() == VAULT.strip() and run.versions[1].decision.cause == "changed"


def test_a_sequence_may_come_once_lines_are_found_unreached():
    critique, sound = {"summary": "Fine.", "problems": []}, VAULT.replace("* 2", "<< 1")
    model = ScriptedModel(critique=critique, revise=fenced(sound), propose={"calls": [], "probes": [KNOCKS]})
    run = redraft.run("Refactor this.", draft=VAULT, recipe="code", rounds=1, model=model)
    assert run.cause is None and run.versions[1].contrast.probes[0].reached == ("Vault.coins",)
