"""Keeps text from users and models from acting on a terminal."""

import re

# A string sequence may not span lines or other sequences, so an unclosed one swallows nothing.
_CONTROLS = (
    r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]"
    r"|(?:\x1b[\]PX^_]|[\x90\x98\x9d-\x9f])[^\x07\x1b\x90-\x9f\n]*(?:\x07|\x9c|\x1b\\)"
    r"|\x1b\([0AB]"
    r"|[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]"
)
_UNSAFE = re.compile(_CONTROLS + r"|[\u202a-\u202e\u2066-\u2069]")
_OTHER_LINE_ENDS = re.compile("[\x85\u2028\u2029]")


def plain(text: str) -> str:
    """Removes escape sequences, direction overrides, and controls other than tab and newline.

    No control character survives on its own, so pieces of a stream are safe wherever they were split.
    """
    return _UNSAFE.sub("", _OTHER_LINE_ENDS.sub("\n", text))


def for_pipe(text: str) -> str:
    """Removes escape sequences and controls, but keeps the direction marks that right-to-left text needs."""
    return re.sub(_CONTROLS, "", _OTHER_LINE_ENDS.sub("\n", text))


def one_line(text: str, limit: int | None = None) -> str:
    """Returns the plain text on one line, cut with an ellipsis to `limit` characters."""
    line = " ".join(plain(text).split())
    if limit is None or len(line) <= limit:
        return line
    head = line[: limit - 1]
    space = head.rfind(" ")
    return (head[:space] if space > limit * 0.7 else head).rstrip(" ,;:") + "…"
