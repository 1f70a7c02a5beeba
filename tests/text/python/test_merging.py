import ast
import random
import textwrap
from pathlib import Path

import pytest

from redraft.files.editing.pieces import pieces_of
from redraft.text.python import counterparts, merging

MODULE = '''# Licence.
"""Shop."""

from math import floor

RATE = 20


# Why.
def gross(n):
    return floor(n * RATE)


class Cart(Base):
    """A cart."""

    @property
    def size(self):
        return 0

    @size.setter
    def size(self, n):
        self.n = n

    def total(self):
        return gross(1)


if __name__ == "__main__":
    gross(1)
'''
SUM = ("        return gross(1)", "        return 2")


@pytest.mark.parametrize(
    ("reply", "changes"),
    [
        ("# Fixed\ndef gross(n):\n    return n\n", [("floor(n * RATE)", "n")]),
        ("def total(self):\n    return 2\n", [SUM]),
        ("class Cart:\n    ...\n    def total(self):\n        return 2\n", [SUM]),
        ("class Cart(Other):\n    def total(self): ...\n", [("(Base)", "(Other)")]),
        ("@size.setter\ndef size(self, n):\n    self.n = -n\n", [("= n", "= -n")]),
        ("RATE = 5\nresult = gross(1)\nprint(result)\n", [("20", "5")]),
        ("import os\nfrom math import floor\n", [("floor\n", "floor\nimport os\n")]),
        ("from math import ceil, floor\n", [("import floor", "import ceil, floor")]),
        (
            "from __future__ import annotations\n",
            [('Shop."""\n', 'Shop."""\n\nfrom __future__ import annotations\n')],
        ),
        (
            "def gross(n):\n    return _up(n)\ndef _up(n):\n    return n + ONE\nONE = 1\n",
            [
                ("floor(n * RATE)", "_up(n)"),
                ("20\n", "20\nONE = 1\n"),
                ("# Why", "def _up(n):\n    return n + ONE\n\n\n# Why"),
            ],
        ),
        ("def other():\n    return 1\n", [("if __name__", "def other():\n    return 1\n\n\nif __name__")]),
        (
            "def empty(self):\n    return 1\n",
            [(SUM[0], f"{SUM[0]}\n\n    def empty(self):\n        return 1")],
        ),
        ("def full(n):\n    return floor(n * RATE)\n", [("def gross", "def full")]),
    ],
)
def test_only_what_the_reply_defines_changes(reply, changes):
    expected, renamed = MODULE, frozenset({"gross", "full"})
    for old, new in changes:
        expected = expected.replace(old, new, 1)
    assert not counterparts.is_whole(MODULE, reply, renamed, small=True)
    assert merging.merged(MODULE, reply, renamed) == expected


@pytest.mark.parametrize(
    "reply", ["for n in range(3):\n    gross(n)\n", "print(1)\n", "RATE, OTHER = 1, 2\n"]
)
def test_what_has_no_place_is_refused(reply):
    with pytest.raises(merging.Unplaced):
        merging.merged(MODULE, reply, frozenset())


@pytest.mark.parametrize(
    ("module", "reply", "whole"),
    [
        (MODULE, MODULE.replace("20", "5"), True),
        (MODULE, MODULE.replace("    def total(self):\n        return gross(1)\n", ""), True),
        (MODULE, MODULE.replace("from math import floor\n", ""), False),
        ("def _a(n):\n    return n * 120 // 100\n", "def _b(n):\n    return n * 120 // 100\n", True),
        ("def a(n):\n    return n\n", "def b(x, y):\n    print(x, y)\n", False),
        ("# Licence\ndef a(n):\n    return n\n", "def a(n):\n    return 1\n", False),
    ],
)
def test_a_whole_file_is_told_from_an_edit(module, reply, whole):
    assert counterparts.is_whole(module, reply, frozenset(), small=True) == whole


def test_tabs_stay_tabs():
    module = "class A:\n\tdef f(self):\n\t\treturn 1\n\nX = 1\n"
    assert merging.merged(module, "def f(self):\n    return 2\n", frozenset()) == module.replace("n 1", "n 2")


@pytest.mark.parametrize("real", [textwrap, random, ast])
def test_a_real_module_is_cut_without_loss_and_takes_each_of_its_own_definitions_back(real):
    code = Path(real.__file__).read_text(encoding="utf-8")
    for python in (True, False):
        assert "\n".join(piece.text for piece in pieces_of("a.py", code, python)) == code
    pieces = pieces_of("a.py", code, True)
    functions = [piece for piece in pieces if "(" in piece.signature and piece.whole]
    for piece in random.Random(0).sample(functions, 8):
        owner = "" if piece.owner is None else f"class {piece.signature.partition('.')[0]}:\n"
        assert merging.merged(code, owner + piece.text, frozenset()) == code
