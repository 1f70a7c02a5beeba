import pytest

from redraft.brief.request.code.goals import Goals
from redraft.brief.request.code.scope import Scope


@pytest.mark.parametrize(
    "request_",
    [
        "This takes forever on big lists.",
        "Reduce the running time.",
        "Speed it up; it should return the same values.",
        "Speed up parse. It returns a list of tokens.",
        "It should be faster.",
        "Make it faster. Add a cache.",
        "Refactor to use early returns.",
        "Simplify the error handling.",
        "Clean up the validation.",
        "Remove the duplication.",
        "Use a context manager.",
        "Rewrite it with a while loop, without changing its behaviour.",
        "Fix the lint.",
    ],
)
def test_upkeep_keeps_behaviour(request_):
    assert Scope(request_).keeps_behaviour


@pytest.mark.parametrize(
    "request_",
    [
        "Fix quicksort.",
        "Fix clean_text.",
        "Fix the nested loop.",
        "Refactor parse to return a dict.",
        "Tidy it, and handle empty lists.",
        "Make it faster. It doesn't handle negative numbers.",
        "Simplify it so that it raises ValueError on bad input.",
        "Use UTC, and keep everything else the same.",
        "Ignore case and punctuation.",
    ],
)
def test_other_requests_may_change_it(request_):
    assert not Scope(request_).keeps_behaviour


def test_a_name_is_no_wish_for_speed():
    assert not Goals("Fix quicksort: it raises a runtime error.").speed
    assert Goals("Vectorise this.").speed
