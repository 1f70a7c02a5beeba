"""Telling the settings at the top of a file from prose between two rules."""

import re

_ENCLOSED = re.compile(r"\ufeff?(---|\+\+\+)[ \t]*\r?\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.S)
_KEY = re.compile(r"""(?:[\w-][\w.-]*+|[a-z][\w -]*+|"[^"\n]*+"|'[^'\n]*+')[ \t]*[:=]""")
_ONE_WORD_KEY = re.compile(r"[\w-]++[ \t]*[:=]")
_DATA = re.compile(r"[\s#\[\]{}-]|$|\w[\w -]*+:")


def end_of(text: str) -> int:
    """Where the closing mark ends, or 0 in a text without front matter."""
    found = _ENCLOSED.match(text)
    if not found:
        return 0
    lines = found[2].split("\n")
    # A letter between two rules may have a "Subject:" line, but the rest of it is not data.
    all_data = found[1] == "+++" or all(_KEY.match(line) or _DATA.match(line) for line in lines)
    return found.end() if _ONE_WORD_KEY.match(lines[0]) or (all_data and any(map(_KEY.match, lines))) else 0


def field_names(text: str) -> tuple[str, ...]:
    keys = map(_KEY.match, text[: end_of(text)].split("\n"))
    return tuple(key[0].strip("\"' \t:=") for key in keys if key)
