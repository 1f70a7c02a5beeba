"""Notices a generation that is going round in circles, so that minutes are not spent on it."""

_SPAN = 400
_TURNS = 3


def is_stuck(text: str) -> bool:
    """Whether the text ends in one passage said three times or more, over 400 characters or more."""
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
