"""The page's fixtures, for the tests that run in a browser."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect

from tests.support.browser import chromium, visit
from tests.support.loopback import Loopback
from tests.support.served import served

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture
def model():
    with Loopback() as loopback:
        yield loopback


@pytest.fixture
def opened(browser, model):
    """Each test has a journal of its own, and so a server; they start in no time."""

    @contextmanager
    def open_page(*script, save=True, **options):
        model.script.extend(script)
        with (
            served(model="any", base_url=model.url, save=save, judge=False, rounds=1) as server,
            visit(browser, f"{server.url}/#token={server.token}", **options) as seen,
        ):
            expect(seen.page.locator("#welcome")).to_be_visible()
            yield seen, seen.page
        assert all(url.startswith(server.url) for url in seen.requests)
        assert not any(server.token in url.split("#")[0] for url in seen.requests)

    return open_page
