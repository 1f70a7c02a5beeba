"""Names that a text uses and its sources do not."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from redraft.prose.facts.aliases import KINDS_OF_PLACE, NOT_NAMES, WEEKDAYS, peoples_and_places, variants
from redraft.prose.facts.index import Index
from redraft.text.document.language import language_of
from redraft.text.document.spelling import english_words, tokens
from redraft.text.document.words import FUNCTION_WORDS

_WORD = r"(?:[A-Z]\.){2,8}|(?<![^\W_])(?<![\u0300-\u036f])[^\W\d_](?:[^\W_]|[\u0300-\u036f]|&(?=[A-Z]))*"
_MID_SENTENCE = (
    r"(?:[^\W_]|[%&]|(?<=\w)[,;)]|(?<![\w.])(?:Mr|Mrs|Ms|Dr|Prof|St|[A-Z])\.)"
    r"[*_]{0,3}(?:\s\(?|[-/'’])[*_\[]{0,3}\Z"
)
_ACTS_AS_PERSON = r"['’]s\b|,\swho\b|\s(?:said|says|told|wrote|asked|replied|argued|announced)\b"
_ORDINARY_ENDING = r"(?:ing|ly|ed|tions?|ity|ities|ments?|ness|able|ives?|i[sz]es?|isms?|ists?)$"
_COURTESY = (
    r"(?:Dear|Hi|Hello|Hey|Good|Greetings|Kind|Best|Warm\w*|Many|With|Yours|Thank|Happy)"
    r"(?: [^\W\d]+){1,4}(?=[!:]|,\s*$)|In (?:Summary|Conclusion|Short|Brief)\b"
)
_POLITE_GERMAN = r"sie|ihnen|ihre?[mnrs]?|du|dir|dich|deine?[mnrs]?|euch"
_LONGEST_LINE = 200


class CapitalisedWord(NamedTuple):
    start: int
    end: int
    written: str
    key: str
    telling: bool
    """It stands where an ordinary word would have no capital."""


def unsupported_names(text: str, index: Index) -> Iterator[tuple[int, int]]:
    tongue = language_of(text)
    for run in _runs(text):
        capitals = sum(word.telling and not re.fullmatch(_POLITE_GERMAN, word.key) for word in run)
        if tongue == "de" and capitals < 2 and not run[-1].written.isupper():
            continue
        absent = [word for word in run if word.key not in NOT_NAMES and not _is_known(word, index)]
        if len(absent) < len(run):
            absent = [word for word in absent if word.key not in KINDS_OF_PLACE]
        if not absent or _is_known_otherwise(run, absent, index):
            continue
        names = [
            word
            for word in absent
            if word.telling or (tongue == "en" and _opens_as_name(word, run, text, index))
        ]
        if names:
            first = run[0] if run[0].telling or run[0] in names else run[1]
            yield first.start, run[-1].end


def _runs(text: str) -> Iterator[list[CapitalisedWord]]:
    """Capitalised words that stand next to each other."""
    run: list[CapitalisedWord] = []
    for word in _capitalised(text):
        if run and text[run[-1].end : word.start] not in (" ", "-", "\xa0", "'", "’"):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _capitalised(text: str) -> Iterator[CapitalisedWord]:
    wrapped = False
    for line in re.finditer(r".+", text):
        title_end = line.start() + _title_length(line[0])
        for found in re.finditer(_WORD, line[0]):
            written, start = found[0], line.start() + found.start()
            if len(written) < 2 or written == written.lower():
                continue
            key = "".join(tokens(written))
            if (
                key in FUNCTION_WORDS
                and key not in ("may", "us")
                and not (written.isupper() and key == "who")
            ):
                continue
            if found.start():
                inside = bool(re.search(_MID_SENTENCE, line[0][max(0, found.start() - 14) : found.start()]))
            else:
                inside = wrapped and text[start - 2] != "\n"
            shouted = written.isupper()
            acronym = shouted and len(written) <= 3 and not _is_amid_capitals(line[0], *found.span())
            if shouted and len(written) <= 3 and not acronym:
                continue
            label = start < title_end or line[0].startswith(":", found.end())
            telling = acronym or (inside and not label and not shouted)
            yield CapitalisedWord(start, start + len(written), written, key, telling)
        # Verse has capitals at the start of each line, but short lines.
        wrapped = 60 < len(line[0]) < 110 and line[0][-1].islower() and line[0][0] not in "#-*|"


def _is_amid_capitals(line: str, start: int, end: int) -> bool:
    around = line[max(0, start - 10) : end + 10]
    return around.isupper() and len(around) > end - start + 3


def _title_length(line: str) -> int:
    """How much of the line is a heading or a label, where any word may have a capital."""
    if line.lstrip().startswith(("#", "|")):
        return len(line)
    if label := re.match(
        r"[\s>*+-]{0,12}(?:\*\*[^*]{1,80}\*\*|(?:[A-Z]\w* (?:(?:and|of|&) )?){1,4}[A-Z]\w*:)", line
    ):
        return label.end()
    if greeting := re.match(_COURTESY, line):
        return greeting.end()
    if len(line) > _LONGEST_LINE or line.rstrip().endswith((".", ",")):
        return 0
    words = [word for word in re.findall(r"[^\W\d_]+", line) if word not in FUNCTION_WORDS]
    return 0 if any(word.islower() for word in words) else len(line)


def _is_known(word: CapitalisedWord, index: Index) -> bool:
    # In lower case these are other words: "may", "us", "who".
    if word.key in FUNCTION_WORDS or word.key == "march":
        if word.key == "who" and index.spells_out(word.key):
            return True
        forms = variants(word.key)
        return bool(forms & index.capitalised) or any(
            " " in form and index.has_phrase(form) for form in forms
        )
    if word.key in index.words or index.has_phrase(" ".join(tokens(word.written))):
        return True
    if any(
        form in index.capitalised or (len(form) > 3 and index.has_phrase(form)) for form in variants(word.key)
    ):
        return True
    # Notes write a weekday short and in lower case. "Sat" and "sun" are then other words.
    if word.key in WEEKDAYS and word.key[:3] in index.words and word.key[:3] not in ("sat", "sun"):
        return True
    if word.written.removesuffix("s").isupper():
        letters = word.key.removesuffix("s") if word.written.endswith("s") else word.key
        parts = " ".join(re.findall(r"\d+|\D+", letters))
        return index.has_phrase(parts) or (
            letters.isalpha() and len(letters) < 7 and index.spells_out(letters)
        )
    return bool(peoples_and_places(word.key) & index.capitalised)


def _is_known_otherwise(run: list[CapitalisedWord], absent: list[CapitalisedWord], index: Index) -> bool:
    """The source has the name as an acronym, as one word, or under another name."""
    for first in range(max(0, run.index(absent[0]) - 2), run.index(absent[0]) + 1):
        for last in range(run.index(absent[-1]) + 1, min(len(run), first + 6) + 1):
            keys = [word.key for word in run[first:last]]
            initials = "".join(key[0] for key in keys)
            forms = variants(" ".join(keys)) | {"".join(keys)} | ({initials} - FUNCTION_WORDS - NOT_NAMES)
            if len(keys) > 1 and forms & index.capitalised:
                return True
    return False


def _opens_as_name(word: CapitalisedWord, run: list[CapitalisedWord], text: str, index: Index) -> bool:
    """Whether a word that would have a capital anyway is a name."""
    kind = dictionary_kind(word.key)
    if kind != "either":
        return kind == "name"
    before_a_name = word is run[0] and len(run) > 1 and run[1].telling and run[1].key not in NOT_NAMES
    if before_a_name or re.match(_ACTS_AS_PERSON, text[word.end : word.end + 12]):
        return True
    following = tokens(text[word.end : word.end + 80].partition("\n")[0])[:3]
    replaced = index.word_before(" ".join(following)) if len(following) == 3 else ""
    return replaced in index.capitalised and dictionary_kind(replaced) != "word"


def dictionary_kind(key: str) -> Literal["word", "name", "either"]:
    if key in FUNCTION_WORDS or key in NOT_NAMES:
        return "word"
    entries = english_words()
    plain, proper = entries.get(key), entries.get(key.title())
    if plain and plain.islower():
        return "either" if proper else "word"
    if plain or proper:
        return "name"
    compound = any(key[:cut] in entries and key[cut:] in entries for cut in range(4, min(len(key) - 3, 12)))
    return "word" if re.search(_ORDINARY_ENDING, key) else "either" if compound else "name"
