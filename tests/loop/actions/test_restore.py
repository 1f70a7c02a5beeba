"""The loop keeps the good part of a candidate, whichever check finds the harm."""

import sys
from types import SimpleNamespace

import pytest

import redraft
from redraft.core import history
from redraft.core.check import Check
from redraft.core.effects import Edit, Effect
from redraft.core.evidence import Contrast
from redraft.core.protocols import Report
from redraft.runs.checks import registry
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY, bees, fenced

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
    checks = {
        "redraft.brief.required:RequiredRules": ("prose", "code"),
        "scent:Scent": ("prose", "code"),
    }
    monkeypatch.setattr(registry, "CHECKS", checks)


def edit(revision, judge=None, require="include=light", **options):
    model = ScriptedModel(critique=FAULTY, revise=revision, draft=revision, judge=judge)
    return redraft.run("Add a word on light.", draft=DRAFT, model=model, require=require, **options), model


def test_with_no_round_left_the_harm_is_put_back_and_the_gain_is_kept():
    run, _ = edit(GAIN.replace("scent", "smell"), rounds=1)
    assert (run.text, run.verdict, run.cause) == (GAIN, "better", None)
    assert (run.versions[1].decision.cause, run.versions[1].decision.kept) == ("changed", False)
    assert run.versions[2].fixes == ("put back the scent: it became a smell",)


def test_in_code_the_harm_is_put_back_at_once():
    run, _ = edit(fenced(GAIN.replace("scent", "smell")), recipe="code")
    assert (run.text.strip(), [call.step for call in run.calls].count("revise")) == (GAIN, 1)


def test_a_candidate_that_is_all_harm_is_not_kept_as_the_edit_that_was_asked_for():
    run, model = edit(DRAFT.replace("scent", "smell"), rounds=2)
    assert (run.text, run.verdict) == (DRAFT, "same")
    assert "it became a smell" in model.prompts[-1]


@pytest.mark.parametrize("strategy", ["gated", "best-of"])
def test_an_unexamined_change_that_the_gain_needs_is_kept(strategy):
    whole = DRAFT.replace("sun", "sunlight").replace("comes", "gets")
    run, _ = edit(fenced(whole), require="include=sunlight", rounds=1, strategy=strategy, recipe="code")
    assert (run.text.strip(), run.passed, run.verdict, run.cause) == (whole, True, "unproven", "untested")
    assert not run.versions[run.best].fixes and not history.objection_to_writing(run)


def test_a_needless_unexamined_change_is_not_added_to_a_gain():
    run, _ = edit(fenced(GAIN.replace("sun", "sunlight")), recipe="code", require="include=use light")
    assert (run.text.strip(), run.verdict, run.cause) == (GAIN, "better", None)


def test_the_reason_says_when_a_change_is_too_large_for_the_judge():
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(6))
    assert "no judge is asked" in redraft.run("Explain bees.", model=model, rounds=1).reason


def test_classic_returns_the_harm_and_it_is_not_written_in_place():
    run, _ = edit(GAIN.replace("scent", "smell"), strategy="classic")
    assert "smell" in run.text and (run.verdict, run.cause) == ("unproven", "changed")
    assert history.objection_to_writing(run)


def test_the_headline_of_two_kept_rounds_gives_the_results_figures():
    model = ScriptedModel(draft=bees(5), critique=FAULTY, revise=[bees(4), bees(2)])
    run = redraft.run("Explain bees.", model=model, require="words=..40", rounds=2)
    assert run.text == bees(2) and f"{run.versions[-1].words} words" in run.reason
