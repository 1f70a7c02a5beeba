"""Sentences are paired with what became of them, in groups and in any language."""

import random

import pytest

from redraft.core.effects import undone
from redraft.prose.undo import undo
from redraft.text.align import Passage, align, in_order, matching, pair, sentences
from tests.support.script import SENTENCES


def groups(before, after):
    return [(list(link.old), list(link.new)) for link in align(before, after).links]


GROUPED = {
    "split": (
        "The ferry leaves at noon and the tickets are sold on board. Dogs travel free.",
        "The ferry leaves at noon. Tickets are sold on board. Dogs travel free.",
        [([0], [0, 1]), ([1], [2])],
    ),
    "merged from afar": (
        "The ferry leaves at noon. Dogs travel free. Tickets are sold on board.",
        "The ferry leaves at noon, and tickets are sold on board. Dogs travel free.",
        [([0, 2], [0]), ([1], [1])],
    ),
    "moved and reworded": (
        "The ferry leaves the pier at noon. Dogs travel free. Cats must be caged.",
        "Dogs travel free. Cats must be caged. At noon the ferry leaves the pier.",
        [([0], [2]), ([1], [0]), ([2], [1])],
    ),
    "a clause passes to the next sentence": (
        "The ferry leaves the north pier at noon, though storms often delay winter sailings. "
        "Passengers get a text message with the new time.",
        "The ferry leaves the north pier at noon. "
        "Storms often delay winter sailings, and passengers get a text message with the new time.",
        [([0, 1], [0, 1])],
    ),
    "into a table": (
        "## Exit codes\n\nIf nothing matches the exit code is 1, and it's 2 if the dates couldn't be parsed.",
        "## Exit codes\n\n| Status | Why |\n|---|---|\n"
        "| 1 | Nothing matched |\n| 2 | Dates couldn't be parsed |",
        [([0], [0]), ([1], [1, 2, 3])],
    ),
    "into a long list": (
        "Pack boots, gloves, socks, maps, matches, rope, water, bread and cheese. Leave early.",
        "Take these:\n\n- boots\n- gloves\n- socks\n- maps\n- matches\n- rope\n- water\n- bread\n- cheese\n\n"
        "Leave early.",
        [([0], list(range(10))), ([1], [10])],
    ),
    "out of a list": (
        "Bring:\n\n- walking boots\n- warm gloves\n\nLeave early.",
        "You need walking boots and warm gloves. Leave early.",
        [([0, 1, 2], [0]), ([3], [1])],
    ),
    "dropped and added apart": (
        "Bring a hat. The shop is shut. Dogs bark.",
        "The shop is shut. Dogs bark. Cats purr.",
        [([0], []), ([1], [0]), ([2], [1]), ([], [2])],
    ),
    "twins": (
        "Fry the onion. Stir well. Add the rice. Stir well. Serve hot.",
        "Fry the onion. Add the rice. Stir well. Serve hot.",
        [([0], [0]), ([1], []), ([2], [1]), ([3], [2]), ([4], [3])],
    ),
    "a heading is not the sentence below it": (
        "# tidy\n\nIn order to use tidy, you will first need to set the folder.",
        "# Use tidy\n\nTo utilize tidy, initiate by defining the folder.",
        [([0], [0]), ([1], [1])],
    ),
    "German": (
        "Die Gebühr wird nicht erstattet, und der Ausweis gilt für alle Zweigstellen. Hunde warten draußen.",
        "Hunde müssen draußen warten. Gebühren erstatten wir nicht. Ausweise gelten in allen Zweigstellen.",
        [([0], [1, 2]), ([1], [0])],
    ),
    "Russian": (
        "Библиотека закрывается вечером. Книги выдают только студентам. Собаки ждут снаружи.",
        "Книгу выдают только студенту. Библиотеку закрывают вечерами. Собаки ждут снаружи.",
        [([0], [1]), ([1], [0]), ([2], [2])],
    ),
    "Chinese": (
        "图书馆周五提前关门，员工要参加培训。读者可以在网上续借。",
        "读者可在网上续借。图书馆周五提前关门。员工需参加培训。",
        [([0], [1, 2]), ([1], [0])],
    ),
    "Hindi": (
        "पुस्तकालय शुक्रवार को जल्दी बंद होगा। कर्मचारी प्रशिक्षण में जाएंगे।",
        "सभी कर्मचारी प्रशिक्षण में जाएंगे। शुक्रवार को पुस्तकालय जल्दी बंद होगा।",
        [([0], [1]), ([1], [0])],
    ),
}


@pytest.mark.parametrize("name", GROUPED)
def test_groups(name):
    before, after, expected = GROUPED[name]
    assert groups(before, after) == expected


def test_a_translation_pairs_by_place_and_length():
    before = (
        "# Hours\n\nWe open early. We close late on every working day of the whole week.\n\n"
        "# Fees\n\nA card is cheap. It lasts. Children never pay anything for theirs.\n\nAsk us. We help."
    )
    after = (
        "# Часы\n\nМы открываемся рано. Мы закрываемся поздно в каждый рабочий день недели.\n\n"
        "# Плата\n\nБилет дёшев и служит долго. Дети никогда ничего за него не платят. Спросите. Поможем."
    )
    assert groups(before, after)[:6] == [
        ([0], [0]),
        ([1], [1]),
        ([2], [2]),
        ([3], [3]),
        ([4, 5], [4]),
        ([6], [5]),
    ]
    assert all(link.loose for link in align(before, after).links)


def test_a_row_is_stated_with_its_columns_and_an_item_knows_its_headings():
    alignment = align(*GROUPED["into a table"][:2])
    assert alignment.statements(alignment.changed[0])[1] == (
        "Status: 1; Why: Nothing matched. Status: 2; Why: Dates couldn't be parsed."
    )
    item = sentences("# Trip\n\n## Kit\n\nDo not bring:\n\n- **Glass** or [knives](k.md)")[-1]
    assert (item.statement, item.headings) == ("Glass or knives", ("Trip", "Kit", "Do not bring:"))


LOG = "## 2.0\n\n### Fixed\n\n- Slow start.\n- Lost notes.\n\n## 1.0\n\n### Fixed\n\n- Wrong order.\n"


@pytest.mark.parametrize(
    ("after", "moves"),
    [
        (LOG.replace("- Lost notes.\n", "") + "- Lost notes.\n", [("2.0", "1.0")]),
        (LOG.replace("## 1.0\n\n### Fixed\n\n", ""), [("Fixed", "2.0")]),
        (LOG.replace("Fixed", "Repairs").replace("2.0", "Version 2.0"), []),
        ("# Changes\n\n" + LOG, []),
        (LOG.replace("- Slow start.\n- Lost notes.", "- Lost notes.\n- Slow start."), []),
    ],
)
def test_it_knows_what_went_under_another_heading(after, moves):
    alignment = align(LOG, after)
    entries = [link for link in alignment.links if link.old and alignment.old[link.old[0]].kind == "item"]
    assert list(filter(None, map(alignment.other_heading, entries))) == moves


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        ("The ferry sails at noon. Dogs travel free.\n\nCats must be caged.", [True, True, True]),
        ("The ferry sails at noon.\n\nCats must be caged.", [True, True, True]),
        ("The ferry leaves at noon, and dogs travel free.\n\nCats must be caged.", [False, True]),
        ("Dogs travel free. The ferry leaves at noon.\n\nCats must be caged.", [False, False, True]),
        ("The ferry leaves at noon.\n\nDogs travel free. Cats must be caged.", [False, False, False]),
    ],
)
def test_it_knows_which_paragraphs_pair_sentence_for_sentence(after, expected):
    alignment = align("The ferry leaves at noon. Dogs travel free.\n\nCats must be caged.", after)
    assert list(map(alignment.is_sentence_for_sentence, alignment.links)) == expected


def invented(rng, count, letters="abcdefghijklmnopqrstuvwxyz"):
    """Sentences of a made-up language, as lists of words."""
    return [["".join(rng.choices(letters, k=6)) for _ in range(rng.randint(8, 14))] for _ in range(count)]


def written(rng, each):
    return "".join(" ".join(words).capitalize() + rng.choice([". ", ". ", ".\n\n"]) for words in each)


@pytest.mark.parametrize("seed", range(60))
def test_known_edits_are_recovered(seed):
    rng = random.Random(seed)
    old = invented(rng, 12, rng.choice(["abcdefghijklmnop", "абвгдежзиклмноп", "αβγδεζηθικλμνξο"]))
    made, at = [], 0
    while at < len(old):
        words, how = old[at], rng.choice(["keep", "reword", "split", "merge"])
        if how == "merge" and at + 1 < len(old):
            made.append(((at, at + 1), [words + old[at + 1]]))
        elif how == "split":
            made.append(((at,), [words[:4], words[4:]]))
        else:
            made.append(((at,), [words if how == "keep" else rng.sample(words, len(words) - 2)]))
        at += len(made[-1][0])
    made.insert(rng.randrange(len(made)), made.pop())
    alignment = align(written(rng, old), written(rng, [words for _, each in made for words in each]))
    found = sorted(alignment.links, key=lambda link: link.new)
    assert [(link.old, len(link.new)) for link in found] == [(was, len(each)) for was, each in made]


@pytest.mark.parametrize("seed", range(150))
def test_any_two_lists_are_covered_once(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefgh", k=5)) for _ in range(rng.choice([3, 30, 3000]))]
    old, new = (
        [
            Passage(" ".join(rng.choices(words, k=rng.randint(1, 6))), kind, number // 2)
            for number, kind in enumerate(
                rng.choices(["text", "text", "heading", "row"], k=rng.randint(0, 40))
            )
        ]
        for _ in range(2)
    )
    joins = bool(seed % 2)
    links = pair(old, new, joins=joins)
    assert sorted(number for link in links for number in link.old) == list(range(len(old)))
    assert sorted(number for link in links for number in link.new) == list(range(len(new)))
    assert all(link.new == tuple(range(link.new[0], link.new[-1] + 1)) for link in links if link.new)
    assert joins or all(len(link.old) <= 1 and len(link.new) <= 1 for link in links)
    ordered = in_order(links)
    assert ordered == sorted(ordered, key=lambda link: link.new)
    assert [(link.old, link.new) for link in pair(old, old)] == [((n,), (n,)) for n in range(len(old))]


@pytest.mark.parametrize("seed", range(60))
def test_undoing_every_link_gives_the_originals_sentences(seed):
    rng = random.Random(seed)
    old = rng.sample(SENTENCES, rng.randint(1, 6))
    new = [rng.choice([one, one, one.replace(" the ", " no "), ""]) for one in old]
    new.insert(rng.randint(0, len(new)), rng.choice(["", "Cats purr.", old[0]]))
    before, after = (
        "".join(one + rng.choice([" ", " ", "\n\n", "\n- "]) for one in filter(None, side)).rstrip("- \n")
        for side in (old, new)
    )
    alignment = align(before, after)
    restored = undone(after, [undo(alignment, link) for link in alignment.links])
    assert sorted(one.text for one in sentences(restored)) == sorted(old)


def test_each_sentence_is_compared_with_a_bounded_number_of_others(monkeypatch):
    compared = []
    likeness = matching.similarity
    monkeypatch.setattr(matching, "similarity", lambda *both: compared.append(1) or likeness(*both))
    old = [Passage(f"The clerk filed report {number} on time.") for number in range(1000)]
    new = [Passage(f"The clerk sent report {number} late.") for number in range(1000)]
    assert all(link.old == link.new for link in pair(old, new))
    assert len(compared) <= 12 * len(old)
