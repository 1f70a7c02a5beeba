"""Draws a tree of blocks in a terminal. What highlights, diffs or tabulates is loaded only when needed."""

from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from redraft.report import blocks
from redraft.report.blocks import Block, Receipt
from redraft.report.formatting import SIGN
from redraft.report.terminal import checks, items, opinions
from redraft.report.terminal.canvas import (
    BLANK,
    COLOUR,
    OPINION,
    Hang,
    Parts,
    emit,
    heading,
    indented,
    rule,
    say,
)

_MOST_TESTS_IN_BRIEF = 3


def print_receipt(console: Console, receipt: Receipt) -> None:
    """Prints a receipt's blocks with a blank line between them."""
    if receipt.label:
        emit(console, [BLANK, rule(receipt.label)])
    for number, block in enumerate(receipt.blocks):
        parts = list(_draw(block, receipt.brief))
        emit(console, [BLANK, *parts] if number and parts else parts)
        _print_tests(console, block, receipt.brief)


def print_text(console: Console, text: str, language: str | None) -> None:
    """Prints code in colour, or prose as rendered Markdown, at the full width of the terminal."""
    emit(console, _draw(blocks.FullText(text, language), brief=False), widest=console.width)


def _print_tests(console: Console, block: Block, brief: bool) -> None:
    """Prints the tests of a block's items, neither indented nor wrapped, so that they can be pasted."""
    tests = [item.test for item in blocks.items_in([block]) if item.test]
    for test in tests[:_MOST_TESTS_IN_BRIEF] if brief else tests:
        emit(console, [BLANK, say(f"# {test.caption}", "dim", 200)])
        console.print(say(test.code), soft_wrap=True)


def _draw(block: Block, brief: bool) -> Parts:
    """Draws any kind of block. In a `brief` receipt, long lists and texts are cut short."""
    match block:
        case Receipt():
            return _spaced(block.blocks, block.brief)
        case blocks.Group():
            return _group(block, brief)
        case blocks.Cards():
            return _cards_in_brief(block) if brief else _cards_in_full(block)
        case blocks.Headline():
            return _headline(block)
        case blocks.Title():
            return [heading(block.text)]
        case blocks.Paragraph():
            return [_paragraph(block)]
        case blocks.Bullets():
            return items.bullets(block, brief)
        case blocks.StatusLines():
            return items.status_lines(block)
        case blocks.Items():
            return items.items(block, brief)
        case blocks.CheckList():
            return checks.checks(block, brief)
        case blocks.Statistics():
            return _statistics(block)
        case blocks.Scores():
            return opinions.scores(block, brief)
        case blocks.Opinion():
            return opinions.opinion(block)
        case blocks.FeedbackPoints():
            return opinions.points(block, brief)
        case blocks.Footer():
            return _footer(block)
        case blocks.Chart():
            return []
        case blocks.Table():
            from redraft.report.terminal.tables import FittedTable

            return [FittedTable(block)]
        case blocks.FullText():
            from redraft.report.terminal.texts import full_text

            return full_text(block)
        case blocks.TextDiff() | blocks.DiffExcerpt():
            from redraft.report.terminal.changes import diff_view

            return [diff_view(block, brief)]


def _spaced(some: Iterable[Block], brief: bool) -> Parts:
    """Draws blocks with a blank line between them."""
    drawn = filter(None, (list(_draw(block, brief)) for block in some))
    for number, parts in enumerate(drawn):
        if number:
            yield BLANK
        yield from parts


def _indented(some: Sequence[Block], brief: bool) -> Parts:
    return [indented(part) for block in some for part in _draw(block, brief)]


def _group(group: blocks.Group, brief: bool) -> Parts:
    if not group.title:
        return _spaced(group.blocks, brief)
    return [heading(group.title, group.aside), *_indented(group.blocks, brief)]


def _cards_in_brief(cards: blocks.Cards) -> Parts:
    """Draws each card as one line, with its reason and its blocks close below."""
    for card in cards.cards:
        head = card.headline or blocks.Headline("", "plain")
        yield Text.assemble(
            heading(card.name), "  ", say(head.title, COLOUR[head.tone]), (f" · {card.aside}", "dim")
        )
        if head.reason:
            yield indented(say(head.reason, OPINION if head.tier == "opinion" else ""))
        yield from _indented(card.blocks, brief=True)


def _cards_in_full(cards: blocks.Cards) -> Parts:
    """Draws each card under a rule of its own."""
    for number, card in enumerate(cards.cards):
        if number:
            yield BLANK
        yield rule(" · ".join(filter(None, (card.name, card.aside))))
        opening: list[Block] = []
        if card.headline and card.headline.reason:
            opening.append(card.headline)
        if card.badges:
            opening.append(blocks.StatusLines(card.badges))
        yield from _spaced([*opening, *card.blocks], brief=False)


def _headline(head: blocks.Headline) -> Parts:
    """Draws a verdict with its basis, reason and caveats, and then any error and warnings."""
    colour = COLOUR[head.tone]
    lines = [say(head.title, "bold" if head.tone == "plain" else f"bold {colour}")]
    if head.basis:
        lines.append(Text(head.basis.capitalize() + ".", OPINION if head.tier == "opinion" else "cyan"))
    if head.reason:
        lines.append(say(head.reason))
    lines += [say(caveat, "yellow") for caveat in head.caveats]
    yield Hang(Text(f"{head.sign} ", colour), *lines)
    if head.error:
        yield Hang(Text(f"{SIGN['bad']} ", "red"), say(f"Error: {head.error}", "red"))
    for warning in head.warnings:
        yield Hang(Text("! ", "yellow"), say(warning, "yellow"))


def _paragraph(paragraph: blocks.Paragraph) -> Text | Hang:
    if paragraph.style == "command":
        return indented(say(paragraph.text, "bold"))
    return say(paragraph.text, "dim" if paragraph.style == "muted" else "")


def _statistics(block: blocks.Statistics) -> Parts:
    for statistic in block.statistics:
        aside = f" ({statistic.aside})" if statistic.aside else ""
        yield Hang(
            Text(f"{statistic.label:<7} ", "bold"), Text.assemble(say(statistic.value), say(aside, "dim"))
        )


def _footer(footer: blocks.Footer) -> Parts:
    yield from items.bullets(blocks.Bullets(footer.notes), brief=False)
    line = Text()
    if head := footer.recap:
        line.append(f"{head.sign} {head.title}. ", COLOUR[head.tone])
        for caveat in head.caveats:
            line.append(f"{caveat} ", "yellow")
    yield Text.assemble(line, say(footer.text, "dim"))
