"""Counts text as a writer would. Every function is pure and takes linear time."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from typing import Literal, NamedTuple

# Han and kana, which are written without spaces. Patterns that hold them are slow to compile, so they
# stay strings until a text needs them.
UNSPACED = "\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_FRONT_MATTER = re.compile(r"(---|\+\+\+)[ \t]*\n[\w-]+[ \t]*[:=].*?\n(?:\1|\.\.\.)[ \t]*(?:\n|\Z)", re.S)
_FENCE = re.compile(r"`{3,}+(?!.*`)|~{3,}")
_ITEM = re.compile(r"(?:[-*+–]|\d{1,3}[.)])[ \t]+(?:\[[ xX]\][ \t]+)?|[•◦▪‣・][ \t]*")
_NO_TEXT = re.compile(r"[-*_=|: \t]+$|\[[^\]^]+\]:\s+\S+(?:\s+\".*\")?$")
_HEADING = re.compile(r"#{1,6}(?:\s|$)|(?:\*\*)?Title:")
_EMPHASISED = re.compile(r"(\*\*|__)[^*_]*[^*_.!?。,”\"]\1:?$")
_LONGEST_HEADING = 150
_GREETING = re.compile(r"\W*(?:subject:|(?:dear|hi|hello|hey|to whom)\b[^.!?\n]*[,:]\W*$)", re.I)
_SIGN_OFF = re.compile(r"(?:\w+ ){0,2}(?:regards|sincerely|best|wishes|thanks|you|cheers|yours|truly),", re.I)

_STOP = re.compile(r"[.!?…؟।]++[\"'”’»)\]*_]*+(?:\[\^?\d{1,3}\])*+|[。！？]++[」』”’）]*+")
_NEXT = re.compile(r"\s+[\"'“‘«(\[*_]*(\w{1,20}|\S)")
_LAST_WORD = re.compile(r"(?<![\w.'’])[^\W\d_][\w.]*$")
_INITIALS = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]")


def vocabulary(listed: str) -> frozenset[str]:
    """A set of words, from a string that holds them with spaces between."""
    return frozenset(listed.split())


_NEVER_LAST = vocabulary(
    "mr mrs ms mx dr prof rev hon gen col capt lt sgt sen rep gov pres mt messrs mme e.g i.e vs v cf viz"
)
_BEFORE_NUMBER = vocabulary(
    "no nos fig figs vol p pp ch sec art eq ca c approx est ext tel rs "
    "jan feb mar apr jun jul aug sep sept oct nov dec"
)
_SOMETIMES_LAST = vocabulary("etc inc ltd co corp bros jr sr st ave blvd rd dept univ al approx ft lb lbs oz")
_OPENERS = vocabulary(
    "A An The This That These Those It Its He She They We I You His Her Their Our My Your There Then But And "
    "So Yet However In On At If When What Why How Who Where Now Today After Before Please Each Every Most "
    "Some Many No Nobody Everyone All As For By With Is Are Do Did"
)


Kind = Literal["text", "bullet", "numbered", "subitem", "heading", "code"]


class Block(NamedTuple):
    kind: Kind
    text: str
    """Without its list marker or quotation marks."""
    detached: bool
    """A blank line or a rule stands before it."""


def words(text: str) -> int:
    return len(split_words("\n".join(block.text for block in _body(text))))


def characters(text: str) -> int:
    """Spaces and marks included. An accented letter or a composed emoji is one character."""
    text = unicodedata.normalize("NFC", text.lstrip("\ufeff").strip().replace("\r\n", "\n"))
    if text.isascii():
        return len(text)
    joined = "[\u0300-\u036f\ufe0e\ufe0f\U0001f3fb-\U0001f3ff]|\u200d."
    return len(re.sub("[\U0001f1e6-\U0001f1ff]{2}", "F", re.sub(joined, "", text)))


def sentences(text: str) -> int:
    return len(split_sentences(text))


def paragraphs(text: str) -> int:
    return len(split_paragraphs(text))


def bullets(text: str) -> int:
    """Top-level list items. Numbered ones count only in a text that has no others."""
    kinds = Counter(block.kind for block in blocks(text))
    return kinds["bullet"] or kinds["numbered"]


def lines(text: str) -> int:
    return sum(_has_word(line) for block in _body(text) for line in block.text.split("\n"))


def split_words(text: str) -> list[str]:
    """Every word, those of headings too, with any punctuation that trails it."""
    text = without_inline_marks(text).replace("--", " ").replace("...", " ")
    if not text.isascii():
        text = re.sub("[—―…、。，！？；：]", " ", text)
        text = re.sub(f"[{UNSPACED}]", lambda found: f" {found[0]} ", text)
    return re.findall(r"[^\W_][^\s|]*", text)


def without_inline_marks(text: str) -> str:
    """Drops images, link targets, footnote marks and HTML tags."""
    if "[" in text:
        text = re.sub(r"!\[[^\[\]]*+\]\([^()]*+\)|\[\^\w++\]:?", "", text)
        text = re.sub(r"\[([^\[\]]*+)\]\((?:[^()\n]|\([^()\n]*+\))*+\)", r"\1", text)
    if "<" in text:
        text = re.sub(r"<!--[^<>]*+>|</?[a-z][a-z0-9]*+(?:\s[^<>=]*+=[^<>]*+|\s?/)?>", " ", text)
    return text


def split_sentences(text: str) -> list[str]:
    """The sentences as they stand in the text. A list item ends one; a line break alone does not."""
    pieces = (piece.strip() for block in _letter_body(text) for piece in _cut_at_stops(block.text))
    return [piece for piece in pieces if _has_word(piece)]


def split_paragraphs(text: str) -> list[str]:
    found: list[list[str]] = []
    previous: Block | None = None
    for block in _letter_body(text):
        if previous and _continues(previous, block):
            found[-1].append(block.text)
        else:
            found.append([block.text])
        previous = block
    return ["\n".join(parts) for parts in found]


def blocks(text: str) -> Iterator[Block]:
    """The text's Markdown blocks, without front matter, rules and link definitions."""
    run: list[str] = []
    kind: Kind = "text"
    detached = gap = True
    for line_kind, line in _classified_lines(text):
        joins = run and not gap and (line_kind, kind == "code") in {("text", False), ("code", True)}
        if line_kind == "underline" and kind == "text" and len(run) == 1 and not gap and _is_title(run[0]):
            kind = "heading"
        if line_kind == "gap" or line_kind == "underline":
            gap = True
        elif joins and kind != "heading":
            run.append(line)
        else:
            if run:
                yield Block(kind, "\n".join(run), detached)
            detached = gap or kind == "heading"
            kind, run, gap = line_kind, [line], False
    if run:
        yield Block(kind, "\n".join(run), detached)


def _classified_lines(text: str) -> Iterator[tuple[Kind | Literal["gap", "underline"], str]]:
    text = text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    if front := _FRONT_MATTER.match(text):
        text = text[front.end() :]
    fence = ""
    margin: int | None = None
    for raw in text.split("\n"):
        line = raw.lstrip("> \t").strip()
        indent = len(raw[: len(raw) - len(raw.lstrip())].expandtabs(4))
        if fence and line.startswith(fence) and not line.strip(fence[0]):
            fence = ""
            yield "gap", ""
        elif fence or not line:
            yield "code" if line else "gap", line
        elif opening := _FENCE.match(line):
            fence = opening[0]
            yield "gap", ""
        elif _NO_TEXT.match(line):
            if "|" not in line:
                yield "underline" if len(line) > 2 and not line.strip("=-") else "gap", ""
        elif item := _ITEM.match(line):
            margin = indent if margin is None else min(margin, indent)
            top: Kind = "numbered" if line[0].isdigit() else "bullet"
            yield "subitem" if indent > margin + 1 else top, line[item.end() :]
        else:
            margin = margin if indent else None
            heading = len(line) <= _LONGEST_HEADING and (_HEADING.match(line) or _EMPHASISED.match(line))
            yield "heading" if heading else "text", line


def _is_title(line: str) -> bool:
    return len(line) <= _LONGEST_HEADING and not line.endswith((".", "!", "?", "。"))


def _body(text: str) -> list[Block]:
    """Headings and code count only in a text that holds nothing else, such as a headline."""
    found = [block for block in blocks(text) if _has_word(without_inline_marks(block.text))]
    return [block for block in found if block.kind not in {"heading", "code"}] or found


def _letter_body(text: str) -> list[Block]:
    """The body without a letter's subject line, greeting and sign-off."""
    body = _body(text)
    first, last = 0, len(body)
    while first < min(2, last) and _is_brief(body[first]) and _GREETING.match(body[first].text):
        first += 1
    for index in range(last - 1, max(first, last - 3), -1):
        if not _is_brief(body[index]):
            break
        if _SIGN_OFF.fullmatch(body[index].text.partition("\n")[0]):
            last = index
    return body[first:last] or body


def _is_brief(block: Block) -> bool:
    return len(block.text) <= 100


def _continues(previous: Block, block: Block) -> bool:
    """A list of short items is one paragraph, together with the line that leads into it."""
    if not block.detached or block.kind == "subitem":
        return True
    if block.kind not in {"bullet", "numbered"}:
        return False
    return previous.text.endswith(":") or (previous.kind != "text" and _is_brief(block))


def _has_word(text: str) -> bool:
    return any(map(str.isalnum, text))


def _cut_at_stops(text: str) -> Iterator[str]:
    start = 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, stop):
            yield text[start : stop.end()]
            start = stop.end()
    yield text[start:]


def _ends_sentence(text: str, stop: re.Match[str]) -> bool:
    mark = stop[0]
    if mark[0] in "。！？":
        return not text.startswith(("と", "って"), stop.end()) or len(mark) == 1
    following = _NEXT.match(text, stop.end())
    if not following:
        return False
    after = following[1]
    if mark != ".":
        # "Why?" she asked. / Well... perhaps.
        return mark in {"!", "?"} or not after[0].islower()
    last = _LAST_WORD.search(text, max(0, stop.start() - 12), stop.start())
    word = last[0] if last else ""
    if word.lower() in _NEVER_LAST or (word.lower() in _BEFORE_NUMBER and after[0].isdigit()):
        return False
    if word.lower() in _SOMETIMES_LAST or _INITIALS.fullmatch(word):
        return after in _OPENERS and not text.startswith(".", following.end())
    return True
