"""The loop keeps the good part of a candidate, whichever check finds the harm."""

import sys
from types import SimpleNamespace

import pytest

import redraft
from redraft.checks import registry
from redraft.checks.base import Check
from redraft.core import history
from redraft.core.effects import Edit, Effect
from redraft.core.evidence import Contrast
from redraft.core.protocols import Report
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY, bees, prefers

DRAFT = bees(2)
GAIN = DRAFT + " They use light."


class Scent(Check):
    async def check(self, subject):
        return Report()

    async def contrast(self, pair):
        at = pair.candidate.find("smell")
        undo = (Edit(start=at, end=at + 5, text="scent"),)
        lost = Effect(kind="changed", where="the scent", detail="it became a smell", undo=undo)
        effects = [lost] if at >= 0 else []
        if (at := pair.candidate.find("sunlight")) >= 0:
            undo = (Edit(start=at, end=at + 8, text="sun"),)
            effects.append(Effect(kind="untested", where="the sun", detail="it never ran", undo=undo))
        return Contrast(effects=tuple(effects) if pair.original else ())


@pytest.fixture(autouse=True)
def _only_that_check(monkeypatch):
    monkeypatch.setitem(sys.modules, "scent", SimpleNamespace(Scent=Scent))
    checks = {"redraft.checks.requirements:RequiredRules": ("prose",), "scent:Scent": ("prose",)}
    monkeypatch.setattr(registry, "CHECKS", checks)


def edit(revision, judge=None, require="include=light", **options):
    model = ScriptedModel(critique=FAULTY, revise=revision, draft=revision, judge=judge)
    return redraft.run("Add a word on light.", draft=DRAFT, model=model, require=require, **options), model


def test_the_harm_is_put_back_and_the_gain_is_kept():
    run, model = edit(GAIN.replace("scent", "smell"), rounds=2)
    assert (run.text, run.verdict, run.cause) == (GAIN, "better", None)
    assert (run.versions[1].decision.cause, run.versions[1].decision.kept) == ("changed", False)
    assert run.versions[2].fixes == ("put back the scent: it became a smell",)
    assert "it became a smell" in model.prompts[-1] and f"<original>\n{DRAFT}" in model.prompts[-1]


def test_a_candidate_that_is_all_harm_is_not_kept_as_the_edit_that_was_asked_for():
    run, model = edit(DRAFT.replace("scent", "smell"), rounds=2)
    assert (run.text, run.verdict) == (DRAFT, "same")
    assert "it became a smell" in model.prompts[-1]


@pytest.mark.parametrize("strategy", ["gated", "best-of"])
def test_an_unexamined_change_that_the_gain_needs_is_kept(strategy):
    whole = DRAFT.replace("sun", "sunlight").replace("comes", "gets")
    run, _ = edit(whole, require="include=sunlight", rounds=1, strategy=strategy)
    assert (run.text, run.passed, run.verdict, run.cause) == (whole, True, "unproven", "untested")
    assert not run.versions[run.best].fixes and not history.objection_to_writing(run)


@pytest.mark.parametrize("result", [GAIN, GAIN.replace("comes", "gets")])
def test_a_judge_does_not_add_a_needless_unexamined_change_to_an_earlier_gain(result):
    def judge(prompt):
        return prefers("sunlight" if "sunlight" in prompt else "gets")(prompt)

    run, _ = edit([GAIN, result.replace("sun", "sunlight")], judge=judge, rounds=2)
    assert (run.text, run.verdict, run.cause) == (result, "better", None)


def test_the_reason_says_when_a_change_is_too_large_for_the_judge():
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(6))
    assert "no judge is asked" in redraft.run("Explain bees.", model=model, rounds=1).reason


def test_classic_returns_the_harm_and_it_is_not_written_in_place():
    run, _ = edit(GAIN.replace("scent", "smell"), strategy="classic")
    assert "smell" in run.text and (run.verdict, run.cause) == ("unproven", "changed")
    assert history.objection_to_writing(run)


def test_the_headline_of_two_kept_rounds_gives_the_results_figures():
    judge = [{"winner": "B"}, {"winner": "A"}]
    model = ScriptedModel(draft=bees(4), critique=FAULTY, revise=[bees(3), bees(2)], judge=judge)
    run = redraft.run("Explain bees.", model=model, require="words=..40", rounds=2)
    assert run.text == bees(2) and f"{run.versions[-1].words} words" in run.reason
