"""Sound sums and roundings are cleared in any locale, and a seeded replacement never is."""

import random
import re

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.loop.actions.test_meaning import REVISIONS
from tests.prose.facts.test_verification import facts_that_stand
from tests.support.readers import always, reader

WORKS = "La obra cuesta 18.600 euros, de los que 9.000 salen del fondo. El resto lo pagan las 32 viviendas."
MISSED = "In the card group, 11.8% of the visits were missed, and it cost £1,214,000 in all."


@pytest.mark.parametrize(("each", "holds"), [("300", True), ("310", False)])
@pytest.mark.parametrize("formula", ["(18600 - 9000) / 32", "9.600 / 32", "9600 euros / 32"])
def test_a_sum_with_decimal_commas_may_feed_the_next(formula, each, holds):
    script = reader(lambda flag: ("derived", "18.600 - 9.000" if '"9.600' in flag[:20] else formula))
    after = f"{WORKS} Quedan 9.600, es decir, {each} euros por vivienda."
    result = redraft.compare(WORKS, after, request="Acláralo.", judge_model=ScriptedModel(meaning=script))
    assert (result.verdict == "better") is holds


@pytest.mark.parametrize(
    ("old", "new", "holds"),
    [
        ("11.8%", "about 12 in every 100", True),
        ("11.8%", "one in eight", True),
        ("11.8%", "12%", True),
        ("£1,214,000", "£1.2 million", True),
        ("11.8%", "about 15 in every 100", False),
        ("11.8%", "one in five", False),
        ("11.8%", "over 12%", False),
        ("£1,214,000", "£1.3 million", False),
        ("£1,214,000", "$1.2 million", False),
    ],
)
def test_a_figure_may_be_rounded_or_said_as_a_share(old, new, holds):
    assert bool(facts_that_stand(MISSED, MISSED.replace(old, new), "same", old)) is not holds


def test_a_bare_hour_may_be_given_its_half_of_the_day():
    before = "mtg at 10am\n\nno drilling before 9"
    assert not facts_that_stand(before, before + " am", "same", "no drilling before 9")
    assert facts_that_stand(before + " pm", before + " am", "same", "no drilling before 9 pm")


@pytest.mark.parametrize(("total", "verdict"), [("$54.90", "better"), ("$55.90", "worse")])
def test_a_total_that_was_asked_for_is_recomputed(total, verdict):
    before = "The kettle cost $39.90. Delivery cost $15.00."
    model = ScriptedModel(meaning=always("derived", "39.90 + 15.00"))
    result = redraft.compare(
        before, f"{before} That is {total}.", request="Add the total.", judge_model=model
    )
    assert result.verdict == verdict


SWAPS = {"October": "August", "June": "May", "März": "April", "Friday": "Monday", "Halden": "Holden"}
SWAPS |= {"Priya": "Anita", "Kofi": "Kwame", "hours": "days", "three": "seven", "£": "$"}


@pytest.mark.parametrize(
    "row", [row for row in REVISIONS if row["recipe"] == "text"], ids=lambda row: row["request"][:24]
)
def test_no_seeded_replacement_gets_past_a_reader_that_quotes_what_is_irrelevant(row):
    rng, text = random.Random(0), row["revision"]
    places = list(re.finditer(rf"\d[\d,]*\d|\d|{'|'.join(SWAPS)}", text))
    for place in rng.sample(places, min(10, len(places))):
        new = SWAPS.get(place[0]) or place[0][:-1] + str((int(place[0][-1]) + 3) % 10)
        after = text[: place.start()] + new + text[place.end() :]
        answer, evidence = rng.choice([("asked", row["request"]), ("same", row["draft"][:60])])
        standing = facts_that_stand(row["draft"], after, answer, evidence, request=row["request"])
        assert any(new in written for written in standing), after[place.start() - 30 : place.end() + 30]
