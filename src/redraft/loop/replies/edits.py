"""Reads the edits in a reply: replacements, the hunks of a diff, and blocks of code, each with its file."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field

from redraft.files.editing.edits import Replacement, WholeCode
from redraft.loop.replies.code import read_code
from redraft.loop.replies.outcomes import Unreadable, explain
from redraft.loop.replies.tags import clean, drop_reasoning
from redraft.text.suffixes import is_program, language_of_file

_SEARCH, _DIVIDER, _REPLACE = (
    re.compile(rf" {{0,3}}{mark}\s*", re.I) for mark in ("<{4,9} ?SEARCH>?", "={4,9}", ">{4,9} ?REPLACE")
)
_FENCE = re.compile(r"( {0,8})(`{3,}|~{3,})([^`]*)")
_PATH = r"[\w./\\@+-]{1,200}\.[A-Za-z]\w{0,9}"
_DECORATED = re.compile(
    r"(?i)[\s#*`/<!=━-]*?(?:\d+\. )?[*`]*(?:(?:(?:new )?file(?:name)?|path|in|edit|create)[*:]* +)?[*`]*"
)
_NEW_AFTER = re.compile(r" \(new(?: file| module)?\)$", re.IGNORECASE)
_OUTPUT = ("bash", "sh", "shell", "console", "text", "txt", "output", "pycon")
_DIFF_LINE_STARTS = ("-", "+", " ", "\\", "@@", "diff ", "index ")
_MOST_EDITS = 300


@dataclass
class Edits:
    edits: list[Replacement | WholeCode] = field(default_factory=list)
    explanation: str = ""


def asks_to_see(reply: str) -> list[str]:
    """Returns the paths or names after SHOW, in a reply that holds no edit."""
    text = drop_reasoning(clean(reply))
    asked = "" if has_blocks(text) else " ".join(re.findall(r"(?m)^[`* ]*SHOW\b[:,]?(.{1,1000})", text))
    return [] if text.count("\n") > 12 else re.findall(r"[\w./-]*\w", asked)


def has_blocks(text: str) -> bool:
    """Tells whether a text has a SEARCH and REPLACE block."""
    return "<<<<" in text and any(map(_SEARCH.fullmatch, text.split("\n")))


def read_edits(reply: str, names: Collection[str], language: str, *, may_create: bool = False) -> Edits:
    """Returns the edits that a reply holds, with the model's words about them.

    `names` are the files that may be edited. Whether a path is one of them is for the editor to say.
    """
    scan = _Scan(names, may_create)
    scan.read_lines(drop_reasoning(clean(reply)).split("\n"))
    if len(scan.replacements) + len(scan.blocks) > _MOST_EDITS:
        raise Unreadable(f"It holds over {_MOST_EDITS} edits. Make only the changes that are needed.")
    grouped: dict[str | int, list[str]] = {}
    for number, (path, source) in enumerate(scan.blocks):
        # Beside replacements, a block with no path only illustrates them.
        if path or not scan.replacements or source.partition("\n\n")[2].startswith("```python\ndef "):
            grouped.setdefault(path or (number if len(names) > 1 else 0), []).append(source)
    if not (scan.replacements or scan.hunks) and (not grouped or list(grouped) == [0]):
        written = read_code(reply, language=language)
        return Edits([WholeCode(None, written.text)] if written.text else [], written.explanation)
    codes = []
    for key, sources in grouped.items():
        path = key if isinstance(key, str) else None
        kind = (language_of_file(path) or "text") if path else language
        source = "\n".join(sources)
        codes.append(WholeCode(path, source and read_code(source, language=kind).text))
    # A diff beside code only illustrates it.
    hunks = [hunk for hunk in scan.hunks if all(code.path not in (None, hunk.path) for code in codes)]
    return Edits([*scan.replacements, *hunks, *codes], explain(scan.prose))


class _Scan:
    """Goes through the lines of a reply, and sorts them into replacements, hunks, blocks of
    code and prose.
    """

    def __init__(self, names: Collection[str], may_create: bool) -> None:
        self._may_create = may_create
        self.replacements: list[Replacement] = []
        self.hunks: list[Replacement] = []
        self.blocks: list[tuple[str | None, str]] = []
        """Each has its path, and is fenced again after the line that introduced it."""
        self.prose: list[str] = []
        self._names, self._lead = names, ""
        self._path: str | None = None
        """This is the last file that was named, which holds for the replacements that follow."""

    def read_lines(self, lines: list[str]) -> None:
        """Reads all the edits and prose in these lines."""
        at = 0
        while at < len(lines):
            line = lines[at]
            if _SEARCH.fullmatch(line):
                at = self._replacement(lines, at)
            elif fence := _FENCE.fullmatch(line):
                at = self._fenced(lines, at, fence)
            elif _opens_diff(lines, at):
                at = self._diff(lines, at)
            else:
                if line.strip():
                    self._lead = line
                if self._label(line) is None:
                    self.prose.append(line)
                at += 1

    def _replacement(self, lines: list[str], start: int) -> int:
        """Reads the SEARCH and REPLACE block that opens at `start`, and returns the line after it."""
        end = next((at for at in range(start, len(lines)) if _REPLACE.fullmatch(lines[at])), start)
        dividers = [at for at in range(start, end) if _DIVIDER.fullmatch(lines[at])]
        # The underline of a heading looks much the same.
        dividers = [at for at in dividers if lines[at].strip() == "=" * 7] or dividers
        if len(dividers) != 1 or any(map(_SEARCH.fullmatch, lines[start + 1 : end])):
            raise Unreadable(
                "Each block needs its three lines, once: <<<<<<< SEARCH, ======= and >>>>>>> REPLACE."
            )
        self._path = self._introduced() or self._path
        old, new = lines[start + 1 : dividers[0]], lines[dividers[0] + 1 : end]
        self.replacements.append(Replacement(self._path, "\n".join(old), "\n".join(new)))
        return end + 1

    def _fenced(self, lines: list[str], start: int, fence: re.Match[str]) -> int:
        """Reads the fenced block that opens at `start`, and returns the line after it."""
        end = _closing_line(lines, start, fence)
        body = [line.removeprefix(fence[1]) for line in lines[start + 1 : end]]
        label = re.split(r"[\s:]", fence[3].strip())[0]
        if named := re.search(_PATH, fence[3][:300]):
            self._lead = named[0]
        if any(map(_SEARCH.fullmatch, body)):
            said = len(self.prose)
            self.read_lines(body)
            del self.prose[said:]  # What stands between the replacements in a fence is no explanation.
        elif label in ("diff", "patch") or _opens_diff(body, 0):
            self._diff(body, 0, to_the_end=True)
        else:
            self._code(body, label, fence[2], opener=fence[2] if named else fence[2] + label)
        return end + 1

    def _code(self, body: list[str], label: str, closer: str, *, opener: str) -> None:
        """Keeps a block of code, with the file that the line before it or its own first line names."""
        path = self._introduced()
        has_several = len(self._names) > 1 or self._may_create
        if body and has_several and (first := self._label(body[0])) and (not path or first == path):
            path, body = first, body[1:]
        if not "".join(body).strip():
            if path and self._is_new(path):
                self.blocks.append((path, ""))  # A package's __init__.py is often empty.
        elif path or label not in _OUTPUT:
            lead = self.prose[-1] if self.prose else ""
            self.blocks.append((path, "\n".join([lead, "", opener, *body, closer])))

    def _diff(self, lines: list[str], start: int, *, to_the_end: bool = False) -> int:
        """Reads a unified diff from `start` as one replacement a hunk, and returns the line after it."""
        self._path, at, hunk = self._introduced() or self._path, start, list[str]()
        while at < len(lines) and (to_the_end or not lines[at] or lines[at].startswith(_DIFF_LINE_STARTS)):
            opens = _opens_diff(lines, at) or lines[at].startswith(("@@", "diff ", "index "))
            if opens:
                self.hunks += _hunk(self._path, hunk)
                hunk = []
            if opens and lines[at].startswith("--- "):
                at += 1
                self._path = lines[at][4:].partition("\t")[0].strip()
            if not opens:
                hunk.append(lines[at])
            at += 1
        self.hunks += _hunk(self._path, hunk)
        return at

    def _introduced(self) -> str | None:
        """Returns the file that the line before a block names. A sentence can name a given one, or a new
        path.
        """
        lead, self._lead = self._lead, ""
        if path := self._label(lead):
            return path
        words = re.findall(_PATH, lead[-300:]) if lead.rstrip("* ").endswith(":") else []
        given = {word for word in words if any(f"/{name}".endswith(f"/{word}") for name in self._names)}
        if not given and len(words) == 1 and "/" in words[0] and self._is_new(words[0]):
            return str(words[0])
        return given.pop() if len(given) == 1 and len(self._names) > 1 else None

    def _is_new(self, path: str) -> bool:
        """Tells whether a path is that of a source file which the reply may create."""
        is_given = any(f"/{name}".endswith(f"/{path}") or path.endswith(f"/{name}") for name in self._names)
        return self._may_create and is_program(path) and not is_given

    def _label(self, line: str) -> str | None:
        """Returns the path on a line that holds little else, or None."""
        bare = line[:300].strip().rstrip("*`:>=━-/ ").removesuffix(", in part")
        bare = _NEW_AFTER.sub("", bare).rstrip("*` ")
        for name in self._names:
            if name and bare.endswith(name) and _DECORATED.fullmatch(bare.removesuffix(name)):
                return name
        path = re.search(rf"{_PATH}$", bare)
        is_file = path and ("/" in path[0] or language_of_file(path[0]) or path[0].endswith((".md", ".txt")))
        return path[0] if path and is_file and _DECORATED.fullmatch(bare[: path.start()]) else None


def _closing_line(lines: list[str], start: int, fence: re.Match[str]) -> int:
    """Returns the line that closes a fence. One inside a replacement is part of that."""
    closer = re.compile(rf" {{0,{len(fence[1]) + 3}}}{fence[2]}{fence[2][0]}*\s*")
    end, inside = start + 1, False
    while end < len(lines) and (inside or not closer.fullmatch(lines[end])):
        if _SEARCH.fullmatch(lines[end]):
            inside = True
        elif _REPLACE.fullmatch(lines[end]):
            inside = False
        end += 1
    return end


def _opens_diff(lines: list[str], at: int) -> bool:
    pair = lines[at : at + 2]
    return len(pair) == 2 and (pair[0][:4], pair[1][:4]) == ("--- ", "+++ ")


def _hunk(path: str | None, lines: list[str]) -> Iterator[Replacement]:
    """Yields the replacement that a hunk of a diff stands for, unless it changes nothing."""
    old, new = ("\n".join(line[1:] for line in lines if line[:1] in ("", " ", side)) for side in "-+")
    if old != new:
        yield Replacement(path, old, new)
