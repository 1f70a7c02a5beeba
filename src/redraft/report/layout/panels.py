"""Lays out a run in parts, for the server's page, which puts its own controls between them."""

from collections.abc import Iterator

from redraft.core.record import Run
from redraft.report.blocks import Block, Group, Paragraph, Receipt, Statistics, StatusLine, StatusLines
from redraft.report.check_table import CheckTable
from redraft.report.formatting import STATUS_TONE, Statistic
from redraft.report.layout import run as parts
from redraft.report.layout.two_runs import settings_of, texts_of
from redraft.report.safe import one_line
from redraft.text.plurals import plural

_MOST_CHECKS = 6
_LONG_INPUT_CHARACTERS = 600


def panels(run: Run) -> dict[str, Receipt]:
    """Lays out each panel of the page, by the name that the page knows it by."""
    statistics = parts.statistics(run)
    in_a_line = Statistics(
        [each for each in statistics if each.label not in ("Follows", "Model")], compact=True
    )
    # The page gives the reasons for holding a revision back above its tabs, with a button to take it.
    doubts = parts.doubts(run, explains_held_back=False)
    return {
        "verdict": Receipt([parts.headline(run)], label=one_line(run.task.request, 200)),
        "text": text_panel(run),
        "doubts": Receipt([*doubts, Group([*_checks_in_brief(parts.check_table(run)), in_a_line])]),
        "evidence": Receipt([Statistics(statistics), *parts.evidence(run), *parts.appendix(run)]),
        "inputs": Receipt([Group(list(_inputs(run)))]),
    }


def text_panel(run: Run) -> Receipt:
    return Receipt([] if run.best is None else [parts.result_text(run)])


def _checks_in_brief(table: CheckTable) -> Iterator[Block]:
    """Lists the first few required checks, and then any measured ones that need attention."""
    rows = [row for row in table.rows if row.tier == "required" or not row.sound]
    lines = [
        StatusLine(STATUS_TONE[row.latest.status], row.name, one_line(row.latest.detail, 140)) for row in rows
    ]
    if lines:
        yield StatusLines(lines[:_MOST_CHECKS])
    if len(lines) > _MOST_CHECKS or table.folded:
        yield Paragraph(f"{table.passing().capitalize()}; Evidence lists them.", "muted")


def _inputs(run: Run) -> Iterator[Block]:
    """Lays out the texts and the settings that went into a run."""
    for name, text in texts_of(run).items():
        if len(text) > _LONG_INPUT_CHARACTERS:
            yield Group(
                [Paragraph(text, "verbatim")], name, plural(len(text.split()), "word"), layout="folded"
            )
        elif text:
            yield Group([Paragraph(text, "verbatim")], name)
    yield Statistics([Statistic(name, value) for name, value in settings_of(run).items()], compact=True)
