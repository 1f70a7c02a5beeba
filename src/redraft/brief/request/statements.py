"""Splits a brief into statements, and finds what kind of text it asks for."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from redraft.brief.request.pasted import HIDDEN, own_words
from redraft.brief.request.verbs import MAKE, ON_A_PART, POLITE, TASK
from redraft.text.document.numerals import number_words

QUOTE = f'"{HIDDEN}+"'
_FORMS = (
    r"(?:tweet|post|poem|haiku|limerick|joke|stor(?:y|ie)|essay|e-?mail|letter|version|variant|variation"
    r"|option|alternative|draft|ad|advertisement|headline|title|tagline|slogan|caption|description"
    r"|summar(?:y|ie)|review|message|bio|article|song|riddle|subject line|blurb|report|note)"
)
_ENDS_A_NAME = (
    r"(?:about|on|for|of|in|to|with|without|that|which|and|under|from|using|saying|asking|no|at"
    r"|(?<!\ba )(?<!\ban )\w{4,}ing)\b"
)
_MOST_STATEMENTS = 300
_LONGEST_STATEMENT = 1200


class Statement(NamedTuple):
    """A statement is one sentence or list item of a request."""

    text: str
    """This is in lower case, with quotations hidden."""
    typed: str
    """This is as the user typed it, and of the same length as `text`."""
    lead_in: str = ""
    """For a list item, this is the line that leads into its list."""
    previous: str = ""
    following: str = ""
    """This is the rest of its line, as typed."""
    product: str = ""
    """This is what the brief first asks for: "short headline" in "Write a short headline for ..."."""
    several: bool = False
    """The brief asks for more than one text, as in "three tweets" or "a poem and an essay"."""

    def words_at(self, start: int, end: int) -> str:
        return self.typed[start:end].strip(" ,;:")

    def mentions(self, *pieces: str) -> bool:
        """Says whether any of these stands in it, even inside a word. Readers ask before a slow search."""
        return any(piece in self.text for piece in pieces)

    def is_product(self, noun: str) -> bool:
        """Says whether a noun is in the name of what the request asks for."""
        return noun in re.findall(r"[\w;]+", self.product)


def split_statements(request: str) -> list[Statement]:
    """Splits a request, without its pasted material, into sentences and list items."""
    typed, masked = own_words(request)
    # Only ASCII is lowered: lowering "İ" would change the length.
    lowered = masked.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    product, several = _product(lowered), _asks_for_several(lowered)
    statements: list[Statement] = []
    for start, end, line_end, lead_in in islice(_spans(masked, typed), _MOST_STATEMENTS):
        previous = statements[-1].text if statements else ""
        following = typed[end:line_end][:_LONGEST_STATEMENT]
        text, as_typed = (whole[start:end].replace("\n", " ") for whole in (lowered, typed))
        statements.append(Statement(text, as_typed, lead_in, previous, following, product, several))
    return statements


def _product(brief: str) -> str:
    """Finds what a request first asks for, such as "short headline", or nothing if that is unclear."""
    name = rf"((?:(?!{_ENDS_A_NAME})[\w+-]+(?:\.\d\w*)?,? ?){{1,6}}+)"
    asked = re.search(rf"(?:(?:^|\b{MAKE} )(?:an?|one)|\b(?:write|draft) the) {name}", brief)
    summarise = re.search(r"\b(?:summari[sz]e|sum up|tl;?dr)", brief)
    if summarise and (not asked or summarise.start() < asked.start()):
        return "summary"
    if asked:
        return asked[1]
    # With no verb at all, as under the summary recipe, "the summary" can only be the whole text.
    if re.search(r"(?<!with )\b(?:the|your) summary", brief):
        return "summary"
    word = rf"(?!{_ENDS_A_NAME}|(?:the|this|my|our|an?|it|i|we|each|every)\b)[\w-]++"
    # In "subject line under 50 characters" the limit is for a part.
    limit = r"(?<!title)(?<!line)(?<!subject)(?<!s) (?:under|[<≤~])"
    bare = re.match(rf"{word}(?: {word}){{0,3}}(?=[,:.]| \(| - |{limit}| (?!under){_ENDS_A_NAME})", brief)
    is_verb = re.match(rf"{POLITE}(?:{TASK}|{ON_A_PART})(?<!email)(?<!review)(?<!reply)", brief)
    return bare[0] if bare and not is_verb else ""


def _asks_for_several(brief: str) -> bool:
    """Says whether a request asks for more than one text, as in "three tweets"."""
    words = (
        r"(?:(?!(?:of|for|on|about|in|to|with|words?|sentences?|paragraphs?|lines?"
        r"|bullets?) )[\w-]+,? ){0,3}?"
    )
    many = rf"(?:[2-9]|\d\d|{number_words(2, 10)}|several|some|a few|multiple)"
    joined = (
        r"(?:\b(?:and|plus|then|also|followed by)|,) (?:also )?(?:(?:write|draft|create|provide|give me) )?"
    )
    second = re.search(rf"{joined}(?:an?|another|one) {words}({_FORMS})\b(?! of| from)", brief)
    first = second and re.search(rf"(?:^|\b{MAKE} )(?:an?|one|the) |summari[sz]e", brief[: second.start()])
    if second and first and second[1] not in {"title", "headline", "subject line"}:
        return True
    return bool(re.search(rf"(?:^|\b{MAKE} )(?:exactly )?{many} {words}{_FORMS}s\b", brief))


def _spans(masked: str, typed: str) -> Iterator[tuple[int, int, int, str]]:
    """Yields each statement's start and end, the end of its line, and its lead-in."""
    lead_in = ""
    # A line that goes on in lower case was wrapped, not ended.
    for line in re.finditer(r"(?m)^ ?((?:[-*•]|\d+[.)]) )?((?:.|(?<=[a-z,])(?<=.{50})\n(?=[a-z]))+)", masked):
        start = line.start(2)
        if not line[1]:
            lead_in = ""
        stops = r"(?<!\be\.g)(?<!\bi\.e)(?<!\betc)(?<!\bvs)(?<!approx)(?<!\b[DM]r)[.!?]\)? |\" (?=[A-Z])"
        for stop in re.compile(stops).finditer(masked, start, line.end()):
            abbreviated = re.match(r"(?i)(?:max|min)\. \d", masked[stop.start() - 3 : stop.end() + 1])
            if not abbreviated and (stop[0][0] != '"' or typed[stop.start() - 1] in ".!?"):
                yield start, min(stop.end() - 1, start + _LONGEST_STATEMENT), line.end(), lead_in
                start = stop.end()
        if masked[start : line.end()].strip():
            yield start, min(line.end(), start + _LONGEST_STATEMENT), line.end(), lead_in
        if line[2].rstrip().endswith(":"):
            lead_in = masked[start : line.end()][-_LONGEST_STATEMENT:].lower()
