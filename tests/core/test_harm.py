"""Rules 2 and 4 of the gate: harm to the user's original, and what was not examined."""

import random

import pytest

from redraft.core.effects import GRAVEST_FIRST, Edit, Effect, undone
from redraft.core.evidence import Contrast, Finding, Vote
from redraft.core.gate import Terms, decide
from redraft.core.versions import Version

FAILS, PASSES = (Finding(check="test", status=status) for status in ("fail", "pass"))


def effect(kind, **more):
    return Effect(kind=kind, detail=f"it is {kind}", **more)


def timed(seconds):
    return Finding(check="speed", kind="time", tier="measured", status="pass", value=seconds)


def gate(before=(), after=(), *effects, difference=None, votes=(), **terms):
    contrast = Contrast(effects=effects, difference=difference)
    return decide(
        Version(text="old", findings=before),
        Version(text="new", findings=after, contrast=contrast, votes=votes),
        Terms(**{"code": True, "has_original": True, **terms}),
    )


def said(decision):
    return decision.verdict, decision.cause


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("crash", ("worse", None)),
        ("lost", ("worse", None)),
        ("distorted", ("worse", None)),
        ("changed", ("unproven", "changed")),
        ("sign", ("unproven", "meaning")),
    ],
)
def test_harm_outweighs_a_gained_requirement(kind, expected):
    decision = gate([FAILS], [PASSES], effect(kind))
    assert said(decision) == expected and decision.harm and decision.gain and not decision.kept
    assert f"it is {kind}" in decision.reason and "now passes test" in decision.reason


def test_harm_is_looked_for_even_when_a_requirement_was_gained():
    old, new = Version(text="old", findings=(FAILS,)), Version(text="new", findings=(PASSES,))
    assert decide(old, new, Terms(has_original=True)) == "compare"
    assert decide(old, new, Terms(code=True)).verdict == "better"


def test_an_unexamined_gain_is_kept_but_not_called_better():
    decision = gate([timed(9)], [timed(1)], effect("untested"))
    assert said(decision) == ("unproven", "untested") and decision.kept and not decision.harm
    assert said(gate((), (), effect("untested"))) == ("unproven", "untested")


def test_a_crash_that_a_requirement_outweighs_is_in_the_headline():
    decision = gate([FAILS], [PASSES], effect("crash", counts=False))
    assert decision.verdict == "better" and decision.reason.endswith("But it is crash.")


def test_time_decides_only_between_versions_that_give_the_same_values():
    assert said(gate([timed(1)], [timed(9)])) == ("worse", None)
    assert said(gate([timed(1)], [timed(9)], change_asked=True)) == ("unproven", None)
    for before, after in ((1, 9), (9, 1)):
        assert said(gate([timed(before)], [timed(after)], difference="f(1)")) == ("unproven", "changed")
        asked = gate([timed(before)], [timed(after)], difference="f(1)", change_asked=True)
        assert said(asked) == ("unproven", None)


def test_the_meaning_is_read_before_a_gain_is_kept_and_the_reason_says_whether():
    assert gate([FAILS], [PASSES], effect("reworded"), may_read=True, code=False) == "meaning"
    assert gate([PASSES], [FAILS], effect("reworded"), may_read=True, code=False).verdict == "worse"
    for read, note in ((None, "not compared"), ("unread", "not compared"), ("same", "A model compared")):
        assert note in gate([FAILS], [PASSES], effect("reworded", read=read)).reason


def test_no_gain_or_opinion_ever_hides_a_harm_or_an_unexamined_part():
    gravity = {"better": 0, "same": 0, "unproven": 1, "worse": 2}
    for seed in range(2000):
        rng = random.Random(seed)
        sides = [[rng.choice([FAILS, PASSES]), timed(rng.choice([1, 9]))] for _ in "ab"]
        effects = [
            effect(rng.choice(GRAVEST_FIRST), counts=rng.random() < 0.7) for _ in range(rng.randint(0, 3))
        ]
        prefers = rng.choice(["incumbent", "candidate", "neither"])
        terms = {
            "difference": rng.choice([None, "f(1)"]),
            "change_asked": rng.random() < 0.5,
            "votes": [Vote(first=first, prefers=prefers) for first in ("incumbent", "candidate")],
        }
        decision, counting = gate(*sides, *effects, **terms), {e.kind for e in effects if e.counts}
        assert decision.harm == any(e.is_harm for e in effects), seed
        assert not (decision.harm and decision.kept), seed
        assert decision.cause is None or decision.verdict == "unproven", seed
        if counting - {"reworded"}:
            assert decision.verdict in ("worse", "unproven"), seed
        if counting & {"crash", "lost", "distorted"}:
            assert decision.verdict == "worse", seed
        plain = gate(*sides, **terms)
        assert plain.tier == "opinion" or gravity[decision.verdict] >= gravity[plain.verdict], seed
        assert said(gate(*sides, *reversed(effects), **terms)) == said(decision), seed


def test_edits_are_made_once_and_the_wider_one_stands():
    wide, inner, insert = (
        Edit(start=2, end=6, text="X"),
        Edit(start=3, end=4, text="y"),
        Edit(start=2, end=2, text="+"),
    )
    assert undone("01234567", [inner, wide, insert, wide]) == "01+X67"
