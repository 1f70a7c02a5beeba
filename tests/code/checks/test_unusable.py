import pytest

from redraft.brief.request.code.intent import CodeIntent
from redraft.code.checks.unusable import unusable_code
from redraft.core.protocols import Subject

DRAFT = """def total(xs):
    result = 0
    for x in xs:
        result += x
    return result

def mean(xs):
    return total(xs) / len(xs)
"""
ADVICE = "The function divides by zero when the list is empty, so guard against it."


def reason(text, request="", python=True, **fields):
    return unusable_code(
        Subject(text, draft=DRAFT, advice=ADVICE, **fields), CodeIntent(request), python=python
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (" \n", "empty"),
        ("I'm sorry, but I can't help with that.", "refusal"),
        ("# I cannot write that code.", "refusal"),
        ("You should loop over the list and add up the items.", "prose"),
        ("Done", "no code"),
        (ADVICE, "critique"),
        (f"# {ADVICE}", "critique"),
        ("def total(xs):\n    pass", "placeholder"),
        ("def other(xs):\n    raise NotImplementedError", "placeholder"),
        ("def other(xs):\n    # TODO: implement this\n    return []", "placeholder"),
        ("def other(xs):\n    # your code here\n", "placeholder"),
        ("def total(xs):\n    return sum(xs)\n\n# ... rest of the code unchanged ...", "leaves code out"),
        ("# ... existing code ...\ndef mean(xs):\n    return total(xs) / max(1, len(xs))", "leaves code out"),
        (DRAFT + "print(total([1, 2]))\n" * 80, "repeating"),
        (DRAFT * 5, "repeating"),
        ("def total(xs):\n    return 0\n\ndef mean(xs):\n    return total(xs) / len(xs)", "gutted"),
    ],
)
def test_unusable(text, words):
    assert words in reason(text)


@pytest.mark.parametrize(
    "text",
    [
        DRAFT.replace("return result", "return result  # TODO: use sum"),
        DRAFT + "# Everything else is unchanged.\n",
        DRAFT + "class Empty(Exception):\n    pass\nclass Base:\n    def hook(self):\n        pass\n",
        "def total(xs):\n    return sum(xs)\n\ndef mean(xs):\n    return total(xs) / len(xs)",
        "def total(xs:\n    return sum(xs)",
        "def refuse(user):\n    return f\"I'm sorry, {user}, I can't help with that.\"",
        "print('hello')",
        DRAFT + "GRID = [\n" + "    [0, 0, 0, 0],\n" * 90 + "]",
        f'{DRAFT}"""Other ways:\n{DRAFT * 5}"""',
    ],
)
def test_usable(text):
    assert reason(text) is None


def test_the_users_own_draft_is_unusable_only_when_empty():
    assert reason("def f():\n    pass", own=True) is None
    assert reason("", own=True) == "it is empty"


def test_stubs_that_were_asked_for_are_usable():
    assert reason("def total(xs): ...", "Turn these into stubs.") is None


def test_other_languages():
    assert reason("SELECT name FROM users", python=False) is None
    assert "placeholder" in reason("function f(x) {\n  // your code here\n}", python=False)
    assert "refusal" in reason("I cannot write that for you.", python=False)
