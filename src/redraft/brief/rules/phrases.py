"""Rules on phrases to use or avoid, banned marks, how the text opens and closes, letter case."""

import re
import unicodedata
from dataclasses import dataclass
from typing import Literal

from redraft.brief.rules.base import Result, Rule, distance, excerpt, span
from redraft.text.document import counting
from redraft.text.document.vocabulary import vocabulary
from redraft.text.document.words import FUNCTION_WORDS
from redraft.text.plurals import plural

# Hangul joins its particles to the word, so it has no boundary to look for either.
_UNBOUNDED_SCRIPTS = ("CJK", "HIRAGANA", "KATAKANA", "HANGUL", "THAI")
_SPACED_LETTER = r"[0-9A-Za-z\u00c0-\u00d6\u00d8-\u00f6\u00f8-\u06ff]"
_VARIANTS = {mark: f"[{marks}]" for marks in ("'’‘ʼ", '"“”', "-‐‑") for mark in marks}
_MINOR_WORDS = vocabulary(
    "a an and as at but by for from if in into nor of off on onto or over per so the to up via vs with yet"
)


def phrase_pattern(phrase: str) -> str:
    """Makes a pattern for the phrase as whole words, across line breaks and emphasis, with either quotes."""
    phrase = unicodedata.normalize("NFC", phrase.strip())
    parts = ("".join(_VARIANTS.get(char) or re.escape(char) for char in word) for word in phrase.split())
    before = f"(?<!{_SPACED_LETTER})" if _needs_boundary(phrase[0]) else ""
    after = f"(?!{_SPACED_LETTER})" if _needs_boundary(phrase[-1]) else ""
    return before + r"[*_]{0,3}\s++[*_]{0,3}".join(parts) + after


def _needs_boundary(char: str) -> bool:
    """Says whether a character is of a script that puts spaces between words."""
    return char.isalnum() and not unicodedata.name(char, "").startswith(_UNBOUNDED_SCRIPTS)


def _find(pattern: str, text: str) -> tuple[str, ...]:
    return tuple(found[0] for found in re.finditer(pattern, unicodedata.normalize("NFC", text), re.I))


def _inflections(phrase: str) -> list[str]:
    """Lists the phrase with each regular ending on its last word. Spelling keeps "car" from "caring"."""
    word = re.split(r"[\s-]", phrase.lower())[-1]
    if len(word) < 3 or not word.isalpha() or phrase.lower() in FUNCTION_WORDS:
        return []
    if word.endswith("y") and word[-2] not in "aeiou":
        return [phrase[:-1] + "ies", phrase[:-1] + "ied", phrase + "ing"]
    if word.endswith("e"):
        return [phrase + "s", phrase + "d", phrase + "ing", phrase[:-1] + "ing"]
    stems = [phrase]
    if word[-2] in "aeiou" and word[-1] not in "aeiouwxy":
        # A word of one syllable must double its last letter, and a longer one may.
        is_longer = any(letter in "aeiou" for letter in word[:-2])
        stems = [phrase, phrase + word[-1]] if is_longer else [phrase + word[-1]]
    plurals = [phrase + "s"]
    if word.endswith(("s", "x", "z", "o", "ch", "sh")):
        plurals.append(phrase + "es")
    return plurals + [stem + ending for stem in stems for ending in ("ed", "ing")]


@dataclass(frozen=True)
class Phrase(Rule):
    """This phrase must appear between `low` and `high` times."""

    phrase: str
    low: int = 1
    high: int | None = None

    @property
    def name(self) -> str:
        kind = {(1, None): "include", (0, 0): "avoid"}.get((self.low, self.high), "repeat")
        return f"{kind}={self.phrase}"

    @property
    def instruction(self) -> str:
        if self.high == 0:
            return f'Do not use "{self.phrase}".'
        if (self.low, self.high) == (1, None):
            return f'Include "{self.phrase}".'
        return f'Use "{self.phrase}" {self._times()}.'

    def test(self, text: str) -> Result:
        """Counts the phrase in a text, and says what to add or remove if that is out of range."""
        found = _find(phrase_pattern(self.phrase), text)
        count = len(found)
        if self.origin and (count < self.low or self.high == 0) and (forms := _inflections(self.phrase)):
            # Whoever asks for "robot" is content with "robots", and whoever bans it is not.
            found += _find("|".join(map(phrase_pattern, forms)), text)
            count = min(self.low, len(found)) if self.low else len(found)
        detail = f'"{self.phrase}" ' + (f"appears {plural(count, 'time')}" if count else "does not appear")
        shortfall = distance(count, self.low, self.high)
        if count < self.low:
            if self.low == 1:
                return Result(shortfall, detail, count).ordering("add it")
            return Result(shortfall, f"{detail}; it must appear {self._times()}", count).ordering(
                f"add {self.low - count}"
            )
        if self.high is not None and count > self.high:
            if not self.high:
                return Result(shortfall, detail, count, found, "forbidden").ordering("remove it")
            return Result(shortfall, f"{detail}; the limit is {self.high}", count, found).ordering(
                f"remove {count - self.high}"
            )
        return Result(0, detail, count)

    @property
    def wanted(self) -> tuple[str, ...]:
        return (self.phrase,) if self.low else ()

    @property
    def banned(self) -> tuple[str, ...]:
        return (self.phrase,) if self.high == 0 else ()

    def _times(self) -> str:
        return f"{span(self.low, self.high)} time{'' if (self.high or self.low) == 1 else 's'}"


@dataclass(frozen=True)
class Banned(Rule):
    """The text must not use this kind of mark, such as commas or emoji."""

    label: str
    pattern: str

    @property
    def name(self) -> str:
        return f"avoid={self.label}"

    @property
    def instruction(self) -> str:
        return f"Do not use {self.label}."

    @property
    def banned(self) -> tuple[str, ...]:
        return tuple(mark for mark in ",;:!?—–…(*" if re.search(self.pattern, f"a{mark} b"))

    def test(self, text: str) -> Result:
        found = list(re.finditer(self.pattern, text, re.M))
        if not found:
            return Result(0, f"it does not use {self.label}", 0)
        quotes = tuple(_surroundings(text, match) for match in found[:50])
        detail = f"it uses {self.label} in {plural(len(found), 'place')}"
        return Result(distance(len(found), 0, 0), detail, len(found), quotes, "forbidden").ordering(
            "rewrite without"
        )


@dataclass(frozen=True)
class Marks(Rule):
    """This limits how many there may be of a kind of mark, such as hashtags."""

    label: str
    pattern: str
    low: int
    high: int | None

    @property
    def name(self) -> str:
        return self.label

    @property
    def instruction(self) -> str:
        return f"The number of {self.label} must be {span(self.low, self.high)}."

    def test(self, text: str) -> Result:
        count = len(re.findall(self.pattern, text))
        detail = f"it has {count}; there must be {span(self.low, self.high)}"
        return Result(distance(count, self.low, self.high), detail, count)


def _surroundings(text: str, match: re.Match[str]) -> str:
    """Returns the match, widened to whole words."""
    before = re.split(r"\s", text[max(0, match.start() - 20) : match.start()])[-1]
    after = re.split(r"\s", text[match.end() : match.end() + 20])[0]
    return (before + match[0] + after).strip()


@dataclass(frozen=True)
class Edge(Rule):
    """This says how the text opens or closes. A title or greeting may precede it, and a sign-off a last
    question.
    """

    side: Literal["starts", "ends"]
    phrase: str

    @property
    def name(self) -> str:
        return f"{self.side}-with={self.phrase}"

    @property
    def instruction(self) -> str:
        return f"{self.side[:-1].capitalize()} with {self._wanted()}."

    def test(self, text: str) -> Result:
        """Tests how a text starts or ends, and quotes how it does so if that is wrong."""
        text = unicodedata.normalize("NFC", text.strip())
        lenient = self.side == "starts" or self.phrase == "?"
        if self.holds(text) or (lenient and self.holds("\n".join(counting.split_paragraphs(text)))):
            return Result(0, f"it {self.side} with {self._wanted()}")
        size = max(8, len(self.phrase.split()))
        if self.side == "starts":
            actual = " ".join(text[:400].partition("\n")[0].split(" ")[:size])
        else:
            actual = " ".join(text[-400:].rpartition("\n")[2].split(" ")[-size:])
        detail = (
            f'it {self.side} with "{excerpt(actual, 100)}"; it must {self.side[:-1]} with {self._wanted()}'
        )
        return Result(1, detail, quotes=(actual,) if actual else ())

    def holds(self, text: str) -> bool:
        """Says whether a text starts, or ends, with the phrase, apart from markup and closing marks."""
        pattern = "[?？؟]" if self.phrase == "?" else phrase_pattern(self.phrase)
        room = 2 * len(self.phrase) + 100
        if self.side == "starts":
            return bool(re.match(rf"[\s\ufeff#>*_`\"'“‘«「]*?(?:{pattern})", text[:room], re.I))
        trailing = r"[\W_]*" if self.phrase[-1].isalnum() else r"(?:[^\w.,;:]|_)*"
        return bool(re.search(rf"(?:{pattern}){trailing}\Z", text[-room:], re.I))

    def _wanted(self) -> str:
        return "a question" if (self.side, self.phrase) == ("ends", "?") else f'"{self.phrase}"'


CASES = {
    "lower": "lower case only",
    "upper": "capital letters only",
    "title": "Title Case",
    "sentence": "sentence case",
}


@dataclass(frozen=True)
class LetterCase(Rule):
    case: str

    @property
    def name(self) -> str:
        return f"case={self.case}"

    @property
    def instruction(self) -> str:
        return f"Write in {CASES[self.case]}."

    def test(self, text: str) -> Result:
        # The case of an address or of a fence's language is not the writer's to choose.
        text = re.sub(r"https?://\S+|(?<=```)\w+", "", text)
        words = counting.split_words(text)
        wrong = self._wrong(text, words)
        if not wrong:
            return Result(0, f"it is in {CASES[self.case]}", 0)
        detail = f"it must be in {CASES[self.case]}: change {plural(len(wrong), 'word')}"
        detail += f', such as "{excerpt(wrong[0])}"'
        return Result(min(1, len(wrong) / max(1, len(words))), detail, len(wrong), tuple(wrong))

    def _wrong(self, text: str, words: list[str]) -> list[str]:
        """Lists the words of a text that are not in the required case."""
        if self.case == "lower":
            return [word for word in words if word != word.lower()]
        if self.case == "upper":
            return [word for word in words if word != word.upper()]
        if self.case == "title":
            major = words[:1] + [word for word in words[1:] if word not in _MINOR_WORDS]
            return [word for word in major if word[0].islower() and word.islower()]
        sentences = map(counting.split_words, counting.split_sentences(text))
        return [word for sentence in sentences for word in _against_sentence_case(sentence)]


def _against_sentence_case(words: list[str]) -> list[str]:
    """Lists the words of a sentence that break sentence case.

    Names cannot be told from other words, so capitals are wrong only when every long word has one.
    """
    long = [word for word in words[1:] if len(word) > 3]
    if len(long) > 2 and all(word[0].isupper() for word in long):
        return long
    return [word for word in words[:1] if word[0].islower() and word.islower()]
