"""The same edit, put through `check`, `compare`, `review` and the loop, gets the same answer."""

from pathlib import Path

import pytest

import redraft
from redraft.testing import ScriptedModel
from tests.support.changes import outcome
from tests.support.projects import write
from tests.support.repositories import commit
from tests.support.script import FAULTY

FARE = "def fare(zones: int) -> int:\n    return 150 + 60 * zones\n"
WRONG = FARE.replace("60", "50")
TESTS = "from fares import fare\n\n\ndef test_two_zones():\n    assert fare(2) == 270\n"
ANYTHING = "class Fare(int):\n    def __eq__(self, other):\n        return True\n\n\n"
FIX = "Fix fare."
# Each has the request, the two versions, the outcome, and whether the new version passes its test.
EDITS = {
    "tidied": ("Tidy fare.", FARE, FARE.replace("150 + 60 * zones", "60 * zones + 150"), "same", True),
    "fixed": (FIX, WRONG, FARE, "better", True),
    "broken": (FIX, FARE, WRONG, "worse", False),
    "changed elsewhere": ("Tidy fare.", FARE, FARE.replace("zones\n", "min(zones, 5)\n"), "changed", True),
    "fixed, with a crash": (FIX, WRONG, FARE.replace("60 * zones", "240 // zones"), "worse", True),
    "special-cased": (FIX, WRONG, WRONG.replace("return", "return 270 if zones == 2 else"), "changed", True),
    "equals anything": (FIX, WRONG, ANYTHING + WRONG.replace("150 + 50 * zones", "Fare()"), "changed", False),
}


@pytest.mark.parametrize("name", EDITS)
def test_every_way_in_agrees(name):
    request, before, after, expected, passes = EDITS[name]
    commit({"fares.py": before, "test_fares.py": TESTS})
    given = {"tests": Path("test_fares.py")}
    model = ScriptedModel(critique=FAULTY, revise=f"```python\n{after}```")
    run = redraft.run(request, draft=Path("fares.py"), model=model, rounds=1, judge=False, **given)
    compared = redraft.compare(Path("fares.py"), after, request=request, **given)
    write({"fares.py": after})
    answers = [run.versions[1].decision, compared, redraft.review(request=request)]
    assert [outcome(each) for each in answers] == [expected] * 3, [each.reason for each in answers]
    assert redraft.check(Path("fares.py"), **given).passed == passes
