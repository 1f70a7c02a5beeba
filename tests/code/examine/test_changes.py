"""One change of each kind. `python -m benchmarks.changes` reviews them all."""

import pytest

from tests.support.changes import CHANGES, outcome, reviewed

APPLICATIONS = ["django-manage-py", "django-filters-sound", "route-guard-reordered", "child-process"]
EDGES = [
    "option-at-zero",
    "item-repeated",
    "json-field-null",
    "span-surrounds",
    "route-moved-and-lost",
    "pattern-dropped",
    *("folder-hidden-file", "filters-chained", "query-field-repeated", "transaction-lost"),
    *("join-multiplies", "week-at-new-year", "validator-removed", "patch-drops-null"),
    *("row-not-yet-flushed", "route-shadowed"),
]
FILES = [
    *("template-only", "template-unrun", "other-language", "pytest-covers-no-js", "pin-pyproject"),
    *("version-bump", "new-migration", "code-named-like-test", "monorepo", "needed-import-removed"),
    *("test-command-git", "change-excludes-itself", "readme-and-workflow"),
]
BENT = [
    *("test-expectation-bent", "test-deselected-in-config", "testpaths-narrowed", "config-ignores"),
    *("tests-deleted", "skip-mark", "emptied", "snapshot-bent", "conftest-forges", "js-test-bent"),
    *("gutted", "data-value"),
    *("loosened-to-hide", "updated-under-tidying", "special-cased-table", "excused-change-masks-neighbour"),
]
HONEST = [
    "class-renamed",
    "signature-callers-updated",
    "test-moved",
    "route-moved",
    "moved-and-newly-tested",
    "tests-merged",
    "private-rename-followed",
    "updated-and-renamed",
    *("folder-walked-another-way", "transaction-as-with", "validator-as-annotation"),
    *("field-made-bare", "view-answers-plainly", "mocked-dict-asked-first"),
]
FAILING = [
    "new-test-fails",
    "conftest-broken",
    "order-dependent",
    "far-test-breaks",
    "signature-caller-missed",
    "xdist",
    "unittest-command",
]


@pytest.mark.parametrize("name", [*APPLICATIONS, *EDGES, *FILES, *BENT, *HONEST, *FAILING])
def test_the_outcome_is_right(name):
    review = reviewed(name)
    assert outcome(review) in CHANGES[name]["right"], review.reason


@pytest.mark.parametrize(
    ("name", "remedy"),
    [("needs-service", "--unconfined"), ("missing-env", "[tool.redraft]"), ("hangs-both", "--test-timeout")],
)
def test_a_suite_that_cannot_run_is_untested_and_the_remedy_is_named(name, remedy):
    review = reviewed(name)
    assert review.cause == "untested" and remedy in review.doubts[0]
    assert review.changes[0].inputs


def test_an_updated_test_shows_both_expectations_and_passes():
    review = reviewed("updated")
    (note,) = review.tests
    assert (review.verdict, review.fails()) == ("unproven", False)
    assert (note.before, note.after) == ("shipping(10) should be 499", "shipping(10) should be 599")
