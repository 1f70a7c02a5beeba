"""Sets markdown-it up for text as people type it. It is slow to import, so its callers import it late.

Each rule has markdown-it's signature. It tells whether its kind of block starts at `line`, and adds the
block's token unless it is called `silent`.
"""

import re
from collections.abc import Callable, Iterator

from markdown_it import MarkdownIt, rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

# markdown-it skips what is nested deeper than 20, and the rest of the text with it.
_DEEPEST = 16
_CODE_MARKS = re.compile(r"[={}$]|\w\(|\w_\w|\s--?[a-z]|\w/\w|\b(?:install|import|sudo|git|cd)\b")
_PROSE_LINE = re.compile(r"[-*+] |\d{1,3}[.)] |[A-Z][a-z]*+ .*[.!?]$")
_BOLD_LINE = re.compile(r"(?:\*\*)?Title:|(\*\*|__)[^*_]*+(?<![*_.!?。,”\"])\1:?$")
_UNDERLINE = re.compile(r"([~^*+#])\1{3,}")
_DIRECTIVE = re.compile(
    r"\.\. (?:[\w:|. -]+::|_[^:]+:)|:::|!!! \w|\?\?\?\+? \w"
    r"|import (?:[^\"']+ from )?[\"']|import \{$|export (?:const|default|function) "
)
_HOLDS_PROSE = re.compile(
    r"\.\. (?:note|warning|tip|hint|important|caution|danger|attention|error|admonition|seealso|topic|sidebar"
    r"|figure|deprecated|version\w+|(?:\w+:)?(?:function|class|method|attribute|module|option))::"
)
_OPTION = re.compile(r":[\w-]+:(?: |$)")
_VERBATIM_HTML = re.compile(r"(?i)<(?:pre|script|style)\b")


def block_tokens(text: str) -> list[Token]:
    return _BLOCKS.parse(text)


def inline_spans(text: str) -> Iterator[tuple[str, int, int, tuple[int, int]]]:
    """Returns the rule, start, end and target of each code span, link, image and HTML tag."""
    found: list[tuple[str, int, int, tuple[int, int]]] = []
    _INLINE.inline.parse(text, _INLINE, {"text": text, "found": found}, [])
    return iter(found)


def _line(state: StateBlock, line: int) -> str:
    """Returns a line of the source without its indent."""
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def _run_of(state: StateBlock, line: int, end: int, belongs: Callable[[int], object]) -> int:
    """Returns where the lines that belong end. Blank lines among them do not end them, and are not their
    last.
    """
    stop = line
    while line < end and (state.isEmpty(line) or belongs(line)):
        line += 1
        stop = stop if state.isEmpty(line - 1) else line
    return stop


def _until(state: StateBlock, line: int, end: int, belongs: Callable[[str], object]) -> int:
    """Returns the number of the first line from `line` on that does not belong, or `end`."""
    return next((at for at in range(line, end) if not belongs(_line(state, at))), end)


def _push(state: StateBlock, kind: str, line: int, stop: int) -> bool:
    """Adds a token for the lines up to `stop`, and moves the parser past them."""
    state.push(kind, "", 0).map = [line, stop]
    state.line = stop
    return True


def _fence(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a fenced code block, whatever its indent.

    Code that lacks its item's indent does not end the block, whose closing fence would open another.
    """
    indent, state.blkIndent = state.blkIndent, 0
    found = rules_block.fence(state, line, end, silent)
    state.blkIndent = indent
    return found


def _indented(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads an indented code block.

    Prose is indented too, so a block must look like code, or follow reST's `::`.
    """
    last = state.tokens[-2] if len(state.tokens) > 1 else None
    literal = last is not None and last.content.endswith("::") and state.sCount[line] > state.blkIndent
    depth = state.sCount[line] if literal else state.blkIndent + 4
    if state.sCount[line] < depth or line < state.env.get("prose_until", 0):
        return False
    stop = _run_of(state, line, end, lambda at: state.sCount[at] >= depth)
    lines = [_line(state, at) for at in range(line, stop)]
    marked = any(text.startswith(("```", "~~~")) or _PROSE_LINE.match(text) for text in lines)
    if literal or (not marked and any(map(_CODE_MARKS.search, lines))):
        return _push(state, "code_block", line, stop)
    state.env["prose_until"] = stop
    return False


def _directive(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a directive of reST, MyST, MkDocs or MDX. The text of an admonition is prose, and is left out."""
    text = _line(state, line)
    if not _DIRECTIVE.match(text[:500]) or (silent and text[0] not in ".:"):
        return False
    if silent:
        return True
    if text[0] in "ie":
        return _push(state, "directive", line, _until(state, line, end, bool))
    if text[0] == "." and not _HOLDS_PROSE.match(text):
        stop = _run_of(state, line + 1, end, lambda at: state.sCount[at] > state.sCount[line])
        return _push(state, "directive", line, stop)
    state.env["prose_until"] = line + 3
    return _push(state, "directive", line, _until(state, line + 1, end, _OPTION.match))


def _table(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a table as one block.

    Its cells are not wanted, and a few bytes can make markdown-it fill in thousands.
    """
    if not rules_block.table(state, line, end, True):
        return False
    return silent or _push(state, "table", line, _until(state, line + 2, end, lambda text: "|" in text))


def _title(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a heading that CommonMark does not know: a bold line, or one underlined in reST's ways."""
    text, under = _line(state, line), _line(state, line + 1) if line + 1 < end and not silent else ""
    if _UNDERLINE.fullmatch(under) and len(under) >= len(text) and text[:1].isalnum() and text[-1] != ":":
        return _push(state, "title", line, line + 2)
    return bool(_BOLD_LINE.match(text)) and (silent or _push(state, "title", line, line + 1))


def _quotation(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a block quotation up to the first line without `>`. To look further takes quadratic time."""
    if state.level >= _DEEPEST or not _line(state, line).startswith(">"):
        return False
    return silent or rules_block.blockquote(
        state, line, _until(state, line, end, lambda text: text.startswith(">")), silent
    )


def _list(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a list, unless its first number is a year or it is nested too deeply."""
    possible = state.level < _DEEPEST and not _line(state, line)[:4].isdecimal()
    return possible and rules_block.list_block(state, line, end, silent)


def _definition(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads the definition of a link. A footnote is prose, and is left alone."""
    return not _line(state, line).startswith("[^") and rules_block.reference(state, line, end, silent)


def _verbatim(state: StateBlock, line: int, end: int, silent: bool) -> bool:
    """Reads a block of `<pre>`, `<script>` or `<style>`. Other HTML holds prose."""
    return bool(_VERBATIM_HTML.match(_line(state, line))) and rules_block.html_block(state, line, end, silent)


def _noting(name: str, rule: Callable[[StateInline, bool], bool]) -> Callable[[StateInline, bool], bool]:
    """Wraps an inline rule so that it notes where it matched, since inline tokens have no positions."""

    def noted(state: StateInline, silent: bool) -> bool:
        start, count = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if len(state.tokens) > count and state.src is state.env["text"]:
            state.env["found"].append((name, start, state.pos, _target(state, name, start)))
        return True

    return noted


def _target(state: StateInline, name: str, start: int) -> tuple[int, int]:
    """Returns the span of the parentheses of a link or an image, or all of any other inline element."""
    if name not in ("link", "image"):
        return start, state.pos
    return state.md.helpers.parseLinkLabel(state, start + (name == "image")) + 1, state.pos


class _Parser(MarkdownIt):
    """Accepts any address as it is written, since nothing is rendered."""

    def validateLink(self, url: str) -> bool:
        return True

    def normalizeLink(self, url: str) -> str:
        return url


_BLOCKS = _Parser("zero", {"html": True, "inline_definitions": True}).disable(["normalize", "inline"])
_BLOCKS.enable(
    ["table", "fence", "blockquote", "hr", "list", "reference", "html_block", "heading", "lheading"]
)
for _name, _rule in {
    "table": _table,
    "fence": _fence,
    "blockquote": _quotation,
    "list": _list,
    "html_block": _verbatim,
}.items():
    _BLOCKS.block.ruler.at(_name, _rule, {"alt": ["paragraph", "reference"]})
_BLOCKS.block.ruler.at("reference", _definition)
_BLOCKS.block.ruler.before("table", "indented", _indented)
_BLOCKS.block.ruler.before("table", "directive", _directive, {"alt": ["paragraph"]})
_BLOCKS.block.ruler.before("lheading", "title", _title, {"alt": ["paragraph"]})

_INLINE = _Parser("zero", {"html": True, "maxNesting": 5}).enable("escape")
for _name, _inline in {
    "backticks": rules_inline.backtick,
    "link": rules_inline.link,
    "image": rules_inline.image,
    "autolink": rules_inline.autolink,
    "html_inline": rules_inline.html_inline,
}.items():
    _INLINE.enable(_name).inline.ruler.at(_name, _noting(_name, _inline))
