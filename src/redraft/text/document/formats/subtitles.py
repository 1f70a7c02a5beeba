"""Reads SRT and WebVTT, which consist of cues that each have a line of times above their words.

The parsers that exist give no positions, and repair what must be noticed here.
"""

import re
from collections.abc import Iterator

from redraft.core.versions import Span
from redraft.text.document.formats.layout import FormatEntry, FormatLayout, Mark, TextSlot, filled_lines

_TIME = r"(?:\d+:)?\d\d?:\d\d[.,]\d{1,3}"
_TIMES = re.compile(rf"({_TIME})[ \t]+-->[ \t]+{_TIME}")
_NO_CUE = ("WEBVTT", "NOTE", "STYLE", "REGION")
_MARK = re.compile(r"</?[\w:.][^<>\n]{0,200}>|\{\\[^{}\n]{1,200}\}")


def read_subtitles(text: str) -> FormatLayout:
    """Returns the cues of a subtitle file with their words and tags, and any faults of syntax."""
    entries, faults = [], []
    for lines in _blocks(text):
        written = [text[start:end] for start, end in lines]
        timed = next((at for at, line in enumerate(written[:2]) if _TIMES.match(line)), None)
        head = len(lines) if timed is None else timed + 1
        frame = "\n".join(" ".join(line.split()) for line in written[:head])
        span = (lines[0][0], lines[head - 1][1])
        if timed is None:
            entries.append(FormatEntry(f'the block that starts "{written[0][:30]}"', frame, span))
            if not written[0].startswith(_NO_CUE):
                faults.append(f'"{written[0][:30]}" stands outside any cue')
            continue
        name = f"the cue at {written[timed].split()[0]}"
        words = (lines[head][0], lines[-1][1]) if head < len(lines) else (span[1], span[1])
        entries.append(FormatEntry(name, frame, span, (words,)))
        if any("-->" in line for line in written[head:]):
            faults.append(f"no blank line follows {name}")
    spans = [span for entry in entries for span in entry.slots]
    marks = [Mark(*found.span(), "tag") for span in spans for found in _MARK.finditer(text, *span)]
    return FormatLayout([TextSlot(span) for span in spans], marks, entries, faults)


def _blocks(text: str) -> Iterator[list[Span]]:
    """Yields the lines of each stretch between blank lines."""
    lines: list[Span] = []
    for line in filled_lines(text):
        if lines and text.count("\n", lines[-1][1], line.start()) > 1:
            yield lines
            lines = []
        lines.append(line.span())
    if lines:
        yield lines
