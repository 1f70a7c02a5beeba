"""The shapes that prompts are built from. Material is fenced so that it cannot close its own fence."""

import re
from collections.abc import Iterable


def material(text: str, tag: str, language: str | None) -> str:
    """Wraps text for a prompt: code in a fence that it cannot close, and prose in tags."""
    if language is None:
        return tagged(tag, text)
    fence = "`" * max([3, *(len(ticks) + 1 for ticks in re.findall("`{3,}", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def tagged(tag: str, text: str) -> str:
    """Wraps text in `<tag>`, numbering the tag if the text itself holds one that would close it."""
    # The tag changes, never the text: the text cannot close it, and comes back from a reviser unaltered.
    if taken := set(re.findall(rf"</\s*{tag}(\d*)", text, re.IGNORECASE)):
        tag += next(str(number) for number in range(2, len(taken) + 3) if str(number) not in taken)
    return f"<{tag}>\n{text.strip()}\n</{tag}>"


def bulleted(heading: str, items: Iterable[str]) -> str:
    lines = [f"- {item}" for item in items]
    return "\n".join([heading, *lines]) if lines else ""


def numbered(heading: str, items: Iterable[str]) -> str:
    lines = [f"{number}. {item}" for number, item in enumerate(items, 1)]
    return "\n".join([heading, *lines]) if lines else ""


def join(*parts: object) -> str:
    """Joins as paragraphs those of the parts that are text and are not empty."""
    return "\n\n".join(part for part in parts if part and isinstance(part, str))
