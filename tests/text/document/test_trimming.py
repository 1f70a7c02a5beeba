import random

import pytest

from redraft.text.document import counting
from redraft.text.document.trimming import segments, trimmed

OPENING = "The council met on Monday evening to talk about the coming winter."
FILLER = "Tea and biscuits were served in the hall afterwards."


def without(sentence, text):
    """The text with that sentence worth nothing and the others much, and as many words to go as it has."""
    worth = {
        index: 0 if sentence in text[unit.start : unit.end] else 9
        for index, unit in enumerate(segments(text))
    }
    return trimmed(text, len(sentence.split()), worth)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("A refund is always offered.", "However, receipts are needed."),
        ("Ana Lima disagreed with that.", "She wants a vote."),
        ("Ana Lima disagreed with that.", '"Nobody asked," she said.'),
        ("Ana Lima disagreed with that.", "Ms Lima wants a vote."),
        ("A bypass was proposed again.", "This would cost millions."),
        ('Ana said: "We are late.', 'The roof is gone."'),
        ("Prices rose (bread did most.", "Milk rose far less.)"),
    ],
)
def test_a_sentence_is_not_left_without_the_one_that_it_leans_on(first, second):
    result = without(first, f"{OPENING} {first} {second} {FILLER} {FILLER} {FILLER}")
    assert second not in result


def test_a_sentence_that_nothing_leans_on_goes_alone():
    first, second = "Ana Lima disagreed with that.", "Ben wants a vote."
    assert without(first, f"{OPENING} {first} {second} {FILLER}") == f"{OPENING} {second} {FILLER}"


def test_a_claim_is_not_left_without_its_qualification():
    claim, limit = "A refund is always offered.", "But receipts are needed."
    assert claim not in without(limit, f"{OPENING} {claim} {limit} {FILLER} {FILLER} {FILLER}")


@pytest.mark.parametrize(
    "part",
    [
        "See [the agenda](https://example.com/agenda) for more.",
        "Run `make clean` before the rest.",
        "Kind regards and many thanks,\nAna Lima",
        "## What comes next for us.\n\nNothing is decided so far.",
        "P.S. The side gate will be locked.",
        "1. Open the side gate first.\n2. Then feed both the goats.",
        "Bring these things with you:\n\nA torch and a warm coat.",
        "| Room | Who may use it |\n|---|---|\n| Hall | Anyone may use it. |",
        "```\nThis is code. It is not prose at all.\n```",
    ],
)
def test_what_frames_a_text_stays(part):
    assert trimmed(f"{OPENING}\n\n{part}\n", 1) is None


def test_the_layout_closes_up():
    text = f"{OPENING} {FILLER}\n\n{FILLER} {FILLER}\n\n## Next\n\n{OPENING}\n"
    assert trimmed(text, 27) == f"{OPENING}\n\n## Next\n\n{OPENING}\n"


def test_a_far_larger_cut_than_was_asked_is_not_made():
    assert trimmed(f"{OPENING} Members {'talked and ' * 20}left.", 2) is None


@pytest.mark.parametrize("seed", range(100))
def test_a_cut_saves_enough_and_only_ever_leaves_out_whole_sentences(seed):
    rng = random.Random(seed)
    pieces = [
        FILLER,
        OPENING,
        "But few of them stayed.",
        "She left before the end.",
        '"It is late.',
        'Go home now."',
    ]
    gaps = [" "] * 6 + ["\n", "\n\n", "\n\n- ", "\n\n## Title\n\n", "\n\n> "]
    text = "".join(rng.choice(pieces) + rng.choice(gaps) for _ in range(rng.randint(1, 25))) + FILLER
    excess = rng.randint(1, counting.words(text) // 2)
    result = trimmed(text, excess, {rng.randrange(25): rng.uniform(0, 9) for _ in range(5)})
    if result is None:
        assert trimmed(text, excess) is None or any(unit.needs for unit in segments(text))
        return
    assert counting.words(result) <= counting.words(text) - excess
    remaining = iter(counting.split_sentences(text))
    assert all(sentence in remaining for sentence in counting.split_sentences(result))
    assert result.count("## Title") == text.count("## Title")
