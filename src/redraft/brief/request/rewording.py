"""How far a request lets the sense of the user's prose move."""

import re
from dataclasses import dataclass
from typing import Literal

from redraft.brief.request.changes import Part
from redraft.brief.request.goals import Goal
from redraft.brief.request.orders import asks, orders

_REMOVE = r"drop|remov\w+|cut|delet\w+|strip|lose|omit|take out|get rid of|eliminate|reduce|less|fewer|stop"
_HEDGES = (
    r"hedg\w+|qualifi\w+|weasel\w*|caveats?|tentative\w*|uncertain\w*|waffle|wishy-washy|maybes|apologetic"
)
_FIRMER = (
    rf"\b(?:confident\w*|assertive\w*|decisive\w*|more direct|firm(?:er)?|bold(?:er)?"
    r"|authoritative|definite)\b"
    rf"|\b(?:{_REMOVE})\b.{{0,30}}\b(?:{_HEDGES})\b"
)
_NO_HEDGES = rf"\b(?:no|without|avoid|not|n['’]t)(?: (?:any|so much|the))? (?:{_HEDGES})\b"
_SOFTER = (
    r"\b(?:soft(?:en|er)|gentle\w*|polite\w*|tactful|diplomatic|cautious\w*|warm\w*|friendl\w+|kinder|nicer"
    r"|(?:more|sound) (?:tentative|humble|modest|careful)|tone (?:\w+ )?down"
    r"|add (?:\w+ )?(?:hedg\w+|caveats?)"
    r"|less (?:harsh|blunt|certain|aggressive|absolute|rude|cold|confident))\b|^\W*hedge\b"
)
_SHORTEN = rf"\b(?:{_REMOVE}|shorte[nr]|trim|condens\w+|compress|boil|distil\w*|abridge|summar\w+|extract)\b"
_ADD = (
    r"\b(?:add|insert|include|mention|expand|extend|lengthen|longer|elaborate|continue|flesh out|explain)\b"
)
_KEEP_ALL = (
    r"(?:\bnot|n['’]t|\bnever|\bwithout) (?:remov|cut|delet|drop|los|omit)\w* any"
    r"|\bkeep (?:every|all (?:the|of))"
)
_ANEW = (
    r"\b(?:the opposite|from scratch|the other side|(?:reverse|flip|invert) (?:the|its|my) (?:argument|stance"
    r"|position|meaning|conclusion|decision))\b|\b(?:into|as) an? (?:[\w-]+ ){0,2}(?:poem|haiku|song|limerick"
    r"|sonnet|story|fable|parody|quiz|acceptance|refusal|rejection)\b"
)
_RESTATE = r"\b(?:change|update|replace|swap|say|says|state|make (?:it )?clear|remove|delete|drop)\b"
_CORRECT = r"\bfact[- ]?check|\b(?:fix|correct|update)\b.{0,20}\b(?:fact|outdated|inaccura)"
_RESTYLE = r"\b(?:rewrite|reword|rephrase|simplif\w+|improve|polish|edit|make|tone|clarify|restructure)\b"
_PERSON = (
    r"\b(?:first|second|third)[- ]person\b|\bpoint of view\b|\banonymi[sz]e|\b(?:active|passive) voice\b"
)

Extent = Literal["nothing", "filler", "anything"]
"""Filler is what denies, limits and demands nothing, and names no one and no figure."""


@dataclass(frozen=True, slots=True)
class Rewording:
    """This says what a request lets an edit do to the sense of the user's prose."""

    drops: Extent
    """This says which whole sentences and clauses may go."""
    adds: Extent
    """This says which may come."""
    expands: bool
    """It asks in so many words for more to be said."""
    firmer: bool
    softer: bool
    """Hedges may go, and may come."""
    frees: frozenset[str]
    """These are the other kinds of sign that it asks for."""
    words: str
    """These are the request's own words, which may dictate a sentence."""
    restates: str
    """These are its orders to say something else, whose words show where."""
    corrects: bool
    refigures: bool
    """It asks for any fact to be put right, and for other figures, dates or names."""
    anew: bool
    """The text is only a starting point."""


def read_rewording(own_words: str, goals: frozenset[Goal], edits: frozenset[Part]) -> Rewording:
    """Works out from a request's words and goals what an edit may drop, add, firm up or soften."""
    ordered = orders(own_words)
    softer = _has(ordered, _SOFTER)
    firmer = _has(ordered, _FIRMER) or bool(re.search(_NO_HEDGES, own_words))
    if firmer and softer and _has(ordered, r"\bless (?:confident|firm|assertive)"):
        firmer = False
    drops, adds = _extents(own_words, goals, restyles=firmer or softer or _has(ordered, _RESTYLE))
    frees = {"speaker"} if _has(ordered, _PERSON) else set()
    if any(asks(order, _REMOVE, r"conditions?|caveats?|exceptions?|restrictions?") for order in ordered):
        frees.add("condition")
    return Rewording(
        drops=drops,
        adds=adds,
        expands=_has(ordered, _ADD) or not goals.isdisjoint({Goal.ADD, Goal.RECAST}),
        firmer=firmer,
        softer=softer,
        frees=frozenset(frees),
        words=own_words,
        restates=" ".join(
            clause[found.end() :]
            for clause in re.split(r"[.;!?]\s|\n", own_words)
            if (found := re.search(_RESTATE, orders(clause)[0]))
        ),
        corrects=_has(ordered, _CORRECT),
        refigures=not edits.isdisjoint(("number", "date", "name", "quotation")),
        anew=_has(ordered, _ANEW),
    )


def _extents(own_words: str, goals: frozenset[Goal], *, restyles: bool) -> tuple[Extent, Extent]:
    """Returns which sentences and clauses may go, and which may come."""
    ordered = orders(own_words)
    says_add, cuts = _has(ordered, _ADD), Goal.CUT in goals
    shortens = Goal.RECAST in goals or any(map(_shortens, ordered))
    narrow = not own_words or (not restyles and not cuts and (Goal.PROOFREAD in goals or says_add))

    drops: Extent = "filler"
    if re.search(_KEEP_ALL, own_words):
        drops = "nothing"
    elif shortens:
        drops = "anything"
    elif narrow:
        drops = "nothing"

    asks_for_more = says_add or not goals.isdisjoint({Goal.ADD, Goal.RECAST, Goal.TRANSLATE})
    if asks_for_more or restyles or not (narrow or shortens or cuts):
        return drops, "anything"
    return drops, "nothing" if own_words else "filler"


def _shortens(order: str) -> bool:
    """Says whether it asks for sentences to go, which "drop the hedging" and "remove the typos" do not."""
    return bool(re.search(_SHORTEN, order)) and not re.search(rf"{_HEDGES}|{Goal.PROOFREAD.value}", order)


def _has(ordered: list[str], pattern: str) -> bool:
    return any(re.search(pattern, order) for order in ordered)
