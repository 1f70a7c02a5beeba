"""Tells the settings at the top of a file from prose between two rules."""

import re
from collections import defaultdict
from collections.abc import Callable

_ENCLOSED = re.compile(r"\ufeff?(---|\+\+\+)[ \t]*\r?\n(.*?\n)(?:\1|\.\.\.)[ \t]*(?=\r?\n|\Z)", re.S)
_KEY = re.compile(r"""(?:[\w-][\w.-]*+|[a-z][\w -]*+|"[^"\n]*+"|'[^'\n]*+')[ \t]*[:=]""")
_ONE_WORD_KEY = re.compile(r"[\w-]++[ \t]*[:=]")
_DATA = re.compile(r"[\s#\[\]{}-]|$|\w[\w -]*+:")


def end_of(text: str) -> int:
    """Returns where the closing mark of a text's front matter ends, or 0 if it has none."""
    found = _ENCLOSED.match(text)
    if not found:
        return 0
    lines = found[2].split("\n")
    # A letter between two rules may have a "Subject:" line, but the rest of it is not data.
    all_data = found[1] == "+++" or all(_KEY.match(line) or _DATA.match(line) for line in lines)
    return found.end() if _ONE_WORD_KEY.match(lines[0]) or (all_data and any(map(_KEY.match, lines))) else 0


def field_names(text: str) -> tuple[str, ...]:
    return tuple(filter(None, _fields(text[: end_of(text)])))


def merged(old: str, new: str, may_change: Callable[[str, str, str], bool]) -> str:
    """Returns the new front matter with each changed field put back, unless `may_change` allows it.

    That is given the field's name, its old text and its new text.
    """
    before, after = _fields(old), _fields(new)
    fields = {}
    for name in before | after:
        was, now = before.get(name, ""), after.get(name, "")
        fields[name] = now if was == now or may_change(name, was, now) else was
    if {name: text for name, text in fields.items() if text} == after:
        return new
    return "".join(fields.values()) + old.rpartition("\n")[2]


def _fields(head: str) -> dict[str, str]:
    """Maps the name of each field to its lines. What comes before the first field has no name."""
    fields, name = defaultdict(list), ""
    for line in head.splitlines(True)[:-1]:
        name = key[0].strip("\"' \t:=") if (key := _KEY.match(line)) else name
        fields[name].append(line)
    return {name: "".join(lines) for name, lines in fields.items()}
