"""What a request lets an edit of code change: which definitions, and whether their behaviour."""

import re

_UPKEEP = (
    r"\b(?:fast|quick|speed|slow|optimi[sz]|performan|efficien|memory|vectori[sz]|memoi[sz]|O\(|refactor|tid[yi]"
    r"|clean|simplif|readab|idiomatic|pythonic|moderni[sz]|pep ?8|lint|reformat|formatting|style|restructur"
    r"|deduplicat|duplicat\w+ (?:code|logic)|dead code|unused|shorter|concise|docstring|comment|document"
    r"|type.hint|annotat|renam|inline|extract|(?:improve|polish|review) (?:it|this|the code)\b)"
)
_REPAIR = (
    r"\b(?:bugs?|buggy|wrong|incorrect|crash\w*|fail\w*|broken|handl\w+|support|ignor\w+|rais\w+|reject|validat\w+"
    r"|implement|accept|allow|so that it|should (?:return|be|not|also)|return\w*)\b"
)
_PROMISE = (
    r"\b(?:keep\w*|preserv\w+|maintain\w*|retain\w*|without|do not|don['’]t|never|leave|must not|no change"
    r"|(?:the )?same|unchanged|identical|stays?|still)\b"
)
_HANDS_OFF = (
    r"\b(?:do not|don['’]t|never|without) (?:touch|chang|modif|alter|edit)|\bleave\b.*\b(?:alone|as)\b"
)
_ORDERS = (
    r"^\W*(?:please |also |then )?(?:fix|add|change|set|correct|make|update|remove|log|print|sort|round)\b"
)
_AS_A_VERB = r"(?! (?:a|an|the|some|all|any|each|every|this|that|it|them|its|up|out)\b)"
_NOTES = {
    "docstring": r"docstrings?|documentation",
    "comments": r"comments?|commented|dead code",
    "annotations": r"annotations?|type.hints?|typing",
    "licence header": r"licen[cs]e|copyright|header",
}


class Scope:
    def __init__(self, request: str) -> None:
        clauses = re.split(r"[.;!?]\s+|\n|,? (?:and|but|then) |, (?=without|while|keeping)", request[:20_000])
        clauses = [each for each in clauses if re.search(r"\w", each)]
        wishes = [each for each in clauses if not _says(_HANDS_OFF, each) or _says(_UPKEEP, each)]
        changing = [each for each in wishes if _asks_for_behaviour(each)]
        upkeep = [each for each in wishes if _says(_UPKEEP, each) and each not in changing]
        self.keeps_behaviour = not clauses or (bool(upkeep) and not changing)
        """Only speed or tidying is asked for, or nothing."""
        self.named = _names(wishes)
        """The words that may be names of what is to change."""
        self.steady = _names(upkeep) - _names(changing)
        """Those of them of which only speed or tidying is asked."""
        dropping = [
            each for each in wishes if _says(r"\b(?:remov|delet|drop|strip|get rid|replac|minif)", each)
        ]
        self.may_lose = frozenset(
            what
            for what, words in _NOTES.items()
            if dropping
            and _says(words, request)
            and not any(_says(_PROMISE, c) and _says(words, c) for c in clauses)
        )


def _says(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _asks_for_behaviour(clause: str) -> bool:
    """What follows "without" or "keep" says what must hold, and asks for nothing."""
    asked = re.split(_PROMISE, clause, maxsplit=1, flags=re.IGNORECASE)[0]
    return _says(_REPAIR, asked) or (_says(_ORDERS, asked) and not _says(_UPKEEP, asked))


def _names(clauses: list[str]) -> frozenset[str]:
    return frozenset(word for each in clauses for word in re.findall(rf"\b\w+\b{_AS_A_VERB}", each))
