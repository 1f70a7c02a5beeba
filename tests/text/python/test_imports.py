import pytest

from redraft.brief.request.code.intent import CodeIntent
from redraft.text.python.imports import missing_imports

BODY = "def f(xs: List[int]) -> Dict:\n    return Counter(math.floor(x) for x in xs)\n"
IMPORTS = "import math\nfrom collections import Counter\nfrom typing import Dict, List\n"


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("", f"{IMPORTS}\n\n"),
        ("import os\n", f"{IMPORTS}import os\n"),
        ("#!/usr/bin/env python\n", f"#!/usr/bin/env python\n\n{IMPORTS}\n\n"),
        (
            '"""A\ntool."""\nfrom __future__ import annotations\n\n',
            f'"""A\ntool."""\nfrom __future__ import annotations\n\n{IMPORTS}\n\n',
        ),
    ],
)
def test_forgotten_imports_go_where_they_belong(head, expected):
    fix = missing_imports(head + BODY, {})
    assert fix.text == expected + BODY
    assert missing_imports(fix.text, {}) is None


def test_the_requests_own_imports_come_first_and_only_those_in_use():
    request = "import numpy as np, os\nfrom cmath import sqrt, pi\n\nimport the data and go"
    fix = missing_imports("def f(x):\n    return np.array(sqrt(x))\n", CodeIntent(request).imports)
    assert fix.notes == ("added `import numpy as np`", "added `from cmath import sqrt`")


@pytest.mark.parametrize(
    "code",
    [
        "def f(string):\n    return string.split()",
        "def f(xs):\n    return len(queue)",
        "def f():\n    return datetime.now()",
        "def f():\n    return helper(np.pi)",
        "from math import *\ndef f(x):\n    return sqrt(x)",
        "def gcd(a, b):\n    return gcd(b, a % b) if b else a",
        "def f(:\n    return math.pi",
    ],
)
def test_nothing_is_guessed(code):
    assert missing_imports(code, {}) is None
