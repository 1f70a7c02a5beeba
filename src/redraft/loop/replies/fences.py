"""Reads Markdown fences as models write them: nested, unclosed, indented, or run into the text
beside them.
"""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

_MOST_MARKS = 200
# How much text may be tried as a fence's body in all, which keeps the search for closers linear.
_EFFORT = 400_000
_SHARED_LINE = 300
_ATTRIBUTES = r"[:,}].*|\s*(?:\{.*\}|\S+\.\w{1,4}|(?:title|file|filename|name|linenums|hl_lines)=.*)?\s*"
_STARTS_CODE = ("def", "class", "import", "from", "async", "for", "function", "const", "let", "return")


class Fence(NamedTuple):
    label: str
    body: str
    before: str
    """This is the text since the fence before this one."""
    closed: bool = True
    after: str = ""
    """For the last fence, this is the text that follows it."""


class _Mark(NamedTuple):
    """This is a run of backticks or tildes, with what shares its line on each side."""

    run: str
    start: int
    end: int
    left: str
    right: str

    @property
    def starts_line(self) -> bool:
        return not self.left.strip(" \t>")

    @property
    def labelled(self) -> bool:
        """Tells whether a language's name follows the mark."""
        return bool(re.fullmatch(r" ?[\w+#-]+\s*|[\w{].*", self.right))

    @property
    def opens(self) -> bool:
        """Tells whether the mark may open a fence: it starts its line, or follows a colon, or has a label."""
        if self.starts_line:
            return True
        introduced = self.left.rstrip(" *").endswith(":") or re.fullmatch(r"[a-z]+", self.right)
        return self.run[0] == "`" and bool(introduced) and "`" not in self.left[-1:]

    def may_close(self, opener: "_Mark") -> bool:
        """Tells whether the mark stands where it could close the fence of this opener."""
        if self.starts_line:
            return not self.labelled
        on_the_same_line = self.start - opener.end < len(opener.right)
        return on_the_same_line or (not self.right.strip() and not self.left.endswith(" "))


def split(text: str, is_whole: Callable[[str], bool] | None = None) -> list[Fence]:
    """Returns the fences of a text. `is_whole` picks among the marks that could close one, as a syntax check
    can.
    """
    marks = _marks(text)
    fences: list[Fence] = []
    position, effort = 0, _EFFORT
    for index, opener in enumerate(marks):
        if opener.start < position or not opener.opens:
            continue
        label, start = _label(opener)
        later = [mark for mark in marks[index + 1 :] if mark.run[0] == opener.run[0]]
        stop, end = _by_nesting(opener, later) or (len(text), len(text))
        for trial in [*((m.start, m.end) for m in later if m.may_close(opener)), (len(text), len(text))]:
            if is_whole is None or trial[0] - start > effort:
                break
            effort -= max(trial[0] - start, 100)
            if is_whole(_body(text[start : trial[0]], opener)):
                stop, end = trial
                break
        fences.append(
            Fence(label, _body(text[start:stop], opener), text[position : opener.start], stop < end)
        )
        position = end
    return [*fences[:-1], fences[-1]._replace(after=text[position:])] if fences else []


def whole_fence(text: str) -> Fence | None:
    """Returns the one fence that a text opens with, if it has no other."""
    if not text.lstrip(" \t").startswith(("```", "~~~")):
        return None
    first, *others = split(text)
    if not others:
        return first
    # A Markdown document's own unlabelled code blocks look like the end of the fence around it.
    lines = text.strip().split("\n")
    if first.label in ("markdown", "md") and re.fullmatch(r"`{3,}|~{3,}", lines[-1]):
        return Fence(first.label, "\n".join(lines[1:-1]), "")
    return None


def _marks(text: str) -> list[_Mark]:
    """Returns the first runs of three or more backticks or tildes in a text."""
    marks = []
    for found in islice(re.finditer(r"`{3,}|~{3,}", text), _MOST_MARKS):
        start, end = found.span()
        left = text[max(0, start - _SHARED_LINE) : start].rpartition("\n")[2]
        marks.append(_Mark(found[0], start, end, left, text[end : end + _SHARED_LINE].partition("\n")[0]))
    return marks


def _label(opener: _Mark) -> tuple[str, int]:
    """Returns a fence's language, and where its body starts, which may be on the fence's own line."""
    word = re.match(r"\s*\{?\.?([\w+#-]*)", opener.right)
    assert word  # Every part of the pattern is optional.
    name, rest = word[1], opener.right[word.end() :]
    if name not in _STARTS_CODE and re.fullmatch(_ATTRIBUTES, rest):
        return name.lower(), opener.end + len(opener.right)
    if name.islower() and name not in _STARTS_CODE and rest.startswith(" ") and rest[1:2] not in ("", "="):
        return name, opener.end + word.end() + 1
    return "", opener.end


def _by_nesting(opener: _Mark, later: list[_Mark]) -> tuple[int, int] | None:
    """Returns where the body stops, and where the text after the fence starts."""
    depth = 0
    for mark in later:
        if mark.may_close(opener) and mark.start - opener.end < len(opener.right):
            return mark.start, mark.end
        indented = len(mark.left) >= len(opener.left) + 4
        if not mark.starts_line or indented or len(mark.run) < len(opener.run):
            continue
        if mark.labelled:
            depth += 1
        elif depth:
            depth -= 1
        else:
            return mark.start, mark.end
    # The marks do not pair up: the closer is misshapen, or was left out before the next fence.
    for mark in later:
        if mark.may_close(opener):
            return mark.start, mark.end
        if mark.starts_line:
            return mark.start, mark.start
    return None


def _body(text: str, opener: _Mark) -> str:
    """Returns a fence's text without blank lines around it, or the marks of a quotation that it stands in."""
    if opener.starts_line and ">" in opener.left:
        margin = opener.left.rstrip()
        lines = text.split("\n")
        text = "\n".join(
            line[len(margin) :].removeprefix(" ") if line.startswith(margin) else line for line in lines
        )
    return text.rstrip().lstrip("\n")
