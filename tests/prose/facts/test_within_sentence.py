"""A date, name or period is flagged when it changes, even though its sentence already had the new one."""

import pytest

from tests.prose.facts.test_verification import facts_that_stand

PLAN = "We meet on Monday and ship on Friday."


@pytest.mark.parametrize(
    ("before", "after", "flagged"),
    [
        (PLAN, "We will meet on Friday, and we ship on Friday.", ["Friday"]),
        (
            f"{PLAN} Ann is away on Monday.",
            "We meet on Friday and ship on Friday. Ann is away on Monday.",
            ["Friday"],
        ),
        ("We meet in March and ship in June.", "We meet in June and ship in March.", ["June"]),
        ("We meet on 3 May and ship on 9 May.", "We meet on 9 May and ship on 9 May.", ["9 May"]),
        ("Ann met Bob and called Carl.", "Ann met Carl and called Carl.", ["Carl"]),
        (
            "Wir treffen uns am Montag und liefern die Ware am Freitag aus.",
            "Wir treffen uns am Freitag und liefern die Ware am Freitag aus.",
            ["Freitag"],
        ),
        (PLAN, "We ship on Friday and meet on Monday.", []),
        (PLAN, "On Monday we meet, and on Friday we ship.", []),
        ("We meet on Monday, and we ship and bill on Friday.", "We ship on Friday and bill on Friday.", []),
        ("We are open in June and March.", "We are open in March and June.", []),
        ("Last year Ann hired Bob.", "Last year Bob was hired by Ann.", []),
    ],
)
def test_a_date_or_name_may_move_with_its_words_but_not_take_anothers_place(before, after, flagged):
    assert facts_that_stand(before, after, "same", before) == flagged


def test_the_request_may_ask_for_the_other_day():
    after = PLAN.replace("Monday", "Friday")
    assert not facts_that_stand(PLAN, after, "harm", "", request="Move the meeting to Friday.")


@pytest.mark.parametrize(
    ("short", "full", "wrong"),
    [
        ("20 hrs/wk", "20 hours a week", "20 hours a month"),
        ("$900/mo", "$900 a month", "$900 a week"),
        ("£40k p.a.", "£40,000 a year", "£40,000 a month"),
        ("£900 pcm", "£900 monthly", "£900 weekly"),
        ("5 mg/d", "5 mg a day", "5 mg a week"),
        ("500 calls/sec", "500 calls per second", "500 calls a minute"),
    ],
)
def test_an_abbreviated_period_may_be_written_out_but_not_changed(short, full, wrong):
    short, full, wrong = (f"The limit is {each}, as agreed." for each in (short, full, wrong))
    assert not facts_that_stand(short, full, "harm", "")
    assert facts_that_stand(short, wrong, "same", short)
    assert facts_that_stand(wrong, short, "same", wrong)
