import random

import pytest

import redraft
from redraft import Comparison
from redraft.core.evidence import Contrast, Finding, Vote
from redraft.core.gate import Terms, decide
from redraft.core.versions import Version, passes


def required(name, shortfall):
    status = "unknown" if shortfall is None else "fail" if shortfall else "pass"
    return Finding(check=name, status=status, shortfall=shortfall)


def measured(name, value, noise=0.0, status="pass"):
    return Finding(check=name, tier="measured", status=status, value=value, noise=noise)


def lint(count):
    return measured("lint", count)._with(kind="lint")


def votes(*preferences):
    return tuple(
        Vote(first=f, prefers=p) for f, p in zip(("incumbent", "candidate"), preferences, strict=False)
    )


def gate(before=(), after=(), *, code=False, judge=False, old=None, **new):
    incumbent = Version(text="old", words=100, findings=tuple(before), **(old or {}))
    candidate = Version(**{"text": "new", "words": 100, "findings": tuple(after), **new})
    outcome = decide(incumbent, candidate, Terms(code=code, anchor_words=100, may_vote=judge))
    return outcome if isinstance(outcome, str) else (outcome.verdict, outcome.tier)


def test_an_unusable_candidate_is_worse_and_any_usable_one_beats_an_unusable_incumbent():
    assert gate([required("a", 1)], [required("a", 0)], unusable="it is empty") == ("worse", "required")
    assert gate([required("a", 1)], [required("a", 1)], old={"unusable": "cut"}) == ("better", "required")


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ((0, 1, 1), (1, 0, 0), "worse"),  # two gained do not pay for one broken
        ((0, 1), (None, 0), "worse"),  # unknown is not a pass
        ((0, 0.1, 0.1), (0, 0, 0.9), "better"),  # the count comes before the shortfalls
        ((0.5, 0.5), (0.1, 0.51), "worse"),
        ((0.5, 0.5), (0.2, 0.5), "better"),
        ((0.5,), (0.495,), "same"),  # it fell, but not clearly
        ((0.5,), (None,), "same"),
        ((None,), (0.1,), "same"),
    ],
)
def test_required_checks(before, after, verdict):
    old, new = ([required(str(i), s) for i, s in enumerate(side)] for side in (before, after))
    assert gate(old, new)[0] == verdict


def test_a_required_check_that_vanishes_is_broken():
    assert gate([required("a", 0)], [required("b", 0)]) == ("worse", "required")


def test_requirements_outrank_measurements_which_outrank_the_judge():
    assert gate([required("a", 1), measured("m", 1)], [required("a", 0), measured("m", 9)])[0] == "better"
    liked = votes("candidate", "candidate")
    assert gate([measured("m", 1)], [measured("m", 9)], judge=True, votes=liked) == ("worse", "measured")


def test_measurements_count_only_beyond_their_noise_and_any_loss_is_worse():
    assert gate([measured("m", 10, 3)], [measured("m", 7, 1)]) == ("same", None)
    assert gate([measured("m", 10, 3)], [measured("m", 6, 1)]) == ("better", "measured")
    assert gate([measured("m", 10), measured("n", 1)], [measured("m", 1), measured("n", 2)])[0] == "worse"
    assert gate([measured("m", 10)], [measured("m", 1, status="unknown")]) == ("same", None)


def test_lint_counts_only_when_the_others_tie():
    assert gate([measured("m", 9), lint(0)], [measured("m", 1), lint(5)])[0] == "better"
    assert gate([measured("m", 1), lint(0)], [measured("m", 1), lint(5)])[0] == "worse"


def test_code_that_ties_is_run_side_by_side_and_paired_measurements_win():
    assert gate(code=True) == "compare"
    paired = Contrast(before=(measured("m", 5, 1),), after=(measured("m", 5, 1),))
    assert gate([measured("m", 9)], [measured("m", 1)], code=True, contrast=paired) == ("same", None)


def test_formatting_alone_never_reaches_the_judge():
    assert gate(code=True, judge=True, contrast=Contrast(equivalent=True)) == ("same", None)


def test_gains_do_not_count_when_the_values_changed():
    faster = Contrast(before=(measured("m", 9),), after=(measured("m", 1),), difference="f(0): 0, now 1")
    assert gate(code=True, contrast=faster)[0] == "unproven"
    assert gate(code=True, contrast=faster, judge=True) == "judge"
    assert gate(code=True, contrast=faster, votes=votes("candidate", "incumbent"))[0] == "unproven"
    assert gate(code=True, contrast=faster, votes=votes("candidate", "candidate")) == ("better", "opinion")
    slower = Contrast(before=faster.after, after=faster.before, difference=faster.difference)
    assert gate(code=True, contrast=slower, judge=True) == ("worse", "measured")


def test_the_judge_must_agree_with_itself():
    assert gate(judge=True) == gate(judge=True, votes=votes("candidate")) == "judge"
    assert gate(judge=True, votes=votes("candidate", "candidate")) == ("better", "opinion")
    assert gate(judge=True, votes=votes("incumbent", "incumbent")) == ("worse", "opinion")
    assert gate(judge=True, votes=votes("incumbent", "candidate")) == ("same", None)
    assert gate(judge=True, votes=votes("candidate", "neither")) == ("same", None)


@pytest.mark.parametrize(("words", "verdict"), [(49, "same"), (50, "better"), (200, "better"), (201, "same")])
def test_prose_cannot_win_on_opinion_at_another_length(words, verdict):
    assert gate(judge=True, words=words, votes=votes("candidate", "candidate"))[0] == verdict


def test_better_never_loses_a_requirement_and_never_holds_both_ways():
    rng = random.Random(1)

    def version(text):
        findings = [required(name, rng.choice([0, 0, 0.2, 0.7, None])) for name in "abc"]
        findings += [measured(name, rng.randint(0, 3), rng.choice([0, 1])) for name in ("m", "lint")]
        return Version(
            text=text, words=10, findings=tuple(findings), unusable=rng.choice([None] * 9 + ["cut"])
        )

    wins = 0
    for _ in range(3000):
        a, b = version("a"), version("b")
        forward, back = (decide(x, y, Terms(anchor_words=10)) for x, y in ((a, b), (b, a)))
        assert forward.kept == (forward.verdict == "better")
        if forward.kept:
            wins += 1
            assert not b.unusable and not back.kept
            assert a.unusable or passes(a) <= passes(b)
    assert wins > 300


@pytest.mark.parametrize("name", ["lint", "speed", "kept", "usable", "words"])
def test_the_name_of_a_users_check_decides_nothing(name):
    def verdict(name):
        checks = [lambda text: measured(name, text.count("o")), lambda text: measured("size", len(text))]
        result = redraft.compare("Bees fly far and wide.", "Bees go on.", checks=checks)
        return result.verdict, Comparison.model_validate_json(result.model_dump_json()) == result

    assert verdict(name) == verdict("style") == ("worse", True)
