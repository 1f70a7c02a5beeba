"""Rules on layout: a table, a numbered list, a heading of a given name."""

import re
from dataclasses import dataclass
from typing import Literal

from redraft.document.parse import parse
from redraft.rules.base import Result, Rule
from redraft.rules.phrases import phrase_pattern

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
    """A Markdown heading, or a label that opens a line, as in plain text."""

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
