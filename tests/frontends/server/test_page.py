"""The page, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from redraft.runs.journal import Journal
from tests.support.browser import PHONE, visit
from tests.support.loopback import PROSE, Response, error
from tests.support.page import FINE, FLAWED, press, run, unfold
from tests.support.script import FAULTY, REQUEST, bees
from tests.support.served import eventually, served

pytestmark = pytest.mark.slow

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


def test_a_whole_run_is_opened_again_in_another_tab_and_can_be_run_again(opened, model):
    result = f"{bees(2)} **So** {MARKUP}"
    script = (f"{bees(7)} {MARKUP}", json.dumps({**FAULTY, "summary": MARKUP}), result)
    with opened(*script, permissions=["clipboard-read", "clipboard-write"]) as (seen, page):
        page.get_by_label("Text", exact=True).check()
        unfold(page, "require", "words=..50\n\n avoid=wasp ")
        unfold(page, "source", bees(8))
        unfold(page, "prompt-writer", "Write like a beekeeper.")
        run(page, f"{REQUEST} {MARKUP}")
        expect(page.get_by_role("heading", name="Better than the draft")).to_be_visible()
        assert "Write like a beekeeper." in model.requests[0].prompt
        press(page, "Copy result")
        expect(page.locator("#copied")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == result
        page.get_by_label("Exact text").check()
        assert page.locator("#panel-result").inner_text().startswith(result)

        tab = page.context.new_page()
        tab.goto(page.url)
        tab.get_by_role("tab", name="Inputs").click()
        for given in (bees(8), "Write like a beekeeper."):
            expect(tab.locator("#its-inputs")).to_contain_text(given)
        press(tab, "Run again")
        expect(tab.locator("#source")).to_have_value(bees(8))
        expect(tab.locator("#prompt-writer")).to_have_value("Write like a beekeeper.")
    assert seen.errors == []


def test_following_up_choosing_and_comparing_on_a_phone(opened):
    warmer = bees(2).replace("Honey bees", "Busy honey bees").replace("A scout", "A happy scout")
    with opened(bees(2), FINE, FLAWED, warmer, viewport=PHONE) as (seen, page):
        page.get_by_label("Text", exact=True).check()
        run(page, f"{REQUEST} Use at most 30 words.")
        page.get_by_label("What next?").fill("Now make it warmer.")
        page.reload()
        expect(page.get_by_label("What next?")).to_have_value("Now make it warmer.")
        press(page, "Follow up")
        expect(page.locator("#its-text")).to_have_text(warmer)
        expect(page.locator("#its-doubts")).to_contain_text("the limit is 30")

        page.get_by_role("tab", name="Result").focus()
        page.keyboard.press("ArrowRight")
        page.get_by_label("Take change 1").press("Space")
        assert seen.overflow() <= 0
        page.keyboard.press("Control+Enter")
        expect(page.get_by_role("heading", name="Your choice")).to_be_focused()
        expect(page.locator("#its-text")).to_have_text(bees(2).replace("A scout", "A happy scout"))

        page.get_by_role("link", name="Compare", exact=True).click()
        page.get_by_role("link", name=REQUEST).click()
        expect(page.locator("#comparison section").first).to_contain_text("warmer")
        expect(page.locator("#comparison ins", has_text="happy")).to_be_visible()
        assert seen.overflow() <= 0
    assert seen.errors == []


def test_unsent_text_outlasts_a_reload_going_back_an_example_and_use_as_draft(opened):
    with opened(bees(2), FINE) as (seen, page):
        request, draft = page.get_by_label("Request"), page.get_by_label("Your draft")
        request.fill(REQUEST)
        page.reload()
        expect(request).to_have_value(REQUEST)
        page.goto("about:blank")
        page.go_back()
        expect(request).to_have_value(REQUEST)
        page.get_by_role("button", name="street trees").click()
        press(page, "Swap it back")
        expect(request).to_have_value(REQUEST)
        page.get_by_label("Text", exact=True).check()
        press(page, "Run")
        expect(page.get_by_role("heading", name="Finished")).to_be_visible()
        unfold(page, "draft", "My own words.")
        press(page, "Use as draft")
        expect(draft).to_have_value(bees(2))
        page.reload()
        press(page, "Swap it back")
        expect(draft).to_have_value("My own words.")
    assert seen.errors == []


def test_waits_are_explained_text_streams_and_cancelling_keeps_the_draft_and_the_time(opened):
    busy = error(429, "Busy.", {"Retry-After": "1.5"})
    with opened(PROSE, busy, FLAWED, Response("Half a thought", ending="stall")) as (seen, page):
        page.evaluate("""window.said = ""; new MutationObserver(() => said += live.textContent)
            .observe(live, {subtree: true, childList: true})""")
        run(page)
        expect(page.locator(".active .written")).to_contain_text("Half a")
        expect(page.locator(".active")).to_contain_text("Nothing more from any")
        for wait in ("Waiting for any to answer", "Waiting to try again: the service is limiting requests"):
            assert wait in page.evaluate("said")
        press(page, "Stop")
        expect(page.get_by_role("heading", name="Interrupted")).to_be_visible()
        expect(page.locator("#its-text")).to_contain_text(PROSE)
        expect(page.locator("#run")).to_be_enabled()
    with Journal() as journal:
        # The page spoke of silence after 2.5 s of the step that was cancelled.
        assert journal.list()[0]["seconds"] > 1.5 + 2
    assert seen.errors == []


def test_a_run_that_ends_leaves_a_reader_where_they_are(opened, model):
    with opened(Response(PROSE, ending="stall")) as (_, page):
        run(page)
        expect(page.locator(".active .written")).to_be_visible()
        page.get_by_role("link", name="Earlier runs").click()
        page.get_by_label("Filter earlier runs").fill("bees")
        with Journal() as journal:
            run_id = eventually(journal.list)[0]["id"]
        page.evaluate("async id => (await import('/static/api.js')).post(`runs/${id}/cancel`)", run_id)
        expect(page.get_by_text("Your run has ended")).to_be_visible()
        expect(page.get_by_label("Filter earlier runs")).to_be_focused()
        press(page, "Show it")
        expect(page.get_by_role("heading", name="Interrupted")).to_be_visible()


def test_hints_errors_and_empty_states_are_told_and_lose_nothing(opened, model):
    model.handler = lambda _: error(401, "Bad key.")
    with opened(save=False) as (_, page):
        alert = page.get_by_role("alert")
        press(page, "Run")
        expect(alert).to_contain_text("Type a request")
        run(page)
        expect(alert).to_contain_text("key")
        expect(page.get_by_label("Request")).to_have_value(REQUEST)
        unfold(page, "draft", "function double(n) {\n  return 2 * n;\n}")
        run(page, "Tidy it.")
        press(page, "Do that and run")
        expect(page.get_by_label("Code", exact=True)).to_be_checked()
        expect(page.get_by_role("heading", name="Failed", exact=True)).to_be_visible()
        expect(page.locator("#its-verdict")).to_contain_text("Failed: the draft was not revised")
        page.get_by_role("link", name="Earlier runs").click()
        expect(page.locator("#about-runs")).to_contain_text("--no-save")
        page.context.set_offline(True)
        press(page, "Run")
        expect(alert).to_contain_text("cannot be reached")


def test_without_the_token_the_page_asks_for_it(browser, model):
    with served(model="any", base_url=model.url) as server, visit(browser, server.url) as seen:
        page = seen.page
        page.get_by_label("Token").fill("wrong")
        press(page, "Open")
        expect(page.get_by_role("alert")).to_contain_text("not this server's")
        page.get_by_label("Token").fill(server.token)
        press(page, "Open")
        expect(page.locator("#welcome")).to_be_visible()
