"""Splits a brief into statements, and tells whether one is about the whole text or a part of it."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from redraft.request.pasted import HIDDEN, own_words

QUOTE = f'"{HIDDEN}+"'
MAKE = (
    r"(?:write|draft|compose|create|generate|produce|craft|prepare|provide|give|make|pen|tell|send|return"
    r"|output|suggest|need|want|like|come up with|put together)(?: (?:me|us|up|out))?"
)
_LARGE_PARTS = (
    r"section|paragraph|chapter|part|half|intro|introduction|conclusion|opening|ending|closing|abstract|body"
    r"|summary|overview|preface|bio|description|sidebar|scene|slide|recap"
)
_PARTS = (
    rf"{_LARGE_PARTS}|title|subtitle|headline|heading|header|subheading|subject|sentence|line|bullet|item"
    r"|point|entry|entries|step|stanza|verse|chorus|caption|tagline|slogan|tl;?dr|quote|quotation|example"
    r"|name|field|value|key|question|hook|lede|postscript|footnote|dialogue|greeting|sign-off"
    r"|call to action|cta|takeaway|hashtag|label|definition|tip|acronym|cell|column|row|moral|teaser"
    r"|disclaimer"
)
_FORMS = (
    r"(?:tweet|post|poem|haiku|limerick|joke|stor(?:y|ie)|essay|e-?mail|letter|version|variant|variation"
    r"|option|alternative|draft|ad|advertisement|headline|title|tagline|slogan|caption|description"
    r"|summar(?:y|ie)|review|message|bio|article|song|riddle|subject line|blurb|report|note)"
)
_WHOLE = (
    r"\b(?:(?:entire|whole|full|overall|total|complete|final) (?:response|answer|reply|output|text|thing"
    r"|piece|length|word count)|your (?:response|answer|reply|output)|in total|total|overall|altogether"
    r"|combined)\b"
)
_CLAUSE_END = r",(?!\d)|[;:(—]| [-–] |\b(?:and|but|then)\b"
_CONDITION = (
    r"(?:^|[,;:(] ?|\b(?:and|but|only) )(?:if(?! possible| you (?:can|could|were|had))|unless)\b"
    r"|\botherwise\b"
)
_PERMISSION = (
    r"\b(?:optionally|feel free|no need|(?:n't|not) (?:have|need) to|either"
    r"|you (?:may|can|could)(?! only| not|'t|not| use (?:up to|at most)))\b|n't (?:have|need) to"
)
_EXCEPTION = r"\b(?:unless|except|other than|apart from|only (?:if|when)|if (?:it|the|needed|necessary))\b"
_SPEAKS_OF = (
    r"\b(?:how (?:to|(?:[\w']+ ){1,3}?)|(?:why|who|when) (?:[\w']+ ){0,4}?|ways to|(?:tips|advice|guide) "
    r"(?:on|for|to)|about|(?:ask|tell|remind|urg|instruct|teach|encourag|warn|advis|requir|told)\w* "
    r"(?:\w+ ){1,3}?to) ?(?:not |never )?"
)
_REPORTED = (
    rf"{_SPEAKS_OF}(?:(?:writ|say|summari[sz]|describ|answer|repl|respond|typ)(?:e|es|s|y|ies|ing)?\b"
    r"(?! of)|keep(?:ing)? (?:\w+ ){1,2}(?:under|to|below)|(?:uses?|avoids?|starts?|ends?|begins?"
    r"|includes?|stays?)(?: \S+)?$)|\b(?:about using \S+$|(?:said|says|wrote|is it)\b)"
)
_NARRATED = (
    r"\b(?:(?:arguing|saying|stating|announcing|claiming|insisting) that|(?:plan|challenge|vow)s? to write"
    r"|(?:who|that|where|which) (?:\w+ ){0,3}(?:speaks|talks|answers|replies|texts|types|shouts)"
    r"|(?:telling|asking|urging|reminding|warning) (?:\w+ ){1,2}(?:not|never)$"
    r"|(?:world|life|living) with(?:out| no)$)\b"
    r"|\b(?:(?!thanks|always|pls)[a-z]+[^su'\W]s|people|children|she|he|they) (?:(?:will|must|should|then) )?"
    r"(?:write|draft|compose|produce)s?(?: an?)? \S+$"
    r"|\b(?:app|tool|service|bot|feature|plugin|extension|program) (?:that|which) (?:summari[sz]es|turns"
    r"|converts|condenses|shortens|rewrites|generates|writes)\b|\b(?:on|about) (?:banned|forbidden)$"
)
_STATES_A_FACT = (
    r"^(?:an?|the|their|his|her|our|my|it|they|he|she) (?:(?!that|which|should|must)\S+ ){0,3}(?:holds"
    r"|supports|responds|returns|stores|sends|averages|truncates|came|ran|went|reached|exceeded)\b"
)
_EMBEDS = (
    r"\b(?:why|how|whether|in which|where|who|(?:rule|fact|idea|claim|myth|news|(?:explain|announc|argu|say"
    r"|stat|warn|not)(?:e|es|s|ing)?) that)\b"
)
_GOVERNED = (
    r"\b(?<!that )(?<!which )(?<!it )(?:be|is|are|was|were|ha(?:ve|s|d)|stopped|quit|(?:accept|allow|take)s?"
    r"|(?:i|we|they|people) \w+|(?<!length )(?<!total )(?<!range )(?<!count )of) $"
)
_PASSED_ON = (
    r"\b(?:(?:that|which) says|(?:tell|ask|remind|urg|instruct)ing (?:\w+ ){1,3}to (?:keep|limit))\b"
    r"(?!.* (?:in|using|with) $)"
)
_OWN_ORDER = (
    r",(?!\d)|[;:(—]| [-–] |\b(?:and|but|then) (?=it\b|your |the (?:\w+ )?(?:response|answer)|please|keep"
    r"|make|limit|use|do|avoid|write|end|start|include|be |should|must|ha(?:ve|s)|is )"
)
_LISTS_PARTS = rf"\b(?:with|including|covering) .*,.* and (?:an?|the) (?:\w+ )?(?:{_PARTS}) in $"
_PLURAL_SUBJECT = r"(?:^|\b(?:the|all) )[a-z]+[^su'\W]s (?:should|must|need to|have to|can(?:not|'t)?)\b"
_ADDED_PART = (
    r"\b(?:include|add|append|give it|(?:end|start|begin|open|close) with) (?:an?|one) (?:\S+ ){0,2}?"
    rf"(?:{_PARTS})\b"
)
_EACH = r"\b(?:each|every|per|average)\b(?! day| person| reader| year| week| other| separated)"
_RETELLS = r"(?:please )?(?:explain|describe|list|outline|discuss|compare)\b"
_NEGATION = r"\b(?:not|never|cannot|dont|no|without|avoid\w*|refrain|nor)\b|n't\b"
_MOST_STATEMENTS = 300
_LONGEST_STATEMENT = 1200


class Statement(NamedTuple):
    """One sentence or list item of a brief."""

    text: str
    """In lower case, with quotations hidden."""
    typed: str
    """As the user typed it; the same length as `text`."""
    lead_in: str = ""
    """For a list item, the line that leads into its list."""
    previous: str = ""
    following: str = ""
    """The rest of its line, as typed."""
    product: str = ""
    """What the brief first asks for: "short headline" in "Write a short headline for ..."."""

    def words_at(self, start: int, end: int) -> str:
        return self.typed[start:end].strip(" ,;:")

    def clause_before(self, position: int) -> str:
        return re.split(_CLAUSE_END, self.text[:position])[-1].lstrip()

    def is_negated(self, position: int) -> bool:
        return bool(re.search(_NEGATION, self.clause_before(position)))

    def is_order(self, position: int) -> bool:
        """What stands here is asked of the writer: it is no condition, permission or reported speech."""
        if re.search(_CONDITION, f"{self.lead_in} {self.text[:position]}".lstrip()):
            return False
        word_end = position + len(self.text[position:].partition(" ")[0])
        clause = self.clause_before(word_end)
        return not (
            re.search(f"{_PERMISSION}|{_REPORTED}|{_NARRATED}", clause)
            or re.search(_EXCEPTION, self.text[position:])
            or self._is_said_of_something_else(position)
        )

    def is_in_topic(self, position: int) -> bool:
        """It follows the naming of the subject, so it may be part of that: "a story about people in caps"."""
        return bool(re.search(rf"\b(?:about|on|describe|explain)\b|{_EMBEDS}", self.clause_before(position)))

    def _is_said_of_something_else(self, position: int) -> bool:
        """As in "explain why Twitter had a limit of 140 characters"."""
        stretch = re.split(_OWN_ORDER, self.text[:position])[-1]
        if re.search(r"\bsure\b|\bensure\b|\b(?:your|the) (?:\w+ )?(?:response|answer|reply)\b", stretch):
            return False
        if self.text.startswith("without ", position):
            return bool(re.search(_PASSED_ON, stretch))
        return bool(re.search(rf"{_EMBEDS}.*{_GOVERNED}|{_PASSED_ON}|{_STATES_A_FACT}", stretch.lstrip()))

    def says_whole(self, start: int, end: int) -> bool:
        return bool(
            re.search(_WHOLE, self.clause_before(start))
            or re.match(rf"(?: long)?,? {_WHOLE}", self.text[end:])
        )

    def is_about_whole(self, start: int, end: int, *, large: bool = False) -> bool:
        """It is an order for the whole text. A `large` amount cannot be meant for a title or a bullet."""
        if re.search(f"{_EACH}|{_PLURAL_SUBJECT}", self.clause_before(start)):
            return False
        distributed = re.search(_EACH, f"{self.lead_in} {self.text[:start]}") or re.search(
            r"\b(?:they|them|both) (?:\w+ ){0,2}$", self._subject(start) + " "
        )
        if distributed and not self.says_whole(start, end):
            return False
        return self.applies_throughout(start, end, large=large)

    def applies_throughout(self, start: int, end: int, *, large: bool = False) -> bool:
        """It is an order, and not for one part alone. Unlike a length, a ban on each part is a ban on all."""
        part = rf"(?:{_LARGE_PARTS if large else _PARTS})"
        place = (
            r"^ (?:(?:in|for|on|within|from|inside|at) (?:the|any|your|its|all) (?:\S+ )??|in "
            rf"|for ){part}s?\b(?! of)"
        )
        if not self.is_order(start) or self._names_part(self.text[end:], place):
            return False
        return self.says_whole(start, end) or not self._follows_part(start, part, large)

    def _follows_part(self, position: int, part: str, large: bool) -> bool:
        before, subject = self.text[:position], self._subject(position)
        # In "summarise the chapter in 50 words" the chapter is the subject matter, not a part of the answer.
        retells = re.search(r"\b(?:summari[sz]e|answer) ", subject) or (
            not self.previous and re.match(_RETELLS, subject)
        )
        if retells and re.search(r"\b(?:in|as|into|using) $", before):
            return False
        if large and "word" not in before and re.search(_LISTS_PARTS, before):
            return False
        refers_back = not large and re.search(r"\b(?:it|this|that)\b", subject)
        if refers_back and re.search(_ADDED_PART, f"{self.previous} {before}"):
            return True
        named = (
            r"\b(?:the|an?|one|your|its|any|no|all|first|last|final) (?:(?!this |following "
            rf"|attached )[\w-]+ ){{0,2}}?{part}s?\b(?! of)|(?:^|\b(?:keep|make|limit|use|with|put|write"
            rf"|for|in) )(?:short )?{part}s?\b|\b{part} \d|\b(?:first|second|third|last|final) {part}"
        )
        return self._names_part(subject, named) or self._names_part(self.lead_in, named)

    def is_product(self, noun: str) -> bool:
        return bool(re.search(rf"\b{re.escape(noun)}\b", self.product))

    def _subject(self, position: int) -> str:
        """The clause so far, and the one before where that says more: "a title (" or "In the title, use"."""
        clauses = [clause.strip() for clause in re.split(_CLAUSE_END, self.text[:position])]
        # What was banned in the clause before is not spoken of in this one: "no title, no emoji".
        goes_on = len(clauses) > 1 and not clauses[-1] and not re.match(r"(?:no|without) ", clauses[-2])
        if goes_on or (len(clauses) > 1 and re.match(r"(?:in|for) ", clauses[-2])):
            return " ".join(clauses[-2:]).strip()
        return clauses[-1]

    def _names_part(self, words: str, pattern: str) -> bool:
        nouns = (found[0].split()[-1] for found in re.finditer(pattern, words))
        return any(not self.is_product(noun) for noun in nouns)


def is_part(noun: str) -> bool:
    return bool(re.fullmatch(rf"(?:{_PARTS})s?", noun))


def asks_for_several(statements: list[Statement]) -> bool:
    """The brief asks for more than one text, as in "three tweets" or "a poem and an essay"."""
    brief = " ".join(statement.text for statement in statements)
    words = (
        r"(?:(?!(?:of|for|on|about|in|to|with|words?|sentences?|paragraphs?|lines?"
        r"|bullets?) )[\w-]+,? ){0,3}?"
    )
    many = r"(?:[2-9]|\d\d|two|three|four|five|six|seven|eight|nine|ten|several|some|a few|multiple)"
    joined = (
        r"(?:\b(?:and|plus|then|also|followed by)|,) (?:also )?(?:(?:write|draft|create|provide|give me) )?"
    )
    second = re.search(rf"{joined}(?:an?|another|one) {words}({_FORMS})\b(?! of| from)", brief)
    if (
        second
        and second[1] not in {"title", "headline", "subject line"}
        and _product(brief[: second.start()])
    ):
        return True
    return bool(re.search(rf"(?:^|\b{MAKE} )(?:exactly )?{many} {words}{_FORMS}s\b", brief))


def split_statements(request: str) -> list[Statement]:
    typed, masked = own_words(request)
    # Only ASCII is lowered: lowering "İ" would change the length.
    lowered = masked.encode("utf-8", "surrogatepass").lower().decode("utf-8", "surrogatepass")
    product = _product(lowered)
    statements: list[Statement] = []
    for start, end, line_end, lead_in in islice(_spans(masked, typed), _MOST_STATEMENTS):
        previous = statements[-1].text if statements else ""
        following = typed[end:line_end][:_LONGEST_STATEMENT]
        text, as_typed = (whole[start:end].replace("\n", " ") for whole in (lowered, typed))
        statements.append(Statement(text, as_typed, lead_in, previous, following, product))
    return statements


def _product(brief: str) -> str:
    stop = (
        r"(?:about|on|for|of|in|to|with|that|which|and|under|from|using|no|at|(?<!\ba )(?<!\ban )\w{4,}ing)\b"
    )
    article = rf"(?:^|\b{MAKE} )(?:an?|one)|\b(?:write|draft) the"
    asked = re.search(rf"(?:{article}) ((?:(?!{stop})[\w+-]+,? ?){{1,6}}+)", brief)
    summarise = re.search(r"\b(?:summari[sz]e|sum up|tl;?dr)", brief)
    if summarise and (not asked or summarise.start() < asked.start()):
        return "summary"
    if asked:
        return asked[1]
    # With no verb at all, as under the summary recipe, "the summary" can only be the whole text.
    return "summary" if re.search(r"(?<!with )\b(?:the|your) summary", brief) else ""


def _spans(masked: str, typed: str) -> Iterator[tuple[int, int, int, str]]:
    """Each statement's start and end, the end of its line, and its lead-in."""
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
