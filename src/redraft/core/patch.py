"""A unified diff against a file as it was saved, which `git apply` and `patch -p1` take."""

import re
from io import StringIO

from redraft.core.task import Document

_BOM = "\ufeff"


def patch(file: Document, new_text: str, name: str) -> str:
    """Returns a unified diff from the file as it was saved to the new text.

    It has none of git's own headers, under which `name` would count from the top of the repository.
    """
    from difflib import unified_diff

    if new_text == file.text:
        return ""
    old = _lines(file.saved or file.text)
    lines = list(unified_diff(old, _with_old_line_ends(old, _lines(new_text))))[2:]
    body = "".join(
        line if line.endswith("\n") else f"{line}\n\\ No newline at end of file\n" for line in lines
    )
    return body and f"--- {_quoted(f'a/{name}')}\n+++ {_quoted(f'b/{name}')}\n{body}"


def creation(file: Document) -> str:
    """Gives the patch that creates a file. A diff cannot create an empty one, so that gets a blank line."""
    whole = patch(Document(text=""), file.text or "\n", file.name)
    return "--- /dev/null\n" + whole.partition("\n")[2]


def _lines(text: str) -> list[str]:
    return StringIO(text, newline="\n").readlines()


def _with_old_line_ends(old: list[str], new: list[str]) -> list[str]:
    """Gives the new lines the old file's BOM and line ends. A line that did not change keeps its own."""
    from difflib import SequenceMatcher

    bare = [line.removeprefix(_BOM) for line in old]
    plain = [line.replace("\r\n", "\n") for line in bare]
    if plain == old:
        return new
    end = "\r\n" if 2 * sum(line.endswith("\r\n") for line in old) > len(old) else "\n"
    lines = [line.replace("\n", end) for line in new]
    for was, now, size in SequenceMatcher(None, plain, new).get_matching_blocks():
        lines[now : now + size] = bare[was : was + size]
    return [_BOM + "".join(lines[:1]), *lines[1:]] if old[0].startswith(_BOM) else lines


def _quoted(name: str) -> str:
    """Writes a file's name as a diff's header needs it, where it has spaces or special characters."""
    special = r'["\\\x00-\x1f]'
    if re.search(special, name):
        return '"' + re.sub(special, lambda char: f"\\{ord(char[0]):03o}", name) + '"'
    return f"{name}\t" if " " in name else name
