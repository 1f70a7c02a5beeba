"""A review for other programs to show: Markdown, and a row as plain lines."""

from collections.abc import Iterator

from redraft.core.review import Review
from redraft.report import review as told
from redraft.report.markdown import bullets, fenced, inline
from redraft.report.review import Row
from redraft.report.safe import one_line, plain

_MOST_ROWS, _LONGEST = 100, 400


def markdown(review: Review) -> str:
    return "\n\n".join(filter(None, _blocks(review))) + "\n"


def _blocks(review: Review) -> Iterator[str]:
    head = told.headline(review)
    yield from (f"## {head.sign} {inline(head.title)}", inline(head.reason))
    for title, rows in told.groups(review):
        more = [f"and {len(rows) - _MOST_ROWS:,} more"] * (len(rows) > _MOST_ROWS)
        yield from (f"### {title}", bullets([*map(_bullet, rows[:_MOST_ROWS]), *more]))
    if tests := [plain(row.test).strip() for row in told.rows(review)[:_MOST_ROWS] if row.test]:
        yield from ("### Tests that fail on this change", *(fenced(test, "python") for test in tests))
    yield bullets(map(inline, filter(None, (review.error, *review.remarks))))
    yield inline(told.footing(review))


def _bullet(row: Row) -> str:
    place = f" ({inline(row.place)})" if row.path else ""
    below = "".join(f"\n  - {name}: {inline(one_line(text, 2000))}" for name, text in row.below)
    return f"{row.sign} **{inline(row.name)}**{place} {inline(one_line(row.said, 2000))}".rstrip() + below


def lines_of(row: Row) -> list[str]:
    """Gives a row as short lines of plain text."""
    return [
        one_line(row.said, _LONGEST),
        *(one_line(f"{name}: {text}", _LONGEST) for name, text in row.below),
    ]
