"""Finds the names that a text uses and its sources do not."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from redraft.prose.facts.aliases import KINDS_OF_PLACE, NOT_NAMES, WEEKDAYS, peoples_and_places, variants
from redraft.prose.facts.index import Index
from redraft.text.document.language import language_of
from redraft.text.document.spelling import english_words, tokens
from redraft.text.document.vocabulary import letter_runs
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
    """The word stands where an ordinary one would have no capital."""


def unsupported_names(text: str, index: Index) -> Iterator[tuple[int, int]]:
    """Yields the span of each run of capitalised words that is a name, and that the index lacks."""
    language = language_of(text)
    for run in _runs(text):
        if language == "de" and _may_be_a_german_noun(run):
            continue
        names = [
            word
            for word in _unknown_words(run, index)
            if word.telling or (language == "en" and _opens_as_name(word, run, text, index))
        ]
        if names:
            first = run[0] if run[0].telling or run[0] in names else run[1]
            yield first.start, run[-1].end


def _may_be_a_german_noun(run: list[CapitalisedWord]) -> bool:
    """Tells whether a run is too short to be surely a name in German, where every noun has a capital."""
    capitals = sum(word.telling and not re.fullmatch(_POLITE_GERMAN, word.key) for word in run)
    return capitals < 2 and not run[-1].written.isupper()


def _unknown_words(run: list[CapitalisedWord], index: Index) -> list[CapitalisedWord]:
    """Returns the words of a run that the index lacks, unless it has the whole name in another form."""
    absent = [word for word in run if word.key not in NOT_NAMES and not _is_known(word, index)]
    if len(absent) < len(run):
        absent = [word for word in absent if word.key not in KINDS_OF_PLACE]
    return [] if absent and _is_known_otherwise(run, absent, index) else absent


def _runs(text: str) -> Iterator[list[CapitalisedWord]]:
    """Yields each run of capitalised words that stand next to each other."""
    run: list[CapitalisedWord] = []
    for word in _capitalised(text):
        if run and text[run[-1].end : word.start] not in (" ", "-", "\xa0", "'", "’"):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def _capitalised(text: str) -> Iterator[CapitalisedWord]:
    """Yields each word that has a capital and could be a name, with whether its place tells that it is."""
    follows_a_wrapped_line = False
    for match in re.finditer(r".+", text):
        line = match[0]
        goes_on = follows_a_wrapped_line and text[match.start() - 2] != "\n"
        title_length = _title_length(line)
        for found in re.finditer(_WORD, line):
            written = found[0]
            if len(written) < 2 or written == written.lower():
                continue
            key = "".join(tokens(written))
            if _could_be_a_name(found, key):
                start = match.start() + found.start()
                telling = _is_telling(found, title_length, line_goes_on=goes_on)
                yield CapitalisedWord(start, start + len(written), written, key, telling)
        # Verse has capitals at the start of each line, but short lines.
        follows_a_wrapped_line = 60 < len(line) < 110 and line[-1].islower() and line[0] not in "#-*|"


def _could_be_a_name(word: re.Match[str], key: str) -> bool:
    """Rules out function words, but for "May", "US" and "WHO", and short words in a line of capitals."""
    written = word[0]
    is_also_a_name = key in ("may", "us") or (key == "who" and written.isupper())
    if key in FUNCTION_WORDS and not is_also_a_name:
        return False
    return not (written.isupper() and len(written) <= 3 and _is_amid_capitals(word.string, *word.span()))


def _is_telling(word: re.Match[str], title_length: int, *, line_goes_on: bool) -> bool:
    """Tells whether a word's capital marks a name: in a short acronym, or inside a sentence.

    `line_goes_on` says that the word's line continues a sentence from the line before.
    """
    line, start = word.string, word.start()
    if word[0].isupper():
        return len(word[0]) <= 3
    if start < title_length or line.startswith(":", word.end()):
        return False
    return bool(re.search(_MID_SENTENCE, line[max(0, start - 14) : start])) if start else line_goes_on


def _is_amid_capitals(line: str, start: int, end: int) -> bool:
    """Tells whether the words around a span of the line are all in capitals too."""
    around = line[max(0, start - 10) : end + 10]
    return around.isupper() and len(around) > end - start + 3


def _title_length(line: str) -> int:
    """Returns how much of the line is a heading or a label, where any word may have a capital."""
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
    words = [word for word in letter_runs(line) if word not in FUNCTION_WORDS]
    return 0 if any(word.islower() for word in words) else len(line)


def _is_known(word: CapitalisedWord, index: Index) -> bool:
    """Tells whether the index has a word of a name: as it is, or as an alias, an acronym or a people."""
    if word.key in FUNCTION_WORDS or word.key == "march":
        return _is_known_with_a_capital(word.key, index)
    if word.key in index.words or index.has_phrase(" ".join(tokens(word.written))):
        return True
    for form in variants(word.key):
        if form in index.capitalised or (len(form) > 3 and index.has_phrase(form)):
            return True
    # Notes write a weekday short and in lower case. "Sat" and "sun" are then other words.
    if word.key in WEEKDAYS and word.key[:3] in index.words and word.key[:3] not in ("sat", "sun"):
        return True
    if word.written.removesuffix("s").isupper():
        return _is_known_acronym(word, index)
    return bool(peoples_and_places(word.key) & index.capitalised)


def _is_known_with_a_capital(key: str, index: Index) -> bool:
    """Tells whether the index has "May", "US" or "WHO" as a name. In lower case they are other words."""
    if key == "who" and index.spells_out(key):
        return True
    return any(
        form in index.capitalised or (" " in form and index.has_phrase(form)) for form in variants(key)
    )


def _is_known_acronym(word: CapitalisedWord, index: Index) -> bool:
    """Tells whether the index spells an acronym out, or has its letters and digits apart."""
    letters = word.key.removesuffix("s") if word.written.endswith("s") else word.key
    if index.has_phrase(" ".join(re.findall(r"\d+|\D+", letters))):
        return True
    return letters.isalpha() and len(letters) < 7 and index.spells_out(letters)


def _is_known_otherwise(run: list[CapitalisedWord], absent: list[CapitalisedWord], index: Index) -> bool:
    """Tells whether the index has the words around the absent ones as an acronym, as one word, or by an
    alias.
    """
    for first in range(max(0, run.index(absent[0]) - 2), run.index(absent[0]) + 1):
        for last in range(run.index(absent[-1]) + 1, min(len(run), first + 6) + 1):
            keys = [word.key for word in run[first:last]]
            initials = "".join(key[0] for key in keys)
            forms = variants(" ".join(keys)) | {"".join(keys)} | ({initials} - FUNCTION_WORDS - NOT_NAMES)
            if len(keys) > 1 and forms & index.capitalised:
                return True
    return False


def _opens_as_name(word: CapitalisedWord, run: list[CapitalisedWord], text: str, index: Index) -> bool:
    """Tells whether a word that would have a capital anyway is a name."""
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
    """Tells whether an English dictionary takes a lower-case word for an ordinary word, a name, or either."""
    if key in FUNCTION_WORDS or key in NOT_NAMES:
        return "word"
    entries = english_words()
    plain, proper = entries.get(key), entries.get(key.title())
    if plain and plain.islower():
        return "either" if proper else "word"
    if plain or proper:
        return "name"
    compound = any(key[:cut] in entries and key[cut:] in entries for cut in range(4, min(len(key) - 3, 12)))
    if re.search(_ORDINARY_ENDING, key):
        return "word"
    return "either" if compound else "name"
