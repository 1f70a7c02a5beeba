"""A harmed sentence is put back, and nothing else is."""

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY


def edited(request, draft, revision):
    return redraft.run(request, draft=draft, model=ScriptedModel(critique=FAULTY, revise=revision), rounds=1)


def test_the_good_part_of_a_cut_is_kept():
    draft = "We are very, very sorry indeed about the long outage. We cannot promise that it is over."
    run = edited("Cut this to 14 words at most.", draft, "We are sorry. We promise it is over.")
    assert (run.text, run.verdict) == ("We are sorry. We cannot promise that it is over.", "better")
    assert run.versions[run.best].fixes[0].startswith('put back a sentence: the negation "cannot" was lost')


@pytest.mark.parametrize(
    ("draft", "revision"),
    [
        ("Teh shop is shut. Bring a hat. Dogs bark.", "The shop is shut. Dogs bark."),
        ("Bring a hat. Teh shop is shut.", "The shop is shut."),
        ("Teh shop is shut.\n\nBring a hat. Dogs bark.", "The shop is shut.\n\nDogs bark."),
        ("Teh shop is shut.\n\nBring a hat.\n\nDogs bark.", "The shop is shut.\n\nDogs bark."),
        ("- Bring a hat\n- Pack lunch\n- Teh shop is shut", "- The shop is shut"),
        ("- Teh shop is shut\n- Bring a hat. Dogs bark.", "- The shop is shut\n- Dogs bark."),
        (
            "# Trip\n\nTeh shop is shut.\n\n- Bring a hat\n- Pack lunch",
            "# Trip\n\nThe shop is shut.\n\n- Pack lunch",
        ),
        ("Teh shop is shut. Dogs bark.", "Good news! The shop is shut. Come soon. Dogs bark."),
    ],
)
def test_it_goes_back_in_its_place(draft, revision):
    assert edited("Fix the typos.", draft, revision).text == draft.replace("Teh", "The")


@pytest.mark.parametrize(
    ("draft", "revision"),
    [
        ("- Teh shop is shut", "- Bring a hat\n- The shop is shut\n- Pack lunch"),
        ("Teh gate is shut. We sell tea. We do not sell cake.", "The gate is shut. We sell tea and cake."),
        (
            "Teh gate is shut. We sell tea but not cake or buns.",
            "The gate is shut. We sell tea. We sell cake and buns.",
        ),
    ],
)
def test_nothing_is_spliced_where_the_sentences_do_not_pair(draft, revision):
    run = edited("Fix the typos.", draft, revision)
    assert (run.text, run.held_back.text) == (draft, revision)
