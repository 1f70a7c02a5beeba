"""Replies of edits as models write them, read and applied."""

import random

import pytest

from redraft.files.editing.edits import Editor
from redraft.files.editing.search_replace import EditError
from redraft.loop.replies import Unreadable
from redraft.loop.replies.edits import read_edits

FILES = {
    "shop/tax.py": "RATE = 20\n\n\ndef gross(n):\n    return n + RATE\n\ndef net(n):\n    return n - RATE\n",
    "web/app.js": "function one() {\n  return 1;\n}\n",
    "read me.md": "Title\n=====\n\n```sh\nrun\n```\n",
}
GROSS = "def gross(n):\n    return n * RATE\n"


def block(old, new):
    return f"<<<<<<< SEARCH\n{old}\n=======\n{new}\n>>>>>>> REPLACE\n"


def applied(reply):
    editor = Editor(FILES, {name: f"/project/{name}" for name in FILES}, ["shop/tax.py"], frozenset())
    for edit in read_edits(reply, list(FILES), "python").edits:
        editor.apply(edit)
    return {name: text for name, text in editor.files.items() if text != FILES[name]}


SWAP = block("    return n + RATE", "    return n * RATE")
HUNK = "@@ -4,2 +4,2 @@\n def gross(n):\n-    return n + RATE\n+    return n * RATE\n"


@pytest.mark.parametrize(
    "reply",
    [
        *(
            f"Here.\n\n{label}\n```python\n{GROSS}```\nIt multiplies."
            for label in (
                "shop/tax.py",
                "**shop/tax.py**",
                "### `shop/tax.py`",
                "File: ./shop/tax.py",
                "1. **tax.py**:",
                "shop/tax.py, in part:",
                "Now change gross in `shop/tax.py`:",
                "So that test_tax.py passes:",
            )
        ),
        f"```python shop/tax.py\n{GROSS}```",
        f"```python:shop/tax.py\n{GROSS}```",
        f"```python\n# shop/tax.py\n{GROSS}```",
        f"```python\n{GROSS}```\nThen run:\n```bash\npytest\n```",
        f"```python\n# ... rest of the file\n{GROSS}\ndef net(n): ...\nprint(gross(1))\n```",
        GROSS,
        SWAP,
        f"shop/tax.py\n```python\n{SWAP}```",
        f"```\nshop/tax.py\n{SWAP}```",
        f"<think>{block('RATE = 20', 'RATE = 0')}</think>{SWAP}",
        block("return n + RATE  ", "return n * RATE"),
        block("n + RATE", "n * RATE"),
        f"```diff\n--- a/shop/tax.py\n+++ b/shop/tax.py\n{HUNK}```",
        f"--- shop/tax.py\n+++ shop/tax.py\n{HUNK}\nThat is all.",
        f"shop/tax.py\n```python\n{FILES['shop/tax.py'].replace('+', '*')}```",
        SWAP.replace("\n", "\r\n"),
    ],
)
def test_one_change_in_every_form(reply):
    assert applied(reply) == {"shop/tax.py": FILES["shop/tax.py"].replace("+", "*")}


def test_several_files_in_one_reply():
    markdown = block("Title\n=====\n\n```sh\nrun\n```", "```sh\nwalk\n```")
    reply = (
        f"web/app.js\n```js\nlet one = 1;\n```\n\nread me.md\n```\n{markdown}```\nshop/tax.py\n{SWAP}Done."
    )
    changed = applied(reply)
    assert (changed["web/app.js"], changed["read me.md"]) == ("let one = 1;\n", "```sh\nwalk\n```\n")
    assert "n * RATE" in changed["shop/tax.py"]
    assert read_edits(reply, list(FILES), "python").explanation == "Done."


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (
            block("    return n + RATES", "x"),
            r"(?s)In shop/tax.py.*nearest.*def gross\(n\):\n    return n \+ RATE\n",
        ),
        (f"shop/tax.py\n{block('RATE', 'x')}", "in 3 places"),
        (f"tests/test_tax.py\n{SWAP}", "tests/test_tax.py was not given"),
        (f"../tax.py\n{SWAP}", "not given"),
        (f"/etc/shop/tax.py\n{SWAP}", "not given"),
        (f"shop/new.py\n```python\n{GROSS}```", "not given"),
        ("```python\ndef other():\n    return 1\n```", "Put the path"),
        ("<<<<<<< SEARCH\nRATE = 20\n=======\nRATE =", "three lines"),
        ("web/app.js\n```js\n// ... rest of the file\nlet two;\n```", "only a part"),
    ],
)
def test_what_does_not_apply_says_why(reply, message):
    with pytest.raises((EditError, Unreadable), match=message):
        applied(reply)


def test_any_jumble_is_applied_or_refused():
    lines = [*SWAP.split("\n"), *HUNK.split("\n"), *GROSS.split("\n"), *FILES, "```", "```python", "```diff"]
    lines += ["--- a/shop/tax.py", "+++ b/shop/tax.py", "class A:", "import os", "X = 1", '"""', "⋮", "\0"]
    rng, refused = random.Random(0), 0
    for _ in range(1500):
        try:
            assert applied("\n".join(rng.choices(lines, k=rng.randint(0, 9)))).keys() <= FILES.keys()
        except (EditError, Unreadable):
            refused += 1
    assert 0 < refused < 1500
