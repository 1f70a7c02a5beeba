"""Notices when a generation has nothing more to give, so that minutes are not spent on it."""

import re

_SPAN = 400
_TURNS = 3
_OPENING = re.compile(r"^(`{3,})[^`\n]*\n", re.M)


def end_of_code_reply(text: str) -> int | None:
    """Returns where the first sentence after a code block ends. A small model goes on for paragraphs."""
    start = 0
    while opening := _OPENING.search(text, start):
        if start and (end := _end_of_sentence(text, start, opening.start())):
            return end
        closing = re.compile(rf"^{opening[1]}[ \t]*\n", re.M).search(text, opening.end())
        if not closing:
            return None
        start = closing.end()
    return _end_of_sentence(text, start, len(text)) if start else None


def _end_of_sentence(text: str, start: int, end: int) -> int | None:
    stop = re.compile(r"(?<!\b\w)[.!]\s").search(text, start, end)
    return stop.start() + 1 if stop else None


def is_stuck(text: str) -> bool:
    """Says whether the text ends in one passage said three times or more, over 400 characters or more."""
    if len(text) < _SPAN:
        return False
    # Any such loop repeats the last 200 characters, and their latest repeat gives its length.
    probe = text[-_SPAN // 2 :]
    earlier = text.rfind(probe, 0, len(text) - 1)
    if earlier < 0:
        return False
    period = len(text) - len(probe) - earlier
    span = max(_SPAN, _TURNS * period)
    return span <= len(text) and text[-span:-period] == text[period - span :]
