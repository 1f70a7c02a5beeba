"""A true quotation of terse notes clears their full form, and a time that is worked out is recomputed."""

import pytest

from tests.prose.facts.test_verification import facts_that_stand

NOTES = "call 11 june 2pm, 8 pages\n\n- launch 29 july if photos ok, otherwise slips to {}\n- invoice 3,200"
EMAIL = (
    "Hi,\n\nThanks for the call on 11 June at 2pm about the 8 pages.\n\nWe launch on 29 July if the photos "
    "are fine. Otherwise it slips to {}. The invoice is for 3,200."
)


@pytest.mark.parametrize(
    ("short", "full", "wrong"),
    [
        ("12 aug", "12 August", "21 August"),
        ("12 aug", "12 Aug", "12 June"),
        ("aug12", "August 12th", "April 12th"),
        ("12aug", "12 August", "11 August"),
        ("12/8", "12 August", "12 September"),
        ("12.8.", "12 August", "13 August"),
        ("3 may", "3 May", "3 March"),
        ("12-14 sept", "12 to 14 September", "12 to 15 September"),
        ("1500h", "3pm", "3am"),
        ("0930", "9:30 am", "9:30 pm"),
        ("3p", "3:00 pm", "4:00 pm"),
        ("4-6pm", "4pm to 6pm", "5pm to 6pm"),
        ("$2.5k", "$2,500", "£2,500"),
        ("40h", "40 hours", "40 days"),
        ("3 wks", "three weeks", "three months"),
        ("6mo", "6 months", "6 minutes"),
        ("20 hrs/wk", "20 hours a week", "20 days a week"),
        ("5 mg", "5 milligrams", "5 micrograms"),
        ("tues", "Tuesday", "Thursday"),
        ("weds", "Wednesday", "Monday"),
        ("q3", "Q3", "Q4"),
    ],
)
def test_shorthand_may_be_written_out_but_not_changed(short, full, wrong):
    notes, quoted = NOTES.format(short), f"otherwise slips to {short}"
    assert not facts_that_stand(notes, EMAIL.format(full), "same", quoted)
    assert facts_that_stand(notes, EMAIL.format(wrong), "same", "launch 29 july")


@pytest.mark.parametrize(
    ("short", "wrong"), [("12 aug", "21 August"), ("1500h", "4pm"), ("3 wks", "3 months")]
)
def test_a_quotation_of_the_right_place_clears_no_other_value(short, wrong):
    assert facts_that_stand(NOTES.format(short), EMAIL.format(wrong), "same", f"slips to {short}")


@pytest.mark.parametrize(
    ("short", "full"), [("priya", "Priya"), ("nyc", "New York City"), ("msft", "Microsoft")]
)
def test_a_name_may_be_given_its_capitals_or_written_out(short, full):
    before, after = f"meet Ken re {short} deal", f"We will meet Ken about the {full} deal."
    assert not facts_that_stand(before, after, "same", before)


TRIP = (
    "The bus leaves on 23 May at 8:15 and is back at 17:30. Come ten minutes early. "
    "Pay within 2 weeks of the trip. Forms are due on 16 May."
)
SALIDA = "La salida será el 23 de mayo a las 8:15, y hay que llegar diez minutos antes. Se paga 7 días antes."


@pytest.mark.parametrize(
    ("text", "added", "formula", "holds"),
    [
        (TRIP, "Come at 8:05", "8:15 - 10 min", True),
        (TRIP, "Come at 8:05", "8:15 - 0:10 = 8:05", True),
        (TRIP, "Pay by 6 June", "23 May + 2 weeks", True),
        (TRIP, "Pay by 6 June", "23 May + 14 days", True),
        (TRIP, "The trip takes 9 hours 15 minutes", "17:30 - 8:15", True),
        (TRIP, "Forms are due 7 days early", "23 May - 16 May", True),
        (SALIDA, "Hay que llegar a las 8:05", "8:15 - 10 min", True),
        (SALIDA, "Se paga el 16 de mayo", "23 de mayo - 7 días", True),
        (TRIP, "Come at 8:00", "8:15 - 10 min", False),
        (TRIP, "Come at 8:00", "8:15 - 15 min", False),
        (TRIP, "Come at 8:35", "8:45 - 10 min", False),
        (TRIP, "Pay by 7 June", "23 May + 2 weeks", False),
        (TRIP, "Forms are due 7 weeks early", "23 May - 16 May", False),
        (TRIP, "Pay by 6 June", "23 May + 9999999999 weeks", False),
    ],
)
def test_a_time_or_date_that_is_worked_out_is_recomputed(text, added, formula, holds):
    assert bool(facts_that_stand(text, f"{text}\n\n{added}.", "derived", formula)) is not holds


@pytest.mark.parametrize(("time", "holds"), [("8:05", True), ("8:10", False)])
def test_a_quotation_of_a_time_and_its_offset_does_for_a_formula(time, holds):
    after = f"{SALIDA}\n\n- Hay que llegar a las {time}."
    assert (
        bool(facts_that_stand(SALIDA, after, "same", "a las 8:15, y hay que llegar diez minutos"))
        is not holds
    )


@pytest.mark.parametrize(("short", "full"), [("Thurs", "Thursday"), ("Fri", "Friday"), ("Tue", "Tuesday")])
def test_a_weekday_beside_its_date_may_be_written_out_but_not_changed(short, full):
    notes = f"shoot moved from Weds 12 May to {short} 13 May bc of tides"
    email = "The shoot has moved to {} 13 May because of the tides."
    assert not facts_that_stand(notes, email.format(full), "same", f"{short} 13 May")
    assert facts_that_stand(notes, email.format("Monday"), "same", f"{short} 13 May")
