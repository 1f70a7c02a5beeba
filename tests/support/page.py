"""Using the server's page as a person would."""

import json

from tests.support.script import CLEAN, FAULTY, REQUEST

FINE, FLAWED = json.dumps(CLEAN), json.dumps(FAULTY)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def unfold(page, field, text):
    page.locator(f"details:has(#{field})").evaluate("details => details.open = true")
    page.locator(f"#{field}").fill(text)


def run(page, request=REQUEST):
    page.get_by_label("Request").fill(request)
    page.keyboard.press("Control+Enter")
