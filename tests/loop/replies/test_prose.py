import pytest

import redraft
from redraft.loop.replies import ParsedReply, read_prose
from redraft.testing import ScriptedModel
from tests.support.script import CLEAN

TEXT = "Otters hold hands as they sleep.\n\nIt keeps the raft together."
LETTER = "Hi Mara,\n\nThe lease is attached.\n\n"


@pytest.mark.parametrize(
    "preamble",
    [
        "Sure, here is a tighter version:\n\n",
        "Sure, here is a tighter version: ",
        "Certainly! Here's the revised text:\n",
        "Of course!\n\nHere’s a friendlier take on it:\n\n---\n\n",
        "Here is the rewritten paragraph.\n\n",
        "Here's a two-sentence summary of the article:\n\n",
        "Here is a short piece about otters:\n\n",
        "Here's a summary of otter behaviour:\n\n",
        "Below is the report you asked for.\n\n",
        "**Revised version:**\n\n",
        "## Revised Draft\n",
        "Based on the feedback, here is an improved draft:\n\n",
        "Thanks for the feedback. The draft was wordy. Here's a shorter version:\n\n",
        "I've revised the text to address each point:\n\n",
        "Sure! I'd be happy to help with that.\n\n",
        "Okay, here's what I came up with:\n\n",
        "**Changes made:**\n- Cut a clause\n\n**Revised text:**\n",
        "Original: Otters nap.\n\nRevised:\n",
        "Sure thing — here you go:\n\n",
        "<think>\nMaybe start with seals?\n</think>\n\n",
        "<Thinking>a</Thinking><thought>b</thought> ",
        "[THINK]seals?[/THINK]",
        "The user wants otters.\n</think>\n\n",
        "Sure!\n<think>seals?</think>\n",
        "<|channel|>analysis<|message|>seals?<|end|><|start|>assistant<|channel|>final<|message|>",
        "<request>\nWrite on otters.\n</request>\n\n",
        "\ufeff\n\n ",
    ],
)
def test_what_comes_before_the_text_is_dropped(preamble):
    assert read_prose(preamble + TEXT).text == TEXT


@pytest.mark.parametrize(
    "ending",
    [
        "\n\nLet me know if you'd like any changes!",
        "\n\nI hope this helps!",
        "\n\n---\n\nWould you like me to make it more formal?",
        "\n\nFeel free to ask if you need anything else.",
        "\n\nThis version is more concise and keeps the tone.\n\nHope that helps.",
        "\n\n(Word count: 11)",
        "\n\nNote: I shortened the second sentence.",
        "\n\n**Changes made:**\n- Cut a clause\n- Fixed a name",
        "\n\n### Summary of changes\n1. Cut a clause\n\nLet me know what you think.",
        "\n\nChanges: removed filler.",
        "\n</draft>",
        "\n</text",
        "\n</draft\n\nThat is the new text.",
        "<|im_end|>\n",
    ],
)
def test_what_comes_after_the_text_is_dropped(ending):
    assert read_prose(TEXT + ending).text == TEXT


@pytest.mark.parametrize(
    "reply",
    [
        "{}\n\n<note>Cut a clause.</note>",
        "{} <note>Cut a clause.</note>",
        "{}\n<note>Cut a clause.",
        "{}\n\nCut a clause.</note>",
        "{}\n\n---\n**<Note>Cut a\nclause.</Note>**",
        "{}\n\nNote: <note>Cut a clause.</note>\n\nHope this helps!",
        "<note>Cut a clause.</note>\n{}",
        "<note>Cut a clause.\n\n{}",
        "```text\n{}\n```\n<note>Cut a clause.</note>",
        "```\n{}\n<note>Cut a clause.</note>\n```",
        "Here is the revised draft:\n<draft>\n{}\n</draft>\n<note>Cut a clause.</note>",
        "<draft>\n{}\n<note>Cut a clause.</note>\n</draft>",
        "<passage>{}</passage>\nCut a clause.",
        "Sure, here it is:\n~~~markdown\n{}\n~~~\nCut a clause.",
        "Here is the new draft:\n\n---\n\n{}\n\n---\n\nCut a clause.",
        "{}\n\nChanges made:\n- Cut a clause.",
    ],
)
def test_the_note_becomes_the_explanation(reply):
    assert read_prose(reply.format(TEXT)) == ParsedReply(TEXT, "Cut a clause.")
    assert read_prose(reply.format(TEXT).replace("\n", "\r\n"), original="Otters nap.").text == TEXT


@pytest.mark.parametrize(
    "text",
    [
        "Here is where the river bends.",
        "Here is where the river bends.\n\nWe camped there.",
        "Here is the story my aunt told me:\n\nA fox came.",
        "Here is the story of a lighthouse.\n\nIt stood alone.",
        "Here are three reasons to cycle:\n\n- Cost\n- Air\n- Joy",
        "Here is the revised schedule for May:\n\n- Monday: off",
        "Here's the thing: nobody reads manuals.",
        "Sure enough, the rain came.\n\nWe ran.",
        "Of course, not all bees sting.\n\nDrones cannot.",
        "Absolutely nothing happened.\n\nThen it did.",
        "Hi Sam, here is the revised draft:\n\nPlease read it by noon.",
        LETTER + "Let me know if you have questions.",
        LETTER + "Let me know if you'd like any changes.",
        LETTER + "I hope this helps!\n\nBest,\nJo",
        "The office moves on Friday.\n\nLet me know if you have questions.",
        "Bake for an hour.\n\nNote: ovens vary.",
        "Release 2.1 is out.\n\nThis version fixes a crash on start.",
        "I walked home.\n\nI kept the letter for years.",
        "# Release\n\nIt is out.\n\n## Summary of changes\n\n- New export button",
        "Prices rose.\n\nExplanation:\nThe harvest failed.",
        "Models emit <think> and </think> around their reasoning.",
        "Strip everything up to the </think> tag.",
        "DocBook has a <note> element, closed by </note> like any other.",
        "Write it so:\n\n```xml\n<note>Call home</note>\n```",
        "<note><to>Ann</to></note>",
        "<response>\n<item>1</item>\n</response>",
        "```\nmake all\n```\n\nThat builds it.",
        "```\nmake\n```\n\nthen\n\n```\nmake test\n```",
        "```python\nprint(1)\n```",
        "---\ntitle: Otters\n---\n\nThey float.",
        "    an indented line\nof verse",
        '"All in quotes."',
        '{"a": "<note>x</note>",\n "b": "</think>"}',
    ],
)
def test_content_survives(text):
    assert read_prose(text) == ParsedReply(text)
    assert read_prose(f"{text}\n\n<note>Done.</note>") == ParsedReply(text, "Done.")


@pytest.mark.parametrize(
    ("original", "revised"),
    [
        (
            "Here is the report you asked for.\n\nSales fell.",
            "Here is the report you requested.\n\nSales dipped.",
        ),
        (
            "It ships.\n\nLet me know if you want changes.",
            "It ships today.\n\nLet me know if you want any changes.",
        ),
        ("A fix.\n\nChanges made:\n- one", "A small fix.\n\nChanges made:\n- one\n- two"),
        ("```\nold\n```", "```\nnew\n```"),
        ("<text>\nold\n</text>", "<text>\nnew\n</text>"),
        ("Mix.\n<note>It is hot.</note>\nBake.", "Stir.\n<note>It is very hot.</note>\nBake."),
        ("Output:\n<think>a</think>\nEnd.", "It prints\n<think>a</think>\nEnd."),
    ],
)
def test_what_the_original_has_too_is_content(original, revised):
    reply = f"Sure, here is a tighter version:\n\n{revised}\n\n<note>Done.</note>"
    assert read_prose(reply, original=original) == ParsedReply(revised, "Done.")


def test_an_offer_after_the_signature_is_not_the_letters():
    letter = LETTER + "Best,\nJo"
    assert read_prose(f"{letter}\n\nLet me know if you have questions!").text == letter


def test_an_echo_of_the_draft_is_not_the_revision():
    assert read_prose(f"<draft>\nOtters nap.\n</draft>\n\n{TEXT}", original="Otters nap.").text == TEXT
    assert (
        read_prose("<draft>Otters nap.</draft>\nNo changes needed.", original="Otters nap.").text
        == "Otters nap."
    )


@pytest.mark.parametrize("inner", ["```sh\nmake\n```", "```\nmake\n```"])
def test_a_fenced_document_keeps_its_own_fences(inner):
    document = f"# Build\n\n{inner}\n\nThat is all."
    assert read_prose(f"```markdown\n{document}\n```").text == document


def test_a_fenced_json_answer_stays_the_same_json():
    answer = '{"tip": "Let me know if you want changes",  "n": 1.50}'
    assert read_prose(f"Here is the JSON:\n```json\n{answer}\n```\n<note>Done.</note>").text == answer


def test_a_preamble_explains_when_nothing_else_does():
    assert read_prose(f"Here is a shorter version:\n{TEXT}").explanation == "Here is a shorter version:"


@pytest.mark.parametrize(
    "reply", ["", " \n", "<think>Otters", "<note>Done.</note>", "Sure, here is the text:"]
)
def test_no_answer_is_empty_text(reply):
    assert read_prose(reply).text == ""


@pytest.mark.parametrize(
    ("request_", "draft", "reply", "text"),
    [
        ("Make it warmer.", "Otters nap.", '"Dear all,\n\nOtters nap."', "Dear all,\n\nOtters nap."),
        ("Make it warmer.", "Otters nap.", '"Otters nap," we say. "Yes."', '"Otters nap," we say. "Yes."'),
        ("Make it warmer.", "“Otters nap.”", "“Dear otters nap.”", "“Dear otters nap.”"),
        ("Put it in quotation marks.", "Otters nap.", '"Otters nap."', '"Otters nap."'),
    ],
)
def test_quotation_marks_around_an_edit_go_unless_they_belong(request_, draft, reply, text):
    run = redraft.run(
        request_, draft=draft, model=ScriptedModel(critique=[CLEAN], revise=[reply]), strategy="classic"
    )
    assert run.versions[1].text == text
