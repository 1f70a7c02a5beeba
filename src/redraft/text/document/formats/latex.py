"""Reads LaTeX, whose words are what is left without its commands, maths, escapes and comments."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from pygments.lexers.markup import TexLexer
from pygments.token import Comment, Keyword, Name, String, Text, is_token_subtype

from redraft.core.versions import Span
from redraft.text.document.formats.layout import FormatLayout, Mark, MarkKind, TextSlot
from redraft.text.document.inline import blank
from redraft.text.document.vocabulary import has_word, vocabulary

_LEVELS = {"part": 1, "chapter": 1, "section": 2, "subsection": 3, "subsubsection": 4, "paragraph": 5}
# The last argument of these is words, however short. That of any other is, if it reads as a phrase.
_WORDED = vocabulary(
    "emph textbf textit textsc textsl underline enquote mbox footnote caption title subtitle frametitle "
    "href textcolor multicolumn thanks"
) | set(_LEVELS)
_NEVER_WORDED = re.compile(
    r"\w*(?:command|environment|package|class|setup|set|def|operator|cite\w*)|texttt", re.I
)
_PHRASE = re.compile(r"[^\W\d]{2}\W? +[^\W\d]+\W? +[^\W\d]{2}")
_MATHS = "equation|align|alignat|flalign|gather|multline|eqnarray|displaymath|math"
_CODE = "verbatim|Verbatim|lstlisting|minted|alltt|comment|tikzpicture|algorithmic|thebibliography"
# The lexer knows neither verbatim text nor most environments of maths, so they are taken out first.
_OPAQUE = re.compile(
    r"\\[\\%]|%.*"
    rf"|(?P<block>\\begin\{{(?P<name>(?:(?P<maths>{_MATHS})|{_CODE})\*?)\}}(?s:.*?)(?:\\end\{{(?P=name)\}}|\Z))"
    r"|(?P<inline>\\(?:verb\*?|lstinline)(?P<fence>[^\w\s{\[]).*?(?P=fence)|\\url\{[^{}\n]*\})"
    r"|\\href\{(?P<address>[^{}\n]*)\}"
)
_COMMAND = re.compile(r"\\([a-zA-Z@]+|.?)", re.S)
_OPTION = re.compile(r"\*|\[[^\[\]]{0,500}\]")
_OPENS_OPTION = re.compile(r"(?<!\\)\[")
_ACCENTS = "'\"`^~=.-/"
_TABLES = ("tabular", "longtable", "array", "tblr")
_PARAGRAPH = re.compile(r"\S(?:[^\n]|\n(?![ \t\r]*\n))*")


def read_latex(text: str) -> FormatLayout:
    """Returns the paragraphs of a LaTeX text, the markup among them, and any faults of syntax."""
    reader = _Reader(text)
    marks: list[Mark] = []
    for mark in sorted(reader.marks):
        # An address within maths is a part of it, and in a damaged text any two marks may cross.
        if not marks or marks[-1].end <= mark.start:
            marks.append(mark)
    bare = blank(text, (mark[:2] for mark in marks))
    slots = [slot for slot in reader.slots() if has_word(bare[slice(*slot.span)])]
    return FormatLayout(slots, marks, (), reader.faults)


@dataclass
class _Tokens:
    """This holds what the lexer found, by position."""

    commands: list[int] = field(default_factory=list)
    closers: dict[int, int] = field(default_factory=dict)
    """This maps the place of each opening brace to that of the one that closes it."""
    specials: list[int] = field(default_factory=list)
    """These are the places of each `&`, `_`, `^`, `#` and `~` outside maths."""


class _Reader:
    """Finds the marks and the faults of a LaTeX text when it is made."""

    def __init__(self, text: str) -> None:
        self._text = text
        self.marks: list[Mark] = []
        self.faults: list[str] = []
        self._openings: dict[int, TextSlot] = {}
        """This gives the kind of paragraph that starts where a break ends."""
        self._tables: list[Span] = []
        self._environments: list[tuple[str, int]] = []
        self._tokens = _Tokens()
        self._lex(self._without_opaque())
        self._read_commands()
        self._read_specials()

    def slots(self) -> Iterator[TextSlot]:
        """Yields each paragraph of words between the marks that break the text."""
        at = 0
        breaks = sorted((mark.start, mark.end) for mark in self.marks if mark.breaks)
        for start, end in [*breaks, (len(self._text), len(self._text))]:
            like = self._openings.get(at, TextSlot((0, 0)))
            for found in _PARAGRAPH.finditer(self._text, at, max(at, start)):
                span = (found.start(), found.start() + len(found[0].rstrip()))
                yield like._replace(span=span, opening=like.opening and like.opening + span[0] - at)
                like = TextSlot((0, 0))
            at = max(at, end)

    def _mark(self, start: int, end: int, kind: MarkKind, reads: str = "", *, breaks: bool = False) -> None:
        self.marks.append(Mark(start, end, kind, reads, breaks))

    def _without_opaque(self) -> str:
        """Marks verbatim text and displayed maths, and returns the text with those blanked out."""
        spans = []
        for found in _OPAQUE.finditer(self._text):
            if found["block"]:
                self._mark(*found.span(), "maths" if found["maths"] else "code", breaks=True)
                if not found[0].endswith(f"\\end{{{found['name']}}}"):
                    self.faults.append(f"\\begin{{{found['name']}}} is never ended")
            elif found["inline"]:
                self._mark(*found.span(), "code", found[0])
            if found["block"] or found["inline"] or found["address"]:
                spans.append(found.span("address" if found["address"] else 0))
        return blank(self._text, spans)

    def _lex(self, text: str) -> None:
        """Runs the lexer, which marks maths and comments and notes where commands, braces and
        specials lie.
        """
        opened: list[int] = []
        maths: int | None = None
        # Options are read with their commands. The lexer would search a whole line for the end of each.
        without_options = _OPENS_OPTION.sub(" ", text)
        for at, token, value in TexLexer().get_tokens_unprocessed(without_options + "\n"):
            if is_token_subtype(token, String) and maths is None:
                maths = at
            elif is_token_subtype(token, String) and maths is not None:
                is_inline = not is_token_subtype(token, String.Backtick)
                written = text[maths : at + len(value)]
                self._mark(
                    maths, at + len(value), "maths", written if is_inline else "", breaks=not is_inline
                )
                maths = None
            elif maths is not None:
                continue
            elif is_token_subtype(token, Comment):
                self._comment(at, at + len(value.rstrip()))
            elif is_token_subtype(token, Keyword) and value.startswith("\\"):
                self._tokens.commands.append(at)
            elif is_token_subtype(token, Text):
                self._tokens.specials += [at + step for step, char in enumerate(value) if char in "#~"]
            elif is_token_subtype(token, Name.Builtin):
                self._bracket(at, value, opened)
        if maths is not None:
            self.faults.append(f"the maths at {self._near(maths)} is never closed")
        self.faults += [f"the brace at {self._near(at)} is never closed" for at in opened]

    def _bracket(self, at: int, value: str, opened: list[int]) -> None:
        """Pairs a brace with the stack of open ones, or notes any other such character as a special."""
        if value == "{":
            opened.append(at)
        elif value == "}" and opened:
            self._tokens.closers[opened.pop()] = at
        elif value == "}":
            self.faults.append(f"the brace at {self._near(at)} closes nothing")
        else:
            self._tokens.specials.append(at)

    def _comment(self, start: int, end: int) -> None:
        """Marks a comment, and notes a fault if it hides the rest of a line of words."""
        before = self._text[self._text.rfind("\n", 0, start) + 1 : start]
        self._mark(start, end, "comment", breaks=not before.strip())
        # Many a comment ends a line on purpose, so this counts only where an edit has added one.
        if before.strip() and end > start + 1:
            self.faults.append(f"the % at {self._near(start)} is not escaped, and hides the rest of its line")

    def _read_commands(self) -> None:
        """Marks each command with its arguments, but for those that are words."""
        earlier, self.marks = self.marks, []
        covered = bytearray(len(self._text) + 1)
        for at in self._tokens.commands:
            if not covered[at]:
                count = len(self.marks)
                self._command(at)
                for mark in self.marks[count:]:
                    covered[mark.start : mark.end] = b"\1" * (mark.end - mark.start)
        self.marks += [mark for mark in earlier if not covered[mark.start]]
        self._tokens.specials = [at for at in self._tokens.specials if not covered[at]]
        self.faults += [f"\\begin{{{name}}} is never ended" for name, _ in self._environments]

    def _command(self, start: int) -> None:
        """Marks the command at this offset with its arguments, and leaves unmarked those that are words."""
        found = _COMMAND.match(self._text, start)
        assert found  # The lexer found a backslash here.
        name = found[1]
        if name and name in "%&$#_{}":
            self._mark(*found.span(), "escape", name)
            return
        if not name.isalpha() and name != "\\":
            # An accent is a part of its word, and a space is a space.
            self._mark(*found.span(), "joint", "" if name in _ACCENTS else " ")
            return
        end, arguments = self._arguments(found.end(), braces=name not in ("item", "\\"))
        if name in ("begin", "end") and arguments:
            end = self._environment(name, start, end, arguments)
        worded = [span for span in arguments if span[1] <= end and self._is_worded(name, span, arguments)]
        edges = [start, *(edge for span in worded for edge in (span[0] + 1, span[1] - 1)), end]
        breaks = name in (*_LEVELS, "begin", "end", "item", "caption", "title") or (
            name == "\\" and any(inside.startswith(_TABLES) for inside, _ in self._environments[-1:])
        )
        for first, last in zip(edges[::2], edges[1::2], strict=True):
            self._mark(first, last, "command", _reading(name, is_worded=bool(worded)), breaks=breaks)
        if name in _LEVELS and worded:
            self._openings[edges[1]] = TextSlot((0, 0), "heading", _LEVELS[name], edges[1] - start)
        elif name == "item":
            self._openings[end] = TextSlot((0, 0), "bullet", 0, end - start)

    def _arguments(self, at: int, *, braces: bool) -> tuple[int, list[Span]]:
        """Returns where a command's options and arguments end, and each argument with its braces."""
        arguments = []
        while True:
            if braces and at in self._tokens.closers:
                arguments.append((at, self._tokens.closers[at] + 1))
                at = arguments[-1][1]
            elif option := _OPTION.match(self._text, at):
                at = option.end()
            else:
                return at, arguments

    def _environment(self, command: str, start: int, end: int, arguments: list[Span]) -> int:
        """Notes that an environment begins or ends. Returns where the command itself ends."""
        name = self._text[arguments[0][0] + 1 : arguments[0][1] - 1]
        if command == "begin":
            self._environments.append((name, start))
            return end
        if not self._environments or self._environments[-1][0] != name:
            self.faults.append(f"\\end{{{name}}} ends nothing")
        elif (begun := self._environments.pop())[0].startswith(_TABLES):
            self._tables.append((begun[1], start))
        return arguments[0][1]

    def _is_worded(self, name: str, argument: Span, arguments: list[Span]) -> bool:
        """Tells whether an argument of the named command is prose."""
        if name in _WORDED:
            return argument == arguments[-1]
        is_phrase = _PHRASE.search(self._text, argument[0], min(argument[1], argument[0] + 500))
        return bool(is_phrase) and not _NEVER_WORDED.fullmatch(name)

    def _read_specials(self) -> None:
        """Marks each `~` and each `&` in a table. Any other special character is a fault, since it is not
        escaped.
        """
        tables = [
            *self._tables,
            *((at, len(self._text)) for name, at in self._environments if name.startswith(_TABLES)),
        ]
        for at in self._tokens.specials:
            char = self._text[at]
            if char == "~":
                self._mark(at, at + 1, "joint", " ")
            elif char == "&" and any(start < at < end for start, end in tables):
                self._mark(at, at + 1, "command", ";")
            else:
                self.faults.append(f"the {char} at {self._near(at)} is not escaped")

    def _near(self, at: int) -> str:
        """Quotes the text around an offset, for a message."""
        return f'"{" ".join(self._text[max(0, at - 15) : at + 15].split())}"'


def _reading(name: str, *, is_worded: bool) -> str:
    """Returns what a command reads as among the words.

    A reference reads as a number would, so that its sentence stays whole.
    """
    if is_worded:
        return " " if name == "footnote" else ""
    return "N" if name.endswith("ref") else " "
