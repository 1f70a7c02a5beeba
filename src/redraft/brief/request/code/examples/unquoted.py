"""An answer that is typed without quotes: `f(3) -> Fizz`. Only a single word is beyond doubt."""

import re

from redraft.text.python.literals import NotLiteral

_WORD = (
    r"([^\W\d_][\w-]{0,60}(?<!-))"
    r"(?=[`*]{0,3}(?:\.?[ \t]*(?:$|[\n|#])|(?:[,;]|,? and) `?(?:\w+\(|[\d'\"])|\. [A-Z]))"
)
_DESCRIBES = (
    r"(?i)int(?:eger)?|str(?:ing)?|bool(?:ean)?|float|number|list|dict|set|tuple|bytes|any|self|array|object"
    r"|\w*(?:error|exception)|raises?|throws?|fails?|crash(?:es)?|hangs?|(?:in)?valid|undefined|nothing|empty"
    r"|true|false|none|null|nil|unchanged|same|itself|zero|one|nan|inf(?:inity)?|ok|works|slow|fast"
    r"|todo|result|output|value|(?-i:[a-z])"
)


def word_at(text: str, start: int, function: str) -> tuple[str, int]:
    """Returns the word at `start` and its end. Raises NotLiteral if it only describes, as in `f(-1) ->
    error`.
    """
    found = re.compile(_WORD).match(text, start)
    asks = re.match(r"(?:is|has|can)(?:_|[A-Z])", function)
    if not found or asks or (re.fullmatch(_DESCRIBES, found[1])):
        raise NotLiteral
    if re.search(rf"\bclass {found[1]}\b|\b{found[1]}\(", text[max(0, start - 2000) : start + 2000]):
        raise NotLiteral
    return found[1], found.end()
