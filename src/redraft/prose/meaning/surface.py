"""Recognises changes that need no reader: letter case, punctuation, layout, and a corrected non-word."""

import re
import unicodedata
from difflib import SequenceMatcher

from rapidfuzz.distance import OSA

# A figure keeps its separators. Of the other marks, those that carry a sense of their own count as words.
_WORD = re.compile(r"-?\d+(?:[.,:]\d+)*|[^\s\d.,;:!()\[\]\"“”„«»‘'*_#—–…，。、；：！-]+")
# A short word is one slip away from many others, and a long one can bear two.
_LONG = 6


def is_on_the_surface(old: str, new: str, languages: frozenset[str]) -> bool:
    """Tells whether two wordings differ only in case, punctuation, doubled words and misspellings.

    `languages` are those that the text may be in. With none, no spelling is known to be a slip.
    """
    before, after = _meaningful_words(old), _meaningful_words(new)
    if before == after:
        return True
    if abs(len(before) - len(after)) > 2:
        return False
    for kind, start, end, new_start, new_end in SequenceMatcher(
        None, before, after, autojunk=False
    ).get_opcodes():
        went, came = before[start:end], after[new_start:new_end]
        is_doubled = kind == "delete" and went == before[start - 1 : start]
        if kind != "equal" and not is_doubled and not _are_corrected(went, came, languages):
            return False
    return True


def _meaningful_words(text: str) -> list[str]:
    """Returns a text's words in lower case, with its figures and the marks that carry a sense."""
    plain = unicodedata.normalize("NFC", text).casefold().replace("’", "'")
    # The apostrophe of "we'll" is no punctuation, but a missing one is a slip of spelling.
    return [word.replace("ʼ", "'") for word in _WORD.findall(re.sub(r"(?<=\w)'(?=\w)", "ʼ", plain))]


def _are_corrected(went: list[str], came: list[str], languages: frozenset[str]) -> bool:
    """Tells whether each word that went was a misspelling of the word that came in its place."""
    if len(went) != len(came):
        return False
    return all(_is_corrected(old, new, languages) for old, new in zip(went, came, strict=True))


def _is_corrected(old: str, new: str, languages: frozenset[str]) -> bool:
    """Tells whether the old word is in no dictionary, and a slip or two away from the new one, which is."""
    if not (old + new).replace("'", "").isalpha():
        return False
    if OSA.distance(old, new) > (2 if len(new) >= _LONG else 1):
        return False
    # No dictionary has every word that a prefix can make, and "un" or "a" turns the sense round.
    if len(old) > len(new) and old.endswith(new) and old[0] != new[0]:
        return False
    return not _is_word(old, languages) and _is_word(new, languages)


def _is_word(word: str, languages: frozenset[str]) -> bool:
    """Tells whether the dictionary of any of these languages has the word."""
    from simplemma import is_known
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    return any(is_known(word, language) for language in sorted(languages.intersection(SUPPORTED_LANGUAGES)))
