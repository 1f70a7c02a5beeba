"""Every receipt is one tree, so each format says the same things in the same order, and all as text."""

import io

import pytest
from markdown_it import MarkdownIt
from rich.console import Console

from redraft.core import review as records
from redraft.core.effects import Effect
from redraft.core.probes import Probe, Probed
from redraft.report import html, terminal
from redraft.report.blocks import Field, Item, Items, Receipt, Snippet
from redraft.report.layout.check import check_receipt, comparison_receipt
from redraft.report.layout.review import review_receipt
from redraft.report.layout.run import run_receipt
from redraft.report.layout.two_runs import two_runs_receipt
from redraft.report.markdown import markdown
from tests.report.markup import Parsed
from tests.report.samples import HOSTILE, check_of, code_run, comparison_of, hostile_run, prose_run

ACTIVE_TAGS = {"script", "img", "iframe", "a", "style"}


def in_terminal(receipt):
    console = Console(file=io.StringIO(), width=100)
    terminal.print_receipt(console, receipt)
    return console.file.getvalue()


def in_markdown(receipt):
    return Parsed(MarkdownIt("commonmark").enable("table").render(markdown(receipt)))


def hostile_review():
    bad = HOSTILE
    effect = Effect(
        kind="changed", detail=bad, call=f"f({bad})", call_origin=bad, before=bad, after=f"{bad} b"
    )
    place = {"path": bad, "name": bad, "line": 1, "detail": bad}
    test = f"```\n\n<script>\n{bad}"
    return records.Review(
        verdict="worse",
        reason=bad,
        base=bad,
        head=bad,
        files=1,
        changes=(records.Change(**place, status="edited", outcome="differs", effects=(effect,), test=test),),
        tests=(records.TestNote(**place, outcome="updated", before=bad, after=bad),),
        probes=(Probed(probe=Probe(name=bad, source=bad, about=bad), outcome="differs", detail=bad),),
        prose=(records.File(path=bad, detail=bad, effects=(effect._with(kind="sign", call=""),)),),
        remarks=(bad,),
        error=bad,
    )


HOSTILE_RECEIPTS = {
    "check": lambda: check_receipt(check_of(hostile_run())),
    "comparison": lambda: comparison_receipt(comparison_of(hostile_run())),
    "review": lambda: review_receipt(hostile_review()),
    "two runs": lambda: two_runs_receipt(hostile_run(), prose_run()),
    "long request": lambda: run_receipt(prose_run()._with(task=prose_run().task._with(request=HOSTILE * 3))),
}


@pytest.mark.parametrize("name", HOSTILE_RECEIPTS)
def test_hostile_text_stays_text_in_every_format(name):
    receipt = HOSTILE_RECEIPTS[name]()
    for page in (in_markdown(receipt), Parsed(html.fragment(receipt))):
        assert not ACTIVE_TAGS & set(page.tags)
        assert "<script>window.hacked" in page.text and "\x1b" not in page.text
    shown = in_terminal(receipt)
    assert "<script>" in shown and "\x1b" not in shown


def test_every_format_keeps_the_order_of_the_tree():
    receipt = run_receipt(code_run())
    landmarks = [
        "Better than the draft",
        "Request",
        "exponential: 71 ms",
        "Changes",
        "Scores",
        "Round 2",
        "Cost by role",
    ]
    for shown in (in_terminal(receipt), in_markdown(receipt).text, Parsed(html.fragment(receipt)).text):
        places = [shown.index(landmark) for landmark in landmarks]
        assert places == sorted(places)


def test_a_test_can_be_pasted_from_every_format():
    code = f"def test_it():\n    assert f({'1, ' * 60}) == 2"
    item = Item("warn", "f", fields=[Field("was", "2")], test=Snippet("It fails now.", code))
    receipt = Receipt([Items([item])], brief=True)
    fences = [token.content for token in MarkdownIt().parse(markdown(receipt)) if token.type == "fence"]
    assert fences == [f"{code}\n"]
    assert f"\n{code}\n" in in_terminal(receipt) and f"\n{code}<" in html.fragment(receipt)
