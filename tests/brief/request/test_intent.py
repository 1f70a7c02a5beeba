import pytest

from redraft.brief.request import Form, Goal, intent_of
from tests.support.prose import prose_task

DRAFT = "---\ntitle: Bees\ncategory: Insects\nsummary: Hives\ndraft: true\n---\n\nBees dance.\n"


def intent(request):
    return intent_of(prose_task(request, draft=DRAFT))


def test_a_request_is_read_once():
    assert intent("Use 3 sentences.").rules is intent("Use 3 sentences.").rules


@pytest.mark.parametrize(
    ("asked", "parts"),
    [
        ("Fix the off-by-one error in the Python function.", {"code"}),
        ("Add comments to the code.", {"code"}),
        ("Make the snippet use pathlib.", {"code"}),
        ("The script crashes. Fix it.", {"code"}),
        ("Change the category to Farming", {"field"}),
        ('The title should be "Hive life".', {"field"}),
        ("Make the title catchier.", {"field", "heading"}),
        ("Make this code review shorter.", set()),
        ("Give it a better title.", {"field", "heading"}),
        ("Update the metadata and fix the links.", {"front matter", "link"}),
        ("Fix the typos, but don't touch the code or the front matter.", set()),
        ("Make sure the code is unchanged.", set()),
        ("Improve this code review.", set()),
        ("Change the draft to be friendlier, and shorten the summary.", set()),
    ],
)
def test_the_parts_that_are_to_be_edited(asked, parts):
    assert intent(asked).edits == parts


def test_a_summary_may_lose_parts_that_nobody_asked_to_edit():
    summary = intent("Summarise it.")
    assert not summary.edits
    assert {"front matter", "code", "link"} <= summary.may_change


@pytest.mark.parametrize(
    ("asked", "goals"),
    [
        ("Fix the typos and trim it.", {Goal.SHORTEN, Goal.PROOFREAD, Goal.CUT}),
        ("Fix the typos. Do not cut.", {Goal.PROOFREAD}),
        ("Put it into French.", {Goal.TRANSLATE}),
        ("Keep the quotations in French.", set()),
        ("Add an example.", {Goal.ADD}),
    ],
)
def test_goals(asked, goals):
    assert intent(asked).goals == goals


def test_pasted_material_asks_for_no_form():
    assert intent("Write a poem.").forms == {Form.VERSE}
    assert intent("Proofread this text:\n\nShe sang a song and wrote a poem.").forms == set()
