"""A review for GitHub Actions: annotations and a job summary, each within what GitHub shows."""

from redraft.core.review import Review
from redraft.report import review as told
from redraft.report.review import Row
from redraft.report.review_text import lines_of, markdown
from redraft.report.safe import one_line, plain

# GitHub shows 10 annotations of each level a step, and drops the whole of a summary that is over 1 MiB.
MOST_ANNOTATIONS = 10
SUMMARY_BYTES = 1_000_000

_LEVELS = {"bad": "error", "warn": "warning"}
_DATA = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_PROPERTY = _DATA | str.maketrans({":": "%3A", ",": "%2C"})
_CUT = b"This summary is cut to fit. For all of it, use `--markdown FILE`.\n\n"


def annotations(review: Review) -> str:
    """Gives one workflow command a line. Nothing from the repository can begin another, in either syntax."""
    rows = [row for row in told.rows(review) if row.tone in _LEVELS]
    rows.sort(key=lambda row: row.tone != "bad")
    return "\n".join(map(_annotation, rows[:MOST_ANNOTATIONS])).replace("##[", "# #[")


def _annotation(row: Row) -> str:
    properties = {}
    if row.path:
        properties["file"] = row.path
    if row.path and row.line:
        properties["line"] = str(row.line)
    properties["title"] = one_line(f"redraft: {row.name}", 120)
    listed = ",".join(f"{key}={plain(value).translate(_PROPERTY)}" for key, value in properties.items())
    message = "\n".join(lines_of(row)).translate(_DATA)
    return f"::{_LEVELS[row.tone]} {listed}::{message}"


def summary(review: Review, used: int = 0) -> bytes:
    """Gives as much of the report as fits, where the step has already written `used` bytes."""
    whole = markdown(review).encode(errors="replace")
    room = SUMMARY_BYTES - used
    if len(whole) <= room:
        return whole
    # The note comes first, since the cut may leave a fence open.
    start = (_CUT + whole)[: max(room, 0)]
    return start[: start.rfind(b"\n") + 1]
