"""The brief as typed: parts, relative lengths, layout, and what is left unchecked."""

import random

import pytest

import redraft
from redraft.brief.required import Requirements
from redraft.testing import ScriptedModel
from tests.brief.request.test_brief import BRIEFS, TRAPS
from tests.support.prose import inferred, prose_task

HUNDRED = "word " * 100
LONG = "The depot opens in May and will shorten most journeys."


def unchecked(request, **fields):
    return Requirements(prose_task(request, **fields)).brief.unchecked


@pytest.mark.parametrize(
    ("brief", "passes", "fails"),
    [
        ("Each bullet under 5 words.", f"{LONG}\n\n- It opens\n- Fares stay", f"- It opens\n- {LONG}"),
        ("Keep sentences under 5 words.", "It opens. Fares stay.", f"It opens. {LONG}"),
        ("At most 1 sentence per paragraph.", "It opens.\n\nFares stay.", "It opens. Fares stay."),
        ("Each section under 5 words.", "# A\n\nIt opens.\n\n# B\n\nSoon.", f"# A\n\nSoon.\n\n# B\n\n{LONG}"),
        ("The title must be under 5 words.", f"---\ntitle: Soon\n---\n\n{LONG}", f"# {LONG}\n\nSoon."),
        ("Keep the subject under 30 characters.", f"**Subject:** Soon\n\n{LONG}", f"Subject: {LONG}\n\nHi"),
        ("Put it in a table.", "| a | b |\n|---|---|\n| 1 | 2 |", "Bus | tram"),
        (
            "Use numbered steps.",
            "**Step 1:** Pay.\n\n**Step 2:** Ride.",
            "1.5 million ride.\n2.5 million pay.",
        ),
        ("Write 2 paragraphs, separated by ***.", "Up.\n\nOut.\n***\nIn.", "***\n\nUp.\n\nIn."),
        ("Write 2 parts, separated by ***.", "***Up*** now. *** In.", "Up.\n\n```\n***\n```\n\nIn."),
        ("Write 2 parts, separated by ---.", "---\ntitle: A\n---\nUp.\n---\nIn.", "a | b\n--- | ---\n1 | 2"),
        ("Write 2 parts, separated by a horizontal rule.", "Up.\n\n* * *\n\nIn.", "Up.\n\n-- In."),
        ("At most 1 emoji.", "Hi 👩‍👩‍👧", "Hi 🎉🎉"),
        ("No contractions.", "Dana's bus is late.", "It’s late."),
        ('Avoid "leverage".', "A lever.", "We are leveraging it."),
        ('Avoid "tapestry".', "A tape.", "Rich tapestries."),
        ('Avoid "car".', "We are caring.", "Two cars."),
        ('Avoid "plan".', "A plane.", "We planned it."),
    ],
)
def test_a_rule_separates_texts(brief, passes, fails):
    check = Requirements(prose_task(brief)).check
    assert [finding.status for finding in check(passes) + check(fails)] == ["pass", "fail"]


def test_a_heading_may_be_a_label_but_not_a_word_in_passing():
    check = Requirements(prose_task("Use the headings Cost, Risk and Plan.")).check
    assert [f.status for f in check("## 1. Cost\n\nRisk: low.\n\nPlan ahead.")] == ["pass", "pass", "fail"]


def test_a_ban_given_with_require_is_for_that_form_alone():
    assert redraft.check("We are leveraging it.", require=["avoid=leverage"]).passed


@pytest.mark.parametrize(
    ("asked", "limits"),
    [
        ("Cut this by half.", (None, 57)),
        ("Halve it.", (None, 57)),
        ("Cut it in half", (None, 57)),
        ("Trim the email by a third, please.", (None, 71)),
        ("Shorten it to a quarter of its length.", (None, 28)),
        ("Make it at least 20% shorter.", (None, 80)),
        ("Cut 40 words.", (None, 66)),
        ("Make it twice as long.", (170, 230)),
        ("Cut the intro by half.", (None, None)),
        ("Say that we will cut prices by half.", (None, None)),
        ("Do not cut it by half.", (None, None)),
    ],
)
def test_a_length_relative_to_the_draft(asked, limits):
    brief = Requirements(prose_task(asked, draft=HUNDRED)).brief
    assert (brief.min_words, brief.max_words) == limits


@pytest.mark.parametrize(
    "asked", ["Cut this by half.", "Shorten it.", "Make it shorter.", "Warm it up, but no longer."]
)
def test_longer_is_worse_when_asked_to_cut(asked):
    longer = LONG.replace("most", "a great many of the")
    assert redraft.compare(LONG, longer, request=asked).verdict == "worse"


def test_one_text_alone_is_not_held_to_half_of_itself():
    result = redraft.check(LONG, request="Cut this by half.")
    assert (result.passed, result.unchecked) == (True, ("Cut this by half",))


@pytest.mark.parametrize(
    "asked", ["Only facts from the source.", "Summarise it using only the source.", "Stick to my notes."]
)
def test_only_the_source_makes_grounding_required(asked):
    text = "The depot opens in May with 40 buses."
    assert redraft.check(text, request="Summarise it.", source=LONG).passed
    assert not redraft.check(text, request=asked, source=LONG).passed
    assert redraft.check(LONG, request=asked, source=LONG).unchecked == ()
    assert redraft.check(text, request=asked).unchecked


@pytest.mark.parametrize(
    ("asked", "left"),
    [
        ("Depot update for staff. Don't go over 100 words.", ()),
        ("Blog post: my toddler only knows 50 words and I'm worried", ()),
        ("Write a help article. A username must be at most 20 characters.", ()),
        ("Schreibe eine E-Mail an Dana.", ()),
        ("Depot note in British spelling, under 50 words", ("in British spelling",)),
        ("Write a post. No emoji or jargon.", ("jargon",)),
        ("Write three tweets under 280 characters.", ("under 280 characters",)),
        ("Write at most 50 words. Write at least 200 words.", ("at most 50 words", "at least 200 words")),
        ("Describe the depot. My editor wants 90 words.", ("My editor wants 90 words",)),
        ("Beschreibe das Depot, höchstens zwei Sätze.", ("höchstens zwei Sätze",)),
    ],
)
def test_what_no_check_covers_is_named_in_its_own_words(asked, left):
    assert unchecked(asked) == left


def test_what_is_not_inferred_is_unchecked_unless_it_is_required():
    assert unchecked("Explain tides in 50 words.", infer=False) == ("50 words",)
    assert unchecked("Explain tides in 50 words.", infer=False, require=("words=..50",)) == ()


def test_a_run_names_it_too_and_asks_the_critic():
    model = ScriptedModel(draft=LONG, critique={"summary": "Fine.", "problems": []})
    run = redraft.run("Describe the depot. Use British spelling.", model=model)
    assert run.unchecked == ("Use British spelling",)
    assert run.model_dump()["unchecked"] == run.unchecked
    assert 'the instruction "Use British spelling"' in model.prompts[1]


@pytest.mark.parametrize("seed", range(3))
def test_unchecked_is_in_the_requests_words_and_apart_from_the_checks(seed):
    rng = random.Random(seed)
    briefs = [brief for brief, _ in BRIEFS] + TRAPS
    for _ in range(100):
        words = " ".join(rng.sample(briefs, 3)).split(" ")
        words[rng.randrange(len(words))] = rng.choice(["{}", "(", ",", "und", "half", "each", "三", "0"])
        request = " ".join(words)
        required = Requirements(prose_task(request, draft=HUNDRED))
        origins = {finding.origin for finding in required.check("Some text.")}
        assert len(required.brief.checklist) <= 6, request
        for words in required.brief.unchecked:
            assert words not in origins, request
            assert words.rstrip(")") in request.replace("\n", " ") or '"…"' in words, request


@pytest.mark.parametrize("seed", range(3))
def test_a_limit_is_required_of_the_text_and_never_of_another_subject(seed):
    rng = random.Random(seed)
    for _ in range(60):
        number, unit = rng.randrange(30, 900), rng.choice(["words", "characters", "sentences"])
        rest = f"{rng.choice(['must be', 'should be', 'needs to be'])} at most {number} {unit}."
        task = rng.choice(["Write a note on owls.", "Describe our app.", "A memo for staff."])
        other = "".join(rng.choices("bcdfgklm", k=6))
        assert inferred(f"{task} {rng.choice(['It', 'Your answer'])} {rest}") == {f"{unit}=..{number}"}
        assert inferred(f"{task} {rng.choice(['A', 'The', 'Their'])} {other} {rest}") == set()


def test_a_text_that_drops_the_divider_is_not_better_for_its_blank_lines():
    brief = "Write 2 paragraphs. Separate them with ***."
    divided, plain = f"{LONG}\n\nFares stay.\n\n***\n\nCome and see.", f"{LONG} Fares stay.\n\nCome and see."
    assert redraft.compare(divided, plain, request=brief).verdict == "worse"
    assert not unchecked(brief)


@pytest.mark.parametrize(
    ("brief", "text", "fixed"),
    [
        (
            "Write 3 stanzas, separated by ***.",
            "Up\nwe go\n\nOut\n***\nIn",
            "Up\nwe go\n\n***\n\nOut\n\n***\n\nIn",
        ),
        ("Write 3 stanzas, separated by ***.", "Up\n\nIn", None),
        ("Write 3 paragraphs, separated by ***.", "# Title\n\nUp.\n\nIn.", None),
        ("Write 2 letters, separated by ***.", "Up.\n\nIn.", None),
    ],
)
def test_a_program_puts_the_divider_in_only_where_blank_lines_show_the_parts(brief, text, fixed):
    fix = Requirements(prose_task(brief)).fix(text)
    assert (fix and fix.text) == fixed


@pytest.mark.parametrize(
    "brief",
    [
        "Summarize in two paragraphs the article delimited by ###.",
        "Summarize my notes in one paragraph. The sections are separated by ---.",
        "Write a style guide for authors. Authors should separate sections with ***.",
        "Remove the dividers from the paragraphs separated by ***.",
        "Merge these three paragraphs separated by *** into one paragraph.",
        "Write 3 paragraphs. Use blank lines instead of using *** between paragraphs.",
        "Write 3 paragraphs. I hate paragraphs separated by ---.",
        "Write two emails, each with three paragraphs, separated by ***.",
        "Write two poems of 3 stanzas, separated by ***.",
        "Write 3 paragraphs in English and then the French translation, separated by ---.",
        "Write 3 flashcards, with question and answer separated by ||.",
        "Write 3 paragraphs separated by *** or ---.",
        "Write 3 bullets separated by ---.",
        "Write 3 paragraphs separated by ***. Actually, make it 4 paragraphs.",
    ],
)
def test_a_doubtful_divider_is_not_required(brief):
    assert not any("divided" in rule for rule in inferred(brief))


@pytest.mark.parametrize(
    ("parts", "text", "count"),
    [
        ("paragraphs, separated by ---", "Tea is good --- very good --- and warm.", 1),
        ("paragraphs, separated by ---", "Good --- very.\n\n---\n\nWarm.", 2),
        ("paragraphs, separated by ***", "One inn has *** and one has *** too.", 1),
        ("paragraphs, separated by ***", "# Tea\n\n***\n\nGood.\r\n\r\n* * *\r\n\r\nWarm.", 2),
        ("sections, separated by ###", "### One\nUp.\n\n###\n\n### Two\nIn.", 2),
        ("sections, separated by ===", "One\n===\nUp.\n\n===\n\nTwo\n===\nIn.", 2),
        ("taglines, separated by ||", "Fresh daily||Warm bread || Good crumbs", 3),
        ("parts, separated by a horizontal rule", "Up.\n\n-- \nAl", 1),
    ],
)
def test_only_a_mark_that_divides_is_counted(parts, text, count):
    (finding,) = Requirements(prose_task(f"Write 3 {parts}.")).check(text)
    assert finding.value == count


def test_bold_in_a_brief_is_no_divider():
    assert inferred("Write a ***short*** note in **two paragraphs**.") == {"paragraphs=2"}
