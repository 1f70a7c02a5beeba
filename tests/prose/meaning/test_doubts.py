"""What becomes of the entailment model's odds, with a stand-in that gives them."""

import pytest

import redraft
from redraft.core.errors import ModelError
from redraft.models.entailment.reader import Odds
from redraft.prose.meaning import doubts
from redraft.testing import ScriptedModel
from tests.support.entailment import DENIED, NEUTRAL
from tests.support.script import FAULTY

OLD, NEW = (
    "The crew will repair the old pier in the spring of next year.",
    "The crew will mend the pier soon.",
)
POLISH = "Polish this."


def outcome(before, after, request=POLISH, **options):
    result = redraft.compare(before, after, request=request, **options)
    assert not result.error
    return result.cause or result.verdict


@pytest.mark.parametrize(
    ("request_", "way", "odds", "expected"),
    [
        (POLISH, (OLD, NEW), NEUTRAL, "meaning"),
        (POLISH, (NEW, OLD), NEUTRAL, "meaning"),
        ("Shorten this.", (OLD, NEW), NEUTRAL, "meaning"),
        ("Shorten this.", (NEW, OLD), NEUTRAL, "same"),
        ("Shorten this.", (NEW, OLD), DENIED, "meaning"),
        ("Explain it more fully.", (OLD, NEW), NEUTRAL, "untested"),
        ("Explain it more fully.", (NEW, OLD), NEUTRAL, "meaning"),
        ("Make it friendlier.", (OLD, NEW), NEUTRAL, "untested"),
        ("Make it friendlier.", (OLD, NEW), DENIED, "meaning"),
        ("Fix the factual errors.", (OLD, NEW), DENIED, "untested"),
        ("Change it to say that we mend it soon.", (OLD, NEW), DENIED, "same"),
    ],
)
def test_the_request_says_which_way_must_follow(stand_in, request_, way, odds, expected):
    stand_in.answers[way] = odds
    assert outcome(OLD, NEW, request_) == expected


def test_a_doubt_shows_both_texts_and_outweighs_a_met_limit(stand_in):
    stand_in.answers[OLD, NEW] = DENIED
    result = redraft.compare(OLD, NEW, request="Cut this to 8 words at most.")
    assert (result.verdict, result.cause) == ("unproven", "meaning")
    assert f'"{OLD}" → "{NEW}"' in result.reason
    assert doubts.READ in result.remarks


def test_hedges_may_go_on_request(stand_in):
    old, new = "The plan may work.", "The plan works."
    stand_in.answers[old, new] = NEUTRAL
    assert (outcome(old, new, "Drop the hedging."), outcome(old, new)) == ("same", "meaning")


def test_a_long_edit_needs_a_surer_doubt(stand_in):
    old, new = (" ".join(f"Crew {n} will {verb} gate {n}." for n in range(12)) for verb in ("repair", "mend"))
    stand_in.answers[OLD, NEW] = Odds(0.03, 0.96, 0.01)
    assert (outcome(OLD, NEW), outcome(f"{old} {OLD}", f"{new} {NEW}")) == ("meaning", "same")
    stand_in.answers[OLD, NEW] = NEUTRAL
    assert outcome(f"{old} {OLD}", f"{new} {NEW}") == "meaning"


def test_one_word_put_for_another_is_read_close_up(stand_in):
    stand_in.answers["crew will repair the old", "crew will sell the old"] = DENIED
    assert outcome(OLD, OLD.replace("repair", "sell")) == "meaning"


def test_a_new_sentence_is_untested_unless_the_original_bears_it_out(stand_in):
    old, added = "The pier is shut. The tide is high.", "So the shut pier must wait."
    assert outcome(old, f"{old}\n\n{added}", "Add a closing line.") == "same"
    assert outcome(old, f"{old}\n\nBring a hat.", "Add a closing line.") == "untested"
    assert outcome(old, f"{old}\n\nBring a hat.", "Fix the typos.") == "meaning"


@pytest.mark.parametrize(
    ("request_", "dropped", "expected"),
    [
        ("Shorten it.", "Dogs are not allowed.", "same"),
        ("Tighten it.", "Have a lovely day.", "same"),
        ("Tighten it.", "Dogs are not allowed.", "meaning"),
        ("Tighten it.", "Bring 2 hats.", "meaning"),
        ("Fix the typos.", "Have a lovely day.", "meaning"),
    ],
)
def test_a_sentence_goes_only_with_leave(request_, dropped, expected):
    assert outcome(f"It is warm. {dropped} We sail soon.", "It is warm. We sail soon.", request_) == expected


def test_a_move_towards_the_source_is_no_doubt_and_a_move_away_is():
    source = "The council did not approve the new car park."
    wrong, right = "The council did approve the car park.", "The council did not approve the car park."
    assert outcome(wrong, right, None, source=source) == "same"
    assert outcome(right, wrong, None, source=source) == "meaning"


def test_a_language_that_the_model_does_not_read_is_untested(stand_in):
    welsh = "Mae'r siop ar agor yn hwyr ar ddydd Sul."
    result = redraft.compare(welsh, welsh.replace("agor", "gau"))
    assert result.cause == "untested" and "does not read this language" in result.reason
    assert stand_in.asked == []


def test_a_sentence_past_the_window_is_read_where_it_differs_or_is_untested():
    talk = " ".join(f"and then we did not pack crate {number}" for number in range(200))
    result = redraft.compare(talk, talk.replace("not pack crate 150", "pack crate 150"))
    assert result.cause == "meaning" and doubts.NARROWED in result.remarks
    result = redraft.compare(talk, talk.replace("then", "next"))
    assert result.cause == "untested" and "longer than the entailment model can read" in result.reason


def test_changes_past_the_limit_are_untested(monkeypatch):
    monkeypatch.setattr(doubts, "MOST_GROUPS", 2)
    old, new = (" ".join(f"Crew {n} will {verb} gate {n}." for n in range(5)) for verb in ("repair", "mend"))
    result = redraft.compare(old, new)
    assert result.cause == "untested" and "3 changed sentences" in result.reason


@pytest.mark.usefixtures("no_reader")
def test_with_no_reader_one_line_says_how_to_get_one():
    result = redraft.compare(f"{OLD} We utilise tools.", f"{NEW} We use tools.")
    assert (result.verdict, result.cause) == ("unproven", "untested")
    assert result.reason.count("pip install '.[meaning]'") == 1


@pytest.mark.usefixtures("no_reader")
@pytest.mark.parametrize(
    ("request_", "before", "after"),
    [
        ("Fix the typos.", "We recieve teh parcel today.", "We receive the parcel today."),
        ("Fix the typos.", "Die Gebür wird nicht erstattet.", "Die Gebühr wird nicht erstattet."),
        ("Fix it.", "the shop is shut , come\nback later", "The shop is **shut**; come back later."),
        ("Shorten it.", "It is warm. Bring a hat.", "It is warm."),
    ],
)
def test_some_changes_need_no_reader(request_, before, after):
    result = redraft.compare(before, after, request=request_)
    assert result.verdict in ("same", "better") and "not compared" not in result.reason


@pytest.mark.usefixtures("no_reader")
def test_an_unread_edit_is_still_kept():
    model = ScriptedModel(critique=FAULTY, revise=NEW)
    run = redraft.run("Cut this to 8 words at most.", draft=OLD, model=model, judge=False, rounds=1)
    assert (run.text, run.verdict, run.cause) == (NEW, "unproven", "untested")


def test_a_model_that_fails_midway_keeps_what_it_found(stand_in, monkeypatch):
    async def odds(premise, claim):
        if "crew" in premise:
            raise ModelError("There is not enough memory.")
        return DENIED

    monkeypatch.setattr(stand_in, "odds", odds)
    result = redraft.compare(f"Sales rose. {OLD}", f"Sales fell. {NEW}")
    assert result.cause == "meaning"
    assert any("not enough memory" in effect.detail for effect in result.after.contrast.effects)


def test_a_capable_judge_spares_the_entailment_model(stand_in):
    run = redraft.run(POLISH, draft=OLD, model=ScriptedModel(critique=FAULTY, revise=NEW), rounds=1)
    assert (run.text, run.cause, stand_in.asked) == (NEW, None, [])


@pytest.mark.parametrize(("odds", "text"), [(DENIED, OLD), (None, NEW)])
def test_it_reads_what_a_capable_judge_failed_to(stand_in, odds, text):
    stand_in.answers = {(OLD, NEW): odds} if odds else {}
    model = ScriptedModel(critique=FAULTY, revise=NEW, meaning="I would rather not say.")
    run = redraft.run(POLISH, draft=OLD, model=model, rounds=1)
    assert (OLD, NEW) in stand_in.asked
    assert (run.text, run.cause == "untested") == (text, False)
