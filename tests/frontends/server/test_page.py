"""The page, in a real browser."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from redraft.testing import ScriptedModel
from tests.support.browser import PHONE, WIDE, chromium, visit
from tests.support.loopback import PROSE, Loopback, Response, error
from tests.support.script import CLEAN, FAULTY, REQUEST, bees
from tests.support.served import served

pytestmark = pytest.mark.slow
expect.set_options(timeout=30_000)

MARKUP = '<img src=x onerror="alert(1)"><script>alert(2)</script>'


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@contextmanager
def opened(browser, server, **options):
    with visit(browser, f"{server.url}/#token={server.token}", **options) as seen:
        expect(seen.page.locator("#welcome")).to_be_visible()
        yield seen, seen.page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def run(page, request=REQUEST):
    page.get_by_label("Request").fill(request)
    page.keyboard.press("Control+Enter")


@pytest.mark.parametrize("viewport", [WIDE, PHONE], ids=["wide", "phone"])
def test_a_whole_run(browser, viewport):
    result = f"{bees(2)} {MARKUP}"
    critique = {**FAULTY, "summary": MARKUP}
    model = ScriptedModel(draft=f"{bees(7)} {MARKUP}", critique=[critique, CLEAN], revise=result)
    options = {"viewport": viewport, "permissions": ["clipboard-read", "clipboard-write"]}
    with served(model=model) as server, opened(browser, server, **options) as (seen, page):
        assert page.url == f"{server.url}/"
        page.get_by_label("Text", exact=True).check()
        page.get_by_text("one on each line").click()
        page.get_by_label("Rules").fill("words=..50\n\n avoid=wasp ")
        page.get_by_text("of the four roles").click()
        page.get_by_label("Writer").fill("Write like a beekeeper.")
        run(page, f"{REQUEST} {MARKUP}")
        expect(page.get_by_role("heading", name="Better than the draft")).to_be_visible()
        assert "Write like a beekeeper." in model.prompts[0]
        assert "Kept: better" in page.locator("#timeline").text_content()
        assert seen.overflow() <= 0
        press(page, "Copy result")
        expect(page.locator("#copied")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == result

        page.get_by_role("link", name="Earlier runs").click()
        page.get_by_role("link", name=REQUEST).click()
        page.reload()
        expect(page.locator("#receipt .glance + section")).to_contain_text(bees(2))
        press(page, "Use as draft")
        expect(page.get_by_label("Your draft")).to_have_value(result)
    assert seen.errors == []
    assert all(url.startswith(server.url) and server.token not in url.split("#")[0] for url in seen.requests)


def test_text_arrives_as_it_is_written_and_cancelling_keeps_the_draft(browser):
    script = (PROSE, '{"summary": "Thin.", "problems": []}', Response("Half a thought", ending="stall"))
    with (
        Loopback(*script) as model,
        served(model="any", base_url=model.url) as server,
        opened(browser, server) as (seen, page),
    ):
        run(page)
        expect(page.locator(".active .written")).to_contain_text("Half a")
        expect(page.get_by_text("Thin.")).to_be_visible()
        press(page, "Cancel")
        expect(page.get_by_role("heading", name="Cancelled")).to_be_visible()
        expect(page.locator("#receipt")).to_contain_text(PROSE)
        expect(page.locator("#run")).to_be_enabled()
    assert seen.errors == []


def test_errors_and_empty_states_are_told_and_lose_nothing(browser):
    with (
        Loopback(error(401, "Bad key.")) as model,
        served(model="any", base_url=model.url, save=False) as server,
        opened(browser, server) as (_, page),
    ):
        alert = page.get_by_role("alert")
        press(page, "Run")
        expect(alert).to_contain_text("Type a request")
        run(page)
        expect(alert).to_contain_text("key")
        expect(page.get_by_label("Request")).to_have_value(REQUEST)
        page.get_by_role("link", name="Earlier runs").click()
        expect(page.locator("#about-runs")).to_contain_text("--no-save")
        page.context.set_offline(True)
        press(page, "Run")
        expect(alert).to_contain_text("cannot be reached")


def test_without_the_token_the_page_asks_for_it(browser):
    with served(model=ScriptedModel()) as server, visit(browser, server.url) as seen:
        page = seen.page
        page.get_by_label("Token").fill("wrong")
        press(page, "Open")
        expect(page.get_by_role("alert")).to_contain_text("not this server's")
        page.get_by_label("Token").fill(server.token)
        press(page, "Open")
        expect(page.locator("#welcome")).to_be_visible()
