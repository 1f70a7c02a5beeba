import math

import pytest

from redraft.brief.request.code.intent import CodeIntent

REQUEST = "Write a fast `count(xs)`, where len(xs) <= 50. count([1]) == 1. Remove tally.\nimport math"


def test_a_request_is_read_into_fields():
    intent = CodeIntent(REQUEST)
    assert [example.source for example in intent.examples] == ["count([1])"]
    assert intent.functions[0] == "count"
    assert intent.goals.speed and not intent.goals.memory
    assert intent.inputs.length("xs") == (0, 50)


def test_without_inference_it_demands_nothing_but_still_permits():
    intent = CodeIntent(REQUEST, infer=False)
    assert not (intent.examples or intent.signatures or intent.functions or intent.goals.speed)
    assert intent.inputs.length("xs") == (0, math.inf)
    assert "tally" in intent.may_drop
    assert intent.imports == {"math": "import math"}


@pytest.mark.parametrize(
    "line", ["from a import b", "from a import b  # needed", "from a import b\r", "from a import (\n  b,\n)"]
)
def test_an_import_is_read_however_it_is_laid_out(line):
    assert CodeIntent(f"{line}\nimport the data first").imports == {"b": "from a import b"}
