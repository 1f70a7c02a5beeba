import random

import pytest

from redraft.text.document import counting


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("", 0),
        ("It’s a well-known café — naïve, too", 6),
        ("one—two...three", 3),
        ("$3.50, 1,000 and 45%", 4),
        ("# Title\n\n**Bold** text\n\n- a\n1. b\n\n> c\n\n---", 5),
        ("Title\n=====\n\nBody", 1),
        ("# Only a headline", 3),
        ("See [the docs](https://example.com/a_(b) 'x y') ![a chart](c.png)", 3),
        ("---\ntitle: A post\n---\nTwo words\n\n```py\nx = 1\n```", 2),
        ("```\nall in a fence\n```", 4),
        ("| a | b |\n|---|---|\n|c|d|", 4),
        ("你好，世界。Hello", 5),
        ("안녕하세요 세계", 2),
        ("Intro\n\n# " + "long " * 40, 41),
    ],
)
def test_words(text, count):
    assert counting.words(text) == count


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Roy paid $3.50, e.g. for tea.", "She left."],
        ["J. K. Rowling met the U.S. Senate at 5 p.m. on Jan. 3.", "It rained."],
        ["We moved to the U.K.", "Prices there were higher."],
        ["The firm expanded into the U.S.", "Sales doubled."],
        ["They left at 5 p.m.", "Dinner was cold."],
        ["She works for Acme Inc.", "Wages in Leeds are low."],
        ["He said the U.S. Senate was slow.", "A letter to the U.K. Treasury was lost."],
        ["She worked at the U.S. Embassy located in Paris.", "We wrote to the U.N. Council and were heard."],
        ["We heard that aid to the U.S. Army was cut.", "It was written by J. Smith last year."],
        ["It began with a plan by the U.S. Department of Energy called Helios.", "It failed."],
        ["He moved to the U.S.", "Then he left."],
        ["“Why?” she asked.", "“Go.”", "He went!"],
        ["Well... perhaps.", "See example.com or No. 5."],
        ["it is late.", "go home."],
        ["A wrapped\nsentence.", "No stop at the end"],
        ["你好。", "再见！"],
    ],
)
def test_sentences(sentences):
    assert counting.split_sentences(" ".join(sentences)) == sentences


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("# Title\nOne.\n\n\n**Part two**\n\nTwo\nwrapped.\n\n***\n\nThree.", 3),
        ("Pack these:\n\n- a\n\n- b\n\nThen go.", 2),
        ("Subject: Monday\n\nDear Jo,\n\nOne.\n\nTwo.\n\nBest regards,\nSam", 2),
        ("One.\n---\nTwo.", 2),
    ],
)
def test_paragraphs(text, count):
    assert counting.paragraphs(text) == count


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("- a\n  - nested\n* b\n• c\n\n**bold**\n\n* * *\n-5 degrees", 3),
        ("1. a\n2) b", 2),
        ("1. a\n\n- b", 1),
    ],
)
def test_bullets(text, count):
    assert counting.bullets(text) == count


def test_lines_leave_out_the_title_and_stanza_breaks():
    assert counting.lines("# Frost\n\na\nb\n\nc\n") == 3


@pytest.mark.parametrize(("text", "count"), [(" a b\n", 3), ("cafe\u0301", 4), ("👩‍👩‍👧👍🏽🇫🇷", 3)])
def test_characters(text, count):
    assert counting.characters(text) == count


@pytest.mark.parametrize("seed", range(3))
def test_counts_agree_with_each_other_whatever_the_line_ends(seed):
    rng = random.Random(seed)
    pieces = [
        "word",
        "Dr.",
        "End.",
        " ",
        " ",
        "\n",
        "\n\n",
        "- ",
        "# ",
        "```",
        "**",
        "字",
        "。",
        "?",
        "|",
        "1. ",
        "---",
    ]
    for _ in range(300):
        text = "".join(rng.choices(pieces, k=rng.randrange(30)))
        counters = (counting.words, counting.sentences, counting.paragraphs, counting.lines, counting.bullets)
        words, sentences, paragraphs, lines, bullets = counts = [count(text) for count in counters]
        assert counting.characters(text) >= words >= lines >= paragraphs, text
        assert sentences >= paragraphs, text
        assert bullets <= text.count("\n") + 1
        assert counts == [count("\ufeff" + text.replace("\n", "\r\n")) for count in counters], text
