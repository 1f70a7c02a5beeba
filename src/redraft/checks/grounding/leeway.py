"""What a request allows an edit to change."""

import re
from collections.abc import Iterator

from redraft.checks.grounding.claims import Claim
from redraft.checks.grounding.spelling import FUNCTION_WORDS
from redraft.document.counting import vocabulary

_FACTS = frozenset({"number", "date", "name", "quotation"})
_STRUCTURE = frozenset({"front matter", "code", "link"})
_NOUNS = {
    "number": r"numbers?|figures?|stat(?:istic)?s?|data|metrics|prices?|amounts?|totals?|sums?|maths?|units?"
    r"|percentages?|quantit(?:y|ies)|measurements?|metric|imperial|dollars|euros|celsius|fahrenheit|arithmetic",
    "date": r"dates?|deadlines?|years?|timeline|schedule|times?",
    "name": r"names?|characters?|places?",
    "quotation": r"quotes?|quotations?|testimonials?|dialog(?:ue)?|slogan|tagline",
    "front matter": r"front[- ]?matter|metadata|yaml|title|tags|description|date|author|slug",
    "code": r"code|snippets?|commands?|script|bugs?",
    "link": r"links?|urls?|hyperlinks?|images?",
}
_ADD = r"add|adding|insert|include|invent|make up|cite|give|provide|supply|fill in|back\b.{0,20}\bwith"
_COMPUTE = r"convert|round|recalculate|recompute|double|halve|scale"
_CHANGE = (
    r"change|update|replace|correct|fix|swap|move|adjust|revise|rewrite|edit|set|increase|raise|lower|reduce"
    r"|use|switch|paraphrase|shorten|rename"
)
_AFTER_OBJECT = vocabulary(
    "back forward block blocks sample samples example examples units figures points showing supporting "
    "throughout everywhere accordingly using"
)
_REMOVE = r"remov\w+|delet\w+|drop|strip|cut|omit|take out|get rid of"
_NEW_MATTER = (
    r"examples?|facts?|evidence|citations?|references?|sources?|stud(?:y|ies)|research|anecdotes?|scenes?"
)
_NEW_TEXT = (
    r"\b(?:continue|finish|complete) (?:the|this|my|it|writing)\b|\b(?:fact[- ]?check|fictionali[sz]e)"
    r"|\b(?:fix|correct|update)\b.{0,20}\b(?:fact|outdated|inaccura)"
)
_OTHER_TEXT = (
    r"\bsummari[sz]e|\btl;?dr\b|\bplain text\b|\bfrom scratch\b"
    r"|\b(?:much|far|drastically) (?:shorter|shorten)"
    r"|\b(?:in|by|to) (?:half|a third|a quarter)\b|\bhalve\b|\b(?:into|as|to|write|give me) (?:an?|one) "
    r"(?:[\w-]+ ){0,2}(?:summary|abstract|tweet|thread|poem|haiku|song|outline|headline|blurb|teaser|speech"
    r"|email|sentence|paragraph|(?:linkedin|social|media) post)\b(?<!to a paragraph)"
)
_TRANSLATE = (
    r"\btranslat|\btradu[ciz]|übersetz|\b(?:in|into|to) (?:french|spanish|german|italian|portuguese|dutch"
    r"|polish|russian|chinese|japanese|korean|arabic|hindi|turkish|swedish)\b|\binto english\b"
)
_FORBIDS = r"\b(?:not|never|no|without|avoid|keep|keeping|preserv\w+|leav\w+|retain\w*|except)\b|n['’]t\b"
_CLAUSE_END = (
    r"[.;!?]\s|\n|\bbut\b"
    r"|(?:,|\band)\s(?=(?:then |also |please )?(?:add|change|update|fix|make|translate)\b)"
)


class Leeway:
    def __init__(self, request: str) -> None:
        self._free: set[str] = set()
        self.translating = False
        for clause in _asked(request):
            self._free |= _facts_freed_by(clause) | _structure_freed_by(clause)
            self.translating |= bool(re.search(_TRANSLATE, clause, re.I))

    def allows(self, claim: Claim) -> bool:
        return claim.kind in self._free or (self.translating and claim.is_wording)

    def frees(self, part: str) -> bool:
        """`part` is "front matter", "code" or "link"."""
        return part in self._free or (self.translating and part == "front matter")


def _asked(request: str) -> Iterator[str]:
    """Each clause, up to any word that turns it into a prohibition."""
    for clause in re.split(_CLAUSE_END, request):
        yield re.split(_FORBIDS, clause, maxsplit=1, flags=re.I)[0]


def _asks(clause: str, verbs: str, nouns: str) -> bool:
    """Whether one of the nouns is the verb's object: "data" is not, in "rewrite this data report"."""
    between = r"(?: (?!(?:about|for|on|around|so)\b)[\w'’,-]+){0,4}?"
    found = re.finditer(rf"(?i)\b(?:{verbs})\b{between} (?:{nouns})\b(?= ([a-z]+)|)", clause)
    return any(not match[1] or match[1] in FUNCTION_WORDS or match[1] in _AFTER_OBJECT for match in found)


def _facts_freed_by(clause: str) -> set[str]:
    if _asks(clause, _ADD, _NEW_MATTER) or re.search(_NEW_TEXT, clause, re.I):
        return set(_FACTS)
    free = {kind for kind in _FACTS if _asks(clause, _ADD, _NOUNS[kind])}
    if free & {"number", "quotation"}:
        # A statistic or a quotation comes with its author and year.
        free |= {"date", "name"}
    if re.search(r"(?i)\b(?:anonymi[sz]e|pseudonymi[sz]e)", clause):
        free.add("name")
    # A request that gives the new value supports that value, and frees no other.
    gives_value = re.search(r"\b(?:to|with|as) (?:\w+ )?[\"'“‘$£€]?[\dA-Z]", clause)
    verbs = _COMPUTE if gives_value else f"{_COMPUTE}|{_CHANGE}"
    return free | {kind for kind in _FACTS if _asks(clause, verbs, _NOUNS[kind])}


def _structure_freed_by(clause: str) -> set[str]:
    if re.search(_OTHER_TEXT, clause, re.I) and not re.search(r"(?i)\b(?:add|insert|include)\b", clause):
        return set(_STRUCTURE)
    verbs = f"{_COMPUTE}|{_CHANGE}|{_REMOVE}|improve|simplify|refactor"
    free = {part for part in _STRUCTURE if _asks(clause, verbs, _NOUNS[part])}
    return free | ({"front matter"} if _asks(clause, _ADD, "tags?|front[- ]?matter|metadata") else set())
