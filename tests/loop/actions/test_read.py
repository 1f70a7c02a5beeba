"""A model's reading of what the grammar left in a request."""

import random

import pytest

import redraft
from redraft import steps
from redraft.brief.request.foreign import numbers_in
from redraft.core.errors import ModelError
from redraft.core.profile import Profile
from redraft.testing import ScriptedModel

ASKED = "Beschreibe das Depot in höchstens zwei Sätzen."
SHORT = "Das Depot öffnet bald. Die Preise bleiben gleich."
LONG = f"{SHORT} Die Wege werden kürzer. Alle freuen sich."
FINE = {"summary": "Gut.", "problems": []}
TWO = {
    "quote": "höchstens zwei Sätzen",
    "unit": "sentences",
    "bound": "at most",
    "numbers": [2],
    "sure": True,
}


def reader(*rules, **scripts):
    return ScriptedModel(**{"read": {"rules": rules}, "draft": SHORT, "critique": FINE, **scripts})


def kinds(run):
    return [call.step for call in run.calls]


def test_a_quoted_rule_is_required_and_is_read_in_the_critics_call():
    model = reader(TWO, draft=LONG, revise=SHORT)
    run = redraft.run(ASKED, model=model)
    assert kinds(run) == ["draft", "critique", "revise"]
    assert ASKED[:-1] in model.prompts[1].partition("<instructions>")[2]
    assert "Use at most 2 sentences." in model.prompts[2]
    assert (run.text, run.verdict, run.unchecked) == (SHORT, "better", ())
    assert run.versions[0].findings[0].origin == TWO["quote"]


@pytest.mark.parametrize(
    "options", [{"strategy": "single"}, {"stop_on_pass": True}, {"rounds": 0}, {"recipe": "report"}]
)
def test_where_no_critique_comes_first_the_rules_get_a_call_of_their_own(options):
    model = reader(TWO)
    assert kinds(redraft.run(ASKED, model=model, **options))[:2] == ["read", "draft"]
    assert "Use at most 2 sentences." in model.prompts[1]


def test_check_reads_only_with_a_critic():
    assert redraft.check(LONG, request=ASKED).passed
    result = redraft.check(LONG, request=ASKED, critic_model=reader(TWO))
    assert (result.passed, result.unchecked) == (False, ())


@pytest.mark.parametrize(
    "change",
    [
        {"quote": "at most two sentences"},
        {"quote": ""},
        {"quote": "Beschreibe das Depot"},
        {"numbers": [3]},
        {"numbers": []},
        {"bound": "between"},
        {"unit": "json"},
        {"unit": "pages"},
        {"scope": "stanza"},
        {"sure": False},
    ],
)
def test_what_is_doubtful_or_not_in_the_request_is_never_required(change):
    result = redraft.check(LONG, request=ASKED, critic_model=reader(TWO | change))
    assert (result.passed, result.unchecked) == (True, (ASKED[:-1],))


def test_a_number_is_not_found_inside_another():
    fifty = TWO | {"quote": "50 Wörtern", "unit": "words", "numbers": [50]}
    assert not redraft.run("Beschreibe das Depot in 150 Wörtern.", model=reader(fifty)).progress.readings


def test_what_the_grammar_read_stands_against_the_model():
    many = TWO | {"quote": "mindestens neun Sätze", "bound": "at least", "numbers": [9]}
    run = redraft.run("Describe the depot in 2 sentences. Bitte mindestens neun Sätze.", model=reader(many))
    assert run.brief.requirements == ("Use exactly 2 sentences.",)
    assert run.unchecked == ("Bitte mindestens neun Sätze",)


@pytest.mark.parametrize(
    ("asked", "options"),
    [
        ("Describe the depot in two sentences, in a warm tone.", {}),
        ("Describe the depot. A username must be at most 20 characters.", {}),
        ("Beschreibe das Depot für einen Gast.", {}),
        (ASKED, {"infer": False}),
        (ASKED, {"strategy": "classic"}),
    ],
)
def test_no_rules_are_asked_for_without_need(asked, options):
    model = reader(TWO, revise=SHORT)
    redraft.run(asked, model=model, **options)
    assert not any('"rules"' in prompt for prompt in model.prompts)


def test_a_small_model_is_not_asked():
    model = reader(TWO)
    model.profile = Profile(small=True)
    assert redraft.run(ASKED, model=model).progress.readings is None


def test_an_unscripted_model_adds_no_rule_and_keeps_its_list():
    assert redraft.run(ASKED, model=ScriptedModel(draft=LONG, critique=FINE)).brief.requirements == ()
    run = redraft.run(ASKED, model=ScriptedModel([LONG, FINE]))
    assert (run.text, kinds(run)) == (LONG, ["draft", "critique"])


@pytest.mark.parametrize("reply", ["Gern!", ModelError("No.", "refused")])
def test_the_run_goes_on_without_a_reading(reply):
    run = redraft.run(ASKED, model=reader(read=reply))
    assert (run.text, run.error, run.unchecked) == (SHORT, None, (ASKED[:-1],))


def test_the_rules_are_on_the_record_and_are_not_read_again():
    stored = steps.draft(ASKED, model=reader(TWO, draft=LONG)).model_dump_json()
    run = steps.revise(redraft.Run.model_validate_json(stored), model=reader(revise=SHORT))
    assert kinds(run).count("read") == 1
    assert (run.brief.requirements, run.verdict) == (("Use at most 2 sentences.",), "better")


def test_a_recipes_default_yields_to_it():
    assert redraft.run(ASKED, recipe="report", model=reader(TWO)).brief.requirements == (
        "Use at most 2 sentences.",
    )


@pytest.mark.parametrize(
    ("words", "number"),
    [
        ("1.500 Wörter", 1500),
        ("trois phrases", 3),
        ("不超过两百五十字", 250),
        ("２００字", 200),
        ("٣ جمل", 3),
    ],
)
def test_numbers_in_other_languages(words, number):
    assert numbers_in(words) == {number}


def test_whatever_the_model_says_each_rule_quotes_the_request():
    rng, required = random.Random(0), 0
    for _ in range(40):
        start = rng.randrange(len(ASKED))
        rule = TWO | {"quote": ASKED[start:][: rng.randrange(50)], "numbers": [rng.randrange(1, 4)]}
        run = steps.draft(ASKED, model=reader(rule))
        for reading in run.progress.readings:
            assert ("zwei" in reading.quote, reading.quote in ASKED, reading.numbers) == (True, True, (2,))
            required += 1
    assert required
