"""Rules on layout: a table, a numbered list, a heading of a given name, a mark between the parts."""

import re
from dataclasses import dataclass
from typing import Literal

from redraft.brief.rules.base import Result, Rule, distance, span
from redraft.brief.rules.phrases import phrase_pattern
from redraft.text.document.inline import blank
from redraft.text.document.parse import parse
from redraft.text.plurals import plural

# Two lines that match make one.
_LINES = {
    "table": r"(?m)^[^|\t\n]*+[|\t].|<tr\b",
    "numbered list": r"(?mi)^[ \t#*_>]*+(?:step \d+|\d{1,3}[.):](?!\d))",
}


@dataclass(frozen=True)
class Layout(Rule):
    form: Literal["table", "numbered list"]

    @property
    def name(self) -> str:
        return self.form

    @property
    def instruction(self) -> str:
        return f"Use a {self.form}."

    def test(self, text: str) -> Result:
        found = len(re.findall(_LINES[self.form], text)) > 1
        if found:
            return Result(0, f"it has a {self.form}")
        return Result(1, f"it has no {self.form}").ordering("use one")


@dataclass(frozen=True)
class Heading(Rule):
    """The text must have a Markdown heading of this title, or a label that opens a line."""

    title: str

    @property
    def name(self) -> str:
        return f"heading={self.title}"

    @property
    def instruction(self) -> str:
        return f'Give it the heading "{self.title}".'

    def test(self, text: str) -> Result:
        title = phrase_pattern(self.title)
        headings = "\n".join(block.text for block in parse(text).blocks if block.kind == "heading")
        label = rf"(?mi)^[ \t#*_>\d.)-]*+{title}[*_ \r]*+(?:[:.—–-]|$)"
        if re.search(title, headings, re.I) or re.search(label, text):
            return Result(0, f'it has the heading "{self.title}"')
        return Result(1, f'it has no heading "{self.title}"').ordering("add it")


@dataclass(frozen=True)
class Divided(Rule):
    """The parts are what the mark separates, whatever blank lines they hold."""

    mark: str
    """This is empty for any horizontal rule."""
    part: str
    low: int = 2
    high: int | None = None

    @property
    def name(self) -> str:
        # With no count of its own, it leaves any other rule on that part standing.
        return "divider" if (self.low, self.high) == (2, None) else f"{self.part}s"

    @property
    def instruction(self) -> str:
        return f"Use {span(self.low, self.high)} {self.part}s, with a line of {self.written} between them."

    @property
    def written(self) -> str:
        return self.mark or "---"

    def split(self, text: str) -> list[str]:
        """Cuts a text into its parts at the mark."""
        edges = [0, *(edge for mark in self._marks(text) for edge in mark.span()), len(text)]
        # A title belongs to the first part.
        if len(edges) > 2 and re.fullmatch(r"\s*#+ .*\s*", text[: edges[1]]):
            del edges[1:3]
        parts = (text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True))
        return list(filter(None, parts))

    def _marks(self, text: str) -> list[re.Match[str]]:
        """Finds the lines of the mark; failing those, underlines; failing those, marks among words."""
        document = parse(text)
        sign = re.escape(self.mark[:1]) or "[-*_]"
        line = rf"(?m)^ *({sign})(?: ?\1){{{len(self.written) - 1},}}+[ \t\r]*$"
        prose = blank(text, document.markup, "X")
        headings = (block.span for block in document.blocks if block.kind == "heading" and block.text)
        ways = [(line, blank(prose, headings, "X")), (line, prose)]
        if self.mark.startswith(("*", "|")) and self.part not in ("paragraph", "section", "stanza"):
            bare = re.escape(self.mark)
            ways.append((bare if "|" in bare else rf"(?<!\S){bare}(?!\S)", prose))
        return next(filter(None, (list(re.finditer(*way)) for way in ways)), [])

    def test(self, text: str) -> Result:
        count = len(self.split(text))
        detail = (
            f"{plural(count, self.part)} as divided by {self.written}; it must be {span(self.low, self.high)}"
        )
        return Result(distance(count, self.low, self.high), detail, count)

    def __str__(self) -> str:
        return f"{span(self.low, self.high)} {self.part}s divided by {self.written}"
