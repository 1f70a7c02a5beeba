"""New text in the form that its file was saved in: the same encoding, mark and line ends."""

import re
from collections import Counter
from io import StringIO

from redraft.core.task import Document
from redraft.files.reading.encoding import BOM, END_PADDING, normalise

_COOKIE = r"\A((?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*)[-\w.]+"


def encoded(document: Document, new_text: str) -> bytes:
    """Returns new text for a file, saved in the way that the file was."""
    text = in_form_of(document.saved or document.text, new_text)
    try:
        return text.encode(document.encoding or "utf-8")
    except UnicodeEncodeError:
        return as_utf8(text)


def as_utf8(text: str) -> bytes:
    """Encodes text that its file's encoding cannot hold, and corrects a line that names that encoding."""
    return re.sub(_COOKIE, r"\g<1>utf-8", text, count=1).encode()


def keeping_bom(codec: str, data: bytes) -> str:
    """Names the codec that keeps a file's BOM and byte order.

    Python's own `utf-16` drops the BOM on reading, and writes this machine's byte order.
    """
    if codec not in ("utf-16", "utf-32"):
        return codec
    return f"{codec}-be" if data.startswith(BOM.encode(f"{codec}-be")) else f"{codec}-le"


def in_form_of(old: str, new: str) -> str:
    """Gives the new text the old one's BOM and line ends. Lines that did not change stay exactly as they
    were.
    """
    from difflib import SequenceMatcher

    body = old.lstrip(BOM).rstrip(END_PADDING)
    head, tail = old[: len(old) - len(old.lstrip(BOM))], old[len(old.rstrip(END_PADDING)) :]
    ends = Counter(re.findall(r"\r\n|\r|\n", body)).most_common(1)
    end = ends[0][0] if ends else "\n"
    if new and body.endswith(("\r", "\n")) and not new.endswith("\n"):
        new += "\n"
    clean = normalise(body)
    if clean.replace("\n", end) == body:
        return head + new.replace("\n", end) + tail
    old_lines, new_lines = _lines(body), _lines(new)
    lines = [line.replace("\n", end) for line in new_lines]
    for was, now, size in SequenceMatcher(None, _lines(clean), new_lines).get_matching_blocks():
        lines[now : now + size] = old_lines[was : was + size]
    for index in range(1, len(lines)):
        # A blank line ending in LF would otherwise merge with a CR before it into one line end.
        if lines[index] == "\n" and lines[index - 1].endswith("\r"):
            lines[index] = "\r\n"
    return head + "".join(lines) + tail


def _lines(text: str) -> list[str]:
    """Returns the lines with their own ends. `splitlines` would also cut at form feeds and the like."""
    return StringIO(text, newline="").readlines()
