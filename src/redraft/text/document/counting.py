"""Counts text as a writer would. Every function is pure and takes linear time."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator

from redraft.text.document.inline import words_only
from redraft.text.document.parse import NOT_PROSE, TextBlock, parse
from redraft.text.document.sentences import cut_at_stops
from redraft.text.document.vocabulary import has_word

# Han and kana, which are written without spaces. Patterns that hold them are slow to compile, so they
# stay strings until a text needs them.
UNSPACED = "\u3041-\u30fa\u30fc-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"

_UNCOUNTED = ("heading", *NOT_PROSE)
_GREETING = re.compile(r"\W*(?:subject:|(?:dear|hi|hello|hey|to whom)\b[^.!?\n]*[,:]\W*$)", re.I)
_SIGN_OFF = re.compile(r"(?:\w+ ){0,2}(?:regards|sincerely|best|wishes|thanks|you|cheers|yours|truly),", re.I)


def words(text: str) -> int:
    """Counts the words of a text, without those of its headings and code."""
    return len(split_words("\n\n".join(block.text for block in _body(text))))


def prose_words(passage: str) -> int:
    """Counts the words that a passage adds to a longer text, where headings and code never count."""
    return words(passage) if any(block.kind not in _UNCOUNTED for block in _body(passage)) else 0


def characters(text: str) -> int:
    """Counts characters, with spaces and marks. An accented letter or a composed emoji is one."""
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
    """Counts the top-level list items. Numbered ones count only in a text that has no others."""
    kinds = Counter(block.kind for block in parse(text).blocks)
    return kinds["bullet"] or kinds["numbered"]


def lines(text: str) -> int:
    """Counts the lines of prose that have a word."""
    return sum(has_word(line) for block in _body(text) for line in block.text.split("\n"))


def split_words(text: str) -> list[str]:
    """Returns every word, those of headings too, with any punctuation that trails it."""
    text = words_only(text).replace("--", " ").replace("...", " ")
    if not text.isascii():
        text = re.sub("[—―…、。，！？；：]", " ", text)
        text = spaced_out(text)
    return re.findall(r"[^\W_][^\s|]*", text)


def spaced_out(text: str) -> str:
    """Puts spaces around each character of the scripts that are written without them."""
    return re.sub(f"[{UNSPACED}]", lambda found: f" {found[0]} ", text)


def sentence_spans(text: str) -> list[tuple[int, int]]:
    """Returns where each sentence lies, in order. A heading is one, and so is each row of a table."""
    return [span for _, spans in spans_by_block(text) for span in spans]


def spans_by_block(text: str) -> Iterator[tuple[TextBlock, list[tuple[int, int]]]]:
    """Yields each block of prose, with the places of its sentences."""
    document = parse(text)
    for block in document.blocks:
        if block.kind in NOT_PROSE:
            continue
        at, own = block.start, document.masked[block.start : block.span[1]]
        spans = []
        for piece in own.splitlines(True) if block.kind in ("table", "heading") else cut_at_stops(own, text):
            if has_word(piece):
                spans.append((at + len(piece) - len(piece.lstrip("> \t\r\n")), at + len(piece.rstrip())))
            at += len(piece)
        yield block, spans


def split_sentences(text: str) -> list[str]:
    """Returns the sentences as they stand in the text. A list item ends one; a line break alone does not."""
    pieces = (piece.strip() for block in _letter_body(text) for piece in cut_at_stops(block.text, text))
    return [piece for piece in pieces if has_word(piece)]


def split_paragraphs(text: str) -> list[str]:
    """Returns the paragraphs of a text, without a letter's greeting and sign-off."""
    found: list[list[str]] = []
    previous: TextBlock | None = None
    for block in _letter_body(text):
        if previous and _continues(previous, block):
            found[-1].append(block.text)
        else:
            found.append([block.text])
        previous = block
    return ["\n".join(parts) for parts in found]


def _body(text: str) -> list[TextBlock]:
    """Returns the blocks that count. Headings and code do so only in a text that holds nothing else."""
    blocks = parse(text).blocks
    found = [b for b in blocks if b.kind != "definition" and has_word(words_only(b.text))]
    return [block for block in found if block.kind not in _UNCOUNTED] or found


def _letter_body(text: str) -> list[TextBlock]:
    """Returns the body without a letter's subject line, greeting and sign-off."""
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


def _is_brief(block: TextBlock) -> bool:
    return len(block.text) <= 100


def _continues(previous: TextBlock, block: TextBlock) -> bool:
    """Tells whether a block belongs to the same paragraph as the one before it.

    A list of short items is one paragraph, together with the line that leads into it.
    """
    if not block.detached or block.kind == "subitem":
        return True
    if block.kind not in {"bullet", "numbered"}:
        return False
    return previous.text.endswith(":") or (previous.kind != "text" and _is_brief(block))
