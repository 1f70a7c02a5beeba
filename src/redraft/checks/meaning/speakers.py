"""Whether what one party said or did is now given to another."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from redraft.checks.meaning.english import SPEECH
from redraft.checks.meaning.signs import Sign
from redraft.checks.sentences.wording import Wording
from redraft.document.vocabulary import vocabulary

_PERSONS = {"i": "we", "we": "we", "you": "you", "he": "he", "she": "she"}
_BE = vocabulary("am is are was were be been")
_HELPERS = _BE | vocabulary("will shall must may can should would could has have had do does did")
_BETWEEN = _HELPERS | vocabulary("not also never then")
_LONGEST_NAME = 4


class _Deed(NamedTuple):
    party: str
    verb: str
    beside: frozenset[str]
    """The words before the party's last, which may be more of its name."""


def parties(sentences: Iterable[Wording]) -> frozenset[str]:
    """All who say or do something in a text, or are named in it."""
    found = set()
    for sentence in sentences:
        found |= {deed.party for deed in _deeds(sentence)}
        found |= {word for at, word in enumerate(sentence.words) if sentence.is_name(at)}
    return frozenset(found)


def swapped(old: Wording, new: Wording, known: frozenset[str]) -> Iterator[Sign]:
    """A name that is new to the text is for grounding to report, and any other word may be a synonym."""
    before, after = dict.fromkeys(_deeds(old, known)), dict.fromkeys(_deeds(new, known))
    doers = {(deed.party, deed.verb) for deed in before}, {(deed.party, deed.verb) for deed in after}
    now_by = {deed.verb: deed for deed in after if (deed.party, deed.verb) not in doers[0]}
    for was in before:
        now = now_by.get(was.verb)
        if was.verb == "say" and was.party not in _PERSONS and _is_now_fact(was, old, new):
            yield Sign("speaker", old.as_written(was.party), "", vague=True, with_its_clause=True)
        if not now or (was.party, was.verb) in doers[1] or was.party in now.beside or now.party in was.beside:
            continue
        pronouns = (was.party in _PERSONS) + (now.party in _PERSONS)
        if pronouns == 2 or (not pronouns and now.party in known):
            yield Sign("speaker", old.as_written(was.party), new.as_written(now.party))


def _is_now_fact(said: _Deed, old: Wording, new: Wording) -> bool:
    """Whether the speaker is gone with no one in their place, and what they said is still there."""
    rest = old.terms_in(range(old.words.index(said.party) + 2, len(old.words)))
    is_kept = bool(rest) and len(rest & new.terms) > len(rest) / 2
    return (
        is_kept
        and said.party not in new.words
        and new.terms <= old.terms
        and not re.search(rf"\b(?:{SPEECH})\b", " ".join(new.words))
    )


def _deeds(sentence: Wording, known: frozenset[str] = frozenset()) -> Iterator[_Deed]:
    words, stems = sentence.words, sentence.stems
    for at, word in enumerate(words):
        if word not in _PERSONS and not (stems[at] and word[0].isalpha()):
            continue
        start = at
        while start > max(0, at - _LONGEST_NAME) and (stems[start - 1] or words[start - 1] in ("and", "of")):
            start -= 1
        # In "Ana said Ben left", the name starts after the verb.
        start = max([start, *(n + 1 for n in range(start, at) if re.fullmatch(SPEECH, words[n]))])
        party, beside = _PERSONS.get(word, word), frozenset(words[start:at])
        ahead = range(at + 1, min(at + 6, len(words)))
        verb = next((n for n in ahead if words[n] not in _BETWEEN), None)
        is_named = sentence.written[at][0].isupper() and not (verb == at + 1 and sentence.is_name(at + 1))
        lead = " ".join(words[max(0, start - 3) : start])
        if is_named and re.search(rf"(?:according to|, (?:{SPEECH}))(?: the)?$", lead):
            yield _Deed(party, "say", beside)
        elif verb is None:
            continue
        elif re.fullmatch(SPEECH, words[verb]) and _BE.isdisjoint(words[at:verb]):
            yield _Deed(party, "say", beside)
        elif stems[verb] and (is_named or word in _PERSONS or word in known or verb > at + 1):
            # "Ben was hired" has another doer than "Ben hired".
            passive = not _BE.isdisjoint(words[at:verb]) and not words[verb].endswith("ing")
            yield _Deed(party, f"{'be ' * passive}{stems[verb]}", beside)
