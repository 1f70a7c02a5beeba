import re

import pytest

from redraft.report import html
from redraft.report.layout.check import check_receipt, comparison_receipt
from redraft.report.layout.growth_chart import growth_charts
from redraft.report.layout.run import run_receipt
from tests.report import samples
from tests.report.markup import Parsed
from tests.report.samples import code_run, finding, hostile_run, prose_run, revision, run_of, version

RUNS = samples.every_kind_of_run()
ACTIVE_TAGS = {"script", "img", "iframe", "a", "link", "form", "object", "style"}
ACTIVE_ATTRIBUTES = {"id", "style", "src", "href", "onerror"}


def marks(run):
    return re.findall(r'<mark class="(\w+)" title="[^"]*">(.*?)</mark>', html.fragment(run_receipt(run)))


@pytest.mark.parametrize("name", RUNS)
def test_a_fragment_holds_nothing_active_and_no_ids(name):
    fragment = Parsed(html.fragment(run_receipt(RUNS[name])))
    assert not ACTIVE_TAGS & set(fragment.tags) and not ACTIVE_ATTRIBUTES & fragment.attributes
    assert "\x1b" not in fragment.text
    if "hostile" in name:
        assert "<script>window.hacked = 1</script>" in fragment.text and "{{ 7 * 7 }}" in fragment.text


def test_checks_and_comparisons_display_themselves():
    assert "Failed" in Parsed(html.notebook(check_receipt(samples.check_of(prose_run())))).text
    comparison = samples.comparison_of(code_run())
    assert "role=insertion" in html.notebook(comparison_receipt(comparison._with(language="python")))
    for shown in (
        check_receipt(samples.check_of(hostile_run())),
        comparison_receipt(samples.comparison_of(hostile_run())),
    ):
        assert ACTIVE_TAGS & set(Parsed(html.notebook(shown)).tags) == {"style"}


def test_measured_and_doubted_claims_are_marked_differently():
    assert set(marks(prose_run())) == {("fact", "$4.2 million"), ("opinion", "trade has fallen by a third")}


def test_a_mark_crosses_emphasis_and_lines_but_not_words():
    failed = finding("grounding", "fail", quotes=("rose **sharply** in\nMay", "4"))
    run = run_of(version("Sales rose **sharply** in\nMay 2014, by 4 & more.", failed))
    assert [words for _, words in marks(run)] == ["rose ", "sharply", " in", "May", "4"]


def test_the_plot_is_logarithmic_and_skips_what_it_cannot_place():
    curve = ((0, 1), (1, 1e-6), (10, 1e-5), (100, 1e-4), (5, 0), (7, float("inf")))
    [drawn] = growth_charts(run_of(version("a", finding("speed", tier="measured", curve=curve))))
    assert [(dot.x, dot.y) for dot in drawn.lines[0].dots] == [(0, 100), (50, 50), (100, 0)]
    assert [label for _, label in drawn.times] == ["1 µs", "10 µs", "100 µs"]
    assert [line.name for line in growth_charts(code_run())[0].lines] == ["Draft", "Round 1 (result)"]
    assert growth_charts(prose_run()) == []


def test_a_long_draft_shows_each_rewritten_passage_and_not_the_whole_again():
    spans = {"passages": ((0, 6), (8, 14))}
    run = run_of(version("First.\n\nOlder.", **spans), revision("First.\n\nNewer.", passage=1, **spans))
    text = Parsed(html.fragment(run_receipt(run))).text
    assert "Round 1, passage 2" in text and "Rewritten passageNewer." in text
