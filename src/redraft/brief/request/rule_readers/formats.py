"""Reads the form that the text must take: JSON, a table, a list, named headings, a tweet, a page."""

import re
from collections.abc import Iterator
from dataclasses import replace

from redraft.brief.request.matching import contains_any, has_word
from redraft.brief.request.rule_readers.grammar import END, PlainOrder, article_before, ends_plainly, order_at
from redraft.brief.request.rule_readers.lengths import is_asked_for
from redraft.brief.request.rule_readers.numbers import NUMBER, value_of
from redraft.brief.request.statements import QUOTE, Statement
from redraft.brief.request.verbs import SHRINK
from redraft.brief.rules.base import Rule
from redraft.brief.rules.counts import Count
from redraft.brief.rules.formats import Json
from redraft.brief.rules.layout import Heading, Layout

_JSON = (
    r"(?:(?:an?|one|single|valid|strict|raw|pure|plain|proper|nothing but) )*json(?: (?:format|form|object"
    r"|array|list|block|code block|document|string|output|response|only))*(?!,? (?:and|or) (?:yaml|xml|csv))"
)
_FORMATS: dict[str, Rule] = {
    _JSON: Json(),
    r"(?:an? (?:markdown |simple |comparison )?table|tab(?:le|ular) form(?:at)?)": Layout("table"),
    r"(?:an? )?numbered (?:list|steps|points|instructions)|number the steps": Layout("numbered list"),
    r"bullets|bullet points|an? bullet(?:ed|[- ]point)? list": Count("bullets", 1),
}
_CHARACTERS_IN = {"tweet": 280, "sms": 160, "text message": 160}
_AT_MOST = r" (?:max|maximum|tops|at most|or less)"
_SPOKEN = r"(?:\w+ )?(?:spot|ad|advert|commercial|speech|talk|toast|pitch|script|voice-?over|monologue)\b"
# Wide enough for any typeface, and any speaker.
_WORDS_A_PAGE, _WORDS_A_MINUTE = (200, 600), (60, 220)
_ONLY_THE_SOURCE = (
    r"\b(?:(?:only|nothing but|stick(?:ing)? to|based (?:only|solely) on) (?:use |include |on )?"
    r"(?:(?:the )?(?:facts|information|details|figures|what(?:'s| is)) (?:that (?:are|is) )?(?:from|in|of) )?"
    r"|(?:do not|don't|never) (?:add|include|invent|use|state) (?:any )?(?:anything|facts|information"
    r"|details)"
    r"(?: that)?(?: (?:is|are))?(?: not in|n't in| beyond| outside) "
    r"|(?:facts|information) only from |nothing (?:that is not in|that isn't in|beyond|outside) )"
    r"(?:the|my|these) (?:attached |provided |given )?(?:sources?|notes|documents?)(?: material| text)?\b"
)


def read_formats(statement: Statement) -> Iterator[Rule]:
    """Reads a statement's orders for JSON, a table, a numbered list or bullets."""
    if not statement.mentions("json", "tab", "number", "bullet"):
        return
    for pattern, rule in _FORMATS.items():
        for found in re.finditer(rf"\b(?:{pattern})\b", statement.text):
            order = order_at(statement, found.start(), size=100 if rule == Json() else None)
            follows = r" (?:of (?!contents)|for |where|whose)"
            ends = ends_plainly(statement, found.end()) or re.match(follows, statement.text[found.end() :])
            if order and ends and _asks_for(order, found[0], rule):
                yield replace(rule, origin=statement.words_at(*found.span()))


def _asks_for(order: PlainOrder, name: str, rule: Rule) -> bool:
    """Says whether an order wants the text in the named format, and does not just speak of it."""
    if order.negated:
        return False
    if not order.task:
        worked_on = r"\b(?:explain|describe|convert|summari[sz]e|rewrite|keep|cut|change)(?: it)? $"
        is_part = rule == Json() and order.ends_with("include", "includes", "including")
        return not (re.search(worked_on, order.lead) or is_part or (order.joint == "and" and not order.lead))
    if not order.lead.startswith(("in ", "into ", "as ", "using ", "to ")):
        return False
    if "how to" in order.task or order.task.endswith("such "):
        return False
    # "In JSON" may say where the subject is found; "as JSON" and "in JSON format" do not.
    is_named = not order.lead.startswith("in ") or "form" in name or "bullet" in name
    return is_named or not (order.follows_a_topic or (rule == Json() and "explain" in order.task))


def read_headings(statement: Statement) -> Iterator[Heading]:
    """Reads orders such as "with the headings Background, Options and Recommendation"."""
    noun = r"(?:(?:sub|section )?head(?:ing|er)s|sections)"
    if re.fullmatch(rf"(?:use |with |include )?(?:the |these )?(?:following )?{noun}: ?", statement.lead_in):
        if re.fullmatch(r"[A-Z][\w&' -]{0,40}", statement.typed):
            yield Heading(statement.typed, origin=statement.typed)
        return
    pattern = (
        rf"\b(?:(?:under )?(?:the|these) (?:following )?|{NUMBER} )?{noun}(?: called| titled| named)?:? "
    )
    if not statement.mentions("head", "sections") or not (found := re.search(pattern, statement.text)):
        return
    order = order_at(statement, found.start())
    if not order or order.negated or has_word(order.lead, *SHRINK.split("|"), "change", "rewrite", "expand"):
        return
    name = rf"{QUOTE}|[^\W\d_][\w&'-]*(?: (?!and )[\w&'-]+){{0,3}}"
    item, position, names = re.compile(rf"({name})(?:,? (and) |, | ?/ ?|(?={END}))"), found.end(), []
    was_last = False
    while listed := item.match(statement.text, position):
        # "Sections on cost and risk" names no heading.
        if (
            listed[1][0] != '"'
            and not statement.typed[position].isupper()
            and not re.search(r"head\w+: ", found[0])
        ):
            break
        names.append(statement.typed[slice(*listed.span(1))].strip("\"'“”‘’,."))
        end, position = listed.end(1), listed.end()
        if was_last:
            break
        was_last = bool(listed[2])
    if len(names) > 1:
        yield from (Heading(name, origin=statement.words_at(found.start(), end)) for name in names if name)


def read_usual_length(statement: Statement) -> Iterator[Count]:
    """Gives the length that goes with a tweet, a page or half a minute of speech."""
    yield from _short_messages(statement)
    if statement.mentions("page", "second", "minute"):
        yield from _pages_and_minutes(statement)
        yield from _page_limits(statement)


def _short_messages(statement: Statement) -> Iterator[Count]:
    """Reads "write a tweet" and "turn it into an SMS"."""
    names = r"\b(tweet|sms|text message)(?: text| message| reminder| alert)?\b"
    for found in re.finditer(names, statement.text):
        start = article_before(statement, found.start())
        is_head = statement.product.strip(" ,").endswith(found[0]) or f"{found[0]}," in statement.product
        order = None if start is None else order_at(statement, start, size=0)
        is_form = order and order.ends_with("as", "into", "fit in", "fits in") and not order.follows_a_topic
        if (is_head and not statement.several) or (is_form and ends_plainly(statement, found.end())):
            yield Count("characters", 0, _CHARACTERS_IN[found[1]], origin=statement.words_at(*found.span()))


def _pages_and_minutes(statement: Statement) -> Iterator[Count]:
    """Reads "a two-page memo" and "a 30-second ad"."""
    size = rf"\b({NUMBER})[- ](?:(page)r?\b|(second|minute) (?={_SPOKEN}))"
    for found in re.finditer(size, statement.text):
        number = value_of(found[1])
        start = article_before(statement, found.start()) if found.start() else 0
        if start is None or not number or not is_asked_for(statement, start, found.end(), 100):
            continue
        if found[2]:
            low, high = (number - 1) * _WORDS_A_PAGE[0], number * _WORDS_A_PAGE[1]
        else:
            seconds = number if found[3] == "second" else 60 * number
            low, high = (seconds * rate // 60 for rate in _WORDS_A_MINUTE)
        yield Count("words", low, high, origin=statement.words_at(*found.span()))


def _page_limits(statement: Statement) -> Iterator[Count]:
    """Reads "keep it to one page" and "under half a page"."""
    limit = (
        rf"\b(?:(to|on) |under |within |max |at most |no (?:more|longer) than |(?=[\w ]+ pages?{_AT_MOST}))"
        rf"(half a|a|{NUMBER}) pages?(?:{_AT_MOST})?(?={END})"
    )
    for found in re.finditer(limit, statement.text):
        order = order_at(statement, found.start(), size=100)
        if not order or order.negated or order.task:
            continue
        if not found[1] or contains_any(order.lead, f"{SHRINK}|fit"):
            pages = {"half a": 0.5, "a": 1}.get(found[2]) or max(value_of(found[2]), 1)
            yield Count("words", 0, int(pages * _WORDS_A_PAGE[1]), origin=statement.words_at(*found.span()))


def read_only_the_source(statement: Statement) -> str | None:
    """Returns the words that allow no other facts than the source's."""
    if not statement.mentions("source", "notes", "document"):
        return None
    found = re.search(_ONLY_THE_SOURCE, statement.text)
    order = found and order_at(statement, found.start())
    return statement.words_at(*found.span()) if found and order and not order.negated else None
