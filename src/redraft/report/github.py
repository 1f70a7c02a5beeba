"""Writes a receipt for GitHub Actions: annotations and a job summary, each within what GitHub shows."""

from redraft.report.blocks import Item, Receipt
from redraft.report.markdown import markdown
from redraft.report.plain_text import fields_of, statement_of
from redraft.report.safe import one_line, plain

# GitHub shows 10 annotations of each level a step, and drops the whole of a summary that is over 1 MiB.
MOST_ANNOTATIONS = 10
SUMMARY_BYTES = 1_000_000

_LEVELS = {"bad": "error", "warn": "warning"}
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})
_CUT = b"This summary is cut to fit. For all of it, use `--markdown FILE`.\n\n"


def annotations(receipt: Receipt) -> str:
    """Gives one workflow command a line. Nothing from the repository can begin another, in either syntax."""
    items = [item for item in receipt.items() if item.is_grave]
    items.sort(key=lambda item: item.tone != "bad")
    return "\n".join(map(_annotation, items[:MOST_ANNOTATIONS])).replace("##[", "# #[")


def _annotation(item: Item) -> str:
    properties = {}
    if item.path:
        properties["file"] = item.path
    if item.path and item.line:
        properties["line"] = str(item.line)
    properties["title"] = one_line(f"redraft: {item.name}", 120)
    listed = ",".join(f"{key}={plain(value).translate(_PROPERTY)}" for key, value in properties.items())
    message = "\n".join([statement_of(item), *fields_of(item)]).translate(_DATA)
    return f"::{_LEVELS[item.tone]} {listed}::{message}"


def summary(receipt: Receipt, used: int = 0) -> bytes:
    """Gives as much of the report as fits, where the step has already written `used` bytes."""
    whole = markdown(receipt, level=2).encode(errors="replace")
    room = SUMMARY_BYTES - used
    if len(whole) <= room:
        return whole
    # The note comes first, since the cut may leave a fence open.
    start = (_CUT + whole)[: max(room, 0)]
    return start[: start.rfind(b"\n") + 1]
