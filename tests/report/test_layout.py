import pytest

from redraft.core.calls import Usage
from redraft.core.evidence import Claim, Contrast, Critique, Decision
from redraft.core.task import Settings
from redraft.report import formatting
from redraft.report.layout import checks, headlines, opinions
from redraft.report.layout.highlights import highlights
from redraft.report.layout.rounds import Attempt
from redraft.report.layout.run import headline
from redraft.report.layout.two_runs import settings_of
from redraft.report.layout.version_names import provenance
from tests.report.samples import check_of, code_run, critique, finding, prose_run, revision, run_of, version

TOO_LONG = finding("words", "fail", "90 words", shortfall=0.5)


def fates(run, index=1):
    outcomes = {"resolved": "resolved", "still open": "open", "made worse": "worse", "not re-examined": None}
    return [(outcomes[point.fate], point.measured) for point in Attempt(run, index).points]


@pytest.mark.parametrize(
    ("after", "outcome"),
    [
        (finding("words"), "resolved"),
        (finding("words", "fail", shortfall=0.1), "open"),
        (finding("words", "fail", shortfall=0.5), "open"),
        (finding("words", "fail", shortfall=0.9), "worse"),
        (finding("words", "unknown"), None),
        (finding("another"), None),
    ],
)
def test_a_failing_check_is_a_point_settled_by_measurement(after, outcome):
    assert fates(run_of(version("a", TOO_LONG), revision("b", after))) == [(outcome, outcome is not None)]


def test_a_measurement_outranks_the_critics_second_look():
    # The critic says that the word limit is still a problem; the check says that it is not.
    assert fates(prose_run())[2:] == [("resolved", True), ("resolved", False), ("open", False)]
    assert fates(code_run()) == [("resolved", True), ("open", False)]


@pytest.mark.parametrize(
    "issue",
    [
        "Some words are vague.",
        "The first sentence is too long.",
        "The opening paragraph has 40 words of jargon.",
    ],
)
def test_a_loosely_related_problem_does_not_borrow_a_checks_authority(issue):
    run = run_of(version("a", TOO_LONG), revision("b", finding("words"), advice=critique(issue)))
    assert fates(run)[1] == (None, False)


def test_a_problem_about_the_recursion_limit_follows_its_check():
    later = revision("b", finding("recursion"), advice=critique("It hits the recursion limit."))
    assert fates(run_of(version("a", finding("recursion", "fail")), later))[1] == ("resolved", True)


def test_a_users_check_is_not_taken_for_ours_by_its_name():
    later = revision("b", finding("speed", kind=None), advice=critique("It is too slow."))
    assert fates(run_of(version("a", finding("speed", "fail", kind=None)), later))[1] == (None, False)


def test_a_problem_that_names_a_test_follows_it():
    before, after = finding("t.py::test_empty", "fail"), finding("t.py::test_empty")
    advice = critique("It fails test_empty.", "It lacks test_empty_list.")
    assert fates(run_of(version("a", before), revision("b", after, advice=advice)))[1:] == [
        ("resolved", True),
        (None, False),
    ]


def test_a_problem_about_quoted_words_follows_those_words():
    before = finding("grounding", "fail", quotes=("$9", "third"))
    after = finding("grounding", "fail", quotes=("third",))
    advice = critique("$9 is wrong.", "A third is not in the source.", "The third line drags.")
    run = run_of(version("A third, $9.", before), revision("A third.", after, advice=advice))
    assert fates(run)[1:] == [("resolved", True), ("open", True), (None, False)]


def test_the_void_checks_of_an_unusable_revision_settle_no_problem():
    void = revision("Sorry.", finding("speed", "fail"), advice=critique("Inefficient."), unusable="a refusal")
    assert fates(run_of(version("a", finding("speed")), void)) == [(None, False)]


def test_answers_that_do_not_line_up_are_not_guessed_at():
    later = revision("b", advice=critique("Dull.", "Vague."), critique=critique(earlier=("resolved",)))
    assert fates(run_of(version("a"), later)) == [(None, False)] * 2


def test_an_unchanged_text_resolves_nothing():
    later = revision("a", advice=critique("Dull."), critique=critique(earlier=("resolved",)))
    assert fates(run_of(version("a"), later)) == [("open", True)]


def test_points_follow_the_parent_and_checks_the_rival():
    second = revision("c", finding("words"), round=2, parent=1, rival=0)
    run = run_of(version("a", finding("words")), revision("b", TOO_LONG), second)
    assert fates(run, 2) == [("resolved", True)]
    assert Attempt(run, 2).checks.rows[0].change is None
    assert provenance(run, 2) == "revised from round 1, set against the draft"


def test_timings_show_a_direction_only_when_paired_and_beyond_noise():
    def timed(value):
        return finding("speed", tier="measured", value=value, noise=0.1, curve=((1, value),))

    def change(value, contrast=None):
        return checks.paired(version("a", timed(1)), version("b", timed(value)), contrast).rows[0].change

    assert change(0.2) is None
    assert change(5, Contrast(before=(timed(1),), after=(timed(0.2),))) == "improved"
    assert change(5, Contrast(before=(timed(1),), after=(timed(0.95),))) is None


def test_passing_tests_are_folded_and_the_broken_one_is_not():
    table = Attempt(code_run(), 2).checks
    assert [(row.name, row.change) for row in table.rows] == [("fib(10)", "broken"), ("speed", None)]
    assert (len(table.folded), table.progress) == (200, "201/201 → 200/201")


@pytest.mark.parametrize(
    ("verdict", "kept", "title", "caveat"),
    [
        ("unproven", True, "Unproven", "Read it before you rely on it"),
        ("worse", True, "Worse than the draft", "classic"),
        ("worse", False, "Same: the model's first draft was kept", ""),
    ],
)
def test_the_headline_explains_itself(verdict, kept, title, caveat):
    later = revision("b", decision=Decision(verdict=verdict, reason="Because.", kept=kept))
    run = run_of(version("a"), later, settings=Settings(strategy="classic" if kept else "gated"))
    head = headline(run)
    assert head.title.startswith(title) and "Because." in head.reason and caveat in " ".join(head.caveats)


def test_a_gain_does_not_hide_a_failing_check():
    later = revision("b", TOO_LONG, decision=Decision(verdict="better", reason="Closer.", kept=True))
    assert "does not pass" in headline(run_of(version("a", TOO_LONG), later)).caveats[0]


@pytest.mark.parametrize(
    ("findings", "title", "reason"),
    [
        ((), "Nothing was required", ""),
        ((finding("parses"), finding("speed", "fail", tier="measured")), "Passed", "speed"),
        ((finding("tests", "unknown"),), "Not passed: a required check could not run", ""),
        ((finding("tests", "unknown"), TOO_LONG), "Failed", ""),
    ],
)
def test_a_check_claims_no_more_than_it_found(findings, title, reason):
    head = headlines.of_check(check_of(run_of(version("a", *findings))))
    assert head.title == title and reason in head.reason


@pytest.mark.parametrize("stop", [None, "interrupted", "budget"])
def test_a_run_cut_short_says_so_in_the_headline(stop):
    assert "best version so far" in headline(run_of(version("a"), stop_reason=stop)).caveats[0]


def test_an_unreadable_critique_is_not_approval():
    assert "could not be read" in opinions.gist(Critique(summary="", readable=False))


def test_a_paraphrased_claim_flags_its_sentence():
    claims = (Claim(claim="Trade fell by a third on the east bank"), Claim(claim="It rained", supported=True))
    text = "It rained. On the east bank, trade fell by a third. Work starts soon."
    assert [flag.words for flag in highlights(version(text, critique=critique(claims=claims)), text)] == [
        "On the east bank, trade fell by a third."
    ]


@pytest.mark.parametrize(
    ("usage", "words"),
    [
        (Usage(), "unknown"),
        (Usage(cost=0), "$0"),
        (Usage(cost=2e-8), "under $0.000001"),
        (Usage(cost=0.000042), "$0.000042"),
        (Usage(cost=0.25, cost_estimated=True), "$0.25 (estimated)"),
        (Usage(cost=1200, partial=True), "at least $1,200.00 (partial: some calls are not counted)"),
    ],
)
def test_cost_says_how_sure_it_is(usage, words):
    assert str(formatting.cost(usage)) == words


def test_a_small_budget_has_no_exponent():
    run = prose_run()._with(settings=Settings(budget_usd=0.00005))
    assert settings_of(run)["Budget usd"] == "$0.00005"


def test_unknown_tokens_are_never_zero():
    assert str(formatting.tokens(Usage())) == "unknown"
    assert (
        str(formatting.tokens(Usage(input_tokens=1200, cached_tokens=5)))
        == "1,200 in, unknown out (5 cached)"
    )


def test_times_round_into_the_right_unit():
    assert [formatting.duration(s) for s in (0.04, 59.7, 3725)] == ["0.0 s", "1 min 0 s", "1 h 2 min"]
    assert [formatting.short_time(s) for s in (1e-7, 0.0009999, 1000)] == ["100 ns", "1 ms", "1000 s"]
