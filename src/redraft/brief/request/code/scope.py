"""What a request lets an edit of code change: which definitions, and whether their behaviour."""

import re

from redraft.brief.request.code.goals import SPEED
from redraft.brief.request.matching import says
from redraft.text.document.vocabulary import bare_words

_UPKEEP = (
    rf"{SPEED}|\b(?:memory|O\(|(?:linear|constant|logarithmic).time|refactor|tid[yi]|clean|simpl(?:if|er)"
    r"|readab|maintainab|easier to|idiomatic|pythonic|moderni[sz]|pep ?8|lint|reformat|formatting|style"
    r"|restructur|reorgani[sz]|deduplicat|duplicat(?:ion|\w+ (?:code|logic))|repetiti|dead code|unused"
    r"|shorter|concise|neater|nicer|elegant|docstring|comment|document|type.hint|annotat|renam|inline|extract"
    r"|(?:improve|polish|review|shorten) (?:it|this|the code)\b)"
)
# Ways to write the same thing. They are tidying unless something is to be fixed.
_MEANS = (
    r"\b(?:comprehension|f-string|context manager|pathlib|itertools|pre-?compil|early returns?|return early"
    r"|guard clause|internally|iterative|nesting|nested (?:loop|if)|magic number|(?:add|use) (?:a )?cach"
    r"|(?:into|to) (?:a |smaller )?(?:helper|functions))"
)
_COMPLAINT = r"\b(?:bugs?|buggy|wrong|incorrect|crash\w*|fail(?:s|ed|ing)|broken|should (?:be|not|also))\b"
# As nouns ("the error handling", "early returns") these only say what is to be tidied.
_DEED = (
    r"(?:^\W*|\b(?:to|should|must|also|please|(?:so|so that|make) \w+|not) |n['’]t |[,:] )"
    r"(?:handle|support|ignore|raise|reject|validate|accept|allow|return(?!s? early))s?\b"
)
_PROMISE = (
    r"\b(?:keep\w*|preserv\w+|maintain(?:s|ing)?|retain\w*|without|do not|don['’]t|never|leave|no change"
    r"|(?:must|should) not change|must not|(?:(?:should|must|to) \w+ )?(?:exactly )?(?:the )?same"
    r"|(?:(?:should|must) be )?identical|unchanged|stays?|still)\b"
)
_AS_IT_IS = (
    r"\b(?:same|identical|without changing|keep(?:ing)?|preserv\w+|(?:not|n['’]t) change) (?:the |its )?"
    r"(?:behaviou?r|results?|outputs?|what it does)\b(?! (?:of|for|on|format))"
)
_HANDS_OFF = (
    r"\b(?:do not|don['’]t|never|without) (?:touch|chang|modif|alter|edit)|\bleave\b.*\b(?:alone|as)\b"
)
_FIRST = r"^\W*(?:please |also |then )?"
_ORDERS = (
    rf"{_FIRST}(?:add|change|set|make|update|remove|log|print|sort|round|implement)\b"
    r"(?! it (?:to )?use)"
)
_MENDS = rf"{_FIRST}(?:fix|correct|repair)\b"
_IDENTIFIER = r"`[^`]*`|\b\w*_\w+|\b\w{2,}(?=\()"
_AS_A_VERB = r"(?! (?:a|an|the|some|all|any|each|every|this|that|it|them|its|up|out)\b)"
_NOTES = {
    **dict.fromkeys(("docstring", "docstrings"), r"docstrings?|documentation"),
    "comments": r"comments?|commented|dead code",
    "annotations": r"annotations?|type.hints?|typing",
    "licence header": r"licen[cs]e|copyright|header",
}


class Scope:
    """This holds which names a request asks to change or to spare, and whether behaviour may change."""

    def __init__(self, request: str) -> None:
        """Sorts the request's clauses into those that spare code, tidy it, or change its behaviour."""
        clauses = re.split(r"[.;!?]\s+|\n|,? (?:and|but|then) |, (?=without|while|keeping)", request[:20_000])
        clauses = [each for each in clauses if bare_words(each)]
        wishes = [each for each in clauses if not says(_HANDS_OFF, each) or _is_upkeep(each)]
        changing = [each for each in wishes if _asks_for_behaviour(each)]
        upkeep = [each for each in wishes if _is_upkeep(each) and each not in changing]
        self.keeps_behaviour = not clauses or (bool(upkeep or says(_AS_IT_IS, request)) and not changing)
        """Only speed or tidying is asked for, or nothing."""
        self.bans_change = says(_AS_IT_IS, request) and not changing
        """It says in so many words that the behaviour must stay."""
        self.spared = _names([each for each in clauses if each not in wishes]) - _names(wishes)
        """These are the words that may be names of what is to be left alone."""
        self.named = _names(wishes)
        """These are the words that may be names of what is to change."""
        self.steady = _names(upkeep) - _names(changing)
        """Of these named ones, only speed or tidying is asked."""
        self.may_lose = _may_lose(request, clauses, wishes)


def _may_lose(request: str, clauses: list[str], wishes: list[str]) -> frozenset[str]:
    """Returns the kinds of note, such as comments, that the request lets go."""
    if not any(says(r"\b(?:remov|delet|drop|strip|get rid|replac|minif)", each) for each in wishes):
        return frozenset()
    return frozenset(
        what
        for what, words in _NOTES.items()
        if says(words, request) and not any(says(_PROMISE, c) and says(words, c) for c in clauses)
    )


def _is_upkeep(clause: str) -> bool:
    """Says whether a clause asks for speed or tidying, going by its words and not the names in it.

    A function may well be called `clean_text` or `fast_pow`.
    """
    words = re.sub(_IDENTIFIER, "it", clause)
    return says(_UPKEEP, words) or (says(_MEANS, words) and not says(_MENDS, words))


def _asks_for_behaviour(clause: str) -> bool:
    """Says whether a clause asks for the code to behave differently.

    What follows "without" or "keep" says what must hold, and asks for nothing.
    """
    asked = re.split(_PROMISE, clause, maxsplit=1, flags=re.IGNORECASE)[0]
    if says(_DEED, asked) or says(_COMPLAINT, re.sub(r"should be (?=\w+er\b|more|less)", "", asked)):
        return True
    return says(f"{_ORDERS}|{_MENDS}", asked) and not _is_upkeep(asked)


def _names(clauses: list[str]) -> frozenset[str]:
    """Collects the words of some clauses that may be names in the code, which leaves out verbs with an
    object.
    """
    return frozenset(word for each in clauses for word in re.findall(rf"\b\w+\b{_AS_A_VERB}", each))
