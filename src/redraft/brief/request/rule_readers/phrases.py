"""Reads words and phrases to include, avoid or repeat."""

import re
from collections.abc import Iterator

from redraft.brief.request.rule_readers.amounts import AMOUNT, StatedAmount, read_amount
from redraft.brief.request.rule_readers.grammar import END, ends_plainly, order_at
from redraft.brief.request.statements import QUOTE, Statement
from redraft.brief.rules.phrases import Phrase
from redraft.text.document.vocabulary import vocabulary

FORBID = (
    r"(?:(?:\w*n't|not|never|cannot|dont|not allowed to|not to) (?:ever |to |try to )?"
    r"(?:use|using|include|including|mention|mentioning|say|saying|contain|have|write|add|put|want)"
    r"|(?:avoid|avoiding|without|(?:refrain|abstain) from)(?: (?:ever )?(?:using|mentioning|saying|including"
    r"|(?:the )?use of))?|no|zero|eliminate|exclude|excluding|omit|skip|ban|banned|forbidden|prohibited"
    r"|leave out|steer clear of|stay away from|free of|remove|get rid of|(?:words|phrases|terms) to avoid)\b"
)
_DEMAND = (
    r"(?:includ(?:e|es|ing)|us(?:e|es|ing)|mention(?:s|ing)?|contain(?:s|ing)?|incorporat(?:e|es|ing)|repeat"
    r"|work in|weave in|say|(?:add|put|have|has|with)(?= the (?:key)?word)|required|(?=keywords?:))\b"
)
_NOUN = (
    r"(?:key ?words?|buzzwords?|words?|phrases?|terms?|expressions?|hashtags?|names?|code|jargon|clich[eé]s?)"
)
_BRIDGE = (
    r"(?P<bridge>(?:[:,]? ?\(?\b(?:any|all|both|each|either|of|the|these|those|this|following|exact|specific"
    rf"|two|three|seo|corporate|promo|discount|like|such as|e\.g\.|{_NOUN})(?!\w))*+[:,]? ?[\[(]?)"
)
_APPEARS = (
    r" (?:(?:should|must|has to|have to|needs? to|to|can(?=not|'t)|may(?= not)|shall|does|do|is|are)"
    r"(?P<forbid> ?not|n?'t| never)?(?: (?:all|both|each|only))? (?:appear|occur|show up|in there"
    r"|be(?= in (?:your|the))|(?:be )?(?:used|included|mentioned|present|repeated|allowed(?<=not allowed)"
    r"|(?P<banned>avoided|banned|forbidden)))|appears?)\b"
)
_SHAPES = (
    rf"\b(?:(?P<forbid>{FORBID})|{_DEMAND}){_BRIDGE}",
    rf"\b(?P<ration>limit|restrict) (?:(?:the |your )?(?:uses?|usage|mentions?) of)?{_BRIDGE}",
    rf"(?P<subject>)(?P<bridge>\b(?:the )?(?:following |promo )?{_NOUN}:? |(?=\"))",
)
_WORD = r"#?[^\W_][\w'-]*"
_AFTER_LIST = (
    rf"{END}| (?:in|into|anywhere|somewhere|at|throughout|more|less|fewer|exactly|once|twice|\d+|no|for at"
    r"|as (?:part|keywords)|and|but|or|when|while|should|must|cannot|is|are|appears?|does|doesn't|each"
    r"|to (?:once|twice|\d)|\w+ times)\b"
)
_NOT_KEYWORDS = vocabulary(
    "that which who with from count limit length order choice list below above in to of for it them is "
    "are and or etc keep make use do don't write end start avoid include be no not please the a an any"
)
# Without quotation marks, each of these is a kind of word and not the word itself. So is any plural.
_KINDS = vocabulary(
    "jargon slang profanity humour humor sarcasm irony hype fluff filler markdown html bold italic emoji "
    "formatting punctuation rhyme dialogue hyperbole passive legalese code latex english"
)
_TIMES = {"once": "1", "twice": "2", "thrice": "3"}
_LONGEST = 200


def read_phrases(statement: Statement) -> Iterator[Phrase]:
    """Reads the phrases that a statement, or an item of a list, says to include, avoid or repeat."""
    typed, lead_in = statement.typed, statement.lead_in.strip()
    if re.fullmatch(rf"{QUOTE}|{_WORD}(?: {_WORD})?", statement.text) and re.search(_NOUN, lead_in):
        # An item under "Avoid these words:" reads as if it followed the colon.
        joined = Statement(f"{lead_in} {statement.text}", f"{lead_in} {typed}", product=statement.product)
        yield from (Phrase(p.phrase, p.low, p.high, origin=typed) for p in _read(joined))
    elif re.search(r'"|word|phrase|term|jargon|clich|code|#|(?:not|n.t|never) (?:use|say)', statement.text):
        yield from _read(statement)


def _read(statement: Statement) -> Iterator[Phrase]:
    """Finds each order to use or avoid some phrases in a statement, and yields a rule for each phrase."""
    text = statement.text
    for found in (found for shape in _SHAPES for found in re.finditer(shape, text)):
        role = found.groupdict()
        phrases, end = _listed(statement, found)
        if phrases and "subject" in role:
            verb = re.compile(_APPEARS).match(text, end)
            phrases, end, role = (phrases, verb.end(), verb.groupdict()) if verb else ([], end, role)
        order = order_at(statement, found.start()) if phrases else None
        if not order or order.negated:
            continue
        forbidden = bool(role.get("forbid") or role.get("banned"))
        is_choice = re.search(r"\b(?:like|such as|e\.g|any|either|or)\b|/", text[found.start() : end])
        if forbidden or not is_choice:
            yield from _counted(statement, phrases, found.start(), end, forbidden, rationed="ration" in role)


def _counted(
    statement: Statement, phrases: list[str], start: int, end: int, forbidden: bool, *, rationed: bool
) -> Iterator[Phrase]:
    """Gives these phrases, and any that the order goes on to, with how often each may stand."""
    text = statement.text
    while phrases:
        amount, length = _frequency(text[end:], rationed=rationed)
        end += length
        if amount and forbidden:
            amount = amount.negated()
        if amount:
            low, high = amount.limits()
        else:
            low, high = (0, 0) if forbidden else (1, None)
        # A word that is wanted in the title is wanted in the text; one that is banned there is not.
        anywhere = high is None and re.match(rf"{_AFTER_LIST}| to (?!\w+ \")", text[end:])
        is_sound = (amount or not (length or rationed)) and (high is None or high >= low)
        if is_sound and (anywhere or ends_plainly(statement, end)):
            origin = statement.words_at(start, end)
            yield from (Phrase(phrase, low, high, origin=origin) for phrase in phrases)
        # The second half of "use 'a' twice and 'b' three times".
        more = re.compile(rf"(?:,? and |, )(?P<bridge>(?:the )?(?:{_NOUN} )?)").match(text, end)
        if not (length and more):
            return
        phrases, end = _listed(statement, more)


def _listed(statement: Statement, lead: re.Match[str]) -> tuple[list[str], int]:
    """Reads the quoted or listed phrases that follow the `lead`, and returns them with where they end."""
    text, start, bridge = statement.text, lead.end(), lead["bridge"]
    separator = r"(?:,? (?:and|or|nor) |, ?|/| (?=\"))(?:the (?:word|phrase|term) )?"
    if quoted := re.compile(rf"{QUOTE}(?:{separator}{QUOTE})*").match(text, start):
        spans = re.compile(QUOTE).finditer(text, start, quoted.end())
        typed = (statement.typed[span.start() + 1 : span.end() - 1].strip() for span in spans)
        phrases = (phrase.rstrip(",.;") or phrase for phrase in typed)
        return list(filter(_is_literal, phrases)), quoted.end()
    code = re.compile(r"#\w+|[A-Z]+\d[A-Z\d]*\b|(?<=code )[A-Z]{4,}\b").match(statement.typed, start)
    if code and ("code" in bridge or "hashtag" in bridge or code[0][0] == "#"):
        return [code[0]], code.end()
    words, end = _unquoted_words(statement, start, bridge)
    if re.search(r"word|term|phrase|(?:jargon|clich.s).* (?:like|such as)", bridge):
        is_announced = re.search(r":|like|such as|e\.g|the (?:\w+ )?(?:word|term|phrase) |keyword ", bridge)
        return (words, end) if is_announced or len(words) > 1 else ([], start)
    are_kinds = any(word.lower() in _KINDS or word.endswith("s") for word in words)
    is_ban = re.search(r"(?:not|n't|never) (?:use|say) $", lead[0]) and ends_plainly(statement, end)
    return (words, end) if is_ban and len(words) > 1 and not are_kinds else ([], start)


def _is_literal(phrase: str) -> bool:
    """Says whether it gives the words to use, where a [placeholder] or {field} only shows a form."""
    has_a_gap = any(mark in phrase for mark in ("[", "{", "<", "…", "..."))
    return bool(phrase.strip("*_-# ")) and len(phrase) <= _LONGEST and not has_a_gap


def _unquoted_words(statement: Statement, start: int, bridge: str) -> tuple[list[str], int]:
    """Reads a list of words without quotation marks, as far as it is beyond doubt, and where it ends."""
    term = rf"{_WORD}(?: (?!and |or ){_WORD}){{0,2}}?" if ":" in bridge else _WORD
    item = re.compile(rf"({term})(?={_AFTER_LIST})(?:,? (and|or|nor) |, ?)?")
    words, end, is_last = [], start, bridge.endswith(("word ", "term ", "phrase "))
    while (found := item.match(statement.text, start)) and found[1].split()[0] not in _NOT_KEYWORDS:
        words.append(statement.typed[start : found.end(1)])
        start, end = found.end(), found.end(1)
        if is_last or start == end:
            break
        is_last = bool(found[2])
    return words, end


def _frequency(after: str, *, rationed: bool) -> tuple[StatedAmount | None, int]:
    """Reads words such as "at least twice" at the start of `after`, and returns them with their length."""
    spelled = re.sub(r"\b(?:once|twice|thrice)\b", lambda w: _TIMES[w[0]].ljust(len(w[0]), "x"), after)
    found = re.match(
        r"(?: (?:in|throughout) (?:your|the) (?:entire |whole )?\w+| in it| each)?(?: for| to)?,? "
        rf"(?P<only>only )?{AMOUNT}(?: times?\b|x+\b)",
        spelled,
    )
    if not found:
        return None, 0
    amount, extra = read_amount(found, after[found.end() :])
    if amount.bound == "bare" and (rationed or (amount.number == 1 and not found["only"])):
        amount = amount._replace(bound="most" if rationed else "least")
    return amount, found.end() + extra
