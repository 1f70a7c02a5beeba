"""Finds the months and weekdays that a text names, in its own language."""

import re
from functools import cache
from typing import NamedTuple

from redraft.prose.facts.aliases import WEEKDAYS
from redraft.prose.facts.dates import MONTHS


class CalendarName(NamedTuple):
    start: int
    written: str
    is_month: bool
    number: int

    @property
    def meaning(self) -> tuple[bool, int]:
        """Returns what two spellings of one month or weekday share."""
        return self.is_month, self.number


def calendar_names(text: str, language: str) -> list[CalendarName]:
    """Returns each month or weekday that the text names in full, with its place."""
    names = names_in(language)
    found = []
    for word in re.finditer(r"[^\W\d_]+(?:-feira)?", text):
        # In English, "may" and "march" are verbs unless they have a capital in the middle of a line.
        is_a_verb = word[0].lower() in ("may", "march") and (
            word[0].islower() or not text[max(0, word.start() - 2) : word.start()][:1].isalnum()
        )
        if word[0].lower() in names and not is_a_verb:
            found.append(CalendarName(word.start(), word[0], *names[word[0].lower()]))
    return found


@cache
def names_in(language: str) -> dict[str, tuple[bool, int]]:
    """Maps each lower-case month and weekday of a language to whether it is a month, and to its number."""
    if language == "en":
        months = {name: (True, number) for number, name in enumerate(MONTHS, 1)}
        return months | {name: (False, number) for number, name in enumerate(WEEKDAYS)}
    # Imported late, so that English does not wait for it.
    from babel import Locale, localedata

    if not localedata.exists(language):
        return {}
    locale = Locale(language)
    return {
        name.lower(): (is_month, number)
        for is_month, forms in ((True, locale.months), (False, locale.days))
        for context in ("format", "stand-alone")
        for number, name in forms[context]["wide"].items()
    }
