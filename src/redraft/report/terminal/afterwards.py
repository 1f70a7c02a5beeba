"""Two runs side by side, and one change to take or leave."""

from collections.abc import Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

from redraft.core.record import Run
from redraft.report import diff
from redraft.report.offer import Change, Offer
from redraft.report.terminal import parts
from redraft.report.terminal.account import item
from redraft.report.terminal.canvas import BLANK, emit, heading, indented, say
from redraft.report.terminal.changes import Changes
from redraft.report.terminal.parts import Parts
from redraft.report.terminal.texts import rendered
from redraft.report.two_runs import NO_DIFFERENCE, Sides, TwoRuns, two_runs

_MOST_LINES = 30
_MOST_WORDS = 400


def print_two_runs(console: Console, first: Run, second: Run, *, verbose: bool = False) -> None:
    emit(console, _two_runs(two_runs(first, second), verbose))


def print_change(console: Console, offer: Offer, change: Change) -> None:
    title = heading(f"Change {change.number} of {len(offer.changes)}")
    said = map(item, change.items)
    emit(console, [BLANK, title, indented(Changes(change.rows, offer.language), *said)])


def _two_runs(both: TwoRuns, verbose: bool) -> Parts:
    most, order = None if verbose else _MOST_LINES, "first → second"
    yield heading("What differed")
    if not (both.settings or both.texts):
        yield indented(Text(NO_DIFFERENCE))
    if both.settings:
        yield indented(_table(both, both.settings))
    for name, before, after in both.texts:
        changes = Changes(diff.compare(before, after, None), None, most)
        yield indented(heading(name, order), indented(changes))
    yield from (BLANK, heading("What came of it"), indented(_table(both, both.outcomes)))
    if both.checks.every:
        yield from (BLANK, *parts.checks(both.checks, order, full=verbose, fold=not verbose))
    for name, run in (("First", both.first), ("Second", both.second)):
        yield from (BLANK, heading(f"{name} result", f"run {run.id}"))
        if verbose or len(run.text.split()) <= _MOST_WORDS:
            yield indented(rendered(run.text, run.task.language))
        else:
            yield indented(Text("It is long; --verbose shows it.", "dim"))
    rows = diff.compare(both.first.text, both.second.text, both.language)
    yield from (BLANK, heading("Changes", order), indented(Changes(rows, both.language, most)))


def _table(both: TwoRuns, rows: Sequence[Sides]) -> Table:
    table = Table(box=None, pad_edge=False, header_style="dim")
    for title in ("", f"first, {both.first.id}", f"second, {both.second.id}"):
        table.add_column(say(title), overflow="fold")
    for name, first, second in rows:
        table.add_row(say(name, "dim"), say(first), say(second))
    return table
