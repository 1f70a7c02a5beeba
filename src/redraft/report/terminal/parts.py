"""The parts of a receipt: headline, checks, facts, notes and opinions."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from rich.cells import cell_len, set_cell_size
from rich.console import RenderableType
from rich.text import Text

from redraft.core.evidence import Critique, Finding
from redraft.report import opinions
from redraft.report.check_table import CheckTable, Row
from redraft.report.feedback import Point
from redraft.report.formatting import SIGN, STATUS_TONE, Fact
from redraft.report.headlines import Headline
from redraft.report.opinions import Ballot
from redraft.report.safe import one_line
from redraft.report.summaries import Summary
from redraft.report.terminal.account import account
from redraft.report.terminal.canvas import BLANK, COLOUR, OPINION, Hang, heading, indented, say
from redraft.report.terminal.probes import probes

Parts = Iterator[RenderableType]

_NAME_WIDTH = 14
_MOST_ROWS = 12
_DETAIL = 240


def headline(head: Headline) -> Parts:
    colour = COLOUR[head.tone]
    lines = [Text(head.title, "bold" if head.tone == "plain" else f"bold {colour}")]
    if head.basis:
        lines.append(Text(head.basis.capitalize() + ".", OPINION if head.tier == "opinion" else "cyan"))
    if head.reason:
        lines.append(say(head.reason))
    yield Hang(Text(f"{head.sign} ", colour), *lines, *(say(caveat, "yellow") for caveat in head.caveats))


def glance(summary: Summary, sides: str, *, full: bool) -> Parts:
    yield from headline(summary.headline)
    if summary.error:
        yield Hang(Text("✗ ", "red"), say(f"Error: {summary.error}", "red"))
    yield from account(summary.account, full=full)
    yield from probes(summary.probes, full=full)
    if summary.checks.every:
        yield BLANK
        yield from checks(summary.checks, sides, full=full, fold=not full)
    yield BLANK
    yield from facts(summary.facts)
    if summary.notes or summary.warnings:
        yield BLANK
        yield from (Hang(Text("! ", "yellow"), say(warning, "yellow")) for warning in summary.warnings)
        yield from notes(summary.notes)


def checks(table: CheckTable, sides: str, *, full: bool, fold: bool) -> Parts:
    """`full` clips nothing; `fold` counts the many checks that pass throughout, and does not list them."""
    rows = table.rows if fold else sorted(table.every, key=lambda row: row.tier != "required")
    width = name_width(rows)
    if table.folded and not any(row.tier == "required" for row in rows):
        yield _tier_heading(table, True, sides)
    for required, group in groupby(rows, key=lambda row: row.tier == "required"):
        tier = list(group)
        shown = tier if full else tier[:_MOST_ROWS]
        yield _tier_heading(table, required, sides)
        yield from (indented(check(row, table.paired, width, full=full)) for row in shown)
        if len(shown) < len(tier):
            yield indented(Text(f"… and {len(tier) - len(shown):,} more; --verbose lists them", "dim"))
        if required and table.folded and fold:
            yield indented(Text.assemble(("✓ ", "green"), (table.folded_note, "dim")))


def _tier_heading(table: CheckTable, required: bool, sides: str) -> Text:
    order = sides if table.paired else ""
    if required:
        return heading("Required", " · ".join(filter(None, (order, table.passing("check")))))
    return heading("Measured", order)


def name_width(rows: Iterable[Row]) -> int:
    return max((size for row in rows if (size := cell_len(one_line(row.name))) <= _NAME_WIDTH), default=0)


def check(row: Row, paired: bool, width: int, *, full: bool) -> Hang:
    limit = None if full else _DETAIL
    signs = Text.assemble(*((_sign(row.before), (" → ", "dim")) if paired else ()), _sign(row.after), "  ")
    lines = [say(_detail(row.after, full), COLOUR[row.tone], limit)]
    if row.before and row.before.detail not in ("", row.after.detail if row.after else ""):
        lines.append(say(f"was: {_detail(row.before, full)}", "dim", limit))
    if row.latest.origin and (full or not row.sound):
        lines.append(say(f"from “{row.latest.origin}”", "dim", limit))
    name = one_line(row.name)
    if cell_len(name) > width:
        return Hang(signs, Text(name), *(indented(line) for line in lines if line.plain))
    return Hang(Text.assemble(signs, set_cell_size(name, width + 2)), *lines)


def _sign(finding: Finding | None) -> tuple[str, str]:
    if finding is None:
        return "·", "dim"
    tone = STATUS_TONE[finding.status]
    return SIGN[tone], COLOUR[tone]


def _detail(finding: Finding | None, full: bool) -> str:
    if finding is None:
        return "not checked"
    return finding.detail if full else finding.detail.replace(":\n", ": ").replace("\n", " · ")


def facts(figures: Sequence[Fact]) -> Parts:
    for fact in figures:
        aside = f" ({fact.aside})" if fact.aside else ""
        yield Hang(Text(f"{fact.label:<8}", "bold"), Text.assemble(say(fact.value), (aside, "dim")))


def notes(lines: Iterable[str]) -> Parts:
    for line in lines:
        yield Hang(Text("· ", "dim"), say(line, "dim"))


def opinion(who: str, text: str, limit: int | None = None) -> Text:
    return Text.assemble((f"{who} (opinion): ", "dim"), say(text, "italic", limit))


def point(item: Point, *, full: bool) -> Hang:
    fate = Text(f"{SIGN[item.tone] if item.outcome else '·'} ", COLOUR[item.tone])
    line = Text.assemble(
        (f"{item.fate}: ", COLOUR[item.tone]),
        say(f"{item.label}: " if item.from_check else f"[{item.label}] " if full else "", limit=None),
        say(
            item.text if full else item.now or item.text,
            "" if item.from_check else "italic",
            None if full else 110,
        ),
        (f" ({one_line(item.basis)})" if item.basis else "", "cyan" if item.measured else "dim italic"),
    )
    asides = {"Now": item.now, "Suggestion": item.suggestion} if full else {}
    return Hang(fate, line, *(say(f"{label}: {words}", "dim") for label, words in asides.items() if words))


def critique(review: Critique, checklist: tuple[str, ...], *, problems: bool = True) -> Parts:
    yield opinion("Critic", opinions.gist(review))
    for problem in review.problems if problems else ():
        advice = [say(f"Suggestion: {problem.suggestion}", "dim")] if problem.suggestion else []
        yield Hang("• ", say(f"[{problem.severity}] {problem.issue}", "italic"), *advice)
    for good, answer in opinions.answers(review, checklist):
        yield Hang(Text("+ " if good else "- ", "dim"), say(answer, "italic"))


def judge(votes: Sequence[Ballot]) -> Parts:
    for choice, reason in votes:
        yield opinion("Judge", f"{choice} {reason}")
