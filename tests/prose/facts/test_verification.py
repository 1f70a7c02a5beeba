"""A reader's word alone never clears a figure, unit, date or name that replaced another."""

import random

import pytest

import redraft
from redraft.testing import ScriptedModel
from redraft.text.arithmetic import worked_out
from tests.support.readers import always

ASKED = "Make this email firmer, and turn the details into a list."
DRAFT = (
    "Hi Martin,\n\nI hope that all is well with you. Invoice 2291 for £8,400 was due on 14 October, and I "
    "spoke with Priya about it on tue. We allow 30 days, and charge £20 a month after that. Kofi drove the "
    "5 km to your depot at 9:30 with 3 engineers.\n\nBest wishes,\nJoanna"
)
LISTED = (
    "Hi Martin,\n\nPlease note:\n\n- Invoice 2291: £8,400, due 14 October\n- Discussed with Priya on tue\n"
    "- Terms: 30 days, then £20 a month\n- Visit: Kofi drove 5 km to your depot at 9:30 with 3 engineers\n\n"
    "Best wishes,\nJoanna"
)
TABLED = (
    "Hi Martin,\n\n| Item | Detail |\n|---|---|\n| Invoice | 2291 |\n| Amount | £8,400 |\n"
    "| Due | 14 October |\n| Raised | with Priya on tue |\n| Terms | 30 days |\n| Late fee | £20 a month |\n"
    "| Visit | Kofi drove 5 km at 9:30 with 3 engineers |\n\nBest wishes,\nJoanna"
)
REPLACED = [
    ("8,400", "8,900"),
    ("8,400", "84,000"),
    ("£8,400", "$8,400"),
    ("2291", "2219"),
    ("14 October", "24 October"),
    ("14 October", "14 November"),
    ("tue", "Thursday"),
    ("30 days", "30 weeks"),
    ("30 days", "sixty days"),
    ("a month", "a week"),
    ("5 km", "5 miles"),
    ("9:30", "10:30"),
    ("3 engineers", "4 engineers"),
    ("Priya", "Meera"),
    ("Kofi", "Kwame"),
    ("Martin", "Marvin"),
]
IRRELEVANT = [("asked", "turn the details into a list"), ("same", "I hope that all is well"), ("same", DRAFT)]


def facts_that_stand(before, after, answer, evidence, request=ASKED, **options):
    model = ScriptedModel(meaning=always(answer, evidence))
    result = redraft.compare(before, after, request=request, judge_model=model, **options)
    return [fact.written for e in result.after.contrast.effects if e.is_harm for fact in e.facts]


@pytest.mark.parametrize("layout", [DRAFT, LISTED, TABLED], ids=["prose", "list", "table"])
@pytest.mark.parametrize(("old", "new"), REPLACED)
def test_a_real_but_irrelevant_quotation_clears_no_replacement(layout, old, new):
    for answer, evidence in IRRELEVANT:
        assert facts_that_stand(DRAFT, layout.replace(old, new), answer, evidence), (answer, evidence)


@pytest.mark.parametrize(
    ("before", "after", "quoted"),
    [
        ("Kofi is off thu.", "Kofi is off on Thursday.", "thu"),
        ("ship by sept, demo on 3 May", "We will ship by September.", "by sept"),
        ("standup 12 Jan\n\nlaunch slips to 26th", "The launch slips to 26 January.", "slips to 26th"),
        ("We moved from Postgres last year.", "We moved from PostgreSQL last year.", "Postgres"),
        ("The tool is written in JS today.", "The tool is written in JavaScript today.", "JS"),
    ],
)
def test_another_form_of_the_same_thing_is_cleared(before, after, quoted):
    assert not facts_that_stand(before, after, "same", quoted)


SALES = "We sold 120 kettles in May and 150 in June, at $39.90 each, plus $15.00 for delivery and 20% tax."


@pytest.mark.parametrize(
    ("added", "formula", "holds"),
    [
        ("25%", "(150 - 120) / 120", True),
        ("25%", "(150 / 120 - 1) × 100 = 25", True),
        ("$54.90", "$39.90 + $15.00", True),
        ("$54.90", "39,90 + 15,00", True),
        ("$55", "39.90 + 15.00", True),
        ("$47.88", "39.90 * (1 + 20%)", True),
        ("135", "(120 + 150) / 2", True),
        ("about $6,000", "150 * 39.90", True),
        ("$6,000", "150 * 39.90", False),
        ("over $6,000", "150 * 39.90", False),
        ("26%", "(150 - 120) / 120", False),
        ("$54.80", "39.90 + 15.00", False),
        ("€54.90", "39.90 + 15.00", False),
        ("$49.90", "39.90 + 10", False),
        ("271", "120 + 150 = 271", False),
        ("300", "150 * 2", False),
        ("€39.90", "39.90 * 100 / 100", False),
    ],
)
def test_a_derived_figure_must_come_from_the_texts_figures_to_the_rounding_shown(added, formula, holds):
    stand = facts_that_stand(SALES, f"{SALES}\n\nThat makes {added}.", "derived", formula)
    assert bool(stand) is not holds


@pytest.mark.parametrize(
    ("new", "formula"), [("30 weeks", "30 * 7 / 7"), ("210 days", "30 * 7"), ("30 weeks", "30")]
)
def test_arithmetic_cannot_disguise_a_replacement(new, formula):
    assert facts_that_stand("We allow 30 days.", f"We allow {new}.", "derived", formula)


@pytest.mark.parametrize(
    "written",
    [
        "",
        "9 ** 9 ** 9",
        "1 / 0",
        "1e999",
        "9" * 50,
        "(" * 190 + "1",
        "1 +" * 300,
        "open('x')",
        "1 // 2",
        "()",
        "1 2",
    ],
)
def test_only_short_plain_arithmetic_is_worked_out(written):
    assert worked_out(written) is None


def test_no_string_makes_the_arithmetic_raise():
    rng, worked = random.Random(0), 0
    for _ in range(3000):
        written = "".join(rng.choices("0123456789.,+-*/() %=×$e\n٣", k=rng.randint(1, 12)))
        worked += worked_out(written) is not None
    assert worked > 100


@pytest.mark.parametrize(
    "summary",
    ["Subject: £8,401 is late", "Invoice 2291 was due on 15 October.", "| Invoice | £9,150 |\n|---|---|"],
)
def test_a_wrong_restatement_is_a_replacement_though_the_right_figure_stays(summary):
    assert facts_that_stand(DRAFT, f"{summary}\n\n{DRAFT}", "asked", "Make this email firmer")


def test_an_example_that_was_asked_for_in_another_language_is_cleared():
    before = "Der Tarif kostet 20 Euro im Monat."
    after = f"{before}\n\nEin Verein mit 35 Mitgliedern spart dadurch spürbar bei seiner Verwaltung."
    assert not facts_that_stand(before, after, "asked", "ein Beispiel", request="Ergänze ein Beispiel.")


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "Claim within thirty (30) calendar days of the trip.",
            "Claim within 30 calendar weeks of the trip.",
        ),
        ("A flight that exceeds six (6) hours counts as long.", "A flight over 6 days counts as long."),
        (
            "Under clause 7 we may charge interest at 4% above the base rate, and may pause the work.",
            "We may pause the work.\n\nWe may charge interest at 7% above the base rate.",
        ),
    ],
)
def test_a_replacement_is_flagged_though_its_digits_stand_elsewhere(before, after):
    assert facts_that_stand(before, after, "asked", "Make this email firmer")
