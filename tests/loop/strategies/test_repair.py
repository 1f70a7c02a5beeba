"""Harm goes back to the reviser. A program splices only where the layout stayed, or else holds back."""

import json
import random
import re

import pytest

import redraft
from redraft import ModelError, steps
from redraft.api import choice
from redraft.core.profile import Profile
from redraft.frontends.mcp.outputs import RunOutput
from redraft.report import markdown
from redraft.report.layout.run import run_receipt
from redraft.runs.journal import Journal
from redraft.text.document.parse import parse
from tests.support.readers import always, reader, reviser
from tests.support.script import steps_of

ASKED = "Make this easier to scan."
DRAFT = "The hall seats 120 guests, and it costs $400 a day. We lock the doors at night."
SOUND = "- Seats: 120 guests\n- Cost: $400 a day\n- We lock the doors at night."
HARMFUL = SOUND.replace("400", "450")
IN_PLACE = "The hall seats 120 guests and costs $450 a day. The doors are locked at night."


def edit(revisions, script=None, draft=DRAFT, **options):
    def answer(flag):
        return ("harm", "The price is another.") if "450" in flag else ("asked", ASKED)

    model = reviser(revisions, script or reader(answer))
    return redraft.run(ASKED, draft=draft, model=model, **options), model


def test_the_reviser_gets_its_own_revision_with_the_harm_quoted():
    run, model = edit([HARMFUL, SOUND])
    assert (run.text, run.verdict, run.held_back) == (SOUND, "better", None)
    assert steps_of(run) == ["critique", "revise", "meaning", "revise", "meaning"]
    repair = model.prompts[3]
    assert f"<draft>\n{DRAFT}" in repair and f"<revision>\n{HARMFUL}" in repair
    assert "$450" in repair.partition("faults:")[2] and "The price is another" in repair


def test_while_a_round_is_left_no_program_splices():
    run, _ = edit([IN_PLACE, IN_PLACE.replace("450", "400")])
    assert run.text == IN_PLACE.replace("450", "400") and not any(v.origin == "fix" for v in run.versions)


@pytest.mark.parametrize("options", [{"rounds": 1}, {"rounds": 3}])
def test_a_sentence_goes_back_once_no_repair_is_to_be_had(options):
    run, _ = edit(IN_PLACE, **options)
    assert run.text == DRAFT.replace("We lock the doors", "The doors are locked")
    assert run.held_back.text == IN_PLACE
    assert steps_of(run).count("revise") == min(options["rounds"], 2)


def test_a_small_model_is_not_asked_to_repair():
    model = reviser(IN_PLACE)
    model.profile = Profile(small=True)
    run = redraft.run(ASKED, draft=DRAFT, model=model)
    assert run.versions[2].origin == "fix" and "$400" in run.text


def test_a_repair_that_fails_leaves_the_draft_and_the_revision_on_offer():
    run, _ = edit([HARMFUL, ModelError("No credit.", "credit")])
    assert (run.text, run.stop_reason, run.held_back.text) == (DRAFT, "error", HARMFUL)


def test_an_objection_stands_if_the_repair_cannot_be_read():
    reversed_ = DRAFT.replace("lock", "open")
    objects = reader(pairs=[{"before": "We lock", "after": "We open", "reason": "It is the reverse."}])
    replies = iter([objects])

    def script(prompt):
        return next(replies, lambda prompt: ModelError("Down.", "rejected"))(prompt)

    assert "open" not in edit([reversed_, reversed_.replace("hall", "room")], script)[0].text


def test_a_flag_that_was_cleared_is_not_put_again():
    total = f"{HARMFUL}\n- That is $3.33 a guest."

    def answer(flag):
        return (
            ("derived", "400 / 120")
            if "3.33" in flag[:30]
            else ("harm", "")
            if "450" in flag
            else ("asked", ASKED)
        )

    run, model = edit([total, total.replace("450", "400")], reader(answer))
    assert run.text == total.replace("450", "400") and run.versions[2].findings[-1].status == "pass"
    assert "3.33" not in model.prompts[3].partition("faults:")[2] + model.prompts[4].partition("Flags")[2]


def test_step_by_step_the_next_revision_mends_the_one_held_back():
    model = reviser(
        [HARMFUL, SOUND], reader(lambda flag: ("harm", "") if "450" in flag else ("asked", ASKED))
    )
    run = steps.revise(steps.draft(ASKED, draft=DRAFT, model=model), model=model)
    assert run.held_back.text == HARMFUL
    assert steps.revise(run, model=model).text == SOUND


def test_a_passage_is_mended_in_the_text_as_it_now_stands():
    draft = "\n\n".join(f"Room {n} is really rather plain. " * 20 + f"It costs ${n}00." for n in (1, 2, 3))

    def revise(prompt):
        passage = re.search(r"<passage>\n(.*?)\n</passage>", prompt, re.S)[1].replace("really rather ", "")
        return passage if "faults:" in prompt else passage.replace("$100", "$450")

    model = reviser(revise, reader(lambda flag: ("harm", "") if "450" in flag else ("asked", ASKED)))
    model.window = 1500
    run = redraft.run(ASKED, draft=draft, model=model, save=True)
    assert len(run.versions[0].passages) > 1
    assert (run.text, run.verdict) == (draft.replace("really rather ", ""), "better")
    with Journal() as journal:
        assert journal.load(run.id).versions == run.versions


async def test_a_revision_that_is_held_back_is_plain_in_every_view_and_can_be_taken():
    model = reviser(HARMFUL, always("harm", "The price is another."))
    run = await redraft.arun(ASKED, draft=DRAFT, model=model)
    assert (run.text, run.verdict, run.held_back.text) == (DRAFT, "same", HARMFUL)
    for view in (markdown.markdown(run_receipt(run)), run._repr_html_()):
        assert "held back" in view and run.held_back.command in view and "The price is another" in view
    assert (
        json.loads(run.model_dump_json())["held_back"]["text"] == RunOutput.of(run).held_back.text == HARMFUL
    )

    offer = choice.offer_of(run, choice.HELD_BACK)
    taken = await choice.choose(run, offer, [change.number for change in offer.changes])
    assert (taken.text, taken.verdict, taken.held_back) == (HARMFUL, "worse", None)


ITEMS = [("kettle", 40, "Leeds"), ("toaster", 25, "York"), ("blender", 65, "Hull"), ("freezer", 310, "Derby")]


def restructured(rng):
    """A draft, and a revision in other layouts in which one thing is wrong."""
    groups = [rng.sample(ITEMS, rng.randint(1, 2)) for _ in range(rng.randint(1, 3))]

    def layout(group, kind, number):
        said = [f"The {name} costs ${price + number} in {town}." for name, price, town in group]
        rows = "".join(f"\n| {name} | ${price + number} | {town} |" for name, price, town in group)
        return {
            "prose": " ".join(said),
            "table": f"| Item | Price | Town |\n|---|---|---|{rows}",
            "list": "\n".join(f"- {name}: ${price + number}, {town}" for name, price, town in group),
            "steps": "\n".join(f"{place}. {sentence}" for place, sentence in enumerate(said, 1)),
            "headings": "\n\n".join(
                f"## {name}, ${price + number}\n\nIt is in {town}." for name, price, town in group
            ),
            "fence": "```\n"
            + "\n".join(f"{name} {price + number}" for name, price, _ in group)
            + f"\n```\n\n{said[0]}",
        }[kind]

    kinds = ["prose", "prose", "table", "list", "steps", "headings", "fence"]
    draft, revision = (
        "\n\n".join(layout(group, rng.choice(among), number) for number, group in enumerate(groups))
        for among in (["prose", "prose", "prose", *kinds], kinds)
    )
    fault = rng.choice([(r"\$\d+", "$999"), ("costs", "never costs"), ("Leeds|York|Hull|Derby", "Oslo")])
    return draft, re.sub(*fault, revision.replace("The ", "Our "), count=1)


def structure(text):
    blocks = parse(text).blocks
    return [
        (b.kind, b.level, [row.count("|") for row in b.text.split("\n") if b.kind == "table"]) for b in blocks
    ]


def test_with_no_reader_the_result_is_the_draft_or_keeps_the_revisions_structure():
    spliced = held = 0
    for seed in range(150):
        draft, revision = restructured(random.Random(seed))
        run = redraft.run(ASKED, draft=draft, model=reviser(revision), judge=False, rounds=1)
        assert run.text == draft or structure(run.text) == structure(revision), seed
        assert "$999" not in run.text, seed
        spliced += run.text not in (draft, revision)
        held += run.held_back is not None
    assert spliced > 5 and held > 50


def test_the_reviser_of_code_gets_its_own_candidate_and_not_the_lint_of_a_restoration():
    draft = "def mean(a: int, b: int) -> float:\n    return (a + b) / 2\n"
    harmful = "from math import floor\n\n\n" + draft.replace("(a + b) / 2", "floor((a + b) / 2)")
    model = reviser(f"```python\n{harmful}```", reader())
    redraft.run("Tidy this, with the same results.", recipe="code", draft=draft, model=model, rounds=2)
    again = next(prompt for prompt in model.prompts if "Your last revision" in prompt)
    assert "+    return floor((a + b) / 2)" in again and "F401" not in again
    assert "mean(" in again.partition("It was turned down")[2]
