"""Writes a tree of blocks as Markdown, for a pull request, a job summary or a lab report."""

from collections.abc import Iterable, Iterator

from redraft.core.evidence import Finding, Score
from redraft.report import blocks, diff
from redraft.report.blocks import Block, Receipt
from redraft.report.check_table import CheckRow
from redraft.report.formatting import SIGN, STATUS_TONE
from redraft.report.markdown import texts
from redraft.report.markdown.escaping import bullets, fenced, in_html, inline, quoted, table
from redraft.report.safe import plain

_MOST_ITEMS, _LONGEST_VALUE = 100, 2000


def markdown(receipt: Receipt, level: int = 1) -> str:
    """Writes a receipt, with its verdict as a heading of the given level."""
    return "\n\n".join(filter(None, _write(receipt, level))) + "\n"


def _write(block: Block, level: int) -> Iterable[str]:
    """Writes any kind of block as paragraphs of Markdown, below a heading of the given level."""
    match block:
        case Receipt():
            return [*_each(block.blocks, level), inline(block.label)]
        case blocks.Group():
            return _group(block, level)
        case blocks.Cards():
            return _cards(block, level)
        case blocks.Headline():
            return [_heading(f"{block.sign} {block.title}", level), *_reasons(block)]
        case blocks.Title():
            return [_heading(block.text, level)]
        case blocks.Paragraph():
            return [_paragraph(block)]
        case blocks.Bullets():
            return [bullets(map(inline, block.lines))]
        case blocks.StatusLines():
            return [bullets(map(_status_line, block.lines))]
        case blocks.Items():
            return [_items(block)]
        case blocks.CheckList():
            return _checks(block, level)
        case blocks.Statistics():
            labels = [inline(each.label) for each in block.statistics]
            return [table(labels, [[inline(str(each)) for each in block.statistics]])]
        case blocks.Table():
            return [table(list(map(inline, block.columns)), list(map(_table_row, block.rows)))]
        case blocks.Scores():
            rows = [[inline(criterion), *map(_score, given)] for criterion, given in block.rows]
            return [_heading("Scores", level + 1, "opinion"), table(["Criterion", *block.sides], rows)]
        case blocks.Opinion():
            return _opinion(block)
        case blocks.FeedbackPoints():
            return [table(["Point", "Outcome"], list(map(_point, block.points)))]
        case blocks.FullText():
            return texts.full_text(block)
        case blocks.TextDiff():
            return texts.changes(diff.compare(block.before, block.after, block.language), block.language)
        case blocks.DiffExcerpt():
            return texts.changes(block.rows, block.language)
        case blocks.Footer():
            return ["---", bullets(map(inline, block.notes)), inline(block.text)]
        case blocks.Chart():
            return []


def _each(some: Iterable[Block], level: int) -> Iterator[str]:
    for block in some:
        yield from _write(block, level)


def _heading(title: str, level: int, aside: str = "") -> str:
    heading = f"{'#' * min(level, 6)} {inline(title)}"
    return f"{heading} ({inline(aside)})" if aside else heading


def _group(group: blocks.Group, level: int) -> Iterator[str]:
    """Writes a group's blocks under its title, or behind it if the group is folded."""
    if group.layout == "folded":
        yield f"<details><summary>{in_html(' · '.join(filter(None, (group.title, group.aside))))}</summary>"
        yield from _each(group.blocks, level)
        yield "</details>"
    elif group.title:
        yield _heading(group.title, level + 1, group.aside)
        yield from _each(group.blocks, level + 1)
    else:
        yield from _each(group.blocks, level)


def _cards(block: blocks.Cards, level: int) -> Iterator[str]:
    if block.title:
        level += 1
        yield _heading(block.title, level)
    for card in block.cards:
        yield _heading(f"{card.name} · {card.headline.title}" if card.headline else card.name, level + 1)
        yield inline(card.aside[:1].upper() + card.aside[1:])
        yield bullets(map(_status_line, card.badges))
        if card.headline:
            yield from _reasons(card.headline)
        yield from _each(card.blocks, level + 1)


def _reasons(head: blocks.Headline) -> Iterator[str]:
    """Writes all of a headline but its title."""
    emphasis = "*" if head.tier == "opinion" else "**"
    basis = f"{emphasis}{head.basis.capitalize()}.{emphasis} " if head.basis else ""
    yield basis + inline(head.reason)
    yield from map(inline, head.caveats)
    if head.error:
        yield f"**Error:** {inline(head.error)}"
    for warning in head.warnings:
        yield f"**Warning:** {inline(warning)}"


def _paragraph(paragraph: blocks.Paragraph) -> str:
    if paragraph.style == "verbatim":
        return quoted(paragraph.text)
    if paragraph.style == "command":
        return fenced(plain(paragraph.text), "sh")
    return inline(paragraph.text)


def _status_line(line: blocks.StatusLine) -> str:
    return f"{SIGN[line.tone]} **{inline(line.name)}** {inline(line.detail)}".rstrip()


def _items(block: blocks.Items) -> str:
    entries = [_item(item) for item in block.items[:_MOST_ITEMS]]
    if rest := block.items[_MOST_ITEMS:]:
        entries.append(f"and {len(rest):,} more")
    return bullets(entries)


def _item(item: blocks.Item) -> str:
    """Writes an item on one line, with its fields and its test in a list below."""
    line = f"{item.sign} **{inline(item.name or item.label)}**"
    if aside := "; ".join(filter(None, (item.place, "the judge's opinion" if item.is_opinion else ""))):
        line += f" ({inline(aside)})"
    if said := item.statement if item.name else item.detail:
        line += f": {inline(said, _LONGEST_VALUE)}"
    below = [_field(field) for field in item.fields]
    if item.test:
        below.append(f"{inline(item.test.caption)}\n{fenced(plain(item.test.code).strip(), 'python')}")
    return f"{line}\n{bullets(below)}" if below else line


def _field(field: blocks.Field) -> str:
    if not field.text:
        return f"{field.label}: *nothing*"
    if field.multiline:
        return f"{field.label}:\n{fenced(plain(field.text), 'text')}"
    return f"{field.label}: {inline(field.text, _LONGEST_VALUE)}"


def _checks(block: blocks.CheckList, level: int) -> Iterator[str]:
    checks = block.table
    sides = [block.before, block.after] if checks.paired else [block.after]
    yield _heading(block.title, level + 1)
    yield table(["Check", "Tier", *map(inline, sides)], list(map(_check, checks.rows)))
    if checks.folded:
        yield f"✓ {checks.passing()}; those that pass throughout are not listed."


def _check(row: CheckRow) -> list[str]:
    """Writes the cells of one check: its name and origin, its tier, and what it found on each side."""
    name, after = inline(row.name), _finding(row.after)
    if row.latest.origin:
        name += f"<br>from “{inline(row.latest.origin)}”"
    if row.change:
        after += f" (**{row.change}**)"
    return [name, row.tier, _finding(row.before), after] if row.paired else [name, row.tier, after]


def _finding(finding: Finding | None) -> str:
    if finding is None:
        return "not checked"
    return f"{SIGN[STATUS_TONE[finding.status]]} {inline(finding.detail or finding.status)}"


def _table_row(row: blocks.TableRow) -> list[str]:
    name = f"{row.name} ({row.aside})" if row.aside else row.name
    return [inline(cell) for cell in (name, *row.cells)]


def _score(score: Score | None) -> str:
    return f"{score.score}/10 {inline(score.justification)}" if score else ""


def _opinion(block: blocks.Opinion) -> Iterator[str]:
    for line in block.lines:
        yield f"*{inline(block.who)} (opinion):* {inline(line)}"
    yield bullets(map(_observation, block.observations))


def _observation(each: blocks.OpinionNote) -> str:
    severity = f"{each.severity.capitalize()}:" if each.severity else ""
    return inline(f"{severity} {each.text} {each.suggestion}")


def _point(point: blocks.FeedbackPoint) -> list[str]:
    """Writes the two cells of a point: what was raised, and what became of it."""
    label = f"Check {inline(point.label)}" if point.from_check else f"*Critic, {point.label}*"
    raised = f"{label}: {inline(point.text)}"
    if point.suggestion:
        raised += f"<br>Suggestion: {inline(point.suggestion)}"
    if point.now:
        raised += f"<br>Now: {inline(point.now)}"
    fate = f"**{point.fate}**" if point.measured else f"*{point.fate}*"
    return [raised, f"{fate} ({inline(point.basis)})" if point.basis else fate]
