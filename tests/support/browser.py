"""A headless Chromium: the one on PATH, driven by Playwright."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import pytest
from playwright.sync_api import Browser, Dialog, Page, sync_playwright

WIDE = {"width": 1200, "height": 900}
PHONE = {"width": 360, "height": 740}

_NAMES = ("chromium", "chromium-browser", "google-chrome", "google-chrome-stable")


@dataclass
class Visit:
    """A page, and all that it did besides showing itself."""

    page: Page
    requests: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """Uncaught exceptions, dialogs, and errors on the console such as a breach of the page's policy."""

    def on_dialog(self, dialog: Dialog) -> None:
        """Leaving the page is always confirmed. Any other dialog is an error."""
        if dialog.type != "beforeunload":
            self.errors.append(dialog.message)
        dialog.accept()

    def overflow(self) -> int:
        """By how many pixels the page is wider than the window."""
        return self.page.evaluate(
            "document.documentElement.scrollWidth - document.documentElement.clientWidth"
        )


@contextmanager
def chromium() -> Iterator[Browser]:
    """Skips the test when there is none. It runs an event loop, so close it before any async test."""
    path = next(filter(None, map(shutil.which, _NAMES)), None)
    if path is None:
        pytest.skip("Chromium is not on PATH")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser: Browser, url: str, **options: Any) -> Iterator[Visit]:
    """`options` are those of a Playwright context, such as `viewport` and `color_scheme`."""
    with browser.new_context(**{"viewport": WIDE, **options}) as context:
        seen = Visit(context.new_page())
        seen.page.on("request", lambda request: seen.requests.append(request.url))
        seen.page.on("pageerror", lambda error: seen.errors.append(str(error)))
        seen.page.on("dialog", seen.on_dialog)
        seen.page.on("console", lambda line: seen.errors.append(line.text) if line.type == "error" else None)
        seen.page.goto(url)
        yield seen
