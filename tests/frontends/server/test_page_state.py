"""In a real browser: every button acts on the text on show, and nothing typed is lost."""

import time
from contextlib import contextmanager

import docx
import pytest
from playwright.sync_api import expect

import redraft
from redraft.report.formatting import short_time
from redraft.runs.journal import Journal
from redraft.testing import ScriptedModel
from tests.support.browser import PHONE, visit
from tests.support.loopback import PROSE, Response, error
from tests.support.page import FINE, FLAWED, press, run, unfold
from tests.support.script import CLEAN, FAULTY, REQUEST, bees, fenced
from tests.support.served import served

pytestmark = pytest.mark.slow

HAPPY = bees(2).replace("A scout", "A happy scout")
BOTH = HAPPY.replace("Honey bees", "Busy honey bees")
CLIPBOARD = ["clipboard-read", "clipboard-write"]


def saved(request="Make it warmer.", revise=BOTH, **options):
    model = ScriptedModel(critique=FAULTY, revise=revise)
    return redraft.run(request, model=model, rounds=1, save=True, **{"draft": bees(2), **options})


def open_run(page, made):
    page.evaluate("id => location.hash = `#/runs/${id}`", made.id)
    expect(page.locator("#to-compare")).to_have_attribute("href", f"#/compare/{made.id}")


def newest():
    with Journal() as journal:
        return journal.load(journal.list()[0]["id"])


def untick_the_first_change(page):
    page.get_by_role("tab", name="Changes").click()
    page.get_by_label("Take change 1").uncheck()


def download(page, kind):
    page.get_by_text("Download", exact=True).click()
    with page.expect_download() as started:
        press(page, kind)
    return started.value


@contextmanager
def ending(page, title="Finished"):
    """Waits for the run that is started in the block."""
    before = page.url
    yield
    expect(page).not_to_have_url(before)
    expect(page.get_by_role("heading", name=title, exact=True)).to_be_visible()
    expect(page.locator("#run")).to_be_enabled()


def first_run(page, request=REQUEST):
    page.get_by_label("Text", exact=True).check()
    with ending(page):
        run(page, request)


def follow_up(page, request, title="Finished"):
    page.get_by_label("What next?").fill(request)
    with ending(page, title):
        press(page, "Follow up")


def test_after_a_restart_the_new_link_opens_and_so_does_the_old_tab(browser, model):
    options = {"model": "any", "base_url": model.url}
    with served(**options) as first:
        port = int(first.url.rpartition(":")[2])
    with visit(browser, "about:blank") as seen:
        old = seen.page
        with served(port=port, **options) as server:
            old.goto(f"{server.url}/#token={server.token}")
            old.get_by_label("Request").fill("Half a thought")
        for token in ("second", "third", "fourth"):
            with served(port=port, token=token, **options) as server:
                new = old.context.new_page()
                if token == "second":
                    # The order that used to lock it: the old tab speaks before the server has answered.
                    new.route("**/page/setup", lambda route: (time.sleep(0.3), route.continue_()), times=1)
                if token == "third":
                    old.get_by_role("link", name="Write").click()
                    old.get_by_role("link", name="Earlier runs").click()
                    expect(old.locator("#unlock")).to_be_visible()
                new.goto(f"{server.url}/#token={token}")
                for tab in (new, old):
                    tab.wait_for_function("t => sessionStorage.token === JSON.stringify(t)", arg=token)
                    tab.get_by_role("link", name="Earlier runs").click()
                    expect(tab.locator("#about-runs")).to_contain_text("No runs yet")
                    expect(tab.locator("#unlock")).to_be_hidden()
        expect(old.get_by_label("Request")).to_have_value("Half a thought")


def test_an_unticked_change_is_left_out_of_whatever_is_done_next(opened):
    made = saved()
    with opened(FINE, HAPPY, permissions=CLIPBOARD) as (seen, page):
        open_run(page, made)
        untick_the_first_change(page)
        press(page, "Copy result")
        expect(page.locator("#copied")).to_have_text("Copied")
        assert page.evaluate("navigator.clipboard.readText()") == HAPPY
        page.reload()
        expect(page.locator("#its-text")).to_have_text(HAPPY)
        expect(page.locator("#selection")).to_contain_text("1 of 2 changes")
        assert download(page, "Text (.txt)").path().read_text() == f"{HAPPY}\n"
        press(page, "Use as draft")
        expect(page.get_by_label("Your draft")).to_have_value(HAPPY)

        press(page, "Back to the result")
        expect(page.locator("#its-text")).to_have_text(BOTH)
        untick_the_first_change(page)
        follow_up(page, "Now make it plainer.")
    assert (newest().task.request, newest().task.draft.text) == ("Now make it plainer.", HAPPY)
    assert seen.errors == []


def test_looking_at_a_rejected_round_takes_nothing_until_it_is_ticked(opened):
    made = saved(require="avoid=happy")
    with opened() as (seen, page):
        open_run(page, made)
        page.get_by_role("tab", name="Changes").click()
        expect(page.locator("#taken")).to_have_text("0 of 2 taken")
        expect(page.locator("#result-title")).to_have_text("Finished")
        page.get_by_label("Take all").check()
        page.get_by_role("link", name="Compare", exact=True).click()
        expect(page.get_by_role("heading", name="Compare with which run?")).to_be_visible()
    assert (newest().text, seen.errors) == (BOTH, [])


def test_a_revision_that_was_held_back_is_plain_to_see_and_one_click_takes_it(opened):
    # With its paragraphs changed, the old figure cannot simply be put back.
    draft, revision = f"{bees(2)} A hive holds 50,000 bees.", f"{HAPPY}\n\nA hive holds 60,000 bees. It hums."
    made = saved(revise=revision, draft=draft)
    with opened(viewport=PHONE) as (seen, page):
        open_run(page, made)
        held = page.get_by_role("group", name="A revision was held back")
        expect(held).to_contain_text("60,000")
        expect(page.locator("#its-text")).to_contain_text("50,000")
        assert "redraft runs" not in page.locator("#result").inner_text()
        press(page, "See its changes")
        expect(page.locator("#changes > li", has_text="60,000").get_by_role("checkbox")).not_to_be_checked()
        with ending(page, "Your choice"):
            press(page, "Take it anyway")
        expect(page.locator("#its-text .prose")).to_have_text(revision)
        expect(held).to_be_hidden()
    assert (newest().text, seen.errors) == (revision, [])


SLOW = """def repeats(items: list[int]) -> int:
    return sum(1 for at, item in enumerate(items) if item in items[:at])


def totals(items: list[int]) -> list[int]:
    return [sum(items[: at + 1]) for at in range(len(items))]
"""
FAST = """from itertools import accumulate


def repeats(items: list[int]) -> int:
    return len(items) - len(set(items))


def totals(items: list[int]) -> list[int]:
    return list(accumulate(items))
"""


def test_two_faster_functions_are_each_plotted_against_themselves_and_download_as_code(opened):
    made = saved("Make these faster.", fenced(FAST), draft=SLOW, recipe="code")
    with opened() as (seen, page):
        open_run(page, made)
        page.get_by_role("tab", name="Evidence").click()
        for name in ("repeats", "totals"):
            lines = page.locator(".plot", has_text=f"of {name} by").locator(".legend li")
            curves = [next(f for f in v.findings if f.kind == "time").curves[name] for v in made.versions]
            size = max(dict(curves[0]).keys() & dict(curves[1]).keys())
            quoted = [f"{short_time(dict(curve)[size])} at n={size:,.0f}" for curve in curves]
            expect(lines.locator(".muted")).to_have_text(quoted)
        file = download(page, "Code (.py)")
        assert file.suggested_filename.endswith(".py") and file.path().read_text().strip() == FAST.strip()
    assert seen.errors == []


@pytest.mark.parametrize("made_here", [True, False])
def test_running_again_uses_an_edited_critic_on_the_same_draft_and_shows_both_critiques(
    opened, model, made_here
):
    with opened() as (seen, page):
        if made_here:
            model.script.extend([bees(2), FINE])
            first_run(page)
        else:
            writer = ScriptedModel(draft=bees(2), critique=CLEAN)
            open_run(page, redraft.run(REQUEST, model=writer, save=True))
        model.script.extend([FLAWED, HAPPY])
        unfold(page, "prompt-critic", "Be harsh.")
        with ending(page):
            press(page, "Run again")
        expect(page.locator("#prompt-critic")).to_have_value("Be harsh.")
        expect(page.locator("#lineage")).to_contain_text("the same first draft")
        page.get_by_role("link", name="Compare the two").click()
        expect(page.locator(".columns .said")).to_have_text([CLEAN["summary"], FAULTY["summary"]])
    again = newest()
    assert (again.versions[0].text, again.calls[0].step) == (bees(2), "critique")
    assert "Be harsh." in again.calls[0].messages[-1].content and seen.errors == []


def test_running_again_with_another_writers_prompt_writes_a_new_draft(opened):
    with opened(bees(2), FINE, bees(3), FINE) as (_, page):
        first_run(page)
        unfold(page, "prompt-writer", "Write more.")
        with ending(page):
            press(page, "Run again")
        expect(page.locator("#its-text")).to_have_text(bees(3))


def test_a_follow_up_uses_a_new_source_and_prompt_but_no_rule_that_was_replaced(opened):
    with opened(bees(2), FINE, FLAWED, HAPPY, FLAWED, BOTH) as (seen, page):
        unfold(page, "source", bees(4))
        unfold(page, "require", "words=..30")
        first_run(page)
        follow_up(page, "Make it warmer, in at most 80 words.")
        expect(page.locator("#material")).to_be_hidden()
        unfold(page, "source", bees(8))
        unfold(page, "prompt-reviser", "Revise like a beekeeper.")
        expect(page.get_by_label("Use the new source and reviser’s prompt from the form")).to_be_checked()
        follow_up(page, "Warmer still.")
    task = newest().task
    assert (task.sources[0].text, task.recipe.prompts["reviser"]) == (bees(8), "Revise like a beekeeper.")
    assert (newest().brief.max_words, seen.errors) == (80, [])


def test_another_tasks_source_in_the_form_stays_out_of_a_follow_up(opened):
    made = saved()
    with opened(PROSE, FINE, FLAWED, HAPPY) as (_, page):
        unfold(page, "source", PROSE)
        first_run(page, "Make it warmer.")
        open_run(page, made)
        expect(page.locator("#its-text")).to_have_text(BOTH)
        expect(page.locator("#material")).to_be_hidden()
        page.get_by_label("Request").fill("Summarise this.")
        unfold(page, "source", "Wasps nest in eaves.")
        expect(page.get_by_label("Use the new source from the form")).not_to_be_checked()
        follow_up(page, "Plainer.")
    assert newest().task.sources == ()


def test_reset_prompts_and_a_refused_follow_up_keep_what_was_typed(opened):
    with opened(bees(2), FINE, error(401, "Bad key."), FLAWED, HAPPY) as (_, page):
        first_run(page)
        unfold(page, "prompt-critic", "Be harsh.")
        press(page, "Reset prompts")
        expect(page.locator("#prompt-critic")).not_to_have_value("Be harsh.")
        press(page, "Swap it back")
        expect(page.locator("#prompt-critic")).to_have_value("Be harsh.")

        follow_up(page, "Cut it to at most 5 words.", "Failed")
        expect(page.get_by_label("What next?")).to_have_value("Cut it to at most 5 words.")
        follow_up(page, "Make it warmer.")
        expect(page.locator("#its-text")).to_have_text(HAPPY)
    assert newest().brief.max_words is None


def test_use_as_draft_clears_another_tasks_texts_and_they_can_be_restored(opened):
    made = saved()
    typed = {"source": "Wasps nest in eaves.", "require": "include=wasp", "guide": "Be brief."}
    with opened() as (seen, page):
        page.get_by_label("Request").fill("Summarise this.")
        for field, text in typed.items():
            unfold(page, field, text)
        open_run(page, made)
        press(page, "Use as draft")
        for field, text in {**dict.fromkeys([*typed, "request"], ""), "draft": BOTH}.items():
            expect(page.locator(f"#{field}")).to_have_value(text)
        press(page, "Swap it back")
        for field, text in {**typed, "request": "Summarise this.", "draft": ""}.items():
            expect(page.locator(f"#{field}")).to_have_value(text)
    assert seen.errors == []


def test_a_result_downloads_as_word_on_a_phone(opened):
    made = saved()
    with opened(viewport=PHONE) as (seen, page):
        open_run(page, made)
        file = download(page, "Word (.docx)")
        assert [paragraph.text for paragraph in docx.Document(str(file.path())).paragraphs] == [BOTH]
        assert file.suggested_filename.endswith(".docx") and seen.overflow() <= 0
    assert seen.errors == []


@pytest.mark.parametrize("save", [True, False])
def test_a_reload_during_a_run_shows_its_best_version(opened, save):
    with opened(PROSE, FLAWED, Response("Half a thought", ending="stall"), save=save) as (_, page):
        run(page)
        expect(page.locator(".active .written")).to_contain_text("Half a")
        page.reload()
        expect(page.get_by_role("heading", name="Interrupted")).to_be_visible()
        expect(page.locator("#its-text")).to_have_text(PROSE)


def test_a_run_whose_process_died_has_the_same_name_as_one_that_was_stopped(opened):
    made = saved()._with(stop_reason=None)
    with opened() as (_, page), Journal() as journal:
        journal.save(made)
        with journal.claim(made.id):
            open_run(page, made)
            expect(page.get_by_role("heading", name="Running")).to_be_visible()
        expect(page.get_by_role("heading", name="Interrupted")).to_be_visible()
        page.get_by_role("link", name="Earlier runs").click()
        expect(page.locator("#runs .badge")).to_have_text("Interrupted")


@pytest.mark.parametrize(("hang", "deadline", "tries"), [("stall", "1", 1), ("keep-alive", "300", 2)])
def test_a_service_that_hangs_is_given_up_on(opened, model, monkeypatch, hang, deadline, tries):
    # The default waits, 300 times shorter. Even with time left, there is only one more try.
    monkeypatch.setenv("REDRAFT_STALL_SECONDS", "0.2")
    monkeypatch.setenv("REDRAFT_RETRY_SECONDS", deadline)
    model.handler = lambda _: Response(events=[], ending=hang)
    with opened() as (_, page):
        unfold(page, "draft", bees(2))
        with ending(page, "Failed"):
            run(page, "Make it warmer.")
        expect(page.locator("#its-text")).to_have_text(bees(2))
        expect(page.locator("#its-verdict")).to_contain_text("timed out")
    assert len(newest().calls) == tries
