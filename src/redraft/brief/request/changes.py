"""Which parts of the user's draft a request asks to change, and which it lets change."""

import re
from typing import Literal

from redraft.brief.request.goals import Goal
from redraft.brief.request.matching import has_word, says
from redraft.brief.request.orders import ADD, asks, orders, prohibitions

Part = Literal[
    "number",
    "date",
    "name",
    "quotation",
    "front matter",
    "field",
    "code",
    "link",
    "placeholder",
    "table",
    "markup",
    "section",
    "heading",
]
"""A "field" is one entry of the front matter, and "markup" is directives and tags."""

_FACTS: dict[Part, str] = {
    "number": r"numbers?|figures?|stat(?:istic)?s?|data|metrics|prices?|amounts?|totals?|sums?|maths?|units?"
    r"|percentages?|quantit(?:y|ies)|measurements?|metric|imperial|dollars|euros|celsius|fahrenheit"
    r"|arithmetic",
    "date": r"dates?|deadlines?|years?|timeline|schedule|times?",
    "name": r"names?|characters?|places?",
    "quotation": r"quotes?|quotations?|testimonials?|dialog(?:ue)?|slogan|tagline",
}
_CODE = r"code|snippets?|commands?|scripts?|functions?|quer(?:y|ies)"
NOUNS: dict[Part, str] = {
    "front matter": r"front[- ]?matter|metadata|yaml",
    "field": r"title|subtitle|tags?|description|date|author|slug",
    "code": rf"{_CODE}|bugs?",
    "link": r"links?|urls?|hyperlinks?|images?",
    "placeholder": r"placeholders?|variables?|merge fields?",
    "table": r"tables?|rows?|columns?",
    "markup": r"directives?|components?|imports?|admonitions?|callouts?|html|jsx|markup|markdown|mdx",
    "section": r"sections?|chapters?|appendix",
    "heading": r"titles?|headlines?|headings?|subheadings?|subject lines?",
}
_FREED_BY: dict[Goal, tuple[Part, ...]] = {
    Goal.ADD: tuple(_FACTS),
    Goal.RECAST: tuple(NOUNS),
    Goal.TRANSLATE: ("front matter",),
}
_COMPUTE = r"convert|round|recalculate|recompute|double|halve|scale"
_CHANGE = (
    r"change|update|replace|correct|fix|swap|move|adjust|revise|rewrite|edit|set|increase|raise|lower|reduce"
    r"|use|switch|paraphrase|shorten|rename"
)
REMOVE = r"remov\w+|delet\w+|drop|strip|cut|omit|take out|get rid of|lose|merge|combine|replace"
_REWORK = (
    rf"{_COMPUTE}|{_CHANGE}|{REMOVE}|improve|simplify"
    r"|refactor|debug|repair|port|optimi[sz]e|moderni[sz]e|(?:re)?format|clean up|tidy"
)
_MAKE_IT = r"(?i)\bmake (?:the|this|my) (?:{})(?: blocks?)? (?:\w+er|more|less|use|work|run)\b"
_ALSO_ASKED_BY: dict[Part, str] = {
    "table": rf"{ADD}|sort|turn",
    "heading": rf"{ADD}|write|suggest|come up with|find|needs",
}
_WITHIN = r"(?i)\b(?:from|in|within|(?<!rid )of) (?:the|this|each|every|all)\b.{{0,40}}\b(?:{})"
_VALUE = r"[\"'“‘$£€]?[\dA-Z]"
_IS_FAULTY = (
    rf"(?i)\b(?:{_CODE})(?: \w+)? "
    r"(?:is (?:broken|wrong|buggy)|has an? (?:bug|error)|crash|fail|does ?n\S+ (?:work|run))"
)
# A list of things, which ends where another order or an exception begins.
_THINGS = rf"(?:(?!\b(?:but|just|only|except|of|in|around|about|{_REWORK})\b)[\w', -]){{1,60}}"
_BAN = (
    rf"(?i)\b(?:leave|keep) (?P<left>{_THINGS}?) ?\b(?:alone|as (?:it |they )?(?:is|are)|unchanged|intact"
    r"|untouched)\b|(?:\bdo not|\bdon['’]t|\bnever|\bwithout) "
    rf"(?:touch|chang|modif|alter|edit|remov|delet)\w* (?P<untouched>{_THINGS})"
)


def read_edits(request: str, fields: tuple[str, ...]) -> frozenset[Part]:
    """Finds the kinds of part that a request orders work on. `fields` are the front matter's names."""
    if not request:
        return frozenset()
    parts = {
        part
        for order in set(orders(request)) - {""}
        for part in _facts_ordered(order) | _markup_ordered(order, fields)
    }
    if re.search(_IS_FAULTY, request) and re.search(r"(?i)\b(?:fix|correct|repair) (?:it|that)\b", request):
        parts.add("code")
    return frozenset(parts)


def read_may_change(edits: frozenset[Part], goals: frozenset[Goal]) -> frozenset[Part]:
    """Adds to the parts that are to be edited those that the request's goals may take with them."""
    parts = edits.union(*(_FREED_BY.get(goal, ()) for goal in goals))
    return parts | {"front matter"} if "field" in parts else parts


def read_spared(request: str) -> frozenset[Part]:
    """Finds the kinds of part that a request names in its prohibitions, as in "keep the links"."""
    sections = r"sections|(?:any|every|each) section|(?:any|every)thing(?! else)"
    return frozenset(_parts_named(" ".join(prohibitions(request)), sections))


def read_banned(request: str) -> frozenset[Part]:
    """Finds the kinds of part that a request plainly says to leave alone.

    A ban outranks the reader, so only a plain one is read here. The reader heeds any other.
    """
    banned = set()
    for ban in re.finditer(_BAN, request):
        banned |= _parts_named(ban["left"] or ban["untouched"], r"sections|(?:any|every|each) section")
    return frozenset(banned)


def _parts_named(words: str, sections: str) -> set[Part]:
    """Returns the kinds of part that are named. `sections` means all: one is spared by its title."""
    nouns = NOUNS | {"section": sections}
    return {part for part in NOUNS if re.search(rf"(?i)\b(?:{nouns[part]})\b", words)}


def _facts_ordered(order: str) -> set[Part]:
    """Finds the kinds of fact, such as numbers or dates, that one order asks to add or change."""
    parts = {part for part, nouns in _FACTS.items() if asks(order, ADD, nouns)}
    if parts & {"number", "quotation"}:
        # A statistic or a quotation comes with its author and year.
        parts |= {"date", "name"}
    if re.search(r"(?i)\b(?:anonymi[sz]e|pseudonymi[sz]e)", order):
        parts.add("name")
    # A request that gives the new value supports that value, and frees no other.
    gives_value = re.search(rf"\b(?:to|with|as) (?:\w+ )?{_VALUE}", order)
    verbs = _COMPUTE if gives_value else f"{_COMPUTE}|{_CHANGE}"
    return parts | {part for part, nouns in _FACTS.items() if asks(order, verbs, nouns)}


def _markup_ordered(order: str, fields: tuple[str, ...]) -> set[Part]:
    """Finds the kinds of structure, such as code or tables, that one order asks to change."""
    parts = {
        part
        for part, nouns in NOUNS.items()
        if asks(order, _REWORK, nouns) or re.search(_MAKE_IT.format(nouns), order)
    }
    # Work on a section is no reason for it to go, nor are typos in a table a reason to change the rest.
    if not asks(order, REMOVE, NOUNS["section"]) or re.search(_WITHIN.format(NOUNS["section"]), order):
        parts.discard("section")
    if says(Goal.PROOFREAD.value, order):
        parts.discard("table")
    parts |= {part for part, verbs in _ALSO_ASKED_BY.items() if asks(order, verbs, NOUNS[part])}
    if re.search(
        r"(?i)\b(?:fill (?:\w+ )?(?:in|out)|populate|personali[sz]e|address (?:it|this) to)\b", order
    ):
        parts.add("placeholder")
    if has_word(order, "retitle") or ("heading" in parts and "title" in order.lower()):
        parts |= {"heading", "field"}
    if asks(order, ADD, f"tags?|title|{NOUNS['front matter']}") or _sets_a_field(order, fields):
        parts.add("field")
    within = rf"(?:the|this|my|each) (?:\w+ )?(?:{_CODE})"
    if asks(order, _REWORK, f"in {within}", reach=6) or asks(order, ADD, f"to {within}"):
        parts.add("code")
    return parts


def _sets_a_field(order: str, fields: tuple[str, ...]) -> bool:
    """Says whether an order gives a field of the front matter a new value.

    A field may be called "draft" or "summary", so only a new value shows that the field is meant.
    """
    names = "|".join([NOUNS["field"], *map(re.escape, fields)])
    sets = (
        rf"(?i:\b(?:{names})`?(?: field)? (?:to|(?:should|must) (?:be|read|say))):? (?:{_VALUE}|true|false)"
    )
    return bool(re.search(rf"{sets}|(?i:\bretitle\b)", order))
