"""A piece of prose, without the chat around it."""

from redraft.core.replies.results import Written
from redraft.core.replies.tags import drop_reasoning


def read_prose(reply: str, *, original: str = "") -> Written:
    text, _, note = drop_reasoning(reply).partition("<note>")
    first, _, rest = text.strip().partition("\n")
    if first.startswith("Sure") and first.endswith(":") and first not in original:
        text = rest
    return Written(text.strip(), note.partition("</note>")[0].strip())
