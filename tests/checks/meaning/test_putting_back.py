"""A harmed sentence is put back, and nothing else is."""

import random

import pytest

import redraft
from redraft.checks.sentences.undoing import Sentences, Versions
from redraft.core.effects import undone
from redraft.testing import ScriptedModel
from tests.support.script import FAULTY, SENTENCES


def edited(request, draft, revision):
    return redraft.run(request, draft=draft, model=ScriptedModel(critique=FAULTY, revise=revision), rounds=1)


def test_the_good_part_of_a_cut_is_kept():
    draft = "We are very, very sorry indeed about the long outage. We cannot promise that it is over."
    run = edited("Cut this to 14 words at most.", draft, "We are sorry. We promise it is over.")
    assert (run.text, run.verdict) == ("We are sorry. We cannot promise that it is over.", "better")
    assert run.versions[run.best].fixes[0].startswith('put back a sentence: the negation "not" was lost')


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
        (
            "Teh shop is shut. Dogs bark.",
            "Good news! The shop is shut. Come soon. Dogs bark.\n\nCheers, all.",
        ),
        ("- Teh shop is shut", "- Bring a hat\n- The shop is shut\n- Pack lunch"),
        ("Teh gate is shut. We sell tea. We do not sell cake.", "The gate is shut. We sell tea and cake."),
        (
            "Teh gate is shut. We sell tea but not cake or buns.",
            "The gate is shut. We sell tea. We sell cake and buns.",
        ),
    ],
)
def test_it_goes_back_in_its_place(draft, revision):
    assert edited("Fix the typos.", draft, revision).text == draft.replace("Teh", "The")


@pytest.mark.parametrize("seed", range(60))
def test_every_sentence_is_aligned_once_and_undoing_all_gives_the_originals_sentences(seed):
    rng = random.Random(seed)
    old = rng.sample(SENTENCES, rng.randint(1, 6))
    new = [rng.choice([one, one, one.replace(" the ", " no "), ""]) for one in old]
    new.insert(rng.randint(0, len(new)), rng.choice(["", "Cats purr.", old[0]]))
    before, after = (
        "".join(one + rng.choice([" ", " ", "\n\n", "\n- "]) for one in filter(None, side)).rstrip("- \n")
        for side in (old, new)
    )
    versions = Versions(Sentences(before, None), Sentences(after, None))
    assert sorted(n for link in versions.links for n in link.old) == list(range(len(old)))
    assert sorted(n for link in versions.links for n in link.new) == list(range(len(versions.new.each)))
    restored = undone(after, map(versions.undo, versions.links))
    assert sorted(one.text for one in Sentences(restored, None).each) == sorted(old)


def test_only_the_region_that_was_rewritten_is_looked_at():
    before, after = "We do not sell tea.\n\nIt may rain.", "We sell tea.\n\nIt will rain."
    versions = Versions(Sentences(before, (21, len(before))), Sentences(after, (14, len(after))))
    assert undone(after, map(versions.undo, versions.links)) == "We sell tea.\n\nIt may rain."


def test_a_heading_is_never_taken_for_the_sentence_below_it():
    before = "# tidy\n\nIn order to use tidy, you will first need to set the folder."
    after = "# Use tidy\n\nTo utilize tidy, initiate by defining the folder."
    versions = Versions(Sentences(before, None), Sentences(after, None))
    assert sorted((link.old, link.new) for link in versions.links) == [([0], [0]), ([1], [1])]
