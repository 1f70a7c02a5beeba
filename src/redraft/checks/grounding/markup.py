"""The parts of a Markdown text that are not prose."""

import re
from collections.abc import Iterable, Iterator

_FRONT_MATTER = r"\A(---|\+\+\+)[ \t]*\n(?:#.*\n|\n)*[\w\"'-][^\n:=]*[:=](?s:.*?)\n(?:\1|\.\.\.)[ \t]*$"
_FENCE = r"^[ \t>]*+(?:(?:[-*+]|\d{1,3}[.)]) +)?(`{3,}+(?!.*`)|~{3,}+)(.*)"
_INDENTED = r"^(?![-*+] |\d+[.)] )\S.*+\n\n++((?:(?: {4}|\t)[ \t]*+\S.*+(?:\n++|\Z))++)"
_CODE_MARKS = r"[={}$]|\w\(|\w_\w|\s--?[a-z]|\w/\w|\b(?:install|import|sudo|git|cd)\b"
_PROSE_LINE = r"^[ \t]*+(?:[-*+] |[A-Z][a-z]*+ .*[.!?]$)"
_TARGET = (
    r"\]\(\s?<?((?:[^\s()<>\[\]]|\([^\s()]*+\))++)"
    r"|^ {0,3}\[[^\[\]^\n]++\]:[ \t]*<?([^\s<>]*[/.#][^\s<>]+)>?(?:[ \t]+[\"'(].*)?$"
    r"|\b(?:href|src)=[\"']([^\"'\s]++)"
    r"|\b(https?://(?:[^\s<>()\[\]\"'`*]|\([^\s()]*+\))++)"
)
_NOT_CLAIMS = (
    r"`[^`\n]++`|<!--[^<>]*+>|</?[a-z][^<>\n]*+>|\[\^?\d{1,3}\]|\]\[[^\[\]\n]*+\]|&#?\w++;"
    r"|\[(?:Your|Insert|Name|Recipient|Company|Date)\b[^\[\]\n]*+\](?!\()|(?<![\w.+-])[\w.+-]++@[\w.-]++"
    r"|^[ \t>#*_]*+(?:\(?\d{1,3}[.)](?!\d)|(?:Step|Part|Section|Chapter|Tip|Point) \d{1,3}\b|[IVX]{1,4}\.)"
    r"|^[ \t>#*_]*+\(?[A-Za-z][.)](?= )"
    r"|^#++ \d{1,2}(?:\.\d{1,2})++|(?<=\s)\(\d\)(?=\s)|\b24/7\b|\b1:1\b|\(?(?:Word count: \d+|\b\d+ words\))"
)


def front_matter(text: str) -> str:
    found = re.match(_FRONT_MATTER, text, re.M)
    return found[0] if found else ""


def code_blocks(text: str) -> Iterator[tuple[int, int]]:
    """The span of each fenced block, with its fences."""
    opening: re.Match[str] | None = None
    for fence in re.finditer(_FENCE, text, re.M):
        if not opening:
            opening = fence
        elif fence[1].startswith(opening[1]) and not fence[2].strip():
            yield opening.start(1), fence.end(1)
            opening = None
    if opening:
        yield opening.start(1), len(text.rstrip())


def unfenced_code(text: str) -> list[str]:
    """Indented blocks and <pre> elements. Prose is indented too, so a block must look like code."""
    text = blank(text, code_blocks(text))
    blocks = re.findall(r"(?i)<pre\b[^<>]*+>(?:[^<]|<(?!/?pre\b))*+</pre>", text)
    for found in re.finditer(_INDENTED, text, re.M):
        block = found[1].strip("\n")
        if re.search(_CODE_MARKS, block) and not re.search(_PROSE_LINE, block, re.M):
            blocks.append(block)
    return blocks


def link_targets(text: str) -> list[str]:
    found = re.finditer(_TARGET, blank(text, code_blocks(text)), re.M)
    return list(dict.fromkeys(link[link.lastindex or 0].rstrip(".,;:!?") for link in found))


def prose(text: str) -> str:
    """The text with all that claims nothing blanked out, so that positions stay the same."""
    # JSON is an answer, not an example, and its strings are not quotations.
    if re.match(r'\s*(?:```(?:json)?\s*)?(?:\[\s*)?(?:\{\s*"|\[\s*")', text):
        text = re.sub(r'"\w[\w -]*+"\s*:|\\.|"|```(?:json)?', lambda found: "|" * len(found[0]), text)
    text = blank(text, [(0, len(front_matter(text)))])
    text = blank(text, code_blocks(text))
    for pattern in (_TARGET, _NOT_CLAIMS):
        text = blank(text, (found.span() for found in re.finditer(pattern, text, re.M)))
    return text


def blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """`spans` are in order and do not overlap."""
    pieces, position = [], 0
    for start, end in spans:
        pieces += [text[position:start], " " * (end - start)]
        position = end
    return "".join(pieces) + text[position:]
