"""A record that the earlier code could not have read is no fair input, and a lost guard is still a crash."""

import ast

import pytest

from redraft.code.engine.malformed import is_malformed
from redraft.text.python.unused_imports import without_orphans

HELPER = ast.parse("def plain(text):\n    return text.upper()").body[0]
NO_UPPER = "'NoneType' object has no attribute 'upper'"


@pytest.mark.parametrize(
    ("read", "row", "kind", "message", "malformed"),
    [
        ("row['ref']", {"id": 0}, "KeyError", "'ref'", True),
        ("same and row['ref'] == other['ref']", {"": 0}, "KeyError", "'ref'", True),
        ("plain(row['ref'])", {"ref": None}, "AttributeError", NO_UPPER, True),
        ("row['ref'] + 1", {"ref": None}, "TypeError", "unsupported operand: 'NoneType'", True),
        ("row.ref", 3, "AttributeError", "'int' object has no attribute 'ref'", True),
        ("row.get('ref')", {"id": 0}, "KeyError", "'ref'", False),
        ("'ref' in row and row['ref']", {"id": 0}, "KeyError", "'ref'", False),
        ("row['ref'] if row['kind'] == 'card' else 0", {"kind": "cash"}, "KeyError", "'ref'", False),
        ("row and row['ref']", {}, "KeyError", "'ref'", False),
        ("row['ref'] and plain(row['ref'])", {"ref": None}, "AttributeError", NO_UPPER, False),
        ("other['ref']", {"id": 0}, "KeyError", "'ref'", False),
        ("row['ref']", {"ref": 0}, "KeyError", "'ref'", False),
    ],
)
def test_only_what_the_earlier_code_reads_unguarded_is_required(read, row, kind, message, malformed):
    old = ast.parse(f"def f(rows):\n    for at, row in enumerate(rows):\n        print({read})").body[0]
    failure = {"raised": [kind], "message": message, "at": ("f.py", 3)}
    assert is_malformed({"rows": [row]}, failure, old, [], {"plain": HELPER}.get) is malformed


@pytest.mark.parametrize(
    ("was", "added"),
    [
        ("", "from collections import deque\n\n\n"),
        ("import os\n\n\n", "import os\nfrom collections import deque\n\n\n"),
        ("from collections import Counter\n\n", "from collections import Counter, deque\n\n"),
    ],
)
def test_restoring_leaves_no_import_that_only_the_revision_used(was, added):
    old, new = "def f():\n    return []\n", "def f():\n    return deque()\n"
    assert without_orphans(added + old, added + new, was + old) == was + old
    assert without_orphans(added + new, added + new, was + old) == added + new
