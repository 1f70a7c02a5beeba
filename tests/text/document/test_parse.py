import random
import subprocess
import sys
from itertools import pairwise

import pytest

from redraft.text.document import counting, passages
from redraft.text.document.parse import parse
from redraft.text.document.protected import protected_parts
from redraft.text.document.sentences import cut_at_stops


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
    assert [part[:2] for part in protected_parts(text)] == [("front matter", head)]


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
        *(
            "`",
            "[a](b)",
            "![",
            "](",
            "<b>",
            "{x}",
            "• ",
            "1. ",
            "**a**",
            "|a|\n|-|\n",
            "===",
            "    x=1",
            ".. a::",
        ),
    ]
    for _ in range(400):
        text = rng.choice(["", "\ufeff", "---\na: ```\n---\n"]) + "".join(
            rng.choices(pieces, k=rng.randrange(40))
        )
        document = parse(text)
        for spans in (
            document.fences,
            [block.span for block in document.blocks],
            counting.sentence_spans(text),
        ):
            edges = [len(document.front_matter), *(edge for span in spans for edge in span), len(text)]
            assert all(a <= b for a, b in pairwise(edges)), text
        assert all(text.startswith(("```", "~~~"), start) for start, _ in document.fences), text
        for block in document.blocks:
            assert all(line in text[slice(*block.span)] for line in block.text.split("\n")), text
        assert all(a <= b for a, b in pairwise(edge for span in document.markup for edge in span)), text
        assert "".join(cut_at_stops(text)) == text


@pytest.mark.parametrize(
    ("text", "blocks"),
    [
        ("Title\n=====\n\nOne\ntwo.", [("heading", "Title"), ("text", "One\ntwo.")]),
        ("=====\nTitle\n=====\nOne.", [("heading", "Title"), ("text", "One.")]),
        ("Title\n~~~~~\n\nOne.", [("heading", "Title"), ("text", "One.")]),
        (
            "**Part one**\nOne.\n## Two ##",
            [("heading", "**Part one**"), ("text", "One."), ("heading", "Two")],
        ),
        ("1. [x] a\n  - b\n\n•c", [("numbered", "a"), ("subitem", "b"), ("bullet", "c")]),
        ("- **Bold**\n> - a\n>   - b", [("bullet", "**Bold**"), ("bullet", "a"), ("subitem", "b")]),
        ("1984. It rained.", [("text", "1984. It rained.")]),
        ("a | b\n--|--\nc | d\nOne.", [("table", "a | b\nc | d"), ("text", "One.")]),
        ("[a]: /b\n\n[^1]: Note.", [("definition", "[a]: /b"), ("text", "[^1]: Note.")]),
        ("Run::\n\n  make\n\nOne.", [("text", "Run::"), ("code", "make"), ("text", "One.")]),
        (".. toctree::\n\n   intro\n\nOne.", [("directive", ".. toctree::\nintro"), ("text", "One.")]),
        (".. note::\n\n    see a/b", [("directive", ".. note::"), ("text", "see a/b")]),
        (":::{tip}\nOne.\n:::", [("directive", ":::{tip}"), ("text", "One."), ("directive", ":::")]),
        (
            'import A from "a";\n\nimport duties rose.',
            [("directive", 'import A from "a";'), ("text", "import duties rose.")],
        ),
    ],
)
def test_blocks(text, blocks):
    assert [(block.kind, block.text) for block in parse(text).blocks] == blocks


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("``a ` b`` and \\`c\\`", [("code", "``a ` b``")]),
        ("`[a](b)` [c `d`](e 'f')", [("code", "`[a](b)`"), ("link", "(e 'f')"), ("code", "`d`")]),
        ("[![a](b.png)](c)", [("link", "(c)"), ("image", "(b.png)")]),
        (
            "See https://a.example/b%20s, or <x@y.example>.",
            [("link", "https://a.example/b%20s"), ("link", "<x@y.example>")],
        ),
        (":ref:`a` and `b <c>`_", [("code", ":ref:`a`"), ("link", "<c>`_")]),
        ("<Chart rows={[1, 2]} /> a < b", [("tag", "<Chart rows={[1, 2]} />")]),
        (
            "{{ a }} {b:.2f} %(c)s %s ${D}",
            [("placeholder", p) for p in ("{{ a }}", "{b:.2f}", "%(c)s", "%s", "${D}")],
        ),
        ("Up 5%, 10%d, 20% in a set {a, b} for $5.", []),
    ],
)
def test_inline_markup(text, found):
    assert [(inline.kind, text[slice(*inline.target)]) for inline in parse(text).inline] == found


def test_sentences_and_sections_have_their_places():
    text = "# A\n\n> One `a. B`. Two\n> more.\n\n```\nx. Y\n```\n## B\n- Three.\n\n|a|\n|-|\n|b|\n"
    sentences = [text[start:end] for start, end in counting.sentence_spans(text)]
    assert sentences == ["A", "One `a. B`.", "Two\n> more.", "B", "Three.", "|a|", "|b|"]
    cut = text.index("## B")
    assert parse(text).sections == (("A", 1, (0, cut)), ("B", 2, (cut, len(text))))


def test_deep_nesting_loses_no_text():
    text = "".join(f"{'  ' * depth}- a\n" for depth in range(40)) + f"\n{'>' * 50} b\n\nc"
    assert counting.words(text) == 42


def test_plain_text_is_checked_without_loading_markdown_it():
    code = "import redraft, sys; redraft.check('It rose 5% (to $3).\\n\\n\"Good.\"'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "redraft.text.document.parse" in loaded and "markdown_it" not in loaded
