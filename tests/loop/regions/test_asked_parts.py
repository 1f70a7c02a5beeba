"""What is sent for revision, what is put back and what `kept` protects all follow one reading."""

import re

import pytest

import redraft
from redraft.core.profile import Profile
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY, bees

FRONT = "---\ntitle: Bees\ncategory: Insects\ndraft: true\n---\n\n"
BLOCK = "```python\nprint(sum(hives) - 1)\n```"


def post(sections=1):
    prose = "\n\n".join(f"## Part\n\n{bees(4, n % 4)}" for n in range(sections))
    return f"{FRONT}{prose}\n\n{BLOCK}\n\nThat is really all there is to it.\n"


def edited(request, draft, change, *, small=False):
    def revise(prompt):
        return change(re.search(r"<(passage|draft)>\n(.*)\n</\1>", prompt, re.DOTALL)[2])

    model = ScriptedModel(critique=FAULTY, revise=revise)
    model.profile = Profile(small=small)
    return redraft.run(request, draft=draft, model=model, rounds=1, judge=False), model


@pytest.mark.parametrize(("sections", "small"), [(1, False), (1, True), (60, False)])
@pytest.mark.parametrize(
    ("asked", "old", "new"),
    [
        ("Fix the bug in the script.", " - 1)", ")"),
        ("Change the title to Hive Life", "title: Bees", "title: Hive Life"),
        ("Set draft to false.", "draft: true", "draft: false"),
    ],
)
def test_the_part_that_was_asked_for_changes(asked, old, new, sections, small):
    run, _ = edited(asked, post(sections), lambda text: text.replace(old, new), small=small)
    assert run.text == post(sections).replace(old, new)
    assert run.passed


def test_the_reviser_is_not_told_to_leave_what_it_must_fix():
    _, model = edited("Fix the bug in the script.", post(), str)
    assert "unless the request calls for it" in model.prompts[1]
    _, model = edited("Fix the bug in the script.", post(), str, small=True)
    assert "Leave links and Markdown marks as they are." in model.prompts[1]


@pytest.mark.parametrize("asked", ["Tighten this.", "Tighten the text around the code.", "Cut it by half."])
def test_other_edits_leave_both_alone_and_say_what_was_put_back(asked):
    run, model = edited(asked, post(), lambda text: text.replace("really ", "").replace(" - 1)", ")"))
    assert run.text == post().replace("really ", "")
    assert "put back the code block" in run.versions[run.best].fixes[0]
    assert not any("title: Bees" in prompt for prompt in model.prompts)


@pytest.mark.parametrize(
    ("asked", "stays"), [("Improve the title.", True), ("Drop the front matter.", False)]
)
def test_front_matter_is_not_lost_for_the_sake_of_one_field(asked, stays):
    run, _ = edited(asked, post(), lambda text: text.removeprefix(FRONT))
    assert run.text == (post() if stays else post().removeprefix(FRONT))
