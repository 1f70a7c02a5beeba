import random
from itertools import pairwise

import pytest

from redraft.document import counting, passages
from redraft.document.parse import parse
from redraft.document.protected import protected_parts, without_code
from redraft.document.sentences import cut_at_stops


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "head",
    [
        "---\ntitle: A post\n---",
        "---\n# Built by a script\ntitle: A post\n---",
        "---\n\ntitle: A post\ntags:\n- one\n  - two\n...",
        '---\n"og:title": A post\n---',
        "\ufeff---\n'title': A post\nLast Updated: today\n---",
        "---\nlast updated: today\n---",
        '+++\n[params]\nsite.name = "A post"\n+++',
    ],
)
def test_counts_passages_and_protection_agree_on_front_matter(head, newline):
    head = head.replace("\n", newline)
    text = f"{head}{newline}Two words.{newline}"
    assert counting.words(text) == 2
    assert [text[start:end] for start, end in passages.split(text, 500)] == ["Two words."]
    assert protected_parts(text) == [("front matter", head)]


@pytest.mark.parametrize(
    "inside",
    ["\nSubject: Monday\n\nDear Jo,\n\nCome early.", "# Title\n\nPlain words.", "The rule is: be kind."],
)
def test_prose_between_rules_is_not_front_matter(inside):
    assert parse(f"---\n{inside}\n---\nMore.").front_matter == ""


@pytest.mark.parametrize(
    ("before", "block", "after"),
    [
        ("", "````md\n```\nx\n```\n````", ""),
        ("", "```diff\n- ```\n> ```\n```", ""),
        ("- ", "```sh\n  make\n  ```", ""),
        ("1. Run\n   ", "~~~\nno indent\n   ~~~", ""),
        ("> ", "```\n> make\n> ```", "  "),
        ("> ", "```\n> never closed", ""),
    ],
)
def test_a_fence_ends_where_its_writer_meant(before, block, after):
    text = f"Start.\n\n{before}{block}{after}\n\nThe end."
    assert [text[start:end] for start, end in parse(text).fences] == [block]
    assert counting.split_sentences(text)[-1] == "The end."


@pytest.mark.parametrize("seed", range(3))
def test_places_are_in_order_and_hold_their_text(seed):
    rng = random.Random(seed)
    pieces = [
        "word",
        "U.K. ",
        "End. ",
        " ",
        "\t",
        "\n",
        "\n",
        "\r\n",
        "\r",
        "- ",
        "> ",
        "# ",
        "```",
        "~~~",
        "\0",
    ]
    for _ in range(400):
        text = rng.choice(["", "\ufeff", "---\na: ```\n---\n"]) + "".join(
            rng.choices(pieces, k=rng.randrange(40))
        )
        document = parse(text)
        for spans in (document.fences, [block.span for block in document.blocks]):
            edges = [len(document.front_matter), *(edge for span in spans for edge in span), len(text)]
            assert all(a <= b for a, b in pairwise(edges)), text
        assert all(text.startswith(("```", "~~~"), start) for start, _ in document.fences), text
        for block in document.blocks:
            assert all(line in text[slice(*block.span)] for line in block.text.split("\n")), text
        assert len(without_code(text)) == len(text)
        assert "".join(cut_at_stops(text)) == text
