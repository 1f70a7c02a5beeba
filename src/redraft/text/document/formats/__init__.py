"""Recognises formats in which only the words may be edited: subtitles, gettext catalogues and LaTeX.

They are known by their content, since a draft may have no name, and a passage of it is read alone.
"""

import re
from functools import lru_cache
from pathlib import PurePath
from typing import Literal

from redraft.core.task import Task
from redraft.text.document.formats.layout import FormatLayout

Format = Literal["subtitles", "gettext", "latex"]

_SUFFIXES: dict[str, Format] = {
    ".srt": "subtitles",
    ".vtt": "subtitles",
    ".po": "gettext",
    ".pot": "gettext",
    ".tex": "latex",
}
_SAMPLE = 20_000
_MARKDOWN = r"(?m)^(?:```|~~~|#{1,6} |\.\. \w+::)|(?<!`)`\\\w[^`'\n]*`"
_LATEX = (
    r"\\(?:documentclass|usepackage|chapter|(?:sub)*section|paragraph|begin(?=\{(?:document|abstract|itemize"
    r"|enumerate|figure|table|frame|equation))|\w*cite\w*|\w*ref|label|emph|text(?:bf|it|tt)|footnote)[*\[{]|\d\\%"
)


def format_of(text: str) -> Format | None:
    """Returns the format that the start of a text shows, or None for Markdown and plain text."""
    sample = text[:_SAMPLE].lstrip("\ufeff \r\n")
    if sample.startswith("WEBVTT") or ("-->" in sample and _is_mostly_cues(sample)):
        return "subtitles"
    if "msgstr" in sample and _is_mostly_messages(sample):
        return "gettext"
    return "latex" if "\\" in sample and _is_latex(sample) else None


def format_of_draft(task: Task) -> Format | None:
    """Returns the draft's format by its file's suffix, since a chapter may show too little, or else by its
    text.
    """
    if task.draft is None:
        return None
    return _SUFFIXES.get(PurePath(task.draft.name).suffix.lower()) or format_of(task.draft.text)


@lru_cache(maxsize=16)
def layout_of(text: str, form: Format) -> FormatLayout:
    """Returns where the words lie in a text of this format. Each reader is imported late, with its lexer."""
    if form == "subtitles":
        from redraft.text.document.formats.subtitles import read_subtitles

        return read_subtitles(text)
    if form == "gettext":
        from redraft.text.document.formats.gettext import read_gettext

        return read_gettext(text)
    from redraft.text.document.formats.latex import read_latex

    return read_latex(text)


def _is_mostly_cues(sample: str) -> bool:
    """Tells whether most paragraphs have a subtitle's line of times."""
    cues = len(re.findall(r"(?m)^[\d:]+[.,]\d+ +--> ", sample))
    return "```" not in sample and cues > len(re.findall(r"\n\s*\n(?=\S)", sample)) / 2


def _is_mostly_messages(sample: str) -> bool:
    """Tells whether nearly all the lines are those of a gettext catalogue."""
    lines = [line.strip() for line in sample.split("\n") if line.strip()]
    own = sum(line.startswith(("#", '"', "msgid", "msgstr", "msgctxt")) for line in lines)
    return "```" not in sample and own >= 0.8 * len(lines) and bool(re.search(r'(?m)^msgstr\S* +"', sample))


def _is_latex(sample: str) -> bool:
    """Tells LaTeX from Markdown that holds maths or speaks of LaTeX, and from text where % is no comment."""
    if not re.search(_LATEX, sample):
        return False
    if sample.startswith(("\\documentclass", "%")):
        return True
    outside_environments = re.sub(r"(?s)\\begin\{.*?\\end\{", "", sample)
    if re.search(_MARKDOWN, outside_environments):
        return False
    return sample.count("\\") >= len(re.findall(r"\d ?%", sample))
