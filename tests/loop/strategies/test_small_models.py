import pytest

import redraft
from redraft import steps
from redraft.core.profile import Profile
from redraft.testing import ScriptedModel
from tests.support.entailment import DENIED
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced, prefers, steps_of


class Small(ScriptedModel):
    def __init__(self, plans=False, uncritical=False, **script):
        super().__init__(**{"critique": FAULTY, **script})
        self.profile, self.requests = Profile(small=True, plans=plans, uncritical=uncritical), []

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
    assert steps_of(result) == ["critique", "revise"]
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


def double(body):
    return fenced(f"def double(n):\n    return {body}")


def test_its_next_try_at_code_starts_with_a_plan_and_never_sees_the_failed_code():
    model = Small(plans=True, draft=[double("n + 1"), f"I will multiply by two.\n\n{double('2 * n')}"])
    run = redraft.run("Write double(n).", model=model, tests="assert double(2) == 4", stop_on_pass=True)
    assert (steps_of(run), run.text.strip()) == (["draft", "draft"], "def double(n):\n    return 2 * n")
    assert ["First plan" in prompt for prompt in model.prompts] == [False, True]
    assert "n + 1" not in model.prompts[1]


@pytest.mark.parametrize(
    ("asked", "told"), [("Write a function that doubles.", True), ("Write double. double(2) == 4", False)]
)
def test_it_is_told_to_raise_errors_only_where_the_request_leaves_that_open(asked, told):
    model = Small(draft=double("2 * n"))
    redraft.run(asked, recipe="code", model=model, strategy="single")
    assert ("by raising it" in model.prompts[0]) is told


@pytest.mark.parametrize(
    ("asked", "options", "critiqued"),
    [
        (REQUEST, {"require": "sentences=2"}, False),
        (f"{REQUEST} Use exactly 2 sentences.", {}, False),
        (REQUEST, {}, True),
        (REQUEST, {"require": "sentences=2", "source": bees(4)}, True),
        (REQUEST, {"require": "sentences=2", "guide": "Prefer short words."}, True),
        (REQUEST, {"require": "sentences=2", "prompts": {"critic": "Be harsh."}}, True),
    ],
)
def test_an_uncritical_model_is_not_asked_about_what_the_users_checks_bear_out(asked, options, critiqued):
    run = redraft.run(asked, model=Small(uncritical=True, draft=bees(2), critique=CLEAN), **options)
    assert steps_of(run) == ["draft", "critique"][: 1 + critiqued]
    assert run.stop_reason == ("nothing_to_fix" if critiqued else "passed")


def test_the_users_code_is_repaired_from_its_shortest_failures_in_two_ways_by_turns():
    tests = "\n".join(f"assert double({n}) == {2 * n}" for n in (10_000, 1_000, 3, 100, 20))
    model = Small(revise=[double("n"), f"Line 2 is wrong.\n\n{double('-n')}", double("2 * n")])
    run = redraft.run("Fix double.", draft="def double(n):\n    return n + 1\n", tests=tests, model=model)
    assert (steps_of(run), run.verdict, run.stop_reason) == (["revise"] * 3, "better", "passed")
    shown = "It fails:\n- double(3) gave 4; expected 6\n- double(20) gave 21; expected 40\n- double(100) gave"
    assert all(shown in prompt and "double(1000)" not in prompt for prompt in model.prompts)
    assert ["which line is wrong" in prompt for prompt in model.prompts] == [False, True, False]
    assert [request.fresh for request in model.requests] == [False, True, True]


@pytest.mark.parametrize("body", ["return n + 1", "return n + len(n)"])
def test_a_repair_that_mends_no_check_does_not_replace_the_users_code(body):
    draft = f"def double(n):\n    {body}\n"
    run = redraft.run(
        "Fix double.", draft=draft, tests="assert double(2) == 4", model=Small(revise=double("n"))
    )
    assert (run.text, run.verdict, run.stop_reason) == (draft, "same", "no_gain")


def test_a_crash_is_shown_with_its_test_and_its_line():
    model = Small(revise=double("2 * n"))
    draft = "def double(n):\n    return 2 * m\n"
    redraft.run("Fix double.", draft=draft, tests="assert double(2) == 4", model=model)
    assert (
        "double(2) == 4: The code raised NameError: name 'm' is not defined at `return 2 * m`"
        in model.prompts[0]
    )


MINUTES = (
    "The board met on Monday to settle the budget for the coming year. "
    "Coffee was served at ten in the small hall by the garden. "
    "Two members came late because of roadworks on the bridge. "
    "Parking remains scarce around the building on weekday mornings. "
    "Members voted to close the pool until the roof is mended."
)


def test_the_users_text_is_cut_by_leaving_out_sentences_and_its_point_stays():
    model = Small(trim={"point": "The pool will close until its roof is mended.", "keep": [1, 2, 3]})
    run = redraft.run("Cut this to 35 words.", draft=MINUTES, model=model, judge=False)
    assert (steps_of(run), run.verdict, run.passed, run.stop_reason) == (["trim"], "better", True, "passed")
    assert all(sentence in MINUTES for sentence in run.text.split(". "))
    assert "close the pool" in run.text and "Parking" not in run.text


@pytest.mark.parametrize("reply", ["No idea.", {"keep": [0, -3, 99]}])
def test_a_useless_choice_of_sentences_still_gives_a_cut(reply):
    run = redraft.run("Cut this to 35 words.", draft=MINUTES, model=Small(trim=reply))
    assert (run.passed, run.error) == (True, None) and MINUTES.startswith(run.text)


@pytest.mark.parametrize(
    "asked", ["Cut this to 35 words and make it friendlier.", "Cut this to 15 words.", "Fix the typos."]
)
def test_a_cut_that_sentences_alone_cannot_make_is_rewritten(asked):
    run = redraft.run(asked, draft=MINUTES, model=Small(revise=MINUTES), rounds=1)
    assert steps_of(run) == ["critique", "revise"]


def test_a_larger_model_rewrites():
    model = ScriptedModel(critique=FAULTY, revise=MINUTES)
    assert "trim" not in steps_of(redraft.run("Cut this to 35 words.", draft=MINUTES, model=model))


def test_each_passage_of_a_long_text_gives_up_its_share():
    draft = "\n\n".join(f"## Meeting {number}\n\n{MINUTES}" for number in range(40))
    run = redraft.run("Cut this to 1500 words.", draft=draft, model=Small(), judge=False)
    assert set(steps_of(run)) == {"trim"} and len(run.calls) == len(run.versions[0].passages) > 2
    assert run.passed and run.versions[run.best].words > 1480
    assert run.text.count("## Meeting") == run.text.count("The board met") == 40


def test_it_is_not_urged_to_cut_far_more_of_the_users_text_than_was_asked():
    model = Small(revise=MINUTES)
    redraft.run("Cut this to 40 words, in a warmer tone.", draft=MINUTES, model=model, rounds=1)
    assert "Aim for about 34 words." in model.prompts[1]


REWORDED = (
    "The board met on Monday to settle the budget. Members voted to close the pool until the roof is mended."
)


@pytest.mark.parametrize("strategy", ["gated", "classic", "best-of"])
def test_its_rewording_of_the_users_text_is_held_to_the_entailment_model(strategy, stand_in):
    def cut():
        model = Small(draft=REWORDED, revise=REWORDED)
        return redraft.run("Cut this to 22 words.", draft=MINUTES, model=model, strategy=strategy, rounds=1)

    run = cut()
    assert (run.text, run.passed, run.verdict) == (REWORDED, True, "better")
    stand_in.answers = dict.fromkeys(stand_in.asked, DENIED)
    assert stand_in.answers and cut().versions[1].decision.cause == "meaning"


@pytest.mark.usefixtures("no_reader")
def test_an_unread_passage_is_not_vouched_for_by_a_later_cut():
    first = "The committee spent the whole of the long afternoon on the matter of the old boiler room. " * 30
    rest = (f"## Meeting {number}\n\n{MINUTES}" for number in range(40))
    draft = "\n\n".join([*(f"- {line}." for line in first.split(". ")[:-1] * 2), *rest])

    def revise(prompt):
        return (
            prompt.partition("<passage>\n")[2]
            .partition("\n</passage>")[0]
            .replace("the whole of the long", "the")
        )

    run = redraft.run("Cut this to 2600 words.", draft=draft, model=Small(revise=revise), judge=False)
    assert (steps_of(run)[1], steps_of(run)[-1], run.passed) == ("revise", "trim", True)
    assert (run.verdict, run.cause) == ("unproven", "untested")
