"""What a request allows an edit to change."""

import re
from collections.abc import Iterator

from redraft.checks.grounding.claims import Claim, unsupported
from redraft.checks.grounding.index import Index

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
_CHANGE = (
    r"chang\w+|updat\w+|replac\w+|correct|fix|convert\w*|round|recalculate|recompute|double|halve|swap|"
    r"move|adjust|revise|rewrite|edit|set|increase|raise|lower|reduce|use|switch|paraphrase|shorten"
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
    r"\bsummari[sz]e|\btl;?dr\b|\bplain text\b|\bfrom scratch\b|\b(?:much|far|drastically) (?:shorter|shorten)"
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
    r"[.;!?]\s|\n|\bbut\b|(?:,|\band)\s(?=(?:then |also |please )?(?:add|change|update|fix|make|translate)\b)"
)


class Leeway:
    def __init__(self, request: str) -> None:
        self._free: set[str] = set()
        self._translating = False
        for clause in _asked(request):
            self._free |= _freed_by(clause)
            self._translating |= bool(re.search(_TRANSLATE, clause, re.I))

    def allows(self, claim: Claim) -> bool:
        if self._translating and (claim.kind in ("name", "quotation") or claim.spelled):
            return True
        return claim.kind in self._free or (self._translating and claim.kind == "date")

    def frees(self, part: str) -> bool:
        """`part` is "front matter", "code" or "link"."""
        return part in self._free or (self._translating and part == "front matter")

    @property
    def translating(self) -> bool:
        return self._translating


def _asked(request: str) -> Iterator[str]:
    """Each clause, up to any word that turns it into a prohibition."""
    for clause in re.split(_CLAUSE_END, request):
        yield re.split(_FORBIDS, clause, maxsplit=1, flags=re.I)[0]


def _freed_by(clause: str) -> set[str]:
    def asks(verbs: str, nouns: str) -> bool:
        return bool(re.search(rf"(?i)\b(?:{verbs})\b(?: [\w'’,-]+){{0,4}}? (?:{nouns})\b", clause))

    added = {kind for kind in _FACTS if asks(_ADD, _NOUNS[kind])}
    changed = {kind for kind in _FACTS if asks(_CHANGE, _NOUNS[kind])}
    if re.search(r"(?i)\b(?:anonymi[sz]e|pseudonymi[sz]e|rename)", clause):
        changed.add("name")
    # A request that gives the new value supports that value, and frees no other.
    stated = {claim.kind for claim in unsupported(clause.lower()[:1] + clause[1:], Index(()), rounding=False)}
    if added and not stated - {"number"}:
        added |= {"date", "name"} if added & {"number", "quotation"} else set()
    free = added | (set() if stated else changed)
    if asks(_ADD, _NEW_MATTER) or re.search(_NEW_TEXT, clause, re.I):
        free |= _FACTS
    if re.search(_OTHER_TEXT, clause, re.I) and not re.search(rf"(?i)\b(?:{_ADD})\b(?! me)", clause):
        return free | _STRUCTURE
    free |= {part for part in _STRUCTURE if asks(f"{_CHANGE}|{_REMOVE}", _NOUNS[part])}
    return free | ({"front matter"} if asks(_ADD, "tags?|front[- ]?matter|metadata") else set())
