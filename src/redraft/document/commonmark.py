"""markdown-it, set up for text as people type it. Slow to import, so `parse` imports it late.

Its rules for lists, indented code and HTML are off. Under them a line of code that lacks its item's
indent ends the block, whose closing fence then turns the rest of the text into code.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote, fence

_MARKER = re.compile(r"(?:(?:[-*+]|\d{1,3}[.)]) +)?")


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """A fence may share its line with a list marker."""
    marker = _MARKER.match(state.src, state.bMarks[line] + state.tShift[line])
    width = len(marker[0]) if marker else 0
    state.tShift[line] += width
    found = fence(state, line, end, silent)
    state.tShift[line] -= width
    return found


def _quotation(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """It stops at the first line without `>`. Looking further takes markdown-it quadratic time."""
    stop = line
    while stop < end and state.src.startswith(">", state.bMarks[stop] + state.tShift[stop]):
        stop += 1
    return stop > line and blockquote(state, line, stop, silent)


PARSER = MarkdownIt("zero").enable(["fence", "blockquote"]).disable("inline")
PARSER.block.ruler.at("fence", _fence, {"alt": ["paragraph"]})
PARSER.block.ruler.at("blockquote", _quotation, {"alt": ["paragraph"]})
