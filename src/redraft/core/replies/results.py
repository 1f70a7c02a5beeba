"""The two outcomes of reading a reply."""

from dataclasses import dataclass


class Unreadable(Exception):
    """The reply is not what was asked for. The message is worded for the model, to ask it again."""


@dataclass(frozen=True, slots=True)
class Written:
    text: str
    explanation: str = ""
    """The model's own words on what it wrote, on one line."""
