"""Replies built to make a reader slow, and random ones built to make it crash."""

import random
from collections.abc import Callable
from typing import Literal

from pydantic import BaseModel, Field

from redraft.loop.replies import read_code, read_json, read_prose


class Review(BaseModel):
    score: int = Field(ge=1, le=10)
    issues: list[str]
    severity: Literal["major", "minor"] = "minor"


READERS: dict[str, Callable[[str], object]] = {
    "prose": read_prose,
    "revised prose": lambda reply: read_prose(reply, original=reply[::-1]),
    "python": read_code,
    "javascript": lambda reply: read_code(reply, language="javascript"),
    "json": lambda reply: read_json(reply, Review),
}

PIECES = (
    *("```", "```python\n", "\n```\n", "````", "~~~", "```json\n", "> ", "`", "---\n", "# ", "**"),
    *("<think>", "</think>", "<note>", "</note>", "<draft>\n", "\n</draft>", "<source>", "<", "[THINK]"),
    *("{", "}", "[", "]", '"', "'", "“", "\\", ":", ",", "/*", "//", '{"score": ', '"issues": [', "7", "NaN"),
    *('{"score": 5, "issues": []}', '{"properties": ', '"a", ', "\\ud83d", "1e999", "٣", "²"),
    *("def f(x):\n", "    return x\n", "'''", '"""', "import os\n", "x = 1\n", "(", ")", "f'{x}' "),
    *("Sure, ", "here is a tighter version:\n", "Changes made:\n", "Let me know if ", "Bees fly. ", "word "),
    *("\n", "\n\n", "\r\n", "\r", " ", "\t", "\0", "\ud800", "\ufeff", "İ", "\x1b[2J", "\u2028", "a"),
)

# (what comes first, what is repeated, what comes last)
SHAPES = (
    *(("", piece, "") for piece in PIECES),
    *(
        ("```python\n", piece, "\n```")
        for piece in ("x = 1\n", "(", " ", "\n", "a ", "'''\n```\n", "<note>\n")
    ),
    *(
        ('{"score": 5, "issues": [', piece, "]}x")
        for piece in ('"a",', '"', "[", " ", "/*", "1,", '"\\q', "{")
    ),
    *(('{"score": 5, "issues": ["', piece, '"],}') for piece in ("a", "\\", '" ', "\\n", " ")),
    *(("Sure, here is ", piece, ":\nText") for piece in ("a ", "sure, ", " ")),
    ('{"score": 5, "issues": [', "1,", "1]}"),
    ("Text", " ", "x<note>a</note>"),
    ("", "<think>a</think>", "Text"),
    ("", "Text. <note>a</note>\n", ""),
    ("", "```python\ndef f(): pass\n```\n", ""),
    ("", "x = (\nSome prose.\n", ""),
    ("", "def f(): pass\nSome prose.\n", ""),
    ("", '{"score": x} ', ""),
    ("", "Sure!\n", ""),
)


def hostile(shape: tuple[str, str, str], size: int) -> str:
    first, repeated, last = shape
    return first + repeated * (size // len(repeated)) + last


def jumble(rng: random.Random) -> str:
    return "".join(rng.choices(PIECES, k=rng.randrange(25)))
