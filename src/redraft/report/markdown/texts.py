"""Writes whole texts and diffs as Markdown."""

import re
from collections.abc import Iterator, Sequence

from redraft.report import diff
from redraft.report.blocks import FullText
from redraft.report.markdown.escaping import bullets, escaped, fenced, inline, quoted
from redraft.report.safe import plain

_TAGS = {"removed": "del", "added": "ins"}
_CONTEXT_LINES, _CONTEXT_CHARACTERS = 3, 80


def full_text(block: FullText) -> Iterator[str]:
    """Writes code in a fence and prose as a quotation, and lists the words that are objected to."""
    if block.language:
        yield fenced(plain(block.text).strip("\n"), re.sub(r"[^\w+#-]", "", block.language))
    else:
        yield quoted(block.text)
    yield bullets(inline(f"“{words}”: {why}") for words, why, _ in block.highlights)


def changes(rows: Sequence[diff.DiffRow], language: str | None) -> Iterator[str]:
    """Writes a diff of code in a fence, and a diff of prose as quotations with the edits marked."""
    stretches = diff.fold(rows, _CONTEXT_LINES if language else 0)
    shown = [stretch.rows for stretch in stretches if not stretch.folded]
    if not shown:
        yield diff.no_change(language)
    elif language:
        yield fenced("\n@@\n".join(map(_unified, shown)), "diff")
    else:
        for row in (row for stretch in shown for row in stretch):
            yield "> " + "".join(map(_fragment, diff.abridged(row, _CONTEXT_CHARACTERS))).strip()


def _unified(rows: Sequence[diff.DiffRow]) -> str:
    return "\n".join(diff.GUTTER[kind] + text for _, (kind, text) in diff.unified(rows))


def _fragment(fragment: diff.Fragment) -> str:
    """Writes a stretch of prose, in <del> or <ins> if it was removed or added."""
    if fragment.kind == "same":
        return escaped(fragment.text.replace("\n", " "))
    lead, words, tail = diff.edges(fragment.text)
    tag = _TAGS[fragment.kind]
    return f"{' ' if lead else ''}<{tag}>{inline(words)}</{tag}>{' ' if tail else ''}"
