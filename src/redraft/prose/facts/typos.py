"""Tells a corrected spelling from another word: "Febuary" became "February", but "June" is not "July"."""

import re
from itertools import groupby

from rapidfuzz.distance import OSA, Levenshtein

from redraft.text.document.spelling import english_words, stem
from redraft.text.document.vocabulary import has_digit, vocabulary
from redraft.text.document.words import straight

_WORD = re.compile(r"[^\W\d_]+(?:['’][^\W\d_]+)?|\d+|\S|\s+")
_CONFUSED = [
    group.split("/")
    for group in vocabulary(
        "their/there/they're its/it's your/you're to/too then/than affect/effect lose/loose whose/who's "
        "a/an is/are was/were has/have does/do who/whom of/have less/fewer accept/except weather/whether "
        "principal/principle stationary/stationery compliment/complement advice/advise practice/practise"
    )
]


def respelled(old: str, new: str) -> str:
    """Returns the old text with only those of the new text's changes that correct a typo."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    changes = Levenshtein.opcodes(before, after, score_hint=100)
    pieces: list[str] = []
    for is_equal, group in groupby(changes, key=lambda change: change.tag == "equal"):
        run = list(group)
        went = "".join(before[run[0].src_start : run[-1].src_end])
        came = "".join(after[run[0].dest_start : run[-1].dest_end])
        last_word = "".join(pieces[-1:]).split()[-1:]
        pieces.append(came if not is_equal and _is_typo(went, came, last_word) else went)
    return "".join(pieces)


def _is_typo(went: str, came: str, last_word: list[str]) -> bool:
    """Tells whether the words that went were a slip for those that came. `last_word` stands before them."""
    old, new = (re.sub(r"[^\w']", "", straight(text)) for text in (went, came))
    if has_digit(old + new):
        return False
    if old.replace("'", "") == new.replace("'", ""):
        return True  # Only case, spaces or punctuation changed.
    is_doubled = not new and [old] == last_word
    if is_doubled or any(old in group and new in group for group in _CONFUSED):
        return True
    if min(len(old), len(new)) < 2 or OSA.distance(old, new) > (1 if len(new) < 6 else 2):
        return False
    is_a_word = old in english_words() or old.title() in english_words()
    has_swapped_letters = len(old) > 4 and sorted(old) == sorted(new)
    return not is_a_word or has_swapped_letters or (went.islower() and stem(old) == stem(new))
