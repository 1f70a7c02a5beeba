"""No call is made that cannot change the result."""

import pytest

import redraft
from redraft.core.calls import Reply
from redraft.core.profile import Profile
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced, prefers, steps_of

QUIBBLE = {"summary": "Nearly.", "problems": [{"issue": "A comma.", "suggestion": "", "severity": "minor"}]}


def test_a_sound_draft_costs_two_calls():
    assert steps_of(redraft.run(REQUEST, model=ScriptedModel(draft=bees(2), critique=CLEAN))) == [
        "draft",
        "critique",
    ]


def test_a_first_quibble_is_acted_on():
    run = redraft.run(REQUEST, model=ScriptedModel(draft=bees(2), critique=QUIBBLE, revise=bees(3)))
    assert steps_of(run)[:3] == ["draft", "critique", "revise"]


@pytest.mark.parametrize(("second", "more"), [(QUIBBLE, False), (FAULTY, True)])
def test_after_a_kept_revision_only_a_major_problem_starts_a_round(second, more):
    model = ScriptedModel(draft=bees(2), critique=[FAULTY, second], revise=[bees(3), bees(3, 1)])
    run = redraft.run(REQUEST, model=model, require="sentences=3")
    assert steps_of(run)[:4] == ["draft", "critique", "revise", "critique"]
    assert (len(run.calls) > 4, run.text) == (more, bees(3))


def test_a_judge_that_did_not_pick_the_candidate_is_not_asked_again():
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(2, 1), judge=prefers("colour"))
    assert steps_of(redraft.run(REQUEST, model=model, rounds=1)) == ["draft", "critique", "revise", "judge"]


def test_an_ordered_script_keeps_the_calls_that_it_was_written_for():
    tie, b, a = ({"reason": "", "winner": winner} for winner in ("tie", "B", "A"))
    script = [bees(2), FAULTY, bees(3), QUIBBLE, bees(3, 1), b, a, QUIBBLE, bees(3, 2), tie, tie]
    run = redraft.run(REQUEST, model=ScriptedModel(script), require="sentences=3")
    assert (len(run.calls), run.text, run.error) == (len(script), bees(3, 1), None)


@pytest.mark.parametrize(
    ("for_a", "verdict", "asked"),
    [
        ((0.1, 0.9), "better", 2),
        ((0.6, 0.99), "better", 2),  # it leans to A whichever that is, but far more for the candidate
        ((0.45, 0.55), "same", 2),
        ((0.95, 0.99), "same", 1),
    ],
)
def test_a_judge_with_odds_answers_in_one_token_and_its_margin_counts(for_a, verdict, asked):
    judge = ScriptedModel(judge=[Reply("A", odds={"A": odds, "B": 1 - odds}) for odds in for_a])
    judge.profile = Profile(odds=True)
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(2, 1))
    run = redraft.run(REQUEST, model=model, judge_model=judge, rounds=1)
    assert (run.verdict, len(judge.prompts)) == (verdict, asked)
    assert "JSON" not in judge.prompts[0]


def test_a_small_judge_is_not_asked_about_programs_that_behave_alike():
    draft, revise = (fenced(f"def double(n: int) -> int:\n    return {body}") for body in ("n + n", "2 * n"))
    model = ScriptedModel(draft=draft, critique=FAULTY, revise=revise)
    model.profile = Profile(small=True)
    run = redraft.run("Write double(n).", model=model, recipe="code")
    assert (steps_of(run), run.verdict) == (["draft", "critique", "revise"], "same")
