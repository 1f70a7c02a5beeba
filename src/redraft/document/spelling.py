"""Words reduced to what two spellings of them share."""

import re
import unicodedata
from collections.abc import Iterator, Mapping
from functools import cache, lru_cache

from redraft.document.counting import UNSPACED
from redraft.document.passages import pack
from redraft.document.vocabulary import vocabulary

_ENGLISH = vocabulary("the and of to is are was were that with for it this has have you we be at by from")
_FOREIGN = vocabulary(
    "der die das und ist nicht ein eine mit von zu den le la les et est une des du dans el los las y que "
    "una por para con il di che della het een en de os um och att yn"
)
_GERMAN = vocabulary("der die das und ist nicht ein eine mit von zu den im auf sich")
_COMMONEST = {
    "en": _ENGLISH | vocabulary("will in on as a an not"),
    "de": _GERMAN | vocabulary("in am um wird für des dem hat"),
    "fr": vocabulary("le la les et est une un des du de dans en à au pour que qui sur avec"),
    "es": vocabulary("el la los las y es una un del de en que por para con se al"),
    "it": vocabulary("il la le di e è una un della del che per con nel gli in"),
    "pt": vocabulary("o os as e é uma um do da de em que por para com no na não"),
    "nl": vocabulary("de het een en van is dat op te voor met niet zijn in"),
    "sv": vocabulary("och att det en ett är som på för med av inte"),
    "pl": vocabulary("w i z na się nie jest że do od dla"),
}
_PLAIN_LETTERS = {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
_NEEDS_FOLDING = re.compile("[^\x00-\x7f‘’“”–—£€]")
_TOKEN = re.compile(r"\w+")
_CHUNK = 200_000


def tokens(text: str) -> list[str]:
    """Words in lower case, without accents or punctuation. Each Han or kana character is a word."""
    if not text.isascii() and _NEEDS_FOLDING.search(text):
        # Footnote marks and ™ would otherwise turn into letters and digits of the word before.
        text = re.sub("[¹²³⁰⁴-⁹⁻ᵃ-ᶻ™℠]", " ", text)
        text = re.sub("[\u0300-\u036f\xad\u200b-\u200d\u2060]", "", unicodedata.normalize("NFKD", text))
        text = re.sub(f"[{''.join(_PLAIN_LETTERS)}]", lambda found: _PLAIN_LETTERS[found[0]], text.casefold())
        if re.search("[^\x00-\u2fff]", text):
            text = re.sub(f"[{UNSPACED}]", lambda found: f" {found[0]} ", text)
    return _TOKEN.findall(text.lower().replace("_", " "))


def stem(word: str) -> str:
    """Crude, but the same for "close", "closes" and "closing"."""
    return re.sub(r"(?<=\w{3})(?:ies|ied|ing|ed|es|ly|[sey])$", "", word)[:7]


def language(text: str) -> str:
    """As far as capitals are concerned: "en", "de" (where every noun has one) or "other"."""
    words = tokens(text[:5000])
    english, foreign, german = (
        sum(word in known for word in words) for known in (_ENGLISH, _FOREIGN, _GERMAN)
    )
    if english >= foreign and sum(word.isascii() for word in words) >= len(words) / 2:
        return "en"
    return "de" if german > foreign / 2 else "other"


def differ_in_language(one: str, other: str) -> bool:
    """Only on plain evidence: a table or a headline is in no language."""
    first, second = likeliest_languages(one[:3000]), likeliest_languages(other[:3000])
    return bool(first and second) and first.isdisjoint(second)


@lru_cache(maxsize=64)
def likeliest_languages(text: str) -> frozenset[str]:
    """Languages in Latin letters by their commonest words, and others by their script."""
    letters = [letter for letter in text[:500] if letter.isalpha()]
    if len(foreign := [letter for letter in letters if letter > "\u036f"]) > len(letters) / 2:
        return frozenset(unicodedata.name(letter, "").partition(" ")[0] for letter in foreign)
    words = [word for word in _TOKEN.findall(text) if word.islower()]
    counts = {name: sum(word in common for word in words) for name, common in _COMMONEST.items()}
    most = max(counts.values())
    return frozenset(name for name, count in counts.items() if count > most / 2 and most > (name != "en"))


@cache
def english_words() -> Mapping[str, str]:
    """Each form, with its lemma. Names have their capitals."""
    from simplemma.strategies import DefaultDictionaryFactory

    return DefaultDictionaryFactory().get_dictionary("en")


def chunks(text: str) -> Iterator[str]:
    """The text in pieces, so that the words of a long one are never all in memory."""
    return (text[start:end] for start, end in pack(text, _CHUNK))
