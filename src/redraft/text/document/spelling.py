"""Reduces words to what two spellings of them share."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from Stemmer import Stemmer

from redraft.text.document.counting import spaced_out
from redraft.text.document.passages import pack
from redraft.text.document.vocabulary import bare_words

_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_NEEDS_FOLDING = re.compile("[^\x00-\x7f‘’“”–—£€]")
_CHUNK = 200_000


def tokens(text: str) -> list[str]:
    """Returns the words in lower case, without accents or punctuation. Each Han or kana
    character is a word.
    """
    if not text.isascii() and _NEEDS_FOLDING.search(text):
        # Footnote marks and ™ would otherwise turn into letters and digits of the word before.
        text = re.sub("[¹²³⁰⁴-⁹⁻ᵃ-ᶻ™℠]", " ", text)
        text = re.sub("[\u0300-\u036f\xad\u200b-\u200d\u2060]", "", unicodedata.normalize("NFKD", text))
        text = text.casefold().translate(str.maketrans(_PLAIN_LETTERS))
        if re.search("[^\x00-\u2fff]", text):
            text = spaced_out(text)
    return bare_words(text.lower().replace("_", " "))


@lru_cache(maxsize=20_000)
def stem(word: str) -> str:
    """Returns the English stem, which is the same for "close", "closes" and "closing"."""
    # A stemmer must not be shared between threads, and costs little to make.
    return str(Stemmer("english", 0).stemWord(word))


@cache
def english_words() -> Mapping[str, str]:
    """Maps each form of an English word to its lemma. Names have their capitals."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


def chunks(text: str) -> Iterator[str]:
    """Returns the text in pieces, so that the words of a long one are never all in memory."""
    return (text[start:end] for start, end in pack(text, _CHUNK))
