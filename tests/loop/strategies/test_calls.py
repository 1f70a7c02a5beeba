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


def test_a_revision_that_wins_on_a_requirement_gets_no_closing_critique():
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(3))
    assert steps_of(redraft.run(REQUEST, model=model, require="sentences=3")) == [
        "draft",
        "critique",
        "revise",
    ]


def test_a_revised_draft_of_the_models_own_costs_five_calls():
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(3), judge=prefers("angle"))
    assert steps_of(redraft.run(REQUEST, model=model)) == ["draft", "critique", "revise", "judge", "judge"]


def test_a_major_problem_that_the_votes_name_starts_another_round():
    votes = [{"winner": "B", "problem": "It never says how far."}, {"winner": "A", "problem": "None."}]
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=[bees(3), bees(4)], judge=votes)
    run = redraft.run(REQUEST, model=model, rounds=2)
    assert steps_of(run)[3:6] == ["judge", "judge", "revise"]
    assert "It never says how far." in model.prompts[5] and "None." not in model.prompts[5]


def test_an_edit_costs_three_calls_that_start_alike():
    requests = []

    class Watched(ScriptedModel):
        async def complete(self, request, on_text):
            requests.append(request)
            return await super().complete(request, on_text)

    model = Watched(critique=FAULTY, revise=bees(1), meaning={"done": ["Make it brisk"]})
    run = redraft.run("Make it brisk.", draft=bees(3), source=bees(8), model=model)
    assert (steps_of(run), run.verdict, run.tier) == (["critique", "revise", "meaning"], "better", "opinion")
    starts = {(r.messages[0].content, r.messages[1].content[: r.shared_ends[-1]]) for r in requests}
    [(_, shared)] = starts
    assert bees(8) in shared and shared.endswith(f"<draft>\n{bees(3)}\n</draft>")
    assert not any("must still pass" in prompt for prompt in model.prompts)


def test_a_judge_that_did_not_pick_the_candidate_is_not_asked_again():
    model = ScriptedModel(draft=bees(2), critique=FAULTY, revise=bees(2, 1), judge=prefers("colour"))
    assert steps_of(redraft.run(REQUEST, model=model, rounds=1)) == ["draft", "critique", "revise", "judge"]


def test_replies_in_a_list_go_to_the_calls_of_their_shape():
    b, a = ({"reason": "", "winner": winner} for winner in "BA")
    run = redraft.run(REQUEST, model=ScriptedModel([bees(2), FAULTY, bees(3), CLEAN, b, a]))
    assert (run.text, run.verdict, run.error) == (bees(3), "better", None)


def test_a_vote_that_was_not_asked_for_is_not_counted_for_the_next_version():
    b, a = ({"reason": "", "winner": winner} for winner in "BA")
    script = [bees(2), FAULTY, bees(2, 1), a, a, bees(3), b, a]
    run = redraft.run(REQUEST, model=ScriptedModel(script), require=["include=nectar"], rounds=2)
    assert run.text == bees(3)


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
