"""Telling a corrected spelling from another word: "Febuary" from "February", but not "June" from "July"."""

import re

from rapidfuzz.distance import OSA, Levenshtein

from redraft.text.document.spelling import english_words, stem
from redraft.text.document.vocabulary import vocabulary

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
    """The old text with those of the new one's changes that only mend a slip."""
    before, after = _WORD.findall(old), _WORD.findall(new)
    pieces: list[str] = []
    went = came = ""
    for change in [*Levenshtein.opcodes(before, after, score_hint=100), None]:
        if change is None or change.tag == "equal":
            word = "".join(pieces[-1:]).split()[-1:]
            pieces.append(came if _is_slip(went, came, word) else went)
            pieces += ["".join(before[change.src_start : change.src_end])] if change else []
            went = came = ""
        else:
            went += "".join(before[change.src_start : change.src_end])
            came += "".join(after[change.dest_start : change.dest_end])
    return "".join(pieces)


def _is_slip(went: str, came: str, last_word: list[str]) -> bool:
    old, new = (re.sub(r"[^\w']", "", text.lower().replace("’", "'")) for text in (went, came))
    if any(map(str.isdigit, old + new)):
        return False
    if old == new or (not new and [old] == last_word):
        return True  # Case, spaces, punctuation or a doubled word.
    if any(old in group and new in group for group in _CONFUSED) or old.replace("'", "") == new.replace(
        "'", ""
    ):
        return True
    if min(len(old), len(new)) < 2 or OSA.distance(old, new) > (1 if len(new) < 6 else 2):
        return False
    is_a_word = old in english_words() or old.title() in english_words()
    swapped = len(old) > 4 and sorted(old) == sorted(new)
    return not is_a_word or swapped or (went.islower() and stem(old) == stem(new))
