"""Cuts code into lines, and each line into the few kinds of word that get a colour."""

from pygments import token
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from redraft.report.safe import plain

ColouredLine = list[tuple[str, str]]
"""A line is a list of (kind, text) pairs, where the kind is empty for text without a colour."""

# Past this, lexing would take most of the time that a view needs.
_MOST_CHARACTERS = 50_000
_KINDS = (
    (token.Comment, "comment"),
    (token.String, "string"),
    (token.Number, "number"),
    (token.Keyword, "keyword"),
    (token.Operator.Word, "keyword"),
    (token.Name.Function, "callable"),
    (token.Name.Class, "callable"),
    (token.Name.Builtin, "callable"),
)


def lines(code: str, language: str) -> list[ColouredLine]:
    """Lexes code into coloured lines. Very long code, or an unknown language, gets no colours."""
    code = plain(code).rstrip("\n")
    try:
        lexer = get_lexer_by_name(language if len(code) <= _MOST_CHARACTERS else "text", stripnl=False)
    except ClassNotFound:
        lexer = TextLexer(stripnl=False)
    kinds: dict[object, str] = {}
    found: list[ColouredLine] = [[]]
    for lexed, text in lexer.get_tokens(code):
        if lexed not in kinds:
            kinds[lexed] = next((kind for family, kind in _KINDS if lexed[: len(family)] == family), "")
        first, *others = text.split("\n")
        _extend(found[-1], kinds[lexed], first)
        found += ([(kinds[lexed], other)] if other else [] for other in others)
    return found[: code.count("\n") + 1]


def _extend(line: ColouredLine, kind: str, text: str) -> None:
    """Adds text to a line, joined to its last piece if that is of the same kind."""
    if line and line[-1][0] == kind:
        line[-1] = (kind, line[-1][1] + text)
    elif text:
        line.append((kind, text))
