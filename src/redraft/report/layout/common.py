"""The parts that the receipts of a run, a check and a comparison share."""

from collections.abc import Iterable, Iterator, Sequence

from redraft.core.calls import Usage
from redraft.core.evidence import Contrast
from redraft.core.versions import Version
from redraft.report import formatting
from redraft.report.blocks import Block, Bullets, CheckList, Group, TextDiff
from redraft.report.formatting import Statistic
from redraft.text.plurals import plural


def evidence(checks: CheckList, notes: Iterable[str], charts: Iterable[Block] = ()) -> Iterator[Block]:
    """Groups a table of checks with its charts and notes, leaving out whichever is empty."""
    blocks: list[Block] = []
    if checks.table.every:
        blocks.append(checks)
    blocks += charts
    if lines := list(dict.fromkeys(notes)):
        blocks.append(Bullets(lines, muted=True))
    if blocks:
        yield Group(blocks)


def changes(diff: TextDiff, subject: str = "") -> Block:
    """Puts a diff under its title, with the file that it is of or else the names of its sides."""
    return Group([diff], "Changes", subject or " → ".join(diff.names).lower())


def observations(version: Version, contrast: Contrast | None, fixes: Sequence[str]) -> list[str]:
    """Lists what a program noticed about a version, or did to it, apart from its checks."""
    notes = []
    if version.unusable:
        notes.append(f"Unusable: {version.unusable}.")
    if fixes:
        notes.append(f"Without a model, redraft {' and '.join(fixes)}.")
    if contrast:
        notes += [*filter(None, [_agreement(contrast)]), *contrast.remarks]
    return [*notes, *version.remarks]


def sizes(versions: Sequence[Version], language: str | None) -> list[Statistic]:
    """Counts the words of each version, and its lines too if it is code."""
    words = Statistic("Words", " → ".join(f"{version.words:,}" for version in versions))
    lines = Statistic("Lines", " → ".join(f"{len(version.text.splitlines()):,}" for version in versions))
    return [lines, words] if language else [words]


def bill(usage: Usage) -> list[Statistic]:
    """Gives the tokens and the cost, if any model was called."""
    return [formatting.tokens(usage), formatting.cost(usage)] if usage.calls else []


def _agreement(contrast: Contrast) -> str:
    """Says whether two versions of code gave the same values, unless an effect shows that they did not."""
    if contrast.equivalent:
        return "The two versions differ in formatting alone."
    if any(effect.call for effect in contrast.effects):
        return ""
    if contrast.difference:
        return f"The values differ: {contrast.difference}"
    if contrast.agreed:
        return f"Both versions returned the same values on {plural(contrast.agreed, 'input')}."
    return ""
