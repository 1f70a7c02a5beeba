"""Lays out the receipts of `check` and `compare`."""

from dataclasses import replace

from redraft.core.record import CheckResult, Comparison
from redraft.core.versions import effects_of
from redraft.report.blocks import Block, CheckList, Receipt, Statistics, TextDiff, grouped
from redraft.report.effects import undone_in
from redraft.report.formatting import Statistic
from redraft.report.layout import account, checks, common, headlines, opinions
from redraft.report.layout.probes import probes_of

_MOST_DIFF_LINES = 60


def check_receipt(result: CheckResult, *, brief: bool = False) -> Receipt:
    table = checks.single(result.findings, orders=True)
    blocks: list[Block] = [
        replace(headlines.of_check(result), error=result.error),
        *grouped(account.unchecked(result.unchecked)),
        *common.evidence(CheckList(table, "", "Finding", "Evidence"), result.remarks),
        Statistics([Statistic("Words", f"{result.words:,}"), *common.bill(result.usage)]),
    ]
    if result.critique:
        blocks.append(opinions.critique(result.critique, "Critic", result.checklist))
    return Receipt(blocks, "check", brief=brief)


def comparison_receipt(comparison: Comparison, *, brief: bool = False) -> Receipt:
    """Lays out a comparison: its verdict, harms, probes, checks, figures, votes and diff."""
    before, after, language = comparison.before, comparison.after, comparison.language
    head, effects = headlines.of_comparison(comparison), effects_of(after)
    besides_gains = [
        *account.harms(effects, head.reason, of_prose=not language),
        *account.not_done(undone_in([after])),
        *account.harmless(effects, of_prose=not language, brief=brief),
        *account.cleared([after], after.text),
        *account.who_read(effects, head.reason),
    ]
    table = checks.paired(before, after, after.contrast)
    notes = [*common.observations(after, after.contrast, after.fixes), *comparison.remarks]
    blocks = [
        replace(head, error=comparison.error),
        *grouped(besides_gains),
        *probes_of(after),
        *common.evidence(CheckList(table, "Before", "After", "Evidence"), notes),
        Statistics([*common.sizes([before, after], language), *common.bill(comparison.usage)]),
        *opinions.votes(after.votes, "the old version", "the new version"),
        common.changes(TextDiff(before.text, after.text, language, ("Before", "After"), _MOST_DIFF_LINES)),
    ]
    return Receipt(blocks, "compare", brief=brief)
