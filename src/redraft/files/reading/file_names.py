"""Notices the name of a file where its contents were meant. No file is looked for."""

import re

_SUFFIXES = "py|js|ts|go|rs|java|sql|txt|md|rst|pdf|docx?|html?|csv|json"
_LONGEST = 300


def is_file_name(text: str) -> bool:
    return len(text) < _LONGEST and bool(re.fullmatch(rf"(?i)[\w./\\:~-]+\.(?:{_SUFFIXES})", text.strip()))
