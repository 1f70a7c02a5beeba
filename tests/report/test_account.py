"""Every view says what a change did besides its gains, and says it once."""

import io

import pytest
from rich.console import Console

import redraft
from redraft.core.effects import Effect
from redraft.frontends.mcp.outputs import CompareOutput, RunOutput
from redraft.report import html, terminal
from redraft.report.blocks import Field
from redraft.report.effects import in_result
from redraft.report.layout import account
from redraft.report.layout.check import comparison_receipt
from redraft.report.layout.run import run_receipt
from redraft.report.markdown import markdown
from tests.report.markup import Parsed
from tests.report.samples import (
    PROMISE,
    REWORDED,
    comparison_of,
    finding,
    gated,
    mended_run,
    revision,
    run_of,
    version,
)

TAX = Effect(
    kind="changed",
    where="tax",
    detail="it returns another value",
    call="tax(100)",
    call_origin="recorded in a test, then varied",
    before="20.0",
    after="2.5",
    lines=(4,),
)
CRASH = Effect(kind="crash", where="mean", detail="mean of nothing now raises")
UNRUN = Effect(kind="untested", where="load", detail="a new branch never ran", lines=(7, 8, 9, 12))
DRAFT = version("a", finding("sum", "fail"), origin="user")


def edited(*effects, code=True):
    later = gated(DRAFT, revision("b", finding("sum")), *effects, code=code)
    return run_of(DRAFT, later, language="python" if code else None)


def printed(receipt):
    console = Console(file=io.StringIO(), width=200)
    terminal.print_receipt(console, receipt)
    return " ".join(console.file.getvalue().split())


VIEWS = {
    "terminal": lambda run: printed(run_receipt(run, brief=True)),
    "markdown": lambda run: markdown(run_receipt(run)),
    "html": lambda run: Parsed(html.page(run_receipt(run))).text,
    "mcp": lambda run: CompareOutput.of(comparison_of(run)).model_dump_json(),
}


@pytest.mark.parametrize("view", VIEWS)
def test_the_input_its_origin_and_both_results_are_given_gravest_first(view):
    shown = VIEWS[view](edited(UNRUN, TAX, CRASH))
    for words in (
        "tax(100)",
        TAX.call_origin,
        "20.0",
        "2.5",
        "[7,8,9,12]" if view == "mcp" else "lines 7–9, 12",
    ):
        assert words in shown
    assert shown.index(CRASH.detail) < shown.index(TAX.detail) < shown.index(UNRUN.detail)


@pytest.mark.parametrize("view", VIEWS)
def test_a_doubtful_sentence_stands_beside_the_originals(view):
    shown = VIEWS[view](edited(PROMISE, REWORDED, code=False))
    assert shown.index(PROMISE.before) < shown.index(PROMISE.after)
    assert REWORDED.detail not in shown and "The meaning was not compared by a model." in shown


@pytest.mark.parametrize(
    ("effect", "title"),
    [
        (TAX, "behaviour changed"),
        (PROMISE, "the meaning may differ"),
        (UNRUN, "part of the change was not examined"),
    ],
)
def test_the_headline_tells_the_causes_apart_and_the_list_does_not_repeat_it(effect, title):
    shown = printed(comparison_receipt(comparison_of(edited(effect)), brief=True))
    assert shown.startswith(f"? Unproven: {title}") and shown.count(effect.detail) == 1
    assert "now passes sum" in shown


def test_a_gain_beside_a_doubt_reads_as_a_whole_sentence():
    shown = printed(comparison_receipt(comparison_of(edited(PROMISE)), brief=True))
    assert "measurement. The new version now passes sum" in shown
    assert ", but that does not make up for the risk." in shown


def test_results_that_the_detail_gives_are_not_given_again():
    item = account.item(TAX._with(detail="tax(100) now returns 2.5, not 20.0"))
    assert (item.fields, item.place) == ([Field("input", TAX.call_origin)], "tax, line 4")


@pytest.mark.parametrize(
    ("after", "detail"),
    [
        ("We promise a date.", 'the negation "cannot" was lost'),
        ("", "this was dropped, which was not asked for"),
    ],
)
def test_the_real_checks_sentences_are_given_once(after, detail):
    opening = "Your order left our warehouse on Monday morning. The carrier has it now."
    result = redraft.compare(f"{opening} {PROMISE.before}", f"{opening} {after}")
    [item] = comparison_receipt(result).items()
    assert (item.detail, item.fields) == (detail, [Field("was", PROMISE.before), Field("now", after)])


def test_a_new_crash_beside_a_gain_stays_in_the_headline():
    receipt = run_receipt(edited(CRASH._with(counts=False)))
    assert CRASH.detail in receipt.blocks[0].reason
    assert [(item.label, item.detail) for item in receipt.items()] == [("New crash", "")]


@pytest.mark.parametrize("view", ["terminal", "markdown", "html"])
def test_what_was_put_back_is_shown(view):
    shown = VIEWS[view](mended_run())
    assert shown.index("Put back from your original") < shown.index(PROMISE.detail) < shown.index("Round 1")
    assert [effect.after for effect in RunOutput.of(mended_run()).put_back] == [PROMISE.after]


def test_a_judges_objection_is_marked_as_opinion():
    objection = PROMISE._with(kind="distorted", read="differs", detail="a refusal became a promise")
    shown = VIEWS["terminal"](edited(objection, code=False))
    assert "the judge's opinion a refusal became a promise" in shown


def test_a_sound_change_adds_nothing_but_who_read_it():
    cleared = [REWORDED._with(read="same"), PROMISE._with(counts=False, read="same")]
    receipt = run_receipt(edited(*cleared, code=False))
    assert not receipt.items() and "A model compared the meaning." in receipt.blocks[0].reason


def test_the_effects_of_every_kept_passage_are_the_results():
    spans = {"passages": ((0, 1), (2, 3))}
    first = gated(DRAFT, revision("b", finding("sum"), passage=0, **spans), UNRUN)
    second = gated(DRAFT, revision("c", finding("sum"), passage=1, **spans), REWORDED)
    assert in_result(run_of(DRAFT, first, second)) == [UNRUN, REWORDED]


def test_a_run_that_failed_on_the_users_draft_is_not_called_same():
    head = run_receipt(run_of(DRAFT, stop_reason="error", error="The key was refused.")).blocks[0]
    assert head.title.startswith("Failed") and head.tone == "bad"
