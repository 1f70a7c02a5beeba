"""What a request orders, as opposed to what it forbids or merely mentions."""

import re

from redraft.text.document.vocabulary import vocabulary
from redraft.text.document.words import FUNCTION_WORDS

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
    """Returns each clause, up to any word that turns it into a prohibition."""
    return [halves[0] for halves in _clauses(request)]


def prohibitions(request: str) -> list[str]:
    """Returns the rest of each clause: what is to be kept, or not to be done."""
    return [halves[1] for halves in _clauses(request) if len(halves) == 2]


def _clauses(request: str) -> list[list[str]]:
    """Returns each clause, cut in two if a word in it forbids something."""
    return [re.split(_FORBIDS, clause, maxsplit=1, flags=re.I) for clause in re.split(_CLAUSE_END, request)]


def asks(order: str, verbs: str, nouns: str, reach: int = 4) -> bool:
    """Says whether an order has one of the nouns as the object of one of the verbs. Both are patterns."""
    # The whole pattern is slow to compile, and most orders have none of the nouns.
    if not order or not re.search(nouns, order, re.I):
        return False
    between = rf"(?: (?!(?:about|for|on|around|so)\b)[\w'’,-]+){{0,{reach}}}?"
    found = re.finditer(rf"(?i)\b(?:{verbs})\b{between} (?:{nouns})\b(?= ([a-z]+)|)", order)
    return any(not match[1] or match[1] in _ENDS_A_PHRASE for match in found)
