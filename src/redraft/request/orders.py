"""What a request orders, as opposed to what it forbids or merely mentions."""

import re

from redraft.document.vocabulary import vocabulary
from redraft.document.words import FUNCTION_WORDS

ADD = r"add|adding|insert|include|invent|make up|cite|give|provide|supply|fill in|back\b.{0,20}\bwith"
_FORBIDS = r"\b(?:not|never|no|without|avoid|keep|keeping|preserv\w+|leav\w+|retain\w*|except)\b|n['’]t\b"
_CLAUSE_END = (
    r"[.;!?]\s|\n|\bbut\b"
    r"|(?:,|\band)\s(?=(?:then |also |please )?(?:add|change|update|fix|make|translate)\b)"
)
_ENDS_A_PHRASE = FUNCTION_WORDS | vocabulary(
    "back forward block blocks sample samples example examples units figures points showing supporting "
    "throughout everywhere accordingly using field fields"
)


def orders(request: str) -> list[str]:
    """Each clause, up to any word that turns it into a prohibition."""
    clauses = re.split(_CLAUSE_END, request)
    return [re.split(_FORBIDS, clause, maxsplit=1, flags=re.I)[0] for clause in clauses]


def prohibitions(request: str) -> list[str]:
    """The rest of each clause: what is to be kept, or not to be done."""
    clauses = re.split(_CLAUSE_END, request)
    return [rest for clause in clauses for rest in re.split(_FORBIDS, clause, maxsplit=1, flags=re.I)[1:]]


def asks(order: str, verbs: str, nouns: str, reach: int = 4) -> bool:
    """Whether one of the nouns is the verb's object: "data" is not, in "rewrite this data report"."""
    # The whole pattern is slow to compile, and most orders have none of the nouns.
    if not order or not re.search(nouns, order, re.I):
        return False
    between = rf"(?: (?!(?:about|for|on|around|so)\b)[\w'’,-]+){{0,{reach}}}?"
    found = re.finditer(rf"(?i)\b(?:{verbs})\b{between} (?:{nouns})\b(?= ([a-z]+)|)", order)
    return any(not match[1] or match[1] in _ENDS_A_PHRASE for match in found)
