"""Reading the manual's pages."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
LEFT_OUT = "[…]"

_FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.DOTALL | re.MULTILINE)
_TIME = re.compile(r"[\d.]+ [nµm]?s\b")


def page(name):
    return (ROOT / name).read_text(encoding="utf-8")


def blocks(name, *languages):
    """The (language, text) of each fenced block in one of those languages."""
    return [block for block in _FENCE.findall(page(name)) if block[0] in languages]


def prose(text):
    return _FENCE.sub("", text)


def shows(output, quoted):
    """Whether the output holds the quotation, apart from line breaks, timings and what is left out."""
    output, quoted = (_TIME.sub("TIME", " ".join(text.split())) for text in (output, quoted))
    pieces = (re.escape(piece.strip()) for piece in quoted.split(LEFT_OUT))
    return re.search(".*?".join(filter(None, pieces)), output) is not None
