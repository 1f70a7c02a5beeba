"""Defines the two outcomes of reading a reply."""

from collections.abc import Iterable
from dataclasses import dataclass

_EXPLANATION_CHARS = 500


class Unreadable(Exception):
    """The reply is not what was asked for. The message is worded for the model, to ask it again."""


@dataclass(frozen=True, slots=True)
class ParsedReply:
    text: str
    explanation: str = ""
    """These are the model's own words on what it wrote, on one short line."""


def explain(remarks: Iterable[str]) -> str:
    """Joins a model's remarks into one line, cut at a word if it is long."""
    line = " ".join(" ".join(remarks).lstrip()[: _EXPLANATION_CHARS * 4].split())
    if len(line) <= _EXPLANATION_CHARS:
        return line
    return line[:_EXPLANATION_CHARS].rsplit(" ", 1)[0] + "…"
