"""A sentence as words that can be compared: one case, no contractions, stems for those that carry content."""

import re
from functools import cached_property

from redraft.document.counting import UNSPACED
from redraft.document.inline import words_only
from redraft.document.language import language_of
from redraft.document.spelling import stem
from redraft.document.vocabulary import vocabulary
from redraft.document.words import FUNCTION_WORDS

_TOKEN = re.compile(r"\d+(?:[.,:]\d+)*|[^\W_]+(?:-[^\W_]+)*|[,;:()?—–$£€%<>≤≥~]|[.!](?=\s)")
_SPELLED_OUT = [
    (re.compile(short, re.I), full)
    for short, full in {
        r"`[^`\n]*`|https?://\S+|^[ \t]*>+": " ",
        r"\bcan(?:'?t|not)\b": "can not",
        r"\bwon'?t\b": "will not",
        r"\b(do|does|did|is|are|was|were|has|have|had|could|would|should|must|need)n'?t\b": r"\1 not",
        r"n't\b": " not",
        r"'ll\b": " will",
        r"'re\b": " are",
        r"'ve\b": " have",
        r"'m\b": " am",
        r"'d\b": " would",
        r"\b(it|that|there|he|she|what|who|here)'s\b": r"\1 is",
        r"'s\b": "",
        r"\bunlikely\b": "not likely",
        r"\bno[- ]one\b": "nobody",
        r"\bno\.(?= ?\d)": "number",
    }.items()
]
_THE_MONTH = re.compile(r"(?<=[\w,] )May\b|\bMay(?= \d)")
_OPENS_A_CLAUSE = vocabulary(
    ", ; : ( ) — – . ! ? and but although though while whereas because which if unless"
)


class Wording:
    def __init__(self, text: str, *, is_heading: bool = False) -> None:
        self.text, self.is_heading = text, is_heading

    @cached_property
    def written(self) -> list[str]:
        """Its words and the marks between clauses, with their capitals."""
        text = _THE_MONTH.sub("Month-5", words_only(self.text).replace("’", "'"))
        for short, full in _SPELLED_OUT:
            text = short.sub(full, text)
        if not text.isascii():
            text = re.sub(f"[{UNSPACED}]", r" \g<0> ", text)
        return _TOKEN.findall(text)

    @cached_property
    def words(self) -> list[str]:
        return [word.lower() for word in self.written]

    @cached_property
    def stems(self) -> list[str]:
        """One for each word; empty where the word carries no content."""
        return ["" if word in FUNCTION_WORDS or not word[0].isalnum() else _stem(word) for word in self.words]

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(filter(None, self.stems))

    @cached_property
    def clauses(self) -> list[range]:
        """For each word, the places of the clause that it stands in."""
        starts = [0, *(at for at, word in enumerate(self.words) if at and word in _OPENS_A_CLAUSE)]
        clauses = map(range, starts, [*starts[1:], len(self.words)])
        return [clause for clause in clauses for _ in clause]

    def terms_in(self, places: range) -> frozenset[str]:
        return frozenset(filter(None, self.stems[places.start : places.stop]))

    def as_written(self, word: str) -> str:
        found = self.written[self.words.index(word)] if word in self.words else word
        return found.replace("Month-5", "May")

    def is_name(self, at: int) -> bool:
        return at > 0 and self.written[at][0].isupper() and bool(self.stems[at])


def is_english(text: str) -> bool:
    return language_of(text) == "en"


def _stem(word: str) -> str:
    return stem(word) if word.isalpha() else word
