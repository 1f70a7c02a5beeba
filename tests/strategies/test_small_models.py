import pytest

import redraft
from redraft import steps
from redraft.core.profile import Profile
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced, prefers, steps_of


class Small(ScriptedModel):
    def __init__(self, **script):
        super().__init__(**{"critique": FAULTY, **script})
        self.profile, self.requests = Profile(small=True), []

    async def complete(self, request, on_text):
        self.requests.append(request)
        return await super().complete(request, on_text)


def test_a_failing_draft_is_drawn_again_and_critiqued_once_it_passes():
    model = Small(draft=[bees(2), bees(3)], critique=CLEAN)
    result = redraft.run(REQUEST, model=model, require="sentences=3")
    assert (steps_of(result), result.text) == (["draft", "draft", "critique"], bees(3))
    assert "Reply with the text alone. Use exactly 3 sentences." in model.prompts[1]
    assert bees(2) not in model.prompts[1]


@pytest.mark.parametrize("stop_on_pass", [False, True])
def test_a_result_that_never_passes_gets_no_closing_critique(stop_on_pass):
    result = redraft.run(
        REQUEST, model=Small(draft=bees(2)), require="sentences=3", stop_on_pass=stop_on_pass
    )
    assert steps_of(result) == ["draft"] * 4
    assert result.stop_reason == "no_gain"


def test_one_that_fails_to_shorten_starts_afresh():
    model = Small(draft=[bees(4), bees(2)], revise=bees(5))
    result = redraft.run(REQUEST, model=model, require="words=..30", stop_on_pass=True)
    assert (steps_of(result), result.passed) == (["draft", "revise", "draft"], True)


def test_forbidden_words_and_marks_are_withheld_only_after_the_draft():
    model = Small(draft=bees(2), revise=bees(2, 1))
    result = redraft.run(f"{REQUEST} Do not use commas.", model=model, require="avoid=sun", stop_on_pass=True)
    assert (steps_of(result), result.passed) == (["draft", "revise"], True)
    assert [request.avoid for request in model.requests] == [(), ("sun", ",")]


@pytest.mark.parametrize(("require", "free"), [((), True), ("include=sun", False)])
def test_repeating_is_discouraged_only_in_a_draft_that_needs_no_given_words(require, free):
    model = Small(draft=bees(2), revise=bees(3))
    redraft.run(REQUEST, model=model, require=require, judge=False)
    assert [request.own_words for request in model.requests] == [free, False, False]


def test_a_check_that_no_prompt_states_is_reported_to_the_next_try():
    model = Small(draft=[fenced("def half(n):\n    return n"), fenced("def half(n):\n    return n / 2")])
    redraft.run("Write half.", recipe="code", model=model, tests="assert half(4) == 2", stop_on_pass=True)
    assert "half(4)" in model.prompts[1]


def test_a_second_model_or_the_users_own_words_are_put_to_use():
    options = {"require": "sentences=3", "stop_on_pass": True}
    critic = ScriptedModel(critique=FAULTY)
    critic.name = "another"
    result = redraft.run(REQUEST, model=Small(draft=bees(2), revise=bees(3)), critic_model=critic, **options)
    assert steps_of(result) == ["draft", "critique", "revise"]
    result = redraft.run(REQUEST, draft=bees(2), model=Small(revise=bees(3)), **options)
    assert steps_of(result) == ["critique", "revise", "meaning"]
    model = Small(draft=bees(4), revise=bees(2))
    steps.revise(
        steps.draft(REQUEST, model=model, require="words=..30"), critique="Drop the sun.", model=model
    )
    assert "Drop the sun." in model.prompts[1]


@pytest.mark.parametrize(
    ("judge", "asked", "verdict"),
    [({"winner": "A"}, 1, "same"), ({"winner": "B"}, 2, "same"), (prefers("angle"), 2, "better")],
)
def test_the_judge_is_asked_only_while_the_candidate_can_win(judge, asked, verdict):
    result = redraft.run(REQUEST, model=Small(draft=bees(2), revise=bees(3), judge=judge), rounds=1)
    assert (steps_of(result).count("judge"), result.verdict) == (asked, verdict)


def test_a_judge_that_picked_by_position_is_not_asked_again():
    model = Small(draft=[bees(2), bees(3), bees(3, 1)], judge={"winner": "B"})
    result = redraft.run(REQUEST, model=model, strategy="best-of", rounds=2)
    assert steps_of(result) == ["draft", "draft", "judge", "judge", "draft"]
