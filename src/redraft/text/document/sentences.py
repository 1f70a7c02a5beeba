"""Finds where a sentence ends.

English has rules of its own here, since sentencex misses an end after "the U.S." or "Inc.".
"""

import re
from collections.abc import Iterator

from redraft.text.document.language import language_of
from redraft.text.document.vocabulary import vocabulary

_STOP = re.compile(r"[.!?…؟।]++[\"'”’»“«)\]*_]*+(?:\[\^?\d{1,3}\])*+|[。！？]++[」』”’）]*+")
_NEXT = re.compile(r"\s+[\"'“‘«(\[*_]*(\w{1,20}|\S)")
_LAST_WORD = re.compile(r"(?<![\w.'’])[^\W\d_][\w.]*$")
_INITIALS = re.compile(r"[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]")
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
_REACH = 120
_LONGEST_ABBREVIATION = 6
_ENCLOSING = str.maketrans("", "", "\"'()[]«»„“”")
_LINKS = "that|which|who|whose|when|where|while|because|since|if|as|and|but|or|after|before|until|although"
_PREPOSITIONS = "to|in|into|from|at|across|for|with|by|of|on|near|outside|throughout"
_VERBS = (
    "is|are|was|were|has|have|had|do|does|did|will|would|can|could|must|should"
    "|rose|fell|grew|went|came|took|got|ran|began|became"
)


def cut_at_stops(text: str, whole: str = "") -> Iterator[str]:
    """Yields the sentences as pieces that add up to the text, so that their lengths give each one's place.

    `whole` is the document that the text is from, which shows its language better.
    """
    start = 0
    for stop in _STOP.finditer(text):
        if _ends_sentence(text, start, stop, whole or text):
            yield text[start : stop.end()]
            start = stop.end()
    yield text[start:]


def _ends_sentence(text: str, start: int, stop: re.Match[str], whole: str) -> bool:
    """Tells whether a stop ends the sentence that began at `start`, and is no abbreviation's."""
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
    is_initial = len(word) == 1 and word.isupper()
    if not is_initial and len(word) <= _LONGEST_ABBREVIATION and (language := language_of(whole)) != "en":
        return _ends_in(language, text, stop.end())
    if word.lower() in _NEVER_LAST or (word.lower() in _BEFORE_NUMBER and after[0].isdigit()):
        return False
    if word.lower() in _SOMETIMES_LAST or _INITIALS.fullmatch(word):
        if after in _OPENERS:
            return not text.startswith(".", following.end())
        before = text[max(start, stop.start() - _REACH) : stop.start() - len(word)]
        rest = text[following.end() : following.end() + _REACH]
        return len(word) > 1 and after[0].isupper() and _is_whole_clause(before) and _has_own_verb(rest)
    return True


def _ends_in(language: str, text: str, end: int) -> bool:
    """Tells whether a sentence ends here, by asking sentencex, which knows each language's abbreviations.

    It is shown only the nearest words, since it ends no sentence within a quotation or brackets.
    """
    from sentencex import segment

    before = " ".join(text[max(0, end - _REACH) : end].split()[-2:])
    after = " ".join(text[end : end + _REACH].replace(",", " ").split()[:2])
    before, after = (
        words.encode(errors="replace").decode().translate(_ENCLOSING) for words in (before, after)
    )
    pieces = segment(language, f"{before} {after}")
    return len(before) in {len("".join(pieces[: count + 1]).rstrip()) for count in range(len(pieces))}


def _is_whole_clause(before: str) -> bool:
    """Tells whether an abbreviation completes "We moved to the", and is not a subject as in "He said the"."""
    clause = re.split(rf"[,;:]|\b(?:{_LINKS})\b", before.lower())[-1]
    has_verb = re.search(rf"\b(?:{_VERBS}|\w{{2,}}ed|(?:i|we|you|he|she|they) \w+)\b", clause)
    return bool(has_verb and re.search(rf"\b(?:{_PREPOSITIONS})\s(?:\S+\s)?\Z", clause))


def _has_own_verb(rest: str) -> bool:
    """Tells whether a capitalised word is a subject, as in "Prices there were", and not part of a name."""
    between = rf"(?:\s(?!(?:{_LINKS}|to|i|we|you|he|she|it|they)\b)[\w-]+){{0,3}}"
    # "Embassy located in Paris" and "Army project called Ajax" have participles, not verbs.
    past = rf"\s[a-z]{{3,}}ed\b(?!\s(?:(?:{_PREPOSITIONS})\b|[A-Z]))"
    return bool(re.match(rf"{between}\s(?:{_VERBS})\b|{past}", rest))
