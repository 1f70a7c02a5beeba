"""Some changes are taken and others left, and the checks run on what comes of it."""

import io
import json
import random

import pytest

import redraft
from redraft.api import choice
from redraft.core.effects import Effect
from redraft.frontends.cli import status_of
from redraft.report.offer import Offer
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.report.samples import PROMISE, mended_run, revision, run_of, version
from tests.support.script import FAULTY, SENTENCES, bees, fenced

DRAFT = bees(3)
EDITED = DRAFT.replace("colour", "hue").replace("scout", "forager").replace("angle", "slant")


@pytest.fixture
def run():
    model = ScriptedModel(critique=FAULTY, revise=EDITED)
    return redraft.run(
        "Vary the words.", draft=DRAFT, require="include=hue", model=model, rounds=1, save=True
    )


def chosen(capsys, *arguments):
    status = status_of(["runs", "choose", *arguments, "--json"])
    return status, json.loads(capsys.readouterr().out)


@pytest.mark.parametrize("language", [None, "python"])
@pytest.mark.parametrize("seed", range(25))
def test_any_choice_is_made_of_whole_sentences_or_lines_of_the_two(seed, language):
    chance = random.Random(seed)
    variants = [*SENTENCES, *(sentence.replace("the", "that") for sentence in SENTENCES)]
    gaps = ["\n"] if language else [" ", " ", "\n\n"]
    before, after = (
        "".join(s + chance.choice(gaps) for s in chance.sample(variants, chance.randint(1, 9))).rstrip() + end
        for end in (chance.choice(["", "\n"]), chance.choice(["", "\n"]))
    )
    offer = Offer(before, after, language)
    numbers = [change.number for change in offer.changes]
    assert (offer.with_only([]), offer.with_only(numbers)) == (before, after)
    for _ in range(8):
        mixed = offer.with_only([number for number in numbers if chance.random() < 0.5])
        assert {" ".join(f"{s}.".split()) for s in mixed.rstrip().split(".")[:-1]} <= set(variants)
        assert mixed.count(".") == 1 + sum(mixed.rstrip().count(f".{gap}") for gap in " \n")


def test_neighbouring_sentences_are_separate_changes_and_paragraphs_stay_apart():
    assert Offer(DRAFT, EDITED, None).with_only([2]) == DRAFT.replace("scout", "forager")
    offer = Offer("It rained. It was cold.\n\nWe left early.", "It rained.\n\nWe left very early.", None)
    assert offer.with_only([1]) == "It rained.\n\nWe left early."
    assert offer.with_only([2]) == "It rained. It was cold.\n\nWe left very early."


def test_each_effect_stands_beside_its_change():
    sound, harmed = choice.offer_of(mended_run(), 1).changes
    assert (sound.effects, harmed.harms, harmed.effects[0].detail) == ((), True, PROMISE.detail)
    effect = Effect(kind="changed", detail="g() now returns 5, not 2", lines=(5,))
    code = "def f():\n    return {}\n\ndef g():\n    return {}\n"
    changes = Offer(code.format(1, 2), code.format(4, 5), "python", [effect]).changes
    assert [change.harms for change in changes] == [False, True]
    assert [row.new_number for row in changes[1].rows if row.changed] == [5]


async def test_a_fix_is_taken_without_the_breakage_beside_it():
    code = "def add(a: int, b: int):\n    return a {} b\n\n\ndef mul(a: int, b: int):\n    return a {} b\n"
    model = ScriptedModel(critique=FAULTY, revise=fenced(code.format("+", "+")))
    asked = "Fix add. add(2, 3) == 5"
    run = await redraft.arun(asked, recipe="code", draft=code.format("-", "*"), model=model, rounds=1)
    offer = choice.offer_of(run, 1)
    assert [change.harms for change in offer.changes] == [False, True]
    fix, both = [await choice.choose(run, offer, taken) for taken in ([1], [1, 2])]
    assert (fix.text, fix.verdict, both.cause) == (code.format("+", "*"), "better", "changed")


def test_a_rejected_passage_is_offered_within_the_result():
    kept = mended_run().versions[2].decision
    spans = {"passages": ((0, 4), (6, 10))}
    run = run_of(
        version("One.\n\nTwo.", **spans),
        revision("Uno.\n\nTwo.", passage=0, decision=kept._with(kept=False), **spans),
        revision("One.\n\nDos.", passage=1, round=2, decision=kept, **spans),
    )
    assert choice.offer_of(run, 1).after == "Uno.\n\nDos."


def test_the_checks_run_again_on_what_was_chosen(run, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\nk\nwhat\nn\ny\nd\n"))
    status, choice = chosen(capsys, run.id)
    assert (status, choice["text"], choice["passed"]) == (1, DRAFT.replace("scout", "forager"), False)
    assert (choice["parent"], choice["calls"]) == (run.id, [])
    status, choice = chosen(capsys, run.id, "--take", "1,3")
    assert (status, choice["verdict"], choice["text"]) == (0, "better", EDITED.replace("forager", "scout"))
    followed = redraft.follow_up(choice["id"], "Again.", model=ScriptedModel(critique=FAULTY, revise=EDITED))
    assert followed.versions[0].text == choice["text"] and followed.earlier_usage.calls == run.usage.calls


def test_a_rejected_version_can_be_taken(capsys):
    model = ScriptedModel(critique=FAULTY, revise=EDITED)
    run = redraft.run("Vary it.", draft=DRAFT, require="include=scout", model=model, rounds=1, save=True)
    assert status_of(["runs", "choose", run.id]) == 2 and "add --round 1" in capsys.readouterr().err
    status, choice = chosen(capsys, run.id, "--round=1", "--take=all")
    assert (status, choice["text"], choice["verdict"]) == (1, EDITED, "worse")


@pytest.mark.parametrize(
    ("arguments", "typed", "status", "message"),
    [
        (["--take=9"], "", 2, "no change 9. They are numbered from 1 to 3"),
        (["--take=3-1"], "", 2, "cannot read '3-1'"),
        (["--round=7"], "", 2, "no revision in round 7. Its rounds are 1"),
        ([], "y\n", 2, "--take 1,3"),
        ([], "y\nq\n", 130, "Nothing was chosen"),
    ],
)
def test_bad_input_saves_nothing(run, arguments, typed, status, message, capsys, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(typed))
    assert status_of(["runs", "choose", run.id, *arguments]) == status
    with Journal() as journal:
        assert message in capsys.readouterr().err and len(journal.list()) == 1
